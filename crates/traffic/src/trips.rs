//! Where drivers go, and by which way.

use std::sync::OnceLock;

use hairpin_base::random::Stream;
use hairpin_streets::plane::{Vector, flat};
use hairpin_streets::{Class, Entry, Road, RoadId, Streets, Turn};
use serde::{Deserialize, Serialize};

use crate::CLEAR;
use crate::car::{Age, Driver};

use crate::router::{Move, Router};
use crate::rules::Rules;
use crate::settings::Settings;

/// How many turns a driver remembers. A longer route is planned again when they run out.
const TURNS: usize = 21;
/// A destination is among this many roads, the cheapest to reach, so that a trip costs the same on any map.
const NEIGHBOURHOOD: std::ops::Range<usize> = 15..150;
/// How far people will walk from their parking place, in metres.
const WALK: f32 = 150.0;
/// A road shorter than this leaves little room to change lanes.
pub(crate) const SHORT: f32 = 8.0 * CLEAR;
/// Trips kept for each road and taste, for bubbles.
const MENU: usize = 4;

/// How much a driver minds time, discomfort, money, and cutting through back streets.
const TASTES: [[f32; 4]; 6] = [
    [0.3, 0.1, 1.5, 1.0],
    [0.3, 0.1, 1.5, 0.0],
    [1.0, 0.2, 0.2, 1.0],
    [1.0, 0.2, 0.2, 0.0],
    [0.3, 1.5, 0.2, 1.0],
    [0.3, 1.5, 0.2, 0.0],
];
/// What a unit of a parking fee is worth, in seconds.
const FEE: f32 = 20.0;

/// A destination, and the exits that lead there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trip {
    pub goal: RoadId,
    /// How many times the driver has had to leave the route, or has found no place to park.
    pub misses: u8,
    pub left: u8,
    /// The last comes first.
    pub exits: [u8; TURNS],
}

impl Trip {
    /// A trip whose route is still to be planned.
    pub fn to(goal: RoadId) -> Self {
        Self { goal, misses: 0, left: 0, exits: [0; TURNS] }
    }

    /// The exits still to take, the last first.
    #[inline]
    pub fn turns(&self) -> &[u8] {
        &self.exits[..usize::from(self.left)]
    }

    /// The roads still to come after `from`.
    pub fn roads<'a>(&'a self, streets: &'a Streets, from: RoadId) -> impl Iterator<Item = RoadId> + 'a {
        self.turns().iter().rev().scan(from, |road, &exit| {
            *road = streets[*road].exits[usize::from(exit)].to;
            Some(*road)
        })
    }

    /// Forgets the route, which the driver has had to leave.
    pub fn miss(&mut self) {
        (self.misses, self.left) = (self.misses.saturating_add(u8::from(self.left > 0)), 0);
    }

    /// The route that the router's last search found.
    pub fn found(router: &Router, goal: RoadId) -> Self {
        let (mut trip, moves) = (Self::to(goal), router.moves_back_from(goal));
        let forgotten = moves.len().saturating_sub(TURNS);
        for by in moves.skip(forgotten) {
            trip.exits[usize::from(trip.left)] = by.exit;
            trip.left += 1;
        }
        trip
    }
}

/// What each road costs to each taste, in seconds or their like.
#[derive(Debug)]
pub(crate) struct Costs {
    roads: Vec<[f32; TASTES.len()]>,
    /// The least cost of a metre, for A*'s estimate.
    least: [f32; TASTES.len()],
    /// Trips from each road, planned when first wanted. Only bubbles use them: their cars live for seconds.
    menus: Vec<[OnceLock<Box<[Trip; MENU]>>; TASTES.len()]>,
}

impl Costs {
    pub fn new(streets: &Streets, settings: &Settings) -> Self {
        let mut costs = Self { roads: Vec::new(), least: [f32::MAX; TASTES.len()], menus: Vec::new() };
        for road in &streets.roads {
            let metres = metres(streets, road);
            let terms = terms(road, metres);
            let totals = TASTES.map(|weights| (0..4).map(|term| weights[term] * terms[term]).sum::<f32>());
            costs.least = std::array::from_fn(|taste| costs.least[taste].min(totals[taste] / metres));
            costs.roads.push(totals);
        }
        if settings.bubble_m.is_some() {
            costs.menus.resize_with(streets.roads.len(), Default::default);
        }
        costs
    }
}

/// A road's length with its share of the junctions. It is never less than the straight line between their centres.
pub(crate) fn metres(streets: &Streets, road: &Road) -> f32 {
    road.length.max(flat(streets[road.from].centre).distance(flat(streets[road.to].centre)))
}

/// A road's time, discomfort, fuel and misbehaviour.
fn terms(road: &Road, metres: f32) -> [f32; 4] {
    let (delay, bother) = match road.entry {
        Entry::NoStop | Entry::Closed => (0.0, 0.0),
        Entry::GiveWay => (3.0, 4.0),
        Entry::StopSign => (6.0, 6.0),
        Entry::Signal { .. } => (12.0, 4.0),
    };
    let drag = road.limit * road.limit / 1200.0;
    [
        metres / road.limit + delay,
        metres * (0.02 + 0.4 * (1.0 - road.surface).max(0.0)) + bother,
        metres * 0.06 * (1.0 + drag),
        if road.class == Class::Local { metres * 0.03 } else { 0.0 },
    ]
}

/// One driver's planning.
pub(crate) struct Planner<'a, Delay> {
    rules: &'a Rules,
    router: &'a mut Router,
    taste: usize,
    /// The seconds that a jam or an obstacle adds to a road.
    delay: Delay,
}

impl<'a, Delay: Fn(RoadId) -> f32> Planner<'a, Delay> {
    pub fn new(rules: &'a Rules, router: &'a mut Router, driver: Driver, delay: Delay) -> Self {
        let age = if rules.does().tastes { driver.age } else { Age::Adult };
        let is_bold = driver.boldness > 0.5 || !rules.does().tastes;
        Self { rules, router, taste: 2 * age as usize + usize::from(is_bold), delay }
    }

    /// The cheapest route to a road, by at least one junction.
    pub fn route(&mut self, from: RoadId, goal: RoadId) -> Option<Trip> {
        let (rules, taste) = (self.rules, self.taste);
        let cost = |before, by, road| cost(rules, taste, before, by, road) + (self.delay)(road);
        self.router.find(&rules.streets, from, goal, cost, rules.costs.least[taste])?;
        Some(Trip::found(self.router, goal))
    }

    /// A trip to the wanted road in the neighbourhood that is the cheapest to reach.
    pub fn nearest(&mut self, from: RoadId, is_wanted: impl Fn(RoadId) -> bool) -> Option<Trip> {
        let (rules, taste, mut visited, mut found) = (self.rules, self.taste, 0, None);
        let cost = |before, by, road| easy_cost(rules, taste, before, by, road) + (self.delay)(road);
        self.router.explore(
            &rules.streets,
            from,
            cost,
            |_| 0.0,
            |road, _, _| {
                (visited, found) = (visited + 1, Some(road).filter(|&road| is_wanted(road)));
                found.is_none() && visited < NEIGHBOURHOOD.end
            },
        );
        Some(Trip::found(self.router, found?))
    }

    /// A trip to a new destination.
    pub fn trip(&mut self, from: RoadId, random: &mut Stream) -> Trip {
        let Some(menus) = self.rules.costs.menus.get(from.index()) else { return self.search(from, random) };
        let menu = menus[self.taste].get_or_init(|| {
            let mut planner = Planner { rules: self.rules, router: self.router, taste: self.taste, delay: |_| 0.0 };
            let mut random = Stream::new(u64::from(from.0)).numbered(self.taste as u64);
            Box::new(std::array::from_fn(|_| planner.search(from, &mut random)))
        });
        menu[random.below(MENU)]
    }

    /// Picks a destination in the neighbourhood, and then the best parking within a walk of it.
    ///
    /// A destination may lie beyond the map's edge. Where there is nowhere to end, the driver only drives on.
    fn search(&mut self, from: RoadId, random: &mut Stream) -> Trip {
        let (rules, taste) = (self.rules, self.taste);
        let wanted = NEIGHBOURHOOD.start + random.below(NEIGHBOURHOOD.len());
        let (mut ends, mut count) = ([(from, 0.0); NEIGHBOURHOOD.end], 0);
        let (mut visited, mut last) = (0, None);
        let cost = |before, by, road| easy_cost(rules, taste, before, by, road) + (self.delay)(road);
        let visit = |road, cost, _| {
            if rules.network.road(road).is_way_out || rules.has_parking(road) {
                ends[count] = (road, cost);
                count += 1;
            }
            (visited, last) = (visited + 1, Some(road));
            count < ends.len() && (visited < wanted || count == 0 && visited < 10 * NEIGHBOURHOOD.end)
        };
        self.router.explore(&rules.streets, from, cost, |_| 0.0, visit);
        let goal = match count {
            0 => last,
            _ => Some(self.parking_for(ends[count - 1 - random.below(count.div_ceil(2))].0, &ends[..count])),
        };
        goal.map_or(Trip::to(from), |goal| Trip::found(self.router, goal))
    }

    /// Of the `ends` reached, the one whose drive, fee and walk to `destination` cost the least.
    fn parking_for(&self, destination: RoadId, ends: &[(RoadId, f32)]) -> RoadId {
        let places = &self.rules.places;
        let Some(door) = places.on(destination).next().filter(|_| self.rules.does().parking) else {
            return destination;
        };
        let [time, comfort, money, _] = TASTES[self.taste];
        let offers = ends.iter().filter_map(|&(road, drive)| {
            let place = &places[places.on(road).next()?];
            let walk = place.pose.point().distance(places[door].pose.point());
            (walk <= WALK).then_some((road, drive + money * FEE * place.fee + (time + comfort) * walk / 1.4))
        });
        offers.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(destination, |(road, _)| road)
    }
}

/// What it costs a taste to take an exit and drive the road beyond.
#[inline]
fn cost(rules: &Rules, taste: usize, before: Option<Move>, by: Move, road: RoadId) -> f32 {
    let turn = if rules.network.exits(by.from)[usize::from(by.exit)].turn == Turn::Straight { 0.0 } else { 3.0 };
    let [time, comfort, ..] = TASTES[taste];
    rules.costs.roads[road.index()][taste] + turn * (time + comfort) + awkwardness(rules, before, by)
}

/// As [`cost`], for choosing where to go: nobody picks a place that they would miss the way to time after time.
#[inline]
fn easy_cost(rules: &Rules, taste: usize, before: Option<Move>, by: Move, road: RoadId) -> f32 {
    if awkwardness(rules, before, by) > 0.0 { f32::INFINITY } else { cost(rules, taste, None, by, road) }
}

/// Infinite for an exit that leads nowhere, and high for one that needs a change of lanes on too short a road.
#[inline]
pub(crate) fn awkwardness(rules: &Rules, before: Option<Move>, by: Move) -> f32 {
    let exit = |by: Move| rules.network.exits(by.from)[usize::from(by.exit)];
    let lanes = exit(by).from;
    if lanes == 0 {
        return f32::INFINITY;
    }
    let is_cramped =
        rules.network.road(by.from).line < SHORT && before.is_some_and(|before| exit(before).onto & lanes == 0);
    if is_cramped { 500.0 } else { 0.0 }
}
