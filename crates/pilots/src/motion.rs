//! What a game says of a car, and what it is told.

use hairpin_base::{Result, ensure};
use hairpin_env::driver::{Command, SPEED_LEAD};
use hairpin_race::Reflection;
use hairpin_track::Track;
use hairpin_vehicle::Car;

use crate::pedals::forces;
use crate::plane::{against, moved};
use crate::target::reach;

/// The furthest that a car may be from the start of the track, beyond the track's own length, in metres.
const MOST_DISTANCE: f64 = 100_000.0;
/// In m/s and rad/s.
const MOST_SPEED: f64 = 1000.0;
const MOST_YAW_RATE: f64 = 1000.0;
/// Seconds in which the last of a car's speed is braked away.
const STOPPING: f32 = 0.1;

/// How one of a game's cars lies and moves, in the track's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// Metres east and north, of the middle of the car.
    pub xy: [f64; 2],
    /// Radians anticlockwise from east.
    pub heading: f64,
    /// M/s east and north.
    pub velocity: [f64; 2],
    /// Rad/s, positive to the left. Without it, it is found from the change in heading.
    pub yaw_rate: Option<f64>,
    /// The steer and the pedal that the game is giving a `player`, each from -1 to 1. Only its observation needs them.
    pub action: [f64; 2],
    /// Whether the car is on the track. If it is not, the rest is ignored.
    pub present: bool,
}

/// What a driver asks of one of a game's cars. Use the pedals and the steering, or the target and its speed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Controls {
    /// From -1, full right, to 1, full left.
    pub steer: f32,
    /// From 0 to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// Whether the throttle is to drive backwards.
    pub reverse: bool,
    /// `steer` as the front wheels' angle, in radians.
    pub steering_angle: f32,
    /// The pedals as m/s² forward.
    pub acceleration: f32,
    /// Metres east and north of a point to make for.
    pub target: [f64; 2],
    /// The m/s to have as soon as may be. It is negative to back away.
    pub target_speed: f32,
    /// The director's multiplier on the car's power, for the game to apply.
    pub power: f32,
    /// Likewise on its grip.
    pub grip: f32,
}

impl Motion {
    /// A car that has left the track, or has not yet joined.
    pub const ABSENT: Self = Self { present: false, ..Self::new([0.0; 2], 0.0, [0.0; 2]) };

    /// A car on the track.
    pub const fn new(xy: [f64; 2], heading: f64, velocity: [f64; 2]) -> Self {
        Self { xy, heading, velocity, yaw_rate: None, action: [0.0; 2], present: true }
    }

    pub(crate) fn check(&self, track: &Track) -> Result<()> {
        let yaw_rate = self.yaw_rate.unwrap_or(0.0);
        for (name, values) in [
            ("position", &self.xy[..]),
            ("heading", &[self.heading]),
            ("velocity", &self.velocity),
            ("yaw rate", &[yaw_rate]),
            ("action", &self.action),
        ] {
            ensure!(values.iter().all(|value| value.is_finite()), "its {name} is NaN or infinite: {values:?}");
        }
        let ([x, y], start) = (self.xy, &track.stations()[0]);
        ensure!(
            libm::hypot(x - start.x, y - start.y) < MOST_DISTANCE + track.length(),
            "it is at ({x:.3e}, {y:.3e}), over 100 km from the track, which starts at ({:.0}, {:.0})",
            start.x,
            start.y
        );
        let speed = libm::hypot(self.velocity[0], self.velocity[1]);
        ensure!(speed <= MOST_SPEED, "its speed of {speed:.3e} m/s is over the limit of {MOST_SPEED}");
        ensure!(yaw_rate.abs() <= MOST_YAW_RATE, "its yaw rate of {yaw_rate:.3e} is over the limit of {MOST_YAW_RATE}");
        Ok(())
    }
}

impl Controls {
    /// A command, with the target and the speed that it would lead to.
    pub(crate) fn of(car: &Car, now: &Reflection, command: Command) -> Self {
        let Command { steer, throttle, brake, reverse, .. } = command;
        let (forward, steering_angle) = (against(now.velocity, now.facing)[0], steer * car.steering_lock);
        let [engine, brakes, drag] = forces(car, forward);
        // Brakes stop a car, and never take it the other way.
        let braking = (brake * brakes).min(forward.abs() / STOPPING).copysign(forward);
        let acceleration = engine * if reverse { -throttle } else { throttle } - braking - drag;
        let target_speed = (forward + SPEED_LEAD * acceleration).max(if reverse { f32::MIN } else { 0.0 });
        let reach = reach(car, forward.abs());
        let sin = (0.5 * reach * libm::tanf(steering_angle) / car.wheelbase).clamp(-0.9, 0.9);
        let target = moved(now.xy, now.facing, [reach * (1.0 - sin * sin).sqrt(), reach * sin]);
        Self { steer, throttle, brake, reverse, steering_angle, acceleration, target_speed, ..Self::idle(target) }
    }

    /// For a car that nobody here drives.
    pub(crate) const fn idle(target: [f64; 2]) -> Self {
        Self {
            steer: 0.0,
            throttle: 0.0,
            brake: 0.0,
            reverse: false,
            steering_angle: 0.0,
            acceleration: 0.0,
            target,
            target_speed: 0.0,
            power: 1.0,
            grip: 1.0,
        }
    }
}
