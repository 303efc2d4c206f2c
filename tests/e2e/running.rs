//! `run` and `status`: what is done, what is kept, and why.

use std::fs;

use aspectnews_stages::STAGES;

use crate::scratch::{Scratch, assert_has};
use crate::stored::{RICH_TRAINING, Results, files, model_folder, status};

#[test]
fn the_demo_runs_every_stage_on_the_real_model() {
    let scratch = Scratch::new().online();
    let run = scratch.ok("run --profile demo --set systems=lead3,stdref,semantic,aosumm");
    assert_has(&run.stdout, &["these scores are not results", "all-MiniLM-L6-v2", "overlap"]);
    assert_eq!(scratch.number("SELECT count(DISTINCT stage) FROM steps"), STAGES.len() as f64);
    assert_eq!(scratch.number("SELECT count(DISTINCT system) FROM metrics"), 4.0);

    let loss = |batches| {
        scratch.number(&format!(
            "SELECT avg(loss) FROM train_log WHERE system = 'aosumm' AND batch {batches}"
        ))
    };
    assert!(loss("> 17") < loss("<= 5"), "training lowers the loss");
    let closest = scratch.lines(
        "SELECT domain, text FROM domain_scores JOIN articles USING (article_id) WHERE rank = 1 AND domain = 'earthquake'",
    );
    assert_has(&closest.concat(), &["quake"]);
}

#[test]
fn a_second_run_does_no_work_and_prints_the_same() {
    let scratch = Scratch::new();
    let first = scratch.tiny("");
    let written = || {
        let modified = |file: &String| fs::metadata(scratch.path("store").join(file))?.modified();
        files(&scratch.path("store")).iter().map(|file| modified(file).unwrap()).collect::<Vec<_>>()
    };
    let before = written();
    let second = scratch.tiny("");
    assert!(first.ran().contains(&"report/results") && second.ran().is_empty());
    assert_eq!((second.stdout, written()), (first.stdout, before));
}

#[test]
fn changing_intensity_reruns_samples_onward_and_nothing_before() {
    let scratch = Scratch::new();
    scratch.tiny("");
    let change = "--set samples.intensity=8";
    let stale = status(&scratch, change, "samples/mixed");
    assert_eq!(stale["state"], "stale");
    assert_eq!(stale["reason"], "intensity changed from 1 to 8");
    assert_eq!(status(&scratch, change, "oracle/labels")["reason"], "waits for samples/mixed");

    let run = scratch.tiny(change);
    assert_eq!(run.ran()[..2], ["samples/mixed", "oracle/labels"]);
    assert!(run.ran().contains(&"train/aosumm"));
    // Its samples have no keywords, so their labels are as before.
    assert!(!run.ran().contains(&"train/bertsum"));
    assert_eq!(status(&scratch, "", "samples/mixed")["state"], "done");
}

#[test]
fn changing_an_exemplar_only_ranks_the_articles_again() {
    let scratch = Scratch::new();
    scratch.tiny("");
    let before = Results::of(&scratch, "");
    let run = scratch.tiny("--set \"domains.fraud.exemplar=A bank was robbed.\"");
    assert_eq!(run.ran(), ["filter/domains"]);
    assert_eq!(before.differences(&Results::of(&scratch, "")), ["domain_scores"]);
}

#[test]
fn the_seed_decides_tables_and_weights_and_threads_do_not() {
    for training in ["", RICH_TRAINING] {
        let run = |options: &str| {
            let scratch = Scratch::new();
            scratch.tiny(&format!("--set systems=lead3,aosumm {training} {options}"));
            let weights = fs::read(model_folder(&scratch, "aosumm").join("model.safetensors"));
            (Results::of(&scratch, ""), weights.unwrap())
        };
        let (one, three) = (run("--threads 1"), run("--threads 3"));
        one.0.assert_same(&three.0);
        assert!(one.1 == three.1);
        assert!(one.1 != run("--set seed=2").1);
    }
}

#[test]
fn a_stage_brings_those_before_it_and_none_after() {
    let scratch = Scratch::new();
    assert_eq!(scratch.tiny("keywords").stdout, "");
    let stages = scratch.lines("SELECT DISTINCT stage FROM steps ORDER BY stage");
    assert_eq!(stages, ["filter", "ingest", "keywords"]);

    let early = scratch.run("run oracle --only --profile tiny.toml");
    early.fails(1, &["samples/mixed", "aspectnews run samples"]);
    assert_eq!(scratch.tiny("samples --only").ran(), ["samples/mixed"]);
}

#[test]
fn forcing_a_stage_with_the_same_result_reruns_nothing_after_it() {
    let scratch = Scratch::new();
    scratch.tiny("");
    assert_eq!(scratch.tiny("oracle --force").ran(), ["oracle/labels"]);
    assert!(scratch.tiny("train --only --force").ran().contains(&"train/aosumm"));
    assert!(scratch.tiny("").ran().is_empty());
}

#[test]
fn a_dry_run_shows_the_plan_and_writes_nothing() {
    let scratch = Scratch::new();
    let plan = scratch.tiny("--dry-run");
    assert_has(&plan.stdout, &["train/aosumm", "steps to run", "an estimated"]);
    assert!(!scratch.path("store").exists());
}

#[test]
fn naming_systems_runs_only_what_they_need() {
    let scratch = Scratch::new();
    let run = scratch.tiny("--systems lead3,max");
    let mut before_scoring = run.ran();
    before_scoring.retain(|step| !step.starts_with("evaluate/") && *step != "report/results");
    assert_eq!(before_scoring, ["ingest/evaluation", "predict/lead3", "predict/max"]);
    assert_eq!(scratch.lines("SELECT DISTINCT system FROM metrics ORDER BY 1"), ["lead3", "max"]);
}

#[test]
fn a_named_run_goes_on_with_its_recorded_settings() {
    let scratch = Scratch::new();
    scratch.tiny("ingest --name small --set filter.max_train_articles=7");
    scratch.ok("run filter --name small");
    assert_eq!(scratch.number("SELECT count(*) FROM small.corpus"), 7.0);
    assert_eq!(scratch.json("runs")[0]["overrides"][0], "filter.max_train_articles=7");
}

#[test]
fn the_filter_gives_a_reason_for_every_article_that_it_drops() {
    let scratch = Scratch::new();
    scratch.tiny("filter --set filter.max_train_articles=40");
    assert_eq!(
        scratch.lines("SELECT reason, count(*) FROM rejects GROUP BY 1 ORDER BY 1"),
        [
            "beyond filter.max_train_articles,4",
            "evaluation article,12",
            "no highlights,1",
            "not in the training split,4",
            "repeated article,1",
            "too few sentences,1",
        ]
    );
    assert_eq!(
        scratch.lines(
            "SELECT article_id FROM corpus UNION ALL SELECT article_id FROM rejects ORDER BY 1"
        ),
        scratch.lines("SELECT article_id FROM articles ORDER BY 1")
    );
}

#[test]
#[ignore = "downloads ALBERT and BERT"]
fn the_paper_profile_shows_its_plan_and_runs_within_limits() {
    let scratch = Scratch::new().online();
    let run = scratch.ok(
        "run --profile paper --systems aosumm --set ingest.corpus=demo --set ingest.evaluation=demo \
         --set filter.max_train_articles=4 --set train.updates=2",
    );
    assert_has(&run.stderr, &["plan:", "an estimated"]);
    assert_has(&run.stdout, &["bert-base-cased on 4 articles"]);
    assert_eq!(scratch.lines("SELECT batch FROM train_log ORDER BY 1"), ["1", "2"]);
}
