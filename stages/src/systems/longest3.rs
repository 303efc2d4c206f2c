//! `longest3`: the sentences with most words.

use aspectnews_summarize::Model;

use super::System;

pub(super) const SYSTEM: System = System {
    takes_keywords: false,
    ..System::new("longest3", |task| task.scored_by("longest", |_, _| Ok(Model::Longest)))
};
