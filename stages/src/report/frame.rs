//! Reshapes long tables of figures, ours and the published ones, into the grids that the report shows.

#![allow(
    deprecated,
    reason = "the aggregates' successors need the lazy engine, a far larger build"
)]

use anyhow::Result;
use aspectnews_schemas::{Metric, TrainLog};
use polars::prelude::*;
use serde::Deserialize;

use crate::evaluate::metrics::MEAN;
use crate::shared::names::MetricName;
use crate::systems::MAX;

#[derive(Deserialize)]
pub(crate) struct Published {
    pub source: String,
    pub dataset: String,
    pub system: String,
    pub aspect: String,
    pub metric: String,
    pub value: f64,
}

pub(crate) fn published() -> Result<Vec<Published>> {
    let mut reader = csv::ReaderBuilder::new()
        .comment(Some(b'#'))
        .from_reader(include_bytes!("published.csv").as_slice());
    Ok(reader.deserialize().collect::<Result<_, _>>()?)
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Figure {
    pub ours: Option<f64>,
    pub interval: Option<[f64; 2]>,
    pub published: Option<f64>,
}

/// The figures of one subset of one data set.
pub(crate) struct Frame {
    /// The systems that left out some of its articles or aspects, which are ranked nowhere.
    pub partial: Vec<String>,
    ours: DataFrame,
    published: DataFrame,
    /// The paper seldom gives a mean, so it is taken over the paper's aspects.
    published_means: DataFrame,
}

const KEY: [&str; 3] = ["system", "aspect", "metric"];

/// A column of one field of each row.
macro_rules! field {
    ($rows:expr, $field:tt) => {
        $rows.iter().map(|row| row.$field.to_owned()).collect::<Vec<_>>()
    };
}

impl Frame {
    pub fn new(ours: &[&Metric], published: &[&Published]) -> Result<Self> {
        let published = df!(
            "system" => field!(published, system),
            "aspect" => field!(published, aspect),
            "metric" => field!(published, metric),
            "published" => field!(published, value),
        )?;
        let published_means =
            published.group_by(["system", "metric"])?.select(["published"]).mean()?;
        let ours = df!(
            "system" => field!(ours, system),
            "aspect" => field!(ours, aspect),
            "metric" => field!(ours, metric),
            "ours" => field!(ours, value),
            "low" => field!(ours, ci_low),
            "high" => field!(ours, ci_high),
        )?;
        Ok(Self { partial: Vec::new(), ours, published, published_means })
    }

    pub fn is_ranked(&self, system: &str) -> bool {
        system != MAX && self.partial.iter().all(|partial| partial != system)
    }

    /// A row for each system and column, in that order, with all that is known of it.
    fn cells(&self, systems: &[&str], columns: &[(&str, impl AsRef<str>)]) -> Result<DataFrame> {
        let cells = systems.iter().flat_map(|system| {
            (0u32..).zip(columns).map(|(column, it)| (*system, it.0, it.1.as_ref(), column))
        });
        let cells: Vec<_> = cells.collect();
        let wanted = df!(
            "system" => field!(cells, 0),
            "aspect" => field!(cells, 1),
            "metric" => field!(cells, 2),
            "column" => field!(cells, 3),
        )?;
        Ok((wanted.with_row_index("cell".into(), None)?.left_join(&self.ours, KEY, KEY)?)
            .left_join(&self.published, KEY, KEY)?
            .left_join(&self.published_means, ["system", "metric"], ["system", "metric"])?
            .sort(["cell"], SortMultipleOptions::default())?)
    }

    /// Each column's highest figure among `systems`; `None` where none is lower.
    pub fn highest(
        &self,
        systems: &[&str],
        columns: &[(&str, MetricName)],
    ) -> Result<Vec<Option<f64>>> {
        if systems.is_empty() || columns.is_empty() {
            return Ok(vec![None; columns.len()]);
        }
        let cells = self.cells(systems, columns)?;
        let groups = cells.group_by_stable(["column"])?.select(["ours"]);
        let (lowest, highest) = (groups.min()?, groups.max()?);
        let ends =
            lowest.column("ours_min")?.f64()?.iter().zip(highest.column("ours_max")?.f64()?.iter());
        Ok(ends.map(|(lowest, highest)| highest.filter(|_| lowest != highest)).collect())
    }

    /// A row for each system, with a figure for each aspect and metric in `columns`.
    pub fn grid(
        &self,
        systems: &[&str],
        columns: &[(&str, impl AsRef<str>)],
    ) -> Result<Vec<Vec<Figure>>> {
        if systems.is_empty() || columns.is_empty() {
            return Ok(vec![Vec::new(); systems.len()]);
        }
        let joined = self.cells(systems, columns)?;
        let [ours, low, high, published, mean] =
            ["ours", "low", "high", "published", "published_mean"]
                .map(|name| joined.column(name)?.f64());
        let (ours, low, high, published, mean) = (ours?, low?, high?, published?, mean?);
        let figure = |cell: usize| Figure {
            ours: ours.get(cell),
            interval: low.get(cell).zip(high.get(cell)).map(Into::into),
            published: published
                .get(cell)
                .or(mean.get(cell).filter(|_| columns[cell % columns.len()].0 == MEAN)),
        };
        let figures: Vec<_> = (0..joined.height()).map(figure).collect();
        Ok(figures.chunks(columns.len()).map(<[Figure]>::to_vec).collect())
    }

    pub fn figure(&self, system: &str, aspect: &str, metric: MetricName) -> Result<Figure> {
        Ok(self.grid(&[system], &[(aspect, metric)])?[0][0])
    }
}

/// The mean update and loss in each `window` updates of a system's training, over all its seeds.
pub(crate) fn loss_curve(log: &[TrainLog], system: &str, window: u64) -> Result<Vec<[f64; 2]>> {
    let rows: Vec<_> = log.iter().filter(|it| it.system == system && it.loss.is_finite()).collect();
    let frame = df!(
        "window" => Vec::from_iter(rows.iter().map(|it| it.batch.saturating_sub(1) / window)),
        "update" => Vec::from_iter(rows.iter().map(|it| it.batch as f64)),
        "loss" => field!(rows, loss),
    )?;
    let means = frame.group_by(["window"])?.select(["update", "loss"]).mean()?;
    let means = means.sort(["window"], SortMultipleOptions::default())?;
    let [updates, losses] = ["update_mean", "loss_mean"].map(|name| means.column(name)?.f64());
    Ok(updates?.iter().zip(losses?.iter()).filter_map(|(x, y)| Some([x?, y?])).collect())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_published_figure_is_listed_once() {
        let figures = published().unwrap();
        let names = figures.iter().map(|it| [&it.dataset, &it.system, &it.aspect, &it.metric]);
        assert_eq!(names.collect::<BTreeSet<_>>().len(), figures.len());
    }

    #[test]
    fn a_published_mean_is_the_papers_own_or_else_that_of_its_aspects() {
        let figures = published().unwrap();
        let figures: Vec<_> = figures.iter().filter(|it| it.dataset == "aspectnews").collect();
        let columns = [(MEAN, "f1"), ("pen", "f1"), ("other", "f1")];
        let grid = Frame::new(&[], &figures).unwrap().grid(&["max", "aosumm-unmixed"], &columns);
        let hundredths = |figure: &Figure| figure.published.map(|value| (value * 100.0).round());
        let found: Vec<_> = grid.unwrap().concat().iter().map(hundredths).collect();
        assert_eq!(found, [Some(6335.0), Some(6030.0), None, Some(4430.0), Some(4390.0), None]);
    }
}
