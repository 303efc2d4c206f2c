//! Turns texts into the numbers of their stems, tokenized as `rouge_score` does it.

use foldhash::HashMap;

use super::{porter, scripts};
use crate::words::FOLDED;

/// The cache starts afresh past this many words, so memory does not follow the corpus.
const MAX_WORDS: usize = 1 << 17;

/// `rouge_score` leaves words of this length or less unstemmed.
const UNSTEMMED: usize = 3;

/// Two texts as token numbers, all below `distinct`.
pub(super) struct Tokens {
    pub candidate: Vec<u32>,
    pub reference: Vec<u32>,
    pub distinct: usize,
}

/// Remembers each word's stem, since stemming would otherwise take most of the time.
#[derive(Default)]
pub(super) struct Vocabulary {
    words: HashMap<Box<[u8]>, usize>,
    stems: HashMap<String, usize>,
    /// Each stem's number within the current pair. Small numbers let the scores use short arrays.
    numbers: Vec<Option<u32>>,
    numbered: Vec<usize>,
}

impl Vocabulary {
    pub fn tokenize(&mut self, candidate: &str, reference: &str) -> Tokens {
        let texts = [candidate, reference].map(|text| self.tokens(text));
        self.finish_pair(texts)
    }

    pub fn tokenize_any_script(&mut self, candidate: &str, reference: &str) -> Tokens {
        let numbers =
            |text| scripts::words(text).iter().map(|it| self.number(it.as_bytes())).collect();
        let texts = [candidate, reference].map(numbers);
        self.finish_pair(texts)
    }

    fn finish_pair(&mut self, [candidate, reference]: [Vec<u32>; 2]) -> Tokens {
        let tokens = Tokens { candidate, reference, distinct: self.numbered.len() };
        for stem in self.numbered.drain(..) {
            self.numbers[stem] = None;
        }
        if self.words.len() > MAX_WORDS {
            *self = Self::default();
        }
        tokens
    }

    fn tokens(&mut self, text: &str) -> Vec<u32> {
        let fold = |text: &str| text.bytes().map(|b| FOLDED[usize::from(b)]).collect();
        // Any other letter outside ASCII separates words; these two lower-case into it.
        let folded: Vec<u8> = if !text.is_ascii() && text.contains(['İ', '\u{212a}']) {
            fold(&text.to_lowercase())
        } else {
            fold(text)
        };
        let mut tokens = Vec::with_capacity(text.len() / 4);
        let words = folded.split(|&b| b == 0).filter(|word| !word.is_empty());
        tokens.extend(words.map(|word| self.number(word)));
        tokens
    }

    fn number(&mut self, word: &[u8]) -> u32 {
        let known = self.words.get(word).copied();
        let stem = known.unwrap_or_else(|| self.learn(word));
        *self.numbers[stem].get_or_insert_with(|| {
            self.numbered.push(stem);
            self.numbered.len() as u32 - 1
        })
    }

    fn learn(&mut self, word: &[u8]) -> usize {
        let text = String::from_utf8_lossy(word);
        let is_stemmed = word.len() > UNSTEMMED && word.is_ascii();
        let text = if is_stemmed { porter::stem(&text) } else { text.into_owned() };
        let stem = *self.stems.entry(text).or_insert_with(|| {
            self.numbers.push(None);
            self.numbers.len() - 1
        });
        self.words.insert(word.into(), stem);
        stem
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_cache_is_emptied_and_still_gives_the_same_tokens() {
        let mut vocabulary = Vocabulary::default();
        let numbers: Vec<_> = (0..=MAX_WORDS).map(|n| n.to_string()).collect();
        let tokens = vocabulary.tokenize(&numbers.join(" "), "1 0");
        assert_eq!(tokens.reference, [1, 0]);
        assert!(vocabulary.words.is_empty());

        let tokens = vocabulary.tokenize("Running dogs", "a dog, run");
        assert_eq!(tokens.candidate, [0, 1]);
        assert_eq!(tokens.reference, [2, 1, 0]);
        assert_eq!(tokens.distinct, 3);
    }
}
