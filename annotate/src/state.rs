//! A study as its events leave it.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::answer::{Answer, Marks, Submission};
use crate::crowd::{Participant, Standing};
use crate::document::{Document, Span};
use crate::settings::{Person, Settings};
use crate::task::Task;

/// Part of the stored format. Events hold decisions as they were made, so a later version with
/// other rules of assignment reads the same study from them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Event {
    Settings(Settings),
    Documents(Vec<Document>),
    Given(Given),
    Answered {
        item: u32,
        status: Status,
        seconds: Option<f64>,
        submission: Submission,
    },
    /// Sets an item's status, which may also count a late answer or open a skipped item again.
    Closed {
        item: u32,
        status: Status,
    },
    /// Someone from the crowd agreed to the consent text of the latest settings.
    Joined {
        person: Person,
        at: DateTime<Utc>,
    },
    Standing {
        person: String,
        standing: Standing,
        at: DateTime<Utc>,
    },
    Exclusion {
        person: String,
        is_excluded: bool,
    },
}

impl Event {
    /// The oldest format that can hold it. Only a crowd or an exclusion needs format 2, so any
    /// other study still opens in a release that reads format 1.
    pub fn format(&self) -> u32 {
        match self {
            Self::Settings(Settings { crowd: Some(_), .. })
            | Self::Joined { .. }
            | Self::Standing { .. }
            | Self::Exclusion { .. }
            | Self::Answered { status: Status::Excluded, .. }
            | Self::Closed { status: Status::Excluded, .. } => 2,
            _ => 1,
        }
    }
}

/// A piece of work that its task's quota of people must each do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub task: Task,
    pub document: String,
    /// The item whose summary is judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Given {
    pub item: u32,
    pub slot: Slot,
    pub person: String,
    pub at: DateTime<Utc>,
    /// Mechanical Turk's id for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub assignment: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Status {
    Open,
    Answered,
    Skipped,
    /// Left too long, and given to someone else.
    Reclaimed,
    /// Answered after others had taken its place, or after what it showed had changed.
    Late,
    /// The study was changed under it, or its holder was excluded or went back to a skipped item.
    Withdrawn,
    /// By the requester, on Mechanical Turk.
    Rejected,
    /// By a worker on Mechanical Turk who had seen the document.
    Repeated,
    /// Answered by someone whom the owner has excluded.
    Excluded,
}

impl Status {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// One person's turn at a slot.
#[derive(Clone, Debug)]
pub(crate) struct Item {
    pub number: u32,
    pub slot: Slot,
    pub person: String,
    pub at: DateTime<Utc>,
    pub assignment: Option<String>,
    pub status: Status,
    /// How often it was skipped, with the skips that were undone.
    pub skips: usize,
    pub seconds: Option<f64>,
    pub submission: Submission,
}

impl Item {
    pub fn answer(&self) -> &Answer {
        &self.submission.answer
    }

    pub fn counts(&self) -> bool {
        self.status == Status::Answered
    }

    /// Whether its holder answered it, even if the answer does not count.
    pub fn is_done(&self) -> bool {
        matches!(self.status, Status::Answered | Status::Late | Status::Excluded)
    }

    /// Whether its holder can still answer it.
    pub fn is_pending(&self) -> bool {
        matches!(self.status, Status::Open | Status::Reclaimed)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    pub settings: Settings,
    pub documents: Vec<Document>,
    pub items: Vec<Item>,
    /// In order of arrival.
    pub participants: Vec<Participant>,
    positions: HashMap<String, usize>,
    participant_positions: HashMap<String, usize>,
    excluded: HashSet<String>,
    by_document: HashMap<String, Vec<usize>>,
    by_person: HashMap<String, Vec<usize>>,
}

impl State {
    /// `None` when the event cannot follow those before it.
    pub fn apply(&mut self, event: Event) -> Option<()> {
        match event {
            Event::Settings(settings) => self.settings = settings,
            Event::Documents(documents) => {
                self.positions = documents.iter().map(|it| it.id.clone()).zip(0..).collect();
                self.documents = documents;
            }
            Event::Given(Given { item: number, slot, person, at, assignment }) => {
                let position = self.items.len();
                self.find(&slot.document).filter(|_| number as usize == position)?;
                self.by_document.entry(slot.document.clone()).or_default().push(position);
                self.by_person.entry(person.to_lowercase()).or_default().push(position);
                self.items.push(Item {
                    number,
                    slot,
                    person,
                    at,
                    assignment,
                    status: Status::Open,
                    skips: 0,
                    seconds: None,
                    submission: Submission::default(),
                });
            }
            Event::Answered { item, status, seconds, submission } => {
                let item = self.items.get_mut(item as usize)?;
                (item.status, item.seconds, item.submission) = (status, seconds, submission);
            }
            Event::Closed { item, status } => {
                let item = self.items.get_mut(item as usize)?;
                item.status = status;
                item.skips += usize::from(status == Status::Skipped);
            }
            Event::Joined { person, at } => {
                let position = self.participants.len();
                self.participant_positions.insert(person.name.to_lowercase(), position);
                let standing = Standing::Working;
                self.participants.push(Participant { person, joined_at: at, standing, since: at });
            }
            Event::Standing { person, standing, at } => {
                let position = *self.participant_positions.get(&person.to_lowercase())?;
                let participant = &mut self.participants[position];
                (participant.standing, participant.since) = (standing, at);
            }
            Event::Exclusion { person, is_excluded: true } => {
                self.excluded.insert(person.to_lowercase());
            }
            Event::Exclusion { person, is_excluded: false } => {
                self.excluded.remove(&person.to_lowercase());
            }
        }
        Some(())
    }

    pub fn participant(&self, name: &str) -> Option<&Participant> {
        self.participant_positions.get(&name.to_lowercase()).map(|at| &self.participants[*at])
    }

    pub fn is_excluded(&self, name: &str) -> bool {
        !self.excluded.is_empty() && self.excluded.contains(&name.to_lowercase())
    }

    /// Everyone who has a link. Participants have theirs while the study has a crowd.
    pub fn link_holders(&self) -> impl Iterator<Item = &Person> {
        let participants = self.participants.iter().filter(|_| self.settings.crowd.is_some());
        self.settings.people.iter().chain(participants.map(|participant| &participant.person))
    }

    pub fn find(&self, id: &str) -> Option<&Document> {
        self.positions.get(id).map(|position| &self.documents[*position])
    }

    /// The document of an item that is open, reclaimed or answered: a revision keeps those.
    pub fn document(&self, id: &str) -> &Document {
        &self.documents[self.positions[id]]
    }

    pub fn items_of(&self, document: &str) -> impl Iterator<Item = &Item> + use<'_> {
        self.by_document.get(document).into_iter().flatten().map(|at| &self.items[*at])
    }

    pub fn items_by(&self, person: &str) -> impl DoubleEndedIterator<Item = &Item> + use<'_> {
        self.by_person.get(&person.to_lowercase()).into_iter().flatten().map(|at| &self.items[*at])
    }

    /// Every item that counts.
    pub fn answered(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.counts())
    }

    /// The items that count for a task of a document, or of one of its summaries.
    pub fn answers(&self, task: Task, document: &str, summary: Option<u32>) -> Vec<&Item> {
        let fits = |item: &&Item| item.slot.task == task && item.slot.summary == summary;
        self.items_of(document).filter(|item| item.counts()).filter(fits).collect()
    }

    pub fn summaries(&self, document: &str) -> impl Iterator<Item = &Item> + use<'_> {
        self.items_of(document).filter(|item| item.counts() && item.slot.task.writes())
    }

    /// Each pinner's spans, once all have pinned.
    pub fn pins(&self, document: &Document) -> Option<Vec<&[Span]>> {
        let pins = self.answers(Task::Pin, &document.id, None);
        (pins.len() >= self.settings.pinners)
            .then(|| pins.into_iter().map(|item| item.answer().spans()).collect())
    }

    pub fn kept_spans(&self, document: &Document) -> Option<Vec<Span>> {
        let (pins, layout) = (self.pins(document)?, document.layout());
        Some(layout.runs(&layout.agreed(&pins, self.settings.threshold)))
    }

    /// Each judge's own marks for a summary, once all have judged it.
    pub fn judgments(&self, summary: &Item) -> Option<Vec<&Marks>> {
        let marks = self.marks(Task::Judge, summary);
        (marks.len() >= self.settings.judges).then_some(marks)
    }

    pub fn is_disputed(&self, summary: &Item) -> bool {
        self.judgments(summary).is_some_and(|marks| marks.iter().any(|it| *it != marks[0]))
    }

    /// The marks that the judges all gave, or that they settled on.
    pub fn verdict(&self, summary: &Item) -> Option<&Marks> {
        let settled = self.marks(Task::Settle, summary).first().copied();
        settled.or_else(|| Some(self.judgments(summary).filter(|_| !self.is_disputed(summary))?[0]))
    }

    fn marks(&self, task: Task, summary: &Item) -> Vec<&Marks> {
        let items = self.answers(task, &summary.slot.document, Some(summary.number));
        items.into_iter().filter_map(|item| item.answer().marks.as_ref()).collect()
    }
}
