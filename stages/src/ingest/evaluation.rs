//! An evaluation set's tables: `eval_sentences`, and `annotations` or `reference_summaries`.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_schemas::{Annotation, EvalSentence, ReferenceSummary, Reject};
use aspectnews_text::votes;
use serde::Serialize;

use super::ISOLATED;
use crate::Profile;
use crate::datasets::rated;
use crate::experiment::sources::Found;
use crate::shared::names::{Stage, Subset};

/// An evaluation article as its source gives it.
pub(crate) struct Rated {
    pub id: Option<String>,
    pub domain: String,
    pub sentences: Vec<String>,
    /// For each aspect, each annotator's rating of each sentence.
    pub ratings: BTreeMap<String, Vec<Vec<u8>>>,
}

/// The id of a domain's article number `index`, counted from 0.
pub(crate) fn numbered(domain: &str, index: usize) -> String {
    format!("{domain}-{index:03}")
}

#[derive(Serialize)]
pub(crate) struct IngestEvaluation {
    #[serde(skip)]
    files: Found,
    dataset: String,
    tuning_articles: usize,
}

impl IngestEvaluation {
    pub fn new(profile: &Profile, files: Found) -> Self {
        Self {
            files,
            dataset: rated::name(profile),
            tuning_articles: profile.ingest.tuning_articles,
        }
    }

    fn read(&self) -> Result<(Vec<Rated>, Vec<Reject>)> {
        let (articles, rejects) = rated::read(self.files.get()?)?;
        let first = rejects.first().and_then(|reject| {
            Some(format!("\n  {}: {}", reject.article_id, reject.detail.as_ref()?))
        });
        ensure!(
            !articles.is_empty(),
            "the evaluation set {} has no usable article{}",
            self.dataset,
            first.unwrap_or_default()
        );
        Ok((articles, rejects))
    }

    /// The aspects that are rated. A wrong file is found here, before any work.
    pub fn aspects(&self) -> Result<Vec<String>> {
        Ok(self.read()?.0.into_iter().flat_map(|article| article.ratings.into_keys()).collect())
    }
}

impl Global for IngestEvaluation {
    const VERSION: u32 = 2;

    fn run(&self, _: &Inputs, output: &mut Output) -> Result<()> {
        let (articles, rejects) = self.read()?;
        write_rated(&self.dataset, with_subsets(articles, self.tuning_articles), rejects, output)
    }
}

/// The first `tuning` articles of each domain are the `tuning` subset. Each gets an id.
pub(crate) fn with_subsets(articles: Vec<Rated>, tuning: usize) -> Vec<(Rated, Subset)> {
    let mut seen: HashMap<String, usize> = HashMap::new();
    let place = |mut article: Rated| {
        let index =
            *seen.entry(article.domain.clone()).and_modify(|index| *index += 1).or_default();
        article.id.get_or_insert_with(|| numbered(&article.domain, index));
        (article, Subset::at(index, tuning))
    };
    articles.into_iter().map(place).collect()
}

/// Writes `articles`, each of which has an id and a subset.
pub(crate) fn write_rated(
    dataset: &str,
    articles: Vec<(Rated, Subset)>,
    mut rejects: Vec<Reject>,
    output: &mut Output,
) -> Result<()> {
    let (mut all_sentences, mut annotations) = (Vec::new(), Vec::new());
    for (Rated { id, domain, sentences, ratings }, subset) in articles {
        let article_id = id.unwrap_or_default();
        all_sentences.extend(sentence_rows([dataset, &domain, &article_id], subset, sentences));
        for (aspect, ratings) in ratings {
            let kept = votes::counted(&ratings);
            for ((annotator, ratings), kept) in (0..).zip(ratings).zip(kept) {
                if !kept {
                    let detail = format!(
                        "annotation {annotator} for {aspect} shares no sentence with any other"
                    );
                    rejects.push(Stage::Ingest.reject(&article_id, ISOLATED, Some(detail)));
                }
                annotations.extend((0..).zip(ratings).map(|(position, rating)| Annotation {
                    dataset: dataset.to_owned(),
                    article_id: article_id.clone(),
                    aspect: aspect.clone(),
                    annotator,
                    position,
                    rating: rating.into(),
                    kept,
                }));
            }
        }
    }
    output.write(all_sentences)?;
    output.write(annotations)?;
    output.write(rejects)
}

fn sentence_rows(
    [dataset, domain, article_id]: [&str; 3],
    subset: Subset,
    sentences: Vec<String>,
) -> impl Iterator<Item = EvalSentence> {
    (0..).zip(sentences).map(move |(position, text)| EvalSentence {
        dataset: dataset.to_owned(),
        domain: domain.to_owned(),
        article_id: article_id.to_owned(),
        subset: subset.name().to_owned(),
        position,
        text,
    })
}

/// An evaluation article with written summaries.
pub(crate) struct Referenced {
    pub id: String,
    pub sentences: Vec<String>,
    /// By aspect.
    pub summaries: BTreeMap<String, Vec<String>>,
}

impl Referenced {
    pub fn write(
        self,
        dataset: &str,
        domain: &str,
        subset: Subset,
        output: &mut Output,
    ) -> Result<()> {
        output.write(sentence_rows([dataset, domain, &self.id], subset, self.sentences))?;
        self.summaries.into_iter().try_for_each(|(aspect, texts)| {
            output.write((0..).zip(texts).map(|(annotator, text)| ReferenceSummary {
                dataset: dataset.to_owned(),
                article_id: self.id.clone(),
                aspect: aspect.clone(),
                annotator,
                text,
            }))
        })
    }
}
