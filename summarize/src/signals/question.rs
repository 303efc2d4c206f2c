//! Signals of how well a sentence answers a question. Only the scorer `ask` measures them.

use super::aspect::standardised;
use super::{Evidence, Signal};

/// A passage reaches this many sentences to each side.
const REACH: usize = 12;
/// A neighbour's part in it falls by a factor of e over this many.
const FADE: f64 = 4.0;

pub(super) fn letters(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| it.similarities[at].letters)
}

pub(super) fn word_similarity(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| it.similarities[at].words)
}

pub(super) fn reranker(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| it.similarities[at].reranked)
}

/// How far the cross-encoder puts it above the weakest sentence that it read.
pub(super) fn reranker_lead(it: Evidence<'_>) -> Vec<f64> {
    let lowest = reranker(it).into_iter().fold(f64::MAX, f64::min);
    it.each(|at| it.similarities[at].reranked - lowest)
}

/// How far the sentences around it stand out, in wording and in meaning.
pub(super) fn passage(it: Evidence<'_>) -> Vec<f64> {
    let [letters, meaning] =
        [Signal::Letters, Signal::SentenceSimilarity].map(|signal| standardised(signal.of(it)));
    around(&it.each(|at| letters[at].midpoint(meaning[at])))
}

/// How far the sentences around it stand out in wording alone.
pub(super) fn passage_letters(it: Evidence<'_>) -> Vec<f64> {
    around(&standardised(letters(it)))
}

/// The weighted mean of each value's neighbours, with zeros beyond the ends.
fn around(values: &[f64]) -> Vec<f64> {
    let weights: [f64; REACH] = std::array::from_fn(|step| (-(step as f64) / FADE).exp());
    let whole = 2.0 * weights.iter().sum::<f64>();
    let mean = |at: usize| {
        let sides =
            values[..at].iter().rev().zip(weights).chain(values[at + 1..].iter().zip(weights));
        sides.map(|(value, weight)| value * weight).sum::<f64>() / whole
    };
    (0..values.len()).map(mean).collect()
}
