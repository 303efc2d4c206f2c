//! The grid that CSV, the workbook and the page share: a row for each document, and a column for
//! each question.

use serde::Serialize;

use super::{Layout, apart, citation};
use crate::Summarized;

/// The least confidence of each shade but the palest, surest first.
const SHADES: [f64; 2] = [0.8, 0.55];

#[derive(Serialize)]
pub(super) struct Row {
    /// In the order of [`label_names`].
    pub labels: Vec<String>,
    pub cells: Vec<Cell>,
}

#[derive(Serialize)]
pub(super) struct Cell {
    /// Each sentence's position, its text, and its page or time.
    pub lines: Vec<(usize, String, Option<String>)>,
    pub confidence: Option<f64>,
    /// A blank has none.
    pub shade: Option<usize>,
}

/// The columns before the answers. Where each row has its own question, that is one of them.
pub(super) fn label_names(layout: &Layout) -> Vec<String> {
    let own =
        layout.aspects.is_empty().then_some(if layout.is_grid { "question" } else { "aspect" });
    let mut ours = questions(layout);
    ours.extend(["id", "confidence"].into_iter().chain(own).map(str::to_owned));
    let kept = layout.kept.iter().map(|name| apart(name, &ours));
    ["id".to_owned()].into_iter().chain(kept).chain(own.map(str::to_owned)).collect()
}

/// The heading of each column of answers.
pub(super) fn questions(layout: &Layout) -> Vec<String> {
    match &layout.aspects[..] {
        [] => vec![if layout.is_grid { "answer" } else { "summary" }.to_owned()],
        aspects => aspects.iter().map(|aspect| aspect.name.clone()).collect(),
    }
}

impl Row {
    pub fn of(layout: &Layout, summarized: &Summarized) -> Self {
        let Summarized { document, summaries, .. } = summarized;
        let mut labels = vec![document.id.clone()];
        labels.extend(layout.kept(summarized).map(|(_, cell)| cell.unwrap_or_default().to_owned()));
        labels.extend(
            summaries.iter().filter(|_| layout.aspects.is_empty()).map(|it| it.aspect.clone()),
        );
        let cells = summaries.iter().map(|summary| {
            let lines = match layout.is_grid {
                true => summary.best_lines(document),
                false => summary.selected.iter().copied().zip(summary.lines(document)).collect(),
            };
            let shown = summary.confidence.filter(|_| !summary.selected.is_empty());
            Cell {
                lines: lines
                    .into_iter()
                    .map(|(at, line)| (at, line, citation(&document.places()[at])))
                    .collect(),
                confidence: summary.confidence,
                shade: shown.map(shade),
            }
        });
        Self { labels, cells: cells.collect() }
    }
}

impl Cell {
    pub fn text(&self, between: &str) -> String {
        let lines = self.lines.iter().map(|(_, line, source)| match source {
            Some(source) => format!("{line} [{source}]"),
            None => line.clone(),
        });
        Vec::from_iter(lines).join(between)
    }
}

/// The colour of an answer in a grid: 0 for a sure one, 1 for a likely one and 2 for a doubtful one.
pub fn shade(confidence: f64) -> usize {
    SHADES.partition_point(|least| confidence < *least)
}

/// What each shade stands for.
pub(super) fn legend() -> [String; 3] {
    let [sure, likely] = SHADES;
    [
        format!("sure: {sure} or more"),
        format!("likely: {likely} to {sure}"),
        format!("doubtful: under {likely}"),
    ]
}
