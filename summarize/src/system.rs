//! The scorers as an enum, for programs written before there was a [`Scorer`] trait.

use aspectnews_model::{Backend, Document, Extractor, ModelFiles};

use crate::scorers::rules;
use crate::{Blend, BlendModel, Result, Scorer, Semantic};

/// One of the first six scorers. [`Scorer`] covers these and all later ones.
#[non_exhaustive]
pub enum System {
    /// Earlier sentences first.
    Lead,
    /// Sentences with more words first.
    Longest,
    /// Sentences that hold more of the keywords first.
    Keyword,
    /// Sentences closest in meaning to the keywords first. Needs no training.
    Semantic(Box<Semantic>),
    /// A fine-tuned model.
    Extractor(Box<Extractor>),
    /// `aosumm-plus`, or a model that was adapted to an aspect.
    Blend(Box<Blend>),
}

impl System {
    /// A model that `train` or `adapt` wrote.
    pub fn load(files: ModelFiles, backend: &Backend) -> Result<Self> {
        Ok(match BlendModel::of(&files)? {
            Some(_) => Self::Blend(Box::new(Blend::load(files, backend)?)),
            None => Self::Extractor(Box::new(Extractor::load(files, backend)?)),
        })
    }

    /// As [`Scorer::score`], with the sentences' scores alone.
    pub fn scores(&self, documents: &[Document<'_>]) -> Result<Vec<Vec<f64>>> {
        let scorer: &dyn Scorer = match self {
            Self::Lead => &rules::LEAD,
            Self::Longest => &rules::LONGEST,
            Self::Keyword => &rules::KEYWORD,
            Self::Semantic(semantic) => &**semantic,
            Self::Extractor(extractor) => &**extractor,
            Self::Blend(blend) => &**blend,
        };
        Ok(scorer.score(documents)?.into_iter().map(|scores| scores.by_sentence).collect())
    }
}
