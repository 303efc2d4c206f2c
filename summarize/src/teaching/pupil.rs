//! One question as it is being taught.

mod choice;

use std::collections::BTreeMap;
use std::sync::Arc;

use aspectnews_text::select::ranking;
use rayon::prelude::*;

use super::fit::{Case, Problem, Usual};
use super::verdicts::Verdicts;
use super::{Corpus, Found, Guess, Judgment, Spot, Verdict};
use crate::scorers::ask::{Lesson, probability};
use crate::{AskModel, Asking, Note, Result, Role, Summarizer, Summary};

/// This many unlikely sentences are taken to be no answer. They show what ordinary text is like,
/// which the hard cases that a teacher sees do not.
const BACKGROUND: usize = 40;
/// Among few sentences, only one in this many is, or an answer in other words would be among them.
const BACKGROUND_SHARE: usize = 20;
/// How far below the usual best log-odds such a sentence must be.
const UNLIKELY: f64 = 1.0;
/// A document that is called silent counts as a no to this many of its best sentences.
const SILENT_NOES: usize = 3;

pub struct Pupil {
    question: String,
    corpus: Arc<Corpus>,
    guesses: Vec<Guess>,
    /// Each sentence's log-odds, untaught and now.
    untaught: Vec<Vec<f64>>,
    scores: Vec<Vec<f64>>,
    usual: Usual,
    background: Vec<Spot>,
    verdicts: Verdicts,
    lesson: Option<Lesson>,
}

/// How far teaching has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    pub answers: usize,
    pub yes: usize,
    /// How many documents get an answer, and the mean confidence in those.
    pub answered: usize,
    pub expected_right: f64,
    /// How often a yes scores above a no, untaught and taught, where each sentence is scored
    /// without the answers on its document. `None` until there is one of each.
    pub concordances: Option<[f64; 2]>,
}

fn best(scores: &[f64]) -> f64 {
    scores.iter().copied().fold(f64::MIN, f64::max)
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or_default()
}

impl Pupil {
    /// `guesses` are for `question`, one for each document of `corpus`.
    pub fn new(corpus: Arc<Corpus>, question: &str, guesses: Vec<Guess>) -> Self {
        assert_eq!(guesses.len(), corpus.documents().len(), "each document has one guess");
        let documents = corpus.documents().par_iter().zip(&guesses);
        let untaught: Vec<_> = documents.map(|(it, guess)| it.scores(guess, None)).collect();
        let usual = Usual {
            best: median(untaught.iter().map(|scores| best(scores))),
            shift: median(guesses.iter().map(|guess| guess.untaught.shift)),
        };
        let mut pupil = Self {
            question: question.trim().to_owned(),
            corpus,
            guesses,
            scores: untaught.clone(),
            untaught,
            usual,
            background: Vec::new(),
            verdicts: Verdicts::default(),
            lesson: None,
        };
        // By their hashes, which is as good as at random, and the same in any order of the input.
        let unlikely = pupil.prose().filter(|it| pupil.score(*it) < usual.best - UNLIKELY);
        let by_hash: BTreeMap<_, _> = unlikely.map(|spot| (pupil.text(spot), spot)).collect();
        let count = BACKGROUND.min(by_hash.len() / BACKGROUND_SHARE);
        pupil.background = by_hash.into_values().take(count).collect();
        pupil
    }

    pub fn question(&self) -> &str {
        &self.question
    }

    pub fn corpus(&self) -> &Corpus {
        &self.corpus
    }

    /// The log-odds of each sentence of a document, as of the last [`Pupil::refit`].
    pub fn scores(&self, document: usize) -> &[f64] {
        &self.scores[document]
    }

    /// The chance that a sentence is an answer, or without one that the document's best is.
    pub fn confidence(&self, document: usize, position: Option<usize>) -> f64 {
        let scores = &self.scores[document];
        probability(position.map_or_else(|| best(scores), |at| scores[at]))
    }

    /// A person's verdict on a sentence, or without one on the document, to keep and then to hear.
    pub fn judgment(&self, document: usize, position: Option<usize>, verdict: Verdict) -> Judgment {
        let studied = &self.corpus.documents()[document];
        let text = |step: isize| {
            let sentence = position
                .and_then(|at| studied.document.sentences().get(at.checked_add_signed(step)?));
            sentence.cloned().unwrap_or_default()
        };
        Judgment {
            question: self.question.clone(),
            verdict,
            document: studied.document.id.clone(),
            digest: studied.digest.clone(),
            position,
            before: text(-1),
            text: text(0),
            after: text(1),
            confidence: self.confidence(document, position),
            model: None,
        }
    }

    /// A later verdict replaces the same teacher's earlier one. Scores wait for [`Pupil::refit`].
    pub fn hear(&mut self, judgment: &Judgment, summarizer: &Summarizer) -> Result<Found> {
        self.verdicts.hear(judgment, &self.corpus, summarizer)
    }

    /// Each sentence of `document` that has a verdict: its position, whether that is a yes, and
    /// whether a person gave it.
    pub fn verdicts(&self, document: usize) -> impl Iterator<Item = (usize, bool, bool)> {
        let standing = self.verdicts.within(document);
        standing.filter_map(|(at, it)| Some((at, it.verdict()?, it.person.is_some())))
    }

    pub fn is_called_silent(&self, document: usize) -> bool {
        self.verdicts.is_silent(document)
    }

    /// How many verdicts stand.
    pub fn answers(&self) -> usize {
        self.verdicts.all().count()
    }

    /// The result depends on which verdicts stand, and not on the order in which they came.
    pub fn refit(&mut self) {
        let answers = self.answers();
        let can_learn = answers > 0 && !self.guesses.is_empty();
        self.lesson = can_learn.then(|| self.problem().lesson(&self.question, answers));
        let documents = self.corpus.documents().par_iter().zip(&self.guesses);
        self.scores = documents.map(|(it, guess)| it.scores(guess, self.lesson.as_ref())).collect();
    }

    /// The answer to show for a document, of at most `sentences`. A person's verdicts outrank the
    /// model: a yes or a silence is the answer, with the note [`Note::Confirmed`], and a sentence
    /// with a no is never shown.
    pub fn answer(&self, document: usize, sentences: usize, asking: Asking) -> Summary {
        let by_person = |kind| {
            let own = self.verdicts(document).filter(move |it| it.2 && it.1 == kind);
            Vec::from_iter(own.map(|it| it.0))
        };
        let (aspect, scores, yes) =
            (self.question.clone(), self.scores[document].clone(), by_person(true));
        if !yes.is_empty() || self.is_called_silent(document) {
            let confidence = Some(f64::from(!yes.is_empty()));
            return Summary {
                aspect,
                scores,
                selected: yes,
                note: Some(Note::Confirmed),
                confidence,
            };
        }
        let (no, mut selected) = (by_person(false), ranking(&scores));
        selected.retain(|at| !no.contains(at));
        let confidence = Some(selected.first().map_or(0.0, |&at| probability(scores[at])));
        selected.truncate(sentences);
        selected.sort_unstable();
        let mut summary = Summary { aspect, scores, selected, note: None, confidence };
        asking.apply(&mut summary);
        summary
    }

    /// Puts what it has learned in `model`, in place of what that knew of the question.
    pub fn write_to(&self, model: &mut AskModel) {
        let untaught = || Lesson { question: self.question.clone(), ..Lesson::default() };
        model.learn(self.lesson.clone().unwrap_or_else(untaught));
    }

    pub fn progress(&self, asking: Asking) -> Progress {
        let mut shown: Vec<_> =
            (0..self.scores.len()).map(|at| self.confidence(at, None)).collect();
        shown.retain(|confidence| *confidence >= asking.min_confidence);
        Progress {
            answers: self.answers(),
            yes: self.verdicts.all().filter(|is_yes| *is_yes).count(),
            answered: shown.len(),
            expected_right: shown.iter().sum::<f64>() / shown.len().max(1) as f64,
            concordances: self.problem().concordances(),
        }
    }

    pub(crate) fn lesson(&self) -> Option<&Lesson> {
        self.lesson.as_ref()
    }

    fn problem(&self) -> Problem<'_> {
        let mut spots: BTreeMap<_, _> = self.background.iter().map(|spot| (*spot, None)).collect();
        for &document in self.verdicts.documents.keys().filter(|at| self.is_called_silent(**at)) {
            let first = ranking(&self.untaught[document]).into_iter().take(SILENT_NOES);
            spots.extend(first.map(|position| (Spot { document, position }, Some(false))));
        }
        for (spot, standing) in &self.verdicts.sentences {
            let is_yes = standing.verdict().map(|it| it && !self.is_called_silent(spot.document));
            spots.extend(is_yes.map(|_| (*spot, is_yes)));
        }
        let case = |(Spot { document, position }, is_yes)| Case {
            studied: &self.corpus.documents()[document],
            guess: &self.guesses[document],
            position,
            untaught: self.untaught[document][position],
            is_yes,
        };
        let remnants = self.verdicts.remnants.values().filter_map(|it| {
            let (studied, guess, is_yes) = (&*it.studied, &it.guess, Some(it.standing.verdict()?));
            Some(Case { studied, guess, position: 1, untaught: guess.untaught.log_odds[1], is_yes })
        });
        Problem::new(
            &self.corpus,
            self.usual,
            spots.into_iter().map(case).chain(remnants).collect(),
        )
    }

    fn score(&self, spot: Spot) -> f64 {
        self.scores[spot.document][spot.position]
    }

    fn text(&self, spot: Spot) -> u32 {
        self.corpus.documents()[spot.document].texts[spot.position]
    }

    /// The sentences that `ask` could show: a document's prose, or all where it has none.
    fn prose(&self) -> impl Iterator<Item = Spot> {
        self.corpus.documents().iter().enumerate().flat_map(|(document, studied)| {
            let places = studied.document.places();
            let has_prose = places.iter().any(|place| place.role == Role::Prose);
            let prose = places
                .iter()
                .enumerate()
                .filter(move |(_, it)| !has_prose || it.role == Role::Prose);
            prose.map(move |(position, _)| Spot { document, position })
        })
    }
}
