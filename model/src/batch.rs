//! Sequences of tokens, and batches of them laid end to end.

use std::ops::Range;
use std::sync::Arc;

use crate::distances::DistanceBias;

/// Tokens to a batch at inference: enough to spread the cost of reading the weights, and few
/// enough that a batch's activations stay in the cache.
const TOKEN_BUDGET: usize = 512;
/// The same on a GPU, with padding: enough to fill a large card, in about a gigabyte for BERT-base.
const PADDED_BUDGET: usize = 8192;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sequence {
    pub ids: Vec<u32>,
    /// 0 or 1 for each token.
    pub segments: Vec<u32>,
    /// The position of each sentence's first token.
    pub marks: Vec<u32>,
}

/// Which rows of a batch belong to which sequence.
pub(crate) struct Spans {
    pub tokens: Vec<Range<usize>>,
    /// The rows that a layer computes an output for, or `None` for all.
    pub picked: Option<Vec<u32>>,
    /// Each sequence's range among those.
    pub queries: Vec<Range<usize>>,
    /// What the model adds to attention scores within a sequence, if anything.
    pub bias: Option<Arc<DistanceBias>>,
}

impl Spans {
    pub fn all(lengths: impl IntoIterator<Item = usize>) -> Self {
        let tokens = end_to_end(lengths);
        Self { queries: tokens.clone(), picked: None, tokens, bias: None }
    }

    pub fn marks(sequences: &[&Sequence]) -> Self {
        let tokens = end_to_end(sequences.iter().map(|sequence| sequence.ids.len()));
        let picked = (sequences.iter().zip(&tokens))
            .flat_map(|(sequence, span)| sequence.marks.iter().map(|mark| span.start as u32 + mark))
            .collect();
        let queries = end_to_end(sequences.iter().map(|sequence| sequence.marks.len()));
        Self { tokens, picked: Some(picked), queries, bias: None }
    }

    /// Where in `sequence` its query number `query` stands.
    pub fn position(&self, sequence: usize, query: usize) -> usize {
        self.picked.as_ref().map_or(query, |picked| {
            picked[self.queries[sequence].start + query] as usize - self.tokens[sequence].start
        })
    }
}

pub(crate) fn end_to_end(lengths: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    let mut end = 0;
    let span = |length| {
        end += length;
        end - length..end
    };
    lengths.into_iter().map(span).collect()
}

/// Cuts `sequences`, in order, into batches that each just reach the token budget.
pub(crate) fn by_budget<'a>(
    sequences: impl IntoIterator<Item = &'a Sequence>,
) -> Vec<Vec<&'a Sequence>> {
    let mut batches: Vec<Vec<_>> = Vec::new();
    let mut tokens = 0;
    for sequence in sequences {
        match batches.last_mut() {
            Some(batch) if tokens < TOKEN_BUDGET => batch.push(sequence),
            _ => {
                batches.push(vec![sequence]);
                tokens = 0;
            }
        }
        tokens += sequence.ids.len();
    }
    batches
}

/// The indices of `sequences`, in batches of like length, so that little of each is padding.
pub(crate) fn by_length(sequences: &[&Sequence]) -> Vec<Vec<usize>> {
    let length = |at: usize| sequences[at].ids.len();
    let mut order: Vec<_> = (0..sequences.len()).collect();
    order.sort_by_key(|at| std::cmp::Reverse(length(*at)));
    let mut batches: Vec<Vec<_>> = Vec::new();
    for at in order {
        let fits = |batch: &Vec<usize>| {
            let longest = length(batch[0]);
            (batch.len() + 1) * longest <= PADDED_BUDGET && 2 * length(at) >= longest
        };
        match batches.last_mut().filter(|batch| fits(batch)) {
            Some(batch) => batch.push(at),
            None => batches.push(vec![at]),
        }
    }
    batches
}
