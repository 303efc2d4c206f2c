use candle_core::{Device, Tensor, Var};

use super::tiny::{self, FAMILIES};
use super::{on_threads, relative_error, values};
use crate::kernels::dropout::Dropout;
use crate::parameter::Parameter;
use crate::trainer::{cross_entropy, trained};
use crate::{Backend, Document, Error, Example, Precision, Trainer, Training, distances};

pub const TRAINING: Training = Training { dropout: 0.1, freeze_word_embeddings: false, seed: 9 };

pub fn trainer(family: &str, backend: &Backend) -> Trainer {
    Trainer::new(tiny::extractor(family, backend), TRAINING).unwrap()
}

/// Long enough for several blocks of rows and several chunks of attention, and cut at the limit.
pub fn batch(trainer: &Trainer, seed: u64) -> Vec<Example> {
    let example = |lengths: &[usize]| {
        let sentences = tiny::sentences(seed + lengths.len() as u64, lengths);
        let labels: Vec<f32> =
            (0..lengths.len()).map(|position| f32::from(position % 3 == 1)).collect();
        trainer
            .example(
                Document { keywords: &sentences[..lengths.len() % 2], sentences: &sentences },
                &labels,
            )
            .unwrap()
    };
    vec![
        example(&[5, 20, 11]),
        example(&[30, 25, 31, 40]),
        example(&[1]),
        example(&[9, 9, 9, 9, 9, 22]),
    ]
}

/// Takes the gradient that has been summed so far.
fn take_gradient(parameter: &Parameter) -> Tensor {
    if parameter.gradient().is_empty() {
        return parameter.take_gradient().unwrap();
    }
    let gradient =
        Tensor::from_slice(&parameter.gradient(), parameter.values.shape(), &Device::Cpu);
    parameter.gradient().fill(0.0);
    gradient.unwrap()
}

/// The gradient of every tensor of the model's file.
pub fn gradients(
    trainer: &Trainer,
    batch: &[Example],
    dropout: Dropout,
) -> Vec<(String, Vec<f32>)> {
    trainer.backward(batch, dropout).unwrap();
    let parameters = trainer.extractor().parameters();
    let parts =
        parameters.flat_map(|parameter| parameter.split(&take_gradient(parameter)).unwrap());
    parts.map(|(name, gradient)| (name, values(&gradient))).collect()
}

pub fn assert_close(found: &[(String, Vec<f32>)], expected: &[(String, Vec<f32>)], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    for ((name, found), (_, expected)) in found.iter().zip(expected) {
        // Softmax ignores what is added to all of a query's scores, so this gradient is zero.
        if ["key.bias", "k_lin.bias", "k.bias"].iter().any(|end| name.ends_with(end)) {
            assert!(found.iter().all(|value| value.abs() < tolerance), "{name}");
        } else if name == distances::TABLE {
            assert!(found.iter().all(|value| *value == 0.0), "{name} is not trained");
        } else {
            let error = relative_error(found, expected);
            assert!(error < tolerance, "{name}: {error}");
        }
    }
}

#[test]
fn every_fused_gradient_equals_the_plain_one() {
    for family in FAMILIES {
        for dropout in [Dropout::OFF, Dropout::new(0.2, 1)] {
            let of = |backend| {
                let trainer = trainer(family, &backend);
                gradients(&trainer, &batch(&trainer, 0), dropout)
            };
            let plain = of(Backend::plain());
            assert_close(&of(Backend::cpu(Precision::F32)), &plain, 2e-4);
            assert_close(&of(Backend::cpu(Precision::Bf16)), &plain, 8e-2);
        }
    }
}

#[test]
fn every_gradient_agrees_with_finite_differences() {
    for (family, design) in [("bert", 0), ("albert", 0), ("bert", 3)] {
        let extractor =
            tiny::designed(family, tiny::DESIGNS[design], &Backend::cpu(Precision::F32));
        let trainer = Trainer::new(extractor, TRAINING).unwrap();
        let (batch, dropout) = (batch(&trainer, 0), Dropout::new(0.1, 2));
        trainer.backward(&batch, dropout).unwrap();
        for parameter in
            trained(trainer.extractor()).filter(|parameter| !parameter.name().ends_with("key.bias"))
        {
            // Along the gradient, the loss must rise by the gradient's length.
            let gradient = &take_gradient(parameter);
            let length = f64::from(values(gradient).iter().map(|g| g * g).sum::<f32>().sqrt());
            let (variable, start) = (
                Var::from_tensor(&parameter.values).unwrap(),
                parameter.values.copy().unwrap().detach(),
            );
            let loss_at = |distance: f64| {
                variable
                    .set(&(&start + (gradient * (distance / length)).unwrap()).unwrap())
                    .unwrap();
                f64::from(trainer.loss(&batch, dropout).unwrap().to_scalar::<f32>().unwrap())
            };
            let slope = (loss_at(0.01) - loss_at(-0.01)) / 0.02;
            loss_at(0.0);
            assert!(
                (slope / length - 1.0).abs() < 0.01,
                "{family} {}: {slope} against {length}",
                parameter.name()
            );
        }
    }
}

#[test]
fn a_batchs_gradient_is_the_sum_of_its_examples() {
    let trainer = trainer("bert", &Backend::cpu(Precision::F32));
    let batch = batch(&trainer, 0);
    let alone = batch.chunks(1).map(|example| gradients(&trainer, example, Dropout::OFF));
    let sum = alone.reduce(|mut sum, next| {
        sum.iter_mut()
            .zip(next)
            .for_each(|((_, sum), (_, next))| crate::kernels::vector::add(sum, &next));
        sum
    });
    assert_close(&gradients(&trainer, &batch, Dropout::OFF), &sum.unwrap(), 1e-4);
}

pub fn train_to(trainer: &mut Trainer, updates: u64) -> Vec<u8> {
    for update in trainer.updates()..updates {
        let batches = [batch(trainer, update), batch(trainer, update + 100)];
        trainer.update(&batches, 1e-3).unwrap();
    }
    trainer.extractor().save().unwrap().weights
}

#[test]
fn resumed_training_equals_uninterrupted_on_any_number_of_threads() {
    for precision in [Precision::F32, Precision::Bf16] {
        let fresh = || trainer("bert", &Backend::cpu(precision));
        let whole = on_threads(1, || train_to(&mut fresh(), 5));
        let (mut first, mut second) = (fresh(), fresh());
        assert!(on_threads(2, || train_to(&mut first, 2)) != whole);
        second.restore(&first.checkpoint().unwrap()).unwrap();
        assert!(on_threads(5, || train_to(&mut second, 5)) == whole);
    }
}

#[test]
fn training_fits_its_data_and_moves_all_but_frozen_weights() {
    let training = Training { freeze_word_embeddings: true, ..TRAINING };
    let mut trainer =
        Trainer::new(tiny::extractor("bert", &Backend::cpu(Precision::Bf16)), training).unwrap();
    let weights = |trainer: &Trainer| -> Vec<_> {
        trainer.extractor().parameters().map(|parameter| values(&parameter.values)).collect()
    };
    let (before, batches) = (weights(&trainer), [batch(&trainer, 0)]);
    let losses: Vec<f64> = (0..40).map(|_| trainer.update(&batches, 3e-3).unwrap().loss).collect();
    assert!(losses[39] < losses[0] / 10.0, "{losses:?}");
    let moved: Vec<bool> =
        before.iter().zip(weights(&trainer)).map(|(before, after)| *before != after).collect();
    assert!(!moved[0] && moved[1..].iter().all(|moved| *moved), "{moved:?}");
}

#[test]
fn a_large_batch_loses_no_example() {
    let loss = |copies: usize| {
        let training = Training { dropout: 0.0, ..TRAINING };
        let mut trainer =
            Trainer::new(tiny::extractor("bert", &Backend::cpu(Precision::F32)), training).unwrap();
        let batch = vec![batch(&trainer, 0); copies].concat();
        trainer.update(&[batch], 1e-3).unwrap().loss
    };
    assert!((loss(23) / loss(1) - 1.0).abs() < 1e-5);
}

#[test]
fn divergence_is_an_error() {
    let mut trainer = trainer("bert", &Backend::cpu(Precision::F32));
    let batches = [batch(&trainer, 0)];
    assert!((0..4).any(|_| matches!(trainer.update(&batches, 1e38), Err(Error::Diverged { .. }))));
}

#[test]
fn the_loss_and_its_gradient_hold_at_any_logit() {
    let logits = Var::new(&[-200f32, 0.0, 200.0, 200.0], &Device::Cpu).unwrap();
    let loss = cross_entropy(&logits, &Tensor::new(&[1f32, 1.0, 1.0, 0.0], &Device::Cpu).unwrap())
        .unwrap();
    assert!((loss.to_scalar::<f32>().unwrap() - (400.0 + 2f32.ln())).abs() < 1e-3);
    assert_eq!(values(loss.backward().unwrap().get(&logits).unwrap()), [-1.0, -0.5, 0.0, 1.0]);
}

#[test]
fn the_heads_rate_factor_scales_its_step_and_not_the_encoders() {
    let steps = |factor| {
        let mut trainer =
            trainer("bert", &Backend::cpu(Precision::F32)).with_head_rate_factor(factor);
        let weights = |trainer: &Trainer| {
            let extractor = trainer.extractor();
            let ends = [extractor.encoder.parameters().last(), extractor.head.parameters().last()];
            ends.map(|parameter| values(&parameter.unwrap().values)[0])
        };
        let before = weights(&trainer);
        train_to(&mut trainer, 1);
        [0, 1].map(|at| weights(&trainer)[at] - before[at])
    };
    let ([encoder, head], [same, larger]) = (steps(1.0), steps(10.0));
    assert!(encoder == same && encoder != 0.0 && (larger / head - 10.0).abs() < 0.01);
}
