//! The prose of a Markdown text.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::split_at;

/// Each sentence's bytes in `text`, with any inline markup that it has.
pub(super) fn sentences(text: &str) -> Vec<Range<usize>> {
    let blocks = prose(text).into_iter();
    let sentences: Vec<_> = blocks
        .flat_map(|block| {
            // Inside a block a line break only wraps, and the `>` after it only quotes.
            let mut at_line_start = false;
            let unwrapped = text[block.clone()].chars().map(|c| {
                at_line_start =
                    matches!(c, '\r' | '\n') || (at_line_start && matches!(c, ' ' | '>'));
                if at_line_start { ' ' } else { c }
            });
            split_at(&unwrapped.collect::<String>(), block.start)
        })
        .collect();
    // A note that is all headings or all table still has something to say.
    if sentences.is_empty() { split_at(text, 0).collect() } else { sentences }
}

/// The inline content of each paragraph and list item.
fn prose(text: &str) -> Vec<Range<usize>> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let mut open: Option<Range<usize>> = None;
    let mut has_words = false;
    // How deep we are in something that is not prose.
    let mut hidden = 0;
    for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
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
                let after_last =
                    |open: &Range<usize>| blocks.last().is_none_or(|l| l.end <= open.start);
                let closed = open.take().filter(|open| has_words && after_last(open));
                blocks.extend(closed);
                has_words = false;
                let is_prose = matches!(
                    block,
                    TagEnd::Paragraph | TagEnd::BlockQuote(_) | TagEnd::List(_) | TagEnd::Item
                );
                hidden += if is_prose { 0 } else { depth };
            }
        }
    }
    blocks
}
