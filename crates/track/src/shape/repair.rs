//! Corners tighter than their inside width.
//!
//! There the normals cross within the road, so a place has two values of `s` and the inside edge runs backwards.
//! First the centre line is moved to a wider radius between the same edges. If that is not enough, as in a U-turn
//! round a point, the inside edge gives way.

use crate::plane::{Xy, between, cross, distance, left_of, moved, turn_at, unit};
use crate::series::{Series, weight_for};
use crate::station::Station;
use crate::survey::Node;

/// The most that curvature × inside width may be. At 1 the inside edge shrinks to a point.
const MOST_FOLD: f64 = 0.9;

/// Moves the centre line of evenly spaced nodes through each folded corner, keeping the edges where they are.
pub fn ease_folds(nodes: &mut [Node], series: Series, step: f64) {
    let excess_at = |nodes: &[Node], index: usize| excess([-1, 0, 1].map(|by| &nodes[series.shifted(index, by)]));
    let mut index = 0;
    while index < nodes.len() {
        if excess_at(nodes, index) == 0.0 {
            index += 1;
            continue;
        }
        // Folds that are close together, as in a chicane, are eased together.
        let margin = ((2.5 * nodes[index].width() / step) as usize).min(nodes.len() / 6).max(1);
        let mut nearby = (0..=margin).rev().map(|by| (by, series.shifted(index, by as isize)));
        let span = nearby.find(|&(_, near)| excess_at(nodes, near) > 0.0).map_or(0, |(by, _)| by);
        let reach = -(margin as isize)..=(span + margin) as isize;
        let mut window: Vec<_> = reach.map(|by| series.shifted(index, by)).collect();
        window.dedup();

        let corner: Vec<_> = window.iter().map(|&near| nodes[near]).collect();
        let width = nodes[index].width() / step;
        let candidates = [0.05, 0.08, 0.12, 0.17, 0.23, 0.3, 0.4].map(|share| rounded(&corner, share * width));
        // The least change wins, unless a larger one saves clearly more of the road.
        let best =
            candidates.into_iter().fold(corner, |best, next| if loss(&next) < 0.8 * loss(&best) { next } else { best });
        window.iter().zip(best).for_each(|(&near, node)| nodes[near] = node);
        index += span + 1;
    }
}

/// Pulls in the inside edge wherever it still folds.
pub fn trim_folds(stations: &mut [Station], series: Series, step: f64) {
    for (sign, width) in [(1.0, left_width as fn(&mut Station) -> &mut f64), (-1.0, right_width)] {
        let limit = |station: &mut Station| {
            let inward = sign * station.curvature;
            if inward * *width(station) > MOST_FOLD { MOST_FOLD / inward } else { f64::INFINITY }
        };
        let mut limits: Vec<_> = stations.iter_mut().map(limit).collect();
        series.ease(&mut limits, 0.25 * step);
        stations.iter_mut().map(width).zip(limits).for_each(|(width, limit)| *width = width.min(limit));
    }
}

fn left_width(station: &mut Station) -> &mut f64 {
    &mut station.width_left
}

fn right_width(station: &mut Station) -> &mut f64 {
    &mut station.width_right
}

/// How much of the inside width at the middle node would have to be trimmed.
fn excess([before, node, after]: [&Node; 3]) -> f64 {
    let (arriving, leaving) = (between(before.xy, node.xy), between(node.xy, after.xy));
    let (inside, span) = (node.widths[usize::from(cross(arriving, leaving) < 0.0)], distance(before.xy, after.xy));
    let curvature = 2.0 * cross(unit(arriving), unit(leaving)).abs() / span.max(1e-9);
    if curvature * inside > MOST_FOLD { inside - MOST_FOLD / curvature } else { 0.0 }
}

fn loss(nodes: &[Node]) -> f64 {
    let trimmed = |three: &[Node]| {
        let is_cusp = turn_at(three[0].xy, three[1].xy, three[2].xy).abs() > 1.0;
        if is_cusp { three[1].width() } else { excess([&three[0], &three[1], &three[2]]) }
    };
    nodes.windows(3).map(trimmed).fold(0.0, f64::max)
}

/// The corner smoothed over about `length` nodes, with its ends in place and its widths measured afresh.
fn rounded(corner: &[Node], length: f64) -> Vec<Node> {
    let series = Series { len: corner.len(), closed: false };
    let given: Vec<_> = corner.iter().map(|node| node.xy).collect();
    let from_end = |index: usize| index.min(corner.len() - 1 - index) as f64;
    let weight = |index: usize| weight_for(length.min(0.02 + 0.25 * from_end(index)), 2);
    let line = series.smoothed(&given, &(0..corner.len()).map(weight).collect::<Vec<_>>(), 2);
    let nodes = corner.iter().enumerate().map(|(index, node)| {
        let normal = left_of(tangent(&line, index));
        let widths = [0, 1].map(|side| reach_to_edge(corner, &given, index, line[index], normal, side));
        Node { xy: line[index], widths, ..*node }
    });
    nodes.collect()
}

/// How far the corner's edge on one `side` is from `start`, along the leftward `normal` or against it.
fn reach_to_edge(corner: &[Node], line: &[Xy], index: usize, start: Xy, normal: Xy, side: usize) -> f64 {
    let sign = [1.0, -1.0][side];
    let (given, shift) = (corner[index].widths[side], distance(start, line[index]));
    let mut nearest = index;
    (0..4).fold((given - shift).max(0.0), |reach, _| {
        let point = moved(start, normal, sign * reach);
        let gap = |index: usize| distance(line[index], point);
        while let Some(closer) = [nearest.wrapping_sub(1), nearest + 1]
            .into_iter()
            .find(|&next| next < line.len() && gap(next) < gap(nearest))
        {
            nearest = closer;
        }
        let outward = sign * cross(tangent(line, nearest), between(line[nearest], point));
        (reach + corner[nearest].widths[side] - outward).clamp(0.0, given + shift)
    })
}

fn tangent(line: &[Xy], index: usize) -> Xy {
    unit(between(line[index.saturating_sub(1)], line[(index + 1).min(line.len() - 1)]))
}
