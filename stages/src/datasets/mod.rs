//! The data sets. Each has a file that says where it comes from, how it is read and scored, and
//! what the report shows of it.

mod aclsum;
pub(crate) mod aspectnews;
pub(crate) mod cnn_dailymail;
mod corpus_test;
pub(crate) mod rated;
pub(crate) mod space;
mod written;

use std::collections::BTreeMap;

use anyhow::Result;
use aspectnews_pipeline::Step;

pub(crate) use rated::MAIN;

use crate::experiment::estimate::Extent;
use crate::experiment::sources::{Found, Need};
use crate::profile::Benchmark;
use crate::report::{Results, Table};
use crate::shared::eval_set::Gold;
use crate::{Profile, SystemName};

/// The evaluation sets besides the main one, in the order of the report.
pub(crate) const FURTHER: &[&DataSet] =
    &[&written::SET, &space::SET, &aclsum::SET, &corpus_test::SET];

/// A set of documents that systems summarize and are scored on.
pub(crate) struct DataSet {
    /// Its name in the tables and in its steps. Empty for the main set, which the profile names.
    pub name: &'static str,
    /// What asks for it, by the same name. Without one, it runs whenever the profile names its file.
    pub benchmark: Option<Benchmark>,
    /// Its files; `None` for a set that is made from the corpus.
    pub source: fn(&Profile) -> Option<Need>,
    /// Makes the step that writes its articles, given the step's name and the source's files.
    pub ingest: fn(&str, &Profile, Found) -> Step,
    pub gold: Gold,
    /// Which of the run's systems summarize it; `None` for all that can.
    pub systems: fn(&Profile) -> Option<&[SystemName]>,
    /// By aspect.
    pub keywords: fn(&Profile) -> BTreeMap<String, Vec<String>>,
    /// Whether a summary skips a sentence that repeats three words of an earlier one.
    pub block_trigrams: bool,
    /// Where a summary's first words are also scored alone, how many.
    pub cut_words: Option<usize>,
    pub extent: fn(&Profile, &Found) -> Extent,
    pub tables: fn(&Results<'_>) -> Result<Vec<Table>>,
}

impl DataSet {
    pub fn is_main(&self) -> bool {
        self.name.is_empty()
    }

    pub fn is_asked_for(&self, profile: &Profile) -> bool {
        match self.benchmark {
            Some(benchmark) => profile.benchmarks.contains(&benchmark),
            None => (self.source)(profile).is_some(),
        }
    }
}
