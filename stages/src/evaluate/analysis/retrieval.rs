//! Whether ranking by an exemplar finds a domain's articles better than a keyword search (section 3.1).
//!
//! The evaluation articles are known to be on their domain, so the measure is how many of them reach
//! the top 1%. The search is a step of its own, which no exemplar affects.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use aspectnews_pipeline::{Global, Inputs, Map, Output, Work};
use aspectnews_schemas::{Article, DomainMention, DomainScore, EvalMatch, Retrieval};
use aspectnews_text::words::canonical;
use serde::Serialize;

use super::Resampling;
use crate::profile::Limit;
use crate::shared::eval_set;
use crate::shared::shards;

/// Looks for each domain's name in exactly the text that `filter` ranks.
#[derive(Serialize)]
pub(crate) struct Search {
    pub domains: Vec<String>,
    pub max_ranked_articles: Limit,
    pub max_sentences: Limit,
}

impl Map for Search {
    const VERSION: u32 = 2;
    /// A shard of `articles`, and how many of its first rows.
    type Task = (usize, usize);
    type Shared = ();

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<Self::Task>>> {
        shards::first::<Article>(inputs, self.max_ranked_articles.or_max())
    }

    fn prepare(&self, _: &Inputs) -> Result<()> {
        Ok(())
    }

    fn run(
        &self,
        _: &(),
        &(shard, rows): &Self::Task,
        inputs: &Inputs,
        output: &mut Output,
    ) -> Result<()> {
        let mut found = Vec::new();
        for (article, sentences) in &shards::articles_with_sentences(inputs, shard)?[..rows] {
            let ranked = sentences.iter().take(self.max_sentences.or_max());
            let text: String = ranked.map(|sentence| canonical(&sentence.text) + "\n").collect();
            for domain in &self.domains {
                let mentions = text.matches(&canonical(domain)).count() as u32;
                found.extend((mentions > 0).then(|| DomainMention {
                    domain: domain.clone(),
                    article_id: article.article_id.clone(),
                    mentions,
                }));
            }
        }
        output.write(found)
    }
}

#[derive(Serialize)]
pub(crate) struct MeasureRetrieval(pub Resampling);

/// What is kept of one domain's ranking, which is too long to hold.
#[derive(Default)]
struct Ranking {
    length: u32,
    /// The ranks of the articles that hold an evaluation article.
    ranks: HashMap<String, u32>,
}

impl Global for MeasureRetrieval {
    const VERSION: u32 = 2;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let matches = inputs.all::<EvalMatch>()?;
        let articles = eval_set::articles(inputs)?;
        for (domain, ranking) in rankings(inputs, &matches)? {
            let own =
                articles.iter().filter(|article| canonical(&article.domain) == canonical(&domain));
            // A target is found when any of its copies in the corpus is.
            let copies = own.map(|article| {
                let own =
                    matches.iter().filter(|found| found.eval_article_id == article.article_id);
                let ranked = own.filter(|found| ranking.ranks.contains_key(&found.article_id));
                ranked.map(|found| &found.article_id).collect::<Vec<_>>()
            });
            let targets: Vec<_> = copies.filter(|copies| !copies.is_empty()).collect();
            if targets.is_empty() {
                continue;
            }
            let cutoff = ranking.length.div_ceil(100);
            let closest = ranking.ranks.iter().filter(|(_, rank)| **rank <= cutoff);
            let closest: HashSet<_> = closest.map(|(id, _)| id.clone()).collect();
            let searched = most_mentions(inputs, &domain, cutoff as usize)?;
            for (method, top) in [("exemplar", closest), ("keyword", searched)] {
                let hits =
                    || targets.iter().map(|copies| copies.iter().any(|id| top.contains(*id)));
                let (share, interval) = self.0.mean(hits().map(|hit| 100.0 * f64::from(hit)));
                output.write([Retrieval {
                    domain: domain.clone(),
                    method: method.to_owned(),
                    ranked: ranking.length,
                    cutoff,
                    targets: targets.len() as u32,
                    found: hits().map(u32::from).sum(),
                    share,
                    ci_low: interval.low,
                    ci_high: interval.high,
                }])?;
            }
        }
        Ok(())
    }
}

fn rankings(inputs: &Inputs, matches: &[EvalMatch]) -> Result<BTreeMap<String, Ranking>> {
    let copies: HashSet<_> = matches.iter().map(|found| &found.article_id).collect();
    let mut rankings: BTreeMap<_, Ranking> = BTreeMap::new();
    for shard in 0..inputs.shard_rows::<DomainScore>()?.len() {
        for DomainScore { domain, article_id, rank, .. } in inputs.shard(shard)? {
            let ranking = rankings.entry(domain).or_default();
            ranking.length += 1;
            if copies.contains(&article_id) {
                ranking.ranks.entry(article_id).or_insert(rank);
            }
        }
    }
    Ok(rankings)
}

/// Ties go to the article whose id hashes lowest: a source sorted by topic or date would bias any
/// rule that went by its order.
fn most_mentions(inputs: &Inputs, domain: &str, count: usize) -> Result<HashSet<String>> {
    let mut top = BTreeSet::new();
    for shard in 0..inputs.shard_rows::<DomainMention>()?.len() {
        let rows = inputs.shard::<DomainMention>(shard)?.into_iter();
        for row in rows.filter(|row| row.domain == domain) {
            let draw = *blake3::hash(row.article_id.as_bytes()).as_bytes();
            top.insert((Reverse(row.mentions), draw, row.article_id));
            if top.len() > count {
                top.pop_last();
            }
        }
    }
    Ok(top.into_iter().map(|(_, _, id)| id).collect())
}
