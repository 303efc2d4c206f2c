//! The main evaluation set: ASPECTNEWS, or JSON Lines of rated articles, the demo's or the user's.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result, ensure};
use aspectnews_read::records::{self, Record};
use aspectnews_schemas::Reject;
use aspectnews_text::words::canonical;
use bytes::Bytes;
use serde_json::Value;

use super::{DataSet, FURTHER, aspectnews};
use crate::experiment::estimate::Extent;
use crate::experiment::sources::{DataFile, Source};
use crate::ingest::{IngestEvaluation, Rated};
use crate::profile::{ASPECTNEWS, DEMO, Profile, run_name};
use crate::shared::eval_set::Gold;
use crate::shared::names::Stage;

/// The domain of articles that state none.
const ONE_DOMAIN: &str = "all";

pub(crate) const MAIN: DataSet = DataSet {
    name: "",
    benchmark: None,
    source: |profile| Some(SOURCE.called(&profile.ingest.evaluation)),
    ingest: |step, profile, files| {
        Stage::Ingest.global(step, IngestEvaluation::new(profile, files))
    },
    gold: Gold::Ratings,
    systems: |_| None,
    keywords: |profile| {
        profile.aspects.iter().map(|(name, it)| (name.clone(), it.keywords.clone())).collect()
    },
    block_trigrams: false,
    cut_words: None,
    extent: |profile, _| {
        Extent::of_sentences(if profile.ingest.evaluation == ASPECTNEWS { 2000 } else { 0 }, 2)
    },
    tables: |_| Ok(Vec::new()),
};

pub(crate) const SOURCE: Source = Source {
    download: aspectnews::download,
    ..Source::new("evaluation", |places, name| match name {
        ASPECTNEWS => aspectnews::find(places),
        DEMO => {
            let text = include_str!("../../demo/evaluation.jsonl");
            Ok(vec![DataFile::BuiltIn { name: "evaluation.jsonl", text }])
        }
        location => places.file(location, "ingest.evaluation"),
    })
};

/// The main set's name in the tables.
pub(crate) fn name(profile: &Profile) -> String {
    let (given, built_in) = (profile.ingest.evaluation.as_str(), [ASPECTNEWS, DEMO]);
    let name = run_name(given);
    // A file that happens to bear a built-in set's name must not be reported as that set.
    let is_taken =
        built_in.into_iter().chain(FURTHER.iter().map(|set| set.name)).any(|it| it == name);
    if is_taken && !built_in.contains(&given) { format!("own-{name}") } else { name }
}

pub(crate) fn read(files: &[DataFile]) -> Result<(Vec<Rated>, Vec<Reject>)> {
    match files {
        [file] => parse_all(file.name(), &file.location(), file.read()?),
        batches => aspectnews::read(batches),
    }
}

/// A reject has the file's `name`, and an error its `location`.
pub(crate) fn parse_all(
    name: &str,
    location: &str,
    bytes: Bytes,
) -> Result<(Vec<Rated>, Vec<Reject>)> {
    let records =
        records::read(location, bytes, &["sentences", "ratings"], &["id", "domain"], None)?;
    let (mut articles, mut rejects) = (Vec::new(), Vec::new());
    let (mut ids, mut domains) = (HashSet::new(), HashMap::new());
    for (row, record) in (1..).zip(records) {
        match record.map_err(Into::into).and_then(|record| parse(record, &mut ids)) {
            Ok(mut article) => {
                // Two spellings of a domain would each get their own `tuning` articles.
                let first = domains.entry(canonical(&article.domain)).or_insert(article.domain);
                article.domain = first.clone();
                articles.push(article);
            }
            Err(problem) => {
                let place = format!("{name}#{row}");
                let problem = format!("{problem:#}").replace(location, name);
                rejects.push(Stage::Ingest.reject(&place, "unreadable", Some(problem)));
            }
        }
    }
    Ok((articles, rejects))
}

fn parse(record: Record, ids: &mut HashSet<String>) -> Result<Rated> {
    let [sentences, ratings, id, domain] =
        std::array::from_fn(|column| record.values[column].as_deref().map(str::trim));
    let sentences: Vec<String> = serde_json::from_str(sentences.unwrap_or("[]"))
        .ok()
        .context("`sentences` is not a list of texts")?;
    let given: BTreeMap<String, Vec<Vec<Value>>> = serde_json::from_str(ratings.unwrap_or("{}"))
        .ok()
        .context("`ratings` is not like {\"aspect\": [[0, 3, 1], [0, 2, 0]]}")?;
    let count = sentences.len();
    ensure!(count > 0, "it has no sentences");
    ensure!(given.values().any(|annotators| !annotators.is_empty()), "it has no ratings");

    let mut ratings: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (aspect, annotators) in &given {
        for values in annotators {
            let rated = values.len();
            ensure!(rated == count, "{aspect} has {rated} ratings for {count} sentences");
            let checked = |value| {
                rating(value)
                    .with_context(|| format!("{aspect} has the rating {value}, not 0 to 3"))
            };
            let annotation = values.iter().map(checked).collect::<Result<_>>()?;
            ratings.entry(aspect.trim().to_owned()).or_default().push(annotation);
        }
    }
    if let Some(id) = id {
        ensure!(ids.insert(id.to_owned()), "an earlier line has the id {id}");
    }
    let domain = domain.unwrap_or(ONE_DOMAIN).to_owned();
    Ok(Rated { id: id.map(str::to_owned), domain, sentences, ratings })
}

/// Data frames and spreadsheets write 2 as `2.0` or `"2"`.
fn rating(value: &Value) -> Option<u8> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok())?;
    (0..=3).find(|rating| f64::from(*rating) == number)
}
