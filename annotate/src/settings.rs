//! What a study asks, and of whom. These types are part of the stored format.

use serde::{Deserialize, Serialize};

use crate::task::{Task, Workflow};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub name: String,
    pub title: String,
    pub note: Option<String>,
    pub domain: String,
    pub aspect: String,
    pub prompt: String,
    pub instructions: Option<String>,
    pub keywords: Vec<String>,
    pub workflows: Vec<Workflow>,
    pub annotators: usize,
    pub pinners: usize,
    pub threshold: f64,
    pub judges: usize,
    pub reclaim_minutes: f64,
    pub people: Vec<Person>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub crowd: Option<Box<Crowd>>,
}

/// The terms of a study's public link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Crowd {
    /// How many participants may be working or have finished.
    pub places: usize,
    /// How many items each participant answers.
    pub items: usize,
    pub tasks: Vec<Task>,
    pub consent: String,
    /// The completion code.
    pub code: Option<String>,
    /// Where a participant goes at the end, with `{id}` for their id.
    pub redirect: Option<String>,
    /// The parameter of the address that holds a participant's id.
    pub id_parameter: String,
    pub arrivals_per_minute: usize,
}

/// Someone with a link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Person {
    pub name: String,
    pub tasks: Vec<Task>,
}

/// Mending a name's capitals does not make a new person.
pub(crate) fn is_same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.to_lowercase()
}

impl Settings {
    pub fn tasks(&self) -> impl Iterator<Item = Task> {
        Task::ALL.into_iter().filter(|task| self.workflows.contains(&task.workflow()))
    }

    /// How many people do `task` for each document, or for each summary.
    pub fn quota(&self, task: Task) -> usize {
        match task {
            Task::Pin => self.pinners,
            Task::Judge => self.judges,
            Task::Settle => 1,
            _ => self.annotators,
        }
    }

    pub fn is_for_crowd(&self, task: Task) -> bool {
        self.crowd.as_ref().is_some_and(|crowd| crowd.tasks.contains(&task))
    }

    pub fn may_do(&self, name: &str, task: Task) -> bool {
        self.people
            .iter()
            .any(|person| is_same_name(&person.name, name) && person.tasks.contains(&task))
    }
}
