//! One answer of a teacher, with enough of its document to outlast a change to it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Verdict {
    /// The sentence answers the question.
    Yes,
    No,
    /// Nothing in the document does.
    Silent,
    /// Takes back the same teacher's verdict on the sentence, or on the document.
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Judgment {
    pub question: String,
    pub verdict: Verdict,
    pub document: String,
    /// Of the document's sentences.
    pub digest: String,
    /// `None` for a verdict on the whole document, whose three texts are empty.
    pub position: Option<usize>,
    pub before: String,
    pub text: String,
    pub after: String,
    /// The chance that the pupil gave the sentence, or the document's best, when it asked.
    pub confidence: f64,
    /// The language model that judged; `None` for a person, whose verdict outranks any model's.
    pub model: Option<String>,
}

impl Judgment {
    /// The same for two judgments of which the later replaces the earlier.
    pub fn subject(&self) -> (&str, &str, Option<usize>, bool) {
        (&self.document, &self.digest, self.position, self.model.is_some())
    }

    /// Whether `id` names its document. A file's id is its path, with or without a leading `./`.
    pub fn is_about(&self, id: &str) -> bool {
        self.document.trim_start_matches("./") == id.trim_start_matches("./")
    }
}
