//! Measures this machine, for estimates of a run's time and as the benchmarks' ceiling.

use std::time::{Duration, Instant};

use crate::Precision;
use crate::kernels::matmul::{Onto, matmul};
use crate::kernels::matrix::Matrix;
use crate::kernels::pack::{Format, Panels, Rows};

/// Floating-point operations per second of the matmul kernel on all threads, with its operands
/// packed and in the cache. Takes about `duration`.
pub fn matmul_flops(precision: Precision, duration: Duration) -> f64 {
    const SIDE: usize = 256;
    let format = Format::new(precision.into());
    let values: Vec<f32> = (0..SIDE * SIDE).map(|index| (index as f32).sin()).collect();
    let matrix = Matrix::new(&values, SIDE);
    let rates = rayon::broadcast(|_| {
        let (left, right) = (Rows::of(matrix, format), Panels::of(matrix, format));
        let mut out = vec![0.0; values.len()];
        let (start, mut products) = (Instant::now(), 0.0);
        while start.elapsed() <= duration {
            matmul(left.left(), right.right(), Onto::Zero, std::hint::black_box(&mut out), SIDE);
            products += 1.0;
        }
        products * 2.0 * SIDE.pow(3) as f64 / start.elapsed().as_secs_f64()
    });
    rates.iter().sum()
}
