//! The encoder in ordinary candle ops, as a GPU runs it.
//!
//! A batch is padded to its longest sequence, so that attention is one matmul for all of it. Rows
//! are gathered only on the way in and out: the backward pass of a gather is serial on CUDA.

use std::ops::Range;

use candle_core::{D, Device, Result, Tensor};
use candle_nn::ops::{layer_norm, softmax_last_dim};

use crate::batch::{Spans, end_to_end};
use crate::config::Activation;
use crate::distances::DistanceBias;
use crate::kernels::dropout::Dropout;
use crate::layer::{LayerShape, Site};
use crate::{Backend, plain};

/// Added to the score of a key that is padding.
const NEVER: f32 = -1e9;

/// Sequences of rows, laid end to end, and the same padded to one length.
pub(crate) struct Grid {
    spans: Vec<Range<usize>>,
    length: usize,
    /// For each padded row, its row among the unpadded. Padding repeats its sequence's last row.
    rows: Tensor,
}

impl Grid {
    pub fn new(spans: &[Range<usize>], device: &Device) -> Result<Self> {
        let length = spans.iter().map(Range::len).max().unwrap_or(0);
        let rows = spans.iter().flat_map(|span| {
            (0..length).map(|at| (span.start + at).min(span.end.saturating_sub(1)) as u32)
        });
        Ok(Self { spans: spans.to_vec(), length, rows: Tensor::from_iter(rows, device)? })
    }

    pub fn pad(&self, unpadded: &Tensor) -> Result<Tensor> {
        unpadded.index_select(&self.rows, 0)
    }

    pub fn unpad(&self, padded: &Tensor) -> Result<Tensor> {
        let places = Tensor::from_iter(self.places(), padded.device())?;
        padded.index_select(&places, 0)
    }

    /// For each unpadded row, its row among the padded.
    fn places(&self) -> impl Iterator<Item = u32> {
        let starts = (0..).step_by(self.length.max(1));
        self.spans.iter().zip(starts).flat_map(|(span, start)| start..start + span.len() as u32)
    }

    /// `[sequences, length]`, with the value that `of` gives a position in a sequence of a length.
    pub fn table(&self, of: impl Fn(usize, usize) -> f32) -> Result<Tensor> {
        let row = |span: &Range<usize>| (0..self.length).map(|at| of(at, span.len())).collect();
        let values: Vec<Vec<f32>> = self.spans.iter().map(row).collect();
        Tensor::from_vec(values.concat(), (self.spans.len(), self.length), self.rows.device())
    }

    /// Each row is dropped from as it would be unpadded, and so as the fused kernels do it.
    fn drop(&self, padded: &Tensor, dropout: Dropout) -> Result<Tensor> {
        if dropout.is_off() || padded.device().is_cuda() {
            return plain::drop(padded, dropout);
        }
        let shape = (self.spans.last().map_or(0, |span| span.end), padded.dim(1)?);
        padded * self.pad(&plain::mask(shape, padded.device(), [dropout].into_iter())?)?
    }
}

/// A batch's tokens, and those of them that a layer computes an output for.
pub(crate) struct Batch {
    pub tokens: Grid,
    pub queries: Grid,
    /// The padded queries' rows among the padded tokens, unless all tokens are queries.
    picked: Option<Tensor>,
    /// What is added to the attention scores, `[sequences, heads, queries, length]`, by broadcasting.
    bias: Tensor,
}

impl Batch {
    pub fn new(spans: &Spans, device: &Device) -> Result<Self> {
        let (tokens, queries) =
            (Grid::new(&spans.tokens, device)?, Grid::new(&spans.queries, device)?);
        let picked = spans.picked.as_ref().map(|picked| {
            let places: Vec<_> = tokens.places().collect();
            queries.pad(&Tensor::from_iter(picked.iter().map(|row| places[*row as usize]), device)?)
        });
        let never = tokens.table(|at, length| if at < length { 0.0 } else { NEVER })?;
        let never = never.reshape((spans.tokens.len(), 1, 1, tokens.length))?;
        let bias = match &spans.bias {
            Some(by_distance) => {
                never.broadcast_add(&distance_bias(by_distance, spans, &tokens, &queries)?)?
            }
            None => never,
        };
        Ok(Self { picked: picked.transpose()?, bias, tokens, queries })
    }
}

/// `[sequences, heads, queries, length]`, or with one sequence for all where every token is a query.
fn distance_bias(
    bias: &DistanceBias,
    spans: &Spans,
    tokens: &Grid,
    queries: &Grid,
) -> Result<Tensor> {
    let sequences = if spans.picked.is_some() { spans.queries.len() } else { 1 };
    let mut values = Vec::new();
    for sequence in 0..sequences {
        for head in 0..bias.heads() {
            for query in 0..queries.length {
                let is_padding = spans.picked.is_some() && query >= spans.queries[sequence].len();
                let position = if is_padding { 0 } else { spans.position(sequence, query) };
                values.extend_from_slice(bias.of(head, position, tokens.length));
            }
        }
    }
    let shape = (sequences, bias.heads(), queries.length, tokens.length);
    Tensor::from_vec(values, shape, tokens.rows.device())
}

/// `[padded tokens, hidden]` to `[padded queries, hidden]`.
pub(crate) fn layer(
    input: &Tensor,
    parameters: &Tensor,
    shape: LayerShape,
    batch: &Batch,
    dropout: Dropout,
    backend: &Backend,
) -> Result<Tensor> {
    let groups = end_to_end(shape.group_sizes());
    let group = |index: usize| parameters.narrow(0, groups[index].start, groups[index].len());
    let [query, key_value, output, attention_norm, up, down, output_norm] =
        std::array::from_fn(group);
    let linear = |input: &Tensor, parameters: Result<Tensor>| {
        let (weight, bias) = plain::weight_and_bias(&parameters?, input.dim(1)?)?;
        backend.matmul(input, &weight)?.broadcast_add(&bias)
    };
    let residual = match &batch.picked {
        Some(rows) => input.index_select(rows, 0)?,
        None => input.clone(),
    };
    let (queries, keys_values) = (linear(&residual, query)?, linear(input, key_value)?);
    let weights_dropout = Site::Weights.of(dropout);
    let attended = attention(&queries, &keys_values, batch, shape.heads, weights_dropout, backend)?;
    let attended = batch.queries.drop(&linear(&attended, output)?, Site::Attention.of(dropout))?;
    let middle = norm(&(attended + residual)?, &attention_norm?, shape.epsilon)?;
    let wide = linear(&middle, up)?;
    let wide = match shape.activation {
        Activation::Gelu => wide.gelu_erf()?,
        Activation::GeluTanh => wide.gelu()?,
    };
    let out = batch.queries.drop(&linear(&wide, down)?, Site::Output.of(dropout))?;
    norm(&(out + middle)?, &output_norm?, shape.epsilon)
}

/// `[padded queries, hidden]` and `[padded tokens, 2 × hidden]` to `[padded queries, hidden]`.
fn attention(
    queries: &Tensor,
    keys_values: &Tensor,
    batch: &Batch,
    heads: usize,
    dropout: Dropout,
    backend: &Backend,
) -> Result<Tensor> {
    let (sequences, hidden) = (batch.tokens.spans.len(), queries.dim(1)?);
    let width = hidden / heads;
    // [rows, hidden] to [sequences, heads, length, width]
    let by_head = |rows: Tensor| rows.reshape((sequences, (), heads, width))?.transpose(1, 2);
    let queries = by_head((queries / (width as f64).sqrt())?)?.contiguous()?;
    let keys = by_head(keys_values.narrow(1, 0, hidden)?)?.contiguous()?;
    let values = by_head(keys_values.narrow(1, hidden, hidden)?)?.t()?.contiguous()?;
    let mut weights = softmax(&backend.matmul(&queries, &keys)?.broadcast_add(&batch.bias)?)?;
    if !dropout.is_off() {
        let streams = (0..sequences * heads).map(|at| dropout.at(at / heads).at(at % heads));
        weights = (&weights * plain::mask(weights.shape(), weights.device(), streams)?)?;
    }
    backend.matmul(&weights, &values)?.transpose(1, 2)?.reshape(((), hidden))
}

/// candle's one-kernel norm and softmax drop gradients silently, so training cannot have them.
fn norm(input: &Tensor, parameters: &Tensor, epsilon: f32) -> Result<Tensor> {
    if input.track_op() || parameters.track_op() {
        return plain::norm(input, parameters, epsilon);
    }
    let (gains, shifts) = plain::gains_and_shifts(parameters, input.dim(1)?)?;
    layer_norm(input, &gains, &shifts, epsilon)
}

fn softmax(scores: &Tensor) -> Result<Tensor> {
    if !scores.track_op() {
        return softmax_last_dim(scores);
    }
    // The shift changes nothing, so it needs no gradient.
    let raised = scores.broadcast_sub(&scores.detach().max_keepdim(D::Minus1)?)?.exp()?;
    raised.broadcast_div(&raised.sum_keepdim(D::Minus1)?)
}
