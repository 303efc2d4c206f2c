//! The bf16 matmul for AMX.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Amx, DEPTH, Lines, SIDE, Sums};
use crate::kernels::avx512::{load, store, transpose};
use crate::kernels::matmul::{Left, Onto, Right, TILE_COLS};

impl Amx {
    pub fn matmul(
        self,
        left: Left<'_>,
        right: Right<'_>,
        onto: Onto<'_>,
        out: &mut [f32],
        stride: usize,
    ) {
        // SAFETY: `self` exists only where the instructions do.
        unsafe { matmul(self, left, right, onto, out, stride) }
    }
}

/// `DEPTH` words of each of `SIDE` rows, or `SIDE` columns of each of `DEPTH` words.
#[derive(Clone)]
#[repr(align(64))]
struct Block([u32; SIDE * DEPTH]);

const ZEROS: Block = Block([0; SIDE * DEPTH]);

#[target_feature(enable = "avx512f")]
fn matmul(
    amx: Amx,
    left: Left<'_>,
    right: Right<'_>,
    onto: Onto<'_>,
    out: &mut [f32],
    stride: usize,
) {
    const { assert!(TILE_COLS == SIDE) };
    let steps = left.depth.div_ceil(DEPTH);
    // The unit reads rows, so transposed panels are turned into those.
    let turned = if left.row_stride.is_none() { turned(left) } else { Vec::new() };
    let halves = |row: usize, step: usize| match left.row_stride {
        Some(stride) => [row, row + SIDE / 2]
            .map(|row| Lines::of(&left.words[row * stride + step * DEPTH..], stride)),
        None => {
            let Block(words) = &turned[row / SIDE * steps + step];
            [Lines::of(words, DEPTH), Lines::of(&words[SIDE / 2 * DEPTH..], DEPTH)]
        }
    };
    let (mut unit, mut sums, mut last) = (amx.unit(), Sums([[0; SIDE]; SIDE]), ZEROS);
    for col in (0..right.cols).step_by(SIDE) {
        let panel = right.panel(col).as_flattened();
        let (blocks, rest) = panel.as_chunks::<{ SIDE * DEPTH }>();
        last.0[..rest.len()].copy_from_slice(rest);
        // The next panel comes from far memory: fetch it a little at a time during this one.
        let mut ahead = panel.as_ptr_range().end;
        let pace = SIDE.div_ceil(left.rows.div_ceil(SIDE));
        let cols = SIDE.min(right.cols - col);
        let first = match onto {
            Onto::Bias(bias) => load(&bias[col..][..cols]),
            Onto::Zero | Onto::Output => [_mm512_setzero_ps(); 2],
        };
        for row in (0..left.rows).step_by(SIDE) {
            for step in 0..steps {
                let block = blocks.get(step).unwrap_or(&last.0);
                let columns = [Lines::of(block, SIDE), Lines::of(&block[SIDE / 2..], SIDE)];
                unit.add_pairs(halves(row, step), columns);
                for _ in 0..pace {
                    _mm_prefetch::<_MM_HINT_T1>(ahead.cast());
                    ahead = ahead.wrapping_add(DEPTH);
                }
            }
            unit.take(&mut sums);
            for (row, sums) in (row..left.rows).zip(&sums.0) {
                let out = &mut out[row * stride + col..][..cols];
                let start = if let Onto::Output = onto { load(out) } else { first };
                // SAFETY: any 32 words are two vectors.
                let [low, high]: [__m512; 2] = unsafe { transmute(*sums) };
                store(out, [_mm512_add_ps(start[0], low), _mm512_add_ps(start[1], high)]);
            }
        }
    }
}

/// The rows of transposed panels, by panel and then by depth, padded with zeros.
#[target_feature(enable = "avx512f")]
fn turned(left: Left<'_>) -> Vec<Block> {
    let panels = left.words.chunks(SIDE * left.depth).take(left.rows.div_ceil(SIDE));
    let mut blocks = Vec::with_capacity(panels.len() * left.depth.div_ceil(DEPTH));
    for part in panels.flat_map(|panel| panel.chunks(SIDE * DEPTH)) {
        let mut halves = [[[0; 16]; 16]; 2];
        for (step, line) in part.as_chunks::<16>().0.chunks_exact(2).enumerate() {
            (halves[0][step], halves[1][step]) = (line[0], line[1]);
        }
        let rows = [transpose(halves[0]), transpose(halves[1])];
        // SAFETY: both are 512 words.
        blocks.push(unsafe { transmute::<[[[u32; 16]; 16]; 2], Block>(rows) });
    }
    blocks
}
