//! The grid as the person has sorted and filtered it: a page of it, or all of it as a workbook.

use aspectnews_summarize::{
    Asking, Aspect, Format, Layout, Note, ReadOptions, Request, Summarized, Summary, citation,
    shade,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::board::Board;
use crate::Result;

const ROWS_PER_PAGE: usize = 50;
/// An open cell with such a confidence could go either way.
const UNSURE: std::ops::Range<f64> = 0.2..0.7;

#[derive(Deserialize)]
pub(super) struct View {
    /// The question that sorts the rows, and that `show` is about. Without one, that is any.
    question: Option<String>,
    is_rising: bool,
    show: Show,
    /// Words that a row's name must hold.
    search: String,
    min_confidence: f64,
    page: usize,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Show {
    All,
    Answered,
    Blank,
    Unsure,
    Confirmed,
    Unconfirmed,
}

fn is_confirmed(cell: &Summary) -> bool {
    cell.note == Some(Note::Confirmed)
}

impl Show {
    fn admits(self, cell: &Summary) -> bool {
        match self {
            Self::All => true,
            Self::Answered => !cell.selected.is_empty(),
            Self::Blank => cell.selected.is_empty(),
            Self::Unsure => cell.confidence.is_some_and(|it| UNSURE.contains(&it)),
            Self::Confirmed => is_confirmed(cell),
            Self::Unconfirmed => !is_confirmed(cell),
        }
    }
}

impl View {
    fn asking(&self) -> Result<Asking> {
        Asking::new(self.min_confidence, None).map_err(|it| crate::Error::Answer(it.to_string()))
    }

    /// The documents to show, in order.
    fn rows(&self, board: &Board, asking: Asking) -> Vec<usize> {
        let chosen = self.question.as_ref().and_then(|it| board.place_of(it));
        let columns = chosen.map_or(&board.columns[..], |at| &board.columns[at..=at]);
        let search = self.search.to_lowercase();
        let row = |at: usize| {
            let name = board.documents[at].document.id.to_lowercase();
            let mut cells = columns.iter().filter_map(|column| column.cell(at, asking));
            let is_shown = search.split_whitespace().all(|word| name.contains(word))
                && (self.show == Show::All || cells.any(|cell| self.show.admits(&cell)));
            let confidence = || board.columns[chosen?].cell(at, asking)?.confidence;
            is_shown.then(|| (at, confidence().unwrap_or_default()))
        };
        let mut rows: Vec<_> = (0..board.documents.len()).filter_map(row).collect();
        rows.sort_by(|a, b| if self.is_rising { a.1.total_cmp(&b.1) } else { b.1.total_cmp(&a.1) });
        rows.into_iter().map(|row| row.0).collect()
    }

    pub fn page(&self, board: &Board) -> Result<Value> {
        let asking = self.asking()?;
        let rows = self.rows(board, asking);
        let page = self.page.min(rows.len().saturating_sub(1) / ROWS_PER_PAGE);
        let row = |&at: &usize| {
            let studied = &board.documents[at];
            let cells =
                board.columns.iter().map(|it| Some(cell(&it.cell(at, asking)?, &studied.document)));
            json!({ "document": at, "name": studied.document.id, "digest": studied.digest, "cells": Vec::from_iter(cells) })
        };
        let columns = board.columns.iter().map(|column| {
            let cells = (0..column.ready()).filter_map(|at| column.cell(at, asking));
            let counts = cells.map(|it| [!it.selected.is_empty(), is_confirmed(&it)].map(usize::from));
            let [answered, confirmed] = counts.fold([0, 0], |a, b| [a[0] + b[0], a[1] + b[1]]);
            json!({ "question": column.question, "ready": column.ready(), "outdated": column.outdated, "answered": answered, "confirmed": confirmed })
        });
        Ok(json!({
            "title": board.title,
            "version": board.version,
            "read": board.documents.len(),
            "leftToRead": board.left_to_read,
            "isReady": board.is_ready(),
            "canUndo": board.can_undo(),
            "problems": board.problems,
            "columns": Vec::from_iter(columns),
            "matching": rows.len(),
            "page": page,
            "first": page * ROWS_PER_PAGE,
            "rows": Vec::from_iter(rows.iter().skip(page * ROWS_PER_PAGE).take(ROWS_PER_PAGE).map(row)),
        }))
    }

    /// The rows of every page.
    pub fn workbook(&self, board: &Board, options: &ReadOptions) -> Result<Vec<u8>> {
        let (asking, mut bytes) = (self.asking()?, Vec::new());
        let aspects = board.columns.iter().map(|it| Aspect::query(&it.question)).collect();
        let layout = Layout::new(&Request { aspects, ..Request::default() }, options).as_grid();
        let mut writer = Format::Xlsx.writer(layout, &mut bytes)?;
        for at in self.rows(board, asking) {
            let cells = board.columns.iter().filter_map(|column| column.cell(at, asking));
            let row = Summarized::new(board.documents[at].document.clone(), cells.collect());
            writer.write(&row).map_err(aspectnews_read::Error::from)?;
        }
        board
            .problems
            .iter()
            .for_each(|it| writer.skipped(&aspectnews_read::Error::Request(it.clone())));
        writer.finish().map_err(aspectnews_read::Error::from)?;
        Ok(bytes)
    }
}

pub(super) fn cell(summary: &Summary, document: &aspectnews_summarize::Document) -> Value {
    let lines = summary.best_lines(document).into_iter().map(|(at, text)| {
        json!({ "position": at, "text": text, "source": citation(&document.places()[at]) })
    });
    json!({
        "lines": Vec::from_iter(lines),
        "confidence": summary.confidence,
        "shade": summary.confidence.filter(|_| !summary.selected.is_empty()).map(shade),
        "isConfirmed": is_confirmed(summary),
    })
}
