//! Format 1 saved a blend's learned weights as lists without names. They get their names here.

use serde::de::{Deserialize, Deserializer, Error};
use serde_json::{Value, json};

use super::adapt::Correction;
use super::weights::{CUE_SIGNALS, Cues, MAIN_SIGNALS};
use crate::signals::Weights;

pub(super) fn salience<'de, D: Deserializer<'de>>(saved: D) -> Result<Weights, D::Error> {
    let weights = match Value::deserialize(saved)? {
        list @ Value::Array(_) => Cues::deserialize(list).map(|it| Weights::new(&CUE_SIGNALS, &it)),
        named => Weights::deserialize(named),
    };
    weights.map_err(D::Error::custom)
}

/// The list `dense` has the weights of the score, of `wording`, of the six other main signals, of
/// the cues, and then of the embedding.
pub(super) fn correction<'de, D: Deserializer<'de>>(
    saved: D,
) -> Result<Option<Correction>, D::Error> {
    let mut saved = Value::deserialize(saved)?;
    if let Some(dense) = saved.as_object_mut().and_then(|fields| fields.remove("dense")) {
        let dense = Vec::<f64>::deserialize(dense).map_err(D::Error::custom)?;
        let signals = [&MAIN_SIGNALS[..6], &CUE_SIGNALS].concat();
        let too_short = || D::Error::invalid_length(dense.len(), &"19 or more weights in dense");
        let (named, embedding) = dense.split_at_checked(2 + signals.len()).ok_or_else(too_short)?;
        (saved["score"], saved["wording"]) = (json!(named[0]), json!(named[1]));
        saved["signals"] = json!(Weights::new(&signals, &named[2..]));
        saved["embedding"] = json!(embedding);
    }
    Option::deserialize(saved).map_err(D::Error::custom)
}
