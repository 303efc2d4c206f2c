//! Fits a blend to one aspect, from a few labelled documents.
//!
//! The correction is a ridge regression of each sentence's share of the votes on its score, its
//! signals, its embedding and its words. Only the score and `wording` are free to take a large weight.

use std::collections::{BTreeMap, BTreeSet};

use aspectnews_model::Document;
use aspectnews_text::retrieval::average_precision;
use aspectnews_text::stats::{Bootstrap, Interval};
use aspectnews_text::votes::{self, Counts};
use aspectnews_text::{select, words};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ridge::{self, Group, Row};
use super::weights::{CUE_SIGNALS, MAIN_SIGNALS};
use super::{Blend, BlendWeights};
use crate::signals::{Evidence, Signal, Weights};
use crate::{Aspect, Error, MAX_SENTENCES, Result};

const FOLDS: usize = 10;
/// Cross-validation scores summaries of this many sentences.
const SELECTED: usize = 3;
/// The first two features, the score and `wording`, have a wide prior.
const FREE: usize = 2;
/// The prior variance that each kind of feature adds to a score, in units of the labels' noise.
const SIGNAL_VARIANCE: f64 = 0.03;
const EMBEDDING_VARIANCE: f64 = 0.04;
const WORD_VARIANCE: f64 = 0.08;

/// A document with labels for one aspect.
#[derive(Clone, Copy)]
pub struct Labelled<'a> {
    pub sentences: &'a [String],
    /// Each annotator's rating of each sentence. A rating of 1 or more is a vote.
    pub ratings: &'a [Vec<u8>],
}

#[non_exhaustive]
pub struct Adapted {
    pub blend: Blend,
    pub check: CrossValidation,
}

/// F1 of three-sentence summaries, from 0 to 100, with each document scored by a fit to others.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CrossValidation {
    pub folds: usize,
    pub before: f64,
    pub after: f64,
    /// Of `after − before`, by a paired bootstrap over the documents.
    pub interval: Interval,
    /// The F1 of the three sentences with the most votes, which no model can pass.
    pub ceiling: f64,
    /// The mean average precision of the sentences with the most votes, before and after. It can
    /// reach 100, however many those are.
    pub map: [f64; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Correction {
    name: String,
    pub keywords: Vec<String>,
    /// The weight of the blend's own score, less its `wording`.
    score: f64,
    /// `wording` has a weight of its own, since labels tell whether it suits their documents.
    wording: f64,
    signals: Weights,
    /// A weight for each dimension of the sentence's embedding.
    pub embedding: Vec<f64>,
    words: BTreeMap<String, f64>,
}

impl Correction {
    pub fn aspect(&self) -> Aspect {
        Aspect { name: self.name.clone(), keywords: self.keywords.clone() }
    }

    pub fn scores(&self, weights: &BlendWeights, evidence: Evidence<'_>) -> Vec<f64> {
        let [score, wording] = free_features(weights, evidence);
        let sums = score.iter().zip(wording).map(|(a, b)| a * self.score + b * self.wording);
        let mut sums = self.signals.added_to(sums.collect(), evidence);
        for ((sum, vector), sentence) in
            sums.iter_mut().zip(evidence.vectors).zip(evidence.sentences)
        {
            vector
                .iter()
                .zip(&self.embedding)
                .for_each(|(it, weight)| *sum += f64::from(*it) * weight);
            *sum += words_of(sentence).iter().filter_map(|word| self.words.get(word)).sum::<f64>();
        }
        sums
    }
}

/// The blend's score without `wording`, and `wording`.
fn free_features(weights: &BlendWeights, evidence: Evidence<'_>) -> [Vec<f64>; FREE] {
    let mut weights = weights.by_signal();
    weights.0.remove(&Signal::Wording);
    [weights.scores(evidence), Signal::Wording.of(evidence)]
}

/// The distinct words of `sentence`. All numbers count as the word "0".
fn words_of(sentence: &str) -> BTreeSet<String> {
    let word = |term: std::borrow::Cow<'_, str>| match term.starts_with(char::is_numeric) {
        true => "0".to_owned(),
        false => term.into_owned(),
    };
    words::terms(sentence).map(word).collect()
}

impl Blend {
    /// Whether [`Blend::adapt`] takes these, which needs no model to tell.
    pub fn check_labels(aspect: &Aspect, documents: &[Labelled<'_>]) -> Result<()> {
        let is_whole = |it: &Labelled<'_>| {
            !it.sentences.is_empty()
                && !it.ratings.is_empty()
                && it.ratings.iter().all(|ratings| ratings.len() == it.sentences.len())
        };
        let has_contrast =
            |it: &Labelled<'_>| votes::tally(it.ratings).windows(2).any(|two| two[0] != two[1]);
        let sentences: usize = documents.iter().map(|document| document.sentences.len()).sum();
        let problem = match documents.len() {
            _ if aspect.keywords.is_empty() => "it has no keywords".to_owned(),
            count @ ..2 => format!("it takes 2 labelled documents or more, and there are {count}"),
            _ if sentences > MAX_SENTENCES => {
                format!(
                    "the documents have {sentences} sentences, and the limit is {MAX_SENTENCES}"
                )
            }
            _ if !documents.iter().all(is_whole) => "a sentence has no rating".to_owned(),
            _ if !documents.iter().any(has_contrast) => {
                "in each document, all sentences have the same votes; rate the others too, with 0"
                    .to_owned()
            }
            _ => return Ok(()),
        };
        Err(Error::Request(format!("cannot adapt to {}: {problem}", aspect.name)))
    }

    /// Replaces any earlier adaptation. It needs 2 documents or more.
    pub fn adapt(&self, aspect: &Aspect, documents: &[Labelled<'_>]) -> Result<Adapted> {
        Self::check_labels(aspect, documents)?;
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for word in documents.iter().flat_map(|it| it.sentences).flat_map(|it| words_of(it)) {
            *counts.entry(word).or_default() += 1;
        }
        let vocabulary: Vec<_> =
            counts.into_iter().filter(|(_, count)| *count > 1).map(|(word, _)| word).collect();
        let mut signals = [&MAIN_SIGNALS[..], &CUE_SIGNALS].concat();
        signals.retain(|signal| *signal != Signal::Wording);
        let features = |evidence: Evidence<'_>| {
            let evidence = Evidence { salience: &self.model.salience, ..evidence };
            let mut columns = Vec::from(free_features(&self.model.weights, evidence));
            columns.extend(signals.iter().map(|signal| signal.of(evidence)));
            let row = |at: usize| {
                let embedding = evidence.vectors[at].iter().map(|value| f64::from(*value));
                let dense: Vec<_> = columns.iter().map(|it| it[at]).chain(embedding).collect();
                let words = words_of(&evidence.sentences[at]).into_iter();
                let known = words.filter_map(|word| vocabulary.binary_search(&word).ok());
                Row { ones: known.map(|place| dense.len() + place).collect(), dense }
            };
            let rows: Vec<_> = (0..evidence.sentences.len()).map(row).collect();
            (rows, self.model.weights.by_signal().scores(evidence))
        };
        let texts = documents
            .iter()
            .map(|it| Document { keywords: &aspect.keywords, sentences: it.sentences });
        let features = self.encoder.map(&texts.collect::<Vec<_>>(), features)?;
        let (mut groups, mut before) = (Vec::new(), Vec::new());
        for (document, (rows, scores)) in documents.iter().zip(features) {
            let share = |votes| f64::from(votes) / document.ratings.len() as f64;
            let targets = votes::tally(document.ratings).into_iter().map(share).collect();
            groups.push(Group { rows, targets });
            before.push(scores);
        }

        let (width, folds) = (groups[0].rows[0].dense.len(), FOLDS.min(groups.len()));
        let fit_without = |fold, guess: &[f64]| {
            let others = groups.iter().enumerate().filter(|(at, _)| at % folds != fold);
            let others: Vec<_> = others.map(|(_, group)| group).collect();
            ridge::fit(&others, &scales(&others, signals.len(), width, vocabulary.len()), guess)
        };
        // The fit to all the documents is where each fold's search starts, and has no say in its end.
        let mut dense = fit_without(folds, &vec![0.0; width + vocabulary.len()]);
        let fits: Vec<_> = (0..folds).into_par_iter().map(|at| fit_without(at, &dense)).collect();
        let held_out = |(at, group): (usize, &Group)| {
            group.rows.iter().map(|row| row.score(&fits[at % folds])).collect()
        };
        let after: Vec<_> = groups.iter().enumerate().map(held_out).collect();

        let words = vocabulary.into_iter().zip(dense.split_off(width)).collect();
        let embedding = dense.split_off(FREE + signals.len());
        // Short documents say nothing of `wording`, so it keeps its ratio to the rest of the score.
        if groups.iter().flat_map(|group| &group.rows).all(|row| row.dense[1] == 0.0) {
            dense[1] = dense[0].max(0.0) * self.model.weights.wording;
        }
        let Aspect { name, keywords } = aspect.clone();
        let mut blend = self.clone();
        let (score, wording, signals) =
            (dense[0], dense[1], Weights::new(&signals, &dense[FREE..]));
        blend.model.correction =
            Some(Correction { name, keywords, score, wording, signals, embedding, words });
        Ok(Adapted { blend, check: compare(folds, documents, [&before, &after]) })
    }
}

/// The prior standard deviation of each weight.
fn scales(groups: &[&Group], signals: usize, dense: usize, words: usize) -> Vec<f64> {
    let named = FREE + signals;
    let variances = ridge::variances(groups, dense + words);
    let scale = |prior: f64, own: f64| if own > 1e-9 { (prior / own).sqrt() } else { 0.0 };
    let mut scales = vec![1.0; FREE];
    let each = SIGNAL_VARIANCE / signals as f64;
    scales.extend(variances[FREE..named].iter().map(|own| scale(each, *own)));
    for (kind, prior) in
        [(&variances[named..dense], EMBEDDING_VARIANCE), (&variances[dense..], WORD_VARIANCE)]
    {
        scales.extend(std::iter::repeat_n(scale(prior, kind.iter().sum()), kind.len()));
    }
    scales
}

fn agreement(document: &Labelled<'_>, scores: &[f64]) -> Counts {
    let mut selected = select::ranking(scores);
    selected.truncate(SELECTED);
    votes::counts(document.ratings, &selected)
}

fn compare(folds: usize, documents: &[Labelled<'_>], scores: [&[Vec<f64>]; 2]) -> CrossValidation {
    let votes: Vec<Vec<_>> = documents
        .iter()
        .map(|it| votes::tally(it.ratings).into_iter().map(f64::from).collect())
        .collect();
    let [before, after, best] = &[scores[0], scores[1], &votes].map(|scores| {
        Vec::from_iter(documents.iter().zip(scores).map(|(it, scores)| agreement(it, scores)))
    });
    let map = scores.map(|scores| {
        let precisions = votes.iter().zip(scores).filter_map(|(votes, scores)| {
            let most = votes.iter().copied().fold(1.0, f64::max);
            let gold = Vec::from_iter((0..votes.len()).filter(|&at| votes[at] == most));
            (!gold.is_empty()).then(|| average_precision(&select::ranking(scores), &gold))
        });
        let precisions: Vec<_> = precisions.collect();
        100.0 * precisions.iter().sum::<f64>() / precisions.len() as f64
    });
    let f1 = |counts: &[Counts], draw: &[Vec<u32>]| {
        100.0 * draw[0].iter().map(|at| counts[*at as usize]).sum::<Counts>().f1()
    };
    let bootstrap = Bootstrap::new(&[before.len()], 1000, 1);
    CrossValidation {
        folds,
        before: bootstrap.estimate(|draw| f1(before, draw)),
        after: bootstrap.estimate(|draw| f1(after, draw)),
        interval: bootstrap.interval(|draw| f1(after, draw) - f1(before, draw)),
        ceiling: bootstrap.estimate(|draw| f1(best, draw)),
        map,
    }
}
