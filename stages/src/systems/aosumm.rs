//! `aosumm`: the paper's extractor, fine-tuned on keywords and their oracle labels (section 4).

use super::{System, Training};
use crate::Profile;
use crate::samples::{GENERIC, WITH_KEYWORDS};
use crate::shared::shards::Texts;

pub(crate) const TRAINING: Training = Training {
    settings: Profile::clone,
    texts: Texts::Corpus,
    samples: |profile| match profile.train.mixed {
        true => vec![GENERIC, WITH_KEYWORDS],
        false => vec![WITH_KEYWORDS],
    },
    fine_tunes: true,
};

const ABOUT: &str = "The paper's model. It reads keywords and article together, and is trained on labels made from highlights.";

pub(super) const SYSTEM: System = System {
    passes: |aspects, _| aspects,
    training: Some(TRAINING),
    ..System::new("aosumm", ABOUT, |task| task.scored_by_trained_model())
};
