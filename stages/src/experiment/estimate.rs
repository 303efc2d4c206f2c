//! How long a plan will take, from the encoder's arithmetic and this machine's matmul speed.
//!
//! It assumes articles like CNN/DM's. All other work is small beside the encoder's, and is left out.
//! There is no estimate for a GPU.

use std::cell::LazyCell;
use std::time::Duration;

use aspectnews_model::{Device, matmul_flops};
use aspectnews_pipeline::{Plan, State};

use crate::experiment::graph::Steps;
use crate::experiment::sources::Sources;
use crate::ingest::{CORPUS, IngestArticles};
use crate::profile::{Limit, OracleMethod};
use crate::{Profile, Settings};

pub(crate) const ARTICLE_SENTENCES: f64 = 33.0;
const SENTENCE_TOKENS: f64 = 28.0;
const HIGHLIGHT_TOKENS: f64 = 60.0;
const MAX_TOKENS: f64 = 512.0;
/// The share of the kernel's speed that a whole encoder reaches.
const EFFICIENCY: f64 = 0.72;

/// What the encoder does in a step.
pub(crate) enum Workload {
    Embedding,
    Labelling(Box<Profile>),
    Cues(Box<Profile>),
    /// With the samples that an article gives, where that is known.
    Training(Box<Profile>, Option<usize>),
    Reading {
        model: String,
        tokens: f64,
    },
}

/// The size of an evaluation set; 0 tokens where it is not known.
pub(crate) struct Extent {
    pub tokens: f64,
    /// For each article.
    pub aspects: usize,
}

impl Extent {
    pub fn of_sentences(sentences: usize, aspects: usize) -> Self {
        Self { tokens: sentences as f64 * SENTENCE_TOKENS, aspects }
    }

    /// `model` reads the whole set `passes` times.
    pub fn read(&self, model: &str, passes: usize) -> Workload {
        Workload::Reading { model: model.to_owned(), tokens: self.tokens * passes as f64 }
    }
}

pub(crate) fn times(
    settings: &Settings,
    sources: &Sources,
    steps: &Steps,
    plan: &Plan,
) -> Vec<Option<Duration>> {
    let speed =
        LazyCell::new(|| EFFICIENCY * matmul_flops(settings.precision, Duration::from_millis(100)));
    let articles = LazyCell::new(|| {
        let ingest = &settings.profile.ingest;
        let step = IngestArticles::new(ingest, sources.files(&CORPUS.called(&ingest.corpus)));
        step.counts().ok().map(|counts| counts.iter().sum::<usize>())
    });
    let time = |step: &aspectnews_pipeline::StepStatus| {
        let left = match step.state {
            _ if !step.will_run || settings.device != Device::Cpu => return None,
            State::Partial { done, total } => 1.0 - done as f64 / total.max(1) as f64,
            _ => 1.0,
        };
        let flops = flops(steps.workloads.get(&step.name)?, &settings.profile, sources, &articles)?;
        Duration::try_from_secs_f64(left * flops / *speed).ok().filter(|time| !time.is_zero())
    };
    plan.steps.iter().map(time).collect()
}

fn flops(
    workload: &Workload,
    profile: &Profile,
    sources: &Sources,
    articles: &impl std::ops::Deref<Target = Option<usize>>,
) -> Option<f64> {
    let filter = &profile.filter;
    let capped = |limit: Limit| Some((**articles)?.min(limit.or_max()) as f64);
    let sampled = |profile: &Profile| {
        Some(capped(filter.max_train_articles)?.min(profile.samples.max_articles.or_max() as f64))
    };
    let sentences = ARTICLE_SENTENCES.min(filter.max_sentences.or_max() as f64);
    let article_tokens = sentences * SENTENCE_TOKENS;
    // One token through `layers` layers, or all, in sequences of `length`.
    let token = |model: &String, layers: Option<usize>, length: f64| {
        let config = sources.models.get(model)?;
        Some(config.layer_flops(length as usize) * layers.unwrap_or(config.layers()) as f64)
    };
    match workload {
        Workload::Embedding => {
            let tokens = article_tokens * capped(filter.max_ranked_articles)?;
            Some(token(&filter.model, None, SENTENCE_TOKENS)? * tokens)
        }
        Workload::Cues(profile) => {
            let tokens =
                SENTENCE_TOKENS * sentences.min(profile.plus.max_sentences.or_max() as f64);
            Some(token(&profile.plus.model, None, SENTENCE_TOKENS)? * tokens * sampled(profile)?)
        }
        Workload::Reading { model, tokens } => Some(token(model, None, MAX_TOKENS)? * tokens),
        Workload::Labelling(profile) => {
            let Profile { oracle, samples, .. } = &**profile;
            // The search encodes sets of 2, then 3, … sentences with every candidate, for both samples.
            let sets: usize = (2..=oracle.sentences.min(sentences as usize)).sum();
            let passes = match oracle.method {
                OracleMethod::Bertscore | OracleMethod::Shares => 1.0,
                OracleMethod::BertscoreGreedy => 1.0 + 2.0 * sets as f64,
                OracleMethod::Rouge => return None,
            };
            let references =
                HIGHLIGHT_TOKENS + MAX_TOKENS.min(HIGHLIGHT_TOKENS * (1.0 + samples.intensity));
            let tokens = (passes * article_tokens + references) * sampled(profile)?;
            Some(token(&oracle.model, Some(oracle.layer), 2.0 * SENTENCE_TOKENS)? * tokens)
        }
        Workload::Training(profile, samples_per_article) => {
            let (train, length) = (&profile.train, article_tokens.min(MAX_TOKENS));
            let per_epoch = match samples_per_article {
                Some(samples) => sampled(profile)? * *samples as f64,
                None => train.updates.0.map(|_| f64::INFINITY)?,
            };
            let by_tokens = (train.batch_tokens.or_max() as f64 / length).floor().max(1.0);
            let per_batch = by_tokens.min(train.batch_samples.or_max() as f64).min(per_epoch);
            let by_updates = per_batch * train.accumulate as f64 * train.updates.or_max() as f64;
            let samples = by_updates.min(per_epoch * train.epochs.or_max() as f64);
            // The backward pass costs twice the forward one.
            Some(3.0 * token(&train.model, None, length)? * length * samples)
        }
    }
}
