//! Plays the teacher from the labels.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::{LabelledSet, Outcome, System};
use crate::teaching::{Corpus, Guess, Pupil, Studied, Verdict};
use crate::{Asking, Result, Summarizer, question_key};

const FOLDS: usize = 5;

/// One question put to one document.
struct Put<'a> {
    /// Its place among the set's requests.
    request: usize,
    studied: &'a Arc<Studied>,
    gold: &'a [usize],
    guess: Guess,
}

/// The model `ask` as several systems: untaught, as `name`, and after each of `counts` answers to
/// each question. What it had been taught before is set aside.
///
/// Each fifth of a question's documents is scored after teaching on the other four. A question
/// that fewer than five documents are asked stays untaught.
pub fn taught(
    name: &str,
    sets: &[LabelledSet],
    summarizer: &Summarizer,
    counts: &[usize],
    asking: Asking,
) -> Result<Vec<System>> {
    let counts = Vec::from_iter(BTreeSet::from_iter([&[0], counts].concat()));
    let label =
        |count| if count == 0 { name.to_owned() } else { format!("{name}, taught {count}") };
    let mut systems: Vec<System> = counts.iter().map(|count| (label(*count), Vec::new())).collect();
    for set in sets {
        let stages = systems.iter_mut().zip(set.taught(summarizer, &counts, asking)?);
        stages.for_each(|((_, by_set), outcomes)| by_set.push(outcomes));
    }
    Ok(systems)
}

impl LabelledSet {
    /// The outcomes after each of `counts`, which rise.
    fn taught(
        &self,
        summarizer: &Summarizer,
        counts: &[usize],
        asking: Asking,
    ) -> Result<Vec<Vec<Outcome>>> {
        let studied =
            summarizer.study(self.documents.iter().map(|it| it.document.clone()).collect())?;
        let requests = self.documents.iter().zip(&studied);
        let requests =
            requests.flat_map(|(it, studied)| it.requests.iter().map(move |it| (studied, it)));
        let mut by_question = BTreeMap::<_, Vec<_>>::new();
        for (at, (studied, request)) in requests.enumerate() {
            by_question
                .entry(question_key(&request.aspect.question()))
                .or_default()
                .push((at, studied, request));
        }
        let mut outcomes = vec![BTreeMap::new(); counts.len()];
        for same in by_question.into_values() {
            let question = same[0].2.aspect.question();
            let documents: Vec<_> = same.iter().map(|it| Arc::clone(it.1)).collect();
            let guesses = same.into_iter().zip(summarizer.guess(&documents, &question)?);
            let puts: Vec<_> = guesses
                .map(|((request, studied, it), guess)| Put {
                    request,
                    studied,
                    gold: &it.gold,
                    guess,
                })
                .collect();
            let fold = |fold| {
                let in_fold = |inside| {
                    puts.iter()
                        .enumerate()
                        .filter(move |(at, _)| (at % FOLDS == fold) == inside)
                        .map(|it| it.1)
                };
                let others: Vec<_> = in_fold(false).filter(|_| puts.len() >= FOLDS).collect();
                let corpus = Corpus::new(others.iter().map(|it| Arc::clone(it.studied)).collect());
                let guesses = others.iter().map(|it| it.guess.clone()).collect();
                let mut pupil = Pupil::new(corpus.into(), &question, guesses);
                let mut results = Vec::new();
                for (stage, count) in counts.iter().enumerate() {
                    teach(&mut pupil, &others, *count, summarizer)?;
                    results.extend(in_fold(true).map(|it| {
                        let scores = it.studied.scores(&it.guess, pupil.lesson());
                        (stage, it.request, Outcome::of_log_odds(&scores, asking))
                    }));
                }
                Ok(results)
            };
            let folds: Vec<_> = (0..FOLDS).into_par_iter().map(fold).collect::<Result<_>>()?;
            for (stage, request, outcome) in folds.into_iter().flatten() {
                outcomes[stage].insert(request, outcome);
            }
        }
        Ok(outcomes.into_iter().map(|stage| stage.into_values().collect()).collect())
    }
}

/// Answers until `pupil` has `count` answers, or nothing left to ask.
fn teach(
    pupil: &mut Pupil,
    labels: &[&Put<'_>],
    count: usize,
    summarizer: &Summarizer,
) -> Result<()> {
    for _ in pupil.answers()..count {
        let Some(spot) = pupil.next(&HashSet::new()) else { break };
        let is_gold = labels[spot.document].gold.contains(&spot.position);
        let verdict = if is_gold { Verdict::Yes } else { Verdict::No };
        pupil.hear(&pupil.judgment(spot.document, Some(spot.position), verdict), summarizer)?;
        pupil.refit();
    }
    Ok(())
}
