//! All that a page is told about an item. It names no other person, and no summary's workflow.

use serde::Serialize;

use crate::answer::Marks;
use crate::document::{Document, Span};
use crate::state::{Slot, State};
use crate::task::Task;

#[derive(PartialEq, Serialize)]
pub(crate) struct View {
    task: Task,
    phases: &'static [&'static str],
    prompt: String,
    instructions: Option<String>,
    sentences: Vec<ShownSentence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kept: Option<Vec<Span>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    judging: Option<Judging>,
}

#[derive(PartialEq, Serialize)]
struct ShownSentence {
    opens: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    speaker: Option<String>,
    start: u32,
    /// Its words, at the odd places, and what stands around them.
    parts: Vec<String>,
}

#[derive(PartialEq, Serialize)]
struct Judging {
    summary: String,
    intent: Option<String>,
    units: Vec<String>,
    /// Every judge's, when they are to be settled.
    marks: Vec<Marks>,
}

impl View {
    pub fn of(state: &State, slot: &Slot) -> View {
        let document = state.document(&slot.document);
        let judging = slot.summary.map(|item| {
            let summary = &state.items[item as usize];
            let marks = state.judgments(summary).filter(|_| slot.task == Task::Settle);
            Judging {
                summary: summary.answer().summary.clone().unwrap_or_default(),
                intent: document.intent.clone(),
                units: document.units.iter().map(|unit| unit.text.clone()).collect(),
                marks: marks.into_iter().flatten().cloned().collect(),
            }
        });
        View {
            task: slot.task,
            phases: slot.task.phases(),
            prompt: state.settings.prompt.clone(),
            instructions: state.settings.instructions.clone(),
            sentences: sentences(document),
            kept: (slot.task == Task::Refine)
                .then(|| state.kept_spans(document).unwrap_or_default()),
            judging,
        }
    }

    /// Names what the item is about, so that a page can tell whose unsent work it has kept. It
    /// stays the same when the item is given again, or the instructions are reworded.
    pub fn subject(&self, slot: &Slot) -> String {
        let shown =
            serde_json::json!([self.task, slot.document, self.sentences, self.kept, self.judging]);
        blake3::hash(shown.to_string().as_bytes()).to_hex()[..16].to_owned()
    }
}

fn sentences(document: &Document) -> Vec<ShownSentence> {
    let layout = document.layout();
    let mut cuts: Vec<_> = layout.sentences.iter().map(|span| vec![span.start]).collect();
    for word in &layout.words {
        cuts[word.sentence].extend([word.span.start, word.span.end]);
    }
    let sentences = document.sentences.iter().zip(&layout.sentences).zip(cuts);
    sentences
        .map(|((sentence, span), mut cuts)| {
            cuts.push(span.end);
            let part = |cut: &[u32]| layout.slice(Span { start: cut[0], end: cut[1] });
            ShownSentence {
                opens: sentence.opens,
                speaker: sentence.speaker.clone(),
                start: span.start,
                parts: cuts.windows(2).map(part).collect(),
            }
        })
        .collect()
}
