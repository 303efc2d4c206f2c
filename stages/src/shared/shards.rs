//! The commonest map: one task for each shard of a table.

use anyhow::Result;
use aspectnews_pipeline::{Inputs, Row, Work};
use aspectnews_schemas::{Article, CorpusArticle, Mixture, Sentence};

/// A task's output takes its place among the shards, so tables made this way line up with `R`.
pub(crate) fn each<R: Row>(inputs: &Inputs) -> Result<Vec<Work<usize>>> {
    Ok(inputs
        .shard_rows::<R>()?
        .into_iter()
        .enumerate()
        .map(|(task, size)| Work { task, size })
        .collect())
}

/// A task for each shard that holds any of the table's first `count` rows, with how many it holds.
pub(crate) fn first<R: Row>(inputs: &Inputs, count: usize) -> Result<Vec<Work<(usize, usize)>>> {
    let mut left = count;
    let work = |(shard, rows): (usize, u64)| {
        let rows = left.min(rows as usize);
        left -= rows;
        (rows > 0).then_some(Work { task: (shard, rows), size: rows as u64 })
    };
    Ok(inputs.shard_rows::<R>()?.into_iter().enumerate().filter_map(work).collect())
}

/// Takes from `rows` those at its front that `belong`. Tables that line up keep each other's order.
pub(crate) fn take_while<'a, R>(rows: &mut &'a [R], belong: impl Fn(&R) -> bool) -> &'a [R] {
    let (taken, rest) = rows.split_at(rows.iter().take_while(|row| belong(row)).count());
    *rows = rest;
    taken
}

pub(crate) fn articles_with_sentences(
    inputs: &Inputs,
    shard: usize,
) -> Result<Vec<(Article, Vec<Sentence>)>> {
    let mut sentences = inputs.shard::<Sentence>(shard)?.into_iter();
    let pair = |article: Article| {
        let own = sentences.by_ref().take(article.sentence_count as usize).collect();
        (article, own)
    };
    Ok(inputs.shard(shard)?.into_iter().map(pair).collect())
}

/// The table whose rows samples are made from.
#[derive(Clone, Copy)]
pub(crate) enum Texts {
    Corpus,
    Mixtures,
}

pub(crate) struct Text {
    pub article_id: String,
    pub sentences: Vec<String>,
}

impl Texts {
    pub fn tasks(self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        match self {
            Self::Corpus => each::<CorpusArticle>(inputs),
            Self::Mixtures => each::<Mixture>(inputs),
        }
    }

    pub fn shard(self, inputs: &Inputs, shard: usize) -> Result<Vec<Text>> {
        let of_corpus =
            |CorpusArticle { article_id, sentences, .. }| Text { article_id, sentences };
        let of_mixture = |Mixture { article_id, sentences, .. }| Text { article_id, sentences };
        Ok(match self {
            Self::Corpus => inputs.shard(shard)?.into_iter().map(of_corpus).collect(),
            Self::Mixtures => inputs.shard(shard)?.into_iter().map(of_mixture).collect(),
        })
    }
}
