//! Finding places on a track for ramps and item boxes.

use hairpin_env::driver::Branch;
use hairpin_race::{Arcade, Wedge};
use hairpin_track::Track;
use hairpin_vehicle::{Car, GRAVITY};

use super::Script;
use crate::line::routes::Routes;

/// A ramp's length in car lengths, and its steepest slope.
const RAMP_LENGTH: f32 = 2.0;
const STEEPEST: f32 = 0.2;
/// Seconds of straight that a car needs before a ramp, and after it lands.
const RUN_UP: f32 = 0.45;
const RUN_OUT: f32 = 1.0;
/// Car widths by which the road may curve away under a car in flight.
const MOST_SWERVE: f32 = 0.5;
/// Seconds that a branch takes to reach its box.
const BRANCH_TIME: f32 = 3.5;
/// A box lies at least this many widths from the racing line, so that it has to be fetched.
const LEAST_DETOUR: f32 = 1.2;
/// Car lengths after the start line, and before it, that are kept clear for the grid.
const START_ZONE: [f32; 2] = [20.0, 40.0];
/// A shell's speed over the car's highest.
const SHELL_SPEED: f32 = 2.0;

/// A track being furnished.
struct Site<'a> {
    routes: &'a Routes,
    car: &'a Car,
    length: f32,
    /// The stretch that is free of the grid.
    open: [f32; 2],
}

pub fn arcade(script: &Script, track: &Track, car: &Car, routes: &Routes) -> Arcade {
    let (length, [after, before]) = (track.length() as f32, START_ZONE.map(|lengths| lengths * car.length));
    let open = if track.is_closed() { [after, length - before] } else { [after + before, length - after] };
    let site = Site { routes, car, length, open };
    let wedges = site.wedges(script.ramps.count, script.ramps.flight_s);
    let branches = site.branches(script.items.boxes, &wedges, script.ramps.flight_s);
    let (items, ramps) = (script.items.clone(), script.ramps.clone());
    Arcade { branches, wedges, items, ramps, shell_speed: SHELL_SPEED * car.speed_limit() }
}

impl Site<'_> {
    /// Places a car length apart.
    fn places(&self, [from, to]: [f32; 2]) -> impl Iterator<Item = f32> + use<> {
        let step = self.car.length;
        (0..).map(move |index| from + index as f32 * step).take_while(move |&s| s < to)
    }

    /// The ramps with the straightest flights, well apart.
    fn wedges(&self, count: usize, flight_s: f32) -> Vec<Wedge> {
        let mut spots: Vec<_> =
            self.places(self.open).filter_map(|lip| Some((self.swerve(lip, flight_s)?, lip))).collect();
        spots.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut lips: Vec<f32> = Vec::new();
        for (_, lip) in spots {
            let apart =
                (0.5 * self.length / count as f32).max(4.0 * (flight_s + RUN_OUT) * self.routes.glance(lip).speed);
            if lips.len() < count && lips.iter().all(|other| (other - lip).abs() > apart) {
                lips.push(lip);
            }
        }
        lips.sort_by(f32::total_cmp);
        let wedge = |lip: f32| {
            // Wings go on pressing a car down in the air.
            let speed = self.routes.glance(lip).speed;
            let gravity = GRAVITY + self.car.downforce_factor() / self.car.mass * speed * speed;
            let (run, fall) = (RAMP_LENGTH * self.car.length, 0.5 * gravity * flight_s * flight_s);
            Wedge { span: [lip - run, lip], slope: (fall / (speed * flight_s + run)).min(STEEPEST) }
        };
        lips.into_iter().map(wedge).collect()
    }

    /// Metres by which the racing line would leave a car that flew straight from a `lip`, if it is safe to.
    fn swerve(&self, lip: f32, flight_s: f32) -> Option<f32> {
        let speed = self.routes.glance(lip).speed;
        let is_straight = self.routes.glance(lip - RUN_UP * speed).clear > RUN_UP + flight_s + RUN_OUT;
        let reach = 1.3 * speed * flight_s;
        let bends = self.places([lip - 0.3 * reach, lip + reach]).map(|s| self.routes.glance(s).curvature.abs());
        let swerve = 0.5 * bends.fold(0.0, f32::max) * reach * reach;
        (is_straight && swerve < MOST_SWERVE * self.car.width).then_some(swerve)
    }

    /// In each equal part of the lap, the box that is cheapest to fetch. It lies in a passing lane, so its branch is a
    /// smooth line with safe speeds.
    fn branches(&self, count: usize, wedges: &[Wedge], flight_s: f32) -> Vec<Branch> {
        let part = (self.open[1] - self.open[0]) / count as f32;
        let mut branches: Vec<Branch> = Vec::new();
        for from in (0..count).map(|index| self.open[0] + index as f32 * part) {
            let earliest = branches.last().map_or(0.0, |last| last.span[1]);
            let options =
                self.places([from, from + part]).flat_map(|s| [0, 1].map(|side| self.branch(s, side))).flatten();
            let is_clear = |branch: &Branch| {
                let landing = |wedge: &Wedge| wedge.span[1] + 1.3 * flight_s * self.routes.glance(wedge.span[1]).speed;
                branch.span[0] > earliest
                    && wedges.iter().all(|wedge| branch.span[1] < wedge.span[0] || branch.span[0] > landing(wedge))
            };
            let cheapest = options.filter(|(_, branch)| is_clear(branch)).min_by(|a, b| a.0.total_cmp(&b.0));
            branches.extend(cheapest.map(|(_, branch)| branch));
        }
        branches
    }

    /// The branch to a box at `s` in one lane, and the seconds that its slower speeds cost.
    fn branch(&self, s: f32, side: usize) -> Option<(f32, Branch)> {
        let there = self.routes.glance(s);
        let (span, offset) = ([s - BRANCH_TIME * there.speed, s], there.offsets[1 + side]);
        let losses = self.places([span[0], s + there.speed]).map(|s| self.routes.glance(s));
        let loss = losses.map(|at| self.car.length * (1.0 / at.ceilings[1 + side] - 1.0 / at.speed.max(0.1)).max(0.0));
        let detour = (offset - there.offsets[0]).abs() / self.car.width;
        (detour > LEAST_DETOUR).then(|| (loss.sum::<f32>() + 0.01 * detour, Branch { span, offset, side }))
    }
}
