//! Questions put to documents: an answer where the model is sure enough, and a blank elsewhere.

use crate::scorers::ask::probability;
use crate::{Batch, Document, Error, Event, Note, Request, Result, Summarized, Summary, Tally};

/// A further sentence fills no blank, and so needs this many times the least confidence.
const FURTHER: f64 = 1.5;

/// Which answers to show, and of which documents.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Asking {
    /// A document's best sentence is shown if its chance of being an answer is at least this.
    pub min_confidence: f64,
    /// Keep only this many documents, surest first, each by its best answer to any question.
    pub top: Option<usize>,
}

impl Default for Asking {
    fn default() -> Self {
        Self { min_confidence: Self::MIN_CONFIDENCE, top: None }
    }
}

impl Asking {
    /// An answer may be right, or the document may be silent, or the answer may be elsewhere in
    /// it. So from about a third, showing a sentence is right more often than a blank.
    pub const MIN_CONFIDENCE: f64 = 0.35;

    pub fn new(min_confidence: f64, top: Option<usize>) -> Result<Self> {
        let problem = match top {
            _ if !(0.0..=1.0).contains(&min_confidence) => "a confidence runs from 0 to 1",
            Some(0) => "at least 1 document must be kept",
            _ => return Ok(Self { min_confidence, top }),
        };
        Err(Error::Request(problem.to_owned()))
    }

    /// Takes the unlikely sentences out of a summary by the model `ask`.
    pub fn apply(&self, summary: &mut Summary) {
        let Summary { scores, selected, note, .. } = summary;
        let best = selected.iter().copied().min_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        let needed = |at| self.min_confidence * if Some(at) == best { 1.0 } else { FURTHER };
        selected.retain(|&at| probability(scores[at]) >= needed(at));
        // The confidence says it better.
        *note = note.filter(|note| *note != Note::OffAspect);
        *note = note.or(selected.is_empty().then_some(Note::NoAnswer));
    }
}

pub(crate) fn has_question(document: &Document) -> bool {
    document.query.is_some() || !document.keywords.is_empty()
}

impl Request {
    /// Fails where neither the request nor `document` has a question.
    pub fn askable(&self, document: Document) -> Result<Document> {
        match self.aspects.is_empty() && !has_question(&document) {
            true => Err(Error::file(&document.id, "it has no query")),
            false => Ok(document),
        }
    }
}

impl Batch<'_> {
    /// As [`Batch::run`], for the model `ask`. A summary is empty where its document is silent.
    /// With a `top`, the summaries come at the end.
    pub fn ask(
        self,
        asking: Asking,
        documents: impl Iterator<Item = Result<Document>>,
        mut tell: impl FnMut(Event) -> Result<()>,
    ) -> Result<Tally> {
        self.summarizer.ask()?;
        let request = self.request;
        let documents = documents.map(|document| request.askable(document?));
        let mut surest = Vec::new();
        let mut tally = self.run(documents, |event| {
            let Event::Summarized(mut answered) = event else { return tell(event) };
            answered.summaries.iter_mut().for_each(|summary| asking.apply(summary));
            let Some(top) = asking.top else { return tell(Event::Summarized(answered)) };
            // Ties keep the order of the input.
            let place = surest.partition_point(|it| confidence(it) >= confidence(&answered));
            surest.insert(place, answered);
            surest.truncate(top);
            Ok(())
        })?;
        tally.written = asking.top.map_or(tally.written, |_| surest.len());
        surest.into_iter().try_for_each(|answered| tell(Event::Summarized(answered)))?;
        Ok(tally)
    }
}

fn confidence(answered: &Summarized) -> f64 {
    answered.summaries.iter().filter_map(|summary| summary.confidence).fold(0.0, f64::max)
}
