//! `bert-fk` (after Frermann and Klementiev 2019): trained on mixtures of articles from different
//! sections, with a section's name as the keyword.

use super::{System, Training, aosumm};
use crate::report::{Results, counted};
use crate::samples::mixtures::SECTION;
use crate::shared::shards::Texts;

/// With fewer articles, it shows that its code runs and no more.
const SMOKE_TEST_ARTICLES: u64 = 1000;

pub(super) const SYSTEM: System = System {
    name: "bert-fk",
    about: "Trained on mixtures of articles, with the name of a news section as the keyword.",
    training: Some(Training {
        texts: Texts::Mixtures,
        samples: |_| vec![SECTION],
        ..aosumm::TRAINING
    }),
    caveat: Some(|results| {
        let verdict = match results.section_articles < SMOKE_TEST_ARTICLES {
            true => ": too few for a result, so it is a smoke test",
            false => "",
        };
        let articles = counted(results.section_articles, "article");
        format!("bert-fk has {articles} with a known section to train on{verdict}.")
    }),
    ..aosumm::SYSTEM
};

pub(crate) fn is_smoke_test(results: &Results<'_>, system: &str) -> bool {
    system == SYSTEM.name && results.ran(system) && results.section_articles < SMOKE_TEST_ARTICLES
}
