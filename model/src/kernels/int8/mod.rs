//! Matrix products of bytes, for inference. Every instruction set gives the same result.
//!
//! Each token's activations, and each output's weights, have a scale of their own. `quantise`
//! chooses the scales so that no partial sum can leave 16 bits, which lets AVX2 add 32 products
//! before it widens them. General int8 kernels widen after 2, and take half as long again.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod amx;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
mod quantise;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod vnni;

pub(crate) use quantise::Weights;

use quantise::{Activations, Line, PANEL_COLS, ZERO};

#[cfg(target_arch = "x86_64")]
use super::amx::Amx;
use super::matrix::Matrix;

/// Rows of activations that a vector kernel takes at a time.
const TILE_ROWS: usize = 6;
/// Panels of weights that the widest kernel takes at a time.
const TILE_PANELS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Amx(Amx),
    #[cfg(target_arch = "x86_64")]
    Vnni(vnni::Vnni),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    Portable,
}

impl Kernel {
    /// Those that this CPU runs, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let vector = [
            Amx::detect().map(Self::Amx),
            vnni::Vnni::detect().map(Self::Vnni),
            avx2::Avx2::detect().map(Self::Avx2),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let vector = [None];
        vector.into_iter().flatten().chain([Self::Portable])
    }

    pub fn fastest() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// Writes `input × weightsᵀ + bias` to `out`, row after row.
    pub fn matmul(self, input: Matrix<'_>, weights: &Weights, out: &mut [f32]) {
        assert!(input.cols == weights.inputs && out.len() == input.rows * weights.outputs);
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Amx(cpu) => amx::matmul(cpu, &Activations::of(input), weights, out),
            #[cfg(target_arch = "x86_64")]
            Self::Vnni(cpu) => cpu.matmul(&Activations::of(input), weights, out),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(cpu) => cpu.matmul(&Activations::of(input), weights, out),
            Self::Portable => portable(&Activations::of(input), weights, out),
        }
    }
}

fn portable(input: &Activations<TILE_ROWS>, weights: &Weights, out: &mut [f32]) {
    for (index, panel) in weights.panels.iter().enumerate() {
        for (blocks, scales, out) in input.tiles(out, weights.outputs) {
            for (row, (scale, out)) in
                scales.iter().zip(out.chunks_mut(weights.outputs)).enumerate()
            {
                let steps = blocks.iter().flat_map(|block| block[row].0.as_chunks::<4>().0);
                let mut sums = [0; PANEL_COLS];
                for (bytes, Line(line)) in steps.zip(weights.lines(index).as_flattened()) {
                    for (sum, column) in sums.iter_mut().zip(line) {
                        for (byte, weight) in bytes.iter().zip(column) {
                            *sum += (i32::from(*byte) - ZERO) * i32::from(*weight);
                        }
                    }
                }
                let value = |col: usize| {
                    (sums[col] as f32).mul_add(scale * panel.scales[col], panel.bias[col])
                };
                store(std::array::from_fn(value), out, index);
            }
        }
    }
}

/// Writes what the panel `index` gives for one `row` of the output, less its padding.
#[inline(always)]
fn store(values: [f32; PANEL_COLS], row: &mut [f32], index: usize) {
    let rest = row.get_mut(index * PANEL_COLS..).unwrap_or_default();
    match rest.first_chunk_mut() {
        Some(whole) => *whole = values,
        None => store_edge(values, rest),
    }
}

#[cold]
fn store_edge(values: [f32; PANEL_COLS], rest: &mut [f32]) {
    rest.copy_from_slice(&values[..rest.len()]);
}
