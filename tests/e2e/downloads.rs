//! Data sets and models from loopback servers that fail.

use std::fs;
use std::net::TcpListener;

use aspectnews_test_support::FileServer;

use crate::news::write_data;
use crate::scratch::{Finished, Scratch, assert_has, copy};
use crate::stored::{Results, files, wait_for};

fn ingest_from(address: &str) -> String {
    format!(
        "run ingest --profile news.toml --set ingest.corpus_url={address}/cnn_dailymail/3.0.0 \
         --set ingest.evaluation_url={address}/aspectnews"
    )
}

fn serve_data() -> (Scratch, FileServer) {
    let scratch = Scratch::new();
    write_data(&scratch);
    let server = FileServer::start(scratch.path("data"));
    (scratch, server)
}

#[test]
fn data_is_downloaded_once_and_gives_the_tables_of_a_folder() {
    let (scratch, server) = serve_data();
    let ingest = ingest_from(&server.endpoint());
    let both = ["store", "second"].map(|store| scratch.spawn(&format!("{ingest} --store {store}")));
    for child in both {
        Finished::of(child).ok();
    }
    scratch.ok(&format!("{ingest} --store third"));
    assert_eq!(server.request_count(), 9);

    scratch.ok("run ingest --profile news.toml --data data --store local");
    Results::of(&scratch, "").assert_same(&Results::of(&scratch, "--store local"));
    assert_eq!(scratch.number("SELECT count(*) FROM articles"), 63.0);
}

#[test]
fn a_download_that_fails_is_never_used_and_only_the_rest_is_fetched_again() {
    let (scratch, server) = serve_data();
    let ingest = ingest_from(&server.endpoint());
    let advice = [&server.endpoint(), "--data", "just demo"];
    server.fail_next(1, "503 Service Unavailable\nRetry-After: 3600");
    scratch.run(&ingest).fails(1, &advice).fails(1, &["503", "3600 s"]);
    server.fail_next(1, "429 Too Many Requests");
    server.cut_next(2);

    let last = "data/cnn_dailymail/3.0.0/test-00000-of-00001.parquet";
    let whole = fs::read(scratch.path(last)).unwrap();
    scratch.write(last, "<html>Please sign in</html>");
    scratch.run(&ingest).fails(1, &advice).fails(1, &["not a Parquet file"]);
    assert!(!scratch.path("store").exists());

    scratch.write(last, whole);
    let before = server.request_count();
    scratch.ok(&ingest);
    assert_eq!(server.request_count(), before + 1);
    assert_eq!(scratch.number("SELECT count(*) FROM articles"), 63.0);
}

#[test]
fn an_unreachable_download_names_the_address_and_the_ways_out() {
    let scratch = Scratch::new();
    write_data(&scratch);
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let address = format!("http://{closed}");
    scratch.run(&ingest_from(&address)).fails(1, &[&address, "--data", "just demo"]);
}

/// With an empty cache, and a hub that has `someone/tiny`.
fn serve_hub() -> (Scratch, FileServer) {
    let scratch = Scratch::new().online();
    let (hub, home) = (FileServer::start(scratch.path("hub")), scratch.path("home"));
    copy(&scratch.path("tiny-bert"), &scratch.path("hub/someone/tiny/resolve/main"));
    let scratch = scratch
        .env("HF_ENDPOINT", &hub.endpoint())
        .env("HF_TOKEN", "dummy")
        .env("HF_HOME", home.to_str().unwrap())
        .env("HF_HUB_CACHE", home.join("hub").to_str().unwrap());
    (scratch, hub)
}

#[test]
fn a_half_downloaded_model_is_an_error_and_then_fetched_whole() {
    let (scratch, hub) = serve_hub();
    let weights = "hub/someone/tiny/resolve/main/model.safetensors";
    let whole = fs::read(scratch.path(weights)).unwrap();
    let run = "run oracle --profile tiny.toml --set oracle.model=someone/tiny";
    let address = hub.url("someone/tiny/resolve/main/model.safetensors");

    scratch.write(weights, &whole[..whole.len() / 2]);
    scratch.run(run).fails(1, &[&address, "damaged"]);
    assert!(!scratch.path("store").exists());

    scratch.write(weights, &whole);
    hub.stall_next(1);
    let mut killed = scratch.spawn(run);
    let blobs = scratch.path("home/hub/models--someone--tiny/blobs");
    let is_half = |file: &String| {
        fs::metadata(blobs.join(file)).is_ok_and(|it| it.len() == whole.len() as u64 / 2)
    };
    assert!(wait_for(&mut killed, || files(&blobs).iter().any(is_half)));
    let second = scratch.spawn(run);
    killed.kill().unwrap();
    killed.wait().unwrap();
    Finished::of(second).ok();
    assert_eq!(hub.headers("range"), [format!("bytes={}-", whole.len() / 2)]);

    // A step's key holds the model's digest, so the same weights from a folder change nothing.
    assert!(scratch.tiny("oracle").ran().is_empty());
    let before = hub.request_count();
    scratch.ok(&format!("{run} --force"));
    assert_eq!(hub.request_count(), before, "a cached model touches no network");
}

#[test]
fn a_large_download_says_that_it_starts_and_where_it_resumes() {
    let (scratch, hub) = serve_hub();
    let config = "someone/tiny/resolve/main/config.json";
    let padded = scratch.read("tiny-bert/config.json") + &" ".repeat(6 << 20);
    scratch.write(&format!("hub/{config}"), padded);
    hub.cut_next(1);
    let run = scratch.run_with_input("summarize --encoder someone/tiny", "It rained.").ok();
    let url = hub.url(config);
    assert_has(&run.stderr, &[&format!("downloading {url}"), &format!("resuming {url} from 3.00")]);
}

#[test]
fn a_command_waits_once_for_a_silent_hub() {
    let (scratch, hub) = serve_hub();
    hub.ignore_next(usize::MAX);
    // The encoder is wanted first for the cache's key, and then to rank.
    let line = "summarize --model lead --about rain --encoder someone/tiny --store store";
    let run = scratch.env("HF_HUB_DOWNLOAD_TIMEOUT", "0.2").run_with_input(line, "It rained.");
    let run = run.fails(1, &[&hub.endpoint(), "sent nothing for 0.2 s"]);
    assert_eq!(run.stderr.matches(" again in ").count(), 4, "{}", run.stderr);
}

#[test]
fn a_run_records_its_models_commit_and_can_be_held_to_it() {
    let (scratch, hub) = serve_hub();
    let [first, second] = [0, 1].map(|number| format!("{number:040}"));
    let run = "filter --force --set filter.model=someone/tiny";
    scratch.tiny(run);
    assert_eq!(scratch.json("runs")[0]["commits"]["model someone/tiny"], first);

    hub.set_commit(1);
    fs::remove_dir_all(scratch.path("home")).unwrap();
    assert_has(&scratch.tiny(run).stderr, &[&second, &format!("someone/tiny@{first}")]);
    copy(&scratch.path("tiny-bert"), &scratch.path(&format!("hub/someone/tiny/resolve/{first}")));
    scratch.tiny(&format!("{run}@{first}"));
    assert_eq!(scratch.json("runs")[0]["commits"][format!("model someone/tiny@{first}")], first);
    scratch.run(&format!("run --profile tiny.toml {run}@v9")).fails(1, &["resolve/v9/", "404"]);
}

#[test]
fn the_corpus_comes_with_the_token_and_its_commit_is_recorded() {
    let (scratch, hub) = serve_hub();
    write_data(&scratch);
    let folder = "datasets/abisee/cnn_dailymail/resolve";
    copy(&scratch.path("data/cnn_dailymail"), &scratch.path(&format!("hub/{folder}/main")));
    let other = FileServer::start(scratch.path("data"));
    let run = format!(
        "run ingest --profile news.toml --set ingest.evaluation_url={}",
        other.url("aspectnews")
    );
    hub.set_commit(5);
    scratch.ok(&run);
    assert_eq!(hub.headers("authorization"), ["Bearer dummy"; 10]);
    assert!(other.request_count() > 0 && other.headers("authorization").is_empty());
    assert_eq!(scratch.json("runs")[0]["commits"]["corpus cnn_dailymail"], format!("{:040}", 5));

    let at = |commit: usize| {
        format!("{run} --set ingest.corpus_url={}/{commit:040}/3.0.0", hub.url(folder))
    };
    scratch.ok(&at(5));
    scratch.run(&at(6)).fails(1, &["was not downloaded from commit", "delete that folder"]);
}
