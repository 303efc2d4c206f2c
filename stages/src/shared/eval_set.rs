//! The evaluation tables, gathered by article.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use aspectnews_pipeline::{Inputs, Step, StepId};
use aspectnews_schemas::{Annotation, EvalSentence, ReferenceSummary};
use serde::Serialize;

pub(crate) struct EvalArticle {
    pub dataset: String,
    pub domain: String,
    pub article_id: String,
    pub subset: String,
    pub sentences: Vec<String>,
    /// For each aspect that has any, the kept annotations' ratings of each sentence.
    pub ratings: BTreeMap<String, Vec<Vec<u8>>>,
    /// For each aspect that has any, the written summaries.
    pub references: BTreeMap<String, Vec<String>>,
}

/// What a set's summaries are scored against.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Gold {
    Ratings,
    References,
}

impl Gold {
    /// Has `step` read the set that `source` writes.
    pub fn read_by(self, step: Step, source: &StepId) -> Step {
        let step = step.reads::<EvalSentence>(source);
        match self {
            Self::Ratings => step.reads::<Annotation>(source),
            Self::References => step.reads::<ReferenceSummary>(source),
        }
    }

    pub fn articles(self, inputs: &Inputs) -> Result<Vec<EvalArticle>> {
        match self {
            Self::Ratings => rated_articles(inputs),
            Self::References => with_references(articles(inputs)?, inputs),
        }
    }
}

/// The articles of `eval_sentences`, without their ratings.
pub(crate) fn articles(inputs: &Inputs) -> Result<Vec<EvalArticle>> {
    let mut articles: Vec<EvalArticle> = Vec::new();
    for EvalSentence { dataset, domain, article_id, subset, position, text } in inputs.all()? {
        match articles.last_mut() {
            Some(article) if position > 0 => article.sentences.push(text),
            _ => articles.push(EvalArticle {
                dataset,
                domain,
                article_id,
                subset,
                sentences: vec![text],
                ratings: BTreeMap::new(),
                references: BTreeMap::new(),
            }),
        }
    }
    Ok(articles)
}

/// The same, with `annotations`.
pub(crate) fn rated_articles(inputs: &Inputs) -> Result<Vec<EvalArticle>> {
    let mut ratings: HashMap<_, BTreeMap<String, Vec<Vec<u8>>>> = HashMap::new();
    for row in inputs.all::<Annotation>()?.into_iter().filter(|row| row.kept) {
        let annotators = ratings
            .entry((row.dataset, row.article_id))
            .or_default()
            .entry(row.aspect)
            .or_default();
        match annotators.last_mut() {
            Some(annotator) if row.position > 0 => annotator.push(row.rating as u8),
            _ => annotators.push(vec![row.rating as u8]),
        }
    }
    let mut articles = articles(inputs)?;
    for article in &mut articles {
        article.ratings = ratings
            .remove(&(article.dataset.clone(), article.article_id.clone()))
            .unwrap_or_default();
    }
    Ok(articles)
}

/// Adds `reference_summaries`.
pub(crate) fn with_references(
    mut articles: Vec<EvalArticle>,
    inputs: &Inputs,
) -> Result<Vec<EvalArticle>> {
    let mut references: HashMap<_, BTreeMap<String, Vec<String>>> = HashMap::new();
    for ReferenceSummary { dataset, article_id, aspect, text, .. } in inputs.all()? {
        references.entry((dataset, article_id)).or_default().entry(aspect).or_default().push(text);
    }
    for article in &mut articles {
        let key = (article.dataset.clone(), article.article_id.clone());
        article.references = references.remove(&key).unwrap_or_default();
    }
    Ok(articles)
}

impl EvalArticle {
    /// The aspects that it can be scored on.
    pub fn aspects(&self) -> impl Iterator<Item = &String> {
        self.ratings.keys().chain(self.references.keys())
    }

    /// The sentences at `positions`, in that order, joined by spaces.
    pub fn text_of<'a>(&self, positions: impl Iterator<Item = &'a usize>) -> String {
        positions.map(|position| self.sentences[*position].as_str()).collect::<Vec<_>>().join(" ")
    }
}
