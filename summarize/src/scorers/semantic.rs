//! The system that needs no training: closeness in meaning to the keywords, plus general importance.

use aspectnews_model::{Document, Embedder};
use serde::{Deserialize, Serialize};

use crate::encoder::SentenceEncoder;
use crate::signals::{Evidence, FULL_LENGTH, Signal};
use crate::{Result, Scorer, Scores};

/// Where no sentence is closer than this, a document has nothing on the aspect.
const ON_ASPECT: f64 = 0.22;
/// Up to this many sentences, length and importance count in full. In a longer document they count
/// for less: among hundreds of sentences, many are long and central, and would crowd out the one
/// that is on the aspect.
const SHORT_DOCUMENT: f64 = 24.0;

/// A sentence scores `focus × (closeness + long × length) + (1 − focus) × importance`, and without
/// keywords its importance alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SemanticWeights {
    /// From 0, which gives the generic summary, to 1, which ignores general importance.
    pub focus: f64,
    /// The share of closeness that is the whole sentence's cosine with the keywords. The rest is
    /// the keywords' cosines with its single tokens.
    pub whole: f64,
    /// The bonus for a long sentence, which has room to say something about the aspect.
    pub long: f64,
    /// The share of importance that is standing early. The rest is being like the whole document.
    pub early: f64,
}

impl Default for SemanticWeights {
    fn default() -> Self {
        Self { focus: 0.75, whole: 0.5, long: 0.3, early: 0.5 }
    }
}

impl SemanticWeights {
    pub(crate) fn scores(&self, evidence: Evidence<'_>) -> Scores {
        let mix = |share: f64, one: &[f64], other: &[f64]| -> Vec<f64> {
            one.iter().zip(other).map(|(one, other)| share * one + (1.0 - share) * other).collect()
        };
        let of = |signal: Signal| signal.of(evidence);
        let importance = mix(self.early, &of(Signal::Early), &of(Signal::LikeDocument));
        if evidence.keywords.iter().all(|keyword| keyword.trim().is_empty()) {
            return importance.into();
        }
        let (cosines, words) = (of(Signal::SentenceSimilarity), of(Signal::CappedWords));
        let closeness = mix(self.whole, &cosines, &of(Signal::TokenSimilarity));
        let priors = (SHORT_DOCUMENT / words.len() as f64).min(1.0);
        let score = |at: usize| {
            let on_aspect = closeness[at] + priors * self.long * (words[at] / FULL_LENGTH as f64);
            self.focus * on_aspect + (1.0 - self.focus) * priors * importance[at]
        };
        Scores {
            off_aspect: closeness.iter().all(|closeness| *closeness < ON_ASPECT),
            // The paper's rule for finding a domain (appendix A.2), as in the stage `filter`.
            relevance: Some(cosines.iter().sum::<f64>() / cosines.len().max(1) as f64),
            ..Vec::from_iter((0..words.len()).map(score)).into()
        }
    }
}

/// Scores sentences with a pretrained sentence encoder.
pub struct Semantic {
    pub(crate) encoder: SentenceEncoder,
    weights: SemanticWeights,
}

impl Semantic {
    /// The encoder that the default weights were chosen for.
    pub const MODEL: &str = "sentence-transformers/all-MiniLM-L6-v2";

    pub fn new(embedder: Embedder, weights: SemanticWeights) -> Self {
        Self { encoder: SentenceEncoder(embedder), weights }
    }
}

impl Scorer for Semantic {
    fn score(&self, documents: &[Document<'_>]) -> Result<Vec<Scores>> {
        self.encoder.map(documents, |evidence| self.weights.scores(evidence))
    }
}
