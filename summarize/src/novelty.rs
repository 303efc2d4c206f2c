//! Whether a sentence tells the reader anything new.

use std::collections::HashSet;

use aspectnews_model::Role;
use aspectnews_text::facts::{Facts, wording};

use crate::encoder::dot;
use crate::{Document, Result, Summarizer};

/// From this cosine up, two sentences say the same, if their facts agree.
const SAME: f64 = 0.8;

/// What a sentence says.
pub(crate) struct Statement {
    wording: String,
    vector: Vec<f32>,
    facts: Facts,
}

impl Statement {
    pub fn all(summarizer: &Summarizer, sentences: &[&str]) -> Result<Vec<Self>> {
        let statement = |(sentence, vector): (&&str, _)| Self {
            wording: wording(sentence),
            vector,
            facts: Facts::of(sentence),
        };
        let vectors = summarizer.semantic()?.encoder.encode(Role::Passage, sentences, |_| ())?;
        Ok(sentences.iter().zip(vectors).map(statement).collect())
    }
}

/// What the reader has been told.
#[derive(Default)]
pub(crate) struct Known {
    wordings: HashSet<String>,
    statements: Vec<Statement>,
}

impl Known {
    pub fn of(summarizer: &Summarizer, documents: &[Document]) -> Result<Self> {
        let mut known = Self::default();
        let sentences = documents.iter().flat_map(Document::sentences);
        let sentences: Vec<_> = sentences.map(String::as_str).collect();
        if !sentences.is_empty() {
            Statement::all(summarizer, &sentences)?.into_iter().for_each(|each| known.add(each));
        }
        Ok(known)
    }

    pub fn is_empty(&self) -> bool {
        self.statements.is_empty()
    }

    pub fn add(&mut self, mut statement: Statement) {
        self.wordings.insert(std::mem::take(&mut statement.wording));
        self.statements.push(statement);
    }

    /// Whether these very words are known, which takes no encoding to tell.
    pub fn has_wording(&self, sentence: &str) -> bool {
        !self.is_empty() && self.wordings.contains(&wording(sentence))
    }

    pub fn covers(&self, new: &Statement) -> bool {
        let says_it = |old: &Statement| {
            dot(&old.vector, &new.vector) >= SAME && new.facts.are_among(&old.facts)
        };
        self.wordings.contains(&new.wording) || self.statements.iter().any(says_it)
    }
}
