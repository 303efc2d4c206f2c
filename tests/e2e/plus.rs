//! `aosumm-plus`, ACLSum and `adapt`, on the tiny model.

use aspectnews_test_support::FileServer;
use serde_json::{Value, json};

use crate::scratch::{Scratch, assert_has, copy, repository};

const ADAPT: &str = "adapt rated.jsonl --keywords cost --model tiny-bert --output cost";
const STORY: &str = "The council met on Monday. The ferry left at noon today. \
                     A levy pays for the pier. Rain fell all week. The cost was not given.";

/// The labelled sentence is the one with "levy", wherever it stands; none of them has the keyword.
fn rated(count: usize) -> Vec<Value> {
    let others = ["the town met at dusk", "a ferry left early", "the cost of rain", "geese flew"];
    let document = |number: usize| {
        let mut sentences: Vec<_> =
            (0..7).map(|at| format!("{} {at}.", others[(number + at * at) % 4])).collect();
        let (mut ratings, at) = (vec![0; 8], number % 8);
        sentences.insert(at, format!("A levy pays for item {number}."));
        ratings[at] = 3;
        json!({ "sentences": sentences, "ratings": { "Cost": [ratings] } })
    };
    (0..count).map(document).collect()
}

fn write_lines(scratch: &Scratch, path: &str, rows: &[Value]) {
    scratch.write(path, rows.iter().map(|row| format!("{row}\n")).collect::<String>());
}

fn summary(scratch: &Scratch, options: &str) -> Value {
    let line = format!("summarize - --format jsonl --sentences 1 --precision f32 {options}");
    serde_json::from_str(&scratch.run_with_input(&line, STORY).ok().stdout).unwrap()
}

#[test]
fn an_adapted_model_picks_what_the_labels_taught_and_not_for_other_keywords() {
    let scratch = Scratch::new();
    write_lines(&scratch, "rated.jsonl", &rated(24));
    // One right sentence among three is an F1 of 50.
    assert_has(&scratch.ok(ADAPT).stdout, &["Cost on 24 documents", "50.0 after", "labels help"]);
    let adapted = summary(&scratch, "--model cost");
    assert_eq!((&adapted["aspect"], &adapted["selected"]), (&json!("Cost"), &json!([2])));
    for own in ["-k COST", "-a Cost"] {
        assert_eq!(
            summary(&scratch, &format!("--model cost {own}"))["sentences"],
            adapted["sentences"]
        );
    }
    assert_eq!(summary(&scratch, "--model cost -k ferry")["selected"], json!([1]));
    let other = scratch.run_with_input("summarize - --model cost -k ferry", STORY).ok();
    assert_has(&other.stderr, &["adapted to the keywords cost"]);
}

#[test]
fn labels_that_say_nothing_show_no_gain() {
    let scratch = Scratch::new();
    let mut documents = rated(24);
    for (number, document) in documents.iter_mut().enumerate() {
        // Only the document's own words tell which sentence has the vote.
        let words = |at| format!("Word{number}x{at} and word{number}x{at} again.");
        document["sentences"] = json!((0..16).map(|at| words(at / 2)).collect::<Vec<_>>());
        let vote = |at: usize| u8::from(at / 2 == number * 5 % 8);
        document["ratings"]["Cost"] = json!([(0..16).map(vote).collect::<Vec<_>>()]);
    }
    // As in a file with a line for each annotator.
    write_lines(&scratch, "rated.jsonl", &[&documents[..]; 3].concat());
    assert_has(&scratch.ok(ADAPT).stdout, &["on 24 documents", "too few to show a gain"]);
}

#[test]
fn a_model_adapted_on_short_documents_still_finds_its_keyword_in_a_long_one() {
    let scratch = Scratch::new();
    write_lines(&scratch, "rated.jsonl", &rated(8));
    scratch.ok("adapt rated.jsonl --keywords levy --model tiny-bert --output levy");
    let config: Value = serde_json::from_str(&scratch.read("levy/config.json")).unwrap();
    let correction = &config["aspectnews"]["blend"]["correction"];
    let [score, wording] = ["score", "wording"].map(|name| correction[name].as_f64().unwrap());
    assert!(score > 0.0 && (wording / score - 30.0).abs() < 1e-9);
}

#[test]
fn adaptation_that_cannot_run_says_why() {
    let scratch = Scratch::new();
    for (options, reason) in [
        ("keyword", "it needs aosumm-plus"),
        ("aosumm-plus --set ingest.tuning_articles=1", "2 labelled documents"),
        ("aosumm-plus --set ingest.tuning_articles=500", "no rated test article"),
    ] {
        let finished = scratch.tiny(&format!("--set benchmarks=adaptation --systems {options}"));
        assert_has(&finished.stdout, &["adapted was not run", reason]);
    }
}

#[test]
fn adapt_refuses_bad_input_and_writes_nothing() {
    let scratch = Scratch::new();
    scratch.run(ADAPT).fails(1, &["cannot read rated.jsonl"]);
    write_lines(&scratch, "rated.jsonl", &rated(1));
    scratch.run(ADAPT).fails(1, &["2 labelled documents"]);
    let mut documents = rated(4);
    documents[2]["ratings"]["Cost"] = json!([[1]]);
    write_lines(&scratch, "rated.jsonl", &documents);
    scratch.run(ADAPT).fails(1, &["rated.jsonl#3", "1 ratings for 8 sentences"]);
    for (rating, words) in [(0, "left out 4"), (2, "the same votes")] {
        documents.iter_mut().for_each(|it| it["ratings"]["Cost"] = json!([vec![rating; 8]]));
        write_lines(&scratch, "rated.jsonl", &documents);
        scratch.run(ADAPT).fails(1, &[words]);
    }
    write_lines(&scratch, "rated.jsonl", &rated(4));
    scratch.run(&format!("{ADAPT} --aspect price")).fails(2, &["they rate: Cost"]);
    scratch.run("adapt rated.jsonl --output cost").fails(2, &["--keywords"]);
    scratch.run("adapt demo --output cost").fails(2, &["geo, nature, pen, recv", "--aspect"]);
    assert!(!scratch.path("cost").exists());
    scratch.write("cost/notes.txt", "mine");
    scratch.run(ADAPT).fails(2, &["cost exists"]);
    assert_eq!(scratch.read("cost/notes.txt"), "mine");
}

#[test]
fn an_adapted_folder_of_each_format_gives_its_scores() {
    for fixture in ["adapted-v1", "adapted-v2"] {
        let scratch = Scratch::new();
        copy(&scratch.path("tiny-bert"), &scratch.path("old"));
        copy(&repository("tests/fixtures").join(fixture), &scratch.path("old"));
        let expected: Vec<f64> = serde_json::from_str(&scratch.read("old/scores.json")).unwrap();
        let found = summary(&scratch, "--model old");
        assert_eq!(found["sentences"].as_array().unwrap().len(), expected.len());
        for (at, score) in expected.iter().enumerate() {
            assert!((found["sentences"][at]["score"].as_f64().unwrap() - score).abs() < 1e-3);
        }
    }
}

#[test]
fn any_signal_can_be_given_a_weight_by_its_name() {
    let scratch = Scratch::new();
    scratch.tiny("--systems aosumm-plus --set plus.weights.first=1000");
    let best = "SELECT DISTINCT position FROM predictions WHERE rank = 1";
    assert_eq!(scratch.lines(best), ["0"]);
    scratch.run("run --profile tiny.toml --set plus.weights.frist=1").fails(2, &["frist", "first"]);
}

#[test]
fn the_trained_model_summarizes_as_it_predicts_and_adapts_on_tuning_alone() {
    let scratch = Scratch::new();
    let run = "--systems aosumm,aosumm-plus --set benchmarks=adaptation --precision f32";
    let report = scratch.tiny(run).stdout;
    assert!(report.contains("aosumm-plus") && !report.contains("adapted"), "{report}");
    let subsets = "SELECT DISTINCT subset FROM metrics WHERE system = 'adapted'";
    assert_eq!(scratch.lines(subsets), ["test"]);

    scratch.ok("adapt demo --profile tiny.toml -a pen --model aosumm-plus -o pen --precision f32");
    for (system, model) in [("aosumm-plus", "aosumm-plus"), ("adapted", "pen")] {
        let rows = scratch.rows(&format!(
            "SELECT text, score FROM predictions p JOIN eval_sentences USING (article_id, position)
             WHERE system = '{system}' AND aspect = 'pen' AND p.article_id =
                 (SELECT max(article_id) FROM predictions WHERE system = 'adapted' AND aspect = 'pen')
             ORDER BY p.position"
        ));
        let sentences: Vec<_> = rows.iter().map(|row| &row["text"]).collect();
        write_lines(&scratch, "one.jsonl", &[json!({ "sentences": sentences })]);
        let line = format!("summarize one.jsonl -a pen --model {model} --precision f32");
        let found = scratch.ok(&format!("{line} --format jsonl")).stdout;
        let found: Value = serde_json::from_str(&found).unwrap();
        assert!(rows.len() > 3);
        for (at, row) in rows.iter().enumerate() {
            let score = found["sentences"][at]["score"].as_f64().unwrap();
            assert!((score - row["score"].as_f64().unwrap()).abs() < 1e-3, "{system}");
        }
    }
    scratch.run("adapt demo -a pen --model aosumm -o other").fails(1, &["fine-tuned extractor"]);

    let reweighed = scratch.tiny(&format!("{run} --set plus.weights.near=2"));
    assert_eq!(reweighed.ran()[0], "train/aosumm-plus");
}

#[test]
fn training_it_alone_makes_no_other_systems_labels() {
    let finished = Scratch::new().tiny("train --systems aosumm-plus");
    assert!(finished.ran().contains(&"oracle/aosumm-plus"));
    assert!(!finished.ran().contains(&"oracle/labels"));
}

#[test]
fn aclsum_is_downloaded_and_scored_by_precision() {
    let scratch = Scratch::new();
    let paper = |id: &str, conclusion: &[u8]| {
        json!({
            "id": id,
            "sentences": {
                "conclusion": ["The results hold."],
                "abstract": ["Parsing is old.", "It is slow."],
                "introduction": ["Trees are big.", "Its performance is good."],
            },
            "highlights": {
                "outcome": { "abstract": [0, 1], "introduction": [0, 1], "conclusion": conclusion },
            },
        })
    };
    write_lines(&scratch, "site/train.jsonl", &[paper("a", &[0])]);
    write_lines(&scratch, "site/val.jsonl", &[paper("b", &[1]), paper("c", &[])]);
    let server = FileServer::start(scratch.path("site"));
    let url = format!("--set ingest.aclsum_url={}", server.endpoint());
    scratch.tiny(&format!("--systems keyword --set benchmarks=aclsum {url}"));
    // `keyword` selects the last two sentences and the first.
    let precision = "SELECT subset, round(value) FROM metrics WHERE dataset = 'aclsum'
                     AND metric = 'precision' AND aspect = 'mean' ORDER BY 1";
    assert_eq!(scratch.lines(precision), ["all,50.0", "test,67.0", "tuning,33.0"]);
    let rejected = "SELECT detail FROM rejects WHERE article_id = 'aclsum/val.jsonl#2'";
    assert_eq!(scratch.lines(rejected), ["outcome has 4 labels for 5 sentences"]);
}
