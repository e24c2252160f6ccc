//! Range finders: the distance from the car's centre to the track's edge, over a fan from right to left.

use std::f32::consts::PI;

use hairpin_base::simd::{Lanes, Simd};

use super::{Scene, Sink};
use crate::Course;

type Vector = [f32; 2];

impl<S: Simd> Scene<'_, S> {
    #[inline(always)]
    pub fn rays(&self, sink: &mut Sink, count: usize, range: f64) {
        let (body, place, range) = (&self.me.body, &self.me.place, range as f32);
        for index in 0..count {
            let share = if count == 1 { 0.5 } else { index as f32 / (count - 1) as f32 };
            let (sin, cos) = libm::sincosf((share - 0.5) * PI);
            let mut distances = Lanes::default();
            for lane in 0..self.pack.worlds {
                if (-place.width[1][lane]..=place.width[0][lane]).contains(&place.offset[lane]) {
                    let [east, north] = [body.facing[0][lane], body.facing[1][lane]];
                    let ray = Ray {
                        origin: [body.position[0][lane], body.position[1][lane]],
                        direction: [east * cos - north * sin, east * sin + north * cos],
                    };
                    distances[lane] = ray.cast(&self.courses.lanes[lane], place.s[lane], range) / range;
                }
            }
            sink.push(distances.load(self.simd));
        }
    }
}

struct Ray {
    origin: Vector,
    direction: Vector,
}

impl Ray {
    /// Walks from cell to cell between the stations until the ray leaves by an edge. It never sees the other road
    /// of a crossover, and the ends of a stage are open.
    #[inline(never)]
    fn cast(&self, course: &Course, s: f32, range: f32) -> f32 {
        let (cells, closed) = (course.edges.len() - 1, course.track.is_closed());
        let step = |cell: usize, forward: bool| match (forward, cell) {
            (true, _) if cell + 1 == cells => closed.then_some(0),
            (true, _) => Some(cell + 1),
            (false, 0) => closed.then_some(cells - 1),
            (false, _) => Some(cell - 1),
        };
        let corners = |cell: usize| {
            let ([a, b, c, d], [e, f, g, h]) = (course.edges[cell], course.edges[cell + 1]);
            // Anticlockwise from the near right, as distance along the ray and to its left.
            [[c, d], [g, h], [e, f], [a, b]].map(|corner| self.measure(corner))
        };
        let mut cell = ((s / course.track.step() as f32) as usize).min(cells - 1);
        // Rounding can put the origin just outside its cell, where a sideways ray would miss the cell altogether.
        let [near_right, far_right, far_left, near_left] = corners(cell);
        let outside = |from: Vector, to: Vector| from[0] * to[1] < from[1] * to[0];
        if outside(far_right, far_left) || outside(near_left, near_right) {
            cell = step(cell, outside(far_right, far_left)).unwrap_or(cell);
        }
        for _ in 0..cells {
            let corners = corners(cell);
            // A line leaves a convex cell by the side that runs from its right to its left.
            let Some(side) = (0..4).find(|&side| corners[side][1] <= 0.0 && corners[(side + 1) % 4][1] > 0.0) else {
                return 0.0;
            };
            let (from, to) = (corners[side], corners[(side + 1) % 4]);
            if side % 2 == 0 {
                return (from[0] + (to[0] - from[0]) * from[1] / (from[1] - to[1])).clamp(0.0, range);
            }
            match step(cell, side == 1) {
                Some(next) if from[0].min(to[0]) < range => cell = next,
                _ => break,
            }
        }
        range
    }

    fn measure(&self, point: Vector) -> Vector {
        let ([east, north], [cos, sin]) = ([point[0] - self.origin[0], point[1] - self.origin[1]], self.direction);
        [east * cos + north * sin, north * cos - east * sin]
    }
}
