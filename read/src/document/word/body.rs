//! The paragraphs of a Word file's body and notes, and the page that each word is on.

use std::collections::HashMap;

use aspectnews_text::sentences::ends_with_stop;

use super::super::paragraph::{Kind, Mark, Paragraph};
use super::super::raised;
use super::symbols::symbol;
use super::xml::{Event, Tag};

/// Nothing within these is shown: what was deleted, formats before a change, the second copy of a
/// drawing, and a guide to pronunciation.
const UNSEEN: [&str; 7] =
    ["del", "moveFrom", "pPrChange", "rPrChange", "sectPrChange", "Fallback", "rt"];
/// In bytes. Where one page would have more, the file does not say where its pages end.
const FULLEST_PAGE: usize = 6000;
/// In bytes.
const SHORT_CELL: usize = 60;

#[derive(Default)]
pub(super) struct Body {
    styles: HashMap<String, Kind>,
    paragraphs: Vec<Paragraph>,
    /// A text box puts paragraphs inside one.
    open: Vec<Open>,
    /// A paragraph whose end was deleted, so that it runs into the next.
    joined: Option<Paragraph>,
    /// How deep we are in something unseen.
    unseen: usize,
    in_properties: bool,
    in_text: bool,
    pages: Pages,
    /// Where the paragraphs of the open table row start.
    row: Option<usize>,
    pub has_imports: bool,
    pub has_unknown_symbols: bool,
}

#[derive(Default)]
struct Open {
    paragraph: Paragraph,
    is_hidden: bool,
    is_raised: bool,
    /// Raised text, until what follows it is known.
    raised: String,
    is_end_deleted: bool,
    ends_page: bool,
}

/// Word does not store pages. It stores the breaks that were typed, and where its last layout broke.
#[derive(Default)]
struct Pages {
    breaks: u32,
    /// Bytes of text on this page, and on the fullest one.
    filled: usize,
    fullest: usize,
    has_layout: bool,
    /// Each cell of a table's row marks the same break. This is the count when the row began.
    row_start: Option<u32>,
    /// The page that refers to each note, and that of the note being read.
    notes: HashMap<(bool, String), u32>,
    note: Option<u32>,
}

impl Pages {
    fn turn(&mut self) {
        (self.breaks, self.filled) = (self.breaks + 1, 0);
    }

    /// For a mark that only says that the text here starts a page.
    fn turn_if_filled(&mut self) {
        if self.filled > 0 && self.row_start.is_none_or(|start| start == self.breaks) {
            self.turn();
        }
    }

    fn mark_for(&mut self, text: &str) -> Mark {
        self.filled += if self.note.is_none() { text.len() } else { 0 };
        self.fullest = self.fullest.max(self.filled);
        Mark::page(self.note.unwrap_or(self.breaks + 1))
    }
}

impl Body {
    pub fn new(styles: HashMap<String, Kind>) -> Self {
        Self { styles, ..Self::default() }
    }

    pub fn into_paragraphs(mut self) -> Vec<Paragraph> {
        self.paragraphs.extend(self.joined);
        let Pages { breaks, fullest, has_layout, .. } = self.pages;
        if !has_layout && (breaks == 0 || fullest > FULLEST_PAGE) {
            self.paragraphs.iter_mut().for_each(|paragraph| paragraph.marks.clear());
        }
        self.paragraphs
    }

    pub fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Start(..) if self.unseen > 0 => self.unseen += 1,
            Event::End(_) if self.unseen > 0 => self.unseen -= 1,
            Event::Start(name, tag) => self.start(name, tag),
            Event::End("p") => self.end_paragraph(),
            Event::End("pPr") => self.in_properties = false,
            Event::End("tr") => self.end_row(),
            Event::End(_) => self.in_text = false,
            Event::Text(text) if self.in_text => self.write(text),
            Event::Text(_) => {}
        }
    }

    fn start(&mut self, name: &str, tag: &Tag<'_>) {
        let note = || (name.starts_with("foot"), tag.attribute("id").unwrap_or_default());
        match name {
            "p" => self.open.push(Open {
                paragraph: self.joined.take().unwrap_or_default(),
                ..Open::default()
            }),
            "pPr" => self.in_properties = true,
            "tr" => {
                (self.pages.row_start, self.row) =
                    (Some(self.pages.breaks), Some(self.paragraphs.len()));
            }
            "altChunk" => self.has_imports = true,
            "footnoteReference" | "endnoteReference" => {
                self.pages.notes.insert(note(), self.pages.breaks + 1);
            }
            // A note that nothing refers to is a rule, or its reference was deleted.
            "footnote" | "endnote" => match self.pages.notes.get(&note()) {
                Some(&page) => {
                    self.pages.note =
                        Some(if name == "footnote" { page } else { self.pages.breaks + 1 })
                }
                None => self.unseen = 1,
            },
            _ if self.in_properties => self.paragraph_property(name, tag),
            _ => self.in_run(name, tag),
        }
        self.unseen += usize::from(UNSEEN.contains(&name));
    }

    fn paragraph_property(&mut self, name: &str, tag: &Tag<'_>) {
        let Some(open) = self.open.last_mut() else { return };
        let kind = &mut open.paragraph.kind;
        match name {
            "pStyle" => *kind = self.styles.get(&tag.value()).copied().unwrap_or_default(),
            "outlineLvl" if tag.value() != "9" => *kind = Kind::Heading,
            "ilvl" if *kind != Kind::Heading => {
                *kind = Kind::Item(tag.value().parse().unwrap_or(0_u8).saturating_add(1))
            }
            "numId" if *kind == Kind::Prose => *kind = Kind::Item(1),
            "del" | "moveFrom" => open.is_end_deleted = true,
            "pageBreakBefore" if tag.is_on() => self.pages.turn_if_filled(),
            "sectPr" => open.ends_page = true,
            "type" => open.ends_page = !matches!(&*tag.value(), "continuous" | "nextColumn"),
            _ => {}
        }
    }

    fn in_run(&mut self, name: &str, tag: &Tag<'_>) {
        let Some(open) = self.open.last_mut() else { return };
        match name {
            "r" => (open.is_hidden, open.is_raised) = (false, false),
            "vanish" | "strike" | "dstrike" => open.is_hidden |= tag.is_on(),
            "sym" => {
                let character = symbol(tag);
                self.has_unknown_symbols |= character.is_none();
                self.write(&character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string());
            }
            // An equation's denominator and exponent.
            "den" => self.write("/"),
            "sup" => self.write("^"),
            "vertAlign" => open.is_raised = tag.value() == "superscript",
            "t" => self.in_text = true,
            "tab" | "ptab" => self.write(" "),
            "noBreakHyphen" => self.write("-"),
            "br" if tag.attribute("type").as_deref() == Some("page") => {
                self.write(" ");
                self.pages.turn();
            }
            "br" | "cr" => self.write("\n"),
            "lastRenderedPageBreak" => {
                self.pages.has_layout = true;
                self.pages.turn_if_filled();
            }
            _ => {}
        }
    }

    fn write(&mut self, text: &str) {
        let Some(open) = self.open.last_mut().filter(|open| !open.is_hidden) else { return };
        if open.is_raised {
            return open.raised.push_str(text);
        }
        open.lower(text);
        open.paragraph.push(text, self.pages.mark_for(text));
    }

    /// Short cells say something only together, as `Late fee | $500` does.
    fn end_row(&mut self) {
        self.pages.row_start = None;
        let Some(start) = self.row.take() else { return };
        let is_short =
            |it: &Paragraph| it.text.len() <= SHORT_CELL && !ends_with_stop(it.text.trim_end());
        if self.paragraphs.len() > start + 1 && self.paragraphs[start..].iter().all(is_short) {
            for cell in self.paragraphs.split_off(start + 1) {
                self.paragraphs[start].text.extend([" | ", &cell.text]);
            }
        }
    }

    fn end_paragraph(&mut self) {
        let Some(mut open) = self.open.pop() else { return };
        open.lower("");
        if open.is_end_deleted {
            self.joined = Some(Paragraph { kind: Kind::Prose, ..open.paragraph });
        } else if !open.paragraph.text.trim().is_empty() {
            self.paragraphs.push(open.paragraph);
        }
        if open.ends_page {
            self.pages.turn_if_filled();
        }
    }
}

impl Open {
    /// Writes the raised text that is waiting, now that `next` follows it.
    fn lower(&mut self, next: &str) {
        if !self.raised.is_empty() {
            let written =
                raised::written(&self.paragraph.text, &std::mem::take(&mut self.raised), next);
            self.paragraph.text.push_str(&written);
        }
    }
}
