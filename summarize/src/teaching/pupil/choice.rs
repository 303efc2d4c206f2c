//! Which sentence to ask about next.

use std::collections::HashSet;

use aspectnews_model::dot;

use super::Pupil;
use crate::encoder::direction;
use crate::scorers::ask::Terms;
use crate::teaching::Spot;
use crate::teaching::fit::BEST_BONUS;

/// In log-odds: how much less a document is worth asking about for each verdict that it has.
const REVISIT: f64 = 0.5;
/// One question in this many checks an answer that the pupil is sure of. Asking only where it is
/// unsure would never find out that a word of the question misleads it.
const CHECK_EVERY: usize = 4;
/// In log-odds, the least that counts as sure.
const SURE: f64 = 1.0;
/// In log-odds, what it is worth that all of a sentence's words are new.
const NOVELTY: f64 = 4.0;
/// With this many noes to a yes, every other sentence is one in other words than the question's.
const NOES_PER_YES: usize = 3;
/// The costlier comparisons are made among this many of the likeliest sentences.
const SHORTLIST: usize = 500;

impl Pupil {
    /// The sentence that it would learn most from, among those whose words it has no verdict on.
    pub fn next(&self, skipped: &HashSet<Spot>) -> Option<Spot> {
        let judged = self.verdicts.sentences.iter().filter(|(_, it)| it.verdict().is_some());
        let judged: Vec<_> = judged.map(|(spot, _)| *spot).collect();
        let seen: foldhash::HashSet<_> =
            judged.iter().chain(skipped).map(|it| self.text(*it)).collect();
        let is_open =
            |it: &Spot| !seen.contains(&self.text(*it)) && !self.is_called_silent(it.document);
        let open: Vec<_> = self.prose().filter(is_open).collect();
        let yeses = self.verdicts.all().filter(|is_yes| *is_yes).count();
        if self.answers() - yeses >= NOES_PER_YES * yeses.max(1) && self.answers() % 2 == 1 {
            return self.in_other_words(&open, &judged);
        } else if yeses == 0 {
            return self.likely_and_new(open, &judged);
        }
        let is_check = self.answers().is_multiple_of(CHECK_EVERY);
        is_check
            .then(|| self.sure_but_unlike_any_yes(open.clone()))
            .flatten()
            .or_else(|| self.least_sure(&open, &judged))
    }

    /// While answers are mostly no, the question's rarest word misleads, and the noes push away
    /// its whole subject. So this is the sentence without that word whose meaning is nearest to the
    /// question and to the yeses.
    fn in_other_words(&self, open: &[Spot], judged: &[Spot]) -> Option<Spot> {
        let asked = Terms::of(&self.question).into_iter().map(|term| Terms::hash(&term));
        let rarities = asked
            .filter(|term| !Terms::is_pair(*term))
            .filter_map(|term| Some((*self.corpus.rarities.get(&term)?, term)));
        let rarest = rarities.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1);
        let of_yeses = direction(self.yes_vectors());
        let nearness = |spot: &Spot| {
            let features = &self.corpus.documents()[spot.document].features;
            let has_word = rarest.is_some_and(|word| features.terms[spot.position].contains(&word));
            let is_visited = judged.iter().any(|it| it.document == spot.document);
            // A cosine is from -1 to 1, so these sentences come last.
            self.guesses[spot.document].cosines[spot.position]
                + dot(&of_yeses, &features.vectors[spot.position])
                - 4.0 * f32::from(has_word || is_visited)
        };
        open.iter()
            .map(|spot| (nearness(spot), *spot))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|it| it.1)
    }

    /// Until the first yes, variants of a sentence that had a no would only get more.
    fn likely_and_new(&self, open: Vec<Spot>, judged: &[Spot]) -> Option<Spot> {
        let terms =
            |spot: &Spot| &self.corpus.documents()[spot.document].features.terms[spot.position];
        let known: foldhash::HashSet<_> = judged.iter().flat_map(terms).collect();
        let promise = |spot: &Spot| {
            let new = terms(spot).iter().filter(|term| !known.contains(term)).count();
            self.score(*spot) + NOVELTY * new as f64 / terms(spot).len().max(1) as f64
        };
        self.likeliest(open).into_iter().min_by(|a, b| promise(b).total_cmp(&promise(a)))
    }

    fn likeliest(&self, mut spots: Vec<Spot>) -> Vec<Spot> {
        let order = |a: &Spot, b: &Spot| self.score(*b).total_cmp(&self.score(*a)).then(a.cmp(b));
        if spots.len() > SHORTLIST {
            spots.select_nth_unstable_by(SHORTLIST, order);
            spots.truncate(SHORTLIST);
        }
        spots.sort_unstable_by(order);
        spots
    }

    fn least_sure(&self, open: &[Spot], judged: &[Spot]) -> Option<Spot> {
        let mut visits = vec![0.0; self.scores.len()];
        judged.iter().for_each(|spot| visits[spot.document] += REVISIT);
        let certainty =
            |spot: &Spot| (self.score(*spot) - BEST_BONUS).abs() + visits[spot.document];
        open.iter().copied().min_by(|a, b| certainty(a).total_cmp(&certainty(b)))
    }

    fn sure_but_unlike_any_yes(&self, mut open: Vec<Spot>) -> Option<Spot> {
        let yeses: Vec<_> = self.yes_vectors().collect();
        open.retain(|spot| self.score(*spot) >= SURE);
        let likeness = |spot: Spot| {
            (yeses.iter().map(|yes| dot(yes, self.vector(spot))).fold(-1.0, f32::max), spot)
        };
        let least_like =
            self.likeliest(open).into_iter().map(likeness).min_by(|a, b| a.0.total_cmp(&b.0));
        least_like.map(|(_, spot)| spot)
    }

    fn yes_vectors(&self) -> impl Iterator<Item = &[f32]> {
        let yeses = self.verdicts.sentences.iter().filter(|(_, it)| it.verdict() == Some(true));
        yeses.map(|(spot, _)| self.vector(*spot))
    }

    fn vector(&self, spot: Spot) -> &[f32] {
        &self.corpus.documents()[spot.document].features.vectors[spot.position]
    }
}
