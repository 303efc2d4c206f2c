//! Compressed files and zip archives, and the limit on what they may unpack to.

use std::io::{self, BufReader, Read};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use crate::content::Content;
use crate::{Error, Result};

/// The extensions that stand after a compressed file's own.
pub(crate) const EXTENSIONS: [&str; 3] = ["gz", "zst", "zstd"];

/// In bytes: what a file may unpack to. Text shrinks to about a third.
const ALWAYS_ALLOWED: u64 = 200_000_000;
/// A compressed table, which is never held whole, may also unpack to this multiple of its size.
const TABLE_RATIO: u64 = 100;

/// What `content` holds under gzip or zstd, or else `content` itself.
pub(crate) fn uncompressed(name: &str, content: Content, may_be_table: bool) -> Result<Content> {
    let ratio = if may_be_table { TABLE_RATIO } else { 1 };
    let limit = ALWAYS_ALLOWED.max(content.size.saturating_mul(ratio));
    let failed = |error| Error::file(name, format!("cannot be unpacked: {error}"));
    let stream: Box<dyn Read> = match *content.part(0, 4)? {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(content)),
        [0x28, 0xb5, 0x2f, 0xfd] => Box::new(zstd::Decoder::new(content).map_err(failed)?),
        _ => return Ok(content),
    };
    let unpacked = Content::spooled(name, stream.take(limit + 1)).map_err(failed)?;
    if unpacked.size > limit { Err(too_large(name, limit)) } else { Ok(unpacked) }
}

fn too_large(name: &str, limit: u64) -> Error {
    Error::file(name, format!("it unpacks to more than {} MB; split it", limit / 1_000_000))
}

/// Fails if the parts of a file unpack past the limit, whatever sizes they declare. A damaged part
/// is left for its reader to report.
pub(crate) struct Allowance(u64);

impl Allowance {
    pub fn new() -> Self {
        Self(ALWAYS_ALLOWED)
    }

    pub fn spend_on(&mut self, name: &str, part: impl Read) -> Result<()> {
        let mut part = part.take(self.0);
        io::copy(&mut part, &mut io::sink()).ok();
        self.0 = part.limit();
        if self.0 == 0 { Err(too_large(name, ALWAYS_ALLOWED)) } else { Ok(()) }
    }
}

pub(crate) type Archive = ZipArchive<BufReader<Content>>;

pub(crate) fn archive(name: &str, content: &Content) -> Result<Archive> {
    ZipArchive::new(BufReader::new(content.clone())).map_err(|error| Error::damaged(name, error))
}

/// The archive that a Word or Excel file is, once its parts are known to be within the limit.
pub(crate) fn office_archive(name: &str, content: &Content) -> Result<Archive> {
    let (mut archive, mut allowance) = (archive(name, content)?, Allowance::new());
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(|error| Error::damaged(name, error))?;
        allowance.spend_on(name, part)?;
    }
    Ok(archive)
}

/// The first part whose name starts with `start` and ends in `.xml`.
pub(crate) fn find_part(archive: &Archive, start: &str) -> Option<usize> {
    (0..archive.len()).find(|&index| {
        let name = archive.name_for_index(index).and_then(|name| name.ok());
        name.is_some_and(|name| name.starts_with(start) && name.ends_with(".xml"))
    })
}
