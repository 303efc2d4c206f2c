//! A parsed page as the paragraphs that a browser would show.

use std::ops::Range;

use dom_query::{Document as Tree, NodeId, NodeRef};

use super::super::{Kind, raised};
use super::runs;

/// Never shown as text, or shown as withdrawn.
const UNSEEN: &str = "head script style template noscript svg iframe object video audio canvas \
                      title select datalist textarea noembed noframes del s strike rt rp annotation";
/// These do not part words or paragraphs.
const INLINE: &str = "a abbr acronym b bdi bdo big cite code data dfn em font i img ins kbd label \
                      mark math mi mn mo mrow nobr output picture q ruby samp small source span \
                      strong sub sup time tt u var wbr";

pub(super) fn is_in(names: &str, name: &str) -> bool {
    names.split(' ').any(|each| each == name)
}

/// A paragraph as a reader sees it.
#[derive(Default)]
pub(super) struct Block {
    pub text: String,
    pub kind: Kind,
    pub is_quoted: bool,
    /// Its share of [`Page::pieces`].
    pub pieces: Range<usize>,
    /// Each word's range in `text`, and in the page.
    words: Vec<(Range<usize>, Range<usize>)>,
}

/// Some text with no tag inside it.
pub(super) struct Piece {
    pub run: Option<usize>,
    pub bytes: usize,
    pub is_link: bool,
}

#[derive(Default)]
pub(super) struct Page {
    pub blocks: Vec<Block>,
    pub pieces: Vec<Piece>,
    /// Each element that shows text, with its pieces.
    pub elements: Vec<(NodeId, Range<usize>)>,
    pub unseen: Vec<NodeId>,
    pub depth: usize,
}

impl Block {
    /// `source` is where `text` stands in `page`, before its entities were decoded.
    fn push(&mut self, text: &str, page: &str, source: Range<usize>, keeps_lines: bool) {
        let offset = |word: &str| word.as_ptr().addr() - page.as_ptr().addr();
        let written = page[source.clone()].split_ascii_whitespace();
        // An entity may stand for a space.
        let pairs_up = written.clone().count() == text.split_ascii_whitespace().count();
        let mut places = written.map(|word| offset(word)..offset(word) + word.len());
        for piece in text.split_inclusive(|c: char| c.is_ascii_whitespace()) {
            let (word, start) = (piece.trim_ascii_end(), self.text.len());
            if !word.is_empty() {
                self.text.extend(word.split('\u{ad}'));
                let place = places.next().filter(|_| pairs_up).unwrap_or(source.clone());
                self.words.push((start..self.text.len(), place));
            }
            if keeps_lines && piece.ends_with('\n') {
                self.text.push('\n');
            } else if word.len() < piece.len() && !self.text.ends_with([' ', '\n']) {
                self.text.push(' ');
            }
        }
    }

    /// Where `range` of the text is in the page. A word with an entity in it is taken whole.
    pub fn locate(&self, page: &str, range: Range<usize>) -> Range<usize> {
        let word = |at: usize| {
            &self.words
                [self.words.partition_point(|(word, _)| word.end <= at).min(self.words.len() - 1)]
        };
        let exact = |(seen, source): &(Range<usize>, Range<usize>), at: usize| {
            let at = source.start + at.clamp(seen.start, seen.end) - seen.start;
            (seen.len() == source.len() && page.is_char_boundary(at)).then_some(at)
        };
        let (first, last) = (word(range.start), word(range.end - 1));
        exact(first, range.start).unwrap_or(first.1.start)
            ..exact(last, range.end).unwrap_or(last.1.end)
    }
}

/// What the elements around a node say of its text.
#[derive(Clone, Copy, Default)]
struct Within {
    kind: Kind,
    lists: u8,
    depth: usize,
    is_link: bool,
    is_quoted: bool,
    keeps_lines: bool,
}

impl Within {
    fn entering(self, name: &str) -> Self {
        let lists = self.lists.saturating_add(is_in("ul ol", name).into());
        let kind = match name {
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Kind::Title,
            "li" => Kind::Item(lists),
            // A heading that is never closed takes in the paragraphs after it.
            "p" if self.kind == Kind::Title => Kind::Prose,
            _ => self.kind,
        };
        let (is_link, keeps_lines) =
            (self.is_link || name == "a", self.keeps_lines || name == "pre");
        let is_quoted = self.is_quoted || name == "blockquote";
        Self { kind, lists, depth: self.depth + 1, is_link, is_quoted, keeps_lines }
    }
}

enum Step<'a> {
    Enter(NodeRef<'a>, Within),
    /// With its first piece, and whether it is a block.
    Leave(NodeId, usize, bool),
}

impl Page {
    /// `runs` are the places in `source` of the runs that are numbered in `tree`.
    pub fn read(tree: &Tree, source: &str, runs: &[Range<usize>]) -> Self {
        let (mut page, mut block) = (Self::default(), Block::default());
        // No recursion, since a page may be thousands of elements deep.
        let mut steps = vec![Step::Enter(tree.root(), Within::default())];
        while let Some(step) = steps.pop() {
            let (node, within) = match step {
                Step::Enter(node, within) => (node, within),
                Step::Leave(id, first, is_block) => {
                    page.elements.extend(
                        (first < page.pieces.len()).then_some((id, first..page.pieces.len())),
                    );
                    if is_block {
                        page.end(&mut block);
                    }
                    continue;
                }
            };
            let name = node.node_name().unwrap_or_default();
            if is_unseen(&node, &name) {
                page.unseen.push(node.id);
            } else if node.is_text() || &*name == "sup" {
                for (run, text) in runs::split(&node.text()) {
                    let written =
                        (!node.is_text()).then(|| raised_text(&node, within, &block.text, text));
                    let (text, start) = (written.as_deref().unwrap_or(text), block.text.len());
                    let last = block.words.last().map_or(0, |(_, place)| place.end);
                    let place = run.and_then(|run| runs.get(run)).cloned().unwrap_or(last..last);
                    block.push(text, source, place, within.keeps_lines);
                    if !text.trim().is_empty() {
                        (block.kind, block.is_quoted) = (within.kind, within.is_quoted);
                        page.pieces.push(Piece {
                            run,
                            bytes: block.text.len() - start,
                            is_link: within.is_link,
                        });
                    }
                }
            } else if &*name == "br" {
                block.text.push('\n');
            } else if !node.is_comment() {
                let (is_block, within) = (!is_in(INLINE, &name), within.entering(&name));
                if is_block {
                    page.end(&mut block);
                }
                page.depth = page.depth.max(within.depth);
                steps.push(Step::Leave(node.id, page.pieces.len(), is_block));
                steps.extend(node.children_it(true).map(|child| Step::Enter(child, within)));
            }
        }
        page
    }

    fn end(&mut self, block: &mut Block) {
        let pieces = self.blocks.last().map_or(0, |last| last.pieces.end)..self.pieces.len();
        let block = Block { pieces, ..std::mem::take(block) };
        self.blocks.extend((!block.pieces.is_empty()).then_some(block));
    }
}

/// How to write `text`, which stands in the element `sup`.
fn raised_text(sup: &NodeRef<'_>, within: Within, before: &str, text: &str) -> String {
    if within.is_link || sup.descendants_it().any(|node| node.has_name("a")) {
        return String::new();
    }
    let next =
        sup.next_sibling().filter(NodeRef::is_text).map(|node| node.text()).unwrap_or_default();
    raised::written(before, text, &runs::split(&next).map(|(_, text)| text).collect::<String>())
}

fn is_unseen(node: &NodeRef<'_>, name: &str) -> bool {
    // Some pages hide all of themselves until a script has run. React does so with each part
    // that it streams, whose id starts with `S:`.
    if !node.is_element()
        || is_in("html body", name)
        || node.attr("id").is_some_and(|id| id.starts_with("S:"))
    {
        return false;
    }
    let style = node.attr("style").unwrap_or_default().to_ascii_lowercase().replace(' ', "");
    is_in(UNSEEN, name)
        || node.attr("hidden").is_some_and(|how| &*how != "until-found")
        || (name == "dialog" && !node.has_attr("open"))
        || style
            .split(';')
            .any(|rule| rule.starts_with("display:none") || rule.starts_with("visibility:hidden"))
}
