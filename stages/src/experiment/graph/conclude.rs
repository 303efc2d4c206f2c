//! The analyses, and `report`.

use aspectnews_pipeline::{Step, StepId};
use aspectnews_schemas::*;
use aspectnews_summarize::{AskModel, Semantic};

use super::corpus::{Filtered, Ingested};
use super::evaluation::Evaluated;
use super::training::Models;
use super::{Builder, REPORT};
use crate::SystemName;
use crate::datasets::rated;
use crate::evaluate::analysis::{
    CompareSystems, CountPhrases, DescribeAnnotations, MeasureRetrieval, Resampling, Search,
};
use crate::evaluate::genres::{self, ScoreGenres};
use crate::experiment::sources::Need;
use crate::profile::Benchmark;
use crate::report::{Report, Setting, Training};
use crate::shared::names::Stage;
use crate::systems::AOSUMM;

impl Evaluated {
    fn with_ratings(&self, step: Step) -> Step {
        step.reads::<EvalSentence>(&self.source).reads::<Annotation>(&self.source)
    }
}

impl Builder<'_> {
    pub(super) fn conclude(
        &mut self,
        ingested: &Ingested,
        filtered: &Filtered,
        models: &Models,
        sets: &[Evaluated],
    ) {
        let Some(rated) = sets.iter().find(|set| set.dataset.is_main()) else { return };
        let differences = self.differences(sets);
        let annotations = self.annotations(rated);
        let phrases = self.phrases(rated);
        let retrieval = self.retrieval(ingested, filtered);
        let genres = self.genres();

        let profile = &self.settings.profile;
        let dataset = rated::name(profile);
        let setting = Setting {
            training: (models.trained.iter().any(|it| it.system.system().fine_tunes()))
                .then(|| Training::new(profile)),
            has_sections: models.sections.is_some(),
            has_retrieval: retrieval.is_some(),
            has_genres: genres.is_some(),
            ..Setting::new(profile, dataset, self.not_run.clone())
        };
        let mut report = (rated.with_ratings(Stage::Report.global(REPORT, Report(setting))))
            .reads::<Difference>(&differences)
            .reads::<AnnotationStat>(&annotations)
            .reads::<Phrase>(&phrases);
        for set in sets {
            report = report.reads::<Metric>(&set.scores).reads::<Reject>(&set.source);
        }
        for (_, step) in &rated.predictions {
            report = report.reads::<Prediction>(step).reads::<Summary>(step).reads::<Reject>(step);
        }
        // Not `train_log` itself, whose timings differ even where the model is the same.
        report = models.trained.iter().map(|model| &model.step).fold(report, Step::reads_files);
        if !models.trained.is_empty() {
            report = report.reads::<CorpusArticle>(&filtered.corpus);
        }
        report = models.sections.iter().fold(report, Step::reads::<Section>);
        report = genres.iter().fold(report, Step::reads::<GenreMetric>);
        self.add(retrieval.iter().fold(report, Step::reads::<Retrieval>));
    }

    fn resampling(&self) -> Resampling {
        let profile = &self.settings.profile;
        Resampling { resamples: profile.evaluate.resamples, seed: profile.seed }
    }

    fn differences(&mut self, sets: &[Evaluated]) -> StepId {
        let profile = &self.settings.profile;
        let baselines = profile.systems.iter().map(|system| profile.baseline(&system.to_string()));
        let baselines = baselines.chain([AOSUMM]).map(str::to_owned).collect();
        let compare = CompareSystems { resampling: self.resampling(), baselines };
        let step = Stage::Evaluate.global("evaluate/differences", compare);
        let step = sets.iter().map(|set| &set.scores).fold(step, Step::reads::<Score>);
        self.add(step.writes::<Difference>())
    }

    fn annotations(&mut self, rated: &Evaluated) -> StepId {
        let stdref =
            rated.predictions.iter().find(|(system, _)| *system == Some(SystemName::Stdref));
        let stdref = stdref.map(|(_, step)| step);
        let describe =
            DescribeAnnotations { resampling: self.resampling(), stdref: stdref.is_some() };
        let step = rated.with_ratings(Stage::Evaluate.global("evaluate/annotations", describe));
        self.add(
            stdref.into_iter().fold(step, Step::reads::<Prediction>).writes::<AnnotationStat>(),
        )
    }

    fn phrases(&mut self, rated: &Evaluated) -> StepId {
        let step = Stage::Evaluate.global("evaluate/phrases", CountPhrases(self.resampling()));
        let step = step.reads::<EvalSentence>(&rated.source).reads::<Score>(&rated.scores);
        let summaries = rated.predictions.iter().map(|(_, step)| step);
        self.add(summaries.fold(step, Step::reads::<Summary>).writes::<Phrase>())
    }

    fn genres(&mut self) -> Option<StepId> {
        let data = genres::SOURCE.called("");
        if !self.settings.profile.benchmarks.contains(&Benchmark::Genres) || self.lacks(&data) {
            return None;
        }
        let (files, model) = (self.sources.files(&data), AskModel::default());
        let step = Stage::Evaluate
            .global("evaluate/genres", ScoreGenres { files, compute: self.compute(), model });
        let models = [Semantic::MODEL, AskModel::RERANKER].map(|name| Need::Model(name.to_owned()));
        Some(self.add_needing([data].into_iter().chain(models), step.writes::<GenreMetric>()))
    }

    fn retrieval(&mut self, ingested: &Ingested, filtered: &Filtered) -> Option<StepId> {
        let profile = &self.settings.profile;
        let asked = profile.benchmarks.contains(&Benchmark::Retrieval);
        let ranking = filtered.ranking.as_ref().filter(|_| asked)?;
        let search = Search {
            domains: profile.domains.keys().cloned().collect(),
            max_ranked_articles: profile.filter.max_ranked_articles,
            max_sentences: profile.filter.max_sentences,
        };
        let search = ingested.over_articles(Stage::Evaluate.map("evaluate/search", search));
        let search = self.add(search.writes::<DomainMention>());
        let step = Stage::Evaluate
            .global("evaluate/retrieval", MeasureRetrieval(self.resampling()))
            .reads::<EvalSentence>(&ingested.evaluation)
            .reads::<EvalMatch>(&filtered.screen)
            .reads::<DomainScore>(ranking)
            .reads::<DomainMention>(&search);
        Some(self.add(step.writes::<Retrieval>()))
    }
}
