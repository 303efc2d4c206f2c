//! The checksums that the hub gives in its headers.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use sha1::Sha1;
use sha2::{Digest, Sha256};

/// Whether `revision` is a whole commit id, and so neither a branch nor a tag.
pub fn is_commit(revision: &str) -> bool {
    is_hex(revision, 40)
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f'))
}

/// The hub tags a large file with its SHA-256, and a small one with Git's id for it. A mirror may
/// use a plain SHA-1, or a tag of its own that cannot be checked.
pub(crate) fn has_checksum(path: &Path, tag: &str) -> std::io::Result<bool> {
    fn hash<D: Digest + std::io::Write>(mut bytes: impl Read) -> std::io::Result<String> {
        let mut hasher = D::new();
        std::io::copy(&mut bytes, &mut hasher)?;
        Ok(hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect())
    }
    let file = File::open(path)?;
    Ok(if is_hex(tag, 64) {
        hash::<Sha256>(file)? == tag
    } else if is_hex(tag, 40) {
        let git_header = format!("blob {}\0", file.metadata()?.len());
        hash::<Sha1>(git_header.as_bytes().chain(file))? == tag
            || hash::<Sha1>(File::open(path)?)? == tag
    } else {
        true
    })
}
