//! Each trained system's loss, update by update.

use anyhow::Result;
use aspectnews_schemas::TrainLog;

use super::WIDTHS;
use super::canvas::{Axis, Canvas, Point};
use crate::report::frame::loss_curve;
use crate::report::page::Plot;
use crate::report::results::in_order;
use crate::systems::AOSUMM;

const TITLE: &str = "Training loss";
/// One batch's loss is mostly noise, so a curve has at most this many means.
const POINTS: u64 = 40;
/// How many `series-N` colours the page has.
const COLOURS: usize = 7;

pub(in crate::report) fn loss(log: &[TrainLog]) -> Result<Option<Plot>> {
    let Some(updates) = log.iter().map(|row| row.batch).max() else { return Ok(None) };
    let window = updates.div_ceil(POINTS);
    let systems = in_order(log.iter().map(|row| &row.system));
    let class = |(index, system): (usize, &&str)| match *system {
        AOSUMM => "focus".to_owned(),
        _ => format!("series-{}", index % COLOURS),
    };
    let legend: Vec<_> =
        systems.iter().enumerate().map(|entry| (class(entry), (*entry.1).to_owned())).collect();
    let curves = systems.iter().map(|system| loss_curve(log, system, window));
    let curves = curves.collect::<Result<Vec<_>>>()?;
    let drawings = WIDTHS.map(|(class, width)| draw(&legend, &curves, class, width));
    let smoothing =
        if window > 1 { format!(", as a mean over {window} updates") } else { String::new() };
    Ok(Some(Plot {
        id: "loss",
        title: TITLE,
        caption: format!(
            "Binary cross-entropy, summed over a sample's sentences{smoothing}. Each system has its \
             own labels, so a lower curve is not a better system."
        ),
        legend,
        drawings: drawings.into(),
    }))
}

fn draw(legend: &[(String, String)], curves: &[Vec<Point>], class: &str, width: f64) -> String {
    let (height, left, right, top) = (320.0, 32.0, width - 20.0, 26.0);
    let bottom = height - 42.0;
    let values = |axis: usize| curves.iter().flatten().map(move |point| point[axis]);
    let x = Axis::new(values(0).chain([0.0, 5.0]), 5, [left, right]);
    let y = Axis::new(values(1), 6, [bottom, top]);
    let mut canvas = Canvas::new(class, [width, height], TITLE);
    canvas.x_axis(&x, [top, bottom]);
    canvas.y_axis(&y, [left, right]);
    canvas.text("title", [0.0, 7.0], "loss");
    canvas.text("title middle", [(left + right) / 2.0, height - 9.0], "update");
    for ((class, system), curve) in legend.iter().zip(curves) {
        let points: Vec<_> =
            curve.iter().map(|[update, loss]| [x.at(*update), y.at(*loss)]).collect();
        canvas.group(class, system, |canvas| {
            canvas.line("curve", &points);
            // So that a training of one update shows too.
            points.last().into_iter().for_each(|end| canvas.dot(*end, 3.0));
        });
    }
    canvas.finish()
}
