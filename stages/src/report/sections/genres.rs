//! Questions put to documents of other genres, which is the job of `aspectnews ask`.

use crate::report::frame::Figure;
use crate::report::page::{Cell, Row, Table};
use crate::report::results::Results;

/// Each table's metric, title and lede.
const TABLES: [[&str; 3]; 2] = [
    [
        "map",
        "Questions in other genres: ranking",
        "Mean average precision of a document's sentences, over the questions that it answers.",
    ],
    [
        "cells_right",
        "Questions in other genres: cells right",
        "The share of cells that are blank where the document is silent, and otherwise lead with a marked sentence.",
    ],
];

const NOTE: &str = "A taught column is scored on other documents than it was taught on, and equals \
    the untaught one where each question is put to one document. ask's few built-in weights were \
    fitted to these genres; the command fit scores each genre with weights from the others.";

pub(super) fn tables<'a>(results: &'a Results<'_>) -> impl Iterator<Item = Table> + 'a {
    TABLES.into_iter().filter_map(|[metric, title, lede]| {
        let figures: Vec<_> = results.genres.iter().filter(|it| it.metric == metric).collect();
        let by_genre = || figures.chunk_by(|a, b| a.genre == b.genre);
        let systems = by_genre().next()?.iter().map(|it| it.system.as_str());
        let rows = by_genre().map(|systems| {
            let cells = systems.iter().map(|it| {
                let (ours, interval) = (Some(it.value), Some([it.ci_low, it.ci_high]));
                Cell::figure(Figure { ours, interval, published: None }, 1)
            });
            Row::new(&systems[0].genre, cells)
        });
        Some(Table {
            lede: lede.to_owned(),
            rows: rows.collect(),
            notes: vec![NOTE.to_owned()],
            ..Table::new(title, ["genre"].into_iter().chain(systems))
        })
    })
}
