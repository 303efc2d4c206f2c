//! What a system is given to make its `predict` step from.

use std::collections::BTreeMap;

use anyhow::Result;
use aspectnews_pipeline::{Inputs, Map, Step, StepId};
use aspectnews_summarize::{Model, Settings, Summarizer};
use serde_json::{Value, json};

use super::{Predict, Ranker};
use crate::Profile;
use crate::datasets::DataSet;
use crate::shared::encoder::{Compute, Encoder};
use crate::shared::names::Stage;
use crate::systems::System;

/// One system, with one seed, on one evaluation set.
pub(crate) struct Task<'a> {
    pub step_name: String,
    pub system: &'static System,
    /// The system's name in the tables.
    pub label: String,
    pub seed: Option<u64>,
    pub profile: &'a Profile,
    pub compute: Compute,
    pub dataset: &'static DataSet,
    /// By aspect.
    pub keywords: &'a BTreeMap<String, Vec<String>>,
    /// The steps that write the set's articles, `eval_matches` and `eval_highlights`.
    pub articles: &'a StepId,
    pub matches: &'a StepId,
    pub highlights: &'a StepId,
}

impl Task<'_> {
    pub fn encoder(&self, name: &str) -> Encoder {
        Encoder { name: name.to_owned(), compute: self.compute }
    }

    /// A step in which `map` reads the set.
    pub fn step(&self, map: impl Map) -> Step {
        self.dataset.gold.read_by(Stage::Predict.map(&self.step_name, map), self.articles)
    }

    /// `method` goes in the step's key, so it must hold every setting that `load` uses.
    pub fn ranked_by(
        &self,
        method: impl Into<Value>,
        load: impl Fn(&Predict, &Inputs) -> Result<Ranker> + Send + Sync + 'static,
    ) -> Step {
        self.step(Predict {
            system: self.label.clone(),
            method: method.into(),
            seed: self.seed,
            gold: self.dataset.gold,
            sentences: self.profile.predict.sentences,
            block_trigrams: self.dataset.block_trigrams,
            keywords: self.system.takes_keywords.then(|| self.keywords.clone()),
            load: Box::new(load),
            compute: self.compute,
            left_out: self.system.learns_from,
        })
    }

    /// Ranks with a scorer that `summarize` can load too.
    pub fn scored_by(
        &self,
        method: impl Into<Value>,
        model: fn(&Predict, &Inputs) -> Result<Model>,
    ) -> Step {
        self.ranked_by(method, move |step, inputs| {
            let settings = Settings { backend: step.compute.backend()?, ..Settings::default() };
            let scorer = Summarizer::load(model(step, inputs)?, settings)?.scorer();
            Ok(Box::new(move |step, cases| step.by_scorer(&*scorer, cases)))
        })
    }

    pub fn scored_by_trained_model(&self) -> Step {
        let method = json!({ "trained": self.compute });
        self.scored_by(method, |step, inputs| Ok(Model::Trained(step.trained_model(inputs)?)))
    }
}
