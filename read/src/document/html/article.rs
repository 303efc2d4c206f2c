//! Finds the article among a page's paragraphs.
//!
//! What the markup itself calls furniture goes first. Readability, the method of browsers' reader
//! views, then picks the part of the page in which prose is densest.

use std::collections::HashSet;
use std::ops::Range;

use aspectnews_text::sentences::ends_with_stop;
use aspectnews_text::words::fold;
use dom_query::{Document as Tree, NodeRef};
use dom_smoothie::{Config, Readability};

use super::super::Kind;
use super::super::structure::is_byline;
use super::blocks::{Block, Page, is_in};
use super::runs;

const FURNITURE_ELEMENTS: &str = "nav header footer aside button figcaption dialog menu pre time";
const FURNITURE_ROLES: &str =
    "navigation banner contentinfo complementary dialog alertdialog menu search";
/// Words of a class or an id.
const FURNITURE_WORDS: &str = "ad ads advert advertisement author bio breadcrumb breadcrumbs byline \
    caption comment comments consent cookie cookies copyright credit credits date dateline footer \
    gdpr menu meta modal nav newsletter popup promo recommended related share sharing sidebar \
    signup sponsored subscribe tags timestamp";
/// Readability's time grows too fast with the depth for a deeper page, which no article has.
const DEEPEST: usize = 200;
/// With fewer bytes of text than this, Readability has too little to go by, and the markup decides.
const SHORT_PAGE: usize = 500;

pub(super) fn of(page: Page, tree: Tree) -> Vec<Block> {
    let mut is_kept = without_furniture(&page, &tree);
    let bytes_in = |pieces: Range<usize>| -> usize {
        pieces.filter(|&at| is_kept[at]).map(|at| page.pieces[at].bytes).sum()
    };
    let kept_bytes = bytes_in(0..page.pieces.len());
    // An `<article>` with less than half of the text is a teaser for another page.
    let marked = page.elements.iter().find_map(|(id, pieces)| {
        let is_article = NodeRef::new(*id, &tree.tree).has_name("article");
        (is_article && 2 * bytes_in(pieces.clone()) > kept_bytes).then_some(pieces)
    });
    let is_prose = |block: &Block, is_kept: &[bool]| {
        let share = |has: &dyn Fn(usize) -> bool| {
            let pieces = block.pieces.clone().filter(|&at| has(at));
            pieces.map(|at| page.pieces[at].bytes).sum::<usize>() as f64
                / block.text.trim().len() as f64
        };
        // A menu is mostly links, whatever its tags are.
        let is_menu =
            share(&|at| page.pieces[at].is_link) > 0.66 && !ends_with_stop(block.text.trim_end());
        // A whole sentence or an item may only sound like a notice. It stays, as an aside at worst.
        let is_notice = is_byline(&block.text)
            && !ends_with_stop(block.text.trim_end())
            && !matches!(block.kind, Kind::Item(_));
        share(&|at| is_kept[at]) > 0.5 && !is_menu && !is_notice
    };
    let unfurnished: Vec<_> = page.blocks.iter().map(|block| is_prose(block, &is_kept)).collect();
    if let Some(runs) =
        (page.depth <= DEEPEST && kept_bytes >= SHORT_PAGE).then(|| readable_runs(tree)).flatten()
    {
        for (is_kept, piece) in is_kept.iter_mut().zip(&page.pieces) {
            *is_kept &= piece.run.is_some_and(|run| runs.contains(&run));
        }
    }
    if kept_bytes < SHORT_PAGE
        && let Some(article) = marked
    {
        is_kept.iter_mut().enumerate().for_each(|(at, kept)| *kept &= article.contains(&at));
    }
    let readable: Vec<_> = page.blocks.iter().map(|block| is_prose(block, &is_kept)).collect();
    let has_prose = |chosen: &Vec<bool>| {
        page.blocks.iter().zip(chosen).any(|(it, chosen)| *chosen && it.kind != Kind::Title)
    };
    let Some(chosen) = [readable, unfurnished].into_iter().find(has_prose) else {
        return page.blocks;
    };
    page.blocks
        .into_iter()
        .zip(chosen)
        .filter_map(|(block, chosen)| chosen.then_some(block))
        .collect()
}

/// Whether each piece is outside all furniture, which is also taken out of `tree`.
fn without_furniture(page: &Page, tree: &Tree) -> Vec<bool> {
    let node = |id| NodeRef::new(id, &tree.tree);
    let mut before = vec![0];
    for block in &page.blocks {
        let is_prose = ends_with_stop(block.text.trim_end());
        for piece in &page.pieces[block.pieces.clone()] {
            before.push(before[before.len() - 1] + if is_prose { piece.bytes } else { 0 });
        }
    }
    let prose = |pieces: &Range<usize>| before[pieces.end] - before[pieces.start];
    let mut is_kept = vec![true; page.pieces.len()];
    for (id, pieces) in &page.elements {
        // The classes of what wraps an article also say what stands beside it: `with-sidebar`.
        let is_wrapper = 2 * prose(pieces) > prose(&(0..page.pieces.len()));
        if is_furniture(&node(*id), is_wrapper) {
            is_kept[pieces.clone()].fill(false);
        }
    }
    // A date or a name within a sentence stays with it.
    for block in &page.blocks {
        let bytes = |kept| {
            block
                .pieces
                .clone()
                .filter(|&at| is_kept[at] == kept)
                .map(|at| page.pieces[at].bytes)
                .sum::<usize>()
        };
        let is_prose = bytes(true) > bytes(false);
        is_kept[block.pieces.clone()].fill(is_prose);
    }
    let furniture =
        page.elements.iter().filter(|(_, pieces)| !is_kept[pieces.clone()].contains(&true));
    furniture.map(|(id, _)| id).chain(&page.unseen).for_each(|id| node(*id).remove_from_parent());
    is_kept
}

fn is_furniture(node: &NodeRef<'_>, is_wrapper: bool) -> bool {
    let attribute = |name| node.attr(name).unwrap_or_default();
    // A section's id repeats its heading, so `cookies` there is a subject.
    let id = Some(attribute("id")).filter(|id| !is_named_after_heading(node, id));
    let names = format!("{} {}", id.unwrap_or_default(), attribute("class"));
    // Readers can write more than the author did.
    if is_in("dialog alertdialog", &attribute("role"))
        || names.split(' ').any(|it| is_in("comments comment-list commentlist", it))
    {
        return !node.has_name("body") && !node.has_name("article");
    }
    // A post's classes name its author and its subjects too: `tag-cookies`.
    let own = names
        .split_whitespace()
        .filter(|name| !["tag-", "category-", "has-"].iter().any(|it| name.starts_with(it)));
    !is_wrapper
        && (is_in(FURNITURE_ELEMENTS, &node.node_name().unwrap_or_default())
            || is_in(FURNITURE_ROLES, &attribute("role"))
            || own.flat_map(words).any(|word| is_in(FURNITURE_WORDS, &word)))
}

fn is_named_after_heading(node: &NodeRef<'_>, id: &str) -> bool {
    let is_heading =
        |it: &NodeRef<'_>| is_in("h1 h2 h3 h4 h5 h6", &it.node_name().unwrap_or_default());
    let text =
        |it: NodeRef<'_>| runs::split(&it.text()).map(|(_, text)| fold(text)).collect::<String>();
    !id.is_empty()
        && !id.starts_with("comment")
        && (node.has_name("section")
            || is_heading(node)
            || node
                .first_element_child()
                .filter(is_heading)
                .is_some_and(|it| text(it).ends_with(&fold(id))))
}

/// The words of `share-bar` or `shareBar`, in lower case.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (vec![String::new()], ' ');
    for c in name.chars() {
        if !c.is_ascii_alphanumeric() || (c.is_ascii_uppercase() && last.is_ascii_lowercase()) {
            words.push(String::new());
        }
        words.last_mut().into_iter().for_each(|word| {
            word.extend(c.is_ascii_alphanumeric().then(|| c.to_ascii_lowercase()))
        });
        last = c;
    }
    words.retain(|word| !word.is_empty());
    words
}

/// The numbers of the runs that Readability keeps.
fn readable_runs(tree: Tree) -> Option<HashSet<usize>> {
    let config = Config { disable_json_ld: true, ..Config::default() };
    let article = Readability::with_document(tree, None, Some(config)).ok()?.parse().ok()?;
    Some(runs::split(&article.text_content).filter_map(|(run, _)| run).collect())
}
