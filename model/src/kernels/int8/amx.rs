//! The int8 matmul for AMX.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::quantise::PANEL_COLS;
use super::{Activations, Weights, store};
use crate::kernels::amx::{Amx, Lines, SIDE, Sums};

pub(super) fn matmul(amx: Amx, input: &Activations<SIDE>, weights: &Weights, out: &mut [f32]) {
    // SAFETY: `amx` exists only where the instructions do.
    unsafe { with_avx512(amx, input, weights, out) }
}

#[target_feature(enable = "avx512f")]
fn with_avx512(amx: Amx, input: &Activations<SIDE>, weights: &Weights, out: &mut [f32]) {
    let (mut unit, mut sums) = (amx.unit(), Sums([[0; SIDE]; SIDE]));
    for (pair, panels) in weights.panels.as_chunks::<2>().0.iter().enumerate() {
        let (first, second) = (weights.lines(2 * pair), weights.lines(2 * pair + 1));
        // The next panels come from far memory: fetch them a little at a time during these.
        let mut ahead = second.as_ptr_range().end.cast::<[u8; 64]>();
        let pace = SIDE.div_ceil(input.scales.len().div_ceil(SIDE).max(1));
        for (blocks, row_scales, out) in input.tiles(out, weights.outputs) {
            for ((block, first), second) in blocks.iter().zip(first).zip(second) {
                let rows = [Lines::of(block, 1), Lines::of(&block[SIDE / 2..], 1)];
                unit.add_bytes(rows, [Lines::of(first, 1), Lines::of(second, 1)]);
                for _ in 0..pace {
                    _mm_prefetch::<_MM_HINT_T1>(ahead.cast());
                    ahead = ahead.wrapping_add(1);
                }
            }
            unit.take(&mut sums);
            for (at, panel) in panels.iter().enumerate() {
                // SAFETY: any 16 words are a vector.
                let offsets: __m512i = unsafe { transmute(panel.offsets) };
                // SAFETY: any 32 floats are two vectors.
                let [scales, bias]: [__m512; 2] = unsafe { transmute([panel.scales, panel.bias]) };
                for (row, (sums, scale)) in sums.0.iter().zip(row_scales).enumerate() {
                    // SAFETY: any 32 words are two vectors.
                    let sums: [__m512i; 2] = unsafe { transmute(*sums) };
                    let sum = _mm512_cvtepi32_ps(_mm512_add_epi32(sums[at], offsets));
                    let scale = _mm512_mul_ps(_mm512_set1_ps(*scale), scales);
                    // SAFETY: both are 512 bits, any of which are valid.
                    let values: [f32; PANEL_COLS] =
                        unsafe { transmute(_mm512_fmadd_ps(sum, scale, bias)) };
                    store(
                        values,
                        &mut out[row * weights.outputs..][..weights.outputs],
                        2 * pair + at,
                    );
                }
            }
        }
    }
}
