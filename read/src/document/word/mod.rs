//! Word files, as they would be with every tracked change accepted.
//!
//! Text boxes and tables are read where they stand, and footnotes at the end. Comments, hidden
//! or struck text, and the headers and footers of pages are left out.

mod body;
mod symbols;
mod xml;

use std::collections::HashMap;

use self::body::Body;
use self::xml::Event;
use super::Document;
use super::paragraph::{self, Kind};
use crate::file::File;
use crate::packed::{self, Archive, find_part};
use crate::{Error, Result};

pub(crate) const MAIN_PART: &str = "word/document";

pub(crate) fn read(file: &File) -> Result<Document> {
    let name = &file.name;
    let mut archive = packed::office_archive(name, &file.content)?;
    let main = find_part(&archive, MAIN_PART)
        .ok_or_else(|| Error::damaged(name, "it has no text part"))?;
    let mut body = Body::new(styles(name, &mut archive)?);
    let notes = ["word/footnotes", "word/endnotes"].map(|part| find_part(&archive, part));
    for part in [main].into_iter().chain(notes.into_iter().flatten()) {
        xml::read(name, &mut archive, part, |event| body.take(event))?;
    }
    if body.has_imports {
        file.warn("it embeds another file, which was not read; open it in Word and save it again");
    }
    if body.has_unknown_symbols {
        file.warn("it has symbols from a font that does not name them, which are read as �");
    }
    paragraph::document(name, body.into_paragraphs())
}

/// The kind of each style that has one, by its id. An id is in the author's language, but the name
/// of a built-in style is English.
fn styles(file: &str, archive: &mut Archive) -> Result<HashMap<String, Kind>> {
    let (mut kinds, mut id) = (HashMap::new(), String::new());
    let Some(part) = find_part(archive, "word/styles") else { return Ok(kinds) };
    xml::read(file, archive, part, |event| match event {
        Event::Start("style", tag) => id = tag.attribute("styleId").unwrap_or_default(),
        Event::Start("name", tag) => {
            let name = tag.value().to_lowercase();
            let level = name.rsplit(' ').next().and_then(|level| level.parse().ok());
            let kind = match name.trim_end_matches(|c: char| c.is_ascii_digit()).trim() {
                "title" | "subtitle" | "heading" => Kind::Heading,
                "list bullet" | "list number" => Kind::Item(level.unwrap_or(1)),
                "toc" | "table of figures" | "index" => Kind::Aside,
                _ => return,
            };
            kinds.insert(id.clone(), kind);
        }
        _ => {}
    })?;
    Ok(kinds)
}
