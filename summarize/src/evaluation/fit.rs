//! Fits the untaught weights of `ask`. Each set counts the same, whatever its size.

use aspectnews_model::Document;
use rayon::prelude::*;

use super::softmax::{self, Group};
use super::{LabelledSet, Outcome, lines};
use crate::scorers::ask::{Ask, Basis, Compared, Confidence, Recipe, Recipes, leader};
use crate::signals::Weights;
use crate::{AskModel, Asking, Error, Result, Summarizer, structure};

/// Most sets ask only what their documents answer, and users do not. So each document is also put
/// a question of another set, and is taken to be silent on it. These weigh this much of a set.
const STRAY_WEIGHT: f64 = 0.25;

struct Case<'a> {
    set: usize,
    document: &'a crate::Document,
    asked: Document<'a>,
    gold: &'a [usize],
    is_stray: bool,
}

/// The model that all of `sets` give, and each set's outcomes by weights fitted to the others.
pub fn fit(
    sets: &[LabelledSet],
    summarizer: &Summarizer,
    asking: Asking,
) -> Result<(AskModel, Vec<Vec<Outcome>>)> {
    if sets.len() < 2 || sets.iter().any(|set| set.requests().all(|(_, it)| it.gold.is_empty())) {
        return Err(Error::Request(
            "fitting takes two sets or more, each with some gold".to_owned(),
        ));
    }
    let ask = summarizer.ask()?;
    let lines: Vec<_> = sets.iter().map(|set| lines(&set.documents)).collect();
    let cases = cases(sets, &lines);
    let compared = ask.compare(&Vec::from_iter(cases.iter().map(|case| case.asked)))?;
    summarizer.flush_vectors()?;
    let mut cases: Vec<_> = cases.into_iter().zip(compared).collect();
    let mut outcomes = Vec::new();
    for set in 0..sets.len() {
        let weights = fit_without(Some(set), &mut cases, ask)?;
        let own = cases.iter().filter(|(case, _)| case.set == set && !case.is_stray);
        let outcomes_of_set = own.map(|(case, compared)| {
            let mut scores = weights[compared.basis].judge(compared.evidence(case.asked)).log_odds;
            structure::apply(case.document, &mut scores, &[], true);
            Outcome::of_log_odds(&scores, asking)
        });
        outcomes.push(outcomes_of_set.collect());
    }
    Ok((ask.model.refitted(fit_without(None, &mut cases, ask)?), outcomes))
}

fn cases<'a>(sets: &'a [LabelledSet], lines: &'a [Vec<Vec<String>>]) -> Vec<Case<'a>> {
    let questions: Vec<Vec<_>> =
        sets.iter().map(|set| set.requests().map(|it| it.1).collect()).collect();
    let mut cases = Vec::new();
    for (set, (labelled, lines)) in sets.iter().zip(lines).enumerate() {
        for (at, (it, sentences)) in labelled.documents.iter().zip(lines).enumerate() {
            let other = &questions[(set + 1 + at % (sets.len() - 1)) % sets.len()];
            let own = it.requests.iter().map(|request| (request, false));
            for (request, is_stray) in own.chain([(other[at % other.len()], true)]) {
                let asked = Document { keywords: &request.aspect.keywords, sentences };
                let gold = if is_stray { &[][..] } else { &request.gold };
                cases.push(Case { set, document: &it.document, asked, gold, is_stray });
            }
        }
    }
    cases
}

/// Leaves every case reranked by the weights that it returns.
fn fit_without(
    left_out: Option<usize>,
    cases: &mut [(Case<'_>, Compared)],
    ask: &Ask,
) -> Result<Recipes> {
    let recipe = |basis, cases: &[(Case<'_>, Compared)]| {
        let usable =
            cases.iter().filter(|(case, it)| Some(case.set) != left_out && it.basis >= basis);
        recipe(basis, &Vec::from_iter(usable)).unwrap_or_else(|| ask.model.weights[basis].clone())
    };
    let (wording, meaning) = (recipe(Basis::Wording, cases), recipe(Basis::Meaning, cases));
    let weights = Recipes { wording, meaning, ..Recipes::default() };
    cases.par_iter_mut().try_for_each(|(case, it)| ask.rerank(&weights, case.asked, it))?;
    Ok(Recipes { reranked: recipe(Basis::Reranked, cases), ..weights })
}

/// `None` where no case has gold.
fn recipe(basis: Basis, cases: &[&(Case<'_>, Compared)]) -> Option<Recipe> {
    let share = |case: &Case<'_>, is_peer: &dyn Fn(&Case<'_>) -> bool| {
        1.0 / cases.iter().filter(|(it, _)| it.set == case.set && is_peer(it)).count() as f64
    };
    let answered = cases.par_iter().filter(|(case, _)| !case.gold.is_empty());
    let groups: Vec<_> = answered
        .map(|(case, compared)| Group {
            features: basis
                .signals()
                .iter()
                .map(|it| it.of(compared.evidence(case.asked)))
                .collect(),
            right: case.gold.to_vec(),
            weight: share(case, &|it| !it.gold.is_empty()),
        })
        .collect();
    groups.first()?;
    let signals =
        Weights::new(basis.signals(), &rounded(softmax::fit(&groups, basis.signals().len())));

    let verdict = |(case, compared): &&(Case<'_>, Compared)| {
        let evidence = compared.evidence(case.asked);
        let (best, lead) = leader(&signals.scores(evidence), case.asked.sentences)?;
        let of_best = basis.confidence_signals().iter().map(|signal| signal.of(evidence)[best]);
        let features = Vec::from_iter([1.0, lead].into_iter().chain(of_best));
        let weight = share(case, &|it| it.is_stray == case.is_stray);
        let weight = if case.is_stray { STRAY_WEIGHT * weight } else { weight };
        Some(Group::yes_or_no(&features, case.gold.contains(&best), weight))
    };
    let groups: Vec<_> = cases.par_iter().filter_map(verdict).collect();
    let weights = rounded(softmax::fit(&groups, 2 + basis.confidence_signals().len()));
    let of_best = Weights::new(basis.confidence_signals(), &weights[2..]);
    let confidence = Confidence { bias: weights[0], lead: weights[1], signals: of_best };
    Some(Recipe { signals, confidence })
}

fn rounded(weights: Vec<f64>) -> Vec<f64> {
    weights.into_iter().map(|weight| (weight * 1e3).round() / 1e3).collect()
}
