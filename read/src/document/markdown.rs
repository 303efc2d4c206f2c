//! The prose of a Markdown text.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Found, Kind};

/// Each sentence and heading, with any inline markup that it has.
pub(super) fn sentences(text: &str) -> Vec<Found> {
    let blocks = blocks(text).into_iter();
    let found: Vec<_> = blocks
        .flat_map(|(block, kind)| {
            // Inside a block a line break only wraps, and the `>` after it only quotes.
            let mut at_line_start = false;
            let unwrapped = text[block.clone()].chars().map(|c| {
                at_line_start =
                    matches!(c, '\r' | '\n') || (at_line_start && matches!(c, ' ' | '>'));
                if at_line_start { ' ' } else { c }
            });
            Found::in_paragraph(&unwrapped.collect::<String>(), block.start, kind)
        })
        .collect();
    // A note that is all headings or all table still has something to say.
    let has_prose = found.iter().any(|it| it.kind != Kind::Title);
    if has_prose { found } else { Found::in_paragraph(text, 0, Kind::Prose) }
}

/// The inline content of each paragraph, list item and heading.
fn blocks(text: &str) -> Vec<(Range<usize>, Kind)> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let mut blocks: Vec<(Range<usize>, Kind)> = Vec::new();
    let mut open: Option<Range<usize>> = None;
    let mut has_words = false;
    // How deep we are in something that is not prose, and in lists.
    let (mut hidden, mut lists) = (0, 0);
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
                let kind = match event {
                    Event::End(TagEnd::Heading(_)) => Kind::Title,
                    _ if lists > 0 => Kind::Item(lists as u8),
                    _ => Kind::Prose,
                };
                let after_last =
                    |open: &Range<usize>| blocks.last().is_none_or(|(l, _)| l.end <= open.start);
                let closed = open.take().filter(|open| has_words && after_last(open));
                blocks.extend(closed.map(|range| (range, kind)));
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
