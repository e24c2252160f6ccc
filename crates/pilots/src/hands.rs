//! From a scripted driver's route and speed to a car's controls.

use hairpin_env::driver::Command;
use hairpin_race::{Bearings, Reflection};
use hairpin_track::Track;
use hairpin_vehicle::{Car, GRAVITY};

use crate::Controls;
use crate::pedals::{Pace, Pedals};
use crate::plane::size;
use crate::steering::{self, Steering};
use crate::target::Sights;

/// All that one driver has learnt of its car. It lasts through a respawn.
#[derive(Clone, Copy, Debug)]
pub struct Hands {
    pub sights: Sights,
    steering: Steering,
    pedals: Pedals,
}

impl Hands {
    /// Those of a driver who keeps a share of the grip in `reserve`.
    pub fn new(reserve: f32) -> Self {
        Self { sights: Sights::default(), steering: Steering::default(), pedals: Pedals::new(reserve) }
    }

    /// The controls that follow some `bearings`, `seconds` after the last.
    pub fn drive(&mut self, track: &Track, car: &Car, now: &Reflection, bearings: Bearings, seconds: f32) -> Controls {
        let (Bearings { route, speed: target_speed, throttle }, speed) = (bearings, size(now.velocity));
        let grip = car.front_tyre.friction * (GRAVITY + car.downforce_factor() / car.mass * speed * speed);
        let target = self.sights.target(track, car, now, route, seconds);
        let turn = self.steering.turn(car, grip, now, target, seconds);
        let pedals = self.pedals.press(car, grip, now, &turn, Pace { speed: target_speed, throttle }, seconds);
        let steer = if pedals.reverse { steering::backwards(now, target) } else { turn.steer };
        Controls { target, target_speed, ..Controls::of(car, now, Command { steer, ..pedals }) }
    }
}
