//! Experiments on the user's own files, and the data sets as people save them again.

use crate::news::{csv, demo, write_data};
use crate::scratch::{Scratch, assert_has, copy, repository};
use crate::stored::{Results, shards};

const TINY_MODELS: &str = "--set filter.model=tiny-bert --set oracle.model=tiny-bert \
    --set oracle.layer=2 --set train.model=tiny-bert";

/// The files that the profile from `init` names, in the folder `study`.
fn write_study(scratch: &Scratch) {
    let row = |article: serde_json::Value| {
        ["id", "article", "highlights"].map(|key| article[key].as_str().unwrap().to_owned())
    };
    let articles = demo("articles.jsonl").into_iter().map(row);
    scratch.write("study/corpus.csv", csv(["id", "text", "summary"], articles));
    let rated = demo("evaluation.jsonl").into_iter().filter(|line| line["domain"] == "fraud");
    let rated: String = rated.map(|line| format!("{line}\n")).collect();
    let rated = rated.replace("\"pen\"", "\"hazard\"").replace("\"nature\"", "\"remedy\"");
    scratch.write("study/evaluation.jsonl", rated);
}

#[test]
fn the_profile_from_init_runs_on_csv_and_gives_the_same_on_parquet() {
    let scratch = Scratch::new();
    write_study(&scratch);
    scratch.ok("init study/recalls.toml");
    scratch.run("init study/recalls.toml").fails(1, &["study/recalls.toml", "exists"]);

    let run =
        format!("run --profile study/recalls.toml {TINY_MODELS} --set systems=keyword,aosumm");
    assert_has(&scratch.ok(&run).stdout, &["hazard", "remedy", "aosumm"]);
    let leaks = "SELECT count(*) FROM rejects WHERE reason = 'evaluation article'";
    assert_eq!(scratch.number(leaks), 6.0);
    assert_eq!(scratch.lines("SELECT DISTINCT domain FROM domain_scores"), ["recall"]);

    copy(&shards(&scratch, "articles")[0], &scratch.path("corpus.parquet"));
    let again = scratch.ok(&format!(
        "{run} --set ingest.corpus=corpus.parquet --set ingest.summary_column=highlights \
         --set ingest.id_column=article_id"
    ));
    assert_eq!(again.ran(), ["ingest/articles"]);
}

#[test]
fn a_column_is_found_by_the_same_spellings_in_csv_and_in_parquet() {
    let scratch = Scratch::new();
    scratch.write("corpus.csv", "Body Text,highlights\nIt rained all day.,Rain.\n");
    scratch.ok(
        "summarize corpus.csv --model lead --text-column body_text --keep-columns \"Body Text,highlights\" \
                --output corpus.parquet",
    );
    for name in ["corpus.csv", "corpus.parquet"] {
        scratch.tiny(&format!(
            "ingest --name own --set ingest.corpus={name} --set ingest.text_column=body_text"
        ));
        assert_eq!(
            scratch.lines_with("SELECT text FROM articles", "--name own"),
            ["It rained all day."]
        );
    }
}

#[test]
fn a_model_folder_is_found_beside_the_profile_from_any_folder() {
    let scratch = Scratch::new();
    copy(&repository("tests/fixtures/tiny.toml"), &scratch.path("study/tiny.toml"));
    std::fs::rename(scratch.path("tiny-bert"), scratch.path("study/tiny-bert")).unwrap();
    scratch.ok("run filter --profile study/tiny.toml");

    scratch.write("elsewhere/notes.txt", "");
    let mut moved = scratch.command("run oracle --name tiny --store ../store");
    assert!(moved.current_dir(scratch.path("elsewhere")).output().unwrap().status.success());
}

#[test]
fn a_rated_aspect_without_keywords_is_named() {
    let scratch = Scratch::new();
    write_study(&scratch);
    let run = scratch.run("run --profile tiny.toml --set ingest.evaluation=study/evaluation.jsonl");
    run.fails(1, &["hazard", "[aspects.hazard]"]);
}

#[test]
fn ratings_are_read_as_data_frames_write_them_and_a_bad_one_is_named() {
    let scratch = Scratch::new();
    let row = |domain: &str, ratings: &str| {
        format!(
            r#"{{"domain": "{domain}", "sentences": ["A.", "B."], "ratings": {{"geo": [{ratings}]}}}}"#
        )
    };
    let rows =
        [row("quake", "[0.0, 2.0]"), row(" Quake ", r#"["3", "0"]"#), row("quake", "[1.5, 0]")];
    scratch.write("rated.json", format!("[\n{}\n]", rows.join(",\n")));
    assert_has(&scratch.tiny("ingest --set ingest.evaluation=rated.json").stderr, &["left out 1"]);
    assert_eq!(
        scratch.lines(
            "SELECT article_id, position, rating FROM annotations WHERE rating > 0 ORDER BY 1"
        ),
        ["quake-000,1,2", "quake-001,0,3"]
    );
    assert_has(&scratch.lines("SELECT * FROM rejects").concat(), &["rated.json#3", "rating 1.5"]);
}

#[test]
fn batch_files_give_the_ratings_that_they_hold_however_they_were_saved() {
    let scratch = Scratch::new();
    write_data(&scratch);
    scratch.tiny("ingest");
    scratch.ok("run ingest --profile news.toml --data data");
    for table in ["annotations", "eval_sentences"] {
        let rows = |run| {
            let mut rows = scratch.lines(&format!("SELECT * EXCEPT (dataset) FROM {run}.{table}"));
            rows.sort();
            rows
        };
        assert_eq!(rows("news"), rows("tiny"));
    }

    let clean = Results::of(&scratch, "--name news");
    let file = "data/aspectnews/fraud_100_penalty.csv";
    let text = scratch.read(file);
    let (_, rows) = text.split_once('\n').unwrap();
    let header = "hitid, input.articlejson ,ANSWER.TASKANSWERS";
    scratch
        .write(file, format!("\u{feff}Batch 7,,\n{header}\n,,\n{rows},,\n").replace('\n', "\r\n"));
    assert_eq!(scratch.ok("run ingest --name news").ran(), ["ingest/evaluation"]);
    Results::of(&scratch, "--name news").assert_same(&clean);
}

#[test]
fn story_files_give_their_text_and_highlights() {
    let scratch = Scratch::new();
    let story =
        "The dam held.\n\nWater rose.\n\n@highlight\n\nDam holds\n\n@highlight\n\nWater rises\n";
    scratch.write("data/cnn/stories/plain.story", story);
    scratch
        .write("data/cnn/stories/windows.story", format!("\u{feff}{story}").replace('\n', "\r\n"));
    scratch.write("data/cnn/stories/mac.story", story.replace('\n', "\r"));
    scratch.write("data/cnn/stories/latin.story", b"Caf\xe9 shut.");
    scratch.tiny("ingest --data data --set ingest.corpus=cnn_dailymail");
    let rows = scratch.rows("SELECT text, highlights, sentence_count FROM articles");
    assert_eq!(rows, vec![rows[0].clone(); 3]);
    assert_eq!(rows[0]["sentence_count"], 2);
    assert_has(rows[0]["highlights"].as_str().unwrap(), &["Dam holds", "\nWater rises"]);
    assert_eq!(scratch.lines("SELECT article_id, detail FROM rejects"), ["latin,it is not UTF-8"]);
}

#[test]
fn a_domain_in_two_unicode_forms_is_one_domain() {
    let (scratch, forms) = (Scratch::new(), ["s\u{e9}isme", "se\u{301}isme"]);
    let rated = demo("evaluation.jsonl").into_iter().enumerate().map(|(row, mut article)| {
        article["domain"] = forms[row % 2].into();
        format!("{article}\n")
    });
    scratch.write("rated.jsonl", rated.collect::<String>());
    let exemplars = forms.map(|form| format!("--set domains.{form}.exemplar=Tremors")).join(" ");
    scratch.tiny(&format!("filter --set ingest.evaluation=rated.jsonl {exemplars}"));
    for table in ["eval_sentences", "domain_scores"] {
        let query = format!("SELECT DISTINCT domain FROM {table} WHERE domain LIKE '%isme'");
        assert_eq!(scratch.lines(&query), [forms[0]]);
    }
}

#[test]
fn a_run_on_another_script_is_warned_that_rouge_drops_it() {
    let scratch = Scratch::new();
    let ratings = serde_json::json!({ "geo": [[3, 0]] });
    let row =
        serde_json::json!({ "sentences": ["Порт закрыт.", "Шёл дождь."], "ratings": ratings });
    scratch.write("rated.jsonl", row.to_string());
    let run = "evaluate --systems lead3";
    assert!(!scratch.tiny(run).stderr.contains("ROUGE sees"));
    let warned = scratch.tiny(&format!("{run} --set ingest.evaluation=rated.jsonl"));
    assert_has(&warned.stderr, &["ROUGE sees only", "100%"]);
}
