//! Building a circuit from laps alone.

use hairpin_base::{Result, ensure};
use hairpin_track::{Series, median, weight_for};

use super::outline::between;
use super::{Circuit, Outline, Placement, Point, SPACING, Xy};
use crate::cells::{interpolate, mean, quantile};

/// Seconds of driving over which a path is smoothed, and heights.
const SMOOTHING: f64 = 0.16;
const HEIGHT_SMOOTHING: f64 = 0.6;
/// A link this many times the usual is a dropout, which the smoothing bridges.
const DROPOUT: f64 = 5.0;
/// A track is taken to be this many cars wide, and a driver to keep this many from its edges.
const WIDTH: f64 = 6.0;
const MARGIN: f64 = 0.4;

/// The circuit through the middle of a `seed` lap and any `others`, which are placed in its axes, for a car of a `width`.
pub fn survey(name: &str, seed: &Outline, others: &[(&Outline, Placement)], width: f64) -> Result<Circuit> {
    ensure!(seed.along.len() >= 10 && seed.length() > 20.0 * width, "it covers only {:.0} m", seed.length());
    let count = ((seed.length() / (0.5 * width)) as usize).clamp(100, 40_000);
    let (series, step) = (Series { len: count, closed: seed.closed }, seed.length() / count as f64);
    let speeds: Vec<_> = seed.marks(count).map(|along| seed.value(3, along)).collect();
    let usual = median(speeds.iter().copied()).max(1.0);
    let speeds: Vec<_> = speeds.into_iter().map(|speed| speed.clamp(0.4 * usual, 3.0 * usual)).collect();
    let weights: Vec<_> = speeds.iter().map(|speed| weight_for((SMOOTHING * speed / step).max(1.0), 3)).collect();
    let mut spine = series.smoothed(&seed.evenly(count), &bridging(seed, &weights), 3);

    let offsets: Vec<_> =
        others.iter().map(|(outline, placement)| offsets(&spine, series, outline, placement, step)).collect();
    let across =
        |share| (0..count).map(|index| quantile(offsets.iter().map(|lap| lap[index]), share)).collect::<Vec<_>>();
    let (middle, lefts) = (across(0.5), lefts(&spine, series));
    for ((point, left), offset) in spine.iter_mut().zip(lefts).zip(&middle) {
        *point = [point[0] + offset * left[0], point[1] + offset * left[1]];
    }
    if !others.is_empty() {
        spine = series.smoothed(&spine, &weights, 3);
    }

    let second = (usual / step).ceil() as usize;
    let heights: Vec<_> = seed.marks(count).map(|along| seed.value(2, along)).collect();
    let heights = series.blurred(&heights, (HEIGHT_SMOOTHING * second as f64) as usize);
    let used = [0.8, 0.2].map(|share| series.blurred(&crate::cells::difference(&across(share), &middle), second));
    let points = sides(&spine, series, &speeds, second).into_iter().enumerate().map(|(index, side)| {
        let room = |way: f64, used: f64| {
            MARGIN * width + (0.5 * (WIDTH - 2.0 * MARGIN) * width * (1.0 - way * side)).max(used.min(WIDTH * width))
        };
        [spine[index][0], spine[index][1], heights[index], room(1.0, used[0][index]), room(-1.0, -used[1][index]), 0.0]
    });
    Circuit::thinned(name, points.collect::<Vec<Point>>(), SPACING as usize, seed.closed, false)
}

/// The weights, with next to none where a point lies on a long link.
fn bridging(seed: &Outline, weights: &[f64]) -> Vec<f64> {
    let longest = DROPOUT * quantile(seed.along.windows(2).map(|pair| pair[1] - pair[0]), 0.8);
    let weight = |(along, weight): (f64, &f64)| {
        let next = seed.along.partition_point(|&other| other < along).clamp(1, seed.along.len() - 1);
        if seed.along[next] - seed.along[next - 1] > longest { (1e-3 * weight).max(1e-9) } else { *weight }
    };
    seed.marks(weights.len()).zip(weights).map(weight).collect()
}

/// The unit vector to the left at each point.
fn lefts(spine: &[Xy], series: Series) -> Vec<Xy> {
    let left = |index| {
        let [x, y] = between(spine[series.shifted(index, -1)], spine[series.shifted(index, 1)]);
        [-y, x].map(|part| part / (x * x + y * y).sqrt().max(1e-9))
    };
    (0..spine.len()).map(left).collect()
}

/// How far to the left of each of a spine's points another lap passes.
fn offsets(spine: &[Xy], series: Series, outline: &Outline, placement: &Placement, step: f64) -> Vec<f64> {
    let (lefts, first) = (lefts(spine, series), (placement.start / step) as isize);
    let (mut at, mut alongs, mut offsets) = (first, Vec::new(), Vec::new());
    for xy in outline.evenly(spine.len()).into_iter().map(|xy| placement.apply(xy)) {
        let gap = |at: isize| super::outline::distance(spine[series.shifted(0, at)], xy);
        // Where it begins is known only roughly.
        let reach = if alongs.is_empty() { spine.len() as isize / 40 } else { 4 };
        let near = (at - reach..=at + reach).filter(|at| series.closed || (0..spine.len() as isize).contains(at));
        at = near.min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(at);
        let (away, left) = (between(spine[series.shifted(0, at)], xy), lefts[series.shifted(0, at)]);
        let along = at as f64 + (away[0] * left[1] - away[1] * left[0]) / step;
        alongs.push(alongs.last().map_or(along, |&last: &f64| last.max(along)));
        offsets.push(away[0] * left[0] + away[1] * left[1]);
    }
    let lapped =
        |index: f64| if series.closed { alongs[0] + (index - alongs[0]).rem_euclid(series.len as f64) } else { index };
    (0..spine.len()).map(|index| interpolate(&alongs, &offsets, lapped(index as f64))).collect()
}

/// Where across the track a racer is likely to be, from -1 at the right to 1 at the left: inside where the corner is
/// harder than it is nearby, and outside on the way in and out.
fn sides(spine: &[Xy], series: Series, speeds: &[f64], second: usize) -> Vec<f64> {
    let lefts = lefts(spine, series);
    let force = |index: usize| {
        let (from, to) = (lefts[series.shifted(index, -1)], lefts[series.shifted(index, 1)]);
        (from[0] * to[1] - from[1] * to[0]) * speeds[index] * speeds[index]
    };
    let forces: Vec<_> = (0..spine.len()).map(force).collect();
    let hard = quantile(forces.iter().map(|force| force.abs()), 0.9).max(mean(speeds.iter().copied()) * 1e-3);
    let [near, far] = [second / 2, 2 * second].map(|radius| series.blurred(&forces, radius.min(spine.len() / 4)));
    let sides: Vec<_> =
        near.iter().zip(far).map(|(near, far)| ((7.0 * near - 6.5 * far) / hard).clamp(-1.0, 1.0)).collect();
    series.blurred(&sides, second / 6)
}
