//! Storing a study, and changing it without changing what its answers mean.

use std::collections::HashMap;

use crate::assign::count_late;
use crate::document::Document;
use crate::journal::Draft;
use crate::state::{Event, Item, Status};
use crate::task::Task;
use crate::{Error, Plan, Result};

pub(crate) fn revise(draft: &mut Draft, plan: &Plan) -> Result<()> {
    let (state, Plan { settings, documents, .. }) = (draft.state(), plan);
    let by_id: HashMap<_, _> = documents.iter().map(|it| (it.id.as_str(), it)).collect();
    // What an item showed that it would no longer show.
    let change = |item: &Item| {
        let (old, id) = (&state.settings, &item.slot.document);
        let (was, task) = (state.find(id)?, item.slot.task);
        let Some(now) = by_id.get(id.as_str()) else {
            return Some(format!("the document {id} cannot be removed{}", about_ids(plan, was)));
        };
        if (&old.aspect, &old.prompt) != (&settings.aspect, &settings.prompt) {
            Some("its aspect and prompt cannot change".to_owned())
        } else if was.sentences != now.sentences {
            Some(format!("the text of the document {id} cannot change{}", about_ids(plan, was)))
        } else if task.judges() && gold(was) != gold(now) {
            Some(format!("the gold units of the document {id} cannot change"))
        } else if task.judges() && old.judges != settings.judges {
            Some("its number of judges cannot change (spare_judges adds links)".to_owned())
        } else if task == Task::Refine
            && (old.pinners, old.threshold) != (settings.pinners, settings.threshold)
        {
            Some("its pinners and threshold cannot change".to_owned())
        } else {
            None
        }
    };
    if let Some(what) = state.answered().find_map(change) {
        return Err(Error::Revision { study: settings.name.clone(), what });
    }
    let may_keep = |item: &Item| match state.participant(&item.person) {
        Some(_) => settings.crowd.is_some() && settings.tasks().any(|it| it == item.slot.task),
        None => settings.may_do(&item.person, item.slot.task),
    };
    let void = state.items.iter().filter(|it| match it.status {
        // It may count later, so it must not outlive what it is about.
        Status::Late | Status::Excluded => change(it).is_some(),
        _ => it.is_pending() && (change(it).is_some() || !may_keep(it)),
    });
    let mut events: Vec<_> =
        void.map(|item| Event::Closed { item: item.number, status: Status::Withdrawn }).collect();
    if state.settings != *settings {
        events.push(Event::Settings(settings.clone()));
    }
    if state.documents != *documents {
        events.push(Event::Documents(documents.to_vec()));
    }
    events.into_iter().for_each(|event| draft.push(event));
    documents.iter().for_each(|document| count_late(draft, &document.id));
    Ok(())
}

/// Further lines for a refusal, where a document may only have moved.
fn about_ids(plan: &Plan, was: &Document) -> String {
    let mut lines = String::new();
    if let Some(moved) = plan.documents.iter().find(|it| it.sentences == was.sentences) {
        lines += &format!("\n  the text that it had is now under the id {}", moved.id);
    }
    if plan.has_positional_ids {
        lines += "\n  documents without an id column get ids from their paths and line numbers: \
                  keep the files' names, and add rows only at the end";
    }
    lines
}

/// What a judge sees of the gold file, which is not the quotes.
fn gold(document: &Document) -> (Vec<&String>, &Option<String>) {
    (document.units.iter().map(|unit| &unit.text).collect(), &document.intent)
}
