//! Removes repeated articles, and takes a seeded sample of the rest.

use std::collections::BinaryHeap;

use anyhow::{Result, bail};
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_schemas::Selection;
use serde::{Deserialize, Serialize};

use crate::profile::Limit;
use crate::shared::names::Stage;

/// Each usable article, with the first one that has its text and whether it is the first with its id.
const CANDIDATES: &str = "
    WITH usable AS (SELECT article_id, serial, fingerprint FROM screening WHERE reason IS NULL),
         texts AS (SELECT fingerprint, min(serial) AS serial FROM usable GROUP BY fingerprint),
         ids AS (SELECT article_id, min(serial) AS serial FROM usable GROUP BY article_id)
    SELECT usable.article_id, usable.serial,
           CASE WHEN texts.serial < usable.serial THEN original.article_id END AS repeats,
           ids.serial < usable.serial AS id_is_taken
    FROM usable
    JOIN texts ON texts.fingerprint = usable.fingerprint
    JOIN ids ON ids.article_id = usable.article_id
    JOIN usable AS original ON original.serial = texts.serial
    ORDER BY usable.serial";

#[derive(Deserialize)]
struct Candidate {
    article_id: String,
    serial: u64,
    repeats: Option<String>,
    id_is_taken: bool,
}

#[derive(Serialize)]
pub(crate) struct Select {
    pub max_train_articles: Limit,
    pub seed: u64,
}

impl Global for Select {
    const VERSION: u32 = 1;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        // The sample is the articles whose ids hash lowest. So it does not depend on their order,
        // and a larger sample holds a smaller one.
        let mut sample = BinaryHeap::new();
        inputs.query(CANDIDATES, |candidates: Vec<Candidate>| {
            let mut rejects = Vec::new();
            for Candidate { article_id, serial, repeats, id_is_taken } in candidates {
                if let Some(original) = repeats {
                    rejects.push(Stage::Filter.reject(
                        &article_id,
                        "repeated article",
                        Some(format!("repeats {original}")),
                    ));
                } else if id_is_taken {
                    rejects.push(Stage::Filter.reject(&article_id, "repeated id", None));
                } else {
                    let draw =
                        *blake3::hash(format!("{} {article_id}", self.seed).as_bytes()).as_bytes();
                    sample.push((draw, serial, article_id));
                    if sample.len() > self.max_train_articles.or_max() {
                        rejects.extend(sample.pop().map(|(_, _, id)| {
                            Stage::Filter.reject(&id, "beyond filter.max_train_articles", None)
                        }));
                    }
                }
            }
            output.write(rejects)
        })?;
        if sample.is_empty() {
            bail!(
                "the corpus is empty: no article is left to train on ({})\n  see why with: aspectnews sql \"SELECT * FROM rejects\"\n  \
                 then give other data, or lower filter.min_sentences or filter.min_sentence_words",
                reasons(inputs)?
            );
        }
        let mut selection: Vec<_> = sample
            .into_iter()
            .map(|(_, serial, article_id)| Selection { article_id, serial })
            .collect();
        selection.sort_by_key(|row| row.serial);
        output.write(selection)
    }
}

fn reasons(inputs: &Inputs) -> Result<String> {
    #[derive(Deserialize)]
    struct Count {
        reason: String,
        articles: i64,
    }
    let mut counts = Vec::new();
    inputs.query(
        "SELECT reason, count(*) AS articles FROM screening GROUP BY 1 ORDER BY 2 DESC, 1",
        |rows: Vec<Count>| {
            counts.extend(rows.iter().map(|row| format!("{}: {}", row.reason, row.articles)));
            Ok(())
        },
    )?;
    Ok(if counts.is_empty() { "none could be read".to_owned() } else { counts.join(", ") })
}
