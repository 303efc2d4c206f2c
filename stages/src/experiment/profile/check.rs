//! The rules that a profile's values keep, checked before any work.

use super::Profile;
use crate::datasets::{FURTHER, MAIN};
use crate::evaluate::metrics::MEAN;
use crate::systems::ADAPTED;
use crate::{Misuse, SystemName};

impl Profile {
    pub(super) fn check(&self) -> Result<(), Misuse> {
        self.check_values()?;
        self.ablations.keys().try_for_each(|name| self.ablated(name).map(drop))?;
        self.check_systems()
    }

    fn check_systems(&self) -> Result<(), Misuse> {
        let built_in = SystemName::ALL.iter().map(ToString::to_string);
        let known: Vec<_> = built_in.chain(self.ablations.keys().cloned()).collect();
        let on_others = || FURTHER.iter().filter_map(|set| (set.systems)(self)).flatten();
        let mut named = self.systems.iter().chain(on_others()).map(ToString::to_string);
        if let Some(name) = named.find(|name| !known.contains(name)) {
            let known = [known, self.outside.keys().cloned().collect()].concat().join(", ");
            return Err(Misuse(format!("there is no system {name}\n  the systems are: {known}")));
        }
        if let Some(system) = on_others().find(|system| system.system().needs_main_set) {
            return Err(Misuse(format!("{system} runs on the main evaluation set only")));
        }
        let is_ours = |name: &&String| {
            known.contains(name) || [self.ctrlsum.label(), ADAPTED].contains(&name.as_str())
        };
        if let Some(name) = self.outside.keys().find(is_ours) {
            return Err(Misuse(format!("outside.{name} has the name of one of our systems")));
        }
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let mut names = self.outside.keys().chain(self.ablations.keys());
        match names.find(|name| name.is_empty() || !name.chars().all(is_plain)) {
            Some(name) => Err(Misuse(format!(
                "a system cannot be called {name:?}\n  use letters, digits, '-', '_' and '.'"
            ))),
            None => Ok(()),
        }
    }

    pub(super) fn check_values(&self) -> Result<(), Misuse> {
        let Self { ingest, filter, oracle, train, plus, .. } = self;
        let counts = [
            ("ingest.shard_articles", ingest.shard_articles),
            ("filter.min_sentences", filter.min_sentences),
            ("filter.max_sentences", filter.max_sentences.or_max()),
            ("filter.max_train_articles", filter.max_train_articles.or_max()),
            ("keywords.count", self.keywords.count),
            ("samples.max_articles", self.samples.max_articles.or_max()),
            ("oracle.layer", oracle.layer),
            ("oracle.sentences", oracle.sentences),
            ("oracle.max_sentences", oracle.max_sentences.or_max()),
            ("train.batch_samples", train.batch_samples.or_max()),
            ("train.batch_tokens", train.batch_tokens.or_max()),
            ("train.accumulate", train.accumulate),
            ("train.epochs", train.epochs.or_max()),
            ("train.updates", train.updates.or_max()),
            ("train.checkpoint_updates", train.checkpoint_updates as usize),
            ("plus.max_articles", plus.max_articles.or_max()),
            ("plus.max_sentences", plus.max_sentences.or_max()),
            ("plus.oracle_layer", plus.oracle_layer),
            ("predict.sentences", self.predict.sentences),
            ("space.max_hotels", self.space.max_hotels.or_max()),
            ("corpus_test.max_articles", self.corpus_test.max_articles.or_max()),
        ];
        if let Some((key, _)) = counts.iter().find(|(_, count)| *count == 0) {
            return Err(Misuse(format!("{key} must be 1 or more")));
        }
        let blank = |text: &String| text.trim().is_empty();
        let repeated = |(index, system)| self.systems[..index].contains(system);
        let search = self.ctrlsum.search;
        // A set that is made from the corpus is summarized without keywords.
        let sets = FURTHER.iter().filter(|set| (set.source)(self).is_some()).chain([&&MAIN]);
        let mut keywords = sets.flat_map(|set| (set.keywords)(self).into_values());
        let rules = [
            ((1..=100).contains(&train.seeds), "train.seeds must be from 1 to 100"),
            ((1..=1_000_000).contains(&plus.updates), "plus.updates must be from 1 to 1000000"),
            (
                plus.learning_rate > 0.0 && plus.learning_rate <= 1.0,
                "plus.learning_rate must be above 0 and at most 1",
            ),
            (plus.weights.are_within(1e6), "each of plus.weights must be from -1000000 to 1000000"),
            ((1..=32).contains(&search.beams), "ctrlsum.search.beams must be from 1 to 32"),
            (
                (search.min_tokens.max(2)..=1024).contains(&search.max_tokens),
                "ctrlsum.search.max_tokens must be from 2 to 1024, and min_tokens or more",
            ),
            (search.length_penalty.is_finite(), "ctrlsum.search.length_penalty must be a number"),
            (
                !self.systems.is_empty() || !self.outside.is_empty(),
                "systems must name at least one system",
            ),
            (!self.systems.iter().enumerate().any(repeated), "systems names a system twice"),
            (
                (0.0..=100.0).contains(&self.samples.intensity),
                "samples.intensity must be from 0 to 100",
            ),
            (
                (0.0..1.0).contains(&train.dropout),
                "train.dropout must be at least 0 and less than 1",
            ),
            (
                train.learning_rate > 0.0 && train.learning_rate <= 1.0,
                "train.learning_rate must be above 0 and at most 1",
            ),
            (
                train.head_rate_factor > 0.0 && train.head_rate_factor <= 1000.0,
                "train.head_rate_factor must be above 0 and at most 1000",
            ),
            ((0.0..=10.0).contains(&train.guidance), "train.guidance must be from 0 to 10"),
            (
                train.head.layers <= 64 && train.head.feed_forward <= 65_536,
                "train.head has at most 64 layers and feed-forward 65536",
            ),
            (
                train.batch_samples.0.or(train.batch_tokens.0).is_some(),
                "train.batch_samples or train.batch_tokens must be a number",
            ),
            (
                train.epochs.0.or(train.updates.0).is_some(),
                "train.epochs or train.updates must be a number",
            ),
            (
                train.batch_tokens.0.is_none() || train.updates.0.is_some(),
                "with train.batch_tokens, train.updates must be a number",
            ),
            (
                (1..=100_000).contains(&self.evaluate.resamples),
                "evaluate.resamples must be from 1 to 100000",
            ),
            (
                !self.aspects.contains_key(MEAN),
                "an aspect cannot be called mean, which stands for all of them",
            ),
            (
                !keywords.any(|keywords| keywords.is_empty() || keywords.iter().any(blank)),
                "every aspect needs keywords, none of them blank",
            ),
            (
                !self.domains.values().any(|domain| blank(&domain.exemplar)),
                "every domain needs an exemplar sentence",
            ),
        ];
        rules
            .iter()
            .find(|(holds, _)| !holds)
            .map_or(Ok(()), |(_, rule)| Err(Misuse((*rule).to_owned())))
    }
}
