//! The state of eight races.

use std::sync::Arc;

use hairpin_base::columns;
use hairpin_base::simd::{Columns, LANES, Lanes};
use hairpin_env::StoredPack;
use hairpin_env::driver::MEMORY;
use hairpin_vehicle::{Body, Chassis, Controls, Ground, Tuning};

use crate::course::Courses;
use crate::place::Place;
use crate::scoring::Criteria;
use crate::timing::{Incidents, Laps};
use crate::{Rules, Venue};

columns! {
    /// What each race has one of.
    pub struct Marshal {
        /// Which of the scenarios it follows, and at which of that one's venues.
        pub scenario: Lanes,
        pub venue: Lanes,
        /// Ticks since the start.
        pub tick: Lanes,
        /// The `s` that laps are counted from.
        pub line: Lanes,
        /// Laps to the finish, or 0 for none.
        pub laps: Lanes,
        /// The seed of its sensor noise, in two halves of 24 bits.
        pub noise: [Lanes; 2],
        /// The player's greatest progress.
        pub furthest: Lanes,
        /// The progress and the tick at which the player last counted as moving on.
        pub landmark: [Lanes; 2],
        /// The sum of the player's leads over nearby rivals.
        pub lead: Lanes,
        /// Why the last step ended the episode, or 0.
        pub ending: Lanes,
    }
}

columns! {
    /// The state of the car in one seat of each race.
    pub struct Runner {
        /// 1 if the race has a car in this seat, or else 0.
        pub entered: Lanes,
        /// 1 while it is on the track. A car leaves at the end of an open stage.
        pub present: Lanes,
        pub body: Body,
        pub controls: Controls,
        pub tuning: Tuning,
        pub ground: Ground,
        pub place: Place,
        pub laps: Laps,
        pub incidents: Incidents,
        /// The episode's multipliers on power and grip, before the director's.
        pub luck: [Lanes; 2],
        /// What the director adds to skill, power and grip.
        pub handicap: [Lanes; 3],
        /// From 0 in clean air to 1 right behind another car.
        pub slipstream: Lanes,
        pub memory: [Lanes; MEMORY],
    }
}

/// Up to eight races. The player is in seat 0.
pub struct Pack {
    /// How many lanes hold a race.
    pub(crate) worlds: usize,
    pub(crate) marshal: Marshal,
    pub(crate) runners: Vec<Runner>,
    /// The player's controls on their way to the car, a tick apart, oldest first.
    pub(crate) delayed: Vec<Controls>,
    /// The rest follows from each race's venue and rules, so snapshots leave it out.
    /// While a seat has the same car in every lane, it shares that car's own chassis.
    pub(crate) chassis: Vec<Arc<Chassis>>,
    pub(crate) courses: Courses,
    pub(crate) criteria: Criteria,
    /// Whether the caller's actions drive the player.
    pub(crate) manual: [bool; LANES],
}

impl Runner {
    /// An empty seat. The kernels move it like any other, so it holds a car with its brakes on.
    pub fn parked() -> Self {
        let (mut runner, one) = (Self { tuning: Tuning::NEUTRAL, ..Self::default() }, Lanes::splat(1.0));
        (runner.body.facing[0], runner.controls.brake, runner.laps.finished) = (one, one, one);
        runner
    }
}

impl Pack {
    /// A pack with no race under way.
    pub(crate) fn parked(worlds: usize, venue: &Venue, seats: usize, delay_ticks: usize) -> Self {
        Self {
            worlds,
            marshal: Marshal::default(),
            runners: vec![Runner::parked(); seats],
            delayed: vec![Controls::default(); delay_ticks],
            chassis: (0..seats).map(|seat| Arc::clone(venue.chassis(seat))).collect(),
            courses: Courses::all(&venue.course),
            criteria: Criteria::default(),
            manual: [false; LANES],
        }
    }

    /// Gives one lane the constants of its venue.
    pub(crate) fn furnish(&mut self, lane: usize, venue: &Venue, rules: &Rules) {
        self.courses.set(lane, &venue.course);
        self.criteria.set(lane, venue, rules);
        self.manual[lane] = venue.seats[0].driver.is_none();
        for (seat, chassis) in self.chassis.iter_mut().enumerate() {
            if !Arc::ptr_eq(chassis, venue.chassis(seat)) {
                Arc::make_mut(chassis).copy_lane(venue.chassis(seat), lane);
            }
        }
    }

    /// Metres from the line that one car has covered; negative on the grid.
    #[inline]
    pub(crate) fn distance(&self, seat: usize, lane: usize) -> f64 {
        let place = &self.runners[seat].place;
        f64::from(place.wraps[lane]) * f64::from(self.courses.extent.period[lane])
            + (f64::from(place.s[lane]) - f64::from(self.marshal.line[lane]))
    }

    /// Metres that one car has come since the start.
    #[inline]
    pub(crate) fn progress(&self, seat: usize, lane: usize) -> f64 {
        self.distance(seat, lane) - f64::from(self.runners[seat].laps.start[lane])
    }

    /// The seats that have a car in one race.
    pub(crate) fn seats(&self, lane: usize) -> impl Iterator<Item = usize> {
        (0..self.runners.len()).filter(move |&seat| self.runners[seat].entered[lane] > 0.0)
    }
}

impl Clone for Pack {
    fn clone(&self) -> Self {
        let (runners, delayed, chassis) = (self.runners.clone(), self.delayed.clone(), self.chassis.clone());
        Self { runners, delayed, chassis, courses: self.courses.clone(), ..*self }
    }

    /// Keeps the allocations, since same-step resets copy packs as they run.
    fn clone_from(&mut self, source: &Self) {
        (self.worlds, self.marshal) = (source.worlds, source.marshal);
        (self.criteria, self.manual) = (source.criteria, source.manual);
        (0..LANES).for_each(|lane| self.courses.set(lane, &source.courses.lanes[lane]));
        self.runners.clone_from(&source.runners);
        self.delayed.clone_from(&source.delayed);
        self.chassis.clone_from(&source.chassis);
    }
}

impl StoredPack for Pack {
    fn column_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        Marshal::name_columns("race", &mut names);
        (0..self.runners.len()).for_each(|seat| Runner::name_columns(&format!("car.{seat}"), &mut names));
        (0..self.delayed.len()).for_each(|tick| Controls::name_columns(&format!("delayed.{tick}"), &mut names));
        names
    }

    fn stored_columns(&mut self) -> Vec<&mut Lanes> {
        let runners = self.runners.iter_mut().flat_map(Columns::columns_mut);
        let delayed = self.delayed.iter_mut().flat_map(Columns::columns_mut);
        self.marshal.columns_mut().iter_mut().chain(runners).chain(delayed).collect()
    }
}
