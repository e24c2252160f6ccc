//! What a driver feels of its own car, each scaled by its usual range.

use std::f32::consts::PI;

use hairpin_base::simd::{Simd, Wide};
use hairpin_vehicle::GRAVITY;

use super::{Scene, Sink};

/// M/s forward, sideways and up that read as 1.
const VELOCITY: [f32; 3] = [50.0, 10.0, 10.0];
/// M/s² that read as 1.
pub const ACCELERATION: f32 = 20.0;
/// Metres to an edge that read as 1.
const ROOM: f32 = 10.0;

impl<S: Simd> Scene<'_, S> {
    /// Forward and left, in plan.
    #[inline(always)]
    pub fn own_velocity(&self) -> [Wide<S>; 2] {
        let body = &self.me.body;
        body.to_own_frame(body.velocity[0].load(self.simd), body.velocity[1].load(self.simd))
    }

    #[inline(always)]
    pub fn velocity(&self, sink: &mut Sink) {
        let [forward, left] = self.own_velocity();
        for (part, unit) in [forward, left, self.me.body.velocity[2].load(self.simd)].into_iter().zip(VELOCITY) {
            sink.push(part * (1.0 / unit));
        }
    }

    #[inline(always)]
    pub fn acceleration(&self, sink: &mut Sink) {
        for part in &self.me.body.felt {
            sink.push(part.load(self.simd) * (1.0 / ACCELERATION));
        }
    }

    #[inline(always)]
    pub fn tyre_load(&self, sink: &mut Sink) {
        let per_weight = 1.0 / (self.chassis.mass.load(self.simd) * GRAVITY);
        for load in &self.me.body.load {
            sink.push(per_weight * *load);
        }
    }

    #[inline(always)]
    pub fn slip_angle(&self, sink: &mut Sink) {
        for tangent in &self.me.body.side_slip {
            sink.push(tangent.load(self.simd).atan2(Wide::new(self.simd, 1.0)));
        }
    }

    #[inline(always)]
    pub fn slip_ratio(&self, sink: &mut Sink) {
        for ratio in &self.me.body.slip_ratio {
            sink.push(ratio.load(self.simd).within(1.0));
        }
    }

    #[inline(always)]
    pub fn controls(&self, sink: &mut Sink) {
        let controls = &self.me.controls;
        sink.push(controls.steer.load(self.simd));
        sink.push(controls.throttle.load(self.simd) - controls.brake);
        sink.push(self.me.body.steering.load(self.simd) / self.chassis.steering_lock);
    }

    #[inline(always)]
    pub fn heading(&self, sink: &mut Sink) {
        sink.push(self.me.place.alignment[1].load(self.simd));
        sink.push(self.me.place.alignment[0].load(self.simd));
    }

    #[inline(always)]
    pub fn edges(&self, sink: &mut Sink) {
        let (place, offset) = (&self.me.place, self.me.place.offset.load(self.simd));
        sink.push((place.width[0] - offset) * (1.0 / ROOM));
        sink.push((place.width[1] + offset) * (1.0 / ROOM));
    }

    #[inline(always)]
    pub fn incline(&self, sink: &mut Sink) {
        let [east, north] = &self.me.ground.gradient;
        for rise in self.me.body.to_own_frame(east.load(self.simd), north.load(self.simd)) {
            sink.push(rise);
        }
    }

    #[inline(always)]
    pub fn contacts(&self, sink: &mut Sink, ticks: u32) {
        let incidents = &self.me.incidents;
        for age in [&incidents.off_course_age, &incidents.wall_age, &incidents.contact_age] {
            sink.push(age.load(self.simd).lt(ticks as f32).then(1.0));
        }
    }

    #[inline(always)]
    pub fn progress(&self, sink: &mut Sink) {
        // With `half` running from -π/2 to π/2 over the lap, the lap's angle is 2 × half + π.
        let share =
            (self.me.place.s.load(self.simd) / self.courses.extent.length.load(self.simd).max(1e-3)).clamp(0.0, 1.0);
        let (sin, cos) = ((share - 0.5) * PI).sin_cos();
        sink.push(-2.0 * sin * cos);
        sink.push(sin.squared() - cos.squared());
    }
}
