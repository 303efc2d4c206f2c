//! The paper's Tables 10, 12 and 13, and any other ablations of the run.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{differences, scores};
use crate::report::page::{Block, Table};
use crate::report::plots;
use crate::report::results::Results;
use crate::report::setting::Training;
use crate::systems::AOSUMM;

struct Ablation {
    label: &'static str,
    title: &'static str,
    lede: &'static str,
    systems: &'static [&'static str],
    /// What `aosumm` has for the setting that the others change.
    usual: fn(&Training) -> String,
    with_rouge: bool,
}

const ABLATIONS: [Ablation; 3] = [
    Ablation {
        label: "Table 10",
        title: "Keyword intensity",
        lede: "How many keywords follow the highlights in the oracle's reference, for each of their words.",
        systems: &["aosumm-r0.5", AOSUMM, "aosumm-r2"],
        usual: |training| format!("samples.intensity = {:?}", training.intensity),
        with_rouge: false,
    },
    Ablation {
        label: "Table 12",
        title: "The oracle",
        lede: "Whether the training labels come from ROUGE or from BERTScore.",
        systems: &["aosumm-rouge", AOSUMM],
        usual: Training::oracle,
        with_rouge: true,
    },
    Ablation {
        label: "Table 13",
        title: "Mixed training",
        lede: "Whether each article is also trained on without keywords.",
        systems: &["aosumm-unmixed", AOSUMM],
        usual: |training| format!("train.mixed = {}", training.mixed),
        with_rouge: false,
    },
];

/// The ablations that the paper has.
pub(super) fn published<'a>() -> impl Iterator<Item = &'a str> {
    let systems = ABLATIONS.iter().flat_map(|ablation| ablation.systems);
    systems.copied().filter(|system| *system != AOSUMM)
}

pub(super) fn blocks(results: &Results) -> Result<Vec<Block>> {
    let mut ran = results.systems(results.dataset());
    ran.retain(|system| results.is_ablation(system));
    let mut blocks = Vec::new();
    if !ran.is_empty() {
        let systems = [&[AOSUMM], ran.as_slice()].concat();
        blocks.extend(plots::ablations(results, &systems)?.map(Block::Plot));
        blocks.extend(differences::against_baselines(results, &ran)?.map(Block::Table));
    }
    for ablation in &ABLATIONS {
        // Only on the paper's data is there anything to say of an ablation that was not run.
        if results.is_aspectnews() || ablation.systems.iter().any(|system| ran.contains(system)) {
            blocks.extend(tables(results, ablation)?.into_iter().map(Block::Table));
        }
    }
    ran.retain(|system| published().all(|other| other != *system));
    if !ran.is_empty() {
        let baselines: BTreeSet<_> = ran.iter().map(|it| results.setting.baseline(it)).collect();
        ran.retain(|system| !baselines.contains(system));
        let systems: Vec<_> = baselines.into_iter().chain(ran).collect();
        blocks.push(Block::Table(scores::f1(results, "Other ablations", &systems)?));
    }
    Ok(blocks)
}

fn tables(results: &Results, ablation: &Ablation) -> Result<Vec<Table>> {
    let Ablation { label, title, lede, systems: in_paper, usual, with_rouge } = *ablation;
    // Ours may start from another ablation, which then stands in aosumm's row.
    let mut baselines = in_paper.iter().map(|system| results.setting.baseline(system));
    let baseline = baselines.find(|name| !in_paper.contains(name)).unwrap_or(AOSUMM);
    let systems: Vec<_> =
        in_paper.iter().map(|system| if *system == AOSUMM { baseline } else { *system }).collect();
    let absent = systems.iter().filter(|system| !results.ran(system));
    let absent: Vec<_> = absent.map(|it| format!("{it}: {}", results.why_not(it))).collect();

    let table = |make: fn(&Results, &str, &[&str]) -> Result<Table>, title: &str| {
        let mut table = make(results, title, &systems)?;
        table.not_run = (!absent.is_empty()).then(|| absent.join("; "));
        if let Some(row) = table.rows.iter_mut().find(|row| row.name == baseline) {
            row.focus = true;
            if baseline == AOSUMM && results.ran(AOSUMM) {
                row.note = results.setting.training.as_ref().map(usual);
            }
            let paper = make(results, title, &[AOSUMM])?.rows.into_iter().flat_map(|row| row.cells);
            row.cells
                .iter_mut()
                .zip(paper)
                .for_each(|(cell, paper)| cell.published = paper.published);
        }
        if baseline != AOSUMM {
            table.differs.push(format!(
                "Ours start from {baseline} and the paper's from {AOSUMM}, whose published figures \
                 stand in that row."
            ));
        }
        anyhow::Ok(scores::as_in_paper(results, label, &systems, table))
    };
    let mut tables = vec![Table { lede: lede.to_owned(), ..table(scores::f1, title)? }];
    if with_rouge {
        tables.push(table(scores::rouge, &format!("{title}: ROUGE"))?);
    }
    Ok(tables)
}
