//! Decides which full stops, question marks and exclamation marks end a sentence.

use std::cell::OnceCell;

use super::languages::Language;
use super::lexicon::{
    Abbreviation, abbreviation, is_blank, is_bullet, is_certain_stop, is_closing_mark,
    is_german_closing_mark, is_opening_mark, is_speech_verb, is_stop, is_unspaced, opens_sentence,
};
use super::{head, tail};

/// A shorter word before a stop and a small letter is taken for an unlisted abbreviation.
const UNABBREVIATED: usize = 5;

/// The offsets at which sentences end.
pub(super) fn cuts(text: &str) -> Vec<usize> {
    let mut cuts = Vec::new();
    let (mut start, mut end) = (0, 0);
    let mut first_letter = None;
    let mut in_quotes = false;
    // Most paragraphs have no stop that depends on their language.
    let known = OnceCell::new();
    let language = || *known.get_or_init(|| Language::of(text));
    while let Some(found) = text[end..].find(is_stop) {
        let at = end + found;
        let passed = &text[end..at];
        first_letter = first_letter.or_else(|| passed.chars().find(|c| c.is_alphanumeric()));
        in_quotes ^= has_odd_quotes(passed);

        let marks_end = at + marks_length(&text[at..]);
        end = marks_end + closing_length(&text[marks_end..], in_quotes);
        end += footnote_length(&text[start..at], &text[end..]);
        end += citation_length(&text[marks_end..end], &text[end..]);
        let stop = Stop {
            language: &language,
            before: &text[start..at],
            marks: &text[at..marks_end],
            closing: &text[marks_end..end],
            after: &text[end..],
        };
        in_quotes ^= has_odd_quotes(stop.closing);
        // Marks with no word before them belong to what follows.
        if first_letter.is_some_and(|first| stop.ends_sentence(first)) {
            cuts.push(end);
            start = end;
            first_letter = None;
        }
    }
    cuts
}

/// Whether `line` ends with an abbreviation such as `Dr.`
pub(super) fn ends_in_title(line: &str) -> bool {
    let word = line.strip_suffix('.').map(last_word);
    word.and_then(abbreviation) == Some(Abbreviation::Leading)
}

fn has_odd_quotes(text: &str) -> bool {
    text.bytes().filter(|&b| b == b'"').count() % 2 == 1
}

/// The length of a run such as `?!`, `...` or `. . .`
fn marks_length(text: &str) -> usize {
    let mut rest = text.trim_start_matches(is_stop);
    while let Some(more) = rest.strip_prefix(" .")
        && !more.starts_with(char::is_alphanumeric)
    {
        rest = more.trim_start_matches(is_stop);
    }
    text.len() - rest.len()
}

/// The length of the quotes, brackets and footnote marks that go with the stop before `text`.
fn closing_length(text: &str, in_quotes: bool) -> usize {
    let mut rest = text;
    loop {
        if let Some(after) = rest.strip_prefix(is_german_closing_mark)
            && after.chars().next().is_none_or(|c| c.is_whitespace() || c == ',')
        {
            rest = after;
        }
        // French keeps a space that does not break before its closing mark.
        let spaced = rest.strip_prefix([' ', '\u{a0}', '\u{202f}']);
        let Some(after) = spaced.unwrap_or(rest).strip_prefix(is_closing_mark) else {
            match after_note(rest) {
                Some(after) => rest = after,
                None => break,
            }
            continue;
        };
        let closes = match spaced {
            Some(mark) => {
                !mark.starts_with(['*', '_'])
                    && after.chars().next().is_none_or(char::is_whitespace)
            }
            // In `he said."We left` only the count so far shows that the quote opens.
            None => in_quotes || !rest.starts_with('"') || !after.starts_with(char::is_alphabetic),
        };
        if !closes {
            break;
        }
        rest = after;
    }
    text.len() - rest.len()
}

/// What follows a note such as `[12]`, `[citation needed]` or `²`, if `text` starts with one.
fn after_note(text: &str) -> Option<&str> {
    if let Some(after) = text.strip_prefix(|c| "⁰¹²³⁴⁵⁶⁷⁸⁹†‡".contains(c)) {
        return Some(after);
    }
    let (note, _) = head(text).strip_prefix('[')?.split_once(']')?;
    let after = &text[note.len() + 2..];
    let is_link = after.starts_with('(');
    (!is_link && !note.starts_with(char::is_uppercase)).then_some(after)
}

/// The length of a footnote's number that has lost its raised type, as in `twice.3 Barges`.
fn footnote_length(before: &str, after: &str) -> usize {
    let rest = head(after).trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    let length = head(after).len() - rest.len();
    if length == 0 || !after.starts_with(|c: char| c.is_ascii_digit()) {
        return 0;
    }
    let word = last_word(before);
    let is_word =
        word.len() > 2 && word.chars().all(char::is_alphabetic) && abbreviation(word).is_none();
    let is_short = after[..length].split(',').all(|number| (1..=3).contains(&number.len()));
    let opens = rest.starts_with(is_blank) && rest.trim_start().starts_with(char::is_uppercase);
    if is_word && is_short && opens { length } else { 0 }
}

/// The length of a source such as ` (Marlow 12).` after a quotation that has its own stop.
fn citation_length(closing: &str, after: &str) -> usize {
    let inside =
        head(after).strip_prefix(" (").filter(|_| closing.contains(['"', '”', '’', '“', '»']));
    let Some((source, rest)) = inside.and_then(|inside| inside.split_once(')')) else { return 0 };
    let has_stop = rest.starts_with('.');
    let is_source = !source.ends_with(is_stop) && (has_stop || source.contains(char::is_numeric));
    if is_source { source.len() + 3 + usize::from(has_stop) } else { 0 }
}

/// The letters, digits and inner stops that end `text`: `U.S` of `ex-U.S`, but `Ann's` whole.
fn last_word(text: &str) -> &str {
    let in_word = |c: char| c.is_alphanumeric() || matches!(c, '.' | '\'' | '’' | '&');
    let word = tail(text).rsplit(|c| !in_word(c)).next().unwrap_or("");
    let word = word.trim_start_matches(|c: char| !c.is_alphanumeric());
    // The hour of `5p.m.`
    match word.trim_start_matches(|c: char| c.is_ascii_digit()) {
        half @ ("a.m" | "p.m") => half,
        _ => word,
    }
}

/// A place where a sentence may end.
struct Stop<'a> {
    /// The sentence so far.
    before: &'a str,
    marks: &'a str,
    closing: &'a str,
    after: &'a str,
    language: &'a dyn Fn() -> Option<&'static Language>,
}

impl Stop<'_> {
    fn ends_sentence(&self, first_letter: char) -> bool {
        if self.marks.contains(is_certain_stop) {
            // Japanese ties a quotation to its verb with this particle.
            return self.closing.is_empty() || !self.after.starts_with('と');
        }
        if !self.after.starts_with(is_blank) {
            return self.is_glued_end();
        }
        let next = self.after.trim_start_matches(is_blank);
        let Some(letter) = head(next).chars().find(|&c| !is_opening_mark(c)) else {
            return false;
        };
        if matches!(letter, ',' | ';' | ':') {
            return false;
        }
        if self.marks.contains('…') || self.marks.matches('.').count() > 2 {
            // `[...]` stands for words left out, and a fourth dot is the sentence's own stop.
            if self.before.ends_with(['[', '(']) && self.closing.chars().count() == 1 {
                return false;
            }
            let is_closed = !self.closing.is_empty() || self.marks.matches('.').count() == 4;
            return (is_closed && letter.is_uppercase()) || (self.opens(next) && letter != 'I');
        }

        let word = last_word(self.before);
        if self.marks == "." {
            if self.is_item_number(word) {
                return false;
            }
            let language = Language::matters_for(word).then(self.language).flatten();
            match language.and_then(|it| it.abbreviation(word)).or_else(|| abbreviation(word)) {
                Some(Abbreviation::Numbering) if letter.is_numeric() => return false,
                Some(Abbreviation::Numbering) | None => {}
                // A quotation ends here, so no name goes on.
                Some(_) if self.closing.contains(['"', '”', '“']) => {
                    return letter.is_uppercase();
                }
                Some(Abbreviation::Leading) => return false,
                Some(Abbreviation::Ambiguous) => return self.opens(next),
            }
        }
        if letter.is_lowercase() {
            let whole_word = self.marks == "." && word.chars().count() >= UNABBREVIATED;
            // Whoever began this sentence without a capital begins the next so too.
            return self.closing.is_empty() && (whole_word || first_letter.is_lowercase());
        }
        self.closing.is_empty() || self.marks == "." || !is_attribution(next)
    }

    fn opens(&self, next: &str) -> bool {
        opens_sentence(next) || (self.language)().is_some_and(|it| it.opens_sentence(next))
    }

    /// Whether the sentence so far is only a number such as `2`, `4.1`, `b` or `IV`.
    fn is_item_number(&self, word: &str) -> bool {
        let digits = |part: &str| part.len() <= 3 && part.bytes().all(|b| b.is_ascii_digit());
        let roman = |letters: &[u8]| word.len() <= 4 && word.bytes().all(|b| letters.contains(&b));
        (word.split('.').all(digits) || word.len() == 1 || roman(b"IVX") || roman(b"ivx"))
            && tail(self.before).trim_start_matches(|c| is_blank(c) || is_bullet(c)) == word
    }

    /// Scraped text loses the space between paragraphs: `a court has heard.The jury`.
    fn is_glued_end(&self) -> bool {
        // Chinese is often typed with the narrow marks of Latin letters.
        if self.before.ends_with(is_unspaced)
            && self.marks.chars().count() == 1
            && self.marks != "…"
        {
            return self.after.trim_start_matches(is_opening_mark).starts_with(is_unspaced)
                && !self.after.starts_with('と');
        }
        let token = tail(self.before).rsplit(char::is_whitespace).next();
        let token = token.unwrap_or("");
        let next = head(self.after).split(char::is_whitespace).next();
        let next = next.unwrap_or("").trim_start_matches(is_opening_mark);
        let next = next.trim_end_matches(|c| is_stop(c) || is_closing_mark(c));

        // Addresses and code: `www.Example.org`, `user.Name()`.
        let is_code = |text: &str| text.contains(['.', '/', '@', '_', '=', '(', '\\']);
        if self.marks.len() > 1 || is_code(token) || is_code(next) || token == "www" {
            return false;
        }
        let word = last_word(self.before);
        if matches!(abbreviation(word), Some(Abbreviation::Leading | Abbreviation::Ambiguous)) {
            return false;
        }
        let mut letters = next.chars();
        let capitalized = letters.next().is_some_and(char::is_uppercase)
            && letters.next().is_some_and(char::is_lowercase);
        // Between two capitalized words, a stop is as likely to be part of a name.
        opens_sentence(next) || (capitalized && !word.starts_with(char::is_uppercase))
    }
}

/// Whether `text` says who spoke, as after the quotation in `"Why?" Ann Reed asked.`
fn is_attribution(text: &str) -> bool {
    let mut words = head(text).split_whitespace();
    let verb = words.find(|word| !word.starts_with(char::is_uppercase) || word.ends_with('.'));
    verb.and_then(|verb| verb.strip_suffix(['.', ','])).is_some_and(is_speech_verb)
}
