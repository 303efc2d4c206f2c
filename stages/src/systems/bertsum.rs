//! `bertsum` (Liu and Lapata 2019): `aosumm`'s recipe without keywords.

use super::{System, Training, aosumm};
use crate::samples::GENERIC;

const ABOUT: &str = "Trained as aosumm is, but never given keywords.";

pub(super) const SYSTEM: System = System {
    takes_keywords: false,
    training: Some(Training { samples: |_| vec![GENERIC], ..aosumm::TRAINING }),
    ..System::new("bertsum", ABOUT, aosumm::SYSTEM.predict)
};
