//! `lead3`: the first sentences.

use aspectnews_summarize::Model;

use super::System;

const ABOUT: &str = "The first sentences of the article.";

pub(super) const SYSTEM: System = System {
    takes_keywords: false,
    ..System::new("lead3", ABOUT, |task| task.scored_by("lead", |_, _| Ok(Model::Lead)))
};
