//! A file's bytes, fetched as they are needed, so that a table never has to fit in memory.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;

use crate::{Error, Result};

/// A stream with more bytes than this is kept in a temporary file.
const IN_MEMORY: u64 = 32 << 20;

/// It reads from its start, and a clone has a position of its own.
#[derive(Clone)]
pub(crate) struct Content {
    fetch: Arc<dyn Fn(Range<u64>) -> Result<Bytes> + Send + Sync>,
    pub size: u64,
    position: u64,
}

impl Content {
    pub fn new(
        size: u64,
        fetch: impl Fn(Range<u64>) -> Result<Bytes> + Send + Sync + 'static,
    ) -> Self {
        Self { fetch: Arc::new(fetch), size, position: 0 }
    }

    pub fn in_memory(bytes: Bytes) -> Self {
        Self::new(bytes.len() as u64, move |range| {
            Ok(bytes.slice(range.start as usize..range.end as usize))
        })
    }

    pub fn on_disk(name: &str, file: std::fs::File) -> io::Result<Self> {
        let (name, size, file) = (name.to_owned(), file.metadata()?.len(), Mutex::new(file));
        Ok(Self::new(size, move |range| {
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            let mut bytes = vec![0; (range.end - range.start) as usize];
            let read =
                file.seek(SeekFrom::Start(range.start)).and_then(|_| file.read_exact(&mut bytes));
            read.map(|()| bytes.into()).map_err(|error| Error::file(&name, error))
        }))
    }

    /// All of a stream that can be read only once, or only slowly.
    pub fn spooled(name: &str, mut stream: impl Read) -> io::Result<Self> {
        let mut start = Vec::new();
        if (stream.by_ref().take(IN_MEMORY).read_to_end(&mut start)? as u64) < IN_MEMORY {
            return Ok(Self::in_memory(start.into()));
        }
        let mut file = tempfile::tempfile()?;
        file.write_all(&start)?;
        io::copy(&mut io::BufReader::with_capacity(IN_MEMORY as usize, stream), &mut file)?;
        Self::on_disk(name, file)
    }

    /// As many as there are, up to `count`.
    pub fn part(&self, start: u64, count: u64) -> Result<Bytes> {
        let range = start..start.saturating_add(count).min(self.size);
        if range.is_empty() { Ok(Bytes::new()) } else { (self.fetch)(range) }
    }

    pub fn all(&self) -> Result<Bytes> {
        self.part(0, self.size)
    }

    pub fn reading_from(&self, position: u64) -> Self {
        Self { position, ..self.clone() }
    }
}

impl Read for Content {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.part(self.position, buffer.len() as u64).map_err(io::Error::other)?;
        let count = bytes.len().min(buffer.len());
        buffer[..count].copy_from_slice(&bytes[..count]);
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Content {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
