//! Bytes in, rows and documents out. Every command reads files through this crate.
//!
//! - A [`Source`] is a file or a stream, and [`Documents`] reads [`Document`]s from many of them.
//! - [`records`] gives the rows of any table.

mod batches;
mod document;
mod documents;
mod error;
mod format;
pub mod records;
mod source;

#[cfg(test)]
mod tests;

pub use batches::batches;
pub use document::{Document, MAX_BYTES, MAX_SENTENCES, Place};
pub use documents::{Documents, ReadOptions, split_keywords};
pub use error::{Error, Result};
pub use format::{extension, format_names};
pub use source::Source;
