//! Every input format: how it is recognised, and what reads it.

use crate::records::{Table, columnar, delimited, json};
use crate::{Document, Error, Result};

pub(crate) struct Format {
    /// Its name for `--input-format`, which is one of its extensions too.
    pub name: &'static str,
    /// The usual one comes first.
    extensions: &'static [&'static str],
    /// Recognises it in a source whose name has no known extension, such as standard input.
    recognises: fn(&[u8]) -> bool,
    pub reader: Reader,
}

#[derive(Clone, Copy)]
pub(crate) enum Reader {
    /// Makes one document of a file's name and its decoded text.
    Document(fn(&str, &str) -> Result<Document>),
    Table(&'static Table),
}

pub(crate) const TEXT: Format =
    Format::new("text", &["txt", "text"], Reader::Document(Document::from_text));

static FORMATS: &[Format] = &[
    TEXT,
    Format::new("md", &["md", "markdown"], Reader::Document(Document::from_markdown)),
    Format {
        recognises: |bytes| starts_with_any(bytes, "<! <html <head <body <article <div <p> <h1"),
        ..Format::new("html", &["html", "htm", "xhtml"], Reader::Document(Document::from_html))
    },
    Format::new("story", &["story"], Reader::Document(Document::from_story)),
    Format::new("csv", &["csv"], Reader::Table(&delimited::CSV)),
    Format::new("tsv", &["tsv", "tab"], Reader::Table(&delimited::TSV)),
    Format {
        recognises: |bytes| starts_with_any(bytes, "{\" [{"),
        ..Format::new("json", &["json"], Reader::Table(&json::JSON))
    },
    Format::new("jsonl", &["jsonl", "ndjson"], Reader::Table(&json::JSON)),
    Format {
        recognises: columnar::is_parquet,
        ..Format::new("parquet", &["parquet"], Reader::Table(&columnar::PARQUET))
    },
];

/// Documents that cannot be read. In a folder they are reported, whereas a picture is passed over.
pub(crate) const UNSUPPORTED: &str = "pdf doc docx odt rtf epub xls xlsx ods gz zip";

impl Format {
    const fn new(name: &'static str, extensions: &'static [&'static str], reader: Reader) -> Self {
        Self { name, extensions, recognises: |_| false, reader }
    }

    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.extensions.contains(&extension))
    }

    pub fn of_content(bytes: &[u8]) -> &'static Self {
        FORMATS.iter().find(|format| (format.recognises)(bytes)).unwrap_or(&TEXT)
    }

    pub fn table(&self) -> Option<&'static Table> {
        if let Reader::Table(table) = self.reader { Some(table) } else { None }
    }

    /// `.csv, .tsv or .json`, for the formats that are `wanted`.
    pub fn list(wanted: fn(&Self) -> bool) -> String {
        let formats = FORMATS.iter().filter(|format| wanted(format));
        let mut extensions: Vec<_> = formats.map(|it| format!(".{}", it.extensions[0])).collect();
        let last = extensions.pop().unwrap_or_default();
        format!("{} or {last}", extensions.join(", "))
    }
}

/// The values that [`ReadOptions::format`](crate::ReadOptions::format) takes, one for each format.
#[doc(hidden)]
pub fn format_names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.name)
}

/// The extension of `name` in lower case, or an empty string.
#[doc(hidden)]
pub fn extension(name: &str) -> String {
    let extension = std::path::Path::new(name).extension().unwrap_or_default();
    extension.to_string_lossy().to_lowercase()
}

/// Whether `bytes` start with one of the words of `openings`, ignoring case and white space.
fn starts_with_any(bytes: &[u8], openings: &str) -> bool {
    let head = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).iter();
    let head = head.filter(|byte| !byte.is_ascii_whitespace()).take(16);
    let head: Vec<_> = head.map(u8::to_ascii_lowercase).collect();
    openings.split(' ').any(|opening| head.starts_with(opening.as_bytes()))
}

/// Fails on the common binary formats, whatever the file is called.
pub(crate) fn refuse_unsupported(name: &str, bytes: &[u8]) -> Result<()> {
    let marks: [&[u8]; 5] = [b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf", b"\x1f\x8b"];
    if marks.iter().any(|mark| bytes.starts_with(mark)) {
        let problem =
            "PDF, Office and compressed files cannot be read; save it as text, HTML or CSV";
        return Err(Error::file(name, problem));
    }
    Ok(())
}
