//! CNN/DM, as Parquet files or as the original `.story` files, and its lists of URLs.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;

use anyhow::{Context, Result, ensure};
use aspectnews_fetch::{HUB, Hub};
use parquet::file::metadata::ParquetMetaDataReader;

use crate::experiment::sources::download::{cached_commit, fetch_all};
use crate::experiment::sources::{DataFile, Places, Source, WAY_OUT};
use crate::ingest::{Raw, urls};
use crate::profile::{CNN_DAILYMAIL, Ingest};

const PARQUET_FOLDER: &str = "cnn_dailymail/3.0.0";
const URL_FOLDER: &str = "cnn_dailymail/url_lists";
const SPLITS: [&str; 3] = ["train", "validation", "test"];
const FILES: [&str; 5] = [
    "train-00000-of-00003.parquet",
    "train-00001-of-00003.parquet",
    "train-00002-of-00003.parquet",
    "validation-00000-of-00001.parquet",
    "test-00000-of-00001.parquet",
];

pub(crate) const URLS: Source = Source {
    download: download_urls,
    if_absent: Some(("bert-fk", "no list of the articles' URLs is at hand")),
    ..Source::new("urls", |places, corpus| {
        ensure!(corpus == CNN_DAILYMAIL, "only CNN/DM has lists of URLs");
        let lists = places.list(URL_FOLDER, ".txt")?;
        ensure!(!lists.is_empty(), "{} has no {URL_FOLDER}/*.txt", places.folder()?);
        Ok(lists)
    })
};

/// The Parquet files, or else the stories followed by the lists of URLs that give their splits.
pub(crate) fn find(places: &Places<'_>) -> Result<Vec<DataFile>> {
    let mut tables = places.list(PARQUET_FOLDER, ".parquet")?;
    tables.retain(|file| split_of(file).is_some());
    tables.sort_by_key(|file| SPLITS.iter().position(|split| file.name().starts_with(split)));
    if !tables.is_empty() {
        return Ok(tables);
    }
    let (stories, folder) = (places.list("", ".story")?, places.folder()?);
    ensure!(
        !stories.is_empty(),
        "{folder} has neither {PARQUET_FOLDER}/train-*.parquet nor any .story file\n  {WAY_OUT}"
    );
    Ok([stories, places.list(URL_FOLDER, ".txt")?].concat())
}

/// The split of a Parquet file's rows.
pub(crate) fn split_of(file: &DataFile) -> Option<&'static str> {
    SPLITS.into_iter().find(|split| file.name().starts_with(split))
}

/// The stories and the lists of URLs, where that is what `find` found.
pub(crate) fn stories(files: &[DataFile]) -> Option<(&[DataFile], &[DataFile])> {
    let count = files.partition_point(|file| file.name().to_lowercase().ends_with(".story"));
    (count > 0).then(|| files.split_at(count))
}

pub(crate) fn download(ingest: &Ingest) -> Result<()> {
    if ingest.corpus != CNN_DAILYMAIL {
        return Ok(());
    }
    let url = ingest.corpus_url.replacen(HUB, &Hub::from_env()?.endpoint, 1);
    fetch_all(&url, &FILES, PARQUET_FOLDER, |_, file| {
        let parsed = ParquetMetaDataReader::new().parse_and_finish(&file);
        parsed.context("what arrived is not a Parquet file").map(drop)
    })
}

pub(crate) fn commit(ingest: &Ingest) -> Result<Option<String>> {
    if ingest.corpus != CNN_DAILYMAIL {
        return Ok(None);
    }
    cached_commit(&ingest.corpus_url, PARQUET_FOLDER)
}

fn download_urls(ingest: &Ingest) -> Result<()> {
    if ingest.corpus != CNN_DAILYMAIL {
        return Ok(());
    }
    let is_list = |_: &str, mut file: File| {
        let mut start = [0; 4];
        file.read_exact(&mut start)?;
        ensure!(start == *b"http", "what arrived is not a list of URLs");
        Ok(())
    };
    fetch_all(&ingest.url_lists_url, &["all_train.txt", "all_val.txt"], URL_FOLDER, is_list)
}

/// The split of each story that is not for training. A story is named by the SHA-1 of its URL.
pub(crate) fn story_splits(url_lists: &[DataFile]) -> Result<HashMap<String, &'static str>> {
    let mut splits = HashMap::new();
    for (ending, split) in [("val.txt", "validation"), ("test.txt", "test")] {
        for list in url_lists.iter().filter(|list| list.name().ends_with(ending)) {
            splits.extend(urls::read(list)?.into_iter().map(|url| (url.article_id, split)));
        }
    }
    Ok(splits)
}

/// A story is an article, then each highlight after a line `@highlight`.
pub(crate) fn read_story(file: &DataFile, splits: &HashMap<String, &'static str>) -> Result<Raw> {
    let id = &file.name()[..file.name().len() - ".story".len()];
    let bytes = file.read()?;
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    let fields = if malformed {
        Err("it is not UTF-8".to_owned())
    } else {
        let (article, highlights) =
            aspectnews_text::story::parse(&text.replace("\r\n", "\n").replace('\r', "\n"));
        let split = splits.get(id).map(|split| (*split).to_owned());
        Ok([Some(article), Some(highlights.join("\n")), None, split])
    };
    Ok(Raw { place: id.to_owned(), fields })
}
