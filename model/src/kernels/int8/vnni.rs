//! The int8 matmul for AVX-512 with VNNI, which sums four products into 32 bits in one instruction.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::quantise::{PANEL_COLS, RUN_STEPS};
use super::{Activations, TILE_PANELS, TILE_ROWS, Weights, store};

/// Proof that this CPU has AVX-512 with VNNI.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Vnni(());

impl Vnni {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni");
        found.then_some(Self(()))
    }

    pub(super) fn matmul(self, input: &Activations<TILE_ROWS>, weights: &Weights, out: &mut [f32]) {
        // SAFETY: `self` exists only where the instructions do.
        unsafe { matmul(input, weights, out) }
    }
}

#[target_feature(enable = "avx512f,avx512vnni")]
fn matmul(input: &Activations<TILE_ROWS>, weights: &Weights, out: &mut [f32]) {
    for (tile, panels) in weights.panels.as_chunks::<TILE_PANELS>().0.iter().enumerate() {
        let first = tile * TILE_PANELS;
        let lines: [_; TILE_PANELS] = std::array::from_fn(|at| weights.lines(first + at));
        // The next panels come from far memory: fetch them a little at a time during these.
        let mut ahead = lines[TILE_PANELS - 1].as_ptr_range().end.cast::<i8>();
        let pace = (64 * TILE_PANELS * TILE_ROWS).div_ceil(input.scales.len().max(24));
        // SAFETY: both are 512 bits, any of which are valid.
        let offsets = panels
            .each_ref()
            .map(|it| unsafe { transmute::<[i32; PANEL_COLS], __m512i>(it.offsets) });
        for (blocks, row_scales, out) in input.tiles(out, weights.outputs) {
            let mut sums = [offsets; TILE_ROWS];
            for (run, block) in blocks.iter().enumerate() {
                let [a, b, c, d] = [&lines[0][run], &lines[1][run], &lines[2][run], &lines[3][run]];
                for step in 0..RUN_STEPS {
                    _mm_prefetch::<_MM_HINT_T1>(ahead);
                    ahead = ahead.wrapping_add(pace);
                    // SAFETY: both are four times 512 bits, any of which are valid.
                    let line: [__m512i; TILE_PANELS] =
                        unsafe { transmute([a[step], b[step], c[step], d[step]]) };
                    for (sums, row) in sums.iter_mut().zip(block) {
                        let bytes =
                            _mm512_set1_epi32(i32::from_ne_bytes(row.0.as_chunks().0[step]));
                        for (sum, weights) in sums.iter_mut().zip(line) {
                            *sum = _mm512_dpbusd_epi32(*sum, bytes, weights);
                        }
                    }
                }
            }
            // A copy, so that the loop above keeps its sums in registers.
            let sums = std::hint::black_box(sums);
            for (row, (sums, scale)) in sums.iter().zip(row_scales).enumerate() {
                let out = &mut out[row * weights.outputs..][..weights.outputs];
                for (at, (sum, panel)) in sums.iter().zip(panels).enumerate() {
                    // SAFETY: both are 1,024 bits, any of which are valid.
                    let [scales, bias]: [__m512; 2] =
                        unsafe { transmute([panel.scales, panel.bias]) };
                    let scale = _mm512_mul_ps(_mm512_set1_ps(*scale), scales);
                    let values = _mm512_fmadd_ps(_mm512_cvtepi32_ps(*sum), scale, bias);
                    // SAFETY: both are 512 bits, any of which are valid.
                    let values: [f32; PANEL_COLS] = unsafe { transmute(values) };
                    store(values, out, first + at);
                }
            }
        }
    }
}
