//! A document: its sentences, and where each stands in the source.

pub(crate) mod captions;
mod cell;
mod dialogue;
pub(crate) mod email;
pub(crate) mod html;
mod markdown;
mod paragraph;
pub(crate) mod pdf;
mod raised;
mod structure;
pub(crate) mod word;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use aspectnews_text::sentences;

use self::html::Scope;
use self::paragraph::Kind;
use crate::{Error, Result};

/// The most text that one document may have. Below it, time and memory grow linearly.
pub const MAX_BYTES: usize = 10_000_000;
/// The most sentences that one document may have.
pub const MAX_SENTENCES: usize = 100_000;

/// Text to summarize, split into sentences.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Document {
    pub id: String,
    /// What to summarize this document for when the request names no aspect.
    pub keywords: Vec<String>,
    /// What to ask of this document when the request names no aspect.
    pub query: Option<String>,
    /// Cells of its row that are carried through to the output.
    pub kept: Vec<Option<String>>,
    pub(crate) sentences: Vec<String>,
    pub(crate) places: Vec<Place>,
    /// The headings that are not among its sentences.
    pub(crate) headings: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

/// Where a sentence stands in its source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// In characters (Unicode scalar values), not counting a byte order mark.
    pub start: usize,
    pub end: usize,
    pub opens_paragraph: bool,
    /// Whose turn it is, in a dialogue.
    pub speaker: Option<String>,
    /// The id of the document that it came from, in a summary of many.
    pub document: Option<String>,
    /// The page that it starts on, from 1.
    pub page: Option<u32>,
    /// When the caption that it starts in is shown.
    pub time: Option<Duration>,
    pub role: Role,
    /// The nearest heading above it.
    pub heading: Option<Context>,
    /// What introduces the list, if it opens an item of one.
    pub lead_in: Option<Context>,
}

/// What a sentence does in its document. Only prose belongs in a summary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    #[default]
    Prose,
    Heading,
    /// A fragment, a byline, a signature, or a repeat of an earlier sentence.
    Aside,
}

/// A line that others stand under.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Context {
    pub text: Arc<str>,
    /// Its position in [`Document::lines`].
    pub line: usize,
}

/// A sentence as a format's reader finds it.
#[derive(Default)]
struct Found {
    /// In the source.
    bytes: Range<usize>,
    /// `None` where it is those bytes.
    text: Option<String>,
    kind: Kind,
    /// Its speaker, page and time, and whether it is known to open a paragraph.
    place: Place,
}

impl Found {
    fn at(bytes: Range<usize>) -> Self {
        Self { bytes, ..Self::default() }
    }

    /// The sentences of a paragraph that stands at `offset` in the source.
    fn in_paragraph(text: &str, offset: usize, kind: Kind) -> Vec<Self> {
        let whole = || Vec::from_iter(std::iter::once(0..text.len()));
        let ranges = if kind == Kind::Title { whole() } else { sentences::split(text) };
        let found = ranges.into_iter().enumerate().map(|(index, range)| {
            let mut found = Self { kind, ..Self::at(offset + range.start..offset + range.end) };
            found.place.opens_paragraph = index == 0;
            found
        });
        found.collect()
    }
}

impl Document {
    /// Plain text. Lines such as `Ann: hello` are speakers' turns.
    pub fn from_text(id: &str, text: &str) -> Result<Self> {
        check_size(id, text.len())?;
        let mut found: Vec<_> = sentences::split(text).into_iter().map(Found::at).collect();
        for at in 1..found.len() {
            let gap = &text[found[at - 1].bytes.end..found[at].bytes.start];
            found[at].place.opens_paragraph = gap.contains(|c| c != ' ');
        }
        dialogue::name_speakers(&mut found, text);
        Self::assemble(id, text, found)
    }

    /// The prose of a Markdown text, under its headings. Tables, code and front matter are left out.
    pub fn from_markdown(id: &str, text: &str) -> Result<Self> {
        check_size(id, text.len())?;
        Self::assemble(id, text, markdown::sentences(id, text)?)
    }

    /// The article in a web page, under its headings. A sentence is its visible text, and its
    /// offsets slice the page to that text with any markup inside it.
    pub fn from_html(id: &str, page: &str) -> Result<Self> {
        html::document(id, page, Scope::Article)
    }

    /// A table's cell: plain text, unless it is marked up as HTML or Markdown.
    pub fn from_cell(id: &str, text: &str) -> Result<Self> {
        Self::from_markup(id, text).unwrap_or_else(|| Self::from_text(id, text))
    }

    /// As [`from_cell`](Self::from_cell), or `None` for plain text.
    pub fn from_markup(id: &str, text: &str) -> Option<Result<Self>> {
        cell::marked_up(id, text)
    }

    /// A CNN/Daily Mail `.story` file, without its highlights.
    pub fn from_story(id: &str, text: &str) -> Result<Self> {
        let mut marks = text.match_indices("@highlight").map(|(at, _)| at);
        let end = marks.find(|at| text[..*at].ends_with(['\n', '\r']));
        Self::from_text(id, &text[..end.unwrap_or(text.len())])
    }

    /// Sentences that are not split again. Offsets count in them joined by single spaces.
    pub fn from_sentences(id: &str, sentences: &[impl AsRef<str>]) -> Result<Self> {
        let (mut text, mut found) = (String::new(), Vec::new());
        for sentence in sentences {
            let bytes = text.len()..text.len() + sentence.as_ref().len();
            found.push(Found { kind: Kind::Given, ..Found::at(bytes) });
            text.extend([sentence.as_ref(), " "]);
        }
        check_size(id, text.len())?;
        Self::assemble(id, &text, found)
    }

    /// Each speaker's name and words. Offsets count in lines of the form `name: words`.
    pub fn from_turns(id: &str, turns: &[(Option<String>, String)]) -> Result<Self> {
        check_size(id, turns.iter().map(|(_, words)| words.len()).sum())?;
        let (mut text, mut found) = (String::new(), Vec::new());
        for (speaker, words) in turns {
            text.extend(speaker.iter().flat_map(|name| [name, ": "]));
            for mut sentence in Found::in_paragraph(words, text.len(), Kind::Prose) {
                sentence.place.speaker.clone_from(speaker);
                found.push(sentence);
            }
            text.extend([words, "\n"]);
        }
        Self::assemble(id, &text, found)
    }

    pub fn sentences(&self) -> &[String] {
        &self.sentences
    }

    /// One for each sentence.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// All that a scorer reads: the sentences, and then any headings that are not among them.
    pub fn lines(&self) -> impl Iterator<Item = &String> {
        self.sentences.iter().chain(&self.headings)
    }

    /// What of its file was not read, or not as its name says.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// A document of sentences that were taken from others.
    #[doc(hidden)]
    pub fn from_placed(id: &str, placed: impl Iterator<Item = (String, Place)>) -> Self {
        let (sentences, places) = placed.unzip();
        Self { id: id.to_owned(), sentences, places, ..Self::default() }
    }

    /// The bytes of `found` are in order, and do not overlap.
    fn assemble(id: &str, source: &str, found: Vec<Found>) -> Result<Self> {
        if found.len() > MAX_SENTENCES {
            return Err(Error::TooLarge(id.to_owned()));
        }
        let (mut bytes, mut characters) = (0, 0);
        let line = |Found { bytes: range, text, kind, mut place }| {
            let slice = &source[range.clone()];
            place.start = characters + source[bytes..range.start].chars().count();
            place.end = place.start + slice.chars().count();
            (bytes, characters) = (range.end, place.end);
            structure::Line { text: text.unwrap_or_else(|| slice.to_owned()), kind, place }
        };
        Ok(Self { id: id.to_owned(), ..structure::document(found.into_iter().map(line).collect()) })
    }
}

fn check_size(id: &str, bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES { Err(Error::TooLarge(id.to_owned())) } else { Ok(()) }
}
