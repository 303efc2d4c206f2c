//! From signals to log-odds, by the few weights that `aspectnews fit` finds.

use serde::{Deserialize, Serialize};

use crate::signals::{Evidence, Signal, Weights};

/// What a document can be compared with a question by. Each allows those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// The encoder does not know the document's language.
    Wording,
    Meaning,
    /// By the cross-encoder too.
    Reranked,
}

impl Basis {
    /// The signals that rank sentences.
    pub fn signals(self) -> &'static [Signal] {
        use Signal::*;
        match self {
            Self::Wording => &[Letters, PassageLetters, LogWords],
            Self::Meaning => &[Letters, WordSimilarity, SentenceSimilarity, Passage],
            Self::Reranked => &[Letters, WordSimilarity, SentenceSimilarity, Passage, Reranker],
        }
    }

    /// The signals of the best sentence that tell whether it is an answer. The cosine of whole
    /// sentences is not among them, since its level differs too much between genres.
    pub fn confidence_signals(self) -> &'static [Signal] {
        use Signal::*;
        match self {
            Self::Wording => &[Letters],
            Self::Meaning => &[Letters, WordSimilarity],
            Self::Reranked => &[Letters, WordSimilarity, RerankerLead],
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipes {
    pub wording: Recipe,
    pub meaning: Recipe,
    pub reranked: Recipe,
}

impl std::ops::Index<Basis> for Recipes {
    type Output = Recipe;

    fn index(&self, basis: Basis) -> &Recipe {
        match basis {
            Basis::Wording => &self.wording,
            Basis::Meaning => &self.meaning,
            Basis::Reranked => &self.reranked,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Recipe {
    /// Their sum ranks a document's sentences.
    pub signals: Weights,
    pub confidence: Confidence,
}

/// The weights of the log-odds that a document's best sentence answers the question.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Confidence {
    pub bias: f64,
    /// Of that sentence's lead over the second best.
    pub lead: f64,
    pub signals: Weights,
}

/// The position of the highest of `sums`, and its lead. `None` for a document with no sentence.
pub(crate) fn leader(sums: &[f64], sentences: &[String]) -> Option<(usize, f64)> {
    let at = (0..sums.len()).rev().max_by(|a, b| sums[*a].total_cmp(&sums[*b]))?;
    // A repeat is no rival, and a lone sentence has half its sum as its lead.
    let others = sums.iter().zip(sentences).filter(|(_, text)| **text != sentences[at]);
    let second = others.map(|(sum, _)| *sum).fold(sums[at].min(sums[at] / 2.0), f64::max);
    Some((at, sums[at] - second))
}

/// A document's scores for a question, before any teaching.
#[derive(Clone, Debug)]
pub(crate) struct Untaught {
    pub log_odds: Vec<f64>,
    /// What was added to every sum of signals, to make the best the document's confidence.
    pub shift: f64,
}

impl Recipe {
    pub fn judge(&self, evidence: Evidence<'_>) -> Untaught {
        let sums = self.signals.scores(evidence);
        let shift = leader(&sums, evidence.sentences).map_or(0.0, |(at, lead)| {
            let weights = &self.confidence;
            weights.bias + weights.lead * lead + weights.signals.scores(evidence)[at] - sums[at]
        });
        Untaught { log_odds: sums.into_iter().map(|sum| sum + shift).collect(), shift }
    }
}

pub(crate) fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
