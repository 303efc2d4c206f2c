//! The corpus: `articles`, and their `sentences`.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, anyhow, ensure};
use aspectnews_pipeline::{Inputs, Map, Output, Work};
use aspectnews_read::records::{self, ParquetFile, Record};
use aspectnews_read::{Document, Error, extension};
use aspectnews_schemas::{Article, Reject, Sentence};
use aspectnews_text::sentences;
use serde::{Deserialize, Serialize};

use crate::datasets::cnn_dailymail::{self, read_story, stories, story_splits};
use crate::experiment::sources::{DataFile, Found, Source, digest};
use crate::profile::{CNN_DAILYMAIL, DEMO, Ingest};
use crate::shared::names::Stage;

/// Far beyond any news article, and small enough that a shard of them fits in memory.
const MAX_ARTICLE_BYTES: usize = 1 << 20;

pub(crate) const CORPUS: Source = Source {
    digest: |files| match stories(files) {
        Some((stories, url_lists)) => Ok(digest(stories)? + &digest(url_lists)?),
        None => digest(files),
    },
    download: cnn_dailymail::download,
    commit: cnn_dailymail::commit,
    check: |profile, files| IngestArticles::new(&profile.ingest, files).counts().map(drop),
    ..Source::new("corpus", |places, name| match name {
        CNN_DAILYMAIL => cnn_dailymail::find(places),
        DEMO => {
            let text = crate::DEMO_ARTICLES;
            Ok(vec![DataFile::BuiltIn { name: "articles.jsonl", text }])
        }
        location => places.file(location, "ingest.corpus"),
    })
};

#[derive(Serialize)]
pub(crate) struct IngestArticles {
    #[serde(skip)]
    files: Found,
    /// Whether a file's name gives the split of its rows.
    #[serde(skip)]
    is_split_by_file: bool,
    text_column: String,
    summary_column: String,
    id_column: String,
    shard_articles: usize,
}

/// Some rows of one file, or some of the stories.
#[derive(Serialize, Deserialize)]
pub(crate) struct Slice {
    file: usize,
    rows: Range<usize>,
}

/// An article as its source gives it, or the problem with it.
#[derive(Clone)]
pub(crate) struct Raw {
    /// Names it where it has no id.
    pub place: String,
    /// Text, highlights, id and split.
    pub fields: Result<[Option<String>; 4], String>,
}

#[derive(Default)]
pub(crate) struct Shared {
    /// The rows of a file that can only be read from its start.
    rows: Vec<Raw>,
    story_splits: HashMap<String, &'static str>,
}

impl IngestArticles {
    pub fn new(ingest: &Ingest, files: Found) -> Self {
        let Ingest { text_column, summary_column, id_column, shard_articles, .. } = ingest.clone();
        let is_split_by_file = ingest.corpus == CNN_DAILYMAIL;
        Self { files, is_split_by_file, text_column, summary_column, id_column, shard_articles }
    }

    /// How many articles each file has. A missing column is found here, before any work.
    pub fn counts(&self) -> Result<Vec<usize>> {
        let count = |file: &DataFile| match parquet(file)? {
            Some(parquet) => self.rows(file, 0..0).map(|_| parquet.row_count()),
            None => Ok(self.rows(file, 0..0)?.len()),
        };
        let files = self.files.get()?;
        let counts = match stories(files) {
            Some((stories, _)) => vec![stories.len()],
            None => files.iter().map(count).collect::<Result<_>>()?,
        };
        ensure!(
            counts.iter().any(|count| *count > 0),
            "the corpus is empty: {} has no articles\n  give other data, or try `just demo`, which needs none",
            files[0].location()
        );
        Ok(counts)
    }

    /// The rows in `range` of a Parquet file. Any other can only be read whole, and gives them all.
    fn rows(&self, file: &DataFile, range: Range<usize>) -> Result<Vec<Raw>> {
        let (required, optional) =
            ([&*self.text_column, &self.summary_column], [&*self.id_column, "split"]);
        let (parquet, first) = (parquet(file)?, range.start + 1);
        let is_parquet = parquet.is_some();
        let records = match parquet {
            Some(parquet) => parquet.records(&required, &optional, range),
            None => records::read(&file.location(), file.read()?, &required, &optional, None),
        };
        let raw = |(row, record)| {
            let fields = match record {
                Ok(Record { values, .. }) => {
                    Ok(values.try_into().expect("a value for each column"))
                }
                // The rest of a damaged Parquet file is lost too, so it is not one bad row.
                Err(error @ Error::File { .. }) if is_parquet => return Err(error.into()),
                // The folder stays out of the table, so that moving the data changes nothing.
                Err(error) => Err(error.to_string().replace(&file.location(), file.name())),
            };
            Ok(Raw { place: format!("{}#{row}", file.name()), fields })
        };
        (first..).zip(records.map_err(with_advice)?).map(raw).collect()
    }
}

/// `None` for a file of another format. Only its footer is fetched.
fn parquet(file: &DataFile) -> Result<Option<ParquetFile>> {
    let own = file.clone();
    let fetch = move |range| own.read_range(range).map_err(Error::other);
    let open = || ParquetFile::open(&file.location(), file.size(), fetch);
    Ok(is_parquet(file).then(open).transpose()?)
}

fn is_parquet(file: &DataFile) -> bool {
    extension(file.name()) == "parquet"
}

fn with_advice(error: Error) -> anyhow::Error {
    match error {
        Error::MissingColumn { .. } => anyhow!(
            "{error}\n  name the right ones with --set ingest.text_column=NAME and --set ingest.summary_column=NAME"
        ),
        _ => error.into(),
    }
}

impl Map for IngestArticles {
    const VERSION: u32 = 2;
    type Task = Slice;
    type Shared = Shared;

    fn tasks(&self, _: &Inputs) -> Result<Vec<Work<Slice>>> {
        let slices = self.counts()?.into_iter().enumerate().flat_map(|(file, count)| {
            let starts = (0..count).step_by(self.shard_articles);
            starts.map(move |start| Slice {
                file,
                rows: start..count.min(start.saturating_add(self.shard_articles)),
            })
        });
        Ok(slices.map(|task| Work { size: task.rows.len() as u64, task }).collect())
    }

    fn prepare(&self, _: &Inputs) -> Result<Shared> {
        let (files, mut shared) = (self.files.get()?, Shared::default());
        match stories(files) {
            Some((_, url_lists)) => shared.story_splits = story_splits(url_lists)?,
            None if is_parquet(&files[0]) => {}
            None => shared.rows = self.rows(&files[0], 0..0)?,
        }
        Ok(shared)
    }

    fn run(&self, shared: &Shared, task: &Slice, _: &Inputs, output: &mut Output) -> Result<()> {
        let (files, rows) = (self.files.get()?, task.rows.clone());
        let file = &files[task.file];
        let (raws, split) = match stories(files) {
            Some((stories, _)) => {
                let raws = stories[rows].iter().map(|file| read_story(file, &shared.story_splits));
                (raws.collect::<Result<_>>()?, None)
            }
            None if is_parquet(file) => (self.rows(file, rows)?, cnn_dailymail::split_of(file)),
            None => (shared.rows[rows].to_vec(), None),
        };
        let default_split = split.filter(|_| self.is_split_by_file).unwrap_or("train");
        let (mut articles, mut all_sentences, mut rejects) = (Vec::new(), Vec::new(), Vec::new());
        for raw in raws {
            match article(raw, default_split) {
                Ok((article, sentences)) => {
                    articles.push(article);
                    all_sentences.extend(sentences);
                }
                Err(reject) => rejects.push(reject),
            }
        }
        output.write(articles)?;
        output.write(all_sentences)?;
        output.write(rejects)
    }
}

fn article(raw: Raw, default_split: &str) -> Result<(Article, Vec<Sentence>), Reject> {
    let fields = raw
        .fields
        .map_err(|problem| Stage::Ingest.reject(&raw.place, "unreadable", Some(problem)))?;
    let [text, highlights, id, split] =
        fields.map(|field| field.filter(|text| !text.trim().is_empty()));
    let article_id = id.map_or(raw.place, |id| id.trim().to_owned());
    let reject = |reason, detail| Stage::Ingest.reject(&article_id, reason, detail);
    let (text, highlights) =
        (text.ok_or_else(|| reject("no text", None))?, highlights.unwrap_or_default());
    let bytes = text.len() + highlights.len();
    if bytes > MAX_ARTICLE_BYTES {
        return Err(reject(
            "too long",
            Some(format!("{bytes} bytes; the limit is {MAX_ARTICLE_BYTES}")),
        ));
    }
    let split = match split.as_deref().unwrap_or(default_split).trim().to_lowercase().as_str() {
        "train" | "training" => "train",
        "validation" | "valid" | "val" | "dev" => "validation",
        "test" => "test",
        other => {
            return Err(reject(
                "unknown split",
                Some(format!("{other} is not train, validation or test")),
            ));
        }
    };
    let sentences = match Document::from_markup(&article_id, &text) {
        Some(document) => {
            document.map_err(|it| reject("unreadable", Some(it.to_string())))?.sentences().to_vec()
        }
        None => sentences::split(&text).into_iter().map(|span| text[span].to_owned()).collect(),
    };
    let sentence = |(position, text)| Sentence { article_id: article_id.clone(), position, text };
    let sentences: Vec<_> = (0..).zip(sentences).map(sentence).collect();
    let sentence_count = sentences.len() as u32;
    Ok((
        Article { article_id, split: split.to_owned(), text, highlights, sentence_count },
        sentences,
    ))
}
