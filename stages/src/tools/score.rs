//! Scores a user's pairs of texts with the experiment's own metrics.

use std::io::Write;

use anyhow::{Result, ensure};
use aspectnews_model::Embedder;
use aspectnews_pipeline::say;
use aspectnews_read::records;
use aspectnews_text::rouge::{self, Rouge};
use bytes::Bytes;
use rayon::prelude::*;
use serde_json::{Value, json};

const PAIRS_AT_ONCE: usize = 1024;

#[non_exhaustive]
pub enum Scorer {
    Rouge,
    BertScore(Box<Embedder>),
    /// ROUGE that keeps the words of every script.
    RougeAnyScript,
}

/// A candidate, and then its references.
type Texts = Vec<String>;

/// A table with the columns `candidate` and `reference`. A `reference` may be a list of them.
pub struct Pairs(Box<dyn Iterator<Item = aspectnews_read::Result<Texts>> + Send>);

impl Pairs {
    /// The ending of `name` gives the format. A table with no rows is an error.
    pub fn open(name: &str, bytes: Bytes) -> Result<Self> {
        let rows = records::text_lists(name, bytes, &["candidate", "reference"], &["reference"])?;
        let mut rows = rows.map(|row| row.map(|cells| cells.concat())).peekable();
        ensure!(
            rows.peek().is_some(),
            "{name} has no pairs\n  give a row for each, with `candidate` and `reference`"
        );
        Ok(Self(Box::new(rows)))
    }

    /// Writes one JSON object for each pair. A bad row gets an object with `error`, so that the
    /// output still lines up with the input, and is passed to `bad`.
    pub fn score(
        mut self,
        scorer: &Scorer,
        out: &mut dyn Write,
        mut bad: impl FnMut(&str),
    ) -> Result<()> {
        let mut partly_read = 0;
        loop {
            let rows: Vec<_> = self.0.by_ref().take(PAIRS_AT_ONCE).collect();
            if rows.is_empty() {
                break;
            }
            let good: Vec<_> = rows.iter().flatten().collect();
            if matches!(scorer, Scorer::Rouge) {
                let loses = |texts: &&&Texts| texts.iter().any(|text| rouge::drops_letters(text));
                partly_read += good.iter().filter(loses).count();
            }
            let mut scores = scorer.scores(&good)?.into_iter();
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
        out.flush()?;
        if partly_read > 0 {
            say(&format!(
                "warning: ROUGE sees only a-z and 0-9, and dropped other letters from {partly_read} of the pairs\n  \
                 give --any-script to keep them"
            ));
        }
        Ok(())
    }
}

impl Scorer {
    /// Each measure is its best over a row's references, as in `rouge_score` and `bert_score`.
    fn scores(&self, rows: &[&Texts]) -> Result<Vec<Value>> {
        let by_rouge = |score: fn(&str, &str) -> Rouge| {
            let best = |texts: &&Texts| {
                let scores = texts[1..].iter().map(|reference| score(&texts[0], reference));
                let [one, two, longest] =
                    highest(scores.map(|it| [it.rouge1, it.rouge2, it.rouge_l]), f64::max);
                json!({ "rouge1": one, "rouge2": two, "rougeL": longest })
            };
            rows.par_iter().map(best).collect()
        };
        match self {
            Self::Rouge => Ok(by_rouge(rouge::score)),
            Self::RougeAnyScript => Ok(by_rouge(rouge::score_any_script)),
            Self::BertScore(embedder) => bertscores(embedder, rows),
        }
    }
}

fn bertscores(embedder: &Embedder, rows: &[&Texts]) -> Result<Vec<Value>> {
    let pairs =
        rows.iter().flat_map(|row| row[1..].iter().map(|it| [row[0].as_str(), it.as_str()]));
    let mut scores = embedder.bertscore_pairs(&Vec::from_iter(pairs))?.into_iter();
    let best = rows.iter().map(|row| {
        let scores = scores.by_ref().take(row.len() - 1);
        let [precision, recall, f1] =
            highest(scores.map(|it| [it.precision, it.recall, it.f1]), f32::max);
        json!({ "precision": precision, "recall": recall, "f1": f1 })
    });
    Ok(best.collect())
}

fn highest<T: Copy>(scores: impl Iterator<Item = [T; 3]>, max: fn(T, T) -> T) -> [T; 3] {
    let best = scores.reduce(|a, b| std::array::from_fn(|at| max(a[at], b[at])));
    best.expect("each row has a reference")
}
