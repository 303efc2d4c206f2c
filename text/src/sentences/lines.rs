//! Tells the line breaks that end something from those that only wrap it.

use std::ops::RangeInclusive;

use super::inline_lists::Marker;
use super::lexicon::{
    dangles, ends_with_stop, is_bullet, is_line_break, is_opening_mark, opens_sentence,
    starts_with_speaker,
};
use super::stops::ends_in_title;
use super::{head, tail};

/// The widths at which text gets wrapped. Longer lines are paragraphs, and shorter ones a list.
const WRAP_WIDTHS: RangeInclusive<usize> = 28..=132;

/// Without other signs of wrapping, a shorter line that lacks a stop is taken for a headline.
const HEADLINE_WIDTH: usize = 60;

struct Line<'a> {
    start: usize,
    text: &'a str,
    /// In columns, indentation included.
    width: usize,
}

impl Line<'_> {
    fn starts_in_lower_case(&self) -> bool {
        let text = self.text.trim_start_matches(is_opening_mark);
        text.starts_with(char::is_lowercase)
    }

    fn is_unfinished(&self) -> bool {
        let last = tail(self.text).split_whitespace().next_back();
        let dangles = |word: &str| {
            // A heading may well end in a lone capital: EXHIBIT A.
            dangles(word)
                || (word.len() > 1 && self.is_in_capitals() && dangles(&word.to_lowercase()))
        };
        self.text.ends_with([',', '，', '、']) || last.is_some_and(dangles)
    }

    fn is_in_capitals(&self) -> bool {
        !self.text.contains(char::is_lowercase) && self.text.contains(char::is_uppercase)
    }

    fn is_in_title_case(&self) -> bool {
        let mut words = self.text.split_whitespace();
        words.all(|word| !word.starts_with(char::is_lowercase) || dangles(word))
    }

    /// A Markdown heading, table row, rule or fence.
    fn stands_alone(&self) -> bool {
        let heading =
            self.text.starts_with('#') && self.text.trim_start_matches('#').starts_with(' ');
        heading || self.text.starts_with('|') || self.text.chars().all(|c| "-=*_`~".contains(c))
    }

    fn has_bullet(&self) -> bool {
        let mut chars = self.text.chars();
        chars.next().is_some_and(|c| {
            is_bullet(c)
                || c == '・'
                || ("-*+–·".contains(c) && chars.as_str().starts_with([' ', '\t']))
        })
    }

    /// The 2 of `2.`, `2)`, `(2)` or `b)`.
    fn item_number(&self) -> Option<u32> {
        Some(Marker::of(head(self.text).split_whitespace().next()?)?.number)
    }
}

fn columns(text: &str) -> usize {
    // East Asian characters take two.
    text.chars().map(|c| 1 + usize::from(c >= '\u{2e80}')).sum()
}

/// The offsets of the lines that do not continue the line before.
pub(super) fn cuts(text: &str) -> Vec<usize> {
    let mut cuts = Vec::new();
    if !text.contains(is_line_break) {
        return cuts;
    }
    let mut lines = Vec::new();
    let mut end = 0;
    for raw in text.split_inclusive(is_line_break) {
        let start = end;
        end += raw.len();
        if raw == "\n" && text[..start].ends_with('\r') {
            continue;
        }
        lines.push(Line { start, text: raw.trim(), width: columns(raw.trim_end()) });
    }
    for lines in lines.split(|line| line.text.is_empty()) {
        if let Some(first) = lines.first() {
            cuts.push(first.start);
            cuts.extend(Paragraph::new(lines).cuts());
        }
    }
    cuts
}

/// Lines with no blank one among them.
struct Paragraph<'a> {
    lines: &'a [Line<'a>],
    width: usize,
    /// Whether its sentences end in stops, so that a line without one may well go on.
    punctuated: bool,
    /// Whether some full line plainly breaks off in mid-sentence.
    wrapped: bool,
    /// Whether nearly every line is full, which utterances set one to a line are not.
    even: bool,
}

impl<'a> Paragraph<'a> {
    fn new(lines: &'a [Line<'a>]) -> Self {
        // One long address, which no wrapping can break, says nothing of the width.
        let breakable = |line: &&Line| line.text.contains(' ') || !line.text.is_ascii();
        let widths = lines.iter().filter(breakable).map(|line| line.width);
        let mut paragraph = Self {
            lines,
            width: widths.max().unwrap_or(0),
            punctuated: lines.iter().any(|line| ends_with_stop(line.text)),
            wrapped: false,
            even: false,
        };
        let breaks = lines.array_windows();
        let full = breaks.filter(|[line, next]| paragraph.is_full(line, next));
        paragraph.even = lines.len() > 2 && 10 * full.count() >= 9 * (lines.len() - 1);
        paragraph.wrapped = lines.array_windows().any(|[line, next]| {
            let goes_on = next.starts_in_lower_case() && !ends_with_stop(line.text);
            paragraph.is_full(line, next) && (goes_on || line.is_unfinished())
        });
        paragraph
    }

    /// Whether the next word would hardly have fitted; proportional type leaves a ragged edge.
    fn is_full(&self, line: &Line, next: &Line) -> bool {
        let word = next.text.split(|c: char| c == ' ' || c >= '\u{2e80}').next();
        let needed = line.width + 1 + word.map_or(0, columns);
        WRAP_WIDTHS.contains(&self.width) && 5 * needed > 4 * self.width
    }

    fn cuts(&self) -> Vec<usize> {
        let mut cuts = Vec::new();
        let mut last_item = self.lines[0].item_number();
        let mut in_list = self.lines[0].has_bullet();
        let mut in_turn = starts_with_speaker(self.lines[0].text);
        for [line, next] in self.lines.array_windows() {
            let wraps = self.wraps(line, next);
            // "on March\n12. Then" is no list: a number must start one or count on.
            let item = next.item_number().filter(|&number| {
                !wraps || number == 1 || last_item.is_some_and(|last| number == last + 1)
            });
            let turn = starts_with_speaker(next.text)
                && (!wraps || (in_turn && !(self.punctuated && next.starts_in_lower_case())));
            // Wrapping can also bring a dash to the start of a line.
            let dash = wraps && self.wrapped && !in_list && next.text.starts_with(['-', '–']);
            let bullet = next.has_bullet() && (!dash || line.text.ends_with([':', '.']));
            in_list |= bullet;
            let marked = bullet || line.stands_alone() || next.stands_alone();
            if !wraps || marked || turn || item.is_some() {
                cuts.push(next.start);
            }
            last_item = item.or(last_item);
            in_turn |= turn;
        }
        cuts
    }

    /// Whether the break is only wrapping. A stop before such a break is judged like any other.
    fn wraps(&self, line: &Line, next: &Line) -> bool {
        let full = self.is_full(line, next);
        if line.is_unfinished() {
            return full || self.punctuated;
        }
        if ends_with_stop(line.text) {
            return full && (self.wrapped || ends_in_title(line.text));
        }
        if next.starts_in_lower_case() {
            // In text with no capitals or stops, only the line's length says anything.
            return self.punctuated || (full && (self.even || !line.starts_in_lower_case()));
        }
        // A clause in capitals has no small letter to show that it goes on.
        if full && self.punctuated && line.is_in_capitals() && next.is_in_capitals() {
            return true;
        }
        // A headline may fill its line, but in wrapped text only the first line can be one.
        let may_be_headline = !self.wrapped || line.start == self.lines[0].start;
        if !full || (may_be_headline && opens_sentence(next.text)) {
            return false;
        }
        self.wrapped
            || (self.punctuated && line.width >= HEADLINE_WIDTH && !line.is_in_title_case())
    }
}
