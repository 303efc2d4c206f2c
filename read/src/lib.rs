//! Bytes in, rows and documents out. Every command reads files through this crate.
//!
//! - A [`Source`] is a file or a stream, and [`Documents`] reads [`Document`]s from many of them.
//! - [`records`] gives the rows of any table.

mod batches;
mod content;
mod document;
mod documents;
mod error;
mod file;
mod format;
mod packed;
pub mod records;
mod source;

#[cfg(test)]
mod tests;

pub use batches::{Batches, batches};
pub use document::{Context, Document, MAX_BYTES, MAX_SENTENCES, Place, Role};
pub use documents::{Documents, ReadOptions, split_keywords};
pub use error::{Error, Result};
pub use format::{extension, format_names};
pub use source::Source;
