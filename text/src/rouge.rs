//! ROUGE-1, ROUGE-2 and ROUGE-L, equal to Google's `rouge_score` with `use_stemmer=True`.
//!
//! Like that package, [`score`] sees only ASCII letters and digits. [`score_any_script`] keeps all.

pub(crate) mod porter;
mod scripts;
mod vocabulary;

use std::cell::RefCell;

use foldhash::{HashMap, HashMapExt};

pub use scripts::{dropped_share, drops_letters};
use vocabulary::{Tokens, Vocabulary};

/// F-measures, from 0 to 1.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub struct Rouge {
    pub rouge1: f64,
    pub rouge2: f64,
    /// Over each text as a whole: `rougeL`, not `rougeLsum`.
    pub rouge_l: f64,
}

thread_local! {
    // Only a cache: no score depends on what was scored before.
    static VOCABULARY: RefCell<Vocabulary> = RefCell::default();
}

/// Scores `candidate` against `reference`. A text without words scores 0.
pub fn score(candidate: &str, reference: &str) -> Rouge {
    of_tokens(VOCABULARY.with_borrow_mut(|words| words.tokenize(candidate, reference)))
}

/// As [`score`], with the words of every script. In scripts that put no spaces between words, such
/// as Chinese and Thai, each character counts as a word. ASCII texts score as they do in [`score`].
pub fn score_any_script(candidate: &str, reference: &str) -> Rouge {
    of_tokens(VOCABULARY.with_borrow_mut(|words| words.tokenize_any_script(candidate, reference)))
}

fn of_tokens(tokens: Tokens) -> Rouge {
    let lengths = [tokens.candidate.len(), tokens.reference.len()];
    let words = lengths.iter().sum();
    let bigrams = lengths.iter().map(|n| n.saturating_sub(1)).sum();
    Rouge {
        rouge1: f_measure(shared_unigrams(&tokens), words),
        rouge2: f_measure(shared_bigrams(&tokens), bigrams),
        rouge_l: f_measure(longest_common_subsequence(&tokens), words),
    }
}

/// The harmonic mean of precision and recall, where `total` counts both sides' items.
pub(crate) fn f_measure(shared: usize, total: usize) -> f64 {
    if total == 0 {
        return 0.0;
    }
    2.0 * shared as f64 / total as f64
}

/// Uses up one occurrence, if one is left.
fn take(left: &mut u32) -> bool {
    let any = *left > 0;
    *left -= u32::from(any);
    any
}

fn shared_unigrams(tokens: &Tokens) -> usize {
    let mut left = vec![0; tokens.distinct];
    for &token in &tokens.reference {
        left[token as usize] += 1;
    }
    let candidate = tokens.candidate.iter();
    candidate.filter(|&&t| take(&mut left[t as usize])).count()
}

fn shared_bigrams(tokens: &Tokens) -> usize {
    let key = |pair: &[u32]| (pair[0], pair[1]);
    let mut left = HashMap::with_capacity(tokens.reference.len());
    for bigram in tokens.reference.windows(2).map(key) {
        *left.entry(bigram).or_insert(0) += 1;
    }
    let candidate = tokens.candidate.windows(2).map(key);
    candidate.filter(|bigram| left.get_mut(bigram).is_some_and(take)).count()
}

/// Bit-parallel: a zero bit of `row` marks a column at which the usual table's row steps up.
///
/// The reference is taken 64 tokens at a time and only the carries pass between blocks, so memory
/// is linear; a mask of the whole reference for every token would make it quadratic.
fn longest_common_subsequence(tokens: &Tokens) -> usize {
    let mut masks = vec![0u64; tokens.distinct];
    let mut carries = vec![false; tokens.candidate.len()];
    let mut length = 0;
    for block in tokens.reference.chunks(64) {
        for (bit, &token) in block.iter().enumerate() {
            masks[token as usize] |= 1 << bit;
        }
        let mut row = u64::MAX;
        for (&token, carry) in tokens.candidate.iter().zip(&mut carries) {
            let mask = masks[token as usize];
            let (sum, overflow) = row.carrying_add(row & mask, *carry);
            row = sum | (row & !mask);
            *carry = overflow;
        }
        length += row.count_zeros() as usize;
        for &token in block {
            masks[token as usize] = 0;
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*};
    use serde_json::Value;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn scores_equal_rouge_score() {
        let pairs = include_str!("../../tests/reference/rouge.json");
        let pairs: Vec<Value> = serde_json::from_str(pairs).unwrap();
        assert!(pairs.len() >= 40);
        for pair in &pairs {
            let text = |key: &str| pair[key].as_str().unwrap();
            let ours = score(text("candidate"), text("reference"));
            let values = [ours.rouge1, ours.rouge2, ours.rouge_l];
            for (name, value) in ["rouge1", "rouge2", "rougeL"].into_iter().zip(values) {
                let error = (value - pair[name].as_f64().unwrap()).abs();
                assert!(error < 1e-9, "{name} is {value} for {pair}");
            }
        }
    }

    fn by_table(a: &[u32], b: &[u32]) -> usize {
        let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
        for (i, x) in a.iter().enumerate() {
            for (j, y) in b.iter().enumerate() {
                table[i + 1][j + 1] =
                    if x == y { table[i][j] + 1 } else { table[i][j + 1].max(table[i + 1][j]) };
            }
        }
        table[a.len()][b.len()]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn bit_parallel_subsequence_equals_the_table(
            candidate in vec(0..12u32, 0..200),
            reference in vec(0..12u32, 0..200),
        ) {
            let expected = by_table(&candidate, &reference);
            let tokens = Tokens { candidate, reference, distinct: 12 };
            prop_assert_eq!(longest_common_subsequence(&tokens), expected);
        }

        #[test]
        fn keeping_every_script_changes_no_score_of_ascii(a in "[ -~]{0,80}", b in "[a-f A-F.1]{0,80}") {
            prop_assert_eq!(score_any_script(&a, &b), score(&a, &b));
        }

        #[test]
        fn swapping_the_texts_changes_nothing(a in "[aeysdé .]{0,80}", b in "[aeysdé .]{0,80}") {
            let ours = score(&a, &b);
            prop_assert_eq!(ours, score(&b, &a));
            prop_assert!(ours.rouge_l <= ours.rouge1 && ours.rouge1 <= 1.0);
        }
    }
}
