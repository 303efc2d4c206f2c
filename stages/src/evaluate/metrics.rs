//! From `scores` to figures with bootstrap intervals.
//!
//! Every figure is a weighted sum of ratios of sums over articles. Pooled F1, a mean, a mean of
//! aspects and a difference between runs all have that form, so one bootstrap serves them all, and
//! an interval of a difference is paired.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aspectnews_schemas::Score;
use aspectnews_text::stats::{Bootstrap, Interval};

use crate::shared::names::MetricName::{self, *};
use crate::shared::names::Subset;
use crate::systems::System;

pub(crate) const MEAN: &str = "mean";

/// The articles of one subset of a data set. They are resampled within each domain.
pub(crate) struct Panel {
    pub dataset: String,
    pub subset: Subset,
    /// Each article's domain and its place there.
    places: HashMap<String, (usize, usize)>,
    sizes: Vec<usize>,
    bootstrap: Bootstrap,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Name {
    pub system: String,
    pub aspect: String,
    pub metric: MetricName,
}

#[derive(Clone, Default)]
pub(crate) struct Statistic(Vec<Ratio>);

#[derive(Clone)]
struct Ratio {
    weight: f64,
    /// Each article's numerator and denominator, by domain; empty for a domain that has no part.
    parts: Vec<Vec<[f64; 2]>>,
}

impl Panel {
    /// A panel for each data set and subset that has articles in `scores`.
    pub fn all(scores: &[Score], resamples: usize, seed: u64) -> Vec<Self> {
        let datasets: BTreeSet<_> = scores.iter().map(|score| &score.dataset).collect();
        let mut panels = Vec::new();
        for (dataset, subset) in datasets.into_iter().flat_map(|dataset| {
            [Subset::All, Subset::Tuning, Subset::Test].map(|subset| (dataset, subset))
        }) {
            let mut domains: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
            for score in scores.iter().filter(|score| {
                score.dataset == *dataset && (subset == Subset::All || score.subset == subset)
            }) {
                domains.entry(&score.domain).or_default().insert(&score.article_id);
            }
            let sizes: Vec<_> = domains.values().map(BTreeSet::len).collect();
            let places = (domains.values().enumerate())
                .flat_map(|(domain, ids)| {
                    ids.iter().enumerate().map(move |(place, id)| ((*id).clone(), (domain, place)))
                })
                .collect();
            if !sizes.is_empty() {
                panels.push(Self {
                    dataset: dataset.clone(),
                    subset,
                    places,
                    bootstrap: Bootstrap::new(&sizes, resamples, seed),
                    sizes,
                });
            }
        }
        panels
    }

    /// Every metric of every system, for each aspect and for their mean, averaged over seeds.
    pub fn statistics(&self, scores: &[Score]) -> BTreeMap<Name, Statistic> {
        let mut cases: BTreeMap<_, Vec<&Score>> = BTreeMap::new();
        for score in scores.iter().filter(|score| {
            // A system that learned from one subset has no figure on `all`.
            let has_learned =
                || System::named(&score.system).is_some_and(|it| it.learns_from.is_some());
            let is_scored = self.subset != Subset::All || !has_learned();
            is_scored
                && score.dataset == self.dataset
                && self.places.contains_key(&score.article_id)
        }) {
            cases.entry((&score.system, &score.aspect, score.seed)).or_default().push(score);
        }
        let by_seed = cases.into_iter().flat_map(|((system, aspect, _), scores)| {
            let named = |(metric, statistic)| {
                (Name { system: system.clone(), aspect: aspect.clone(), metric }, statistic)
            };
            self.metrics(&scores).into_iter().map(named).collect::<Vec<_>>()
        });
        let mut statistics = means(by_seed);
        let by_aspect = statistics.iter().map(|(name, statistic)| {
            (Name { aspect: MEAN.to_owned(), ..name.clone() }, statistic.clone())
        });
        statistics.extend(means(by_aspect));
        statistics
    }

    /// `scores` are those of one system, seed and aspect.
    fn metrics(&self, scores: &[&Score]) -> Vec<(MetricName, Statistic)> {
        let (own, other): (Vec<_>, Vec<_>) =
            scores.iter().copied().partition(|score| score.keyword_aspect == score.aspect);
        let f1 = |score: &Score| {
            Some([200.0 * f64::from(score.correct?), f64::from(score.predicted? + score.gold?)])
        };
        let precision =
            |score: &Score| Some([100.0 * f64::from(score.correct?), f64::from(score.predicted?)]);
        let mean = |scores: &[&Score], value: fn(&Score) -> Option<f64>| {
            self.ratio(scores, |score| Some([value(score)?, 1.0]))
        };
        // The other keywords' figures are on the articles that have both.
        let other = on_articles_of(&other, &own);
        let paired_f1 = self.ratio(&on_articles_of(&own, &other), f1);
        let metrics = [
            (F1, self.ratio(&own, f1)),
            (Precision, self.ratio(&own, precision)),
            (Rouge1, mean(&own, |score| Some(score.rouge1))),
            (Rouge2, mean(&own, |score| Some(score.rouge2))),
            (RougeL, mean(&own, |score| Some(score.rouge_l))),
            (QtRouge1, mean(&own, |score| score.qt_rouge1)),
            (QtRouge2, mean(&own, |score| score.qt_rouge2)),
            (QtRougeL, mean(&own, |score| score.qt_rouge_l)),
            (OtherF1, self.ratio(&other, f1)),
            (OtherRouge1, mean(&other, |score| Some(score.rouge1))),
            (OtherRouge2, mean(&other, |score| Some(score.rouge2))),
            (OtherRougeL, mean(&other, |score| Some(score.rouge_l))),
            (Overlap, mean(&other, |score| score.overlap)),
            (ExactMatch, mean(&other, |score| Some(100.0 * score.overlap?.floor()))),
            (Gain, paired_f1.zip(self.ratio(&other, f1)).map(|(own, other)| own.minus(&other))),
        ];
        metrics.into_iter().filter_map(|(name, statistic)| Some((name, statistic?))).collect()
    }

    /// `None` where no score has a part.
    fn ratio(
        &self,
        scores: &[&Score],
        part: impl Fn(&Score) -> Option<[f64; 2]>,
    ) -> Option<Statistic> {
        let mut parts = vec![Vec::new(); self.sizes.len()];
        for score in scores {
            let Some([more_top, more_bottom]) = part(score) else { continue };
            let (domain, place) = self.places[&score.article_id];
            parts[domain].resize(self.sizes[domain], [0.0; 2]);
            let [top, bottom] = parts[domain][place];
            parts[domain][place] = [top + more_top, bottom + more_bottom];
        }
        parts
            .iter()
            .any(|parts| !parts.is_empty())
            .then(|| Statistic(vec![Ratio { weight: 1.0, parts }]))
    }

    /// How likely a difference this far from 0 is by chance, on either side.
    pub fn p_value(&self, difference: &Statistic) -> f64 {
        self.bootstrap.p_value(|draws| difference.value(draws))
    }

    pub fn estimate(&self, statistic: &Statistic) -> f64 {
        self.bootstrap.estimate(|draws| statistic.value(draws))
    }

    /// The figure and its 95% interval.
    pub fn measure(&self, statistic: &Statistic) -> (f64, Interval) {
        (self.estimate(statistic), self.bootstrap.interval(|draws| statistic.value(draws)))
    }
}

fn on_articles_of<'a>(these: &[&'a Score], those: &[&Score]) -> Vec<&'a Score> {
    let ids: BTreeSet<_> = those.iter().map(|score| &score.article_id).collect();
    these.iter().copied().filter(|score| ids.contains(&score.article_id)).collect()
}

fn means(statistics: impl Iterator<Item = (Name, Statistic)>) -> BTreeMap<Name, Statistic> {
    let mut groups: BTreeMap<Name, Vec<Statistic>> = BTreeMap::new();
    for (name, statistic) in statistics {
        groups.entry(name).or_default().push(statistic);
    }
    let mean = |group: Vec<Statistic>| {
        Statistic(
            group.iter().flat_map(|statistic| statistic.scaled(1.0 / group.len() as f64)).collect(),
        )
    };
    groups.into_iter().map(|(name, group)| (name, mean(group))).collect()
}

impl Statistic {
    pub fn minus(&self, other: &Self) -> Self {
        Self(self.scaled(1.0).chain(other.scaled(-1.0)).collect())
    }

    /// How many articles have a part in it.
    pub fn articles(&self) -> u32 {
        let mut articles = BTreeSet::new();
        for (domain, parts) in self.0.iter().flat_map(|ratio| ratio.parts.iter().enumerate()) {
            articles.extend(
                parts
                    .iter()
                    .enumerate()
                    .filter(|(_, [_, bottom])| *bottom > 0.0)
                    .map(|(place, _)| (domain, place)),
            );
        }
        articles.len() as u32
    }

    fn scaled(&self, factor: f64) -> impl Iterator<Item = Ratio> {
        self.0
            .iter()
            .map(move |ratio| Ratio { weight: ratio.weight * factor, parts: ratio.parts.clone() })
    }

    fn value(&self, draws: &[Vec<u32>]) -> f64 {
        let value: f64 = self.0.iter().map(|ratio| ratio.weight * ratio.value(draws)).sum();
        // Equal terms must cancel to 0, not to a rounding error that an interval would then exclude 0 by.
        if value.abs() < 1e-9 { 0.0 } else { value }
    }
}

impl Ratio {
    fn value(&self, draws: &[Vec<u32>]) -> f64 {
        let sum = |parts: &mut dyn Iterator<Item = &[f64; 2]>| {
            parts.fold([0.0; 2], |[a, b], [top, bottom]| [a + top, b + bottom])
        };
        let (mut top, mut bottom) = (0.0, 0.0);
        for (parts, draws) in self.parts.iter().zip(draws).filter(|(parts, _)| !parts.is_empty()) {
            for draw in draws {
                top += parts[*draw as usize][0];
                bottom += parts[*draw as usize][1];
            }
        }
        // A system that covers few articles may have none in a resample, which then says nothing new.
        if bottom == 0.0 {
            [top, bottom] = sum(&mut self.parts.iter().flatten());
        }
        top / bottom
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(
        article: &str,
        aspect: &str,
        keyword_aspect: &str,
        [correct, predicted, gold]: [u32; 3],
        overlap: f64,
    ) -> Score {
        let text = str::to_owned;
        Score {
            dataset: text("d"),
            system: text("s"),
            seed: None,
            domain: text("news"),
            article_id: text(article),
            subset: text("test"),
            aspect: text(aspect),
            keyword_aspect: text(keyword_aspect),
            correct: Some(correct),
            predicted: Some(predicted),
            gold: Some(gold),
            f1: None,
            rouge1: f64::from(correct),
            rouge2: 0.0,
            rouge_l: 0.0,
            overlap: Some(overlap),
            qt_rouge1: None,
            qt_rouge2: None,
            qt_rouge_l: None,
        }
    }

    #[test]
    fn metrics_sort_as_their_names_do() {
        assert!(MetricName::NAMES.is_sorted());
    }

    #[test]
    fn f1_is_pooled_and_the_mean_is_over_aspects() {
        let scores = [
            score("1", "x", "x", [1, 2, 2], 1.0),
            score("2", "x", "x", [8, 8, 8], 1.0),
            score("1", "x", "y", [0, 2, 2], 0.5),
            score("2", "x", "y", [4, 8, 8], 0.0),
            score("1", "y", "y", [1, 5, 5], 1.0),
        ];
        let panels = Panel::all(&scores, 200, 1);
        assert_eq!(
            panels.iter().map(|panel| panel.subset).collect::<Vec<_>>(),
            [Subset::All, Subset::Test]
        );
        let statistics = panels[0].statistics(&scores);
        let of = |aspect: &str, metric| {
            &statistics[&Name { system: "s".into(), aspect: aspect.into(), metric }]
        };
        let values = [
            ("x", F1),
            ("x", Gain),
            ("x", Overlap),
            ("x", Rouge1),
            ("x", OtherF1),
            ("x", ExactMatch),
            ("y", F1),
            (MEAN, F1),
        ];
        assert_eq!(
            values.map(|(aspect, metric)| panels[0].estimate(of(aspect, metric))),
            [90.0, 50.0, 0.25, 4.5, 40.0, 0.0, 20.0, 55.0]
        );
        let ends = |statistic: &Statistic| {
            let (_, interval) = panels[0].measure(statistic);
            (interval.low, interval.high)
        };
        assert_eq!(ends(of("x", F1)), (50.0, 100.0));
        assert_eq!((ends(of("y", F1)), of("y", F1).articles()), ((20.0, 20.0), 1));
        assert_eq!(ends(&of(MEAN, F1).minus(of(MEAN, F1))), (0.0, 0.0));
    }
}
