//! The verdicts that stand, each tied to a sentence of today's documents.

use std::collections::BTreeMap;
use std::sync::Arc;

use aspectnews_text::bm25::hash;

use super::{Corpus, Guess, Judgment, Spot, Studied, Verdict};
use crate::{Document, Result, Summarizer};

/// Where a judgment's sentence or document turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Found {
    InPlace,
    /// In a document that has changed.
    Moved,
    /// Nowhere, so it is learned from the text that the judgment holds.
    Absent,
    /// The document that was called silent has changed or gone, so that verdict is set aside.
    Outdated,
}

/// The latest verdict of a person, and of a language model.
#[derive(Clone, Copy, Default)]
pub(super) struct Standing {
    pub person: Option<bool>,
    model: Option<bool>,
}

impl Standing {
    pub fn verdict(self) -> Option<bool> {
        self.person.or(self.model)
    }

    fn hear(&mut self, judgment: &Judgment) {
        let own = if judgment.model.is_some() { &mut self.model } else { &mut self.person };
        *own = (judgment.verdict != Verdict::Withdrawn).then_some(judgment.verdict != Verdict::No);
    }
}

/// A judged sentence that no document has any more, between its two neighbours.
pub(super) struct Remnant {
    pub studied: Arc<Studied>,
    pub guess: Guess,
    pub standing: Standing,
}

#[derive(Default)]
pub(super) struct Verdicts {
    pub sentences: BTreeMap<Spot, Standing>,
    /// True for a document that was called silent.
    pub documents: BTreeMap<usize, Standing>,
    /// By the document's id and the sentence.
    pub remnants: BTreeMap<(String, String), Remnant>,
}

impl Verdicts {
    pub fn hear(
        &mut self,
        judgment: &Judgment,
        corpus: &Corpus,
        summarizer: &Summarizer,
    ) -> Result<Found> {
        let documents = || corpus.documents().iter().enumerate();
        let is_named = |it: &Studied| judgment.is_about(&it.document.id);
        let same = documents().filter(|(_, it)| it.digest == judgment.digest);
        let same = same.min_by_key(|(_, it)| !is_named(it)).map(|(at, _)| at);
        let Some(position) = judgment.position else {
            same.into_iter().for_each(|at| self.documents.entry(at).or_default().hear(judgment));
            return Ok(if same.is_some() { Found::InPlace } else { Found::Outdated });
        };
        let holds = |spot: &Spot| {
            corpus.documents()[spot.document].document.sentences().get(spot.position)
                == Some(&judgment.text)
        };
        if let Some(spot) = same.map(|document| Spot { document, position }).filter(holds) {
            self.sentences.entry(spot).or_default().hear(judgment);
            return Ok(Found::InPlace);
        }
        let text = hash(judgment.text.chars());
        let copies = documents().filter(|(_, it)| is_named(it)).flat_map(|(document, it)| {
            let positions = it.texts.iter().enumerate().filter(move |(_, own)| **own == text);
            positions.map(move |(position, _)| Spot { document, position })
        });
        if let Some(spot) = copies.filter(holds).min_by_key(|it| it.position.abs_diff(position)) {
            self.sentences.entry(spot).or_default().hear(judgment);
            return Ok(Found::Moved);
        }
        let key = (judgment.document.clone(), judgment.text.clone());
        let mut remnant = match self.remnants.remove(&key) {
            Some(remnant) => remnant,
            None => {
                let Judgment { before, text, after, .. } = judgment;
                let neighbour = |it| if String::is_empty(it) { text } else { it };
                let document =
                    Document::from_sentences(&key.0, &[neighbour(before), text, neighbour(after)])?;
                let mut studied = summarizer.study(vec![document])?;
                let guess = summarizer.guess(&studied, &judgment.question)?.remove(0);
                Remnant { studied: studied.remove(0), guess, standing: Standing::default() }
            }
        };
        remnant.standing.hear(judgment);
        self.remnants.insert(key, remnant);
        Ok(Found::Absent)
    }

    /// The sentences of `document` that have a verdict.
    pub fn within(&self, document: usize) -> impl Iterator<Item = (usize, Standing)> {
        let range = Spot { document, position: 0 }..Spot { document: document + 1, position: 0 };
        self.sentences.range(range).map(|(spot, standing)| (spot.position, *standing))
    }

    pub fn is_silent(&self, document: usize) -> bool {
        self.documents.get(&document).is_some_and(|it| it.verdict() == Some(true))
            && self.within(document).all(|(_, standing)| standing.person != Some(true))
    }

    /// Every verdict that stands, as whether it is a yes.
    pub fn all(&self) -> impl Iterator<Item = bool> {
        let sentences =
            self.sentences.values().chain(self.remnants.values().map(|it| &it.standing));
        let silent = self.documents.keys().filter(|at| self.is_silent(**at)).map(|_| false);
        sentences.filter_map(|it| it.verdict()).chain(silent)
    }
}
