//! Tells a cell that is marked up from one of plain text.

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

/// `None` for plain text.
pub(super) fn marked_up(id: &str, text: &str) -> Option<Result<Document>> {
    let tags = || text.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0));
    let closes = |names: &[&str]| {
        let mut closed = tags().filter_map(|tag| tag.strip_prefix('/'));
        closed.any(|tag| names.iter().any(|name| name.eq_ignore_ascii_case(tag)))
    };
    let breaks = |tag: &str| tag.trim_end_matches(['/', ' ']).eq_ignore_ascii_case("br");
    if is_markdown(text) {
        Some(Document::from_markdown(id, text))
    } else if closes(&["body", "html"]) {
        Some(html::document(id, text, Scope::Article))
    } else {
        let is_html =
            closes(&ELEMENTS) || tags().any(breaks) || text.trim_start().starts_with("<p>");
        is_html.then(|| html::document(id, text, Scope::Whole))
    }
}

/// By its blocks. Emphasis and links alone would give the sentences that plain text does.
fn is_markdown(text: &str) -> bool {
    let is_block = |line: &str| {
        let title = line.trim_start_matches('#');
        let is_heading = title.len() < line.len()
            && title.strip_prefix(' ').is_some_and(|it| !it.starts_with(char::is_lowercase));
        let is_table_rule =
            line.contains("---") && line.contains('|') && line.chars().all(|c| "|-: ".contains(c));
        is_heading || is_table_rule || line.starts_with("```")
    };
    text.trim().contains('\n') && text.lines().any(is_block)
}
