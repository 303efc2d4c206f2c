//! A line on each system and each aspect of the run.

use crate::report::page::{Block, Cell, Row, Table};
use crate::report::results::Results;
use crate::systems::System;

pub(super) fn blocks(results: &Results) -> Vec<Block> {
    let (setting, dataset) = (results.setting, results.dataset());
    let systems = results.systems(dataset).into_iter().map(|system| {
        let about = match (System::named(system), setting.ablations.get(system)) {
            (Some(system), _) => system.about.to_owned(),
            (_, Some(it)) => format!("An ablation: {} with {}.", it.baseline, it.changes),
            _ => "An outside system, whose output was read from a file.".to_owned(),
        };
        Row::new(system, [Cell::prose(about)])
    });
    let is_described = setting.descriptions.values().any(|text| !text.is_empty());
    let columns = 1 + usize::from(is_described);
    let aspects = results.aspects(dataset).into_iter().filter_map(|aspect| {
        let cells = [&setting.keywords.get(aspect)?.join(", "), &setting.descriptions[aspect]];
        Some(Row::new(aspect, cells.map(Cell::prose).into_iter().take(columns)))
    });
    let header = ["aspect", "keywords", "what it is"].into_iter().take(1 + columns);
    let tables = [
        Table { rows: systems.collect(), ..Table::new("Systems", ["system", "what it is"]) },
        Table { rows: aspects.collect(), ..Table::new("Aspects", header) },
    ];
    tables.into_iter().filter(|table| !table.rows.is_empty()).map(Block::Table).collect()
}
