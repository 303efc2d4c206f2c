//! `longest3`: the sentences with most words.

use aspectnews_summarize::Model;

use super::System;

const ABOUT: &str = "The sentences with most words.";

pub(super) const SYSTEM: System = System {
    takes_keywords: false,
    ..System::new("longest3", ABOUT, |task| task.scored_by("longest", |_, _| Ok(Model::Longest)))
};
