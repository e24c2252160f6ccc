//! Heights that a car can drive over. Tyre load follows vertical curvature, so noise in z would throw it in the air.

use super::chords;
use crate::plane::blend;
use crate::series::{Series, largest, median, weight_for};
use crate::survey::{Node, Origin};

/// The sharpest crest or dip, as a radius in metres, that is believed of a terrain model or a GPS.
const ROUGH_RADIUS: f64 = 550.0;
/// The same, for a survey.
const SURVEYED_RADIUS: f64 = 40.0;

/// Fills in missing heights from those on either side.
pub fn fill_gaps(nodes: &mut [Node], origin: Origin) {
    // Loggers and map services write 0 for a height that they lack. At the seaside it may be true, and does no harm.
    let is_inland = median(nodes.iter().map(|node| node.z.abs()).filter(|&z| z > 0.0)) > 15.0;
    let is_known = |z: f64| !(z.is_nan() || origin == Origin::Globe && (z == 0.0 && is_inland || z.abs() > 9000.0));
    let known: Vec<_> = (0..nodes.len()).filter(|&index| is_known(nodes[index].z)).collect();
    let (Some(&first), Some(&last)) = (known.first(), known.last()) else {
        return nodes.iter_mut().for_each(|node| node.z = 0.0);
    };
    for index in (0..first).chain(last..nodes.len()) {
        nodes[index].z = nodes[index.clamp(first, last)].z;
    }
    for pair in known.windows(2).filter(|pair| pair[1] > pair[0] + 1) {
        let gap = &mut nodes[pair[0]..=pair[1]];
        let (chords, from, to) = (chords(gap, false), gap[0].z, gap[gap.len() - 1].z);
        let (length, mut covered) = (chords.iter().sum::<f64>().max(1e-9), 0.0);
        for (node, chord) in gap[1..].iter_mut().zip(chords) {
            covered += chord;
            node.z = blend(from, to, covered / length);
        }
    }
}

/// Smooths the heights of evenly spaced nodes: lightly if they are surveyed, and into a plausible road if not.
pub fn smooth(nodes: &mut [Node], closed: bool, is_rough: bool, scale: f64) {
    let series = Series { len: nodes.len(), closed };
    if nodes.iter().all(|node| (node.z - nodes[0].z).abs() < 1e-9) {
        return;
    }
    // Measured in steps both ways, a model's hills are like a full-size track's.
    let given: Vec<_> = nodes.iter().map(|node| node.z / scale).collect();
    let light = series.smoothed_values(&given, &vec![weight_for(5.0, 2); given.len()], 2);
    let variance = given.iter().zip(&light).map(|(a, b)| (a - b) * (a - b)).sum::<f64>() / given.len() as f64;
    let heights = if is_rough || variance.sqrt() > 0.05 {
        drivable(&given, &trust(&given, series), series, 20.0, ROUGH_RADIUS)
    } else {
        drivable(&given, &vec![1.0; given.len()], series, 5.0, SURVEYED_RADIUS)
    };
    nodes.iter_mut().zip(heights).for_each(|(node, z)| node.z = z * scale);
}

/// Weights near 1 for heights that agree with the lie of the land, and near 0 for spikes (Cauchy's loss).
fn trust(given: &[f64], series: Series) -> Vec<f64> {
    (0..6).fold(vec![1.0; given.len()], |trust, _| {
        let weights: Vec<_> = trust.iter().map(|trust| trust * weight_for(40.0, 2)).collect();
        let land = series.smoothed_values(given, &weights, 2);
        let misses: Vec<_> = given.iter().zip(land).map(|(given, land)| (given - land).abs()).collect();
        let usual = (3.0 * median(misses.iter().copied())).max(1.5);
        misses.iter().map(|miss| (1.0 / (1.0 + (miss / usual) * (miss / usual))).max(1e-3)).collect()
    })
}

/// Smooths over longer and longer lengths, until no crest or dip is sharper than `radius`.
fn drivable(given: &[f64], trust: &[f64], series: Series, mut length: f64, radius: f64) -> Vec<f64> {
    loop {
        let weights: Vec<_> = trust.iter().map(|trust| trust * weight_for(length, 2)).collect();
        let heights = series.smoothed_values(given, &weights, 2);
        let inner = usize::from(!series.closed)..series.len - usize::from(!series.closed);
        let bend =
            |index| heights[series.shifted(index, -1)] - 2.0 * heights[index] + heights[series.shifted(index, 1)];
        if largest(inner.map(|index| bend(index).abs())) * radius <= 1.0 || length > 300.0 {
            return heights;
        }
        length *= 1.2;
    }
}
