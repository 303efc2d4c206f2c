//! The ways to score a document's sentences. Commands, SQL and the stage `predict` all load them here.

pub(crate) mod ask;
pub(crate) mod blend;
mod extractor;
pub(crate) mod rules;
pub(crate) mod semantic;

use std::sync::Arc;

use aspectnews_model::{Document, Extractor, ModelFiles};

use self::ask::Ask;
use crate::language::knows_only_english;
use crate::{AskModel, Blend, BlendModel, Result, Semantic, Settings};

pub trait Scorer: Send + Sync {
    /// Scores each document's sentences for its keywords.
    ///
    /// Put documents that differ only in keywords side by side, so that they are encoded once.
    fn score(&self, documents: &[Document<'_>]) -> Result<Vec<Scores>>;
}

/// What a [`Scorer`] makes of one document.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// Higher is better, on the scorer's own scale.
    pub by_sentence: Vec<f64>,
    /// Whether the scorer can tell that no sentence is on the aspect.
    pub off_aspect: bool,
    /// How close the whole document is to the keywords. Only [`Semantic`] measures it.
    pub(crate) relevance: Option<f64>,
    /// The part of each score that comes from teaching, if any does.
    pub(crate) taught: Vec<f64>,
    /// Whether the document did not have to be encoded.
    pub(crate) is_reused: bool,
}

impl From<Vec<f64>> for Scores {
    fn from(by_sentence: Vec<f64>) -> Self {
        Self {
            by_sentence,
            off_aspect: false,
            relevance: None,
            taught: Vec::new(),
            is_reused: false,
        }
    }
}

/// Which scorer to load.
#[derive(Default)]
#[non_exhaustive]
pub enum Model {
    #[default]
    Semantic,
    Lead,
    Longest,
    Keyword,
    /// A model that `aspectnews run train` or `aspectnews adapt` wrote.
    Trained(ModelFiles),
    Bm25,
    /// The scorer for questions, untaught or as `aspectnews teach` wrote it.
    Ask(Box<AskModel>),
}

/// A model with its names. The usual name comes first.
type Named = (&'static [&'static str], fn() -> Model);

/// The models that need no training.
const UNTRAINED: [Named; 6] = [
    (&["semantic"], || Model::Semantic),
    (&["ask"], || Model::Ask(Box::default())),
    (&["lead", "lead3"], || Model::Lead),
    (&["longest", "longest3"], || Model::Longest),
    (&["keyword"], || Model::Keyword),
    (&["bm25"], || Model::Bm25),
];

pub(crate) struct Loaded {
    pub scorer: Arc<dyn Scorer>,
    /// The scorer's name, or its model's digest.
    pub identity: String,
    /// The scorer again, where it is also what ranks by topic and finds repeats.
    pub semantic: Option<Arc<Semantic>>,
    /// The scorer again, where its scores are log-odds and it can be taught.
    pub ask: Option<Arc<Ask>>,
    pub is_english: bool,
}

impl Model {
    /// The system called `name`, if it needs no training.
    pub fn untrained(name: &str) -> Option<Self> {
        UNTRAINED.into_iter().find(|(names, _)| names.contains(&name)).map(|(_, model)| model())
    }

    /// The usual name of each system that needs no training.
    #[doc(hidden)]
    pub fn untrained_names() -> Vec<&'static str> {
        UNTRAINED.into_iter().map(|(names, _)| names[0]).collect()
    }

    /// For `ask`, with another encoder or reranker where one is named; the reranker `none` is none.
    /// Other models take their encoder from the [`Settings`].
    pub fn with_encoders(self, encoder: Option<&str>, reranker: Option<&str>) -> Self {
        let Self::Ask(ask) = self else { return self };
        let ask = encoder.into_iter().fold(*ask, AskModel::with_encoder);
        let reranker = reranker.map(|name| Some(name).filter(|it| *it != "none"));
        Self::Ask(Box::new(reranker.into_iter().fold(ask, AskModel::with_reranker)))
    }

    pub(crate) fn load(self, settings: &Settings) -> Result<Loaded> {
        let is_english = matches!(&self, Self::Trained(files) if knows_only_english(files));
        let (identity, scorer): (_, Arc<dyn Scorer>) = match self {
            Self::Lead => ("lead".to_owned(), Arc::new(rules::LEAD)),
            Self::Longest => ("longest".to_owned(), Arc::new(rules::LONGEST)),
            Self::Keyword => ("keyword".to_owned(), Arc::new(rules::KEYWORD)),
            Self::Bm25 => ("bm25".to_owned(), Arc::new(rules::BM25)),
            Self::Ask(model) => {
                let ask = Arc::new(Ask::load(*model, &settings.encoder, &settings.backend)?);
                let (identity, is_english) = (ask.identity.clone(), ask.is_english);
                return Ok(Loaded {
                    scorer: ask.clone(),
                    identity,
                    semantic: None,
                    ask: Some(ask),
                    is_english,
                });
            }
            Self::Semantic => {
                let files = ModelFiles::fetch(&settings.encoder)?;
                let (identity, is_english) = (files.digest(), knows_only_english(&files));
                let semantic = settings.semantic(files)?;
                return Ok(Loaded {
                    scorer: semantic.clone(),
                    identity,
                    semantic: Some(semantic),
                    ask: None,
                    is_english,
                });
            }
            Self::Trained(files) if BlendModel::of(&files)?.is_some() => {
                (files.digest(), Arc::new(Blend::load(files, &settings.backend)?))
            }
            Self::Trained(files) => {
                (files.digest(), Arc::new(Extractor::load(files, &settings.backend)?))
            }
        };
        Ok(Loaded { scorer, identity, semantic: None, ask: None, is_english })
    }
}
