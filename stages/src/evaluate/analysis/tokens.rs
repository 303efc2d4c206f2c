//! Counts words as the paper's Table 2 does: by the rules of NLTK's tokenizer, punctuation included.

/// Each is a token wherever it stands.
const SYMBOLS: &str = "\"“”‘’«»;@#$%&?!*()[]{}<>…";
/// Each is a token at the end of a word.
const CLITICS: [&str; 8] = ["n't", "'s", "'m", "'d", "'ll", "'re", "'ve", "'"];

pub(super) fn count(sentence: &str) -> usize {
    // Only the last stop is split off, so that "U.S." stays one token.
    let unquoted = sentence.trim_end_matches(|c: char| c.is_whitespace() || "\"'”’)]".contains(c));
    let sentence = match unquoted.strip_suffix('.').filter(|rest| !rest.ends_with('.')) {
        Some(rest) => format!("{rest} . {}", &sentence[unquoted.len()..]),
        None => sentence.to_owned(),
    };
    let sentence = sentence.to_lowercase().replace("--", " -- ").replace("...", "…");
    let (mut spaced, mut chars) = (String::new(), sentence.chars().peekable());
    while let Some(c) = chars.next() {
        let in_number = chars.peek().is_some_and(char::is_ascii_digit);
        if SYMBOLS.contains(c) || (matches!(c, ',' | ':') && !in_number) {
            spaced.extend([' ', c, ' ']);
        } else {
            spaced.push(c);
        }
    }
    let has_clitic = |word: &str| {
        CLITICS.iter().any(|clitic| word.strip_suffix(clitic).is_some_and(|stem| !stem.is_empty()))
    };
    spaced.split_whitespace().map(|word| 1 + usize::from(has_clitic(word))).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_counts_are_nltks() {
        for (sentence, tokens) in [
            ("(CNN) -- It didn't fall, officials said.", 12),
            ("\"We're 3.7 miles from the U.S. Embassy,\" O'Neill's aide said at 7:19.", 18),
            ("A $10-billion loss (4,000 jobs) hit 5% of them...", 14),
            ("He said: \"It is over.\"", 9),
            (" ", 0),
        ] {
            assert_eq!(count(sentence), tokens, "{sentence}");
        }
    }
}
