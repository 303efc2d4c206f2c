//! Signals of how likely a sentence is to be on the aspect.
//!
//! Among a few sentences hardly any holds a keyword, and the long ones are the likeliest to touch
//! the aspect. Among many, enough hold one, and those are the surest. So as a document grows,
//! `wording` takes over from `length` and `figures`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use aspectnews_text::words;

use super::{Evidence, Signal};

/// Up to this many sentences a document is short, and from twice as many it is long.
const SHORT_DOCUMENT: f64 = 12.0;
/// A shorter keyword matches whole words only, or "aid" would match "aide".
const PREFIX_CHARACTERS: usize = 5;

pub(super) fn token_similarity(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| it.similarities[at].tokens)
}

pub(super) fn sentence_similarity(it: Evidence<'_>) -> Vec<f64> {
    it.each(|at| it.similarities[at].whole)
}

pub(super) fn near(it: Evidence<'_>) -> Vec<f64> {
    standardised(it.each(|at| it.similarities[at].matches.sqrt()))
}

pub(super) fn beside(it: Evidence<'_>) -> Vec<f64> {
    let near = near(it);
    it.each(|at| on_either_side(&near, at))
}

pub(super) fn length(it: Evidence<'_>) -> Vec<f64> {
    let words = Signal::CappedWords.of(it);
    it.each(|at| (1.0 - longness(it)) * words[at] / 10.0)
}

pub(super) fn figures(it: Evidence<'_>) -> Vec<f64> {
    let numbers = Signal::Numbers.of(it);
    it.each(|at| (1.0 - longness(it)) * 2.0 * numbers[at])
}

pub(super) fn held(it: Evidence<'_>) -> Vec<f64> {
    let (held, keywords) = keyword_counts(it);
    it.each(|at| (held[at] / keywords.max(1) as f64).powi(2))
}

pub(super) fn wording(it: Evidence<'_>) -> Vec<f64> {
    let (held, _) = keyword_counts(it);
    let any = it.each(|at| held[at].min(1.0));
    let early = |at: usize| (-(at as f64) / SHORT_DOCUMENT).exp();
    it.each(|at| longness(it) * (held[at] + any[at] * (early(at) + 0.1 * on_either_side(&any, at))))
}

/// From 0 for a short document to 1 for a long one.
fn longness(it: Evidence<'_>) -> f64 {
    (it.sentences.len() as f64 / SHORT_DOCUMENT - 1.0).clamp(0.0, 1.0).powi(2)
}

/// How many distinct keywords each sentence holds, and how many there are.
fn keyword_counts(it: Evidence<'_>) -> (Vec<f64>, usize) {
    let mut phrases: BTreeSet<Vec<_>> =
        it.keywords.iter().map(|keyword| words::terms(keyword).collect()).collect();
    phrases.remove(&Vec::new());
    let counts = it.each(|at| {
        let terms: Vec<_> = words::terms(&it.sentences[at]).collect();
        phrases.iter().filter(|phrase| holds(&terms, phrase)).count() as f64
    });
    (counts, phrases.len())
}

fn holds(terms: &[Cow<'_, str>], phrase: &[Cow<'_, str>]) -> bool {
    let matches = |(term, word): (&Cow<'_, str>, &Cow<'_, str>)| {
        let is_prefix = |part: &str| {
            part == word || (word.chars().count() >= PREFIX_CHARACTERS && part.starts_with(&**word))
        };
        is_prefix(term) || term.split('-').any(is_prefix)
    };
    terms.windows(phrase.len()).any(|window| window.iter().zip(phrase).all(matches))
}

fn on_either_side(values: &[f64], at: usize) -> f64 {
    values[..at].last().unwrap_or(&0.0) + values.get(at + 1).unwrap_or(&0.0)
}

pub(super) fn standardised(values: Vec<f64>) -> Vec<f64> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let spread = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    values.iter().map(|value| (value - mean) / (spread + 1e-6)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_keyword_is_held_as_a_word_a_phrase_or_the_start_of_a_longer_word() {
        let held = |sentence, keyword| {
            let terms = |text| words::terms(text).collect::<Vec<_>>();
            holds(&terms(sentence), &terms(keyword))
        };
        for keyword in ["LEE", "ann lee", "survivor", "boston", "boston-based"] {
            assert!(held("Ann Lee's Boston-based firm helps survivors.", keyword), "{keyword}");
        }
        for keyword in ["aid", "lee ann", "survivors"] {
            assert!(!held("An aide of Ann Lee said one survivor left.", keyword), "{keyword}");
        }
    }

    #[test]
    fn wording_takes_over_from_length_as_a_document_grows() {
        let first = |count: usize| {
            let mut sentences = vec!["Nothing.".to_owned(); count];
            sentences[0] = "The court fined him 5 pounds".to_owned();
            let keywords = &["fined", "jailed"].map(str::to_owned);
            let (sentences, salience) = (&sentences, &Default::default());
            let it = Evidence { sentences, keywords, vectors: &[], similarities: &[], salience };
            [length, figures, held, wording].map(|signal| signal(it)[0])
        };
        assert_eq!(first(12), [0.6, 2.0 * 2f64.ln(), 0.25, 0.0]);
        assert_eq!(first(24), [0.0, 0.0, 0.25, 2.0]);
    }
}
