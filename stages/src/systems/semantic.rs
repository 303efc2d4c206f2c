//! `semantic`: the sentences closest in meaning to the keywords.

use aspectnews_summarize::{Model, Semantic, SemanticWeights};
use serde_json::json;

use super::System;
use crate::experiment::sources::Need;

pub(super) const SYSTEM: System = System {
    model: |_| Some(Need::Model(Semantic::MODEL.to_owned())),
    ..System::new("semantic", |task| {
        let method =
            json!({ "semantic": [task.encoder(Semantic::MODEL), SemanticWeights::default()] });
        task.scored_by(method, |_, _| Ok(Model::Semantic))
    })
};
