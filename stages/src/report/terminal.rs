//! The short report that a run ends with: the paper's Table 6, and notes.

use anyhow::Result;
use comfy_table::{CellAlignment, TableComponent, presets};

use super::frame::Figure;
use super::page::number;
use super::results::Results;
use super::sections::{GAIN, NOT_RESULTS, OVERLAP, caveats};
use crate::evaluate::metrics::MEAN;
use crate::shared::names::MetricName::*;

pub(super) fn text(results: &Results) -> Result<String> {
    let (label, beside) = match results.dataset() {
        _ if results.is_aspectnews() => ("Table 6", "; published figures in parentheses"),
        _ if results.is_demo() => ("Demo", "; these scores are not results"),
        dataset => (dataset, ""),
    };
    let aspects = results.aspects(results.dataset());
    let mut systems = results.rows(results.dataset(), "Table 6");

    let rouges = [Rouge1, Rouge2, RougeL];
    let columns: Vec<_> =
        aspects.iter().flat_map(|aspect| rouges.map(|it| (*aspect, it))).collect();
    let cells = |row: Vec<Figure>| row.chunks(3).map(|three| beside_published(three, 1)).collect();
    let rows = results.frame.grid(&systems, &columns)?.into_iter().map(cells);
    let rouge = table(&aspects, &systems, rows);

    let ablations = results.systems(results.dataset()).into_iter();
    systems.extend(ablations.filter(|system| results.is_ablation(system)));
    let mut columns: Vec<_> = aspects.iter().map(|aspect| (*aspect, F1)).collect();
    columns.extend([(MEAN, F1), (MEAN, Overlap), (MEAN, Gain)]);
    let cells = |row: Vec<Figure>| {
        let (f1s, sensitivity) = row.split_at(aspects.len() + 1);
        let interval = row[aspects.len()].interval;
        let mut cells: Vec<_> = f1s.chunks(1).map(|f1| beside_published(f1, 1)).collect();
        cells
            .push(interval.map(|[low, high]| format!("{low:.1} to {high:.1}")).unwrap_or_default());
        cells.push(beside_published(&sensitivity[..1], 2));
        cells.push(beside_published(&sensitivity[1..], 1));
        cells
    };
    let header = [aspects.as_slice(), &[MEAN, "95% interval", "overlap", "gain"]].concat();
    let f1 =
        table(&header, &systems, results.frame.grid(&systems, &columns)?.into_iter().map(cells));

    let notes = notes(results, &systems).join("\n");
    Ok(format!(
        "{label}: ROUGE-1 / 2 / L{beside}\n\n{rouge}\n\n{label}: F1{beside}\n\n{f1}\n\n{notes}\n"
    ))
}

fn notes(results: &Results, systems: &[&str]) -> Vec<String> {
    let mut notes = Vec::new();
    if let Some((training, tuning)) =
        results.setting.training.as_ref().zip(results.fine_tuning(systems))
    {
        let updates = training.updates.0.map(|count| format!(", for at most {count} updates"));
        let updates = updates.unwrap_or_default();
        notes.push(format!("The fine-tuned systems are {tuning}{updates}."));
        if results.is_aspectnews() {
            notes.push("The paper fine-tunes bert-base-cased on all of CNN/DM.".to_owned());
        }
    }
    notes.extend(caveats(results, systems));
    let failed = results.failed.iter().map(|(name, _)| name);
    for name in super::results::in_order(failed) {
        notes.push(format!("{name} was not run: {}", results.why_not(name)));
    }
    let mut absent = systems.to_vec();
    absent.retain(|system| !results.ran(system) && results.failure(system).is_none());
    if !absent.is_empty() {
        notes.push(format!("Not run: {}.", absent.join(", ")));
    }
    notes.extend([OVERLAP, GAIN].map(str::to_owned));
    notes.extend(results.is_demo().then(|| NOT_RESULTS.to_owned()));
    notes
}

/// A system with nothing to show gets no row.
fn table(header: &[&str], systems: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = comfy_table::Table::new();
    table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '-');
    table.set_header([&["system"], header].concat());
    for (system, cells) in systems.iter().zip(rows) {
        if cells.iter().any(|cell| cell.contains('.')) {
            table.add_row([(*system).to_owned()].into_iter().chain(cells));
        }
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2)).set_cell_alignment(CellAlignment::Left);
    }
    table.trim_fmt()
}

/// `ours (published)`. Several figures are joined by slashes, with the published ones on a line below.
fn beside_published(figures: &[Figure], digits: usize) -> String {
    let joined = |value: fn(&Figure) -> Option<f64>| {
        let values: Option<Vec<_>> =
            figures.iter().map(|figure| Some(number(value(figure)?, digits))).collect();
        values.map(|values| values.join(" / "))
    };
    let ours = joined(|figure| figure.ours).unwrap_or_else(|| "-".to_owned());
    match joined(|figure| figure.published) {
        Some(published) => {
            format!("{ours}{}({published})", if figures.len() > 1 { '\n' } else { ' ' })
        }
        None => ours,
    }
}
