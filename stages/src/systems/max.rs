//! `max`: the sentences with most votes, which is the best that any system could do.

use aspectnews_text::votes;

use super::System;
use crate::predict::{Case, Predict, Ranking, each_case};

pub(super) const SYSTEM: System = System {
    takes_keywords: false,
    needs_main_set: true,
    note: Some("upper bound"),
    ..System::new("max", |task| task.ranked_by("votes", |_, _| Ok(each_case(by_votes))))
};

fn by_votes(step: &Predict, case: &Case<'_>) -> anyhow::Result<Option<Ranking>> {
    let ratings = &case.article.ratings[case.aspect];
    let scores = votes::tally(ratings).into_iter().map(f64::from).collect();
    let order = votes::max_ranking(ratings);
    let selected = order.iter().copied().take(step.sentences).collect();
    Ok(Some(Ranking { scores, order, selected }))
}
