mod documents;
mod properties;
mod tables;

use crate::{Document, Documents, ReadOptions, Result, Source};

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Result<Document>> {
    let bytes = bytes.as_ref().to_vec();
    let source = Source::new(name, None, || Ok(bytes.into()));
    Documents::new(vec![source], ReadOptions::default()).unwrap().collect()
}

/// What each sentence's offsets give.
fn slices(document: &Document, source: &str) -> Vec<String> {
    let slice = |place: &crate::Place| source.chars().take(place.end).skip(place.start).collect();
    document.places().iter().map(slice).collect()
}
