//! Mistakes get a prompt error that names the cause and the way out, and cost nothing stored.

use crate::news::write_data;
use crate::scratch::{Scratch, assert_has};
use crate::stored::{Results, files};

#[test]
fn misuse_exits_with_2_and_starts_no_store() {
    let scratch = Scratch::new();
    scratch.write("latin.toml", b"extends = 'demo'\n[aspects.geo]\nkeywords = ['r\xe9gion']");
    scratch.write("typo.toml", "extends = 'demo'\n[samples]\nintensty = 2");
    let cases: [(&str, &[&str]); 11] = [
        ("run --profile latin.toml", &["latin.toml", "UTF-8"]),
        ("run orcale", &["orcale", "oracle"]),
        ("run --only", &["STAGE"]),
        ("run --profile tiny.toml --threads 0", &["--threads"]),
        ("run --profile dmeo", &["dmeo", "demo, cpu, paper"]),
        ("run --profile typo.toml", &["typo.toml", "did you mean samples.intensity"]),
        ("run --profile tiny.toml --set sample.intensity=2", &["did you mean samples.intensity"]),
        ("run --profile tiny.toml --set samples.intensity=much", &["intensity", "much"]),
        ("run --profile tiny.toml --set oracle.layer=3", &["oracle.layer", "2 layers"]),
        ("run --profile tiny.toml --systems lead4", &["lead4", "lead3"]),
        ("run --profile tiny.toml --name a/b", &["a/b", "letters"]),
    ];
    for (line, words) in cases {
        assert_eq!(scratch.run(line).fails(2, words).stdout, "");
    }
    assert!(!scratch.path("store").exists());
}

#[test]
fn a_bad_source_stops_the_run_before_any_work_and_loses_nothing() {
    let scratch = Scratch::new();
    write_data(&scratch);
    scratch.ok("run filter --profile news.toml --data data");
    let before = (files(&scratch.path("store")), Results::of(&scratch, ""));

    scratch.write("other/notes.txt", "");
    scratch.write("header.csv", "text,highlights\n");
    scratch.write("cut.parquet", "PAR1");
    scratch.write("gpt/config.json", "{\"model_type\": \"gpt2\"}");
    let cases: [(&str, &[&str]); 9] = [
        ("--data dta", &["dta", "--data", "just demo"]),
        ("--data other --force", &["other has no aspectnews/", "just demo"]),
        ("--set ingest.text_column=body", &["body", "highlights", "ingest.text_column"]),
        ("--set ingest.corpus=absent.csv", &["absent.csv", "ingest.corpus"]),
        ("--set ingest.corpus=header.csv", &["empty", "header.csv", "just demo"]),
        ("--set ingest.corpus=cut.parquet", &["cut.parquet", "not a whole Parquet file"]),
        ("--set train.model=gpt", &["gpt2", "use a BERT, ALBERT, DistilBERT, RoBERTa"]),
        ("--set train.model=./absent", &["absent", "model.safetensors"]),
        ("--set train.head.layers=1 --set train.head.heads=3", &["heads"]),
    ];
    for (options, words) in cases {
        let run = scratch.run(&format!("run --profile news.toml {options}")).fails(1, words);
        assert_eq!(files(&scratch.path("store")), before.0, "{options}: {}", run.stderr);
    }
    Results::of(&scratch, "").assert_same(&before.1);
}

#[test]
fn a_mistyped_data_folder_in_the_environment_is_an_error_too() {
    let scratch = Scratch::new().env("ASPECTNEWS_DATA", "dta");
    scratch.run("run --profile tiny.toml").fails(1, &["dta", "--data"]);
}

#[test]
fn a_corpus_that_the_filter_empties_is_an_error_with_the_reasons() {
    let scratch = Scratch::new();
    let run = scratch.run("run --profile tiny.toml --set filter.min_sentences=99");
    run.fails(1, &["the corpus is empty", "too few sentences: 46", "filter.min_sentences"]);
    assert_eq!(scratch.number("SELECT count(*) FROM rejects"), 63.0);
}

#[test]
fn a_bad_article_becomes_a_reject_and_the_run_goes_on() {
    let scratch = Scratch::new();
    let good = &crate::news::demo("articles.jsonl")[0];
    let long = "word ".repeat(300_000);
    let lines = [
        "{\"id\": \"cut\", \"article\": \"The".to_owned(),
        "{\"id\": \"blank\", \"article\": \" \", \"highlights\": \"a\"}".to_owned(),
        format!("{{\"id\": \"long\", \"article\": \"{long}\", \"highlights\": \"a\"}}"),
        good.to_string(),
    ];
    scratch.write("corpus.jsonl", lines.join("\n"));
    let run = scratch.tiny("--systems aosumm --set ingest.corpus=corpus.jsonl");
    assert_has(&run.stderr, &["left out 3", "FROM rejects"]);
    assert_eq!(
        scratch.lines("SELECT article_id, reason FROM rejects ORDER BY 1"),
        ["blank,no text", "corpus.jsonl#1,unreadable", "long,too long"]
    );
    assert_eq!(scratch.lines("SELECT article_id FROM corpus"), ["demo-001"]);
}
