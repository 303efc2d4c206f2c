//! `stdref`: the ROUGE oracle against the article's own highlights.

use std::collections::HashMap;

use anyhow::Result;
use aspectnews_pipeline::Inputs;
use aspectnews_schemas::{EvalHighlights, EvalMatch};
use aspectnews_text::oracle::greedy_rouge;

use super::System;
use crate::predict::{Case, Predict, Ranker, Ranking, each_case};

const ABOUT: &str =
    "The sentences that best match the article's own highlights, whatever the aspect.";

pub(super) const SYSTEM: System = System {
    takes_keywords: false,
    needs_main_set: true,
    ..System::new("stdref", ABOUT, |task| {
        let step = task.ranked_by("highlights", load).reads::<EvalMatch>(task.matches);
        step.reads::<EvalHighlights>(task.highlights)
    })
};

/// It selects only while ROUGE rises, so it may select fewer sentences than other systems.
fn load(_: &Predict, inputs: &Inputs) -> Result<Ranker> {
    let highlights = find(inputs)?;
    Ok(each_case(move |step, Case { article, .. }| {
        Ok(highlights.get(&(article.dataset.clone(), article.article_id.clone())).map(|text| {
            let picks = greedy_rouge(&article.sentences, text, step.sentences);
            let picks = picks.iter().map(|pick| pick.position).collect();
            Ranking::of_picks(picks, article.sentences.len())
        }))
    }))
}

/// The highlights of each evaluation article, by data set and id. The first article that holds it
/// whole is its source. Failing that, supplied highlights come before those of a partial match,
/// which may be another version of the story.
fn find(inputs: &Inputs) -> Result<HashMap<(String, String), String>> {
    let mut matches = inputs.all::<EvalMatch>()?;
    matches.retain(|found| !found.highlights.trim().is_empty());
    matches.sort_by(|a, b| b.share.total_cmp(&a.share));
    let (whole, partial): (Vec<_>, Vec<_>) = matches.into_iter().partition(|found| found.whole);
    let entry = |found: EvalMatch| ((found.dataset, found.eval_article_id), found.highlights);
    let supplied = inputs
        .all::<EvalHighlights>()?
        .into_iter()
        .map(|row| ((row.dataset, row.article_id), row.highlights));
    // Of several entries for an article, the map keeps the last.
    Ok(whole
        .into_iter()
        .map(entry)
        .chain(supplied)
        .chain(partial.into_iter().map(entry))
        .rev()
        .collect())
}
