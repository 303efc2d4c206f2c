//! Measures of outcomes, with intervals from resampling the documents.

use aspectnews_text::retrieval::average_precision;
use aspectnews_text::stats::Bootstrap;
use rayon::prelude::*;
use serde::Serialize;

use super::{LabelledSet, Outcome, System};

/// The name of the mean over several sets.
pub const MEAN: &str = "mean";
const RESAMPLES: usize = 1000;
/// Confidences are put in this many equal bins.
const BINS: usize = 5;

/// All run from 0 to 100. The first three count only requests that have gold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
#[non_exhaustive]
pub enum Measure {
    Map,
    /// Among the best k sentences.
    Precision,
    Recall,
    /// Blank where the document is silent, and otherwise with a gold sentence as its best.
    CellsRight,
    /// The mean gap, by bins, between the confidence and how often the best sentence is gold.
    CalibrationError,
    /// How often the best sentence is gold, where the confidence is from 0.7 to 0.9.
    RightNear80,
}

impl Measure {
    const ALL: [Self; 6] = [
        Self::Map,
        Self::Precision,
        Self::Recall,
        Self::CellsRight,
        Self::CalibrationError,
        Self::RightNear80,
    ];
}

impl From<Measure> for &str {
    fn from(measure: Measure) -> Self {
        match measure {
            Measure::Map => "map",
            Measure::Precision => "precision",
            Measure::Recall => "recall",
            Measure::CellsRight => "cells_right",
            Measure::CalibrationError => "calibration_error",
            Measure::RightNear80 => "right_near_80",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figure {
    pub set: String,
    pub system: String,
    pub measure: Measure,
    /// How many requests it is taken over.
    pub requests: usize,
    #[serde(flatten)]
    pub estimate: Estimate,
    /// From the first system, on the same documents.
    pub difference: Option<Estimate>,
}

/// A value with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    pub value: f64,
    pub ci_low: f64,
    pub ci_high: f64,
}

/// One document's part in a measure: sums by bin, and how many requests they are over. All but the
/// calibration error use one bin.
#[derive(Clone, Copy, Default)]
struct Tally {
    sums: [f64; BINS],
    count: usize,
}

/// A request's bin and value, if it counts.
fn value(measure: Measure, outcome: &Outcome, gold: &[usize], k: usize) -> Option<(usize, f64)> {
    let Outcome { ranking, is_blank, confidence } = outcome;
    let is_right = ranking.first().is_some_and(|best| gold.contains(best));
    let found = ranking.iter().take(k).filter(|at| gold.contains(at)).count() as f64;
    let value = match measure {
        Measure::Map | Measure::Precision | Measure::Recall if gold.is_empty() => return None,
        Measure::Map => average_precision(ranking, gold),
        Measure::Precision => found / k as f64,
        Measure::Recall => found / gold.len() as f64,
        Measure::CellsRight => f64::from(if *is_blank { gold.is_empty() } else { is_right }),
        Measure::RightNear80 => {
            confidence.filter(|it| (0.7..=0.9).contains(it)).and(Some(is_right.into()))?
        }
        Measure::CalibrationError => {
            let bin = |confidence: f64| ((confidence * BINS as f64) as usize).min(BINS - 1);
            return confidence.map(|it| (bin(it), it - f64::from(is_right)));
        }
    };
    Some((0, value))
}

fn tallies(measure: Measure, set: &LabelledSet, outcomes: &[Outcome], k: usize) -> Vec<Tally> {
    let mut outcomes = outcomes.iter();
    let tallies = set.documents.iter().map(|document| {
        let mut tally = Tally::default();
        let own = document.requests.iter().zip(&mut outcomes);
        for (bin, value) in own.filter_map(|(it, outcome)| value(measure, outcome, &it.gold, k)) {
            tally.sums[bin] += value;
            tally.count += 1;
        }
        tally
    });
    tallies.collect()
}

/// The mean over the sets in which the drawn documents have any request that counts.
fn statistic(by_set: &[Vec<Tally>], draw: &[Vec<u32>]) -> f64 {
    let of_set = |(tallies, drawn): (&Vec<Tally>, &Vec<u32>)| {
        let mut total = Tally::default();
        for tally in drawn.iter().map(|at| &tallies[*at as usize]) {
            total.sums.iter_mut().zip(tally.sums).for_each(|(sum, value)| *sum += value);
            total.count += tally.count;
        }
        let sum: f64 = total.sums.iter().map(|sum| sum.abs()).sum();
        (total.count > 0).then(|| 100.0 * sum / total.count as f64)
    };
    let values: Vec<_> = by_set.iter().zip(draw).filter_map(of_set).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// Every measure of every system on each set, and on their mean if there are several. The first
/// system is the baseline.
pub fn figures(sets: &[LabelledSet], systems: &[System], k: usize) -> Vec<Figure> {
    let mut scopes: Vec<_> =
        (0..sets.len()).map(|at| (sets[at].name.as_str(), at..at + 1)).collect();
    scopes.extend((sets.len() > 1).then_some((MEAN, 0..sets.len())));
    let of_scope = |(name, range): (&str, std::ops::Range<usize>)| {
        let sizes: Vec<_> = sets[range.clone()].iter().map(|set| set.documents.len()).collect();
        let bootstrap = Bootstrap::new(&sizes, RESAMPLES, 1);
        let estimate = |statistic: &dyn Fn(&[Vec<u32>]) -> f64| {
            let value = Some(bootstrap.estimate(statistic)).filter(|value| !value.is_nan())?;
            let interval = bootstrap.interval(statistic);
            Some(Estimate { value, ci_low: interval.low, ci_high: interval.high })
        };
        let figure = |(system, measure): (usize, Measure)| {
            let [own, baseline] = [system, 0].map(|system| {
                Vec::from_iter(
                    range.clone().map(|at| tallies(measure, &sets[at], &systems[system].1[at], k)),
                )
            });
            let difference = |draw: &[Vec<u32>]| statistic(&own, draw) - statistic(&baseline, draw);
            Some(Figure {
                set: name.to_owned(),
                system: systems[system].0.clone(),
                measure,
                requests: own.iter().flatten().map(|tally| tally.count).sum(),
                estimate: estimate(&|draw| statistic(&own, draw))?,
                difference: (system > 0).then(|| estimate(&difference)).flatten(),
            })
        };
        let all =
            (0..systems.len()).flat_map(|system| Measure::ALL.map(|measure| (system, measure)));
        all.filter_map(figure).collect::<Vec<_>>()
    };
    scopes.into_par_iter().flat_map(of_scope).collect()
}
