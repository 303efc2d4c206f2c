//! `aosumm-plus`: a frozen encoder's signals, added up by weight.
//!
//! Fine-tuning on a few thousand articles teaches a model what is salient and lets it ignore its
//! keywords. So here only salience is learned, and the keywords have signals of their own.

mod adapt;
mod format1;
mod ridge;
mod weights;

use std::collections::BTreeSet;
use std::sync::Arc;

use aspectnews_model::{Backend, Document, Embedder, ModelFiles};
use serde::{Deserialize, Serialize};

use self::adapt::Correction;
pub use self::adapt::{Adapted, CrossValidation, Labelled};
use self::weights::CUE_SIGNALS;
pub use self::weights::{BlendWeights, CUES, Cues};
use crate::encoder::SentenceEncoder;
use crate::signals::{Evidence, Weights};
use crate::{Aspect, Error, Result, Scorer, Scores};

/// The key of the [`BlendModel`] in our section of `config.json`.
const KIND: &str = "blend";

/// All of a [`Blend`] but its encoder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BlendModel {
    weights: BlendWeights,
    /// The weights of the signals that add up to the signal `salience`.
    #[serde(deserialize_with = "format1::salience")]
    salience: Weights,
    #[serde(default, deserialize_with = "format1::correction")]
    correction: Option<Correction>,
}

impl BlendModel {
    pub fn new(weights: BlendWeights, salience: Cues) -> Self {
        Self { weights, salience: Weights::new(&CUE_SIGNALS, &salience), correction: None }
    }

    /// `None` where `files` hold a bare encoder, or a fine-tuned one.
    pub fn of(files: &ModelFiles) -> Result<Option<Self>> {
        let Some(section) = files.section(KIND)? else { return Ok(None) };
        let unusable = |error| Error::file(files.name(), format!("config.json: {error}"));
        Self::deserialize(section).map(Some).map_err(unusable)
    }

    /// The files of a model folder that holds this model and `encoder`.
    pub fn save(&self, encoder: ModelFiles) -> Result<ModelFiles> {
        Ok(encoder.with_whole_section(serde_json::json!({ "format": 2, KIND: self }))?)
    }

    /// The aspect that it was adapted to.
    pub fn aspect(&self) -> Option<Aspect> {
        self.correction.as_ref().map(Correction::aspect)
    }

    /// Whether the adaptation applies to `keywords`: its own, in any order and case, or none.
    pub fn is_adapted_to(&self, keywords: &[String]) -> bool {
        self.correction_for(keywords).is_some()
    }

    fn correction_for(&self, keywords: &[String]) -> Option<&Correction> {
        let set = |keywords: &[String]| {
            keywords.iter().map(|keyword| keyword.trim().to_lowercase()).collect::<BTreeSet<_>>()
        };
        let applies =
            |own: &&Correction| keywords.is_empty() || set(keywords) == set(&own.keywords);
        self.correction.as_ref().filter(applies)
    }

    fn scores(&self, evidence: Evidence<'_>) -> Vec<f64> {
        let evidence = Evidence { salience: &self.salience, ..evidence };
        match self.correction_for(evidence.keywords) {
            Some(correction) => correction.scores(&self.weights, evidence),
            None if evidence.keywords.is_empty() => self.salience.scores(evidence),
            None => self.weights.by_signal().scores(evidence),
        }
    }
}

/// Scores sentences by their nearness to the keywords and their learned salience.
#[derive(Clone)]
pub struct Blend {
    encoder: Arc<SentenceEncoder>,
    model: BlendModel,
}

impl Blend {
    /// The encoder that the default weights were chosen for.
    pub const MODEL: &str = "sentence-transformers/all-MiniLM-L12-v2";

    /// `files` are a folder that [`BlendModel::save`] made, or a bare encoder, which gets the
    /// default weights and no salience.
    pub fn load(files: ModelFiles, backend: &Backend) -> Result<Self> {
        if files.section("head")?.is_some() {
            let problem = "it is a fine-tuned extractor\n  give aosumm-plus, or a sentence encoder";
            return Err(Error::file(files.name(), problem));
        }
        let model = BlendModel::of(&files)?.unwrap_or_default();
        let width = files.config()?.sentence_width();
        if let Some(found) = model.correction.as_ref().map(|it| it.embedding.len())
            && found != width
        {
            let problem = format!("config.json has {found} weights for an embedding of {width}");
            return Err(Error::file(files.name(), problem));
        }
        Ok(Self {
            encoder: Arc::new(SentenceEncoder(Embedder::load(files, None, backend)?)),
            model,
        })
    }

    pub fn model(&self) -> &BlendModel {
        &self.model
    }

    /// What salience is learned from, for each sentence.
    pub fn cues(&self, sentences: &[String]) -> Result<Vec<Cues>> {
        let document = Document { keywords: &[], sentences };
        let cues = self.encoder.map(&[document], |it| CUE_SIGNALS.map(|cue| cue.of(it)))?.remove(0);
        Ok((0..sentences.len()).map(|at| cues.each_ref().map(|cue| cue[at])).collect())
    }
}

impl Scorer for Blend {
    fn score(&self, documents: &[Document<'_>]) -> Result<Vec<Scores>> {
        // An adapted model reads for the keywords that it was adapted to, as they were spelled then.
        let mut documents: Vec<Document<'_>> = documents.to_vec();
        for document in &mut documents {
            if let Some(correction) = self.model.correction_for(document.keywords) {
                document.keywords = &correction.keywords;
            }
        }
        self.encoder.map(&documents, |evidence| self.model.scores(evidence).into())
    }
}
