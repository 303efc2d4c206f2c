//! A study's documents, from files or from a query.

use std::collections::HashSet;

use aspectnews_pipeline::{Bytes, Format};
use aspectnews_read::{self as read, Documents, ReadOptions, Source, records};

use super::{Count, Place, Session, StudyFile};
use crate::document::{Document, Sentence};
use crate::turk::aspectnews;
use crate::{Error, Result};

const MAX_DOCUMENTS: usize = 10_000;
const MAX_SENTENCES: usize = 500;
const MAX_BYTES: usize = 100_000;

/// Also says whether some id comes from a path or a position, for want of an id column.
pub(super) fn read(
    file: &str,
    study: &StudyFile,
    domain: &str,
    place: &Place,
    session: Session,
) -> Result<(Vec<Document>, bool)> {
    let mut options = ReadOptions {
        text_column: study.text_column.clone(),
        id_column: study.id_column.clone(),
        encoding: study.encoding.clone(),
        ..ReadOptions::default()
    };
    let sources = match (&study.documents, &study.sql) {
        (Some(paths), None) => paths.list().iter().flat_map(|it| files(it, study, place)).collect(),
        (None, Some(query)) => {
            let rows = rows(query, session, &mut options);
            vec![rows.map_err(|problem| Error::file(file, format!("its sql: {problem}")))?]
        }
        _ => {
            return Err(Error::file(
                file,
                "give either documents = \"PATH\" or sql = \"SELECT …\"",
            ));
        }
    };
    let (mut documents, mut ids) = (Vec::new(), HashSet::new());
    let mut has_positional_ids = false;
    for source in sources {
        let name = source.name().to_owned();
        for read in of_source(source, &options, domain, documents.len())? {
            let read = read?;
            has_positional_ids |= read.id.starts_with(&name);
            let mut document = convert(&read, place);
            document.sentences.truncate(Count::or(study.max_sentences, usize::MAX));
            let (id, sentences) = (&document.id, &document.sentences);
            let bytes: usize = sentences.iter().map(|sentence| sentence.text.len()).sum();
            let problem = if documents.len() == MAX_DOCUMENTS {
                format!("a study may have {MAX_DOCUMENTS} documents")
            } else if sentences.len() > MAX_SENTENCES || bytes > MAX_BYTES {
                format!(
                    "the document {id} has over {MAX_SENTENCES} sentences or {MAX_BYTES} bytes\n  \
                     cut the documents with max_sentences"
                )
            } else if !ids.insert(id.clone()) {
                format!(
                    "two documents have the id {id}; the second is in {}",
                    place.relative(&name)
                )
            } else {
                documents.push(document);
                continue;
            };
            return Err(Error::file(file, problem));
        }
    }
    if documents.is_empty() {
        return Err(Error::file(file, "it names no document"));
    }
    Ok((documents, has_positional_ids))
}

/// The files at a path. The gold file is no document for lying in a folder of them.
fn files(path: &str, study: &StudyFile, place: &Place) -> Vec<Source> {
    let is_gold = |source: &Source| study.gold.as_ref().is_some_and(|it| place.is_at(source, it));
    let mut sources = place.sources(path);
    sources.retain(|source| place.is_at(source, path) || !is_gold(source));
    sources
}

/// A query's result as a file, so that its columns mean what a file's do.
fn rows(query: &str, session: Session, options: &mut ReadOptions) -> Result<Source, String> {
    const NAME: &str = "the query.json";
    let query = query.trim().trim_end_matches(';');
    let limited = format!("SELECT * FROM ({query}\n) LIMIT {}", MAX_DOCUMENTS + 1);
    let mut json = Vec::new();
    session()?.write(&limited, Format::Json, &mut json).map_err(|error| error.to_string())?;
    let json = Bytes::from(json);
    let columns = records::columns(NAME, json.clone(), None).map_err(|error| error.to_string())?;
    if columns.is_empty() {
        return Err("the query gives no rows".to_owned());
    }
    let id = ["id", "article_id", "document_id"]
        .into_iter()
        .find(|id| columns.iter().any(|it| it == id));
    let id = options.id_column.clone().or(id.map(str::to_owned));
    options.id_column = Some(id.ok_or("the query must give a column id or article_id")?);
    options.encoding = None;
    Ok(Source::new(NAME, None, || Ok(json)))
}

type Read = Box<dyn Iterator<Item = read::Result<read::Document>>>;

fn of_source(
    mut source: Source,
    options: &ReadOptions,
    domain: &str,
    before: usize,
) -> Result<Read> {
    let name = source.name().to_owned();
    if records::is_table(&name) {
        let bytes = source.read()?;
        if let Some(articles) = aspectnews::articles(&name, &bytes, options.encoding.as_deref())? {
            let ids: Vec<_> =
                (before..before + articles.len()).map(|at| format!("{domain}-{at:03}")).collect();
            let articles = ids.into_iter().zip(articles);
            return Ok(Box::new(articles.map(|(id, it)| read::Document::from_sentences(&id, &it))));
        }
        source = Source::new(&name, None, || Ok(bytes));
    }
    Ok(Box::new(Documents::new(vec![source], options.clone())?))
}

fn convert(document: &read::Document, place: &Place) -> Document {
    let mut last_speaker = None;
    let sentences = document.sentences().iter().zip(document.places()).map(|(text, at)| {
        let is_new_turn = std::mem::replace(&mut last_speaker, at.speaker.clone()) != at.speaker;
        let opens = at.opens_paragraph || is_new_turn;
        // Line breaks within a sentence are wrapping, and differ between Windows and the rest.
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Sentence { text, opens, speaker: at.speaker.clone().filter(|_| opens) }
    });
    let sentences = sentences.filter(|sentence| !sentence.text.is_empty()).collect();
    Document { id: place.relative(&document.id), sentences, intent: None, units: Vec::new() }
}
