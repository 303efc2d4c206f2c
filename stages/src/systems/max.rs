//! `max`: the sentences with most votes, which is the best that any system could do.

use aspectnews_text::votes;

use super::System;
use crate::predict::{Case, Predict, Ranking, each_case};

const ABOUT: &str = "The sentences with most votes: the best that any system could do.";

pub(super) const SYSTEM: System = System {
    takes_keywords: false,
    needs_main_set: true,
    note: Some("upper bound"),
    ..System::new("max", ABOUT, |task| task.ranked_by("most_voted", |_, _| Ok(each_case(by_votes))))
};

fn by_votes(step: &Predict, case: &Case<'_>) -> anyhow::Result<Option<Ranking>> {
    let ratings = &case.article.ratings[case.aspect];
    let scores = votes::tally(ratings).into_iter().map(f64::from).collect();
    let order = votes::max_ranking(ratings);
    let selected = votes::most_voted(ratings, step.sentences);
    Ok(Some(Ranking { scores, order, selected }))
}
