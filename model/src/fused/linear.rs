//! A linear map on blocks of rows. Its parameters are one slice: the weight `[out, in]`, then the bias.

use rayon::prelude::*;

use crate::kernels::int8::{self, Kernel};
use crate::kernels::matmul::{Onto, matmul};
use crate::kernels::matrix::Matrix;
use crate::kernels::pack::{Format, Panels, Rows};
use crate::kernels::vector::{add, column_sums};

fn weight(parameters: &[f32], inputs: usize) -> Matrix<'_> {
    let outputs = parameters.len() / (inputs + 1);
    Matrix::new(&parameters[..outputs * inputs], inputs)
}

/// The map packed for the forward pass.
pub(super) enum Linear {
    Floats { weight: Panels, bias: Vec<f32>, format: Format },
    Bytes(int8::Weights),
}

impl Linear {
    pub fn new(parameters: &[f32], inputs: usize, format: Format) -> Self {
        let weight = weight(parameters, inputs);
        let bias = &parameters[weight.rows * inputs..];
        if format == Format::Int8 {
            return Self::Bytes(int8::Weights::of(weight, bias));
        }
        Self::Floats { weight: Panels::transposed(weight, format), bias: bias.to_vec(), format }
    }

    pub fn outputs(&self) -> usize {
        match self {
            Self::Floats { bias, .. } => bias.len(),
            Self::Bytes(weights) => weights.outputs,
        }
    }

    pub fn format(&self) -> Format {
        match self {
            Self::Floats { format, .. } => *format,
            Self::Bytes(_) => Format::Int8,
        }
    }

    /// Maps a block into `out`. With `keep`, returns the input as `parameter_gradient` needs it.
    pub fn forward(&self, input: Matrix<'_>, out: &mut [f32], keep: bool) -> Option<Panels> {
        match self {
            Self::Floats { weight, bias, format } => {
                let rows = Rows::of(input, *format);
                matmul(rows.left(), weight.right(), Onto::Bias(bias), out, bias.len());
                keep.then(|| Panels::of(input, *format))
            }
            Self::Bytes(weights) => {
                Kernel::fastest().matmul(input, weights, out);
                None
            }
        }
    }
}

/// The map packed for the backward pass.
pub(super) struct Reverse {
    weight: Panels,
    pub format: Format,
}

/// One block's gradient of a map's output.
pub(super) struct OutputGradient {
    panels: Panels,
    sums: Vec<f32>,
}

impl Reverse {
    pub fn new(parameters: &[f32], inputs: usize, format: Format) -> Self {
        Self { weight: Panels::of(weight(parameters, inputs), format), format }
    }

    /// Writes the gradient of a block's input to `out`.
    pub fn backward(
        &self,
        gradient: Matrix<'_>,
        onto: Onto<'_>,
        out: &mut [f32],
    ) -> OutputGradient {
        let kept = OutputGradient {
            panels: Panels::of(gradient, self.format),
            sums: column_sums(gradient),
        };
        matmul(
            Rows::of(gradient, self.format).left(),
            self.weight.right(),
            onto,
            out,
            self.weight.cols,
        );
        kept
    }
}

/// Adds to `total` the gradient of the weight and bias, from each block's output gradient and input.
///
/// Threads share out the weight's rows, not the blocks: each sum then runs over the tokens in
/// order, and no thread needs a copy of the gradient.
pub(super) fn parameter_gradient(blocks: &[(&OutputGradient, &Panels)], total: &mut [f32]) {
    const STRIP_ROWS: usize = 64;
    const STRIP_COLS: usize = 384;
    let Some((first, input)) = blocks.first() else { return };
    let (outputs, inputs) = (first.sums.len(), input.cols);
    let (weight, bias) = total.split_at_mut(outputs * inputs);
    weight.par_chunks_mut(STRIP_ROWS * inputs).with_max_len(1).enumerate().for_each(
        |(index, strip)| {
            let rows = index * STRIP_ROWS..outputs.min((index + 1) * STRIP_ROWS);
            for col in (0..inputs).step_by(STRIP_COLS) {
                for (gradient, input) in blocks {
                    let left = gradient.panels.columns(rows.clone()).transposed();
                    let right = input.columns(col..inputs.min(col + STRIP_COLS));
                    matmul(left, right, Onto::Output, &mut strip[col..], inputs);
                }
            }
        },
    );
    for (gradient, _) in blocks {
        add(bias, &gradient.sums);
    }
}
