//! How far a study has come, for its owner.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Utc;
use serde::Serialize;

use crate::crowd::Standing;
use crate::document::Document;
use crate::settings::Crowd;
use crate::state::{Item, Slot, State, Status};
use crate::task::Task;

#[derive(Serialize)]
pub(crate) struct Progress {
    tasks: Vec<TaskProgress>,
    crowd: Option<CrowdProgress>,
    /// Items that were given out and do not count, by status.
    uncounted: BTreeMap<String, usize>,
    /// By task, the documents that the people with links cannot finish.
    stuck: BTreeMap<&'static str, Vec<String>>,
    /// By task, the documents that they can finish only if someone who has paused comes back.
    waiting: BTreeMap<&'static str, Vec<String>>,
}

#[derive(Serialize)]
struct TaskProgress {
    task: Task,
    done: usize,
    open: usize,
    needed: usize,
}

#[derive(Serialize)]
struct CrowdProgress {
    finished: usize,
    working: usize,
    /// With the places of those who are away, which a newcomer can take.
    free: usize,
    /// The fewest newcomers who could do what the crowd's tasks still need.
    wanted: usize,
}

impl Progress {
    pub fn of(state: &State) -> Progress {
        let mut uncounted = BTreeMap::new();
        for item in state.items.iter().filter(|it| !it.counts() && it.status != Status::Open) {
            *uncounted.entry(item.status.name()).or_default() += 1;
        }
        let (mut stuck, mut waiting) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        let now = Utc::now();
        for document in &state.documents {
            let short = short_tasks(state, document, |_| true);
            let at_risk = short_tasks(state, document, |item| !state.is_abandoned(item, now));
            for task in short.union(&at_risk) {
                let list = if short.contains(task) { &mut stuck } else { &mut waiting };
                list.entry(task.name()).or_default().push(document.id.clone());
            }
        }
        Progress {
            tasks: state.settings.tasks().map(|task| task_progress(state, task)).collect(),
            crowd: state.settings.crowd.as_ref().map(|crowd| crowd_progress(state, crowd)),
            uncounted,
            stuck,
            waiting,
        }
    }
}

fn crowd_progress(state: &State, crowd: &Crowd) -> CrowdProgress {
    let now = Utc::now();
    let present = state.place_holders().filter(|participant| !state.is_away(participant, now));
    let (finished, working): (Vec<_>, Vec<_>) =
        present.partition(|participant| participant.standing == Standing::Finished);
    let promised = working.iter().map(|it| state.items_owed(crowd, &it.person.name)).sum();
    let (mut lacking, mut most_people) = (0_usize, 0_usize);
    for document in &state.documents {
        let slots = crowd.tasks.iter().flat_map(|task| slots(state, *task, document));
        let lacks: Vec<_> = slots.map(|slot| state.lack(&slot)).collect();
        let all: usize = lacks.iter().sum();
        // A judge may take each of a document's summaries, and anyone else only one of its slots.
        let is_judging = crowd.tasks.contains(&Task::Judge);
        let people = if is_judging { lacks.into_iter().max().unwrap_or(0) } else { all };
        (lacking, most_people) = (lacking + all, most_people.max(people));
    }
    let by_items = lacking.saturating_sub(promised).div_ceil(crowd.items);
    CrowdProgress {
        finished: finished.len(),
        working: working.len(),
        free: crowd.places.saturating_sub(finished.len() + working.len()),
        wanted: by_items.max(most_people.saturating_sub(working.len())),
    }
}

/// With those that wait for pins.
fn slots(state: &State, task: Task, document: &Document) -> Vec<Slot> {
    match task.judges() {
        true => state.slots(task, document),
        false => vec![Slot { task, document: document.id.clone(), summary: None }],
    }
}

fn task_progress(state: &State, task: Task) -> TaskProgress {
    let count = |status| {
        state.items.iter().filter(|it| (it.slot.task, it.status) == (task, status)).count()
    };
    let lack = |task| -> usize {
        let slots = state.documents.iter().flat_map(|document| slots(state, task, document));
        slots.map(|slot| state.lack(&slot)).sum()
    };
    let writing = state.settings.tasks().filter(|other| task == Task::Judge && other.writes());
    let still_to_write: usize = writing.map(lack).sum();
    let done = count(Status::Answered);
    let needed = done + lack(task) + still_to_write * state.settings.judges;
    TaskProgress { task, done, open: count(Status::Open), needed }
}

/// The tasks that lack people, where `holds` says which open items will be answered.
fn short_tasks(
    state: &State,
    document: &Document,
    holds: impl Fn(&Item) -> bool,
) -> BTreeSet<Task> {
    let short = |slots: Vec<Slot>| -> Vec<Task> {
        let sets = state.tightest(&slots, &holds);
        sets.iter().min_by_key(|set| set.len()).into_iter().flatten().map(|it| it.task).collect()
    };
    let judging = state.settings.tasks().filter(|task| task.judges());
    let judging = judging.filter(|task| !state.settings.is_for_crowd(*task));
    let alone = judging.flat_map(|task| state.slots(task, document)).map(|slot| vec![slot]);
    alone.chain([state.annotating_slots(&document.id)]).flat_map(short).collect()
}
