//! The web app: a link for each person, one for the owner, and one for a crowd.

mod annotator;
mod arrival;
mod guard;
mod owner;
mod site;

use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};

pub use self::site::Address;
pub(crate) use self::site::{Site, asset, secret};
use crate::journal::Journal;
use crate::settings::Crowd;
use crate::{Error, Result, web};

/// A study's app, with its port open.
pub struct Server {
    site: Site,
    app: Arc<App>,
    links: Vec<(String, String)>,
    answer_count: usize,
}

struct App {
    journal: Mutex<Journal>,
    links: Links,
    /// Where the study is stored, for its owner.
    location: String,
}

/// A link's key is a keyed hash of its holder's name: the same after a restart, and no help in
/// finding another.
struct Links {
    base: String,
    secret: [u8; 32],
}

impl Links {
    /// No person may have this name.
    const OWNER: &str = "owner";
    /// Neither a person nor a participant can have this name, since an id is never empty.
    const CROWD: &str = crate::crowd::PREFIX;

    fn key(&self, name: &str) -> blake3::Hash {
        blake3::keyed_hash(&self.secret, name.as_bytes())
    }

    fn is_of(&self, name: &str, key: &str) -> bool {
        // Hashes compare in constant time.
        blake3::Hash::from_hex(key).is_ok_and(|key| key == self.key(name))
    }

    fn check(&self, name: &str, key: &str) -> Result<(), Refusal> {
        self.is_of(name, key).then_some(()).ok_or_else(Refusal::unknown)
    }

    fn url(&self, name: &str) -> String {
        let area = if name == Self::OWNER { "owner" } else { "a" };
        format!("{}/{area}/{}", self.base, self.key(name))
    }

    /// With Prolific's placeholder for the id, where the study takes Prolific's parameter.
    fn crowd_url(&self, crowd: &Crowd) -> String {
        let is_prolific = crowd.id_parameter == Crowd::PROLIFIC_ID;
        let query = if is_prolific { "?PROLIFIC_PID={{%PROLIFIC_PID%}}" } else { "" };
        format!("{}/c/{}{query}", self.base, self.key(Self::CROWD))
    }
}

impl Server {
    pub(crate) fn new(journal: Journal, site: Site) -> Result<Server> {
        let keys = Links { base: site.base(), secret: journal.secret()? };
        let state = journal.state();
        let link = |name: &str| (name.to_owned(), keys.url(name));
        let crowd = state.settings.crowd.iter().map(|it| ("crowd".to_owned(), keys.crowd_url(it)));
        let people = state.settings.people.iter().map(|person| link(&person.name));
        let links = [link(Links::OWNER)].into_iter().chain(crowd).chain(people).collect();
        let (answer_count, location) = (state.answered().count(), journal.location());
        let app = Arc::new(App { journal: Mutex::new(journal), links: keys, location });
        Ok(Server { site, app, links, answer_count })
    }

    /// Each name and its link, starting with `owner`, and then `crowd` if the study has one.
    pub fn links(&self) -> &[(String, String)] {
        &self.links
    }

    /// How many answers counted when the port was opened.
    pub fn answer_count(&self) -> usize {
        self.answer_count
    }

    /// Serves until the process ends. It may end at any moment: an answer is in the store before
    /// it is acknowledged.
    pub fn run(self) -> Result<()> {
        let routes = Router::new()
            .route("/a/{key}", get(annotator::page))
            .route("/a/{key}/desk", get(annotator::desk))
            .route("/a/{key}/next", post(annotator::next))
            .route("/a/{key}/items/{item}/answer", post(annotator::answer))
            .route("/a/{key}/items/{item}/skip", post(annotator::skip))
            .route("/a/{key}/items/{item}/resume", post(annotator::resume))
            .route("/c/{key}", get(arrival::page))
            .route("/c/{key}/door", get(arrival::door))
            .route("/c/{key}/join", post(arrival::join))
            .route("/owner/{key}", get(owner::page))
            .route("/owner/{key}/exclusion", post(owner::exclusion))
            .route("/owner/{key}/{file}", get(owner::download))
            .with_state(self.app)
            .route("/app.js", asset("javascript", web::annotator_script()))
            .route("/owner.js", asset("javascript", web::owner_script()));
        self.site.serve(routes)
    }
}

/// Runs `work` alone, and off the thread that serves connections, since the store blocks.
async fn with_journal<T: Send + 'static>(
    app: Arc<App>,
    work: impl FnOnce(&mut Journal, &Links) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    // A journal drops what a panic left unsaved, so a poisoned lock guards nothing broken.
    let done = tokio::task::spawn_blocking(move || {
        work(&mut app.journal.lock().unwrap_or_else(PoisonError::into_inner), &app.links)
    });
    done.await.map_err(Refusal::failure)?
}

/// A status, and plain words for the person who sees it.
pub(crate) struct Refusal(pub StatusCode, pub String);

impl Refusal {
    /// The same for a wrong key, a wrong path and another person's item, so that it tells nothing.
    pub fn unknown() -> Self {
        let words = "There is nothing at this address. Open the whole link that you were given.";
        Refusal(StatusCode::NOT_FOUND, words.to_owned())
    }

    /// The cause may name paths, and so goes to the owner's terminal only.
    pub fn failure(cause: impl std::fmt::Display) -> Self {
        aspectnews_pipeline::say(&format!("error: {cause}"));
        let words = "The server could not use its store. Try again, or tell whoever runs it.";
        Refusal(StatusCode::INTERNAL_SERVER_ERROR, words.to_owned())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error {
            Error::Answer(words) => Refusal(StatusCode::UNPROCESSABLE_ENTITY, words),
            Error::Empty(words) => Refusal(StatusCode::NOT_FOUND, words),
            other => Refusal::failure(other),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}
