//! The gold file: a row for each information unit.

use std::collections::HashMap;

use aspectnews_read::Source;
use aspectnews_read::records::{self, Record};
use aspectnews_text::words::fold;
use unicode_normalization::UnicodeNormalization;

use super::{Count, StudyFile};
use crate::document::{Document, Layout, Span, Unit, words};
use crate::{Error, Result};

const MAX_UNITS: usize = 100;

pub(super) fn attach(source: Source, documents: &mut [Document], study: &StudyFile) -> Result<()> {
    let (file, encoding) = (source.name().to_owned(), study.gold_encoding.as_deref());
    let rows =
        records::read(&file, source.read()?, &["id", "unit"], &["quote", "intent"], encoding)?;
    let ids: Vec<_> = documents.iter().take(3).map(|it| it.id.as_str()).collect();
    let ids = ids.join(", ");
    let mut by_id: HashMap<_, _> = documents.iter_mut().map(|it| (it.id.clone(), it)).collect();
    for row in rows {
        let Record { line, values } = row?;
        let cell = |column: usize| {
            values[column]
                .as_ref()
                .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        let bad = |problem: String| Error::line(&file, line, problem);
        let (Some(id), Some(text)) = (values[0].as_deref().map(str::trim), cell(1)) else {
            return Err(bad("each row needs a document's id and a unit".to_owned()));
        };
        let document = by_id.get_mut(id).ok_or_else(|| {
            bad(format!("the study has no document {id}\n  use its ids, such as: {ids}"))
        })?;
        add(document, text, cell(2), cell(3), study.max_sentences).map_err(bad)?;
    }
    Ok(())
}

fn add(
    document: &mut Document,
    text: String,
    quote: Option<String>,
    intent: Option<String>,
    max_sentences: Option<Count>,
) -> Result<(), String> {
    let id = &document.id;
    let span = locate(&document.layout(), quote.as_ref().unwrap_or(&text));
    if let (Some(quote), None) = (&quote, span) {
        let advice = match max_sentences {
            Some(Count::Number(most)) if most.get() == document.sentences.len() => {
                format!(
                    "max_sentences = {most} may have cut them off: raise it, or leave the quote out"
                )
            }
            _ => "copy the quote from the document, or leave it out".to_owned(),
        };
        return Err(format!("the document {id} does not have the words {quote:?}\n  {advice}"));
    }
    if document.units.iter().any(|unit| unit.text == text) {
        return Err(format!("an earlier row gives {id} the same unit"));
    }
    if document.units.len() == MAX_UNITS {
        return Err(format!("a document may have {MAX_UNITS} units"));
    }
    if intent.is_some() && document.intent.is_some() && intent != document.intent {
        return Err(format!("an earlier row gives {id} another intent"));
    }
    document.intent = intent.or(document.intent.take());
    document.units.push(Unit { text, quote: span });
    Ok(())
}

/// Where the words of `quote` first stand, whatever their case, accents and punctuation.
fn locate(layout: &Layout, quote: &str) -> Option<Span> {
    let key = |word: &str| {
        // Decomposed, since editors differ in how they write an accent.
        let folded = fold(&word.nfd().collect::<String>());
        if folded.is_empty() { word.to_owned() } else { folded }
    };
    let wanted: Vec<_> = words(quote).map(|(_, word)| key(word)).collect();
    let all: Vec<_> = layout.words.iter().map(|word| key(&layout.slice(word.span))).collect();
    let last = wanted.len().checked_sub(1)?;
    let first = all.windows(wanted.len()).position(|window| window == wanted)?;
    Some(Span { start: layout.words[first].span.start, end: layout.words[first + last].span.end })
}
