//! A study in a store: the crate's way in.

use std::path::Path;

use aspectnews_pipeline::{Bytes, Sql, Store};

use crate::analysis::report;
use crate::journal::{self, Journal};
use crate::server::Site;
use crate::{Address, Error, Imported, LabelSource, Plan, Result, Server, TurkBatch};
use crate::{labels, turk};

/// A study and its answers, as they were when it was opened.
pub struct Study(pub(crate) Journal);

impl Study {
    /// One that the store holds.
    pub fn open(store: &Store, name: &str) -> Result<Study> {
        if let Some(study) = Study::find(store, name)? {
            return Ok(study);
        }
        let advice = match &journal::names(store)?[..] {
            [] => {
                "it holds no studies yet: start one from a study file, or check --store".to_owned()
            }
            names => format!("its studies are: {}", names.join(", ")),
        };
        let store = store.address();
        Err(Error::Empty(format!("there is no study named {name} in {store}\n  {advice}")))
    }

    /// As [`Study::open`], with `None` where the store has no such study.
    pub fn find(store: &Store, name: &str) -> Result<Option<Study>> {
        let journal = journal::is_name(name).then(|| Journal::open(store, name)).transpose()?;
        Ok(journal.filter(|journal| !journal.is_empty()).map(Study))
    }

    /// Stores the study that a TOML file describes, or brings the stored one up to date with it.
    /// `session` is called if the file has a query.
    pub fn from_file(
        store: &Store,
        path: &Path,
        session: impl Fn() -> Result<Sql, String>,
    ) -> Result<Study> {
        Plan::from_file(path, session)?.apply(store)
    }

    /// As [`Study::from_file`], for the built-in study of model-written advising dialogues.
    pub fn example(store: &Store) -> Result<Study> {
        Plan::example()?.apply(store)
    }

    pub fn name(&self) -> &str {
        &self.0.state().settings.name
    }

    /// How many answers count.
    pub fn answer_count(&self) -> usize {
        self.0.state().answered().count()
    }

    pub fn keywords(&self) -> &[String] {
        &self.0.state().settings.keywords
    }

    /// Sentence labels as JSON Lines with `id`, `domain`, `sentences` and `ratings`: an evaluation
    /// set. With no `source`, it is the first of ratings, pins, highlights and summaries that has answers.
    pub fn labels(&self, source: Option<LabelSource>) -> Result<String> {
        labels::labels(self.0.state(), source)
    }

    /// The written summaries as JSON Lines with `id`, `text` and `summary` among others: a corpus.
    pub fn references(&self) -> Result<String> {
        labels::references(self.0.state())
    }

    /// The analysis, for people to read. Programs should query the `study_…` tables.
    pub fn analysis(&self) -> Result<String> {
        let tables: Vec<_> = report::tables(self.0.state()).iter().map(|it| it.text()).collect();
        if tables.is_empty() {
            return Err(Error::Empty(format!("the study {} has too few answers yet", self.name())));
        }
        Ok(tables.join("\n\n\n"))
    }

    /// The items of one task that need answers. A study with one task need not name it.
    pub fn turk_batch(&self, task: Option<&str>) -> Result<TurkBatch> {
        turk::export(self.0.state(), task)
    }

    /// Adds the results of such a batch, or a batch file of ASPECTNEWS. A bad row does not hold up
    /// the others, and no row is ever added twice.
    pub fn import(&mut self, file: &str, bytes: Bytes) -> Result<Imported> {
        turk::import(&mut self.0, file, bytes)
    }

    pub fn listen(self, address: &Address) -> Result<Server> {
        Server::new(self.0, Site::bind(address)?)
    }
}
