//! Another system's selections or summaries, from a file, as if we had predicted them.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, ensure};
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_read::records::{self, Record};
use aspectnews_schemas::Reject;
use serde::Serialize;

use super::ranking::{Case, Ranking};
use crate::experiment::sources::{DataFile, Found, Source};
use crate::shared::eval_set::{self, EvalArticle};
use crate::shared::names::Stage;

pub(crate) const SOURCE: Source = Source {
    digest: |files| files[0].digest(),
    check: |_, files| rows(&files.get()?[0]).map(drop),
    ..Source::new("outside", |places, system| {
        places.file(&places.profile.outside[system], &format!("outside.{system}"))
    })
};

const COLUMNS: [&str; 6] = ["article_id", "id", "dataset", "aspect", "selected", "summary"];

#[derive(Serialize)]
pub(crate) struct Outside {
    pub system: String,
    #[serde(skip)]
    pub file: Found,
    /// Whether any of the run's sets has written references.
    pub with_references: bool,
}

enum Answer {
    Picks(Vec<usize>),
    Text(String),
}

/// The file's rows. One that is no such file is found here, before any work.
fn rows(file: &DataFile) -> Result<Vec<Result<Record, String>>> {
    let rows = records::read(file.name(), file.read()?, &[], &COLUMNS, None)?;
    let rows: Vec<_> = rows.map(|row| row.map_err(|error| error.to_string())).collect();
    let has = |columns: [usize; 2]| {
        rows.iter().flatten().any(|row| columns.iter().any(|at| row.values[*at].is_some()))
    };
    ensure!(
        has([0, 1]) && has([4, 5]),
        "{} holds no predictions\n  each row needs article_id and aspect, and either selected or summary",
        file.location()
    );
    Ok(rows)
}

impl Global for Outside {
    const VERSION: u32 = 1;

    fn run(&self, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let mut articles = eval_set::rated_articles(inputs)?;
        if self.with_references {
            articles = eval_set::with_references(articles, inputs)?;
        }
        let mut by_id: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, article) in articles.iter().enumerate() {
            by_id.entry(&article.article_id).or_default().push(index);
        }
        let file = &self.file.get()?[0];
        // In the articles' order, whatever the file's, as `evaluate` takes them.
        let mut answers = BTreeMap::new();
        let mut problems = Vec::new();
        for row in rows(file)? {
            let entered = row.and_then(|Record { line, values }| {
                let at = |problem| format!("{} line {line}: {problem}", file.name());
                let (key, answer) = parse(values, &articles, &by_id).map_err(at)?;
                if answers.contains_key(&key) {
                    return Err(at("an earlier row has this article and aspect".to_owned()));
                }
                answers.insert(key, answer);
                Ok(())
            });
            problems.extend(entered.err());
        }
        if answers.is_empty() {
            let why = problems.first().map(|first| format!("no row is usable; {first}"));
            output.write([Stage::Predict.reject(&self.system, Reject::NOT_RUN, why)])?;
        }
        for ((index, aspect), answer) in answers {
            let case = Case { system: &self.system, seed: None, article: &articles[index], aspect };
            match answer {
                Answer::Picks(picks) => {
                    case.write_ranking(
                        &Ranking::of_picks(picks, case.article.sentences.len()),
                        output,
                    )?;
                }
                Answer::Text(text) => case.write_text(text, output)?,
            }
        }
        let reject = |problem| Stage::Predict.reject(&self.system, UNUSABLE, Some(problem));
        output.write(problems.into_iter().map(reject))
    }
}

/// The reason for dropping a row of the file.
pub(crate) const UNUSABLE: &str = "unusable row";

/// The row's article and aspect, and its answer.
fn parse<'a>(
    values: Vec<Option<String>>,
    articles: &'a [EvalArticle],
    by_id: &HashMap<&str, Vec<usize>>,
) -> Result<((usize, &'a String), Answer), String> {
    let [article_id, id, dataset, aspect, selected, summary] =
        values.try_into().expect("one value for each column");
    let id = article_id.or(id).ok_or("it has no article_id")?;
    let is_named = |given: &Option<String>, name: &str| {
        given.as_ref().is_none_or(|given| given.trim().eq_ignore_ascii_case(name))
    };
    let mut found = by_id.get(id.trim()).cloned().unwrap_or_default();
    found.retain(|index| is_named(&dataset, &articles[*index].dataset));
    let index = match found[..] {
        [index] => index,
        [] => return Err(format!("the run evaluates no article {id}")),
        _ => return Err(format!("several data sets have an article {id}; name one in dataset")),
    };
    let article = &articles[index];
    let aspects: Vec<_> = article.aspects().filter(|name| is_named(&aspect, name)).collect();
    let [aspect] = aspects[..] else {
        let known: Vec<_> = article.aspects().map(String::as_str).collect();
        return Err(format!("the aspect of {id} must be one of: {}", known.join(", ")));
    };
    let answer = match (selected, summary) {
        (Some(selected), _) => Answer::Picks(positions(&selected, article.sentences.len())?),
        (None, Some(text)) => Answer::Text(text),
        (None, None) => return Err("it has neither selected nor summary".to_owned()),
    };
    Ok(((index, aspect), answer))
}

/// A JSON list, or numbers as they are typed in a cell.
fn positions(cell: &str, sentences: usize) -> Result<Vec<usize>, String> {
    let parts = cell.split(|c: char| c.is_whitespace() || "[],;".contains(c));
    let mut seen = HashSet::new();
    let position = |part: &str| match part.parse() {
        Ok(position) if position < sentences && seen.insert(position) => Ok(position),
        _ => Err(format!(
            "selected must hold distinct positions from 0 to {}, not {part}",
            sentences - 1
        )),
    };
    parts.filter(|part| !part.is_empty()).map(position).collect()
}

#[cfg(test)]
mod tests {
    use super::positions;

    #[test]
    fn positions_are_read_as_typed_and_must_exist() {
        for cell in ["[2,0]", "2, 0", "2;0", " 2 0 "] {
            assert_eq!(positions(cell, 3), Ok(vec![2, 0]));
        }
        assert_eq!(positions("[]", 3), Ok(vec![]));
        for cell in ["3", "-1", "1.5", "1,1", "first"] {
            assert!(positions(cell, 3).unwrap_err().contains("from 0 to 2"));
        }
    }
}
