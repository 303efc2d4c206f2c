//! The store: where runs and their steps' results live.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::backend::Backend;
use crate::{Error, Result, StoreOptions, document, layout};

/// The version of the store's format that this build reads and writes.
pub const FORMAT: u64 = 1;

/// A handle on a folder or an `s3://` prefix. Opening and reading create nothing.
#[derive(Clone)]
pub struct Store(Arc<Inner>);

struct Inner {
    location: String,
    backend: Backend,
    marked: AtomicBool,
    stopped: AtomicBool,
    /// Whether create-only writes have been seen to hold.
    probed: AtomicBool,
}

impl Store {
    pub fn open(location: &str, options: &StoreOptions) -> Result<Store> {
        let store = Store(Arc::new(Inner {
            location: location.to_owned(),
            backend: Backend::open(location, options)?,
            marked: false.into(),
            stopped: false.into(),
            probed: false.into(),
        }));
        store.exists()?;
        Ok(store)
    }

    /// Whether anything was ever written here.
    pub fn exists(&self) -> Result<bool> {
        if self.0.marked.load(Ordering::Relaxed) {
            return Ok(true);
        }
        match self.backend().get(layout::MARKER)? {
            Some(marker) => self.accept_marker(&marker).map(|()| true),
            None => Ok(false),
        }
    }

    /// Stops the runs of this handle and its clones for good, as a signal would.
    pub fn stop(&self) {
        self.0.stopped.store(true, Ordering::Relaxed);
    }

    pub(crate) fn stopping(&self) -> bool {
        self.0.stopped.load(Ordering::Relaxed) || crate::stop_requested()
    }

    /// Where it is, for a process with another working folder.
    pub fn address(&self) -> String {
        self.backend().locate("")
    }

    pub(crate) fn backend(&self) -> &Backend {
        &self.0.backend
    }

    pub(crate) fn put(&self, path: &str, bytes: Bytes) -> Result<()> {
        self.mark()?;
        self.backend().put(path, bytes)
    }

    /// Writes a file unless it exists, and returns what it holds afterwards.
    pub(crate) fn create(&self, path: &str, bytes: Bytes) -> Result<Bytes> {
        self.mark()?;
        // Where the last writer wins, a step's work is merely repeated, but people's is lost.
        if path.starts_with(layout::PEOPLE) && !self.0.probed.load(Ordering::Relaxed) {
            if !self.backend().honours_create(layout::MARKER)? {
                return Err(Error::NoCreateOnly { location: self.to_string() });
            }
            self.0.probed.store(true, Ordering::Relaxed);
        }
        self.backend().create(path, bytes)
    }

    /// Writes a document unless it exists, and returns the one that was written first.
    pub(crate) fn commit<T: Serialize + DeserializeOwned>(
        &self,
        path: &str,
        value: &T,
    ) -> Result<T> {
        let first = self.create(path, document::encode(value))?;
        document::decode(&first).ok_or_else(|| self.damaged(path, "unreadable"))
    }

    /// `None` when the document is missing or damaged.
    pub(crate) fn document<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        Ok(self.backend().get(path)?.and_then(|bytes| document::decode(&bytes)))
    }

    pub(crate) fn damaged(&self, path: &str, problem: impl Into<String>) -> Error {
        Error::Damaged { path: self.backend().locate(path), problem: problem.into() }
    }

    fn mark(&self) -> Result<()> {
        if self.0.marked.load(Ordering::Relaxed) {
            return Ok(());
        }
        let marker = format!("{{\"format\": {FORMAT}}}\n");
        self.accept_marker(&self.backend().create(layout::MARKER, marker.into())?)
    }

    fn accept_marker(&self, marker: &[u8]) -> Result<()> {
        let marker: serde_json::Value = serde_json::from_slice(marker).unwrap_or_default();
        match marker["format"].as_u64() {
            Some(FORMAT) => {
                self.0.marked.store(true, Ordering::Relaxed);
                Ok(())
            }
            Some(found) if found > FORMAT => {
                Err(Error::NewerFormat { location: self.to_string(), found, supported: FORMAT })
            }
            _ => Err(Error::BadMarker { path: self.backend().locate(layout::MARKER) }),
        }
    }
}

impl fmt::Display for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.location)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.0.location).finish()
    }
}
