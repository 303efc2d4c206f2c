//! Documents' sentence vectors, which serve every question and so are worth keeping.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use aspectnews_model::Role;
use rayon::prelude::*;

use crate::Result;
use crate::encoder::SentenceEncoder;
use crate::summarizer::digest;

/// A vector's values lie from -1 to 1, and are kept as this many steps of 16 bits. Fresh ones are
/// rounded alike, so that no result depends on the cache.
const STEPS: f32 = i16::MAX as f32;

/// Sentence vectors kept between runs, for one
/// [`Summarizer::vector_scope`](crate::Summarizer::vector_scope). A key stands for a document's text.
pub trait VectorCache: Send {
    fn get(&self, keys: &[&str]) -> Result<Vec<Option<Vec<u8>>>>;

    fn put(&mut self, key: &str, vectors: Vec<u8>) -> Result<()>;

    /// Saves whatever `put` held back.
    fn flush(&mut self) -> Result<()>;
}

/// A vector for each line of a document.
#[derive(Clone)]
pub(crate) struct Encoded {
    pub vectors: Arc<Vec<Vec<f32>>>,
    /// Whether they came from the cache.
    pub is_reused: bool,
}

pub(crate) struct Vectors {
    /// Names the encoder and how it computes.
    pub scope: String,
    cache: Mutex<Option<Box<dyn VectorCache>>>,
}

impl Vectors {
    pub fn new(scope: String) -> Self {
        Self { scope, cache: Mutex::new(None) }
    }

    /// Never held across parallel work, which could take it again on the same thread.
    pub fn cache(&self) -> MutexGuard<'_, Option<Box<dyn VectorCache>>> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn flush(&self) -> Result<()> {
        self.cache().as_mut().map_or(Ok(()), |cache| cache.flush())
    }

    pub(super) fn of(
        &self,
        encoder: &SentenceEncoder,
        documents: &[&[String]],
    ) -> Result<Vec<Encoded>> {
        let keys: Vec<_> = documents.iter().map(digest).collect();
        let kept = match &*self.cache() {
            Some(cache) => cache.get(&Vec::from_iter(keys.iter().map(String::as_str)))?,
            None => vec![None; keys.len()],
        };
        let vectors = |((sentences, key), kept): ((&&[String], &String), Option<Vec<u8>>)| {
            if let Some(bytes) = kept {
                return Ok(Encoded {
                    vectors: unpacked(&bytes, sentences.len()).into(),
                    is_reused: true,
                });
            }
            let bytes = packed(&encoder.encode(Role::Passage, sentences, |_| {})?);
            let vectors = unpacked(&bytes, sentences.len());
            self.cache().as_mut().map_or(Ok(()), |cache| cache.put(key, bytes))?;
            Ok(Encoded { vectors: vectors.into(), is_reused: false })
        };
        documents.par_iter().zip(&keys).zip(kept).with_max_len(1).map(vectors).collect()
    }
}

fn packed(vectors: &[Vec<f32>]) -> Vec<u8> {
    vectors
        .iter()
        .flatten()
        .flat_map(|value| ((value * STEPS).round() as i16).to_le_bytes())
        .collect()
}

fn unpacked(bytes: &[u8], sentences: usize) -> Vec<Vec<f32>> {
    let values = bytes.as_chunks::<2>().0;
    let value = |bytes: &[u8; 2]| f32::from(i16::from_le_bytes(*bytes)) / STEPS;
    let vectors = values.chunks((values.len() / sentences.max(1)).max(1));
    vectors.map(|vector| vector.iter().map(value).collect()).collect()
}
