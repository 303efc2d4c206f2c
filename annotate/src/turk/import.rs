//! A batch's results, as items and their answers.

use std::collections::{BTreeMap, HashMap};

use aspectnews_pipeline::Bytes;
use aspectnews_read::records::{self, Record};
use chrono::{DateTime, Utc};
use serde::Deserialize;

use super::{Ticket, aspectnews};
use crate::answer::{Answer, Submission};
use crate::assign::{count_late, withdrawing_changed};
use crate::journal::{Draft, Journal};
use crate::state::{Event, Given, Item, Slot, State, Status};
use crate::task::Task;
use crate::{Error, Result};

const REQUIRED: [&str; 2] = ["AssignmentId", "WorkerId"];
const OPTIONAL: [&str; 7] = [
    "AssignmentStatus",
    "AcceptTime",
    "WorkTimeInSeconds",
    "Input.item",
    "Answer.answer",
    aspectnews::ARTICLE,
    "Answer.taskAnswers",
];

/// What an import did with a file's rows.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Imported {
    /// How many rows were given each status of `study_items`.
    pub statuses: BTreeMap<String, usize>,
    /// Rows that an earlier import had added.
    pub known: usize,
    /// One for each row that could not be used.
    pub errors: Vec<Error>,
}

struct Importer {
    now: DateTime<Utc>,
    assignments: HashMap<String, u32>,
    by_wording: HashMap<Vec<String>, String>,
}

pub(crate) fn import(journal: &mut Journal, file: &str, bytes: Bytes) -> Result<Imported> {
    journal.change(|draft| {
        let state = draft.state();
        let mut importer = Importer {
            now: Utc::now(),
            assignments: (state.items.iter())
                .filter_map(|item| Some((item.assignment.clone()?, item.number)))
                .collect(),
            by_wording: (state.documents.iter())
                .map(|document| (aspectnews::wording(&document.texts()), document.id.clone()))
                .collect(),
        };
        let (mut imported, mut changed) = (Imported::default(), Vec::new());
        let advised = |error| Error::Read(error).if_undecodable("save it as CSV UTF-8");
        let rows = records::read(file, bytes.clone(), &REQUIRED, &OPTIONAL, None);
        let mut rows = rows.map_err(advised)?.peekable();
        rows.peek().ok_or_else(|| Error::file(file, "it has no rows"))?;
        // Around all the rows, since a later one may restore what an earlier one took away.
        withdrawing_changed(draft, |draft| {
            for row in rows {
                let added = row.map_err(advised).and_then(|row| {
                    importer
                        .add(draft, &row)
                        .map_err(|problem| Error::line(file, row.line, problem))
                });
                match added {
                    Ok(Some(item)) => {
                        let document = draft.state().items[item as usize].slot.document.clone();
                        count_late(draft, &document);
                        changed.push(item as usize);
                    }
                    Ok(None) => imported.known += 1,
                    Err(error) => imported.errors.push(error),
                }
            }
        });
        for item in changed {
            *imported.statuses.entry(draft.state().items[item].status.name()).or_default() += 1;
        }
        Ok(imported)
    })
}

impl Importer {
    /// The row's item, or `None` where the row brings nothing new.
    fn add(&mut self, draft: &mut Draft, row: &Record) -> Result<Option<u32>, String> {
        let [assignment, worker, review, accepted, seconds, item, answer, article, task_answers] =
            std::array::from_fn(|column| row.values[column].as_deref().map(str::trim));
        let (Some(assignment), Some(worker)) = (assignment, worker) else {
            return Err("each row needs an AssignmentId and a WorkerId".to_owned());
        };
        let is_rejected = match review.unwrap_or("submitted").to_lowercase().as_str() {
            "submitted" | "approved" => false,
            "rejected" => true,
            other => {
                return Err(format!(
                    "the AssignmentStatus {other} is not Submitted, Approved or Rejected"
                ));
            }
        };
        let state = draft.state();
        let known = self.assignments.get(assignment).map(|item| &state.items[*item as usize]);
        // Results are downloaded again after a review, and a rejection can be taken back.
        let is_approved = review.is_some_and(|review| review.eq_ignore_ascii_case("approved"));
        let is_reviewed =
            |it: &Item| if it.status == Status::Rejected { is_approved } else { is_rejected };
        if known.is_some_and(|known| !is_reviewed(known)) {
            return Ok(None);
        }
        if let Some(item) = known.filter(|_| is_rejected).map(|known| known.number) {
            draft.push(Event::Closed { item, status: Status::Rejected });
            return Ok(Some(item));
        }
        let (slot, submission) = self.contents(state, [item, answer, article, task_answers])?;
        let submission = submission.checked(&slot, state).map_err(|error| error.to_string())?;
        let at = accepted.map(time).transpose()?.unwrap_or(self.now);
        let seconds = seconds.map(duration).transpose()?;
        let person = format!("turk:{worker}");
        let first_reading = state.reading(&person, &slot).map(|item| item.number);
        let status = if is_rejected {
            Status::Rejected
        } else if first_reading != known.map(|known| known.number) {
            Status::Repeated
        } else if state.is_excluded(&person) {
            Status::Excluded
        } else if state.is_too_late(&slot, &submission.answer) {
            Status::Late
        } else {
            Status::Answered
        };
        if let Some(item) = known.map(|known| known.number) {
            draft.push(Event::Answered { item, status, seconds, submission });
            return Ok(Some(item));
        }
        let item = state.items.len() as u32;
        self.assignments.insert(assignment.to_owned(), item);
        let assignment = Some(assignment.to_owned());
        draft.push(Event::Given(Given { item, slot, person, at, assignment }));
        draft.push(Event::Answered { item, status, seconds, submission });
        Ok(Some(item))
    }

    fn contents(
        &self,
        state: &State,
        cells: [Option<&str>; 4],
    ) -> Result<(Slot, Submission), String> {
        let (slot, submission) = match cells {
            [Some(item), Some(answer), ..] => {
                let submission = serde_json::from_str(answer)
                    .map_err(|error| format!("Answer.answer is not an answer: {error}"))?;
                (exported_slot(state, item)?, submission)
            }
            [.., Some(article), Some(answers)] => {
                let sentences = aspectnews::sentences(article)?;
                let document = self.by_wording.get(&aspectnews::wording(&sentences));
                let document = document.ok_or("its article is not in the study")?.clone();
                let ratings = Some(aspectnews::ratings(answers, sentences.len())?);
                let answer = Answer { ratings, ..Answer::default() };
                let slot = Slot { task: Task::Rate, document, summary: None };
                (slot, Submission { answer, ..Submission::default() })
            }
            _ => {
                return Err("it has neither Input.item and Answer.answer, nor ASPECTNEWS's \
                            Input.articlejson and Answer.taskAnswers"
                    .to_owned());
            }
        };
        if !state.settings.tasks().any(|task| task == slot.task && task != Task::Settle) {
            return Err(format!("the study takes no results of the task {}", slot.task.name()));
        }
        Ok((slot, submission))
    }
}

fn exported_slot(state: &State, cell: &str) -> Result<Slot, String> {
    #[derive(Deserialize)]
    struct Exported {
        ticket: Ticket,
    }
    let Exported { ticket } = serde_json::from_str(cell)
        .map_err(|error| format!("Input.item is not an exported item: {error}"))?;
    if ticket.study != state.settings.name {
        return Err(format!("its item is of the study {:?}", ticket.study));
    }
    ticket.redeem(state).ok_or_else(|| {
        let id = &ticket.slot.document;
        format!("the prompt or the document {id:?} has changed since the export")
    })
}

/// Mechanical Turk's `Tue Apr 27 12:28:28 PDT 2021`, or RFC 3339.
fn time(text: &str) -> Result<DateTime<Utc>, String> {
    let zones = [("PDT", "-0700"), ("PST", "-0800"), ("UTC", "+0000"), ("GMT", "+0000")];
    let numeric =
        zones.iter().fold(text.to_owned(), |text, (name, offset)| text.replace(name, offset));
    let time = DateTime::parse_from_str(&numeric, "%a %b %e %T %z %Y").or_else(|_| text.parse());
    time.map(|time| time.to_utc())
        .map_err(|_| format!("the AcceptTime {text:?} is not like Tue Apr 27 12:28:28 PDT 2021"))
}

fn duration(text: &str) -> Result<f64, String> {
    // Turk counts whole seconds, so `2.153` is a spreadsheet's way to write 2153, or else a mistake.
    let is_grouped = text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3);
    let seconds = text.parse().ok().filter(|seconds| (0.0..1e9).contains(seconds) && !is_grouped);
    seconds
        .ok_or_else(|| format!("the WorkTimeInSeconds {text:?} is not a plain number of seconds"))
}
