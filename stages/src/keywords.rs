//! `keywords`: each article's words of highest TF-IDF that also occur in its highlights (section 4.1).

use anyhow::Result;
use aspectnews_pipeline::{Global, Inputs, Map, Output, Work};
use aspectnews_schemas::{CorpusArticle, Keyword, TermCount, TermStat};
use aspectnews_text::tfidf::{self, Idf};
use serde::{Deserialize, Serialize};

use crate::profile;
use crate::shared::shards;

fn corpus_size(inputs: &Inputs) -> Result<u64> {
    Ok(inputs.shard_rows::<CorpusArticle>()?.iter().sum())
}

/// `corpus` to `term_counts`.
#[derive(Serialize)]
pub(crate) struct CountTerms {}

impl Map for CountTerms {
    const VERSION: u32 = 1;
    type Task = usize;
    type Shared = ();

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        shards::each::<CorpusArticle>(inputs)
    }

    fn prepare(&self, _: &Inputs) -> Result<()> {
        Ok(())
    }

    fn run(&self, (): &(), shard: &usize, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let texts: Vec<_> = inputs
            .shard::<CorpusArticle>(*shard)?
            .iter()
            .map(|article| article.sentences.join(" "))
            .collect();
        let counts = tfidf::document_frequencies(texts.iter().map(String::as_str));
        output.write(counts.into_iter().map(|(term, articles)| TermCount { term, articles }))
    }
}

/// `term_counts` to `term_stats`.
#[derive(Serialize)]
pub(crate) struct SumTerms {}

impl Global for SumTerms {
    const VERSION: u32 = 1;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        #[derive(Deserialize)]
        struct Sum {
            term: String,
            articles: u64,
        }
        let size = corpus_size(inputs)? as f64;
        inputs.query(
            "SELECT term, sum(articles) AS articles FROM term_counts GROUP BY term ORDER BY term",
            |sums: Vec<Sum>| {
                let stat = |Sum { term, articles }| TermStat {
                    term,
                    document_frequency: articles,
                    idf: (size / articles as f64).ln(),
                };
                output.write(sums.into_iter().map(stat))
            },
        )
    }
}

/// `corpus` and `term_stats` to `keywords`.
#[derive(Serialize)]
pub(crate) struct PickKeywords(pub profile::Keywords);

impl Map for PickKeywords {
    const VERSION: u32 = 1;
    type Task = usize;
    type Shared = Idf;

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        shards::each::<CorpusArticle>(inputs)
    }

    fn prepare(&self, inputs: &Inputs) -> Result<Idf> {
        let frequencies =
            inputs.all::<TermStat>()?.into_iter().map(|stat| (stat.term, stat.document_frequency));
        Ok(Idf::new(corpus_size(inputs)?, frequencies))
    }

    fn run(&self, idf: &Idf, shard: &usize, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let profile::Keywords { count, min_characters } = self.0;
        output.write(inputs.shard::<CorpusArticle>(*shard)?.iter().flat_map(|article| {
            let keywords = tfidf::keywords(
                &article.sentences.join(" "),
                &article.highlights,
                idf,
                count,
                min_characters,
            );
            (1..).zip(keywords).map(|(rank, keyword)| Keyword {
                article_id: article.article_id.clone(),
                rank,
                keyword: keyword.term,
                tf_idf: keyword.tf_idf,
                in_highlights: keyword.in_highlights,
            })
        }))
    }
}
