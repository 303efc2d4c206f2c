//! What the report says about how the run was set up. It is the step's parameters, so it holds no
//! path and nothing that the report does not show.

use std::collections::BTreeMap;

use aspectnews_model::Design;
use serde::Serialize;

use crate::Profile;
use crate::datasets::MAIN;
use crate::profile::{Benchmark, CNN_DAILYMAIL, DEMO, Limit, OracleMethod};
use crate::systems::{AOSUMM, AOSUMM_TRAINING};

#[derive(Serialize)]
pub(crate) struct Setting {
    /// The rated evaluation set.
    pub dataset: String,
    /// The systems that were asked for, by their names in the tables.
    pub systems: Vec<String>,
    pub outside: Vec<String>,
    pub ablations: BTreeMap<String, Ablation>,
    pub benchmarks: Vec<Benchmark>,
    pub keywords: BTreeMap<String, Vec<String>>,
    /// By aspect.
    pub descriptions: BTreeMap<String, String>,
    pub sentences: usize,
    pub resamples: usize,
    pub corpus: &'static str,
    pub max_sentences: Limit,
    pub ranking_model: String,
    pub plus_model: String,
    pub qa_model: String,
    pub bart_model: String,
    /// `None` where no system is fine-tuned.
    pub training: Option<Training>,
    /// Whether the step reads `sections`, `retrieval` and `genre_metrics`.
    pub has_sections: bool,
    pub has_retrieval: bool,
    pub has_genres: bool,
    /// Systems and data sets that could not be had, each with the reason.
    pub not_run: Vec<(String, String)>,
}

#[derive(Serialize)]
pub(crate) struct Ablation {
    /// The system that it changes.
    pub baseline: String,
    pub changes: String,
    pub max_articles: Limit,
}

#[derive(Serialize)]
pub(crate) struct Training {
    pub model: String,
    pub design: Design,
    pub max_articles: Limit,
    pub head_layers: usize,
    pub epochs: Limit,
    pub updates: Limit,
    pub seeds: u64,
    pub intensity: f64,
    pub mixed: bool,
    pub oracle: OracleMethod,
    pub oracle_model: String,
}

impl Setting {
    /// The setting of a report that reads no optional table.
    pub fn new(profile: &Profile, dataset: String, not_run: Vec<(String, String)>) -> Self {
        let systems: Vec<_> = profile.systems.iter().map(|system| system.label(profile)).collect();
        let ablations = profile.trained().into_iter().filter_map(|(system, ablated)| {
            let name = system.to_string();
            let mut table = profile.ablations.get(&name)?.clone();
            table.remove("baseline");
            let ablation = Ablation {
                baseline: profile.baseline(&name).to_owned(),
                changes: changes("", &table),
                max_articles: ablated.samples.max_articles,
            };
            Some((name, ablation))
        });
        Self {
            dataset,
            outside: profile.outside.keys().cloned().collect(),
            ablations: ablations.collect(),
            systems,
            benchmarks: profile.benchmarks.clone(),
            keywords: (MAIN.keywords)(profile),
            descriptions: (profile.aspects.iter())
                .map(|(name, it)| (name.clone(), it.description.clone()))
                .collect(),
            sentences: profile.predict.sentences,
            resamples: profile.evaluate.resamples,
            corpus: match profile.ingest.corpus.as_str() {
                CNN_DAILYMAIL => "CNN/DM",
                DEMO => "the demo's corpus",
                _ => "your corpus",
            },
            max_sentences: profile.filter.max_sentences,
            ranking_model: short(&profile.filter.model),
            plus_model: short(&profile.plus.model),
            qa_model: short(&profile.qa.model),
            bart_model: short(&profile.ctrlsum.model),
            training: None,
            has_sections: false,
            has_retrieval: false,
            has_genres: false,
            not_run,
        }
    }

    /// The system that an ablation of the run is compared with.
    pub fn baseline(&self, system: &str) -> &str {
        self.ablations.get(system).map_or(AOSUMM, |ablation| &ablation.baseline)
    }
}

impl Training {
    pub fn new(profile: &Profile) -> Self {
        Self {
            model: short(&profile.train.model),
            design: AOSUMM_TRAINING.design(profile),
            max_articles: profile.samples.max_articles,
            head_layers: profile.train.head.layers,
            epochs: profile.train.epochs,
            updates: profile.train.updates,
            seeds: profile.train.seeds,
            intensity: profile.samples.intensity,
            mixed: profile.train.mixed,
            oracle: profile.oracle.method,
            oracle_model: short(&profile.oracle.model),
        }
    }

    pub fn oracle(&self) -> String {
        match self.oracle {
            OracleMethod::Rouge => "ROUGE".to_owned(),
            OracleMethod::Bertscore => format!("BERTScore with {}", self.oracle_model),
            OracleMethod::Shares => format!("shares of BERTScore with {}", self.oracle_model),
            OracleMethod::BertscoreGreedy => format!("greedy BERTScore with {}", self.oracle_model),
        }
    }

    /// Whether `aosumm` is the variant that the paper's ablations depart from.
    pub fn has_the_papers_recipe(&self) -> bool {
        self.intensity == 1.0
            && self.mixed
            && matches!(self.oracle, OracleMethod::Bertscore | OracleMethod::BertscoreGreedy)
    }
}

/// A model's name without its owner or folder.
fn short(model: &str) -> String {
    model.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
}

/// `samples.intensity = 2.0, train.mixed = false`
fn changes(prefix: &str, table: &toml::Table) -> String {
    let change = |(key, value): (&String, &toml::Value)| match value {
        toml::Value::Table(inner) => changes(&format!("{prefix}{key}."), inner),
        toml::Value::String(text) => format!("{prefix}{key} = {}", short(text)),
        other => format!("{prefix}{key} = {other}"),
    };
    table.iter().map(change).collect::<Vec<_>>().join(", ")
}
