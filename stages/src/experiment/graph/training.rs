//! `keywords`, `samples`, `oracle` and `train`.

use aspectnews_pipeline::{Step, StepId};
use aspectnews_schemas::*;

use super::corpus::{Filtered, Ingested};
use super::{Builder, seeded, train_step};
use crate::datasets::cnn_dailymail::URLS;
use crate::experiment::estimate::Workload;
use crate::filter::FindSections;
use crate::ingest::urls::IngestUrls;
use crate::keywords::{CountTerms, PickKeywords, SumTerms};
use crate::oracle::Oracle;
use crate::profile::OracleMethod;
use crate::samples::MakeSamples;
use crate::samples::mixtures::Mix;
use crate::shared::names::Stage;
use crate::shared::shards::Texts;
use crate::systems::Training;
use crate::train::{Batching, FitSalience, GatherExamples, ReadCues, Train};
use crate::{Profile, SystemName};

pub(super) struct Models {
    pub trained: Vec<Trained>,
    /// Writes `sections`, the articles that `bert-fk` trains on.
    pub sections: Option<StepId>,
}

pub(super) struct Trained {
    pub system: SystemName,
    pub seed: u64,
    /// The pretrained model that it starts from.
    pub encoder: String,
    /// Whether it also reads each document without its keywords.
    pub is_guided: bool,
    pub step: StepId,
}

/// The steps from some texts to their labels.
#[derive(Clone)]
struct Labelled {
    texts: (Texts, StepId),
    samples: StepId,
    labels: StepId,
}

/// The steps that make labels from the corpus under some settings.
#[derive(Clone)]
struct Recipe {
    profile: Profile,
    keywords: StepId,
    labelled: Labelled,
}

fn over((texts, source): &(Texts, StepId), step: Step) -> Step {
    match texts {
        Texts::Corpus => step.unit("articles").reads::<CorpusArticle>(source),
        Texts::Mixtures => step.unit("mixtures").reads::<Mixture>(source),
    }
}

impl Builder<'_> {
    pub(super) fn models(&mut self, ingested: &Ingested, filtered: &Filtered) -> Models {
        let corpus = (Texts::Corpus, filtered.corpus.clone());
        let counts = over(&corpus, Stage::Keywords.map("keywords/counts", CountTerms {}));
        let counts = self.add(counts.writes::<TermCount>());
        let stats = over(&corpus, Stage::Keywords.global("keywords/stats", SumTerms {}));
        let stats = self.add(stats.reads::<TermCount>(&counts).writes::<TermStat>());

        let profile = &self.settings.profile;
        let mut recipes = vec![self.recipe(profile, None, &corpus, &stats, &[])];
        let mut models = Models { trained: Vec::new(), sections: None };
        for (system, profile) in profile.trained() {
            let Some(training) = system.system().training else { continue };
            let labelled = if let Texts::Mixtures = training.texts {
                models.sections = self.sections(ingested, filtered);
                let Some(sections) = &models.sections else { continue };
                self.mixtures(sections)
            } else {
                let recipe = self.recipe(&profile, Some(&system), &corpus, &stats, &recipes);
                recipes.push(recipe.clone());
                recipe.labelled
            };
            models.trained.extend(self.train(&system, training, &profile, &labelled));
        }
        models
    }

    /// Adds only the steps that no earlier recipe has with the same settings.
    fn recipe(
        &mut self,
        profile: &Profile,
        system: Option<&SystemName>,
        corpus: &(Texts, StepId),
        stats: &StepId,
        earlier: &[Recipe],
    ) -> Recipe {
        let name = |stage: &str, usual: &str| match system {
            Some(system) => format!("{stage}/{system}"),
            None => format!("{stage}/{usual}"),
        };
        let mut alike: Vec<_> = earlier.iter().collect();

        alike.retain(|recipe| recipe.profile.keywords == profile.keywords);
        let keywords = alike.first().map(|recipe| recipe.keywords.clone()).unwrap_or_else(|| {
            let pick = PickKeywords(profile.keywords.clone());
            let pick = over(corpus, Stage::Keywords.map(name("keywords", "pick"), pick));
            self.add(pick.reads::<TermStat>(stats).writes::<Keyword>())
        });

        alike.retain(|recipe| recipe.profile.samples == profile.samples);
        let samples = alike.first().map(|recipe| recipe.labelled.samples.clone());
        let samples = samples.unwrap_or_else(|| {
            let crate::profile::Samples { intensity, max_articles, generic_only } = profile.samples;
            let make = MakeSamples { intensity, max_articles, generic_only };
            let make = over(corpus, Stage::Samples.map(name("samples", "mixed"), make));
            self.add(make.reads::<Keyword>(&keywords).writes::<Sample>())
        });

        alike.retain(|recipe| recipe.profile.oracle == profile.oracle);
        let labelled = alike.first().map(|recipe| recipe.labelled.clone()).unwrap_or_else(|| {
            let labelled = self.label(profile, name("oracle", "labels"), corpus.clone(), samples);
            self.estimate(&labelled.labels, Workload::Labelling(Box::new(profile.clone())));
            labelled
        });
        Recipe { profile: profile.clone(), keywords, labelled }
    }

    fn label(
        &mut self,
        profile: &Profile,
        name: String,
        texts: (Texts, StepId),
        samples: StepId,
    ) -> Labelled {
        let crate::profile::Oracle { method, layer, sentences, max_sentences, .. } = profile.oracle;
        let (encoder, need) =
            (method != OracleMethod::Rouge).then(|| self.encoder(&profile.oracle.model)).unzip();
        let layer = encoder.is_some().then_some(layer);
        let oracle = Oracle { texts: texts.0, method, layer, encoder, sentences, max_sentences };
        let oracle = over(&texts, Stage::Oracle.map(name, oracle)).reads::<Sample>(&samples);
        let labels = self.add_needing(need.flatten(), oracle.unit("samples").writes::<Label>());
        Labelled { texts, samples, labels }
    }

    fn sections(&mut self, ingested: &Ingested, filtered: &Filtered) -> Option<StepId> {
        let need = URLS.called(&self.settings.profile.ingest.corpus);
        if self.lacks(&need) {
            return None;
        }
        let urls = IngestUrls { lists: self.sources.files(&need) };
        let urls = Stage::Ingest.global("ingest/urls", urls).writes::<Url>();
        let urls = self.add_needing(Some(need), urls);
        let crate::profile::Filter { min_sentence_words, min_sentences, max_sentences, .. } =
            self.settings.profile.filter;
        let find = FindSections { min_sentence_words, min_sentences, max_sentences };
        let find = ingested.over_articles(Stage::Filter.map("filter/sections", find));
        let find = find.reads::<Url>(&urls).reads::<EvalMatch>(&filtered.screen);
        Some(self.add(find.writes::<Section>()))
    }

    fn mixtures(&mut self, sections: &StepId) -> Labelled {
        let profile = &self.settings.profile;
        let mix = Mix {
            max_train_articles: profile.filter.max_train_articles,
            shard_articles: profile.ingest.shard_articles,
            seed: profile.seed,
        };
        let mix = Stage::Samples.map("samples/bert-fk", mix).unit("articles");
        let mix = self.add(mix.reads::<Section>(sections).writes::<Mixture>().writes::<Sample>());
        self.label(profile, "oracle/bert-fk".to_owned(), (Texts::Mixtures, mix.clone()), mix)
    }

    /// One step for each seed.
    fn train(
        &mut self,
        system: &SystemName,
        training: Training,
        profile: &Profile,
        from: &Labelled,
    ) -> Vec<Trained> {
        let train = &profile.train;
        let kinds = (training.samples)(profile);
        let samples_per_article = matches!(training.texts, Texts::Corpus).then_some(kinds.len());
        let examples = GatherExamples { texts: from.texts.0, system: system.to_string(), kinds };
        let examples = over(&from.texts, Stage::Train.map(format!("examples/{system}"), examples));
        let examples = examples.reads::<Sample>(&from.samples).reads::<Label>(&from.labels);
        let examples = self.add(examples.writes::<Example>());
        if !training.fine_tunes {
            return self.fit_salience(system, profile, &examples);
        }

        let with_seed = |more: u64| {
            let seed = profile.seed + more;
            let (mut encoder, need) = self.encoder(&train.model);
            encoder.compute.precision = self.settings.precision.into();
            let step = Train {
                system: system.to_string(),
                encoder,
                design: training.design(profile),
                head: train.head,
                head_rate_factor: train.head_rate_factor,
                dropout: train.dropout,
                freeze_word_embeddings: train.freeze_word_embeddings,
                batching: Batching {
                    batch_samples: train.batch_samples,
                    batch_tokens: train.batch_tokens,
                    batch_by_article: train.batch_by_article,
                    epochs: train.epochs,
                    seed,
                },
                accumulate: train.accumulate,
                updates: train.updates,
                schedule: train.schedule,
                learning_rate: train.learning_rate,
                warmup_updates: train.warmup_updates,
                checkpoint_updates: train.checkpoint_updates,
            };
            let step = Stage::Train
                .global(seeded(train_step(system), profile, seed), step)
                .unit("updates");
            let step =
                self.add_needing(need, step.reads::<Example>(&examples).writes::<TrainLog>());
            self.estimate(
                &step,
                Workload::Training(Box::new(profile.clone()), samples_per_article),
            );
            let is_guided = training.design(profile).guidance != 0.0;
            Trained { system: system.clone(), seed, encoder: train.model.clone(), is_guided, step }
        };
        (0..train.seeds).map(with_seed).collect()
    }

    fn fit_salience(
        &mut self,
        system: &SystemName,
        profile: &Profile,
        examples: &StepId,
    ) -> Vec<Trained> {
        let plus = &profile.plus;
        let (encoder, need) = self.encoder(&plus.model);
        let cues = Stage::Train.map(format!("cues/{system}"), ReadCues(encoder)).unit("samples");
        let cues = cues.reads::<Example>(examples).writes::<SentenceCues>();
        let cues = self.add_needing(need.clone(), cues);
        self.estimate(&cues, Workload::Cues(Box::new(profile.clone())));
        let with_seed = |seed| {
            let fit = FitSalience {
                system: system.to_string(),
                model: plus.model.clone(),
                weights: plus.weights.clone(),
                updates: plus.updates,
                learning_rate: plus.learning_rate,
                seed,
            };
            let step = Stage::Train.global(seeded(train_step(system), profile, seed), fit);
            let step = step.reads::<SentenceCues>(&cues).writes::<TrainLog>();
            let step = self.add_needing(need.clone(), step);
            Trained {
                system: system.clone(),
                seed,
                encoder: plus.model.clone(),
                is_guided: false,
                step,
            }
        };
        (profile.seed..profile.seed + profile.train.seeds).map(with_seed).collect()
    }
}
