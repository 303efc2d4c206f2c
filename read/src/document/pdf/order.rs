//! The order in which a page is read: down each column, whatever order it was drawn in.

use std::ops::Range;

use super::spans::{Span, reads_leftward};

/// In ems: the narrowest gutter, and the narrowest column. Narrower ones are a table's, or the
/// numbers of a list, and are read across.
const GUTTER: f32 = 0.7;
const COLUMN: f32 = 10.0;
/// The most lines that are looked through for a gutter, and the most columns.
const TALLEST: usize = 300;
const MOST_COLUMNS: usize = 8;

/// Lines that follow one another down a page or a column.
pub(super) struct Block {
    pub lines: Vec<Span>,
    pub is_column: bool,
}

pub(super) fn blocks(spans: Vec<Span>) -> Vec<Block> {
    let mut blocks = Vec::new();
    add_blocks(spans, 0, &mut blocks);
    blocks
}

/// The spans that share each line across the page, from the top.
pub(super) fn rows(mut spans: Vec<Span>) -> Vec<Vec<Span>> {
    spans.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut rows: Vec<Vec<Span>> = Vec::new();
    for span in spans {
        match rows.last_mut() {
            Some(row)
                if span.baseline - row[0].baseline
                    < 0.5 * span.size.max(row[0].size).min(1.5 * span.size.min(row[0].size)) =>
            {
                row.push(span)
            }
            _ => rows.push(vec![span]),
        }
    }
    rows.iter_mut().for_each(|row| row.sort_by(|a, b| a.left.total_cmp(&b.left)));
    rows
}

fn add_blocks(spans: Vec<Span>, depth: usize, blocks: &mut Vec<Block>) {
    let (rows, mut at, mut lines) = (rows(spans), 0, Vec::new());
    let end_block = |lines: &mut Vec<_>, blocks: &mut Vec<_>| {
        blocks.extend(
            (!lines.is_empty())
                .then(|| Block { lines: std::mem::take(lines), is_column: depth > 0 }),
        );
    };
    while at < rows.len() {
        let below = &rows[at..rows.len().min(at + TALLEST)];
        let Some((count, gutter)) = (depth < MOST_COLUMNS).then(|| columns(below)).flatten() else {
            lines.push(line(&rows[at]));
            at += 1;
            continue;
        };
        end_block(&mut lines, blocks);
        let spans = below[..count].iter().flatten().cloned();
        let (left, right): (Vec<_>, Vec<_>) = spans.partition(|span| span.left < gutter);
        let is_leftward = reads_leftward(&left.iter().map(|span| &*span.text).collect::<String>());
        let sides = if is_leftward { [right, left] } else { [left, right] };
        sides.into_iter().for_each(|side| add_blocks(side, depth + 1, blocks));
        at += count;
    }
    end_block(&mut lines, blocks);
}

/// How many of `rows`, from the first, stand in columns, and where the gutter between those is.
fn columns(rows: &[Vec<Span>]) -> Option<(usize, f32)> {
    let narrowest = GUTTER * rows[0].iter().map(|span| span.size).fold(12.0, f32::min);
    // The stretches across the page that no row so far has touched.
    let (mut open, mut best) = (Vec::from_iter([f32::MIN..f32::MAX]), None);
    for count in 0..=rows.len() {
        let mut still_open = Vec::new();
        for gap in open {
            let parts = rows.get(count).map(|row| untouched(&gap, row)).unwrap_or_default();
            let parts: Vec<_> =
                parts.into_iter().filter(|part| part.end - part.start >= narrowest).collect();
            if parts.is_empty()
                && best.is_none_or(|(most, _)| count > most)
                && is_gutter(&gap, &rows[..count])
            {
                best = Some((count, gap.start.midpoint(gap.end)));
            }
            still_open.extend(parts);
        }
        open = still_open;
        if open.iter().all(|gap| gap.start == f32::MIN || gap.end == f32::MAX)
            && count >= TALLEST / 10
        {
            break;
        }
    }
    best
}

/// What `row` leaves of `gap`.
fn untouched(gap: &Range<f32>, row: &[Span]) -> Vec<Range<f32>> {
    let (mut parts, mut start) = (Vec::new(), gap.start);
    for span in row.iter().filter(|span| span.right > gap.start && span.left < gap.end) {
        parts.push(start..span.left);
        start = start.max(span.right);
    }
    parts.push(start..gap.end);
    parts
}

/// Whether lines of prose stand side by side across `gap`.
fn is_gutter(gap: &Range<f32>, rows: &[Vec<Span>]) -> bool {
    let side = |is_on: &dyn Fn(&Span) -> bool| {
        let spans: Vec<_> = rows.iter().flatten().filter(|span| is_on(span)).collect();
        let wide = spans.iter().filter(|span| span.width() >= COLUMN * span.size).count();
        let (first, last) = spans.first().zip(spans.last())?;
        (wide >= 2 && 5 * wide >= spans.len()).then(|| first.top()..last.baseline)
    };
    let sides = side(&|span| span.right <= gap.start).zip(side(&|span| span.left >= gap.end));
    sides.is_some_and(|(left, right)| left.start < right.end && right.start < left.end)
}

/// A row's spans as one.
fn line(row: &[Span]) -> Span {
    let mut texts: Vec<_> = row.iter().map(|span| span.text.as_str()).collect();
    if reads_leftward(&texts.concat()) {
        texts.reverse();
    }
    let mut text = texts[0].to_owned();
    for (next, [before, span]) in texts[1..].iter().zip(row.array_windows()) {
        let touches = (span.left - before.right).abs() < 0.1 * span.size;
        text.extend([if touches { "" } else { " " }, next]);
    }
    let widest =
        row.iter().max_by(|a, b| a.width().total_cmp(&b.width())).expect("a row has a span");
    let right = row.iter().map(|span| span.right).fold(f32::MIN, f32::max);
    Span { text, left: row[0].left, right, ..widest.clone() }
}
