//! Files, folders and streams that hold documents.

use std::io;
use std::ops::Range;
use std::path::Path;

use bytes::Bytes;
use walkdir::WalkDir;

use crate::content::Content;
use crate::format::{Format, UNSUPPORTED, extension};
use crate::{Error, Result};

/// How much of a remote file one request asks for.
const FETCH_BYTES: u64 = 16 << 20;

/// A file or a stream, not yet read. It holds one document, or a table of them.
pub struct Source {
    pub(crate) name: String,
    /// In bytes, where it is known before reading.
    pub(crate) size: Option<u64>,
    pub(crate) whole_page: bool,
    open: Box<dyn FnOnce() -> Result<Content>>,
}

impl Source {
    /// A source that `read` fetches when its turn comes. The extension of `name` gives its format.
    pub fn new(
        name: &str,
        size: Option<u64>,
        read: impl FnOnce() -> Result<Bytes> + 'static,
    ) -> Self {
        Self::opened_by(name, size, || read().map(Content::in_memory))
    }

    /// A source too large for memory, of whose `size` bytes `fetch` gives a range. It is fetched
    /// once, into a temporary file.
    pub fn ranged(
        name: &str,
        size: u64,
        fetch: impl Fn(Range<u64>) -> Result<Bytes> + Send + Sync + 'static,
    ) -> Self {
        Self::on_demand(name, Some(size), move |name| {
            let room = size.min(FETCH_BYTES) as usize;
            Content::spooled(name, io::BufReader::with_capacity(room, Content::new(size, fetch)))
        })
    }

    pub fn stdin() -> Self {
        Self::on_demand("stdin", None, |name| Content::spooled(name, io::stdin()))
    }

    /// Has all the text of a web page read, and not only its article.
    pub fn with_whole_page(self) -> Self {
        Self { whole_page: true, ..self }
    }

    /// A file, or the files at any depth in a folder, in order of name. Of a folder's files, those
    /// that fail [`Source::is_document`] are passed over, and so is a store within it.
    ///
    /// A path that does not exist gives a source that fails when read, so the others go on.
    pub fn at(path: &Path) -> Vec<Self> {
        if !path.is_dir() {
            return vec![Self::file(path)];
        }
        let hidden =
            |entry: &walkdir::DirEntry| entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_store = |entry: &walkdir::DirEntry| {
            entry.file_type().is_dir() && entry.path().join("aspectnews-store.json").is_file()
        };
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        let mut sources = Vec::new();
        for entry in walk.filter_entry(|it| it.depth() == 0 || !(hidden(it) || is_store(it))) {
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
        // Office keeps a file such as `~$report.docx` beside one that is open.
        !path.split('/').any(|part| part.starts_with('.') || part.starts_with("~$"))
            && (Format::of_name(path).is_some()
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
        self.content()?.all()
    }

    pub(crate) fn content(self) -> Result<Content> {
        (self.open)()
    }

    fn opened_by(
        name: &str,
        size: Option<u64>,
        open: impl FnOnce() -> Result<Content> + 'static,
    ) -> Self {
        Self { name: name.to_owned(), size, whole_page: false, open: Box::new(open) }
    }

    fn on_demand(
        name: &str,
        size: Option<u64>,
        open: impl FnOnce(&str) -> io::Result<Content> + 'static,
    ) -> Self {
        let own = name.to_owned();
        Self::opened_by(name, size, move || {
            open(&own).map_err(|error| match error.kind() {
                io::ErrorKind::NotFound => Error::file(&own, "no such file or folder"),
                _ => Error::file(&own, error),
            })
        })
    }

    fn file(path: &Path) -> Self {
        // A pipe has no size, and can be read only once.
        let size = path.metadata().ok().filter(|it| it.is_file()).map(|it| it.len());
        let own = path.to_owned();
        Self::on_demand(&path.display().to_string(), size, move |name| {
            let file = std::fs::File::open(own)?;
            if size.is_some() { Content::on_disk(name, file) } else { Content::spooled(name, file) }
        })
    }
}
