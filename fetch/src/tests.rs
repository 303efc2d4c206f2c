//! Downloads from a loopback server that misbehaves.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use aspectnews_test_support::FileServer;
use tempfile::TempDir;

use crate::{Client, Error, Hub, Repository, Result, lock};

const MAIN: &str = "a/b/resolve/main";

struct Site {
    folder: TempDir,
    server: FileServer,
}

impl Site {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        Self { server: FileServer::start(folder.path()), folder }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    fn write(&self, path: &str, content: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    fn hub(&self, variables: &[(&str, &str)]) -> Hub {
        Hub::from_variables(|name| match name {
            "HF_ENDPOINT" => Some(self.server.endpoint()),
            "HF_HOME" => Some(self.path("home").display().to_string()),
            _ => variables.iter().find(|(other, _)| *other == name).map(|it| it.1.to_owned()),
        })
        .unwrap()
    }

    fn download(&self, path: &str, variables: &[(&str, &str)]) -> Result<String> {
        Client::new(self.hub(variables))?
            .download(&self.server.url(path), &self.path("partial"))?;
        Ok(fs::read_to_string(self.path("partial")).unwrap())
    }

    fn model(&self, revision: Option<&str>) -> Repository {
        Repository::model(self.hub(&[]), "a/b", revision)
    }
}

fn read(model: &Repository, file: &str) -> Result<String> {
    model.download(file, |_| true).map(|path| fs::read_to_string(path).unwrap())
}

fn commit(number: usize) -> String {
    format!("{number:040}")
}

#[test]
fn a_cut_or_stalled_download_goes_on_from_where_it_stopped() {
    let site = Site::new();
    site.write("file", "0123456789abcdef");
    site.server.cut_next(2);
    site.server.stall_next(1);
    let file = site.download("file", &[("HF_HUB_DOWNLOAD_TIMEOUT", "1")]).unwrap();
    assert_eq!(file, "0123456789abcdef");
    let mut ranges = site.server.headers("range");
    ranges.dedup();
    assert_eq!(ranges, ["bytes=8-", "bytes=12-", "bytes=14-"]);
}

#[test]
fn the_start_of_an_older_version_is_not_joined_to_a_newer_one() {
    for held in ["old", "longer than the new one"] {
        let site = Site::new();
        site.write("file", "new content");
        site.write("partial", held);
        site.write("partial.version", "\"older\"");
        assert_eq!(site.download("file", &[]).unwrap(), "new content");
    }
}

#[test]
fn a_busy_server_is_given_the_pause_that_it_asks_for() {
    let site = Site::new();
    site.write("file", "content");
    site.server.fail_next(1, "429 Too Many Requests\nRetry-After: 1");
    let started = Instant::now();
    assert_eq!(site.download("file", &[]).unwrap(), "content");
    assert!(started.elapsed() >= Duration::from_secs(1));
    assert!(site.download("absent", &[]).unwrap_err().is_not_found());
    assert_eq!(site.server.request_count(), 3);
}

#[test]
fn a_silent_hub_is_an_error_and_is_not_waited_for_twice() {
    let site = Site::new();
    site.server.ignore_next(usize::MAX);
    let model = Repository::model(site.hub(&[("HF_HUB_DOWNLOAD_TIMEOUT", "0.1")]), "a/b", None);
    assert!(matches!(read(&model, "one"), Err(Error::Stalled(_))));
    assert!(matches!(read(&model, "two"), Err(Error::Stalled(_))));
    assert!(site.server.requests().iter().all(|request| request.ends_with("one")));
}

#[test]
fn the_token_goes_to_the_hub_alone_and_its_checksum_is_checked() {
    let (hub, storage) = (Site::new(), Site::new());
    let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let (url, commit) = (storage.server.url("blob"), commit(7));
    let head =
        format!("302 Found\nLocation: {url}\nX-Linked-Etag: \"{sha256}\"\nX-Repo-Commit: {commit}");
    hub.write(&format!("{MAIN}/weights.head"), &head);
    hub.write("home/token", "saved-dummy\n");

    storage.write("blob", "abd");
    assert!(matches!(read(&hub.model(None), "weights"), Err(Error::Damaged)));
    assert!(matches!(hub.download(&format!("{MAIN}/weights"), &[]), Err(Error::Damaged)));
    storage.write("blob", "abc");
    assert_eq!(read(&hub.model(None), "weights").unwrap(), "abc");
    assert!(hub.path(&format!("home/hub/models--a--b/blobs/{sha256}")).exists());
    assert_eq!(hub.server.headers("authorization"), ["Bearer saved-dummy"; 6]);

    hub.download(&format!("{MAIN}/weights"), &[("HF_TOKEN", "dummy")]).unwrap();
    assert_eq!(hub.server.headers("authorization")[6], "Bearer dummy");
    assert!(storage.server.headers("authorization").is_empty());
}

#[test]
fn a_small_file_is_checked_against_its_id_in_git() {
    let site = Site::new();
    let id = "f2ba8f84ab5c1bce84a7b441cb1959cfc7093b7f";
    let head = format!("200 OK\nETag: W/\"{id}\"\nX-Repo-Commit: {}", commit(7));
    site.write(&format!("{MAIN}/config.head"), &head);
    site.write(&format!("{MAIN}/config"), "abd");
    assert!(matches!(read(&site.model(None), "config"), Err(Error::Damaged)));
    site.write(&format!("{MAIN}/config"), "abc");
    assert_eq!(read(&site.model(None), "config").unwrap(), "abc");
}

#[test]
fn a_second_download_waits_for_the_first_and_fetches_nothing() {
    let site = Site::new();
    site.write(
        &format!("{MAIN}/file.head"),
        &format!("200 OK\nETag: tag\nX-Repo-Commit: {}", commit(0)),
    );
    let first = lock(&site.path("home/hub/.locks/models--a--b/tag.lock"), "").unwrap();
    std::thread::scope(|scope| {
        let second = scope.spawn(|| read(&site.model(None), "file"));
        while !site.path("home/hub/models--a--b/refs/main").exists() {
            std::thread::yield_now();
        }
        site.write("home/hub/models--a--b/blobs/tag", "the first's");
        drop(first);
        assert_eq!(second.join().unwrap().unwrap(), "the first's");
    });
    assert_eq!(site.server.requests(), [format!("HEAD /{MAIN}/file")]);
}

#[test]
fn files_come_from_one_commit_though_the_branch_moves() {
    let site = Site::new();
    site.write(&format!("{MAIN}/first"), "old first");
    read(&site.model(None), "first").unwrap();
    site.server.set_commit(1);
    site.write(&format!("{MAIN}/inner/second"), "new second");
    assert!(matches!(read(&site.model(None), "inner/second"), Err(Error::Moved { .. })));
    site.write(&format!("a/b/resolve/{}/inner/second", commit(0)), "old second");
    assert_eq!(read(&site.model(None), "inner/second").unwrap(), "old second");
}

#[test]
fn a_mirror_of_the_main_branch_serves_a_commit_only_while_it_is_there() {
    let site = Site::new();
    site.write(&format!("{MAIN}/file"), "main");
    assert_eq!(read(&site.model(Some(&commit(0))), "file").unwrap(), "main");
    let refusal = read(&site.model(Some(&commit(1))), "file").unwrap_err().to_string();
    assert!(refusal.contains(&format!("does not serve commit {}", commit(1))), "{refusal}");
}

#[test]
fn a_preferred_commit_is_taken_where_it_is_served() {
    for (served, expected) in [(1, "preferred"), (2, "main")] {
        let site = Site::new();
        site.write(&format!("{MAIN}/file"), "main");
        site.write(&format!("a/b/resolve/{}/file", commit(served)), "preferred");
        let model = || site.model(None).preferring(Some(&commit(1)));
        assert_eq!(read(&model(), "file").unwrap(), expected);
        assert_eq!(fs::read_to_string(model().cached("file").unwrap()).unwrap(), expected);
    }
}

#[test]
fn no_name_leads_out_of_the_cache() {
    let site = Site::new();
    site.write(&format!("{MAIN}/file"), "content");
    let model = site.model(None);
    assert!(read(&model, "../main/file").is_err());
    assert!(model.cached(&Path::new(env!("CARGO_MANIFEST_PATH")).display().to_string()).is_none());
}
