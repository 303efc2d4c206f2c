//! Makes a model's scores follow a document's structure.
//!
//! A heading or a list's lead-in that is on the aspect lifts the sentences under it, until the best
//! of them has its score. Whatever is not prose then goes below all that is, so it is selected only
//! when nothing else is left. What was taught is added after the lift, so that a "no" to a sentence
//! holds under any heading.

use std::collections::BTreeMap;

use crate::{Context, Document, Place, Role};

/// Keeps two scores apart after the rounding of the output.
const STEP: f64 = 1e-4;

/// From a score for each of [`Document::lines`] to one for each sentence. `taught` is the part of
/// each that comes from teaching, or is empty.
pub(crate) fn apply(
    document: &Document,
    scores: &mut Vec<f64>,
    taught: &[f64],
    has_keywords: bool,
) {
    scores.iter_mut().zip(taught).for_each(|(score, taught)| *score -= taught);
    let (places, raw) = (document.places(), scores.clone());
    scores.truncate(places.len());
    let best = |scores: &[f64], among: &[usize]| {
        among.iter().map(|&at| scores[at]).fold(f64::MIN, f64::max)
    };
    let lift = |scores: &mut [f64], under: &[usize], to: f64| {
        let by = (to - best(scores, under)).max(0.0);
        under.iter().for_each(|&at| scores[at] += by);
    };
    // Inner lists come later, and are lifted first. A lead-in says nothing without an item.
    for (&lead_in, items) in
        groups(places, |place| &place.lead_in).iter().rev().filter(|_| has_keywords)
    {
        lift(scores, items, raw[lead_in]);
        scores[lead_in] = scores[lead_in].min(best(scores, items) - STEP);
    }
    for (&heading, under) in groups(places, |place| &place.heading).iter().filter(|_| has_keywords)
    {
        lift(scores, under, raw[heading]);
    }
    scores.iter_mut().zip(taught).for_each(|(score, taught)| *score += taught);
    let (prose, others): (Vec<_>, Vec<_>) =
        (0..places.len()).partition(|&at| places[at].role == Role::Prose);
    if let Some(least) = prose.iter().map(|&at| scores[at]).reduce(f64::min) {
        let by = (best(scores, &others) + STEP - least).max(0.0);
        others.iter().for_each(|&at| scores[at] -= by);
    }
}

/// The prose under each line that has any.
fn groups(places: &[Place], over: fn(&Place) -> &Option<Context>) -> BTreeMap<usize, Vec<usize>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (at, place) in places.iter().enumerate().filter(|(_, place)| place.role == Role::Prose) {
        // Sentences that were taken from several documents stand under lines that are not here.
        let context = over(place).iter().filter(|_| place.document.is_none());
        context.for_each(|context| groups.entry(context.line).or_default().push(at));
    }
    groups
}
