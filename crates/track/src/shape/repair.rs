//! Corners tighter than their inside width.
//!
//! There the normals cross within the road, so a place has two values of `s` and the inside edge runs backwards.
//! First the centre line is moved to a wider radius between the same edges. If that is not enough, as in a U-turn
//! round a point, the inside edge gives way.

use crate::plane::{Xy, between, cross, distance, dot, left_of, moved, unit};
use crate::series::{Series, largest, weight_for};
use crate::station::Station;
use crate::survey::Node;

/// The most that curvature × inside width may be. At 1 the inside edge shrinks to a point.
const MOST_FOLD: f64 = 0.9;
/// Nodes enough for hundreds of hairpins. Beyond them, a scribble's folds are only trimmed, or refused.
const MOST_REWORKED: usize = 50_000;

/// Moves the centre line of evenly spaced nodes through each folded corner, keeping the edges where they are.
/// Says whether any node has moved.
pub fn ease_folds(nodes: &mut [Node], closed: bool, step: f64) -> bool {
    let series = Series { len: nodes.len(), closed };
    let excess_at = |nodes: &[Node], index: usize| excess([-1, 0, 1].map(|by| &nodes[series.shifted(index, by)]));
    let (mut index, mut reworked, mut has_moved) = (0, 0, false);
    while index < nodes.len() && reworked < MOST_REWORKED {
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
        reworked += window.len();

        let corner: Vec<_> = window.iter().map(|&near| nodes[near]).collect();
        let candidates = [0.5, 0.7, 0.85, 1.0, 1.15, 1.25, 1.4, 1.7].map(|radius| rounded(&corner, radius));
        // The least change wins, unless a larger one saves clearly more of the road.
        let mut best = corner.clone();
        for candidate in candidates.into_iter().filter(|candidate| is_fair(candidate, &corner)) {
            if loss(&candidate, step) < 0.8 * loss(&best, step) {
                (best, has_moved) = (candidate, true);
            }
        }
        window.iter().zip(best).for_each(|(&near, node)| nodes[near] = node);
        index += span + 1;
    }
    has_moved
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

/// The curvature of the circle through three nodes. The straight line back over itself counts as the tightest.
fn curvature([before, node, after]: [&Node; 3]) -> f64 {
    let (arriving, leaving) = (between(before.xy, node.xy), between(node.xy, after.xy));
    let (sine, is_forward) = (cross(unit(arriving), unit(leaving)), dot(arriving, leaving) > 0.0);
    2.0 * if is_forward { sine } else { sine.signum() } / distance(before.xy, after.xy).max(1e-9)
}

/// How much of the inside width at the middle node would have to be trimmed.
fn excess(three: [&Node; 3]) -> f64 {
    let curvature = curvature(three);
    (three[1].widths[usize::from(curvature < 0.0)] - MOST_FOLD / curvature.abs()).max(0.0)
}

fn worst(nodes: &[Node], measure: impl Fn([&Node; 3]) -> f64) -> f64 {
    largest(nodes.windows(3).map(|three| measure([&three[0], &three[1], &three[2]])))
}

/// The most road that would be trimmed at any node. A turn too sharp for stations to follow counts for far more.
fn loss(nodes: &[Node], step: f64) -> f64 {
    worst(nodes, |three| excess(three) + 100.0 * step * (curvature(three).abs() * step - 0.4).max(0.0))
}

/// A line that hugs the inside edge, or turns on the spot, loses little road but is no centre line.
fn is_fair(candidate: &[Node], corner: &[Node]) -> bool {
    let sharpest = |nodes: &[Node]| worst(nodes, |three| curvature(three).abs());
    let keeps_room = |(new, old): (&Node, &Node)| (0..2).all(|side| new.widths[side] >= 0.35 * old.widths[side]);
    sharpest(candidate) < 1.15 * sharpest(corner) && candidate.iter().zip(corner).all(keeps_room)
}

/// The corner with no radius under `radius` times its inside width, its ends in place and its widths measured afresh.
fn rounded(corner: &[Node], radius: f64) -> Vec<Node> {
    let given: Vec<_> = corner.iter().map(|node| node.xy).collect();
    let mut line = given.clone();
    for _ in 0..200 {
        // A node that turns too tightly slips towards the middle of its neighbours, which passes the turn on to them.
        let mut is_settled = true;
        for index in 1..line.len().saturating_sub(1) {
            let [before, here, after] = [line[index - 1], line[index], line[index + 1]];
            let chord = between(before, after);
            let (middle, normal) = (moved(before, chord, 0.5), left_of(unit(chord)));
            let sag = dot(normal, between(middle, here));
            let most = dot(chord, chord) / (8.0 * radius * corner[index].widths[usize::from(sag > 0.0)]);
            if sag.abs() > 1.01 * most {
                (line[index], is_settled) = (moved(middle, normal, most.copysign(sag)), false);
            }
        }
        if is_settled {
            break;
        }
    }
    // Ease each straight into its arc.
    let from_end = |index: usize| index.min(line.len() - 1 - index) as f64;
    let weights: Vec<_> = (0..line.len()).map(|index| weight_for((0.02 + 0.1 * from_end(index)).min(0.8), 2)).collect();
    let line = Series { len: line.len(), closed: false }.smoothed(&line, &weights, 2);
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
