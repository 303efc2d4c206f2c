//! Finds the items of a list that has been run together on one line.

use super::lexicon::{ends_with_stop, is_bullet, is_opening_mark};
use super::{tail, words};

/// In bytes. A number further from the last item's is no longer taken for the next item's.
const LONGEST_ITEM: usize = 400;

/// What stands before an item: `1.`, `2)`, `(c)`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Marker<'a> {
    /// From 1, also for a letter.
    pub number: u32,
    is_letter: bool,
    closing: &'a str,
}

impl<'a> Marker<'a> {
    pub fn of(word: &'a str) -> Option<Self> {
        let word = word.trim_start_matches('(');
        let label = word.trim_end_matches(['.', ')']);
        let closing = Some(&word[label.len()..]).filter(|it| matches!(*it, "." | ")" | ".)"))?;
        let (number, is_letter) = match label.as_bytes() {
            [letter @ b'a'..=b'z'] => (u32::from(letter - b'a') + 1, true),
            [b'0'..=b'9', rest @ ..] if rest.len() < 3 => (label.parse().ok()?, false),
            _ => return None,
        };
        Some(Self { number, is_letter, closing })
    }

    fn next(self) -> Self {
        Self { number: self.number + 1, ..self }
    }
}

/// The offset of each item, in lists of two or more.
pub(super) fn cuts(text: &str) -> Vec<usize> {
    let mut cuts = Vec::new();
    // The list that may be going on: its last marker, where that stood, and whether it is the first.
    let mut open: Option<(Marker, usize, bool)> = None;
    let mut has_bullets = false;
    for (at, word) in words(text) {
        if word.starts_with(is_bullet) {
            // Between the parts of a dateline or a menu, a bullet only separates.
            has_bullets |= may_open_list(&text[..at]);
            cuts.extend(has_bullets.then_some(at));
        }
        let Some(marker) = Marker::of(word).filter(|_| !has_bullets) else { continue };
        // `shall not (a) sell or (b) lend it` is one sentence.
        let item = text[at + word.len()..].trim_start_matches([' ', '\t']);
        let is_capitalized =
            item.trim_start_matches(is_opening_mark).starts_with(char::is_uppercase);
        if !is_capitalized && (marker.closing != "." || marker.is_letter) {
            continue;
        }
        match open {
            Some((last, start, is_first)) if last.next() == marker && at - start < LONGEST_ITEM => {
                cuts.extend(is_first.then_some(start).into_iter().chain([at]));
                open = Some((marker, at, false));
            }
            _ if marker.number == 1 && may_open_list(&text[..at]) => {
                open = Some((marker, at, true))
            }
            _ => {}
        }
    }
    cuts
}

fn may_open_list(before: &str) -> bool {
    let before = tail(before).trim_end();
    // The stop of `No. 1.` or `Fig. 1.` ends nothing.
    let last = before.rsplit(' ').next().unwrap_or("");
    before.is_empty() || before.ends_with([':', '：']) || (ends_with_stop(before) && last.len() > 4)
}
