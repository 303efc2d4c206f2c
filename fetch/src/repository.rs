//! One model's files, in the hub's cache.
//!
//! | In `models--OWNER--NAME/` | Holds |
//! |---|---|
//! | `refs/BRANCH` | The commit that the branch had when it was first asked for |
//! | `blobs/TAG` | A file's content |
//! | `snapshots/COMMIT/FILE` | A link to the blob |
//! | `.no_exist/COMMIT/FILE` | Nothing; it records that the commit has no such file |

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use reqwest::StatusCode;

use crate::checksum::{has_checksum, is_commit};
use crate::client::Description;
use crate::retry::Retries;
use crate::{Client, Error, Hub, Result, beside, discard, lock, make_parent};

const MAIN: &str = "main";

/// All files come from one commit, even if the branch moves between two downloads.
pub struct Repository {
    hub: Hub,
    name: String,
    revision: String,
    preferred: Option<String>,
    commit: OnceLock<String>,
    /// Why the hub could not be reached, so that each file does not wait for it again.
    outage: OnceLock<Error>,
}

impl Repository {
    /// `revision` is a branch, a tag or a whole commit id; `None` is the main branch.
    pub fn model(hub: Hub, name: &str, revision: Option<&str>) -> Self {
        let (name, revision) = (name.to_owned(), revision.unwrap_or(MAIN).to_owned());
        let (commit, outage) = (OnceLock::new(), OnceLock::new());
        Self { hub, name, revision, preferred: None, commit, outage }
    }

    /// Takes `commit` in place of the branch, unless the cache has the branch already or a mirror
    /// holds nothing else.
    pub fn preferring(self, commit: Option<&str>) -> Self {
        Self { preferred: commit.map(str::to_owned), ..self }
    }

    pub fn url(&self, file: &str) -> String {
        self.url_at(&self.revision, file)
    }

    /// The commit that the files come from, once it is known. Touches no network.
    pub fn commit(&self) -> Option<&str> {
        if self.commit.get().is_none() {
            let commit = if is_commit(&self.revision) {
                self.revision.clone()
            } else if let Ok(commit) = fs::read_to_string(self.reference()) {
                commit.trim().to_owned()
            } else {
                let snapshots = self.folder().join("snapshots");
                self.preferred.clone().filter(|commit| snapshots.join(commit).is_dir())?
            };
            let _ = self.commit.set(Some(commit).filter(|commit| !commit.is_empty())?);
        }
        self.commit.get().map(String::as_str)
    }

    /// Where the cache holds `file`. Touches no network.
    pub fn cached(&self, file: &str) -> Option<PathBuf> {
        self.under("snapshots", file).filter(|path| path.is_file())
    }

    /// Whether the cache records that there is no such file. Touches no network.
    pub fn is_known_absent(&self, file: &str) -> bool {
        self.under(".no_exist", file).is_some_and(|path| path.is_file())
    }

    /// Asks the hub once, without waiting long, whether it has `file`.
    pub fn ask_briefly(&self, file: &str) -> Result<bool> {
        let client = Client::new(Hub { stall: self.hub.brief_stall, ..self.hub.clone() })?;
        Ok(self.locate(&client, file, Retries::none)?.1.exists)
    }

    /// Downloads `file`, unless the cache has it and it `is_whole`. Other tools share the cache, and
    /// may have stored an error page or half a file.
    pub fn download(&self, file: &str, is_whole: impl Fn(&Path) -> bool) -> Result<PathBuf> {
        let client = Client::new(self.hub.clone())?;
        let (url, found) = self.locate(&client, file, Retries::new)?;
        if !found.exists {
            return Err(Error::Status(StatusCode::NOT_FOUND));
        }
        let (Some(link), Some(tag)) = (self.under("snapshots", file), found.tag) else {
            let problem = "the answer names no commit or checksum, so it is not from a model hub";
            return Err(Error::Setting(problem.to_owned()));
        };
        let locks = self.hub.cache.join(".locks").join(self.folder_name());
        let _lock = lock(&locks.join(format!("{tag}.lock")), &url)?;
        if link.is_file() && is_whole(&link) {
            return Ok(link);
        }
        let blob = self.folder().join("blobs").join(&tag);
        let is_sound = |path: &Path| has_checksum(path, &tag).unwrap_or(false) && is_whole(path);
        if !is_sound(&blob) {
            let partial = beside(&blob, ".incomplete");
            client.transfer(&url, &partial)?;
            if !is_sound(&partial) {
                discard(&partial);
                return Err(Error::Damaged);
            }
            fs::rename(&partial, &blob).map_err(Error::disk(&blob))?;
        }
        make_parent(&link)?;
        let _ = fs::remove_file(&link);
        let relative = format!("{}blobs/{tag}", "../".repeat(2 + file.matches('/').count()));
        symlink(&relative, &link)
            .or_else(|_| fs::rename(&blob, &link))
            .map_err(Error::disk(&link))?;
        Ok(link)
    }

    /// Finds the address that serves `file` at our commit, and records what the hub says of it.
    fn locate(
        &self,
        client: &Client,
        file: &str,
        retries: fn() -> Retries,
    ) -> Result<(String, Description)> {
        if self.hub.offline {
            return Err(Error::Offline);
        }
        if let Some(outage) = self.outage.get() {
            return Err(outage.clone());
        }
        let ask = |revision: &str| -> Result<(String, Description)> {
            let url = self.url_at(revision, file);
            let found = client.describe(&url, retries()).inspect_err(|error| {
                if matches!(error, Error::Network(_) | Error::Stalled(_)) {
                    let _ = self.outage.set(error.clone());
                }
            })?;
            Ok((url, found))
        };
        let mut answer = ask(&self.revision)?;
        match (self.commit(), answer.1.commit.clone()) {
            (None, Some(theirs)) => {
                let preferred = self.preferred.as_deref().filter(|ours| *ours != theirs);
                match preferred.map(ask).transpose()? {
                    Some(served) if served.1.commit == self.preferred => {
                        let _ = self.commit.set(self.preferred.clone().unwrap_or_default());
                        answer = served;
                    }
                    _ => self.record_commit(theirs)?,
                }
            }
            // The branch has moved since our first file.
            (Some(ours), Some(theirs)) if ours != theirs && ours != self.revision => {
                answer = ask(ours)?;
                if answer.1.commit.as_deref() != Some(ours) {
                    return Err(Error::Moved { commit: ours.to_owned(), folder: self.folder() });
                }
            }
            // A mirror may hold only the main branch, which will do while it is at our commit.
            (Some(ours), theirs) if ours == self.revision && theirs.as_deref() != Some(ours) => {
                let main = ask(MAIN)?;
                if main.1.commit.as_deref() == Some(ours) {
                    answer = main;
                } else if answer.1.exists || main.1.exists {
                    return Err(Error::Setting(format!("the hub does not serve commit {ours}")));
                }
            }
            _ => {}
        }
        if let Some(mark) = self.under(".no_exist", file).filter(|_| !answer.1.exists) {
            // A cache that cannot be written to only costs the same question next time.
            let _ = make_parent(&mark).map(|()| File::create(&mark));
        }
        Ok(answer)
    }

    fn record_commit(&self, commit: String) -> Result<()> {
        let reference = self.reference();
        let side = beside(&reference, &format!(".{}", std::process::id()));
        let locks = self.hub.cache.join(".locks").join(self.folder_name());
        let _lock = lock(&locks.join("refs.lock"), &self.name)?;
        make_parent(&reference)?;
        fs::write(&side, &commit)
            .and_then(|()| fs::rename(&side, &reference))
            .map_err(Error::disk(&reference))?;
        let _ = self.commit.set(commit);
        Ok(())
    }

    fn url_at(&self, revision: &str, file: &str) -> String {
        let revision = revision.replace('/', "%2F");
        format!("{}/{}/resolve/{revision}/{file}", self.hub.endpoint, self.name)
    }

    fn folder_name(&self) -> String {
        format!("models--{}", self.name.replace('/', "--"))
    }

    fn folder(&self) -> PathBuf {
        self.hub.cache.join(self.folder_name())
    }

    fn reference(&self) -> PathBuf {
        self.folder().join("refs").join(&self.revision)
    }

    /// `None` until the commit is known, and for a name that would lead out of the cache.
    fn under(&self, kind: &str, file: &str) -> Option<PathBuf> {
        let is_name = |part: &str| !["", ".", ".."].contains(&part) && !part.contains(['\\', ':']);
        let commit = self.commit().filter(|_| file.split('/').all(is_name))?;
        Some(self.folder().join(kind).join(commit).join(file))
    }
}

#[cfg(unix)]
use std::os::unix::fs::symlink;

/// Windows lets few users make links, so there the snapshot holds the file itself.
#[cfg(not(unix))]
fn symlink(_: &str, _: &Path) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
