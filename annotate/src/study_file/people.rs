//! Who gets a link, and for which tasks.

use std::collections::{BTreeMap, HashSet};

use serde::Deserialize;

use super::Texts;
use crate::settings::{Person, Settings};
use crate::task::{Task, choose};

pub(super) const MAX_PEOPLE: usize = 1_000;
/// Links beyond what a document needs, for whoever takes over skipped and abandoned items.
const SPARE: usize = 2;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, a list of names, or a table of names and tasks")]
pub(super) enum People {
    Count(usize),
    Names(Vec<String>),
    Tasks(BTreeMap<String, Texts>),
}

pub(super) fn list(
    given: Option<&People>,
    spare_judges: Option<usize>,
    settings: &Settings,
) -> Result<Vec<Person>, String> {
    let (judging, annotating): (Vec<_>, Vec<_>) = settings.tasks().partition(|task| task.judges());
    // The crowd's tasks need nobody with a link of their own, though such people may help.
    let in_house = |task: &Task| !settings.is_for_crowd(*task);
    let own_tasks: Vec<_> = annotating.iter().copied().filter(in_house).collect();
    let needed = own_tasks.iter().map(|task| settings.quota(*task)).sum::<usize>();
    let person =
        |name: &str, tasks: &[Task]| Person { name: name.trim().to_owned(), tasks: tasks.to_vec() };
    let numbered = |role: &str, count: usize, tasks: &[Task]| -> Vec<_> {
        let numbers = 1..=count.min(MAX_PEOPLE + 1);
        numbers.map(|number| person(&format!("{role}-{number}"), tasks)).collect()
    };
    let mut people = match given {
        None if needed == 0 => Vec::new(),
        None => numbered("annotator", needed + SPARE, &own_tasks),
        Some(People::Count(count)) => numbered("annotator", *count, &annotating),
        Some(People::Names(names)) => names.iter().map(|name| person(name, &annotating)).collect(),
        Some(People::Tasks(table)) => (table.iter())
            .map(|(name, texts)| Ok(person(name, &tasks(name, texts, settings)?)))
            .collect::<Result<_, String>>()?,
    };
    let annotators = people.iter().filter(|it| !it.tasks.contains(&Task::Judge)).count();
    if !judging.is_empty() {
        let (unnamed, spare) =
            if annotators == people.len() { (settings.judges, SPARE) } else { (0, 0) };
        let mut judges = numbered("judge", MAX_PEOPLE + 1, &judging);
        judges.retain(|judge| !people.iter().any(|it| it.name.eq_ignore_ascii_case(&judge.name)));
        judges.truncate(unnamed.saturating_add(spare_judges.unwrap_or(spare)));
        people.extend(judges);
    }
    check_names(&people, settings)?;
    if annotators < needed {
        return Err(format!(
            "each document needs {needed} different people, and there are {annotators}\n  \
             add to people, or lower annotators or pinners"
        ));
    }
    for task in settings.tasks().filter(in_house) {
        let able = people.iter().filter(|person| person.tasks.contains(&task)).count();
        let (name, quota) = (task.name(), settings.quota(task));
        if able < quota {
            return Err(format!("the task {name} needs {quota} people, and {able} may do it"));
        }
    }
    people.sort_by_key(|person| person.tasks.first().copied());
    Ok(people)
}

pub(super) fn tasks(name: &str, texts: &Texts, settings: &Settings) -> Result<Vec<Task>, String> {
    let choices: Vec<_> = settings.tasks().filter(|task| *task != Task::Settle).collect();
    let named = |text: &String| choose("task", text, &choices, Task::name);
    let named = texts.split().iter().map(named).collect::<Result<Vec<_>, _>>()?;
    match named.iter().filter(|task| task.judges()).count() {
        _ if named.is_empty() => Err(format!("{name} has no task")),
        0 => Ok(settings.tasks().filter(|task| named.contains(task)).collect()),
        all if all == named.len() => Ok(vec![Task::Judge, Task::Settle]),
        _ => {
            Err(format!("{name} cannot both judge and annotate, since a judge sees the gold units"))
        }
    }
}

fn check_names(people: &[Person], settings: &Settings) -> Result<(), String> {
    if people.len() > MAX_PEOPLE {
        return Err(format!("a study may have {MAX_PEOPLE} people"));
    }
    let mut taken = HashSet::from(["owner".to_owned()]);
    taken.extend(settings.crowd.as_ref().map(|_| "crowd".to_owned()));
    for Person { name, .. } in people {
        // The colon keeps these names apart from `turk:WORKER` and `crowd:ID`.
        if !(1..=64).contains(&name.chars().count())
            || name.contains(|c: char| c == ':' || c.is_control())
        {
            return Err(format!(
                "{name:?} cannot name a person: use 1 to 64 characters, and no colon"
            ));
        }
        if !taken.insert(name.to_lowercase()) {
            return Err(format!("the name {name} is taken; each link needs its own"));
        }
    }
    Ok(())
}
