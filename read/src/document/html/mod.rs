//! Web pages: parsed as a browser does, with each sentence's place in the page.

mod article;
mod blocks;
mod runs;

use html5gum::{Token, Tokenizer};

use self::blocks::{Block, Page};
use super::paragraph::Paragraph;
use super::{Document, Found, Kind, check_size};
use crate::Result;
use crate::file::File;

/// How far into a page its encoding may be declared.
const DECLARATION_BYTES: usize = 16_384;
/// In bytes. A longer heading with a full stop is prose in large type.
const LONGEST_HEADING: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scope {
    Article,
    Whole,
}

pub(crate) fn read(file: &File) -> Result<Document> {
    let (mut file, bytes) = (file.clone(), file.content.all()?);
    // A page that was saved again as UTF-8 still declares the encoding that it had.
    if file.encoding.is_none() && std::str::from_utf8(&bytes).is_err() {
        file.encoding = declared_encoding(&bytes[..bytes.len().min(DECLARATION_BYTES)]);
    }
    document(&file.name, &file.text()?, if file.whole_page { Scope::Whole } else { Scope::Article })
}

fn declared_encoding(head: &[u8]) -> Option<String> {
    Tokenizer::new(head).flatten().find_map(|token| {
        let Token::StartTag(tag) = token else { return None };
        let value =
            |name: &[u8]| Some(String::from_utf8_lossy(tag.attributes.get(name)?).to_lowercase());
        let in_content = || Some(value(b"content")?.split_once("charset=")?.1.to_owned());
        let label = value(b"charset").or_else(in_content).filter(|_| *tag.name == *b"meta")?;
        let encoding = encoding_rs::Encoding::for_label_no_replacement(
            label.trim_matches(['"', '\'', ';']).as_bytes(),
        )?;
        Some(encoding.output_encoding().name().to_owned())
    })
}

pub(super) fn document(id: &str, page: &str, scope: Scope) -> Result<Document> {
    Document::assemble(id, page, sentences(id, page, scope)?)
}

pub(super) fn sentences(id: &str, page: &str, scope: Scope) -> Result<Vec<Found>> {
    let (mut all, mut end) = (Vec::new(), 0);
    for block in blocks_of(id, page, scope)? {
        for found in Found::in_paragraph(&block.text, 0, block.kind) {
            let text = Some(block.text[found.bytes.clone()].trim().to_owned());
            // Two sentences can share a word that has an entity, and a browser moves the stray
            // text of a table above it.
            let place = block.locate(page, found.bytes.clone());
            let start = place.start.max(end);
            end = place.end.max(start);
            all.push(Found { bytes: start..end, text, ..found });
        }
    }
    Ok(all)
}

/// All of a page that is the body of a message. What it quotes is an aside.
pub(super) fn paragraphs(id: &str, page: &str) -> Result<Vec<Paragraph>> {
    Ok(blocks_of(id, page, Scope::Whole)?
        .iter()
        .map(|it| Paragraph::new(&it.text, if it.is_quoted { Kind::Aside } else { it.kind }))
        .collect())
}

fn blocks_of(id: &str, source: &str, scope: Scope) -> Result<Vec<Block>> {
    check_size(id, source.len())?;
    let (marked, runs) = runs::marked(id, source)?;
    let tree = dom_query::Document::from(marked);
    let page = Page::read(&tree, source, &runs);
    let mut blocks = if scope == Scope::Article { article::of(page, tree) } else { page.blocks };
    // A page of headings alone still has something to say.
    let is_all_headings = blocks.iter().all(|block| block.kind == Kind::Title);
    for block in blocks.iter_mut().filter(|block| block.kind == Kind::Title) {
        let is_sentence =
            block.text.len() > LONGEST_HEADING && block.text.trim_end().ends_with('.');
        if is_all_headings || is_sentence {
            block.kind = Kind::Prose;
        }
    }
    Ok(blocks)
}
