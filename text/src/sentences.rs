//! Splits text into sentences by rule.
//!
//! Each pass cuts within the pieces of the one before: line breaks that are more than wrapping,
//! lists on one line, full stops and their kin, and then whatever still runs on. The abbreviations
//! of English, German, Spanish and French are known. Two sentences with no stop or line break
//! between them stay one.

mod inline_lists;
mod languages;
mod lexicon;
mod lines;
mod run_ons;
mod stops;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::lexicon::{ends_with_stop, is_bullet, is_unspaced, opens_sentence};
use self::lexicon::{is_blank, is_invisible};

/// The byte range of each sentence, in order and without white space at either end.
///
/// Every visible character is in exactly one range. Time is linear in the text's length.
pub fn split(text: &str) -> Vec<Range<usize>> {
    let passes = [lines::cuts, inline_lists::cuts, stops::cuts, run_ons::turns, run_ons::overlong];
    let mut pieces = Vec::from_iter(trimmed(text, 0..text.len()));
    for cuts in passes {
        let mut finer = Vec::with_capacity(pieces.len());
        for piece in pieces {
            let ends = cuts(&text[piece.clone()]).into_iter();
            let mut start = piece.start;
            for end in ends.map(|cut| piece.start + cut).chain([piece.end]) {
                finer.extend(trimmed(text, start..end));
                start = end;
            }
        }
        pieces = finer;
    }
    pieces
}

fn trimmed(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let rest = text[range.clone()].trim_start_matches(is_blank);
    let start = range.end - rest.len();
    (!rest.chars().all(is_invisible)).then(|| start..start + rest.trim_end_matches(is_blank).len())
}

/// How many bytes a rule may look at. The bound is what keeps splitting linear.
const REACH: usize = 48;

/// The start of `text`, as far as a rule may look.
fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH)]
}

/// The end of `text`, as far as a rule may look.
fn tail(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(REACH))..]
}

/// The words of `text`, each with its byte offset.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let offset = |word: &str| word.as_ptr().addr() - text.as_ptr().addr();
    text.split_whitespace().map(move |word| (offset(word), word))
}
