//! Named signals: one number for each sentence of a document, which scorers weigh and add up.
//!
//! A signal is one function and one line in the list below. Its name in snake case is its key in
//! `plus.weights` and in saved models, so it never changes.

mod aspect;
mod question;
mod salience;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(crate) use self::salience::FULL_LENGTH;
use crate::encoder::Similarity;

macro_rules! signals {
    ($($name:ident => $function:path,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Signal { $($name,)* }

        impl Signal {
            /// Its value for each sentence.
            pub fn of(self, evidence: Evidence<'_>) -> Vec<f64> {
                let function = match self { $(Self::$name => $function,)* };
                function(evidence)
            }
        }
    };
}

// Weighted signals are summed in this order, so reordering would change the last bits of a score.
signals! {
    Near => aspect::near,
    Beside => aspect::beside,
    Salience => salience::learned,
    Length => aspect::length,
    Figures => aspect::figures,
    Held => aspect::held,
    Wording => aspect::wording,
    Words => salience::words,
    LogWords => salience::log_words,
    Early => salience::early,
    First => salience::first,
    LikeDocument => salience::like_document,
    LikeEarlier => salience::like_earlier,
    LikeLater => salience::like_later,
    LikeFirst => salience::like_first,
    Numbers => salience::numbers,
    Quotation => salience::quotation,
    Capitals => salience::capitals,
    CappedWords => salience::capped_words,
    TokenSimilarity => aspect::token_similarity,
    SentenceSimilarity => aspect::sentence_similarity,
    Letters => question::letters,
    WordSimilarity => question::word_similarity,
    Passage => question::passage,
    PassageLetters => question::passage_letters,
    Reranker => question::reranker,
    RerankerLead => question::reranker_lead,
    Position => salience::position,
}

/// What signals are computed from: a document, the keywords, and the encoder's view of both.
#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub sentences: &'a [String],
    pub keywords: &'a [String],
    /// Each sentence's embedding.
    pub vectors: &'a [Vec<f32>],
    /// Each sentence's similarity to the keywords.
    pub similarities: &'a [Similarity],
    /// The weights of [`Signal::Salience`], where the scorer has learned any.
    pub salience: &'a Weights,
}

impl Evidence<'_> {
    /// A signal from its value at each position.
    fn each(self, value: impl Fn(usize) -> f64) -> Vec<f64> {
        (0..self.sentences.len()).map(value).collect()
    }
}

/// A weight for each of some signals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Weights(pub BTreeMap<Signal, f64>);

impl Weights {
    pub fn new(signals: &[Signal], weights: &[f64]) -> Self {
        assert_eq!(signals.len(), weights.len(), "each signal has one weight");
        Self(signals.iter().copied().zip(weights.iter().copied()).collect())
    }

    /// The weighted sum of the signals, for each sentence.
    pub fn scores(&self, evidence: Evidence<'_>) -> Vec<f64> {
        self.added_to(evidence.each(|_| 0.0), evidence)
    }

    pub fn added_to(&self, mut sums: Vec<f64>, evidence: Evidence<'_>) -> Vec<f64> {
        for (signal, weight) in &self.0 {
            sums.iter_mut()
                .zip(signal.of(evidence))
                .for_each(|(sum, value)| *sum += value * weight);
        }
        sums
    }
}
