//! Words in any script.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::words::is_unspaced;

/// Whether `text` has letters or digits that [`score`](super::score) does not see.
pub fn drops_letters(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|c| !c.is_ascii() && c.is_alphanumeric())
}

/// The share of the letters and digits of `texts` that [`score`](super::score) does not see.
pub fn dropped_share<'a>(texts: impl IntoIterator<Item = &'a str>) -> f64 {
    let letters = texts.into_iter().flat_map(str::chars).filter(|c| c.is_alphanumeric());
    let (dropped, all) =
        letters.fold((0, 0), |(dropped, all), c| (dropped + usize::from(!c.is_ascii()), all + 1));
    dropped as f64 / usize::max(all, 1) as f64
}

/// Lower-cased runs of letters and digits, each with its accents and vowel signs.
pub(super) fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    // The last letter of the word that is still open.
    let mut last = None;
    // Joiners and soft hyphens only guide how a word is drawn.
    let is_unseen = |c: &char| matches!(c, '\u{ad}' | '\u{200c}' | '\u{200d}');
    for c in String::from_iter(text.nfkc()).to_lowercase().chars().filter(|c| !is_unseen(c)) {
        match (words.last_mut(), last) {
            (Some(word), Some(_)) if is_combining_mark(c) => word.push(c),
            _ if !c.is_alphanumeric() => last = None,
            (Some(word), Some(before)) if !is_unspaced(before) && !is_unspaced(c) => word.push(c),
            _ => {
                words.push(c.into());
                last = Some(c);
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_keep_their_marks_and_unspaced_scripts_go_by_character() {
        for (text, expected) in [
            ("Суд оштрафовал ПОРТ.", "суд оштрафовал порт"),
            ("Cafe\u{301}, café", "café café"),
            ("जुर्माना लगाया।", "जुर्माना लगाया"),
            ("罚款２０万USD。", "罚 款 20 万 usd"),
            ("สั่งปรับ", "สั่ ง ป รั บ"),
        ] {
            assert_eq!(words(text).join(" "), expected);
        }
    }
}
