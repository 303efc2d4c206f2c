//! PDF, which has only glyphs and their places.
//!
//! `glyphs` finds those, and `spans` joins them into runs of words. `margins` takes out running
//! headers and page numbers, `order` puts the rest in reading order, and `flow` joins the lines
//! into paragraphs.

mod flow;
mod glyphs;
mod hyphens;
mod margins;
mod order;
mod spans;

use std::io::Read;
use std::sync::Arc;

use flate2::read::ZlibDecoder;
use hayro_interpret::InterpreterCache;
use hayro_interpret::hayro_syntax::object::{Name, Object};
use hayro_interpret::hayro_syntax::{DecryptionError, Filter, LoadPdfError, Pdf};

use self::spans::Span;
use super::{Document, check_size, paragraph};
use crate::file::File;
use crate::packed::Allowance;
use crate::{Error, Result};

const RECOGNISE: &str =
    "have its text recognised first, as with `ocrmypdf --force-ocr in.pdf out.pdf`";

/// One page's text.
#[derive(Default)]
struct Page {
    /// From 1.
    number: u32,
    height: f32,
    spans: Vec<Span>,
    /// What is set at another angle than most of the page, such as a stamp, in a list for each angle.
    turned: Vec<Vec<Span>>,
}

pub(crate) fn read(file: &File) -> Result<Document> {
    let (name, pdf) = (&file.name, open(file)?);
    let (cache, mut pages, mut scanned, mut unmapped) =
        (InterpreterCache::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut all, mut unknown, mut textless) = (0, 0, Vec::new());
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        let drawn = glyphs::of(page, &cache);
        let is_unknown =
            |glyph: &&glyphs::Glyph| glyph.text.starts_with(char::REPLACEMENT_CHARACTER);
        let unknown_here = drawn.glyphs.iter().filter(is_unknown).count();
        (all, unknown) = (all + drawn.glyphs.len(), unknown + unknown_here);
        check_size(name, all)?;
        scanned.extend(drawn.is_scan().then_some(number));
        textless.extend((drawn.glyphs.is_empty() && !drawn.is_scan()).then_some(number));
        unmapped.extend((unknown_here > 0 || drawn.lacks_font).then_some(number));
        let mut by_angle = spans::by_angle(drawn.glyphs);
        let spans = by_angle.pop().unwrap_or_default();
        pages.push(Page { number, height: drawn.height, spans, turned: by_angle });
    }
    if pages.is_empty() {
        return Err(Error::damaged(name, "it has no pages"));
    } else if scanned.len() == pages.len() || (all == 0 && !scanned.is_empty()) {
        return Err(Error::file(
            name,
            format!("it is scanned, and holds only pictures of its pages; {RECOGNISE}"),
        ));
    } else if 2 * unknown > all {
        return Err(Error::file(
            name,
            format!("its fonts do not say which letters they draw; {RECOGNISE}"),
        ));
    }
    if !scanned.is_empty() {
        file.warn(format!(
            "{} scanned or only a picture, and not read; {RECOGNISE}",
            listed(&scanned, "is", "are")
        ));
    }
    if !textless.is_empty() {
        file.warn(format!(
            "{} no text that can be read; unless that is right, {RECOGNISE}",
            listed(&textless, "has", "have")
        ));
    }
    if !unmapped.is_empty() {
        file.warn(format!(
            "{} characters that their font does not name, which are read as �",
            listed(&unmapped, "has", "have")
        ));
    }
    margins::clear(&mut pages);
    paragraph::document(name, flow::paragraphs(pages))
}

fn open(file: &File) -> Result<Pdf> {
    let (name, bytes) = (&file.name, file.content.all()?);
    let pdf = Pdf::new(Arc::new(bytes.clone())).map_err(|error| match error {
        LoadPdfError::Decryption(DecryptionError::PasswordProtected | DecryptionError::UnsupportedAlgorithm) => {
            Error::file(name, "it is locked with a password; save a copy without one, as with `qpdf --decrypt --password=…`")
        }
        _ => Error::damaged(name, "it is not a whole PDF"),
    })?;
    // The parser reads what it can of a download that broke off.
    if memchr::memmem::find(&bytes[bytes.len().saturating_sub(2048)..], b"%%EOF").is_none() {
        file.warn("it is cut short, so text may be missing; save or download it again");
    }
    // Pictures are never unpacked.
    let mut allowance = Allowance::new();
    for stream in pdf.objects().into_iter().filter_map(Object::into_stream) {
        if stream.dict().get::<Name<'_>>(b"Subtype").is_none_or(|kind| &*kind != b"Image") {
            let raw = stream.raw_data();
            let filters = stream.filters().into_iter().take_while(|it| *it == Filter::FlateDecode);
            let unpacked = filters
                .fold(Box::new(&*raw) as Box<dyn Read>, |it, _| Box::new(ZlibDecoder::new(it)));
            allowance.spend_on(name, unpacked)?;
        }
    }
    Ok(pdf)
}

/// `page 2 is`, or `pages 2, 5 are`.
fn listed(pages: &[u32], verb: &str, plural_verb: &str) -> String {
    let numbers: Vec<_> = pages.iter().take(10).map(u32::to_string).collect();
    match pages.len() {
        1 => format!("page {} {verb}", numbers[0]),
        ..=10 => format!("pages {} {plural_verb}", numbers.join(", ")),
        count => format!("pages {} and {} more {plural_verb}", numbers.join(", "), count - 10),
    }
}
