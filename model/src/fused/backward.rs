//! A transformer layer, backward: `forward` read from the bottom up.

use rayon::prelude::*;

use super::attention::Attention;
use super::forward::{BlockTape, Tape};
use super::linear::{OutputGradient, Reverse, parameter_gradient};
use super::{block_rows, parts_mut, zeros};
use crate::batch::Spans;
use crate::kernels::dropout::Dropout;
use crate::kernels::matmul::Onto;
use crate::kernels::matrix::Matrix;
use crate::kernels::norm::norm_backward;
use crate::kernels::pack::Format;
use crate::kernels::vector::add;
use crate::layer::{LayerShape, Site};

/// A layer's parameters, packed for the backward pass.
pub(super) struct Backward<'a> {
    query: Reverse,
    key_value: Reverse,
    output: Reverse,
    up: Reverse,
    down: Reverse,
    attention_norm: &'a [f32],
    output_norm: &'a [f32],
    shape: LayerShape,
    format: Format,
}

/// One block's share of the gradients after attention.
struct BlockGradient {
    output: OutputGradient,
    attention_norm: Vec<f32>,
    up: OutputGradient,
    down: OutputGradient,
    output_norm: Vec<f32>,
}

impl<'a> Backward<'a> {
    pub fn new(parameters: &'a [f32], shape: LayerShape, format: Format) -> Self {
        let [query, key_value, output, attention_norm, up, down, output_norm] =
            shape.groups(parameters);
        let narrow = |parameters| Reverse::new(parameters, shape.hidden, format);
        let (((query, output), key_value), (up, down)) = rayon::join(
            || rayon::join(|| (narrow(query), narrow(output)), || narrow(key_value)),
            || rayon::join(|| narrow(up), || Reverse::new(down, shape.inner, format)),
        );
        Self { query, key_value, output, up, down, attention_norm, output_norm, shape, format }
    }

    /// Adds the parameters' gradient to `total`, and returns the input's.
    pub fn run(
        &self,
        gradient: &[f32],
        tape: &Tape,
        spans: &Spans,
        dropout: Dropout,
        total: &mut [f32],
    ) -> Vec<f32> {
        let hidden = self.shape.hidden;
        let rows = block_rows(gradient.len() / hidden, self.format);
        let size = rows * hidden;
        let (mut to_residual, mut to_attended) = (zeros(gradient.len()), zeros(gradient.len()));
        let blocks = (
            gradient.par_chunks(size),
            &tape.blocks,
            to_residual.par_chunks_mut(size),
            to_attended.par_chunks_mut(size),
        );
        let blocks: Vec<_> = (blocks.into_par_iter().with_max_len(1).enumerate())
            .map(|(index, (gradient, tape, to_residual, to_attended))| {
                to_residual.copy_from_slice(gradient);
                self.block(to_residual, to_attended, tape, index * rows, dropout)
            })
            .collect();

        let (to_queries, to_keys_values) = Attention {
            queries: Matrix::new(&tape.queries, hidden),
            keys_values: Matrix::new(&tape.keys_values, 2 * hidden),
            spans,
            heads: self.shape.heads,
            format: self.format,
            dropout: Site::Weights.of(dropout),
        }
        .backward(Matrix::new(&to_attended, hidden));

        let queries = unproject(&self.query, &to_queries, hidden, &mut to_residual, hidden);
        let mut to_input = match &spans.picked {
            None => to_residual,
            Some(picked) => {
                let mut all = zeros(to_keys_values.len() / 2);
                for (row, gradient) in picked.iter().zip(to_residual.chunks_exact(hidden)) {
                    add(&mut all[*row as usize * hidden..][..hidden], gradient);
                }
                all
            }
        };
        let keys_values =
            unproject(&self.key_value, &to_keys_values, 2 * hidden, &mut to_input, hidden);

        let [query, key_value, output, attention_norm, up, down, output_norm] =
            parts_mut(total, self.shape.group_sizes()).try_into().expect("one part for each group");
        let taped = || blocks.iter().zip(&tape.blocks);
        let maps: [(Vec<_>, _); 5] = [
            (taped().map(|(block, tape)| (&block.down, &tape.activated)).collect(), down),
            (taped().map(|(block, tape)| (&block.output, &tape.attended)).collect(), output),
            (taped().map(|(block, tape)| (&block.up, &tape.middle)).collect(), up),
            (keys_values.iter().zip(&tape.inputs).collect(), key_value),
            (
                queries.iter().zip(tape.query_inputs.as_ref().unwrap_or(&tape.inputs)).collect(),
                query,
            ),
        ];
        maps.into_par_iter()
            .with_max_len(1)
            .for_each(|(blocks, total)| parameter_gradient(&blocks, total));
        for block in &blocks {
            add(attention_norm, &block.attention_norm);
            add(output_norm, &block.output_norm);
        }
        to_input
    }

    /// Turns `gradient`, that of a block's output, into that of its residual input, and writes that
    /// of attention's output.
    fn block(
        &self,
        gradient: &mut [f32],
        to_attended: &mut [f32],
        tape: &BlockTape,
        first: usize,
        dropout: Dropout,
    ) -> BlockGradient {
        let LayerShape { hidden, inner, .. } = self.shape;
        let dropped = |gradient: &[f32], site: Site| {
            let mut copy = gradient.to_vec();
            site.of(dropout).apply(&mut copy, hidden, first);
            copy
        };
        let output_norm = norm_backward(gradient, self.output_norm, &tape.output_norm);
        let mut to_wide = vec![0.0; gradient.len() / hidden * inner];
        let down = self.down.backward(
            Matrix::new(&dropped(gradient, Site::Output), hidden),
            Onto::Zero,
            &mut to_wide,
        );
        tape.slopes.scale(&mut to_wide);
        let up = self.up.backward(Matrix::new(&to_wide, inner), Onto::Output, gradient);
        let attention_norm = norm_backward(gradient, self.attention_norm, &tape.attention_norm);
        let to_output = dropped(gradient, Site::Attention);
        let output = self.output.backward(Matrix::new(&to_output, hidden), Onto::Zero, to_attended);
        BlockGradient { output, attention_norm, up, down, output_norm }
    }
}

/// Adds the gradient of a map's input to `total`, block by block.
fn unproject(
    map: &Reverse,
    gradient: &[f32],
    outputs: usize,
    total: &mut [f32],
    inputs: usize,
) -> Vec<OutputGradient> {
    let rows = block_rows(total.len() / inputs, map.format);
    let blocks = total.par_chunks_mut(rows * inputs).zip(gradient.par_chunks(rows * outputs));
    blocks
        .with_max_len(1)
        .map(|(total, gradient)| map.backward(Matrix::new(gradient, outputs), Onto::Output, total))
        .collect()
}
