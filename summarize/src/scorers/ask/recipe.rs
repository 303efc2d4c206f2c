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
    /// The signals that it has weights for.
    pub fn signals(self) -> &'static [Signal] {
        use Signal::*;
        match self {
            Self::Wording => &[Letters, PassageLetters, LogWords],
            Self::Meaning => &[Letters, WordSimilarity, SentenceSimilarity, Passage],
            Self::Reranked => &[Letters, WordSimilarity, SentenceSimilarity, Passage, Reranker],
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
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Confidence {
    pub bias: f64,
    /// Of that sentence's sum.
    pub best: f64,
    /// Of its lead over the second best.
    pub lead: f64,
}

impl Confidence {
    /// What each weight multiplies, in order.
    pub fn features(sums: &[f64], sentences: &[String]) -> [f64; 3] {
        let Some(at) = (0..sums.len()).max_by(|a, b| sums[*a].total_cmp(&sums[*b])) else {
            return [1.0, 0.0, 0.0];
        };
        // A repeat is no rival, and a lone sentence must earn its lead.
        let others = sums.iter().zip(sentences).filter(|(_, text)| **text != sentences[at]);
        let second = others.map(|(sum, _)| *sum).fold(sums[at].min(sums[at] / 2.0), f64::max);
        [1.0, sums[at], sums[at] - second]
    }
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
        let [_, best, lead] = Confidence::features(&sums, evidence.sentences);
        let weights = self.confidence;
        let shift = weights.bias + weights.best * best + weights.lead * lead - best;
        Untaught { log_odds: sums.into_iter().map(|sum| sum + shift).collect(), shift }
    }
}

pub(crate) fn probability(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
