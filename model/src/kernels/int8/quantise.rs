//! Activations and weights as bytes, scaled so that the kernels' sums are exact.
//!
//! A *step* is four neighbouring inputs, and a *run* is 16 steps. AVX2 sums a run in two 16-bit
//! lanes: one for the first two inputs of every step, and one for the last two. By Cauchy and
//! Schwarz, a lane's sum is at most the product of the Euclidean norms of its 32 activations and
//! its 32 weights, so the scales limit those norms as well as the largest values.

use super::TILE_PANELS;
use crate::kernels::matrix::Matrix;
use crate::kernels::vector::ROUND;

pub(super) const PANEL_COLS: usize = 16;
pub(super) const RUN_STEPS: usize = 16;
const RUN: usize = 4 * RUN_STEPS;
/// The byte that stands for an activation of zero, since the instructions take them unsigned.
pub(super) const ZERO: i32 = 128;

/// The limits of a lane's norm. Rounding adds up to √32 / 2 to each, and 152.9 × 213.9 < 2¹⁵.
const ACTIVATION_NORM: f32 = 150.0;
const WEIGHT_NORM: f32 = 211.0;
const LARGEST: f32 = 127.0;

/// One run of a row of activations: a cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Run(pub [u8; RUN]);

/// A left operand, padded to whole runs, and to whole tiles of `ROWS` rows.
pub(super) struct Activations<const ROWS: usize> {
    /// By tile, then by run. A block is one run of each row of a tile.
    blocks: Vec<[Run; ROWS]>,
    pub scales: Vec<f32>,
    runs: usize,
}

/// One step of the weights of a panel's outputs: a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Line(pub [[i8; 4]; PANEL_COLS]);

/// What turns the sums of 16 outputs into their values.
#[derive(Clone, Default)]
pub(super) struct Panel {
    pub scales: [f32; PANEL_COLS],
    pub bias: [f32; PANEL_COLS],
    /// Cancels what `ZERO` adds to each output's sum.
    pub offsets: [i32; PANEL_COLS],
    /// The same for the two lanes of each run, modulo 2¹⁶.
    pub lane_offsets: Vec<[[i16; 2]; PANEL_COLS]>,
}

/// A linear map, in panels of 16 outputs, padded to whole tiles and runs.
pub(crate) struct Weights {
    lines: Vec<Line>,
    pub(super) panels: Vec<Panel>,
    pub inputs: usize,
    pub outputs: usize,
    runs: usize,
}

impl<const ROWS: usize> Activations<ROWS> {
    pub fn of(matrix: Matrix<'_>) -> Self {
        let runs = matrix.cols.div_ceil(RUN);
        let mut blocks = vec![[Run([0; RUN]); ROWS]; matrix.rows.div_ceil(ROWS) * runs];
        let mut scales = vec![0.0; matrix.rows];
        for (tile, scales) in scales.chunks_mut(ROWS).enumerate() {
            let rows = matrix.slice_rows(tile * ROWS..tile * ROWS + scales.len());
            quantise_tile(rows, &mut blocks[tile * runs..][..runs], scales);
        }
        Self { blocks, scales, runs }
    }

    /// Each tile's blocks, the scales of its rows, and its rows of `out`, which has `cols` columns.
    #[inline(always)]
    pub(super) fn tiles<'a>(
        &'a self,
        out: &'a mut [f32],
        cols: usize,
    ) -> impl Iterator<Item = (&'a [[Run; ROWS]], &'a [f32], &'a mut [f32])> {
        let tiles = self.blocks.chunks_exact(self.runs).zip(self.scales.chunks(ROWS));
        tiles.zip(out.chunks_mut(ROWS * cols)).map(|((blocks, scales), out)| (blocks, scales, out))
    }
}

impl Weights {
    /// `weight` has a row for each output.
    pub fn of(weight: Matrix<'_>, bias: &[f32]) -> Self {
        let runs = weight.cols.div_ceil(RUN);
        let steps = runs * RUN_STEPS;
        let count = weight.rows.div_ceil(PANEL_COLS).next_multiple_of(TILE_PANELS);
        let lane_offsets = vec![[[0; 2]; PANEL_COLS]; runs];
        let mut panels = vec![Panel { lane_offsets, ..Panel::default() }; count];
        let mut lines = vec![Line::default(); count * steps];
        let mut bytes = vec![[0; 4]; steps];
        for (output, bias) in bias.iter().enumerate() {
            let (index, col) = (output / PANEL_COLS, output % PANEL_COLS);
            let panel = &mut panels[index];
            panel.scales[col] = quantise_weights(weight.row(output), bytes.as_flattened_mut());
            panel.bias[col] = *bias;
            for (line, step) in lines[index * steps..].iter_mut().zip(&bytes) {
                line.0[col] = *step;
            }
            for (run, offsets) in bytes.chunks_exact(RUN_STEPS).zip(&mut panel.lane_offsets) {
                for lane in 0..2 {
                    let pair = |step: &[i8; 4]| step[2 * lane] as i32 + step[2 * lane + 1] as i32;
                    let offset = -ZERO * run.iter().map(pair).sum::<i32>();
                    offsets[col][lane] = offset as i16;
                    panel.offsets[col] += offset;
                }
            }
        }
        Self { lines, panels, inputs: weight.cols, outputs: weight.rows, runs }
    }

    #[inline(always)]
    pub(super) fn lines(&self, panel: usize) -> &[[Line; RUN_STEPS]] {
        &self.lines.as_chunks().0[panel * self.runs..][..self.runs]
    }
}

vectorised! {
    fn quantise_tile<const ROWS: usize>(rows: Matrix<'_>, blocks: &mut [[Run; ROWS]], scales: &mut [f32]) {
        // Two passes, so that one row's division is under way while the next row is read.
        for (row, scale) in scales.iter_mut().enumerate() {
            *scale = least_scale(rows.row(row), ACTIVATION_NORM);
        }
        for (row, scale) in scales.iter().enumerate() {
            let factor = 1.0 / scale;
            let (runs, rest) = rows.row(row).as_chunks::<RUN>();
            for (block, run) in blocks.iter_mut().zip(runs) {
                block[row] = unsigned_bytes(run, factor);
            }
            if !rest.is_empty() {
                blocks[runs.len()][row] = unsigned_bytes(&padded(rest), factor);
            }
        }
    }

    fn quantise_weights(values: &[f32], bytes: &mut [i8]) -> f32 {
        // AVX2 adds two neighbours' products with saturation: 255 × 128 is the most that fits.
        let mut pair = 0;
        for [a, b] in values.as_chunks::<2>().0 {
            pair = pair.max((a + b).abs().to_bits());
        }
        let scale = least_scale(values, WEIGHT_NORM).max(f32::from_bits(pair) / LARGEST);
        let factor = 1.0 / scale;
        for (byte, value) in bytes.iter_mut().zip(values) {
            *byte = nearest(*value, factor) as i8;
        }
        scale
    }
}

/// The least that one unit can stand for, with every value within a byte and every lane within `norm`.
#[inline(always)]
fn least_scale(values: &[f32], norm: f32) -> f32 {
    let (runs, rest) = values.as_chunks::<RUN>();
    let mut extent = Extent::default();
    for run in runs {
        extent.include(run);
    }
    if !rest.is_empty() {
        extent.include(&padded(rest));
    }
    let largest = f32::from_bits(extent.magnitudes.into_iter().fold(0, u32::max));
    (largest / LARGEST).max(f32::from_bits(extent.squares).sqrt() / norm).max(1e-18)
}

/// How large some runs are. Numbers that are not negative have their bits in the order of their
/// values, and the bits' maximum vectorises.
#[derive(Default)]
struct Extent {
    magnitudes: [u32; 16],
    /// The largest sum of squares of a lane.
    squares: u32,
}

impl Extent {
    #[inline(always)]
    fn include(&mut self, run: &[f32; RUN]) {
        let mut sums = [0.0f32; 16];
        for values in run.as_chunks::<16>().0 {
            for at in 0..16 {
                sums[at] = values[at].mul_add(values[at], sums[at]);
                self.magnitudes[at] = self.magnitudes[at].max(values[at].abs().to_bits());
            }
        }
        // Without these barriers the optimiser splits the vectors into scalars.
        let sums = std::hint::black_box(sums);
        let mut step = [0.0; 4];
        for at in 0..4 {
            step[at] = (sums[at] + sums[at + 4]) + (sums[at + 8] + sums[at + 12]);
        }
        let [a, b, c, d] = std::hint::black_box(step);
        self.squares = self.squares.max((a + b).to_bits()).max((c + d).to_bits());
    }
}

fn padded(values: &[f32]) -> [f32; RUN] {
    let mut run = [0.0; RUN];
    run[..values.len()].copy_from_slice(values);
    run
}

#[inline(always)]
fn unsigned_bytes(run: &[f32; RUN], factor: f32) -> Run {
    let mut bytes = [0; RUN];
    for at in 0..RUN {
        // The clamp changes nothing, but it lets the compiler use one packing instruction.
        bytes[at] = (nearest(run[at], factor) + ZERO).clamp(0, 255) as u8;
    }
    Run(bytes)
}

/// `value × factor`, rounded.
#[inline(always)]
fn nearest(value: f32, factor: f32) -> i32 {
    (value.mul_add(factor, ROUND).to_bits() as i32).wrapping_sub(ROUND.to_bits() as i32)
}
