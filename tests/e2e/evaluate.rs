//! `evaluate`, `fit`, and the benchmark `genres`.

use serde_json::Value;

use crate::leases::{self, QUESTION, TINY};
use crate::real_data::data;
use crate::scratch::{Scratch, assert_has};

#[track_caller]
fn figure<'a>(figures: &'a Value, [set, system, measure]: [&str; 3]) -> &'a Value {
    let is_it =
        |it: &&Value| it["set"] == set && it["system"] == system && it["measure"] == measure;
    figures.as_array().unwrap().iter().find(is_it).unwrap()
}

#[track_caller]
fn value(figures: &Value, name: [&str; 3]) -> f64 {
    figure(figures, name)["value"].as_f64().unwrap()
}

#[test]
fn the_measures_are_those_worked_out_by_hand() {
    let scratch = Scratch::new();
    scratch.write(
        "set.jsonl",
        r#"{"id": "a", "sentences": ["A.", "B.", "C.", "D."], "requests": [{"query": "p", "gold": [0, 3]}, {"query": "q", "gold": []}]}
           {"id": "b", "sentences": ["A.", "B."], "requests": [{"query": "p", "gold": [1]}, {"query": "q", "gold": []}]}"#,
    );
    scratch.write(
        "theirs.jsonl",
        r#"{"id": "a", "query": "p", "scores": [4, 3, 2, 1], "confidence": 0.85}
           {"id": "a", "query": "q", "scores": [4, 3, 2, 1], "confidence": 0.1}
           {"id": "b", "query": "p", "scores": [2, 1], "confidence": 0.85}
           {"id": "b", "aspect": "q", "selected": [], "confidence": 0.1}"#,
    );
    let figures = scratch.json("evaluate set.jsonl --model theirs.jsonl -n 2");
    let expected = [
        ("map", 62.5),
        ("precision", 50.0),
        ("recall", 75.0),
        ("cells_right", 75.0),
        ("calibration_error", 22.5),
        ("right_near_80", 50.0),
    ];
    for (measure, expected) in expected {
        assert!(
            (value(&figures, ["set", "theirs.jsonl", measure]) - expected).abs() < 1e-9,
            "{measure}"
        );
    }
    // BM25 matches nothing, so it is blank everywhere, which is right for half of each document.
    let difference = &figure(&figures, ["set", "theirs.jsonl", "cells_right"])["difference"];
    assert_eq!(
        [&difference["value"], &difference["ci_low"], &difference["ci_high"]],
        [25.0, 0.0, 50.0]
    );

    scratch.write("part.jsonl", scratch.read("theirs.jsonl").lines().next().unwrap());
    scratch.run("evaluate set.jsonl --model part.jsonl").fails(1, &["has no line for a and \"q\""]);
    scratch.write("short.jsonl", scratch.read("theirs.jsonl").replace("[2, 1]", "[2]"));
    scratch.run("evaluate set.jsonl --model short.jsonl").fails(1, &["the 2 sentences of b"]);
    scratch.write("bad.jsonl", scratch.read("set.jsonl").replace("[1]", "[2]"));
    scratch.run("evaluate bad.jsonl").fails(1, &["bad.jsonl, line 2", "counts from 0"]);
}

#[test]
fn it_scores_what_ask_writes_and_what_teaching_adds() {
    let scratch = Scratch::new();
    leases::write(&scratch, "leases.jsonl", 0..30);
    scratch.ok(&format!(r#"ask leases.jsonl -q "{QUESTION}" {TINY} -o asked.jsonl"#));
    let figures =
        scratch.json(&format!("evaluate leases.jsonl {TINY} --model asked.jsonl --teach 25"));
    for measure in ["map", "cells_right"] {
        let of = |system| value(&figures, ["leases", system, measure]);
        assert_eq!(of("ask"), of("asked.jsonl"));
        assert!(of("ask") <= 60.0 && of("ask, taught 25") >= 95.0, "{figures}");
    }
    assert_has(&scratch.ok("evaluate demo --model lead").stdout, &["demo  lead", "over bm25"]);
}

#[test]
fn fitted_weights_make_a_model_that_ask_takes() {
    let scratch = Scratch::new();
    leases::write(&scratch, "a.jsonl", 0..12);
    scratch.write("b.jsonl", scratch.read("a.jsonl").replace(QUESTION, "May the tenant keep one?"));
    scratch.write("c.jsonl", scratch.read("a.jsonl").replace(QUESTION, "What may they keep?"));
    scratch.run(&format!("fit a.jsonl {TINY}")).fails(2, &["two sets or more"]);
    let figures = scratch.json(&format!("fit b.jsonl c.jsonl {TINY} --output fitted"));
    assert_eq!(value(&figures, ["mean", "ask, held out", "map"]), 100.0);
    assert_eq!(
        value(&scratch.json("evaluate b.jsonl --model fitted"), ["b", "fitted", "map"]),
        100.0
    );
}

#[test]
fn a_run_scores_the_genres_where_the_data_folder_has_them() {
    let scratch = Scratch::new().online();
    let run = "--systems lead3 --set benchmarks=genres --data data";
    scratch.write("data/README", "");
    assert_has(&scratch.tiny(run).stderr, &["genres is not run"]);
    leases::write(&scratch, "data/genres/leases.jsonl", 0..10);
    scratch.tiny(run);
    let query = "SELECT system FROM genre_metrics WHERE genre = 'leases' AND metric = 'map'";
    assert_eq!(
        scratch.lines(query),
        ["bm25", "semantic", "ask", "\"ask, taught 20\"", "\"ask, taught 100\""]
    );
}

#[test]
#[ignore = "needs the data sets"]
fn on_real_policies_ask_beats_bm25_and_teaching_beats_both() {
    let file = format!("{}/genres/policies.jsonl", data().display());
    let figures = Scratch::new().online().json(&format!("evaluate {file} --teach 20"));
    let of = |system, measure| value(&figures, ["policies", system, measure]);
    assert!(of("ask", "map") > of("bm25", "map") + 15.0 && of("ask", "cells_right") > 50.0);
    assert!(of("ask, taught 20", "map") > of("ask", "map") + 10.0);
}
