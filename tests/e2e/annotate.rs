//! From a corpus to a study, and from its answers back into the pipeline.

use serde_json::{Value, json};

use crate::annotate_server::{Served, client, work};
use crate::scratch::{Scratch, assert_has};

/// Scripted test data: the first two sentences of every article, rated, and then copied as a summary.
fn answer(item: &Value) -> Value {
    let sentences = item["view"]["sentences"].as_array().unwrap();
    let ratings: Vec<_> = (0..sentences.len()).map(|at| if at < 2 { 3 } else { 0 }).collect();
    let parts = sentences[..2].iter().flat_map(|sentence| sentence["parts"].as_array().unwrap());
    json!({"ratings": ratings, "summary": parts.filter_map(Value::as_str).collect::<String>()})
}

#[test]
fn the_top_of_domain_scores_is_labelled_and_feeds_evaluate_adapt_and_ingest() {
    let scratch = Scratch::new();
    scratch.tiny("filter");
    let top = "FROM domain_scores JOIN articles USING (article_id) WHERE domain = 'fraud' ORDER BY rank LIMIT 6";
    let study =
        "aspect = 'pen'\nprompt = 'the penalty'\nworkflow = 'rate, baseline'\nannotators = 2";
    scratch.write(
        "top.toml",
        format!("{study}\nmax_sentences = 5\nsql = \"SELECT article_id, text {top}\""),
    );
    let served = Served::start(&scratch, "top.toml", 4);
    served.links.iter().for_each(|link| work(&client(), link, answer, |_| ()).unwrap());
    let chosen = scratch.lines(&format!("SELECT article_id {top}"));
    assert_eq!(scratch.lines("SELECT document_id FROM study_documents"), chosen);

    scratch.ok("annotate top --export labels --output labels.jsonl");
    scratch.tiny("--name own --systems lead3 --set ingest.evaluation=labels.jsonl");
    let f1 =
        "SELECT value FROM own.metrics WHERE metric = 'f1' AND subset = 'all' AND aspect = 'pen'";
    // Two of lead3's three sentences are all that anyone chose.
    assert!((scratch.number(f1) - 80.0).abs() < 1e-3);

    // The aspect's keywords are the profile's, since the study names none.
    let adapt = |from: &str, to: &str| {
        scratch.ok(&format!("adapt {from} --model tiny-bert --output {to}"));
        scratch.read(&format!("{to}/config.json"))
    };
    assert_eq!(adapt("--study top", "by-name"), adapt("labels.jsonl", "by-file"));
    scratch.run("adapt --study top --from pins --output none").fails(1, &["top has no pins yet"]);

    scratch.write("references.jsonl", scratch.ok("annotate top --export references").stdout);
    let columns = "--set ingest.text_column=text --set ingest.summary_column=summary";
    scratch.tiny(&format!("ingest --name written --set ingest.corpus=references.jsonl {columns}"));
    let same = "SELECT count(*) FROM written.articles JOIN study_summaries \
                ON highlights = summary AND article_id = concat(document_id, '#', item)";
    assert_eq!(scratch.number(same), 12.0);

    let listed = scratch.json("tables labels study_ratings");
    assert_eq!((&listed[1]["name"], &listed[1]["rows"]), (&json!("study_ratings"), &json!(60)));
    scratch.ok("runs --delete tiny");
    scratch.ok("gc");
    assert_has(&scratch.ok("annotate top --analysis").stdout, &["Sentence labels", "rate"]);
}

#[test]
fn a_store_with_a_study_and_no_run_has_the_study_tables() {
    let scratch = Scratch::new();
    scratch.run("tables").fails(1, &["no runs yet"]);
    let wrote = scratch.ok("annotate --example --export turk --task pin --output batch");
    assert_has(&wrote.stdout, &["12 items, for 3 assignments"]);
    assert_has(&wrote.stderr, &["/store/: a new study"]);
    let tables = scratch.json("tables");
    assert_eq!(tables.as_array().unwrap().len(), 15);
    for table in tables.as_array().unwrap().iter().take(4) {
        let count =
            scratch.number(&format!("SELECT count(*) FROM {}", table["name"].as_str().unwrap()));
        assert_eq!(table["rows"].as_f64(), Some(count));
    }
    assert_eq!(
        scratch.lines("SELECT study, count(*) FROM study_units GROUP BY study"),
        ["advising,42"]
    );
    scratch.run("sql \"DROP TABLE study_items\"").fails(1, &["cannot change"]);
    scratch.run("sql \"SELECT * FROM metrics\"").fails(1, &["no runs yet"]);
}

#[test]
fn verify_checks_what_people_made_and_does_not_offer_to_rebuild_it() {
    let scratch = Scratch::new();
    scratch.ok("annotate --example --export turk --task pin --output batch");
    assert_has(&scratch.ok("verify").stdout, &["none damaged"]);
    scratch.write("store/people/studies/advising/log/00000000.json", "{}");
    let found = scratch.run("verify").fails(1, &[]).stdout;
    assert_has(&found, &["study advising", "00000000.json", "from a copy"]);
    assert!(!found.contains("aspectnews run"));
}

#[test]
fn misuse_and_missing_things_are_named() {
    let scratch = Scratch::new();
    scratch.write("results.csv", "AssignmentId,WorkerId\nA,W\n");
    for (arguments, code, words) in [
        ("", 2, "STUDY.toml"),
        ("--example --analysis --port 0", 2, "--port"),
        ("--example --export turk", 2, "--output"),
        ("--example --export turk --output b --task settle", 2, "no task \"settle\""),
        ("--example --export references --from pins", 2, "--export labels"),
        ("--example --export labels", 1, "no answers yet"),
        ("--example --import results.csv", 1, "results.csv, line 2"),
        ("advisin --analysis", 1, "its studies are: advising"),
        ("nowhere.toml", 1, "nowhere.toml"),
    ] {
        scratch.run(&format!("annotate {arguments}")).fails(code, &[words]);
    }
}

#[test]
#[ignore = "needs the data sets"]
fn aspectnews_imported_as_rate_studies_gives_the_published_counts() {
    let data = std::env::var("ASPECTNEWS_DATA").expect("ASPECTNEWS_DATA names the data folder");
    let scratch = Scratch::new();
    for (aspect, file, kept, sentences, max_f1) in [
        ("pen", "fraud_100_penalty", "491", "2.90", 60.29),
        ("nature", "fraud_100_nature", "486", "2.79", 61.52),
        ("geo", "eq_100_geo", "491", "2.53", 70.18),
        ("recv", "eq_100_rescue", "486", "2.76", 61.42),
    ] {
        let file = format!("{data}/aspectnews/{file}.csv");
        let study = format!("aspect = '{aspect}'\nprompt = 'p'\nworkflow = 'rate'\nannotators = 5");
        scratch.write(&format!("{aspect}.toml"), format!("{study}\ndocuments = '{file}'"));
        let import = format!("annotate {aspect}.toml --import \"{file}\"");
        assert_has(&scratch.ok(&import).stdout, &[": 500 answered\n"]);
        assert_has(&scratch.ok(&import).stdout, &[": 500 imported before\n"]);

        let analysis = scratch.ok(&format!("annotate {aspect} --analysis")).stdout;
        let row: Vec<_> = analysis
            .lines()
            .find(|it| it.starts_with("ratings"))
            .unwrap()
            .split_whitespace()
            .collect();
        assert_eq!([row[1], row[2], row[3], row[5]], ["100", "500", kept, sentences]);
        let in_sql = format!(
            "SELECT count(DISTINCT item) FROM study_ratings WHERE kept AND study = '{aspect}'"
        );
        assert_eq!(scratch.lines(&in_sql), [kept]);

        scratch.ok(&format!("annotate {aspect} --export labels --output labels.jsonl"));
        scratch.tiny("--systems max --set ingest.evaluation=labels.jsonl");
        let f1 = scratch.number(
            "SELECT value FROM metrics WHERE metric = 'f1' AND subset = 'all' AND aspect <> 'mean'",
        );
        assert!((f1 - max_f1).abs() < 0.005, "{aspect}: {f1}");
    }
}
