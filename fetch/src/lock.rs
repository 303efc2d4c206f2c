//! Lets processes take turns at a download.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::{Error, Result, make_parent, say};

/// Waits for as long as another process holds the lock file `path` to download `what`. The lock
/// ends when the returned file is dropped, or when its process dies.
pub fn lock(path: &Path, what: &str) -> Result<File> {
    make_parent(path)?;
    let file = File::options().create(true).append(true).open(path).map_err(Error::disk(path))?;
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            say(&format!("waiting for another process to download {what}"));
            file.lock().map_err(Error::disk(path))?;
        }
        Err(TryLockError::Error(error)) => return Err(Error::disk(path)(error)),
    }
    Ok(file)
}
