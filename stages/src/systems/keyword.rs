//! `keyword`: the sentences that hold most of the keywords.

use aspectnews_summarize::Model;

use super::System;

pub(super) const SYSTEM: System =
    System::new("keyword", |task| task.scored_by("keyword", |_, _| Ok(Model::Keyword)));
