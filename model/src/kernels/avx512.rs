//! The AVX-512 matmul tile and bf16 conversions.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::matmul::{Left, Onto, Right, TILE_COLS, TILE_ROWS};
use super::matrix::Matrix;

/// Proof that this CPU has AVX-512.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Avx512(());

/// Proof that this CPU has AVX-512 with its bf16 instructions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Avx512Bf16(());

impl Avx512 {
    pub fn detect() -> Option<Self> {
        is_x86_feature_detected!("avx512f").then_some(Self(()))
    }

    pub fn matmul(
        self,
        left: Left<'_>,
        right: Right<'_>,
        onto: Onto<'_>,
        out: &mut [f32],
        stride: usize,
    ) {
        // SAFETY: `self` exists only where the instructions do.
        unsafe { matmul_f32(left, right, onto, out, stride) }
    }

    /// Fills `lines` with the first columns of `square`, which has 32 rows.
    pub fn transpose(self, square: &[[u32; TILE_COLS]], lines: &mut [[u32; TILE_COLS]]) {
        // SAFETY: `self` exists only where the instructions do.
        unsafe { transpose_quarters(square, lines) }
    }
}

impl Avx512Bf16 {
    pub fn detect() -> Option<Self> {
        let found = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512bf16");
        found.then_some(Self(()))
    }

    pub fn matmul(
        self,
        left: Left<'_>,
        right: Right<'_>,
        onto: Onto<'_>,
        out: &mut [f32],
        stride: usize,
    ) {
        // SAFETY: `self` exists only where the instructions do.
        unsafe { matmul_bf16(left, right, onto, out, stride) }
    }

    /// Writes each row as words of two neighbouring columns, `stride` words from the last.
    pub fn pair_columns(self, matrix: Matrix<'_>, words: &mut [u32], stride: usize) {
        // SAFETY: `self` exists only where the instructions do.
        unsafe { pair_columns(matrix, words, stride) }
    }

    /// Writes a strip of up to 32 columns as a panel whose words hold two neighbouring rows.
    pub fn pair_rows(self, strip: Matrix<'_>, panel: &mut [u32]) {
        // SAFETY: `self` exists only where the instructions do.
        unsafe { pair_rows(strip, panel) }
    }
}

fn first_lanes(count: usize) -> __mmask16 {
    ((1u32 << count.min(16)) - 1) as u16
}

/// Up to 32 values, and zeros after them.
#[inline]
#[target_feature(enable = "avx512f")]
pub(super) fn load(values: &[f32]) -> [__m512; 2] {
    let (start, count) = (values.as_ptr(), values.len());
    // SAFETY: the masks cover only lanes inside `values`, and other lanes are not read.
    unsafe {
        if count >= 32 {
            [_mm512_loadu_ps(start), _mm512_loadu_ps(start.add(16))]
        } else {
            [
                _mm512_maskz_loadu_ps(first_lanes(count), start),
                _mm512_maskz_loadu_ps(
                    first_lanes(count.saturating_sub(16)),
                    start.wrapping_add(16),
                ),
            ]
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub(super) fn store(values: &mut [f32], [low, high]: [__m512; 2]) {
    let (start, count) = (values.as_mut_ptr(), values.len());
    // SAFETY: the masks cover only lanes inside `values`, and other lanes are not written.
    unsafe {
        if count >= 32 {
            _mm512_storeu_ps(start, low);
            _mm512_storeu_ps(start.add(16), high);
        } else {
            _mm512_mask_storeu_ps(start, first_lanes(count), low);
            _mm512_mask_storeu_ps(
                start.wrapping_add(16),
                first_lanes(count.saturating_sub(16)),
                high,
            );
        }
    }
}

#[inline]
#[target_feature(enable = "avx512f")]
pub(super) fn transpose(square: [[u32; 16]; 16]) -> [[u32; 16]; 16] {
    let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    // SAFETY: both are 256 words.
    let mut rows: [__m512i; 16] = unsafe { transmute(square) };
    // Interleaving the halves rotates the 8 bits of a word's place by one. Four times swaps row and column.
    for _ in 0..4 {
        let before = rows;
        for row in 0..8 {
            rows[2 * row] = _mm512_permutex2var_epi32(before[row], low, before[row + 8]);
            rows[2 * row + 1] = _mm512_permutex2var_epi32(before[row], high, before[row + 8]);
        }
    }
    // SAFETY: both are 256 words.
    unsafe { transmute(rows) }
}

#[target_feature(enable = "avx512f")]
fn transpose_quarters(square: &[[u32; TILE_COLS]], lines: &mut [[u32; TILE_COLS]]) {
    for (across, lines) in lines.chunks_mut(16).enumerate() {
        for (down, rows) in square.as_chunks::<16>().0.iter().enumerate() {
            let quarter = transpose(std::array::from_fn(|row| rows[row].as_chunks().0[across]));
            for (line, words) in lines.iter_mut().zip(&quarter) {
                line.as_chunks_mut().0[down] = *words;
            }
        }
    }
}

macro_rules! matmul {
    ($name:ident, $features:literal, |$sum:ident, $a:ident, $b:ident| $multiply_add:expr) => {
        #[target_feature(enable = $features)]
        fn $name(left: Left<'_>, right: Right<'_>, onto: Onto<'_>, out: &mut [f32], stride: usize) {
            for col in (0..right.cols).step_by(TILE_COLS) {
                let panel = right.panel(col);
                let cols = TILE_COLS.min(right.cols - col);
                // The next panel comes from far memory: fetch it a little at a time during this one.
                let mut ahead = panel.as_ptr_range().end.cast::<i8>();
                let pace = (size_of::<[u32; TILE_COLS]>() * TILE_ROWS).div_ceil(left.rows.max(16));
                let first = match onto {
                    Onto::Bias(bias) => load(&bias[col..][..cols]),
                    Onto::Zero | Onto::Output => [_mm512_setzero_ps(); 2],
                };
                for row in (0..left.rows).step_by(TILE_ROWS) {
                    let (tile, across, down) = left.tile(row, TILE_ROWS);
                    let rows = left.rows - row;
                    let mut sums = [first; TILE_ROWS];
                    if let Onto::Output = onto {
                        for (i, sum) in sums.iter_mut().enumerate() {
                            if i < rows {
                                *sum = load(&out[(row + i) * stride + col..][..cols]);
                            }
                        }
                    }
                    let mut column = tile.as_ptr();
                    for line in &panel[..left.depth] {
                        // SAFETY: any 32 words are two vectors.
                        let halves: [__m512; 2] = unsafe { transmute(*line) };
                        _mm_prefetch::<_MM_HINT_T1>(ahead);
                        ahead = ahead.wrapping_add(pace);
                        for (i, sums) in sums.iter_mut().enumerate() {
                            // SAFETY: `Left::tile` sliced out every `i × across + step × down` for
                            // `i` below `TILE_ROWS` and `step` below `left.depth`.
                            let word = unsafe { *column.add(i * across) };
                            let $a = _mm512_set1_ps(f32::from_bits(word));
                            for (sum, $b) in sums.iter_mut().zip(halves) {
                                let $sum = *sum;
                                *sum = $multiply_add;
                            }
                        }
                        column = column.wrapping_add(down);
                    }
                    for (i, sum) in sums.into_iter().enumerate() {
                        if i < rows {
                            store(&mut out[(row + i) * stride + col..][..cols], sum);
                        }
                    }
                }
            }
        }
    };
}

matmul!(matmul_f32, "avx512f", |sum, a, b| _mm512_fmadd_ps(a, b, sum));
matmul!(matmul_bf16, "avx512f,avx512bf16", |sum, a, b| _mm512_dpbf16_ps(
    sum,
    as_pairs(a),
    as_pairs(b)
));

#[inline]
#[target_feature(enable = "avx512f")]
fn as_pairs(words: __m512) -> __m512bh {
    // SAFETY: both are 512 bits, any of which are valid.
    unsafe { transmute(words) }
}

/// `low`'s 16 values and then `high`'s, as bf16.
#[inline]
#[target_feature(enable = "avx512f,avx512bf16")]
fn narrow(low: __m512, high: __m512) -> __m512i {
    // SAFETY: both are 512 bits, any of which are valid.
    unsafe { transmute(_mm512_cvtne2ps_pbh(high, low)) }
}

#[inline]
#[target_feature(enable = "avx512f")]
fn as_words(vector: __m512i) -> [u32; 16] {
    // SAFETY: both are 512 bits, any of which are valid.
    unsafe { transmute(vector) }
}

#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn pair_columns(matrix: Matrix<'_>, words: &mut [u32], stride: usize) {
    assert!(stride.is_multiple_of(16));
    for (row, words) in (0..matrix.rows).zip(words.chunks_exact_mut(stride)) {
        for (values, words) in matrix.row(row).chunks(32).zip(words.as_chunks_mut::<16>().0) {
            let [low, high] = load(values);
            *words = as_words(narrow(low, high));
        }
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512bf16")]
fn pair_rows(strip: Matrix<'_>, panel: &mut [u32]) {
    let order: [u16; 32] = std::array::from_fn(|lane| (lane / 2 + lane % 2 * 16) as u16);
    // SAFETY: both are 512 bits, any of which are valid.
    let interleave: __m512i = unsafe { transmute(order) };
    for (step, line) in panel.as_chunks_mut::<TILE_COLS>().0.iter_mut().enumerate() {
        let upper = load(strip.row(2 * step));
        let lower = load(if 2 * step + 1 < strip.rows { strip.row(2 * step + 1) } else { &[] });
        for (half, words) in line.as_chunks_mut::<16>().0.iter_mut().enumerate() {
            *words =
                as_words(_mm512_permutexvar_epi16(interleave, narrow(upper[half], lower[half])));
        }
    }
}
