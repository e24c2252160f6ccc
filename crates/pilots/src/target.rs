//! The point that a car makes for.
//!
//! A car that steers on the arc through a point of its route stays on that route. One that drives straight at the point
//! cuts every corner, and one that understeers runs wide. Both err in proportion to the route's *bend*, which is how far
//! the point lies to the side of the route's present direction. So the point is moved sideways by a share of the bend,
//! and that share is learnt from where the car really goes.

use hairpin_race::Reflection;
use hairpin_track::Track;
use hairpin_vehicle::Car;

use crate::plane::{against, between, moved, size, unit};

/// The target is so many car lengths ahead, and so many seconds: more by so many for each m/s, since a faster car
/// answers its steering later. Raise them if cars weave; lower them if they miss apexes.
const REACH: [f32; 3] = [0.43, 0.42, 0.0025];
/// The m/s beyond which those seconds stop growing.
const FAST: f32 = 80.0;
/// A car that is more than so many widths off its route looks further, by so many metres for each metre, and so comes
/// back gently.
const ASTRAY: [f32; 2] = [0.4, 6.0];
/// Nothing is learnt from a car that is this many widths off its route, and little from a bend of this many.
const LOST: f32 = 1.5;
const SLIGHT: f32 = 0.3;
/// The share of its error that is learnt in a second, and more for each share that a car cuts in. One that cuts in
/// answers at once, but quick corrections would set a sliding car swinging.
const LEARNING: [f32; 2] = [0.6, 1.2];
/// The share of the bend beyond which running wide teaches no more.
const MOST_WIDE: f32 = 0.3;
/// The least and the most that a car is believed to cut in.
const CUTTING: [f32; 2] = [-0.7, 1.2];

/// What has been learnt about how one car follows its target.
#[derive(Clone, Copy, Debug)]
pub struct Sights {
    /// The share of the bend by which it cuts in: 1 if it drives straight at the target.
    cutting: f32,
    /// Metres by which it is off its route, beyond what cutting in would explain.
    astray: f32,
}

impl Default for Sights {
    /// In the first corner, it is safer to miss the apex than to cut it.
    fn default() -> Self {
        Self { cutting: 0.5, astray: 0.0 }
    }
}

/// Metres from a car that is on its route to its target.
pub fn reach(car: &Car, speed: f32) -> f32 {
    REACH[0] * car.length + (REACH[1] + REACH[2] * speed.min(FAST)) * speed
}

impl Sights {
    /// Metres from this car to its target.
    pub fn reach(&self, car: &Car, speed: f32) -> f32 {
        let usual = reach(car, speed);
        usual + (ASTRAY[1] * (self.astray - ASTRAY[0] * car.width)).clamp(0.0, usual)
    }

    /// The target on a `route`, `seconds` after the last.
    pub fn target(
        &mut self,
        track: &Track,
        car: &Car,
        now: &Reflection,
        route: [[f64; 2]; 3],
        seconds: f32,
    ) -> [f64; 2] {
        let [middle, far] = [route[1], route[2]].map(|point| between(route[0], point));
        // The direction at the start of the parabola through the three points.
        let direction = unit([0, 1].map(|axis| 4.0 * middle[axis] - far[axis]));
        let (bend, speed) = (against(far, direction)[1], size(now.velocity));
        let error = against(between(route[0], now.xy), direction)[1];
        self.astray = error.abs() - (bend * error.signum()).max(0.0);
        if against(now.velocity, direction)[0] > 0.9 * speed && error.abs() < LOST * car.width {
            let slight = SLIGHT * car.width;
            let haste = (LEARNING[0] + LEARNING[1] * self.cutting.max(0.0)) * (speed / car.length).min(1.0);
            // A car that is changing lanes lags behind its route, and may seem to run very wide.
            let inside = (error * bend).max(-MOST_WIDE * bend * bend);
            let change = haste * seconds * inside / (bend * bend + slight * slight);
            self.cutting = (self.cutting + change).clamp(CUTTING[0], CUTTING[1]);
        }
        on_road(track, moved(route[2], unit(far), [0.0, -self.cutting * bend]), now.s + f64::from(size(far)))
    }
}

/// A point that is near `s`, brought within the edges.
fn on_road(track: &Track, point: [f64; 2], s: f64) -> [f64; 2] {
    let (s, offset) = track.project_near(point, s);
    let station = track.at(s);
    let (sin, cos) = libm::sincosf(station.heading as f32);
    let shift = offset.clamp(-0.98 * station.width_right, 0.98 * station.width_left) - offset;
    moved(point, [cos, sin], [0.0, shift as f32])
}
