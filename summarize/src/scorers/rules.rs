//! Scorers that need no model.

use aspectnews_model::Document;
use aspectnews_text::select;

use crate::{Result, Scorer, Scores};

pub(crate) struct Rule(fn(&Document<'_>) -> Scores);

pub(crate) const LEAD: Rule = Rule(|document| select::lead(document.sentences.len()).into());
pub(crate) const LONGEST: Rule = Rule(|document| select::longest(document.sentences).into());
pub(crate) const KEYWORD: Rule = Rule(|Document { keywords, sentences }| {
    let counts = select::keyword(sentences, keywords);
    let off_aspect = !keywords.is_empty() && counts.iter().all(|count| *count == 0.0);
    Scores { off_aspect, ..counts.into() }
});

impl Scorer for Rule {
    fn score(&self, documents: &[Document<'_>]) -> Result<Vec<Scores>> {
        Ok(documents.iter().map(self.0).collect())
    }
}
