//! Vectors in plan.

use std::f64::consts::TAU;

/// A point or a vector: east, then north.
pub type Xy = [f64; 2];

/// The vector that leads from one point to another.
pub fn between(from: Xy, to: Xy) -> Xy {
    [to[0] - from[0], to[1] - from[1]]
}

/// The point `times` lengths of `vector` on from `point`.
pub fn moved(point: Xy, vector: Xy, times: f64) -> Xy {
    [point[0] + times * vector[0], point[1] + times * vector[1]]
}

pub fn dot(a: Xy, b: Xy) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// Positive where `b` points to the left of `a`.
pub fn cross(a: Xy, b: Xy) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

pub fn norm(vector: Xy) -> f64 {
    dot(vector, vector).sqrt()
}

pub fn distance(a: Xy, b: Xy) -> f64 {
    norm(between(a, b))
}

/// The vector scaled to length 1; zero stays zero.
pub fn unit(vector: Xy) -> Xy {
    moved([0.0; 2], vector, 1.0 / norm(vector).max(1e-150))
}

/// The vector turned a quarter turn anticlockwise.
pub fn left_of(vector: Xy) -> Xy {
    [-vector[1], vector[0]]
}

/// The unit vector with this heading.
pub fn direction(heading: f64) -> Xy {
    let (sine, cosine) = libm::sincos(heading);
    [cosine, sine]
}

/// The angle through which a path turns at `here`, positive to the left; 0 if a neighbour is in the same place.
pub fn turn_at(before: Xy, here: Xy, after: Xy) -> f64 {
    let (from, to) = (between(before, here), between(here, after));
    // Adding zero clears a negative zero, whose angle is half a turn.
    libm::atan2(cross(from, to), dot(from, to) + 0.0)
}

/// The same angle, within half a turn of zero.
pub fn wrapped(angle: f64) -> f64 {
    angle - TAU * (angle / TAU).round()
}

/// The value a `share` of the way from one to another.
pub fn blend(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}
