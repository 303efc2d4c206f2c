//! Glyphs as spans: runs of words on one line, with no gap that could part two columns.

use std::collections::BTreeMap;

use aspectnews_text::sentences::is_unspaced;
use unicode_normalization::char::compose;

use super::super::raised;
use super::glyphs::Glyph;

/// In ems: the narrowest gap between words, and the widest.
const WORD_GAP: f32 = 0.14;
const WIDEST_GAP: f32 = 1.4;

/// Accents that TeX draws as glyphs of their own, and the combining form of each.
const ACCENTS: [(&str, char); 7] = [
    ("`", '\u{300}'),
    ("´", '\u{301}'),
    ("ˆ", '\u{302}'),
    ("˜", '\u{303}'),
    ("¨", '\u{308}'),
    ("ˇ", '\u{30c}'),
    ("¸", '\u{327}'),
];

#[derive(Clone, Debug, Default)]
pub(super) struct Span {
    /// In reading order.
    pub text: String,
    pub left: f32,
    pub right: f32,
    /// Those of most of its glyphs.
    pub baseline: f32,
    pub size: f32,
}

impl Span {
    pub fn top(&self) -> f32 {
        self.baseline - 0.7 * self.size
    }

    pub fn width(&self) -> f32 {
        self.right - self.left
    }
}

/// The spans at each angle that a page has. The angle with most glyphs comes last.
pub(super) fn by_angle(glyphs: Vec<Glyph>) -> Vec<Vec<Span>> {
    let mut angles = BTreeMap::<_, Vec<_>>::new();
    glyphs.into_iter().for_each(|glyph| angles.entry(glyph.angle).or_default().push(glyph));
    let mut angles: Vec<_> = angles.into_values().collect();
    angles.sort_by_key(Vec::len);
    angles.into_iter().map(spans).collect()
}

/// Glyphs of one line are nearly always drawn one after another, though not always left to right.
fn spans(glyphs: Vec<Glyph>) -> Vec<Span> {
    let (mut runs, mut bounds) = (Vec::<Vec<Glyph>>::new(), Span::default());
    for glyph in glyphs {
        let size = glyph.size.max(bounds.size);
        let gap = (glyph.left - bounds.right).max(bounds.left - glyph.right);
        let is_beside =
            gap < WIDEST_GAP * size && (glyph.baseline - bounds.baseline).abs() < 0.55 * size;
        if !is_beside || runs.is_empty() {
            runs.push(Vec::new());
            bounds = Span { left: glyph.left, right: glyph.right, ..Span::default() };
        }
        // Spaces can pad one column out to the next.
        if glyph.text != " " {
            (bounds.left, bounds.right) =
                (bounds.left.min(glyph.left), bounds.right.max(glyph.right));
        }
        if glyph.size > bounds.size {
            (bounds.baseline, bounds.size) = (glyph.baseline, glyph.size);
        }
        runs.last_mut().expect("one is open").push(glyph);
    }
    runs.into_iter().filter_map(span).collect()
}

fn span(mut glyphs: Vec<Glyph>) -> Option<Span> {
    glyphs.sort_by(|a, b| (a.left + a.right).total_cmp(&(b.left + b.right)));
    glyphs.dedup_by(|next, last| merge(last, next));
    let mut inked: Vec<_> = glyphs.iter().filter(|glyph| !glyph.text.trim().is_empty()).collect();
    let (left, right) = (inked.first()?.left, inked.last()?.right);
    inked.sort_by(|a, b| a.size.total_cmp(&b.size));
    let Glyph { baseline, size, .. } = *inked[inked.len() / 2];
    let is_raised =
        |glyph: &Glyph| glyph.size < 0.86 * size && glyph.baseline < baseline - 0.2 * size;

    // Where letters are set far apart, words are further still.
    let mut gaps: Vec<_> = glyphs.array_windows().map(|[a, b]| b.left - a.right).collect();
    gaps.sort_by(f32::total_cmp);
    let tracking = gaps
        .get(gaps.len() / 3)
        .filter(|_| gaps.len() > 4)
        .map_or(0.0, |gap| gap.clamp(0.0, 0.3 * size));
    let (mut pieces, mut last) = (Vec::<(&str, bool)>::new(), None::<&Glyph>);
    for glyph in &glyphs {
        let is_apart = |last: &Glyph| {
            let is_unspaced =
                last.text.ends_with(is_unspaced) && glyph.text.starts_with(is_unspaced);
            !is_unspaced && glyph.left - last.right > tracking + WORD_GAP * size
        };
        pieces.extend(last.is_some_and(is_apart).then_some((" ", false)));
        pieces.push((&glyph.text, is_raised(glyph)));
        last = Some(glyph);
    }
    if reads_leftward(&pieces.iter().map(|(text, _)| *text).collect::<String>()) {
        turn_around(&mut pieces);
    }
    let stretches = pieces.chunk_by(|a, b| a.1 == b.1);
    let stretches: Vec<(String, _)> =
        stretches.map(|it| (it.iter().map(|it| it.0).collect(), it[0].1)).collect();
    let mut text = String::new();
    for (at, (stretch, is_raised)) in stretches.iter().enumerate() {
        let after = stretches.get(at + 1).map_or("", |(next, _)| next);
        text += &if *is_raised { raised::written(&text, stretch, after) } else { stretch.clone() };
    }
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    Some(Span { text, left, right, baseline, size })
}

/// Makes `last` stand for both, where `next` is drawn on top of it: a copy, to look bold, or an accent.
fn merge(last: &mut Glyph, next: &Glyph) -> bool {
    let overlap = last.right.min(next.right) - last.left.max(next.left);
    if overlap <= 0.6 * (last.right - last.left).min(next.right - next.left) {
        return false;
    }
    let accented = |letter: &Glyph, accent: &Glyph| {
        let (_, mark) = ACCENTS.iter().find(|(drawn, _)| *drawn == accent.text)?;
        let base = letter.text.replace('ı', "i").parse().ok()?;
        Some(Glyph { text: compose(base, *mark)?.to_string(), ..letter.clone() })
    };
    match accented(last, next).or_else(|| accented(next, last)) {
        Some(letter) => *last = letter,
        None => return last.text == next.text,
    }
    true
}

/// Hebrew and Arabic.
fn is_leftward(c: char) -> bool {
    matches!(c, '\u{590}'..='\u{8ff}') && !c.is_numeric()
}

pub(super) fn reads_leftward(text: &str) -> bool {
    let letters = text.chars().filter(|c| c.is_alphabetic());
    3 * letters.clone().filter(|c| is_leftward(*c)).count() > letters.count()
}

/// From the order on the page to the order of reading, where numbers and Latin words keep theirs.
fn turn_around(pieces: &mut [(&str, bool)]) {
    pieces.reverse();
    for stretch in pieces.split_mut(|(text, _)| text.contains(is_leftward)) {
        let is_word = |(text, _): &(&str, bool)| text.contains(char::is_alphanumeric);
        if let Some((first, last)) =
            stretch.iter().position(is_word).zip(stretch.iter().rposition(is_word))
        {
            stretch[first..=last].reverse();
        }
    }
}
