//! Tells headings, fragments, bylines and repeats from prose.
//!
//! A sentence that is wrongly set aside is lost to the reader, so each rule asks for plain signs.

use std::collections::HashSet;

use aspectnews_text::sentences::{ends_with_stop, is_unspaced};

use super::lists::Marker;
use super::{Kind, Line, Role};

/// The most words of a heading in title case, of one in sentence case, and of a headline.
const TITLE_WORDS: usize = 10;
const PHRASE_WORDS: usize = 6;
const HEADLINE_WORDS: usize = 16;

/// Words that keep a small letter in a title.
const MINOR_WORDS: [&str; 20] = [
    "a", "an", "and", "as", "at", "by", "for", "from", "in", "into", "of", "on", "or", "the", "to",
    "upon", "v.", "vs.", "with", "etc.",
];
/// How the lines around an article open, in lower case.
const NOTICES: [&str; 22] = [
    "©",
    "copyright ©",
    "all rights reserved",
    "photo:",
    "photograph:",
    "image:",
    "credit:",
    "reporting by",
    "additional reporting",
    "editing by",
    "written by",
    "posted by",
    "read more",
    "related:",
    "also read",
    "read also",
    "see also:",
    "click here",
    "follow us",
    "sign up for",
    "subscribe to",
    "scroll down for",
];
/// These make a line a byline only where it has no stop.
const BYLINES: [&str; 7] =
    ["by ", "published", "updated", "last updated", "posted", "copyright", "page "];

/// What is usual in a document, against which a heading stands out.
struct Habits {
    ends_in_stops: bool,
    has_small_letters: bool,
}

pub(super) fn assign(lines: &mut [Line]) {
    let mostly = |has: fn(&str) -> bool| {
        let bytes = |line: &Line| line.text.len();
        2 * lines.iter().filter(|line| has(&line.text)).map(bytes).sum::<usize>()
            > lines.iter().map(bytes).sum()
    };
    let habits = Habits {
        ends_in_stops: mostly(|text| ends_with_stop(text.trim_end())),
        has_small_letters: mostly(|text| text.contains(char::is_lowercase)),
    };
    let mut seen = HashSet::new();
    let role = |(at, line): (usize, &Line)| match line.kind {
        Kind::Title => Role::Heading,
        Kind::Aside => Role::Aside,
        _ if !is_item(line) && is_byline(&line.text) => Role::Aside,
        _ if lines.get(at + 1).is_some_and(|next| is_heading(line, next, at == 0, &habits)) => {
            Role::Heading
        }
        _ if is_fragment(line, &habits) => Role::Aside,
        _ if !seen.insert((lines[at].text.trim(), &lines[at].place.speaker)) => Role::Aside,
        _ => Role::Prose,
    };
    let roles: Vec<_> = lines.iter().enumerate().map(role).collect();
    lines.iter_mut().zip(roles).for_each(|(line, role)| line.place.role = role);
}

/// Counts up to `most`. Two characters of a script without spaces make a word.
fn has_at_most(text: &str, most: usize) -> bool {
    let words = text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    let mut sizes = words.map(|word| (word.chars().filter(|c| is_unspaced(*c)).count() / 2).max(1));
    sizes.try_fold(most, usize::checked_sub).is_some()
}

fn is_heading(line: &Line, next: &Line, is_first: bool, habits: &Habits) -> bool {
    let marked = Marker::of(&line.text);
    let text = marked.map_or(&*line.text, |(_, rest)| rest).trim().trim_matches(['*', '_']);
    if !has_at_most(text, HEADLINE_WORDS)
        || !text.contains(char::is_alphabetic)
        || line.place.speaker.is_some()
    {
        return false;
    }
    let is_alone = line.starts_paragraph() && next.starts_paragraph();
    // `Term: two years` says something, and `Confidentiality;` is one of a list.
    let is_statement = text.contains(": ")
        || text.ends_with([',', ';'])
        || text.contains(['$', '£', '€', '%', '|']);
    let is_bulleted = matches!(marked, Some((Marker::Bullet(_), _)))
        || (matches!(line.kind, Kind::Item(_)) && is_alone);
    if line.kind == Kind::Heading && is_alone && !text.ends_with(['.', '。', ',', ';']) {
        return true;
    } else if is_statement || is_bulleted || !habits.has_small_letters {
        return false;
    }
    let is_capitalized = |word: &str| {
        let first = word.chars().find(|c| c.is_alphanumeric());
        first.is_none_or(|c| c.is_uppercase() || c.is_numeric()) || MINOR_WORDS.contains(&word)
    };
    let is_title = has_at_most(text, TITLE_WORDS)
        && !text.starts_with(char::is_lowercase)
        && text.split_whitespace().all(is_capitalized)
        && text.matches(char::is_alphabetic).count() > text.matches(char::is_numeric).count();
    // The items of a list may have no stops, but they follow one another.
    let next_is_sibling = marked.is_some_and(|(marker, _)| {
        let is_like =
            |(other, _)| std::mem::discriminant(&other) == std::mem::discriminant(&marker);
        Marker::of(&next.text).is_some_and(|it| {
            is_like(it)
                && !matches!((marker, it.0), (Marker::Number(a), Marker::Number(b)) if b > a)
        })
    });
    if next_is_sibling || text.ends_with(['!', '?', '"', '”']) {
        return false;
    }
    if text.ends_with('.') {
        // `(g) Governing Law.` runs into its clause. `THE FEE IS FINAL.` is a clause itself.
        let is_short = text.contains(char::is_lowercase) || has_at_most(text, 3);
        return is_title
            && is_short
            && (marked.is_some() || (line.starts_paragraph() && !has_at_most(text, 1)));
    }
    let is_phrase = (is_first
        || (has_at_most(text, PHRASE_WORDS) && !text.contains(char::is_numeric)))
        && !text.starts_with(char::is_lowercase)
        && !text.ends_with([':', '：'])
        && !ends_with_stop(text)
        && habits.ends_in_stops
        && ends_with_stop(next.text.trim_end());
    is_alone && (is_title || is_phrase)
}

fn is_item(line: &Line) -> bool {
    matches!(line.kind, Kind::Item(_)) || Marker::of(line.text.trim()).is_some()
}

fn is_fragment(line: &Line, habits: &Habits) -> bool {
    let text = line.text.trim();
    let is_label = habits.ends_in_stops && !ends_with_stop(text) && !text.contains([':', '|']);
    !text.contains(char::is_alphabetic)
        || (!is_item(line) && has_at_most(text, if is_label { 3 } else { 1 }))
}

/// Also the other notices around an article.
pub(in crate::document) fn is_byline(text: &str) -> bool {
    if !has_at_most(text, HEADLINE_WORDS) {
        return false;
    }
    let text = text.trim().trim_start_matches('(').to_lowercase();
    let opens_with = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    let is_open = !ends_with_stop(&text) && !text.ends_with([':', ';', ',']);
    opens_with(&NOTICES) || (is_open && has_at_most(&text, TITLE_WORDS) && opens_with(&BYLINES))
}
