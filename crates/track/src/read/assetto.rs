//! Assetto Corsa's `fast_lane.ai`: a racing line, and its distance to each edge.
//!
//! It is little-endian. Four words (version, count and two more) precede five for each point (x, y, z, distance,
//! index). Then come the count again and eighteen words for each point, of which the sixth and seventh are the
//! distances to the left and right edges.

use hairpin_base::{Result, ensure};

use crate::plane::{between, left_of, moved, unit};
use crate::series::{Series, median};
use crate::survey::{Survey, check_count};
use crate::{Points, TrackOptions};

const VERSION: u32 = 7;
const POINT_WORDS: usize = 5;
const DETAIL_WORDS: usize = 18;

/// No text starts with a small number and three zero bytes.
pub fn recognises(bytes: &[u8]) -> bool {
    matches!(bytes, [1..=8, 0, 0, 0, _, _, _, 0, ..])
}

pub fn read(bytes: &[u8], options: &TrackOptions) -> Result<Survey> {
    let words = bytes.as_chunks::<4>().0;
    let (version, count) = (u32::from_le_bytes(words[0]), u32::from_le_bytes(words[1]) as usize);
    ensure!(version == VERSION, "this looks like a fast_lane.ai of version {version}; only {VERSION} can be read");
    check_count(count)?;
    let details = 4 + POINT_WORDS * count + 1;
    let detailed = words.get(details - 1).map_or(0, |&word| u32::from_le_bytes(word) as usize);
    let needed = if detailed == 0 { details - 1 } else { details + DETAIL_WORDS * count };
    ensure!(words.len() >= needed, "the file is cut short: {count} points need {} bytes", 4 * needed);
    ensure!(detailed == 0 || detailed == count, "the file has {count} points, but edges for {detailed}");

    let number = |word: usize| f64::from(f32::from_le_bytes(words[word]));
    let axis = |axis: usize| (0..count).map(move |point| number(4 + POINT_WORDS * point + axis));
    // The game's y is up, so its z points south.
    let xy: Vec<_> = axis(0).zip(axis(2)).map(|(x, z)| [x, -z]).collect();
    let side = |word| (0..detailed).map(|point| number(details + DETAIL_WORDS * point + word)).collect::<Vec<_>>();
    let sides = [side(5), side(6)];
    let mut points = Points { xy, z: Some(axis(1).collect()), width: options.width, ..Points::default() };
    // A line recorded without edges has zeros for them.
    let usual = median(sides[0].iter().zip(&sides[1]).map(|(left, right)| left + right));
    if usual <= 0.0 {
        return Survey::of_points(points);
    }
    let [left, right] = without_spikes(sides, usual);
    (points.width_left, points.width_right) = (Some(left), Some(right));
    let line = Survey::of_points(points)?;
    line.check()?;
    Survey::of_edges(&edges(&line))
}

/// The game finds edges with rays, which slip through gaps and up side roads. Where the road seems far wider than
/// usual, the longer ray is cut back.
fn without_spikes([mut left, mut right]: [Vec<f64>; 2], usual: f64) -> [Vec<f64>; 2] {
    for (left, right) in left.iter_mut().zip(&mut right).filter(|(left, right)| **left + **right > 1.8 * usual) {
        let (shorter, longer) = if left < right { (left, right) } else { (right, left) };
        *shorter = shorter.min(usual);
        *longer = (usual - *shorter).max(*shorter);
    }
    let series = Series { len: left.len(), closed: false };
    [left, right].map(|side| {
        (0..side.len()).map(|index| median((-2..=2).map(|by| side[series.shifted(index, by)])).max(0.0)).collect()
    })
}

/// The line hugs one edge and then the other, so the road's centre has to be found from the edges.
fn edges(line: &Survey) -> Vec<[[f64; 3]; 2]> {
    let series = Series { len: line.nodes.len(), closed: false };
    let pairs = line.nodes.iter().enumerate().map(|(index, node)| {
        let [behind, ahead] = [-2, 2].map(|by| line.nodes[series.shifted(index, by)].xy);
        let normal = left_of(unit(between(behind, ahead)));
        [node.widths[0], -node.widths[1]].map(|offset| moved(node.xy, normal, offset)).map(|[x, y]| [x, y, node.z])
    });
    pairs.collect()
}
