//! The prose of a Markdown text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::html::{self, Scope};
use super::{Found, Kind};
use crate::Result;

/// Each sentence and heading, with any inline markup that it has.
pub(super) fn sentences(id: &str, text: &str) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for (block, kind) in blocks(text) {
        let Some(kind) = kind else {
            for mut it in html::sentences(id, &text[block.clone()], Scope::Whole)? {
                it.bytes = block.start + it.bytes.start..block.start + it.bytes.end;
                found.push(Found { text: None, ..it });
            }
            continue;
        };
        // Inside a block a line break only wraps, and the `>` after it only quotes.
        let mut at_line_start = false;
        let unwrapped = text[block.clone()].chars().map(|c| {
            at_line_start = matches!(c, '\r' | '\n') || (at_line_start && matches!(c, ' ' | '>'));
            if at_line_start { ' ' } else { c }
        });
        found.extend(Found::in_paragraph(&unwrapped.collect::<String>(), block.start, kind));
    }
    // A note that is all headings or all table still has something to say.
    let has_prose = found.iter().any(|it| it.kind != Kind::Title);
    Ok(if has_prose { found } else { Found::in_paragraph(text, 0, Kind::Prose) })
}

/// How many bytes are settings between two rules at the top. Prose between two rules is not.
fn front_matter(text: &str) -> usize {
    let mut lines = text.split_inclusive('\n');
    let Some(rule) = lines.next().filter(|it| ["---", "+++"].contains(&it.trim_end())) else {
        return 0;
    };
    let is_setting = |line: &str| {
        line.starts_with('#')
            || line.split_once([':', '=']).is_some_and(|(key, _)| !key.trim().contains(' '))
    };
    let is_end = |line: &str| [rule.trim_end(), "..."].contains(&line.trim_end());
    match lines.clone().position(is_end).filter(|_| lines.clone().next().is_some_and(is_setting)) {
        Some(last) => rule.len() + lines.take(last + 1).map(str::len).sum::<usize>(),
        None => 0,
    }
}

/// The inline content of each paragraph, list item and heading. A block of HTML has no kind.
fn blocks(text: &str) -> Vec<(Range<usize>, Option<Kind>)> {
    let (options, top) = (Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS, front_matter(text));
    let mut blocks: Vec<(Range<usize>, Option<Kind>)> = Vec::new();
    let mut open: Option<Range<usize>> = None;
    let mut has_words = false;
    // How deep we are in something that is not prose, and in lists.
    let (mut hidden, mut lists) = (0, 0);
    for (event, range) in Parser::new_ext(&text[top..], options).into_offset_iter() {
        let range = top + range.start..top + range.end;
        let (tag, depth) = match &event {
            Event::Start(tag) => (Some(Tag::to_end(tag)), 1),
            Event::End(tag) => (Some(*tag), -1),
            _ => (None, 0),
        };
        match tag {
            Some(TagEnd::Image) => hidden += depth,
            None | Some(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {
                if hidden == 0 && !matches!(event, Event::Rule | Event::TaskListMarker(_)) {
                    has_words |= matches!(event, Event::Text(_));
                    let block = open.get_or_insert(range.clone());
                    block.end = block.end.max(range.end);
                }
            }
            Some(block) => {
                let kind = match event {
                    Event::End(TagEnd::Heading(_)) => Kind::Title,
                    _ if lists > 0 => Kind::Item(lists as u8),
                    _ => Kind::Prose,
                };
                let after_last =
                    |open: &Range<usize>| blocks.last().is_none_or(|(l, _)| l.end <= open.start);
                let closed = open.take().filter(|open| has_words && after_last(open));
                blocks.extend(closed.map(|range| (range, Some(kind))));
                // MkDocs indents the text of a `!!! note`, which makes it look like code.
                let is_note =
                    |(last, _): &(Range<usize>, _)| text[last.clone()].starts_with("!!! ");
                match event {
                    Event::Start(Tag::HtmlBlock) if hidden == 0 => blocks.push((range, None)),
                    Event::Start(Tag::CodeBlock(CodeBlockKind::Indented))
                        if blocks.last().is_some_and(is_note) =>
                    {
                        blocks.push((range, Some(Kind::Prose)));
                    }
                    _ => {}
                }
                has_words = false;
                match block {
                    TagEnd::List(_) => lists += depth,
                    TagEnd::Paragraph
                    | TagEnd::BlockQuote(_)
                    | TagEnd::Item
                    | TagEnd::Heading(_) => {}
                    _ => hidden += depth,
                }
            }
        }
    }
    blocks
}
