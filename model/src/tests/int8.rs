//! The int8 kernels against each other, and against floats.

use proptest::prelude::*;

use super::encoder::cpu;
use super::training::TRAINING;
use super::{relative_error, seeded, tiny};
use crate::config::Activation;
use crate::kernels::activation::{activate, activate_roughly};
use crate::kernels::int8::{Kernel, Weights};
use crate::kernels::matrix::Matrix;
use crate::{Arithmetic, Backend, Device, Embedder, Error, ModelFiles, Trainer, dot};

/// Noise, and the rows that come nearest to overflowing a lane or saturating a pair.
fn rows(count: usize, depth: usize, first_kind: usize) -> Vec<f32> {
    let value = |index: usize| {
        let (row, at) = (index / depth, index % depth);
        let noise = (index as f32 * 12.9898 + first_kind as f32).sin();
        match (row + first_kind) % 8 {
            0 => 1.0,
            1 => -1.0,
            2 => f32::from(at % 64 < 2),
            3 => f32::from(at % 4 < 2) - 0.01,
            4 => 0.0,
            5 if at == 3 => 30.0,
            _ => noise,
        }
    };
    (0..count * depth).map(value).collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn every_kernel_gives_the_same_bits_and_nearly_the_float_product(
        count in 1..70usize, depth in 1..300usize, outputs in 1..140usize, kind in 0..8usize,
    ) {
        let (input, weight, bias) = (rows(count, depth, kind), rows(outputs, depth, 0), rows(1, outputs, 6));
        let (input, weight) = (Matrix::new(&input, depth), Matrix::new(&weight, depth));
        let product = |kernel: Kernel| {
            let mut out = vec![f32::NAN; count * outputs];
            kernel.matmul(input, &Weights::of(weight, &bias), &mut out);
            out
        };
        let portable = product(Kernel::Portable);
        for kernel in Kernel::available() {
            prop_assert_eq!(&product(kernel), &portable, "{:?}", kernel);
        }
        for (index, found) in portable.iter().enumerate() {
            let (a, b) = (input.row(index / outputs), weight.row(index % outputs));
            let error = found - dot(a, b) - bias[index % outputs];
            prop_assert!(error.abs() <= 0.06 * (dot(a, a) * dot(b, b)).sqrt() + 1e-6, "{}", error);
        }
    }
}

#[test]
fn the_rough_gelu_is_within_a_thousandth() {
    let inputs: Vec<_> = (-2000..2000).map(|step| step as f32 / 100.0).collect();
    let (mut exact, mut rough) = (inputs.clone(), inputs);
    activate(Activation::Gelu, &mut exact, None);
    activate_roughly(&mut rough);
    assert!(exact.iter().zip(rough).all(|(a, b)| (a - b).abs() < 1e-3));
}

#[test]
fn int8_is_refused_for_training_and_for_a_gpu() {
    let extractor = tiny::extractor("bert", &cpu(Arithmetic::Int8));
    assert!(matches!(Trainer::new(extractor, TRAINING), Err(Error::Int8InTraining)));
    assert!(matches!(
        Backend::for_inference(Device::Cuda, Arithmetic::Int8),
        Err(Error::Int8OnGpu)
    ));
}

#[test]
fn minilm_has_nearly_the_same_embeddings_in_int8() {
    let files = ModelFiles::fetch("sentence-transformers/all-MiniLM-L6-v2").unwrap();
    let text = include_str!("../../../examples/fraud.txt");
    let texts: Vec<_> = text.split_inclusive(". ").collect();
    let [f32, int8] = [Arithmetic::F32, Arithmetic::Int8].map(|arithmetic| {
        Embedder::load(files.clone(), None, &cpu(arithmetic)).unwrap().sentences(&texts).unwrap()
    });
    let error = relative_error(&int8.concat(), &f32.concat());
    assert!(error < 0.08, "{error}");
}
