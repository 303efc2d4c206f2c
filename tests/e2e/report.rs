//! What `report.md` and `report.html` say. `tests/browser` checks how the page looks and behaves.

use serde_json::json;

use crate::news::write_data;
use crate::scratch::{Scratch, assert_has};
use crate::stored::{files, step_folder};

fn report(scratch: &Scratch, name: &str) -> String {
    let folder = step_folder(scratch, "report/results");
    let file = files(&folder).into_iter().find(|file| file.ends_with(name)).unwrap();
    std::fs::read_to_string(folder.join(file)).unwrap()
}

/// The part of the Markdown under the first heading that starts with `title`.
#[track_caller]
fn part<'a>(markdown: &'a str, title: &str) -> &'a str {
    let found = markdown.split("\n### ").find(|part| part.starts_with(title));
    found.unwrap_or_else(|| panic!("no {title} in:\n{markdown}"))
}

/// A row of `metrics` as a cell shows it, without the bold.
fn cell(scratch: &Scratch, system: &str, aspect: &str, metric: &str) -> String {
    let rows = scratch.rows(&format!(
        "SELECT * FROM metrics WHERE dataset = 'aspectnews' AND subset = 'all' \
         AND system = '{system}' AND aspect = '{aspect}' AND metric = '{metric}'"
    ));
    let [value, low, high] =
        ["value", "ci_low", "ci_high"].map(|name| rows[0][name].as_f64().unwrap());
    format!("{value:.1} [{low:.1}, {high:.1}]")
}

#[test]
fn each_table_of_the_paper_has_our_figure_its_interval_and_the_published_one() {
    let scratch = Scratch::new();
    write_data(&scratch);
    let systems = "stdref,keyword,aosumm,aosumm-r0.5,aosumm-r2,aosumm-rouge,aosumm-unmixed";
    scratch.ok(&format!("run --profile news.toml --data data --systems {systems}"));
    let markdown = report(&scratch, "report.md").replace("**", "");
    for (table, system, aspect, metric, published) in [
        ("Table 6: Agreement", "keyword", "geo", "f1", "50.9"),
        ("Table 6: ROUGE", "aosumm", "pen", "rouge2", "54.1"),
        ("Table 8", "aosumm", "geo", "other_f1", "42.8"),
        ("Table 9", "aosumm", "pen", "exact_match", "21.0"),
        ("Table 10", "aosumm-r2", "recv", "f1", "39.4"),
        // The ablations' baseline stands where the paper has aosumm.
        ("Table 10", "aosumm-unmixed", "recv", "f1", "39.6"),
        ("Table 12", "aosumm-rouge", "nature", "f1", "38.0"),
        ("Table 13", "aosumm-unmixed", "recv", "f1", "41.8"),
    ] {
        let cell = format!("| {} ({published}) |", cell(&scratch, system, aspect, metric));
        assert_has(part(&markdown, table), &[&cell, "Differs from the paper", "tiny-bert"]);
    }
    for (table, published) in
        [("Table 2", "(30.5)"), ("Table 3", "(19.61)"), ("Table 4", "(0.247)")]
    {
        assert_has(part(&markdown, table), &[&format!("] {published}")]);
    }
    assert_has(part(&markdown, "Table 7"), &["Not run", "– (26.9)"]);
    assert_has(part(&markdown, "The paper's claims"), &["aosumm-unmixed less aosumm-r2", "(+1.8)"]);
    for header in markdown.lines().filter(|line| line.starts_with("| ") && line.contains("F1 |")) {
        assert_has(header, &["overlap", "gain"]);
    }
    let plots =
        ["f1-overlap", "ablation-plot", "loss", "time"].map(|id| format!("<figure id=\"{id}\""));
    assert_has(&report(&scratch, "report.html"), &plots.each_ref().map(String::as_str));
}

#[test]
fn what_was_not_run_is_listed_with_its_reason() {
    let scratch = Scratch::new();
    write_data(&scratch);
    scratch.ok("run --profile news.toml --data data --systems lead3,qa --set qa.model=nobody/qa");
    let markdown = report(&scratch, "report.md");
    assert_has(
        part(&markdown, "Not run"),
        &["nobody/qa", "| aosumm | it is not among the run's systems", "| space | it is not among"],
    );
    assert_has(part(&markdown, "Table 6"), &["| qa (not run) | – (30.7)"]);
    assert_has(part(&markdown, "Table 4"), &["**Not run:** stdref"]);
    assert_has(&report(&scratch, "report.html"), &["nobody"]);
}

#[test]
fn the_demo_says_that_its_scores_are_not_results_and_shows_no_published_ones() {
    let scratch = Scratch::new();
    scratch.tiny("--set benchmarks=corpus-test,retrieval");
    for name in ["report.md", "report.html"] {
        let text = report(&scratch, name);
        assert_has(&text, &["These scores are not results", "Generic summaries", "By exemplar"]);
        assert!(!text.contains("Table 6") && !text.contains("Ahuja"), "{name}");
    }
}

#[test]
fn one_article_with_one_aspect_has_a_report_in_which_names_stay_text() {
    let scratch = Scratch::new();
    let name = "<b>a|b</b>";
    let rated = json!({ "domain": "d", "sentences": [name, "B."], "ratings": { name: [[1, 0]] } });
    scratch.write("rated.jsonl", rated.to_string());
    let own =
        format!("[ingest]\nevaluation = 'rated.jsonl'\n[aspects.'{name}']\nkeywords = ['a']\n");
    scratch.write("own.toml", scratch.read("tiny.toml") + &own);
    scratch.ok("run --profile own.toml --systems lead3");
    let (markdown, html) = (report(&scratch, "report.md"), report(&scratch, "report.html"));
    assert_has(&markdown, &[r"| F1: \<b\>a\|b\</b\> |", "no article is rated for two aspects"]);
    assert!(html.contains("&lt;b&gt;a|b") && !html.contains("<b>a|b"));
}

#[test]
fn the_conclusion_tests_the_best_system_and_each_verdict_names_who_is_ahead() {
    let scratch = Scratch::new();
    write_data(&scratch);
    scratch.ok("run --profile news.toml --data data --systems lead3,keyword,aosumm,max");
    let ranking = scratch.lines(
        "SELECT system FROM metrics WHERE subset = 'all' AND aspect = 'mean' AND metric = 'f1'
         AND system <> 'max' ORDER BY value DESC",
    );
    let markdown = report(&scratch, "report.md");
    let best = format!(
        "- {} has the highest F1, {}",
        ranking[0],
        cell(&scratch, &ranking[0], "mean", "f1")
    );
    let top = markdown.split("## Results").next().unwrap().replace('\\', "");
    assert_has(&top, &[&best, &format!("the runner-up, {}", ranking[1]), "its keywords", "claims"]);
    assert_has(part(&markdown, "Systems"), &["| lead3 | The first sentences"]);
    assert_has(part(&markdown, "Aspects"), &["| geo | region, ", "Where the earthquake struck"]);

    let decided = scratch.lines(
        "SELECT '| ' || baseline || ' | ' || CASE WHEN ci_low > 0 THEN system ELSE baseline END || ' ahead'
         FROM differences WHERE subset = 'all' AND aspect = 'mean' AND metric = 'f1'
         AND system = 'aosumm' AND baseline <> 'max' AND (ci_low > 0 OR ci_high < 0)",
    );
    assert!(!decided.is_empty());
    assert_has(
        part(&markdown, "aosumm against"),
        &Vec::from_iter(decided.iter().map(String::as_str)),
    );
}

#[test]
fn a_system_that_covers_one_aspect_is_never_ranked() {
    let scratch = Scratch::new();
    scratch.tiny("--systems max");
    let perfect = scratch.rows(
        "SELECT article_id, aspect, array_agg(position) AS selected FROM predictions
         WHERE selected AND aspect = 'geo' GROUP BY 1, 2",
    );
    scratch.write("geo.json", json!(perfect).to_string());
    let finished = scratch.tiny("--systems lead3,keyword,part --set outside.part=geo.json");
    assert_has(&finished.stdout, &["part is not ranked, since it covers 6 of the 24 pairs"]);
    let markdown = report(&scratch, "report.md");
    let rows = markdown
        .lines()
        .filter(|line| line.starts_with("| part (outside system, part of the data)"));
    assert!(rows.clone().count() > 2 && rows.clone().all(|row| !row.contains("**")), "{markdown}");
    for wrong in ["part has the highest", "part against", "rejects"] {
        assert!(!markdown.contains(wrong), "{wrong} in {markdown}");
    }
    assert_eq!(scratch.ok("sql \"SELECT * FROM metrics\"").stderr, "");
    assert_has(&scratch.ok("sql \"SELECT * FROM labels\"").stderr, &["labels is empty"]);
    scratch.tiny("--systems part --set outside.part=geo.json");
    assert_eq!(scratch.lines("SELECT DISTINCT system FROM metrics"), ["part"]);
}

#[test]
fn a_sentence_with_no_vote_is_in_no_reference() {
    let scratch = Scratch::new();
    let sentences = ["Apples grow.", "Bananas are yellow.", "Cherries ripen.", "It was fined."];
    let rated = json!({ "id": "a", "sentences": sentences, "ratings": { "pen": [[0, 0, 0, 3]] } });
    scratch.write("rated.jsonl", rated.to_string());
    scratch.write("perfect.jsonl", json!({ "id": "a", "selected": [3] }).to_string());
    scratch.tiny("--systems lead3,max --set ingest.evaluation=rated.jsonl --set outside.perfect=perfect.jsonl");
    assert_eq!(
        scratch.lines("SELECT system, f1, rouge1 FROM scores ORDER BY 1"),
        ["lead3,0.0,0.0", "max,100.0,100.0", "perfect,100.0,100.0"]
    );
}
