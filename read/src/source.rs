//! Files, folders and streams that hold documents.

use std::io::Read;
use std::path::Path;

use bytes::Bytes;
use walkdir::WalkDir;

use crate::format::{Format, UNSUPPORTED, extension};
use crate::{Error, Result};

/// A file or a stream, not yet read. It holds one document, or a table of them.
pub struct Source {
    pub(crate) name: String,
    /// In bytes, where it is known before reading.
    pub(crate) size: Option<u64>,
    pub(crate) read: Box<dyn FnOnce() -> Result<Bytes>>,
}

impl Source {
    /// A source that `read` fetches when its turn comes. The extension of `name` gives its format.
    pub fn new(
        name: &str,
        size: Option<u64>,
        read: impl FnOnce() -> Result<Bytes> + 'static,
    ) -> Self {
        Self { name: name.to_owned(), size, read: Box::new(read) }
    }

    pub fn stdin() -> Self {
        Self::new("stdin", None, || {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).map_err(|e| Error::file("stdin", e))?;
            Ok(bytes.into())
        })
    }

    /// A file, or the files at any depth in a folder, in order of name. Of a folder's files, those
    /// that fail [`Source::is_document`] are passed over.
    ///
    /// A path that does not exist gives a source that fails when read, so the others go on.
    pub fn at(path: &Path) -> Vec<Self> {
        if !path.is_dir() {
            return vec![Self::file(path)];
        }
        let hidden =
            |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let mut sources = Vec::new();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !hidden(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    if Self::is_document(&entry.file_name().to_string_lossy()) {
                        sources.push(Self::file(entry.path()));
                    }
                }
                Ok(_) => {}
                Err(error) => {
                    let name = error.path().unwrap_or(path).display().to_string();
                    sources.push(Self::failing(&name, Error::file(&name, error)));
                }
            }
        }
        if sources.is_empty() {
            sources.push(Self::empty_folder(&path.display().to_string()));
        }
        sources
    }

    /// Whether a file at `path` within a folder is not hidden, and has a document's extension.
    pub fn is_document(path: &str) -> bool {
        let extension = extension(path);
        !path.split('/').any(|part| part.starts_with('.'))
            && (Format::of_extension(&extension).is_some()
                || UNSUPPORTED.split(' ').any(|each| each == extension))
    }

    /// A source that gives `error` when read.
    pub fn failing(name: &str, error: Error) -> Self {
        Self::new(name, None, || Err(error))
    }

    /// Stands for a folder that holds nothing to read, so that it is reported.
    pub fn empty_folder(name: &str) -> Self {
        let problem = format!("the folder has no {} file", Format::list(|_| true));
        Self::failing(name, Error::file(name, problem))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// All its bytes.
    pub fn read(self) -> Result<Bytes> {
        (self.read)()
    }

    fn file(path: &Path) -> Self {
        let (name, path) = (path.display().to_string(), path.to_owned());
        let size = path.metadata().ok().map(|metadata| metadata.len());
        Self::new(&name, size, move || {
            let bytes = std::fs::read(&path).map_err(|error| {
                let missing = error.kind() == std::io::ErrorKind::NotFound;
                let problem =
                    if missing { "no such file or folder".to_owned() } else { error.to_string() };
                Error::file(&path.display().to_string(), problem)
            });
            Ok(bytes?.into())
        })
    }
}
