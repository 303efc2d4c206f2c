//! The steps of `evaluate` that are not scores: the paper's analyses, and tests of differences.

mod annotations;
mod differences;
mod phrases;
mod retrieval;
mod tokens;

use aspectnews_text::stats::{Bootstrap, Interval};
use serde::Serialize;

pub(crate) use annotations::{ALL, DescribeAnnotations};
pub(crate) use differences::CompareSystems;
pub(crate) use phrases::CountPhrases;
pub(crate) use retrieval::{MeasureRetrieval, Search};

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Resampling {
    pub resamples: usize,
    pub seed: u64,
}

impl Resampling {
    /// A ratio of sums and its interval, from each article's numerator and denominator.
    fn ratio(self, parts: &[[f64; 2]]) -> (f64, Interval) {
        let ratio = |draws: &[Vec<u32>]| {
            let sum =
                |side: usize| draws[0].iter().map(|at| parts[*at as usize][side]).sum::<f64>();
            sum(0) / sum(1)
        };
        let bootstrap = Bootstrap::new(&[parts.len()], self.resamples, self.seed);
        (bootstrap.estimate(ratio), bootstrap.interval(ratio))
    }

    fn mean(self, values: impl Iterator<Item = f64>) -> (f64, Interval) {
        self.ratio(&values.map(|value| [value, 1.0]).collect::<Vec<_>>())
    }
}
