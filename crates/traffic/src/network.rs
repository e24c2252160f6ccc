//! The map as a driver needs it on every round: small, flat tables of roads, exits and links.

use std::ops::Range;

use hairpin_base::{Result, ensure};
use hairpin_streets::{Entry, JunctionId, LaneId, LaneKind, Light, Path, Phase, RoadId, Streets, Turn};

use crate::{CLEAR, steps};

/// A set of a road's lanes, a bit for each, from the kerb.
pub(crate) type Lanes = u16;

/// The sideways acceleration that drivers accept on a dry road, in m/s².
const CORNERING: f32 = 2.5;
/// Metres between samples of the speed that a road's bends allow.
const BEND_SPACING: f32 = 4.0;
/// The speed of a road or link with no bend, in m/s.
pub(crate) const UNLIMITED: f32 = 100.0;
/// Cars keep to the speed of its sharpest bend all along a link that is shorter than this, in metres.
const LONG_LINK: f32 = 30.0;
/// No bend slows a car below this, in m/s.
const CRAWL: f32 = 2.5;

#[derive(Clone, Debug)]
pub(crate) struct RoadFacts {
    pub length: f32,
    /// The furthest that a car's centre may go without leave to enter the junction.
    pub line: f32,
    /// The speed that an average driver picks.
    pub limit: f32,
    pub from: JunctionId,
    pub to: JunctionId,
    pub entry: Entry,
    /// Steps in the cycle of its light, or 0.
    pub cycle: u32,
    /// Its light's phase, and the seconds in the cycle.
    pub signal: Option<(Phase, f32)>,
    pub all: Lanes,
    /// The lanes that lead somewhere: not only to closed roads.
    pub usable: Lanes,
    /// Whether it ends at the map's edge, or at a dead end.
    pub is_way_out: bool,
    pub is_roundabout: bool,
    exits: Range<u32>,
    bends: Range<u32>,
}

impl RoadFacts {
    /// As [`Streets::light`], without its three reads from far apart in memory.
    #[inline]
    pub fn light(&self, time_s: f32) -> Option<(Light, f32)> {
        self.signal.map(|(phase, cycle_s)| phase.light(cycle_s, time_s))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ExitFacts {
    /// The lanes that its usable links leave.
    pub from: Lanes,
    /// The lanes that they reach.
    pub onto: Lanes,
    pub turn: Turn,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkFacts {
    pub length: f32,
    /// The speed that its sharpest bend allows.
    pub bend: f32,
    /// Where the speeds along it begin, if it is long enough to speed up in.
    bends: Option<u32>,
    pub from: LaneId,
    pub from_road: RoadId,
    pub from_index: u8,
    pub to: LaneId,
    pub to_road: RoadId,
    pub to_index: u8,
    pub turn: Turn,
    /// Its place in its junction, modulo 64.
    pub bit: u8,
    /// The bits of the links that it conflicts with. A bit that is clear rules a conflict out.
    pub conflicts: u64,
}

#[derive(Debug)]
pub(crate) struct Network {
    roads: Vec<RoadFacts>,
    exits: Vec<ExitFacts>,
    links: Vec<Option<LinkFacts>>,
    bends: Vec<f32>,
}

impl Network {
    /// The tables for drivers who go at `pace` times the limit, with `grip` times a dry road's, and brake at `braking`.
    pub fn new(streets: &Streets, pace: f32, grip: f32, braking: f32) -> Result<Self> {
        let mut network = Self { roads: Vec::new(), exits: Vec::new(), links: Vec::new(), bends: Vec::new() };
        for (lane, id) in streets.lanes.iter().zip((0..).map(LaneId)) {
            let mut link = link_facts(streets, id, grip);
            if let Some(link) = link.as_mut().filter(|link| link.length > LONG_LINK) {
                link.bends = Some(network.bends.len() as u32);
                network.bends.extend(bend_speeds(&lane.path, grip, braking).iter().map(|speed| speed.max(link.bend)));
            }
            network.links.push(link);
        }
        for (number, road) in streets.roads.iter().enumerate() {
            let count = road.lanes.len();
            ensure!(count <= 16, "road {number} has {count} lanes in one direction, and traffic can use 16 at most");
            let all = ((1u32 << count) - 1) as Lanes;
            let first = network.bends.len() as u32;
            let speeds = bend_speeds(&streets[road.lanes[0]].path, grip * road.surface, braking);
            if speeds.iter().any(|&speed| speed < road.limit) {
                network.bends.extend(speeds);
            }
            network.roads.push(RoadFacts {
                length: road.length,
                line: stop_line(streets, RoadId(number as u32)),
                limit: road.limit * pace,
                from: road.from,
                to: road.to,
                entry: road.entry,
                cycle: streets[road.to].signal.as_ref().map_or(0, |signal| steps(signal.cycle_s)),
                signal: match (road.entry, &streets[road.to].signal) {
                    (Entry::Signal { phase }, Some(signal)) => {
                        Some((signal.phases[usize::from(phase)], signal.cycle_s))
                    }
                    _ => None,
                },
                all,
                usable: if road.entry == Entry::Closed { 0 } else { all },
                is_way_out: road.exits.is_empty() && road.entry != Entry::Closed,
                is_roundabout: road.is_roundabout,
                exits: 0..0,
                bends: first..network.bends.len() as u32,
            });
        }
        network.drop_lanes_to_nowhere(streets);
        network.list_exits(streets);
        Ok(network)
    }

    #[inline]
    pub fn road(&self, road: RoadId) -> &RoadFacts {
        &self.roads[road.index()]
    }

    #[inline]
    pub fn exits(&self, road: RoadId) -> &[ExitFacts] {
        let exits = &self.road(road).exits;
        &self.exits[exits.start as usize..exits.end as usize]
    }

    #[inline]
    pub fn link(&self, link: LaneId) -> &LinkFacts {
        self.links[link.index()].as_ref().expect("cars cross junctions only by links")
    }

    /// The facts of a lane that may be no link, or no lane at all.
    pub fn try_link(&self, lane: LaneId) -> Option<&LinkFacts> {
        self.links.get(lane.index())?.as_ref()
    }

    /// Whether a link leads to a lane that leads somewhere.
    pub fn is_usable(&self, link: LaneId) -> bool {
        let link = self.link(link);
        self.road(link.to_road).usable >> link.to_index & 1 == 1
    }

    /// The speed at `s` that allows for every bend of the road from there on.
    #[inline]
    pub fn bend(&self, road: &RoadFacts, s: f32) -> f32 {
        if road.bends.is_empty() {
            return UNLIMITED;
        }
        self.bends[(road.bends.start.saturating_add((s / BEND_SPACING) as u32)).min(road.bends.end - 1) as usize]
    }

    /// The same for a link.
    #[inline]
    pub fn link_bend(&self, link: &LinkFacts, s: f32) -> f32 {
        link.bends.map_or(link.bend, |first| self.bends[first as usize + (s.min(link.length) / BEND_SPACING) as usize])
    }

    fn drop_lanes_to_nowhere(&mut self, streets: &Streets) {
        let mut doubtful: Vec<_> = (0..streets.roads.len() as u32).map(RoadId).collect();
        while let Some(id) = doubtful.pop() {
            let road = &streets[id];
            let links = road.exits.iter().flat_map(|exit| &exit.links).filter(|&&link| self.is_usable(link));
            let leading = links.fold(0, |lanes, &link| lanes | 1 << self.link(link).from_index);
            let facts = &mut self.roads[id.index()];
            if !facts.is_way_out && facts.usable & !leading != 0 {
                facts.usable &= leading;
                doubtful.extend(&road.entries);
            }
        }
    }

    fn list_exits(&mut self, streets: &Streets) {
        for (number, road) in streets.roads.iter().enumerate() {
            let first = self.exits.len() as u32;
            for exit in &road.exits {
                let mut facts = ExitFacts { from: 0, onto: 0, turn: exit.turn };
                for link in exit.links.iter().filter(|&&link| self.is_usable(link)).map(|&link| self.link(link)) {
                    facts.from |= 1 << link.from_index & self.roads[number].usable;
                    facts.onto |= 1 << link.to_index;
                }
                self.exits.push(facts);
            }
            self.roads[number].exits = first..self.exits.len() as u32;
        }
    }
}

/// The road and index of a lane that is no link.
pub(crate) fn road_of(streets: &Streets, lane: LaneId) -> Option<(RoadId, u8)> {
    match streets.lanes.get(lane.index())?.kind {
        LaneKind::Road { road, index } => Some((road, index)),
        LaneKind::Link { .. } => None,
    }
}

/// The indices in a set of lanes.
pub(crate) fn indices(lanes: Lanes) -> impl Iterator<Item = u8> {
    (0..(Lanes::BITS - lanes.leading_zeros()) as u8).filter(move |index| lanes >> index & 1 == 1)
}

/// The lane of a set that is nearest to another, and of two the nearer to the kerb.
pub(crate) fn nearest(lanes: Lanes, to: u8) -> Option<u8> {
    indices(lanes).min_by_key(|index| index.abs_diff(to))
}

fn link_facts(streets: &Streets, id: LaneId, grip: f32) -> Option<LinkFacts> {
    let LaneKind::Link { junction, from, to, turn } = streets[id].kind else { return None };
    let ((from_road, from_index), (to_road, to_index)) = (road_of(streets, from)?, road_of(streets, to)?);
    let bit = |link: LaneId| streets[junction].links.iter().position(|&other| other == link).unwrap_or(0) as u8 % 64;
    let lane = &streets[id];
    let is_slower = lane.limit < streets[from_road].limit.min(streets[to_road].limit);
    let bend = if is_slower { (lane.limit * grip.sqrt()).max(CRAWL) } else { UNLIMITED };
    let conflicts = lane.conflicts.iter().fold(0, |bits, conflict| bits | 1 << bit(conflict.other));
    let (length, bit) = (lane.length, bit(id));
    Some(LinkFacts {
        length,
        bend,
        bends: None,
        from,
        from_road,
        from_index,
        to,
        to_road,
        to_index,
        turn,
        bit,
        conflicts,
    })
}

/// Cars wait clear of the junction, and behind a crossing that lies just before it, where the road is long enough.
fn stop_line(streets: &Streets, id: RoadId) -> f32 {
    let road = &streets[id];
    let mut line = road.length - CLEAR - 0.05;
    for crossing in road.crossings.iter().map(|&crossing| &streets[crossing]) {
        for &(_, s) in crossing.roads.iter().filter(|&&(on, s)| on == id && s > road.length - 10.0) {
            let behind = s - crossing.width / 2.0 - CLEAR - 0.1;
            if behind > 4.0 * CLEAR {
                line = line.min(behind);
            }
        }
    }
    line
}

/// Speeds along a path from which a car can slow for each bend in time.
fn bend_speeds(path: &Path, grip: f32, braking: f32) -> Vec<f32> {
    let speed_at = |sample: usize| {
        let sharpest = [0.0, 0.5].map(|part| path.curvature((sample as f32 + part) * BEND_SPACING).abs());
        (CORNERING * grip / sharpest[0].max(sharpest[1])).sqrt().clamp(CRAWL, UNLIMITED)
    };
    let mut speeds: Vec<_> = (0..=(path.length() / BEND_SPACING) as usize).map(speed_at).collect();
    for sample in (1..speeds.len()).rev() {
        let reachable = (speeds[sample] * speeds[sample] + braking * BEND_SPACING).sqrt();
        speeds[sample - 1] = speeds[sample - 1].min(reachable);
    }
    speeds
}

/// The `s` on the opposite road that is abreast of an `s` on this one.
pub(crate) fn abreast(streets: &Streets, road: RoadId, opposite: RoadId, s: f32) -> f32 {
    let [ours, theirs] = [road, opposite].map(|road| &streets[streets[road].lanes[streets[road].lanes.len() - 1]].path);
    theirs.project(ours.at(s).point(), Some(theirs.length() * (1.0 - s / ours.length())))[0]
}
