//! A model of `ask` as it is saved: one small file, which names its encoder.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Lesson, Recipes, question_key};
use crate::{Error, Result};

/// The newest version of the file's format.
const FORMAT: u64 = 1;

/// The weights of `ask`, and what has been taught for some questions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AskModel {
    format: u64,
    /// `None` until it is loaded, when it takes the encoder of the [`Settings`](crate::Settings).
    pub(super) encoder: Option<Encoder>,
    pub(super) reranker: Option<String>,
    pub(crate) weights: Recipes,
    pub(super) lessons: Vec<Lesson>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Encoder {
    pub name: String,
    digest: String,
}

impl Default for AskModel {
    /// Untaught, with the built-in weights.
    fn default() -> Self {
        let weights = serde_json::from_str(include_str!("weights.json")).expect("a test reads it");
        let reranker = Some(Self::RERANKER.to_owned());
        Self { format: FORMAT, encoder: None, reranker, weights, lessons: Vec::new() }
    }
}

impl AskModel {
    /// The one file of its folder.
    pub const FILE: &str = "ask.json";
    /// The cross-encoder that the built-in weights were fitted with.
    pub const RERANKER: &str = "cross-encoder/ms-marco-MiniLM-L6-v2";

    /// With another cross-encoder, by its name on the hub or its folder, or with none.
    pub fn with_reranker(self, reranker: Option<&str>) -> Self {
        Self { reranker: reranker.map(lasting_name), ..self }
    }

    /// With the encoder under another name. A taught model takes only the one that it was taught with.
    pub fn with_encoder(self, name: &str) -> Self {
        let digest = self.encoder.map(|it| it.digest).unwrap_or_default();
        Self { encoder: Some(Encoder { name: name.to_owned(), digest }), ..self }
    }

    /// Reads the content of [`AskModel::FILE`]. `name` is for messages.
    pub fn parse(name: &str, json: &[u8]) -> Result<Self> {
        let unusable = |error| Error::file(name, format!("{} is damaged: {error}", Self::FILE));
        let value: serde_json::Value = serde_json::from_slice(json).map_err(unusable)?;
        match value["format"].as_u64() {
            Some(found) if found > FORMAT => {
                Err(Error::file(name, format!("its format, {found}, needs a newer aspectnews")))
            }
            _ => serde_json::from_value(value).map_err(unusable),
        }
    }

    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec_pretty(self).expect("text and numbers serialise")
    }

    /// The questions that it was taught, as they were given.
    pub fn questions(&self) -> impl Iterator<Item = &str> {
        self.lessons.iter().map(|lesson| lesson.question.as_str())
    }

    /// How many answers it learned `question` from.
    pub fn answers(&self, question: &str) -> usize {
        self.lesson(question).map_or(0, |lesson| lesson.answers)
    }

    pub(crate) fn lesson(&self, question: &str) -> Option<&Lesson> {
        self.place_of(question).map(|at| &self.lessons[at])
    }

    /// Replaces what it knew of the lesson's question.
    pub(crate) fn learn(&mut self, lesson: Lesson) {
        match self.place_of(&lesson.question) {
            Some(at) => self.lessons[at] = lesson,
            None => self.lessons.push(lesson),
        }
    }

    /// Takes what `other` knows of every question but `own`. It returns those questions, or `None`
    /// where there are some and they were taught with other weights or models, and so cannot be taken.
    pub fn take_from(&mut self, other: &Self, own: &[&str]) -> Option<Vec<String>> {
        let is_own = |lesson: &&Lesson| {
            own.iter().any(|it| question_key(it) == question_key(&lesson.question))
        };
        let lessons: Vec<_> = other.lessons.iter().filter(|lesson| !is_own(lesson)).collect();
        let digest = |model: &Self| model.encoder.as_ref().map(|it| it.digest.clone());
        let fits = (digest(self), &self.reranker, &self.weights)
            == (digest(other), &other.reranker, &other.weights);
        (fits || lessons.is_empty()).then(|| {
            lessons.iter().for_each(|lesson| self.learn((*lesson).clone()));
            lessons.iter().map(|lesson| lesson.question.clone()).collect()
        })
    }

    /// With other weights, which what was taught would not fit.
    pub(crate) fn refitted(&self, weights: Recipes) -> Self {
        Self { weights, lessons: Vec::new(), ..self.clone() }
    }

    fn place_of(&self, question: &str) -> Option<usize> {
        let key = question_key(question);
        self.questions().position(|own| question_key(own) == key)
    }

    /// Ties it to the encoder that was loaded. Lessons mean nothing to any other.
    pub(super) fn bind(&mut self, name: &str, digest: &str, width: usize) -> Result<()> {
        let fits = |it: &Lesson| it.embedding.len() == width && it.neighbours.len() == width;
        let is_same = self.encoder.as_ref().is_some_and(|own| own.digest == digest);
        if !self.lessons.iter().all(|lesson| lesson.answers == 0 || (is_same && fits(lesson))) {
            let problem = "it is not the encoder that the model was taught with\n  teach into a new folder; the answers in the store are reused";
            return Err(Error::file(name, problem));
        }
        self.encoder = Some(Encoder { name: lasting_name(name), digest: digest.to_owned() });
        Ok(())
    }
}

/// A folder's name that holds from any working folder; a name on the hub as it is.
fn lasting_name(model: &str) -> String {
    let folder = Path::new(model).canonicalize().ok().filter(|path| path.is_dir());
    folder.map_or_else(|| model.to_owned(), |path| path.display().to_string())
}
