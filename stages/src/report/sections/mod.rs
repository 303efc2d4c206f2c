//! The report's sections, one to a file.

mod ablations;
mod adaptation;
mod annotations;
mod conclusion;
mod differences;
mod genres;
mod glossary;
mod headline;
mod phrases;
mod retrieval;
pub(crate) mod scores;
mod sensitivity;
mod setup;

use anyhow::Result;

pub(super) use self::scores::{GAIN, OVERLAP, caveats};
use super::page::{Block, Page, Section, counted};
use super::plots;
use super::results::Results;
use crate::datasets::{FURTHER, space};

pub(super) const NOT_RESULTS: &str =
    "These scores are not results: the demo's few articles are fictional and model-labelled.";

pub(super) fn page(results: &Results) -> Result<Page> {
    let mut analyses = annotations::blocks(results)?;
    analyses.extend(retrieval::table(results).map(Block::Table));
    analyses.extend(phrases::table(results).map(Block::Table));
    let mut further = Vec::new();
    for set in FURTHER {
        further.extend((set.tables)(results)?.into_iter().map(Block::Table));
    }
    further.extend(genres::tables(results).map(Block::Table));
    let training = [plots::loss(&results.train_log)?, plots::time(&results.times)];
    let sections = [
        ("results", "Results", headline::blocks(results)?),
        ("glossary", "Systems and aspects", glossary::blocks(results)),
        ("differences", "Differences", differences::blocks(results)?),
        ("keywords", "Keyword sensitivity", sensitivity::blocks(results)?),
        ("ablations", "Ablations", ablations::blocks(results)?),
        ("benchmarks", "Other data sets", further),
        ("analyses", "Analyses", analyses),
        ("articles", "Articles", vec![Block::Articles]),
        (
            "training",
            "Training and time",
            training.into_iter().flatten().map(Block::Plot).collect(),
        ),
        ("setting", "Setting", setup::blocks(results)),
    ];
    let sections = sections.into_iter().filter(|(_, _, blocks)| !blocks.is_empty());
    Ok(Page {
        title: match results.dataset() {
            _ if results.is_aspectnews() => "ASPECTNEWS, reproduced".to_owned(),
            _ if results.is_demo() => "The demo".to_owned(),
            dataset => format!("Results on {dataset}"),
        },
        lede: lede(results),
        warning: results.is_demo().then_some(NOT_RESULTS),
        conclusion: conclusion::items(results)?,
        has_published: results.shows(&space::SET),
        resamples: results.setting.resamples,
        sections: sections.map(|(id, title, blocks)| Section { id, title, blocks }).collect(),
    })
}

fn lede(results: &Results) -> String {
    let dataset = results.dataset();
    let rated = results.articles.iter().filter(|article| !article.ratings.is_empty());
    let mut lede = format!(
        "{} on {} and {}",
        counted(results.systems(dataset).len() as u64, "system"),
        counted(rated.count() as u64, "rated article"),
        counted(results.aspects(dataset).len() as u64, "aspect"),
    );
    lede += if results.is_aspectnews() { ", beside Ahuja et al. (2022)." } else { "." };
    if let Some(training) = results.fine_tuning(&results.systems(dataset)) {
        lede += &format!(" The fine-tuned ones are {training} of {}.", results.setting.corpus);
    }
    lede
}
