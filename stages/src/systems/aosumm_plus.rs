//! `aosumm-plus`: a weighted sum of signals from a frozen encoder. Only its salience is learned.

use super::{System, Training, adapted, aosumm};
use crate::Profile;
use crate::profile::OracleMethod;
use crate::samples::GENERIC;

const ABOUT: &str =
    "A weighted sum of nearness to the keywords, learned salience and a few other signals.";

pub(super) const SYSTEM: System = System {
    training: Some(Training {
        settings,
        samples: |_| vec![GENERIC],
        fine_tunes: false,
        ..aosumm::TRAINING
    }),
    is_tuned: true,
    adapted: Some(&adapted::SYSTEM),
    caveat: Some(|results| {
        format!(
            "aosumm-plus is not the paper's: it weighs signals from {}, frozen, by weights that \
             were chosen on ASPECTNEWS's tuning articles.",
            results.setting.plus_model
        )
    }),
    ..System::new("aosumm-plus", ABOUT, aosumm::SYSTEM.predict)
};

/// It goes through the same stages as the others, with these changes.
fn settings(run: &Profile) -> Profile {
    let (mut profile, plus) = (run.clone(), run.plus.clone());
    profile.samples.max_articles = plus.max_articles;
    profile.samples.generic_only = true;
    profile.oracle.method = OracleMethod::Shares;
    profile.oracle.model = plus.oracle_model;
    profile.oracle.layer = plus.oracle_layer;
    profile.oracle.max_sentences = plus.max_sentences;
    profile.train.model = plus.model;
    profile
}
