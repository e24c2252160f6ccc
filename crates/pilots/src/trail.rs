//! Following one of a game's cars along the track, from frame to frame.

use std::f64::consts::TAU;

use hairpin_race::Reflection;
use hairpin_track::{Station, Track};
use hairpin_vehicle::Car;

use crate::Motion;
use crate::plane::{against, size};
use crate::signal::lagged;

/// A car has been put somewhere if it is this many lengths, or radians, from where its speed could have taken it.
const JUMP: [f64; 2] = [1.5, 1.0];
/// The fastest that a car turns by itself, in rad/s.
const FASTEST_SPIN: f64 = 10.0;
/// Seconds by which a measured acceleration lags, as the load on our own tyres does.
pub const SUSPENSION: f32 = 0.05;
/// The most m/s² that is believed. An impact is no push of the tyres.
const MOST_ACCELERATION: f32 = 50.0;
/// Seconds in which no change can be measured.
const INSTANT: f32 = 1e-4;
/// Car lengths a second at which a car has got going.
const UNDER_WAY: f32 = 0.25;

/// One car's way so far.
#[derive(Clone, Copy, Debug)]
pub struct Trail {
    pub now: Reflection,
    heading: f64,
    /// Whether it has moved since it was put down.
    pub is_under_way: bool,
}

impl Trail {
    /// A car that has just been put down, on the lap that brings it nearest to some `distance` from `s` = 0.
    pub fn begin(track: &Track, motion: &Motion, distance: Option<f64>) -> Self {
        let s = find(track, motion);
        let wraps = distance.map_or(0.0, |distance| laps_between(track, s, distance));
        Self { now: Reflection { s, wraps, ..reflection(motion) }, heading: motion.heading, is_under_way: false }
    }

    /// The same car `seconds` later, or `None` if it cannot have driven there.
    pub fn follow(&self, track: &Track, car: &Car, motion: &Motion, seconds: f32) -> Option<Self> {
        let (before, mut now) = (&self.now, reflection(motion));
        let speed = size(now.velocity).max(size(before.velocity));
        let moved = libm::hypot(now.xy[0] - before.xy[0], now.xy[1] - before.xy[1]);
        let turned = libm::remainder(motion.heading - self.heading, TAU);
        if moved > JUMP[0] * f64::from(car.length) + f64::from(2.0 * speed * seconds)
            || turned.abs() > JUMP[1] + FASTEST_SPIN * f64::from(seconds)
        {
            return None;
        }
        now.s = keep_to_road(track, motion, before.s)?;
        now.wraps = laps_between(track, now.s, self.distance(track));

        // The way that a car has come is a surer clock than `dt`, which may be the coming frame's. And a game may call
        // several times for each step of its physics.
        let mean_speed = 0.5 * (size(now.velocity) + size(before.velocity));
        let is_moving = mean_speed > UNDER_WAY * car.length;
        let elapsed = if is_moving { moved as f32 / mean_speed } else { seconds };
        let rate = |change: f32| (elapsed > INSTANT).then(|| change / elapsed);
        if motion.yaw_rate.is_none() {
            now.yaw_rate = rate(turned as f32).unwrap_or(before.yaw_rate);
        }
        let change = against([0, 1].map(|axis| now.velocity[axis] - before.velocity[axis]), now.facing);
        now.acceleration = [0, 1].map(|axis| {
            let measured = rate(change[axis]).unwrap_or(0.0).clamp(-MOST_ACCELERATION, MOST_ACCELERATION);
            lagged(before.acceleration[axis], measured, SUSPENSION, elapsed)
        });
        let is_under_way = self.is_under_way || is_moving;
        Some(Self { now, heading: motion.heading, is_under_way })
    }

    /// Metres from `s` = 0, laps included.
    pub fn distance(&self, track: &Track) -> f64 {
        self.now.s + self.now.wraps * track.length()
    }
}

fn reflection(motion: &Motion) -> Reflection {
    let (sin, cos) = libm::sincos(motion.heading);
    Reflection {
        xy: motion.xy,
        facing: [cos as f32, sin as f32],
        velocity: motion.velocity.map(|part| part as f32),
        yaw_rate: motion.yaw_rate.unwrap_or(0.0) as f32,
        ..Reflection::default()
    }
}

/// The whole laps that bring `s` nearest to a `distance`.
fn laps_between(track: &Track, s: f64, distance: f64) -> f64 {
    if track.is_closed() { ((distance - s) / track.length()).round() } else { 0.0 }
}

/// The `s` of a car that was at `last_s`, or `None` if it has left that road far behind and is on another.
fn keep_to_road(track: &Track, motion: &Motion, last_s: f64) -> Option<f64> {
    let astray = |s: f64| {
        let station = track.at(s);
        libm::hypot(station.x - motion.xy[0], station.y - motion.xy[1]) / (station.width_left + station.width_right)
    };
    let s = track.project_near(motion.xy, last_s).0;
    let has_cut_across = astray(s) > 1.5 && astray(track.project(motion.xy).0) < 0.5;
    (!has_cut_across).then_some(s)
}

/// The `s` of a car with no past. Of two roads that it may be on, as at a crossover, it is on the one that it faces along.
fn find(track: &Track, motion: &Motion) -> f64 {
    let unlikeliness = |at: &Station| {
        let width = at.width_left + at.width_right;
        let away = libm::hypot(at.x - motion.xy[0], at.y - motion.xy[1]) / width;
        away + 2.0 * (away - 0.6).max(0.0) + 0.5 * libm::sin(0.5 * (motion.heading - at.heading)).abs()
    };
    let stations = track.stations().iter().map(unlikeliness).enumerate();
    let best = stations.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index);
    track.project_near(motion.xy, best as f64 * track.step()).0
}
