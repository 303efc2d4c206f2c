//! `samples`: two for each article, one without keywords and one with (section 4.1).
//!
//! The second's reference is the highlights followed by the keywords n times, where
//! n = ⌈intensity × words in the highlights / keywords⌉.

pub(crate) mod mixtures;

use anyhow::Result;
use aspectnews_pipeline::{Inputs, Map, Output, Work};
use aspectnews_schemas::{CorpusArticle, Keyword, Sample};
use aspectnews_text::words;
use serde::Serialize;

use crate::profile::Limit;
use crate::shared::shards;

pub(crate) const GENERIC: &str = "generic";
pub(crate) const WITH_KEYWORDS: &str = "keywords";

#[derive(Serialize)]
pub(crate) struct MakeSamples {
    pub intensity: f64,
    pub max_articles: Limit,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub generic_only: bool,
}

impl MakeSamples {
    fn sample(&self, article: &CorpusArticle, kind: &str, keywords: Vec<String>) -> Sample {
        let wanted = self.intensity * words::count(&article.highlights) as f64;
        // The margin keeps 1.1 × 50 / 5, which is a hair above 11 in binary, from rounding up to 12.
        let repeats = if keywords.is_empty() {
            0
        } else {
            (wanted / keywords.len() as f64 - 1e-9).ceil() as usize
        };
        Sample {
            sample_id: format!("{}:{kind}", article.article_id),
            article_id: article.article_id.clone(),
            kind: kind.to_owned(),
            repeats: repeats as u32,
            reference: article.highlights.clone()
                + &format!(" {}", keywords.join(" ")).repeat(repeats),
            keywords,
        }
    }
}

impl Map for MakeSamples {
    const VERSION: u32 = 1;
    type Task = usize;
    type Shared = ();

    fn tasks(&self, inputs: &Inputs) -> Result<Vec<Work<usize>>> {
        shards::each::<CorpusArticle>(inputs)
    }

    fn prepare(&self, _: &Inputs) -> Result<()> {
        Ok(())
    }

    fn run(&self, (): &(), shard: &usize, inputs: &Inputs, output: &mut Output) -> Result<()> {
        let keywords = inputs.shard::<Keyword>(*shard)?;
        let mut keywords = keywords.as_slice();
        let earlier: u64 = inputs.shard_rows::<CorpusArticle>()?[..*shard].iter().sum();
        let wanted = self.max_articles.or_max().saturating_sub(earlier as usize);
        output.write(inputs.shard::<CorpusArticle>(*shard)?.iter().take(wanted).flat_map(
            |article| {
                let own =
                    shards::take_while(&mut keywords, |row| row.article_id == article.article_id);
                let own = own.iter().map(|row| row.keyword.clone()).collect();
                let keyed = (!self.generic_only).then(|| self.sample(article, WITH_KEYWORDS, own));
                [self.sample(article, GENERIC, Vec::new())].into_iter().chain(keyed)
            },
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(intensity: f64, highlights: &str, keywords: &[&str]) -> Sample {
        let article = CorpusArticle {
            article_id: "a".into(),
            sentences: vec![],
            positions: vec![],
            highlights: highlights.into(),
        };
        MakeSamples { intensity, max_articles: Limit(None), generic_only: false }.sample(
            &article,
            WITH_KEYWORDS,
            keywords.iter().map(|word| word.to_string()).collect(),
        )
    }

    #[test]
    fn keywords_follow_the_highlights_as_often_as_the_intensity_asks() {
        assert_eq!(
            sample(1.0, "dam holds\nflood ends today", &["dam", "flood"]).reference,
            "dam holds\nflood ends today dam flood dam flood dam flood"
        );
        assert_eq!(sample(0.0, "dam holds", &["dam"]).reference, "dam holds");
        assert_eq!(sample(2.0, "dam holds", &[]).reference, "dam holds");
        assert_eq!(sample(1.1, &"word ".repeat(50), &["a", "b", "c", "d", "e"]).repeats, 11);
    }
}
