//! The run's results as the report reads them, and the questions that every section asks of them.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use aspectnews_pipeline::{Inputs, StepTime};
use aspectnews_schemas::*;

use super::Setting;
use super::frame::{self, Figure, Frame, Published};
use super::page::counted;
use crate::datasets::DataSet;
use crate::evaluate::metrics::MEAN;
use crate::profile::{ASPECTNEWS, DEMO};
use crate::shared::eval_set::{self, EvalArticle};
use crate::shared::names::MetricName::{self, *};
use crate::shared::names::{Stage, Subset};
use crate::systems::ctrlsum::BART;
use crate::systems::{CTRLSUM, MAX, System};

/// The name under which `annotation_stats` stands among the systems, here and in `published.csv`.
pub(crate) const ANNOTATORS: &str = "annotators";
pub(crate) const NOT_ASKED: &str = "it is not among the run's benchmarks";

pub(crate) struct Results<'a> {
    pub setting: &'a Setting,
    /// The figures of the rated set, on all its articles.
    pub frame: Frame,
    pub articles: Vec<EvalArticle>,
    pub annotation_stats: Vec<AnnotationStat>,
    pub phrases: Vec<Phrase>,
    pub retrieval: Vec<Retrieval>,
    pub genres: Vec<GenreMetric>,
    pub train_log: Vec<TrainLog>,
    pub times: Vec<StepTime>,
    pub section_articles: u64,
    pub published: Vec<Published>,
    /// What was asked for and has no results, each with the reason.
    pub failed: Vec<(String, String)>,
    /// Those of `predict`.
    pub rejects: Vec<Reject>,
    corpus_articles: u64,
    metrics: Vec<Metric>,
    differences: Vec<Difference>,
}

impl<'a> Results<'a> {
    pub fn read(setting: &'a Setting, inputs: &Inputs) -> Result<Self> {
        let annotation_stats = inputs.all::<AnnotationStat>()?;
        let mut metrics = inputs.all::<Metric>()?;
        metrics.extend(annotation_stats.iter().cloned().map(as_metric));
        let published = frame::published()?;
        let mut rejects = inputs.all::<Reject>()?;
        let mut failed = setting.not_run.clone();
        for reject in rejects.iter().filter(|reject| reject.reason == Reject::NOT_RUN) {
            failed.push((reject.article_id.clone(), reject.detail.clone().unwrap_or_default()));
        }
        rejects.retain(|reject| reject.stage == Stage::Predict);
        let mut results = Self {
            setting,
            frame: Frame::new(&[], &[])?,
            articles: eval_set::rated_articles(inputs)?,
            annotation_stats,
            phrases: inputs.all()?,
            retrieval: Vec::new(),
            genres: if setting.has_genres { inputs.all()? } else { Vec::new() },
            train_log: Vec::new(),
            times: inputs.times().to_vec(),
            corpus_articles: 0,
            section_articles: 0,
            published,
            failed,
            rejects,
            metrics,
            differences: inputs.all()?,
        };
        results.frame = results.frame_of(&setting.dataset, Subset::All)?;
        if setting.has_retrieval {
            results.retrieval = inputs.all()?;
        }
        if setting.training.is_some() {
            results.corpus_articles = inputs.shard_rows::<CorpusArticle>()?.iter().sum();
            results.train_log = inputs.beside_files()?;
            // Any other loss is of another kind, and nothing that is said of fine-tuning holds for it.
            results
                .train_log
                .retain(|row| System::named(&row.system).is_none_or(System::fine_tunes));
        }
        if setting.has_sections {
            results.section_articles = inputs.shard_rows::<Section>()?.iter().sum();
        }
        Ok(results)
    }

    pub fn dataset(&self) -> &str {
        &self.setting.dataset
    }

    /// Whether the rated set is the one that the published figures are about.
    pub fn is_aspectnews(&self) -> bool {
        self.dataset() == ASPECTNEWS
    }

    pub fn is_demo(&self) -> bool {
        self.dataset() == DEMO
    }

    /// A table's name in the paper, where it is the same table.
    pub fn label(&self, name: &str) -> Option<String> {
        self.is_aspectnews().then(|| name.to_owned())
    }

    pub fn frame_of(&self, dataset: &str, subset: Subset) -> Result<Frame> {
        let ours = self.metrics.iter().filter(|it| it.dataset == dataset && it.subset == subset);
        let published =
            self.published.iter().filter(|it| it.dataset == dataset && subset == Subset::All);
        let mut frame = Frame::new(&Vec::from_iter(ours), &Vec::from_iter(published))?;
        let (by_system, all) = self.cases(dataset, subset);
        frame
            .partial
            .extend(by_system.into_iter().filter(|it| it.1 < all).map(|it| it.0.to_owned()));
        Ok(frame)
    }

    /// How many pairs of article and aspect each system summarized, and how many there are.
    pub fn cases(&self, dataset: &str, subset: Subset) -> (BTreeMap<&str, u32>, u32) {
        let mut by_system = BTreeMap::new();
        for it in self.metrics.iter().filter(|it| it.dataset == dataset && it.subset == subset) {
            if it.metric == RougeL && it.aspect != MEAN {
                *by_system.entry(it.system.as_str()).or_default() += it.articles;
            }
        }
        let rated = self
            .articles
            .iter()
            .filter(|it| it.dataset == dataset && (subset == Subset::All || it.subset == subset));
        let rated = rated.map(|article| article.ratings.len() as u32).sum();
        let all = by_system.values().copied().fold(rated, u32::max);
        (by_system, all)
    }

    /// The systems that can be ranked on the rated set, each with its F1, best first.
    pub fn ranking(&self) -> Result<Vec<(&str, Figure)>> {
        let mut systems = self.systems(self.dataset());
        systems.retain(|it| self.frame.is_ranked(it) && !self.is_ablation(it));
        let f1s = self.frame.grid(&systems, &[(MEAN, F1)])?.concat();
        let mut ranking: Vec<_> =
            systems.into_iter().zip(f1s).filter(|(_, f1)| f1.ours.is_some()).collect();
        ranking.sort_by(|a, b| b.1.ours.partial_cmp(&a.1.ours).unwrap_or(Ordering::Equal));
        Ok(ranking)
    }

    /// The end of a sentence on what `system` left out, where `rejects` has rows about that.
    pub fn see_rejects(&self, system: &str) -> &'static str {
        let is_about = |reject: &Reject| {
            let named = reject.detail.as_ref().and_then(|detail| detail.split(' ').next());
            reject.article_id == system || named == Some(system)
        };
        if self.rejects.iter().any(is_about) { "; the table `rejects` says why" } else { "" }
    }

    /// The paper's aspects in its order, and any others with those of their domain.
    pub fn aspects(&self, dataset: &str) -> Vec<&str> {
        let ours = self.metrics.iter().filter(|it| it.dataset == dataset && it.metric == RougeL);
        let ours: Vec<_> = ours.map(|metric| &metric.aspect).collect();
        let published = self.published.iter().filter(|figure| figure.dataset == dataset);
        let published = published.filter(|it| it.metric == RougeL).map(|it| &it.aspect);
        let rated = self.articles.iter().filter(|article| article.dataset == dataset);
        let rated = rated.flat_map(|article| article.ratings.keys());
        let mut aspects = in_order(published.chain(rated).chain(ours));
        aspects.retain(|aspect| *aspect != MEAN);
        aspects
    }

    /// The systems with results on `dataset`, ablations too, and `max` last.
    pub fn systems(&self, dataset: &str) -> Vec<&str> {
        let mut systems = in_order(self.setting.systems.iter().chain(&self.setting.outside));
        systems.retain(|system| self.coverage(dataset, Subset::All, system) > 0);
        systems.sort_by_key(|system| *system == MAX);
        systems
    }

    /// The rows of the paper's table `source`: our systems but the ablations, and the paper's others.
    pub fn rows(&self, dataset: &str, source: &str) -> Vec<&str> {
        let mut systems = self.systems(dataset);
        systems.retain(|system| !self.is_ablation(system));
        for figure in
            self.published.iter().filter(|it| it.dataset == dataset && it.source == source)
        {
            if !systems.contains(&figure.system.as_str()) {
                systems.push(&figure.system);
            }
        }
        systems.sort_by_key(|system| *system == MAX);
        systems
    }

    pub fn is_ablation(&self, system: &str) -> bool {
        self.setting.ablations.contains_key(system)
    }

    /// How many of the corpus's articles `system` trains on. An ablation may have its own number.
    pub fn training_articles(&self, system: &str) -> u64 {
        let own = self.setting.ablations.get(system).map(|ablation| ablation.max_articles);
        let limit = own.or(self.setting.training.as_ref().map(|training| training.max_articles));
        limit.map_or(0, |limit| self.corpus_articles.min(limit.or_max() as u64))
    }

    /// What the fine-tuned ones among `systems` start from and train on, if there are any: "bert on
    /// 1,000 articles", or "bert on up to 2,000 articles" where they differ.
    pub fn fine_tuning(&self, systems: &[&str]) -> Option<String> {
        let is_trained = |system: &&&str| self.train_log.iter().any(|row| row.system == **system);
        let counts = systems.iter().filter(is_trained).map(|system| self.training_articles(system));
        let counts = BTreeSet::from_iter(counts);
        let (model, most) = (&self.setting.training.as_ref()?.model, *counts.last()?);
        let bound = if counts.len() > 1 { "up to " } else { "" };
        Some(format!("{model} on {bound}{}", counted(most, "article")))
    }

    /// Whether `system` has results on the rated set.
    pub fn ran(&self, system: &str) -> bool {
        self.coverage(self.dataset(), Subset::All, system) > 0
    }

    /// How many articles of a subset `system` summarized.
    pub fn coverage(&self, dataset: &str, subset: Subset, system: &str) -> u32 {
        let mean = self.metrics.iter().find(|it| {
            it.system == system
                && it.metric == "rougeL"
                && it.aspect == MEAN
                && it.dataset == dataset
                && it.subset == subset
        });
        mean.map_or(0, |metric| metric.articles)
    }

    /// On all the articles, and the mean of the aspects.
    pub fn difference(
        &self,
        dataset: &str,
        pair: [&str; 2],
        metric: MetricName,
    ) -> Option<&Difference> {
        self.differences.iter().find(|it| {
            [it.system.as_str(), &it.baseline] == pair
                && it.metric == metric
                && it.aspect == MEAN
                && it.dataset == dataset
                && it.subset == Subset::All
        })
    }

    /// The most articles of a data set that any system summarized.
    pub fn size(&self, dataset: &str) -> u64 {
        let sizes =
            self.systems(dataset).into_iter().map(|it| self.coverage(dataset, Subset::All, it));
        sizes.max().unwrap_or(0).into()
    }

    fn asks_for(&self, set: &DataSet) -> bool {
        set.benchmark.is_some_and(|benchmark| self.setting.benchmarks.contains(&benchmark))
    }

    /// A report on the paper's data speaks of every benchmark, if only to say that it was not run.
    pub fn shows(&self, set: &DataSet) -> bool {
        self.asks_for(set) || self.is_aspectnews() && set.benchmark.is_some()
    }

    /// `None` for a data set that has results.
    pub fn why_not_scored(&self, set: &DataSet) -> Option<String> {
        let reason = match self.asks_for(set) {
            true => "none of the run's systems is set to summarize it",
            false => NOT_ASKED,
        };
        self.systems(set.name)
            .is_empty()
            .then(|| self.failure(set.name).unwrap_or(reason).to_owned())
    }

    /// The reason, where `name` was asked for and could not be had.
    pub fn failure(&self, name: &str) -> Option<&str> {
        self.failed.iter().find(|(what, _)| what == name).map(|(_, reason)| reason.as_str())
    }

    /// Why a system has no results on the rated set.
    pub fn why_not(&self, system: &str) -> String {
        match self.failure(system) {
            Some(reason) => reason.to_owned(),
            None if system == CTRLSUM && self.ran(BART.name) => format!(
                "ctrlsum.model is {}, which is not the CTRLsum checkpoint; its rows are called {}",
                self.setting.bart_model, BART.name
            ),
            None if self
                .setting
                .systems
                .iter()
                .chain(&self.setting.outside)
                .any(|it| it == system) =>
            {
                format!("it summarized no article of this set{}", self.see_rejects(system))
            }
            None => "it is not among the run's systems".to_owned(),
        }
    }
}

fn as_metric(stat: AnnotationStat) -> Metric {
    let AnnotationStat { dataset, aspect, statistic: metric, value, ci_low, ci_high, articles } =
        stat;
    let (subset, system) = (Subset::All.name().to_owned(), ANNOTATORS.to_owned());
    Metric { dataset, subset, system, aspect, metric, value, ci_low, ci_high, articles }
}

/// Each name once, where it first occurs.
pub(crate) fn in_order<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let mut seen = BTreeSet::new();
    names.filter(|name| seen.insert(*name)).map(String::as_str).collect()
}
