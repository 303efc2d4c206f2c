//! Joins each item of a list to the sentence that introduces the list.

use super::{Context, Kind, Line};

/// How an item is marked, which tells the levels of a list apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::document) enum Marker {
    /// By its format, so many lists deep.
    Depth(u8),
    Bullet(char),
    /// With so many parts, as `4.1` has two.
    Number(usize),
    Letter(u8),
    Capital,
    /// With the letter that it may also be, as `(i)` after `(h)`.
    Roman(Option<u8>),
}

impl Marker {
    /// The marker that `text` starts with, and the rest of it.
    pub fn of(text: &str) -> Option<(Self, &str)> {
        let text = text.trim_start();
        if let Some(rest) = text.strip_prefix(aspectnews_text::sentences::is_bullet) {
            return Some((Self::Bullet(text.chars().next()?), rest));
        }
        let (word, rest) = text.split_once(char::is_whitespace)?;
        let label = word.trim_start_matches('(').trim_end_matches(['.', ')']);
        let is_number =
            |part: &str| (1..=2).contains(&part.len()) && part.bytes().all(|b| b.is_ascii_digit());
        let is_roman =
            |letters: &[u8]| label.len() <= 5 && label.bytes().all(|b| letters.contains(&b));
        let (is_closed, parts) = (word.ends_with(['.', ')']), label.split('.').count());
        let marker = match label.as_bytes() {
            [] => return None,
            _ if matches!(word, "-" | "*" | "+" | "–" | "·") => {
                Self::Bullet(word.chars().next()?)
            }
            // `2.5 million` is no item.
            _ if label.split('.').all(is_number)
                && (is_closed
                    || (parts > 1 && rest.trim_start().starts_with(char::is_uppercase))) =>
            {
                Self::Number(parts)
            }
            _ if !is_closed => return None,
            bytes if is_roman(b"ivx") => Self::Roman((bytes.len() == 1).then_some(bytes[0])),
            [letter @ b'a'..=b'z'] => Self::Letter(*letter),
            bytes if is_roman(b"IVX") || matches!(bytes, [b'A'..=b'Z']) => Self::Capital,
            _ => return None,
        };
        Some((marker, rest))
    }

    /// This marker as the next after `last` in its list, if it can be.
    fn after(self, last: Self) -> Option<Self> {
        match (last, self) {
            (Self::Letter(last), Self::Roman(Some(letter))) if letter == last + 1 => {
                Some(Self::Letter(letter))
            }
            (Self::Letter(_), Self::Letter(_)) | (Self::Roman(_), Self::Roman(_)) => Some(self),
            _ => (self == last).then_some(self),
        }
    }
}

/// The lists that are open, outermost first: each one's lead-in, and its last item's marker.
#[derive(Default)]
pub(super) struct Lists(Vec<(Context, Option<Marker>)>);

impl Lists {
    /// Takes each sentence of a document in turn.
    pub fn lead_in_of(&mut self, line: &Line, position: usize) -> Option<Context> {
        let marker = match line.kind {
            Kind::Item(depth) if line.starts_paragraph() => Some(Marker::Depth(depth)),
            _ => Marker::of(&line.text).map(|(marker, _)| marker),
        };
        let lead_in = marker.and_then(|marker| self.take(marker));
        // Prose ends a list, and so does a lead-in that no item follows.
        let is_waiting = self.0.last().is_some_and(|(_, last)| last.is_none());
        if lead_in.is_none() && (line.starts_paragraph() || is_waiting) {
            self.0.clear();
        }
        if line.text.trim_end_matches([' ', '*', '-']).ends_with([':', '：', '—']) {
            self.0.push((line.as_context(position), None));
        }
        lead_in
    }

    fn take(&mut self, marker: Marker) -> Option<Context> {
        let continued = |last: Option<Marker>| last.map_or(Some(marker), |last| marker.after(last));
        let level = self.0.iter().rposition(|(_, last)| continued(*last).is_some())?;
        self.0.truncate(level + 1);
        let (lead_in, last) = &mut self.0[level];
        *last = continued(*last);
        Some(lead_in.clone())
    }
}
