//! Keeps what a model made of users' documents in a store, by their text. A file with new rows then
//! costs only those, and a batch that was cut short goes on where it stopped.

use std::collections::HashMap;

use aspectnews_pipeline::{KeyedCache, Store};
use aspectnews_summarize::{Cache, Error, Reading, Result, Summarizer, VectorCache};

/// The scores for one request.
pub struct StoreCache {
    packs: KeyedCache,
    /// Those in the first release's files, which can only be read whole.
    unpacked: HashMap<String, Reading>,
}

impl StoreCache {
    /// `scope` is from `Summarizer::scope`.
    pub fn open(store: &Store, scope: &str) -> anyhow::Result<Self> {
        let files = store.cache(&format!("summaries-{scope}"))?;
        let mut unpacked = HashMap::new();
        for file in files.read()? {
            unpacked.extend(serde_json::from_slice::<HashMap<_, _>>(&file).unwrap_or_default());
        }
        Ok(Self { packs: files.keyed()?, unpacked })
    }
}

impl Cache for StoreCache {
    fn get(&self, key: &str) -> Option<Reading> {
        self.get_each(&[key]).remove(0)
    }

    fn get_each(&self, keys: &[&str]) -> Vec<Option<Reading>> {
        // What cannot be read is worked out again.
        let packed = self.packs.get(keys).unwrap_or_else(|_| vec![None; keys.len()]);
        let reading = |(key, bytes): (&&str, Option<bytes::Bytes>)| {
            let packed = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
            packed.or_else(|| self.unpacked.get(*key).cloned())
        };
        keys.iter().zip(packed).map(reading).collect()
    }

    fn put(&mut self, key: String, reading: Reading) -> Result<()> {
        let bytes = serde_json::to_vec(&reading).map_err(Error::other)?;
        self.packs.put(&key, bytes).map_err(Error::other)
    }

    fn flush(&mut self) -> Result<()> {
        self.packs.flush().map_err(Error::other)
    }
}

/// Has `summarizer` keep documents' sentence vectors in `store`, if its model can reuse them.
pub fn keep_vectors(summarizer: &Summarizer, store: &Store) -> anyhow::Result<()> {
    if let Some(scope) = summarizer.vector_scope() {
        let packs = store.cache(&format!("vectors-{scope}"))?.keyed()?;
        summarizer.keep_vectors_in(Box::new(StoreVectors(packs)));
    }
    Ok(())
}

struct StoreVectors(KeyedCache);

impl VectorCache for StoreVectors {
    fn get(&self, keys: &[&str]) -> Result<Vec<Option<Vec<u8>>>> {
        let values = self.0.get(keys).map_err(Error::other)?;
        Ok(values.into_iter().map(|value| value.map(Vec::from)).collect())
    }

    fn put(&mut self, key: &str, vectors: Vec<u8>) -> Result<()> {
        self.0.put(key, vectors).map_err(Error::other)
    }

    fn flush(&mut self) -> Result<()> {
        self.0.flush().map_err(Error::other)
    }
}
