//! Matrix products over packed operands, summed in f32.
//!
//! No crate offers bf16 products with f32 sums, or weights packed once and reused, which is why
//! this kernel exists. It runs on one thread; callers share out rows.

use super::pack::Format;
use super::portable::portable;

pub(crate) const TILE_ROWS: usize = 8;
pub(crate) const TILE_COLS: usize = 32;

#[derive(Clone, Copy)]
pub(crate) struct Left<'a> {
    pub(super) words: &'a [u32],
    pub(super) rows: usize,
    pub(super) depth: usize,
    /// Words from one row to the next, or `None` for transposed panels.
    pub(super) row_stride: Option<usize>,
    pub(super) format: Format,
}

impl Left<'_> {
    /// The words of `rows` rows from `row` on, and the strides of those rows and of their depth.
    #[inline(always)]
    pub(super) fn tile(&self, row: usize, rows: usize) -> (&[u32], usize, usize) {
        let (start, across, down) = match self.row_stride {
            Some(stride) => (row * stride, stride, 1),
            None => (row / TILE_COLS * TILE_COLS * self.depth + row % TILE_COLS, 1, TILE_COLS),
        };
        let length = (rows - 1) * across + (self.depth - 1) * down + 1;
        (&self.words[start..][..length], across, down)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Right<'a> {
    pub(super) words: &'a [u32],
    pub(super) cols: usize,
    pub(super) depth: usize,
    pub(super) format: Format,
}

impl<'a> Right<'a> {
    pub fn transposed(self) -> Left<'a> {
        Left {
            words: self.words,
            rows: self.cols,
            depth: self.depth,
            row_stride: None,
            format: self.format,
        }
    }

    #[inline(always)]
    pub(super) fn panel(&self, col: usize) -> &[[u32; TILE_COLS]] {
        self.words[col * self.depth..][..TILE_COLS * self.depth].as_chunks().0
    }
}

/// What the product is added to.
#[derive(Clone, Copy)]
pub(crate) enum Onto<'a> {
    Zero,
    /// This row, in every row.
    Bias(&'a [f32]),
    /// What the output already holds.
    Output,
}

/// Writes `onto + left × right` to `out`, whose rows are `stride` apart.
pub(crate) fn matmul(
    left: Left<'_>,
    right: Right<'_>,
    onto: Onto<'_>,
    out: &mut [f32],
    stride: usize,
) {
    assert!(left.depth == right.depth && left.depth > 0 && left.format == right.format);
    #[cfg(target_arch = "x86_64")]
    {
        if let Format::Pairs(cpu, amx) = left.format {
            return match amx {
                Some(amx) => amx.matmul(left, right, onto, out, stride),
                None => cpu.matmul(left, right, onto, out, stride),
            };
        }
        if let Some(cpu) = super::avx512::Avx512::detect() {
            return cpu.matmul(left, right, onto, out, stride);
        }
    }
    portable(left, right, onto, out, stride);
}
