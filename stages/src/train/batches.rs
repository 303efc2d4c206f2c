//! The order of training, which follows from the seed alone.
//!
//! Each epoch shuffles the shards, takes them a window at a time, and shuffles the examples within
//! the window. So memory follows the window, not the corpus.

use anyhow::Result;
use aspectnews_model::{Document, Example, Trainer};
use aspectnews_pipeline::Inputs;
use aspectnews_schemas::Example as ExampleRow;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::profile::Limit;

const WINDOW_SHARDS: usize = 16;

#[derive(Serialize)]
pub(crate) struct Batching {
    pub batch_samples: Limit,
    pub batch_tokens: Limit,
    /// Whether an article's samples stay side by side when the examples are shuffled.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub batch_by_article: bool,
    pub epochs: Limit,
    pub seed: u64,
}

/// The next batch to train on.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Position {
    /// Counted on through the epochs.
    window: usize,
    batch: usize,
}

pub(super) struct Batches<'a> {
    batching: &'a Batching,
    inputs: &'a Inputs,
    shard_rows: Vec<u64>,
    position: Position,
    /// The batches of the position's window, once it is read.
    window: Option<Vec<Vec<Example>>>,
}

impl<'a> Batches<'a> {
    pub fn new(batching: &'a Batching, inputs: &'a Inputs, position: Position) -> Result<Self> {
        Ok(Self {
            batching,
            inputs,
            shard_rows: inputs.shard_rows::<ExampleRow>()?,
            position,
            window: None,
        })
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// How many batches there are in all, where that is known without reading them.
    pub fn count(&self) -> Option<usize> {
        let Batching {
            batch_samples: Limit(Some(size)),
            batch_tokens: Limit(None),
            epochs: Limit(Some(epochs)),
            ..
        } = *self.batching
        else {
            return None;
        };
        let rows = |window| {
            self.shards(window).iter().map(|shard| self.shard_rows[*shard] as usize).sum::<usize>()
        };
        Some(
            (0..epochs.checked_mul(self.windows_per_epoch())?)
                .map(|window| rows(window).div_ceil(size))
                .sum(),
        )
    }

    /// The next `count` batches, or fewer at the end of the last epoch.
    pub fn take(&mut self, count: usize, trainer: &Trainer) -> Result<Vec<Vec<Example>>> {
        let mut taken = Vec::new();
        while taken.len() < count
            && self.position.window / self.windows_per_epoch() < self.batching.epochs.or_max()
        {
            let window = match &mut self.window {
                Some(window) => window,
                None => self.window.insert(self.read(trainer)?),
            };
            match window.get_mut(self.position.batch) {
                Some(batch) => {
                    taken.push(std::mem::take(batch));
                    self.position.batch += 1;
                }
                None => {
                    (self.position, self.window) =
                        (Position { window: self.position.window + 1, batch: 0 }, None)
                }
            }
        }
        Ok(taken)
    }

    fn windows_per_epoch(&self) -> usize {
        self.shard_rows.len().div_ceil(WINDOW_SHARDS)
    }

    fn shuffle<T>(&self, items: &mut [T], stream: usize) {
        let mut random = ChaCha8Rng::seed_from_u64(self.batching.seed);
        // Stream 0 gives the head its first weights.
        random.set_stream(stream as u64 + 1);
        items.shuffle(&mut random);
    }

    fn shards(&self, window: usize) -> Vec<usize> {
        let (epoch, place) = (window / self.windows_per_epoch(), window % self.windows_per_epoch());
        let mut shards: Vec<_> = (0..self.shard_rows.len()).collect();
        self.shuffle(&mut shards, 2 * epoch);
        shards.into_iter().skip(place * WINDOW_SHARDS).take(WINDOW_SHARDS).collect()
    }

    fn read(&self, trainer: &Trainer) -> Result<Vec<Vec<Example>>> {
        let mut rows: Vec<ExampleRow> = Vec::new();
        for shard in self.shards(self.position.window) {
            rows.extend(self.inputs.shard(shard)?);
        }
        let together = |a: &ExampleRow, b: &ExampleRow| {
            self.batching.batch_by_article && a.sentences == b.sentences
        };
        let mut groups: Vec<_> = rows.chunk_by(together).collect();
        self.shuffle(&mut groups, 2 * self.position.window + 1);
        let tokenize = |row: &ExampleRow| {
            let document = Document { keywords: &row.keywords, sentences: &row.sentences };
            trainer.example(document, &row.labels)
        };
        let examples = groups.into_par_iter().flatten().map(tokenize).collect::<Result<_, _>>()?;
        Ok(self.batching.cut(examples, Example::tokens))
    }
}

impl Batching {
    /// The token limit counts as the paper's does, every example padded to the longest.
    fn cut<T>(&self, examples: Vec<T>, tokens: impl Fn(&T) -> usize) -> Vec<Vec<T>> {
        let mut batches: Vec<Vec<T>> = Vec::new();
        for example in examples {
            let has_room = |batch: &Vec<T>| {
                let longest = batch.iter().map(&tokens).fold(tokens(&example), usize::max);
                batch.len() < self.batch_samples.or_max()
                    && (batch.len() + 1) * longest <= self.batch_tokens.or_max()
            };
            match batches.last_mut() {
                Some(batch) if has_room(batch) => batch.push(example),
                _ => batches.push(vec![example]),
            }
        }
        batches
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(samples: Option<usize>, tokens: Option<usize>, lengths: &[usize]) -> Vec<Vec<usize>> {
        let batching = Batching {
            batch_samples: Limit(samples),
            batch_tokens: Limit(tokens),
            batch_by_article: false,
            epochs: Limit(Some(1)),
            seed: 0,
        };
        batching.cut(lengths.to_vec(), |length| *length)
    }

    #[test]
    fn a_batch_ends_at_whichever_limit_comes_first() {
        assert_eq!(cut(Some(2), None, &[1, 2, 3, 4, 5]), [vec![1, 2], vec![3, 4], vec![5]]);
        assert_eq!(
            cut(None, Some(30), &[10, 2, 3, 4, 50, 1]),
            [vec![10, 2, 3], vec![4], vec![50], vec![1]]
        );
    }
}
