//! Matrices laid out for `matmul`.
//!
//! Both layouts hold 32-bit words along the dimension that is summed over, the *depth*. A word is
//! one f32, or two neighbouring bf16 values, so one loop serves both precisions.

use std::ops::Range;

use rayon::prelude::*;

use super::matmul::{Left, Right, TILE_COLS, TILE_ROWS};
use super::matrix::Matrix;
#[cfg(target_arch = "x86_64")]
use super::{
    amx::Amx,
    avx512::{Avx512, Avx512Bf16},
};
use crate::Arithmetic;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    F32,
    /// bf16 on a CPU without the instructions: rounded alike, but stored and multiplied as f32.
    Rounded,
    #[cfg(target_arch = "x86_64")]
    Pairs(Avx512Bf16, Option<Amx>),
    /// A layer's linear maps take bytes. All that is packed here, as for attention, is f32.
    Int8,
}

impl Format {
    pub fn new(arithmetic: Arithmetic) -> Self {
        match arithmetic {
            Arithmetic::F32 => Self::F32,
            Arithmetic::Bf16 => Self::native_bf16().unwrap_or(Self::Rounded),
            Arithmetic::Int8 => Self::Int8,
        }
    }

    pub fn native_bf16() -> Option<Self> {
        #[cfg(target_arch = "x86_64")]
        return Avx512Bf16::detect().map(|cpu| Self::Pairs(cpu, Amx::detect()));
        #[cfg(not(target_arch = "x86_64"))]
        None
    }

    fn values_per_word(self) -> usize {
        if matches!(self, Self::F32 | Self::Rounded | Self::Int8) { 1 } else { 2 }
    }

    /// The rows of the left operand that this format's kernel reads at a time.
    pub fn tile_rows(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Pairs(_, Some(_)) => super::amx::SIDE,
            _ => TILE_ROWS,
        }
    }

    /// Writes each row of `matrix` as words, `stride` apart.
    fn encode(self, matrix: Matrix<'_>, words: &mut [u32], stride: usize) {
        match self {
            Self::F32 | Self::Rounded | Self::Int8 => {
                encode_singles(matrix, words, stride, self == Self::Rounded)
            }
            #[cfg(target_arch = "x86_64")]
            Self::Pairs(cpu, _) => cpu.pair_columns(matrix, words, stride),
        }
    }
}

/// Fills `lines` with the first columns of `square`, which has 32 rows.
fn transpose(square: &[[u32; TILE_COLS]], lines: &mut [[u32; TILE_COLS]]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(cpu) = Avx512::detect() {
        return cpu.transpose(square, lines);
    }
    for (step, line) in lines.iter_mut().enumerate() {
        for (word, row) in line.iter_mut().zip(square) {
            *word = row[step % TILE_COLS];
        }
    }
}

vectorised! {
    fn encode_singles(matrix: Matrix<'_>, words: &mut [u32], stride: usize, round: bool) {
        for (row, words) in (0..matrix.rows).zip(words.chunks_mut(stride)) {
            for (word, value) in words.iter_mut().zip(matrix.row(row)) {
                let bits = value.to_bits();
                let nearest_even = bits.wrapping_add(0x7fff + ((bits >> 16) & 1)) & 0xffff_0000;
                *word = if round { nearest_even } else { bits };
            }
        }
    }

    fn scale_by_words(values: &mut [f32], words: &[u32], pairs: bool) {
        if pairs {
            let (couples, rest) = values.as_chunks_mut::<2>();
            for ([low, high], word) in couples.iter_mut().zip(words) {
                *low *= f32::from_bits(word << 16);
                *high *= f32::from_bits(word & 0xffff_0000);
            }
            if let [last] = rest {
                *last *= f32::from_bits(words[couples.len()] << 16);
            }
        } else {
            for (value, word) in values.iter_mut().zip(words) {
                *value *= f32::from_bits(*word);
            }
        }
    }
}

/// Words that start on a cache line.
struct Words {
    padded: Vec<u32>,
    range: Range<usize>,
}

impl Words {
    fn zeros(count: usize) -> Self {
        let padded = vec![0; count + 16];
        let start = padded.as_ptr().align_offset(64).min(16);
        Self { padded, range: start..start + count }
    }

    fn all(&self) -> &[u32] {
        &self.padded[self.range.clone()]
    }

    fn all_mut(&mut self) -> &mut [u32] {
        &mut self.padded[self.range.clone()]
    }
}

/// A left operand: row after row, padded with zero rows to whole tiles.
pub(crate) struct Rows {
    words: Words,
    rows: usize,
    cols: usize,
    stride: usize,
    format: Format,
}

impl Rows {
    pub fn of(matrix: Matrix<'_>, format: Format) -> Self {
        let depth = matrix.cols.div_ceil(format.values_per_word());
        // An odd number of cache lines, or a tile's rows would compete for the same cache sets.
        let stride = (depth.div_ceil(16) | 1) * 16;
        let mut words = Words::zeros(matrix.rows.next_multiple_of(format.tile_rows()) * stride);
        format.encode(matrix, words.all_mut(), stride);
        Self { words, rows: matrix.rows, cols: matrix.cols, stride, format }
    }

    pub fn left(&self) -> Left<'_> {
        let depth = self.cols.div_ceil(self.format.values_per_word());
        Left {
            words: self.words.all(),
            rows: self.rows,
            depth,
            row_stride: Some(self.stride),
            format: self.format,
        }
    }

    /// Multiplies `values`, of the same shape, by this matrix, element by element.
    pub fn scale(&self, values: &mut [f32]) {
        for (values, words) in
            values.chunks_exact_mut(self.cols).zip(self.words.all().chunks_exact(self.stride))
        {
            scale_by_words(values, words, self.format.values_per_word() == 2);
        }
    }
}

/// A right operand: strips of 32 columns, each stored from top to bottom. Read the other way it is
/// the left operand of the transpose, which is what a weight's gradient needs.
pub(crate) struct Panels {
    words: Words,
    depth: usize,
    pub cols: usize,
    format: Format,
}

impl Panels {
    pub fn of(matrix: Matrix<'_>, format: Format) -> Self {
        Self::build(matrix.rows, matrix.cols, format, |cols, panel| {
            let strip = matrix.slice_cols(cols);
            match format {
                Format::F32 | Format::Rounded | Format::Int8 => {
                    format.encode(strip, panel, TILE_COLS)
                }
                #[cfg(target_arch = "x86_64")]
                Format::Pairs(cpu, _) => cpu.pair_rows(strip, panel),
            }
        })
    }

    /// The panels of `matrix`'s transpose.
    pub fn transposed(matrix: Matrix<'_>, format: Format) -> Self {
        Self::build(matrix.cols, matrix.rows, format, |rows, panel| {
            let strip = matrix.slice_rows(rows);
            let span = TILE_COLS * format.values_per_word();
            // A square at a time, so that the scattered writes stay in the first-level cache.
            let mut square = [0; TILE_COLS * TILE_COLS];
            for (index, part) in panel.chunks_mut(square.len()).enumerate() {
                let cols = index * span..strip.cols.min((index + 1) * span);
                format.encode(strip.slice_cols(cols), &mut square, TILE_COLS);
                transpose(square.as_chunks().0, part.as_chunks_mut().0);
            }
        })
    }

    fn build(
        rows: usize,
        cols: usize,
        format: Format,
        fill: impl Fn(Range<usize>, &mut [u32]) + Sync,
    ) -> Self {
        /// Only weights are large enough to be worth sharing out.
        const PARALLEL_WORDS: usize = 1 << 19;
        let depth = rows.div_ceil(format.values_per_word());
        let size = depth * TILE_COLS;
        let total = size * cols.div_ceil(TILE_COLS);
        let mut words = Words::zeros(total);
        let panels = words.all_mut();
        let fill =
            |(index, panel)| fill(index * TILE_COLS..cols.min((index + 1) * TILE_COLS), panel);
        if total >= PARALLEL_WORDS {
            panels.par_chunks_mut(size).enumerate().for_each(fill);
        } else {
            panels.chunks_mut(size.max(1)).enumerate().for_each(fill);
        }
        Self { words, depth, cols, format }
    }

    pub fn right(&self) -> Right<'_> {
        self.columns(0..self.cols)
    }

    /// Some of the columns; the first must start a panel.
    pub fn columns(&self, cols: Range<usize>) -> Right<'_> {
        assert!(cols.start.is_multiple_of(TILE_COLS) && cols.end <= self.cols);
        let words = &self.words.all()[cols.start * self.depth..];
        Right { words, cols: cols.len(), depth: self.depth, format: self.format }
    }
}
