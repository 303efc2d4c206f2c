//! What the annotators of one article and aspect selected, and how a system agrees with them.
//!
//! `ratings[annotator][sentence]` is 0 to 3, with the annotators in file order. A rating of 1 or
//! more is a vote for the sentence.

use std::cmp::Reverse;
use std::iter::Sum;
use std::ops::{Add, AddAssign};

use crate::rouge::f_measure;

/// Whether each annotation is kept: it must share a sentence with another, so an empty one is not.
pub fn kept(ratings: &[Vec<u8>]) -> Vec<bool> {
    let votes = tally(ratings);
    ratings.iter().map(|annotation| voted(annotation).any(|position| votes[position] > 1)).collect()
}

/// As [`kept`], but a lone annotator has nobody to agree with, and is trusted.
pub fn counted(ratings: &[Vec<u8>]) -> Vec<bool> {
    match ratings {
        [only] => vec![voted(only).next().is_some()],
        several => kept(several),
    }
}

/// The votes for each sentence. Empty when there is no annotation.
pub fn tally(kept_ratings: &[Vec<u8>]) -> Vec<u32> {
    let mut votes = vec![0; kept_ratings.iter().map(Vec::len).max().unwrap_or(0)];
    for position in kept_ratings.iter().flat_map(|annotation| voted(annotation)) {
        votes[position] += 1;
    }
    votes
}

/// Every position, most votes first: the ranking of the `max` system.
///
/// Ties go to the sentence met first when reading the annotators in order, each by falling rating
/// and then by position. That is what gives the paper's ROUGE figures, whose reference this is.
pub fn max_ranking(kept_ratings: &[Vec<u8>]) -> Vec<usize> {
    let votes = tally(kept_ratings);
    let first_vote = |position: usize| {
        let mut annotations = kept_ratings.iter().enumerate();
        annotations.find_map(|(annotator, annotation)| {
            let rating = annotation.get(position).filter(|&&rating| rating > 0)?;
            Some((annotator, Reverse(rating)))
        })
    };
    let mut positions: Vec<_> = (0..votes.len()).collect();
    positions.sort_by_key(|&position| (Reverse(votes[position]), first_vote(position)));
    positions
}

fn voted(annotation: &[u8]) -> impl Iterator<Item = usize> {
    (0..annotation.len()).filter(|&position| annotation[position] > 0)
}

/// The parts of F1. Add them over articles before taking F1, which is pooled and not a mean.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub struct Counts {
    /// Votes on the selected sentences.
    pub correct: u32,
    /// Selected sentences × annotators.
    pub predicted: u32,
    /// All votes.
    pub gold: u32,
}

impl Counts {
    /// From 0 to 1; 0 when nothing was selected or voted for.
    pub fn f1(&self) -> f64 {
        let total = self.predicted as usize + self.gold as usize;
        f_measure(self.correct as usize, total)
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            correct: self.correct + other.correct,
            predicted: self.predicted + other.predicted,
            gold: self.gold + other.gold,
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Add::add)
    }
}

/// How the distinct positions in `selected` agree with the annotators.
pub fn counts(kept_ratings: &[Vec<u8>], selected: &[usize]) -> Counts {
    let votes = tally(kept_ratings);
    Counts {
        correct: selected.iter().filter_map(|&at| votes.get(at)).sum(),
        predicted: (selected.len() * kept_ratings.len()) as u32,
        gold: votes.iter().sum(),
    }
}

/// The first `count` of [`max_ranking`], without any sentence that has no vote.
pub fn most_voted(kept_ratings: &[Vec<u8>], count: usize) -> Vec<usize> {
    let (votes, ranking) = (tally(kept_ratings), max_ranking(kept_ratings));
    ranking.into_iter().filter(|position| votes[*position] > 0).take(count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lone_and_empty_annotations_are_dropped() {
        let ratings = [vec![3, 0, 1], vec![0, 2, 0], vec![0, 0, 0], vec![1, 0, 0]];
        assert_eq!(kept(&ratings), [true, false, false, true]);
        assert_eq!(kept(&[vec![3, 3]]), [false]);
    }

    #[test]
    fn max_breaks_ties_by_annotator_then_rating_then_position() {
        let ratings = [vec![0, 0, 1, 1, 3, 1, 0], vec![0, 3, 0, 0, 0, 1, 0]];
        assert_eq!(tally(&ratings), [0, 1, 1, 1, 1, 2, 0]);
        assert_eq!(max_ranking(&ratings), [5, 4, 2, 3, 1, 0, 6]);
    }

    #[test]
    fn f1_is_pooled_over_articles() {
        let first = counts(&[vec![3, 1, 0], vec![2, 0, 0]], &[0, 2]);
        assert_eq!((first.correct, first.predicted, first.gold), (2, 4, 3));
        let second = counts(&[vec![1, 0]], &[0]);
        assert_eq!([first, second].into_iter().sum::<Counts>().f1(), 6.0 / 9.0);
    }

    #[test]
    fn an_article_without_annotations_counts_for_nothing() {
        assert_eq!(counts(&[], &[0, 1]), Counts::default());
        assert_eq!(Counts::default().f1(), 0.0);
    }
}
