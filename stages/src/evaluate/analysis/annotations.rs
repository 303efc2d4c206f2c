//! What the annotations are like (section 3.4): their length, their agreement, and how far they are
//! from the generic oracle.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_schemas::{AnnotationStat, Prediction};
use aspectnews_text::{select, votes};
use serde::Serialize;

use super::{Resampling, tokens};
use crate::shared::eval_set;

/// The aspect of the statistics that are taken over all aspects together.
pub(crate) const ALL: &str = "all";
/// Table 4 compares `stdref` with this many of the sentences with most votes.
const TOP_SENTENCES: usize = 3;

#[derive(Serialize)]
pub(crate) struct DescribeAnnotations {
    #[serde(flatten)]
    pub resampling: Resampling,
    /// Whether the step reads the predictions of `stdref`, which Table 4 needs.
    pub stdref: bool,
}

impl Global for DescribeAnnotations {
    const VERSION: u32 = 2;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let mut articles = eval_set::rated_articles(inputs)?;
        articles.retain(|article| !article.ratings.is_empty());
        let generic = if self.stdref { selections(inputs)? } else { HashMap::new() };
        let annotators = articles.iter().flat_map(|article| article.ratings.values()).map(Vec::len);
        let most_annotators = annotators.max().unwrap_or(0) as u32;

        let mut parts: BTreeMap<_, Vec<[f64; 2]>> = BTreeMap::new();
        for article in &articles {
            let mut add = |aspect: &str, statistic: &str, part| {
                let name = (article.dataset.clone(), aspect.to_owned(), statistic.to_owned());
                parts.entry(name).or_default().push(part);
            };
            let mut tallies = Vec::new();
            for (aspect, ratings) in &article.ratings {
                let tally = votes::tally(ratings);
                let cast = f64::from(tally.iter().sum::<u32>());
                let words = (tally.iter().zip(&article.sentences))
                    .map(|(votes, sentence)| f64::from(*votes) * tokens::count(sentence) as f64);
                // Means of the articles' means, which gives the paper's counts of sentences exactly.
                add(aspect, "sentences", [cast / ratings.len() as f64, 1.0]);
                add(aspect, "words", [words.sum::<f64>() / cast, 1.0]);
                if let Some(generic) = generic.get(&(article.article_id.clone(), aspect.clone())) {
                    let top = votes::most_voted(ratings, TOP_SENTENCES);
                    let jaccard = select::jaccard(generic, &top);
                    add(aspect, "stdref_jaccard", [jaccard, 1.0]);
                    add(aspect, "stdref_exact_match", [100.0 * f64::from(jaccard == 1.0), 1.0]);
                }
                tallies.extend(tally);
            }
            // An article's aspects are resampled together, since they share its sentences.
            let cast = f64::from(tallies.iter().sum::<u32>());
            for level in 1..=most_annotators {
                let agreed: u32 = tallies.iter().filter(|votes| **votes == level).sum();
                add(ALL, &format!("agreement_{level}"), [100.0 * f64::from(agreed), cast]);
            }
        }

        let mut rows = Vec::new();
        for ((dataset, aspect, statistic), parts) in parts {
            let (value, interval) = self.resampling.ratio(&parts);
            let (ci_low, ci_high, articles) = (interval.low, interval.high, parts.len() as u32);
            let row =
                AnnotationStat { dataset, aspect, statistic, value, ci_low, ci_high, articles };
            if row.statistic == "sentences" {
                let (statistic, value) = ("articles".to_owned(), f64::from(articles));
                rows.push(AnnotationStat {
                    statistic,
                    value,
                    ci_low: value,
                    ci_high: value,
                    ..row.clone()
                });
            }
            rows.push(row);
        }
        output.write(rows)
    }
}

/// The selected positions, by article and aspect.
fn selections(inputs: &Inputs) -> Result<HashMap<(String, String), Vec<usize>>> {
    let mut selections: HashMap<_, Vec<_>> = HashMap::new();
    for row in inputs.all::<Prediction>()? {
        let selection = selections.entry((row.article_id, row.aspect)).or_default();
        selection.extend(row.selected.then_some(row.position as usize));
    }
    Ok(selections)
}
