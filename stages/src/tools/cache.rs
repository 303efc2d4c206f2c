//! Keeps what a model made of users' documents in a store, by their text. A file with new rows then
//! costs only those, and a batch that was cut short goes on where it stopped.

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use aspectnews_pipeline::Store;
use aspectnews_summarize::{Cache, Error, Reading, Result};

/// A kill loses the work of about this long. Saving more often would only make more files.
const SAVE_EVERY: Duration = Duration::from_secs(5);

pub struct StoreCache {
    files: aspectnews_pipeline::Cache,
    saved: HashMap<String, Reading>,
    unsaved: BTreeMap<String, Reading>,
    last_save: Option<Instant>,
}

impl StoreCache {
    /// `scope` is from `Summarizer::scope`.
    pub fn open(store: &Store, scope: &str) -> anyhow::Result<Self> {
        let files = store.cache(&format!("summaries-{scope}"))?;
        let mut saved = HashMap::new();
        for file in files.read()? {
            saved.extend(serde_json::from_slice::<HashMap<_, _>>(&file).unwrap_or_default());
        }
        Ok(Self { files, saved, unsaved: BTreeMap::new(), last_save: None })
    }
}

impl Cache for StoreCache {
    fn get(&self, key: &str) -> Option<Reading> {
        self.saved.get(key).or(self.unsaved.get(key)).cloned()
    }

    fn put(&mut self, key: String, reading: Reading) -> Result<()> {
        self.unsaved.insert(key, reading);
        // The first is saved at once, so a store that cannot be written fails before the work.
        let is_due = self.last_save.is_none_or(|last| last.elapsed() >= SAVE_EVERY);
        if is_due { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        if !self.unsaved.is_empty() {
            let file = serde_json::to_vec(&self.unsaved).map_err(Error::other)?;
            self.files.add(file).map_err(Error::other)?;
            self.saved.extend(std::mem::take(&mut self.unsaved));
        }
        self.last_save = Some(Instant::now());
        Ok(())
    }
}
