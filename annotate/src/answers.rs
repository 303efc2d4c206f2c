//! What `teach` and `review` were told: a log for each question, under `people/answers/`.

use aspectnews_pipeline::Store;
use aspectnews_schemas::TaughtAnswer;
use aspectnews_summarize::question_key;
use aspectnews_summarize::teaching::{Judgment, Verdict};
use chrono::SecondsFormat;

use crate::Result;
use crate::log::{Log, folder_name};

pub(crate) const ANSWERS: &str = "answers";

/// The answers to one question.
pub struct Answers {
    log: Log,
    judgments: Vec<Judgment>,
}

impl Answers {
    pub fn open(store: &Store, question: &str) -> Result<Self> {
        let folder = format!("{ANSWERS}/{}", folder_name(&question_key(question)));
        let (log, entries) = Log::open::<Vec<Judgment>>(store.people(), folder)?;
        Ok(Self { log, judgments: entries.into_iter().flat_map(|it| it.content).collect() })
    }

    /// Oldest first.
    pub fn judgments(&self) -> &[Judgment] {
        &self.judgments
    }

    /// Those that no later one replaced, oldest first.
    pub(crate) fn latest(&self) -> Vec<&Judgment> {
        let mut seen = std::collections::HashSet::new();
        let mut latest: Vec<_> =
            self.judgments.iter().rev().filter(|it| seen.insert(it.subject())).collect();
        latest.reverse();
        latest
    }

    /// They are kept all or not at all, and are durable when this returns.
    pub fn add(&mut self, judgments: &[Judgment]) -> Result<()> {
        if !judgments.is_empty() {
            self.log.add(&judgments)?;
            self.judgments.extend_from_slice(judgments);
        }
        Ok(())
    }
}

/// Where all the answers are, for messages.
pub(crate) fn location(store: &Store) -> String {
    store.people().locate(ANSWERS)
}

/// The table `answers`.
pub(crate) fn rows(store: &Store) -> Result<Vec<TaughtAnswer>> {
    let mut rows = Vec::<TaughtAnswer>::new();
    for entry in Log::open::<Vec<Judgment>>(store.people(), ANSWERS.to_owned())?.1 {
        for Judgment { question, verdict, document, position, text, confidence, model, .. } in
            entry.content
        {
            let earlier =
                rows.last().filter(|row| question_key(&row.question) == question_key(&question));
            let answer = match verdict {
                Verdict::Yes => "yes",
                Verdict::No => "no",
                Verdict::Silent => "silent",
                _ => "withdrawn",
            };
            rows.push(TaughtAnswer {
                number: earlier.map_or(1, |row| row.number + 1),
                question,
                document_id: document,
                position: position.map(|at| at as u32),
                text: position.map(|_| text),
                answer: answer.to_owned(),
                confidence,
                source: if model.is_some() { "model-labelled" } else { "person" }.to_owned(),
                model,
                answered_at: entry.at.to_rfc3339_opts(SecondsFormat::Millis, true),
            });
        }
    }
    Ok(rows)
}
