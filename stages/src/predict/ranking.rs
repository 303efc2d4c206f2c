//! A system's answer for one article and aspect, and its rows.

use anyhow::Result;
use aspectnews_pipeline::Output;
use aspectnews_schemas::{Prediction, Summary};
use aspectnews_text::select;

use crate::shared::eval_set::EvalArticle;

pub(crate) struct Ranking {
    pub scores: Vec<f64>,
    /// Positions, best first.
    pub order: Vec<usize>,
    /// The positions of the summary, best first.
    pub selected: Vec<usize>,
}

impl Ranking {
    /// Of a system that gives no scores, only its `picks` among `sentences`.
    pub fn of_picks(picks: Vec<usize>, sentences: usize) -> Self {
        let mut scores = vec![0.0; sentences];
        for (place, position) in picks.iter().enumerate() {
            scores[*position] = 1.0 / (place + 1) as f64;
        }
        Self { order: select::ranking(&scores), scores, selected: picks }
    }
}

/// One system on one article and aspect.
pub(crate) struct Case<'a> {
    pub system: &'a str,
    pub seed: Option<u64>,
    pub article: &'a EvalArticle,
    pub aspect: &'a str,
}

impl Case<'_> {
    pub fn write_ranking(&self, ranking: &Ranking, output: &mut Output) -> Result<()> {
        let mut predictions: Vec<_> = ((1..).zip(&ranking.order))
            .map(|(rank, &position)| Prediction {
                dataset: self.article.dataset.clone(),
                system: self.system.to_owned(),
                seed: self.seed,
                article_id: self.article.article_id.clone(),
                aspect: self.aspect.to_owned(),
                position: position as u32,
                score: ranking.scores[position],
                rank,
                selected: ranking.selected.contains(&position),
            })
            .collect();
        predictions.sort_by_key(|prediction| prediction.position);
        output.write(predictions)?;
        self.write_text(self.article.text_of(ranking.selected.iter()), output)
    }

    pub fn write_text(&self, text: String, output: &mut Output) -> Result<()> {
        output.write([Summary {
            dataset: self.article.dataset.clone(),
            system: self.system.to_owned(),
            seed: self.seed,
            article_id: self.article.article_id.clone(),
            aspect: self.aspect.to_owned(),
            text,
        }])
    }
}
