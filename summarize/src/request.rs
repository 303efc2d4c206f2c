//! What a reader asks for, and what they get.

use std::collections::HashSet;

use serde::Serialize;

use crate::language::MULTILINGUAL;
use crate::{Document, Error, Result};

/// What a summary should be about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Aspect {
    pub name: String,
    /// Words or phrases. With none, the summary is generic.
    pub keywords: Vec<String>,
}

impl Aspect {
    pub fn generic() -> Self {
        Self { name: "generic".to_owned(), keywords: Vec::new() }
    }

    /// An aspect that is named after its keywords.
    pub fn keywords(keywords: &[impl AsRef<str>]) -> Self {
        let keywords: Vec<_> = keywords.iter().map(|each| each.as_ref().to_owned()).collect();
        if keywords.is_empty() {
            Self::generic()
        } else {
            Self { name: keywords.join(","), keywords }
        }
    }

    /// The keywords as the one question that the model `ask` reads.
    pub fn question(&self) -> String {
        crate::scorers::ask::question(&self.keywords)
    }

    /// A question or a statement, matched as a whole.
    pub fn query(query: &str) -> Self {
        if query.trim().is_empty() { Self::generic() } else { Self::keywords(&[query.trim()]) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Sentences(usize),
    /// Whole sentences, up to this many words in all.
    Words(usize),
}

impl Default for Length {
    fn default() -> Self {
        Self::Sentences(3)
    }
}

/// Ranks documents by topic before they are summarized.
#[derive(Clone, Debug, PartialEq)]
pub struct Triage {
    /// A sentence on the topic. A document's relevance is its sentences' mean cosine with it.
    pub about: String,
    pub top: Option<usize>,
    pub min_relevance: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// With none, each document is summarized for its own query and keywords, or else generically.
    pub aspects: Vec<Aspect>,
    pub length: Length,
    /// Sentences that these have already told the reader are left out.
    pub already_read: Vec<Document>,
    /// Leave out a sentence that repeats another of the same summary.
    pub no_repeats: bool,
    pub triage: Option<Triage>,
    /// Write one summary of all the documents, without repeats.
    pub combine: bool,
}

impl Request {
    /// Fails on settings that could give no summary, or none that can be told apart.
    pub fn check(&self) -> Result<()> {
        let fail = |problem: &str| Err(Error::Request(problem.to_owned()));
        if matches!(self.length, Length::Sentences(0) | Length::Words(0)) {
            return fail("a summary's length must be 1 or more");
        }
        for (at, aspect) in self.aspects.iter().enumerate() {
            if self.aspects[..at].iter().any(|earlier| earlier.name == aspect.name) {
                return fail(&format!("the aspect `{}` is given twice", aspect.name));
            }
        }
        match &self.triage {
            Some(triage) if triage.about.trim().is_empty() => fail("the topic is empty"),
            Some(Triage { top: Some(0), .. }) => fail("at least 1 document must be kept"),
            Some(Triage { min_relevance: Some(least), .. }) if !(-1.0..=1.0).contains(least) => {
                fail("relevance is a cosine, from -1 to 1")
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn aspects_of(&self, document: &Document) -> Vec<Aspect> {
        match self.aspects[..] {
            [] if self.combine => vec![Aspect::generic()],
            [] => vec![match &document.query {
                Some(query) => {
                    let keywords =
                        [Aspect::query(query).keywords, document.keywords.clone()].concat();
                    Aspect { name: query.clone(), keywords }
                }
                None => Aspect::keywords(&document.keywords),
            }],
            _ => self.aspects.clone(),
        }
    }
}

/// A document with its summaries.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summarized {
    pub document: Document,
    /// To the topic, if one was given.
    pub relevance: Option<f64>,
    /// One for each aspect.
    pub summaries: Vec<Summary>,
}

impl Summarized {
    pub fn new(document: Document, summaries: Vec<Summary>) -> Self {
        Self { document, relevance: None, summaries }
    }
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    pub aspect: String,
    /// One for each sentence of the document; higher is better.
    pub scores: Vec<f64>,
    /// Positions from 0, in document order.
    pub selected: Vec<usize>,
    /// Why the summary is not what the reader may expect.
    pub note: Option<Note>,
    /// The chance that the best sentence answers the question. Only the model `ask` has one.
    pub confidence: Option<f64>,
}

impl Summary {
    /// The selected sentences, each on one line. One is led by its speaker, if it has one, and an
    /// item of a list by the list's lead-in, unless that has been shown.
    pub fn lines<'a>(&'a self, document: &'a Document) -> impl Iterator<Item = String> + 'a {
        let mut shown = HashSet::new();
        self.selected.iter().map(move |&at| {
            let (sentence, place) = (&document.sentences()[at], &document.places()[at]);
            let lead_in = place.lead_in.as_ref().map(|it| &*it.text);
            let lead_in = lead_in.filter(|text| shown.insert((*text, &place.document)));
            shown.insert((sentence.trim(), &place.document));
            let sentence = one_line(&format!("{} {sentence}", lead_in.unwrap_or("")));
            match place.speaker.as_deref().map(one_line) {
                Some(name) if !sentence.starts_with(&format!("{name}:")) => {
                    format!("{name}: {sentence}")
                }
                _ => sentence,
            }
        })
    }

    /// As [`Summary::lines`], but best first, and each with its position.
    pub fn best_lines(&self, document: &Document) -> Vec<(usize, String)> {
        let mut ranked = self.clone();
        ranked.selected.sort_by(|a, b| self.scores[*b].total_cmp(&self.scores[*a]));
        ranked.selected.iter().copied().zip(ranked.lines(document)).collect()
    }

    /// The summary as one paragraph.
    pub fn text(&self, document: &Document) -> String {
        self.lines(document).collect::<Vec<_>>().join(" ")
    }
}

/// Without line breaks, or the control characters that a terminal would obey.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_ascii_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Note {
    NoText,
    /// No sentence is close to the aspect. The nearest are selected all the same.
    OffAspect,
    NothingNew,
    /// The summary is short because the rest repeats, or was read before.
    RepeatsLeftOut,
    /// The best sentence is selected although it has more words than were asked for.
    Overlong,
    /// The model knows only English, and the document is in another language.
    OtherLanguage,
    /// As [`Note::OtherLanguage`], where the model can still compare spelling.
    WordingOnly,
    /// Lesser sentences are selected, because the best has more words than were asked for.
    BestTooLong,
    /// Nothing is selected, because the confidence is too low.
    NoAnswer,
    /// A person chose these sentences, or said that the document is silent.
    Confirmed,
}

impl std::fmt::Display for Note {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Self::NoText => "the document has no text",
            Self::OffAspect => {
                "nothing here is close to the aspect; these are the nearest sentences"
            }
            Self::OtherLanguage => {
                let advice = "this is not English, which is all that the model knows; use semantic with --encoder";
                return write!(out, "{advice} {MULTILINGUAL}");
            }
            Self::WordingOnly => {
                let advice = "this is not English, so only its wording is compared with the question; for its meaning, use --encoder";
                return write!(out, "{advice} {MULTILINGUAL}");
            }
            Self::BestTooLong => "the best sentence is too long to fit; these are the next best",
            Self::Confirmed => "confirmed",
            Self::NoAnswer => "no answer found",
            Self::NothingNew => "nothing here is new",
            Self::RepeatsLeftOut => "the other sentences repeat these, or were read before",
            Self::Overlong => "none of the best sentences is that short; this is the best one",
        })
    }
}
