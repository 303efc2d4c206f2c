//! Finds room for the labels of a scatter plot, whose points crowd where systems are alike.

use std::f64::consts::TAU;

use super::canvas::{CHARACTER, Point};

const HEIGHT: f64 = 14.0;
/// How far from its point a label may start. At the first distance it needs no line to it.
const DISTANCES: [f64; 9] = [8.0, 18.0, 28.0, 40.0, 54.0, 70.0, 90.0, 115.0, 145.0];
const DIRECTIONS: usize = 24;

pub(super) struct Label {
    /// The middle of its text.
    pub centre: Point,
    /// Where a line from its point ends, if it is too far away to do without.
    pub leader: Option<Point>,
}

#[derive(Clone, Copy)]
struct Area {
    centre: Point,
    size: Point,
}

impl Area {
    fn meets(&self, other: &Self) -> bool {
        (0..2).all(|axis| {
            2.0 * (self.centre[axis] - other.centre[axis]).abs()
                < self.size[axis] + other.size[axis]
        })
    }

    fn distance_to(&self, point: Point) -> f64 {
        let gap = |axis: usize| (self.centre[axis] - point[axis]).abs() - self.size[axis] / 2.0;
        gap(0).max(0.0).hypot(gap(1).max(0.0))
    }

    fn is_within(&self, [from, to]: [Point; 2]) -> bool {
        (0..2).all(|axis| {
            let half = self.size[axis] / 2.0;
            from[axis] <= self.centre[axis] - half && self.centre[axis] + half <= to[axis]
        })
    }
}

/// Each label takes the nearest free place within `corners`; the earlier ones choose first.
pub(super) fn place(points: &[(Point, &str)], corners: [Point; 2]) -> Vec<Label> {
    let dots: Vec<_> =
        points.iter().map(|(centre, _)| Area { centre: *centre, size: [11.0; 2] }).collect();
    let (mut texts, mut lines): (Vec<Area>, Vec<Area>) = Default::default();
    let mut labels = Vec::new();
    for &([x, y], text) in points {
        let letters: f64 = text.chars().map(|c| if "mwMW".contains(c) { 1.8 } else { 1.0 }).sum();
        let size = [CHARACTER * letters + 4.0, HEIGHT];
        let place = |distance: f64, direction: usize| {
            let (sin, cos) = (TAU * direction as f64 / DIRECTIONS as f64).sin_cos();
            let along = |distance: f64| [x + distance * cos, y + distance * sin];
            // The text lies beyond the line's end: beside it, or above or below where the line is steep.
            let (end, aside) = (along(distance), (4.0 * cos).clamp(-1.0, 1.0));
            let beyond = (1.0 - aside.abs()).max(sin.abs() / 2.0) * sin.signum();
            let centre = [end[0] + aside * size[0] / 2.0, end[1] + beyond * size[1] / 2.0];
            let steps = (DISTANCES[0] as usize..distance as usize).step_by(3);
            let line = steps.map(|step| Area { centre: along(step as f64), size: [2.0; 2] });
            (Area { centre, size }, line.collect::<Vec<_>>(), end)
        };
        // Level with the point is easiest to read, so those two directions come first.
        let directions = || [0, DIRECTIONS / 2].into_iter().chain(1..DIRECTIONS);
        let places = DISTANCES.iter().flat_map(|far| directions().map(|way| place(*far, way)));
        let clashes = |(area, line, _): &(Area, Vec<Area>, Point)| {
            let covered = dots.iter().chain(&texts).filter(|other| other.meets(area)).count();
            let crossed = lines.iter().any(|part| part.meets(area))
                || line.iter().any(|part| texts.iter().any(|text| text.meets(part)));
            // Without a line, a label is read as that of the nearest point.
            let is_nearer = |dot: &Area| area.distance_to(dot.centre) < area.distance_to([x, y]);
            let misleads = line.is_empty() && dots.iter().any(is_nearer);
            (!area.is_within(corners), covered, misleads, crossed)
        };
        let (area, line, end) = places.min_by_key(clashes).expect("there are places to try");
        labels.push(Label { centre: area.centre, leader: (!line.is_empty()).then_some(end) });
        texts.push(area);
        lines.extend(line);
    }
    labels
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_of_one_spot_keep_apart_and_inside() {
        let corners = [[0.0, 0.0], [320.0, 300.0]];
        let labels = place(&[([300.0, 150.0], "aosumm-r2"); 8], corners);
        let area = |label: &Label| Area { centre: label.centre, size: [9.0 * CHARACTER, HEIGHT] };
        for (index, label) in labels.iter().enumerate() {
            assert!(area(label).is_within(corners));
            assert!(labels[..index].iter().all(|other| !area(other).meets(&area(label))));
        }
    }

    #[test]
    fn a_label_without_a_line_is_nearest_to_its_own_point() {
        // Neighbours on both sides, at each height from below the point to above it.
        for rise in -12..=12 {
            let (own, y) = ([150.0, 150.0], 150.0 + f64::from(rise));
            let points = [own, [120.0, y], [180.0, y]].map(|point| (point, "aosumm-r2"));
            let label = &place(&points, [[0.0, 0.0], [320.0, 300.0]])[0];
            let text = Area { centre: label.centre, size: [10.6 * CHARACTER + 4.0, HEIGHT] };
            let is_nearest =
                points.iter().all(|(other, _)| text.distance_to(own) <= text.distance_to(*other));
            assert!(is_nearest || label.leader.is_some(), "{rise}");
        }
    }
}
