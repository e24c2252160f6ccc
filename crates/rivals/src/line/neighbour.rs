//! Other cars, as a driver sees them: against the driver's own route, at that car's `s`.

use hairpin_base::simd::{Lanes, Mask, Simd, Wide, against};
use hairpin_env::driver::{Cars, Presence};

use super::field::Sightings;
use super::habits::Habits;
use super::plan::{Mark, mix};
use super::routes::{Road, Routes, Site};
use super::tracking::{Tracking, Vector, sign, unit};

/// Seconds that a car takes to get onto the route that it is aiming for.
const SETTLING: f32 = 1.9;

/// Eight drivers on their routes.
pub struct Outlook<'a, S: Simd> {
    pub me: &'a Cars,
    pub position: Vector<S>,
    /// The car that they all have, in metres.
    pub length: f32,
    pub width: f32,
    pub habits: &'a Habits,
    pub routes: &'a Routes,
    pub site: &'a Site<S>,
    /// How much of each lane their routes have, and how much further left they aim.
    pub weights: [Wide<S>; 2],
    pub nudge: Wide<S>,
    /// Their routes where they are, and how they lie against those, before any nudge.
    pub mark: Mark<S>,
    pub tracking: Tracking<S>,
    /// The share of their plans' speeds that they drive at.
    pub pace: Wide<S>,
    /// The deceleration that they can count on, in m/s², and what downforce adds to it for each (m/s)².
    pub braking: Wide<S>,
    pub wings: Wide<S>,
}

/// A car near each driver.
#[derive(Clone, Copy)]
pub struct Neighbour<S: Simd> {
    pub seat: Wide<S>,
    pub is_ahead: Mask<S>,
    /// Whether a ray from the driver's nose, as wide as its car, would miss it.
    pub is_off_the_nose: Mask<S>,
    pub is_racing: Mask<S>,
    pub is_scripted: Mask<S>,
    /// Whether it has covered most of a lap more, or less.
    pub is_lapping: Mask<S>,
    pub is_lapped: Mask<S>,
    /// Whether a director wants it ahead of the driver.
    pub is_favoured: Mask<S>,
    /// Metres between the nearer bumpers, negative where the cars overlap.
    pub gap: Wide<S>,
    /// M/s by which that is shrinking.
    pub closing: Wide<S>,
    /// Metres to the left of the route.
    pub across: Wide<S>,
    /// Metres to the left of where the driver will be on getting there.
    pub beside: Wide<S>,
    /// How far beside it would be touching.
    pub touching: Wide<S>,
    /// M/s along the route and to its left.
    pub velocity: Vector<S>,
    /// Its tyres' push forward over its mass, which its brake lights give away.
    pub push: Wide<S>,
    /// Metres to spare in passing it on the left, and on the right.
    pub room: [Wide<S>; 2],
    /// Where it is, the speed that the driver would have on its line, and the most in each lane.
    pub speeds: [Wide<S>; 3],
    /// Seconds of straight that it has left.
    pub clear: Wide<S>,
}

impl<S: Simd> Outlook<'_, S> {
    #[inline(always)]
    pub fn road(&self) -> &Road<S> {
        &self.site.road
    }

    /// The share of its grip that each car's turn is taking, roughly, from 0 to 1.
    #[inline(always)]
    pub fn usage(&self) -> Wide<S> {
        (self.mark.curvature * self.tracking.speed.squared() / self.braking).abs().min(1.0)
    }

    /// Measures the car that each driver is looking at.
    #[inline(always)]
    pub fn measure(&self, other: &Sightings) -> Neighbour<S> {
        let simd = self.pace.simd();
        macro_rules! read {
            ($columns:expr; $($index:literal)*) => {
                [$($columns[$index].load(simd)),*]
            };
        }
        let (ours, errors, [x, y]) = (&self.tracking, read!(other.errors; 0 1 2), read!(other.position; 0 1));
        let [easts, norths] = [read!(other.directions[0]; 0 1 2), read!(other.directions[1]; 0 1 2)];
        let direction = [mix(easts, self.weights), mix(norths, self.weights)];
        // `s` runs fast on the inside of a bend, so a car close by is measured in plan.
        let along = self.routes.gap(self.me.s.load(simd), other.s.load(simd));
        let between = unit([direction[0] + self.mark.direction[0], direction[1] + self.mark.direction[1]]);
        let (away, facing) = ([x - self.position[0], y - self.position[1]], load(simd, &self.me.facing));
        let chord = against(away, between)[0];
        let broadside = extent(read!(other.size; 0 1), against(read!(other.facing; 0 1), facing))[1];
        let ahead = along.abs().lt(4.0 * self.length).select(chord, chord.abs().max(0.7 * along.abs()).copysign(along));

        let [our_length, our_width] = extent([Wide::new(simd, self.length), Wide::new(simd, self.width)], ours.heading);
        let [length, width] = extent(read!(other.size; 0 1), against(read!(other.facing; 0 1), direction));
        let (is_ahead, gap) = (ahead.gt(0.0), ahead.abs() - 0.5 * (our_length + length));
        let settled = is_ahead.then((gap * (1.0 / (SETTLING * ours.speed).max(self.length))).clamp(0.0, 1.0));
        let (velocity, across) = (against(read!(other.velocity; 0 1), direction), mix(errors, self.weights));
        let touching = 0.5 * (width + our_width.towards(self.width, settled));
        let (needed, [left, right]) = (touching + 0.55 * self.width, read!(other.margins; 0 1));
        let (laps, speeds) = (other.distance.load(simd) - self.me.distance - along, read!(other.speeds; 0 1 2));
        Neighbour {
            seat: other.seat.load(simd),
            is_ahead,
            is_off_the_nose: against(away, facing)[1].abs().gt(0.5 * broadside + 0.55 * self.width),
            is_racing: other.presence.load(simd).is(Presence::Racing),
            is_scripted: other.scripted.load(simd).gt(0.0),
            is_lapping: laps.gt(0.5 * self.routes.lap + 1.0),
            is_lapped: laps.lt(-0.5 * self.routes.lap - 1.0),
            is_favoured: other.rank.load(simd).gt(self.me.rank),
            gap,
            closing: (ours.speed - velocity[0]) * sign(ahead),
            across,
            beside: across - ours.error.towards(self.nudge, settled),
            touching,
            velocity,
            push: other.push.load(simd),
            room: [left - needed, right - needed],
            speeds: [speeds[0] * self.pace, speeds[1] * self.pace, speeds[2] * self.pace],
            clear: other.clear.load(simd),
        }
    }
}

/// How much room a car takes along its route and across it.
#[inline(always)]
fn extent<S: Simd>([length, width]: Vector<S>, [cos, sin]: Vector<S>) -> Vector<S> {
    [length * cos.abs() + width * sin.abs(), width * cos.abs() + length * sin.abs()]
}

#[inline(always)]
pub fn load<S: Simd>(simd: S, [x, y]: &[Lanes; 2]) -> Vector<S> {
    [x.load(simd), y.load(simd)]
}
