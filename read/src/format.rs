//! Every input format: how it is recognised, and what reads it.

use crate::content::Content;
use crate::document::{captions, email, html, pdf, word};
use crate::file::File;
use crate::records::{Table, columnar, delimited, excel, json};
use crate::{Document, Error, MAX_BYTES, Result, packed};

/// In bytes: the largest document of a format that holds pictures beside its text.
pub(crate) const LARGEST_FILE: u64 = 200_000_000;

pub(crate) struct Format {
    /// Its name for `--input-format`, which is one of its extensions too.
    pub name: &'static str,
    /// The usual one comes first.
    extensions: &'static [&'static str],
    signature: Signature,
    pub reader: Reader,
    /// In bytes, for a document.
    largest: u64,
    /// Whether its sentences may have a page, or a time.
    pub has_pages: bool,
    pub has_times: bool,
}

/// How a format is known by its content.
#[derive(Clone, Copy)]
enum Signature {
    /// Text that starts with one of these words, ignoring case and white space. This is asked only
    /// where the name has no known extension, as with standard input.
    Text(&'static str),
    /// Every such file starts with these bytes, whatever it is called.
    Binary(&'static [u8]),
    /// A zip archive with a part whose name starts so.
    Part(&'static str),
}

#[derive(Clone, Copy)]
pub(crate) enum Reader {
    Document(fn(&File) -> Result<Document>),
    Table(&'static Table),
}

pub(crate) static TEXT: Format =
    Format::document("text", &["txt", "text"], |it| Document::from_text(&it.name, &it.text()?));
pub(crate) static CSV: Format = Format::of_table("csv", &["csv"], &delimited::CSV);

static FORMATS: &[&Format] = &[
    &TEXT,
    &Format::document("md", &["md", "markdown"], |it| {
        Document::from_markdown(&it.name, &it.text()?)
    }),
    &Format {
        signature: Signature::Text("<! <html <head <body <article <div <p> <h1"),
        ..Format::document("html", &["html", "htm", "xhtml"], html::read)
    },
    &Format {
        signature: Signature::Binary(b"%PDF-"),
        largest: LARGEST_FILE,
        has_pages: true,
        ..Format::document("pdf", &["pdf"], pdf::read)
    },
    &Format {
        signature: Signature::Part(word::MAIN_PART),
        largest: LARGEST_FILE,
        has_pages: true,
        ..Format::document("docx", &["docx", "docm"], word::read)
    },
    &Format { largest: LARGEST_FILE, ..Format::document("eml", &["eml"], email::read) },
    &Format {
        signature: Signature::Text("webvtt"),
        has_times: true,
        ..Format::document("vtt", &["vtt"], captions::read)
    },
    &Format {
        signature: Signature::Text("100:00:"),
        has_times: true,
        ..Format::document("srt", &["srt"], captions::read)
    },
    &Format::document("story", &["story"], |it| Document::from_story(&it.name, &it.text()?)),
    &CSV,
    &Format::of_table("tsv", &["tsv", "tab"], &delimited::TSV),
    &Format {
        signature: Signature::Part("xl/workbook"),
        ..Format::of_table("xlsx", &["xlsx", "xlsm"], &excel::EXCEL)
    },
    &Format {
        signature: Signature::Text("{\" [{"),
        ..Format::of_table("json", &["json"], &json::JSON)
    },
    &Format::of_table("jsonl", &["jsonl", "ndjson"], &json::JSON),
    &Format {
        // A page or the footer follows, and either starts with this byte.
        signature: Signature::Binary(b"PAR1\x15"),
        ..Format::of_table("parquet", &["parquet"], &columnar::PARQUET)
    },
];

/// Documents that cannot be read. In a folder they are reported, whereas a picture is passed over.
pub(crate) const UNSUPPORTED: &str = "doc odt rtf epub xls ods ppt pptx msg gz zst zip";

/// The first bytes of some files that cannot be read, and what to say of each.
const REFUSED: [(&[u8], &str); 3] = [
    (
        b"\xd0\xcf\x11\xe0",
        "it is an Office file that has a password, or is in the old .doc, .xls, .ppt or .msg format; \
         save it as .docx or .xlsx, without a password",
    ),
    (
        ZIP,
        "of zip archives, only .docx and .xlsx can be read; unpack it, or save it as one of those",
    ),
    (b"{\\rtf", "RTF cannot be read; save it as .docx or text"),
];
const ZIP: &[u8] = b"PK\x03\x04";

impl Format {
    const fn new(name: &'static str, extensions: &'static [&'static str], reader: Reader) -> Self {
        // UTF-16 takes up to twice the room; the exact limit is applied to the text.
        let (signature, largest) = (Signature::Text(""), 2 * MAX_BYTES as u64);
        Self { name, extensions, signature, reader, largest, has_pages: false, has_times: false }
    }

    const fn document(
        name: &'static str,
        extensions: &'static [&'static str],
        read: fn(&File) -> Result<Document>,
    ) -> Self {
        Self::new(name, extensions, Reader::Document(read))
    }

    const fn of_table(
        name: &'static str,
        extensions: &'static [&'static str],
        table: &'static Table,
    ) -> Self {
        Self { largest: u64::MAX, ..Self::new(name, extensions, Reader::Table(table)) }
    }

    pub fn of_extension(extension: &str) -> Option<&'static Self> {
        FORMATS.iter().copied().find(|format| format.extensions.contains(&extension))
    }

    /// By a file's extension, or by the one before `.gz`.
    pub fn of_name(name: &str) -> Option<&'static Self> {
        let is_packed = packed::EXTENSIONS.contains(&extension(name).as_str());
        let inner = name.rsplit_once('.').filter(|_| is_packed).map_or(name, |(inner, _)| inner);
        Self::of_extension(&extension(inner))
    }

    /// The format of the file `name`. A binary file's content counts for more than its name.
    pub fn identify(
        name: &str,
        content: &Content,
        named: Option<&'static Self>,
    ) -> Result<&'static Self> {
        let head = content.part(0, 1024)?;
        let archive = head.starts_with(ZIP).then(|| packed::archive(name, content)).transpose()?;
        let is_signed = |format: &&Self| match (format.signature, &archive) {
            (Signature::Binary(start), _) => head.starts_with(start),
            (Signature::Part(part), Some(archive)) => packed::find_part(archive, part).is_some(),
            (Signature::Text(openings), _) => named.is_none() && starts_with_any(&head, openings),
            (Signature::Part(_), None) => false,
        };
        if let Some(format) = FORMATS.iter().copied().find(is_signed) {
            return Ok(format);
        }
        let refused = REFUSED.iter().find(|(start, _)| head.starts_with(start));
        refused.map_or(Ok(named.unwrap_or(&TEXT)), |(_, problem)| Err(Error::file(name, problem)))
    }

    /// Fails if a file of this format cannot have `size` bytes.
    pub fn check_size(&self, name: &str, size: u64) -> Result<()> {
        match self.signature {
            Signature::Binary(_) | Signature::Part(_) if size == 0 => {
                Err(Error::file(name, "the file is empty"))
            }
            _ if size <= self.largest => Ok(()),
            _ if self.largest == LARGEST_FILE => {
                let (format, megabytes) = (self.name, LARGEST_FILE / 1_000_000);
                Err(Error::file(
                    name,
                    format!("a .{format} file may have {megabytes} MB; split it"),
                ))
            }
            _ => Err(Error::TooLarge(name.to_owned())),
        }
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

fn starts_with_any(bytes: &[u8], openings: &str) -> bool {
    let head = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).iter();
    let head = head.filter(|byte| !byte.is_ascii_whitespace()).take(16);
    let head: Vec<_> = head.map(u8::to_ascii_lowercase).collect();
    openings.split_whitespace().any(|opening| head.starts_with(opening.as_bytes()))
}
