//! F1 against overlap: whether a system scores well by following its keywords, or without them.

use anyhow::Result;

use super::canvas::{Axis, Canvas, Point, shortened};
use super::{WIDTHS, labels, legend};
use crate::evaluate::metrics::MEAN;
use crate::report::page::Plot;
use crate::report::results::Results;
use crate::shared::names::MetricName::*;
use crate::systems::AOSUMM;
use crate::systems::MAX;

const TITLE: &str = "F1 against overlap";
const KINDS: [(&str, &str); 5] = [
    ("focus", "the paper's model"),
    ("ablation", "its ablations"),
    ("other", "other systems"),
    ("ceiling", "the annotators' majority"),
    ("published", "published"),
];

struct Mark {
    name: String,
    kind: &'static str,
    /// Overlap and F1.
    value: Point,
    /// Their intervals; `None` for a published figure.
    intervals: Option<[[f64; 2]; 2]>,
}

pub(in crate::report) fn f1_against_overlap(results: &Results) -> Result<Option<Plot>> {
    let mut systems = results.systems(results.dataset());
    systems.retain(|system| *system != AOSUMM);
    systems.insert(0, AOSUMM);
    let grid = results.frame.grid(&systems, &[(MEAN, Overlap), (MEAN, F1)])?;
    let mut marks = Vec::new();
    for (system, figures) in systems.into_iter().zip(grid) {
        let (overlap, f1) = (figures[0], figures[1]);
        let kind = match system {
            AOSUMM => "focus",
            MAX => "ceiling",
            _ if results.is_ablation(system) => "ablation",
            _ => "other",
        };
        if let Some(value) = overlap.ours.zip(f1.ours) {
            let intervals = overlap.interval.zip(f1.interval).map(Into::into);
            marks.push(Mark { name: system.to_owned(), kind, value: value.into(), intervals });
        }
        if let Some(value) = overlap.published.zip(f1.published) {
            let name = format!("{system}, published");
            marks.push(Mark { name, kind: "published", value: value.into(), intervals: None });
        }
    }
    let kinds = KINDS.into_iter().filter(|(kind, _)| marks.iter().any(|mark| mark.kind == *kind));
    Ok(marks.iter().any(|mark| mark.intervals.is_some()).then(|| Plot {
        id: "f1-overlap",
        title: TITLE,
        caption:
            "Up is closer to the annotators. Left is a different summary for each aspect; at 1 \
                  a system ignores its keywords. Lines are 95% intervals."
                .to_owned(),
        legend: legend(&kinds.collect::<Vec<_>>()),
        drawings: WIDTHS.map(|(class, width)| draw(&marks, class, width)).into(),
    }))
}

fn draw(marks: &[Mark], class: &str, width: f64) -> String {
    let (height, left, top) = (400.0, 28.0, 26.0);
    // Systems without keywords are all at the right edge, and their labels need room beyond it.
    let (right, bottom) = (width - (width / 8.0).clamp(60.0, 100.0), height - 42.0);
    let extent = |axis: usize| {
        marks.iter().flat_map(move |it| it.intervals.map_or([it.value[axis]; 2], |ends| ends[axis]))
    };
    let x =
        Axis::new(extent(0).chain([0.6, 1.0]), if width < 500.0 { 4 } else { 8 }, [left, right]);
    let y = Axis::new(extent(1), 9, [bottom, top]);
    let mut canvas = Canvas::new(class, [width, height], TITLE);
    canvas.x_axis(&x, [top, bottom]);
    canvas.y_axis(&y, [left, right]);
    canvas.text("title", [0.0, 7.0], "mean F1");
    canvas.text("title middle", [(left + right) / 2.0, height - 9.0], "overlap");

    let names: Vec<_> = marks.iter().map(|mark| shortened(&mark.name)).collect();
    let point = |mark: &Mark| [x.at(mark.value[0]), y.at(mark.value[1])];
    let points: Vec<_> = marks.iter().map(point).zip(names.iter().map(String::as_str)).collect();
    let labels = labels::place(&points, [[left, top - 10.0], [width, bottom]]);
    // Last to first, so that the paper's model lies on top.
    for ((mark, (point, name)), label) in marks.iter().zip(points).zip(labels).rev() {
        let tooltip =
            format!("{}: F1 {:.1}, overlap {:.2}", mark.name, mark.value[1], mark.value[0]);
        canvas.group(mark.kind, &tooltip, |canvas| {
            if let Some(end) = label.leader {
                canvas.line("leader", &[point, end]);
            }
            match mark.intervals {
                Some([across, up]) => {
                    canvas.line("whisker", &across.map(|end| [x.at(end), point[1]]));
                    canvas.line("whisker", &up.map(|end| [point[0], y.at(end)]));
                    canvas.dot(point, if mark.kind == "focus" { 6.0 } else { 4.5 });
                }
                None => canvas.diamond(point),
            }
            canvas.text("name middle", label.centre, name);
        });
    }
    canvas.finish()
}
