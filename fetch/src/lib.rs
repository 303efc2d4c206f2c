//! The one way that aspectnews downloads a file.
//!
//! A [`Client`] shows progress, gives up on a silent server, retries and resumes. A [`Repository`]
//! puts the Hugging Face hub's cache on top of it, in the layout that Python's tools share.

mod checksum;
mod client;
mod hub;
mod lock;
mod repository;
mod retry;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use checksum::is_commit;
pub use client::{Client, discard};
pub use hub::{HUB, Hub};
pub use lock::lock;
pub use repository::Repository;

pub type Result<T> = std::result::Result<T, Error>;

/// Why a download failed. The caller adds the address, and what to do.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("the server answered {0}")]
    Status(reqwest::StatusCode),

    #[error("the server answered {0}; if the name is right, set HF_TOKEN to a token with access")]
    Denied(reqwest::StatusCode),

    #[error("{0}")]
    Network(String),

    #[error("the server sent nothing for {0} s; HF_HUB_DOWNLOAD_TIMEOUT sets how long to wait")]
    Stalled(f64),

    #[error("the server answered {status}, and asks for a pause of {seconds} s")]
    Busy { status: reqwest::StatusCode, seconds: u64 },

    #[error("it arrived damaged")]
    Damaged,

    #[error(
        "the hub no longer serves commit {commit}, of which the cache holds a part; delete {} to start afresh",
        folder.display()
    )]
    Moved { commit: String, folder: PathBuf },

    #[error("it is not in the cache, and HF_HUB_OFFLINE is set")]
    Offline,

    #[error("{0}")]
    Setting(String),

    #[error("cannot write {}: {reason}", path.display())]
    Disk { path: PathBuf, reason: String },
}

impl Error {
    pub fn is_not_found(&self) -> bool {
        matches!(self, Self::Status(reqwest::StatusCode::NOT_FOUND))
    }

    fn disk(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |error| Self::Disk { path: path.to_owned(), reason: error.to_string() }
    }
}

fn make_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all).map_err(Error::disk(path))
}

/// `path` with `ending` after its whole name.
fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}

/// Writes a line to standard error. A closed pipe must not end a download.
fn say(line: &str) {
    use std::io::Write;
    let line = line.replace(char::is_control, " ");
    let _ = writeln!(std::io::stderr(), "{line}");
}
