//! A study's document, its words, and spans of them.

use serde::{Deserialize, Serialize};
use unicode_segmentation::UnicodeSegmentation;

/// Marks that only separate words. Other signs, such as `$`, `%` and emoji, are words.
const PUNCTUATION: &str = ".,;:!?\"'()[]{}-‐–—…“”‘’„«»¡¿。、，！？：；「」（）";
const CURRENCIES: [char; 5] = ['$', '€', '£', '¥', '₹'];

/// Part of the stored format, as are the types of its fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Document {
    pub id: String,
    pub sentences: Vec<Sentence>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub intent: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<Unit>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sentence {
    pub text: String,
    /// Whether it opens a paragraph or a turn.
    pub opens: bool,
    /// Whose turn it opens.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
}

/// A gold information unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub text: String,
    pub quote: Option<Span>,
}

/// In Unicode characters of [`Layout::text`], without the one at `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn overlaps(self, other: Span) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }
}

pub(crate) struct Word {
    pub span: Span,
    pub sentence: usize,
}

/// A document as one text, with a paragraph or a turn to a line.
pub(crate) struct Layout {
    characters: Vec<char>,
    /// Each sentence, without its speaker's name.
    pub sentences: Vec<Span>,
    pub words: Vec<Word>,
}

/// Cut at Unicode's word boundaries, which never part a letter from its accent or split an emoji.
/// A number keeps its minus sign and its leading point.
pub(crate) fn words(text: &str) -> impl Iterator<Item = (Span, &str)> {
    let pieces = text.split_word_bound_indices().scan(0, |end, (at, piece)| {
        let start = *end;
        *end += piece.chars().count() as u32;
        Some((Span { start, end: *end }, at, piece))
    });
    let is_word =
        |piece: &str| piece.chars().any(|c| !c.is_whitespace() && !PUNCTUATION.contains(c));
    pieces.filter(move |(.., piece)| is_word(piece)).map(|(span, at, piece)| {
        let prefix = number_prefix(&text[..at], &text[at..]);
        let start = span.start - prefix.chars().count() as u32;
        (Span { start, ..span }, &text[at - prefix.len()..at + piece.len()])
    })
}

/// The end of `before` that belongs to a number at the start of `rest`, as in `-25`, `.75` and
/// `-$3`. The dash of `10-25` and the point of `Fig.3` do not.
fn number_prefix<'a>(before: &'a str, rest: &str) -> &'a str {
    let digits = rest.strip_prefix(CURRENCIES).map_or(rest, |it| it.trim_start_matches('.'));
    if !digits.starts_with(char::is_numeric) {
        return "";
    }
    // Chinese, Japanese and Korean, from U+2E80 on, need no space before a number.
    let may_precede = |c: char| {
        c.is_whitespace() || "([{=<>≈~:;,/+−±".contains(c) || CURRENCIES.contains(&c) || c >= '⺀'
    };
    let outside = before.strip_suffix('.').unwrap_or(before);
    let outside = outside.strip_suffix(['-', '‐', '–']).unwrap_or(outside);
    let last = outside.trim_end_matches(['"', '\'', '“', '‘', '„', '«']).chars().next_back();
    if last.is_none_or(may_precede) { &before[outside.len()..] } else { "" }
}

impl Document {
    pub fn texts(&self) -> Vec<String> {
        self.sentences.iter().map(|sentence| sentence.text.clone()).collect()
    }

    pub fn layout(&self) -> Layout {
        let mut layout = Layout { characters: vec![], sentences: vec![], words: vec![] };
        for (position, sentence) in self.sentences.iter().enumerate() {
            if position > 0 {
                layout.characters.push(if sentence.opens { '\n' } else { ' ' });
            }
            // A transcript's sentence has the name in it, and a list of turns has it apart.
            let label = sentence.speaker.as_ref().map_or(String::new(), |name| format!("{name}: "));
            let body = sentence.text.strip_prefix(&label).unwrap_or(&sentence.text);
            layout.characters.extend(label.chars());
            let offset = layout.length();
            layout.characters.extend(body.chars());
            layout.sentences.push(Span { start: offset, end: layout.length() });
            layout.words.extend(words(body).map(|(Span { start, end }, _)| Word {
                span: Span { start: offset + start, end: offset + end },
                sentence: position,
            }));
        }
        layout
    }
}

impl Layout {
    pub fn length(&self) -> u32 {
        self.characters.len() as u32
    }

    pub fn text(&self) -> String {
        self.characters.iter().collect()
    }

    pub fn slice(&self, span: Span) -> String {
        self.characters[span.start as usize..span.end as usize].iter().collect()
    }

    /// Whether each word has a character in some span.
    pub fn covered(&self, spans: &[Span]) -> Vec<bool> {
        let mut covered = vec![false; self.words.len()];
        for span in spans {
            let first = self.words.partition_point(|word| word.span.end <= span.start);
            let after = self.words.partition_point(|word| word.span.start < span.end);
            covered[first..after.max(first)].fill(true);
        }
        covered
    }

    /// The runs of chosen words. None crosses the end of a sentence.
    pub fn runs(&self, chosen: &[bool]) -> Vec<Span> {
        let words: Vec<_> = self.words.iter().zip(chosen).collect();
        let runs = words.chunk_by(|a, b| a.1 == b.1 && a.0.sentence == b.0.sentence);
        runs.filter(|run| *run[0].1)
            .map(|run| Span { start: run[0].0.span.start, end: run[run.len() - 1].0.span.end })
            .collect()
    }

    /// Whether each word was pinned by at least `threshold` of the people whose `pins` these are.
    pub fn agreed(&self, pins: &[&[Span]], threshold: f64) -> Vec<bool> {
        let covered: Vec<_> = pins.iter().map(|spans| self.covered(spans)).collect();
        let votes = |word: usize| covered.iter().filter(|person| person[word]).count();
        // A quotient, since 3 / 10 is the float 0.3 while 10 × 0.3 need not be 3.
        (0..self.words.len())
            .map(|word| votes(word) as f64 / pins.len() as f64 >= threshold)
            .collect()
    }

    /// For each sentence, the share of its words that `spans` cover, in thirds and rounded up.
    pub fn ratings(&self, spans: &[Span]) -> Vec<u8> {
        let mut counts = vec![(0usize, 0usize); self.sentences.len()];
        for (word, covered) in self.words.iter().zip(self.covered(spans)) {
            counts[word.sentence].0 += usize::from(covered);
            counts[word.sentence].1 += 1;
        }
        counts.into_iter().map(|(covered, all)| (3 * covered).div_ceil(all.max(1)) as u8).collect()
    }
}
