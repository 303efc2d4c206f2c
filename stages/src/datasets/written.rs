//! The user's documents with written summaries, such as `annotate --export references` gives.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_read::Document;
use aspectnews_read::records::{self, Record};
use aspectnews_schemas::Reject;
use serde::Serialize;

use super::{DataSet, MAIN};
use crate::Profile;
use crate::experiment::estimate::Extent;
use crate::experiment::sources::{Found, Source};
use crate::ingest::{Referenced, numbered};
use crate::report::{Results, Table, counted, scores};
use crate::shared::eval_set::Gold;
use crate::shared::names::{Stage, Subset};

const WRITTEN: &str = "written";

pub(super) const SET: DataSet = DataSet {
    name: WRITTEN,
    source: |profile| {
        (!profile.ingest.written.is_empty()).then(|| SOURCE.called(&profile.ingest.written))
    },
    ingest: |step, profile, file| Stage::Ingest.global(step, IngestWritten::new(profile, file)),
    gold: Gold::References,
    extent: |_, _| Extent::of_sentences(0, 2),
    tables,
    ..MAIN
};

const SOURCE: Source = Source {
    digest: |files| files[0].digest(),
    check: |profile, file| IngestWritten::new(profile, file).read().map(drop),
    ..Source::new(WRITTEN, |places, location| places.file(location, "ingest.written"))
};

#[derive(Serialize)]
struct IngestWritten {
    #[serde(skip)]
    file: Found,
    /// Those that have keywords.
    aspects: Vec<String>,
    tuning_articles: usize,
}

impl IngestWritten {
    fn new(profile: &Profile, file: Found) -> Self {
        let aspects = profile.aspects.keys().cloned().collect();
        Self { file, aspects, tuning_articles: profile.ingest.tuning_articles }
    }

    /// Rows with the same text are one document.
    fn read(&self) -> Result<(Vec<Referenced>, Vec<Reject>)> {
        let file = &self.file.get()?[0];
        let required = ["text", "summary", "aspect"];
        let rows = records::read(file.name(), file.read()?, &required, &["document_id"], None)?;
        let (mut documents, mut rejects) = (Vec::<Referenced>::new(), Vec::new());
        let (mut places, mut ids) = (HashMap::new(), HashSet::new());
        let mut enter = |record: Record| {
            let [text, summary, aspect, id] = std::array::from_fn(|at| record.values[at].clone());
            let (text, summary) = text.zip(summary).context("it lacks its text or its summary")?;
            let aspect = aspect.context("it has no aspect")?;
            let is_it = |known: &&String| known.to_lowercase() == aspect.trim().to_lowercase();
            let aspect = self.aspects.iter().find(is_it).with_context(|| {
                format!("its aspect has no keywords: set aspects.{}.keywords", aspect.trim())
            })?;
            if !places.contains_key(&text) {
                let id = id.unwrap_or_else(|| numbered(WRITTEN, documents.len()));
                let sentences = Document::from_cell(&id, &text)?.sentences().to_vec();
                ensure!(!sentences.is_empty(), "its text has no sentence");
                ensure!(ids.insert(id.clone()), "another text has the document_id {id}");
                places.insert(text.clone(), documents.len());
                documents.push(Referenced { id, sentences, summaries: BTreeMap::new() });
            }
            documents[places[&text]].summaries.entry(aspect.clone()).or_default().push(summary);
            Ok(())
        };
        for (row, record) in (1..).zip(rows) {
            if let Err(problem) = record.map_err(anyhow::Error::from).and_then(&mut enter) {
                let place = format!("{}#{row}", file.name());
                rejects.push(Stage::Ingest.reject(&place, "unreadable", Some(problem.to_string())));
            }
        }
        let first = rejects.first().and_then(|it| it.detail.as_deref()).unwrap_or("it is empty");
        ensure!(!documents.is_empty(), "{} has no usable row: {first}", file.location());
        Ok((documents, rejects))
    }
}

impl Global for IngestWritten {
    const VERSION: u32 = 2;

    fn run(&self, _: &Inputs, output: &mut Output) -> Result<()> {
        let (documents, rejects) = self.read()?;
        for (place, document) in documents.into_iter().enumerate() {
            document.write(WRITTEN, "all", Subset::at(place, self.tuning_articles), output)?;
        }
        output.write(rejects)
    }
}

fn tables(results: &Results) -> Result<Vec<Table>> {
    if results.systems(WRITTEN).is_empty() {
        return Ok(Vec::new());
    }
    let documents = counted(results.size(WRITTEN), "document");
    Ok(vec![Table {
        lede: format!(
            "The mean over aspects, on {documents}. Each is scored against its summaries joined."
        ),
        notes: scores::partial(results, WRITTEN, &results.systems(WRITTEN)),
        ..scores::mean_rouge(results, "Against written summaries", WRITTEN)?
    }])
}
