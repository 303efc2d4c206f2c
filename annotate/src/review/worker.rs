//! The background work of a review: reading documents, and putting each question to them.
//!
//! The models run with the board unlocked, so the page answers meanwhile.

use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use aspectnews_pipeline::say;
use aspectnews_summarize::teaching::{Corpus, MAX_TEACHING_SENTENCES, Pupil};
use aspectnews_summarize::{Documents, Source, Summarizer};

use super::App;
use crate::Result;

/// One piece of work takes about this many sentences.
const SENTENCES_AT_ONCE: usize = 1000;
/// Showing new cells means refitting, so the work between two showings is this many times longer.
const WORK_PER_SHOWING: u32 = 8;

struct Worker<'a> {
    app: &'a App,
    summarizer: Arc<Summarizer>,
    documents: Documents,
    sentences: usize,
    /// The latest, which every column that has come as far can share.
    corpus: Arc<Corpus>,
    next_showing: Instant,
}

pub(super) fn run(app: &App, sources: Vec<Source>) {
    let work = || -> Result<()> {
        let documents = Documents::new(sources, app.options.clone())?;
        let (summarizer, corpus) = (Arc::clone(&app.board().summarizer), Arc::default());
        let mut worker = Worker {
            app,
            summarizer,
            documents,
            sentences: 0,
            corpus,
            next_showing: Instant::now(),
        };
        loop {
            let has_worked = worker.ask()? || worker.read()?;
            if !has_worked || Instant::now() >= worker.next_showing {
                worker.show()?;
            }
            drop(
                app.has_work
                    .wait_while(app.board(), |board| board.is_ready())
                    .unwrap_or_else(PoisonError::into_inner),
            );
        }
    };
    if let Err(error) = work() {
        report(app, format!("The work stopped: {error}. Start the review again."));
    }
}

fn report(app: &App, problem: String) {
    say(&format!("error: {problem}"));
    let mut board = app.board();
    board.problems.push(problem);
    board.touch();
}

impl Worker<'_> {
    /// Puts the question that lags most to its next documents. False if none lags.
    fn ask(&self) -> Result<bool> {
        let board = self.app.board();
        let lagging = board.columns.iter().filter(|it| it.guesses.len() < board.documents.len());
        let Some(column) = lagging.min_by_key(|it| it.guesses.len()) else { return Ok(false) };
        let (question, from, mut sentences) = (column.question.clone(), column.guesses.len(), 0);
        let next = board.documents[from..].iter().take_while(|it| {
            let has_room = sentences < SENTENCES_AT_ONCE;
            sentences += it.document.sentences().len();
            has_room
        });
        let documents: Vec<_> = next.cloned().collect();
        drop(board);
        let guesses = self.summarizer.guess(&documents, &question)?;
        let mut board = self.app.board();
        let same =
            board.columns.iter_mut().find(|it| it.question == question && it.guesses.len() == from);
        same.into_iter().for_each(|column| column.guesses.extend_from_slice(&guesses));
        Ok(true)
    }

    /// Reads and encodes the next documents. False if all have been read.
    fn read(&mut self) -> Result<bool> {
        if self.app.board().left_to_read.is_none() {
            return Ok(false);
        }
        let (mut chunk, mut has_more, enough) =
            (Vec::new(), true, self.sentences + SENTENCES_AT_ONCE);
        while has_more && self.sentences < enough {
            match self.documents.next() {
                Some(Ok(document)) => {
                    document.warnings().iter().for_each(|it| say(&format!("warning: {it}")));
                    self.sentences += document.sentences().len();
                    has_more = self.sentences <= MAX_TEACHING_SENTENCES;
                    match has_more {
                        true => chunk.push(document),
                        false => report(
                            self.app,
                            format!(
                                "{} and the documents after it: a review holds {MAX_TEACHING_SENTENCES} sentences. \
                             Save the model, and use `aspectnews ask` on all of them.",
                                document.id
                            ),
                        ),
                    }
                }
                Some(Err(error)) => report(self.app, error.advised()),
                None => has_more = false,
            }
        }
        let studied = self.summarizer.study(chunk)?;
        let mut board = self.app.board();
        board.documents.extend(studied);
        board.left_to_read = has_more.then(|| self.documents.size_hint().0);
        if !has_more {
            // Each pupil is made once more, and then hears the answers on documents that never came.
            board.columns.iter_mut().for_each(|column| column.is_stale = true);
        }
        board.touch();
        Ok(true)
    }

    /// Gives each column a pupil for all the documents that it has been put to.
    fn show(&mut self) -> Result<()> {
        let started = Instant::now();
        let questions: Vec<_> =
            self.app.board().columns.iter().map(|it| it.question.clone()).collect();
        for question in questions {
            let board = self.app.board();
            let behind = board.columns.iter().find(|it| {
                it.question == question && (it.is_stale || it.ready() < it.guesses.len())
            });
            let Some(guesses) = behind.map(|column| column.guesses.clone()) else { continue };
            let documents = board.documents[..guesses.len()].to_vec();
            let has_all = board.left_to_read.is_none() && documents.len() == board.documents.len();
            drop(board);
            if self.corpus.documents().len() != documents.len() {
                self.corpus = Arc::new(Corpus::new(documents));
            }
            let pupil = Pupil::new(Arc::clone(&self.corpus), &question, guesses);
            let mut board = self.app.board();
            if let Some(column) = board.columns.iter_mut().find(|it| it.question == question) {
                column.adopt(pupil, has_all, &self.summarizer)?;
            }
            board.touch();
        }
        self.next_showing =
            Instant::now() + (started.elapsed() * WORK_PER_SHOWING).max(Duration::from_millis(500));
        Ok(())
    }
}
