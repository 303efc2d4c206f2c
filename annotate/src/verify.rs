//! Checking what people made: each file against its checksum, and each log for gaps.

use std::collections::{BTreeMap, BTreeSet};

use aspectnews_pipeline::{Damage, Store, Verification};
use serde::de::IgnoredAny;

use crate::answers::ANSWERS;
use crate::journal::{self, Journal, STUDIES};
use crate::review::REVIEWS;
use crate::{Error, Result};

/// A file of ours in `people/`.
struct File {
    path: String,
    /// What it belongs to, for the report.
    owner: String,
    /// Its place in its folder's log, from 0. A secret has none.
    position: Option<u64>,
}

impl File {
    fn at(path: String) -> Option<File> {
        let parts: Vec<_> = path.strip_suffix(".json")?.split('/').collect();
        let (owner, position) = match parts[..] {
            [STUDIES, name, "secret"] => (format!("study {name}"), None),
            [STUDIES, name, "log", number] => (format!("study {name}"), Some(number.parse().ok()?)),
            [REVIEWS, _, "secret"] => (REVIEWS.to_owned(), None),
            [area @ (ANSWERS | REVIEWS), _, name] => {
                let number: u64 = name.split_once('-')?.0.parse().ok()?;
                (area.to_owned(), Some(number.checked_sub(1)?))
            }
            _ => return None,
        };
        Some(File { path, owner, position })
    }
}

/// Reads every file of the store's studies, taught answers and reviews, and changes nothing. The
/// loss of a log's very last files cannot be seen.
pub fn verify(store: &Store) -> Result<Verification> {
    let people = store.people();
    let files: Vec<_> = people.list("")?.into_iter().filter_map(|it| File::at(it.path)).collect();
    let paths: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
    let mut damaged = Vec::new();
    let mut logs = BTreeMap::<_, BTreeSet<_>>::new();
    for (file, content) in files.iter().zip(people.documents::<IgnoredAny>(&paths)?) {
        if content.is_none() {
            damaged.push(damage(&file.owner, people.locate(&file.path), "changed or cut short"));
        }
        let folder = file.path.rsplit_once('/').unwrap_or_default().0;
        logs.entry((folder, &file.owner)).or_default().extend(file.position);
    }
    for ((folder, owner), positions) in logs {
        let lost = positions.last().map_or(0, |last| last - (positions.len() as u64 - 1));
        if lost > 0 {
            let problem = format!("missing {lost} of its numbered files");
            damaged.push(damage(owner, people.locate(folder), &problem));
        }
    }
    // Whole files may still not follow from each other, as when two copies of a study are mixed.
    for name in journal::names(store)? {
        let owner = format!("study {name}");
        if damaged.iter().all(|damage| damage.step != owner) {
            match Journal::open(store, &name) {
                Err(Error::Damaged { path }) => damaged.push(damage(&owner, path, "out of place")),
                opened => drop(opened?),
            }
        }
    }
    Ok(Verification { checked: files.len() as u64, damaged })
}

fn damage(owner: &str, path: String, problem: &str) -> Damage {
    Damage { step: owner.to_owned(), path, problem: problem.to_owned() }
}
