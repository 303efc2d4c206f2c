//! The state of a review, and every change that the person can make to it.

use std::collections::VecDeque;
use std::sync::Arc;

use aspectnews_pipeline::Store;
use aspectnews_summarize::teaching::{Spot, Studied};
use aspectnews_summarize::{AskModel, Summarizer, one_line, question_key};
use serde::Deserialize;

use super::column::{Column, Decision};
use crate::log::Log;
use crate::{Answers, Error, Result};

const MAX_QUESTIONS: usize = 100;
const MAX_QUESTION_CHARACTERS: usize = 1000;
/// How many requests are remembered, so that one which is sent twice takes effect once.
const REMEMBERED: usize = 200;

pub(super) struct Board {
    pub title: String,
    pub summarizer: Arc<Summarizer>,
    pub documents: Vec<Arc<Studied>>,
    /// At least this many are still to come; `None` once all are read.
    pub left_to_read: Option<usize>,
    /// Inputs that could not be read, and whatever else went wrong in the background.
    pub problems: Vec<String>,
    pub columns: Vec<Column>,
    /// Changes with anything that the page shows.
    pub version: u32,
    store: Store,
    /// Each entry is the whole list of questions.
    questions: Log,
    undo: Vec<Undo>,
    done: VecDeque<String>,
}

/// A cell, with its document's digest: a page may outlive the server that numbered its rows.
#[derive(Deserialize)]
pub(super) struct CellName {
    pub question: String,
    pub document: usize,
    pub digest: String,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub(super) enum Change {
    Add {
        question: String,
    },
    Reword {
        question: String,
        wording: String,
    },
    Remove {
        question: String,
    },
    Accept {
        cell: CellName,
        positions: Vec<usize>,
        /// The model's sentences that these replace, and which are thereby rejected.
        #[serde(default)]
        instead_of: Vec<usize>,
    },
    Reject {
        cell: CellName,
        positions: Vec<usize>,
    },
    Silent {
        cell: CellName,
    },
    /// Leaves the cell to the model again.
    Clear {
        cell: CellName,
    },
    Skip {
        cell: CellName,
        position: usize,
    },
    /// With a question, only a decision or a skip in that column.
    Undo {
        question: Option<String>,
    },
}

/// What to restore.
enum Undo {
    Questions(Vec<String>),
    Skip { question: String, spot: Spot },
    Decision { question: String, document: usize, decision: Decision },
}

fn refusal(words: &str) -> Error {
    Error::Answer(words.to_owned())
}

impl Board {
    pub fn open(
        title: &str,
        store: Store,
        folder: String,
        summarizer: Arc<Summarizer>,
    ) -> Result<Self> {
        let (questions, mut entries) = Log::open::<Vec<String>>(store.people(), folder)?;
        let columns =
            entries.pop().into_iter().flat_map(|it| it.content).map(|it| Column::open(&store, it));
        Ok(Self {
            title: title.to_owned(),
            summarizer,
            documents: Vec::new(),
            left_to_read: None,
            problems: Vec::new(),
            columns: columns.collect::<Result<_>>()?,
            version: rand::random(),
            store,
            questions,
            undo: Vec::new(),
            done: VecDeque::new(),
        })
    }

    pub fn touch(&mut self) {
        self.version = self.version.wrapping_add(1);
    }

    pub fn can_undo(&self) -> bool {
        !self.undo.is_empty()
    }

    /// Whether every cell has its answer.
    pub fn is_ready(&self) -> bool {
        self.left_to_read.is_none()
            && self.columns.iter().all(|it| !it.is_stale && it.ready() == self.documents.len())
    }

    pub fn place_of(&self, question: &str) -> Option<usize> {
        let key = question_key(question);
        self.columns.iter().position(|column| question_key(&column.question) == key)
    }

    pub fn column_of(&self, question: &str) -> Result<usize> {
        self.place_of(question)
            .ok_or_else(|| refusal("That question has been reworded or removed."))
    }

    /// The column of a cell that has its answer.
    pub fn find(&self, cell: &CellName) -> Result<usize> {
        let column = self.column_of(&cell.question)?;
        match self
            .documents
            .get(cell.document)
            .filter(|_| cell.document < self.columns[column].ready())
        {
            Some(studied) if studied.digest == cell.digest => Ok(column),
            Some(_) => Err(refusal("The documents have changed. Open the cell again.")),
            None => Err(refusal("That document is still being read. Try again in a moment.")),
        }
    }

    /// The model with every question of the grid.
    pub fn model(&mut self) -> Result<AskModel> {
        for column in &mut self.columns {
            let stored = Answers::open(&self.store, &column.question)?;
            if stored.judgments().len() != column.answers.judgments().len() {
                (column.answers, column.is_stale) = (stored, true);
            }
        }
        if !self.is_ready() {
            return Err(refusal(
                "Answers were added elsewhere, and are being learned. Save again in a moment.",
            ));
        }
        let mut model = self.summarizer.ask_model()?.clone();
        self.columns.iter().flat_map(|it| &it.pupil).for_each(|pupil| pupil.write_to(&mut model));
        Ok(model)
    }

    /// Adds those of `questions` that it lacks.
    pub fn include(&mut self, questions: Vec<String>) -> Result<()> {
        let new = questions.into_iter().filter(|it| self.place_of(it).is_none());
        self.set_questions(self.wordings().into_iter().chain(new).collect())
    }

    /// `id` is the page's name for the request. The change is in the store when this returns.
    pub fn apply(&mut self, id: String, change: Change) -> Result<()> {
        if self.done.contains(&id) {
            return Ok(());
        }
        let undo = self.change(change)?;
        self.undo.extend(undo);
        self.done.push_front(id);
        self.done.truncate(REMEMBERED);
        self.touch();
        Ok(())
    }

    fn change(&mut self, change: Change) -> Result<Option<Undo>> {
        let mut wordings = self.wordings();
        match change {
            Change::Add { question } => wordings.push(self.checked(&question, None)?),
            Change::Remove { question } => drop(wordings.remove(self.column_of(&question)?)),
            Change::Reword { question, wording } => {
                let at = self.column_of(&question)?;
                wordings[at] = self.checked(&wording, Some(at))?;
                Column::open(&self.store, wordings[at].clone())?
                    .inherit(&self.columns[at].answers)?;
            }
            Change::Accept { cell, positions, instead_of } => {
                return self.judge(&cell, &positions, &instead_of);
            }
            Change::Reject { cell, positions } => return self.judge(&cell, &[], &positions),
            Change::Silent { cell } => {
                return self.decide(&cell, |decision| {
                    decision.sentences.retain(|_, is_yes| !*is_yes);
                    decision.is_silent = true;
                });
            }
            Change::Clear { cell } => return self.decide(&cell, |it| *it = Decision::default()),
            Change::Skip { cell, position } => {
                let column = self.find(&cell)?;
                self.check_positions(&cell, &[position])?;
                let spot = Spot { document: cell.document, position };
                self.columns[column].skipped.insert(spot);
                return Ok(Some(Undo::Skip { question: cell.question, spot }));
            }
            Change::Undo { question } => return self.undo(question.as_deref()).map(|()| None),
        }
        let before = self.wordings();
        self.set_questions(wordings)?;
        Ok(Some(Undo::Questions(before)))
    }

    fn undo(&mut self, within: Option<&str>) -> Result<()> {
        let last_column = match self.undo.last() {
            Some(Undo::Decision { question, .. } | Undo::Skip { question, .. }) => {
                self.place_of(question)
            }
            _ => None,
        };
        if within.is_some_and(|question| self.place_of(question) != last_column) {
            return Err(refusal("There is nothing more to undo for this question."));
        }
        match self.undo.last() {
            Some(Undo::Skip { spot, .. }) => {
                last_column.into_iter().for_each(|at| _ = self.columns[at].skipped.remove(spot));
            }
            Some(Undo::Questions(wordings)) => self.set_questions(wordings.clone())?,
            Some(Undo::Decision { question, document, decision }) => {
                let column = self.column_of(question)?;
                if self.columns[column].ready() <= *document {
                    return Err(refusal(
                        "That question is still being asked. Try again in a moment.",
                    ));
                }
                self.columns[column].decide(*document, decision, &self.summarizer)?;
            }
            None => {}
        }
        self.undo.pop();
        Ok(())
    }

    fn judge(&mut self, cell: &CellName, yes: &[usize], no: &[usize]) -> Result<Option<Undo>> {
        self.find(cell)?;
        self.check_positions(cell, &[yes, no].concat())?;
        self.decide(cell, |decision| {
            decision.sentences.extend(no.iter().map(|at| (*at, false)));
            decision.sentences.extend(yes.iter().map(|at| (*at, true)));
            decision.is_silent &= yes.is_empty();
        })
    }

    fn check_positions(&self, cell: &CellName, positions: &[usize]) -> Result<()> {
        let count = self.documents[cell.document].document.sentences().len();
        match positions.iter().all(|at| *at < count) {
            true => Ok(()),
            false => Err(refusal("The document has no such sentence.")),
        }
    }

    fn decide(
        &mut self,
        cell: &CellName,
        edit: impl FnOnce(&mut Decision),
    ) -> Result<Option<Undo>> {
        let (column, document) = (self.find(cell)?, cell.document);
        let decision = self.columns[column].decision(document).unwrap_or_default();
        let mut wanted = decision.clone();
        edit(&mut wanted);
        if wanted == decision {
            return Ok(None);
        }
        self.columns[column].decide(document, &wanted, &self.summarizer)?;
        Ok(Some(Undo::Decision { question: cell.question.clone(), document, decision }))
    }

    fn wordings(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.question.clone()).collect()
    }

    /// A new wording, for the column `replaced` or for a new one.
    fn checked(&self, question: &str, replaced: Option<usize>) -> Result<String> {
        let question = one_line(question.trim());
        if !question.contains(char::is_alphanumeric) {
            Err(refusal("Type a question first."))
        } else if question.chars().count() > MAX_QUESTION_CHARACTERS {
            Err(refusal(&format!("A question may have {MAX_QUESTION_CHARACTERS} characters.")))
        } else if self.place_of(&question).is_some_and(|at| Some(at) != replaced) {
            Err(refusal("The grid has that question already."))
        } else {
            Ok(question)
        }
    }

    fn set_questions(&mut self, wordings: Vec<String>) -> Result<()> {
        if wordings == self.wordings() {
            return Ok(());
        } else if wordings.len() > MAX_QUESTIONS {
            return Err(refusal(&format!("A grid may have {MAX_QUESTIONS} questions.")));
        }
        let new = wordings.iter().filter(|it| self.columns.iter().all(|own| own.question != **it));
        let new: Vec<_> =
            new.map(|it| Column::open(&self.store, it.clone())).collect::<Result<_>>()?;
        self.questions.add(&wordings)?;
        self.columns.extend(new);
        self.columns.retain(|column| wordings.contains(&column.question));
        self.columns.sort_by_key(|column| wordings.iter().position(|it| *it == column.question));
        Ok(())
    }
}
