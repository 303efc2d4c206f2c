//! Finds the speakers of a transcript.

use std::collections::HashSet;

use super::Found;

/// Gives each sentence the last speaker named, if `text` is a transcript: one where at least two
/// turns, and half as many as there are paragraphs, open with a name, and where someone speaks
/// twice or every paragraph is a turn. A news export's `Title:` and `Date:` lines are neither.
pub(super) fn name_speakers(sentences: &mut [Found], text: &str) {
    let named = |sentence: &Found| speaker(&text[sentence.bytes.clone()]);
    let names: Vec<_> = sentences.iter().filter_map(named).collect();
    let (turns, speakers) = (names.len(), names.iter().collect::<HashSet<_>>().len());
    let paragraphs = sentences.iter().filter(|it| it.place.opens_paragraph).count() + 1;
    if turns < 2 || 2 * turns < paragraphs || !text.lines().take(10).any(|l| speaker(l).is_some()) {
        return;
    }
    if turns == speakers && turns < paragraphs {
        return;
    }
    let mut current = None;
    for sentence in sentences {
        current = named(sentence).or(current);
        sentence.place.speaker = current.map(str::to_owned);
    }
}

/// The `Dr. Ann Lee` of `Dr. Ann Lee: hello`.
pub(super) fn speaker(sentence: &str) -> Option<&str> {
    let (name, _) = sentence[..sentence.floor_char_boundary(48)].split_once(": ")?;
    let is_name = |word: &str| word.starts_with(|c: char| c.is_alphanumeric() && !c.is_lowercase());
    let words = name.split_whitespace();
    ((1..=4).contains(&words.clone().count()) && words.clone().all(is_name)).then_some(name.trim())
}
