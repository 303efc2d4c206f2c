//! The prose of a web page, with each word's place in the page.

use std::ops::Range;

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::split_at;

/// Never shown as text.
const UNSEEN: &str = "script style template noscript svg iframe title select textarea";
/// Shown, but not part of what the page says.
const FURNITURE: &str = "nav header footer aside button figcaption pre h1 h2 h3 h4 h5 h6";
/// These do not part words or paragraphs.
const INLINE: &str = "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd \
                      label mark nobr output q ruby s samp small span strike strong sub sup time tt u var wbr";
/// These have no end tag.
const VOID: &str = "area base br col embed hr img input link meta source track wbr";

fn is_in(names: &str, name: &[u8]) -> bool {
    names.split(' ').any(|each| each.as_bytes() == name)
}

/// A paragraph as a reader sees it.
#[derive(Default)]
struct Block {
    text: String,
    /// Each word's range in `text`, and in the page.
    words: Vec<(Range<usize>, Range<usize>)>,
    /// How many bytes of `text` are links.
    linked: usize,
    furniture: bool,
    in_main: bool,
}

impl Block {
    fn push(&mut self, page: &str, run: Range<usize>, linked: bool) {
        let mut at = run.start;
        for piece in page[run].split_inclusive(|c: char| c.is_ascii_whitespace()) {
            let word = piece.trim_ascii_end();
            if !word.is_empty() {
                let start = self.text.len();
                self.text.push_str(&html_escape::decode_html_entities(word));
                self.words.push((start..self.text.len(), at..at + word.len()));
                self.linked += if linked { self.text.len() - start } else { 0 };
            }
            if word.len() < piece.len() && !self.text.ends_with(' ') {
                self.text.push(' ');
            }
            at += piece.len();
        }
    }

    /// Where `range` of the text is in the page. A word with an entity in it is taken whole.
    fn locate(&self, page: &str, range: Range<usize>) -> Range<usize> {
        let word = |at: usize| &self.words[self.words.partition_point(|(word, _)| word.end <= at)];
        let exact = |(seen, source): &(Range<usize>, Range<usize>), at: usize| {
            let at = source.start + at - seen.start;
            (seen.len() == source.len() && page.is_char_boundary(at)).then_some(at)
        };
        let (first, last) = (word(range.start), word(range.end - 1));
        exact(first, range.start).unwrap_or(first.1.start)
            ..exact(last, range.end).unwrap_or(last.1.end)
    }
}

/// Each sentence's bytes in `page`, and its visible text.
pub(super) fn sentences(page: &str) -> Vec<(Range<usize>, String)> {
    let blocks = blocks(page);
    // A menu is mostly links, whatever its tags are.
    let is_prose = |block: &Block| !block.furniture && 3 * block.linked < 2 * block.text.len();
    let prose = || blocks.iter().filter(|block| is_prose(block));
    let all: usize = prose().map(|block| block.text.len()).sum();
    let main: usize = prose().filter(|block| block.in_main).map(|block| block.text.len()).sum();
    // Some pages keep `<article>` for their teasers of other pages.
    let has_main = 3 * main >= all;
    let rules: [&dyn Fn(&Block) -> bool; 3] =
        [&|block| has_main && block.in_main && is_prose(block), &is_prose, &|_| true];
    let Some(rule) = rules.into_iter().find(|rule| blocks.iter().any(rule)) else {
        return Vec::new();
    };
    let mut sentences = Vec::new();
    let mut end = 0;
    for block in blocks.iter().filter(|block| rule(block)) {
        for range in split_at(&block.text, 0) {
            let place = block.locate(page, range.clone());
            // Two sentences can share a word that has an entity.
            let start = place.start.max(end);
            end = place.end.max(start);
            sentences.push((start..end, block.text[range].to_owned()));
        }
    }
    sentences
}

/// An element that we are inside, with how many of its name are open. Only elements that need an
/// end tag are followed, so tag soup cannot hide the rest of a page.
#[derive(Default)]
struct Within(Option<(Vec<u8>, usize)>);

impl Within {
    fn start(&mut self, name: &[u8], enters: bool) {
        match &mut self.0 {
            Some((open, depth)) if open == name => *depth += 1,
            None if enters => self.0 = Some((name.to_owned(), 1)),
            _ => {}
        }
    }

    fn end(&mut self, name: &[u8]) {
        if let Some((_, depth)) = self.0.as_mut().filter(|(open, _)| open == name) {
            *depth -= 1;
        }
        self.0.take_if(|(_, depth)| *depth == 0);
    }
}

fn is_unseen(tag: &StartTag<usize>) -> bool {
    let hidden = tag.attributes.contains_key(b"hidden".as_slice());
    is_in(UNSEEN, &tag.name) || (hidden && !is_in("li dd dt td tr option", &tag.name))
}

fn blocks(page: &str) -> Vec<Block> {
    let mut emitter = DefaultEmitter::<usize>::new_with_span();
    emitter.naively_switch_states(true);
    let [mut unseen, mut furniture, mut main, mut raised] = <[Within; 4]>::default();
    let (mut blocks, mut block) = (Vec::new(), Block::default());
    let (mut text_start, mut linked) = (0, false);
    let tokens = Tokenizer::new_with_emitter(page, emitter).flatten();
    for token in tokens.map(Some).chain([None]) {
        // Text is what lies between the other tokens: read from the page, it keeps its offsets.
        let (span, name): (_, &[u8]) = match &token {
            Some(Token::StartTag(tag)) => (tag.span.start..tag.span.end, &tag.name),
            Some(Token::EndTag(tag)) => (tag.span.start..tag.span.end, &tag.name),
            Some(Token::Comment(comment)) => (comment.span.start..comment.span.end, b"span"),
            Some(Token::Doctype(doctype)) => (doctype.span.start..doctype.span.end, b""),
            Some(Token::ProcessingInstruction(each)) => (each.span.start..each.span.end, b""),
            Some(Token::String(_) | Token::Error(_)) => continue,
            None => (page.len()..page.len(), b""),
        };
        let run = text_start..page.floor_char_boundary(span.start).max(text_start);
        text_start = page.ceil_char_boundary(span.end).max(run.end);
        let is_footnote = raised.0.is_some() && linked;
        if unseen.0.is_none() && !is_footnote {
            if block.words.is_empty() {
                (block.furniture, block.in_main) = (furniture.0.is_some(), main.0.is_some());
            }
            block.push(page, run, linked);
        }
        if name == b"br" {
            block.text.push('\n');
        } else if !is_in(INLINE, name)
            && (unseen.0.is_none() || token.is_none())
            && name != b"script"
        {
            blocks.extend(Some(std::mem::take(&mut block)).filter(|b| !b.text.trim().is_empty()));
            linked = false;
        }
        match &token {
            Some(Token::StartTag(tag)) if !tag.self_closing && !is_in(VOID, name) => {
                unseen.start(name, is_unseen(tag));
                furniture.start(name, is_in(FURNITURE, name));
                main.start(name, is_in("main article", name));
                raised.start(name, name == b"sup");
                linked |= name == b"a";
            }
            Some(Token::EndTag(_)) => {
                [&mut unseen, &mut furniture, &mut main, &mut raised]
                    .into_iter()
                    .for_each(|each| each.end(name));
                linked &= name != b"a";
            }
            _ => {}
        }
    }
    blocks
}
