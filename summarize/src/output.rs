//! Summaries as text, JSON Lines, CSV, Parquet, a workbook or a web page.

mod grid;
mod jsonl;
mod page;
mod plain;
mod table;
mod workbook;

pub use self::grid::shade;

use std::io::{self, Write};
use std::str::FromStr;

use crate::{Error, Place, ReadOptions, Request, Result, Summarized};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    #[default]
    Text,
    /// A line for each document and aspect, with every sentence's score.
    Jsonl,
    /// A row for each document.
    Csv,
    /// A row for each document.
    Parquet,
    /// One page that needs no other file and runs no script.
    Html,
    /// An Excel workbook, with a row for each document and a column for each aspect.
    Xlsx,
}

impl FromStr for Format {
    type Err = Error;

    /// By name, or by a file's extension.
    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "text" | "txt" => Ok(Self::Text),
            "jsonl" | "ndjson" => Ok(Self::Jsonl),
            "csv" => Ok(Self::Csv),
            "parquet" => Ok(Self::Parquet),
            "html" | "htm" => Ok(Self::Html),
            "xlsx" => Ok(Self::Xlsx),
            _ => Err(Error::Request(
                "the formats are text, jsonl, csv, xlsx, parquet and html".to_owned(),
            )),
        }
    }
}

/// What the output must have room for, which a table needs to know before its first row.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    aspects: Vec<crate::Aspect>,
    kept: Vec<String>,
    about: Option<String>,
    combined: bool,
    /// Whether text output names each document.
    pub(crate) names_documents: bool,
    has_pages: bool,
    has_times: bool,
    is_grid: bool,
}

impl Layout {
    pub fn new(request: &Request, options: &ReadOptions) -> Self {
        Self {
            aspects: request.aspects.clone(),
            kept: if request.combine { Vec::new() } else { options.keep_columns.clone() },
            about: request.triage.as_ref().map(|triage| triage.about.clone()),
            combined: request.combine,
            names_documents: !request.combine,
            ..Self::default()
        }
    }

    /// Gives a table a column for each sentence's page, and one for its time.
    pub fn with_pages_and_times(self, has_pages: bool, has_times: bool) -> Self {
        Self { has_pages, has_times, ..self }
    }

    /// For answers to questions: each has a confidence, and a table or a page shows them as a grid.
    pub fn as_grid(self) -> Self {
        Self { is_grid: true, ..self }
    }

    fn has_relevance(&self) -> bool {
        self.about.is_some() && !self.combined
    }

    /// Whether text output has a heading for each summary, and so a place for its note.
    pub(crate) fn has_headings(&self) -> bool {
        self.names_documents || self.aspects.len() > 1 || self.is_grid
    }

    /// Each kept column's name and cell.
    fn kept<'a>(
        &'a self,
        each: &'a Summarized,
    ) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        let cell = |at: usize| each.document.kept.get(at).and_then(Option::as_deref);
        self.kept.iter().enumerate().map(move |(at, name)| (name.as_str(), cell(at)))
    }
}

/// Writes summaries as they come.
pub trait Writer {
    fn write(&mut self, summarized: &Summarized) -> io::Result<()>;

    /// Hears of an input that could not be read, for a format that lists those.
    fn skipped(&mut self, _error: &Error) {}

    /// Ends the output, which is not whole without this.
    fn finish(self: Box<Self>) -> io::Result<()>;
}

impl Format {
    pub fn writer<'a>(
        self,
        layout: Layout,
        out: impl Write + Send + 'a,
    ) -> Result<Box<dyn Writer + 'a>> {
        let out = io::BufWriter::new(out);
        Ok(match self {
            Self::Text => Box::new(plain::Plain::new(layout, out)),
            Self::Jsonl => Box::new(jsonl::Jsonl { layout, out }),
            Self::Csv => Box::new(table::Csv::new(layout, out)?),
            Self::Parquet => Box::new(table::Parquet::new(layout, out)?),
            Self::Xlsx => Box::new(workbook::Workbook::new(layout, out)?),
            Self::Html => Box::new(page::Page::new(layout, out)?),
        })
    }
}

/// A model's later digits are noise, and would double the size of the output.
fn rounded(score: f64) -> f64 {
    (score * 1e6).round() / 1e6
}

/// Where to find a sentence, for a person: `report.pdf, p. 3` or `1:02:05`. `None` where the
/// summary's own document says it all.
pub fn citation(place: &Place) -> Option<String> {
    let time = place.time.map(|time| time.as_secs()).map(|seconds| match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    });
    let parts = [place.document.clone(), place.page.map(|page| format!("p. {page}")), time];
    parts.into_iter().flatten().reduce(|all, part| format!("{all}, {part}"))
}

/// The name for a kept column, which must not hide one of ours.
fn apart(name: &str, ours: &[impl AsRef<str>]) -> String {
    let clashes = ours.iter().any(|each| each.as_ref().eq_ignore_ascii_case(name));
    if clashes { format!("source_{name}") } else { name.to_owned() }
}
