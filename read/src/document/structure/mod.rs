//! What each sentence does in its document, and what it stands under.

mod lists;
mod roles;

pub(super) use self::lists::Marker;
pub(super) use self::roles::is_byline;
use super::{Context, Document, Kind, Place, Role};

/// In bytes. Every sentence under a line carries it, so a longer one is cut to its nearer end.
const LONGEST_CONTEXT: usize = 400;

/// A sentence, or a title.
pub(super) struct Line {
    pub text: String,
    pub kind: Kind,
    pub place: Place,
}

impl Line {
    fn starts_paragraph(&self) -> bool {
        self.place.opens_paragraph || self.kind == Kind::Given
    }

    /// `line` is its position in [`Document::lines`].
    fn as_context(&self, line: usize) -> Context {
        let text = self.text.trim();
        if text.len() <= LONGEST_CONTEXT {
            return Context { text: text.into(), line };
        }
        let end = &text[text.ceil_char_boundary(text.len() - LONGEST_CONTEXT)..];
        Context {
            text: format!("…{}", end.trim_start_matches(char::is_alphanumeric)).into(), line
        }
    }
}

pub(super) fn document(mut lines: Vec<Line>) -> Document {
    lines.iter_mut().take(1).for_each(|first| first.place.opens_paragraph = true);
    roles::assign(&mut lines);
    let sentences = lines.iter().filter(|line| line.kind != Kind::Title).count();
    let (mut document, mut heading, mut lists) =
        (Document::default(), None, lists::Lists::default());
    for mut line in lines {
        if line.kind == Kind::Title {
            heading = Some(line.as_context(sentences + document.headings.len()));
            lists = lists::Lists::default();
            document.headings.push(line.text);
            continue;
        }
        let position = document.sentences.len();
        line.place.lead_in = lists.lead_in_of(&line, position);
        match line.place.role {
            Role::Heading => heading = Some(line.as_context(position)),
            _ => line.place.heading.clone_from(&heading),
        }
        line.place.opens_paragraph &= position > 0;
        document.places.push(line.place);
        document.sentences.push(line.text);
    }
    document
}
