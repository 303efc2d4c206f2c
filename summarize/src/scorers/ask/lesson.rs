//! What was taught for one question: a linear correction to the untaught log-odds.

use std::collections::BTreeMap;
use std::sync::Arc;

use aspectnews_model::dot;
use aspectnews_text::bm25::{hash, stems};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::Untaught;
use crate::signals::{Evidence, Signal, Weights};

/// Added to a sentence's number of terms, so that two words do not weigh like a whole sentence.
const SHORT_SENTENCE: f32 = 5.0;

/// Two questions are the same if they differ only in case, spacing, Unicode form and the last mark.
pub fn question_key(question: &str) -> String {
    let words = question
        .trim_end_matches(|c: char| c.is_whitespace() || "?？.".contains(c))
        .split_whitespace();
    Vec::from_iter(words).join(" ").to_lowercase().nfc().collect()
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lesson {
    pub question: String,
    /// How many answers it was fitted to.
    pub answers: usize,
    pub bias: f64,
    /// The weights of the two parts of [`Untaught`].
    pub untaught: f64,
    pub shift: f64,
    /// The weights of the signals `log_words` and `position`.
    pub length: f64,
    pub position: f64,
    /// A weight for each dimension of the sentence's vector, and of its two neighbours'.
    pub embedding: Vec<f32>,
    pub neighbours: Vec<f32>,
    pub terms: Terms,
}

/// Weights of words and pairs of words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "BTreeMap<String, f32>", into = "BTreeMap<String, f32>")]
pub(crate) struct Terms {
    by_text: BTreeMap<String, f32>,
    by_hash: foldhash::HashMap<u32, f32>,
}

impl From<BTreeMap<String, f32>> for Terms {
    fn from(by_text: BTreeMap<String, f32>) -> Self {
        let by_hash = by_text.iter().map(|(term, weight)| (Self::hash(term), *weight)).collect();
        Self { by_text, by_hash }
    }
}

impl From<Terms> for BTreeMap<String, f32> {
    fn from(terms: Terms) -> Self {
        terms.by_text
    }
}

impl Terms {
    /// The distinct stems of `sentence`, and pairs of stems.
    pub fn of(sentence: &str) -> Vec<String> {
        let mut terms = stems(sentence);
        terms.extend(Vec::from_iter(terms.windows(2).map(|pair| pair.join(" "))));
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    /// Odd for a pair, and even for a single stem.
    pub fn hash(term: &str) -> u32 {
        hash(term.chars()) & !1 | u32::from(term.contains(' '))
    }

    pub fn is_pair(hash: u32) -> bool {
        hash & 1 == 1
    }

    /// How much each term counts in a sentence that has `count` of them.
    pub fn share(count: usize) -> f32 {
        (count as f32 + SHORT_SENTENCE).sqrt().recip()
    }
}

/// What a lesson sees of a document, whatever the question.
pub(crate) struct Features {
    pub vectors: Arc<Vec<Vec<f32>>>,
    /// The hashes of each sentence's terms.
    pub terms: Vec<Vec<u32>>,
    pub lengths: Vec<f64>,
    pub positions: Vec<f64>,
}

impl Features {
    pub fn new(sentences: &[String], vectors: Arc<Vec<Vec<f32>>>) -> Self {
        let salience = &Weights::default();
        let evidence =
            Evidence { sentences, keywords: &[], vectors: &[], similarities: &[], salience };
        let hashes =
            |sentence: &String| Terms::of(sentence).iter().map(|it| Terms::hash(it)).collect();
        Self {
            vectors,
            terms: sentences.iter().map(hashes).collect(),
            lengths: Signal::LogWords.of(evidence),
            positions: Signal::Position.of(evidence),
        }
    }

    /// At either end of the document, a sentence stands in for its missing neighbour.
    pub fn neighbours(&self, at: usize) -> [usize; 2] {
        [at.saturating_sub(1), (at + 1).min(self.terms.len() - 1)]
    }
}

impl Lesson {
    /// What to add to each sentence's untaught log-odds.
    pub fn corrections(&self, features: &Features, untaught: &Untaught) -> Vec<f64> {
        let by_vector =
            |vector: &Vec<f32>| [&self.embedding, &self.neighbours].map(|it| dot(vector, it));
        let by_vector: Vec<_> = features.vectors.iter().map(by_vector).collect();
        let correction = |(at, terms): (usize, &Vec<u32>)| {
            let by_terms: f32 = terms.iter().filter_map(|term| self.terms.by_hash.get(term)).sum();
            let [before, after] = features.neighbours(at).map(|it| by_vector[it][1]);
            self.bias
                + self.untaught * untaught.log_odds[at]
                + self.shift * untaught.shift
                + self.length * features.lengths[at]
                + self.position * features.positions[at]
                + f64::from(
                    by_vector[at][0] + before + after + by_terms * Terms::share(terms.len()),
                )
        };
        features.terms.iter().enumerate().map(correction).collect()
    }
}
