//! The tables of systems by aspect that several sections share, and what must be said beneath them.

use anyhow::Result;

use crate::evaluate::metrics::MEAN;
use crate::report::frame::{Figure, Frame};
use crate::report::page::{Cell, Row, Style, Table};
use crate::report::results::Results;
use crate::shared::names::MetricName::{self, *};
use crate::shared::names::Subset;
use crate::systems::AOSUMM;
use crate::systems::{System, is_smoke_test};

pub(crate) const OVERLAP: &str = "overlap: how alike a system's selections are for two aspects of an article; 1 means that it ignores keywords.";
pub(crate) const GAIN: &str =
    "gain: F1 with an aspect's own keywords, less F1 with the other aspect's.";

/// Each ROUGE's metric and heading.
pub(crate) const ROUGES: [(MetricName, &str); 3] =
    [(Rouge1, "R-1"), (Rouge2, "R-2"), (RougeL, "R-L")];
/// F1 alone misleads, so it is shown with these or not at all.
pub(crate) const F1_AND_SENSITIVITY: [(&str, MetricName); 3] =
    [(MEAN, F1), (MEAN, Overlap), (MEAN, Gain)];

pub(crate) fn f1(results: &Results, title: &str, systems: &[&str]) -> Result<Table> {
    let aspects = results.aspects(results.dataset());
    let header = [&["system"], aspects.as_slice(), &[MEAN, "overlap", "gain"]].concat();
    let mut columns: Vec<_> = aspects.iter().map(|aspect| (*aspect, F1)).collect();
    columns.extend(F1_AND_SENSITIVITY);
    Ok(Table {
        groups: vec![("F1".to_owned(), aspects.len() + 1), ("Keyword sensitivity".to_owned(), 2)],
        rows: rows(results, &results.frame, systems, &columns)?,
        ..Table::new(title, header)
    })
}

pub(crate) fn rouge(results: &Results, title: &str, systems: &[&str]) -> Result<Table> {
    let aspects = results.aspects(results.dataset());
    let header = aspects.iter().flat_map(|_| ROUGES.map(|(_, heading)| heading));
    let columns = aspects.iter().flat_map(|aspect| ROUGES.map(|(metric, _)| (*aspect, metric)));
    Ok(Table {
        groups: aspects.iter().map(|aspect| ((*aspect).to_owned(), ROUGES.len())).collect(),
        rows: rows(results, &results.frame, systems, &columns.collect::<Vec<_>>())?,
        ..Table::new(title, ["system"].into_iter().chain(header))
    })
}

/// The mean of each ROUGE over the aspects of a further data set.
pub(crate) fn mean_rouge(results: &Results, title: &str, dataset: &str) -> Result<Table> {
    let (frame, systems) = (results.frame_of(dataset, Subset::All)?, results.systems(dataset));
    Ok(Table {
        rows: rows(results, &frame, &systems, &ROUGES.map(|(metric, _)| (MEAN, metric)))?,
        ..Table::new(title, ["system"].into_iter().chain(ROUGES.map(|(_, heading)| heading)))
    })
}

/// A system with no figure in these columns, of ours or published, gets no row.
pub(crate) fn rows(
    results: &Results,
    frame: &Frame,
    systems: &[&str],
    columns: &[(&str, MetricName)],
) -> Result<Vec<Row>> {
    let rivals: Vec<_> = systems.iter().copied().filter(|system| frame.is_ranked(system)).collect();
    let highest = frame.highest(&rivals, columns)?;
    let mut rows = Vec::new();
    for (system, figures) in systems.iter().zip(frame.grid(systems, columns)?) {
        let has = |part: fn(&Figure) -> Option<f64>| figures.iter().any(|it| part(it).is_some());
        let cells =
            figures.iter().zip(columns).zip(&highest).map(|((figure, (_, metric)), highest)| {
                let is_score = !matches!(metric, Overlap | ExactMatch | Gain);
                let is_best = is_score
                    && rivals.contains(system)
                    && highest.is_some()
                    && figure.ours == *highest;
                Cell {
                    style: if is_best { Style::Best } else { Style::Figure },
                    ..cell(*figure, *metric)
                }
            });
        let note = match has(|figure| figure.ours) {
            true => note(results, frame, system),
            false if has(|figure| figure.published) => Some("not run".to_owned()),
            false => continue,
        };
        rows.push(Row { note, focus: *system == AOSUMM, ..Row::new(system, cells) });
    }
    Ok(rows)
}

pub(crate) fn cell(figure: Figure, metric: MetricName) -> Cell {
    match metric {
        Overlap => Cell::figure(figure, 2),
        Gain => Cell::difference(figure, 1),
        _ => Cell::figure(figure, 1),
    }
}

/// What a reader must know to read a system's row.
pub(crate) fn note(results: &Results, frame: &Frame, system: &str) -> Option<String> {
    let tuned = results.is_aspectnews() && System::named(system).is_some_and(|it| it.is_tuned);
    let partial = frame.partial.iter().any(|it| it == system);
    let notes = [
        kind(results, system),
        tuned.then(|| "tuned".into()),
        partial.then(|| "part of the data".into()),
    ];
    notes.into_iter().flatten().reduce(|one, other| format!("{one}, {other}"))
}

fn kind(results: &Results, system: &str) -> Option<String> {
    match system {
        _ if results.setting.outside.iter().any(|name| name == system) => {
            Some("outside system".to_owned())
        }
        _ if is_smoke_test(results, system) => Some("smoke test".to_owned()),
        _ if !results.is_ablation(system) => System::named(system)?.note.map(str::to_owned),
        _ => results.setting.ablations.get(system).map(|it| match it.baseline.as_str() {
            AOSUMM => it.changes.clone(),
            baseline => format!("{baseline} with {}", it.changes),
        }),
    }
}

/// What keeps some of `systems` from being compared with the others at face value.
pub(crate) fn caveats(results: &Results, systems: &[&str]) -> Vec<String> {
    let shown = System::all().filter(|it| systems.contains(&it.name) && results.ran(it.name));
    let caveats = shown.filter_map(|system| Some(system.caveat?(results)));
    caveats.chain(partial(results, results.dataset(), systems)).collect()
}

/// A note on each system that left some of the data set's articles or aspects out.
pub(crate) fn partial(results: &Results, dataset: &str, systems: &[&str]) -> Vec<String> {
    let (by_system, all) = results.cases(dataset, Subset::All);
    let note = |system: &&str| {
        let (count, why) =
            (by_system.get(system).filter(|count| **count < all)?, results.see_rejects(system));
        Some(format!(
            "{system} is not ranked, since it covers {count} of the {all} pairs of article and aspect{why}."
        ))
    };
    systems.iter().filter_map(note).collect()
}

/// How the trained ones among `systems` differ from the paper's.
pub(crate) fn training_differs(results: &Results, systems: &[&str]) -> Vec<String> {
    let differs = results.fine_tuning(systems).into_iter().map(|training| {
        format!(
            "Ours fine-tune {training}; the paper's fine-tune bert-base-cased on all of CNN/DM."
        )
    });
    differs.collect()
}

/// Gives a table of the rated set its name in the paper, and says how our training differs.
pub(crate) fn as_in_paper(results: &Results, label: &str, systems: &[&str], table: Table) -> Table {
    let differs = training_differs(results, systems).into_iter().chain(table.differs.clone());
    let differs = differs.filter(|_| results.is_aspectnews()).collect();
    Table { label: results.label(label), differs, ..table }
}
