//! Rectangles at any angle.

use serde::{Deserialize, Serialize};

use super::Footprint;
use crate::plane::{Point, Vector};

/// A rectangle, ready for geometry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Slab {
    pub centre: Point,
    /// The unit direction of its length.
    pub along: Point,
    /// Half its length and width.
    pub half: Point,
}

impl Slab {
    #[inline]
    pub(crate) fn of(footprint: &Footprint) -> Self {
        let along = [libm::cosf(footprint.heading), libm::sinf(footprint.heading)];
        Self { centre: footprint.centre, along, half: [footprint.length, footprint.width].times(0.5) }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { half: self.half.map(|half| (half + margin).max(0.0)), ..self }
    }

    /// A point as metres along it and to the left, from its centre.
    #[inline]
    pub fn local(&self, point: Point) -> Point {
        let offset = point.minus(self.centre);
        [self.along.dot(offset), self.along.cross(offset)]
    }

    #[inline]
    pub fn world(&self, [ahead, left]: Point) -> Point {
        self.centre.plus(self.along.times(ahead)).plus(self.along.left().times(left))
    }

    #[inline]
    pub fn nearest(&self, point: Point) -> Point {
        let local = self.local(point);
        let inside = [0, 1].map(|axis| local[axis].clamp(-self.half[axis], self.half[axis]));
        if inside == local { point } else { self.world(inside) }
    }

    /// The shares of the way along a segment at which it goes in and comes out, if it does.
    #[inline]
    pub fn crossing(&self, from: Point, to: Point) -> Option<[f32; 2]> {
        let (from, to, mut shares) = (self.local(from), self.local(to), [0.0f32, 1.0]);
        for axis in 0..2 {
            let [near, far] = [-1.0, 1.0].map(|side| (side * self.half[axis] - from[axis]) / (to[axis] - from[axis]));
            shares = [shares[0].max(near.min(far)), shares[1].min(near.max(far))];
        }
        (shares[0] <= shares[1]).then_some(shares)
    }

    /// Whether it overlaps a square along the axes: that is, whether no side of either parts them.
    #[inline]
    pub(crate) fn meets(&self, centre: Point, half_side: f32) -> bool {
        let ([cos, sin], offset, local) = (self.along.map(f32::abs), centre.minus(self.centre), self.local(centre));
        let extent = [self.half.dot([cos, sin]), self.half.dot([sin, cos])];
        (0..2).all(|axis| {
            offset[axis].abs() < extent[axis] + half_side
                && local[axis].abs() < self.half[axis] + half_side * (cos + sin)
        })
    }
}
