//! The page on which one person sees the grid of `ask` and corrects it, which teaches the model.
//!
//! `worker` reads documents and puts questions to them in the background. `board` holds what it has
//! so far and takes every change, `grid` and `passage` show it, and `routes` joins them to HTTP.

mod board;
mod column;
mod grid;
mod passage;
mod routes;
mod worker;

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use aspectnews_pipeline::{Store, say};
use aspectnews_summarize::{AskModel, Documents, ReadOptions, Source, Summarizer};

use self::board::Board;
use crate::log::folder_name;
use crate::server::{Site, secret};
use crate::{Address, Result};

pub(crate) const REVIEWS: &str = "reviews";

/// Writes a model, and returns what to tell the person: how to use it, or why it failed.
type Save = Box<dyn Fn(&AskModel) -> Result<String, String> + Send + Sync>;

/// Documents to review.
pub struct Review {
    store: Store,
    place: String,
    sources: Vec<Source>,
    options: ReadOptions,
    questions: Vec<String>,
}

/// A review's page, with its port open.
pub struct ReviewServer {
    review: Review,
    site: Site,
    key: blake3::Hash,
}

/// What the worker and the requests share.
struct App {
    board: Mutex<Board>,
    /// Wakes the worker when a question is added.
    has_work: Condvar,
    key: blake3::Hash,
    options: ReadOptions,
    save: Save,
}

impl App {
    /// A change is in the store before it is on the board, so a poisoned lock guards nothing lost.
    fn board(&self) -> MutexGuard<'_, Board> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Review {
    /// `place` says where the documents are. A later review of the same place has the same link and
    /// the same questions, whatever files are there by then.
    pub fn new(store: Store, place: &str, sources: Vec<Source>, options: ReadOptions) -> Self {
        Self { store, place: place.to_owned(), sources, options, questions: Vec::new() }
    }

    /// Adds these to the questions that the place has.
    pub fn with_questions(self, questions: Vec<String>) -> Self {
        Self { questions, ..self }
    }

    pub fn listen(self, address: &Address) -> Result<ReviewServer> {
        Documents::new(Vec::new(), self.options.clone())?;
        let site = Site::bind(address)?;
        let key = blake3::keyed_hash(&secret(&self.store.people(), &self.folder())?, b"review");
        Ok(ReviewServer { review: self, site, key })
    }

    fn folder(&self) -> String {
        format!("{REVIEWS}/{}", folder_name(&self.place))
    }
}

impl ReviewServer {
    pub fn link(&self) -> String {
        format!("{}/review/{}", self.site.base(), self.key)
    }

    /// Serves until the process ends. It may end at any moment: a decision is in the store before
    /// it is acknowledged. `summarizer` has the model `ask`.
    pub fn run(
        self,
        summarizer: Summarizer,
        save: impl Fn(&AskModel) -> Result<String, String> + Send + Sync + 'static,
    ) -> Result<()> {
        let folder = self.review.folder();
        let Review { store, place, sources, options, questions } = self.review;
        let title = place.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or("Review");
        let mut board = Board::open(title, store, folder, Arc::new(summarizer))?;
        board.include(questions)?;
        board.left_to_read = Some(sources.len());
        let (board, has_work) = (Mutex::new(board), Condvar::new());
        let app = Arc::new(App { board, has_work, key: self.key, options, save: Box::new(save) });
        // Sources cannot move to another thread, so the server does.
        let (site, routes) = (self.site, routes::all(Arc::clone(&app)));
        let server = std::thread::spawn(move || {
            site.serve(routes).inspect_err(|it| say(&format!("error: {it}")))
        });
        worker::run(&app, sources);
        server.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
