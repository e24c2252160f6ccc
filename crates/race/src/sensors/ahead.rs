//! The track ahead, sampled as far as the car would go in some seconds at its present speed.

use hairpin_base::simd::{Simd, Wide};

use super::{OBSERVATION_BOUND, Scene, Sink};
use crate::course::Between;

/// A slower car looks as far as it would at this many of its own lengths a second.
const LEAST_SPEED: f32 = 2.0;
/// Metres that read as 1 in a course point.
const POINT_UNIT: f32 = 100.0;
/// The radius that reads as 1 in a curvature sample.
const UNIT_RADIUS: f32 = 25.0;

impl<S: Simd> Scene<'_, S> {
    #[inline(always)]
    pub fn reach(&self, seconds: f64) -> Wide<S> {
        self.own_velocity()[0].max(self.chassis.half_size[0].load(self.simd) * (2.0 * LEAST_SPEED)) * seconds as f32
    }

    #[inline(always)]
    pub fn ahead(&self, distance: Wide<S>) -> Between<S> {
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
    pub fn road(&self, sink: &mut Sink, shares: &[f32], seconds: f64) {
        let (reach, edges) = (self.reach(seconds), self.courses.tables(|course| &course.edges));
        let mut next = self.ahead(reach * shares[1]);
        for shares in shares[1..].windows(2) {
            // Finding the next point while this one is read hides the wait for the tables.
            let at = std::mem::replace(&mut next, self.ahead(reach * shares[1]));
            let shrink = 1.0 / (reach * shares[0] + self.chassis.half_size[0].load(self.simd) * 2.0);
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
    pub fn curvature(&self, sink: &mut Sink, shares: &[f32], seconds: f64) {
        let (reach, headings) = (self.reach(seconds), self.courses.tables(|course| &course.headings));
        // Each pass is short and its samples are independent, so the processor overlaps them.
        let (columns, here) = (sink.take(shares.len() - 2), self.ahead(reach * 0.0));
        for (column, &share) in columns.iter_mut().zip(&shares[1..]) {
            let at = self.ahead(reach * share);
            *column = (at.one(&headings) + at.laps * self.courses.extent.turning).store();
        }
        let (per_reach, mut last) =
            (UNIT_RADIUS / reach, here.one(&headings) + here.laps * self.courses.extent.turning);
        for (column, stretch) in columns.iter_mut().zip(shares.windows(2)) {
            let heading = column.load(self.simd);
            let curvature = (heading - std::mem::replace(&mut last, heading)) * per_reach / (stretch[1] - stretch[0]);
            *column = curvature.abs().sqrt().min(OBSERVATION_BOUND).copysign(curvature).store();
        }
    }
}

/// Shares of the reach for `count` samples, with one more at each end. They lie closer together near the car, where
/// detail matters.
pub fn spread(count: usize) -> Vec<f32> {
    (0..count + 2).map(|index| index as f32 / count as f32).map(|even| even * even.sqrt()).collect()
}
