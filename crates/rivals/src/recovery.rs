//! Getting going again after a spin, or against a wall.

use bytemuck::{Pod, Zeroable};
use hairpin_env::driver::{CarView, Command};

use crate::tracking::Tracking;

/// Seconds of getting nowhere before a driver backs up, and for which it does.
const PATIENCE: f32 = 1.0;
const REVERSING: f32 = 1.6;
/// Speeds in car lengths a second: below which a car is getting nowhere, and at which it manoeuvres.
const STANDSTILL: f32 = 0.15;
const MANOEUVRE: f32 = 1.0;
/// The cosine of the angle to the plan beyond which a car slows to turn round.
const WAYWARD: f32 = 0.7;

/// How getting going is going.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Trouble {
    /// Seconds for which the car has been getting nowhere.
    stuck: f32,
    /// Seconds of reversing still to do.
    reversing: f32,
}

impl Trouble {
    /// The command for a car that cannot simply be driven on, `seconds` after the last decision.
    pub fn command(&mut self, car: &CarView, tracking: &Tracking, hemmed_in: bool, seconds: f32) -> Option<Command> {
        let [length, forward] = [car.size[0], car.velocity[0]];
        self.reversing = if hemmed_in { 0.0 } else { (self.reversing - seconds).max(0.0) };
        let still = tracking.speed < STANDSTILL * length && self.reversing == 0.0;
        self.stuck = if still { self.stuck + seconds } else { 0.0 };
        if self.stuck > PATIENCE && !hemmed_in {
            *self = Self { stuck: 0.0, reversing: REVERSING };
        }

        if self.reversing > 0.0 {
            // Backwards, the opposite lock swings the nose the same way.
            let steer = (3.0 * tracking.astray(length)).clamp(-1.0, 1.0);
            let throttle = if -forward < MANOEUVRE * length { 0.6 } else { 0.0 };
            return Some(Command { steer, throttle, brake: 0.0, reverse: true });
        }
        (forward < -STANDSTILL * length).then_some(Command { brake: 1.0, ..Command::default() })
    }
}

/// The speed to keep to while a car is pointing the wrong way, if it is.
pub fn turning_speed(car: &CarView, tracking: &Tracking) -> Option<f32> {
    (tracking.course[0] < WAYWARD).then_some(MANOEUVRE * car.size[0])
}
