//! `predict`: each system's ranking of each evaluation article's sentences, for each of its aspects.

pub(crate) mod outside;
mod ranking;
mod task;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use aspectnews_model::{Document, ModelFiles};
use aspectnews_pipeline::{Inputs, Map, Output, Work};
use aspectnews_schemas::Reject;
use aspectnews_summarize::Scorer;
use aspectnews_text::select;
use serde::Serialize;

pub(crate) use outside::Outside;
pub(crate) use ranking::{Case, Ranking};
pub(crate) use task::Task;

use crate::shared::encoder::Compute;
use crate::shared::eval_set::{self, EvalArticle, Gold};
use crate::shared::names::{Stage, Subset};

/// A task ends with the article that brings it to this many sentences.
const TASK_SENTENCES: usize = 250;

#[derive(Serialize)]
pub(crate) struct Predict {
    pub system: String,
    /// Stands for `load` in the step's key.
    pub method: serde_json::Value,
    pub seed: Option<u64>,
    pub gold: Gold,
    pub sentences: usize,
    pub block_trigrams: bool,
    /// By aspect; `None` for a system that takes none.
    pub keywords: Option<BTreeMap<String, Vec<String>>>,
    #[serde(skip)]
    pub load: Box<Load>,
    #[serde(skip)]
    pub compute: Compute,
    /// The subset that the system learned from, which it does not summarize.
    #[serde(skip)]
    pub left_out: Option<Subset>,
}

type Load = dyn Fn(&Predict, &Inputs) -> Result<Ranker> + Send + Sync;

/// A loaded system. It gives `None` for a case whose highlights it lacks.
pub(crate) type Ranker =
    Box<dyn Fn(&Predict, &[Case<'_>]) -> Result<Vec<Option<Ranking>>> + Send + Sync>;

pub(crate) fn each_case(
    rank: impl Fn(&Predict, &Case<'_>) -> Result<Option<Ranking>> + Send + Sync + 'static,
) -> Ranker {
    Box::new(move |step, cases| cases.iter().map(|case| rank(step, case)).collect())
}

/// A system had nothing to learn from. The reason goes to `rejects`, and the run goes on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct NotRun(pub String);

impl Map for Predict {
    const VERSION: u32 = 1;
    type Task = Range<usize>;
    type Shared = (Vec<EvalArticle>, Result<Ranker, NotRun>);

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<Range<usize>>>> {
        let mut tasks: Vec<Range<usize>> = Vec::new();
        let mut sentences = 0;
        for (index, article) in eval_set::articles(inputs)?.iter().enumerate() {
            match tasks.last_mut() {
                Some(task) if sentences < TASK_SENTENCES => task.end += 1,
                _ => {
                    tasks.push(index..index + 1);
                    sentences = 0;
                }
            }
            sentences += article.sentences.len();
        }
        Ok(tasks.into_iter().map(|task| Work { size: task.len() as u64, task }).collect())
    }

    fn prepare(&self, inputs: &Inputs) -> Result<Self::Shared> {
        let ranker = match (self.load)(self, inputs) {
            Ok(ranker) => Ok(ranker),
            Err(error) => Err(error.downcast()?),
        };
        Ok((self.gold.articles(inputs)?, ranker))
    }

    fn run(
        &self,
        (articles, ranker): &Self::Shared,
        task: &Range<usize>,
        _: &Inputs,
        output: &mut Output,
    ) -> Result<()> {
        let (system, seed) = (self.system.as_str(), self.seed);
        let ranker = match ranker {
            Ok(ranker) => ranker,
            Err(NotRun(why)) => {
                let reject = Stage::Predict.reject(system, Reject::NOT_RUN, Some(why.clone()));
                return output.write((task.start == 0).then_some(reject));
            }
        };
        let cases: Vec<_> = (articles[task.clone()].iter())
            .filter(|article| self.left_out.is_none_or(|subset| article.subset != subset))
            .flat_map(|article| {
                article.aspects().map(move |aspect| Case { system, seed, article, aspect })
            })
            .collect();
        for (case, ranking) in cases.iter().zip(ranker(self, &cases)?) {
            match ranking {
                Some(ranking) => case.write_ranking(&ranking, output)?,
                None => {
                    let detail = format!("{system} cannot summarize it for {}", case.aspect);
                    let (id, reason) = (&case.article.article_id, "highlights not in the corpus");
                    output.write([Stage::Predict.reject(id, reason, Some(detail))])?;
                }
            }
        }
        Ok(())
    }
}

pub(crate) fn keywords_of<'a>(
    keywords: &'a BTreeMap<String, Vec<String>>,
    aspect: &str,
) -> Result<&'a [String]> {
    Ok(keywords.get(aspect).with_context(|| format!("the aspect {aspect} has no keywords"))?)
}

impl Predict {
    pub fn keywords(&self, aspect: &str) -> Result<&[String]> {
        self.keywords.as_ref().map_or(Ok(&[]), |keywords| keywords_of(keywords, aspect))
    }

    /// The model of the step whose files this one reads.
    pub fn trained_model(&self, inputs: &Inputs) -> Result<ModelFiles> {
        // Only a system that trains on sections can be left with no examples.
        let why = "no article outside the test split has a URL with a section";
        anyhow::ensure!(!inputs.file_names().is_empty(), NotRun(why.to_owned()));
        ModelFiles::read(&self.system, |name| inputs.file(name).map(Vec::from))
    }

    pub fn by_scorer(
        &self,
        scorer: &dyn Scorer,
        cases: &[Case<'_>],
    ) -> Result<Vec<Option<Ranking>>> {
        let mut documents = Vec::new();
        let mut indices = Vec::new();
        for (index, Case { article, aspect, .. }) in cases.iter().enumerate() {
            let keywords = self.keywords(aspect)?;
            // Without keywords, an article's aspects share one answer.
            if !keywords.is_empty()
                || index == 0
                || !std::ptr::eq(cases[index - 1].article, *article)
            {
                documents.push(Document { keywords, sentences: &article.sentences });
            }
            indices.push(documents.len() - 1);
        }
        let scores = scorer.score(&documents)?;
        let ranking = |index: usize| {
            let scores = scores[index].by_sentence.clone();
            let order = select::ranking(&scores);
            let selected = match self.block_trigrams {
                true => select::without_repeated_trigrams(
                    documents[index].sentences,
                    &order,
                    self.sentences,
                ),
                false => order.iter().copied().take(self.sentences).collect(),
            };
            Some(Ranking { scores, order, selected })
        };
        Ok(indices.into_iter().map(ranking).collect())
    }
}
