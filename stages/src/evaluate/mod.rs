//! `evaluate`: each summary against the annotators' votes (section 5.1), or against references.
//!
//! With votes, every summary is scored against each aspect of its article, not only its own. That
//! gives the two figures of keyword sensitivity, overlap and gain, without which F1 misleads.

pub(crate) mod analysis;
pub(crate) mod genres;
pub(crate) mod metrics;

use std::collections::HashMap;

use anyhow::Result;
use aspectnews_pipeline::{Global, Inputs, Output, say};
use aspectnews_schemas::{Metric, Prediction, Score, Summary};
use aspectnews_text::rouge::{self, Rouge};
use aspectnews_text::{select, votes};
use rayon::prelude::*;
use serde::Serialize;

use crate::evaluate::metrics::{Name, Panel, Statistic};
use crate::shared::eval_set::{EvalArticle, Gold};

/// ROUGE's reference is at most this many of the sentences with most votes.
const REFERENCE_SENTENCES: usize = 3;
/// English has fewer letters than this outside a-z, even with its foreign names.
const USUAL_DROPPED_SHARE: f64 = 0.01;

#[derive(Serialize)]
pub(crate) struct Evaluate {
    pub gold: Gold,
    /// Also score this many of a summary's first words against each reference, as QT does.
    pub cut_words: Option<usize>,
    pub resamples: usize,
    pub seed: u64,
}

/// The selected positions, by data set, system, seed, article and aspect.
type Selections<'a> = HashMap<(&'a str, &'a str, Option<u64>, &'a str, &'a str), Vec<usize>>;

impl Global for Evaluate {
    const VERSION: u32 = 2;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let articles = self.gold.articles(inputs)?;
        let articles: HashMap<_, _> = articles
            .iter()
            .map(|article| ((&article.dataset, &article.article_id), article))
            .collect();
        let predictions = match self.gold {
            Gold::Ratings => inputs.all::<Prediction>()?,
            Gold::References => Vec::new(),
        };
        let mut selections = Selections::new();
        for row in &predictions {
            let key = (&*row.dataset, &*row.system, row.seed, &*row.article_id, &*row.aspect);
            selections
                .entry(key)
                .or_default()
                .extend(row.selected.then_some(row.position as usize));
        }
        let summaries = inputs.all::<Summary>()?;
        let dropped = rouge::dropped_share(summaries.iter().map(|summary| summary.text.as_str()));
        if dropped > USUAL_DROPPED_SHARE {
            say(&format!(
                "warning: ROUGE sees only a-z and 0-9, and drops {:.0}% of these summaries' letters\n  \
                 SQL's rouge_any_script() keeps them",
                100.0 * dropped
            ));
        }
        let mut all = Vec::new();
        for summary in &summaries {
            // An outside system's file may cover other sets too.
            let Some(article) = articles.get(&(&summary.dataset, &summary.article_id)) else {
                continue;
            };
            match self.gold {
                Gold::Ratings => all.extend(against_votes(article, summary, &selections)),
                Gold::References => all.push(self.against_references(article, summary)),
            }
        }
        for panel in Panel::all(&all, self.resamples, self.seed) {
            let metric = |(name, statistic): (Name, Statistic)| {
                let (value, interval) = panel.measure(&statistic);
                Metric {
                    dataset: panel.dataset.clone(),
                    subset: panel.subset.name().to_owned(),
                    system: name.system,
                    aspect: name.aspect,
                    metric: name.metric.name().to_owned(),
                    value,
                    ci_low: interval.low,
                    ci_high: interval.high,
                    articles: statistic.articles(),
                }
            };
            output.write(panel.statistics(&all).into_par_iter().map(metric).collect::<Vec<_>>())?;
        }
        output.write(all)
    }
}

impl Evaluate {
    /// The ASPECTNEWS authors join the references into one.
    fn against_references(&self, article: &EvalArticle, summary: &Summary) -> Score {
        let references = &article.references[&summary.aspect];
        let cut = self.cut_words.map(|words| {
            let start = summary.text.split_whitespace().take(words).collect::<Vec<_>>().join(" ");
            references.iter().map(|reference| rouge::score(&start, reference)).collect::<Vec<_>>()
        });
        let mean = |part: fn(&Rouge) -> f64| {
            Some(100.0 * cut.as_ref()?.iter().map(part).sum::<f64>() / references.len() as f64)
        };
        Score {
            qt_rouge1: mean(|rouge| rouge.rouge1),
            qt_rouge2: mean(|rouge| rouge.rouge2),
            qt_rouge_l: mean(|rouge| rouge.rouge_l),
            ..by_rouge(article, summary, &summary.aspect, &references.join(" "))
        }
    }
}

fn against_votes(
    article: &EvalArticle,
    summary: &Summary,
    selections: &Selections<'_>,
) -> Vec<Score> {
    let Summary { dataset, system, seed, article_id, .. } = summary;
    let for_aspect =
        |aspect: &str| selections.get(&(dataset, system, *seed, article_id, aspect)).cloned();
    let selected = for_aspect(&summary.aspect);
    let score = |(aspect, ratings): (&String, &Vec<Vec<u8>>)| {
        let reference = article.text_of(votes::most_voted(ratings, REFERENCE_SENTENCES).iter());
        let counts = selected.as_ref().map(|selected| votes::counts(ratings, selected));
        Score {
            correct: counts.map(|counts| counts.correct),
            predicted: counts.map(|counts| counts.predicted),
            gold: counts.map(|counts| counts.gold),
            f1: counts.map(|counts| 100.0 * counts.f1()),
            overlap: selected
                .as_ref()
                .zip(for_aspect(aspect))
                .map(|(one, own)| select::jaccard(one, &own)),
            ..by_rouge(article, summary, aspect, &reference)
        }
    };
    article.ratings.iter().map(score).collect()
}

fn by_rouge(article: &EvalArticle, summary: &Summary, aspect: &str, reference: &str) -> Score {
    let rouge = rouge::score(&summary.text, reference);
    Score {
        dataset: article.dataset.clone(),
        system: summary.system.clone(),
        seed: summary.seed,
        domain: article.domain.clone(),
        article_id: article.article_id.clone(),
        subset: article.subset.clone(),
        aspect: aspect.to_owned(),
        keyword_aspect: summary.aspect.clone(),
        correct: None,
        predicted: None,
        gold: None,
        f1: None,
        rouge1: 100.0 * rouge.rouge1,
        rouge2: 100.0 * rouge.rouge2,
        rouge_l: 100.0 * rouge.rouge_l,
        overlap: None,
        qt_rouge1: None,
        qt_rouge2: None,
        qt_rouge_l: None,
    }
}
