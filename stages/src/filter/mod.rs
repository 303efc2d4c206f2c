//! `filter`: what may be trained on, and which articles are about which domain (section 3.1).
//!
//! `Screen` judges each article alone, `Select` removes repeats and takes the sample, and `Gather`
//! writes the `corpus`. `Embed` and `Rank` are apart from those, so no exemplar affects training.

mod corpus;
mod domains;
mod screen;
mod sections;
mod select;

use anyhow::Result;
use aspectnews_pipeline::Inputs;
use aspectnews_schemas::{Article, Sentence};
use aspectnews_text::words;

pub(crate) use corpus::Gather;
pub(crate) use domains::{Embed, Rank};
pub(crate) use screen::Screen;
pub(crate) use sections::FindSections;
pub(crate) use select::Select;

use crate::shared::shards::articles_with_sentences;

/// The place in `articles` of each shard's first row.
fn first_serials(inputs: &Inputs) -> Result<Vec<u64>> {
    let rows = inputs.shard_rows::<Article>()?.into_iter();
    Ok(rows.scan(0, |next, rows| Some(std::mem::replace(next, *next + rows))).collect())
}

fn long_enough(sentence: &Sentence, min_words: usize) -> bool {
    words::count(&sentence.text) >= min_words
}
