//! Values by key, packed many to a file, and read one at a time.
//!
//! A pack, `DIGEST-COUNT.pack`, opens with COUNT entries of a key's hash, its value's length and
//! the value's checksum. The values follow in that order.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::Bytes;

use super::Cache;
use crate::Result;

/// A kill loses the work of about this long. Saving more often would only make more files.
const SAVE_EVERY: Duration = Duration::from_secs(5);
const ENTRY_BYTES: usize = 32;

type Key = [u8; 16];
type Checksum = [u8; 8];

/// A cache that holds only its keys in memory.
#[derive(Debug)]
pub struct KeyedCache {
    files: Cache,
    saved: HashMap<Key, Vec<Location>>,
    unsaved: HashMap<Key, Bytes>,
    last_save: Option<Instant>,
}

#[derive(Debug)]
struct Location {
    pack: Arc<str>,
    bytes: Range<u64>,
    checksum: Checksum,
}

/// How many values the pack at `path` holds, if it is one.
pub(super) fn count(path: &str) -> Option<u32> {
    path.strip_suffix(".pack")?.rsplit_once('-')?.1.parse().ok()
}

fn hash<const N: usize>(bytes: &[u8]) -> [u8; N] {
    let hash = blake3::hash(bytes);
    std::array::from_fn(|at| hash.as_bytes()[at])
}

impl Cache {
    pub fn keyed(self) -> Result<KeyedCache> {
        let backend = self.store.backend();
        let entries = backend.list(&self.folder)?.into_iter();
        let packs: Vec<_> = entries.filter_map(|it| Some((count(&it.path)?, it.path))).collect();
        let heads = backend.read_each(&packs, |(count, path)| {
            backend.get_range(path, 0..u64::from(*count) * ENTRY_BYTES as u64)
        })?;
        let (saved, unsaved) = (HashMap::new(), HashMap::new());
        let mut cache = KeyedCache { files: self, saved, unsaved, last_save: None };
        for ((_, path), head) in packs.iter().zip(heads) {
            cache.index(path, &head.unwrap_or_default());
        }
        Ok(cache)
    }
}

impl KeyedCache {
    /// `None` for a value that is absent, damaged or has been trimmed away.
    pub fn get(&self, keys: &[&str]) -> Result<Vec<Option<Bytes>>> {
        let backend = self.files.store.backend();
        backend.read_each(keys, |key| {
            let key = hash(key.as_bytes());
            for Location { pack, bytes, checksum } in self.saved.get(&key).into_iter().flatten() {
                let value = backend.get_range(pack, bytes.clone())?;
                if value.as_ref().is_some_and(|value| hash(value) == *checksum) {
                    return Ok(value);
                }
            }
            Ok(self.unsaved.get(&key).cloned())
        })
    }

    /// Values are saved every few seconds. Call [`KeyedCache::flush`] after the last.
    pub fn put(&mut self, key: &str, value: impl Into<Bytes>) -> Result<()> {
        self.unsaved.insert(hash(key.as_bytes()), value.into());
        // The first is saved at once, so a store that cannot be written fails before the work.
        let is_due = self.last_save.is_none_or(|last| last.elapsed() >= SAVE_EVERY);
        if is_due { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        let mut head = Vec::new();
        for (key, value) in &self.unsaved {
            head.extend(key);
            head.extend((value.len() as u64).to_le_bytes());
            head.extend(hash::<8>(value));
        }
        let mut pack = head.clone();
        self.unsaved.values().for_each(|value| pack.extend_from_slice(value));
        let path = format!("{}-{}.pack", self.files.path(&head), self.unsaved.len());
        self.files.store.put(&path, pack.into())?;
        self.index(&path, &head);
        self.unsaved.clear();
        self.last_save = Some(Instant::now());
        Ok(())
    }

    fn index(&mut self, path: &str, head: &[u8]) {
        let (pack, mut end) = (Arc::<str>::from(path), head.len() as u64);
        for entry in head.as_chunks::<ENTRY_BYTES>().0 {
            let key = std::array::from_fn(|at| entry[at]);
            let length = u64::from_le_bytes(std::array::from_fn(|at| entry[16 + at]));
            let checksum = std::array::from_fn(|at| entry[24 + at]);
            let bytes = end..end.saturating_add(length);
            end = bytes.end;
            self.saved.entry(key).or_default().push(Location {
                pack: pack.clone(),
                bytes,
                checksum,
            });
        }
    }
}
