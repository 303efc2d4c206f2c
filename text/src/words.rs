//! Views of a text's words: to count them, to match them and to weigh them.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// The number of whitespace-separated words.
pub fn count(text: &str) -> usize {
    text.split_whitespace().count()
}

/// Whether `c` is of a script that puts no space between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{0e00}'..='\u{0eff}' // Thai and Lao
        | '\u{1000}'..='\u{109f}' // Burmese
        | '\u{1780}'..='\u{17ff}' // Khmer
        | '\u{3005}'..='\u{312f}' // Kana and Bopomofo
        | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // Han
    )
}

/// `text` in lower case and in Unicode's composed form, so that two spellings which look the same
/// are equal.
pub fn canonical(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.to_lowercase().nfc().collect() }
}

/// The lower-cased letters and digits alone, for matching that ignores case, spacing and
/// punctuation. Folding two texts and joining them equals folding the joined text.
pub fn fold(text: &str) -> String {
    let mut folded = Vec::with_capacity(text.len());
    let mut rest = text;
    while !rest.is_empty() {
        let ascii = rest.bytes().position(|b| !b.is_ascii());
        let (ascii, other) = rest.split_at(ascii.unwrap_or(rest.len()));
        fold_ascii(ascii.as_bytes(), &mut folded);

        let mut chars = other.chars();
        let lower = chars.next().into_iter().flat_map(char::to_lowercase);
        for c in lower.filter(|c| c.is_alphanumeric()) {
            // Greek has two small sigmas and one capital.
            let c = if c == 'ς' { 'σ' } else { c };
            folded.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
        rest = chars.as_str();
    }
    String::from_utf8(folded).expect("only whole characters were written")
}

/// Each ASCII letter or digit in lower case, and 0 for any other byte.
pub(crate) const FOLDED: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        if byte.is_ascii_alphanumeric() {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

// Every byte is written, and only those to keep are stepped over: a branch would be mispredicted
// at the end of each word, and a whole corpus passes through here.
fn fold_ascii(ascii: &[u8], folded: &mut Vec<u8>) {
    let start = folded.len();
    folded.resize(start + ascii.len(), 0);
    let room = &mut folded[start..];
    let mut kept = 0;
    for &byte in ascii {
        let byte = FOLDED[usize::from(byte)];
        room[kept] = byte;
        kept += usize::from(byte != 0);
    }
    folded.truncate(start + kept);
}

/// The lower-cased words that TF-IDF counts, without punctuation or a possessive `'s`.
///
/// Inner hyphens and apostrophes stay (`10-billion`, `o'neill`), as do the point and commas of a
/// number (`7.2`, `4,000`).
pub fn terms(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut plain = plain_length(rest.as_bytes());
        if plain == 0 {
            rest = &rest[rest.find(char::is_alphanumeric)?..];
            plain = plain_length(rest.as_bytes());
        }
        // Most terms are in lower case and end at a space.
        if let Some(after) = rest[plain..].strip_prefix(' ') {
            return Some(Cow::Borrowed(&std::mem::replace(&mut rest, after)[..plain]));
        }
        let (term, after) = rest.split_at(term_end(rest, plain));
        rest = after;
        Some(if term.len() == plain { Cow::Borrowed(term) } else { Cow::Owned(normalize(term)) })
    })
}

/// How many bytes at the start are small ASCII letters or digits. It tests eight at a time, since a
/// branch for each byte would be mispredicted at the end of every word.
fn plain_length(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    const HIGH: u64 = ONES * 0x80;
    let (chunks, rest) = bytes.as_chunks::<8>();
    for (index, chunk) in chunks.iter().enumerate() {
        let word = u64::from_le_bytes(*chunk);
        // Each byte's high bit says whether its low seven are `least` or more.
        let from = |least: u8| (word & !HIGH) + ONES * u64::from(0x80 - least);
        let plain = (from(b'a') & !from(b'z' + 1)) | (from(b'0') & !from(b'9' + 1));
        let others = (word | !plain) & HIGH;
        if others != 0 {
            return 8 * index + others.trailing_zeros() as usize / 8;
        }
    }
    let is_plain = |byte: &&u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    8 * chunks.len() + rest.iter().take_while(is_plain).count()
}

/// Where the term that opens `text` ends, given that it reaches at least to `from`.
fn term_end(text: &str, from: usize) -> usize {
    for (offset, c) in text[from..].char_indices() {
        let at = from + offset;
        let after = || &text[at + c.len_utf8()..];
        let inside = match c {
            ' ' => false,
            '-' | '\'' | '’' => after().starts_with(char::is_alphanumeric),
            '.' | ',' => {
                let digit = |c: char| c.is_ascii_digit();
                text[..at].ends_with(digit) && after().starts_with(digit)
            }
            // Accents written as characters of their own.
            '\u{300}'..='\u{36f}' => true,
            _ => c.is_alphanumeric(),
        };
        if !inside {
            return at;
        }
    }
    text.len()
}

fn normalize(term: &str) -> String {
    let mut term = if term.is_ascii() {
        term.to_ascii_lowercase()
    } else {
        term.to_lowercase().replace('’', "'")
    };
    if term.ends_with("'s") {
        term.truncate(term.len() - "'s".len());
    }
    term
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn listed(text: &str) -> String {
        terms(text).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn any_white_space_separates_words() {
        assert_eq!(count(" It fell\u{a0}down .\n"), 4);
        assert_eq!(count(" \t"), 0);
    }

    #[test]
    fn folding_ignores_case_spacing_and_punctuation() {
        assert_eq!(fold("(CNN) -- Zoë’s £3.2 MILLION ."), "cnnzoës32million");
        assert_eq!(fold("ΣΕΙΣΜΟΣ"), fold("σεισμος"));
        assert_eq!(fold("İzmir"), "izmir");
    }

    #[test]
    fn terms_keep_inner_punctuation_and_drop_the_rest() {
        assert_eq!(
            listed("A $10-billion loss--or more - 'they' said."),
            "a|10-billion|loss|or|more|they|said"
        );
        assert_eq!(listed("7.2, 4,000 in 2010.Then"), "7.2|4,000|in|2010|then");
        assert_eq!(listed("O’Neill didn't"), "o'neill|didn't");
        assert_eq!(listed("ÉCOLE nai\u{308}ve"), "école|nai\u{308}ve");
        assert_eq!(listed("... -- !"), "");
    }

    #[test]
    fn possessives_count_as_their_noun() {
        assert_eq!(listed("bank's BANK'S bank’s banks' 's"), "bank|bank|bank|banks|s");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn fold_equals_the_plain_definition(text in "[ -~\0éÉİ’地]{0,60}") {
            let plain: String = text.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect();
            prop_assert_eq!(fold(&text), plain);
        }

        #[test]
        fn plain_length_equals_the_plain_definition(word in "[a-z0-9]{0,20}", rest: Vec<u8>) {
            let bytes = [word.as_bytes(), &rest].concat();
            let plain = bytes.iter().take_while(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9'));
            prop_assert_eq!(plain_length(&bytes), plain.count());
        }

        #[test]
        fn terms_lose_no_letter(text in "[a-rA-R0-9é地 .,'’-]{0,60}") {
            prop_assert!(terms(&text).all(|term| !term.is_empty()));
            prop_assert_eq!(fold(&listed(&text)), fold(&text));
        }
    }
}
