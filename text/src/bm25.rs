//! BM25 (Robertson and Zaragoza 2009) over one document's sentences, in any script.

use crate::rouge::porter;
use crate::words::is_unspaced;

/// How soon repeating a term stops adding to a score.
const K1: f64 = 1.2;
/// How far a long sentence is marked down.
const B: f64 = 0.75;
const RUN: usize = 4;

/// What counts as a term. In a script without spaces, it is always each character and each pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Words, with English endings removed.
    Stems,
    /// Every four letters in a row of a word, so "punished" meets "punishment" in any language.
    Letters,
}

pub struct Index {
    unit: Unit,
    /// Each occurrence of a term, as its hash and its sentence, sorted.
    occurrences: Vec<(u32, u32)>,
    /// In terms, as a share of the mean.
    lengths: Vec<f64>,
}

impl Index {
    pub fn new(sentences: &[String], unit: Unit) -> Self {
        let (mut occurrences, mut lengths) = (Vec::new(), Vec::new());
        for (at, sentence) in (0..).zip(sentences) {
            let terms = terms(sentence, unit);
            lengths.push(terms.len() as f64);
            occurrences.extend(terms.into_iter().map(|term| (term, at)));
        }
        occurrences.sort_unstable();
        let mean = occurrences.len().max(1) as f64 / sentences.len() as f64;
        lengths.iter_mut().for_each(|length| *length /= mean);
        Self { unit, occurrences, lengths }
    }

    /// Each sentence's BM25, divided by the weight of all the query's terms. So whatever the query,
    /// a sentence of the usual length that holds each term once scores 1.
    pub fn scores(&self, query: &str) -> Vec<f64> {
        let mut terms = terms(query, self.unit);
        terms.sort_unstable();
        terms.dedup();
        let (mut scores, mut whole) = (vec![0.0; self.lengths.len()], f64::MIN_POSITIVE);
        for term in terms {
            let from = &self.occurrences[self.occurrences.partition_point(|it| it.0 < term)..];
            let own = &from[..from.partition_point(|it| it.0 == term)];
            let by_sentence = || own.chunk_by(|a, b| a == b);
            let weight = rarity(by_sentence().count(), scores.len());
            whole += weight;
            for repeats in by_sentence() {
                let (at, count) = (repeats[0].1 as usize, repeats.len() as f64);
                let damping = K1 * (1.0 - B + B * self.lengths[at]);
                scores[at] += weight * count * (K1 + 1.0) / (count + damping);
            }
        }
        scores.iter_mut().for_each(|score| *score /= whole);
        scores
    }
}

/// The inverse document frequency of a term that `holding` of `all` sentences have.
pub fn rarity(holding: usize, all: usize) -> f64 {
    ((all as f64 + 1.0) / (holding as f64 + 0.5)).ln()
}

/// The words of `text` in lower case, without English endings. In a script without spaces each
/// character is a word.
pub fn stems(text: &str) -> Vec<String> {
    words(&text.to_lowercase()).map(stem).collect()
}

/// FNV-1a, which is the same on every machine and in every version.
pub fn hash(characters: impl IntoIterator<Item = char>) -> u32 {
    let add = |hash: u32, c: char| (hash ^ u32::from(c)).wrapping_mul(0x0100_0193);
    characters.into_iter().fold(0x811c_9dc5, add)
}

fn stem(word: &str) -> String {
    if word.len() > 3 && word.is_ascii() { porter::stem(word) } else { word.to_owned() }
}

fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (start, first) = text.char_indices().find(|(_, c)| c.is_alphanumeric())?;
        let rest = &text[start..];
        let end = match is_unspaced(first) {
            true => first.len_utf8(),
            false => {
                rest.find(|c: char| !c.is_alphanumeric() || is_unspaced(c)).unwrap_or(rest.len())
            }
        };
        text = &rest[end..];
        Some(&rest[..end])
    })
}

fn terms(text: &str, unit: Unit) -> Vec<u32> {
    let (mut terms, mut letters, mut before) = (Vec::new(), Vec::new(), None);
    for word in words(&text.to_lowercase()) {
        let character = word.chars().next().filter(|c| is_unspaced(*c));
        match (character, unit) {
            (Some(c), _) => {
                terms.push(hash([c]));
                terms.extend(before.map(|before| hash([before, c])));
            }
            (None, Unit::Stems) => terms.push(hash(stem(word).chars())),
            (None, Unit::Letters) => {
                // The spaces tell a word's start and end from its middle.
                letters.clear();
                letters.extend([' '].into_iter().chain(word.chars()).chain([' ']));
                let runs = letters.windows(RUN.min(letters.len()));
                terms.extend(runs.map(|run| hash(run.iter().copied())));
            }
        }
        before = character;
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scores(sentences: &[&str], unit: Unit, query: &str) -> Vec<f64> {
        let sentences: Vec<_> = sentences.iter().map(|it| (*it).to_owned()).collect();
        Index::new(&sentences, unit).scores(query)
    }

    #[test]
    fn a_score_is_bm25_over_the_weight_of_the_query() {
        let found = scores(&["Fined twice, fined.", "Dogs bark", "A dog"], Unit::Stems, "fine dog");
        let (fine, dog) = ((4.0f64 / 1.5).ln(), (4.0f64 / 2.5).ln());
        let term = |count: f64, words: f64| {
            count * 2.2 / (count + 1.2 * (0.25 + 0.75 * words * 3.0 / 7.0))
        };
        let expected = [fine * term(2.0, 3.0), dog * term(1.0, 2.0), dog * term(1.0, 2.0)];
        for (found, expected) in found.iter().zip(expected) {
            assert!((found - expected / (fine + dog)).abs() < 1e-12);
        }
    }

    #[test]
    fn letters_meet_across_endings_and_scripts() {
        let sentences =
            ["Die Vertragsstrafe ist hoch.", "Суд назначил наказание.", "他被判处罚款。"];
        for (at, query) in ["STRAFEN", "наказания", "罚款是多少"].into_iter().enumerate()
        {
            let found = scores(&sentences, Unit::Letters, query);
            assert!((0..3).all(|it| (found[it] > 0.0) == (it == at)), "{query}: {found:?}");
        }
    }

    #[test]
    fn text_without_words_scores_zero() {
        assert_eq!(scores(&["", "…"], Unit::Letters, "?"), [0.0, 0.0]);
        assert_eq!(scores(&[], Unit::Stems, "any"), [0.0; 0]);
    }
}
