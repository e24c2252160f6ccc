//! Laying a path on a circuit, whatever axes each was measured in.
//!
//! Both are cut into points evenly spaced. For every way of pairing those round the loop, the best turn and shift have a
//! closed form in complex numbers. The best of all is then refined against the spine itself, with a scale.

use nalgebra::{Complex, Matrix4, Vector4};

use super::{Circuit, Outline, Xy};
use crate::cells::{mean, quantile, square};

type Point = Complex<f64>;

const POINTS: usize = 160;
/// How far the lengths may differ, and the paired points before refining: as shares of the length.
const LENGTH_ERROR: f64 = 0.12;
const SHAPE_ERROR: f64 = 0.03;
/// A fit must be this many times better to be worth another start line, a mirror, or leaving the path's own axes.
const RELUCTANCE: f64 = 1.5;
/// The share of a path that must lie on the circuit.
const MATCH: f64 = 0.7;
/// A path is taken to be in the circuit's own axes if this share of it lies between the edges as it is, or if the
/// correction would be under this share of the circuit's tolerance.
const INSIDE: f64 = 0.9;
const TRIFLE: f64 = 0.15;

/// The map from a path's axes to a circuit's.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    turn: Point,
    shift: Point,
    is_mirrored: bool,
    /// Roughly the `s` at which the path begins.
    pub start: f64,
}

impl Placement {
    /// For a path in the circuit's own axes.
    pub fn as_it_is(start: f64) -> Self {
        Self { turn: Point::new(1.0, 0.0), shift: Point::default(), is_mirrored: false, start }
    }

    pub fn is_identity(&self) -> bool {
        self.turn == Point::new(1.0, 0.0) && self.shift == Point::default() && !self.is_mirrored
    }

    /// -1 if it swaps left and right, or else 1.
    pub fn side(&self) -> f64 {
        if self.is_mirrored { -1.0 } else { 1.0 }
    }

    pub fn apply(&self, [x, y]: Xy) -> Xy {
        let moved = self.turn * Point::new(x, if self.is_mirrored { -y } else { y }) + self.shift;
        [moved.re, moved.im]
    }

    /// The share of a path that it lays on a circuit.
    pub fn overlap(&self, outline: &Outline, circuit: &Circuit) -> f64 {
        let is_on = |xy: Xy| {
            let (xy, track) = (self.apply(xy), &circuit.track);
            let foot = track.at(track.project(xy).0);
            super::outline::distance(xy, [foot.x, foot.y]) < circuit.tolerance()
        };
        mean(outline.evenly(POINTS).into_iter().map(|xy| f64::from(is_on(xy))))
    }

    /// Gauss-Newton steps on the points' offsets from the spine, in which a cut or a spin counts for little.
    fn refined(mut self, path: &[Xy], circuit: &Circuit) -> Self {
        let (track, size) = (&circuit.track, 0.1 * circuit.track.length());
        for _ in 0..12 {
            let moved: Vec<_> = path.iter().map(|&xy| self.apply(xy)).collect();
            let places: Vec<_> = moved.iter().map(|&xy| track.project(xy)).collect();
            let centre = moved.iter().map(|&[x, y]| Point::new(x, y)).sum::<Point>() / moved.len() as f64;
            let typical = 2.0 * quantile(places.iter().map(|place| place.1.abs()), 0.5) + 0.02 * circuit.tolerance();
            // A straight stage says nothing about a shift along it, so every step is held back a little.
            let (mut normal, mut pull) =
                (Matrix4::from_diagonal(&Vector4::new(0.05, 0.05, 0.05, 2.0)), Vector4::zeros());
            for (&[x, y], &(s, offset)) in moved.iter().zip(&places) {
                let ((sine, cosine), arm) = (libm::sincos(track.at(s).heading), (Point::new(x, y) - centre) / size);
                let slope =
                    Vector4::new(-sine, cosine, cosine * arm.re + sine * arm.im, cosine * arm.im - sine * arm.re);
                let weight = 1.0 / (1.0 + square(offset / typical));
                normal += slope * slope.transpose() * weight;
                pull -= slope * (weight * offset);
            }
            let Some(step) = normal.cholesky().map(|factors| factors.solve(&pull)) else { break };
            let turn = Point::new(1.0 + step[3] / size, step[2] / size);
            (self.turn, self.shift) =
                (turn * self.turn, turn * (self.shift - centre) + centre + Point::new(step[0], step[1]));
            if step.norm() < 0.002 * circuit.tolerance() {
                break;
            }
        }
        self
    }
}

/// Where a path lies on a circuit, if it is a lap of it. One that `may_be_exact` is left alone if it nearly fits.
pub fn place(outline: &Outline, circuit: &Circuit, may_be_exact: bool) -> Option<Placement> {
    let (track, length) = (&circuit.track, circuit.track.length());
    if outline.closed != track.is_closed() || (outline.length() / length - 1.0).abs() > LENGTH_ERROR {
        return None;
    }
    let (path, step) = (outline.evenly(POINTS), length / (POINTS - usize::from(!outline.closed)) as f64);
    let spine: Vec<_> =
        (0..POINTS).map(|index| track.at(index as f64 * step)).map(|at| Point::new(at.x, at.y)).collect();
    let (error, rough) = roughly(&path, &spine, outline.closed, step);
    if error > SHAPE_ERROR * length {
        return None;
    }
    let is_inside = |&xy: &Xy| {
        let (s, offset) = track.project(xy);
        f64::from((-track.at(s).width_right..=track.at(s).width_left).contains(&offset))
    };
    if may_be_exact && rough.is_identity() && mean(path.iter().map(is_inside)) > INSIDE {
        return Some(rough);
    }
    let refined = rough.refined(&path, circuit);
    let moved = mean(path.iter().map(|&xy| super::outline::distance(xy, refined.apply(xy))));
    let placement =
        if may_be_exact && rough.is_identity() && moved < TRIFLE * circuit.tolerance() { rough } else { refined };
    let is_to_scale = (placement.turn.norm_sqr() - 1.0).abs() < LENGTH_ERROR;
    (is_to_scale && placement.overlap(outline, circuit) >= MATCH).then_some(placement)
}

/// The best placement for any pairing of the points, and the root mean square of the distances that it leaves.
fn roughly(path: &[Xy], spine: &[Point], closed: bool, step: f64) -> (f64, Placement) {
    let centre = |points: &[Point]| points.iter().sum::<Point>() / POINTS as f64;
    let spread = |points: &[Point]| mean(points.iter().map(Point::norm_sqr));
    let home = centre(spine);
    let spine: Vec<_> = spine.iter().map(|point| point - home).collect();
    let mut best = (f64::INFINITY, f64::INFINITY, Placement::as_it_is(0.0));
    for is_mirrored in [false, true] {
        let path: Vec<_> = path.iter().map(|&[x, y]| Point::new(x, if is_mirrored { -y } else { y })).collect();
        let middle = centre(&path);
        let path: Vec<_> = path.iter().map(|point| point - middle).collect();
        let spreads = spread(&path) + spread(&spine);
        for first in 0..if closed { POINTS } else { 1 } {
            let pairs = path.iter().zip(spine.iter().cycle().skip(first));
            let product = pairs.map(|(ours, theirs)| ours.conj() * theirs).sum::<Point>() / POINTS as f64;
            let (start, size) = (first as f64 * step, product.norm_sqr().sqrt().max(1e-12));
            let mut consider = |squared: f64, reluctance: f64, placement| {
                let error = squared.max(0.0).sqrt();
                if (error + 0.5 * step) * reluctance < best.0 {
                    best = ((error + 0.5 * step) * reluctance, error, placement);
                }
            };
            let (turn, moves) = (product / size, u8::from(is_mirrored) + u8::from(first.min(POINTS - first) > 2));
            let placement = Placement { turn, shift: home - turn * middle, is_mirrored, start };
            consider(spreads - 2.0 * size, RELUCTANCE + 0.5 * f64::from(moves), placement);
            if !is_mirrored {
                consider(spreads - 2.0 * product.re + (home - middle).norm_sqr(), 1.0, Placement::as_it_is(start));
            }
        }
    }
    (best.1, best.2)
}
