//! `train`: fine-tunes an encoder to predict the oracle's labels (section 4.2).

mod batches;
mod examples;
mod salience;

use std::time::Instant;

use anyhow::{Context, Result};
use aspectnews_model::{Design, Extractor, HeadShape, ModelFiles, Trainer, Training};
use aspectnews_pipeline::{Error, Global, Inputs, Output};
use aspectnews_schemas::{Example, TrainLog};
use serde::{Deserialize, Serialize};

pub(crate) use batches::Batching;
use batches::{Batches, Position};
pub(crate) use examples::GatherExamples;
pub(crate) use salience::{FitSalience, ReadCues};

use crate::profile::{Limit, Schedule};
use crate::shared::encoder::Encoder;

#[derive(Serialize)]
pub(crate) struct Train {
    pub system: String,
    #[serde(flatten)]
    pub encoder: Encoder,
    /// This and the next are in the key only where they depart from the paper, so that the models
    /// in a store of format 1 stay up to date.
    #[serde(skip_serializing_if = "Design::is_default")]
    pub design: Design,
    #[serde(skip_serializing_if = "is_one")]
    pub head_rate_factor: f64,
    pub head: HeadShape,
    pub dropout: f64,
    pub freeze_word_embeddings: bool,
    #[serde(flatten)]
    pub batching: Batching,
    pub accumulate: usize,
    pub updates: Limit,
    pub schedule: Schedule,
    pub learning_rate: f64,
    pub warmup_updates: u64,
    /// It does not change the result, so it is in no key.
    #[serde(skip)]
    pub checkpoint_updates: u64,
}

fn is_one(factor: &f64) -> bool {
    *factor == 1.0
}

/// What a checkpoint holds besides the trainer's own state.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    position: Position,
    log: Vec<TrainLog>,
}

impl Global for Train {
    const VERSION: u32 = 1;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        // Only `bert-fk` can have no examples. `predict` then finds no model, and says so.
        if inputs.shard_rows::<Example>()?.iter().all(|rows| *rows == 0) {
            return Ok(());
        }
        let seed = self.batching.seed;
        let extractor = Extractor::designed(
            ModelFiles::fetch(&self.encoder.name)?,
            self.head,
            self.design,
            seed,
            &self.encoder.backend()?,
        )?;
        let training = Training {
            dropout: self.dropout as f32,
            freeze_word_embeddings: self.freeze_word_embeddings,
            seed,
        };
        let mut trainer =
            Trainer::new(extractor, training)?.with_head_rate_factor(self.head_rate_factor);
        let mut progress = match output.checkpoint()? {
            Some(checkpoint) => {
                restore(&mut trainer, &checkpoint).context("cannot resume from the checkpoint")?
            }
            None => Progress::default(),
        };
        let mut batches = Batches::new(&self.batching, inputs, progress.position)?;
        let total = batches
            .count()
            .map_or(usize::MAX, |count| count.div_ceil(self.accumulate))
            .min(self.updates.or_max()) as u64;
        output.progress().set_total(total);
        output.progress().resume_at(trainer.updates());

        for update in trainer.updates() + 1..=total {
            let group = batches.take(self.accumulate, &trainer)?;
            if group.is_empty() {
                break;
            }
            let (start, learning_rate) = (Instant::now(), self.rate(update, total));
            let done = trainer.update(&group, learning_rate)?;
            let tokens_per_second = done.tokens as f64 / start.elapsed().as_secs_f64();
            progress.position = batches.position();
            progress.log.push(TrainLog {
                system: self.system.clone(),
                batch: update,
                loss: done.loss,
                learning_rate,
                tokens: done.tokens as u64,
                tokens_per_second,
            });
            output.progress().advance(1);
            output
                .progress()
                .note(format!("loss {:.2}, {tokens_per_second:.0} tokens/s", done.loss));
            let stopping = output.stopping();
            if update < total && (stopping || update.is_multiple_of(self.checkpoint_updates)) {
                output.save_checkpoint(update, checkpoint(&trainer, &progress)?)?;
                if stopping {
                    return Err(Error::Interrupted.into());
                }
            }
        }
        for (name, bytes) in trainer.extractor().save()?.into_files() {
            output.file(name, bytes)?;
        }
        output.write(progress.log)
    }
}

impl Train {
    /// The learning rate of `update`, counted from 1.
    fn rate(&self, update: u64, total: u64) -> f64 {
        rate(self.schedule, update as f64, self.warmup_updates.max(1) as f64, total as f64)
            * self.learning_rate
    }
}

fn rate(schedule: Schedule, update: f64, warmup: f64, total: f64) -> f64 {
    match schedule {
        Schedule::Noam => update.powf(-0.5).min(update * warmup.powf(-1.5)),
        Schedule::Linear => {
            // A run shorter than its warm-up would otherwise never reach the peak.
            let warmup = warmup.min((total / 2.0).ceil());
            (update / warmup).min((total + 1.0 - update) / (total + 1.0 - warmup))
        }
    }
}

/// The trainer's state, then `progress` as JSON, then the length of the first as 8 bytes.
fn checkpoint(trainer: &Trainer, progress: &Progress) -> Result<Vec<u8>> {
    let mut bytes = trainer.checkpoint()?;
    let length = bytes.len() as u64;
    let tail = [serde_json::to_vec(progress)?.as_slice(), &length.to_le_bytes()].concat();
    // Growing by doubling would take gigabytes.
    bytes.reserve_exact(tail.len());
    bytes.extend(tail);
    Ok(bytes)
}

fn restore(trainer: &mut Trainer, checkpoint: &[u8]) -> Result<Progress> {
    let (body, length) = checkpoint.split_last_chunk().context("it is cut short")?;
    let (state, progress) =
        body.split_at_checked(u64::from_le_bytes(*length) as usize).context("it is cut short")?;
    trainer.restore(state)?;
    Ok(serde_json::from_slice(progress)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_papers_schedule_peaks_at_the_end_of_its_warm_up() {
        let at = |update| 2e-3 * rate(Schedule::Noam, update, 10_000.0, 28_000.0);
        for (update, expected) in [(1.0, 2e-9), (10_000.0, 2e-5), (25_600.0, 1.25e-5)] {
            assert!((at(update) / expected - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn the_linear_schedule_reaches_its_peak_and_never_zero() {
        let rates = |warmup, total: u32| {
            (1..=total)
                .map(|update| rate(Schedule::Linear, update.into(), warmup, total.into()))
                .collect::<Vec<_>>()
        };
        assert_eq!(rates(2.0, 5), [0.5, 1.0, 0.75, 0.5, 0.25]);
        assert_eq!(rates(100.0, 3), [0.5, 1.0, 0.5]);
        assert_eq!(rates(100.0, 1), [1.0]);
    }
}
