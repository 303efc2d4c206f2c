//! A loaded system, and what it makes of documents.

use std::sync::{Arc, OnceLock};

use aspectnews_model::{Backend, Embedder, ModelFiles};
use serde::{Deserialize, Serialize};

use crate::novelty::Known;
use crate::scorers::Loaded;
use crate::scorers::ask::{Ask, probability};
use crate::selection::select;
use crate::{
    AskModel, Document, Error, Model, Note, Portion, Readers, Request, Result, Scorer, Semantic,
    SemanticWeights, Summarized, Summary, VectorCache, language, structure,
};

/// How to load a [`Summarizer`].
#[derive(Clone, Debug)]
pub struct Settings {
    /// The sentence encoder, by its name on the hub or its folder. It serves the `semantic` system,
    /// and with any system it ranks by topic and finds repeats.
    pub encoder: String,
    pub weights: SemanticWeights,
    pub backend: Backend,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            encoder: Semantic::MODEL.to_owned(),
            weights: SemanticWeights::default(),
            backend: Backend::fastest_for_inference(),
        }
    }
}

impl Settings {
    pub(crate) fn semantic(&self, files: ModelFiles) -> Result<Arc<Semantic>> {
        let embedder = Embedder::load(files, None, &self.backend)?;
        Ok(Arc::new(Semantic::new(embedder, self.weights.clone())))
    }
}

/// A model's scores for one document, from which a summary of any length can be selected.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub(crate) relevance: Option<f64>,
    /// By aspect, then by each of [`Document::lines`].
    pub(crate) scores: Vec<Vec<f64>>,
    pub(crate) off_aspect: Vec<bool>,
    /// The part of each score that comes from teaching; empty where none does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) taught: Vec<Vec<f64>>,
    /// Whether it was made without encoding the document.
    #[serde(skip)]
    pub(crate) is_reused: bool,
}

impl Reading {
    /// With a score for each sentence, which follows the document's structure.
    pub(crate) fn structured(mut self, document: &Document, request: &Request) -> Self {
        let mut taught = std::mem::take(&mut self.taught).into_iter();
        for (scores, aspect) in self.scores.iter_mut().zip(request.aspects_of(document)) {
            let taught = taught.next().unwrap_or_default();
            structure::apply(document, scores, &taught, !aspect.keywords.is_empty());
        }
        self
    }
}

/// Summarizes documents. Load one and keep it: it can be shared between threads.
pub struct Summarizer {
    loaded: Loaded,
    settings: Settings,
    /// Beside any other scorer, this is loaded if a request has a topic or leaves out repeats.
    semantic: OnceLock<Arc<Semantic>>,
    readers: Option<Box<dyn Readers>>,
}

impl Summarizer {
    /// The `semantic` system. Its encoder, 90 MB, is downloaded the first time.
    pub fn new() -> Result<Self> {
        Self::load(Model::Semantic, Settings::default())
    }

    pub fn load(model: Model, settings: Settings) -> Result<Self> {
        if !(0.0..=1.0).contains(&settings.weights.focus) {
            return Err(Error::Request("focus runs from 0 to 1".to_owned()));
        }
        let loaded = model.load(&settings)?;
        Ok(Self { loaded, settings, semantic: OnceLock::new(), readers: None })
    }

    /// Has `readers` run the model on documents. Sentences are still selected here.
    pub fn with_readers(self, readers: Box<dyn Readers>) -> Self {
        Self { readers: Some(readers), ..self }
    }

    /// The system's name, or its model's digest.
    pub fn identity(&self) -> &str {
        &self.loaded.identity
    }

    /// What gives the bare scores, from which no summary is selected yet.
    pub fn scorer(&self) -> Arc<dyn Scorer> {
        Arc::clone(&self.loaded.scorer)
    }

    /// How many threads, here or on other machines, can read documents at once.
    pub(crate) fn parallelism(&self) -> usize {
        self.readers.as_ref().map_or_else(rayon::current_num_threads, |readers| readers.portions())
    }

    /// Summarizes one document. For many, and for triage, see [`Batch`](crate::Batch).
    pub fn summarize(&self, document: Document, request: &Request) -> Result<Summarized> {
        request.check()?;
        let reading = self.read(&[&document], request)?.remove(0).structured(&document, request);
        self.finish(document, reading, request, &Known::of(self, &request.already_read)?)
    }

    /// Names everything but the document that a [`Reading`] depends on. A [`Cache`](crate::Cache)
    /// holds the readings of one scope.
    pub fn scope(&self, request: &Request) -> String {
        let Settings { encoder, weights, backend } = &self.settings;
        let keywords: Vec<_> = request.aspects.iter().map(|aspect| &aspect.keywords).collect();
        let about = request.triage.as_ref().map(|triage| &triage.about);
        let system =
            (env!("CARGO_PKG_VERSION"), self.identity(), encoder, weights, format!("{backend:?}"));
        // Beside another model, the encoder that ranks by topic is not in the identity.
        let ranker = about.filter(|_| self.loaded.semantic.is_none());
        match ranker.and_then(|_| ModelFiles::fetch(encoder).ok()) {
            Some(files) => digest(&(system, keywords, about, files.digest())),
            None => digest(&(system, keywords, about)),
        }
    }

    /// Names what documents' sentence vectors depend on. `None` unless the model can answer a new
    /// question from those, as `ask` can.
    pub fn vector_scope(&self) -> Option<&str> {
        self.loaded.ask.as_ref().map(|ask| ask.vectors.scope.as_str())
    }

    /// Has such a model look for vectors in `cache`, and add those that it computes.
    pub fn keep_vectors_in(&self, cache: Box<dyn VectorCache>) {
        if let Some(ask) = &self.loaded.ask {
            *ask.vectors.cache() = Some(cache);
        }
    }

    /// The model `ask` as it was loaded, with the name of its encoder.
    pub fn ask_model(&self) -> Result<&AskModel> {
        Ok(&self.ask()?.model)
    }

    pub(crate) fn flush_vectors(&self) -> Result<()> {
        self.loaded.ask.as_ref().map_or(Ok(()), |ask| ask.vectors.flush())
    }

    pub(crate) fn ask(&self) -> Result<&Arc<Ask>> {
        let problem = "this model gives no confidence and cannot be taught\n  use ask, or a folder that `aspectnews teach` wrote";
        self.loaded.ask.as_ref().ok_or_else(|| Error::Request(problem.to_owned()))
    }

    pub(crate) fn semantic(&self) -> Result<&Semantic> {
        if let Some(semantic) = self.loaded.semantic.as_ref().or(self.semantic.get()) {
            return Ok(semantic);
        }
        let semantic = self.settings.semantic(ModelFiles::fetch(&self.settings.encoder)?)?;
        Ok(self.semantic.get_or_init(|| semantic))
    }

    pub(crate) fn read(&self, documents: &[&Document], request: &Request) -> Result<Vec<Reading>> {
        let whole = Portion::of(documents, request);
        match &self.readers {
            Some(readers) if !documents.is_empty() => {
                Ok(readers.read(whole.split(readers.portions()))?.concat())
            }
            _ => self.read_portion(&whole),
        }
    }

    /// What each of the [`Readers`] does: a reading of each document, made on this machine.
    pub fn read_portion(&self, portion: &Portion) -> Result<Vec<Reading>> {
        let Portion { texts, topic } = portion;
        // `semantic` reads the topic as one more aspect, so that a document is encoded once.
        let is_an_aspect = !topic.is_empty() && self.loaded.semantic.is_some();
        let documents = texts.iter().flat_map(|text| {
            text.aspects.iter().chain(is_an_aspect.then_some(topic)).map(|it| text.asked_for(it))
        });
        let mut scores = self.loaded.scorer.score(&documents.collect::<Vec<_>>())?.into_iter();
        let mut on_topic = Vec::new().into_iter();
        if !topic.is_empty() && !is_an_aspect {
            let documents: Vec<_> = texts.iter().map(|text| text.asked_for(topic)).collect();
            on_topic = self.semantic()?.score(&documents)?.into_iter();
        }
        let readings = texts.iter().map(|text| {
            let own: Vec<_> = scores.by_ref().take(text.aspects.len()).collect();
            let is_taught = own.iter().any(|it| !it.taught.is_empty());
            let on_topic = if is_an_aspect { scores.next() } else { on_topic.next() };
            Reading {
                relevance: on_topic.and_then(|it| it.relevance),
                off_aspect: own.iter().map(|it| it.off_aspect).collect(),
                taught: own.iter().filter(|_| is_taught).map(|it| it.taught.clone()).collect(),
                is_reused: own.iter().all(|it| it.is_reused),
                scores: own.into_iter().map(|it| it.by_sentence).collect(),
            }
        });
        Ok(readings.collect())
    }

    /// Selects each aspect's sentences.
    pub(crate) fn finish(
        &self,
        document: Document,
        reading: Reading,
        request: &Request,
        known: &Known,
    ) -> Result<Summarized> {
        let mut summaries = Vec::new();
        let aspects = request.aspects_of(&document).into_iter();
        let is_foreign = self.loaded.is_english && language::is_foreign(document.sentences());
        for ((aspect, scores), off_aspect) in aspects.zip(reading.scores).zip(reading.off_aspect) {
            let (selected, note) = select(self, &document, &scores, request, known)?;
            let doubt = match (is_foreign, &self.loaded.ask) {
                (true, Some(_)) => Some(Note::WordingOnly),
                (true, None) => Some(Note::OtherLanguage),
                (false, _) => off_aspect.then_some(Note::OffAspect),
            };
            let is_vital = selected.is_empty() || note == Some(Note::BestTooLong);
            let note = doubt.filter(|_| !is_vital).or(note);
            let best = selected.iter().map(|&at| scores[at]).fold(f64::MIN, f64::max);
            let confidence = self.loaded.ask.is_some().then(|| probability(best));
            summaries.push(Summary { aspect: aspect.name, scores, selected, note, confidence });
        }
        Ok(Summarized { document, relevance: reading.relevance, summaries })
    }
}

/// 128 bits in hexadecimal.
pub(crate) fn digest(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("text and numbers serialise");
    blake3::hash(&json).to_hex()[..32].to_owned()
}
