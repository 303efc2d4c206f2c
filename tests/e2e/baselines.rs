//! `qa`, `bert-fk`, `ctrlsum`, and systems from outside.

use serde_json::json;

use crate::news::{demo, write_data};
use crate::scratch::{Scratch, assert_has, copy, repository};

fn with_model(fixture: &str, folder: &str) -> Scratch {
    let scratch = Scratch::new();
    copy(&repository("tests/fixtures").join(fixture), &scratch.path(folder));
    scratch
}

fn metrics_of(scratch: &Scratch, system: &str) -> Vec<String> {
    scratch.lines(&format!(
        "SELECT subset, aspect, metric, value FROM metrics WHERE system = '{system}' ORDER BY 1, 2, 3"
    ))
}

#[test]
fn qa_selects_up_to_three_sentences_in_document_order() {
    let scratch = with_model("tiny-qa-bert", "qa");
    scratch.tiny("--systems qa --set qa.model=qa");
    let cases = scratch.lines(
        "SELECT DISTINCT count(*) BETWEEN 1 AND 3, array_agg(position ORDER BY rank) = array_agg(position ORDER BY position)
         FROM predictions WHERE selected GROUP BY article_id, aspect",
    );
    assert_eq!(cases, ["true,true"]);
    assert_eq!(scratch.number("SELECT count(*) FROM summaries"), 24.0);
    scratch
        .run("run --profile tiny.toml --systems qa --set qa.model=tiny-bert")
        .fails(1, &["tiny-bert"]);
}

#[test]
fn another_bart_is_scored_by_rouge_alone_and_never_called_ctrlsum() {
    let scratch = with_model("tiny-bart", "not-ctrlsum");
    let run = "--systems ctrlsum --set ctrlsum.model=not-ctrlsum --set ctrlsum.search.max_tokens=8";
    scratch.tiny(run);
    assert_eq!(scratch.lines("SELECT system, count(*) FROM summaries GROUP BY 1"), ["bart,24"]);
    let own =
        "SELECT DISTINCT system, metric FROM metrics WHERE metric NOT LIKE 'other%' ORDER BY 2";
    assert_eq!(scratch.lines(own), ["bart,rouge1", "bart,rouge2", "bart,rougeL"]);
    scratch.tiny(&format!("{run} --set ctrlsum.checkpoint=not-ctrlsum"));
    assert_eq!(scratch.lines("SELECT DISTINCT system FROM summaries"), ["ctrlsum"]);
}

#[test]
fn a_baseline_that_cannot_be_had_is_reported_and_stops_nothing_else() {
    let scratch = Scratch::new();
    let arguments = "--systems lead3,qa,bert-fk,ctrlsum --set qa.model=nobody/qa --set ctrlsum.model=nobody/ctrlsum";
    let finished = scratch.tiny(arguments);
    assert_has(&finished.stderr, &["qa is not run", "bert-fk is not run", "ctrlsum is not run"]);
    assert_has(&finished.stdout, &["nobody/qa", "nobody/ctrlsum", "URLs"]);
    assert_eq!(scratch.lines("SELECT DISTINCT system FROM metrics"), ["lead3"]);
    assert!(scratch.tiny(arguments).ran().is_empty());
    scratch.run("run --profile tiny.toml --systems bert-fk").fails(1, &["none of the systems"]);
}

#[test]
fn bert_fk_trains_on_mixtures_of_the_articles_whose_url_has_a_section() {
    let scratch = Scratch::new();
    write_data(&scratch);
    let run = "run --profile news.toml --data data --systems bert-fk,lead3";
    let url = |number: usize| {
        format!(
            "http://news.example/2015/01/02/{}/{number}",
            ["sport", "health", "world"][number % 3]
        )
    };
    let urls: Vec<_> = (0..30).map(url).collect();
    scratch.write("data/cnn_dailymail/url_lists/all_train.txt", urls.join("\r\n"));
    assert_has(&scratch.ok(run).stdout, &["bert-fk", "has a URL with a section"]);

    // An article's id is the SHA-1 of its URL.
    let ids =
        scratch.lines("SELECT article_id FROM urls ORDER BY CAST(split_part(url, '/', 8) AS INT)");
    std::fs::remove_dir_all(scratch.path("data/cnn_dailymail/3.0.0")).unwrap();
    for (id, article) in ids.iter().zip(demo("articles.jsonl")) {
        let [text, highlights] =
            ["article", "highlights"].map(|key| article[key].as_str().unwrap());
        scratch.write(
            &format!("data/stories/{id}.story"),
            format!("{text}\n\n@highlight\n\n{highlights}"),
        );
    }
    scratch.write("data/cnn_dailymail/url_lists/all_test.txt", url(0));
    scratch.ok(run);
    let expected = scratch.lines(&format!(
        "SELECT article_id FROM urls WHERE url NOT LIKE '%world%' AND url <> '{}'
         AND article_id NOT IN (SELECT article_id FROM eval_matches) ORDER BY 1",
        url(0)
    ));
    assert!(expected.len() > 10);
    assert_eq!(scratch.lines("SELECT article_id FROM sections ORDER BY 1"), expected);
    let keywords = "SELECT DISTINCT keywords[1] FROM examples WHERE system = 'bert-fk' ORDER BY 1";
    assert_eq!(scratch.lines(keywords), ["health", "sport"]);
    assert!(!metrics_of(&scratch, "bert-fk").is_empty());
}

#[test]
fn an_outside_file_scores_as_the_system_that_it_came_from() {
    let scratch = Scratch::new();
    scratch.tiny("--systems keyword");
    let picks = scratch.rows(
        "SELECT article_id, aspect, array_agg(position ORDER BY rank) AS selected
         FROM predictions WHERE selected GROUP BY 1, 2 ORDER BY 2, 1 DESC",
    );
    scratch.write("picks.json", json!(picks).to_string());
    let texts = "SELECT article_id AS ID, upper(aspect) AS aspect, text AS summary FROM summaries";
    scratch.write("texts.csv", scratch.ok(&format!("sql \"{texts}\" --format csv")).stdout);

    scratch.tiny("--systems keyword --set outside.picks=picks.json --set outside.texts=texts.csv");
    let mut ours = metrics_of(&scratch, "keyword");
    assert_eq!(metrics_of(&scratch, "picks"), ours);
    ours.retain(|line| line.contains("rouge"));
    assert_eq!(metrics_of(&scratch, "texts"), ours);
}

#[test]
fn an_outside_files_bad_rows_are_named_and_the_rest_scored() {
    let scratch = Scratch::new();
    let run = "run --profile tiny.toml --systems lead3 --set outside.theirs=theirs.csv";
    scratch.run(run).fails(1, &["theirs.csv", "outside.theirs"]);
    scratch.write("theirs.csv", "article,text\na,b\n");
    scratch.run(run).fails(1, &["theirs.csv"]);
    assert!(!scratch.path("store").exists());

    let rows = [
        "earthquake-000;geo;0 1",
        "earthquake-000;geo;2",
        "earthquake-001;geo;99",
        "earthquake-001;pen;0",
        "flood-000;geo;0",
    ];
    scratch.write(
        "theirs.csv",
        format!("\u{feff}Article ID;Aspect;Selected\r\n{}", rows.join("\r\n")),
    );
    assert_has(&scratch.ok(run).stderr, &["left out 4"]);
    let problems =
        scratch.lines("SELECT detail FROM rejects WHERE article_id = 'theirs'").join("\n");
    assert_has(
        &problems,
        &["line 3: an earlier row", "not 99", "one of: geo, recv", "no article flood-000"],
    );
    assert_eq!(
        scratch.lines("SELECT DISTINCT articles FROM metrics WHERE system = 'theirs'"),
        ["1"]
    );
    scratch.run("run --profile tiny.toml --set outside.qa=theirs.csv").fails(2, &["outside.qa"]);
}
