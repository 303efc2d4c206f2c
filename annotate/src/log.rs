//! A folder of entries in `people/`, each written once: `NUMBER-TIME.json`.
//!
//! Two writers may take the same number. Both entries then count, so nothing needs a lock.

use aspectnews_pipeline::{People, say};
use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The version of the files that this build reads and writes.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry<T> {
    format: u32,
    pub at: DateTime<Utc>,
    pub content: T,
}

pub(crate) struct Log {
    people: People,
    folder: String,
    last_number: u64,
}

impl Log {
    /// With the entries at any depth under `folder`, by folder and then oldest first. A damaged
    /// one is named, and the others still count.
    pub fn open<T: DeserializeOwned>(
        people: People,
        folder: String,
    ) -> Result<(Self, Vec<Entry<T>>)> {
        let number = |path: &String| {
            path.strip_suffix(".json")?.rsplit('/').next()?.split_once('-')?.0.parse::<u64>().ok()
        };
        let mut paths: Vec<_> = people.list(&folder)?.into_iter().map(|entry| entry.path).collect();
        paths.retain(|path| number(path).is_some());
        let mut entries = Vec::new();
        for (path, entry) in paths.iter().zip(people.documents::<Entry<serde_json::Value>>(&paths)?)
        {
            let path = people.locate(path);
            if let Some(found) = entry.as_ref().map(|it| it.format).filter(|it| *it > FORMAT) {
                return Err(Error::NewerFormat { path, found, supported: FORMAT });
            }
            let parsed = entry.and_then(|Entry { format, at, content }| {
                Some(Entry { format, at, content: serde_json::from_value(content).ok()? })
            });
            match parsed {
                Some(entry) => entries.push(entry),
                None => say(&format!(
                    "warning: {path} is damaged, and is left out; restore it from a copy"
                )),
            }
        }
        let last_number = paths.iter().filter_map(number).max().unwrap_or(0);
        Ok((Self { people, folder, last_number }, entries))
    }

    /// It is durable when this returns.
    pub fn add(&mut self, content: &impl Serialize) -> Result<()> {
        let (number, at) = (self.last_number + 1, Utc::now());
        let path = format!("{}/{number:08}-{}.json", self.folder, at.timestamp_micros());
        self.people.add_document(&path, &Entry { format: FORMAT, at, content })?;
        self.last_number = number;
        Ok(())
    }
}

/// A folder's name for any text.
pub(crate) fn folder_name(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..20].to_owned()
}
