//! Paragraphs, which is what the readers of PDF, Word, e-mail and captions find.

use std::time::Duration;

use super::{Document, Found, check_size};
use crate::Result;

/// What a format itself says of a paragraph. Its wording may say more: see `structure`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Prose,
    /// A sentence from a list of them, which does not show where paragraphs start.
    Given,
    /// A heading for certain. It is context for the sentences, and not one of them.
    Title,
    /// Set like a heading, which a contract's clauses often are too.
    Heading,
    /// An item of a list, so many lists deep.
    Item(u8),
    Aside,
}

/// Where in its file some text starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Mark {
    pub page: Option<u32>,
    pub time: Option<Duration>,
}

impl Mark {
    pub fn page(page: u32) -> Self {
        Self { page: Some(page), time: None }
    }
}

#[derive(Debug, Default)]
pub(super) struct Paragraph {
    pub text: String,
    pub kind: Kind,
    pub speaker: Option<String>,
    /// Each offset in `text` at which the mark changes.
    pub marks: Vec<(usize, Mark)>,
}

impl Paragraph {
    pub fn new(text: &str, kind: Kind) -> Self {
        Self { text: text.to_owned(), kind, ..Self::default() }
    }

    pub fn push(&mut self, text: &str, mark: Mark) {
        if self.marks.last().is_none_or(|(_, last)| *last != mark) {
            self.marks.push((self.text.len(), mark));
        }
        self.text.push_str(text);
    }
}

/// Such a file has no text to point into, so offsets count in its sentences joined by single spaces.
pub(super) fn document(id: &str, paragraphs: Vec<Paragraph>) -> Result<Document> {
    check_size(id, paragraphs.iter().map(|paragraph| paragraph.text.len()).sum())?;
    let (mut joined, mut all) = (String::new(), Vec::new());
    for Paragraph { text, kind, speaker, marks } in paragraphs {
        for mut found in Found::in_paragraph(&text, 0, kind) {
            let passed = marks.partition_point(|(at, _)| *at <= found.bytes.start);
            let mark = marks[..passed].last().map(|(_, mark)| *mark).unwrap_or_default();
            (found.place.page, found.place.time) = (mark.page, mark.time);
            found.place.speaker.clone_from(&speaker);
            let (start, words) = (joined.len(), text[found.bytes].split_ascii_whitespace());
            let sentence = words.collect::<Vec<_>>().join(" ");
            if kind != Kind::Title {
                joined.extend([&sentence, " "]);
            }
            found.bytes = start..start.max(joined.len().saturating_sub(1));
            all.push(Found { text: Some(sentence), ..found });
        }
    }
    Document::assemble(id, &joined, all)
}
