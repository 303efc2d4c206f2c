//! Whether one sentence states anything that another does not.
//!
//! A sentence encoder cannot tell: to it "the tenant pays" is nearly "the landlord pays". Nor can a
//! list of the words that matter, which is never complete. So every word counts as a fact, apart
//! from a few that state nothing, and must be in the other sentence in the same role.

mod lexicon;

use std::collections::BTreeSet;

use self::lexicon::{
    CLAUSE_OPENERS, COMMON, FORMS_OF_BE, SIGNS, TENS, UNITS, is_in, qualifier, sense,
};
use crate::words::{canonical, fold};

/// These state nothing alone, but give the next word its role. "By" is not among them, since the
/// passive adds it.
const PREPOSITIONS: [&str; 4] = ["from", "to", "for", "with"];

/// The facts of one sentence. Words are held by their [`sense`].
#[derive(Clone, Debug)]
pub struct Facts {
    /// The words that state something, in the order that the active voice gives them.
    words: Vec<String>,
    /// Each figure, with the nearest words in its clause.
    figures: Vec<(String, Vec<String>)>,
    /// Each denial or hedge, with the word that it applies to.
    qualifiers: Vec<(&'static str, Option<String>)>,
    /// The words and figures after each of [`PREPOSITIONS`].
    ends: [BTreeSet<String>; PREPOSITIONS.len()],
    /// The word before each "said".
    speakers: BTreeSet<String>,
    /// Each word with the next of its clause, and what joins them.
    neighbours: Vec<(String, Joint, String)>,
    /// Capitalised words, in lower case. They have no synonyms, and their endings matter.
    names: BTreeSet<String>,
    spellings: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Joint {
    /// "The guard was attacked".
    Passive,
    /// "The guard's brother".
    Possessive,
    Other,
}

/// The digits and inner stops of `word`, or the digits of the number that it spells.
fn figure(word: &str) -> Option<String> {
    if let Some(start) = word.find(char::is_numeric) {
        let digits = word.trim_matches(|c: char| !c.is_numeric());
        let has_thousands = digits
            .split(',')
            .skip(1)
            .all(|it| it.split('.').next().is_some_and(|it| it.len() == 3));
        let digits = if has_thousands { digits.replace(',', "") } else { digits.to_owned() };
        let lead = word[..start].replace(|c| SIGNS.contains(c) || "(\"“".contains(c), "");
        let sign = if lead.starts_with(['-', '−', '–']) { "-" } else { "" };
        let point =
            if lead.ends_with('.') && !lead.contains(char::is_alphabetic) { "0." } else { "" };
        return Some(format!("{sign}{point}{digits}"));
    }
    let parts = word.split(|c: char| !c.is_alphabetic()).filter_map(spelled_number);
    parts.reduce(|tens, units| tens + units).map(|number| number.to_string())
}

fn spelled_number(word: &str) -> Option<u32> {
    let mut numbers = (0..).zip(UNITS.split(' ')).chain((20..).step_by(10).zip(TENS.split(' ')));
    numbers.find(|(_, name)| *name == word).map(|(number, _)| number)
}

/// The runs of letters of `text`, and its signs of money and per cent.
fn tokens(text: &str) -> Vec<&str> {
    let pieces = text.split_inclusive(|c: char| !c.is_alphabetic());
    let split = pieces.flat_map(|piece| {
        let (letters, rest) =
            piece.split_at(piece.trim_end_matches(|c: char| !c.is_alphabetic()).len());
        [letters, if SIGNS.contains(rest) { rest } else { "" }]
    });
    split.filter(|token| !token.is_empty()).collect()
}

fn senses<'a>(tokens: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    let states_something = |it: &&&str| !is_in(COMMON, it) && spelled_number(it).is_none();
    tokens.iter().filter(states_something).map(|token| sense(token))
}

/// The same for two sentences that differ only in case, spacing and punctuation outside figures.
pub fn wording(sentence: &str) -> String {
    let word = |word: &str| match word.contains(|c: char| c.is_numeric() || SIGNS.contains(c)) {
        true => {
            let word = word.trim_end_matches(|c: char| ",.;:!?\"“”()".contains(c));
            word.trim_start_matches(['"', '“', '(']).to_lowercase() + " "
        }
        false => fold(word),
    };
    sentence.split_whitespace().map(word).collect()
}

/// "Lee was sued by Marsh" gives the words of "Marsh sued Lee".
fn in_active_order(tokens: &[&str]) -> Vec<String> {
    let by = tokens.iter().position(|token| *token == "by").unwrap_or(0);
    let Some(be) = tokens[..by].iter().rposition(|token| is_in(FORMS_OF_BE, token)) else {
        return senses(tokens).collect();
    };
    let mut predicate = senses(&tokens[be..by]);
    let verb = predicate.next();
    senses(&tokens[by..]).chain(verb).chain(senses(&tokens[..be])).chain(predicate).collect()
}

fn neighbours(tokens: &[&str]) -> Vec<(String, Joint, String)> {
    let sensed = (0..tokens.len()).filter_map(|at| Some((at, senses(&tokens[at..=at]).next()?)));
    let pair = |pair: &[(usize, String)]| {
        let (between, second) = (&tokens[pair[0].0 + 1..pair[1].0], tokens[pair[1].0]);
        let has_be = between.iter().any(|token| is_in(FORMS_OF_BE, token));
        let joint = match between {
            ["s"] => Joint::Possessive,
            _ if has_be && !second.ends_with("ing") => Joint::Passive,
            _ => Joint::Other,
        };
        (pair[0].1.clone(), joint, pair[1].1.clone())
    };
    Vec::from_iter(sensed).windows(2).map(pair).collect()
}

fn figures(words: &[&str]) -> Vec<(String, Vec<String>)> {
    let telling = |word: &&str| match figure(word) {
        Some(_) => None,
        None => senses(&tokens(word)).next(),
    };
    let mut figures = Vec::new();
    let clauses = words.split_inclusive(|word| word.ends_with([',', ';']));
    for clause in clauses.flat_map(|it| it.split(|word| is_in("and but while", word))) {
        for (at, word) in clause.iter().enumerate() {
            let Some(own) = figure(word) else { continue };
            let before = clause[..at].iter().rev().find_map(telling);
            let after = clause[at..].iter().find_map(telling);
            // The sign of "$5m" and its scale belong to that figure and to no other.
            let attached = senses(&tokens(word)).collect::<Vec<_>>();
            figures.push((own, before.into_iter().chain(after).chain(attached).collect()));
        }
    }
    figures
}

impl Facts {
    pub fn of(sentence: &str) -> Self {
        let lower = canonical(sentence).replace('’', "'");
        let lower =
            lower.replace("won't", "will not").replace("can't", "cannot").replace("n't", " not");
        let (words, all) = (Vec::from_iter(lower.split_whitespace()), tokens(&lower));
        let qualified = |at: usize| Some((qualifier(all[at])?, senses(&all[at + 1..]).next()));
        let mut qualifiers: Vec<_> = (0..all.len()).filter_map(qualified).collect();
        qualifiers.sort_unstable();
        let after = |preposition: &str| {
            let first = |word: &&str| figure(word).or_else(|| senses(&tokens(word)).next());
            let places = (0..words.len()).filter(|at| words[*at] == preposition);
            places.filter_map(|at| words[at..].iter().find_map(first)).collect()
        };
        let clauses = lower.split([',', ';', ':', '(', ')', '–', '—']).map(tokens);
        // Any word may have a capital at the start of a sentence.
        let capitalised =
            tokens(sentence).into_iter().skip(1).filter(|it| it.starts_with(char::is_uppercase));
        Self {
            words: in_active_order(&all),
            figures: figures(&words),
            qualifiers,
            ends: PREPOSITIONS.map(after),
            speakers: (0..all.len())
                .filter(|at| is_in("said say says", all[*at]))
                .filter_map(|at| senses(&all[..at]).last())
                .collect(),
            neighbours: clauses
                .flat_map(|clause| {
                    clause
                        .split(|it| is_in(CLAUSE_OPENERS, it))
                        .flat_map(neighbours)
                        .collect::<Vec<_>>()
                })
                .collect(),
            names: capitalised.map(canonical).collect(),
            spellings: all.iter().map(|token| (*token).to_owned()).collect(),
        }
    }

    /// Whether `old` states all of these. In doubt it does not: a repeat costs a reader less than
    /// a lost fact.
    pub fn are_among(&self, old: &Self) -> bool {
        self.words.iter().all(|word| old.words.contains(word))
            && self.qualifiers == old.qualifiers
            && self.names.is_subset(&old.spellings)
            && self.figures.iter().all(|(figure, near)| old.has_figure(figure, near))
            && !self.swaps_roles(old)
            && !self.alters_a_phrase(old)
            && self.speakers.is_subset(&old.speakers)
            && !self.changes_a_preposition(old)
            && !self.changes_a_plural(old)
    }

    /// As from "fled Imbrel" to "fled to Imbrel".
    fn changes_a_preposition(&self, old: &Self) -> bool {
        let is_here =
            |it: &String| self.words.contains(it) || self.figures.iter().any(|own| own.0 == *it);
        let mut ends = self.ends.iter().zip(&old.ends);
        ends.any(|(ours, theirs)| ours.symmetric_difference(theirs).any(is_here))
    }

    /// As from "a soldier" to "soldiers", which have one stem.
    fn changes_a_plural(&self, old: &Self) -> bool {
        let is_plural_of = |plural: &str, word: &str| {
            plural.strip_prefix(word) == Some("s") && !is_in(COMMON, word)
        };
        self.spellings.difference(&old.spellings).any(|word| {
            old.spellings.iter().any(|it| is_plural_of(word, it) || is_plural_of(it, word))
        })
    }

    fn has_figure(&self, figure: &str, near: &[String]) -> bool {
        let (same, others): (Vec<_>, Vec<_>) = self.figures.iter().partition(|it| it.0 == figure);
        let is_beside =
            |figures: &[&(String, Vec<String>)], word| figures.iter().any(|it| it.1.contains(word));
        // A word that stood beside another figure shows that the two have changed places.
        !same.is_empty()
            && near.iter().all(|word| is_beside(&same, word) || !is_beside(&others, word))
    }

    /// Whether a phrase says something else with no new word: "the vice president" or "the
    /// president's son" has become "the president", or "he attacked" has become "he was attacked".
    fn alters_a_phrase(&self, old: &Self) -> bool {
        old.neighbours.iter().any(|(first, joint, second)| {
            match [first, second].map(|word| self.words.contains(word)) {
                [false, has_second] => has_second,
                [true, false] => *joint == Joint::Possessive,
                [true, true] => {
                    let mut same =
                        self.neighbours.iter().filter(|it| (&it.0, &it.2) == (first, second));
                    same.any(|it| (it.1 == Joint::Passive) != (*joint == Joint::Passive))
                }
            }
        })
    }

    /// Whether three words stand in reverse order, as in "Ann sued Bo" and "Bo sued Ann". Moving a
    /// phrase such as "on Monday" to the front never reverses three.
    fn swaps_roles(&self, old: &Self) -> bool {
        let only_place = |words: &[String], word: &String| {
            let first = words.iter().position(|each| each == word)?;
            (!words[first + 1..].contains(word)).then_some(first)
        };
        let old_place = |word| only_place(&self.words, word).and(only_place(&old.words, word));
        let places: Vec<_> = self.words.iter().filter_map(old_place).collect();
        places.iter().enumerate().any(|(at, place)| {
            places[..at].iter().any(|it| it > place) && places[at..].iter().any(|it| it < place)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_or_a_point_is_part_of_the_wording() {
        assert_ne!(wording("It costs $ 5."), wording("It costs € 5."));
        assert_ne!(wording("It rose .5 points."), wording("It rose 5 points."));
        assert_eq!(wording("It rose (5 points)."), wording("it rose 5 points"));
    }

    #[test]
    fn figures_are_equal_only_where_their_values_are() {
        for (word, expected) in [
            ("$4,000.50,", "4000.50"),
            ("1,5", "1,5"),
            ("(-$3m)", "-3"),
            (".75%", "0.75"),
            ("no.7", "7"),
            ("twenty-five", "25"),
        ] {
            assert_eq!(figure(word).unwrap(), expected);
        }
    }
}
