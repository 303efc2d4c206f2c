//! What `teach` and `review` were told: a file in the store for each step, written once.
//!
//! The files of a question are `people/answers/QUESTION/NUMBER-TIME.json`. Two writers may take the
//! same number, and both files then count, so nothing needs a lock.

use aspectnews_pipeline::{People, Store, say};
use aspectnews_schemas::TaughtAnswer;
use aspectnews_summarize::question_key;
use aspectnews_summarize::teaching::{Judgment, Verdict};
use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The version of the files that this build reads and writes.
const FORMAT: u32 = 1;
const ANSWERS: &str = "answers";

/// Judgments that were given together, and are kept all or not at all.
#[derive(Serialize, Deserialize)]
struct Step<Judgments> {
    format: u32,
    at: DateTime<Utc>,
    judgments: Judgments,
}

/// The answers to one question.
pub struct Answers {
    people: People,
    folder: String,
    last_number: u64,
    steps: Vec<Vec<Judgment>>,
}

impl Answers {
    pub fn open(store: &Store, question: &str) -> Result<Self> {
        let digest = blake3::hash(question_key(question).as_bytes()).to_hex();
        let (people, folder) = (store.people(), format!("{ANSWERS}/{}", &digest[..20]));
        let paths = paths(&people, &folder)?;
        let number = |path: &String| path.rsplit('/').next()?.split('-').next()?.parse().ok();
        let last_number = paths.iter().filter_map(number).max().unwrap_or(0);
        let steps = read(&people, &paths)?.into_iter().map(|step| step.judgments).collect();
        Ok(Self { people, folder, last_number, steps })
    }

    /// Oldest first.
    pub fn judgments(&self) -> impl DoubleEndedIterator<Item = &Judgment> {
        self.steps.iter().flatten()
    }

    /// They are durable when this returns.
    pub fn add(&mut self, judgments: Vec<Judgment>) -> Result<()> {
        let (number, at) = (self.last_number + 1, Utc::now());
        let path = format!("{}/{number:08}-{}.json", self.folder, at.timestamp_micros());
        self.people.add_document(&path, &Step { format: FORMAT, at, judgments: &judgments })?;
        self.last_number = number;
        self.steps.push(judgments);
        Ok(())
    }
}

fn paths(people: &People, folder: &str) -> Result<Vec<String>> {
    let paths = people.list(folder)?.into_iter().map(|entry| entry.path);
    let is_step =
        |name: &str| name.starts_with(|c: char| c.is_ascii_digit()) && name.ends_with(".json");
    Ok(paths.filter(|path| path.rsplit('/').next().is_some_and(is_step)).collect())
}

/// A damaged file is named, and the others still count.
fn read(people: &People, paths: &[String]) -> Result<Vec<Step<Vec<Judgment>>>> {
    let mut steps = Vec::new();
    for (path, step) in paths.iter().zip(people.documents::<Step<serde_json::Value>>(paths)?) {
        if let Some(found) = step.as_ref().map(|step| step.format).filter(|it| *it > FORMAT) {
            return Err(Error::NewerFormat { path: people.locate(path), found, supported: FORMAT });
        }
        let parsed = step.and_then(|Step { format, at, judgments }| {
            Some(Step { format, at, judgments: serde_json::from_value(judgments).ok()? })
        });
        match parsed {
            Some(step) => steps.push(step),
            None => say(&format!(
                "warning: {} is damaged, so its answer is left out",
                people.locate(path)
            )),
        }
    }
    Ok(steps)
}

/// Where all the answers are, for messages.
pub(crate) fn location(store: &Store) -> String {
    store.people().locate(ANSWERS)
}

/// The table `answers`.
pub(crate) fn rows(store: &Store) -> Result<Vec<TaughtAnswer>> {
    let (people, mut rows) = (store.people(), Vec::<TaughtAnswer>::new());
    for step in read(&people, &paths(&people, ANSWERS)?)? {
        for Judgment { question, verdict, document, position, text, confidence, model, .. } in
            step.judgments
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
                answered_at: step.at.to_rfc3339_opts(SecondsFormat::Millis, true),
            });
        }
    }
    Ok(rows)
}
