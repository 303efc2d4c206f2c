//! Whether systems follow their keywords: the paper's Tables 8 and 9.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::scores;
use crate::report::page::{Block, Row, Table};
use crate::report::results::Results;
use crate::shared::names::MetricName::*;
use crate::systems::AOSUMM;

/// For each aspect, the others that its articles are rated for.
type Partners<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

pub(super) fn blocks(results: &Results) -> Result<Vec<Block>> {
    let mut partners = Partners::new();
    for article in &results.articles {
        for aspect in article.ratings.keys() {
            for other in article.ratings.keys().filter(|other| *other != aspect) {
                partners.entry(aspect).or_default().insert(other);
            }
        }
    }
    let mut aspects = results.aspects(results.dataset());
    aspects.retain(|aspect| partners.contains_key(aspect));
    let mut tables =
        [swapped(results, &aspects, &partners)?, overlaps(results, &aspects, &partners)?];
    if aspects.is_empty() {
        for table in &mut tables {
            table.not_run = Some("no article is rated for two aspects".to_owned());
        }
    }
    Ok(tables.map(Block::Table).into())
}

fn swapped(results: &Results, aspects: &[&str], partners: &Partners) -> Result<Table> {
    let mut rows = Vec::new();
    for aspect in aspects {
        let metrics = [
            F1,
            Rouge1,
            Rouge2,
            RougeL,
            OtherF1,
            OtherRouge1,
            OtherRouge2,
            OtherRougeL,
            Overlap,
            Gain,
        ];
        let columns = metrics.map(|metric| (*aspect, metric));
        let figures = results.frame.grid(&[AOSUMM], &columns)?.concat();
        if figures.iter().any(|figure| figure.ours.or(figure.published).is_some()) {
            let cells =
                figures.into_iter().zip(columns).map(|(it, (_, metric))| scores::cell(it, metric));
            let note = Some(format!("swapped for {}", names(&partners[aspect])));
            rows.push(Row { note, ..Row::new(aspect, cells) });
        }
    }
    let scores = ["F1", "R-1", "R-2", "R-L"];
    let header = [&["votes for"], &scores[..], &scores[..], &["overlap", "gain"]].concat();
    let groups = [("Its own keywords", 4), ("The other aspect's", 4), ("Keyword sensitivity", 2)];
    let table = Table {
        lede: format!(
            "{AOSUMM} against each aspect's votes, given the right keywords and the wrong."
        ),
        groups: groups.map(|(name, columns)| (name.to_owned(), columns)).into(),
        rows,
        not_run: (!results.ran(AOSUMM)).then(|| format!("{AOSUMM}: {}", results.why_not(AOSUMM))),
        ..Table::new("Swapping the keywords", header)
    };
    Ok(scores::as_in_paper(results, "Table 8", &[AOSUMM], table))
}

fn overlaps(results: &Results, aspects: &[&str], partners: &Partners) -> Result<Table> {
    // Two aspects that are rated only together have the same figures, so one column serves both.
    let mut shown: Vec<&str> = Vec::new();
    for aspect in aspects {
        let is_pair = |other: &&str| {
            partners[aspect].iter().eq([other]) && partners[other].iter().eq([aspect])
        };
        if !shown.iter().any(is_pair) {
            shown.push(aspect);
        }
    }
    let columns = shown.iter().flat_map(|aspect| [(*aspect, Overlap), (*aspect, ExactMatch)]);
    let systems = results.rows(results.dataset(), "Table 9");
    let group = |aspect: &&str| (format!("{aspect} against {}", names(&partners[aspect])), 2);
    let header = shown.iter().flat_map(|_| ["Jaccard", "exact match, %"]);
    let table = Table {
        lede:
            "The Jaccard similarity of the selections for two aspects, which is overlap, and how \
               often they are the same. The annotators' own is that of max."
                .to_owned(),
        groups: shown.iter().map(group).collect(),
        rows: scores::rows(results, &results.frame, &systems, &columns.collect::<Vec<_>>())?,
        ..Table::new("How alike the two summaries are", ["system"].into_iter().chain(header))
    };
    Ok(scores::as_in_paper(results, "Table 9", &systems, table))
}

fn names(aspects: &BTreeSet<&str>) -> String {
    Vec::from_iter(aspects.iter().copied()).join(", ")
}
