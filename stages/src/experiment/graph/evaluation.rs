//! `predict` and `evaluate`, for each evaluation set.

use aspectnews_pipeline::{Step, StepId};
use aspectnews_schemas::*;

use super::corpus::{Filtered, Ingested};
use super::training::Models;
use super::{Builder, SCORES, seeded};
use crate::SystemName;
use crate::datasets::{DataSet, FURTHER, MAIN};
use crate::evaluate::Evaluate;
use crate::predict::{Outside, Task, outside};
use crate::profile::Benchmark;
use crate::shared::eval_set::Gold;
use crate::shared::names::Stage;
use crate::systems::{ADAPTED, PLUS};

/// An evaluation set, with the steps that summarize and score it.
pub(super) struct Evaluated {
    pub dataset: &'static DataSet,
    /// Writes `eval_sentences`, `rejects`, and `annotations` or else `reference_summaries`.
    pub source: StepId,
    /// Each writes `predictions`, `summaries` and `rejects`. An outside system has no name here.
    pub predictions: Vec<(Option<SystemName>, StepId)>,
    /// Writes `scores` and `metrics`.
    pub scores: StepId,
}

/// A data set, and the step that writes its articles.
type Set = (&'static DataSet, StepId);

fn writing_predictions(step: Step) -> Step {
    step.unit("articles").writes::<Prediction>().writes::<Summary>().writes::<Reject>()
}

impl Builder<'_> {
    /// The main set comes first. One that no system summarizes is left out.
    pub(super) fn evaluate(
        &mut self,
        ingested: &Ingested,
        filtered: &Filtered,
        models: &Models,
    ) -> Vec<Evaluated> {
        let profile = &self.settings.profile;
        let systems = self.available_systems();
        let sets = self.sets(ingested);
        let outside: Vec<_> =
            profile.outside.keys().map(|name| (None, self.outside(name, &sets))).collect();
        let mut evaluated = Vec::new();
        for set @ (dataset, source) in &sets {
            let chosen = (dataset.systems)(profile).unwrap_or(&systems);
            let mut predictions = Vec::new();
            for system in systems.iter().filter(|system| chosen.contains(system)) {
                if dataset.is_main() || !system.system().needs_main_set {
                    let steps = self.predict(system, set, ingested, filtered, models);
                    predictions.extend(steps.into_iter().map(|step| (Some(system.clone()), step)));
                }
            }
            predictions.extend(outside.iter().cloned());
            if predictions.is_empty() {
                continue;
            }
            let DataSet { name, gold, cut_words, .. } = **dataset;
            let (resamples, seed) = (profile.evaluate.resamples, profile.seed);
            let name =
                if dataset.is_main() { SCORES.to_owned() } else { format!("evaluate/{name}") };
            let step = Stage::Evaluate.global(name, Evaluate { gold, cut_words, resamples, seed });
            let step =
                predictions.iter().fold(
                    gold.read_by(step, source),
                    |step, (_, input)| match gold {
                        Gold::Ratings => step.reads::<Summary>(input).reads::<Prediction>(input),
                        Gold::References => step.reads::<Summary>(input),
                    },
                );
            let scores = self.add(step.writes::<Score>().writes::<Metric>());
            evaluated.push(Evaluated { dataset, source: source.clone(), predictions, scores });
        }
        evaluated
    }

    /// The run's systems, but for those whose model cannot be had.
    fn available_systems(&mut self) -> Vec<SystemName> {
        let profile = &self.settings.profile;
        let mut systems = profile.systems.clone();
        systems.retain(|it| !(it.system().model)(profile).is_some_and(|need| self.lacks(&need)));
        if profile.benchmarks.contains(&Benchmark::Adaptation)
            && systems.iter().all(|it| it.system().adapted.is_none())
        {
            self.not_run.push((ADAPTED.to_owned(), format!("it needs {PLUS} among the systems")));
        }
        systems
    }

    fn sets(&mut self, ingested: &Ingested) -> Vec<Set> {
        let profile = &self.settings.profile;
        let mut sets = vec![(&MAIN, ingested.evaluation.clone())];
        for set in FURTHER.iter().filter(|set| set.is_asked_for(profile)) {
            if !(set.source)(profile).is_some_and(|need| self.lacks(&need)) {
                sets.push((
                    set,
                    self.ingest_set(set, &format!("ingest/{}", set.name), Some(ingested)),
                ));
            }
        }
        sets
    }

    /// One step for each seed of a trained system, and one for any other.
    fn predict(
        &mut self,
        name: &SystemName,
        (dataset, articles): &Set,
        ingested: &Ingested,
        filtered: &Filtered,
        models: &Models,
    ) -> Vec<StepId> {
        let (profile, own) = (&self.settings.profile, name.system());
        let trained = models.trained.iter().filter(|model| model.system == *name).map(Some);
        let adapts = dataset.is_main() && profile.benchmarks.contains(&Benchmark::Adaptation);
        let adapted =
            own.adapted.filter(|_| adapts).map(|it| (it, it.name.to_owned(), it.name.to_owned()));
        let variants = [Some((own, name.to_string(), name.label(profile))), adapted];
        let keywords = &(dataset.keywords)(profile);
        let extent = (dataset.extent)(profile, &self.files_of(dataset));
        let most_keywords = keywords.values().map(Vec::len).max().unwrap_or(0);
        let passes = (own.passes)(extent.aspects, most_keywords);
        let folder = if dataset.is_main() { String::new() } else { format!("{}/", dataset.name) };
        let mut steps = Vec::new();
        for model in trained.chain(own.training.is_none().then_some(None)) {
            for (system, name, label) in variants.clone().into_iter().flatten() {
                let seed = model.map(|model| model.seed);
                let step = (system.predict)(&Task {
                    step_name: seeded(
                        format!("predict/{folder}{name}"),
                        profile,
                        seed.unwrap_or(profile.seed),
                    ),
                    system,
                    label,
                    seed,
                    profile,
                    compute: self.compute(),
                    dataset,
                    keywords,
                    articles,
                    matches: &filtered.screen,
                    highlights: &ingested.highlights,
                });
                let step = model.iter().fold(step, |step, model| step.reads_files(&model.step));
                let need = (system.model)(profile);
                let step = self.add_needing(need.clone(), writing_predictions(step));
                if let Some(encoder) =
                    model.map(|it| &*it.encoder).or_else(|| need.as_ref()?.model())
                {
                    let is_guided = most_keywords > 0 && model.is_some_and(|it| it.is_guided);
                    self.estimate(&step, extent.read(encoder, passes + usize::from(is_guided)));
                }
                steps.push(step);
            }
        }
        steps
    }

    /// One file may cover several sets.
    fn outside(&mut self, system: &str, sets: &[Set]) -> StepId {
        let need = outside::SOURCE.called(system);
        let outside = Outside {
            system: system.to_owned(),
            file: self.sources.files(&need),
            with_references: sets.iter().any(|(set, _)| set.gold == Gold::References),
        };
        let step = Stage::Predict.global(format!("predict/{system}"), outside);
        let step = sets.iter().fold(step, |step, (set, source)| set.gold.read_by(step, source));
        self.add_needing(Some(need), writing_predictions(step))
    }
}
