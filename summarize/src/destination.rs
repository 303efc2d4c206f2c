//! Where a job's output goes, other than standard output.

use std::fs::File;
use std::io::{self, Seek};
use std::path::{Path, PathBuf};

use crate::{Error, Result, Source};

/// A file that appears whole or not at all, so a failure leaves an earlier result as it was.
pub struct Destination {
    name: String,
    /// Holds the output until it is whole. It has no name, so a kill leaves nothing behind.
    spool: File,
    deliver: Box<dyn FnOnce(File) -> Result<()>>,
}

impl Destination {
    /// A destination to which `deliver` sends the finished output. The extension of `name` gives
    /// its format.
    pub fn new(name: &str, deliver: impl FnOnce(File) -> Result<()> + 'static) -> Result<Self> {
        let spool = tempfile::tempfile()?;
        Ok(Self { name: name.to_owned(), spool, deliver: Box::new(deliver) })
    }

    /// A local file. Fails now, and not after the work, if its folder cannot be written.
    pub fn at(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let is_stream =
            ["/dev/fd", "/dev/stdout", "/dev/stderr"].iter().any(|it| path.starts_with(it));
        // Through a link, so that the link stays.
        let path = resolved(&name);
        if is_stream || (path.exists() && !path.is_file()) {
            let problem = format!("{name} is not a plain file; name one for the output");
            return Err(Error::Request(problem));
        }
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        let folder = folder.unwrap_or(Path::new(".")).to_owned();
        let spool = tempfile::tempfile_in(&folder).map_err(|error| unwritable(&name, &error))?;
        let shown = name.clone();
        let deliver =
            move |spool| replace(&folder, &path, spool).map_err(|error| unwritable(&shown, &error));
        Ok(Self { name, spool, deliver: Box::new(deliver) })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn is_among(&self, sources: &[Source]) -> bool {
        let path = resolved(&self.name);
        sources.iter().any(|source| resolved(source.name()) == path)
    }

    pub(crate) fn writer(&self) -> io::Result<File> {
        self.spool.try_clone()
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        self.spool.rewind()?;
        (self.deliver)(self.spool)
    }
}

/// The same path for all the names of one file, to tell whether an output would replace an input.
pub fn resolved(name: &str) -> PathBuf {
    Path::new(name).canonicalize().unwrap_or_else(|_| name.into())
}

fn replace(folder: &Path, path: &Path, mut content: File) -> io::Result<()> {
    // Made as any file is, where a temporary one would be private to its owner.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Ok(replaced) = path.metadata() {
        draft.as_file().set_permissions(replaced.permissions())?;
    }
    io::copy(&mut content, draft.as_file_mut())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

fn unwritable(name: &str, error: &io::Error) -> Error {
    let cause = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".to_owned(),
        kind => kind.to_string(),
    };
    Error::file(name, format!("cannot be written: {cause}"))
}
