//! The seam between a world and whoever drives in it.
//!
//! Every driver produces a [`Command`], and any driver can take any seat. A [`Pilot`] is scripted: it reads a typed
//! [`View`] and runs on the simulation's threads. An [`Actor`] maps a batch of observations to a batch of actions on
//! the calling thread, as policies and Python functions do. A [`Director`] does not drive; it tunes those who do.

use std::sync::Arc;

use hairpin_base::Result;
use ndarray::{Array2, ArrayView2};

use crate::Interface;

/// How many numbers a pilot can keep between decisions.
pub const MEMORY: usize = 16;

/// Whoever is in a seat.
#[derive(Clone)]
pub enum Driver {
    /// A scripted driver.
    Pilot(Arc<dyn Pilot>),
    /// A policy, or a function of observations.
    Actor(Arc<dyn Actor>),
}

/// What a driver asks of its car. It holds until the driver's next decision.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Command {
    /// From -1, full right, to 1, full left, as a share of the steering lock.
    pub steer: f32,
    /// From 0 to 1.
    pub throttle: f32,
    /// From 0 to 1.
    pub brake: f32,
    /// Whether the throttle drives backwards.
    pub reverse: bool,
}

/// One car, as a pilot sees it. Another game's physics could fill this in as well as ours.
#[derive(Clone, Copy, Debug, Default)]
pub struct CarView {
    /// Metres east and north, in the track's own coordinates.
    pub position: [f64; 2],
    /// Cosine and sine of the heading.
    pub facing: [f32; 2],
    /// M/s forward and to the car's left, in plan.
    pub velocity: [f32; 2],
    /// Rad/s, positive to the left.
    pub yaw_rate: f32,
    /// The front wheels' angle, in radians.
    pub steering: f32,
    /// Metres along the centre line, from 0 to the track's length.
    pub s: f32,
    /// Metres to the left of the centre line.
    pub offset: f32,
    /// Cosine and sine of the heading less the centre line's.
    pub alignment: [f32; 2],
    /// Length and width, in metres.
    pub size: [f32; 2],
}

/// How a car differs from its file just now: multipliers from randomisation, slipstream and the director.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    /// On the engine's torque.
    pub power: f32,
    /// On the tyres' friction.
    pub grip: f32,
    /// On the mass.
    pub mass: f32,
    /// On the air's drag.
    pub drag: f32,
    /// On the downforce.
    pub downforce: f32,
}

/// What a pilot knows when it decides.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// Every car on the track.
    pub cars: &'a [CarView],
    /// Which of them is the pilot's own.
    pub me: usize,
    /// The state of its own car.
    pub condition: Condition,
    /// What the director adds to its skill.
    pub skill_shift: f32,
}

/// A scripted driver, made for one car on one track and shared by every world that has them.
pub trait Pilot: Send + Sync {
    /// Ticks between decisions.
    fn period(&self) -> u32;

    /// Decides. `memory` is this car's own, zero when an episode starts, and saved in snapshots; keep it finite.
    fn drive(&self, view: &View, memory: &mut [f32; MEMORY]) -> Command;
}

/// A driver that maps observations to actions, a batch at a time.
pub trait Actor: Send + Sync {
    /// What it observes and does, and how often; `None` for whatever the environment's own agent has.
    fn interface(&self) -> Option<&Interface>;

    /// Gives a row of actions for each row of observations. A car keeps its row from call to call, and `fresh`
    /// marks the rows whose episode has just begun.
    fn act(&self, observations: ArrayView2<f32>, fresh: &[bool]) -> Result<Array2<f32>>;
}

/// Where one opponent stands against the player.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    /// Metres by which the opponent leads the player; negative when it is behind.
    pub lead: f32,
    /// The share of the race that the player has covered, from 0 to 1.
    pub race_share: f32,
}

/// What a director does to one opponent. All zeros leave it alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Handicap {
    /// Added to its skill.
    pub skill: f32,
    /// Share added to its power.
    pub power: f32,
    /// Share added to its grip.
    pub grip: f32,
}

/// A rubber band. It is asked about each opponent ten times a second.
pub trait Director: Send + Sync {
    /// The opponent's handicap from now on, given the one that it has had for the last `elapsed` seconds.
    fn direct(&self, standing: Standing, current: Handicap, elapsed: f32) -> Handicap;
}
