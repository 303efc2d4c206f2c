//! Sums and elementwise arithmetic.

use super::matrix::Matrix;

/// Sums keep this many partial results on every instruction set, which fixes their order.
pub(super) const LANES: usize = 16;
/// Adding 1.5 × 2²³ rounds to a whole number and leaves it in the low bits.
pub(super) const ROUND: f32 = 12_582_912.0;

#[inline(always)]
pub(super) fn fold_lanes(mut lanes: [f32; LANES], join: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] = join(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

/// Σ `term(a[i], b[i])`.
#[inline(always)]
pub(super) fn sum_of(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    // Without this barrier the optimiser splits the loop's one register into scalars to suit the fold.
    let mut sum = fold_lanes(std::hint::black_box(lanes), |a, b| a + b);
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sum += term(a, b);
    }
    sum
}

/// eˣ to about 2e-7 relative, free of branches so that loops over it vectorise. The clamp keeps
/// denormal numbers, which are slow, out of later products.
#[inline(always)]
pub(super) fn exp(x: f32) -> f32 {
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    let x = x.clamp(-50.0, 50.0);
    let shifted = x.mul_add(std::f32::consts::LOG2_E, ROUND);
    let n = shifted - ROUND;
    let r = n.mul_add(-LN_2_LOW, n.mul_add(-LN_2_HIGH, x));
    let mut series: f32 = 1.0 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = series.mul_add(r, coefficient);
    }
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

vectorised! {
    pub(crate) fn add(to: &mut [f32], from: &[f32]) {
        for (to, from) in to.iter_mut().zip(from) {
            *to += from;
        }
    }

    pub(crate) fn column_sums(matrix: Matrix<'_>) -> Vec<f32> {
        let mut sums = vec![0.0; matrix.cols];
        for row in 0..matrix.rows {
            for (sum, value) in sums.iter_mut().zip(matrix.row(row)) {
                *sum += value;
            }
        }
        sums
    }

    /// Scales `values` to length 1; zeros stay zeros.
    pub(crate) fn unit(values: &mut [f32]) {
        let scale = 1.0 / sum_of(values, values, |a, b| a * b).sqrt().max(1e-12);
        for value in values {
            *value *= scale;
        }
    }
}
