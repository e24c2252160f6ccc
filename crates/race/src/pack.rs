//! The state of eight races.

use std::sync::Arc;

use hairpin_base::columns;
use hairpin_base::random::Stream;
use hairpin_base::simd::{Columns, LANES, Lanes};
use hairpin_env::StoredPack;
use hairpin_env::driver::{Command, MEMORY};
use hairpin_mind::{Entry, State};
use hairpin_vehicle::{Body, Chassis, Controls, Ground, Tuning};

use crate::arcade::Kit;
use crate::course::Courses;
use crate::directing::Handicaps;
use crate::endurance::{Stakes, Stint, Visit};
use crate::minds::Orders;
use crate::pilots::Crews;
use crate::place::Place;
use crate::scoring::Criteria;
use crate::stewards::Record;
use crate::timing::{Incidents, Laps};
use crate::{Arcade, Event, OnCrash, Rules, Venue};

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
        /// The seed of all that is random once it has begun, in two halves of 24 bits.
        pub seed: [Lanes; 2],
        pub stakes: Stakes,
    }
}

columns! {
    /// What scoring keeps on one agent of each race.
    pub struct Agent {
        /// Its greatest progress.
        pub furthest: Lanes,
        /// The progress and the tick at which it last counted as moving on.
        pub landmark: [Lanes; 2],
        /// The sum of its leads over nearby rivals.
        pub lead: Lanes,
        /// Why its episode is over, or 0.
        pub ending: Lanes,
    }
}

columns! {
    /// The state of the car in one seat of each race.
    pub struct Runner {
        /// 1 if the race has a car in this seat, or else 0.
        pub entered: Lanes,
        /// 1 while it is on the track. A car leaves for the pit lane, and at the end of an open stage.
        pub present: Lanes,
        /// 1 if it is in the race, and not a civilian.
        pub racing: Lanes,
        /// 1 once its agent's episode is over for good, and nobody drives it.
        pub retired: Lanes,
        pub body: Body,
        pub controls: Controls,
        pub tuning: Tuning,
        pub ground: Ground,
        pub place: Place,
        pub laps: Laps,
        pub incidents: Incidents,
        /// The episode's multipliers on power and grip, before the director's.
        pub luck: [Lanes; 2],
        pub handicap: Handicaps,
        /// From 0 in clean air to 1 right behind another car.
        pub slipstream: Lanes,
        /// 1 if its driver is a pilot.
        pub scripted: Lanes,
        /// Its driver's own pace, braking, consistency and aggression.
        pub skills: [Lanes; 4],
        pub record: Record,
        pub kit: Kit,
        pub stint: Stint,
        pub visit: Visit,
        /// What its mind asks of its driver.
        pub orders: Orders,
    }
}

/// Up to eight races. The agents have the first seats, and the player is the one in seat 0.
pub struct Pack {
    /// How many lanes hold a race.
    pub(crate) worlds: usize,
    pub(crate) marshal: Marshal,
    pub(crate) runners: Vec<Runner>,
    pub(crate) agents: Vec<Agent>,
    /// For each agent in turn, its controls on their way to the car, a tick apart, oldest first.
    pub(crate) delayed: Vec<Controls>,
    /// What a driver who is held to an agent's actions asked for as the step began.
    pub(crate) held: [Command; LANES],
    /// Each race's scripted drivers.
    pub(crate) crews: [Crews; LANES],
    /// Their memories as columns, a set for each seat. It is filled only on the way to and from a snapshot.
    stowed: Vec<[Lanes; MEMORY]>,
    /// What has happened in each lane during the latest step.
    pub(crate) events: Vec<(usize, Event)>,
    /// The state of each race's minds, if it has any, and what they have done during the latest step.
    pub(crate) minds: [Option<Box<State>>; LANES],
    pub(crate) thoughts: Vec<(usize, Entry)>,
    /// The rest follows from each race's venue and rules, so snapshots leave it out.
    /// While a seat has the same car in every lane, it shares that car's own chassis.
    pub(crate) chassis: Vec<Arc<Chassis>>,
    pub(crate) courses: Courses,
    pub(crate) criteria: Criteria,
    pub(crate) arcades: [Option<Arc<Arcade>>; LANES],
    /// Whether the caller's actions drive the agents.
    pub(crate) manual: [bool; LANES],
    pub(crate) on_crash: [Option<OnCrash>; LANES],
}

impl Runner {
    /// An empty seat. The kernels move it like any other, so it holds a car with its brakes on.
    pub fn parked() -> Self {
        let (mut runner, one) = (Self { tuning: Tuning::NEUTRAL, ..Self::default() }, Lanes::splat(1.0));
        (runner.body.facing[0], runner.controls.brake, runner.laps.finished) = (one, one, one);
        runner
    }

    /// Cosine and sine of the centre line's heading where one lane's car is.
    #[inline]
    pub fn track_direction(&self, lane: usize) -> [f32; 2] {
        let [[east, north], [cos, sin]] = [&self.body.facing, &self.place.alignment].map(|[a, b]| [a[lane], b[lane]]);
        [east * cos + north * sin, north * cos - east * sin]
    }
}

impl Pack {
    /// A pack with no race under way.
    pub(crate) fn parked(worlds: usize, venue: &Venue, seats: usize, delay_ticks: usize) -> Self {
        Self {
            worlds,
            marshal: Marshal::default(),
            runners: vec![Runner::parked(); seats],
            agents: vec![Agent::default(); venue.agents],
            delayed: vec![Controls::default(); venue.agents * delay_ticks],
            held: Default::default(),
            crews: Default::default(),
            stowed: Vec::new(),
            events: Vec::new(),
            minds: Default::default(),
            thoughts: Vec::new(),
            arcades: Default::default(),
            chassis: (0..seats).map(|seat| Arc::clone(venue.chassis(seat))).collect(),
            courses: Courses::all(&venue.course),
            criteria: Criteria::default(),
            manual: [false; LANES],
            on_crash: [None; LANES],
        }
    }

    /// Gives one lane the constants of its venue.
    pub(crate) fn furnish(&mut self, lane: usize, venue: &Venue, rules: &Rules) {
        self.courses.set(lane, &venue.course);
        self.criteria.set(lane, venue, rules);
        self.crews[lane].muster(venue);
        self.arcades[lane].clone_from(&venue.arcade);
        self.manual[lane] = venue.seats[0].driver.is_none();
        self.on_crash[lane] = rules.on_crash.or((self.agents.len() > 1).then_some(OnCrash::Remove));
        for (seat, chassis) in self.chassis.iter_mut().enumerate() {
            if !Arc::ptr_eq(chassis, venue.chassis(seat)) {
                Arc::make_mut(chassis).copy_lane(venue.chassis(seat), lane);
            }
        }
    }

    /// Makes one race what it is in another pack of as many seats.
    pub(crate) fn copy_lane(&mut self, source: &Self, lane: usize) {
        self.marshal.copy_lane(&source.marshal, lane);
        self.runners.iter_mut().zip(&source.runners).for_each(|(ours, theirs)| ours.copy_lane(theirs, lane));
        self.agents.iter_mut().zip(&source.agents).for_each(|(ours, theirs)| ours.copy_lane(theirs, lane));
        self.delayed.iter_mut().zip(&source.delayed).for_each(|(ours, theirs)| ours.copy_lane(theirs, lane));
        self.crews[lane].clone_from(&source.crews[lane]);
        self.minds[lane].clone_from(&source.minds[lane]);
        self.forget_step(lane);
        for (ours, theirs) in self.chassis.iter_mut().zip(&source.chassis) {
            if !Arc::ptr_eq(ours, theirs) {
                Arc::make_mut(ours).copy_lane(theirs, lane);
            }
        }
        self.courses.set(lane, &source.courses.lanes[lane]);
        self.criteria.copy_lane(&source.criteria, lane);
        self.arcades[lane].clone_from(&source.arcades[lane]);
        (self.manual[lane], self.on_crash[lane]) = (source.manual[lane], source.on_crash[lane]);
    }

    /// Drops what one race has logged during the latest step.
    pub(crate) fn forget_step(&mut self, lane: usize) {
        self.events.retain(|(other, _)| *other != lane);
        self.thoughts.retain(|(other, _)| *other != lane);
    }

    /// Gives the crews the memories that a snapshot's columns have been read into.
    pub(crate) fn unstow(&mut self) {
        let stowed = std::mem::take(&mut self.stowed);
        for (lane, crews) in self.crews.iter_mut().enumerate() {
            crews.each_memory(|seat, index, value| *value = stowed[seat][index][lane]);
        }
    }

    /// One race's own randomness.
    #[inline]
    pub(crate) fn random(&self, lane: usize) -> Stream {
        Stream::new((self.marshal.seed[0][lane] as u64) << 24 | self.marshal.seed[1][lane] as u64)
    }

    /// Metres from the line to the finish, or 0 if there is none.
    pub(crate) fn race_length(&self, lane: usize) -> f64 {
        f64::from(self.marshal.laps[lane]) * f64::from(self.courses.extent.length[lane])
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

    /// Those of them that are not civilians.
    pub(crate) fn racers(&self, lane: usize) -> impl Iterator<Item = usize> {
        (0..self.runners.len()).filter(move |&seat| self.runners[seat].racing[lane] > 0.0)
    }

    /// The seat that a director takes for the player's: that of the foremost agent who is still driving.
    pub(crate) fn leading_agent(&self, lane: usize) -> usize {
        let driving = (0..self.agents.len()).filter(|&seat| self.runners[seat].retired[lane] == 0.0);
        driving.max_by(|&a, &b| self.distance(a, lane).total_cmp(&self.distance(b, lane))).unwrap_or(0)
    }

    /// The `s` and offset of each hazard on the road in one race.
    pub(crate) fn hazards(&self, lane: usize) -> impl Iterator<Item = [f32; 2]> {
        let hazards = self.runners.iter().map(|runner| &runner.kit.hazard);
        hazards.filter(move |[dropped, ..]| dropped[lane] > 0.0).map(move |[_, s, offset]| [s[lane], offset[lane]])
    }
}

impl Clone for Pack {
    fn clone(&self) -> Self {
        Self {
            runners: self.runners.clone(),
            agents: self.agents.clone(),
            delayed: self.delayed.clone(),
            crews: self.crews.clone(),
            stowed: Vec::new(),
            events: self.events.clone(),
            minds: self.minds.clone(),
            thoughts: self.thoughts.clone(),
            chassis: self.chassis.clone(),
            courses: self.courses.clone(),
            arcades: self.arcades.clone(),
            ..*self
        }
    }

    /// Keeps the allocations, since same-step resets copy packs as they run.
    fn clone_from(&mut self, source: &Self) {
        (self.worlds, self.marshal) = (source.worlds, source.marshal);
        (self.criteria, self.manual, self.on_crash) = (source.criteria, source.manual, source.on_crash);
        (0..LANES).for_each(|lane| self.courses.set(lane, &source.courses.lanes[lane]));
        self.runners.clone_from(&source.runners);
        self.agents.clone_from(&source.agents);
        self.delayed.clone_from(&source.delayed);
        self.crews.clone_from(&source.crews);
        self.events.clone_from(&source.events);
        self.minds.clone_from(&source.minds);
        self.thoughts.clone_from(&source.thoughts);
        self.chassis.clone_from(&source.chassis);
        self.arcades.clone_from(&source.arcades);
    }
}

impl StoredPack for Pack {
    fn column_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        Marshal::name_columns("race", &mut names);
        // Stored snapshots have the first agent's columns among the race's own.
        Agent::name_columns("race", &mut names);
        (1..self.agents.len()).for_each(|seat| Agent::name_columns(&format!("agent.{seat}"), &mut names));
        (0..self.runners.len()).for_each(|seat| Runner::name_columns(&format!("car.{seat}"), &mut names));
        (0..self.delayed.len()).for_each(|tick| Controls::name_columns(&format!("delayed.{tick}"), &mut names));
        (0..self.runners.len())
            .for_each(|seat| <[Lanes; MEMORY]>::name_columns(&format!("car.{seat}.memory"), &mut names));
        names
    }

    fn stored_columns(&mut self) -> Vec<&mut Lanes> {
        self.stowed = vec![[Lanes::default(); MEMORY]; self.runners.len()];
        for (lane, crews) in self.crews.iter_mut().enumerate() {
            crews.each_memory(|seat, index, value| self.stowed[seat][index][lane] = *value);
        }
        let agents = self.agents.iter_mut().flat_map(Columns::columns_mut);
        let runners = self.runners.iter_mut().flat_map(Columns::columns_mut);
        let delayed = self.delayed.iter_mut().flat_map(Columns::columns_mut);
        self.marshal
            .columns_mut()
            .iter_mut()
            .chain(agents)
            .chain(runners)
            .chain(delayed)
            .chain(self.stowed.iter_mut().flatten())
            .collect()
    }
}
