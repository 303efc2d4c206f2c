//! Each kernel against arithmetic written out plainly.

use candle_core::{Device, Tensor};
use proptest::prelude::*;

use super::{seeded, values};
use crate::config::Activation;
use crate::kernels::activation::activate;
use crate::kernels::adam::adam;
use crate::kernels::dropout::Dropout;
use crate::kernels::matmul::{Onto, matmul};
use crate::kernels::matrix::Matrix;
use crate::kernels::pack::{Format, Panels, Rows};
use crate::kernels::portable::portable;
use crate::kernels::softmax::softmax;

fn noise(count: usize, phase: f32) -> Vec<f32> {
    (0..count).map(|index| (index as f32 * 12.9898 + phase).sin()).collect()
}

fn transpose(values: &[f32], cols: usize) -> Vec<f32> {
    (0..cols).flat_map(|col| values.iter().skip(col).step_by(cols).copied()).collect()
}

/// `value` as `format` holds it, by candle's own conversion.
fn rounded(values_in: &[f32], format: Format) -> Vec<f32> {
    let dtype =
        if format == Format::F32 { candle_core::DType::F32 } else { candle_core::DType::BF16 };
    let tensor = Tensor::new(values_in, &Device::Cpu).unwrap().to_dtype(dtype).unwrap();
    values(&tensor.to_dtype(candle_core::DType::F32).unwrap())
}

/// Each way in which this CPU can multiply bf16.
fn bf16_kernels() -> Vec<Format> {
    match Format::native_bf16() {
        #[cfg(target_arch = "x86_64")]
        Some(Format::Pairs(cpu, amx @ Some(_))) => {
            vec![Format::Pairs(cpu, amx), Format::Pairs(cpu, None)]
        }
        other => Vec::from_iter(other),
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_matmul_path_equals_the_plain_sum(rows in 1..70usize, depth in 1..140usize, cols in 1..70usize, onto in 0..3) {
        let (a, b, bias) = (noise(rows * depth, 0.0), noise(depth * cols, 1.0), noise(cols, 2.0));
        let (a_across, b_across) = (transpose(&a, depth), transpose(&b, cols));
        let stride = cols + 3;
        let before = noise(rows * stride, 3.0);
        let onto = [Onto::Zero, Onto::Bias(&bias), Onto::Output][onto as usize];
        for format in [Format::F32, Format::Rounded].into_iter().chain(bf16_kernels()) {
            let (a_held, b_held) = (rounded(&a, format), rounded(&b, format));
            let expected = |index: usize| {
                let (row, col) = (index / stride, index % stride);
                if col >= cols {
                    return before[index];
                }
                let start = match onto { Onto::Zero => 0.0, Onto::Bias(bias) => bias[col], Onto::Output => before[index] };
                start + (0..depth).map(|k| a_held[row * depth + k] * b_held[k * cols + col]).sum::<f32>()
            };
            let (by_rows, by_panels) = (Rows::of(Matrix::new(&a, depth), format), Panels::of(Matrix::new(&a_across, rows), format));
            let rights = [Panels::of(Matrix::new(&b, cols), format), Panels::transposed(Matrix::new(&b_across, depth), format)];
            let kernels = if matches!(format, Format::F32 | Format::Rounded) { 2 } else { 1 };
            for left in [by_rows.left(), by_panels.right().transposed()] {
                for (right, kernel) in rights.iter().flat_map(|right| (0..kernels).map(move |kernel| (right, kernel))) {
                    let mut out = before.clone();
                    if kernel == 0 {
                        matmul(left, right.right(), onto, &mut out, stride);
                    } else {
                        portable(left, right.right(), onto, &mut out, stride);
                    }
                    for (index, found) in out.iter().enumerate() {
                        prop_assert!((found - expected(index)).abs() < 1e-4, "{format:?}, kernel {kernel}, at {index}");
                    }
                }
            }
            let mut scaled = vec![1.0; a.len()];
            by_rows.scale(&mut scaled);
            prop_assert_eq!(scaled, a_held);
        }
    }

    #[test]
    fn softmax_equals_its_definition(cols in 1..70usize, spread in 0.1..500f32) {
        let stride = cols.next_multiple_of(16);
        let scores: Vec<f32> = noise(stride, 0.0).iter().map(|score| score * spread).collect();
        let mut found = scores.clone();
        softmax(&mut found, stride, cols, 0.25);
        let weight = |col: usize| if col < cols { (f64::from(scores[col]) * 0.25).exp() } else { 0.0 };
        let total: f64 = (0..cols).map(weight).sum();
        for (col, found) in found.iter().enumerate() {
            prop_assert!((f64::from(*found) - weight(col) / total).abs() < 1e-6);
        }
    }
}

#[test]
fn gelu_and_its_slope_equal_candles() {
    let inputs: Vec<f32> =
        (-1200..1200).map(|step| step as f32 / 100.0).chain([-500.0, 500.0]).collect();
    let exact = |kind, shift: f64| {
        let x = (Tensor::new(inputs.as_slice(), &Device::Cpu)
            .unwrap()
            .to_dtype(candle_core::DType::F64)
            .unwrap()
            + shift)
            .unwrap();
        if kind == Activation::Gelu { x.gelu_erf() } else { x.gelu() }
            .unwrap()
            .to_vec1::<f64>()
            .unwrap()
    };
    for kind in [Activation::Gelu, Activation::GeluTanh] {
        let (mut found, mut slopes) = (inputs.clone(), inputs.clone());
        activate(kind, &mut found, Some(&mut slopes));
        let (at, above, below) = (exact(kind, 0.0), exact(kind, 1e-4), exact(kind, -1e-4));
        for (index, x) in inputs.iter().enumerate() {
            assert!((f64::from(found[index]) - at[index]).abs() < 2e-6, "{kind:?} at {x}");
            assert!(
                (f64::from(slopes[index]) - (above[index] - below[index]) / 2e-4).abs() < 1e-5,
                "{kind:?} slope at {x}"
            );
        }
    }
}

#[test]
fn dropout_drops_its_share_independently_and_keeps_the_mean() {
    let mask = |dropout: Dropout| {
        let mut ones = vec![1.0f32; 200_000];
        dropout.apply(&mut ones, 400, 0);
        ones
    };
    let (one, other) = (mask(Dropout::new(0.1, 5).at(0)), mask(Dropout::new(0.1, 5).at(1)));
    assert!(one.iter().all(|value| *value == 0.0 || *value == 1.0 / 0.9));
    let both = |a: &[f32], b: &[f32]| {
        a.iter().zip(b).filter(|(a, b)| **a == 0.0 && **b == 0.0).count() as f32 / 200_000.0
    };
    assert!((both(&one, &one) - 0.1).abs() < 0.003);
    for neighbour in [&one[1..], &one[400..], &other] {
        assert!((both(&one, neighbour) - 0.01).abs() < 0.001);
    }
}

#[test]
fn adam_follows_its_definition() {
    let (mut weight, mut first, mut second) = ([1.0], [0.0], [0.0]);
    let (mut expected, mut m, mut v) = (1.0f64, 0.0, 0.0);
    for (update, gradient) in (1..).zip([0.5, -2.0, 0.0, 1e-3]) {
        adam(&mut weight, &mut [gradient as f32], &mut first, &mut second, 0.01, update as u64);
        (m, v) = (0.9 * m + 0.1 * gradient, 0.999 * v + 0.001 * gradient * gradient);
        expected -= 0.01 * (m / (1.0 - 0.9f64.powi(update)))
            / ((v / (1.0 - 0.999f64.powi(update))).sqrt() + 1e-9);
        assert!((f64::from(weight[0]) - expected).abs() < 1e-6);
    }
}
