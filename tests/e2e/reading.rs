//! What the readers find of a document's structure reaches the summaries.

use crate::leases::lines;
use crate::real_data::data;
use crate::scratch::{Scratch, assert_has};

#[test]
fn a_heading_lifts_its_clause_and_is_never_the_answer() {
    let scratch = Scratch::new();
    let clause = "The courts of Ohio decide any dispute.";
    scratch.write(
        "a.txt",
        format!("(f) Notices. Letters go to the head office.\n\n(g) Governing Law. {clause}\n"),
    );
    assert_eq!(
        scratch.ok(r#"summarize a.txt --model keyword -k "governing law" -n 1"#).stdout,
        format!("{clause}\n")
    );
}

#[test]
fn a_sentence_has_its_time_in_every_format() {
    let scratch = Scratch::new();
    scratch.write("talk.vtt", "WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ann>Welcome to you all.\n\n01:05.000 --> 01:09.000\n<v Bo>The budget was cut in half.\n");
    let summarize = |more: &str| {
        scratch.ok(&format!("summarize talk.vtt --model keyword -k budget -n 1 {more}")).stdout
    };
    assert_eq!(summarize(""), "Bo: The budget was cut in half. [1:05]\n");
    assert_has(&summarize("--format html"), &["[1:05]"]);
    assert_eq!(lines(&summarize("--format jsonl"))[0]["sentences"][1]["time"], 65.0);
    assert_has(&summarize("--format csv"), &[",times\n", ",[65.0]\n"]);
    summarize("-o out.parquet");
    assert_eq!(scratch.number("SELECT times[1] FROM 'out.parquet'"), 65.0);
    summarize("-o out.xlsx");
    assert_eq!(
        scratch.lines("SELECT budget FROM 'out.xlsx'"),
        ["Bo: The budget was cut in half. [1:05]"]
    );
}

#[test]
fn a_table_too_large_for_memory_gives_sql_all_its_rows() {
    let scratch = Scratch::new();
    let rows: String = (0..34_000).map(|at| format!("{at},{}\n", "word ".repeat(200))).collect();
    scratch.write("large.csv", format!("id,text\n{rows}"));
    assert_eq!(scratch.lines("SELECT count(*), max(id) FROM 'large.csv'"), ["34000,33999"]);
}

#[test]
#[ignore = "needs the data sets"]
fn few_generic_summaries_of_saved_pages_hold_furniture() {
    let (scratch, folder) = (Scratch::new().online(), format!("{}/pages", data().display()));
    let articles: serde_json::Value =
        serde_json::from_slice(&std::fs::read(format!("{folder}/articles.json")).unwrap()).unwrap();
    let names = articles.as_object().unwrap().keys();
    let files: String = names.map(|name| format!("{folder}/{name}.html.gz ")).collect();
    let words = |text: &str| -> Vec<String> {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|it| !it.is_empty())
            .map(str::to_lowercase)
            .collect()
    };
    let summaries = lines(&scratch.ok(&format!("summarize {files} --format jsonl")).stdout);
    let has_furniture = |(summary, article): &(&serde_json::Value, &serde_json::Value)| {
        let article = words(article.as_str().unwrap());
        summary["selected"].as_array().unwrap().iter().any(|at| {
            let own = words(
                summary["sentences"][at.as_u64().unwrap() as usize]["text"].as_str().unwrap(),
            );
            let runs = own.windows(own.len().clamp(1, 4));
            2 * runs.clone().filter(|run| article.windows(run.len()).any(|it| it == *run)).count()
                < runs.len()
        })
    };
    let spoiled =
        summaries.iter().zip(articles.as_object().unwrap().values()).filter(has_furniture).count();
    println!("{spoiled} of {} summaries hold furniture", summaries.len());
    assert!(10 * spoiled <= summaries.len());
}
