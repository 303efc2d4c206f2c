//! Results that belong to no run and can be worked out again, kept only to save that work.

mod keyed;

use bytes::Bytes;

pub use self::keyed::KeyedCache;

use crate::backend::local::is_partial;
use crate::{Error, Garbage, GarbageItem, Result, Store, digest, layout};

/// A growing set of files, `cache/NAME/DIGEST`. Writers never conflict, since a file is named by
/// its content.
#[derive(Debug, Clone)]
pub struct Cache {
    store: Store,
    folder: String,
}

impl Store {
    pub fn cache(&self, name: &str) -> Result<Cache> {
        if !layout::is_name(name) {
            let problem = "it cannot name a cache".to_owned();
            return Err(Error::BadLocation { location: name.to_owned(), problem });
        }
        Ok(Cache { store: self.clone(), folder: format!("{}/{name}", layout::CACHE) })
    }

    /// The oldest files of all the caches: as many as must go for the rest to fit in `bytes`.
    pub fn cache_beyond(&self, bytes: u64) -> Result<Garbage> {
        let mut entries = self.backend().list(layout::CACHE)?;
        entries.retain(|entry| !is_partial(&entry.path));
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.modified));
        let mut total = 0;
        let beyond = entries.into_iter().skip_while(|entry| {
            total += entry.size;
            total <= bytes
        });
        let items = beyond.map(|entry| GarbageItem { path: entry.path, bytes: entry.size });
        Ok(Garbage { items: items.collect() })
    }

    /// Removes those of the listed files that belong to a cache.
    pub fn trim_cache(&self, garbage: &Garbage) -> Result<()> {
        let folder = format!("{}/", layout::CACHE);
        let paths = garbage.items.iter().map(|item| item.path.clone());
        self.backend().delete(&Vec::from_iter(paths.filter(|path| path.starts_with(&folder))))
    }
}

impl Cache {
    pub fn add(&self, bytes: impl Into<Bytes>) -> Result<()> {
        let bytes = bytes.into();
        self.store.put(&self.path(&bytes), bytes)
    }

    /// Every file that is sound. A damaged one is passed over, and its work is done again.
    pub fn read(&self) -> Result<Vec<Bytes>> {
        let backend = self.store.backend();
        let mut entries = backend.list(&self.folder)?;
        entries.retain(|entry| keyed::count(&entry.path).is_none());
        let files = backend.read_each(&entries, |entry| {
            Ok(backend.get(&entry.path)?.filter(|bytes| self.path(bytes) == entry.path))
        })?;
        Ok(files.into_iter().flatten().collect())
    }

    fn path(&self, bytes: &[u8]) -> String {
        format!("{}/{}", self.folder, digest::short(&digest::of_bytes(bytes)))
    }
}
