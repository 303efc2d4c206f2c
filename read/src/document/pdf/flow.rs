//! Lines as paragraphs, which may go on in the next column or on the next page.

use aspectnews_text::sentences::{ends_with_stop, is_bullet, is_unspaced};

use super::super::paragraph::{Kind, Mark, Paragraph};
use super::super::structure::Marker;
use super::hyphens::Spelling;
use super::spans::{Span, reads_leftward};
use super::{Page, order};

/// In ems. A shorter line is never taken to have been wrapped.
const SHORTEST_FULL_LINE: f32 = 9.0;

struct Line {
    span: Span,
    page: u32,
    /// How far below the line before it stands, in ems, unless it opens a column or a page.
    drop: Option<f32>,
    /// How much more would have fitted on it, in points.
    room: f32,
    is_turned: bool,
}

/// A paragraph that a later line may continue, and its last line.
type Open<'a> = (usize, &'a Line);

pub(super) fn paragraphs(pages: Vec<Page>) -> Vec<Paragraph> {
    let lines = lines(pages);
    let spelling = Spelling::of(&Vec::from_iter(lines.iter().map(|line| &*line.span.text)));
    let body_size = percentile(
        lines.iter().flat_map(|it| vec![it.span.size; it.span.text.len().div_ceil(10)]),
        0.5,
    );
    let wraps = lines
        .array_windows()
        .filter(|[line, next]| is_full(line, next) && !ends_with_stop(&line.span.text));
    let spacing = percentile(wraps.filter_map(|[_, next]| next.drop), 0.5).max(1.15);
    let is_body = |line: &Line| is_like(line.span.size, body_size) && !line.is_turned;

    let mut paragraphs: Vec<Paragraph> = Vec::new();
    let (mut last, mut last_of_body, mut has_moved) = (None::<Open>, None::<Open>, false);
    for line in &lines {
        has_moved |= line.drop.is_none();
        // Footnotes and captions stand between the two parts of a paragraph.
        let resumed = last_of_body.filter(|(_, before)| {
            let is_unfinished = is_full(before, line)
                && !ends_with_stop(&before.span.text)
                && !opens_item(before, line);
            is_body(line) && has_moved && line.page <= before.page + 1 && is_unfinished
        });
        let at = match last.filter(|(_, before)| goes_on(before, line, spacing)).or(resumed) {
            Some((at, before)) => {
                join(&mut paragraphs[at].text, &before.span.text, &line.span.text, &spelling);
                at
            }
            None => {
                let is_large = line.span.size > 1.15 * body_size;
                let kind = if line.is_turned {
                    Kind::Aside
                } else if is_large {
                    Kind::Heading
                } else {
                    Kind::Prose
                };
                paragraphs.push(Paragraph::new("", kind));
                paragraphs.len() - 1
            }
        };
        paragraphs[at].push(&line.span.text, Mark::page(line.page));
        last = Some((at, line));
        if is_body(line) {
            (last_of_body, has_moved) = (last, false);
        } else if paragraphs[at].kind == Kind::Heading {
            last_of_body = None;
        }
    }
    paragraphs
}

fn lines(pages: Vec<Page>) -> Vec<Line> {
    let mut blocks = Vec::new();
    for Page { number, spans, turned, .. } in pages {
        for (index, spans) in [spans].into_iter().chain(turned).enumerate() {
            blocks.extend(order::blocks(spans).into_iter().map(|block| (block, number, index > 0)));
        }
    }
    // Where a line ends, measured in the direction of reading.
    let end = |span: &Span| if reads_leftward(&span.text) { -span.left } else { span.right };
    let edge = |spans: &mut dyn Iterator<Item = &Span>| percentile(spans.map(end), 0.95);
    // The last page may have no full line to show its margin.
    let margin = edge(&mut blocks.iter().filter(|it| !it.0.is_column).flat_map(|it| &it.0.lines));
    let mut lines = Vec::<Line>::new();
    for (block, page, is_turned) in blocks {
        let own = edge(&mut block.lines.iter());
        let edge = if block.is_column || block.lines.len() > 20 { own } else { own.max(margin) };
        for span in block.lines {
            let above = lines.last().filter(|it| it.page == page && it.is_turned == is_turned);
            let drop = above
                .map(|it| (span.baseline - it.span.baseline) / span.size)
                .filter(|drop| *drop > 0.0);
            lines.push(Line { room: edge - end(&span), span, page, drop, is_turned });
        }
    }
    lines
}

/// 0 where there are no values.
fn percentile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get((share * values.len() as f32) as usize).copied().unwrap_or(0.0)
}

fn is_like(size: f32, other: f32) -> bool {
    (size - other).abs() <= 0.06 * size.max(other)
}

/// Whether the first word of `next` would not have fitted on `line`.
fn is_full(line: &Line, next: &Line) -> bool {
    let Span { text, size, .. } = &next.span;
    let word = text.split(|c| c == ' ' || is_unspaced(c)).next().unwrap_or("");
    let needed =
        next.span.width() * (word.chars().count() + 1) as f32 / text.chars().count() as f32;
    line.span.width() >= SHORTEST_FULL_LINE * size && line.room < 1.2 * needed + 1.5 * size
}

/// Whether `next` is of the paragraph that has `line`. `spacing` is the usual drop within one.
fn goes_on(line: &Line, next: &Line, spacing: f32) -> bool {
    let (text, next_text) = (&line.span.text, &next.span.text);
    if line.is_turned != next.is_turned || next_text.starts_with(is_bullet) {
        return false;
    }
    let is_same_type = is_like(line.span.size, next.span.size);
    let breaks_off = !ends_with_stop(text)
        && !text.ends_with([':', ';'])
        && next_text.starts_with(char::is_lowercase);
    let Some(drop) = next.drop else {
        return is_same_type && !opens_item(line, next) && (is_full(line, next) || breaks_off);
    };
    if breaks_off
        && Marker::of(next_text).is_none()
        && drop < 1.6 * spacing
        && (is_same_type || is_full(line, next))
    {
        return true;
    }
    // An indented passage has a margin of its own.
    let is_justified = (line.span.right - next.span.right).abs() < 0.1 * next.span.size
        && line.span.width() >= 2.0 * SHORTEST_FULL_LINE * line.span.size;
    is_same_type
        && drop < 1.22 * spacing
        && (is_full(line, next) || is_justified || text.ends_with(','))
}

/// For the top of a column, where no space above `next` shows it.
fn opens_item(line: &Line, next: &Line) -> bool {
    let ends_item =
        [".", ":", ";", ",", " or", " and"].iter().any(|end| line.span.text.ends_with(end));
    ends_item && Marker::of(&next.span.text).is_some()
}

/// Prepares `text`, which ends in `line`, for `next` to follow.
fn join(text: &mut String, line: &str, next: &str, spelling: &Spelling) {
    let is_tied = line
        .strip_suffix(['-', '‐', '—', '–', '/'])
        .is_some_and(|rest| !rest.is_empty() && !rest.ends_with(' '));
    let is_wide =
        |c: char| is_unspaced(c) || matches!(c, '\u{3000}'..='\u{303f}' | '\u{ff00}'..='\u{ff5e}');
    // In `pre- and post-war`, the hyphen stands for a word's end.
    let is_suspended = ["and ", "or ", "und ", "oder "].iter().any(|word| next.starts_with(word));
    if line.ends_with('\u{ad}') || (!is_suspended && spelling.is_break(line, next)) {
        text.pop();
    } else if (is_suspended || !is_tied) && !(line.ends_with(is_wide) && next.starts_with(is_wide))
    {
        text.push(' ');
    }
}
