//! `ingest`: the corpus and the evaluation sets, from their files to tables.

mod articles;
mod evaluation;
pub(crate) mod urls;

pub(crate) use articles::{CORPUS, IngestArticles, Raw};
pub(crate) use evaluation::{
    IngestEvaluation, Rated, Referenced, numbered, with_subsets, write_rated,
};

/// The one reason for dropping something here that is no fault of the file.
pub(crate) const ISOLATED: &str = "isolated annotation";
