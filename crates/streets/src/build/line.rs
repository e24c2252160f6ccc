//! A street's centre line: from corners to a curve that its lanes can follow.

use crate::path::Path;
use crate::plane::{Point, Vector, blend, distances, even_places, flat, resampled};
use crate::sketch::Way;

/// The greatest distance between the points of a chain.
pub const SPACING: f32 = 4.0;
/// How far a rounded corner may stray from its node, unless it would then be too tight.
const STRAY: f32 = 1.5;

/// The radius of the centre line at which long vehicles in neighbouring lanes still clear each other.
fn least_radius(way: &Way) -> f32 {
    way.half_width() + if way.lanes[0] + way.lanes[1] > 1 { 8.0 } else { 5.0 }
}

/// Evenly spaced points along a line whose corners are rounded by parabolas, each with the layer of its segment.
pub fn rounded(corners: &[Point], layers: &[i8], way: &Way) -> Vec<[f32; 3]> {
    let mut points = vec![(corners[0], layers[0])];
    for (index, three) in corners.windows(3).enumerate() {
        let [before, after] = [three[0], three[2]].map(|other| other.minus(three[1]));
        let half_turn = before.times(-1.0).angle_to(after).abs().clamp(1e-3, 3.0) / 2.0;
        let wish = (2.0 * STRAY / libm::sinf(half_turn)).max(1.5 * least_radius(way) * libm::tanf(half_turn));
        let reach = wish.min(before.norm().min(after.norm()) / 2.0);
        let [from, to] = [before, after].map(|leg| three[1].plus(leg.unit().times(reach)));
        let count = 2 * (reach / 2.0).ceil().max(1.0) as usize;
        points.extend((0..=count).map(|step| {
            let share = step as f32 / count as f32;
            let point = from.towards(three[1], share).towards(three[1].towards(to, share), share);
            (point, layers[index + usize::from(2 * step >= count)])
        }));
    }
    points.push((corners[corners.len() - 1], 0));
    let along = distances(points.iter().map(|point| point.0));
    let place = |(index, share): (usize, f32)| {
        let [x, y] = points[index].0.towards(points[index + 1].0, share);
        [x, y, f32::from(points[index].1)]
    };
    even_places(&along, SPACING).map(place).collect()
}

/// The path through a chain's points, eased wherever it is too tight.
pub fn centre_line(points: &[[f32; 3]], way: &Way) -> Path {
    let (mut points, radius) = (points.to_vec(), least_radius(way));
    for pass in 1..400 {
        let is_tight = |&index: &usize| {
            let [before, after] = [index, index + 1].map(|end| flat(points[end]).minus(flat(points[end - 1])));
            before.unit().distance(after.unit()) * radius > before.norm().midpoint(after.norm())
        };
        let tight: Vec<usize> = (1..points.len() - 1).filter(is_tight).collect();
        if tight.is_empty() {
            break;
        }
        for index in tight {
            ease(&mut points, index);
        }
        if pass % 8 == 0 {
            points = resampled(&points, SPACING);
        }
    }
    Path::sampled(&corners_cut(&corners_cut(&points)), 1.0, None)
}

/// Moves a point halfway to the middle of its neighbours.
pub fn ease(points: &mut [[f32; 3]], index: usize) {
    points[index] = blend(points[index], blend(points[index - 1], points[index + 1], 0.5), 0.5);
}

/// One round of Chaikin's subdivision, which keeps the ends.
fn corners_cut(points: &[[f32; 3]]) -> Vec<[f32; 3]> {
    let cuts = points.windows(2).flat_map(|pair| [0.25, 0.75].map(|share| blend(pair[0], pair[1], share)));
    [points[0]].into_iter().chain(cuts).chain([points[points.len() - 1]]).collect()
}
