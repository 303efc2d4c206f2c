//! The int8 matmul for AVX2, which sums each run of products in 16 bits.

use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute;

use super::quantise::{Line, PANEL_COLS, RUN_STEPS, Run};
use super::{Activations, TILE_ROWS, Weights, store};

/// Proof that this CPU has AVX2 and FMA.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }

    pub(super) fn matmul(self, input: &Activations<TILE_ROWS>, weights: &Weights, out: &mut [f32]) {
        // SAFETY: `self` exists only where the instructions do.
        unsafe { matmul(input, weights, out) }
    }
}

/// For each row of a tile, the sums of a panel's outputs.
type Sums = [[__m256i; 2]; TILE_ROWS];

#[target_feature(enable = "avx2,fma")]
fn matmul(input: &Activations<TILE_ROWS>, weights: &Weights, out: &mut [f32]) {
    for (index, panel) in weights.panels.iter().enumerate() {
        let lines = weights.lines(index);
        // The next panel comes from far memory: fetch it a little at a time during this one.
        let mut ahead = lines.as_ptr_range().end.cast::<Line>();
        // SAFETY: both are 1,024 bits, any of which are valid.
        let [scales, bias]: [[__m256; 2]; 2] = unsafe { transmute([panel.scales, panel.bias]) };
        for (blocks, row_scales, out) in input.tiles(out, weights.outputs) {
            let mut sums = [[_mm256_setzero_si256(); 2]; TILE_ROWS];
            for ((block, lines), offsets) in blocks.iter().zip(lines).zip(&panel.lane_offsets) {
                _mm_prefetch::<_MM_HINT_T1>(ahead.cast());
                ahead = ahead.wrapping_add(1);
                add_run(&mut sums, block, lines, offsets);
            }
            for (row, (sums, scale)) in sums.iter().zip(row_scales).enumerate() {
                let value = |half: usize| {
                    let scale = _mm256_mul_ps(_mm256_set1_ps(*scale), scales[half]);
                    _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums[half]), scale, bias[half])
                };
                // SAFETY: both are 512 bits, any of which are valid.
                let values: [f32; PANEL_COLS] = unsafe { transmute([value(0), value(1)]) };
                store(values, &mut out[row * weights.outputs..][..weights.outputs], index);
            }
        }
    }
}

/// The assembly of `add_run`, given each row with its two registers of 16-bit lanes. `ymm12` and
/// `ymm13` hold a line of weights, `ymm14` a step of one row, and `ymm15` their products.
macro_rules! run {
    ($($row:literal: $low:literal $high:literal),*) => {concat!(
        $(
            "vmovdqu ", $low, ", [{offsets}]\n",
            "vmovdqu ", $high, ", [{offsets} + 32]\n",
        )*
        ".irp step, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n",
        "vmovdqa ymm12, [{lines} + 64 * \\step]\n",
        "vmovdqa ymm13, [{lines} + 64 * \\step + 32]\n",
        $(
            "vpbroadcastd ymm14, dword ptr [{block} + 64 * ", $row, " + 4 * \\step]\n",
            "vpmaddubsw ymm15, ymm14, ymm12\n",
            "vpmaddubsw ymm14, ymm14, ymm13\n",
            "vpaddw ", $low, ", ", $low, ", ymm15\n",
            "vpaddw ", $high, ", ", $high, ", ymm14\n",
        )*
        ".endr\n",
        // Multiplying by ones adds each output's two lanes into 32 bits.
        "vpcmpeqw ymm15, ymm15, ymm15\n",
        "vpsrlw ymm15, ymm15, 15\n",
        $(
            "vpmaddwd ", $low, ", ", $low, ", ymm15\n",
            "vpmaddwd ", $high, ", ", $high, ", ymm15\n",
            "vpaddd ", $low, ", ", $low, ", [{sums} + 64 * ", $row, "]\n",
            "vpaddd ", $high, ", ", $high, ", [{sums} + 64 * ", $row, " + 32]\n",
            "vmovdqa [{sums} + 64 * ", $row, "], ", $low, "\n",
            "vmovdqa [{sums} + 64 * ", $row, " + 32], ", $high, "\n",
        )*
    )};
}

/// Adds one run's products to `sums`. The lanes start at `offsets` and may wrap on the way, since
/// their final values fit.
///
/// This needs all 16 registers, and given intrinsics the compiler keeps a sum in memory.
#[inline]
#[target_feature(enable = "avx2")]
fn add_run(
    sums: &mut Sums,
    block: &[Run; TILE_ROWS],
    lines: &[Line; RUN_STEPS],
    offsets: &[[i16; 2]; PANEL_COLS],
) {
    const { assert!(TILE_ROWS == 6 && RUN_STEPS == 16 && PANEL_COLS == 16) };
    // SAFETY: with those sizes, every address is inside one of the four arguments. `sums` and
    // `lines` are aligned by their types, and every register that changes is declared.
    unsafe {
        asm!(
            run!(0: "ymm0" "ymm1", 1: "ymm2" "ymm3", 2: "ymm4" "ymm5",
                 3: "ymm6" "ymm7", 4: "ymm8" "ymm9", 5: "ymm10" "ymm11"),
            sums = in(reg) sums,
            block = in(reg) block,
            lines = in(reg) lines,
            offsets = in(reg) offsets,
            out("ymm0") _, out("ymm1") _, out("ymm2") _, out("ymm3") _,
            out("ymm4") _, out("ymm5") _, out("ymm6") _, out("ymm7") _,
            out("ymm8") _, out("ymm9") _, out("ymm10") _, out("ymm11") _,
            out("ymm12") _, out("ymm13") _, out("ymm14") _, out("ymm15") _,
            options(nostack, preserves_flags),
        );
    }
}
