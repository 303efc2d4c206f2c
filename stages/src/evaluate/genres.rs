//! The benchmark `genres`: what `aspectnews evaluate` gives on every labelled file of the data folder.

use anyhow::{Result, ensure};
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_schemas::GenreMetric;
use aspectnews_summarize::evaluation::{figures, taught};
use aspectnews_summarize::{AskModel, Asking, Model, Settings, Summarizer};
use serde::Serialize;

use crate::experiment::sources::{Found, Source};
use crate::shared::encoder::Compute;
use crate::tools::labelled::questions;

pub(crate) const GENRES: &str = "genres";
/// The numbers of answers after which the taught model is scored.
const ANSWERS: [usize; 2] = [20, 100];
const SELECTED: usize = 3;

pub(crate) const SOURCE: Source = Source {
    check: |_, files| {
        files.get()?.iter().try_for_each(|it| questions(it.name(), it.read()?).map(drop))
    },
    if_absent: Some((GENRES, "the data folder has no usable genres/")),
    ..Source::new(GENRES, |places, _| {
        let files = places.list(GENRES, ".jsonl")?;
        ensure!(!files.is_empty(), "{} has no {GENRES}/*.jsonl", places.folder()?);
        Ok(files)
    })
};

#[derive(Serialize)]
pub(crate) struct ScoreGenres {
    #[serde(skip)]
    pub files: Found,
    pub compute: Compute,
    pub model: AskModel,
}

impl Global for ScoreGenres {
    const VERSION: u32 = 1;

    fn run(&self, _: &Inputs, output: &mut Output) -> Result<()> {
        let sets = self.files.get()?.iter().map(|file| questions(file.name(), file.read()?));
        let (sets, asking) = (sets.collect::<Result<Vec<_>>>()?, Asking::default());
        let settings = Settings { backend: self.compute.backend()?, ..Settings::default() };
        let mut systems = Vec::new();
        for (name, model) in [("bm25", Model::Bm25), ("semantic", Model::Semantic)] {
            let summarizer = Summarizer::load(model, settings.clone())?;
            let outcomes = sets.iter().map(|set| set.answered_by(&summarizer, asking));
            systems.push((name.to_owned(), outcomes.collect::<Result<_, _>>()?));
        }
        let ask = Summarizer::load(Model::Ask(Box::new(self.model.clone())), settings)?;
        systems.extend(taught("ask", &sets, &ask, &ANSWERS, asking)?);
        output.write(figures(&sets, &systems, SELECTED).into_iter().map(|it| GenreMetric {
            metric: <&str>::from(it.measure).to_owned(),
            genre: it.set,
            system: it.system,
            requests: it.requests as u32,
            value: it.estimate.value,
            ci_low: it.estimate.ci_low,
            ci_high: it.estimate.ci_high,
            difference: it.difference.map(|it| it.value),
            difference_low: it.difference.map(|it| it.ci_low),
            difference_high: it.difference.map(|it| it.ci_high),
        }))
    }
}
