//! The owner's page: progress, people and their links, the analysis and the exports.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State as Shared};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{Html, IntoResponse};
use chrono::Utc;
use minijinja::{Environment, context};
use serde::Deserialize;

use super::{App, Links, Refusal, with_journal};
use crate::analysis::report;
use crate::exclusion::set_excluded;
use crate::progress::Progress;
use crate::state::State;
use crate::task::Task;
use crate::{labels, roster, web};

#[derive(Deserialize)]
pub(super) struct Exclusion {
    person: String,
    is_excluded: bool,
}

/// `work` gets a copy of the study, so that annotators do not wait for an analysis.
async fn as_owner<T: Send + 'static>(
    app: Arc<App>,
    key: &str,
    work: impl FnOnce(&State, &Links) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    app.links.check(Links::OWNER, key)?;
    let state = with_journal(Arc::clone(&app), |journal, _| Ok(journal.latest()?.clone())).await?;
    tokio::task::spawn_blocking(move || work(&state, &app.links)).await.map_err(Refusal::failure)?
}

pub(super) async fn page(
    Shared(app): Shared<Arc<App>>,
    Path(key): Path<String>,
) -> Result<Html<String>, Refusal> {
    let location = app.location.clone();
    as_owner(app, &key, move |state, links| {
        let people = roster::people(state).into_iter().map(|row| {
            let invited = state.settings.people.iter().find(|it| it.name == row.annotator);
            let tasks = invited.iter().flat_map(|person| &person.tasks);
            let held = state.open_item(&row.annotator);
            context! {
                tasks => tasks.filter(|task| **task != Task::Settle).collect::<Vec<_>>(),
                link => invited.map(|person| links.url(&person.name)),
                holds => held.map(|item| item.slot.task),
                has_paused => held.is_some_and(|item| state.is_abandoned(item, Utc::now())),
                ..minijinja::Value::from_serialize(&row)
            }
        });
        let values = context! {
            study => state.settings,
            location,
            answers => state.answered().count(),
            crowd_link => state.settings.crowd.as_ref().map(|crowd| links.crowd_url(crowd)),
            documents => state.documents.len(),
            people => people.collect::<Vec<_>>(),
            key => links.key(Links::OWNER).to_string(),
            progress => Progress::of(state),
            has_labels => state.answered().next().is_some(),
            has_references => state.answered().any(|item| item.slot.task.writes()),
            tables => report::tables(state),
        };
        // The name's extension is what turns escaping on.
        let page = Environment::new().render_named_str("owner.html", web::OWNER_TEMPLATE, values);
        page.map(Html).map_err(Refusal::failure)
    })
    .await
}

pub(super) async fn exclusion(
    Shared(app): Shared<Arc<App>>,
    Path(key): Path<String>,
    Json(Exclusion { person, is_excluded }): Json<Exclusion>,
) -> Result<Json<()>, Refusal> {
    app.links.check(Links::OWNER, &key)?;
    with_journal(app, move |journal, _| {
        Ok(Json(journal.change(|draft| set_excluded(draft, &person, is_excluded))?))
    })
    .await
}

pub(super) async fn download(
    Shared(app): Shared<Arc<App>>,
    Path((key, file)): Path<(String, String)>,
) -> Result<impl IntoResponse, Refusal> {
    let lines = as_owner(app, &key, move |state, _| match file.as_str() {
        "labels.jsonl" => Ok(labels::labels(state, None)?),
        "references.jsonl" => Ok(labels::references(state)?),
        _ => Err(Refusal::unknown()),
    });
    Ok(([(CONTENT_TYPE, "application/jsonl"), (CONTENT_DISPOSITION, "attachment")], lines.await?))
}
