//! Whole files under a root, on a disk or in a bucket. Nothing above this module knows which.
//!
//! Paths are relative to the root and use `/`. A write is atomic, and durable once it returns.

pub(crate) mod local;
pub(crate) mod s3;

use std::ops::Range;
use std::time::{Duration, SystemTime};
use std::{fmt, panic, thread};

use bytes::Bytes;

use crate::{Error, Result};

/// Requests in flight when many small files of a bucket are read or deleted.
const S3_REQUESTS: usize = 16;

/// How to reach a bucket. None of it matters to a local folder.
#[derive(Clone)]
pub struct StoreOptions {
    /// With no keys given, use the machine's role, which asks the cloud's metadata service.
    pub instance_role: bool,
    /// `AWS_*` variables to use in place of the process's environment. `~/.aws` is then read only
    /// if they include `HOME`.
    pub variables: Option<Vec<(String, String)>>,
    /// The longest that one request may take. None carries more than 8 MiB.
    pub timeout: Duration,
    /// How often a failed request is repeated.
    pub retries: usize,
    /// The first pause between tries. Later ones are longer.
    pub backoff: Duration,
}

impl Default for StoreOptions {
    fn default() -> Self {
        StoreOptions {
            instance_role: false,
            variables: None,
            timeout: Duration::from_secs(60),
            retries: 10,
            backoff: Duration::from_millis(100),
        }
    }
}

// By hand, to keep secret keys out of logs.
impl fmt::Debug for StoreOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoreOptions")
            .field("instance_role", &self.instance_role)
            .field("timeout", &self.timeout)
            .field("retries", &self.retries)
            .field("backoff", &self.backoff)
            .finish_non_exhaustive()
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub path: String,
    pub size: u64,
    pub modified: SystemTime,
}

pub(crate) enum Backend {
    Local(local::Local),
    S3(s3::S3),
}

macro_rules! either {
    ($self:ident.$method:ident($($argument:expr),*)) => {
        match $self {
            Backend::Local(backend) => backend.$method($($argument),*),
            Backend::S3(backend) => backend.$method($($argument),*),
        }
    };
}

impl Backend {
    pub fn open(location: &str, options: &StoreOptions) -> Result<Self> {
        match location.split_once("://") {
            // It would be a folder called `s3:`, on a machine that may be about to vanish.
            None if location.to_lowercase().starts_with("s3:") => {
                Err(bad_location(location, "s3: needs two slashes after it".to_owned()))
            }
            None => local::Local::open(location).map(Backend::Local),
            Some(("s3", rest)) => s3::S3::open(location, rest, options).map(Backend::S3),
            Some((scheme, _)) => {
                Err(bad_location(location, format!("{scheme}:// is not supported")))
            }
        }
    }

    /// An absolute path or an `s3://` URL, for people and other programs.
    pub fn locate(&self, path: &str) -> String {
        either!(self.locate(path))
    }

    /// Whether the root is there. A prefix in a bucket is there when some key has it.
    pub fn exists(&self) -> Result<bool> {
        either!(self.exists())
    }

    pub fn get(&self, path: &str) -> Result<Option<Bytes>> {
        either!(self.get(path))
    }

    pub fn size(&self, path: &str) -> Result<Option<u64>> {
        either!(self.size(path))
    }

    /// The part of `range` that lies within the file.
    pub fn get_range(&self, path: &str, range: Range<u64>) -> Result<Option<Bytes>> {
        either!(self.get_range(path, range))
    }

    /// Hashes a file without holding it in memory.
    pub fn digest(&self, path: &str) -> Result<Option<String>> {
        either!(self.digest(path))
    }

    /// Every file at any depth under `folder`, sorted.
    pub fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        let mut entries = either!(self.list(folder.trim_matches('/')))?;
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    /// Writes a file, replacing any that is there.
    pub fn put(&self, path: &str, bytes: Bytes) -> Result<()> {
        either!(self.put(path, bytes))
    }

    /// Writes a file unless it exists, and returns what it holds afterwards: `bytes`, or those of
    /// the writer who came first.
    pub fn create(&self, path: &str, bytes: Bytes) -> Result<Bytes> {
        either!(self.create(path, bytes))
    }

    /// Whether `create` can be trusted. It is tried on `existing`, whose content stays the same.
    pub fn honours_create(&self, existing: &str) -> Result<bool> {
        let Backend::S3(bucket) = self else { return Ok(true) };
        let missing = || Error::NotFound { path: self.locate(existing) };
        bucket.refuses_to_replace(existing, bucket.get(existing)?.ok_or_else(missing)?)
    }

    /// A file that is already gone is no error.
    pub fn delete(&self, paths: &[String]) -> Result<()> {
        either!(self.delete(paths))
    }

    /// Whether `path` is a half-written file whose writer has died.
    pub fn is_abandoned(&self, path: &str) -> bool {
        matches!(self, Backend::Local(local) if local.is_abandoned(path))
    }

    /// Maps `read` over `items`, several at a time where each waits for a network.
    pub fn read_each<T: Sync, U: Send>(
        &self,
        items: &[T],
        read: impl Fn(&T) -> Result<U> + Sync,
    ) -> Result<Vec<U>> {
        match self {
            Backend::Local(_) => items.iter().map(read).collect(),
            Backend::S3(_) => each_at_once(items, read),
        }
    }
}

/// Maps `request` over `items` on several threads, and keeps their order.
fn each_at_once<T: Sync, U: Send>(
    items: &[T],
    request: impl Fn(&T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let in_turn = |items: &[T]| items.iter().map(&request).collect::<Result<Vec<U>>>();
    if items.len() < 2 {
        return in_turn(items);
    }
    thread::scope(|scope| {
        let chunks = items.chunks(items.len().div_ceil(S3_REQUESTS));
        let threads: Vec<_> = chunks.map(|chunk| scope.spawn(|| in_turn(chunk))).collect();
        let mut results = Vec::with_capacity(items.len());
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?);
        }
        Ok(results)
    })
}

fn bad_location(location: &str, problem: impl ToString) -> Error {
    Error::BadLocation { location: location.to_owned(), problem: problem.to_string() }
}
