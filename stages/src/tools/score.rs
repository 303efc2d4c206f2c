//! Scores a user's pairs of texts with the experiment's own metrics.

use std::io::Write;

use anyhow::Result;
use aspectnews_model::{Embedder, bertscore};
use aspectnews_read::records;
use aspectnews_text::rouge;
use bytes::Bytes;
use rayon::prelude::*;
use serde_json::{Value, json};

const PAIRS_AT_ONCE: usize = 64;

#[non_exhaustive]
pub enum Scorer {
    Rouge,
    BertScore(Box<Embedder>),
}

/// A table with the columns `candidate` and `reference`.
pub struct Pairs(Box<dyn Iterator<Item = aspectnews_read::Result<Vec<String>>> + Send>);

impl Pairs {
    /// The ending of `name` gives the format.
    pub fn open(name: &str, bytes: Bytes) -> Result<Self> {
        Ok(Self(Box::new(records::texts(name, bytes, &["candidate", "reference"])?)))
    }

    /// Writes one JSON object for each pair. A bad row gets an object with `error`, so that the
    /// output still lines up with the input, and is passed to `bad`.
    pub fn score(
        mut self,
        scorer: &Scorer,
        out: &mut dyn Write,
        mut bad: impl FnMut(&str),
    ) -> Result<()> {
        loop {
            let rows: Vec<_> = self.0.by_ref().take(PAIRS_AT_ONCE).collect();
            if rows.is_empty() {
                return Ok(out.flush()?);
            }
            let texts = rows.iter().flatten().flatten().map(String::as_str);
            let mut scores = scorer.scores(&texts.collect::<Vec<_>>())?.into_iter();
            for row in &rows {
                match row {
                    Ok(_) => writeln!(out, "{}", scores.next().expect("one score for each pair"))?,
                    Err(error) => {
                        bad(&error.to_string());
                        writeln!(out, "{}", json!({ "error": error.to_string() }))?;
                    }
                }
            }
        }
    }
}

impl Scorer {
    /// `texts` are a candidate, its reference, the next candidate, and so on.
    fn scores(&self, texts: &[&str]) -> Result<Vec<Value>> {
        Ok(match self {
            Self::Rouge => (texts.par_chunks(2).map(|pair| rouge::score(pair[0], pair[1])))
                .map(|score| json!({ "rouge1": score.rouge1, "rouge2": score.rouge2, "rougeL": score.rouge_l }))
                .collect(),
            Self::BertScore(embedder) => embedder.encode(texts)?.par_chunks(2).map(|pair| json!(bertscore([&pair[0]], &pair[1])[0])).collect(),
        })
    }
}
