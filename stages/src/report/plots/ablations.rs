//! Each ablation's F1, overlap and gain, with their intervals, in three panels.

use anyhow::Result;

use super::canvas::{Axis, CHARACTER, Canvas, shortened};
use super::legend;
use crate::evaluate::metrics::MEAN;
use crate::report::frame::Figure;
use crate::report::page::{Plot, number};
use crate::report::results::Results;
use crate::shared::names::MetricName::{self, *};
use crate::systems::AOSUMM;

/// Each panel's metric, heading and digits.
const PANELS: [(MetricName, &str, usize); 3] =
    [(F1, "mean F1", 1), (Overlap, "overlap", 2), (Gain, "gain", 1)];
const WIDTH: f64 = 328.0;
const ROW: f64 = 30.0;

pub(in crate::report) fn ablations(results: &Results, systems: &[&str]) -> Result<Option<Plot>> {
    let (mut drawings, mut has_published) = (Vec::new(), false);
    for (metric, heading, digits) in PANELS {
        let figures = results.frame.grid(systems, &[(MEAN, metric)])?.concat();
        let mut rows: Vec<_> = systems.iter().copied().zip(figures).collect();
        rows.retain(|(_, figure)| figure.ours.is_some());
        has_published |= rows.iter().any(|(_, figure)| figure.published.is_some());
        drawings.extend((!rows.is_empty()).then(|| draw(heading, digits, &rows)));
    }
    let kinds =
        [("focus", "the paper's model"), ("ablation", "its ablations"), ("published", "published")];
    Ok((!drawings.is_empty()).then(|| Plot {
        id: "ablation-plot",
        title: "Each ablation beside aosumm",
        caption: "Lines are 95% intervals. Two that overlap can still differ: the paired tests \
                  below decide that."
            .to_owned(),
        legend: legend(&kinds[..if has_published { 3 } else { 2 }]),
        drawings,
    }))
}

fn draw(heading: &str, digits: usize, rows: &[(&str, Figure)]) -> String {
    let names: Vec<_> = rows.iter().map(|(system, _)| shortened(system)).collect();
    let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let (left, top) = (CHARACTER * longest as f64 + 20.0, 22.0);
    let bottom = top + ROW * rows.len() as f64;
    let values =
        rows.iter().flat_map(|(_, it)| it.interval.into_iter().flatten().chain(it.published));
    let x = Axis::new(values, 4, [left, WIDTH - 16.0]);
    let mut canvas = Canvas::new("panel", [WIDTH, bottom + 22.0], heading);
    canvas.text("title", [left, 8.0], heading);
    canvas.x_axis(&x, [top, bottom]);
    for (row, ((system, figure), name)) in rows.iter().zip(&names).enumerate() {
        let y = top + ROW * (row as f64 + 0.5);
        if let Some(value) = figure.published {
            let tooltip = format!("{system}, published: {}", number(value, digits));
            canvas.group("published", &tooltip, |canvas| canvas.diamond([x.at(value), y]));
        }
        let Some((value, ends)) = figure.ours.zip(figure.interval) else { continue };
        let kind = if *system == AOSUMM { "focus" } else { "ablation" };
        canvas.group(kind, &format!("{system}: {}", number(value, digits)), |canvas| {
            canvas.text("name", [0.0, y], name);
            canvas.line("range", &ends.map(|end| [x.at(end), y]));
            canvas.dot([x.at(value), y], 4.5);
        });
    }
    canvas.finish()
}
