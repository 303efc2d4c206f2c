//! `lead3`: the first sentences.

use aspectnews_summarize::Model;

use super::System;

pub(super) const SYSTEM: System = System {
    takes_keywords: false,
    ..System::new("lead3", |task| task.scored_by("lead", |_, _| Ok(Model::Lead)))
};
