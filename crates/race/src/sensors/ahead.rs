//! The track ahead, sampled as far as the car would go in some seconds at its present speed.

use hairpin_base::simd::{Simd, Wide};

use super::{Scene, Sink};
use crate::course::Between;

/// A slower car looks as far as it would at this many of its own lengths a second.
const LEAST_SPEED: f32 = 2.0;
/// Metres that read as 1 in a course point.
const POINT_UNIT: f32 = 100.0;
/// The radius that reads as 1 in a curvature sample.
const UNIT_RADIUS: f32 = 25.0;

/// Shares of the reach, closer together near the car, where detail matters.
fn spread(index: usize, count: usize) -> f32 {
    let even = (index + 1) as f32 / count as f32;
    even * even.sqrt()
}

impl<S: Simd> Scene<'_, S> {
    #[inline(always)]
    fn reach(&self, seconds: f64) -> Wide<S> {
        self.own_velocity()[0].max(self.chassis.half_size[0].load(self.simd) * (2.0 * LEAST_SPEED)) * seconds as f32
    }

    #[inline(always)]
    fn ahead(&self, distance: Wide<S>) -> Between<S> {
        self.courses.between(distance + self.me.place.s)
    }

    /// A point in plan, forward and to the left of the car.
    #[inline(always)]
    pub fn seen(&self, east: Wide<S>, north: Wide<S>) -> [Wide<S>; 2] {
        let body = &self.me.body;
        body.to_own_frame(east - body.position[0], north - body.position[1])
    }

    /// The two edges, each over its distance, so that near and far read alike.
    #[inline(always)]
    pub fn road(&self, sink: &mut Sink, count: usize, seconds: f64) {
        let (reach, edges) = (self.reach(seconds), self.courses.tables(|course| &course.edges));
        let mut next = self.ahead(reach * spread(0, count));
        for index in 0..count {
            // Finding the next point while this one is read hides the wait for the tables.
            let at = std::mem::replace(&mut next, self.ahead(reach * spread(index + 1, count)));
            let shrink = 1.0 / (reach * spread(index, count) + self.chassis.half_size[0].load(self.simd) * 2.0);
            let edges = at.four(&edges);
            for [forward, left] in [self.seen(edges[0], edges[1]), self.seen(edges[2], edges[3])] {
                sink.push(forward * shrink);
                sink.push(left * shrink);
            }
        }
    }

    /// The left edge, centre and right edge, at even steps, in three dimensions.
    #[inline(always)]
    pub fn course_points(&self, sink: &mut Sink, count: usize, seconds: f64) {
        let reach = self.reach(seconds);
        let (edges, spine) = (self.courses.tables(|course| &course.edges), self.courses.tables(|course| &course.spine));
        let heights = self.courses.tables(|course| &course.edge_heights);
        for index in 0..count {
            let at = self.ahead(reach * ((index + 1) as f32 / count as f32));
            let (edges, heights, [x, y, z, _]) = (at.four(&edges), at.four(&heights), at.four(&spine));
            for [east, north, up] in [[edges[0], edges[1], heights[0]], [x, y, z], [edges[2], edges[3], heights[1]]] {
                let [forward, left] = self.seen(east, north);
                for part in [forward, left, up - self.me.body.position[2]] {
                    sink.push(part * (1.0 / POINT_UNIT));
                }
            }
        }
    }

    /// The mean curvature of each stretch, so that no corner falls between samples. Its square root is one over
    /// the corner's speed, which tells fast corners apart as well as slow ones.
    #[inline(always)]
    pub fn curvature(&self, sink: &mut Sink, count: usize, seconds: f64) {
        let (reach, headings) = (self.reach(seconds), self.courses.tables(|course| &course.headings));
        let (per_reach, turning) = (UNIT_RADIUS / reach, self.courses.extent.turning);
        let (here, mut next) = (self.ahead(reach * 0.0), self.ahead(reach * spread(0, count)));
        let (mut last_share, mut last_heading) = (0.0, here.one(&headings) + here.laps * turning);
        for index in 0..count {
            let at = std::mem::replace(&mut next, self.ahead(reach * spread(index + 1, count)));
            let (share, heading) = (spread(index, count), at.one(&headings) + at.laps * turning);
            let curvature = (heading - last_heading) * (per_reach * (1.0 / (share - last_share)));
            sink.push(curvature.abs().sqrt().copysign(curvature));
            (last_share, last_heading) = (share, heading);
        }
    }
}
