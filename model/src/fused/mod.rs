//! The encoder's CPU operations: candle custom ops, each with its own backward pass.
//!
//! A whole layer is one op. candle adds each op's gradient to fresh zeros on one thread, so finer
//! ops would spend a quarter of a training step there. `padded` is the same arithmetic in ordinary
//! candle ops, and the tests hold the two equal.

mod attention;
mod backward;
mod decode;
mod embed;
mod forward;
mod linear;
mod ops;
mod past;

pub(crate) use decode::{PackedMap, PackedSource};
pub(crate) use embed::embed;
pub(crate) use forward::Packed;
pub(crate) use ops::{layer, with_values};
pub(crate) use past::SharedPast;

use rayon::prelude::*;

use crate::kernels::pack::Format;

/// Rows to a block. A block goes through a chain of operations on one thread, while it is in that
/// core's cache. The size follows from the rows and format alone, and the count divides evenly among cores.
fn block_rows(rows: usize, format: Format) -> usize {
    const LEAST: usize = 32;
    let tile = if format == Format::Int8 { LEAST } else { format.tile_rows() };
    let blocks = rows.div_ceil(128);
    let blocks = blocks.next_multiple_of(if blocks > 8 { 4 } else { 2 });
    rows.div_ceil(blocks.max(1)).next_multiple_of(tile).max(LEAST)
}

/// Zeros, written by all threads: one thread would hold up the rest.
fn zeros(count: usize) -> Vec<f32> {
    rayon::iter::repeat_n(0.0, count).with_min_len(1 << 16).collect()
}

/// Cuts `values` into consecutive parts of the given lengths.
fn parts_mut(mut values: &mut [f32], lengths: impl IntoIterator<Item = usize>) -> Vec<&mut [f32]> {
    let cut = |length| values.split_off_mut(..length).expect("the lengths sum to the whole");
    lengths.into_iter().map(cut).collect()
}
