//! `samples` for `bert-fk`: articles of different sections, interleaved (Frermann and Klementiev 2019).
//!
//! Every article leads one document, in which up to three others join it. Each of them gives a
//! sample, with its section as the keyword and its highlights as the reference.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use aspectnews_pipeline::{Inputs, Map, Output, Work};
use aspectnews_schemas::{Mixture, Sample, Section};
use aspectnews_text::words;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::profile::Limit;

/// The kind of these samples.
pub(crate) const SECTION: &str = "section";
const MAX_ARTICLES: usize = 4;
const MAX_RUN_SENTENCES: usize = 5;
const WORD_LIMIT: usize = 1500;

#[derive(Serialize)]
pub(crate) struct Mix {
    pub max_train_articles: Limit,
    pub shard_articles: usize,
    pub seed: u64,
}

/// The first `articles` of these shards of `sections`, which are mixed among themselves.
#[derive(Serialize, Deserialize)]
pub(crate) struct Pool {
    shards: Range<usize>,
    articles: usize,
}

impl Map for Mix {
    const VERSION: u32 = 1;
    type Task = Pool;
    type Shared = ();

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<Pool>>> {
        let mut pools: Vec<Pool> = Vec::new();
        let mut left = self.max_train_articles.or_max();
        for (shard, rows) in inputs.shard_rows::<Section>()?.into_iter().enumerate() {
            let articles = left.min(rows as usize);
            left -= articles;
            match pools.last_mut() {
                _ if articles == 0 => {}
                Some(pool) if pool.articles < self.shard_articles => {
                    (pool.shards.end, pool.articles) = (shard + 1, pool.articles + articles);
                }
                _ => pools.push(Pool { shards: shard..shard + 1, articles }),
            }
        }
        Ok(pools.into_iter().map(|task| Work { size: task.articles as u64, task }).collect())
    }

    fn prepare(&self, _: &Inputs) -> Result<()> {
        Ok(())
    }

    fn run(&self, (): &(), pool: &Pool, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let mut articles: Vec<Section> = Vec::new();
        for shard in pool.shards.clone() {
            articles.extend(inputs.shard(shard)?);
        }
        articles.truncate(pool.articles);
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(pool.shards.start as u64);
        for lead in &articles {
            let (mixture, samples) = mix(lead, &articles, &mut random);
            output.write((!samples.is_empty()).then_some(mixture))?;
            output.write(samples)?;
        }
        Ok(())
    }
}

fn mix(lead: &Section, pool: &[Section], random: &mut impl Rng) -> (Mixture, Vec<Sample>) {
    let mut others: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for article in pool.iter().filter(|article| article.section != lead.section) {
        others.entry(&article.section).or_default().push(article);
    }
    let count = random.random_range(0..MAX_ARTICLES);
    let sections = others.values().choose_multiple(random, count);
    let joining = sections.into_iter().filter_map(|articles| articles.choose(random).copied());
    let members: Vec<_> = [lead].into_iter().chain(joining).collect();

    let article_id = format!("mixture-{}", lead.article_id);
    let mut mixture = Mixture { article_id, sentences: Vec::new(), sources: Vec::new() };
    let mut unread: Vec<_> =
        members.iter().map(|article| (*article, article.sentences.iter())).collect();
    let mut length = 0;
    'document: while let Some((article, rest)) =
        unread.iter_mut().filter(|(_, rest)| rest.len() > 0).choose(random)
    {
        for sentence in rest.take(random.random_range(1..=MAX_RUN_SENTENCES)) {
            length += words::count(sentence);
            if length >= WORD_LIMIT {
                break 'document;
            }
            mixture.sentences.push(sentence.clone());
            mixture.sources.push(article.article_id.clone());
        }
    }
    let sample = |article: &&Section| Sample {
        sample_id: format!("{}:{}", mixture.article_id, article.section),
        article_id: mixture.article_id.clone(),
        kind: SECTION.to_owned(),
        keywords: vec![article.section.clone()],
        repeats: 0,
        reference: article.highlights.clone(),
    };
    let present = members.iter().filter(|article| mixture.sources.contains(&article.article_id));
    let samples = present.map(sample).collect();
    (mixture, samples)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn a_mixture_keeps_each_articles_order_and_has_one_sample_for_each() {
        let article = |id: usize| Section {
            article_id: id.to_string(),
            url: String::new(),
            section: format!("s{}", id % 6),
            sentences: (0..3 + id).map(|at| format!("{id} {at}{}", " word".repeat(28))).collect(),
            highlights: format!("about {id}"),
        };
        let pool: Vec<_> = (0..60).map(article).collect();
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let mut sizes = BTreeSet::new();
        for lead in &pool {
            let (mixture, samples) = mix(lead, &pool, &mut random);
            assert!(words::count(&mixture.sentences.join(" ")) < WORD_LIMIT);
            let sources: BTreeSet<_> = mixture.sources.iter().collect();
            let sections: BTreeSet<_> = samples.iter().map(|sample| &sample.keywords).collect();
            assert_eq!((samples.len(), sections.len()), (sources.len(), sources.len()));
            for source in sources {
                let article = &pool[source.parse::<usize>().unwrap()];
                let all = mixture.sentences.iter().zip(&mixture.sources);
                let own: Vec<_> =
                    all.filter(|(_, from)| *from == source).map(|(text, _)| text.clone()).collect();
                assert!(article.sentences.starts_with(&own));
                let is_its = |sample: &&Sample| sample.keywords == [article.section.clone()];
                assert_eq!(samples.iter().find(is_its).unwrap().reference, article.highlights);
            }
            sizes.insert(samples.len());
        }
        assert_eq!(Vec::from_iter(sizes), [1, 2, 3, 4]);
    }
}
