//! CNN/DM and ASPECTNEWS, from the folder that `ASPECTNEWS_DATA` names.
//!
//! The expected figures were computed from the authors' files by an independent script.

use std::path::{Path, PathBuf};

use aspectnews_pipeline::{Request, Store, StoreOptions};
use aspectnews_stages::{Choices, Experiment};
use serde_json::Value;

use crate::scratch::{Scratch, assert_has, copy};

const ASPECTS: [&str; 4] = ["pen", "nature", "geo", "recv"];
const FIGURES: [(&str, &str, [&str; 4]); 7] = [
    ("max", "f1", ["60.29", "61.52", "70.18", "61.42"]),
    ("keyword", "f1", ["39.23", "38.26", "51.91", "33.92"]),
    ("keyword", "rouge1", ["62.0", "58.7", "68.6", "53.9"]),
    ("keyword", "rouge2", ["50.6", "46.6", "60.6", "41.8"]),
    ("keyword", "rougeL", ["47.1", "45.0", "54.3", "43.7"]),
    ("lead3", "f1", ["40.33", "41.18", "54.27", "35.06"]),
    ("longest3", "f1", ["40.3", "43.2", "46.5", "45.3"]),
];

pub fn data() -> PathBuf {
    let folder = std::env::var_os("ASPECTNEWS_DATA").expect("ASPECTNEWS_DATA names the data");
    std::path::absolute(folder).unwrap()
}

pub fn reading(data: &Path) -> Scratch {
    Scratch::new().env("ASPECTNEWS_DATA", data.to_str().unwrap())
}

fn metric(scratch: &Scratch, system: &str, metric: &str) -> [f64; 4] {
    let rows = scratch.rows(&format!(
        "SELECT aspect, value FROM metrics \
         WHERE dataset = 'aspectnews' AND subset = 'all' AND system = '{system}' AND metric = '{metric}'"
    ));
    let value = |aspect| rows.iter().find(|row| row["aspect"] == aspect)?["value"].as_f64();
    ASPECTS.map(|aspect| value(aspect).unwrap())
}

#[test]
#[ignore = "needs the data sets"]
fn annotations_and_baselines_match_the_independent_figures() {
    let scratch = reading(&data());
    let report = scratch.ok("run --systems lead3,longest3,keyword,max").stdout;
    assert_has(&report, &["51.9", "50.9"]);
    for (system, name, expected) in FIGURES {
        let digits = expected[0].len() - "00.".len();
        let found = metric(&scratch, system, name).map(|value| format!("{value:.digits$}"));
        assert_eq!(found, expected, "{system} {name}");
    }
    let per_aspect = scratch.lines(
        "SELECT aspect, sum(annotators), round(avg(sentences), 2) FROM (
             SELECT aspect, count(DISTINCT annotator) AS annotators,
                    count(*) * 1.0 / count(DISTINCT annotator) AS sentences
             FROM annotations WHERE kept AND rating > 0 GROUP BY aspect, article_id
         ) GROUP BY aspect ORDER BY aspect",
    );
    assert_eq!(per_aspect, ["geo,491,2.53", "nature,486,2.79", "pen,491,2.9", "recv,486,2.76"]);
    assert_eq!(scratch.number("SELECT count(*) FROM rejects"), 46.0);
    let subsets =
        "SELECT subset, count(DISTINCT article_id) FROM eval_sentences GROUP BY 1 ORDER BY 1";
    assert_eq!(scratch.lines(subsets), ["test,140", "tuning,60"]);
}

#[test]
#[ignore = "needs the data sets"]
fn semantic_scores_well_and_follows_its_keywords_on_the_test_subset() {
    let scratch = reading(&data()).online();
    scratch.ok("run --systems semantic");
    let [f1, overlap] = ["f1", "overlap"].map(|metric| {
        scratch.number(&format!(
            "SELECT value FROM metrics WHERE dataset = 'aspectnews' AND subset = 'test' \
             AND aspect = 'mean' AND metric = '{metric}'"
        ))
    });
    assert!(f1 >= 46.5 && overlap <= 0.5, "F1 {f1}, overlap {overlap}");
}

#[test]
#[ignore = "needs the data sets"]
fn stdref_matches_its_figures_and_needs_no_extra_file_for_earthquakes() {
    let scratch = reading(&data());
    scratch.ok("run --systems stdref");
    let with_file = metric(&scratch, "stdref", "f1");
    for (found, expected) in with_file.iter().zip([32.0, 33.0, 35.7, 28.5]) {
        assert!((found - expected).abs() <= 1.5, "{with_file:?}");
    }

    copy(&data(), &scratch.path("official"));
    std::fs::remove_file(scratch.path("official/aspectnews/source_highlights.jsonl")).unwrap();
    assert!(scratch.ok("run --systems stdref --data official").ran().contains(&"predict/stdref"));
    assert_eq!(metric(&scratch, "stdref", "f1")[2..], with_file[2..]);
}

#[test]
#[ignore = "needs the data sets"]
fn no_evaluation_article_is_in_the_corpus_and_rejects_names_each() {
    let scratch = reading(&data());
    scratch.ok("run filter --set filter.max_train_articles=all --set filter.max_ranked_articles=0");
    let sources = std::fs::read_to_string(data().join("aspectnews/source_highlights.jsonl"));
    let id =
        |line| serde_json::from_str::<Value>(line).unwrap()["id"].to_string().replace('"', "'");
    let ids = sources.as_deref().unwrap().lines().map(id).collect::<Vec<_>>().join(", ");
    let by_id = format!("SELECT article_id FROM articles WHERE article_id IN ({ids})");
    // Equal sentences are a cruder sign of a copy than the filter's, and share no code with it.
    let by_text = "SELECT DISTINCT s.article_id FROM eval_sentences e JOIN sentences s USING (text)
                   WHERE e.dataset = 'aspectnews' GROUP BY s.article_id, e.article_id HAVING count(DISTINCT e.position) >= 6";

    let corpus = scratch.lines("SELECT article_id FROM corpus");
    let named = scratch.lines("SELECT article_id FROM rejects WHERE reason = 'evaluation article'");
    let (originals, copies) = (scratch.lines(&by_id), scratch.lines(by_text));
    assert!(originals.len() >= 96 && copies.iter().any(|copy| !originals.contains(copy)));
    for id in originals.iter().chain(&copies) {
        assert!(!corpus.contains(id) && named.contains(id), "{id}");
    }

    let dropped = scratch.lines("SELECT article_id FROM rejects WHERE stage = 'filter'");
    let mut accounted = [corpus, dropped].concat();
    accounted.sort();
    assert!(accounted == scratch.lines("SELECT article_id FROM articles ORDER BY 1"));
}

#[test]
#[ignore = "needs the data sets"]
fn story_files_give_the_same_articles_as_parquet() {
    let scratch = reading(&data());
    copy(&data().join("cnn_dailymail/stories"), &scratch.path("raw/cnn/stories"));
    scratch.ok("run ingest --name raw --data raw --set ingest.evaluation=demo");
    scratch.ok("run ingest --set ingest.evaluation=demo");
    let ids = "article_id IN (SELECT article_id FROM raw.articles)";
    // The publishers' Parquet has other line breaks, and a stop added to each line without one.
    let words = |column| format!("regexp_replace({column}, '[^A-Za-z0-9]', '', 'g') AS {column}");
    let columns = format!("article_id, split, {}, {}", words("text"), words("highlights"));
    let articles =
        |run| scratch.rows(&format!("SELECT {columns} FROM {run}.articles WHERE {ids} ORDER BY 1"));
    let (raw, parquet) = (articles("raw"), articles("cpu"));
    assert_eq!((raw.len(), parquet.len()), (30, 30));
    for (raw, parquet) in raw.iter().zip(&parquet) {
        assert_eq!(raw, parquet);
    }
}

#[test]
#[ignore = "needs the data sets"]
fn the_annotations_statistics_match_the_papers_tables_2_3_and_4() {
    let scratch = reading(&data());
    scratch.ok("run --systems stdref");
    let published = include_str!("../../stages/src/report/published.csv");
    let ours = scratch.rows("SELECT * FROM annotation_stats");
    let mut compared = 0;
    for line in published.lines().filter(|line| line.contains(",annotators,")) {
        let [_, _, _, aspect, statistic, value] = line.split(',').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let tolerance = match statistic {
            // NLTK itself counts 28.64 for recv, where the paper has 27.0.
            "words" if aspect == "recv" => 1.7,
            "words" => 1.5,
            "stdref_jaccard" => 0.04,
            "stdref_exact_match" => 2.0,
            _ => 0.3,
        };
        let row = ours.iter().find(|row| row["aspect"] == aspect && row["statistic"] == statistic);
        let found = row.unwrap()["value"].as_f64().unwrap();
        assert!((found - value.parse::<f64>().unwrap()).abs() <= tolerance, "{line}: {found}");
        compared += 1;
    }
    assert_eq!(compared, 25);
}

#[test]
#[ignore = "needs the data sets"]
fn the_estimate_counts_the_reading_that_guidance_adds() -> anyhow::Result<()> {
    let (scratch, options) = (Scratch::new(), StoreOptions::default());
    let path = |name| scratch.path(name).display().to_string();
    let store = Store::open(&path("store"), &options)?;
    let mut choices = Choices::default();
    choices.profile = Some(path("tiny.toml"));
    choices.data = Some(data().display().to_string());
    choices.overrides = [
        "ingest.evaluation=aspectnews",
        "systems=aosumm,aosumm-guided",
        "ablations.aosumm-guided.train.guidance=1.0",
    ]
    .map(str::to_owned)
    .into();
    let mut experiment = Experiment::open(&store, "tiny", &choices, &options)?;
    let plan = experiment.prepare(&Request::default())?;
    let times = experiment.estimate(&plan);
    let time = |name| times[plan.steps.iter().position(|it| it.name == name).unwrap()].unwrap();
    // An article is read once for each of its two aspects, and then once without keywords.
    let ratio = time("predict/aosumm-guided").div_duration_f64(time("predict/aosumm"));
    assert!((ratio - 1.5).abs() < 0.001, "{ratio}");
    Ok(())
}
