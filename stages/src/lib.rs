//! The stages of the ASPECTNEWS experiment (Ahuja et al. 2022). Tables in, tables out.
//!
//! Each stage is the module of its name. `systems` and `datasets` describe what is compared, and on
//! what, and `experiment` joins all three into steps. [`Experiment`] is the way in.

mod datasets;
mod evaluate;
mod experiment;
mod filter;
mod ingest;
mod keywords;
mod oracle;
mod predict;
mod report;
mod samples;
mod shared;
mod systems;
mod tools;
mod train;

pub use experiment::settings::{Choices, Settings};
pub use experiment::{
    Experiment, compare, fetch_model, join, model_folders, profile, report, trained_model,
};
pub use profile::Profile;
pub use systems::SystemName;
pub use tools::cache::{StoreCache, keep_vectors};
pub use tools::{adapt, functions, labelled, models, score, teacher};

/// The demo's corpus, as JSON Lines: fictional, model-written news stories.
pub const DEMO_ARTICLES: &str = include_str!("../demo/articles.jsonl");

/// The stages, in order.
pub const STAGES: [&str; 9] = shared::names::Stage::NAMES;

/// The user asked for something that does not exist or cannot be. The command exits with 2.
#[derive(Debug)]
pub struct Misuse(pub String);

impl std::fmt::Display for Misuse {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Misuse {}
