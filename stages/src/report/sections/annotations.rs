//! What the annotations are like: the paper's Tables 2, 3 and 4.

use anyhow::Result;

use crate::evaluate::analysis::ALL;
use crate::report::frame::Figure;
use crate::report::page::{Block, Cell, Row, Table};
use crate::report::results::{ANNOTATORS, Results};

pub(super) fn blocks(results: &Results) -> Result<Vec<Block>> {
    let differs = |text: &str| Vec::from_iter(results.label(text));
    let sizes = Table {
        label: results.label("Table 2"),
        lede: "The sentences that an annotator selects, and their words, punctuation included."
            .to_owned(),
        rows: by_aspect(results, &[("articles", 0), ("sentences", 2), ("words", 1)])?,
        differs: differs("We count words by NLTK's rules; the paper does not say how it counts."),
        ..Table::new("The annotations", ["aspect", "articles", "sentences", "words a sentence"])
    };
    let stdref = Table {
        label: results.label("Table 4"),
        lede: "stdref, the oracle for the article's own highlights, against the three sentences \
               with most votes."
            .to_owned(),
        rows: by_aspect(results, &[("stdref_jaccard", 3), ("stdref_exact_match", 1)])?,
        not_run: (!results.ran("stdref")).then(|| format!("stdref: {}", results.why_not("stdref"))),
        differs: differs("The released articles have no ids, so we find their highlights by text."),
        ..Table::new(
            "Aspect summaries are not generic ones",
            ["aspect", "Jaccard", "exact match, %"],
        )
    };
    Ok([sizes, agreement(results)?, stdref].map(Block::Table).into())
}

/// A column for each statistic, with its digits.
fn by_aspect(results: &Results, statistics: &[(&str, usize)]) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for aspect in results.aspects(results.dataset()) {
        let columns: Vec<_> = statistics.iter().map(|(name, _)| (aspect, *name)).collect();
        let figures = results.frame.grid(&[ANNOTATORS], &columns)?.concat();
        if figures.iter().any(|figure| figure.ours.or(figure.published).is_some()) {
            let cells = figures.into_iter().zip(statistics).map(|(figure, (name, digits))| {
                // A count is exact.
                let interval = figure.interval.filter(|_| *name != "articles");
                Cell::figure(Figure { interval, ..figure }, *digits)
            });
            rows.push(Row::new(aspect, cells));
        }
    }
    Ok(rows)
}

fn agreement(results: &Results) -> Result<Table> {
    let levels =
        results.annotation_stats.iter().filter(|it| it.statistic.starts_with("agreement_"));
    let levels: Vec<_> = (1..=levels.count()).map(|level| level.to_string()).collect();
    let names: Vec<_> = levels.iter().map(|level| format!("agreement_{level}")).collect();
    let columns: Vec<_> = names.iter().map(|name| (ALL, name.as_str())).collect();
    let figures = results.frame.grid(&[ANNOTATORS], &columns)?.concat();
    Ok(Table {
        label: results.label("Table 3"),
        lede: "The share of all votes that fall on a sentence with this many.".to_owned(),
        rows: vec![Row::new("share, %", figures.into_iter().map(|figure| Cell::figure(figure, 2)))],
        ..Table::new("Agreement among annotators", ["votes".to_owned()].into_iter().chain(levels))
    })
}
