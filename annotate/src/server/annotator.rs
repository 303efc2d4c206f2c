//! What an annotator's link opens, and the requests of that page.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State as Shared};
use axum::response::Html;
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::{App, Links, Refusal, with_journal};
use crate::answer::Submission;
use crate::assign::{self, Receipt};
use crate::crowd::{Participant, Standing};
use crate::journal::Draft;
use crate::settings::{Crowd, Person};
use crate::state::{Item, State, Status};
use crate::view::View;
use crate::{Result, web};

/// What lies before one person.
#[derive(Serialize)]
pub(super) struct Desk {
    title: String,
    note: Option<String>,
    prompt: String,
    person: String,
    done: usize,
    /// With the item that is held. Others may take some of them first.
    left: usize,
    item: Option<Held>,
    /// The item that went to someone else while the person was away. It can still be answered.
    reclaimed: Option<Held>,
    /// The item whose skip can be undone.
    skipped: Option<u32>,
    may_skip: bool,
    /// Whether there may be another item, now or later.
    more: bool,
    is_excluded: bool,
    receipt: Option<Receipt>,
    /// Only for someone from the crowd.
    participation: Option<Participation>,
}

#[derive(Serialize)]
struct Held {
    number: u32,
    subject: String,
    view: View,
}

#[derive(Serialize)]
struct Participation {
    standing: Standing,
    /// Only once they have finished, as is `redirect`.
    code: Option<String>,
    redirect: Option<String>,
}

impl Held {
    fn of(state: &State, item: &Item) -> Held {
        let view = View::of(state, &item.slot);
        Held { number: item.number, subject: view.subject(&item.slot), view }
    }
}

impl Participation {
    fn of(crowd: &Crowd, participant: &Participant) -> Participation {
        let ending = Some(crowd).filter(|_| participant.standing == Standing::Finished);
        let redirect = ending.and_then(|crowd| crowd.redirect.as_ref());
        Participation {
            standing: participant.standing,
            code: ending.and_then(|crowd| crowd.code.clone()),
            redirect: redirect.map(|address| address.replace("{id}", participant.id())),
        }
    }
}

impl Desk {
    fn of(state: &State, person: &Person, receipt: Option<Receipt>) -> Json<Desk> {
        let (name, held) = (&person.name, state.open_item(&person.name));
        let reclaimed = state.previous_item(name).filter(|it| it.status == Status::Reclaimed);
        let in_crowd = state.settings.crowd.as_ref().zip(state.participant(name));
        let owed = in_crowd.map_or(usize::MAX, |(crowd, _)| state.items_owed(crowd, name));
        Json(Desk {
            title: state.settings.title.clone(),
            note: state.settings.note.clone(),
            prompt: state.settings.prompt.clone(),
            person: in_crowd.map_or(name.as_str(), |(_, it)| it.id()).to_owned(),
            done: state.items_by(name).filter(|item| item.is_done()).count(),
            left: owed.min(state.items_ahead(person) + usize::from(held.is_some())),
            item: held.map(|item| Held::of(state, item)),
            reclaimed: reclaimed.filter(|_| held.is_none()).map(|item| Held::of(state, item)),
            skipped: state.resumable(person).map(|item| item.number),
            may_skip: state.may_skip(name),
            more: held.is_some() || state.may_need(person),
            is_excluded: state.is_excluded(name),
            receipt,
            participation: (in_crowd.filter(|_| !state.is_excluded(name)))
                .map(|(crowd, participant)| Participation::of(crowd, participant)),
        })
    }
}

type Reply = Result<Json<Desk>, Refusal>;

fn holder(state: &State, links: &Links, key: &str) -> Result<Person, Refusal> {
    let person = state.link_holders().find(|person| links.is_of(&person.name, key));
    person.cloned().ok_or_else(Refusal::unknown)
}

pub(super) async fn page(
    Shared(app): Shared<Arc<App>>,
    Path(key): Path<String>,
) -> Result<Html<&'static str>, Refusal> {
    with_journal(app, move |journal, links| holder(journal.latest()?, links, &key)).await?;
    Ok(Html(web::ANNOTATOR_PAGE))
}

/// Takes no item, so that opening a link starts no clock.
pub(super) async fn desk(Shared(app): Shared<Arc<App>>, Path(key): Path<String>) -> Reply {
    with_journal(app, move |journal, links| {
        let state = journal.latest()?;
        Ok(Desk::of(state, &holder(state, links, &key)?, None))
    })
    .await
}

pub(super) async fn next(Shared(app): Shared<Arc<App>>, Path(key): Path<String>) -> Reply {
    advance(app, key, None, |_, _, _| Ok(None)).await
}

pub(super) async fn answer(
    Shared(app): Shared<Arc<App>>,
    Path((key, item)): Path<(String, u32)>,
    Json(submission): Json<Submission>,
) -> Reply {
    advance(app, key, Some(item), move |draft, _, now| {
        assign::answer(draft, item, &submission, now).map(Some)
    })
    .await
}

pub(super) async fn skip(
    Shared(app): Shared<Arc<App>>,
    Path((key, item)): Path<(String, u32)>,
) -> Reply {
    advance(app, key, Some(item), move |draft, _, _| assign::skip(draft, item).map(|()| None)).await
}

pub(super) async fn resume(
    Shared(app): Shared<Arc<App>>,
    Path((key, item)): Path<(String, u32)>,
) -> Reply {
    advance(app, key, Some(item), move |draft, person, _| {
        assign::resume(draft, person, item).map(|()| None)
    })
    .await
}

/// Does `act` to the person's own `item`, and gives them the next one in the same write.
async fn advance(
    app: Arc<App>,
    key: String,
    item: Option<u32>,
    act: impl Fn(&mut Draft, &Person, DateTime<Utc>) -> Result<Option<Receipt>> + Send + 'static,
) -> Reply {
    with_journal(app, move |journal, links| {
        let state = journal.latest()?;
        let person = holder(state, links, &key)?;
        if item.is_some_and(|item| state.items_by(&person.name).all(|own| own.number != item)) {
            return Err(Refusal::unknown());
        }
        let receipt = journal.change(|draft| {
            let now = Utc::now();
            let receipt = act(draft, &person, now)?;
            assign::give(draft, &person, now);
            Ok(receipt)
        })?;
        Ok(Desk::of(journal.state(), &person, receipt))
    })
    .await
}
