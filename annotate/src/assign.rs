//! Who gets which item, and what becomes of it.

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::answer::{Answer, Submission};
use crate::crowd::Standing;
use crate::document::Document;
use crate::journal::Draft;
use crate::settings::{Person, is_same_name};
use crate::state::{Event, Given, Item, Slot, State, Status};
use crate::task::Task;
use crate::view::View;
use crate::{Error, Result, crowd};

/// Each person meets the documents of a block in an order of their own, so that the first items,
/// whose times are left out, are not all one document. Blocks go in order, so documents get finished.
const BLOCK: usize = 10;

/// What became of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Receipt {
    Saved,
    /// Saved, but not counted.
    Late,
    /// The item had an answer already, which stands.
    Repeat,
    /// Not saved: the item was skipped or withdrawn.
    Closed,
}

impl State {
    /// The slots of a task that can be worked on now, whether or not they are full.
    pub fn slots(&self, task: Task, document: &Document) -> Vec<Slot> {
        let slot = |summary| Slot { task, document: document.id.clone(), summary };
        match task {
            Task::Judge | Task::Settle => (self.summaries(&document.id))
                .filter(|summary| task == Task::Judge || self.is_disputed(summary))
                .map(|summary| slot(Some(summary.number)))
                .collect(),
            Task::Refine if self.pins(document).is_none() => Vec::new(),
            _ => vec![slot(None)],
        }
    }

    /// How many more answers a slot needs.
    pub fn lack(&self, slot: &Slot) -> usize {
        let answers = self.answers(slot.task, &slot.document, slot.summary);
        self.settings.quota(slot.task).saturating_sub(answers.len())
    }

    pub fn open_items(&self, slot: &Slot) -> Vec<&Item> {
        let items = self.items_of(&slot.document);
        items.filter(|item| item.status == Status::Open && item.slot == *slot).collect()
    }

    /// The item that rules a person out of a slot. A person gets a document once, whatever the task,
    /// since a second reading would be a primed one. Only judges come back, once for each summary.
    pub fn reading(&self, person: &str, slot: &Slot) -> Option<&Item> {
        self.items_of(&slot.document).find(|item| {
            let is_other_summary =
                slot.task.judges() && item.slot.task.judges() && item.slot != *slot;
            // A withdrawn item is no reading, unless it showed a would-be pinner the others' pins.
            let is_void = item.status == Status::Withdrawn
                && (item.slot.task, slot.task) != (Task::Refine, Task::Pin);
            !is_void && !is_other_summary && is_same_name(&item.person, person)
        })
    }

    /// Whether the slot is still there: a rejection can take away its pins, summary or dispute.
    pub fn offers(&self, slot: &Slot) -> bool {
        self.find(&slot.document).is_some_and(|it| self.slots(slot.task, it).contains(slot))
    }

    /// Pins and judgments past their quota would change spans and verdicts that are already in use,
    /// and a refiner's answer is only about the spans that they saw.
    pub fn is_too_late(&self, slot: &Slot, answer: &Answer) -> bool {
        !self.offers(slot)
            || match slot.task {
                Task::Pin | Task::Judge | Task::Settle => self.lack(slot) == 0,
                Task::Refine => {
                    // By words, since a stored span may lack the sign that is now part of its number.
                    let document = self.document(&slot.document);
                    let layout = document.layout();
                    self.kept_spans(document) != Some(layout.runs(&layout.covered(answer.spans())))
                }
                _ => false,
            }
    }

    /// Whether someone who was last seen at that time may have left for good.
    pub fn is_long_ago(&self, at: DateTime<Utc>, now: DateTime<Utc>) -> bool {
        (now - at).as_seconds_f64() >= 60.0 * self.settings.reclaim_minutes
    }

    pub fn is_abandoned(&self, item: &Item, now: DateTime<Utc>) -> bool {
        self.is_long_ago(item.at, now)
    }

    /// A participant's tasks may include one that the study has dropped since they joined.
    fn may_take(&self, person: &Person, task: Task) -> bool {
        person.tasks.contains(&task)
            && self.settings.workflows.contains(&task.workflow())
            && !self.is_excluded(&person.name)
    }

    fn is_eligible(&self, person: &Person, slot: &Slot) -> bool {
        self.may_take(person, slot.task) && self.reading(&person.name, slot).is_none()
    }

    /// The slots of a document that compete for people, since a person fills only one of them.
    /// The crowd's tasks are not among them: more people can always be recruited for those.
    pub fn annotating_slots(&self, document: &str) -> Vec<Slot> {
        let tasks = self.settings.tasks().filter(|task| !task.judges());
        let tasks = tasks.filter(|task| !self.settings.is_for_crowd(*task));
        tasks.map(|task| Slot { task, document: document.to_owned(), summary: None }).collect()
    }

    /// The sets of competing `slots` that lack the most people, by Hall's theorem. Where none lacks
    /// any, they are those with nobody to spare, and the empty set. `holds` says which open items
    /// will be answered.
    pub fn tightest<'a>(
        &self,
        slots: &'a [Slot],
        holds: impl Fn(&Item) -> bool,
    ) -> Vec<Vec<&'a Slot>> {
        let unclaimed = |slot: &&Slot| {
            let held = self.open_items(slot).into_iter().filter(|item| holds(item));
            self.lack(slot).saturating_sub(held.count())
        };
        let sets = (0..1 << slots.len()).map(|bits: usize| {
            let chosen = (0..slots.len()).filter(|at| bits >> at & 1 == 1);
            let set: Vec<_> = chosen.map(|at| &slots[at]).collect();
            let need: usize = set.iter().map(unclaimed).sum();
            let people = self.settings.people.iter();
            let able =
                people.filter(|person| set.iter().any(|slot| self.is_eligible(person, slot)));
            (need.checked_sub(able.take(need + 1).count()), set)
        });
        let sets: Vec<_> = sets.collect();
        let most = sets.iter().filter_map(|(short, _)| *short).max();
        sets.into_iter().filter(|(short, _)| *short == most).map(|(_, set)| set).collect()
    }

    /// Whether giving the person this slot would leave its document shorter of people.
    fn is_needed_elsewhere(&self, person: &Person, slot: &Slot) -> bool {
        let needs_them = |set: &Vec<&Slot>| {
            !set.contains(&slot) && set.iter().any(|other| self.is_eligible(person, other))
        };
        !slot.task.judges()
            && person.tasks.len() > 1
            && self
                .tightest(&self.annotating_slots(&slot.document), |_| true)
                .iter()
                .any(needs_them)
    }

    pub fn open_item(&self, person: &str) -> Option<&Item> {
        self.items_by(person).rfind(|item| item.status == Status::Open)
    }

    /// The last item that the person left, by answering it or otherwise.
    pub fn previous_item(&self, person: &str) -> Option<&Item> {
        self.items_by(person).rfind(|it| !matches!(it.status, Status::Open | Status::Withdrawn))
    }

    /// The item that the person has just skipped, while nobody else has taken it.
    pub fn resumable(&self, person: &Person) -> Option<&Item> {
        self.previous_item(&person.name).filter(|Item { status, slot, .. }| {
            *status == Status::Skipped
                && self.participant(&person.name).is_none_or(|it| it.standing == Standing::Working)
                && self.may_take(person, slot.task)
                && self.offers(slot)
                && self.lack(slot) > self.open_items(slot).len()
        })
    }

    /// How many more items the person could get, beyond one that they hold, if nobody else took
    /// them. For a judge, disputes that have not arisen yet are not counted.
    pub fn items_ahead(&self, person: &Person) -> usize {
        let wants = |slot: &Slot| {
            self.lack(slot) > self.open_items(slot).len() && self.is_eligible(person, slot)
        };
        let of_document = |document: &Document| {
            let slot = |task| Slot { task, document: document.id.clone(), summary: None };
            if !self.may_take(person, Task::Judge) {
                return usize::from(person.tasks.iter().any(|task| wants(&slot(*task))));
            }
            let writing = self.settings.tasks().filter(|task| task.writes());
            let unwritten: usize = writing.map(|task| self.lack(&slot(task))).sum();
            let slots = person.tasks.iter().flat_map(|task| self.slots(*task, document));
            unwritten + slots.filter(wants).count()
        };
        self.documents.iter().map(of_document).sum()
    }

    /// Whether the person may still get an item, now or after others have worked.
    pub fn may_need(&self, person: &Person) -> bool {
        let wants = |slot: &Slot| self.lack(slot) > 0 && self.is_eligible(person, slot);
        self.documents.iter().any(|document| {
            let slot = |task| Slot { task, document: document.id.clone(), summary: None };
            if self.may_take(person, Task::Judge) {
                self.settings.tasks().any(|task| task.writes() && self.lack(&slot(task)) > 0)
                    || self.summaries(&document.id).any(|summary| self.verdict(summary).is_none())
            } else {
                person.tasks.iter().any(|task| wants(&slot(*task)))
            }
        })
    }

    /// A judge rates alone before settling. Anyone else stays with one task while it has work for
    /// them, and otherwise takes the one that is shortest of hands.
    fn preference(&self, person: &Person) -> Vec<Task> {
        let latest = |name: &str| self.items_by(name).next_back().map(|item| item.slot.task);
        let mut tasks = person.tasks.clone();
        if !tasks.contains(&Task::Judge) {
            tasks.sort_by_cached_key(|&task| {
                let hands =
                    self.link_holders().filter(|other| latest(&other.name) == Some(task)).count();
                let staffed = 1000 * hands / self.settings.quota(task);
                (latest(&person.name) != Some(task), staffed, task != Task::Pin)
            });
        }
        tasks
    }

    /// A slot for the person, and the abandoned item that must make room.
    pub fn vacancy(&self, person: &Person, now: DateTime<Utc>) -> Option<(Slot, Option<u32>)> {
        let room = |slot: Slot| {
            let (lack, open) = (self.lack(&slot), self.open_items(&slot));
            if lack == 0 || !self.is_eligible(person, &slot) {
                return None;
            }
            let abandoned = match open.len() < lack {
                true => None,
                false => Some(open.iter().find(|item| self.is_abandoned(item, now))?.number),
            };
            (!self.is_needed_elsewhere(person, &slot)).then_some((slot, abandoned))
        };
        // Summaries are shuffled too: the order in which they were written would tell their workflow.
        let order = |(slot, _): &(Slot, _)| {
            let hash = |text: String| *blake3::hash(text.as_bytes()).as_bytes();
            let place = format!("{} {}", person.name, slot.document);
            (hash(place.clone()), hash(format!("{place} {:?}", slot.summary)))
        };
        self.preference(person).into_iter().find_map(|task| {
            self.documents.chunks(BLOCK).find_map(|block| {
                let slots = block.iter().flat_map(|document| self.slots(task, document));
                slots.filter_map(room).min_by_key(order)
            })
        })
    }
}

/// Gives the person an item, unless they hold one or there is none for them.
pub(crate) fn give(draft: &mut Draft, person: &Person, now: DateTime<Utc>) {
    let state = draft.state();
    if state.open_item(&person.name).is_some() || state.is_excluded(&person.name) {
        return;
    }
    match state.participant(&person.name).cloned() {
        Some(participant) => crowd::proceed(draft, &participant, now),
        None => hand_out(draft, person, now),
    }
}

/// Gives the person the next vacant slot, if there is one.
pub(crate) fn hand_out(draft: &mut Draft, person: &Person, now: DateTime<Utc>) {
    let state = draft.state();
    let Some((slot, abandoned)) = state.vacancy(person, now) else { return };
    let item = state.items.len() as u32;
    if let Some(item) = abandoned {
        draft.push(Event::Closed { item, status: Status::Reclaimed });
    }
    let person = person.name.clone();
    draft.push(Event::Given(Given { item, slot, person, at: now, assignment: None }));
}

pub(crate) fn answer(
    draft: &mut Draft,
    item: u32,
    submission: &Submission,
    now: DateTime<Utc>,
) -> Result<Receipt> {
    let state = draft.state();
    let Item { slot, at, status, .. } = &state.items[item as usize];
    match status {
        Status::Open | Status::Reclaimed => {}
        Status::Answered | Status::Late => return Ok(Receipt::Repeat),
        _ => return Ok(Receipt::Closed),
    }
    let submission = submission.checked(slot, state)?;
    let is_in_time = *status == Status::Open && !state.is_too_late(slot, &submission.answer);
    let status = if is_in_time { Status::Answered } else { Status::Late };
    let seconds = Some((now - *at).num_milliseconds().max(0) as f64 / 1000.0);
    let document = slot.document.clone();
    draft.push(Event::Answered { item, status, seconds, submission });
    count_late(draft, &document);
    Ok(if draft.state().items[item as usize].counts() { Receipt::Saved } else { Receipt::Late })
}

pub(crate) fn skip(draft: &mut Draft, item: u32) -> Result<()> {
    let Item { person, status, .. } = &draft.state().items[item as usize];
    if *status == Status::Open {
        if !draft.state().may_skip(person) {
            return Err(Error::Answer("You cannot skip any more items.".to_owned()));
        }
        close(draft, item, Status::Skipped);
    }
    Ok(())
}

/// Undoes a skip. The item that the person got in its place is free for anyone again.
pub(crate) fn resume(draft: &mut Draft, person: &Person, item: u32) -> Result<()> {
    let state = draft.state();
    let held = state.open_item(&person.name).map(|item| item.number);
    if held == Some(item) {
        return Ok(());
    }
    if state.resumable(person).is_none_or(|skipped| skipped.number != item) {
        return Err(Error::Answer("That item is no longer free.".to_owned()));
    }
    draft.push(Event::Closed { item, status: Status::Open });
    if let Some(held) = held {
        close(draft, held, Status::Withdrawn);
    }
    Ok(())
}

/// Ends an item without an answer, which may make room for a late one.
pub(crate) fn close(draft: &mut Draft, item: u32, status: Status) {
    let document = draft.state().items[item as usize].slot.document.clone();
    draft.push(Event::Closed { item, status });
    count_late(draft, &document);
}

/// Does `change`, and then withdraws the unanswered items whose spans, summary or dispute it changed.
pub(crate) fn withdrawing_changed<T>(draft: &mut Draft, change: impl FnOnce(&mut Draft) -> T) -> T {
    let state = draft.state();
    let pending = state.items.iter().filter(|item| item.is_pending());
    let shown: Vec<_> = pending.map(|it| (it.number, View::of(state, &it.slot))).collect();
    let result = change(draft);
    for (number, view) in shown {
        let (state, item) = (draft.state(), &draft.state().items[number as usize]);
        if item.is_pending() && (!state.offers(&item.slot) || View::of(state, &item.slot) != view) {
            close(draft, number, Status::Withdrawn);
        }
    }
    result
}

/// Counts a document's late answers, earliest first, where their slots have room again.
pub(crate) fn count_late(draft: &mut Draft, document: &str) {
    let earliest = |state: &State| {
        let mut late = state.items_of(document).filter(|item| item.status == Status::Late);
        let fits = |item: &&Item| {
            // Whoever took over an item keeps its place, but an import never waits for the app.
            let held =
                if item.assignment.is_some() { 0 } else { state.open_items(&item.slot).len() };
            state.lack(&item.slot) > held
                && !state.is_too_late(&item.slot, item.answer())
                && item.submission.checked(&item.slot, state).is_ok()
        };
        late.find(fits).map(|item| item.number)
    };
    while let Some(item) = earliest(draft.state()) {
        draft.push(Event::Closed { item, status: Status::Answered });
    }
}
