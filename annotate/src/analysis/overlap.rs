//! How far each person agrees with the others who did the same items.

use std::collections::{HashMap, HashSet};

use super::{percent, stats};
use crate::answer::Marks;
use crate::document::{Document, words};
use crate::state::{Item, State, Status};
use crate::task::Task;

/// One thing that an answer says, which another answer may say too.
#[derive(PartialEq, Eq, Hash)]
enum Choice {
    /// The position of a sentence that was rated 1 or more, or of a word that was marked.
    Position(usize),
    /// A word of a summary.
    Word(String),
    /// A judge's row, and its value.
    Mark(usize, u32),
}

fn choices(document: &Document, item: &Item) -> HashSet<Choice> {
    let answer = item.answer();
    let positions = |chosen: Vec<bool>| {
        (0..chosen.len()).filter(|at| chosen[*at]).map(Choice::Position).collect()
    };
    match item.slot.task {
        Task::Rate => positions(answer.ratings.iter().flatten().map(|it| *it > 0).collect()),
        Task::Highlight | Task::Pin => positions(document.layout().covered(answer.spans())),
        Task::Baseline | Task::Refine => words(answer.summary.as_deref().unwrap_or_default())
            .map(|(_, word)| Choice::Word(word.to_lowercase()))
            .collect(),
        Task::Judge | Task::Settle => {
            let values = answer.marks.iter().flat_map(|Marks { intent, units, extra, fluent }| {
                [intent, fluent].into_iter().chain(units).map(|it| u32::from(*it)).chain([*extra])
            });
            values.enumerate().map(|(row, value)| Choice::Mark(row, value)).collect()
        }
    }
}

/// By name in lower case, the mean F1 of each of a person's answers with each other answer that
/// counts for the same slot, from 0 to 100. An excluded person is still compared with the rest.
pub(crate) fn agreements(state: &State) -> HashMap<String, f64> {
    let mut scores = HashMap::<String, Vec<f64>>::new();
    for document in &state.documents {
        let items = state.items_of(&document.id);
        let items = items.filter(|item| item.counts() || item.status == Status::Excluded);
        let answers: Vec<_> = items.map(|item| (item, choices(document, item))).collect();
        for (item, own) in &answers {
            let others = answers.iter().filter(|(other, _)| {
                other.counts() && other.slot == item.slot && other.number != item.number
            });
            let f1 = others.map(|(_, theirs)| {
                // Two people who both chose nothing agree fully.
                percent(2 * own.intersection(theirs).count(), own.len() + theirs.len())
                    .unwrap_or(100.0)
            });
            scores.entry(item.person.to_lowercase()).or_default().extend(f1);
        }
    }
    scores.into_iter().filter_map(|(name, scores)| Some((name, stats::mean(&scores)?))).collect()
}
