//! Finds the speakers of a transcript.

use std::collections::HashSet;

use super::Document;

/// Gives each sentence the last speaker named, if `text` is a transcript: one where at least two
/// turns, and half as many as there are paragraphs, open with a name, and where someone speaks
/// twice or every paragraph is a turn. A news export's `Title:` and `Date:` lines are neither.
pub(super) fn name_speakers(document: &mut Document, text: &str) {
    let names: Vec<_> = document.sentences.iter().filter_map(|it| speaker(it)).collect();
    let (turns, speakers) = (names.len(), names.iter().collect::<HashSet<_>>().len());
    let paragraphs = document.places.iter().filter(|place| place.opens_paragraph).count() + 1;
    if turns < 2 || 2 * turns < paragraphs || !text.lines().take(10).any(|l| speaker(l).is_some()) {
        return;
    }
    if turns == speakers && turns < paragraphs {
        return;
    }
    let mut current = None;
    for (sentence, place) in document.sentences.iter().zip(&mut document.places) {
        current = speaker(sentence).or(current);
        place.speaker = current.map(str::to_owned);
    }
}

/// The `Dr. Ann Lee` of `Dr. Ann Lee: hello`.
fn speaker(sentence: &str) -> Option<&str> {
    let (name, _) = sentence[..sentence.floor_char_boundary(48)].split_once(": ")?;
    let is_name = |word: &str| word.starts_with(|c: char| c.is_alphanumeric() && !c.is_lowercase());
    let words = name.split_whitespace();
    ((1..=4).contains(&words.clone().count()) && words.clone().all(is_name)).then_some(name.trim())
}
