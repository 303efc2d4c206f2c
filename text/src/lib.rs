//! Sentences, words, TF-IDF, BM25, ROUGE, selection and statistics.
//!
//! Everything here but the writer in [`terminal`] is a pure function of its arguments: no files, no
//! models, and no randomness without a seed. Positions count from 0.

pub mod bm25;
pub mod facts;
pub mod matching;
pub mod oracle;
pub mod retrieval;
pub mod rouge;
pub mod select;
pub mod sentences;
pub mod stats;
pub mod story;
pub mod terminal;
pub mod tfidf;
pub mod votes;
pub mod words;

#[cfg(test)]
mod real_data;
#[cfg(test)]
mod testing;
