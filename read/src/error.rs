use crate::{MAX_BYTES, MAX_SENTENCES};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{file} has no {column} column\n  its columns are: {}", columns.join(", "))]
    MissingColumn { file: String, column: String, columns: Vec<String> },

    /// One row is bad, and the rest of the file can still be read.
    #[error("{file}, line {line}: {problem}")]
    Row { file: String, line: u64, problem: String },

    #[error("{file}: {problem}")]
    File { file: String, problem: String },

    /// A file, or one row of it, is in another encoding than it was read in.
    #[error("{file}, line {line}: the text is not {encoding}")]
    Undecodable { file: String, line: u64, encoding: &'static str },

    #[error("`{0}` is not an encoding\n  some that are: utf-8, windows-1252, utf-16le, shift_jis")]
    UnknownEncoding(String),

    #[error("{0} is too large: a document may have {mb} MB and {MAX_SENTENCES} sentences", mb = MAX_BYTES / 1_000_000)]
    TooLarge(String),

    /// The settings contradict each other, or one is out of range.
    #[error("{0}")]
    Request(String),

    /// From the caller's own [`Source`](crate::Source), or from a cache.
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),

    #[cfg(feature = "model-errors")]
    #[error(transparent)]
    Model(#[from] aspectnews_model::Error),

    #[error("cannot write the summaries")]
    Output(#[from] std::io::Error),
}

impl Error {
    /// What a user of `aspectnews summarize` can do about it, where a flag would help.
    pub fn advice(&self) -> Option<&'static str> {
        match self {
            Self::MissingColumn { column, .. } if column == "text" => {
                Some("name one with --text-column")
            }
            Self::Undecodable { .. } => Some("name its encoding, as in --encoding windows-1252"),
            Self::TooLarge(_) => Some("split it into several files or rows"),
            _ => None,
        }
    }

    /// The message, with its [`advice`](Self::advice).
    pub fn advised(&self) -> String {
        self.advice().map_or_else(|| self.to_string(), |advice| format!("{self}\n  {advice}"))
    }

    pub fn other(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(error.into())
    }

    #[doc(hidden)]
    pub fn file(file: &str, problem: impl std::fmt::Display) -> Self {
        Self::File { file: file.to_owned(), problem: problem.to_string() }
    }

    pub(crate) fn damaged(file: &str, cause: impl std::fmt::Display) -> Self {
        Self::file(
            file,
            format!(
                "it is damaged, or is not what its name says ({cause}); save or download it again"
            ),
        )
    }

    pub(crate) fn row(file: &str, line: u64, problem: impl std::fmt::Display) -> Self {
        Self::Row { file: file.to_owned(), line, problem: problem.to_string() }
    }
}
