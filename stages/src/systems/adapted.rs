//! `aosumm-plus` with a few labels: it learns from the `tuning` articles, and is scored on the rest.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use aspectnews_pipeline::Inputs;
use aspectnews_summarize::{Aspect, Blend, Labelled};
use rayon::prelude::*;
use serde_json::json;

use super::System;
use crate::predict::{NotRun, Predict, Ranker};
use crate::shared::names::Subset;

const ABOUT: &str = "aosumm-plus, fitted to each aspect's votes on the tuning articles.";

pub(super) const SYSTEM: System = System {
    learns_from: Some(Subset::Tuning),
    note: Some("with labels"),
    ..System::new("adapted", ABOUT, |task| task.ranked_by(json!({ "adapted": task.compute }), load))
};

/// Every aspect is adapted or none, since a mean over some could not be compared with another system's.
fn load(step: &Predict, inputs: &Inputs) -> Result<Ranker> {
    let blend = Blend::load(step.trained_model(inputs)?, &step.compute.backend()?)?;
    let articles = step.gold.articles(inputs)?;
    let (tuning, test): (Vec<_>, Vec<_>) =
        articles.iter().partition(|article| article.subset == Subset::Tuning);
    let aspects: BTreeSet<_> = test.iter().flat_map(|article| article.aspects()).collect();
    if aspects.is_empty() {
        return Err(NotRun("there is no rated test article to score it on".to_owned()).into());
    }
    let mut by_aspect = BTreeMap::new();
    for name in aspects {
        let rated = tuning.iter().filter_map(|article| {
            Some(Labelled { sentences: &article.sentences, ratings: article.ratings.get(name)? })
        });
        let documents: Vec<_> = rated.collect();
        let aspect = Aspect { name: name.clone(), keywords: step.keywords(name)?.to_vec() };
        if let Err(problem) = Blend::check_labels(&aspect, &documents) {
            return Err(NotRun(format!("on the tuning articles, {problem}")).into());
        }
        by_aspect.insert(name.clone(), blend.adapt(&aspect, &documents)?.blend);
    }
    Ok(Box::new(move |step, cases| {
        (cases.par_chunks(1))
            .map(|case| Ok(step.by_scorer(&by_aspect[case[0].aspect], case)?.remove(0)))
            .collect()
    }))
}
