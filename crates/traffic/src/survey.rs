//! The survey that begins a round: who is on each road, what lies in their way, and who wants each junction.

use std::cell::Cell;
use std::ops::Range;

use hairpin_streets::{JunctionId, LaneId, Point, RoadId};
use serde::{Deserialize, Serialize};

use crate::berths::Runs;
use crate::car::{Car, Hold};
use crate::guests::Guest;
use crate::network::Lanes;
use crate::router::Router;
use crate::rules::Rules;
use crate::sight::Viewer;
use crate::{CLEAR, STEP};

const NONE: u32 = u32::MAX;
/// Someone who is not on the road yet.
pub(crate) const NEWCOMER: Who = Who::Car(NONE);

/// Whom a hazard or a claim belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Who {
    /// By its index among the cars.
    Car(u32),
    /// By its id.
    Guest(u32),
    Nobody,
}

/// Some lanes of a road, between two places.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Stretch {
    pub road: RoadId,
    pub lanes: Lanes,
    pub ends: [f32; 2],
}

impl Stretch {
    pub fn of(car: &Car) -> Self {
        Self { road: car.road, lanes: car.lanes, ends: [car.s - car.half, car.s + car.half] }
    }
}

/// Something on a stretch of road that is not among the road's own cars.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hazard {
    pub road: RoadId,
    pub lanes: Lanes,
    /// The link that it is on, if it lies before the road's start.
    pub link: Option<LaneId>,
    pub rear: f32,
    pub front: f32,
    /// Along the road, and never backwards.
    pub speed: f32,
    pub who: Who,
    pub kind: Danger,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Danger {
    /// A car that is new to the road, or has borrowed a piece of it.
    Car,
    /// A request for a gap, which only those who can stop with ease heed.
    Plea,
    Walker {
        is_careless: bool,
    },
    /// `is_going_on` says that it will not wait at the line.
    Guest {
        is_going_on: bool,
    },
    /// A guest that stands for no reason, or a wreck.
    Obstacle,
}

impl Hazard {
    pub fn standing(Stretch { road, lanes, ends: [rear, front] }: Stretch, kind: Danger) -> Self {
        Self { road, lanes, link: None, rear, front, speed: 0.0, who: Who::Nobody, kind }
    }
}

/// A vehicle's hold on a link, or its wish for one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub who: Who,
    pub link: LaneId,
    /// Where its centre is along the link: negative before it.
    pub progress: f32,
    pub speed: f32,
    pub half: f32,
    pub is_granted: bool,
    /// Whether the survey lists the car under the road beyond.
    pub has_crossed: bool,
    pub hold: Hold,
    /// Steps for which it, or anyone that it holds up, has waited.
    pub urgency: u32,
}

#[derive(Clone, Debug)]
struct RoadNotes {
    cars: Range<u32>,
    hazards: u32,
    /// Seconds that a newcomer would lose here.
    delay: f32,
    longest_wait: u32,
}

#[derive(Clone, Copy, Debug)]
struct JunctionNotes {
    claims: u32,
    closure: Closure,
}

/// Who is kept out of a junction by an accident, present or foreseen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Closure {
    Nobody,
    /// All but those who follow the cause of it, from this road.
    AllBut(RoadId),
    All,
}

const QUIET_ROAD: RoadNotes = RoadNotes { cars: 0..0, hazards: NONE, delay: 0.0, longest_wait: 0 };
const QUIET_JUNCTION: JunctionNotes = JunctionNotes { claims: NONE, closure: Closure::Nobody };

/// Its tables are as long as the map's, but it touches and clears only the entries in use.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    roads: Vec<RoadNotes>,
    junctions: Vec<JunctionNotes>,
    noted_roads: Vec<RoadId>,
    noted_junctions: Vec<JunctionId>,
    /// Each with the index of the next on its road.
    hazards: Vec<(Hazard, u32)>,
    /// Each with the index of the next at its junction.
    claims: Vec<(Claim, u32)>,
    movers: Vec<Car>,
    /// For each car, the steps for which it, or anyone that it holds up, has waited.
    pub urgencies: Vec<u32>,
    /// For each guest, its place on the lane that it lines up with.
    pub guests_seen: Vec<Option<Viewer>>,
    /// The centres of the bubbles.
    pub agents: Vec<Point>,
    pub berths: Runs,
}

/// The memory that rounds reuse. It belongs to the thread, and nothing in it outlasts a round.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    pub survey: Survey,
    pub router: Router,
}

thread_local! {
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

impl Scratch {
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        let mut scratch = SCRATCH.take().unwrap_or_default();
        let result = work(&mut scratch);
        SCRATCH.set(Some(scratch));
        result
    }
}

impl Survey {
    /// Forgets the last round, drops the cars that have gone, and sorts the rest by road and by distance along it.
    pub fn begin(&mut self, rules: &Rules, cars: &mut Vec<Car>) {
        self.noted_roads.drain(..).for_each(|road| self.roads[road.index()] = QUIET_ROAD);
        self.noted_junctions.drain(..).for_each(|junction| self.junctions[junction.index()] = QUIET_JUNCTION);
        self.roads.resize(self.roads.len().max(rules.streets.roads.len()), QUIET_ROAD);
        self.junctions.resize(self.junctions.len().max(rules.streets.junctions.len()), QUIET_JUNCTION);
        self.hazards.clear();
        self.claims.clear();
        self.guests_seen.clear();
        self.sort(cars);
        self.urgencies.clear();
        let mut start = 0;
        for run in cars.chunk_by(|a, b| a.road == b.road) {
            let (mut queued, mut longest) = (0, 0);
            for car in run {
                queued += u32::from(car.speed < 2.0);
                longest = longest.max(car.wait);
                self.urgencies.push(car.wait);
            }
            let (road, end) = (run[0].road, start + run.len() as u32);
            let lanes = rules.network.road(road).all.count_ones();
            let delay = 3.0 * queued as f32 / lanes as f32 + 0.5 * longest as f32 * STEP;
            self.roads[road.index()] = RoadNotes { cars: start..end, hazards: NONE, delay, longest_wait: longest };
            self.noted_roads.push(road);
            start = end;
        }
    }

    /// Few cars have changed road since the last round. The rest are all but in order, so each is moved at most twice.
    fn sort(&mut self, cars: &mut Vec<Car>) {
        let is_before = |a: &Car, b: &Car| (a.road < b.road) | ((a.road == b.road) & (a.s < b.s));
        let mut kept = 0;
        for index in 0..cars.len() {
            if cars[index].is_gone() {
                continue;
            }
            if !cars[index].is_filed {
                self.movers.push(Car { is_filed: true, ..cars[index] });
                continue;
            }
            let mut place = kept;
            if place != index {
                cars[place] = cars[index];
            }
            while place > 0 && is_before(&cars[place], &cars[place - 1]) {
                cars.swap(place, place - 1);
                place -= 1;
            }
            kept += 1;
        }
        cars.truncate(kept + self.movers.len());
        self.movers.sort_unstable_by(|a, b| a.road.cmp(&b.road).then(a.s.total_cmp(&b.s)).then(a.id.cmp(&b.id)));
        while let Some(mover) = self.movers.pop() {
            let place = cars[..kept].partition_point(|car| is_before(car, &mover));
            cars.copy_within(place..kept, place + self.movers.len() + 1);
            cars[place + self.movers.len()] = mover;
            kept = place;
        }
    }

    /// Finds the bubbles, and the berths in them.
    pub fn find_berths(&mut self, rules: &Rules, guests: &[Guest]) {
        self.agents.clear();
        self.agents.extend(crate::bubble::agents(guests).map(|agent| agent.pose.point()));
        self.berths.find(&rules.berths, &self.agents, rules.settings.bubble_m);
    }

    /// Lists a car's claims on the junctions behind it and ahead.
    #[inline]
    pub fn post_claims(&mut self, rules: &Rules, car: &Car, index: usize) {
        if let Some(link) = car.came_by.filter(|_| car.s < CLEAR) {
            let progress = rules.network.link(link).length + car.s;
            let claim = Claim { progress, is_granted: true, has_crossed: true, ..self.claim_of(car, index, link) };
            self.claim(rules.network.road(car.road).from, claim);
        }
        if let Some(link) = car.link.filter(|_| !matches!(car.hold, Hold::Queue | Hold::Obstacle) | car.is_granted) {
            self.claim(rules.network.road(car.road).to, self.claim_of(car, index, link));
        }
    }

    /// The claim that a car has, or would have, on a link ahead of it.
    #[inline]
    pub fn claim_of(&self, car: &Car, index: usize, link: LaneId) -> Claim {
        Claim {
            who: Who::Car(index as u32),
            link,
            progress: car.s - car.end,
            speed: car.speed,
            half: car.half,
            is_granted: car.is_granted,
            has_crossed: false,
            hold: car.hold,
            urgency: self.urgencies[index],
        }
    }

    #[inline]
    pub fn claim(&mut self, junction: JunctionId, claim: Claim) {
        let notes = &mut self.junctions[junction.index()];
        if notes.claims == NONE {
            self.noted_junctions.push(junction);
        }
        self.claims.push((claim, notes.claims));
        notes.claims = self.claims.len() as u32 - 1;
    }

    pub fn warn(&mut self, hazard: Hazard) {
        let notes = &mut self.roads[hazard.road.index()];
        self.noted_roads.push(hazard.road);
        self.hazards.push((hazard, notes.hazards));
        notes.hazards = self.hazards.len() as u32 - 1;
    }

    pub fn close(&mut self, junction: JunctionId, closure: Closure) {
        let before = &mut self.junctions[junction.index()].closure;
        *before = if *before == Closure::Nobody || *before == closure { closure } else { Closure::All };
        self.noted_junctions.push(junction);
    }

    pub fn add_delay(&mut self, road: RoadId, seconds: f32) {
        self.roads[road.index()].delay += seconds;
        self.noted_roads.push(road);
    }

    /// The indices of a road's cars, from its start to its end.
    #[inline]
    pub fn cars(&self, road: RoadId) -> Range<usize> {
        let cars = &self.roads[road.index()].cars;
        cars.start as usize..cars.end as usize
    }

    #[inline]
    pub fn hazards(&self, road: RoadId) -> impl Iterator<Item = &Hazard> {
        chain(&self.hazards, self.roads[road.index()].hazards)
    }

    #[inline]
    pub fn claims(&self, junction: JunctionId) -> impl Iterator<Item = &Claim> {
        chain(&self.claims, self.junctions[junction.index()].claims)
    }

    #[inline]
    pub fn closure(&self, junction: JunctionId) -> Closure {
        self.junctions[junction.index()].closure
    }

    pub fn longest_wait(&self, road: RoadId) -> u32 {
        self.roads[road.index()].longest_wait
    }

    #[inline]
    pub fn delay(&self, road: RoadId) -> f32 {
        self.roads[road.index()].delay
    }
}

#[inline]
fn chain<T>(entries: &[(T, u32)], mut next: u32) -> impl Iterator<Item = &T> {
    std::iter::from_fn(move || {
        let (entry, after) = entries.get(next as usize)?;
        next = *after;
        Some(entry)
    })
}
