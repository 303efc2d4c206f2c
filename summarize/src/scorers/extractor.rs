//! A fine-tuned extractor. Its scores are probabilities.

use aspectnews_model::{Document, Extractor};

use crate::{Result, Scorer, Scores};

impl Scorer for Extractor {
    fn score(&self, documents: &[Document<'_>]) -> Result<Vec<Scores>> {
        // In f32, confident sentences would all round to 1 and tie.
        let sigmoid = |logit: f32| 1.0 / (1.0 + (-f64::from(logit)).exp());
        let scores = |logits: Vec<f32>| Vec::from_iter(logits.into_iter().map(sigmoid)).into();
        Ok(self.logits(documents)?.into_iter().map(scores).collect())
    }
}
