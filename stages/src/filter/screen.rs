//! Judges each article alone, and finds the evaluation articles by their text.
//!
//! Evaluation articles have no ids and are cut short, so an article matches one when it holds all
//! of it or half of its sentences, whatever the case, spacing and punctuation.

use anyhow::Result;
use aspectnews_pipeline::{Inputs, Map, Output, Work};
use aspectnews_schemas::{Article, EvalMatch, Screening};
use aspectnews_text::matching::Matcher;
use aspectnews_text::words;
use serde::Serialize;

use super::{articles_with_sentences, first_serials, long_enough};
use crate::shared::eval_set::{self, EvalArticle};
use crate::shared::names::Stage;
use crate::shared::shards;

#[derive(Serialize)]
pub(crate) struct Screen {
    pub min_sentence_words: usize,
    pub min_sentences: usize,
}

impl Map for Screen {
    const VERSION: u32 = 1;
    type Task = usize;
    type Shared = (Vec<EvalArticle>, Matcher, Vec<u64>);

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        shards::each::<Article>(inputs)
    }

    fn prepare(&self, inputs: &Inputs) -> Result<Self::Shared> {
        let targets = eval_set::articles(inputs)?;
        let matcher = Matcher::new(
            &targets.iter().map(|target| target.sentences.clone()).collect::<Vec<_>>(),
        );
        Ok((targets, matcher, first_serials(inputs)?))
    }

    fn run(
        &self,
        (targets, matcher, serials): &Self::Shared,
        shard: &usize,
        inputs: &Inputs,
        output: &mut Output,
    ) -> Result<()> {
        let (mut screenings, mut all_matches, mut rejects) = (Vec::new(), Vec::new(), Vec::new());
        for (serial, (article, sentences)) in
            (serials[*shard]..).zip(articles_with_sentences(inputs, *shard)?)
        {
            let folded = words::fold(&article.text);
            let matches = matcher.find_folded(&folded);
            let usable =
                sentences.iter().filter(|sentence| long_enough(sentence, self.min_sentence_words));
            let usable = usable.take(self.min_sentences).count();
            let problem = if let Some(found) = matches.first() {
                Some((
                    "evaluation article",
                    Some(format!("holds {}", targets[found.target].article_id)),
                ))
            } else if article.split != "train" {
                Some(("not in the training split", Some(article.split.clone())))
            } else if !article.highlights.chars().any(char::is_alphanumeric) {
                Some(("no highlights", None))
            } else if usable < self.min_sentences {
                Some((
                    "too few sentences",
                    Some(format!("{usable} of {} words or more", self.min_sentence_words)),
                ))
            } else {
                None
            };
            all_matches.extend(matches.iter().map(|found| EvalMatch {
                dataset: targets[found.target].dataset.clone(),
                eval_article_id: targets[found.target].article_id.clone(),
                article_id: article.article_id.clone(),
                whole: found.whole,
                share: found.share,
                highlights: article.highlights.clone(),
            }));
            let reason = problem.as_ref().map(|(reason, _)| (*reason).to_owned());
            rejects.extend(
                problem.map(|(reason, detail)| {
                    Stage::Filter.reject(&article.article_id, reason, detail)
                }),
            );
            let fingerprint = blake3::hash(folded.as_bytes()).to_hex()[..32].to_owned();
            screenings.push(Screening {
                article_id: article.article_id,
                serial,
                fingerprint,
                reason,
            });
        }
        output.write(screenings)?;
        output.write(all_matches)?;
        output.write(rejects)
    }
}
