//! A study in the store: numbered files of events, each written once and never changed.
//!
//! Whoever first creates the next file has decided what happens next, and a writer that loses
//! decides again from the winner's events. So a server and an import need no lock between them.

use aspectnews_pipeline::{People, Store};
use serde::{Deserialize, Serialize};

use crate::state::{Event, State};
use crate::{Error, Result};

/// The newest version of the files that this build reads. Each is written in the oldest that holds it.
const FORMAT: u32 = 2;
pub(crate) const STUDIES: &str = "studies";

#[derive(Serialize, Deserialize)]
struct Entry<Events> {
    format: u32,
    events: Events,
}

pub(crate) struct Journal {
    people: People,
    folder: String,
    /// How many files `state` holds.
    length: usize,
    /// Events that are in `state` and in no file.
    unsaved: Vec<Event>,
    state: State,
}

/// A change in the making. Its events take effect at once, and are saved all together or not at all.
pub(crate) struct Draft<'a>(&'a mut Journal);

impl Draft<'_> {
    pub fn state(&self) -> &State {
        &self.0.state
    }

    pub fn push(&mut self, event: Event) {
        self.0.unsaved.push(event.clone());
        self.0.state.apply(event).expect("an event that was made from this state fits it");
    }
}

pub(crate) fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

/// The names of a store's studies.
pub(crate) fn names(store: &Store) -> Result<Vec<String>> {
    let entries = store.people().list(STUDIES)?;
    let name = |path: &str| Some(path.split_once("/log/")?.0[STUDIES.len()..].get(1..)?.to_owned());
    let mut names: Vec<_> = entries.iter().filter_map(|entry| name(&entry.path)).collect();
    names.retain(|name| is_name(name));
    names.dedup();
    Ok(names)
}

impl Journal {
    /// Empty where the store has no such study.
    pub fn open(store: &Store, name: &str) -> Result<Journal> {
        let mut journal = Journal {
            people: store.people(),
            folder: format!("{STUDIES}/{name}"),
            length: 0,
            unsaved: Vec::new(),
            state: State::default(),
        };
        journal.reload()?;
        Ok(journal)
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn location(&self) -> String {
        self.people.locate(&self.folder)
    }

    /// The state as it was last read or written.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The state, with whatever other processes have added.
    pub fn latest(&mut self) -> Result<&State> {
        if !self.unsaved.is_empty() {
            self.reload()?;
        }
        while self.people.has(&self.path(self.length))? {
            self.read(self.length + 1)?;
        }
        Ok(&self.state)
    }

    /// Returns once what `decide` pushed is durable. `decide` runs again if another writer got in first.
    pub fn change<T>(&mut self, mut decide: impl FnMut(&mut Draft) -> Result<T>) -> Result<T> {
        loop {
            self.latest()?;
            let result = decide(&mut Draft(self))?;
            if self.unsaved.is_empty() {
                return Ok(result);
            }
            let format = self.unsaved.iter().map(Event::format).fold(1, u32::max);
            let entry = Entry { format, events: &self.unsaved };
            match self.people.add_document(&self.path(self.length), &entry) {
                Err(aspectnews_pipeline::Error::AlreadyExists { .. }) => continue,
                written => written?,
            }
            self.unsaved.clear();
            self.length += 1;
            return Ok(result);
        }
    }

    /// The secret from which links are derived. The first to ask makes it.
    pub fn secret(&self) -> Result<[u8; 32]> {
        crate::server::secret(&self.people, &self.folder)
    }

    fn path(&self, number: usize) -> String {
        format!("{}/log/{number:08}.json", self.folder)
    }

    /// Reads up to the highest file there is, so that a gap is an error and not a shorter study.
    fn reload(&mut self) -> Result<()> {
        let files = self.people.list(&format!("{}/log", self.folder))?;
        let number = |path: &str| {
            let number = path.rsplit('/').next()?.strip_suffix(".json")?.parse::<usize>().ok()?;
            (path == self.path(number)).then_some(number)
        };
        let count = files.iter().filter_map(|file| number(&file.path)).map(|at| at + 1).max();
        (self.state, self.length) = (State::default(), 0);
        // A stray high number is a gap too, and must not make us ask for every file below it.
        self.read(count.unwrap_or(0).min(files.len() + 1))?;
        self.unsaved.clear();
        Ok(())
    }

    fn read(&mut self, count: usize) -> Result<()> {
        let paths: Vec<_> = (self.length..count).map(|number| self.path(number)).collect();
        let entries = self.people.documents::<Entry<serde_json::Value>>(&paths)?;
        for (path, entry) in paths.iter().zip(entries) {
            let path = self.people.locate(path);
            let damaged = || Error::Damaged { path: path.clone() };
            let Entry { format, events } = entry.ok_or_else(damaged)?;
            if format > FORMAT {
                return Err(Error::NewerFormat { path, found: format, supported: FORMAT });
            }
            let events: Vec<Event> = serde_json::from_value(events).map_err(|_| damaged())?;
            for event in events {
                self.state.apply(event).ok_or_else(damaged)?;
            }
            self.length += 1;
        }
        Ok(())
    }
}
