//! The track ahead, sampled as far as the car would go in some seconds at its present speed.

use hairpin_base::simd::{Simd, Wide};

use super::{Scene, Sink};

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

    /// A point in plan, forward and to the left of the car.
    #[inline(always)]
    pub fn seen(&self, east: Wide<S>, north: Wide<S>) -> [Wide<S>; 2] {
        let body = &self.me.body;
        body.to_own_frame(east - body.position[0], north - body.position[1])
    }

    /// The two edges, each over its distance, so that near and far read alike.
    #[inline(always)]
    pub fn road(&self, sink: &mut Sink, count: usize, seconds: f64) {
        let reach = self.reach(seconds);
        for index in 0..count {
            let distance = reach * spread(index, count);
            let edges = self.courses.read(&self.courses.between(distance + self.me.place.s), |course| &course.edges);
            let shrink = 1.0 / (distance + self.chassis.half_size[0].load(self.simd) * 2.0);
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
        for index in 0..count {
            let at = self.courses.between(reach * ((index + 1) as f32 / count as f32) + self.me.place.s);
            let edges = self.courses.read(&at, |course| &course.edges);
            let heights = self.courses.read(&at, |course| &course.edge_heights);
            let [x, y, z, _] = self.courses.read(&at, |course| &course.spine);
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
        let reach = self.reach(seconds);
        let per_reach = UNIT_RADIUS / reach;
        let (mut share, mut heading) = (0.0, self.heading_at(self.me.place.s.load(self.simd)));
        for index in 0..count {
            let next_share = spread(index, count);
            let next_heading = self.heading_at(reach * next_share + self.me.place.s);
            let curvature = (next_heading - heading) * per_reach * (1.0 / (next_share - share));
            sink.push(curvature.abs().sqrt().copysign(curvature));
            (share, heading) = (next_share, next_heading);
        }
    }

    #[inline(always)]
    fn heading_at(&self, s: Wide<S>) -> Wide<S> {
        let at = self.courses.between(s);
        self.courses.heading(&at) + at.laps * self.courses.extent.turning
    }
}
