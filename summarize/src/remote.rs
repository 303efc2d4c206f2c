//! The model's part of a batch, in a form that can travel to other machines.

use serde::{Deserialize, Serialize};

use crate::{Document, Reading, Request, Result};

/// Other machines, each with the same [`Summarizer`](crate::Summarizer).
pub trait Readers: Send + Sync {
    /// How many portions keep them all busy.
    fn portions(&self) -> usize;

    /// The result of [`Summarizer::read_portion`](crate::Summarizer::read_portion) for each, in order.
    fn read(&self, portions: Vec<Portion>) -> Result<Vec<Vec<Reading>>>;
}

/// Some documents, with what to read them for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Portion {
    pub(crate) texts: Vec<Text>,
    /// The sentence that documents are ranked by, if there is one.
    pub(crate) topic: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Text {
    sentences: Vec<String>,
    /// Each aspect's keywords.
    pub aspects: Vec<Vec<String>>,
}

impl Text {
    pub fn asked_for<'a>(&'a self, keywords: &'a [String]) -> aspectnews_model::Document<'a> {
        aspectnews_model::Document { keywords, sentences: &self.sentences }
    }
}

impl Portion {
    pub(crate) fn of(documents: &[&Document], request: &Request) -> Self {
        let text = |document: &&Document| Text {
            sentences: document.lines().cloned().collect(),
            aspects: request.aspects_of(document).into_iter().map(|it| it.keywords).collect(),
        };
        let topic = request.triage.iter().map(|triage| triage.about.clone()).collect();
        Self { texts: documents.iter().map(text).collect(), topic }
    }

    /// About `count` portions with similar numbers of sentences, and the documents in order.
    pub(crate) fn split(self, count: usize) -> Vec<Self> {
        let total: usize = self.texts.iter().map(|text| text.sentences.len()).sum();
        let (mut portions, mut sentences) = (Vec::<Self>::new(), 0);
        for text in self.texts {
            let is_full = sentences * count >= total * portions.len();
            sentences += text.sentences.len();
            match portions.last_mut() {
                Some(portion) if !is_full => portion.texts.push(text),
                _ => portions.push(Self { texts: vec![text], topic: self.topic.clone() }),
            }
        }
        portions
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_split_keeps_every_document_in_order_in_even_portions(
            lengths in prop::collection::vec(1..40usize, 1..50),
            count in 1..20usize,
        ) {
            let text = |(at, length): (usize, &usize)| Text {
                sentences: vec![at.to_string(); *length],
                aspects: Vec::new(),
            };
            let texts: Vec<_> = lengths.iter().enumerate().map(text).collect();
            let portions = Portion { texts: texts.clone(), topic: vec!["fraud".to_owned()] }.split(count);
            prop_assert!(portions.len() <= count);
            for portion in &portions {
                let sentences: usize = portion.texts.iter().map(|text| text.sentences.len()).sum();
                prop_assert!(sentences <= lengths.iter().sum::<usize>() / count + 40);
                prop_assert_eq!(&portion.topic, &["fraud"]);
            }
            prop_assert_eq!(portions.into_iter().flat_map(|it| it.texts).collect::<Vec<_>>(), texts);
        }
    }
}
