//! JSON Lines: a line for each document and aspect.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::Serialize;

use super::{Layout, Writer, rounded};
use crate::{Role, Summarized};

#[derive(Serialize)]
struct Line<'a> {
    id: &'a str,
    aspect: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    relevance: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    confidence: Option<f64>,
    #[serde(flatten)]
    kept: BTreeMap<String, Option<&'a str>>,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    selected: &'a [usize],
    sentences: Vec<Sentence<'a>>,
}

const FIELDS: [&str; 7] = ["id", "aspect", "relevance", "summary", "note", "selected", "sentences"];

#[derive(Serialize)]
struct Sentence<'a> {
    text: &'a str,
    score: f64,
    start: usize,
    end: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    speaker: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    document: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u32>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    heading: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lead_in: Option<&'a str>,
    /// Absent for prose.
    #[serde(skip_serializing_if = "Option::is_none")]
    role: Option<&'static str>,
}

pub(super) struct Jsonl<W> {
    pub layout: Layout,
    pub out: W,
}

impl<W: Write> Writer for Jsonl<W> {
    fn write(&mut self, summarized: &Summarized) -> io::Result<()> {
        let document = &summarized.document;
        for summary in &summarized.summaries {
            let sentences = document.sentences().iter().zip(document.places()).zip(&summary.scores);
            let sentences = sentences.map(|((text, place), &score)| Sentence {
                text,
                score: rounded(score),
                start: place.start,
                end: place.end,
                speaker: place.speaker.as_deref(),
                document: place.document.as_deref(),
                page: place.page,
                time: place.time.map(|time| time.as_secs_f64()),
                heading: place.heading.as_ref().map(|it| &*it.text),
                lead_in: place.lead_in.as_ref().map(|it| &*it.text),
                role: match place.role {
                    Role::Prose => None,
                    Role::Heading => Some("heading"),
                    _ => Some("aside"),
                },
            });
            let kept = self.layout.kept(summarized);
            let ours = [&FIELDS[..], summary.confidence.map(|_| "confidence").as_slice()].concat();
            let line = Line {
                id: &document.id,
                aspect: &summary.aspect,
                relevance: summarized.relevance.map(rounded),
                confidence: summary.confidence.map(rounded),
                kept: kept.map(|(name, cell)| (super::apart(name, &ours), cell)).collect(),
                summary: summary.text(document),
                note: summary.note.map(|note| note.to_string()),
                selected: &summary.selected,
                sentences: sentences.collect(),
            };
            serde_json::to_writer(&mut self.out, &line)?;
            writeln!(self.out)?;
        }
        self.out.flush()
    }

    fn finish(mut self: Box<Self>) -> io::Result<()> {
        self.out.flush()
    }
}
