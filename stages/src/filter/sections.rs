//! The articles whose URL gives them one of Frermann and Klementiev's (2019) six aspects.

use std::collections::HashMap;

use anyhow::Result;
use aspectnews_pipeline::{Inputs, Map, Output, Work};
use aspectnews_schemas::{Article, EvalMatch, Section, Url};
use serde::Serialize;

use super::{articles_with_sentences, long_enough};
use crate::profile::Limit;
use crate::shared::shards;

/// Each section as the Daily Mail or CNN writes it, and the aspect that it stands for.
const SECTIONS: [(&str, &str); 9] = [
    ("tvshowbiz", "tvshowbiz"),
    ("showbiz", "tvshowbiz"),
    ("travel", "travel"),
    ("health", "health"),
    ("sciencetech", "sciencetech"),
    ("tech", "sciencetech"),
    ("sport", "sport"),
    ("football", "sport"),
    ("news", "news"),
];

#[derive(Serialize)]
pub(crate) struct FindSections {
    pub min_sentence_words: usize,
    pub min_sentences: usize,
    pub max_sentences: Limit,
}

/// The first part of the path that is no date. CNN/DM's URLs are the Wayback Machine's, which end
/// with the publisher's.
fn section(url: &str) -> Option<&'static str> {
    let mut path = url.rsplit("://").next()?.split('/').skip(1);
    let part = path.find(|part| !part.bytes().all(|byte| byte.is_ascii_digit()))?;
    SECTIONS.iter().find(|(name, _)| part.eq_ignore_ascii_case(name)).map(|(_, section)| *section)
}

impl Map for FindSections {
    const VERSION: u32 = 1;
    type Task = usize;
    /// By the article's id.
    type Shared = HashMap<String, (String, &'static str)>;

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        shards::each::<Article>(inputs)
    }

    fn prepare(&self, inputs: &Inputs) -> Result<Self::Shared> {
        let entry = |Url { article_id, url }| section(&url).map(|found| (article_id, (url, found)));
        let mut known: Self::Shared = inputs.all()?.into_iter().filter_map(entry).collect();
        for evaluation_article in inputs.all::<EvalMatch>()? {
            known.remove(&evaluation_article.article_id);
        }
        Ok(known)
    }

    fn run(
        &self,
        known: &Self::Shared,
        shard: &usize,
        inputs: &Inputs,
        output: &mut Output,
    ) -> Result<()> {
        let row = |(article, mut sentences): (Article, Vec<_>)| {
            let (url, section) = known.get(&article.article_id)?;
            sentences.retain(|sentence| long_enough(sentence, self.min_sentence_words));
            let is_usable = article.split != "test"
                && sentences.len() >= self.min_sentences
                && article.highlights.chars().any(char::is_alphanumeric);
            sentences.truncate(self.max_sentences.or_max());
            is_usable.then(|| Section {
                article_id: article.article_id,
                url: url.clone(),
                section: (*section).to_owned(),
                sentences: sentences.into_iter().map(|sentence| sentence.text).collect(),
                highlights: article.highlights,
            })
        };
        output.write(articles_with_sentences(inputs, *shard)?.into_iter().filter_map(row))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_section_is_the_first_part_of_the_publishers_path_after_any_date() {
        let archive = "http://web.archive.org/web/20100101id_/";
        for (url, expected) in [
            ("http://www.cnn.com/2010/01/02/SHOWBIZ/Movies/a/index.html", Some("tvshowbiz")),
            ("http://edition.cnn.com:80/2015/03/06/football/b", Some("sport")),
            ("http://www.dailymail.co.uk/sciencetech/article-1/c.html", Some("sciencetech")),
            ("http://www.cnn.com/2010/01/02/us/travel/index.html", None),
            ("http://www.cnn.com/", None),
        ] {
            assert_eq!(super::section(&format!("{archive}{url}")), expected, "{url}");
        }
    }
}
