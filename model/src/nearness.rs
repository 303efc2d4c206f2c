//! How near two texts' vectors are.

use crate::TokenVectors;
use crate::bertscore::cosines;
use crate::kernels::pack::{Format, Panels};

/// The sum, over each pair of a token of `text` and one of `keywords`, of what their cosine has
/// above `floor`. `[CLS]` and `[SEP]` have no part.
pub fn nearness(text: &TokenVectors, keywords: &TokenVectors, floor: f32) -> f32 {
    let (rows, columns) = (text.tokens(), keywords.tokens());
    let cosines = cosines(text, &Panels::transposed(keywords.matrix(), Format::F32), columns);
    let inner = cosines.chunks_exact(columns).take(rows - 1).skip(1);
    inner.flat_map(|row| &row[1..columns - 1]).map(|cosine| (cosine - floor).max(0.0)).sum()
}

/// The dot product, summed in an order that vector instructions can follow on any machine.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    const LANES: usize = 16;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}
