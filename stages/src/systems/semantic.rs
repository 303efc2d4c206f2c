//! `semantic`: the sentences closest in meaning to the keywords.

use aspectnews_summarize::{Model, Semantic, SemanticWeights};
use serde_json::json;

use super::System;
use crate::experiment::sources::Need;

const ABOUT: &str = "The sentences closest in meaning to the keywords. It needs no training.";

pub(super) const SYSTEM: System = System {
    is_tuned: true,
    caveat: Some(|_| "semantic's weights were chosen on ASPECTNEWS's tuning articles.".to_owned()),
    model: |_| Some(Need::Model(Semantic::MODEL.to_owned())),
    ..System::new("semantic", ABOUT, |task| {
        let method =
            json!({ "semantic": [task.encoder(Semantic::MODEL), SemanticWeights::default()] });
        task.scored_by(method, |_, _| Ok(Model::Semantic))
    })
};
