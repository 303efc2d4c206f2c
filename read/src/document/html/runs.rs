//! Carries places in a page through a parser that keeps none.
//!
//! Each run of text between two tags gets its number in front of it, between characters that
//! Unicode reserves for a program's own use. Wherever the text goes, its number goes too.

use std::fmt::Write;
use std::ops::Range;

use html5gum::{DefaultEmitter, Token, Tokenizer};

use super::blocks::is_in;
use crate::{Error, Result};

const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';

/// These hold no text of the page.
const RAW: &str = "script style noscript title textarea iframe noembed noframes";
/// These have no end tag, or need none.
const UNCLOSED: &str = "area base br col embed hr img input link meta param source track wbr \
                        p li dd dt td th tr tbody thead option a";
/// The parser's time grows with the square of the depth.
const DEEPEST: usize = 5000;

/// The page with its runs numbered, and the bytes of each run in `page`.
pub(super) fn marked(id: &str, page: &str) -> Result<(String, Vec<Range<usize>>)> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let (mut marked, mut runs) = (String::with_capacity(page.len()), Vec::new());
    let (mut copied, mut text_start, mut is_raw, mut depth) = (0, 0, false, 0_usize);
    for token in Tokenizer::new_with_emitter(page, emitter).flatten().map(Some).chain([None]) {
        let span = match &token {
            Some(Token::StartTag(tag)) => tag.span.start..tag.span.end,
            Some(Token::EndTag(tag)) => tag.span.start..tag.span.end,
            Some(Token::Comment(comment)) => comment.span.start..comment.span.end,
            Some(Token::Doctype(doctype)) => doctype.span.start..doctype.span.end,
            Some(Token::ProcessingInstruction(each)) => each.span.start..each.span.end,
            Some(Token::String(_) | Token::Error(_)) => continue,
            None => page.len()..page.len(),
        };
        let end = page.floor_char_boundary(span.start).max(text_start);
        let start = end - page[text_start..end].trim_ascii_start().len();
        if start < end && !is_raw {
            write!(marked, "{}{OPEN}{}{CLOSE}", &page[copied..start], runs.len())
                .expect("a string grows");
            copied = start;
            runs.push(start..end);
        }
        text_start = page.ceil_char_boundary(span.end).max(end);
        let is_of = |names, name: &[u8]| is_in(names, &String::from_utf8_lossy(name));
        is_raw = matches!(&token, Some(Token::StartTag(tag)) if is_of(RAW, &tag.name));
        match &token {
            Some(Token::StartTag(tag)) if !tag.self_closing && !is_of(UNCLOSED, &tag.name) => {
                depth += 1
            }
            Some(Token::EndTag(tag)) if !is_of(UNCLOSED, &tag.name) => {
                depth = depth.saturating_sub(1)
            }
            _ => {}
        }
        if depth > DEEPEST {
            return Err(Error::file(
                id,
                format!("its elements are nested more than {DEEPEST} deep"),
            ));
        }
    }
    Ok((marked + &page[copied..], runs))
}

/// The parts of some parsed text, each with its run's number if it has one.
pub(super) fn split(text: &str) -> impl Iterator<Item = (Option<usize>, &str)> {
    let numbered = |part| {
        let (number, text) = str::split_once(part, CLOSE)?;
        Some((Some(number.parse().ok()?), text))
    };
    text.split(OPEN).map(move |part| numbered(part).unwrap_or((None, part)))
}
