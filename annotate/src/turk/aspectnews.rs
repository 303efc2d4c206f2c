//! The columns of the ASPECTNEWS authors' own batch files, in which a row is one rating of an article.

use std::collections::HashSet;

use aspectnews_pipeline::Bytes;
pub(super) use aspectnews_read::records::aspectnews::{ARTICLE, ratings, sentences};
use aspectnews_read::{self as read, records};
use aspectnews_text::words::fold;

use crate::{Error, Result};

/// The distinct articles of a batch file, or `None` for any other table.
pub(crate) fn articles(
    file: &str,
    bytes: &Bytes,
    encoding: Option<&str>,
) -> Result<Option<Vec<Vec<String>>>> {
    let rows = match records::read(file, bytes.clone(), &[ARTICLE], &[], encoding) {
        Err(read::Error::MissingColumn { .. }) => return Ok(None),
        rows => rows?,
    };
    let (mut articles, mut seen) = (Vec::new(), HashSet::new());
    for row in rows {
        let (line, cell) = match row {
            Ok(records::Record { line, mut values }) => (line, values.swap_remove(0)),
            Err(_) if articles.is_empty() => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        let Some(cell) = cell else { return Ok(None) };
        let article = sentences(&cell).map_err(|problem| Error::line(file, line, problem))?;
        if seen.insert(wording(&article)) {
            articles.push(article);
        }
    }
    Ok(Some(articles).filter(|articles| !articles.is_empty()))
}

/// Tells an article from others, whatever a spreadsheet did to its quotes and spaces.
pub(super) fn wording(sentences: &[String]) -> Vec<String> {
    sentences.iter().map(|sentence| fold(sentence)).collect()
}
