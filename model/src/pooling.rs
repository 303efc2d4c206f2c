//! From the encoder's token vectors to what the head needs of each sentence.

use std::ops::Range;

use candle_core::Tensor;

use crate::batch::{Sequence, end_to_end};
use crate::encoder::Keep;
use crate::head::Head;
use crate::kernels::dropout::Dropout;
use crate::{Pooling, Result};

/// A logit so low that it adds nothing to a log-sum-exp.
const PADDING_LOGIT: f32 = -1e30;

/// A row for each sentence.
pub(crate) struct Pooled {
    /// Its first token's vector: `[sentences, width]`.
    first: Tensor,
    /// Under [`Pooling::Tokens`], the log-sum-exp of its tokens' logits: `[sentences]`.
    of_tokens: Option<Tensor>,
}

impl Pooling {
    /// `encode` gives the vectors of the tokens of `sequences` that it is asked to keep.
    pub(crate) fn pool(
        self,
        sequences: &[&Sequence],
        head: &Head,
        encode: impl FnOnce(Keep) -> Result<Tensor>,
    ) -> Result<Pooled> {
        if self == Self::First {
            return Ok(Pooled { first: encode(Keep::Marks)?, of_tokens: None });
        }
        let tokens = encode(Keep::All)?;
        // One sequence at a time, since a sum's last bits would otherwise depend on the others.
        let spans = end_to_end(sequences.iter().map(|sequence| sequence.ids.len()));
        let pool = |(sequence, span): (&&Sequence, Range<usize>)| {
            let tokens = tokens.narrow(0, span.start, span.len())?;
            let first =
                tokens.index_select(&Tensor::new(&sequence.marks[..], tokens.device())?, 0)?;
            let of_tokens = log_sum_exp(&head.unit(&tokens)?, &sentence_rows(sequence))?;
            Ok(Pooled { first, of_tokens: Some(of_tokens) })
        };
        Pooled::join(&sequences.iter().zip(spans).map(pool).collect::<Result<Vec<_>>>()?)
    }
}

impl Pooled {
    /// `parts` end to end. There is at least one.
    pub fn join(parts: &[Self]) -> Result<Self> {
        let first: Vec<_> = parts.iter().map(|part| &part.first).collect();
        let of_tokens: Option<Vec<_>> = parts.iter().map(|part| part.of_tokens.as_ref()).collect();
        let of_tokens = of_tokens.map(|each| Tensor::cat(&each, 0)).transpose()?;
        Ok(Self { first: Tensor::cat(&first, 0)?, of_tokens })
    }

    /// The logits of documents of these many sentences, which start at the row `start`.
    pub fn logits(
        &self,
        head: &Head,
        start: usize,
        documents: &[usize],
        dropout: Dropout,
    ) -> Result<Tensor> {
        let rows = |tensor: &Tensor| tensor.narrow(0, start, documents.iter().sum());
        let of_first = || head.forward(&rows(&self.first)?, documents, dropout);
        match &self.of_tokens {
            None => of_first(),
            Some(of_tokens) if head.shape.layers == 0 => Ok(rows(of_tokens)?),
            Some(of_tokens) => Ok((rows(of_tokens)? + of_first()?)?),
        }
    }
}

/// Each sentence's rows among the sequence's tokens. The closing `[SEP]` is no sentence's.
fn sentence_rows(sequence: &Sequence) -> Vec<Range<u32>> {
    let ends = sequence.marks.iter().copied().skip(1).chain([sequence.ids.len() as u32 - 1]);
    sequence.marks.iter().zip(ends).map(|(start, end)| *start..end).collect()
}

/// The log-sum-exp of each of `groups` of `logits`.
fn log_sum_exp(logits: &Tensor, groups: &[Range<u32>]) -> candle_core::Result<Tensor> {
    let (device, padding) = (logits.device(), logits.elem_count() as u32);
    let longest = groups.iter().map(ExactSizeIterator::len).max().unwrap_or(0);
    let padded = |group: &Range<u32>| group.clone().chain(std::iter::repeat(padding)).take(longest);
    let rows = Tensor::from_iter(groups.iter().flat_map(padded), device)?;
    let logits = Tensor::cat(&[logits, &Tensor::new(&[PADDING_LOGIT], device)?], 0)?;
    let grid = logits.index_select(&rows, 0)?.reshape((groups.len(), longest))?;
    let highest = grid.detach().max_keepdim(1)?;
    grid.broadcast_sub(&highest)?.exp()?.sum(1)?.log()? + highest.squeeze(1)?
}
