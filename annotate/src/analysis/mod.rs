//! The analyses of the Pin-Refine paper, for any study.

pub(crate) mod agreement;
pub(crate) mod overlap;
pub(crate) mod report;
pub(crate) mod stats;
pub(crate) mod thresholds;
pub(crate) mod workflows;

use std::collections::HashMap;

use crate::answer::Marks;
use crate::state::{Item, State};

/// A summary's information units against the gold ones, from 0 to 100.
pub(crate) struct Accuracy {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl Accuracy {
    pub fn of(marks: &Marks) -> Accuracy {
        let present = marks.units.iter().filter(|present| **present).count();
        let (gold, stated) = (marks.units.len(), present + marks.extra as usize);
        Accuracy {
            precision: percent(present, stated).unwrap_or(0.0),
            recall: percent(present, gold).unwrap_or(0.0),
            f1: percent(2 * present, gold + stated).unwrap_or(0.0),
        }
    }
}

/// One division, so that equal fractions are equal floats and rank as ties.
pub(crate) fn percent(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| (100 * part) as f64 / whole as f64)
}

/// Each person's first answer to each task. Its time includes reading the instructions.
pub(crate) struct Firsts(Vec<bool>);

impl Firsts {
    pub fn of(state: &State) -> Firsts {
        let mut firsts = HashMap::<_, &Item>::new();
        for item in state.answered() {
            let first = firsts.entry((item.person.to_lowercase(), item.slot.task)).or_insert(item);
            if item.at < first.at {
                *first = item;
            }
        }
        let mut flags = vec![false; state.items.len()];
        firsts.values().for_each(|item| flags[item.number as usize] = true);
        Firsts(flags)
    }

    pub fn has(&self, item: &Item) -> bool {
        self.0[item.number as usize]
    }

    /// The item's time, where it counts.
    pub fn seconds(&self, item: &Item) -> Option<f64> {
        item.seconds.filter(|_| item.counts() && !self.has(item))
    }
}
