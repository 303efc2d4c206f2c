//! Two runs side by side: the settings that differ, and each metric's difference.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Result, ensure};
use aspectnews_pipeline::Run;
use aspectnews_schemas::Score;
use serde::Serialize;
use serde_json::Value;

use crate::Settings;
use crate::evaluate::metrics::Panel;

#[derive(Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub settings: Vec<SettingChange>,
    pub metrics: Vec<MetricChange>,
}

#[derive(Serialize)]
#[non_exhaustive]
pub struct SettingChange {
    pub key: String,
    pub first: Value,
    pub second: Value,
}

/// A metric on the articles that both runs scored.
#[derive(Serialize)]
#[non_exhaustive]
pub struct MetricChange {
    pub dataset: String,
    pub subset: String,
    pub system: String,
    pub aspect: String,
    pub metric: String,
    pub first: f64,
    pub second: f64,
    /// The second less the first, with its paired 95% bootstrap interval.
    pub difference: f64,
    pub ci_low: f64,
    pub ci_high: f64,
}

pub fn compare(first: &Run, second: &Run) -> Result<Comparison> {
    let settings = [Settings::of(first)?, Settings::of(second)?];
    let mut scores = [scores(first)?, scores(second)?];
    let case = |score: &Score| {
        [&score.dataset, &score.system, &score.article_id, &score.aspect].map(String::clone)
    };
    let [in_first, in_second] =
        scores.each_ref().map(|scores| scores.iter().map(case).collect::<HashSet<_>>());
    for scores in &mut scores {
        scores.retain(|score| in_first.contains(&case(score)) && in_second.contains(&case(score)));
    }
    let mut metrics = Vec::new();
    for panel in
        Panel::all(&scores[0], settings[0].profile.evaluate.resamples, settings[0].profile.seed)
    {
        let [before, after] = scores.each_ref().map(|scores| panel.statistics(scores));
        for (name, before) in before {
            let Some(after) = after.get(&name) else { continue };
            let (difference, interval) = panel.measure(&after.minus(&before));
            metrics.push(MetricChange {
                dataset: panel.dataset.clone(),
                subset: panel.subset.name().to_owned(),
                system: name.system,
                aspect: name.aspect,
                metric: name.metric.name().to_owned(),
                first: panel.estimate(&before),
                second: panel.estimate(after),
                difference,
                ci_low: interval.low,
                ci_high: interval.high,
            });
        }
    }
    Ok(Comparison { settings: changes(&settings), metrics })
}

fn scores(run: &Run) -> Result<Vec<Score>> {
    let scores = run.rows::<Score>()?;
    ensure!(
        !scores.is_empty(),
        "the run {0} has not been evaluated\n  finish it with: aspectnews run --name {0}",
        run.name()
    );
    Ok(scores)
}

fn changes(settings: &[Settings; 2]) -> Vec<SettingChange> {
    let [mut first, mut second] = settings.each_ref().map(|settings| {
        let mut keys =
            BTreeMap::from([("precision".to_owned(), serde_json::json!(settings.inference()))]);
        flatten("", serde_json::json!(settings.profile), &mut keys);
        keys
    });
    // The same name for other content is a change too; another name already shows above.
    for (source, digest) in &settings[0].digests {
        if let Some(other) = settings[1].digests.get(source) {
            first.insert(
                format!("digest of {source}"),
                digest.chars().take(12).collect::<String>().into(),
            );
            second.insert(
                format!("digest of {source}"),
                other.chars().take(12).collect::<String>().into(),
            );
        }
    }
    let keys: BTreeSet<_> = first.keys().chain(second.keys()).cloned().collect();
    let change = |key: String| SettingChange {
        first: first.remove(&key).unwrap_or_default(),
        second: second.remove(&key).unwrap_or_default(),
        key,
    };
    keys.into_iter().map(change).filter(|change| change.first != change.second).collect()
}

fn flatten(prefix: &str, value: Value, keys: &mut BTreeMap<String, Value>) {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .for_each(|(key, value)| flatten(&format!("{prefix}.{key}"), value, keys)),
        value => drop(keys.insert(prefix[1..].to_owned(), value)),
    }
}
