//! What the crowd's link opens. Someone who consents gets a link of their own, like any annotator's.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State as Shared};
use axum::http::{StatusCode, Uri};
use axum::response::Html;
use chrono::Utc;
use serde::Serialize;

use super::{App, Links, Refusal, with_journal};
use crate::crowd::{self, Barrier};
use crate::journal::is_name;
use crate::settings::{Crowd, Person};
use crate::state::State;
use crate::web;

/// What someone sees on arriving.
#[derive(Serialize)]
pub(super) struct Door {
    title: String,
    note: Option<String>,
    prompt: String,
    consent: String,
    items: usize,
    /// The path of their own page, once they have joined.
    path: Option<String>,
    barrier: Option<Barrier>,
}

impl Door {
    fn of(
        state: &State,
        links: &Links,
        crowd: Crowd,
        person: &Person,
        barrier: Option<Barrier>,
    ) -> Door {
        let joined = state.participant(&person.name);
        Door {
            title: state.settings.title.clone(),
            note: state.settings.note.clone(),
            prompt: state.settings.prompt.clone(),
            consent: crowd.consent,
            items: crowd.items,
            path: joined.map(|it| format!("/a/{}", links.key(&it.person.name))),
            barrier: barrier.filter(|_| joined.is_none()),
        }
    }
}

/// The crowd's terms, and the person whom the address names.
fn visitor(state: &State, address: &Uri) -> Result<(Crowd, Person), Refusal> {
    let closed = || Refusal(StatusCode::GONE, "This study takes no more participants.".to_owned());
    let crowd = state.settings.crowd.as_deref().cloned().ok_or_else(closed)?;
    // A placeholder that the site did not fill in is no id, or everyone would be one person.
    let id = url::form_urlencoded::parse(address.query().unwrap_or_default().as_bytes())
        .find(|(name, id)| name.eq_ignore_ascii_case(&crowd.id_parameter) && is_name(id.trim()));
    let Some((_, id)) = id else {
        let words = format!(
            "This address has no participant's id in {}. Open the study from the site that sent you.",
            crowd.id_parameter
        );
        return Err(Refusal(StatusCode::BAD_REQUEST, words));
    };
    let person = crowd.newcomer(id.trim());
    Ok((crowd, person))
}

pub(super) async fn page(
    Shared(app): Shared<Arc<App>>,
    Path(key): Path<String>,
) -> Result<Html<&'static str>, Refusal> {
    app.links.check(Links::CROWD, &key).map(|()| Html(web::ANNOTATOR_PAGE))
}

/// Stores nothing, so that neither a link's preview nor someone who declines takes a place.
pub(super) async fn door(
    Shared(app): Shared<Arc<App>>,
    Path(key): Path<String>,
    address: Uri,
) -> Result<Json<Door>, Refusal> {
    app.links.check(Links::CROWD, &key)?;
    with_journal(app, move |journal, links| {
        let state = journal.latest()?;
        let (crowd, person) = visitor(state, &address)?;
        let barrier = state.admission(&crowd, &person, Utc::now()).err();
        Ok(Json(Door::of(state, links, crowd, &person, barrier)))
    })
    .await
}

pub(super) async fn join(
    Shared(app): Shared<Arc<App>>,
    Path(key): Path<String>,
    address: Uri,
) -> Result<Json<Door>, Refusal> {
    app.links.check(Links::CROWD, &key)?;
    with_journal(app, move |journal, links| {
        let (crowd, person) = visitor(journal.latest()?, &address)?;
        let joined = journal.change(|draft| Ok(crowd::join(draft, &crowd, &person, Utc::now())))?;
        Ok(Json(Door::of(journal.state(), links, crowd, &person, joined.err())))
    })
    .await
}
