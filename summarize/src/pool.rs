//! The best sentences of many documents, from which one summary of them all is selected.

use std::collections::{BTreeSet, HashSet};

use aspectnews_text::{facts::wording, select::ranking};

use crate::novelty::Known;
use crate::{Document, Length, Place, Reading, Summarized};

/// How many sentences are kept for each aspect, beyond a multiple of the summary's length.
const SPARE: usize = 1000;

struct Candidate {
    sentence: String,
    place: Place,
    /// One for each aspect.
    scores: Vec<f64>,
}

pub(crate) struct Pool {
    candidates: Vec<Candidate>,
    room: usize,
    off_aspect: Option<Vec<bool>>,
}

impl Pool {
    pub fn new((Length::Sentences(length) | Length::Words(length)): Length) -> Self {
        let room = length.saturating_mul(10).saturating_add(SPARE);
        Self { candidates: Vec::new(), room, off_aspect: None }
    }

    pub fn add(&mut self, document: &Document, reading: &Reading, known: &Known) {
        let off_aspect = self.off_aspect.get_or_insert_with(|| reading.off_aspect.clone());
        off_aspect.iter_mut().zip(&reading.off_aspect).for_each(|(all, this)| *all &= this);
        let is_full = self.candidates.len() / (2 * off_aspect.len()) > self.room;
        if is_full {
            self.trim();
        }
        for (at, (sentence, place)) in
            document.sentences().iter().zip(document.places()).enumerate()
        {
            let mut place = place.clone();
            (place.document, place.opens_paragraph) = (Some(document.id.clone()), true);
            // One known sentence is let in, so that the summary can say that nothing is new.
            if self.candidates.is_empty() || !known.has_wording(sentence) {
                let scores = reading.scores.iter().map(|scores| scores[at]).collect();
                self.candidates.push(Candidate { sentence: sentence.clone(), place, scores });
            }
        }
    }

    /// Keeps each aspect's best sentences, one of each wording, so that memory stays bounded.
    fn trim(&mut self) {
        let mut kept = BTreeSet::new();
        for scores in self.scores() {
            let mut seen = HashSet::new();
            let is_first = |at: &usize| seen.insert(wording(&self.candidates[*at].sentence));
            kept.extend(ranking(&scores).into_iter().filter(is_first).take(self.room));
        }
        let mut positions = 0..;
        self.candidates.retain(|_| positions.next().is_some_and(|at| kept.contains(&at)));
    }

    fn scores(&self) -> Vec<Vec<f64>> {
        let aspects = self.off_aspect.as_ref().map_or(0, Vec::len);
        (0..aspects)
            .map(|at| self.candidates.iter().map(|each| each.scores[at]).collect())
            .collect()
    }

    /// The pool as one document, unless nothing was added.
    pub fn into_document(self) -> Option<(Document, Reading)> {
        let scores = self.scores();
        let reading = Reading {
            relevance: None,
            scores,
            off_aspect: self.off_aspect?,
            taught: Vec::new(),
            is_reused: false,
        };
        let placed = self.candidates.into_iter().map(|it| (it.sentence, it.place));
        Some((Document::from_placed("combined", placed), reading))
    }
}

/// Drops the sentences that no summary has, since a pool is not a document that anyone would read.
pub(crate) fn keep_selected(pool: &mut Summarized) {
    let selected: BTreeSet<_> =
        pool.summaries.iter().flat_map(|each| each.selected.clone()).collect();
    let selected = Vec::from_iter(selected);
    let document = &pool.document;
    let placed = |&at: &usize| (document.sentences()[at].clone(), document.places()[at].clone());
    pool.document = Document::from_placed(&document.id, selected.iter().map(placed));
    for summary in &mut pool.summaries {
        summary.scores = selected.iter().map(|&at| summary.scores[at]).collect();
        summary.selected.iter_mut().for_each(|at| *at = selected.partition_point(|each| each < at));
    }
}
