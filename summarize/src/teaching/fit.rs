//! From judged sentences to a lesson.
//!
//! The untaught log-odds are a fixed offset, so few answers change little and many can change all.
//! Each feature is scaled to the standard deviation that it may add to the log-odds.

use std::collections::BTreeMap;

use aspectnews_model::dot;
use aspectnews_text::retrieval::concordance;
use foldhash::HashMap;

use super::logistic::{self, Example, Weights};
use super::{Corpus, Guess, Studied};
use crate::scorers::ask::{Lesson, Terms};

const BIAS: f64 = 1.4;
const UNTAUGHT: f64 = 0.33;
const LENGTH: f64 = 0.8;
const POSITION: f64 = 1.9;
const EMBEDDING: f32 = 2.8;
const NEIGHBOURS: f32 = 2.2;
const TERMS: f32 = 4.0;
/// The untaught model is a rough guess, and a wrong first choice would take many answers to undo.
/// So these shares of its log-odds, and of its confidence in the document, are set aside.
const DISTRUST: [f64; 2] = [0.4, 0.3];
/// That happens over this many answers, so that the first does not upset every cell.
const DISTRUST_ANSWERS: usize = 5;
/// In log-odds. A document's best sentence is right more often than any sentence with its score,
/// and a lesson's scores are to be read as the confidence in the best.
pub(super) const BEST_BONUS: f64 = 0.5;
/// The weight of a sentence that nobody judged, and that is taken to be no answer.
const PRESUMED: f64 = 0.2;
const FOLDS: usize = 5;

/// A sentence to learn from.
#[derive(Clone, Copy)]
pub(super) struct Case<'a> {
    pub studied: &'a Studied,
    pub guess: &'a Guess,
    pub position: usize,
    /// Its untaught log-odds under its heading.
    pub untaught: f64,
    /// `None` where nobody judged it.
    pub is_yes: Option<bool>,
}

/// The medians over the documents of their best untaught log-odds, and of their shift.
#[derive(Clone, Copy, Default)]
pub(super) struct Usual {
    pub best: f64,
    pub shift: f64,
}

pub(super) struct Problem<'a> {
    corpus: &'a Corpus,
    usual: Usual,
    distrust: [f64; 2],
    cases: Vec<Case<'a>>,
    examples: Vec<Example>,
    /// Each term's index among the sparse features, by its hash.
    terms: HashMap<u32, usize>,
}

impl<'a> Problem<'a> {
    pub fn new(corpus: &'a Corpus, usual: Usual, cases: Vec<Case<'a>>) -> Self {
        let judged =
            cases.iter().filter(|case| case.is_yes.is_some()).count().min(DISTRUST_ANSWERS);
        let distrust = DISTRUST.map(|share| share * judged as f64 / DISTRUST_ANSWERS as f64);
        let mut terms = HashMap::default();
        let example = |case: &Case<'_>| {
            let (features, at, Guess { untaught, .. }) =
                (&case.studied.features, case.position, case.guess);
            let (above_usual, shift) =
                (untaught.log_odds[at] - usual.best, untaught.shift - usual.shift);
            let named = [
                BIAS,
                UNTAUGHT * above_usual,
                LENGTH * features.lengths[at],
                POSITION * features.positions[at],
            ];
            let mut dense = Vec::from(named.map(|value| value as f32));
            for ([a, b], scale) in [([at, at], EMBEDDING), (features.neighbours(at), NEIGHBOURS)] {
                let pairs =
                    features.vectors[a].iter().zip(&features.vectors[b]).zip(&corpus.mean_vector);
                dense.extend(
                    pairs.map(|((a, b), mean)| {
                        (a.midpoint(*b) - mean) * scale / corpus.vector_spread
                    }),
                );
            }
            let share = TERMS * Terms::share(features.terms[at].len());
            let sparse = features.terms[at].iter().filter_map(|term| {
                let (value, next) = (corpus.rarities.get(term)? * share, terms.len());
                Some((*terms.entry(*term).or_insert(next), value))
            });
            Example {
                dense,
                sparse: sparse.collect(),
                offset: case.untaught
                    - distrust[0] * above_usual
                    - distrust[1] * shift
                    - BEST_BONUS,
                is_yes: case.is_yes == Some(true),
                weight: if case.is_yes.is_some() { 1.0 } else { PRESUMED },
            }
        };
        let examples = cases.iter().map(example).collect();
        Self { corpus, usual, distrust, cases, examples, terms }
    }

    fn fit(&self, is_used: impl Fn(usize) -> bool) -> Weights {
        let used = self.examples.iter().enumerate().filter(|(at, _)| is_used(*at));
        let width = self.examples.first().map_or(0, |it| it.dense.len());
        logistic::fit(&Vec::from_iter(used.map(|it| it.1)), width, self.terms.len())
    }

    /// It needs one case or more.
    pub fn lesson(&self, question: &str, answers: usize) -> Lesson {
        let (Corpus { mean_vector, vector_spread, rarities, .. }, usual) =
            (self.corpus, self.usual);
        let Weights { dense, sparse } = self.fit(|_| true);
        let [bias, untaught, length, position] = std::array::from_fn(|at| f64::from(dense[at]));
        let (untaught, shift) = (UNTAUGHT * untaught - self.distrust[0], -self.distrust[1]);
        let (embedding, neighbours) = dense[4..].split_at(mean_vector.len());
        let scaled = |weights: &[f32], by: f32| {
            Vec::from_iter(weights.iter().map(|it| it * by / vector_spread))
        };
        let (embedding, neighbours) =
            (scaled(embedding, EMBEDDING), scaled(neighbours, NEIGHBOURS / 2.0));
        let at_mean = dot(&embedding, mean_vector) + 2.0 * dot(&neighbours, mean_vector);
        let mut terms = BTreeMap::new();
        for Case { studied, position, .. } in &self.cases {
            let texts = Terms::of(&studied.document.sentences()[*position]);
            for (text, hash) in texts.into_iter().zip(&studied.features.terms[*position]) {
                terms.extend(
                    self.terms.get(hash).map(|at| (text, sparse[*at] * TERMS * rarities[hash])),
                );
            }
        }
        Lesson {
            question: question.to_owned(),
            answers,
            bias: BIAS * bias - untaught * usual.best - shift * usual.shift - f64::from(at_mean),
            untaught,
            shift,
            length: LENGTH * length,
            position: POSITION * position,
            embedding,
            neighbours,
            terms: terms.into(),
        }
    }

    /// How often a yes scores above a no, untaught and taught. Each judged sentence is scored by a
    /// fit that saw no verdict on its document.
    pub fn concordances(&self) -> Option<[f64; 2]> {
        let mut documents: Vec<_> = self
            .cases
            .iter()
            .filter(|it| it.is_yes.is_some())
            .map(|it| &it.studied.digest)
            .collect();
        documents.sort_unstable();
        documents.dedup();
        let fold = |at: usize| {
            let case = &self.cases[at];
            case.is_yes
                .and(documents.binary_search(&&case.studied.digest).ok())
                .map(|it| it % FOLDS)
        };
        let fits: [_; FOLDS] =
            std::array::from_fn(|left_out| self.fit(|at| fold(at) != Some(left_out)));
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for (at, (case, example)) in self.cases.iter().zip(&self.examples).enumerate() {
            if let Some(fold) = fold(at) {
                before.push((case.untaught, example.is_yes));
                after.push((fits[fold].log_odds(example), example.is_yes));
            }
        }
        Some([concordance(&before)?, concordance(&after)?])
    }
}
