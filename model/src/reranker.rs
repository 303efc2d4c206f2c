//! A cross-encoder: BERT with one output, trained to tell whether a text answers a question.

use rayon::prelude::*;

use crate::batch::{Sequence, by_budget};
use crate::dense::Dense;
use crate::encoder::{Encoder, Keep};
use crate::kernels::dropout::Dropout;
use crate::parameter::Weights;
use crate::tokenizer::Tokenizer;
use crate::{Backend, Error, ModelFiles, Result};

const OUTPUT: &str = "classifier";
const POOLER: &str = "bert.pooler.dense";

pub struct Reranker {
    encoder: Encoder,
    tokenizer: Tokenizer,
    pooler: Dense,
    output: Dense,
}

impl Reranker {
    pub fn load(files: ModelFiles, backend: &Backend) -> Result<Self> {
        let config = files.config()?;
        let weights = Weights::open(&files, &backend.device)?;
        if [OUTPUT, POOLER].iter().any(|name| !weights.has(&format!("{name}.weight"))) {
            return Err(Error::unusable(&files.name, "it is not a BERT cross-encoder".to_owned()));
        }
        let (tokenizer, encoder) = rayon::join(
            || Tokenizer::load(&files, &config),
            || Encoder::load(config.clone(), &weights, config.layers(), backend),
        );
        let width = config.hidden_size;
        Ok(Self {
            encoder: encoder?,
            tokenizer: tokenizer?,
            pooler: Dense::load(&weights, POOLER, [width, width])?,
            output: Dense::load(&weights, OUTPUT, [1, width])?,
        })
    }

    /// A logit for each text. The question may take a quarter of the model's 512 tokens, and a text
    /// is cut where the rest ends.
    pub fn logits(&self, question: &str, texts: &[&str]) -> Result<Vec<f32>> {
        let Tokenizer { cls, sep, max_tokens, .. } = self.tokenizer;
        let opening =
            [&[cls], self.tokenizer.ids(question, max_tokens / 4)?.as_slice(), &[sep]].concat();
        let pair = |text: &&str| {
            let text = self.tokenizer.ids(text, max_tokens - opening.len() - 1)?;
            Ok(Sequence {
                ids: [opening.as_slice(), &text, &[sep]].concat(),
                segments: [vec![0; opening.len()], vec![1; text.len() + 1]].concat(),
                marks: vec![0],
            })
        };
        let pairs: Vec<_> = texts.iter().map(pair).collect::<Result<_>>()?;
        let logits = |batch: Vec<&Sequence>| {
            let _turn = self.encoder.backend().turn();
            let firsts = self.encoder.forward(&batch, Keep::Marks, Dropout::OFF)?.to_vec2()?;
            Ok(firsts.iter().map(|first| self.logit(first)).collect())
        };
        let batches = by_budget(&pairs).into_par_iter().with_max_len(1);
        Ok(batches.map(logits).collect::<Result<Vec<Vec<_>>>>()?.concat())
    }

    fn logit(&self, first_token: &[f32]) -> f32 {
        let pooled: Vec<_> = self.pooler.apply(first_token).map(f32::tanh).collect();
        self.output.apply(&pooled).sum()
    }
}
