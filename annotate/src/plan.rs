//! A study as its file describes it, before the store knows of it.

use std::path::Path;

use aspectnews_pipeline::{Sql, Store};

use crate::document::Document;
use crate::journal::Journal;
use crate::server::Site;
use crate::settings::Settings;
use crate::{Address, Result, Server, Study, revision, study_file};

/// A study file that has been read and checked. Reading one changes no stored study.
pub struct Plan {
    pub(crate) settings: Settings,
    pub(crate) documents: Vec<Document>,
    /// Whether some document has no id of its own, and is known by where it stands.
    pub(crate) has_positional_ids: bool,
}

impl Plan {
    /// `session` is called if the file has a query.
    pub fn from_file(path: &Path, session: impl Fn() -> Result<Sql, String>) -> Result<Plan> {
        study_file::read(path, &session)
    }

    /// The built-in study of model-written advising dialogues.
    pub fn example() -> Result<Plan> {
        study_file::example()
    }

    pub fn name(&self) -> &str {
        &self.settings.name
    }

    /// Whether applying it would leave the study as it is.
    pub fn describes(&self, study: &Study) -> bool {
        let state = study.0.state();
        state.settings == self.settings && state.documents == self.documents
    }

    /// Stores the study, or brings the stored one up to date.
    pub fn apply(&self, store: &Store) -> Result<Study> {
        let mut journal = Journal::open(store, self.name())?;
        journal.change(|draft| revision::revise(draft, self))?;
        Ok(Study(journal))
    }

    /// Applies it once the port is open, so that a start that fails changes nothing.
    pub fn listen(&self, store: &Store, address: &Address) -> Result<Server> {
        let site = Site::bind(address)?;
        Server::new(self.apply(store)?.0, site)
    }
}
