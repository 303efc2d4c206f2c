//! `urls`, from CNN/DM's lists. An article's id is the SHA-1 of its URL.

use anyhow::Result;
use aspectnews_pipeline::{Global, Inputs, Output};
use aspectnews_schemas::Url;
use serde::Serialize;
use sha1::{Digest, Sha1};

use crate::experiment::sources::{DataFile, Found};

#[derive(Serialize)]
pub(crate) struct IngestUrls {
    #[serde(skip)]
    pub lists: Found,
}

pub(crate) fn read(list: &DataFile) -> Result<Vec<Url>> {
    let bytes = list.read()?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let row = |url: &str| Url { article_id: format!("{:x}", Sha1::digest(url)), url: url.into() };
    Ok(text.split(['\r', '\n']).map(str::trim).filter(|url| !url.is_empty()).map(row).collect())
}

impl Global for IngestUrls {
    const VERSION: u32 = 1;

    fn run(&self, _: &Inputs, output: &mut Output) -> Result<()> {
        self.lists.get()?.iter().try_for_each(|list| output.write(read(list)?))
    }
}
