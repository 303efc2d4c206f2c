//! Scoring systems on questions whose answers people have marked.
//!
//! A [`LabelledSet`] gives an [`Outcome`] for each of its requests, from any model or from a
//! simulated teacher. [`figures`] measures those, and [`fit`] finds the weights of `ask`.

mod figures;
mod fit;
mod softmax;
mod taught;

use aspectnews_text::select::ranking;

pub use self::figures::{Estimate, Figure, MEAN, Measure, figures};
pub use self::fit::fit;
pub use self::taught::taught;
use crate::scorers::ask::probability;
use crate::{Asking, Aspect, Document, Result, Scores, Summarizer, structure};

/// Documents to score together.
const AT_ONCE: usize = 32;

#[derive(Clone, Debug)]
pub struct LabelledSet {
    pub name: String,
    pub documents: Vec<LabelledDocument>,
}

#[derive(Clone, Debug)]
pub struct LabelledDocument {
    pub document: Document,
    pub requests: Vec<LabelledRequest>,
}

#[derive(Clone, Debug)]
pub struct LabelledRequest {
    /// Its name is the same wherever the same thing is asked.
    pub aspect: Aspect,
    /// The positions of the sentences that answer it; none where the document is silent.
    pub gold: Vec<usize>,
}

/// What a system made of one request.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// Positions, best first.
    pub ranking: Vec<usize>,
    /// Whether it says that the document is silent.
    pub is_blank: bool,
    pub confidence: Option<f64>,
}

/// A system's name, and its outcomes on each set.
pub type System = (String, Vec<Vec<Outcome>>);

impl Outcome {
    fn of_log_odds(scores: &[f64], asking: Asking) -> Self {
        let ranking = ranking(scores);
        let confidence = ranking.first().map_or(0.0, |&at| probability(scores[at]));
        Self { ranking, is_blank: confidence < asking.min_confidence, confidence: Some(confidence) }
    }
}

impl LabelledSet {
    /// Every request with its document. Outcomes come in this order.
    pub fn requests(&self) -> impl Iterator<Item = (&Document, &LabelledRequest)> {
        requests(&self.documents)
    }

    /// A model with no confidence counts as blank where it notes that nothing is on the aspect.
    pub fn answered_by(&self, summarizer: &Summarizer, asking: Asking) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for some in self.documents.chunks(AT_ONCE) {
            let lines = lines(some);
            let scores = summarizer.scorer().score(&asked(some, &lines))?;
            for ((document, _), scores) in requests(some).zip(scores) {
                let Scores { mut by_sentence, off_aspect, taught, .. } = scores;
                structure::apply(document, &mut by_sentence, &taught, true);
                outcomes.push(match summarizer.ask() {
                    Ok(_) => Outcome::of_log_odds(&by_sentence, asking),
                    Err(_) => Outcome {
                        ranking: ranking(&by_sentence),
                        is_blank: off_aspect,
                        confidence: None,
                    },
                });
            }
        }
        summarizer.flush_vectors().map(|()| outcomes)
    }
}

fn requests(documents: &[LabelledDocument]) -> impl Iterator<Item = (&Document, &LabelledRequest)> {
    documents.iter().flat_map(|it| it.requests.iter().map(|request| (&it.document, request)))
}

fn lines(documents: &[LabelledDocument]) -> Vec<Vec<String>> {
    documents.iter().map(|it| it.document.lines().cloned().collect()).collect()
}

/// Each request as a scorer takes it.
fn asked<'a>(
    documents: &'a [LabelledDocument],
    lines: &'a [Vec<String>],
) -> Vec<aspectnews_model::Document<'a>> {
    let asked = documents.iter().zip(lines).flat_map(|(it, sentences)| {
        it.requests
            .iter()
            .map(|it| aspectnews_model::Document { keywords: &it.aspect.keywords, sentences })
    });
    asked.collect()
}
