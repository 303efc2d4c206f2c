mod documents;
mod faults;
mod kept;
mod made;
mod messages;
mod office;
mod packed;
mod pdf;
mod properties;
mod real_data;
mod structure;
mod tables;

use proptest::test_runner::{Config, RngSeed};

use crate::{Document, Documents, ReadOptions, Result, Source};

fn seeded(cases: u32) -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases, ..Config::default() }
}

fn source(name: &str, bytes: impl AsRef<[u8]>) -> Source {
    let bytes = bytes.as_ref().to_vec();
    Source::new(name, None, || Ok(bytes.into()))
}

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Result<Document>> {
    Documents::new(vec![source(name, bytes)], ReadOptions::default()).unwrap().collect()
}

/// The only document of a file.
#[track_caller]
fn one(name: &str, bytes: impl AsRef<[u8]>) -> Document {
    let [document] = read(name, bytes).try_into().unwrap();
    document.unwrap()
}

/// Why a file cannot be read.
#[track_caller]
fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read(name, bytes).remove(0).unwrap_err().to_string()
}

/// Each sentence with its page.
fn paged(document: &Document) -> Vec<(&str, Option<u32>)> {
    let pages = document.places().iter().map(|place| place.page);
    document.sentences().iter().map(String::as_str).zip(pages).collect()
}

/// What each sentence's offsets give.
fn slices(document: &Document, source: &str) -> Vec<String> {
    let slice = |place: &crate::Place| source.chars().take(place.end).skip(place.start).collect();
    document.places().iter().map(slice).collect()
}
