//! What a release stored still opens and resumes.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use aspectnews_read::records;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::scratch::{Scratch, assert_has, copy, repository};
use crate::stored::{Results, files, model_folder};

fn format_1() -> Scratch {
    let scratch = Scratch::new();
    copy(&repository("tests/fixtures/store-v1"), &scratch.path("store"));
    copy(&repository("examples/fraud.txt"), &scratch.path("fraud.txt"));
    scratch
}

#[test]
fn a_store_of_format_1_verifies_and_answers_and_its_model_loads() {
    let scratch = format_1();
    assert_has(&scratch.ok("verify").stdout, &["none damaged"]);
    let Results(tables) = Results::of(&scratch, "");
    let counts = ["articles", "corpus", "samples", "metrics"].map(|table| tables[table].len());
    assert_eq!(counts, [63, 8, 16, 180]);
    assert_has(&scratch.ok("runs").stdout, &["tiny"]);

    copy(&model_folder(&scratch, "aosumm"), &scratch.path("model"));
    let summary =
        |model| scratch.ok(&format!("summarize fraud.txt --keywords court --model {model}"));
    assert!(!summary("model").stdout.is_empty());
    assert_eq!(summary("model").stdout, summary("aosumm").stdout);
}

#[test]
fn an_extractor_of_each_later_format_gives_its_scores() {
    let scratch = format_1();
    // Each folder holds only the files that differ from the one before it.
    copy(&scratch.path("tiny-bert"), &scratch.path("model"));
    for fixture in ["extractor-v2", "extractor-v3"] {
        copy(&repository("tests/fixtures").join(fixture), &scratch.path("model"));
        let expected: Vec<f64> = serde_json::from_str(&scratch.read("model/scores.json")).unwrap();
        let run = "summarize fraud.txt -k court --model model --precision f32 --format jsonl";
        let summary: Value = serde_json::from_str(&scratch.ok(run).stdout).unwrap();
        let sentences = summary["sentences"].as_array().unwrap();
        assert_eq!(sentences.len(), expected.len());
        for (sentence, score) in sentences.iter().zip(expected) {
            assert!((sentence["score"].as_f64().unwrap() - score).abs() < 1e-5, "{fixture}");
        }
    }
}

#[test]
fn newer_formats_are_refused() {
    let scratch = format_1();
    copy(&model_folder(&scratch, "aosumm"), &scratch.path("model"));
    let config = scratch.read("model/config.json").replace("\"format\": 1", "\"format\": 4");
    scratch.write("model/config.json", config);
    scratch.run("summarize fraud.txt --model model").fails(1, &["format 4", "upgrade"]);

    scratch.write("store/aspectnews-store.json", "{\"format\": 2}");
    let before = files(&scratch.path("store"));
    for command in ["run --profile tiny.toml", "status", "sql \"SELECT 1\"", "verify", "gc", "runs"]
    {
        scratch.run(command).fails(1, &["format 2", "upgrade"]);
    }
    assert_eq!(files(&scratch.path("store")), before);
}

#[test]
fn a_store_of_format_1_resumes_and_keeps_what_it_can() {
    // `store-v1` has an early form of the step `samples`. `store-v1-trained` is the first release's.
    for (fixture, redone) in [
        ("store-v1", "ingest samples oracle examples train predict evaluate report"),
        ("store-v1-trained", "ingest evaluate report"),
    ] {
        let scratch = Scratch::new();
        copy(&repository("tests/fixtures").join(fixture), &scratch.path("store"));
        let selected = "SELECT system, article_id, aspect, position FROM predictions
                        WHERE selected ORDER BY 1, 2, 3, 4";
        let stored = scratch.lines(selected);
        let run = scratch.ok("run --name tiny --set benchmarks=");
        let may_run = |step: &&str| redone.split(' ').any(|start| step.starts_with(start));
        assert!(run.ran().iter().all(may_run), "{fixture}: {}", run.stderr);
        assert!(!stored.is_empty() && scratch.lines(selected) == stored, "{fixture}");
    }
}

/// What a step wrote. Floats are only summed, since their last bits depend on the processor.
#[derive(Debug, Serialize, Deserialize)]
struct Output {
    key: String,
    version: u32,
    digest: String,
    float_sum: f64,
}

impl Output {
    fn of(folder: &Path, key: &str, version: u32) -> Self {
        fn absorb(value: &Value, text: &mut Vec<String>, sum: &mut f64) {
            match value {
                Value::Array(items) => items.iter().for_each(|item| absorb(item, text, sum)),
                _ if value.is_f64() => *sum += value.as_f64().unwrap().abs(),
                _ => text.push(value.to_string()),
            }
        }
        let (mut rows, mut float_sum) = (Vec::new(), 0.0);
        for name in files(folder).iter().filter(|name| name.ends_with(".parquet")) {
            let bytes = aspectnews_pipeline::Bytes::from(fs::read(folder.join(name)).unwrap());
            let columns = records::columns(name, bytes.clone(), None).unwrap();
            let columns =
                columns.iter().map(String::as_str).filter(|it| *it != "tokens_per_second");
            for record in records::read(name, bytes, &Vec::from_iter(columns), &[], None).unwrap() {
                let mut row = Vec::new();
                for cell in record.unwrap().values.into_iter().flatten() {
                    let value = serde_json::from_str(&cell).unwrap_or(Value::String(cell));
                    absorb(&value, &mut row, &mut float_sum);
                }
                rows.push(row.join("\t"));
            }
        }
        rows.sort();
        let digest = blake3::hash(rows.join("\n").as_bytes()).to_hex()[..16].to_owned();
        Self { key: key[..16].to_owned(), version, digest, float_sum }
    }

    fn is_like(&self, other: &Self) -> bool {
        self.digest == other.digest
            && (self.float_sum - other.float_sum).abs() <= 1e-4 * self.float_sum
    }
}

#[test]
fn a_step_that_writes_something_else_has_a_new_version() {
    let scratch = Scratch::new();
    let systems = "lead3,longest3,keyword,stdref,bertsum,aosumm,aosumm-plus,max";
    scratch.tiny(&format!(
        "evaluate --precision f32 --systems {systems} --set benchmarks=corpus-test,retrieval,adaptation"
    ));
    let status = scratch.json("status");
    let mut found = BTreeMap::new();
    for step in scratch.rows("SELECT step, version FROM steps") {
        let status =
            status.as_array().unwrap().iter().find(|it| it["name"] == step["step"]).unwrap();
        let [name, folder, key] = ["name", "folder", "key"].map(|it| status[it].as_str().unwrap());
        let version = step["version"].as_u64().unwrap() as u32;
        found.insert(name.to_owned(), Output::of(Path::new(folder), key, version));
    }

    let path = repository("tests/fixtures/step-outputs.json");
    let recorded: BTreeMap<String, Output> =
        serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    for (step, now) in &found {
        assert!(
            recorded.get(step).is_none_or(|then| then.key != now.key || then.is_like(now)),
            "{step} writes other rows under the same key, so stores would keep stale ones: raise its VERSION"
        );
    }
    if std::env::var_os("RECORD_STEP_OUTPUTS").is_some() {
        return fs::write(path, serde_json::to_string_pretty(&found).unwrap() + "\n").unwrap();
    }
    for (step, now) in &found {
        assert!(
            recorded.get(step).is_some_and(|then| then.version == now.version && then.is_like(now)),
            "{step} has changed. If its own code did, raise its VERSION. Then set RECORD_STEP_OUTPUTS=1 and run this test."
        );
    }
}
