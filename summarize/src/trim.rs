//! Retrieved passages, cut down to the sentences that a language model needs for one question.

use aspectnews_text::{select::ranking, words};
use serde::Serialize;

use crate::{Aspect, Document, Error, Request, Result, Summarizer};

/// A sentence that is kept.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Kept {
    pub text: String,
    /// Which passage it is from, counted from 0.
    pub source: usize,
    /// As in [`Place`](crate::Place).
    pub start: usize,
    pub end: usize,
    pub score: f64,
}

impl Summarizer {
    /// The best whole sentences that fit in `budget` words, in the order of the passages. A sentence
    /// that several passages have is kept once.
    pub fn trim(&self, question: &str, passages: &[Document], budget: usize) -> Result<Vec<Kept>> {
        if question.trim().is_empty() {
            return Err(Error::Request("the question is empty".to_owned()));
        }
        let all = passages.iter().enumerate().flat_map(|(source, passage)| {
            passage
                .sentences()
                .iter()
                .zip(passage.places())
                .map(move |(text, place)| (source, text, place))
        });
        let all: Vec<_> = all.collect();
        // As one document, so that scores compare across the passages.
        let joined =
            Document::from_sentences("the passages", &Vec::from_iter(all.iter().map(|it| it.1)))?;
        let request = Request { aspects: vec![Aspect::query(question)], ..Request::default() };
        let scores = self.summarize(joined, &request)?.summaries.remove(0).scores;
        let (mut left, mut seen, mut chosen) =
            (budget, std::collections::HashSet::new(), ranking(&scores));
        chosen.retain(|&at| {
            let cost = words::count(all[at].1);
            let is_kept = (1..=left).contains(&cost) && seen.insert(all[at].1);
            left -= if is_kept { cost } else { 0 };
            is_kept
        });
        chosen.sort_unstable();
        let kept = |at: usize| {
            let (source, text, place) = all[at];
            Kept {
                text: text.clone(),
                source,
                start: place.start,
                end: place.end,
                score: scores[at],
            }
        };
        Ok(chosen.into_iter().map(kept).collect())
    }
}
