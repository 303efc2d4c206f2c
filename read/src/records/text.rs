//! A file's bytes as text, read as far as is needed, and places in it as line numbers.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Decoder, Encoding, UTF_8};

use crate::content::Content;
use crate::{Error, Result};

/// In bytes: how much is read at first, and how much text may be held.
const FIRST_READ: usize = 1 << 16;
const LONGEST_ROW: usize = 256_000_000;

pub(crate) fn encoding(label: Option<&str>) -> Result<&'static Encoding> {
    let Some(label) = label else { return Ok(UTF_8) };
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or_else(|| Error::UnknownEncoding(label.to_owned()))
}

/// A file in UTF-8, without a byte order mark. Offsets count from its start, though only a window
/// of it is held.
pub(crate) struct Decoded {
    pub name: String,
    content: Content,
    /// How many of its bytes are decoded.
    read: u64,
    decoder: Decoder,
    window: Vec<u8>,
    /// The window's first offset, and its line.
    first: (usize, u64),
    /// The last offset asked about, and its line.
    counted: (usize, u64),
    /// Whether some bytes did not fit the encoding. They are U+FFFD now.
    has_misfits: bool,
    failure: Option<Error>,
}

impl Decoded {
    pub fn new(name: &str, content: Content, label: Option<&str>) -> Result<Self> {
        let mut decoded = Self {
            name: name.to_owned(),
            content,
            read: 0,
            decoder: encoding(label)?.new_decoder(),
            window: Vec::new(),
            first: (0, 1),
            counted: (0, 1),
            has_misfits: false,
            failure: None,
        };
        decoded.read_more();
        // No text has a NUL in its first lines, but a picture or unmarked UTF-16 does.
        match decoded.window.iter().take(1024).position(|&byte| byte == 0) {
            Some(at) => Err(decoded.undecodable(at)),
            None => decoded.failure.take().map_or(Ok(decoded), Err),
        }
    }

    pub fn all(mut self) -> Result<String> {
        while self.read_more() {}
        let all = 0..self.window.len();
        self.check_reached(all.end)?;
        self.check(all.clone())?;
        Ok(self.text(all).into_owned())
    }

    /// Doubles the window, unless the file has ended or cannot be read further.
    pub fn read_more(&mut self) -> bool {
        if self.read == self.content.size
            || self.failure.is_some()
            || self.window.len() >= LONGEST_ROW
        {
            return false;
        }
        let bytes = match self.content.part(self.read, self.window.len().max(FIRST_READ) as u64) {
            Ok(bytes) => bytes,
            Err(error) => {
                self.failure = Some(error);
                return false;
            }
        };
        self.read += bytes.len() as u64;
        let mut text =
            String::with_capacity(self.decoder.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        self.has_misfits |=
            self.decoder.decode_to_string(&bytes, &mut text, self.read == self.content.size).2;
        self.window.extend(text.as_bytes());
        true
    }

    /// Lets go of the text before `offset`, which no later call may ask for.
    pub fn forget(&mut self, offset: usize) {
        let passed = offset - self.first.0;
        if passed > FIRST_READ.max(self.window.len() / 2) {
            self.first = (offset, self.line(offset));
            self.window.drain(..passed);
        }
    }

    /// Fails if reading stopped at `offset` for another reason than the file's end. After that, the
    /// file is taken to end there.
    pub fn check_reached(&mut self, offset: usize) -> Result<()> {
        let is_stuck = self.failure.is_some() || self.window.len() >= LONGEST_ROW;
        if !is_stuck || self.read == self.content.size || !self.held_from(offset).is_empty() {
            return Ok(());
        }
        self.read = self.content.size;
        Err(self.failure.take().unwrap_or_else(|| {
            let (line, megabytes) = (self.counted.1, LONGEST_ROW / 1_000_000);
            let problem = format!(
                "a row after line {line} has over {megabytes} MB, or a quote is never closed; nothing after it was read"
            );
            Error::file(&self.name, problem)
        }))
    }

    /// The text from `offset` to the window's end.
    pub fn held_from(&self, offset: usize) -> &[u8] {
        &self.window[offset - self.first.0..]
    }

    /// Some of the text from `offset` on. It is empty only where reading has stopped.
    pub fn from(&mut self, offset: usize) -> &[u8] {
        while self.held_from(offset).is_empty() && self.read_more() {}
        self.held_from(offset)
    }

    pub fn bytes(&self, range: Range<usize>) -> &[u8] {
        &self.held_from(range.start)[..range.len()]
    }

    pub fn text(&self, range: Range<usize>) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(range))
    }

    /// How many spaces and tabs stand just before `offset`.
    pub fn indent(&self, offset: usize) -> usize {
        let before = self.bytes(self.first.0..offset).iter().rev();
        before.take_while(|byte| b" \t".contains(byte)).count()
    }

    /// Fails if `range` holds bytes that did not fit the encoding.
    pub fn check(&mut self, range: Range<usize>) -> Result<()> {
        let found =
            self.has_misfits.then(|| self.text(range.clone()).find(char::REPLACEMENT_CHARACTER));
        found.flatten().map_or(Ok(()), |at| Err(self.undecodable(range.start + at)))
    }

    fn undecodable(&mut self, at: usize) -> Error {
        let encoding = self.decoder.encoding().name();
        Error::Undecodable { line: self.line(at), file: self.name.clone(), encoding }
    }

    /// The line that `offset` is on. Counting goes on from the last call, so a file is read once.
    pub fn line(&mut self, offset: usize) -> u64 {
        let (from, line) = if offset < self.counted.0 { self.first } else { self.counted };
        let text = self.held_from(from);
        let breaks = memchr::memchr2_iter(b'\r', b'\n', &text[..offset - from]);
        let ends = breaks.filter(|&at| !text[at..].starts_with(b"\r\n")).count();
        self.counted = (offset, line + ends as u64);
        self.counted.1
    }

    /// Where the line that `offset` is on ends, before its line break.
    pub fn line_end(&mut self, offset: usize) -> usize {
        self.find(offset, |byte| b"\r\n".contains(byte))
    }

    /// The first offset from `offset` on that is not one of `bytes`.
    pub fn skip(&mut self, offset: usize, bytes: &[u8]) -> usize {
        self.find(offset, |byte| !bytes.contains(byte))
    }

    fn find(&mut self, mut offset: usize, is_it: impl Fn(&u8) -> bool) -> usize {
        loop {
            let text = self.from(offset);
            match text.iter().position(&is_it) {
                None if !text.is_empty() => offset += text.len(),
                found => return offset + found.unwrap_or(0),
            }
        }
    }
}
