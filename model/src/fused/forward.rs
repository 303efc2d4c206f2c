//! A transformer layer, forward.

use rayon::prelude::*;

use super::attention::Attention;
use super::linear::Linear;
use super::{block_rows, zeros};
use crate::batch::Spans;
use crate::kernels::activation::{activate, activate_roughly};
use crate::kernels::dropout::Dropout;
use crate::kernels::matrix::Matrix;
use crate::kernels::norm::{NormTape, norm};
use crate::kernels::pack::{Format, Panels, Rows};
use crate::kernels::vector::add;
use crate::layer::{LayerShape, Site};

/// A layer's parameters, packed for the forward pass.
pub(crate) struct Packed {
    query: Linear,
    key_value: Linear,
    output: Linear,
    up: Linear,
    down: Linear,
    attention_norm: Vec<f32>,
    output_norm: Vec<f32>,
    shape: LayerShape,
    format: Format,
}

/// What the backward pass needs from the forward one.
pub(super) struct Tape {
    /// The layer's input, by block.
    pub inputs: Vec<Panels>,
    /// The rows of it that were queries, where not all were.
    pub query_inputs: Option<Vec<Panels>>,
    pub queries: Vec<f32>,
    pub keys_values: Vec<f32>,
    pub blocks: Vec<BlockTape>,
}

/// The same for one block of rows after attention.
pub(super) struct BlockTape {
    pub attended: Panels,
    pub attention_norm: NormTape,
    pub middle: Panels,
    pub slopes: Rows,
    pub activated: Panels,
    pub output_norm: NormTape,
}

impl Packed {
    pub fn new(parameters: &[f32], shape: LayerShape, format: Format) -> Self {
        let [query, key_value, output, attention_norm, up, down, output_norm] =
            shape.groups(parameters);
        let linear = |parameters, inputs| Linear::new(parameters, inputs, format);
        let narrow = |parameters| linear(parameters, shape.hidden);
        let (((query, output), key_value), (up, down)) = rayon::join(
            || rayon::join(|| (narrow(query), narrow(output)), || narrow(key_value)),
            || rayon::join(|| narrow(up), || linear(down, shape.inner)),
        );
        let (attention_norm, output_norm) = (attention_norm.to_vec(), output_norm.to_vec());
        Self { query, key_value, output, up, down, attention_norm, output_norm, shape, format }
    }

    /// `[tokens, hidden]` to `[queries, hidden]`, and with `keep` the tape.
    pub(super) fn forward(
        &self,
        input: &[f32],
        spans: &Spans,
        dropout: Dropout,
        keep: bool,
    ) -> (Vec<f32>, Option<Tape>) {
        let hidden = self.shape.hidden;
        let picked: Option<Vec<f32>> = spans.picked.as_ref().map(|rows| {
            let row = |row: &u32| &input[*row as usize * hidden..][..hidden];
            rows.iter().map(row).collect::<Vec<_>>().concat()
        });
        let residual = picked.as_deref().unwrap_or(input);
        let ((keys_values, inputs), (queries, query_inputs)) = rayon::join(
            || project(&self.key_value, input, hidden, keep),
            || project(&self.query, residual, hidden, keep && picked.is_some()),
        );
        let mut out = Attention {
            queries: Matrix::new(&queries, hidden),
            keys_values: Matrix::new(&keys_values, 2 * hidden),
            spans,
            heads: self.shape.heads,
            format: self.format,
            dropout: Site::Weights.of(dropout),
        }
        .forward();

        let rows = block_rows(out.len() / hidden, self.format);
        let blocks = out.par_chunks_mut(rows * hidden).zip(residual.par_chunks(rows * hidden));
        let blocks: Vec<_> = (blocks.with_max_len(1).enumerate())
            .map(|(index, (block, residual))| {
                self.finish(block, residual, index * rows, dropout, keep)
            })
            .collect();
        let tape = || {
            let blocks = blocks.into_iter().collect::<Option<_>>()?;
            Some(Tape { inputs: inputs?, query_inputs, queries, keys_values, blocks })
        };
        (out, tape())
    }

    /// Takes a block of attention's output, which starts at row `first`, through the rest of the layer.
    fn finish(
        &self,
        block: &mut [f32],
        residual: &[f32],
        first: usize,
        dropout: Dropout,
        keep: bool,
    ) -> Option<BlockTape> {
        let LayerShape { hidden, inner, epsilon, activation, .. } = self.shape;
        let mut middle = vec![0.0; block.len()];
        let attended = self.output.forward(Matrix::new(block, hidden), &mut middle, keep);
        Site::Attention.of(dropout).apply(&mut middle, hidden, first);
        add(&mut middle, residual);
        let attention_norm = norm(&mut middle, &self.attention_norm, epsilon, keep);

        let mut wide = vec![0.0; block.len() / hidden * inner];
        let kept_middle = self.up.forward(Matrix::new(&middle, hidden), &mut wide, keep);
        let mut slopes = keep.then(|| vec![0.0; wide.len()]);
        match self.format {
            Format::Int8 => activate_roughly(&mut wide),
            _ => activate(activation, &mut wide, slopes.as_deref_mut()),
        }
        let slopes = slopes.map(|slopes| Rows::of(Matrix::new(&slopes, inner), self.format));
        let activated = self.down.forward(Matrix::new(&wide, inner), block, keep);
        Site::Output.of(dropout).apply(block, hidden, first);
        add(block, &middle);
        let output_norm = norm(block, &self.output_norm, epsilon, keep);
        Some(BlockTape {
            attended: attended?,
            attention_norm,
            middle: kept_middle?,
            slopes: slopes?,
            activated: activated?,
            output_norm,
        })
    }
}

fn project(
    linear: &Linear,
    input: &[f32],
    width: usize,
    keep: bool,
) -> (Vec<f32>, Option<Vec<Panels>>) {
    let count = input.len() / width;
    let rows = block_rows(count, linear.format());
    let mut out = zeros(count * linear.outputs());
    let blocks = out.par_chunks_mut(rows * linear.outputs()).zip(input.par_chunks(rows * width));
    let kept: Vec<_> = blocks
        .with_max_len(1)
        .map(|(out, input)| linear.forward(Matrix::new(input, width), out, keep))
        .collect();
    (out, kept.into_iter().collect())
}
