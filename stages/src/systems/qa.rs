//! `qa`: the sentences that hold the answers to "What is {keyword}?" (section 5.2).

use std::collections::BTreeSet;

use anyhow::Result;
use aspectnews_model::{Answerer, ModelFiles, Question};
use aspectnews_pipeline::Step;
use serde_json::json;

use super::System;
use crate::experiment::sources::Need;
use crate::predict::{Case, Ranking, Task, each_case};

const ABOUT: &str = "The sentences that hold a model's answers to \"What is KEYWORD?\".";

pub(super) const SYSTEM: System = System {
    model: |profile| Some(Need::Answerer(profile.qa.model.clone())),
    passes: |aspects, keywords| aspects * keywords,
    ..System::new("qa", ABOUT, predict)
};

fn predict(task: &Task<'_>) -> Step {
    let model = task.encoder(&task.profile.qa.model);
    task.ranked_by(json!({ "answers": model }), move |_, _| {
        let answerer = Answerer::load(ModelFiles::fetch(&model.name)?, &model.backend()?)?;
        Ok(each_case(move |step, Case { article, aspect, .. }| {
            let (sentences, keywords) = (&article.sentences, step.keywords(aspect)?);
            let picks = picks(&answerer, sentences, keywords, step.sentences)?;
            Ok(Some(Ranking::of_picks(picks, sentences.len())))
        }))
    })
}

/// The first `count` of them in document order. Keywords often share an answer, so there may be fewer.
fn picks(
    answerer: &Answerer,
    sentences: &[String],
    keywords: &[String],
    count: usize,
) -> Result<Vec<usize>> {
    let context = sentences.join(" ");
    let texts: Vec<_> = keywords.iter().map(|keyword| format!("What is {keyword}?")).collect();
    let questions: Vec<_> =
        texts.iter().map(|question| Question { question, context: &context }).collect();
    let starts = answerer.answer(&questions)?.into_iter().flatten().map(|answer| answer.span.start);
    Ok(holding(sentences, starts).into_iter().take(count).collect())
}

/// The positions of the sentences at these bytes of their text joined by spaces.
fn holding(sentences: &[String], bytes: impl Iterator<Item = usize>) -> BTreeSet<usize> {
    let ends = sentences.iter().scan(0, |next, sentence| {
        *next += sentence.len() + 1;
        Some(*next - 1)
    });
    let ends: Vec<_> = ends.collect();
    bytes.map(|byte| ends.partition_point(|end| *end <= byte).min(ends.len() - 1)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn answers_count_once_for_each_sentence_in_document_order() {
        let sentences = ["Né.", "Two.", "Three."].map(String::from);
        let at =
            |bytes: &[usize]| Vec::from_iter(super::holding(&sentences, bytes.iter().copied()));
        assert_eq!(at(&[10, 3, 0]), [0, 2]);
        // A tokenizer may count the space before a word as the word's.
        assert_eq!(at(&[4, 5, 8]), [1]);
    }
}
