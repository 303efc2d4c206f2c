//! Trains `aosumm-plus`. Its encoder is frozen, so each example is encoded once, into `cues`, and
//! training fits one weight to each cue.

use std::time::Instant;

use anyhow::Result;
use aspectnews_model::ModelFiles;
use aspectnews_pipeline::{Global, Inputs, Map, Output, Work};
use aspectnews_schemas::{Example, SentenceCues, TrainLog};
use aspectnews_summarize::{Blend, BlendModel, BlendWeights, Cues};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Serialize;

use crate::shared::encoder::Encoder;
use crate::shared::shards;

const BATCH_SAMPLES: usize = 32;

#[derive(Serialize)]
pub(crate) struct ReadCues(pub Encoder);

impl Map for ReadCues {
    const VERSION: u32 = 1;
    type Task = usize;
    type Shared = Blend;

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        shards::each::<Example>(inputs)
    }

    fn prepare(&self, _: &Inputs) -> Result<Blend> {
        Ok(Blend::load(ModelFiles::fetch(&self.0.name)?, &self.0.backend()?)?)
    }

    fn run(&self, blend: &Blend, shard: &usize, inputs: &Inputs, out: &mut Output) -> Result<()> {
        let examples = inputs.shard::<Example>(*shard)?;
        let cues = examples.par_iter().map(|example| Ok(blend.cues(&example.sentences)?));
        let cues: Vec<_> = cues.collect::<Result<_>>()?;
        out.write(examples.iter().zip(cues).flat_map(|(example, cues)| {
            (0..).zip(cues).zip(&example.labels).map(|((position, cues), label)| SentenceCues {
                system: example.system.clone(),
                sample_id: example.sample_id.clone(),
                position,
                cues: cues.into(),
                label: *label,
            })
        }))
    }
}

#[derive(Serialize)]
pub(crate) struct FitSalience {
    pub system: String,
    /// The encoder, whose digest is in the key.
    #[serde(skip)]
    pub model: String,
    pub weights: BlendWeights,
    pub updates: u64,
    pub learning_rate: f64,
    pub seed: u64,
}

impl Global for FitSalience {
    const VERSION: u32 = 1;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let (salience, log) = self.fit(&inputs.all::<SentenceCues>()?);
        let model = BlendModel::new(self.weights.clone(), salience);
        for (name, bytes) in model.save(ModelFiles::fetch(&self.model)?)?.into_files() {
            output.file(name, bytes)?;
        }
        output.write(log)
    }
}

impl FitSalience {
    /// Adam, at a rate that falls to 0, on the cross-entropy of a softmax over each sample.
    fn fit(&self, rows: &[SentenceCues]) -> (Cues, Vec<TrainLog>) {
        let mut samples: Vec<_> = rows.chunk_by(|a, b| a.sample_id == b.sample_id).collect();
        samples.retain(|sample| sample.iter().any(|row| row.label > 0.0));
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let [mut weights, mut mean, mut square] = [Cues::default(); 3];
        let (mut epoch, mut log) = (Vec::new(), Vec::new());
        for update in 1..=self.updates {
            let start = Instant::now();
            if epoch.is_empty() {
                epoch.clone_from(&samples);
                epoch.shuffle(&mut random);
            }
            let batch = epoch.split_off(epoch.len().saturating_sub(BATCH_SAMPLES));
            let (loss, gradient) = loss(&batch, &weights);
            let learning_rate =
                self.learning_rate * (self.updates + 1 - update) as f64 / self.updates as f64;
            let unbiased = |value: f64, decay: f64| value / (1.0 - decay.powf(update as f64));
            for (at, gradient) in gradient.into_iter().enumerate() {
                mean[at] += 0.1 * (gradient - mean[at]);
                square[at] += 0.001 * (gradient * gradient - square[at]);
                let spread = unbiased(square[at], 0.999).sqrt() + 1e-9;
                weights[at] -= learning_rate * unbiased(mean[at], 0.9) / spread;
            }
            let tokens = batch.iter().map(|sample| sample.len() as u64).sum();
            let tokens_per_second = tokens as f64 / start.elapsed().as_secs_f64().max(1e-9);
            let (system, batch) = (self.system.clone(), update);
            log.push(TrainLog { system, batch, loss, learning_rate, tokens, tokens_per_second });
        }
        (weights, log)
    }
}

/// The mean over `samples`, and its gradient.
fn loss(samples: &[&[SentenceCues]], weights: &Cues) -> (f64, Cues) {
    let (mut loss, mut gradient) = (0.0, Cues::default());
    for sample in samples {
        let logit = |row: &SentenceCues| row.cues.iter().zip(weights).map(|(a, b)| a * b).sum();
        let logits: Vec<f64> = sample.iter().map(logit).collect();
        let most = logits.iter().copied().fold(f64::MIN, f64::max);
        let normaliser = most + logits.iter().map(|it| (it - most).exp()).sum::<f64>().ln();
        let labels: f64 = sample.iter().map(|row| f64::from(row.label)).sum();
        for (row, logit) in sample.iter().zip(logits) {
            let target = f64::from(row.label) / labels;
            loss += target * (normaliser - logit);
            let error = (logit - normaliser).exp() - target;
            gradient.iter_mut().zip(&row.cues).for_each(|(sum, cue)| *sum += error * cue);
        }
    }
    let count = samples.len().max(1) as f64;
    (loss / count, gradient.map(|sum| sum / count))
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn the_fit_finds_the_weights_that_made_the_labels() {
        let truth: Cues = std::array::from_fn(|at| (at as f64 - 5.0) / 4.0);
        let mut random = ChaCha8Rng::seed_from_u64(3);
        let row = |at: u32| {
            let cues: Vec<f64> = truth.iter().map(|_| random.random()).collect();
            let label = cues.iter().zip(truth).map(|(a, b)| a * b).sum::<f64>().exp() as f32;
            let (system, sample_id) = (String::new(), (at / 6).to_string());
            SentenceCues { system, sample_id, position: at % 6, cues, label }
        };
        let fit = FitSalience {
            system: String::new(),
            model: String::new(),
            weights: BlendWeights::default(),
            updates: 600,
            learning_rate: 0.03,
            seed: 1,
        };
        let (found, _) = fit.fit(&(0..600).map(row).collect::<Vec<_>>());
        assert!(found.iter().zip(truth).all(|(a, b)| (a - b).abs() < 0.01), "{found:?}");
    }
}
