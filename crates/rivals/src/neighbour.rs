//! Another car, as a driver sees it: against the driver's own route, at that car's `s`.

use hairpin_env::driver::CarView;

use crate::lane::Lane;
use crate::plan::Mark;
use crate::routes::Routes;
use crate::tracking::{Tracking, rotated};

/// Seconds that a car takes to get onto the route that it is aiming for.
const SETTLING: f32 = 1.2;

/// A driver on its route.
pub struct Outlook<'a> {
    pub me: &'a CarView,
    pub routes: &'a Routes,
    pub lane: Lane,
    /// Its route where it is, and how it lies against that, before any nudge.
    pub mark: &'a Mark,
    pub tracking: Tracking,
    /// The share of its plans' speeds that it drives at.
    pub pace: f32,
    /// The deceleration that it can count on, in m/s².
    pub braking: f32,
}

/// A car near the driver.
pub struct Neighbour {
    pub s: f32,
    /// The driver's route there.
    pub mark: Mark,
    pub is_ahead: bool,
    /// Metres between the nearer bumpers, negative where the cars overlap.
    pub gap: f32,
    /// M/s by which that is shrinking.
    pub closing: f32,
    /// Metres to the left of the route.
    pub across: f32,
    /// Metres to the left of where the driver will be on getting there.
    pub beside: f32,
    /// How far beside it would be touching.
    pub touching: f32,
    /// M/s along the route and to its left.
    pub velocity: [f32; 2],
}

impl Outlook<'_> {
    /// Measures a car that is `along` metres of centre line further on.
    pub fn measure(&self, car: &CarView, along: f32) -> Neighbour {
        let (me, ours, mark) = (self.me, self.tracking, self.routes.at(car.s, self.lane.weights));
        let theirs = Tracking::new(car, self.routes.origin, &mark);
        // `s` runs fast on the inside of a bend, so a car close by is measured in plan.
        let apart = |axis: usize| (car.position[axis] - me.position[axis]) as f32;
        let in_plan: f32 =
            (0..2).map(|axis| 0.5 * apart(axis) * (mark.direction[axis] + self.mark.direction[axis])).sum();
        let ahead = if along < 6.0 * me.size[0] { in_plan } else { in_plan.max(0.8 * along) };

        let ([our_length, our_width], [length, width]) = (extent(me, &ours), extent(car, &theirs));
        let (is_ahead, gap) = (ahead > 0.0, ahead.abs() - 0.5 * (our_length + length));
        let settled = if is_ahead { (gap / (SETTLING * ours.speed).max(me.size[0])).clamp(0.0, 1.0) } else { 0.0 };
        let by_then = |now: f32, aim: f32| now + settled * (aim - now);
        let velocity = rotated(car.velocity, theirs.heading);
        Neighbour {
            s: car.s,
            mark,
            is_ahead,
            gap,
            closing: (ours.speed - velocity[0]) * ahead.signum(),
            across: theirs.error,
            beside: theirs.error - by_then(ours.error, self.lane.nudge),
            touching: 0.5 * (width + by_then(our_width, me.size[1])),
            velocity,
        }
    }
}

/// How much room a car takes along its route and across it.
fn extent(car: &CarView, tracking: &Tracking) -> [f32; 2] {
    let ([length, width], [cos, sin]) = (car.size, tracking.heading.map(f32::abs));
    [length * cos + width * sin, width * cos + length * sin]
}
