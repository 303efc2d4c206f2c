//! Checkpoints of a global step.
//!
//! The name holds the position and the digest, so a checkpoint needs no marker: it is whole if it
//! hashes to its name. That matters on S3, where an upload in parts cannot be create-only.

use std::collections::BTreeSet;

use bytes::Bytes;

use crate::attempt::Attempt;
use crate::layout::{AttemptFile, StepFile};
use crate::{Result, digest, say, survey};

struct Checkpoint {
    position: u64,
    digest: String,
    path: String,
}

impl Attempt {
    pub fn latest_checkpoint(&self) -> Result<Option<Bytes>> {
        let mut tried = BTreeSet::new();
        // Listed afresh each time: another process may replace the checkpoint before it is read.
        while let Some(newest) =
            self.checkpoints()?.into_iter().rfind(|saved| !tried.contains(&saved.path))
        {
            if let Some(bytes) = self.store.backend().get(&newest.path)?
                && digest::short(&digest::of_bytes(&bytes)) == newest.digest
            {
                return Ok(Some(bytes));
            }
            tried.insert(newest.path);
        }
        Ok(None)
    }

    pub fn save_checkpoint(&self, position: u64, total: u64, bytes: Bytes) -> Result<()> {
        let digest = digest::short(&digest::of_bytes(&bytes)).to_owned();
        self.store.put(&self.path(AttemptFile::Checkpoint { position, total, digest }), bytes)?;
        // Only earlier positions go, so two processes never delete each other's last checkpoint.
        self.delete_checkpoints(|saved| saved.position < position);
        Ok(())
    }

    pub fn drop_checkpoints(&self) {
        self.delete_checkpoints(|_| true);
    }

    /// A checkpoint that stays costs only space, which is no reason to end a run.
    fn delete_checkpoints(&self, which: impl Fn(&Checkpoint) -> bool) {
        let deleted = self.checkpoints().and_then(|saved| {
            let paths: Vec<_> = saved.into_iter().filter(which).map(|saved| saved.path).collect();
            self.store.backend().delete(&paths)
        });
        if let Err(error) = deleted {
            let error = error.to_string();
            let cause = error.lines().next().unwrap_or_default();
            say(&format!("warning: an old checkpoint stays until `aspectnews gc`: {cause}"));
        }
    }

    /// In order of position.
    fn checkpoints(&self) -> Result<Vec<Checkpoint>> {
        let checkpoint = |file: StepFile| match &file {
            StepFile::Attempt(number, AttemptFile::Checkpoint { position, digest, .. })
                if *number == self.number =>
            {
                Some(Checkpoint {
                    position: *position,
                    digest: digest.clone(),
                    path: self.folder.join(&file),
                })
            }
            _ => None,
        };
        Ok(survey::list(&self.store, &self.folder)?.into_keys().filter_map(checkpoint).collect())
    }
}
