//! Attention within each sequence of a packed batch.
//!
//! The backward pass works out the probabilities again, which costs less than storing them.

use std::ops::Range;

use rayon::prelude::*;

use super::{parts_mut, zeros};
use crate::batch::Spans;
use crate::kernels::dropout::Dropout;
use crate::kernels::matmul::{Onto, matmul};
use crate::kernels::matrix::Matrix;
use crate::kernels::pack::{Format, Panels, Rows};
use crate::kernels::softmax::{softmax, softmax_backward};

/// Queries taken at a time, so that their scores stay in the cache.
const CHUNK: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Attention<'a> {
    /// `[queries, hidden]`
    pub queries: Matrix<'a>,
    /// `[tokens, 2 × hidden]`
    pub keys_values: Matrix<'a>,
    pub spans: &'a Spans,
    pub heads: usize,
    pub format: Format,
    pub dropout: Dropout,
}

impl<'a> Attention<'a> {
    /// Returns `[queries, hidden]`.
    pub fn forward(self) -> Vec<f32> {
        let hidden = self.queries.cols;
        let mut out = zeros(self.queries.rows * hidden);
        let sequences =
            parts_mut(&mut out, self.spans.queries.iter().map(|span| span.len() * hidden));
        sequences.into_par_iter().with_max_len(1).enumerate().for_each(|(sequence, out)| {
            // A sentence is too little work to share out, and its heads can write in place.
            if self.spans.tokens[sequence].len() <= CHUNK && !out.is_empty() {
                for head in (0..self.heads).map(|index| self.head(sequence, index)) {
                    head.forward(&mut out[head.cols.start..], hidden);
                }
                return;
            }
            let heads = self.each_head(sequence, |head| {
                let mut out = vec![0.0; head.queries.rows * head.cols.len()];
                head.forward(&mut out, head.cols.len());
                out
            });
            interleave(heads.iter(), hidden / self.heads, out, hidden);
        });
        out
    }

    /// Returns the gradients of `queries` and of `keys_values`.
    pub fn backward(self, gradient: Matrix<'_>) -> (Vec<f32>, Vec<f32>) {
        let hidden = self.queries.cols;
        let width = hidden / self.heads;
        let mut queries = zeros(self.queries.rows * hidden);
        let mut keys_values = zeros(self.keys_values.rows * 2 * hidden);
        let query_parts =
            parts_mut(&mut queries, self.spans.queries.iter().map(|span| span.len() * hidden));
        let key_parts = parts_mut(
            &mut keys_values,
            self.spans.tokens.iter().map(|span| span.len() * 2 * hidden),
        );
        let sequences = query_parts.into_par_iter().zip(key_parts).with_max_len(1).enumerate();
        sequences.for_each(|(sequence, (queries, keys_values))| {
            let gradient = gradient.slice_rows(self.spans.queries[sequence].clone());
            let heads = self
                .each_head(sequence, |head| head.backward(gradient.slice_cols(head.cols.clone())));
            let part = |index: usize| heads.iter().map(move |head| &head[index]);
            interleave(part(0), width, queries, hidden);
            interleave(part(1).chain(part(2)), width, keys_values, 2 * hidden);
        });
        (queries, keys_values)
    }

    fn each_head<T: Send>(self, sequence: usize, work: impl Fn(&Head<'a>) -> T + Sync) -> Vec<T> {
        (0..self.heads).into_par_iter().map(|index| work(&self.head(sequence, index))).collect()
    }

    fn head(self, sequence: usize, index: usize) -> Head<'a> {
        let hidden = self.queries.cols;
        let width = hidden / self.heads;
        let queries = self.queries.slice_rows(self.spans.queries[sequence].clone());
        let keys_values = self.keys_values.slice_rows(self.spans.tokens[sequence].clone());
        let cols = index * width..(index + 1) * width;
        Head {
            queries: queries.slice_cols(cols.clone()),
            keys: keys_values.slice_cols(cols.clone()),
            values: keys_values.slice_cols(hidden + cols.start..hidden + cols.end),
            cols,
            spans: self.spans,
            sequence,
            index,
            format: self.format,
            dropout: self.dropout.at(sequence).at(index),
        }
    }
}

/// Writes matrices of `width` columns side by side into `out`.
fn interleave<'a>(
    parts: impl Iterator<Item = &'a Vec<f32>> + Clone,
    width: usize,
    out: &mut [f32],
    cols: usize,
) {
    for (index, row) in out.chunks_exact_mut(cols).enumerate() {
        for (cell, part) in row.chunks_exact_mut(width).zip(parts.clone()) {
            cell.copy_from_slice(&part[index * width..][..width]);
        }
    }
}

/// One head on one sequence.
struct Head<'a> {
    queries: Matrix<'a>,
    keys: Matrix<'a>,
    values: Matrix<'a>,
    cols: Range<usize>,
    spans: &'a Spans,
    sequence: usize,
    index: usize,
    format: Format,
    dropout: Dropout,
}

impl Head<'_> {
    fn stride(&self) -> usize {
        self.keys.rows.next_multiple_of(16)
    }

    fn scale(&self) -> f32 {
        1.0 / (self.keys.cols as f32).sqrt()
    }

    fn chunks(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.queries.rows)
            .step_by(CHUNK)
            .map(|first| first..self.queries.rows.min(first + CHUNK))
    }

    /// Room for a chunk's scores.
    fn scores(&self) -> Vec<f32> {
        vec![0.0; CHUNK.min(self.queries.rows) * self.stride()]
    }

    fn view<'s>(&self, scores: &'s [f32]) -> Matrix<'s> {
        Matrix::new(scores, self.stride()).slice_cols(0..self.keys.rows)
    }

    fn probabilities<'s>(
        &self,
        rows: Range<usize>,
        keys_across: &Panels,
        room: &'s mut [f32],
    ) -> &'s mut [f32] {
        let scores = &mut room[..rows.len() * self.stride()];
        let queries = Rows::of(self.queries.slice_rows(rows.clone()), self.format);
        matmul(queries.left(), keys_across.right(), Onto::Zero, scores, self.stride());
        if let Some(bias) = &self.spans.bias {
            // The bias belongs after the scale that softmax applies.
            let unscale = 1.0 / self.scale();
            for (query, scores) in rows.zip(scores.chunks_exact_mut(self.stride())) {
                let position = self.spans.position(self.sequence, query);
                let biases = bias.of(self.index, position, self.keys.rows);
                scores.iter_mut().zip(biases).for_each(|(score, bias)| *score += bias * unscale);
            }
        }
        softmax(scores, self.stride(), self.keys.rows, self.scale());
        scores
    }

    /// Writes to `out`, whose rows are `stride` apart.
    fn forward(&self, out: &mut [f32], stride: usize) {
        let keys_across = Panels::transposed(self.keys, self.format);
        let values = Panels::of(self.values, self.format);
        let mut room = self.scores();
        for rows in self.chunks() {
            let weights = self.probabilities(rows.clone(), &keys_across, &mut room);
            self.dropout.apply(weights, self.stride(), rows.start);
            let weights = Rows::of(self.view(weights), self.format);
            matmul(
                weights.left(),
                values.right(),
                Onto::Zero,
                &mut out[rows.start * stride..],
                stride,
            );
        }
    }

    /// The gradients of the queries, keys and values.
    fn backward(&self, gradient: Matrix<'_>) -> [Vec<f32>; 3] {
        let (width, stride, format) = (self.keys.cols, self.stride(), self.format);
        let keys_across = Panels::transposed(self.keys, format);
        let values_across = Panels::transposed(self.values, format);
        let keys = Panels::of(self.keys, format);
        let [mut to_queries, mut to_keys, mut to_values] =
            [self.queries.rows, self.keys.rows, self.keys.rows].map(|rows| vec![0.0; rows * width]);
        let (mut room, mut second_room) = (self.scores(), self.scores());
        // total += scoresᵀ × rows
        let add_transposed = |scores: &[f32], rows: Matrix<'_>, total: &mut [f32]| {
            let (scores, rows) = (Panels::of(self.view(scores), format), Panels::of(rows, format));
            matmul(scores.right().transposed(), rows.right(), Onto::Output, total, width);
        };
        for rows in self.chunks() {
            let gradient = gradient.slice_rows(rows.clone());
            let weights = self.probabilities(rows.clone(), &keys_across, &mut room);
            let to_scores = &mut second_room[..weights.len()];
            matmul(
                Rows::of(gradient, format).left(),
                values_across.right(),
                Onto::Zero,
                to_scores,
                stride,
            );
            self.dropout.apply(to_scores, stride, rows.start);
            softmax_backward(to_scores, weights, stride, self.scale());
            self.dropout.apply(weights, stride, rows.start);

            add_transposed(weights, gradient, &mut to_values);
            add_transposed(to_scores, self.queries.slice_rows(rows.clone()), &mut to_keys);
            let to_scores = Rows::of(self.view(to_scores), format);
            matmul(
                to_scores.left(),
                keys.right(),
                Onto::Zero,
                &mut to_queries[rows.start * width..],
                width,
            );
        }
        [to_queries, to_keys, to_values]
    }
}
