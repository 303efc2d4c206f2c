//! Whether a hyphen at the end of a line belongs to its word. The document's other words say.

use std::collections::HashSet;

/// These keep their hyphen far more often than a word happens to break after them.
const PREFIXES: [&str; 12] =
    ["non", "self", "well", "third", "half", "cross", "long", "short", "high", "low", "all", "e"];

pub(super) struct Spelling {
    words: HashSet<String>,
    /// Whether the document breaks words at all. Most that are not typeset break only at hyphens.
    breaks_words: Option<bool>,
}

impl Spelling {
    /// `lines` are in reading order.
    pub fn of(lines: &[&str]) -> Self {
        let mut words = HashSet::new();
        for (at, line) in lines.iter().enumerate() {
            let follows_break = at > 0 && broken_end(lines[at - 1]).is_some();
            let mut own: Vec<_> = line.split(|c| !in_word(c)).skip(follows_break.into()).collect();
            own.pop_if(|_| broken_end(line).is_some());
            words.extend(own.into_iter().map(str::to_lowercase));
        }
        let mut spelling = Self { words, breaks_words: None };
        let breaks = lines
            .array_windows()
            .filter_map(|[line, next]| spelling.is_known_whole(broken_end(line)?, start(next)));
        let (whole, hyphenated) =
            breaks.fold((0, 0), |(a, b), whole| (a + u32::from(whole), b + u32::from(!whole)));
        spelling.breaks_words = (whole + hyphenated > 0).then_some(3 * whole > hyphenated);
        spelling
    }

    /// Whether the hyphen that ends `line` only breaks a word that goes on in `next`.
    pub fn is_break(&self, line: &str, next: &str) -> bool {
        let (Some(head), tail) = (broken_end(line), start(next)) else { return false };
        if let Some(is_whole) = self.is_known_whole(head, tail) {
            return is_whole;
        }
        let is_word = |part: &str| part.len() > 2 && self.words.contains(&part.to_lowercase());
        let same_case = tail.starts_with(char::is_lowercase) || !head.contains(char::is_lowercase);
        let is_compound =
            head.contains('-') || tail.contains('-') || PREFIXES.contains(&&*head.to_lowercase());
        same_case
            && !tail.is_empty()
            && !is_compound
            && match self.breaks_words {
                Some(true) => !(is_word(head) && is_word(tail)),
                Some(false) => false,
                None => !(is_word(head) || is_word(tail)),
            }
    }

    /// Whether the document has the word elsewhere without the hyphen, or with it.
    fn is_known_whole(&self, head: &str, tail: &str) -> Option<bool> {
        let has = |joint| self.words.contains(&format!("{head}{joint}{tail}").to_lowercase());
        (has("") != has("-") && !tail.is_empty()).then(|| has(""))
    }
}

fn in_word(c: char) -> bool {
    c.is_alphabetic() || c == '-'
}

/// The `compen` of a line that ends in `compen-`.
fn broken_end(line: &str) -> Option<&str> {
    line.strip_suffix(['-', '‐'])?.rsplit(|c| !in_word(c)).next().filter(|head| !head.is_empty())
}

fn start(line: &str) -> &str {
    line.split(|c| !in_word(c)).next().unwrap_or("")
}
