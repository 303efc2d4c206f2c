//! One web page, with each aspect's sentences highlighted in its colour. Answers to questions
//! come first as a grid, which links to each passage.

use std::fs::File;
use std::io::{self, Seek, Write};

use minijinja::{Environment, Value, context};
use serde::Serialize;

use super::{Layout, Writer, citation, grid};
use crate::{Error, Summarized};

/// Hues that stay apart under the common kinds of colour blindness. Each aspect is numbered too.
const HUES: [u32; 8] = [45, 205, 330, 150, 20, 265, 90, 180];

#[derive(Serialize)]
struct Sentence<'a> {
    text: &'a str,
    opens_paragraph: bool,
    /// Where the text itself does not name the speaker of a new turn.
    speaker: Option<&'a str>,
    /// The heading above it, where that is not a sentence, and is not above the one before.
    heading: Option<&'a str>,
    /// Where it is the first to start on its page.
    page: Option<u32>,
    /// Each aspect that selected it, by number, with its score.
    marks: Vec<(usize, String)>,
}

pub(super) struct Page<W> {
    layout: Layout,
    out: W,
    templates: Environment<'static>,
    documents: usize,
    /// The documents wait here while the grid above them is written.
    below_grid: Option<File>,
    failures: Vec<String>,
}

impl<W: Write> Page<W> {
    pub fn new(layout: Layout, out: W) -> io::Result<Self> {
        let mut templates = Environment::new();
        // The extension turns escaping on.
        let sources = [
            ("head.html", include_str!("head.html")),
            ("document.html", include_str!("document.html")),
            ("row.html", include_str!("row.html")),
            ("failures.html", include_str!("failures.html")),
        ];
        for (name, source) in sources {
            templates.add_template(name, source).map_err(io::Error::other)?;
        }
        let hues: Vec<_> = HUES.iter().cycle().take(layout.aspects.len().max(1)).collect();
        let grid = layout.is_grid.then(|| {
            let (labels, questions) = (grid::label_names(&layout), grid::questions(&layout));
            context! { labels, questions, legend => grid::legend() }
        });
        let head = context! { aspects => layout.aspects, about => layout.about, hues, grid };
        let below_grid = layout.is_grid.then(tempfile::tempfile).transpose()?;
        let mut page =
            Self { layout, out, templates, documents: 0, below_grid, failures: Vec::new() };
        page.render("head.html", head)?;
        Ok(page)
    }

    fn render(&mut self, template: &str, values: Value) -> io::Result<()> {
        let html = self.templates.get_template(template).and_then(|each| each.render(values));
        let out: &mut dyn Write = match &mut self.below_grid {
            Some(below) if template == "document.html" => below,
            _ => &mut self.out,
        };
        writeln!(out, "{}", html.map_err(io::Error::other)?)
    }
}

impl<W: Write> Writer for Page<W> {
    fn write(&mut self, summarized: &Summarized) -> io::Result<()> {
        let Summarized { document, relevance, summaries } = summarized;
        let sentence = |at: usize| {
            let (text, place) = (&document.sentences()[at], &document.places()[at]);
            let opens_paragraph = place.opens_paragraph;
            let is_unnamed = |name: &&str| (at == 0 || opens_paragraph) && !text.starts_with(name);
            let marks = (summaries.iter().enumerate())
                .filter(|(_, summary)| summary.selected.binary_search(&at).is_ok())
                .map(|(number, summary)| (number, format!("{:.3}", summary.scores[at])));
            let speaker = place.speaker.as_deref().filter(is_unnamed);
            let before = at.checked_sub(1).map(|at| &document.places()[at]);
            let heading = place.heading.as_ref().filter(|heading| {
                heading.line >= document.sentences().len()
                    && before.is_none_or(|it| it.heading != place.heading)
            });
            let (heading, page) = (
                heading.map(|it| &*it.text),
                place.page.filter(|_| before.is_none_or(|it| it.page != place.page)),
            );
            Sentence { text, opens_paragraph, speaker, heading, page, marks: marks.collect() }
        };
        let summary = |summary: &crate::Summary| {
            let sources = summary.selected.iter().map(|&at| citation(&document.places()[at]));
            context! {
                aspect => summary.aspect,
                note => summary.note.map(|note| note.to_string()),
                lines => summary.lines(document).zip(sources).collect::<Vec<_>>(),
            }
        };
        let values = context! {
            id => document.id,
            relevance => relevance.map(|value| format!("{value:.3}")),
            kept => self.layout.kept(summarized).collect::<Vec<_>>(),
            summaries => summaries.iter().map(summary).collect::<Vec<_>>(),
            sentences => (0..document.sentences().len()).map(sentence).collect::<Vec<_>>(),
            combined => self.layout.combined,
            open => self.documents == 0,
            number => self.layout.is_grid.then_some(self.documents + 1),
        };
        if self.layout.is_grid {
            let row = grid::Row::of(&self.layout, summarized);
            self.render("row.html", context! { row, number => self.documents + 1 })?;
        }
        self.documents += 1;
        self.render("document.html", values)
    }

    fn skipped(&mut self, error: &Error) {
        self.failures.push(error.to_string());
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        if self.layout.is_grid {
            writeln!(self.out, "</tbody>\n</table>\n</div>")?;
        }
        self.render("failures.html", context! { failures => self.failures })?;
        if let Some(mut below) = self.below_grid.take() {
            below.rewind()?;
            io::copy(&mut below, &mut self.out)?;
        }
        if self.documents == 0 {
            writeln!(self.out, "<p>No document was summarized.</p>")?;
        }
        writeln!(self.out, "</main>\n</body>\n</html>")?;
        self.out.flush()
    }
}
