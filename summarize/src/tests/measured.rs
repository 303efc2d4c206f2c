//! The figures in `docs/summarize.md`. To print them:
//!
//! ```text
//! ASPECTNEWS_DATA=DIR cargo test measured -- --ignored --nocapture
//! ```

use aspectnews_model as model;
use aspectnews_text::{select, votes, words::fold};

use super::real::{ASPECTS, TUNING_ARTICLES, aspectnews, cnn, words};
use super::{SEMANTIC, batch};
use crate::{Document, Request, SemanticWeights, Triage};

#[test]
#[ignore = "needs ASPECTNEWS_DATA"]
fn the_default_weights_stand_on_a_plateau_of_the_tuning_subset() {
    let default = SemanticWeights::default;
    let mut tried = vec![default()];
    for step in [-0.1, 0.1] {
        tried.extend([
            SemanticWeights { focus: default().focus + step, ..default() },
            SemanticWeights { whole: default().whole + step, ..default() },
            SemanticWeights { long: default().long + step, ..default() },
            SemanticWeights { early: default().early + step, ..default() },
        ]);
    }
    let keywords = ASPECTS.map(|(_, keywords)| words(keywords));
    // The F1, overlap and gain of each set of weights.
    let mut figures = vec![[0.0; 3]; tried.len()];
    for (at, (aspect, _)) in ASPECTS.into_iter().enumerate() {
        let mut counts = vec![[votes::Counts::default(); 2]; tried.len()];
        for article in aspectnews(aspect).into_iter().take(TUNING_ARTICLES) {
            let sentences = &article.sentences;
            let both =
                [at, at ^ 1].map(|it| model::Document { keywords: &keywords[it], sentences });
            let best = SEMANTIC.semantic().unwrap().encoder.map(&both, |evidence| {
                let scores = tried.iter().map(|weights| weights.scores(evidence).by_sentence);
                scores.map(|scores| select::ranking(&scores)[..3].to_vec()).collect::<Vec<_>>()
            });
            let [own, other] = best.unwrap().try_into().unwrap();
            for (trial, (own, other)) in own.iter().zip(&other).enumerate() {
                counts[trial][0] += votes::counts(&article.ratings, own);
                counts[trial][1] += votes::counts(&article.ratings, other);
                figures[trial][1] += select::jaccard(own, other) / (4 * TUNING_ARTICLES) as f64;
            }
        }
        for ([f1, _, gain], [own, other]) in figures.iter_mut().zip(counts) {
            *f1 += 25.0 * own.f1();
            *gain += 25.0 * (own.f1() - other.f1());
        }
    }
    for ([f1, overlap, gain], weights) in figures.iter().zip(&tried) {
        println!("F1 {f1:.1}, overlap {overlap:.2}, gain {gain:.1}: {weights:?}");
    }
    let [f1, overlap, _] = figures[0];
    assert!(f1 >= 46.5 && overlap <= 0.5);
    assert!(figures.iter().all(|[other, ..]| (other - f1).abs() < 2.0));
}

#[test]
#[ignore = "needs ASPECTNEWS_DATA"]
fn triage_finds_the_fraud_articles_among_2000_others() {
    let fraud: Vec<_> = aspectnews(ASPECTS[0].0).into_iter().map(|each| each.sentences).collect();
    let known = fold(&fraud.concat().concat());
    let is_other = |sentences: &Vec<String>| {
        sentences.len() >= 11 && !known.contains(&fold(&sentences[1..3].concat()))
    };
    let others = cnn("train").filter(is_other).zip(fraud.iter().cycle()).take(2000);
    let mut documents: Vec<_> = others
        .map(|(sentences, like)| {
            Document::from_sentences("other", &sentences[..like.len()]).unwrap()
        })
        .collect();
    documents.extend(fraud.iter().map(|each| Document::from_sentences("fraud", each).unwrap()));
    let triage =
        Some(Triage { about: "A fraud occurred.".to_owned(), top: None, min_relevance: None });
    let ranked = batch(&SEMANTIC, &Request { triage, ..Request::default() }, documents);
    let found =
        |top: usize| ranked[..top].iter().filter(|each| each.document.id == "fraud").count();
    let above = |least| ranked.partition_point(|each| each.relevance >= Some(least));
    for top in [50, 100, 200, above(0.25), above(0.2), above(0.15)] {
        let (least, precision) = (ranked[top - 1].relevance.unwrap(), 100 * found(top) / top);
        println!("top {top}, down to {least:.3}: precision {precision}%, recall {}%", found(top));
    }
    assert!(found(100) >= 50);
}
