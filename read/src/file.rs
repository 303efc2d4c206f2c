//! A source once it is open: unpacked, with its format known.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, PoisonError};

use crate::content::Content;
use crate::format::Format;
use crate::records::text::Decoded;
use crate::{Error, Result, packed};

#[derive(Clone)]
pub(crate) struct File {
    pub name: String,
    pub content: Content,
    pub format: &'static Format,
    /// A label such as `windows-1252`.
    pub encoding: Option<String>,
    /// Whether a web page is read whole, and not only its article.
    pub whole_page: bool,
    warnings: Arc<Mutex<Vec<String>>>,
}

impl File {
    /// `named` is the format that its name, or the user, gives it.
    pub fn open(
        name: &str,
        content: Content,
        named: Option<&'static Format>,
        encoding: Option<&str>,
    ) -> Result<Self> {
        let may_be_table = named.is_none_or(|format| format.table().is_some());
        let content = packed::uncompressed(name, content, may_be_table)?;
        let format = Format::identify(name, &content, named)?;
        let (name, encoding) = (name.to_owned(), encoding.map(str::to_owned));
        let file =
            Self { name, content, format, encoding, whole_page: false, warnings: Arc::default() };
        if named.is_some_and(|named| named.name != format.name) {
            file.warn(format!("it is misnamed, and was read as .{}", format.name));
        }
        Ok(file)
    }

    pub fn decoded(&self) -> Result<Decoded> {
        Decoded::new(&self.name, self.content.clone(), self.encoding.as_deref())
    }

    pub fn text(&self) -> Result<String> {
        self.decoded()?.all()
    }

    /// Notes something that the user would want to know, such as a part that was not read.
    pub fn warn(&self, problem: impl std::fmt::Display) {
        let warning = format!("{}: {problem}", self.name);
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Runs `read`, where a library's panic is the error of the file called `name`.
pub(crate) fn guarded<T>(name: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    let failed = |_| Err(Error::damaged(name, "its reader failed"));
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(failed)
}

/// As [`guarded`], for each item. None follows a panic.
pub(crate) fn each_guarded<T, I: Iterator<Item = Result<T>>>(
    name: &str,
    items: I,
) -> impl Iterator<Item = Result<T>> + use<T, I> {
    let (name, mut items) = (name.to_owned(), Some(items));
    std::iter::from_fn(move || {
        let mut rest = items.take()?;
        let next = guarded(&name, || Ok(rest.next()));
        items = next.is_ok().then_some(rest);
        next.unwrap_or_else(|error| Some(Err(error)))
    })
}
