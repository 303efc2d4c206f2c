//! Tells a cell that is marked up from one of plain text.

use std::collections::HashSet;

use super::Document;
use super::html::{self, Scope};
use crate::Result;

/// Elements of running text. A cell that only mentions a tag does not close one of these.
const ELEMENTS: [&str; 19] = [
    "p",
    "div",
    "span",
    "a",
    "b",
    "i",
    "u",
    "em",
    "strong",
    "li",
    "td",
    "h1",
    "h2",
    "h3",
    "h4",
    "font",
    "blockquote",
    "body",
    "html",
];

/// Other elements that need no end tag.
const UNCLOSED: [&str; 13] =
    ["br", "hr", "img", "input", "meta", "link", "source", "wbr", "col", "tr", "th", "dd", "dt"];

/// `None` for plain text.
pub(super) fn marked_up(id: &str, text: &str) -> Option<Result<Document>> {
    let tags = || text.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
    let closed: HashSet<_> =
        tags().filter_map(|tag| tag.strip_prefix('/')).map(str::to_lowercase).collect();
    let closes = |names: &[&str]| names.iter().any(|name| closed.contains(*name));
    let is_element =
        |name: &str| closed.contains(name) || ELEMENTS.contains(&name) || UNCLOSED.contains(&name);
    let breaks = |tag: &str| tag.trim_end_matches(['/', ' ']).eq_ignore_ascii_case("br");
    if is_markdown(text) {
        Some(Document::from_markdown(id, text))
    } else if closes(&["body", "html"]) {
        Some(html::document(id, text, Scope::Article))
    } else {
        let is_html =
            closes(&ELEMENTS) || tags().any(breaks) || text.trim_start().starts_with("<p>");
        // As HTML, `x<y holds` would lose its words up to the next `>`.
        let is_tag = |rest: &str| {
            let name = &rest[..rest.find([' ', '\n', '\r', '\t', '/', '>']).unwrap_or(rest.len())];
            !name.starts_with(|c: char| c.is_ascii_alphabetic())
                || (rest.contains('>') && is_element(&name.to_lowercase()))
        };
        (is_html && text.split('<').skip(1).all(is_tag))
            .then(|| html::document(id, text, Scope::Whole))
    }
}

/// By its blocks. Emphasis and links alone would give the sentences that plain text does.
fn is_markdown(text: &str) -> bool {
    let is_block = |line: &str| {
        let title = line.trim_start_matches('#');
        let is_heading = title.len() < line.len()
            && title.strip_prefix(' ').is_some_and(|it| !it.starts_with(char::is_lowercase))
            // `# 5 was late.` is a number and a sentence.
            && !title.trim_end().ends_with('.')
            && title.split_whitespace().next().is_some_and(|first| first.parse::<u64>().is_err());
        let is_table_rule =
            line.contains("---") && line.contains('|') && line.chars().all(|c| "|-: ".contains(c));
        is_heading || is_table_rule || line.starts_with("```")
    };
    text.trim().contains('\n') && text.lines().any(is_block)
}
