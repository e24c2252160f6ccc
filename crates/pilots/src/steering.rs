//! Steering a car of which little is known.
//!
//! The wheels are set for the arc through the target, with feedback on the yaw rate. That is enough for a car that
//! does not slip. One that does is unstable when it brakes at speed, so they are also turned into any slip of the rear
//! tyres beyond what the turn should take. How far the car turns for its steering, and how far it slips, are learnt as
//! it goes.

use std::f32::consts::FRAC_PI_2;

use hairpin_race::Reflection;
use hairpin_vehicle::Car;

use crate::plane::{against, between, size};
use crate::signal::{Ratio, lagged};
use crate::target::reach;

/// The most cornering that is asked for, as multiples of the grip: while the car grips, and in a slide.
const MOST_CORNERING: [f32; 2] = [3.0, 0.6];
/// Curvature that is added for each unit that the car lacks. Raise it if cars run wide; lower it if their wheels shake.
const YAW_GAIN: f32 = 0.7;
/// Radians of opposite lock for each radian of surplus slip at the rear, and for each rad/s at which that slip grows.
/// Raise them if cars spin under braking; lower them if they fishtail.
const CATCHING: [f32; 2] = [0.65, 0.035];
/// Half of that is used at the speed of a turn at the limit whose radius is this many wheelbases, and less below it.
const STABLE_RADIUS: f32 = 7.0;
/// Seconds by which the sideslip, the rear's slip and the lack of curvature are smoothed.
const SIDESLIP_LAG: f32 = 0.27;
const SLIP_LAG: f32 = 0.1;
const YAW_LAG: f32 = 0.035;
/// Tyres are sliding beyond this many radians of slip, or this many times their usual slip at the limit if that is more.
const TOLERANCE: [f32; 2] = [0.15, 3.0];
/// The further radians that make a whole slide, and the seconds in which one is forgotten.
const SLIDE: [f32; 2] = [0.03, 0.15];
/// Seconds in which a car is taken to answer its steering.
const ANSWER: f32 = 0.13;
/// No car answers in proportion beyond these shares of its grip in a turn, and on the brakes.
const PROPORTIONAL: [f32; 2] = [0.4, 0.15];
/// The first guesses at the reluctance and the slipperiness, each with its weight.
const RELUCTANCE: [f32; 2] = [1.0, 0.007];
const SLIPPERINESS: [f32; 2] = [0.03, 0.01];

/// One driver's feel for the steering.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steering {
    /// Lagging copies of the car's sideslip, its rear tyres' slip, and the curvature that it lacks.
    sideslip: f32,
    rear_slip: f32,
    lacking: f32,
    /// The curvature that the wheels were set for, as late as the car would answer.
    asked: f32,
    /// The curvature that is asked for each unit that it gives, and the rear's slip for each unit of its grip in use.
    reluctance: Ratio,
    slipperiness: Ratio,
    /// From 0 while the car grips to 1 in a slide.
    slide: f32,
}

/// What the steering does, and what that leaves for the pedals.
pub struct Turn {
    /// From -1 to 1.
    pub steer: f32,
    /// The share of the grip that it takes, up to 1.
    pub usage: f32,
    /// From 0 while the car grips to 1 in a slide.
    pub slide: f32,
}

impl Steering {
    /// Steers for a `target`, `seconds` after the last time. The car has so many m/s² of `grip`.
    pub fn turn(&mut self, car: &Car, grip: f32, now: &Reflection, target: [f64; 2], seconds: f32) -> Turn {
        let [forward, left] = against(now.velocity, now.facing);
        // Slip and curvature mean little at a crawl.
        let speed = forward.max(car.length);
        let (limit, turning) = (grip / (speed * speed), now.yaw_rate / speed);
        self.sideslip = lagged(self.sideslip, libm::atan2f(left, speed).clamp(-0.5, 0.5), SIDESLIP_LAG, seconds);
        let most = limit * (MOST_CORNERING[0] + (MOST_CORNERING[1] - MOST_CORNERING[0]) * self.slide);
        let wanted = self.arc(car, now, target).clamp(-most, most);
        let lacking = if forward > 0.0 { wanted * forward / speed - turning } else { 0.0 };
        self.lacking = lagged(self.lacking, lacking, YAW_LAG, seconds);

        let rear_slip = libm::atan2f(0.5 * car.wheelbase * now.yaw_rate - left, speed);
        self.rear_slip = lagged(self.rear_slip, rear_slip, SLIP_LAG, seconds);
        let slipperiness = self.slipperiness.or(SLIPPERINESS).max(0.0);
        let tolerated = TOLERANCE[0].max(TOLERANCE[1] * slipperiness);
        self.slide =
            lagged(self.slide, 0.0, SLIDE[1], seconds).max(((rear_slip.abs() - tolerated) / SLIDE[0]).min(1.0));

        let surplus = self.rear_slip - slipperiness * (wanted / limit).clamp(-0.9, 0.9);
        let growth = (rear_slip - self.rear_slip) / SLIP_LAG;
        let catching = (CATCHING[0] * surplus + CATCHING[1] * growth) / (1.0 + STABLE_RADIUS * car.wheelbase * limit);
        let angle = libm::atanf(car.wheelbase * (wanted + YAW_GAIN * self.lacking)) - catching;
        // Front tyres that are turned too far from the way that they are moving only plough.
        let rolling = libm::atanf(car.wheelbase * turning) - rear_slip;
        let slack = tolerated + 0.25 * car.wheelbase * limit;
        let angle = angle.clamp(rolling - slack, rolling + slack) * self.reluctance.or(RELUCTANCE).clamp(0.3, 3.0);
        let angle = angle.clamp(-car.steering_lock, car.steering_lock);

        self.asked = lagged(self.asked, libm::tanf(angle) / car.wheelbase, ANSWER, seconds);
        let usage = (wanted.abs().max(turning.abs()) / limit).min(1.0);
        if forward > car.length && usage < PROPORTIONAL[0] && -now.acceleration[0] < PROPORTIONAL[1] * grip {
            self.reluctance.learn(self.asked / limit, turning / limit, seconds);
            self.slipperiness.learn(rear_slip, turning / limit, seconds);
        }
        Turn { steer: angle / car.steering_lock, usage, slide: self.slide }
    }

    /// The curvature of the arc from the car's course through the target.
    fn arc(&self, car: &Car, now: &Reflection, target: [f64; 2]) -> f32 {
        let away = against(between(now.xy, target), now.facing);
        let bearing = (libm::atan2f(away[1], away[0]) - self.sideslip).clamp(-FRAC_PI_2, FRAC_PI_2);
        // A car that is far from the road turns towards it as sharply as one that is near.
        let distance = size(away).clamp(0.1 * car.length, 2.5 * reach(car, size(now.velocity)));
        2.0 * libm::sinf(bearing) / distance
    }
}

/// The steering that swings the nose towards a target while the car backs up.
pub fn backwards(now: &Reflection, target: [f64; 2]) -> f32 {
    let away = against(between(now.xy, target), now.facing);
    (-3.0 * libm::atan2f(away[1], away[0])).clamp(-1.0, 1.0)
}
