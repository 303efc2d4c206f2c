//! Ranks articles by the mean cosine between their sentences and a domain's exemplar (appendix A.2).
//!
//! That mean is the exemplar's dot product with the mean of the sentences' unit vectors. So the
//! articles are encoded once, and a new exemplar costs one sentence.

use std::collections::BTreeMap;

use anyhow::Result;
use aspectnews_model::{Embedder, Role, TokenVectors};
use aspectnews_pipeline::{Global, Inputs, Map, Output, Work};
use aspectnews_schemas::{Article, ArticleEmbedding, DomainScore};
use aspectnews_text::select;
use serde::Serialize;

use super::articles_with_sentences;
use crate::profile::{Domain, Limit};
use crate::shared::encoder::{ARTICLES_AT_ONCE, Encoder};
use crate::shared::shards;

#[derive(Serialize)]
pub(crate) struct Embed {
    #[serde(flatten)]
    pub encoder: Encoder,
    pub max_ranked_articles: Limit,
    pub max_sentences: Limit,
}

impl Map for Embed {
    const VERSION: u32 = 1;
    /// A shard of `articles`, and how many of its first rows.
    type Task = (usize, usize);
    type Shared = Embedder;

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<Self::Task>>> {
        shards::first::<Article>(inputs, self.max_ranked_articles.or_max())
    }

    fn prepare(&self, _: &Inputs) -> Result<Embedder> {
        self.encoder.embedder(None)
    }

    fn run(
        &self,
        embedder: &Embedder,
        &(shard, rows): &Self::Task,
        inputs: &Inputs,
        output: &mut Output,
    ) -> Result<()> {
        let limit = self.max_sentences.or_max();
        for articles in articles_with_sentences(inputs, shard)?[..rows].chunks(ARTICLES_AT_ONCE) {
            let texts: Vec<_> = articles
                .iter()
                .flat_map(|(_, sentences)| sentences.iter().take(limit))
                .map(|sentence| &sentence.text)
                .collect();
            let mut vectors = embedder.sentences(&texts)?.into_iter();
            output.write(articles.iter().map(|(article, sentences)| {
                let own: Vec<_> = vectors.by_ref().take(limit.min(sentences.len())).collect();
                let mean = |column: usize| {
                    own.iter().map(|vector| vector[column]).sum::<f32>() / own.len() as f32
                };
                ArticleEmbedding {
                    article_id: article.article_id.clone(),
                    embedding: (0..own.first().map_or(0, Vec::len)).map(mean).collect(),
                }
            }))?;
            output.progress().advance(articles.len() as u64);
        }
        Ok(())
    }
}

#[derive(Serialize)]
pub(crate) struct Rank {
    #[serde(flatten)]
    pub encoder: Encoder,
    pub domains: BTreeMap<String, Domain>,
}

impl Global for Rank {
    const VERSION: u32 = 1;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let exemplars: Vec<_> = self.domains.values().map(|domain| &domain.exemplar).collect();
        let exemplars = self.encoder.embedder(None)?.encode_as(Role::Query, &exemplars)?;
        let exemplars: Vec<_> = exemplars.iter().map(TokenVectors::sentence).collect();
        let (mut ids, mut similarities) = (Vec::new(), vec![Vec::new(); exemplars.len()]);
        for shard in 0..inputs.shard_rows::<ArticleEmbedding>()?.len() {
            for ArticleEmbedding { article_id, embedding } in inputs.shard(shard)? {
                for (exemplar, similarities) in exemplars.iter().zip(&mut similarities) {
                    similarities
                        .push(exemplar.iter().zip(&embedding).map(|(a, b)| f64::from(a * b)).sum());
                }
                ids.push(article_id);
            }
        }
        for (domain, similarities) in self.domains.keys().zip(similarities) {
            output.write((1..).zip(select::ranking(&similarities)).map(|(rank, index)| {
                DomainScore {
                    domain: domain.clone(),
                    article_id: ids[index].clone(),
                    similarity: similarities[index] as f32,
                    rank,
                }
            }))?;
        }
        Ok(())
    }
}
