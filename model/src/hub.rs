//! Models from the Hugging Face hub, through its cache.

use std::path::{Path, PathBuf};

use aspectnews_fetch::{self as fetch, Hub};
use serde::de::IgnoredAny;

use crate::files::{MERGES, PICKLED_WEIGHTS, WEIGHTS, read_file};
use crate::{Error, Result};

/// The commit that each of the product's own models was tested at. A bare name takes it where the
/// hub serves it, so that a change upstream changes no result.
const PINNED: [(&str, &str); 7] = [
    ("albert/albert-base-v2", "8e2f239c5f8a2c0f253781ca60135db913e5c80c"),
    ("cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"),
    (
        "distilbert/distilbert-base-cased-distilled-squad",
        "564e9b582944a57a3e586bbb98fd6f0a4118db7f",
    ),
    ("google-bert/bert-base-cased", "cd5ef92a9fb2f889e972770a36d4ed042daf221e"),
    ("sentence-transformers/all-MiniLM-L12-v2", "a50ef00143b4d5391434df20ae11632588ac25be"),
    ("sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
    (
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ),
];

/// Whether `model` has the form `name` or `owner/name`, with or without `@revision`, and so could
/// be on the hub.
pub(crate) fn is_name(model: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    let (name, revision) = split_revision(model);
    name.split('/').count() <= 2
        && name.split('/').all(is_part)
        && revision.is_none_or(|revision| revision.split('/').all(is_part))
}

fn split_revision(model: &str) -> (&str, Option<&str>) {
    model.split_once('@').map_or((model, None), |(name, revision)| (name, Some(revision)))
}

/// The hub's commit that the cached files of `model` come from. A folder has none.
pub fn hub_commit(model: &str) -> Option<String> {
    if Path::new(model).is_dir() || !is_name(model) {
        return None;
    }
    Repository::open(model).ok()?.files.commit().map(str::to_owned)
}

pub(crate) struct Repository {
    model: String,
    files: fetch::Repository,
    /// Whether the weights were in the cache before this use of the model.
    was_cached: bool,
}

impl Repository {
    pub fn open(model: &str) -> Result<Self> {
        let hub = Hub::from_env().map_err(|error| Error::Download {
            url: model.to_owned(),
            reason: error.to_string(),
        })?;
        Ok(Self::on(hub, model))
    }

    fn on(hub: Hub, model: &str) -> Self {
        let (name, revision) = split_revision(model);
        let pinned = PINNED.iter().find(|(known, _)| *known == model).map(|(_, commit)| *commit);
        let files = fetch::Repository::model(hub, name, revision).preferring(pinned);
        let was_cached = [WEIGHTS, PICKLED_WEIGHTS].iter().any(|file| files.cached(file).is_some());
        Self { model: model.to_owned(), files, was_cached }
    }

    /// Where the cache holds `file`, whole or not. Touches no network.
    pub fn cached(&self, file: &str) -> Option<PathBuf> {
        self.files.cached(file)
    }

    pub fn file(&self, file: &str) -> Result<Vec<u8>> {
        match self.cached(file).and_then(|path| read_whole(file, &path)) {
            Some(bytes) => Ok(bytes),
            None => read_file(self.download(file).map_err(|error| self.failed(file, error))?),
        }
    }

    /// A file that not every model has. A model whose weights are cached must load with no network,
    /// so for such a model a hub that is out of reach also gives `None`.
    pub fn optional_file(&self, file: &str) -> Result<Option<Vec<u8>>> {
        if self.cached(file).is_some() {
            return self.file(file).map(Some);
        }
        if self.files.is_known_absent(file) {
            return Ok(None);
        }
        if self.was_cached {
            match self.files.ask_briefly(file) {
                Ok(true) => {}
                Ok(false) | Err(fetch::Error::Offline) => return Ok(None),
                Err(error) => {
                    eprintln!(
                        "warning: loading {} without its {file}, if any: {error}",
                        self.model
                    );
                    return Ok(None);
                }
            }
        }
        match self.download(file) {
            Ok(path) => read_file(path).map(Some),
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(self.failed(file, error)),
        }
    }

    fn download(&self, file: &str) -> fetch::Result<PathBuf> {
        self.files.download(file, |path| read_whole(file, path).is_some())
    }

    fn failed(&self, file: &str, error: fetch::Error) -> Error {
        match error {
            fetch::Error::Offline => Error::Offline { model: self.model.clone() },
            error => Error::Download { url: self.files.url(file), reason: error.to_string() },
        }
    }
}

/// The content of `path`, unless it is plainly not the whole of a file named `file`.
fn read_whole(file: &str, path: &Path) -> Option<Vec<u8>> {
    let bytes = std::fs::read(path).ok()?;
    let is_whole = match file.rsplit('.').next() {
        Some("safetensors") => safetensors::SafeTensors::read_metadata(&bytes).is_ok(),
        // A zip archive ends in a 22-byte record. A bare pickle passes, to be refused with its cause.
        Some("bin") => {
            bytes.last_chunk::<22>().is_some_and(|end| end.starts_with(b"PK\x05\x06"))
                || bytes.starts_with(b"\x80\x02")
        }
        Some("json") => serde_json::from_slice::<IgnoredAny>(&bytes).is_ok(),
        _ => file != MERGES || bytes.starts_with(b"#version"),
    };
    is_whole.then_some(bytes)
}

#[cfg(test)]
mod tests {
    use aspectnews_test_support::FileServer;

    use super::*;

    #[test]
    fn a_revision_may_follow_a_name() {
        assert!(["bert", "a/b@v1.0", "a/b@refs/pr/3"].into_iter().all(is_name));
        assert!(!["a/b@", "@main", "a/b@../c", "a/b/c@main", "./a"].into_iter().any(is_name));
    }

    #[test]
    fn an_optional_file_is_asked_for_once_and_never_holds_up_a_cached_model() {
        let folder = tempfile::tempdir().unwrap();
        let (server, main) =
            (FileServer::start(folder.path()), folder.path().join("a/resolve/main"));
        std::fs::create_dir_all(main.join("inner")).unwrap();
        std::fs::write(main.join("inner/there.json"), "{}").unwrap();
        std::fs::write(main.join(PICKLED_WEIGHTS), b"\x80\x02").unwrap();
        let open = |offline: &str| {
            let variable = |name: &str| match name {
                "HF_ENDPOINT" => Some(server.endpoint()),
                "HF_HOME" => Some(folder.path().join("home").display().to_string()),
                "HF_HUB_OFFLINE" => Some(offline.to_owned()),
                _ => None,
            };
            Repository::on(Hub::from_variables(variable).unwrap(), "a")
        };
        assert!(open("1").optional_file("inner/there.json").is_err());
        for _ in 0..2 {
            assert_eq!(open("0").optional_file("inner/there.json").unwrap().unwrap(), b"{}");
            assert_eq!(open("0").optional_file("absent.json").unwrap(), None);
            assert_eq!(server.request_count(), 3);
        }

        open("0").file(PICKLED_WEIGHTS).unwrap();
        server.fail_next(1, "503 Service Unavailable");
        for offline in ["1", "0"] {
            assert_eq!(open(offline).optional_file("other.json").unwrap(), None);
        }
        assert_eq!(server.request_count(), 6);
        assert!(!open("0").files.is_known_absent("other.json"));
    }
}
