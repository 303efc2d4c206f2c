//! The weights of a blend, and the signals that they belong to.

use serde::{Deserialize, Serialize};

use crate::signals::Signal::{self, *};
use crate::signals::Weights;

/// The name of each signal that salience is learned from, in the order of [`Cues`]. Among all the
/// signals, `figures` is called `numbers`.
pub const CUES: [&str; 11] = [
    "words",
    "log_words",
    "early",
    "first",
    "like_document",
    "like_earlier",
    "like_later",
    "like_first",
    "figures",
    "quotation",
    "capitals",
];

/// A number for each of [`CUES`].
pub type Cues = [f64; CUES.len()];

pub(super) const CUE_SIGNALS: [Signal; CUES.len()] = [
    Words,
    LogWords,
    Early,
    First,
    LikeDocument,
    LikeEarlier,
    LikeLater,
    LikeFirst,
    Numbers,
    Quotation,
    Capitals,
];

/// In the order of [`BlendWeights::each`].
pub(super) const MAIN_SIGNALS: [Signal; 7] =
    [Near, Beside, Salience, Length, Figures, Held, Wording];

/// The weight of each signal in a sentence's score.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlendWeights {
    /// A soft count of its tokens that mean something like a keyword, standardised in the document.
    pub near: f64,
    /// The sum of `near` over the sentences on either side, since an aspect comes in passages.
    pub beside: f64,
    /// Its importance, as learned from highlights.
    pub salience: f64,
    /// Its words, in a short document.
    pub length: f64,
    /// Its numbers, in a short document.
    pub figures: f64,
    /// The square of the share of the keywords that it holds, which is what finds a lone name.
    pub held: f64,
    /// How many keywords it holds, and how early, in a long document.
    pub wording: f64,
    /// Any other signals, by name.
    #[serde(flatten)]
    others: Weights,
}

impl Default for BlendWeights {
    fn default() -> Self {
        Self {
            near: 1.0,
            beside: 0.2,
            salience: 0.7,
            length: 0.4,
            figures: 0.4,
            held: 5.0,
            wording: 30.0,
            others: Weights::default(),
        }
    }
}

impl BlendWeights {
    /// The public fields, in order.
    pub fn each(&self) -> [f64; 7] {
        [self.near, self.beside, self.salience, self.length, self.figures, self.held, self.wording]
    }

    /// Whether every weight, of any signal, is from `-limit` to `limit`.
    #[doc(hidden)]
    pub fn are_within(&self, limit: f64) -> bool {
        self.by_signal().0.values().all(|weight| weight.abs() <= limit)
    }

    pub(super) fn by_signal(&self) -> Weights {
        let mut weights = Weights::new(&MAIN_SIGNALS, &self.each());
        weights.0.extend(&self.others.0);
        weights
    }
}
