//! `keyword`: the sentences that hold most of the keywords.

use aspectnews_summarize::Model;

use super::System;

const ABOUT: &str = "The sentences that hold most of the keywords.";

pub(super) const SYSTEM: System =
    System::new("keyword", ABOUT, |task| task.scored_by("keyword", |_, _| Ok(Model::Keyword)));
