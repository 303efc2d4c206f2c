//! The data of the page's browser: each article, its votes, and what each system made of it.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use aspectnews_pipeline::Inputs;
use aspectnews_schemas::{Prediction, Summary};
use aspectnews_text::votes;
use serde::Serialize;

use super::results::Results;
use crate::shared::eval_set::EvalArticle;

/// More would make the page slow to open. The tables have them all.
const MOST_ARTICLES: usize = 1000;

#[derive(Serialize)]
struct Browser<'a> {
    systems: Vec<&'a str>,
    ablations: Vec<&'a str>,
    keywords: &'a BTreeMap<String, Vec<String>>,
    total: usize,
    articles: Vec<Article<'a>>,
}

#[derive(Serialize)]
struct Article<'a> {
    id: &'a str,
    subset: &'a str,
    sentences: &'a [String],
    aspects: Vec<Aspect<'a>>,
}

#[derive(Serialize)]
struct Aspect<'a> {
    name: &'a str,
    annotators: usize,
    votes: Vec<u32>,
    /// One for each system; null where it left the article out.
    outputs: Vec<Option<Output<'a>>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Output<'a> {
    /// Positions, best first.
    Selected {
        selected: &'a [usize],
        f1: f64,
    },
    Written {
        text: &'a str,
    },
}

/// System, article and aspect.
type Case<'a> = [&'a str; 3];

pub(super) fn json(results: &Results, inputs: &Inputs) -> Result<String> {
    let (mut predictions, summaries) = (inputs.all::<Prediction>()?, inputs.all::<Summary>()?);
    predictions.retain(|row| row.dataset == results.dataset());
    predictions.sort_by_key(|row| (row.seed, row.rank));
    // Of several seeds, the first is shown.
    let mut selections: HashMap<Case, (Option<u64>, Vec<usize>)> = HashMap::new();
    for row in &predictions {
        let case = [row.system.as_str(), &row.article_id, &row.aspect];
        let (seed, selected) = selections.entry(case).or_insert((row.seed, Vec::new()));
        selected.extend((row.selected && row.seed == *seed).then_some(row.position as usize));
    }
    let texts: HashMap<Case, _> = (summaries.iter().filter(|row| row.dataset == results.dataset()))
        .map(|row| ([row.system.as_str(), &row.article_id, &row.aspect], &row.text))
        .collect();

    let systems = results.systems(results.dataset());
    let rated = || results.articles.iter().filter(|article| !article.ratings.is_empty());
    let mut articles = Vec::new();
    for EvalArticle { article_id: id, subset, sentences, ratings, .. } in
        rated().take(MOST_ARTICLES)
    {
        let mut aspects = Vec::new();
        for (name, ratings) in ratings {
            let outputs = systems.iter().map(|system| {
                let case = [*system, id, name];
                match selections.get(&case) {
                    Some((_, selected)) => {
                        let f1 = 100.0 * votes::counts(ratings, selected).f1();
                        Some(Output::Selected { selected, f1 })
                    }
                    None => texts.get(&case).map(|text| Output::Written { text }),
                }
            });
            let (annotators, votes) = (ratings.len(), votes::tally(ratings));
            aspects.push(Aspect { name, annotators, votes, outputs: outputs.collect() });
        }
        articles.push(Article { id, subset, sentences, aspects });
    }
    Ok(serde_json::to_string(&Browser {
        ablations: systems.iter().copied().filter(|system| results.is_ablation(system)).collect(),
        systems: systems.clone(),
        keywords: &results.setting.keywords,
        total: rated().count(),
        articles,
    })?)
}
