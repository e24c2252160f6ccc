//! Routes for cars with full physics. Those who keep no law also turn round, and take the shortcuts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hairpin_streets::plane::Vector;
use hairpin_streets::{Class, Exit, JunctionId, Pose, RoadId, Streets, Turn};
use serde::{Deserialize, Serialize};

use crate::course::{Course, lanes_of};

/// What a route reckons on for a driver who heeds no limit, in m/s: on a road, and over an open area.
const HASTE: f32 = 20.0;
const OPEN_HASTE: f32 = 16.0;
/// Seconds lost in a turn, and in turning round.
const TURN_S: f32 = 2.0;
const U_TURN_S: f32 = 7.0;
/// Seconds lost in a turn that the car is too fast for, or in the wrong lane for.
const LATE_TURN_S: f32 = 1000.0;
/// A lawful driver changes no lane this near a junction.
pub const LATE_M: f32 = 20.0;

/// A stretch between two junctions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leg {
    Road(RoadId),
    Shortcut { index: u32, is_backwards: bool },
}

/// A place on a road.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Address {
    pub road: RoadId,
    pub s: f32,
}

/// Where a route begins.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub leg: Leg,
    /// Its number from the kerb.
    pub lane: u8,
    pub s: f32,
}

/// What a driver likes in a route.
#[derive(Clone, Copy, Debug)]
pub struct Taste {
    pub is_lawful: bool,
    pub knows_shortcuts: bool,
    /// From -1, for back streets, to 1, for main roads.
    pub main_roads: f32,
}

/// A leg that has been reached by the quickest way, with the seconds and metres to its start.
#[derive(Clone, Copy, Debug)]
pub struct Visit {
    pub leg: Leg,
    pub seconds: f32,
    pub metres: f32,
    /// Whether the way to it begins with a turn that the car has left too late.
    pub is_late: bool,
    number: usize,
    parent: Option<usize>,
}

/// Dijkstra's search, as an iterator over the legs in the order of their nearness. An origin's own leg comes first,
/// from before the origin, and may come again.
pub struct Explorer<'a> {
    streets: &'a Streets,
    taste: Taste,
    origins: Vec<Origin>,
    speed: f32,
    /// Every way to a leg that has been thought of, the origins first.
    visits: Vec<Visit>,
    /// Their numbers, by the bits of their seconds from now, which are never negative.
    queue: BinaryHeap<Reverse<(u32, usize)>>,
    is_seen: Vec<bool>,
}

impl Leg {
    pub fn length(self, streets: &Streets) -> f32 {
        match self {
            Self::Road(road) => streets[road].length,
            Self::Shortcut { index, .. } => streets.shortcuts[index as usize].path.length(),
        }
    }

    /// On a road, that is in the lane at the kerb.
    pub fn at(self, streets: &Streets, s: f32) -> Pose {
        match self {
            Self::Road(road) => streets[streets[road].lanes[0]].path.at(s),
            Self::Shortcut { index, is_backwards: false } => streets.shortcuts[index as usize].path.at(s),
            Self::Shortcut { index, is_backwards: true } => {
                streets.shortcuts[index as usize].path.at(self.length(streets) - s).reversed()
            }
        }
    }

    pub fn road(self) -> Option<RoadId> {
        if let Self::Road(road) = self { Some(road) } else { None }
    }

    pub fn end(self, streets: &Streets) -> JunctionId {
        match self {
            Self::Road(road) => streets[road].to,
            Self::Shortcut { index, is_backwards } => {
                streets.shortcuts[index as usize].ends[usize::from(!is_backwards)]
            }
        }
    }
}

impl Address {
    pub fn pose(self, streets: &Streets) -> Pose {
        Leg::Road(self.road).at(streets, self.s)
    }

    /// The same place in the other direction, on a two-way street.
    pub fn across(self, streets: &Streets) -> Option<Self> {
        let road = streets[self.road].opposite?;
        Some(Self { road, s: (1.0 - self.s / streets[self.road].length) * streets[road].length })
    }

    pub fn origin(self) -> Origin {
        Origin { leg: Leg::Road(self.road), lane: 0, s: self.s }
    }
}

impl Origin {
    /// The lane that is nearest to a pose, and most nearly runs its way.
    pub fn near(streets: &Streets, pose: &Pose) -> Self {
        let mut best = (f32::MAX, Self { leg: Leg::Road(RoadId(0)), lane: 0, s: 0.0 });
        let consider = |best: &mut (f32, Self), road: RoadId| {
            for (index, &lane) in streets[road].lanes.iter().enumerate() {
                let s = streets[lane].path.project(pose.point(), None)[0].clamp(0.0, streets[road].length);
                let there = streets[lane].path.at(s);
                let cost = there.point().distance(pose.point()) + 3.0 * (there.position[2] - pose.position[2]).abs()
                    - 4.0 * there.facing.dot(pose.facing);
                if cost < best.0 {
                    *best = (cost, Self { leg: Leg::Road(road), lane: index as u8, s });
                }
            }
        };
        for radius in [25.0, 200.0] {
            streets.roads_near(pose.point(), radius, |road| consider(&mut best, road));
            if best.0 < radius {
                return best.1;
            }
        }
        (0..streets.roads.len() as u32).for_each(|road| consider(&mut best, RoadId(road)));
        best.1
    }

    pub fn address(self) -> Option<Address> {
        Some(Address { road: self.leg.road()?, s: self.s })
    }
}

impl Taste {
    pub const LAWFUL: Self = Self { is_lawful: true, knows_shortcuts: false, main_roads: 0.0 };

    /// For a driver who has no lawful way.
    pub fn lawless(self) -> Self {
        Self { is_lawful: false, ..self }
    }

    fn speed(self, streets: &Streets, leg: Leg) -> f32 {
        let Leg::Road(road) = leg else { return OPEN_HASTE };
        let liking = if streets[road].class == Class::Local { -self.main_roads } else { self.main_roads };
        (if self.is_lawful { streets[road].limit } else { HASTE }) * (1.0 + 0.5 * liking)
    }
}

impl<'a> Explorer<'a> {
    /// From a car that is going at `speed`.
    pub fn new(streets: &'a Streets, taste: Taste, origin: Origin, speed: f32) -> Self {
        let is_seen = vec![false; streets.roads.len() + 2 * streets.shortcuts.len()];
        let turned = origin.address().and_then(|address| address.across(streets)).filter(|_| !taste.is_lawful);
        let origins: Vec<_> = [origin].into_iter().chain(turned.map(Address::origin)).collect();
        let mut explorer =
            Self { streets, taste, origins, speed, visits: Vec::new(), queue: BinaryHeap::new(), is_seen };
        for (origin, delay) in explorer.origins.clone().into_iter().zip([0.0, U_TURN_S + 0.3 * speed.abs()]) {
            let (leg, number) = (origin.leg, explorer.visits.len());
            let seconds = delay - origin.s / taste.speed(streets, leg);
            explorer.visits.push(Visit { leg, seconds, metres: -origin.s, is_late: false, number, parent: None });
            explorer.queue.push(Reverse((f32::to_bits(delay), number)));
        }
        explorer
    }

    pub fn taste(&self) -> Taste {
        self.taste
    }

    /// The quickest course to an address, or for a driver who keeps no law to either side of the street there.
    pub fn course_to(mut self, address: Address) -> Option<Course> {
        let across = address.across(self.streets).filter(|_| !self.taste.is_lawful);
        let (visit, end) = self.find_map(|visit| {
            let mut ends = [address].into_iter().chain(across);
            ends.find(|end| visit.leg == Leg::Road(end.road) && visit.metres + end.s >= 0.0).map(|end| (visit, end))
        })?;
        Some(self.course(&visit, end.s))
    }

    /// The course to `s` on a leg that has been visited.
    pub fn course(&self, visit: &Visit, s: f32) -> Course {
        let mut way: Vec<_> = self.way_back(visit).collect();
        way.reverse();
        let legs: Vec<_> = way.iter().map(|visit| visit.leg).collect();
        Course::over(self.streets, self.origins[way[0].number], &legs, s)
    }

    /// A visit and those that led to it, back to the origin.
    pub fn way_back<'b>(&'b self, visit: &'b Visit) -> impl Iterator<Item = &'b Visit> {
        std::iter::successors(Some(visit), |visit| Some(&self.visits[visit.parent?]))
    }

    fn place_of(&self, leg: Leg) -> usize {
        match leg {
            Leg::Road(road) => road.index(),
            Leg::Shortcut { index, is_backwards } => {
                self.streets.roads.len() + 2 * index as usize + usize::from(is_backwards)
            }
        }
    }

    fn go_on(&mut self, from: &Visit) {
        let (streets, taste, speed) = (self.streets, self.taste, self.speed);
        let origin = self.origins.get(from.number).copied();
        let (length, junction) = (from.leg.length(streets), from.leg.end(streets));
        let (seconds, metres) = (from.seconds + length / taste.speed(streets, from.leg), from.metres + length);
        let mut offer = |leg: Leg, delay: f32, across: f32| {
            let is_late = from.is_late || delay >= LATE_TURN_S;
            if !self.is_seen[self.place_of(leg)] {
                let (seconds, number) = (seconds.max(0.0) + delay + across / HASTE, self.visits.len());
                self.visits.push(Visit {
                    leg,
                    seconds,
                    metres: metres + across,
                    is_late,
                    number,
                    parent: Some(from.number),
                });
                self.queue.push(Reverse((seconds.to_bits(), number)));
            }
        };
        match from.leg {
            Leg::Road(road) => {
                for exit in &streets[road].exits {
                    let delay = if exit.turn == Turn::Straight { 0.0 } else { TURN_S };
                    let is_late = origin.is_some_and(|origin| is_too_late(streets, taste, origin, speed, exit));
                    offer(Leg::Road(exit.to), if is_late { LATE_TURN_S } else { delay }, streets[exit.links[0]].length);
                }
                let back = streets[road].opposite.filter(|_| !taste.is_lawful);
                let is_late = origin.is_some_and(|origin| is_too_fast(streets, origin, speed + 4.0));
                let delay = if is_late { LATE_TURN_S + U_TURN_S } else { U_TURN_S };
                back.into_iter().for_each(|back| offer(Leg::Road(back), delay, 0.0));
            }
            Leg::Shortcut { .. } => streets[junction].outgoing.iter().for_each(|&on| offer(Leg::Road(on), TURN_S, 0.0)),
        }
        for (index, shortcut) in (0..).zip(&streets.shortcuts).filter(|_| taste.knows_shortcuts) {
            if let Some(end) = shortcut.ends.iter().position(|&end| end == junction) {
                offer(Leg::Shortcut { index, is_backwards: end == 1 }, TURN_S, 0.0);
            }
        }
    }
}

/// Whether a car has left it too late to take an exit from the road that it is on.
fn is_too_late(streets: &Streets, taste: Taste, origin: Origin, speed: f32, exit: &Exit) -> bool {
    let room = origin.leg.length(streets) - origin.s;
    if taste.is_lawful {
        return room < LATE_M && exit.links.iter().all(|&link| lanes_of(streets, link)[0] != origin.lane);
    }
    exit.turn != Turn::Straight && is_too_fast(streets, origin, speed)
}

/// Whether braking at 7 m/s² would leave a car above 11 m/s in the junction ahead.
fn is_too_fast(streets: &Streets, origin: Origin, speed: f32) -> bool {
    speed * speed > 120.0 + 14.0 * (origin.leg.length(streets) - origin.s + 3.0)
}

impl Iterator for Explorer<'_> {
    type Item = Visit;

    fn next(&mut self) -> Option<Visit> {
        loop {
            let visit = self.visits[self.queue.pop()?.0.1];
            let place = self.place_of(visit.leg);
            if !self.is_seen[place] {
                self.is_seen[place] = visit.parent.is_some();
                self.go_on(&visit);
                return Some(visit);
            }
        }
    }
}
