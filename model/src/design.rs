//! How an extractor presents a document to its encoder, and reads a sentence's logit from it.

use serde::{Deserialize, Serialize};

/// The default is the ASPECTNEWS paper's design.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Design {
    pub layout: Layout,
    pub pooling: Pooling,
    /// How much more the keywords count at prediction. A sentence's logit is k + guidance × (k − g),
    /// where k is its logit with the keywords and g without. It suits a model trained on both.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub guidance: f32,
}

fn is_zero(guidance: &f32) -> bool {
    *guidance == 0.0
}

/// The order of the tokens in the encoder's input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Layout {
    /// `[unused6] keywords [SEP]`, then `[CLS] sentence [SEP]` for each sentence. Segment ids
    /// alternate at each `[SEP]`.
    #[default]
    Markers,
    /// `[CLS] keywords [SEP] sentences [SEP]`, in segments 0 and 1. A cross-encoder was trained on
    /// queries and passages in this form.
    Pair,
}

/// Which of a sentence's token vectors give its logit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Pooling {
    /// The first one, which is `[CLS]` under [`Layout::Markers`].
    #[default]
    First,
    /// All of them: the log-sum-exp of each token's logit. One token that matches a keyword can
    /// then decide. The head's sentence layers, if it has any, add their own logit.
    Tokens,
}

impl Design {
    pub fn new(layout: Layout, pooling: Pooling) -> Self {
        Self { layout, pooling, guidance: 0.0 }
    }

    pub fn with_guidance(self, guidance: f32) -> Self {
        Self { guidance, ..self }
    }

    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}
