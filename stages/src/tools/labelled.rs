//! What `aspectnews evaluate` and `fit` read: labelled sets, and other systems' answers to them.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use aspectnews_pipeline::{Bytes, StoreOptions};
use aspectnews_read::records::{self, Record};
use aspectnews_summarize::evaluation::{LabelledDocument, LabelledRequest, LabelledSet, Outcome};
use aspectnews_summarize::{Asking, Aspect, Document, question_key};
use aspectnews_text::{select::ranking, votes};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::adapt::Labels;
use super::functions::sources;
use crate::Profile;
use crate::profile::{ASPECTNEWS, DEMO};

#[derive(Deserialize)]
struct Request {
    #[serde(alias = "question")]
    query: String,
    gold: Vec<usize>,
    aspect: Option<String>,
}

/// The sets in a file or a folder, or the built-in set of that name.
pub fn sets(
    name: &str,
    profile: &Profile,
    data: Option<&str>,
    options: &StoreOptions,
) -> Result<Vec<LabelledSet>> {
    if [ASPECTNEWS, DEMO].contains(&name) && !Path::new(name).is_file() {
        return Ok(vec![rated_set(
            name,
            &Labels::built_in(name, None, profile, data, options)?,
            profile,
        )?]);
    }
    let mut files = sources(name, options);
    if files.len() > 1 {
        files.retain(|file| records::is_table(file.name()));
    }
    let set = |source: aspectnews_read::Source| {
        let (name, bytes) = (source.name().to_owned(), source.read()?);
        let columns = records::columns(&name, bytes.clone(), None)?;
        match columns.iter().any(|column| column.trim().eq_ignore_ascii_case("ratings")) {
            true => rated_set(&name, &Labels::parse(&name, bytes.into())?, profile),
            false => questions(&name, bytes),
        }
    };
    files.into_iter().map(set).collect()
}

fn set_name(file: &str) -> String {
    let name = file.rsplit(['/', '\\']).next().unwrap_or(file);
    name.split_once('.').map_or(name, |(stem, _)| stem).to_owned()
}

fn json<T: DeserializeOwned>(cell: &Option<String>, problem: &str) -> Result<Option<T>> {
    cell.as_deref().map(serde_json::from_str).transpose().map_err(|_| anyhow!("{problem}"))
}

/// A file of documents with `requests`. A bad row is refused, since figures on the rest would pass
/// for figures on all.
pub(crate) fn questions(file: &str, bytes: Bytes) -> Result<LabelledSet> {
    let document = |Record { line, values }| {
        let id = values[2].clone().unwrap_or_else(|| format!("{file}:{line}"));
        let sentences: Vec<String> =
            json(&values[0], "`sentences` is not a list of texts")?.unwrap_or_default();
        ensure!(!sentences.is_empty(), "it has no sentences");
        let problem = r#"`requests` is not like [{"query": "Who pays?", "gold": [0, 3]}]"#;
        let request = |Request { query, mut gold, aspect }| {
            ensure!(!query.trim().is_empty(), "a query is empty");
            let count = sentences.len();
            ensure!(
                gold.iter().all(|at| *at < count),
                "`gold` counts from 0, and there are {count} sentences"
            );
            gold.sort_unstable();
            gold.dedup();
            let keywords = Aspect::query(&query).keywords;
            Ok(LabelledRequest { aspect: Aspect { name: aspect.unwrap_or(query), keywords }, gold })
        };
        let requests =
            json::<Vec<_>>(&values[1], problem)?.context(problem)?.into_iter().map(request);
        let requests = requests.collect::<Result<_>>()?;
        Ok(LabelledDocument {
            document: Document::from_sentences(id.trim(), &sentences)?,
            requests,
        })
    };
    let mut documents = Vec::new();
    for record in records::read(file, bytes, &["sentences", "requests"], &["id"], None)? {
        let record = record?;
        let line = record.line;
        documents.push(document(record).with_context(|| format!("{file}, line {line}"))?);
    }
    let set = LabelledSet { name: set_name(file), documents };
    ensure!(set.requests().next().is_some(), "{file} has no requests");
    Ok(set)
}

/// A rated aspect is asked by the profile's keywords, or else by its name. Its gold is the sentences
/// that at least half of the annotators chose, or failing that the most did.
fn rated_set(file: &str, labels: &Labels, profile: &Profile) -> Result<LabelledSet> {
    let mut documents = Vec::new();
    for (at, article) in labels.articles().iter().enumerate() {
        let rated = article.ratings.iter().filter(|(_, ratings)| !ratings.is_empty());
        let requests = rated.map(|(name, ratings)| {
            let votes = votes::tally(ratings);
            let enough =
                (ratings.len().div_ceil(2) as u32).min(votes.iter().copied().fold(1, u32::max));
            let keywords = profile
                .aspects
                .get(name)
                .map_or_else(|| vec![name.clone()], |it| it.keywords.clone());
            let gold = (0..votes.len()).filter(|&at| votes[at] >= enough).collect();
            LabelledRequest { aspect: Aspect { name: name.clone(), keywords }, gold }
        });
        let id = article.id.clone().unwrap_or_else(|| format!("{file}:{}", at + 1));
        let document = Document::from_sentences(&id, &article.sentences)?;
        documents.push(LabelledDocument { document, requests: requests.collect() });
    }
    let set = LabelledSet { name: set_name(file), documents };
    ensure!(set.requests().next().is_some(), "{file} rates no document");
    Ok(set)
}

/// Another system's answers, in a table like the lines of `ask --format jsonl`.
pub struct Outside {
    file: String,
    /// By the document's id and the question's key.
    outcomes: HashMap<(String, String), Line>,
}

#[derive(Clone, PartialEq)]
struct Line {
    outcome: Outcome,
    /// How many sentences it scores, unless it only selects some.
    scored: Option<usize>,
}

impl Outside {
    pub fn read(file: &str, asking: Asking, options: &StoreOptions) -> Result<Self> {
        let bytes = super::functions::file(file, options)?;
        let optional = ["aspect", "query", "scores", "sentences", "selected", "confidence"];
        let mut outcomes = HashMap::new();
        for record in records::read(file, bytes, &["id"], &optional, None)? {
            let Record { line, values } = record?;
            let mut add = || {
                let id = values[0].as_deref().context("it has no id")?.trim().to_owned();
                let question = values[2]
                    .as_ref()
                    .or(values[1].as_ref())
                    .context("it has no aspect or query")?;
                let (key, outcome) = ((id, question_key(question)), outcome(&values[3..], asking)?);
                let earlier = outcomes.insert(key, outcome.clone());
                ensure!(
                    earlier.is_none_or(|it| it == outcome),
                    "an earlier line answers the same request otherwise"
                );
                Ok(())
            };
            add().with_context(|| format!("{file}, line {line}"))?;
        }
        Ok(Self { file: file.to_owned(), outcomes })
    }

    /// Fails unless every request of `set` is answered.
    pub fn outcomes(&self, set: &LabelledSet) -> Result<Vec<Outcome>> {
        let mut ids = HashSet::new();
        if let Some(repeat) = set.documents.iter().find(|it| !ids.insert(&it.document.id)) {
            bail!(
                "{} has the id {} twice, so {} cannot be matched with it",
                set.name,
                repeat.document.id,
                self.file
            );
        }
        let outcome = |(document, request): (&Document, &LabelledRequest)| {
            let (file, id, question) = (&self.file, &document.id, request.aspect.question());
            let find = |name: &String| self.outcomes.get(&(id.clone(), question_key(name)));
            let outcome = find(&question).or_else(|| find(&request.aspect.name));
            let Line { outcome, scored } = outcome
                .with_context(|| format!("{file} has no line for {id} and \"{question}\""))?;
            let count = document.sentences().len();
            ensure!(
                outcome.ranking.iter().all(|at| *at < count) && scored.is_none_or(|it| it == count),
                "{file} does not fit the {count} sentences of {id}"
            );
            Ok(outcome.clone())
        };
        set.requests().map(outcome).collect()
    }
}

/// From the cells `scores`, `sentences`, `selected` and `confidence`.
fn outcome(cells: &[Option<String>], asking: Asking) -> Result<Line> {
    #[derive(Deserialize)]
    struct Scored {
        score: f64,
    }
    let scores: Option<Vec<f64>> = match json(&cells[0], "`scores` is not a list of numbers")? {
        None => json::<Vec<Scored>>(&cells[1], "each of `sentences` needs a score")?
            .map(|sentences| sentences.iter().map(|it| it.score).collect()),
        scores => scores,
    };
    let selected: Option<Vec<usize>> = json(&cells[2], "`selected` is not a list of positions")?;
    let confidence: Option<f64> = json(&cells[3], "`confidence` is not a number")?;
    ensure!(confidence.is_none_or(|it| (0.0..=1.0).contains(&it)), "`confidence` runs from 0 to 1");
    let is_blank = selected
        .as_ref()
        .map_or(confidence.is_some_and(|it| it < asking.min_confidence), Vec::is_empty);
    let scored = scores.as_ref().map(Vec::len);
    let mut ranking = match (scores, selected) {
        (Some(scores), _) => ranking(&scores),
        (None, Some(selected)) => selected,
        (None, None) => bail!("it has no scores, sentences or selected"),
    };
    let mut seen = HashSet::new();
    ranking.retain(|at| seen.insert(*at));
    Ok(Line { outcome: Outcome { ranking, is_blank, confidence }, scored })
}
