mod meaning;
mod measured;
mod outputs;
mod properties;
mod real;

use std::sync::LazyLock;

use crate::{Batch, Document, Event, Model, Request, Settings, Summarized, Summarizer};

static SEMANTIC: LazyLock<Summarizer> = LazyLock::new(|| Summarizer::new().unwrap());

fn lead() -> Summarizer {
    Summarizer::load(Model::Lead, Settings::default()).unwrap()
}

fn document(text: &str) -> Document {
    Document::from_text("doc", text).unwrap()
}

fn batch(summarizer: &Summarizer, request: &Request, documents: Vec<Document>) -> Vec<Summarized> {
    let mut results = Vec::new();
    let keep = |event| {
        if let Event::Summarized(result) = event {
            results.push(result);
        }
        Ok(())
    };
    Batch { summarizer, request, cache: None }.run(documents.into_iter().map(Ok), keep).unwrap();
    results
}

/// The sentences of the first summary.
fn lines(result: &Summarized) -> Vec<String> {
    result.summaries[0].lines(&result.document).collect()
}
