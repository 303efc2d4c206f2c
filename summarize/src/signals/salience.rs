//! Signals of how important a sentence is, whatever the aspect.

use aspectnews_text::words::count;

use super::{Evidence, Weights};
use crate::encoder::{direction, dot};

/// Beyond this many words, length says nothing more about a sentence.
pub(crate) const FULL_LENGTH: usize = 40;
/// A sentence is compared with this many on each side, which keeps the cost linear.
const AROUND: usize = 12;

/// The sum of other signals by the weights that the scorer learned from highlights.
pub(super) fn learned(it: Evidence<'_>) -> Vec<f64> {
    it.salience.scores(Evidence { salience: &Weights::default(), ..it })
}

pub(super) fn capped_words(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| count(&it.sentences[at]).min(FULL_LENGTH) as f64)
}

pub(super) fn words(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| count(&it.sentences[at]).clamp(1, 60) as f64 / 30.0)
}

pub(super) fn log_words(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| (count(&it.sentences[at]).max(1) as f64).ln() - 3.0)
}

/// A bonus that fades. A penalty that grew with the position would bury a long document's end.
pub(super) fn early(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| 1.0 / (1.0 + at as f64 / 4.0))
}

/// From -0.5 at the document's start to 0.5 at its end.
pub(super) fn position(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| (at as f64 + 0.5) / it.sentences.len() as f64 - 0.5)
}

pub(super) fn first(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| f64::from(at == 0))
}

pub(super) fn like_document(it: Evidence<'_>) -> Vec<f64> {
    let centre = direction(it.vectors.iter().map(Vec::as_slice));
    it.each(|at| dot(&it.vectors[at], &centre))
}

pub(super) fn like_earlier(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| best_cosine(&it.vectors[at], &it.vectors[at.saturating_sub(AROUND)..at]))
}

pub(super) fn like_later(it: Evidence<'_>) -> Vec<f64> {
    let end = |at: usize| it.vectors.len().min(at + 1 + AROUND);
    it.each(|at| best_cosine(&it.vectors[at], &it.vectors[at + 1..end(at)]))
}

pub(super) fn like_first(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| best_cosine(&it.vectors[at], &it.vectors[..at.min(1)]))
}

fn best_cosine(vector: &[f32], others: &[Vec<f32>]) -> f64 {
    others.iter().map(|other| dot(other, vector)).reduce(f64::max).unwrap_or(0.0)
}

/// ln(1 + the number of words that have a digit).
pub(super) fn numbers(it: Evidence<'_>) -> Vec<f64> {
    let words = |at: usize| it.sentences[at].split_whitespace();
    it.each(|at| (words(at).filter(|word| word.contains(char::is_numeric)).count() as f64).ln_1p())
}

pub(super) fn quotation(it: Evidence<'_>) -> Vec<f64> {
    let quotes = |text: &str| text.contains(['"', '“', '‘']) || text.starts_with('\'');
    it.each(|at| f64::from(quotes(&it.sentences[at])))
}

/// ln(1 + the number of capitalised words after the first).
pub(super) fn capitals(it: Evidence<'_>) -> Vec<f64> {
    let words = |at: usize| it.sentences[at].split_whitespace().skip(1);
    it.each(|at| (words(at).filter(|it| it.starts_with(char::is_uppercase)).count() as f64).ln_1p())
}
