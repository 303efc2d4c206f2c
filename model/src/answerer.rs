//! Extractive question answering: the span of a context that answers a question.

use std::ops::Range;

use rayon::prelude::*;

use crate::batch::{Sequence, by_budget, end_to_end};
use crate::encoder::{Encoder, Keep};
use crate::kernels::dropout::Dropout;
use crate::parameter::Weights;
use crate::tokenizer::Tokenizer;
use crate::{Backend, Error, ModelFiles, Result};

/// The longest answer, as in Transformers' pipeline.
const ANSWER_TOKENS: usize = 15;
const HEAD_WEIGHT: &str = "qa_outputs.weight";

#[derive(Clone, Copy, Debug)]
pub struct Question<'a> {
    pub question: &'a str,
    pub context: &'a str,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    /// Bytes of the context. It is made of whole tokens, so it may begin or end inside a word.
    pub span: Range<usize>,
    /// The logit of its start plus that of its end; not a probability.
    pub score: f32,
}

pub struct Answerer {
    encoder: Encoder,
    tokenizer: Tokenizer,
    /// How many `[SEP]` stand between question and context: RoBERTa was trained with two.
    separators: usize,
    /// For an answer's start, and for its end.
    weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
}

/// A question with as much of its context as fits.
struct Window {
    /// Its marks are the context's tokens.
    sequence: Sequence,
    /// Where each of those is in the context.
    bytes: Vec<Range<usize>>,
}

impl Answerer {
    pub fn load(files: ModelFiles, backend: &Backend) -> Result<Self> {
        let config = files.config()?;
        let weights = Weights::open(&files, &backend.device)?;
        if !weights.has(HEAD_WEIGHT) {
            return Err(Error::NotAnAnswerer { model: files.name.clone() });
        }
        let (tokenizer, encoder) = rayon::join(
            || Tokenizer::load(&files, &config),
            || Encoder::load(config.clone(), &weights, config.layers(), backend),
        );
        Ok(Self {
            encoder: encoder?,
            tokenizer: tokenizer?,
            separators: if config.family.follows_roberta() { 2 } else { 1 },
            weights: weights.one(HEAD_WEIGHT, &[2, config.hidden_size])?.values.to_vec2()?,
            biases: weights.one("qa_outputs.bias", &[2])?.values.to_vec1()?,
        })
    }

    /// Each question's best span of at most 15 tokens, or `None` where its context has no tokens.
    ///
    /// A long context is read in windows of 512 tokens that overlap by 128, and a question is cut
    /// at 64 tokens. A model that takes shorter sequences keeps those proportions.
    pub fn answer(&self, questions: &[Question<'_>]) -> Result<Vec<Option<Answer>>> {
        let windows: Vec<_> =
            questions.par_iter().map(|question| self.windows(*question)).collect::<Result<_>>()?;
        let sequences = windows.iter().flatten().map(|window| &window.sequence);
        let logits: Vec<_> = (by_budget(sequences).into_par_iter().with_max_len(1))
            .map(|batch| self.logits(&batch))
            .collect::<Result<_>>()?;
        let mut logits = logits.into_iter().flatten();
        // Windows compete by logit, not by probability: a softmax would make even a window that
        // holds no answer sure of one.
        let answer = |windows: &Vec<Window>| {
            let answers = windows.iter().zip(&mut logits);
            best(answers.filter_map(|(window, logits)| best_span(&window.bytes, &logits)))
        };
        Ok(windows.iter().map(answer).collect())
    }

    /// `[CLS] question [SEP] context [SEP]`, as many times as the context takes.
    fn windows(&self, Question { question, context }: Question<'_>) -> Result<Vec<Window>> {
        let Tokenizer { cls, sep, max_tokens, .. } = self.tokenizer;
        let mut opening = vec![cls];
        opening.extend(self.tokenizer.located(question)?.0.into_iter().take(max_tokens / 8));
        opening.resize(opening.len() + self.separators, sep);
        let (ids, bytes) = self.tokenizer.located(context)?;
        let room = max_tokens - opening.len() - 1;
        let mut windows = Vec::new();
        for first in (0..ids.len()).step_by(room - max_tokens / 4) {
            let tokens = first..ids.len().min(first + room);
            let sequence = Sequence {
                ids: [opening.as_slice(), &ids[tokens.clone()], &[sep]].concat(),
                segments: [vec![0; opening.len()], vec![1; tokens.len() + 1]].concat(),
                marks: (opening.len() as u32..).take(tokens.len()).collect(),
            };
            windows.push(Window { sequence, bytes: bytes[tokens.clone()].to_vec() });
            if tokens.end == ids.len() {
                break;
            }
        }
        Ok(windows)
    }

    /// For each sequence, the start and end logits of each mark.
    fn logits(&self, batch: &[&Sequence]) -> Result<Vec<Vec<[f32; 2]>>> {
        let _turn = self.encoder.backend().turn();
        let vectors = self.encoder.forward(batch, Keep::Marks, Dropout::OFF)?.to_vec2::<f32>()?;
        // Row by row, because candle's matmul may sum in an order that depends on the batch.
        let logits = |vector: &Vec<f32>| {
            [0, 1].map(|side| {
                let terms = vector.iter().zip(&self.weights[side]).map(|(x, weight)| x * weight);
                terms.sum::<f32>() + self.biases[side]
            })
        };
        let spans = end_to_end(batch.iter().map(|sequence| sequence.marks.len()));
        Ok(spans.into_iter().map(|span| vectors[span].iter().map(logits).collect()).collect())
    }
}

fn best_span(bytes: &[Range<usize>], logits: &[[f32; 2]]) -> Option<Answer> {
    best((0..logits.len()).flat_map(|first| {
        (first..logits.len().min(first + ANSWER_TOKENS)).map(move |last| Answer {
            span: bytes[first].start..bytes[last].end,
            score: logits[first][0] + logits[last][1],
        })
    }))
}

/// Ties go to the earlier answer.
fn best(answers: impl Iterator<Item = Answer>) -> Option<Answer> {
    answers.reduce(|best, next| if next.score > best.score { next } else { best })
}
