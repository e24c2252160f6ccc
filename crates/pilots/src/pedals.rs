//! Pedals for a car of which little is known. It may have no traction control and no ABS, and pedals that are
//! stronger than it says.

use hairpin_env::driver::{Command, SPEED_LEAD};
use hairpin_race::Reflection;
use hairpin_vehicle::Car;

use crate::plane::{against, size};
use crate::reserve::pedal_grip;
use crate::signal::lagged;
use crate::steering::Turn;
use crate::trail::SUSPENSION;

/// The share of the throttle's grip that is lost in the hardest turn.
const TURNING_COST: f32 = 0.4;
/// The shares of the throttle and of the brakes that are given up in a slide.
const SLIDE_RELIEF: [f32; 2] = [0.9, 0.33];
/// A pedal's strength is learnt while it asks for this share of the grip.
const TELLING: f32 = 0.15;
/// Seconds in which a pedal is found to be strong, and in which the throttle and the brakes are trusted again.
const ALARM: f32 = 0.15;
const FORGETTING: [f32; 2] = [3.0, 1.0];
/// The throttle for backing up, and the brake that holds a car still.
const REVERSING: f32 = 0.6;
const HOLDING: f32 = 0.3;

/// One driver's feel for the pedals.
#[derive(Clone, Copy, Debug)]
pub struct Pedals {
    /// The shares of the grip that the throttle and the brakes may take.
    shares: [f32; 2],
    /// The m/s² that they last asked for, and that with the lag of a measured acceleration.
    last: f32,
    asked: f32,
    /// The shares by which the throttle and the brakes are stronger than the car says.
    surplus: [f32; 2],
}

/// How fast a driver wants to go.
pub struct Pace {
    /// M/s. It is negative to back up.
    pub speed: f32,
    /// The most throttle that it would use.
    pub throttle: f32,
}

/// The m/s² of a car's full throttle at some forward speed, of its full brakes, and of its drag.
pub fn forces(car: &Car, forward: f32) -> [f32; 3] {
    let engine = car.drive_force(forward.abs().min(0.999 * car.speed_limit()));
    [engine, car.brake_torque / car.wheel_radius, car.drag_factor() * forward * forward.abs()]
        .map(|force| force / car.mass)
}

impl Pedals {
    pub fn new(reserve: f32) -> Self {
        Self { shares: pedal_grip(reserve), last: 0.0, asked: 0.0, surplus: [0.0; 2] }
    }

    /// The pedals that go with a `turn`, `seconds` after the last. The car has so many m/s² of `grip`.
    pub fn press(&mut self, car: &Car, grip: f32, now: &Reflection, turn: &Turn, pace: Pace, seconds: f32) -> Command {
        let forward = against(now.velocity, now.facing)[0];
        let speed = if forward < 0.0 { forward } else { size(now.velocity) };
        let [engine, brakes, drag] = forces(car, speed);
        self.learn(now.acceleration[0] + drag, if forward > 0.0 { TELLING * grip } else { f32::MAX }, seconds);

        let wanted = (pace.speed - speed) / SPEED_LEAD + drag;
        let [most, least] = [0, 1].map(|pedal| grip * self.shares[pedal] * (1.0 - SLIDE_RELIEF[pedal] * turn.slide));
        let push = wanted.clamp(-least, most * (1.0 - TURNING_COST * turn.usage));
        let push = push / (1.0 + self.surplus[usize::from(push < 0.0)]);
        self.last = push.min((pace.throttle * engine).max(drag)).min(engine).max(-brakes);

        let share = |push: f32, full: f32| if push > 0.0 { (push / full).min(1.0) } else { 0.0 };
        if pace.speed < 0.0 {
            return Command { throttle: share(-wanted, engine).min(REVERSING), reverse: true, ..Command::default() };
        }
        if pace.speed == 0.0 && (0.0..0.1 * car.length).contains(&forward) {
            return Command { brake: HOLDING, ..Command::default() };
        }
        Command { throttle: share(self.last, engine), brake: share(-self.last, brakes), ..Command::default() }
    }

    /// Compares the m/s² that the tyres `gave` with what was asked, if that was at `least` so much.
    fn learn(&mut self, gave: f32, least: f32, seconds: f32) {
        self.asked = lagged(self.asked, self.last, SUSPENSION, seconds);
        if self.asked.abs() > least && self.asked * self.last > 0.0 {
            let (pedal, surplus) = (usize::from(self.asked < 0.0), (gave / self.asked - 1.0).clamp(0.0, 2.0));
            let lag = if surplus > self.surplus[pedal] { ALARM } else { FORGETTING[pedal] };
            self.surplus[pedal] = lagged(self.surplus[pedal], surplus, lag, seconds);
        }
    }
}
