//! MPNet's bias on attention scores, which depends on how far a key is from its query.

use crate::Result;
use crate::config::MAX_TOKENS;
use crate::parameter::{Parameter, Weights};

pub(crate) const TABLE: &str = "encoder.relative_attention_bias.weight";
/// Transformers uses this many whatever `config.json` says: half for keys that come after the query.
pub(crate) const BUCKETS: usize = 32;
/// Distances below this have a bucket each. Larger ones share buckets that widen evenly in the
/// logarithm, up to `FAR`.
const NEAR: usize = BUCKETS / 4;
const FAR: usize = 128;

/// Training leaves it as it is.
pub(crate) struct DistanceBias {
    /// `[buckets, heads]`, as the file has it.
    pub table: Parameter,
    /// For each head, the bias of a key from `MAX_TOKENS` before its query to as many after.
    by_offset: Vec<Vec<f32>>,
}

impl DistanceBias {
    pub fn load(weights: &Weights<'_>, heads: usize) -> Result<Self> {
        let table = weights.one(TABLE, &[BUCKETS, heads])?;
        let by_bucket = table.values.to_vec2::<f32>()?;
        let of_head = |head| {
            (0..2 * MAX_TOKENS).map(|key| by_bucket[bucket(MAX_TOKENS, key)][head]).collect()
        };
        Ok(Self { by_offset: (0..heads).map(of_head).collect(), table })
    }

    pub fn heads(&self) -> usize {
        self.by_offset.len()
    }

    /// The bias of each of a sequence's `keys`, for the query at the position `query`.
    pub fn of(&self, head: usize, query: usize, keys: usize) -> &[f32] {
        &self.by_offset[head][MAX_TOKENS - query..][..keys]
    }
}

fn bucket(query: usize, key: usize) -> usize {
    let distance = query.abs_diff(key);
    let side = if key > query { BUCKETS / 2 } else { 0 };
    if distance < NEAR {
        return side + distance;
    }
    let share = (distance as f64 / NEAR as f64).log2() / ((FAR / NEAR) as f64).log2();
    side + (NEAR + (share * NEAR as f64) as usize).min(BUCKETS / 2 - 1)
}
