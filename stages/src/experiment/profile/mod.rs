//! An experiment's settings. `profiles/cpu.toml` explains each key.

mod ablation;
mod check;
mod limit;
mod load;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use aspectnews_model::{HeadShape, Layout, Pooling, Search};
use aspectnews_summarize::BlendWeights;
use serde::{Deserialize, Serialize};

pub use limit::Limit;
pub use load::{run_name, template};

use crate::SystemName;

/// Declares a section of the profile. Later versions may add keys to any.
macro_rules! sections {
    ($(pub struct $name:ident $fields:tt)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name $fields
    )*};
}

sections! {
    pub struct Profile {
        pub seed: u64,
        pub systems: Vec<SystemName>,
        pub benchmarks: Vec<Benchmark>,
        pub ingest: Ingest,
        pub filter: Filter,
        pub keywords: Keywords,
        pub samples: Samples,
        pub oracle: Oracle,
        pub train: Train,
        pub plus: Plus,
        pub predict: Predict,
        pub evaluate: Evaluate,
        pub domains: BTreeMap<String, Domain>,
        pub aspects: BTreeMap<String, Aspect>,
        pub qa: Qa,
        pub ctrlsum: Ctrlsum,
        pub space: Space,
        pub aclsum: Aclsum,
        pub corpus_test: CorpusTest,
        /// The settings that each ablation changes.
        pub ablations: BTreeMap<String, toml::Table>,
        /// Each outside system's file of selections or summaries.
        pub outside: BTreeMap<String, String>,
    }

    pub struct Ingest {
        pub corpus: String,
        pub text_column: String,
        pub summary_column: String,
        pub id_column: String,
        pub evaluation: String,
        pub written: String,
        pub tuning_articles: usize,
        pub shard_articles: usize,
        pub corpus_url: String,
        pub evaluation_url: String,
        pub url_lists_url: String,
        pub space_url: String,
        pub aclsum_url: String,
    }

    pub struct Filter {
        pub min_sentence_words: usize,
        pub min_sentences: usize,
        pub max_sentences: Limit,
        pub max_train_articles: Limit,
        pub max_ranked_articles: Limit,
        pub model: String,
    }

    pub struct Keywords {
        pub count: usize,
        pub min_characters: usize,
    }

    pub struct Samples {
        pub intensity: f64,
        pub max_articles: Limit,
        /// `aosumm-plus` has no use for the samples with keywords.
        #[serde(skip)]
        pub(crate) generic_only: bool,
    }

    pub struct Oracle {
        pub method: OracleMethod,
        pub model: String,
        pub layer: usize,
        pub sentences: usize,
        pub max_sentences: Limit,
    }

    pub struct Train {
        pub model: String,
        #[serde(default)]
        pub layout: Layout,
        #[serde(default)]
        pub pooling: Pooling,
        #[serde(default)]
        pub guidance: f64,
        pub head: HeadShape,
        pub mixed: bool,
        pub dropout: f64,
        pub freeze_word_embeddings: bool,
        pub batch_samples: Limit,
        pub batch_tokens: Limit,
        #[serde(default)]
        pub batch_by_article: bool,
        pub accumulate: usize,
        pub epochs: Limit,
        pub updates: Limit,
        pub schedule: Schedule,
        pub learning_rate: f64,
        #[serde(default = "one")]
        pub head_rate_factor: f64,
        pub warmup_updates: u64,
        pub checkpoint_updates: u64,
        pub seeds: u64,
    }

    pub struct Plus {
        pub model: String,
        pub max_articles: Limit,
        pub max_sentences: Limit,
        pub oracle_model: String,
        pub oracle_layer: usize,
        pub updates: u64,
        pub learning_rate: f64,
        pub weights: BlendWeights,
    }

    pub struct Predict {
        pub sentences: usize,
    }

    pub struct Evaluate {
        pub resamples: usize,
    }

    pub struct Domain {
        pub exemplar: String,
    }

    pub struct Aspect {
        pub keywords: Vec<String>,
        /// What the report says that it is.
        #[serde(default)]
        pub description: String,
    }

    pub struct Qa {
        pub model: String,
    }

    pub struct Ctrlsum {
        pub model: String,
        #[serde(default = "ctrlsum_checkpoint")]
        pub checkpoint: String,
        pub separator: String,
        pub search: Search,
    }

    pub struct Space {
        pub systems: Vec<SystemName>,
        pub max_hotels: Limit,
        pub keywords: BTreeMap<String, Vec<String>>,
    }

    pub struct Aclsum {
        pub systems: Vec<SystemName>,
        pub keywords: BTreeMap<String, Vec<String>>,
    }

    pub struct CorpusTest {
        pub systems: Vec<SystemName>,
        pub max_articles: Limit,
    }
}

fn one() -> f64 {
    1.0
}

/// What a run measures besides the rated evaluation set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Benchmark {
    Space,
    CorpusTest,
    Retrieval,
    Aclsum,
    Adaptation,
    Genres,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum OracleMethod {
    Bertscore,
    BertscoreGreedy,
    Rouge,
    Shares,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Schedule {
    Linear,
    Noam,
}

fn ctrlsum_checkpoint() -> String {
    "hyunwoongko/ctrlsum-cnndm".to_owned()
}

/// The values of `ingest.corpus` and `ingest.evaluation` that are not paths.
pub(crate) const CNN_DAILYMAIL: &str = "cnn_dailymail";
pub(crate) const ASPECTNEWS: &str = "aspectnews";
pub(crate) const DEMO: &str = "demo";
