//! Text for a terminal: a sentence to a line.

use std::io::{self, Write};

use super::{Layout, Writer, citation};
use crate::Summarized;
use crate::request::one_line;

pub(super) struct Plain<W> {
    layout: Layout,
    out: W,
    started: bool,
}

impl<W: Write> Plain<W> {
    pub fn new(layout: Layout, out: W) -> Self {
        Self { layout, out, started: false }
    }
}

impl<W: Write> Writer for Plain<W> {
    fn write(&mut self, summarized: &Summarized) -> io::Result<()> {
        let (Self { layout, out, started }, document) = (self, &summarized.document);
        if std::mem::replace(started, true) {
            writeln!(out)?;
        }
        if layout.names_documents {
            let relevance = summarized.relevance.map(|value| format!(" (relevance {value:.3})"));
            writeln!(out, "# {}{}", one_line(&document.id), relevance.unwrap_or_default())?;
        }
        for (name, cell) in layout.kept(summarized) {
            cell.map_or(Ok(()), |cell| writeln!(out, "{name}: {}", one_line(cell)))?;
        }
        for summary in &summarized.summaries {
            if layout.aspects.len() > 1 || (layout.is_grid && layout.aspects.is_empty()) {
                writeln!(out, "## {}", one_line(&summary.aspect))?;
            }
            let note = summary.note.filter(|_| layout.has_headings()).map(|it| it.to_string());
            let confidence = summary.confidence.filter(|_| layout.is_grid);
            let remarks =
                note.into_iter().chain(confidence.map(|it| format!("confidence {it:.2}")));
            if let Some(remarks) =
                remarks.reduce(|note, confidence| format!("{note}; {confidence}"))
            {
                writeln!(out, "({remarks})")?;
            }
            for (line, &at) in summary.lines(document).zip(&summary.selected) {
                let source =
                    citation(&document.places()[at]).map(|it| format!(" [{}]", one_line(&it)));
                writeln!(out, "{line}{}", source.unwrap_or_default())?;
            }
        }
        out.flush()
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.out.flush()
    }
}
