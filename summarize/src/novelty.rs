//! Whether a sentence tells the reader anything new.

use std::collections::{BTreeSet, HashSet};

use aspectnews_text::words;

use crate::encoder::dot;
use crate::{Document, Result, Summarizer};

/// From this cosine up, two sentences say the same, if their figures agree.
const SAME: f64 = 0.8;

/// The encoder hardly tells 20 dead from 50, and in news that is often all that is new.
const UNITS: &str = "two three four five six seven eight nine ten eleven twelve thirteen fourteen \
                     fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const OTHER_FIGURES: &str = "dozen dozens hundred hundreds thousand thousands million millions \
    billion billions trillion monday tuesday wednesday thursday friday saturday sunday january \
    february march april june july august september october november december";
/// Nor does it tell "guilty" from "not guilty".
const DENIALS: &str = "no not never none nobody neither cannot";

/// What a sentence says.
pub(crate) struct Statement {
    folded: String,
    vector: Vec<f32>,
    figures: BTreeSet<String>,
    denies: bool,
}

impl Statement {
    pub fn all(summarizer: &Summarizer, sentences: &[&str]) -> Result<Vec<Self>> {
        let statement = |(sentence, vector): (&&str, _)| Self {
            folded: words::fold(sentence),
            vector,
            figures: words::terms(sentence).filter_map(|term| figure(&term)).collect(),
            denies: denies(sentence),
        };
        let vectors = summarizer.semantic()?.encoder.encode(sentences, |_| ())?;
        Ok(sentences.iter().zip(vectors).map(statement).collect())
    }
}

fn figure(term: &str) -> Option<String> {
    if OTHER_FIGURES.split(' ').any(|word| word == term) {
        return Some(term.to_owned());
    }
    let mut numbers = (2..).zip(UNITS.split(' ')).chain((20..).step_by(10).zip(TENS.split(' ')));
    let spelled = numbers.find(|(_, word)| *word == term);
    let digits = || Some(term.replace(|c: char| !c.is_ascii_digit(), "")).filter(|d| !d.is_empty());
    spelled.map(|(number, _)| number.to_string()).or_else(digits)
}

fn denies(sentence: &str) -> bool {
    let is_denial = |word: &str| DENIALS.split(' ').any(|denial| denial == word);
    let sentence = sentence.to_lowercase().replace('’', "'");
    sentence.contains("n't") || sentence.split(|c: char| !c.is_alphanumeric()).any(is_denial)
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
        self.wordings.insert(std::mem::take(&mut statement.folded));
        self.statements.push(statement);
    }

    /// Whether these very words are known, which takes no encoding to tell.
    pub fn has_wording(&self, sentence: &str) -> bool {
        !self.is_empty() && self.wordings.contains(&words::fold(sentence))
    }

    pub fn covers(&self, new: &Statement) -> bool {
        let says_it = |old: &Statement| {
            new.figures.is_subset(&old.figures)
                && new.denies == old.denies
                && dot(&old.vector, &new.vector) >= SAME
        };
        self.wordings.contains(&new.folded) || self.statements.iter().any(says_it)
    }
}
