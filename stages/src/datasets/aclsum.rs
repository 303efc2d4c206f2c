//! ACLSum (Takeshita et al. 2024). A paper's abstract, introduction and conclusion are one article.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_read::records::{self, Record};
use serde::Serialize;

use super::{DataSet, MAIN};
use crate::evaluate::metrics::MEAN;
use crate::experiment::estimate::Extent;
use crate::experiment::sources::download::fetch_all;
use crate::experiment::sources::{DataFile, Found, Source};
use crate::ingest::{Rated, write_rated};
use crate::profile::Benchmark;
use crate::report::{Results, Table, counted, scores};
use crate::shared::names::MetricName::{Overlap, Precision};
use crate::shared::names::{Stage, Subset};

const ACLSUM: &str = "aclsum";
/// The training papers, which are our `tuning` subset, and the validation ones, our `test`.
const FILES: [&str; 2] = ["train.jsonl", "val.jsonl"];
const PARTS: [&str; 3] = ["abstract", "introduction", "conclusion"];

pub(super) const SET: DataSet = DataSet {
    name: ACLSUM,
    benchmark: Some(Benchmark::Aclsum),
    source: |_| Some(SOURCE.called("")),
    ingest: |step, profile, files| {
        let aspects = profile.aclsum.keywords.keys().cloned().collect();
        Stage::Ingest.global(step, IngestAclsum { files, aspects })
    },
    systems: |profile| Some(&profile.aclsum.systems),
    keywords: |profile| profile.aclsum.keywords.clone(),
    extent: |_, _| Extent::of_sentences(150 * 38, 3),
    tables: |results| Ok(Vec::from_iter(table(results)?)),
    ..MAIN
};

const SOURCE: Source = Source {
    download: |ingest| {
        fetch_all(&ingest.aclsum_url, &FILES, ACLSUM, |_, file| {
            let lines = serde_json::Deserializer::from_reader(std::io::BufReader::new(file));
            let mut lines = lines.into_iter::<serde::de::IgnoredAny>();
            lines.try_for_each(|line| line.map(drop)).context("what arrived is not JSON Lines")
        })
    },
    check: |_, files| files.get()?.iter().try_for_each(|file| papers(file).map(drop)),
    if_absent: Some((ACLSUM, "its files are not at hand")),
    ..Source::new(ACLSUM, |places, _| FILES.iter().map(|name| places.named(ACLSUM, name)).collect())
};

#[derive(Serialize)]
struct IngestAclsum {
    #[serde(skip)]
    files: Found,
    aspects: Vec<String>,
}

fn papers(
    file: &DataFile,
) -> Result<impl Iterator<Item = aspectnews_read::Result<Record>> + use<>> {
    let columns = ["id", "sentences", "highlights"];
    Ok(records::read(file.name(), file.read()?, &columns, &[], None)?)
}

impl Global for IngestAclsum {
    const VERSION: u32 = 1;

    fn run(&self, _: &Inputs, output: &mut Output) -> Result<()> {
        let (mut articles, mut rejects, mut ids) = (Vec::new(), Vec::new(), HashSet::new());
        for (file, subset) in self.files.get()?.iter().zip([Subset::Tuning, Subset::Test]) {
            for (row, record) in (1..).zip(papers(file)?) {
                match record.map_err(Into::into).and_then(|it| self.parse(it, &mut ids)) {
                    Ok(paper) => articles.push((paper, subset)),
                    Err(problem) => {
                        let place = format!("{ACLSUM}/{}#{row}", file.name());
                        let problem = Some(format!("{problem:#}"));
                        rejects.push(Stage::Ingest.reject(&place, "unreadable", problem));
                    }
                }
            }
        }
        write_rated(ACLSUM, articles, rejects, output)
    }
}

impl IngestAclsum {
    fn parse(&self, record: Record, ids: &mut HashSet<String>) -> Result<Rated> {
        let [id, sentences, labels] =
            std::array::from_fn(|column| record.values[column].as_deref().unwrap_or_default());
        let sentences: Vec<String> = joined(
            serde_json::from_str(sentences).context("`sentences` is not lists of texts by part")?,
        );
        let labels: BTreeMap<String, _> = serde_json::from_str(labels)
            .context("`highlights` is not labels by aspect and part")?;
        let mut ratings = BTreeMap::new();
        for (aspect, parts) in labels.into_iter().filter(|(it, _)| self.aspects.contains(it)) {
            let labels: Vec<u8> = joined(parts);
            let (labelled, count) = (labels.len(), sentences.len());
            ensure!(labelled == count, "{aspect} has {labelled} labels for {count} sentences");
            ratings.insert(aspect, vec![labels]);
        }
        ensure!(!sentences.is_empty() && !ratings.is_empty(), "it has no labelled sentence");
        ensure!(!id.is_empty() && ids.insert(id.to_owned()), "its id is blank or repeated");
        Ok(Rated { id: Some(id.to_owned()), domain: "paper".to_owned(), sentences, ratings })
    }
}

fn joined<T>(mut parts: BTreeMap<String, Vec<T>>) -> Vec<T> {
    PARTS.iter().filter_map(|part| parts.remove(*part)).flatten().collect()
}

fn table(results: &Results) -> Result<Option<Table>> {
    if !results.setting.benchmarks.contains(&Benchmark::Aclsum) {
        return Ok(None);
    }
    let aspects = results.aspects(ACLSUM);
    let header = [&["system"], aspects.as_slice(), &[MEAN, "overlap"]].concat();
    let table = Table::new("ACLSum", header);
    if let not_run @ Some(_) = results.why_not_scored(&SET) {
        return Ok(Some(Table { not_run, ..table }));
    }
    let systems = results.systems(ACLSUM);
    let papers = results.coverage(ACLSUM, Subset::Test, systems[0]);
    if papers == 0 {
        let why = "no validation paper could be used; the table `rejects` says why";
        return Ok(Some(Table { not_run: Some(why.to_owned()), ..table }));
    }
    let mut columns: Vec<_> = aspects.iter().map(|aspect| (*aspect, Precision)).collect();
    columns.extend([(MEAN, Precision), (MEAN, Overlap)]);
    Ok(Some(Table {
        lede: format!(
            "The share of the selected sentences that are labelled with the aspect, on {} of the \
             validation split.",
            counted(papers.into(), "research paper")
        ),
        groups: vec![(format!("Precision at {}", results.setting.sentences), aspects.len() + 1)],
        rows: scores::rows(results, &results.frame_of(ACLSUM, Subset::Test)?, &systems, &columns)?,
        notes: scores::partial(results, ACLSUM, &systems),
        ..table
    }))
}
