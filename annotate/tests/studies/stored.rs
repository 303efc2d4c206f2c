//! The stored format.

use std::fs;

use aspectnews_annotate::{Study, list_tables, verify};
use serde_json::{Value, json};

use crate::lab::{Lab, Site, any_answer, assert_fails};

const LOG: &str = "store/people/studies/s/log";

/// `study-v1` was written by release 0.1.0, with every task and status. `study-v2` adds a crowd,
/// with every standing, and exclusions. Never write one again: add another beside them.
fn fixture(format: u32) -> String {
    format!("{}/tests/study-v{format}", env!("CARGO_MANIFEST_DIR"))
}

fn stored(format: u32) -> Lab {
    let lab = Lab::new(0);
    for file in fs::read_dir(fixture(format) + "/log").unwrap().map(Result::unwrap) {
        lab.write(&format!("{LOG}/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    lab
}

/// Each problem that `verify` finds, with the end of its path.
fn problems(lab: &Lab) -> Vec<String> {
    let found = verify(&lab.store).unwrap().damaged.into_iter();
    found
        .map(|it| format!("{}: {}", it.path.split("/people/").last().unwrap(), it.problem))
        .collect()
}

#[test]
fn a_study_of_each_format_opens_with_the_rows_that_it_had() {
    for (format, count) in [(1, 10), (2, 3)] {
        let lab = stored(format);
        let tables = fs::read(fixture(format) + "/tables.json").unwrap();
        let tables: Value = serde_json::from_slice(&tables).unwrap();
        assert_eq!(tables.as_object().unwrap().len(), count);
        for (table, expected) in tables.as_object().unwrap() {
            // Named, so that a later release may add columns.
            let columns: Vec<_> =
                expected[0].as_object().unwrap().keys().map(|it| format!("\"{it}\"")).collect();
            let rows = lab.rows(&format!("SELECT {} FROM {table}", columns.join(", ")));
            assert_eq!(&json!(rows), expected, "{table} in format {format}");
        }
        assert_eq!(problems(&lab), [""; 0]);
    }
}

#[test]
fn only_a_crowd_or_an_exclusion_raises_a_studys_format() {
    let format = |lab: &Lab| {
        let files = fs::read_dir(lab.path(LOG)).unwrap().map(|it| fs::read(it.unwrap().path()));
        let entries = files.map(|bytes| serde_json::from_slice::<Value>(&bytes.unwrap()).unwrap());
        entries.filter_map(|entry| entry["format"].as_u64()).max()
    };
    let lab = Lab::new(2);
    let site = lab.serve("workflow = 'rate'");
    site.annotator(1).skip(&site.annotator(1).next());
    site.annotator(1).post("/items/0/resume", &json!({}));
    site.annotator(1).work(any_answer);
    assert_eq!(format(&lab), Some(1));
    site.set_excluded("annotator-2", true);
    assert_eq!(format(&lab), Some(2));

    let lab = Lab::new(1);
    lab.define(
        "workflow = 'rate'\ncrowd = { places = 1, items = 1, consent = 'Yes.', code = 'C' }",
    )
    .unwrap();
    assert_eq!(format(&lab), Some(2));
}

#[test]
fn verify_names_every_changed_missing_and_misplaced_file_of_people() {
    let lab = stored(1);
    let file = |number: u32| lab.path(&format!("{LOG}/{number:08}.json"));
    lab.write(&format!("{LOG}/00000003 copy.json"), "not ours");
    fs::copy(file(1), file(33)).unwrap();
    assert_eq!(problems(&lab), ["studies/s/log/00000033.json: out of place"]);

    fs::write(file(2), "{}").unwrap();
    fs::write(file(9), &fs::read(file(9)).unwrap()[..50]).unwrap();
    fs::remove_file(file(0)).unwrap();
    lab.write("store/people/studies/s/secret.json", "");
    lab.write("store/people/reviews/r/00000001-5.json", "");
    lab.store.people().add_document("answers/q/00000003-5.json", &json!({"format": 1})).unwrap();
    assert_eq!(
        problems(&lab),
        [
            "reviews/r/00000001-5.json: changed or cut short",
            "studies/s/log/00000002.json: changed or cut short",
            "studies/s/log/00000009.json: changed or cut short",
            "studies/s/secret.json: changed or cut short",
            "answers/q: missing 2 of its numbered files",
            "studies/s/log: missing 1 of its numbered files",
        ]
    );
}

#[test]
fn a_study_of_format_1_keeps_its_links_and_takes_more_answers() {
    let lab = stored(1);
    lab.store
        .people()
        .add_document("studies/s/secret.json", &json!({"secret": "0".repeat(64)}))
        .unwrap();
    let link = Site::of(lab.study(), None).link("annotator-12");
    assert!(link.0.ends_with(&format!("/a/{}", blake3::keyed_hash(&[0; 32], b"annotator-12"))));
    let answered = || lab.rows("SELECT * FROM study_items WHERE status = 'answered'").len();
    let before = answered();
    assert_eq!((link.work(any_answer).len(), answered()), (1, before + 1));
}

#[test]
fn a_changed_or_missing_file_is_an_error_and_never_a_shorter_study() {
    let lab = stored(1);
    let file = lab.path(&format!("{LOG}/00000002.json"));
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("\"item\": ", "\"item\":  "))
        .unwrap();
    assert_fails(Study::open(&lab.store, "s"), &["00000002.json is missing or damaged"]);
    fs::remove_file(&file).unwrap();
    assert_fails(list_tables(&lab.store), &["00000002.json is missing or damaged"]);
}

#[test]
fn a_newer_format_is_refused() {
    let lab = Lab::new(0);
    let entry = json!({"format": 3, "events": "of another shape"});
    lab.store.people().add_document("studies/s/log/00000000.json", &entry).unwrap();
    assert_fails(Study::open(&lab.store, "s"), &["has format 3", "upgrade"]);
}

#[test]
fn an_answer_that_cannot_be_written_is_not_acknowledged_and_can_be_sent_again() {
    let lab = Lab::new(1);
    let link = lab.serve("workflow = 'rate'").annotator(1);
    let item = link.next();
    fs::rename(lab.path(LOG), lab.path("aside")).unwrap();
    lab.write(LOG, "a file where the folder was");
    assert_eq!(crate::lab::send(link.answering(&item, any_answer(&item["view"]))).0, 500);
    fs::remove_file(lab.path(LOG)).unwrap();
    fs::rename(lab.path("aside"), lab.path(LOG)).unwrap();
    assert_eq!(link.answer(&item, any_answer(&item["view"])), "saved");
    assert_eq!(lab.lines("status", "study_items"), ["answered"]);
}
