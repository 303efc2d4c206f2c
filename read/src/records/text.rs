//! A file's bytes as text, and places in it as line numbers.

use std::borrow::Cow;
use std::ops::Range;

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};

use crate::{Error, Result};

pub(crate) fn encoding(label: Option<&str>) -> Result<&'static Encoding> {
    let Some(label) = label else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| Error::UnknownEncoding(label.to_owned()))
}

/// A file in UTF-8, without a byte order mark.
pub(crate) struct Decoded {
    pub name: String,
    pub utf8: Bytes,
    /// The encoding, if some bytes did not fit it. They are U+FFFD now.
    misfit: Option<&'static str>,
    /// The last offset asked about, and its line.
    counted: (usize, u64),
}

impl Decoded {
    pub fn new(name: &str, bytes: Bytes, label: Option<&str>) -> Result<Self> {
        let (text, used, had_errors) = encoding(label)?.decode(&bytes);
        let utf8 = match text {
            Cow::Borrowed(text) => bytes.slice_ref(text.as_bytes()),
            Cow::Owned(text) => Bytes::from(text),
        };
        let mut decoded = Self {
            name: name.to_owned(),
            utf8,
            misfit: had_errors.then(|| used.name()),
            counted: (0, 1),
        };
        // No text has a NUL in its first lines, but a spreadsheet, a PDF or unmarked UTF-16 does.
        if let Some(at) = decoded.utf8.iter().take(1024).position(|&byte| byte == 0) {
            return Err(decoded.undecodable(at, used.name()));
        }
        Ok(decoded)
    }

    pub fn text(&self, range: Range<usize>) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.utf8[range])
    }

    /// Fails if `range` holds bytes that did not fit the encoding.
    pub fn check(&mut self, range: Range<usize>) -> Result<()> {
        let Some(encoding) = self.misfit else { return Ok(()) };
        match self.text(range.clone()).find(char::REPLACEMENT_CHARACTER) {
            Some(at) => Err(self.undecodable(range.start + at, encoding)),
            None => Ok(()),
        }
    }

    fn undecodable(&mut self, at: usize, encoding: &'static str) -> Error {
        Error::Undecodable { line: self.line(at), file: self.name.clone(), encoding }
    }

    /// The line that `offset` is on. Counting goes on from the last call, so a file is read once.
    pub fn line(&mut self, offset: usize) -> u64 {
        let (from, line) = if offset < self.counted.0 { (0, 1) } else { self.counted };
        let ends_line = |&at: &usize| match self.utf8[at] {
            b'\r' => self.utf8.get(at + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        self.counted = (offset, line + (from..offset).filter(ends_line).count() as u64);
        self.counted.1
    }

    /// Where the line that `offset` is on ends, before its line break.
    pub fn line_end(&self, offset: usize) -> usize {
        let rest = &self.utf8[offset..];
        offset + rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len())
    }

    /// The first offset from `offset` on that is not one of `bytes`.
    pub fn skip(&self, offset: usize, bytes: &[u8]) -> usize {
        offset + self.utf8[offset..].iter().take_while(|byte| bytes.contains(byte)).count()
    }
}
