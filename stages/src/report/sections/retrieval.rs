//! Ranking by an exemplar beside a keyword search (the paper's section 3.1).

use crate::profile::Benchmark;
use crate::report::frame::Figure;
use crate::report::page::{Cell, Row, Table, counted};
use crate::report::results::{NOT_ASKED, Results};

/// `None` where there are results.
pub(super) fn why_not(results: &Results) -> Option<&'static str> {
    let setting = results.setting;
    results.retrieval.is_empty().then(|| match setting.benchmarks.contains(&Benchmark::Retrieval) {
        false => NOT_ASKED,
        true if setting.has_retrieval => {
            "no evaluation article of a domain is among the ranked articles"
        }
        true => "the profile ranks no articles by domain",
    })
}

pub(super) fn table(results: &Results) -> Option<Table> {
    if !results.is_aspectnews() && !results.setting.benchmarks.contains(&Benchmark::Retrieval) {
        return None;
    }
    let header = ["domain", "evaluation articles", "found", "share, %", "found", "share, %"];
    let table = Table {
        label: results.label("Section 3.1"),
        ..Table::new("Finding a domain's articles", header)
    };
    let Some(first) = results.retrieval.first() else {
        return Some(Table { not_run: why_not(results).map(str::to_owned), ..table });
    };
    let rows = results.retrieval.chunk_by(|a, b| a.domain == b.domain).map(|methods| {
        let cells = methods.iter().flat_map(|it| {
            let (ours, interval) = (Some(it.share), Some([it.ci_low, it.ci_high]));
            [Cell::plain(it.found), Cell::figure(Figure { ours, interval, published: None }, 1)]
        });
        Row::new(&methods[0].domain, [Cell::plain(methods[0].targets)].into_iter().chain(cells))
    });
    let model = &results.setting.ranking_model;
    let cut = results.setting.max_sentences.0.map(|count| {
        format!(" Both read an article's first {}.", counted(count as u64, "sentence"))
    });
    let mut table = Table {
        lede: format!(
            "How many of a domain's evaluation articles, of those among the {}, reach the top 1%: \
             the first {}. One ranking is by closeness to the domain's exemplar, and the other by \
             how often an article holds the domain's name.{}",
            counted(first.ranked.into(), "ranked article"),
            first.cutoff,
            cut.unwrap_or_default(),
        ),
        groups: [("", 1), ("By exemplar", 2), ("By keyword", 2)]
            .map(|(name, it)| (name.to_owned(), it))
            .into(),
        rows: rows.collect(),
        ..table
    };
    if results.is_aspectnews() {
        table.differs = vec![format!(
            "We rank with {model}; the paper ranks all of CNN/DM with the Universal Sentence \
             Encoder, and gives no figure."
        )];
        table.notes = vec![
            "The authors found these articles by an exemplar, which favours that method. Other \
             articles in the top 1% may be on the domain too, so this is recall, not precision."
                .to_owned(),
        ];
    }
    Some(table)
}
