//! Looking after a store: `verify`, `gc`, `runs`, `compare`, moving it, and its format.

use std::fs;

use crate::news::write_data;
use crate::scratch::{Scratch, assert_has, copy};
use crate::stored::{Results, files, model_folder, shards, status, step_folder};

#[test]
fn verify_finds_damage_and_run_rebuilds_just_that() {
    let scratch = Scratch::new();
    scratch.tiny("");
    let sound = Results::of(&scratch, "");
    let (flipped, cut) =
        (shards(&scratch, "labels").remove(1), shards(&scratch, "samples").remove(0));
    let weights = model_folder(&scratch, "bertsum").join("model.safetensors");
    let mut bytes = fs::read(&flipped).unwrap();
    bytes[100] ^= 1;
    fs::write(&flipped, bytes).unwrap();
    scratch
        .run("sql \"SELECT sum(label) FROM labels\"")
        .fails(1, &["damaged", "aspectnews verify"]);
    fs::write(&cut, &fs::read(&cut).unwrap()[..500]).unwrap();
    fs::remove_file(&weights).unwrap();

    let found = scratch.run("verify").fails(1, &[]).stdout;
    assert_has(&found, &[&flipped, &cut, &weights].map(|path| path.to_str().unwrap()));
    let repair = scratch.tiny("");
    assert_eq!(repair.ran(), ["samples/mixed", "oracle/labels", "train/bertsum"]);
    assert_has(&repair.stderr, &["32 articles kept from before", "64 samples kept from before"]);
    scratch.ok("verify");
    Results::of(&scratch, "").assert_same(&sound);
}

#[test]
fn a_deleted_step_folder_is_rebuilt_alone() {
    let scratch = Scratch::new();
    scratch.tiny("");
    fs::remove_dir_all(step_folder(&scratch, "keywords/stats")).unwrap();
    assert_eq!(status(&scratch, "", "keywords/stats")["reason"], "its result was deleted");
    assert_eq!(scratch.tiny("").ran(), ["keywords/stats"]);
}

#[test]
fn gc_removes_only_what_a_deleted_run_alone_used() {
    let scratch = Scratch::new();
    scratch.tiny("oracle");
    scratch.write("store/people/labels.jsonl", "{}");
    let needed = files(&scratch.path("store"));
    scratch.tiny("oracle --name r2 --set samples.intensity=2");
    assert_has(&scratch.ok("runs").stdout, &["tiny", "r2", "samples.intensity=2"]);
    assert_has(&scratch.ok("gc").stdout, &["nothing to remove"]);

    scratch.ok("runs --delete r2");
    assert_eq!(scratch.json("runs").as_array().unwrap().len(), 1);
    let all = files(&scratch.path("store"));
    assert_has(&scratch.ok("gc --dry-run").stdout, &["steps/samples/", "steps/oracle/"]);
    assert_eq!(files(&scratch.path("store")), all);
    assert_has(&scratch.ok("gc").stdout, &["steps/samples/", "removed"]);
    assert_eq!(files(&scratch.path("store")), needed);
}

#[test]
fn compare_shows_the_setting_and_each_difference_with_its_interval() {
    let scratch = Scratch::new();
    scratch.tiny("--systems lead3,keyword");
    scratch.tiny("--systems lead3,keyword --name r2 --set aspects.geo.keywords=zebra");
    assert_has(
        &scratch.ok("compare tiny r2").stdout,
        &["aspects.geo.keywords", "zebra", "demo: means"],
    );

    let comparison = scratch.json("compare tiny r2");
    let geo_f1 = |system: &str| {
        let mut changes = comparison["metrics"].as_array().unwrap().iter();
        let change = changes
            .find(|row| row["system"] == system && row["aspect"] == "geo" && row["metric"] == "f1");
        ["ci_low", "difference", "ci_high"].map(|key| change.unwrap()[key].as_f64().unwrap())
    };
    let value = |run| {
        scratch.number(&format!(
            "SELECT value FROM {run}.metrics WHERE subset = 'all' AND system = 'keyword' AND aspect = 'geo' AND metric = 'f1'"
        ))
    };
    assert_eq!(geo_f1("lead3"), [0.0; 3]);
    let [low, difference, high] = geo_f1("keyword");
    assert!((difference - (value("r2") - value("tiny"))).abs() < 1e-9);
    assert!(low < difference && difference < high && high < 0.0);
}

#[test]
fn a_run_goes_on_from_another_machine_with_its_name_alone() {
    let (first, second) = (Scratch::new(), Scratch::new());
    write_data(&first);
    first.ok("run train --profile news.toml --data data --precision f32 --set samples.intensity=2");
    copy(&first.path("store"), &second.path("store"));
    first.ok("run --name news");
    let finished = Results::of(&first, "");
    drop(first);
    fs::remove_dir_all(second.path("tiny-bert")).unwrap();

    let run = second.ok("run --name news");
    assert!(run.ran()[0].starts_with("predict/") && !run.stderr.contains("train/"), "{run:?}");
    Results::of(&second, "").assert_same(&finished);
}

#[test]
fn gc_spares_the_models_that_a_narrower_run_left_out() {
    let scratch = Scratch::new();
    scratch.tiny("");
    scratch.tiny("--systems lead3");
    scratch.ok("gc");
    let again = scratch.tiny("");
    assert!(
        again.ran().iter().all(|step| step.starts_with("evaluate/") || *step == "report/results")
    );
}

#[test]
fn a_damaged_record_stops_gc_and_either_advice_mends_it() {
    let scratch = Scratch::new();
    scratch.tiny("ingest");
    for (file, remedy) in [
        ("finished.json", "run ingest --name tiny"),
        ("record-000001.json", "run ingest --name tiny --profile tiny.toml"),
        ("record-000002.json", "runs --delete tiny"),
    ] {
        let path = format!("store/runs/tiny/{file}");
        scratch.write(&path, scratch.read(&path) + "\n");
        assert_has(&scratch.run("verify").fails(1, &[]).stdout, &[file]);
        scratch.run("gc").fails(1, &[file, "damaged"]);
        scratch.ok(remedy);
        scratch.ok("gc");
    }
}

#[test]
fn a_new_run_shares_the_data_of_the_profiles_own_and_a_dropped_setting_is_named() {
    let scratch = Scratch::new();
    write_data(&scratch);
    scratch.ok("run samples --profile news.toml --data data --set samples.intensity=3");
    let second = scratch.ok("run samples --profile news.toml --name r2 --set samples.intensity=2");
    assert_eq!(second.ran(), ["samples/mixed"]);
    assert_has(&scratch.ok("run samples --profile news.toml").stderr, &["had samples.intensity=3"]);
    assert_has(&scratch.ok("sql \"SELECT 1\"").stderr, &["steps of", "unfinished"]);
    scratch.run("runs --store s3:/bucket/prefix").fails(1, &["two slashes"]);
}

#[test]
fn a_missing_store_is_named() {
    let scratch = Scratch::new();
    for command in ["gc", "runs", "runs --format json"] {
        scratch.run(&format!("{command} --store stor")).fails(1, &["no store at stor", "--store"]);
    }
    assert_has(
        &scratch.ok("status --profile tiny.toml --store stor").stderr,
        &["no store at stor"],
    );
    assert!(!scratch.path("stor").exists());
}
