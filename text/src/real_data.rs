//! Checks against ASPECTNEWS, which is not in the repository. To run them:
//!
//! ```text
//! ASPECTNEWS_DATA=DIR cargo test real_data -- --ignored --nocapture
//! ```

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::votes::{self, Counts};
use crate::{oracle, rouge, select, sentences};

/// Each aspect's file, domain and keywords.
const ASPECTS: [(&str, &str, &str); 4] = [
    ("fraud_100_penalty.csv", "fraud", "penalty consequences jailed fined court"),
    ("fraud_100_nature.csv", "fraud", "amount money bank stolen time"),
    ("eq_100_geo.csv", "earthquake", "region location country geography miles"),
    ("eq_100_rescue.csv", "earthquake", "recovery aid survivor injury death"),
];

struct Article {
    id: String,
    sentences: Vec<String>,
    ratings: Vec<Vec<u8>>,
}

fn path(file: &str) -> PathBuf {
    let data = std::env::var_os("ASPECTNEWS_DATA").expect("set ASPECTNEWS_DATA to the data folder");
    PathBuf::from(data).join("aspectnews").join(file)
}

fn sentences_of(article: &str) -> Vec<String> {
    let article: Value = serde_json::from_str(article).unwrap();
    let joined = |paragraph: &Value| {
        let parts = paragraph.as_array().unwrap().iter();
        parts.map(|part| part["text"].as_str().unwrap().trim()).collect()
    };
    let paragraphs = article["paragraphs"].as_array().unwrap();
    paragraphs[2..].iter().map(joined).collect()
}

fn ratings_of(answers: &str, sentences: usize) -> Vec<u8> {
    let answers: Value = serde_json::from_str(answers).unwrap();
    let rating = |number: usize| {
        let answer = answers[0][format!("topic-segment-{}", 2 * number)].as_str();
        let rating = answer.unwrap().strip_prefix("topic-");
        rating.map_or(0, |rating| rating.parse().unwrap())
    };
    (1..=sentences).map(rating).collect()
}

/// The articles of one batch file, with their kept annotations.
fn articles(file: &str) -> Vec<Article> {
    // Mechanical Turk's header names two columns that its rows lack.
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_path(path(file)).unwrap();
    let headers = reader.headers().unwrap();
    let [id, text, answers] = ["HITId", "Input.articlejson", "Answer.taskAnswers"]
        .map(|name| headers.iter().position(|header| header == name).unwrap());
    let mut articles: Vec<Article> = Vec::new();
    for row in reader.records().map(Result::unwrap) {
        if articles.last().is_none_or(|article| article.id != row[id]) {
            articles.push(Article {
                id: row[id].to_owned(),
                sentences: sentences_of(&row[text]),
                ratings: Vec::new(),
            });
        }
        let article = articles.last_mut().unwrap();
        let ratings = ratings_of(&row[answers], article.sentences.len());
        article.ratings.push(ratings);
    }
    for article in &mut articles {
        let mut kept = votes::kept(&article.ratings).into_iter();
        article.ratings.retain(|_| kept.next().unwrap());
    }
    assert_eq!(articles.len(), 100);
    articles
}

fn f1(articles: &[Article], ranking: impl Fn(usize, &Article) -> Vec<usize>) -> f64 {
    let counts = articles.iter().enumerate().map(|(index, article)| {
        let ranking = ranking(index, article);
        votes::counts(&article.ratings, &ranking[..ranking.len().min(3)])
    });
    100.0 * counts.sum::<Counts>().f1()
}

#[test]
#[ignore = "needs ASPECTNEWS_DATA"]
fn sentence_boundaries_match_those_of_aspectnews() {
    let mut counts = Counts::default();
    for article in [ASPECTS[0].0, ASPECTS[2].0].into_iter().flat_map(articles) {
        let mut text = String::new();
        let mut gold = BTreeSet::new();
        for sentence in &article.sentences {
            text.push_str(sentence);
            gold.insert(text.len());
            text.push(' ');
        }
        let mut found: BTreeSet<_> = sentences::split(&text).iter().map(|r| r.end).collect();
        // The end of the text is a boundary that no splitter can miss.
        gold.pop_last();
        found.pop_last();
        counts += Counts {
            correct: gold.intersection(&found).count() as u32,
            predicted: found.len() as u32,
            gold: gold.len() as u32,
        };
    }
    let f1 = 100.0 * counts.f1();
    println!("boundary F1 {f1:.2} from {counts:?}");
    assert!(f1 >= 97.5);
}

#[test]
#[ignore = "needs ASPECTNEWS_DATA"]
fn baselines_give_the_independently_computed_figures() {
    // Annotations kept; F1 of max, keyword, lead3 and longest3; ROUGE of keyword.
    let expected = [
        "491 60.29 39.23 40.33 40.3 62.0/50.6/47.1",
        "486 61.52 38.26 41.18 43.2 58.7/46.6/45.0",
        "491 70.18 51.91 54.27 46.5 68.6/60.6/54.3",
        "486 61.42 33.92 35.06 45.3 53.9/41.8/43.7",
    ];
    let figures = ASPECTS.map(|(file, _, keywords)| {
        let articles = articles(file);
        let keywords: Vec<_> = keywords.split(' ').collect();
        let by_keyword = |a: &Article| select::ranking(&select::keyword(&a.sentences, &keywords));

        let kept: usize = articles.iter().map(|a| a.ratings.len()).sum();
        let max = f1(&articles, |_, a| votes::max_ranking(&a.ratings));
        let keyword = f1(&articles, |_, a| by_keyword(a));
        let lead = f1(&articles, |_, a| select::ranking(&select::lead(a.sentences.len())));
        let longest = f1(&articles, |_, a| select::ranking(&select::longest(&a.sentences)));
        let [mut r1, mut r2, mut rl] = [0.0; 3];
        for article in &articles {
            let summary = |ranking: Vec<usize>| {
                let best = ranking.iter().take(3).map(|&at| &*article.sentences[at]);
                best.collect::<Vec<_>>().join(" ")
            };
            let reference = summary(votes::max_ranking(&article.ratings));
            let score = rouge::score(&summary(by_keyword(article)), &reference);
            r1 += score.rouge1;
            r2 += score.rouge2;
            rl += score.rouge_l;
        }
        format!("{kept} {max:.2} {keyword:.2} {lead:.2} {longest:.1} {r1:.1}/{r2:.1}/{rl:.1}")
    });
    assert_eq!(figures, expected);
}

#[test]
#[ignore = "needs ASPECTNEWS_DATA"]
fn the_rouge_oracle_gives_the_stdref_figures() {
    let sources = std::fs::read_to_string(path("source_highlights.jsonl")).unwrap();
    let sources: Vec<Value> = sources.lines().map(|l| l.parse().unwrap()).collect();
    for ((file, domain, _), expected) in ASPECTS.into_iter().zip([32.0, 33.0, 35.7, 28.5]) {
        let f1 = f1(&articles(file), |index, article| {
            let is_source = |row: &&Value| row["domain"] == domain && row["index"] == index;
            let source = sources.iter().find(is_source).unwrap();
            let highlights = source["highlights"].as_str().unwrap();
            let picks = oracle::greedy_rouge(&article.sentences, highlights, 3);
            picks.iter().map(|pick| pick.position).collect()
        });
        println!("stdref F1 {f1:.2} on {file}");
        assert!((f1 - expected).abs() <= 1.5);
    }
}
