//! A document: its sentences, and where each stands in the source.

mod dialogue;
mod html;
mod markdown;

use std::ops::Range;

use aspectnews_text::sentences;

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
    /// Cells of its row that are carried through to the output.
    pub kept: Vec<Option<String>>,
    pub(crate) sentences: Vec<String>,
    pub(crate) places: Vec<Place>,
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
}

impl Document {
    /// Plain text. Lines such as `Ann: hello` are speakers' turns.
    pub fn from_text(id: &str, text: &str) -> Result<Self> {
        check_size(id, text.len())?;
        let mut document = Self::sliced(id, text, sentences::split(text))?;
        dialogue::name_speakers(&mut document, text);
        Ok(document)
    }

    /// The prose of a Markdown text. Headings, tables, code and front matter are left out.
    pub fn from_markdown(id: &str, text: &str) -> Result<Self> {
        check_size(id, text.len())?;
        Self::sliced(id, text, markdown::sentences(text))
    }

    /// The prose of a web page, without its navigation, headings and scripts. A sentence is its
    /// visible text, and its offsets slice the page to that text with any markup inside it.
    pub fn from_html(id: &str, page: &str) -> Result<Self> {
        check_size(id, page.len())?;
        let (ranges, sentences) = html::sentences(page).into_iter().unzip();
        Ok(Self { sentences, ..Self::sliced(id, page, ranges)? })
    }

    /// A CNN/Daily Mail `.story` file, without its highlights.
    pub fn from_story(id: &str, text: &str) -> Result<Self> {
        let mut marks = text.match_indices("@highlight").map(|(at, _)| at);
        let end = marks.find(|at| text[..*at].ends_with(['\n', '\r']));
        Self::from_text(id, &text[..end.unwrap_or(text.len())])
    }

    /// Sentences that are not split again. Offsets count in them joined by single spaces.
    pub fn from_sentences(id: &str, sentences: &[impl AsRef<str>]) -> Result<Self> {
        let (mut text, mut ranges) = (String::new(), Vec::new());
        for sentence in sentences {
            ranges.push(text.len()..text.len() + sentence.as_ref().len());
            text.extend([sentence.as_ref(), " "]);
        }
        check_size(id, text.len())?;
        Self::sliced(id, &text, ranges)
    }

    /// Each speaker's name and words. Offsets count in lines of the form `name: words`.
    pub fn from_turns(id: &str, turns: &[(Option<String>, String)]) -> Result<Self> {
        check_size(id, turns.iter().map(|(_, words)| words.len()).sum())?;
        let (mut text, mut ranges, mut speakers) = (String::new(), Vec::new(), Vec::new());
        for (speaker, words) in turns {
            text.extend(speaker.iter().flat_map(|name| [name, ": "]));
            ranges.extend(split_at(words, text.len()));
            speakers.resize(ranges.len(), speaker.clone());
            text.extend([words, "\n"]);
        }
        let mut document = Self::sliced(id, &text, ranges)?;
        for (place, speaker) in document.places.iter_mut().zip(speakers) {
            place.speaker = speaker;
        }
        Ok(document)
    }

    pub fn sentences(&self) -> &[String] {
        &self.sentences
    }

    /// One for each sentence.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// A document of sentences that were taken from others.
    #[doc(hidden)]
    pub fn from_placed(id: &str, placed: impl Iterator<Item = (String, Place)>) -> Self {
        let (sentences, places) = placed.unzip();
        Self { id: id.to_owned(), sentences, places, ..Self::default() }
    }

    /// `ranges` are in bytes, in order, and do not overlap.
    fn sliced(id: &str, source: &str, ranges: Vec<Range<usize>>) -> Result<Self> {
        if ranges.len() > MAX_SENTENCES {
            return Err(Error::TooLarge(id.to_owned()));
        }
        let mut document = Self { id: id.to_owned(), ..Self::default() };
        let (mut bytes, mut characters) = (0, 0);
        for range in ranges {
            let (gap, sentence) = (&source[bytes..range.start], &source[range.clone()]);
            let start = characters + gap.chars().count();
            (bytes, characters) = (range.end, start + sentence.chars().count());
            let opens_paragraph = gap.contains(|c| c != ' ');
            document.places.push(Place {
                start,
                end: characters,
                opens_paragraph,
                ..Place::default()
            });
            document.sentences.push(sentence.to_owned());
        }
        Ok(document)
    }
}

fn check_size(id: &str, bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES { Err(Error::TooLarge(id.to_owned())) } else { Ok(()) }
}

/// The sentences of `text`, which stands at `offset` in a longer one.
fn split_at(text: &str, offset: usize) -> impl Iterator<Item = Range<usize>> + use<> {
    sentences::split(text).into_iter().map(move |range| offset + range.start..offset + range.end)
}
