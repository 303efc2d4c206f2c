//! SPACE (Angelidis et al. 2021). A hotel's reviews are joined into one article (appendix A.6).

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, ensure};
use aspectnews_pipeline::{Global, Inputs, Output};
use serde::{Deserialize, Serialize};

use super::DataSet;
use crate::evaluate::metrics::MEAN;
use crate::experiment::estimate::Extent;
use crate::experiment::sources::download::fetch_all;
use crate::experiment::sources::{DataFile, Found, Source};
use crate::ingest::Referenced;
use crate::profile::{Benchmark, Limit};
use crate::report::scores::{self, ROUGES};
use crate::report::{Results, Table, counted};
use crate::shared::eval_set::Gold;
use crate::shared::names::{MetricName, Stage, Subset};

pub(crate) const SPACE: &str = "space";
const LABEL: &str = "Table 7";

pub(crate) const SET: DataSet = DataSet {
    name: SPACE,
    benchmark: Some(Benchmark::Space),
    source: |_| Some(SOURCE.called("")),
    ingest: |step, profile, files| {
        let aspects = profile.space.keywords.keys().cloned().collect();
        let max_hotels = profile.space.max_hotels;
        Stage::Ingest.global(step, IngestSpace { files, aspects, max_hotels })
    },
    gold: Gold::References,
    systems: |profile| Some(&profile.space.systems),
    keywords: |profile| profile.space.keywords.clone(),
    // Both are QT's protocol.
    block_trigrams: true,
    cut_words: Some(40),
    extent: |profile, files| {
        const HOTEL_TOKENS: f64 = 20_000.0;
        const HOTEL_BYTES: f64 = 90_000.0;
        let hotels = files.get().map_or(0.0, |files| files[0].size() as f64 / HOTEL_BYTES);
        let hotels = hotels.min(profile.space.max_hotels.or_max() as f64);
        Extent { tokens: hotels * HOTEL_TOKENS, aspects: profile.space.keywords.len() }
    },
    tables,
};

/// The hotels, and then their splits. Without those, every hotel is a test hotel.
const SOURCE: Source = Source {
    download: |ingest| {
        let files = ["json/space_summ.json", "space_summ_splits.txt"];
        fetch_all(&ingest.space_url, &files, SPACE, |name, file| {
            if name.ends_with(".json") {
                serde_json::from_reader::<_, serde::de::IgnoredAny>(std::io::BufReader::new(file))
                    .context("what arrived is not JSON")?;
            }
            Ok(())
        })
    },
    check: |_, files| hotels(&files.get()?[0]).map(drop),
    if_absent: Some((SPACE, "its files are not at hand")),
    ..Source::new(SPACE, |places, _| {
        let splits = places.list(SPACE, "/space_summ_splits.txt")?.pop();
        Ok([places.named(SPACE, "space_summ.json")?].into_iter().chain(splits).collect())
    })
};

#[derive(Serialize)]
struct IngestSpace {
    #[serde(skip)]
    files: Found,
    aspects: Vec<String>,
    max_hotels: Limit,
}

#[derive(Deserialize)]
struct Hotel {
    entity_id: String,
    reviews: Vec<Review>,
    summaries: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
struct Review {
    sentences: Vec<String>,
}

fn text(file: &DataFile) -> Result<String> {
    let bytes = file.read()?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "{} is not UTF-8", file.location());
    Ok(text.into_owned())
}

fn hotels(file: &DataFile) -> Result<Vec<serde_json::Value>> {
    serde_json::from_str(&text(file)?)
        .with_context(|| format!("{} is not a JSON list of hotels", file.location()))
}

fn development_hotels(splits: Option<&DataFile>) -> Result<HashSet<String>> {
    let splits = splits.map(text).transpose()?.unwrap_or_default();
    let words = splits.split(|c: char| c.is_whitespace() || ",;".contains(c));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let pairs = words.windows(2).filter(|pair| pair[1].eq_ignore_ascii_case("dev"));
    Ok(pairs.map(|pair| pair[0].to_owned()).collect())
}

impl Global for IngestSpace {
    const VERSION: u32 = 1;

    fn run(&self, _: &Inputs, output: &mut Output) -> Result<()> {
        let files = self.files.get()?;
        let development = development_hotels(files.get(1))?;
        let mut seen = HashSet::new();
        for (place, entry) in (1..).zip(hotels(&files[0])?).take(self.max_hotels.or_max()) {
            let reject =
                |reason, detail| Stage::Ingest.reject(&format!("{SPACE}#{place}"), reason, detail);
            let Hotel { entity_id, reviews, mut summaries } = match Hotel::deserialize(entry) {
                Ok(hotel) => hotel,
                Err(error) => {
                    output.write([reject("unreadable", Some(error.to_string()))])?;
                    continue;
                }
            };
            let mut sentences: Vec<_> =
                reviews.into_iter().flat_map(|review| review.sentences).collect();
            sentences.retain(|sentence| !sentence.trim().is_empty());
            summaries.retain(|aspect, texts| self.aspects.contains(aspect) && !texts.is_empty());
            let problems = [
                (sentences.is_empty(), "no text"),
                (summaries.is_empty(), "no summaries"),
                (!seen.insert(entity_id.clone()), "repeated id"),
            ];
            if let Some((_, reason)) = problems.into_iter().find(|(holds, _)| *holds) {
                output.write([reject(reason, Some(entity_id))])?;
                continue;
            }
            let subset =
                if development.contains(&entity_id) { Subset::Tuning } else { Subset::Test };
            Referenced { id: entity_id, sentences, summaries }
                .write(SPACE, "hotel", subset, output)?;
        }
        Ok(())
    }
}

fn tables(results: &Results) -> Result<Vec<Table>> {
    if !results.shows(&SET) {
        return Ok(Vec::new());
    }
    let (frame, aspects) = (results.frame_of(SPACE, Subset::All)?, results.aspects(SPACE));
    let mut systems = results.rows(SPACE, LABEL);
    systems.extend(results.systems(SPACE).into_iter().filter(|system| results.is_ablation(system)));
    let not_run = results.why_not_scored(&SET);
    let protocol = |title: &str, [one, two, longest]: [MetricName; 3], lede: &str| {
        let mut columns: Vec<_> = aspects.iter().map(|aspect| (*aspect, longest)).collect();
        columns.extend([longest, one, two].map(|metric| (MEAN, metric)));
        let header = [&["system"], aspects.as_slice(), &[MEAN, "R-1", "R-2"]].concat();
        anyhow::Ok(Table {
            lede: lede.to_owned(),
            groups: vec![("ROUGE-L".to_owned(), aspects.len() + 1), ("Means".to_owned(), 2)],
            rows: scores::rows(results, &frame, &systems, &columns)?,
            notes: scores::partial(results, SPACE, &systems),
            ..Table::new(title, header)
        })
    };
    let mut authors = protocol(
        "SPACE, by the ASPECTNEWS authors' protocol",
        ROUGES.map(|(metric, _)| metric),
        "Hotel reviews. Each whole summary is scored against its three references joined.",
    )?;
    authors.label = Some(LABEL.to_owned());
    if not_run.is_some() {
        return Ok(vec![Table { not_run, ..authors }]);
    }
    let hotels = counted(results.size(SPACE), "hotel");
    authors.differs = scores::training_differs(results, &systems);
    authors.differs.push(format!("Ours are on {hotels}; the paper does not say how many it used."));
    let qt = protocol(
        "SPACE, by QT's protocol",
        [MetricName::QtRouge1, MetricName::QtRouge2, MetricName::QtRougeL],
        "Each summary is cut at 40 words and scored against each reference alone. These figures \
         cannot be compared with those of the other protocol.",
    )?;
    Ok(vec![authors, qt])
}
