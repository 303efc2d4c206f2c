//! One question of the grid: its answers in the store, and the pupil that has learned from them.

use std::collections::{BTreeMap, HashSet};

use aspectnews_pipeline::Store;
use aspectnews_summarize::teaching::{Found, Guess, Judgment, Pupil, Spot, Verdict};
use aspectnews_summarize::{Asking, Summarizer, Summary};

use crate::{Answers, Result};

/// The most sentences that the model puts in a cell.
const CELL_SENTENCES: usize = 3;

pub(super) struct Column {
    pub question: String,
    pub answers: Answers,
    /// For the first documents: as many as the worker has put the question to.
    pub guesses: Vec<Guess>,
    /// Covers some of those, and at last all.
    pub pupil: Option<Pupil>,
    /// Whether the pupil must be made again, even for the same documents.
    pub is_stale: bool,
    /// How many answers no longer fit their documents, which have changed.
    pub outdated: usize,
    pub skipped: HashSet<Spot>,
    /// How many other cells each decision changed, oldest first.
    pub changes: Vec<usize>,
}

/// All that the person has said of one cell.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Decision {
    /// Whether each judged sentence is an answer, by its position.
    pub sentences: BTreeMap<usize, bool>,
    pub is_silent: bool,
}

impl Column {
    pub fn open(store: &Store, question: String) -> Result<Self> {
        let answers = Answers::open(store, &question)?;
        let (guesses, skipped, changes) = Default::default();
        Ok(Self {
            question,
            answers,
            guesses,
            pupil: None,
            is_stale: false,
            outdated: 0,
            skipped,
            changes,
        })
    }

    /// How many documents have their cell.
    pub fn ready(&self) -> usize {
        self.pupil.as_ref().map_or(0, |pupil| pupil.corpus().documents().len())
    }

    /// `None` until the question has been put to `document`.
    pub fn pupil_of(&self, document: usize) -> Option<&Pupil> {
        self.pupil.as_ref().filter(|_| document < self.ready())
    }

    pub fn cell(&self, document: usize, asking: Asking) -> Option<Summary> {
        Some(self.pupil_of(document)?.answer(document, CELL_SENTENCES, asking))
    }

    /// Has a new `pupil` learn the stored answers, and take over. Unless it `has_all` the documents,
    /// answers on others wait for them.
    pub fn adopt(
        &mut self,
        mut pupil: Pupil,
        has_all: bool,
        summarizer: &Summarizer,
    ) -> Result<()> {
        let present: HashSet<_> =
            pupil.corpus().documents().iter().map(|it| it.digest.clone()).collect();
        self.outdated = 0;
        for judgment in
            self.answers.judgments().iter().filter(|it| has_all || present.contains(&it.digest))
        {
            let is_off_the_grid =
                matches!(pupil.hear(judgment, summarizer)?, Found::Absent | Found::Outdated);
            let is_ours =
                || pupil.corpus().documents().iter().any(|it| judgment.is_about(&it.document.id));
            self.outdated += usize::from(is_off_the_grid && is_ours());
        }
        pupil.refit();
        (self.pupil, self.is_stale) = (Some(pupil), false);
        Ok(())
    }

    pub fn decision(&self, document: usize) -> Option<Decision> {
        let pupil = self.pupil_of(document)?;
        let by_person = pupil.verdicts(document).filter(|it| it.2).map(|it| (it.0, it.1));
        Some(Decision {
            sentences: by_person.collect(),
            is_silent: pupil.is_called_silent(document),
        })
    }

    /// Stores whatever differs from the decision that stands, and learns from it.
    pub fn decide(
        &mut self,
        document: usize,
        wanted: &Decision,
        summarizer: &Summarizer,
    ) -> Result<()> {
        let shown = |column: &Self| {
            let cells = (0..column.ready()).filter(|at| *at != document);
            Vec::from_iter(cells.map(|at| {
                column.pupil_of(at).map(|it| it.answer(at, 1, Asking::default()).selected)
            }))
        };
        let before = shown(self);
        let (Some(now), Some(pupil)) = (self.decision(document), &mut self.pupil) else {
            return Ok(());
        };
        let judged = now.sentences.keys().filter(|at| !wanted.sentences.contains_key(at));
        let mut verdicts: Vec<_> = judged.map(|at| (Some(*at), Verdict::Withdrawn)).collect();
        for (at, is_yes) in
            wanted.sentences.iter().filter(|(at, it)| now.sentences.get(at) != Some(it))
        {
            verdicts.push((Some(*at), if *is_yes { Verdict::Yes } else { Verdict::No }));
        }
        if now.is_silent != wanted.is_silent {
            verdicts
                .push((None, if wanted.is_silent { Verdict::Silent } else { Verdict::Withdrawn }));
        }
        let judgments: Vec<Judgment> =
            verdicts.into_iter().map(|(at, it)| pupil.judgment(document, at, it)).collect();
        self.answers.add(&judgments)?;
        for judgment in &judgments {
            pupil.hear(judgment, summarizer)?;
        }
        pupil.refit();
        self.changes.push(shown(self).iter().zip(&before).filter(|(a, b)| a != b).count());
        Ok(())
    }

    /// Takes over the verdicts that stand under another wording.
    pub fn inherit(&mut self, other: &Answers) -> Result<()> {
        let own = self.answers.latest();
        let is_had = |it: &&Judgment| {
            own.iter().any(|own| own.subject() == it.subject() && own.verdict == it.verdict)
        };
        let mut lacking: Vec<_> =
            other.latest().into_iter().filter(|it| !is_had(it)).cloned().collect();
        lacking.iter_mut().for_each(|judgment| judgment.question.clone_from(&self.question));
        self.answers.add(&lacking)
    }
}
