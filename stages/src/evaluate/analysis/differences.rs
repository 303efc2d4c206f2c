//! A paired bootstrap test of the difference between each two systems.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_schemas::{Difference, Score};
use rayon::prelude::*;
use serde::Serialize;

use super::Resampling;
use crate::evaluate::metrics::{MEAN, Name, Panel};
use crate::shared::names::MetricName::{self, *};

const METRICS: [MetricName; 6] = [F1, Precision, Overlap, Gain, RougeL, QtRougeL];

#[derive(Serialize)]
pub(crate) struct CompareSystems {
    #[serde(flatten)]
    pub resampling: Resampling,
    /// The systems that others are compared with on each aspect, and not only on the mean. Doing so
    /// for every pair would double the time.
    pub baselines: BTreeSet<String>,
}

impl Global for CompareSystems {
    const VERSION: u32 = 1;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let scores = inputs.all::<Score>()?;
        for panel in Panel::all(&scores, self.resampling.resamples, self.resampling.seed) {
            let mut systems: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for score in scores.iter().filter(|score| score.dataset == panel.dataset) {
                systems.entry(&score.system).or_default().push(score);
            }
            let systems: Vec<_> = systems.into_values().collect();
            let pairs: Vec<_> = (0..systems.len())
                .flat_map(|first| (first + 1..systems.len()).map(move |second| [first, second]))
                .collect();
            let tests: Vec<_> = pairs
                .par_iter()
                .map(|pair| {
                    compare(&panel, pair.map(|index| systems[index].as_slice()), &self.baselines)
                })
                .collect();
            output.write(tests.into_iter().flatten().flat_map(|row| [mirrored(&row), row]))?;
        }
        Ok(())
    }
}

fn compare(panel: &Panel, pair: [&[&Score]; 2], baselines: &BTreeSet<String>) -> Vec<Difference> {
    fn case(score: &Score) -> [&str; 3] {
        [&score.article_id, &score.aspect, &score.keyword_aspect]
    }
    let [system, baseline] = pair.map(|scores| &scores[0].system);
    // A system that left articles out would otherwise be compared on other articles, or other aspects.
    let cases = pair.map(|scores| scores.iter().map(|score| case(score)).collect::<HashSet<_>>());
    let [ours, theirs] = pair.map(|scores| {
        let shared =
            scores.iter().filter(|score| cases.iter().all(|own| own.contains(&case(score))));
        panel.statistics(&shared.map(|score| (*score).clone()).collect::<Vec<_>>())
    });
    let each_aspect = baselines.contains(system) || baselines.contains(baseline);
    let wanted =
        |name: &Name| METRICS.contains(&name.metric) && (each_aspect || name.aspect == MEAN);
    let mut rows = Vec::new();
    for (name, ours) in ours.into_iter().filter(|(name, _)| wanted(name)) {
        let name = Name { system: baseline.clone(), ..name };
        let Some(theirs) = theirs.get(&name) else { continue };
        let statistic = ours.minus(theirs);
        let (difference, interval) = panel.measure(&statistic);
        rows.push(Difference {
            dataset: panel.dataset.clone(),
            subset: panel.subset.name().to_owned(),
            system: system.clone(),
            baseline: name.system,
            aspect: name.aspect,
            metric: name.metric.name().to_owned(),
            difference,
            ci_low: interval.low,
            ci_high: interval.high,
            p_value: panel.p_value(&statistic),
            articles: statistic.articles(),
        });
    }
    rows
}

fn mirrored(row: &Difference) -> Difference {
    // Subtracted from 0, since negating 0 would print as -0.
    Difference {
        system: row.baseline.clone(),
        baseline: row.system.clone(),
        difference: 0.0 - row.difference,
        ci_low: 0.0 - row.ci_high,
        ci_high: 0.0 - row.ci_low,
        ..row.clone()
    }
}
