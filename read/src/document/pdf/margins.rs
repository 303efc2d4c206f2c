//! Running headers, footers and page numbers.

use std::collections::{HashMap, HashSet};

use aspectnews_text::sentences::ends_with_stop;

use super::spans::Span;
use super::{Page, order};

/// The share of a page's height, at its top and its bottom, in which they may stand.
const MARGIN: f32 = 0.2;
/// In this share they need not stand apart from the text.
const EDGE: f32 = 0.06;
/// Further in than this, an inch, a whole sentence belongs to the text.
const TEXT_EDGE: f32 = 0.09;
/// The most lines that a header or a footer has.
const MOST_LINES: usize = 4;

/// Takes them out. They are the outermost lines that are a page number or recur on other pages,
/// as far as the last one that stands apart from the text.
pub(super) fn clear(pages: &mut [Page]) {
    let mut seen = HashMap::<String, Vec<(u32, f32)>>::new();
    for page in &*pages {
        for span in page.spans.iter().filter(|span| from_edge(span, page) < MARGIN) {
            let place = (page.number, from_edge(span, page));
            wordings(&span.text, page.number)
                .for_each(|it| seen.entry(it).or_default().push(place));
        }
    }
    // A chapter's title heads only its own pages, and may head every second one.
    let enough = if pages.len() > 4 { 3 } else { 2 };
    let last_page = pages.len() as u32;
    for page in pages {
        let mut rows = order::rows(std::mem::take(&mut page.spans));
        let recurs = |span: &Span| {
            wordings(&span.text, page.number).filter_map(|wording| seen.get(&wording)).any(
                |places| {
                    let level =
                        places.iter().filter(|(_, at)| (at - from_edge(span, page)).abs() < 0.01);
                    let mut others = HashSet::new();
                    level
                        .take(50)
                        .any(|(number, _)| others.insert(*number) && others.len() == enough)
                },
            )
        };
        let is_furniture = |row: &[Span]| {
            // Beside other text, a bare number that does not follow the pages is a total.
            let follows_pages = |it: &Span| {
                row.len() == 1
                    || recurs(it)
                    || it.text.trim().parse::<u32>().ok().is_none_or(|number| number <= last_page)
            };
            let is_numbered = [&row[0], &row[row.len() - 1]]
                .into_iter()
                .any(|it| is_page_number(&it.text) && follows_pages(it));
            // Form letters repeat their sentences on every page.
            let is_body = from_edge(&row[0], page) > TEXT_EDGE
                && row.len() == 1
                && ends_with_stop(row[0].text.trim_end());
            let is_outer = from_edge(&row[0], page) < 0.7 * MARGIN;
            // A numbered heading, or a footnote, has its number close by.
            let is_close = |[a, b]: &[Span; 2]| b.left - a.right < 4.0 * a.size;
            from_edge(&row[0], page) < MARGIN
                && !is_body
                && ((is_numbered
                    && (row.len() == 1 || (is_outer && !row.array_windows().any(is_close))))
                    || 2 * row
                        .iter()
                        .filter(|span| recurs(span))
                        .map(|it| it.text.len())
                        .sum::<usize>()
                        > row.iter().map(|it| it.text.len()).sum())
        };
        for _top_then_bottom in 0..2 {
            let stands_apart = |at: usize| {
                let (span, next) = (&rows[at][0], rows.get(at + 1).map(|row| &row[0]));
                let is_far = |next: &Span| {
                    (next.baseline - span.baseline).abs() > 1.7 * span.size.min(next.size)
                };
                next.is_some_and(|next| is_far(next) || from_edge(span, page) < EDGE)
                    || is_page_number(&span.text)
            };
            let outer = rows.iter().take(MOST_LINES).take_while(|row| is_furniture(row)).count();
            let count = (0..outer).rfind(|&at| stands_apart(at)).map_or(0, |last| last + 1);
            rows.drain(..count);
            rows.reverse();
        }
        page.spans = rows.concat();
    }
}

/// As a share of the page's height.
fn from_edge(span: &Span, page: &Page) -> f32 {
    (span.baseline / page.height).min(1.0 - span.baseline / page.height)
}

/// The text as it is, and with each of its first numbers counted from `page`, so that `Page 3 of 9`
/// on one page equals `Page 4 of 9` on the next.
fn wordings(text: &str, page: u32) -> impl Iterator<Item = String> {
    let numbers = text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let counted = numbers.take(8).filter_map(move |digits| {
        let start = digits.as_ptr().addr() - text.as_ptr().addr();
        let offset = digits.parse::<i64>().ok()? - i64::from(page);
        Some(format!("{}\0{offset}\0{}", &text[..start], &text[start + digits.len()..]))
    });
    counted.chain([text.to_owned()])
}

/// `7`, `- 7 -`, `vii`, `7/9` or `Page 7 of 9`.
fn is_page_number(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_number = |word: &str| {
        word.len() <= 3 && word.bytes().all(|b| b.is_ascii_digit())
            || word.len() <= 5 && word.bytes().all(|b| b"ivx".contains(&b))
    };
    let words =
        text.split([' ', '-', '–', '—', '/', '|', '[', ']']).filter(|word| !word.is_empty());
    let is_label =
        |word: &str| ["page", "p.", "seite", "página", "of", "von", "de", "sur"].contains(&word);
    let numbers: Vec<_> = words.filter(|word| !is_label(word)).collect();
    (1..=2).contains(&numbers.len()) && numbers.into_iter().all(is_number)
}
