//! ASPECTNEWS: four Mechanical Turk batch files. A row is one annotator on one article.

use std::collections::BTreeMap;
use std::io::Read;

use anyhow::{Context, Error, Result, anyhow, ensure};
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_read::records::{self, Record, aspectnews};
use aspectnews_schemas::{EvalHighlights, Reject};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::experiment::sources::download::fetch_all;
use crate::experiment::sources::{DataFile, Found, Places, Source, WAY_OUT};
use crate::ingest::{Rated, numbered};
use crate::profile::{ASPECTNEWS, Ingest, Profile};
use crate::shared::names::Stage;

/// Each file's domain, aspect and name, and the SHA-256 of the authors' copy.
#[rustfmt::skip]
const FILES: [[&str; 4]; 4] = [
    ["fraud", "pen", "fraud_100_penalty.csv", "0b9fa18fa8aa2dc3dd8f338df1b88b819a43ec5653690aa4a3d974e3b60d82bf"],
    ["fraud", "nature", "fraud_100_nature.csv", "0270dbda492db27c69bce954df1749a58f55aef1f66d3116734a4d2144d5a0d2"],
    ["earthquake", "geo", "eq_100_geo.csv", "3e5b65873bc03fa638ce00878bec994094e6e9624baee1d5eda511c7de557617"],
    ["earthquake", "recv", "eq_100_rescue.csv", "5ee53a3e4969330e9a137489bbfe7997af3349ab8456c7ceabe6302565f38ec8"],
];

/// The optional file that gives `stdref` highlights where the corpus lacks an article.
pub(crate) const HIGHLIGHTS: Source = Source::new("highlights", |places, set| match set {
    ASPECTNEWS => Ok(Vec::from_iter(places.list(ASPECTNEWS, "/source_highlights.jsonl")?.pop())),
    _ => Ok(Vec::new()),
});

pub(super) fn find(places: &Places<'_>) -> Result<Vec<DataFile>> {
    places.folder()?;
    let find = |[_, _, name, _]: [&str; 4]| {
        places.named(ASPECTNEWS, name).map_err(|error| anyhow!("{error:#}\n  {WAY_OUT}"))
    };
    FILES.into_iter().map(find).collect()
}

pub(super) fn download(ingest: &Ingest) -> Result<()> {
    if ingest.evaluation != ASPECTNEWS {
        return Ok(());
    }
    // A mirror may hold other copies, such as ones without the worker ids.
    let is_original = ingest.evaluation_url == Profile::load("cpu", &[])?.ingest.evaluation_url;
    let check = |name: &str, file| if is_original { check_original(name, file) } else { Ok(()) };
    let mut names = FILES.map(|[_, _, name, _]| name);
    names.sort_unstable();
    fetch_all(&ingest.evaluation_url, &names, ASPECTNEWS, check)
}

fn check_original(name: &str, mut file: impl Read) -> Result<()> {
    let mut hasher = Sha256::new();
    std::io::copy(&mut file, &mut hasher)?;
    let found = format!("{:x}", hasher.finalize());
    ensure!(
        FILES.iter().any(|file| file[2..] == [name, &found]),
        "what arrived is not the authors' file: its SHA-256 is {found}"
    );
    Ok(())
}

/// `files` are in the order of `FILES`.
pub(super) fn read(files: &[DataFile]) -> Result<(Vec<Rated>, Vec<Reject>)> {
    let (mut articles, mut rejects) = (Vec::<Rated>::new(), Vec::new());
    let mut known = BTreeMap::new();
    for ([domain, aspect, ..], file) in FILES.into_iter().zip(files) {
        let records = records::read(
            &file.location(),
            file.read()?,
            &[aspectnews::ARTICLE, aspectnews::ANSWERS],
            &[],
            None,
        )
        .map_err(|error| {
            anyhow!(
                "{error}\n  it should be the batch file of that name from the ASPECTNEWS authors"
            )
        })?;
        let (rejected, mut usable) = (rejects.len(), 0);
        for record in records {
            let place = record.as_ref().map_or_else(
                |_| file.name().to_owned(),
                |record| format!("{}:{}", file.name(), record.line),
            );
            let (sentences, ratings) = match record.map_err(Into::into).and_then(annotation) {
                Ok(annotation) => annotation,
                Err(problem) => {
                    let problem = format!("{problem:#}").replace(&file.location(), file.name());
                    rejects.push(Stage::Ingest.reject(&place, "unreadable", Some(problem)));
                    continue;
                }
            };
            // Articles are known by their words, so a file that was sorted, filtered or given
            // curly quotes still lines up.
            let wording: Vec<_> =
                sentences.iter().map(|it| aspectnews_text::words::fold(it)).collect();
            let index = *known.entry((domain, wording)).or_insert_with(|| {
                articles.push(Rated {
                    id: None,
                    domain: domain.to_owned(),
                    sentences,
                    ratings: BTreeMap::new(),
                });
                articles.len() - 1
            });
            articles[index].ratings.entry(aspect.to_owned()).or_default().push(ratings);
            usable += 1;
        }
        let first = rejects
            .get(rejected)
            .and_then(|reject| reject.detail.as_deref())
            .unwrap_or("it has no rows");
        ensure!(usable > 0, "{} has no usable annotation: {first}", file.location());
    }
    Ok((articles, rejects))
}

fn annotation(record: Record) -> Result<(Vec<String>, Vec<u8>)> {
    let cell = |column: usize| record.values[column].as_deref().unwrap_or_default();
    let sentences = aspectnews::sentences(cell(0)).map_err(Error::msg)?;
    let ratings = aspectnews::ratings(cell(1), sentences.len()).map_err(Error::msg)?;
    Ok((sentences, ratings))
}

#[derive(Serialize)]
pub(crate) struct IngestHighlights {
    #[serde(skip)]
    pub source: Found,
}

impl Global for IngestHighlights {
    const VERSION: u32 = 1;

    fn run(&self, _: &Inputs, output: &mut Output) -> Result<()> {
        let Some(file) = self.source.get()?.first() else { return Ok(()) };
        let row = |record: aspectnews_read::Result<records::Record>| {
            let records::Record { line, values } = record?;
            let [domain, index, source_id, highlights] =
                std::array::from_fn(|column| values[column].clone().unwrap_or_default());
            let index = index.parse().with_context(|| {
                format!("line {line} of {} has no whole `index`", file.location())
            })?;
            Ok(EvalHighlights {
                dataset: ASPECTNEWS.to_owned(),
                article_id: numbered(&domain, index),
                source_id,
                highlights,
            })
        };
        let records = records::read(
            &file.location(),
            file.read()?,
            &["domain", "index", "id", "highlights"],
            &[],
            None,
        )?;
        output.write(records.map(row).collect::<Result<Vec<_>>>()?)
    }
}

#[cfg(test)]
#[test]
fn a_file_that_is_not_the_authors_is_refused() {
    let error = check_original("eq_100_geo.csv", &b"abc"[..]).unwrap_err().to_string();
    let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert!(error.ends_with(digest), "{error}");
}
