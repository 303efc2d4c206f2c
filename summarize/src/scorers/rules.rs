//! Scorers that need no model.

use aspectnews_model::Document;
use aspectnews_text::bm25::{Index, Unit};
use aspectnews_text::select;

use crate::{Result, Scorer, Scores};

pub(crate) struct Rule(fn(&Document<'_>) -> Scores);

pub(crate) const LEAD: Rule = Rule(|document| select::lead(document.sentences.len()).into());
pub(crate) const LONGEST: Rule = Rule(|document| select::longest(document.sentences).into());
pub(crate) const KEYWORD: Rule =
    Rule(|it| by_matches(it, select::keyword(it.sentences, it.keywords)));
pub(crate) const BM25: Rule =
    Rule(|it| by_matches(it, Index::new(it.sentences, Unit::Stems).scores(&it.keywords.join(" "))));

/// Scores that are 0 for a sentence with none of the keywords.
fn by_matches(document: &Document<'_>, scores: Vec<f64>) -> Scores {
    let off_aspect = !document.keywords.is_empty() && scores.iter().all(|score| *score == 0.0);
    Scores { off_aspect, ..scores.into() }
}

impl Scorer for Rule {
    fn score(&self, documents: &[Document<'_>]) -> Result<Vec<Scores>> {
        Ok(documents.iter().map(self.0).collect())
    }
}
