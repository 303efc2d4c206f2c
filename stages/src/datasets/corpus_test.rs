//! The corpus's test split as an evaluation set for generic summaries.

use std::collections::HashSet;

use anyhow::Result;
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_schemas::{Article, Reject};
use serde::Serialize;

use super::{DataSet, MAIN};
use crate::experiment::estimate::{ARTICLE_SENTENCES, Extent};
use crate::ingest::Referenced;
use crate::profile::{Benchmark, CNN_DAILYMAIL, Limit};
use crate::report::{Results, Table, counted, scores};
use crate::shared::eval_set::Gold;
use crate::shared::names::{Stage, Subset};
use crate::shared::shards::articles_with_sentences;

const CORPUS_TEST: &str = "corpus-test";
const ASPECT: &str = "generic";

pub(super) const SET: DataSet = DataSet {
    name: CORPUS_TEST,
    benchmark: Some(Benchmark::CorpusTest),
    source: |_| None,
    ingest: |step, profile, _| {
        Stage::Ingest
            .global(step, IngestTestSplit { max_articles: profile.corpus_test.max_articles })
    },
    gold: Gold::References,
    systems: |profile| Some(&profile.corpus_test.systems),
    keywords: |_| [(ASPECT.to_owned(), Vec::new())].into(),
    extent: |profile, _| {
        let known = if profile.ingest.corpus == CNN_DAILYMAIL { 11_490 } else { 0 };
        let articles = profile.corpus_test.max_articles.or_max().min(known);
        Extent::of_sentences(articles * ARTICLE_SENTENCES as usize, 1)
    },
    tables,
    ..MAIN
};

#[derive(Serialize)]
struct IngestTestSplit {
    max_articles: Limit,
}

impl Global for IngestTestSplit {
    const VERSION: u32 = 1;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let is_usable = |article: &Article| {
            article.split == "test"
                && article.sentence_count > 0
                && article.highlights.chars().any(char::is_alphanumeric)
        };
        let mut taken = HashSet::new();
        for shard in 0..inputs.shard_rows::<Article>()?.len() {
            if !inputs.shard(shard)?.iter().any(is_usable) {
                continue;
            }
            for (article, sentences) in articles_with_sentences(inputs, shard)? {
                if taken.len() == self.max_articles.or_max() {
                    return Ok(());
                }
                if !is_usable(&article) || !taken.insert(article.article_id.clone()) {
                    continue;
                }
                let sentences = sentences.into_iter().map(|sentence| sentence.text).collect();
                let summaries = [(ASPECT.to_owned(), vec![article.highlights])].into();
                let article = Referenced { id: article.article_id, sentences, summaries };
                article.write(CORPUS_TEST, "corpus", Subset::Test, output)?;
            }
        }
        let why = || Some("the corpus has no test split".to_owned());
        output.write(
            taken.is_empty().then(|| Stage::Ingest.reject(CORPUS_TEST, Reject::NOT_RUN, why())),
        )
    }
}

fn tables(results: &Results) -> Result<Vec<Table>> {
    if !results.shows(&SET) {
        return Ok(Vec::new());
    }
    let title = format!("Generic summaries of {}", results.setting.corpus);
    let table = scores::mean_rouge(results, &title, CORPUS_TEST)?;
    if let not_run @ Some(_) = results.why_not_scored(&SET) {
        return Ok(vec![Table { not_run, ..table }]);
    }
    let lede = format!(
        "Without keywords, against the highlights of {} of the test split. The paper has no such \
         table. R-L is over the whole summary, and so is lower than the ROUGE-Lsum that is usual \
         for CNN/DM.",
        counted(results.size(CORPUS_TEST), "article")
    );
    let notes = scores::partial(results, CORPUS_TEST, &results.systems(CORPUS_TEST));
    Ok(vec![Table { lede, notes, ..table }])
}
