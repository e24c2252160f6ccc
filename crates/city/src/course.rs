//! A course: the spline that one car means to drive, in pieces, and where the car is on it.

use hairpin_streets::plane::Vector;
use hairpin_streets::{LaneId, LaneKind, Point, Pose, RoadId, Streets, Turn};
use serde::{Deserialize, Serialize};

use crate::routes::{Leg, Origin};
use crate::section::Section;
use crate::shapes::seen_from;

/// Metres of road for a change of one lane, and metres before the junction by which it is over.
const CHANGE_M: f32 = 22.0;
const SETTLED_M: f32 = 8.0;
/// The limit off the lane network, in m/s.
const OPEN_LIMIT: f32 = 8.0;

/// What a piece runs along.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Way {
    /// From `from_s`, in the first of `lanes`, and changing to the second.
    Road {
        road: RoadId,
        lanes: [u8; 2],
        from_s: f32,
    },
    Link(LaneId),
    Shortcut {
        index: u32,
        is_backwards: bool,
        from_s: f32,
    },
    /// Hermite's cubic between two poses.
    Curve([Pose; 2]),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Piece {
    pub way: Way,
    /// Metres along the course.
    pub start: f32,
    pub length: f32,
}

/// It has at least one piece, and runs straight on past either end.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Course {
    pieces: Vec<Piece>,
    current: usize,
    /// The car's metres along it, and to its left.
    pub along: f32,
    pub offset: f32,
}

impl Way {
    pub fn link(self) -> Option<LaneId> {
        if let Self::Link(link) = self { Some(link) } else { None }
    }
}

impl Course {
    /// From one pose to another, whatever lies between.
    pub fn direct(from: Pose, to: Pose) -> Self {
        let mut course = Self { pieces: Vec::new(), current: 0, along: 0.0, offset: 0.0 };
        course.add_curve([from, to]);
        course
    }

    /// Over some `legs`, of which the first is the origin's, to `end_s` on the last.
    pub fn over(streets: &Streets, origin: Origin, legs: &[Leg], end_s: f32) -> Self {
        let mut course = Self { pieces: Vec::with_capacity(2 * legs.len()), current: 0, along: 0.0, offset: 0.0 };
        let (mut lane, mut from_s) = (origin.lane, origin.s);
        for (index, &leg) in legs.iter().enumerate() {
            let next = legs.get(index + 1).copied();
            let link = choose_link(streets, &legs[index..], lane);
            let way = match leg {
                Leg::Road(road) => {
                    Way::Road { road, lanes: [lane, link.map_or(lane, |link| lanes_of(streets, link)[0])], from_s }
                }
                Leg::Shortcut { index, is_backwards } => Way::Shortcut { index, is_backwards, from_s },
            };
            course.add(way, if next.is_some() { leg.length(streets) } else { end_s } - from_s);
            (lane, from_s) = (link.map_or(0, |link| lanes_of(streets, link)[1]), 0.0);
            match (link, next) {
                (Some(link), _) => course.add(Way::Link(link), streets[link].length),
                (None, Some(next)) => course.add_curve([course.at(streets, course.length()), next.at(streets, 0.0)]),
                (None, None) => {}
            }
        }
        course
    }

    /// Goes on to a pose.
    pub fn end_at(&mut self, streets: &Streets, pose: Pose) {
        self.add_curve([self.at(streets, self.length()), pose]);
    }

    fn add_curve(&mut self, ends: [Pose; 2]) {
        let point = |step: u8| hermite(&ends, f32::from(step) / 8.0).point();
        self.add(Way::Curve(ends), (0..8).map(|step| point(step).distance(point(step + 1))).sum());
    }

    fn add(&mut self, way: Way, length: f32) {
        self.pieces.push(Piece { way, start: self.length(), length: length.max(0.01) });
    }

    pub fn length(&self) -> f32 {
        self.pieces.last().map_or(0.0, Piece::end)
    }

    /// Whether it takes no notice of the streets.
    pub fn is_direct(&self) -> bool {
        matches!(self.ahead(), [Piece { way: Way::Curve(_), .. }])
    }

    /// Metres to its end.
    pub fn left(&self) -> f32 {
        self.length() - self.along
    }

    /// The piece that the car is on, and those after it.
    pub fn ahead(&self) -> &[Piece] {
        &self.pieces[self.current..]
    }

    pub fn piece_at(&self, along: f32) -> &Piece {
        &self.pieces[self.index_at(along)]
    }

    fn index_at(&self, along: f32) -> usize {
        let mut index = self.current;
        while self.pieces.get(index + 1).is_some_and(|next| next.start <= along) {
            index += 1;
        }
        while index > 0 && self.pieces[index].start > along {
            index -= 1;
        }
        index
    }

    pub fn at(&self, streets: &Streets, along: f32) -> Pose {
        let piece = self.piece_at(along);
        piece.at(streets, along - piece.start)
    }

    /// Finds the car, which has not gone far since the last time.
    pub fn follow(&mut self, streets: &Streets, position: Point) {
        for _ in 0..2 {
            let [ahead, left] = seen_from(&self.at(streets, self.along), position);
            (self.along, self.offset) = (self.along + ahead.clamp(-6.0, 6.0), left);
        }
        self.current = self.index_at(self.along);
    }

    /// Whether every piece names something that the map has.
    pub fn fits(&self, streets: &Streets) -> bool {
        let is_known = |piece: &Piece| match piece.way {
            Way::Road { road, lanes, .. } => (streets.roads.get(road.index()))
                .is_some_and(|road| lanes.iter().all(|&lane| usize::from(lane) < road.lanes.len())),
            Way::Link(link) => {
                streets.lanes.get(link.index()).is_some_and(|link| matches!(link.kind, LaneKind::Link { .. }))
            }
            Way::Shortcut { index, .. } => (index as usize) < streets.shortcuts.len(),
            Way::Curve(_) => true,
        };
        self.current < self.pieces.len() && self.pieces.iter().all(|piece| piece.length > 0.0 && is_known(piece))
    }
}

impl Piece {
    /// The pose so many metres into it.
    #[inline]
    pub fn at(&self, streets: &Streets, into: f32) -> Pose {
        match self.way {
            Way::Road { road, lanes, from_s } => {
                let on = |lane: u8| streets[streets[road].lanes[usize::from(lane)]].path.at(from_s + into);
                match self.change(into) {
                    (0.0, _) => on(lanes[0]),
                    (1.0, _) => on(lanes[1]),
                    (share, slope) => {
                        let pose = on(lanes[0]);
                        let across = on(lanes[1]).point().minus(pose.point());
                        let [x, y] = pose.point().plus(across.times(share));
                        Pose {
                            position: [x, y, pose.position[2]],
                            facing: pose.facing.plus(across.times(slope)).unit(),
                        }
                    }
                }
            }
            Way::Link(link) => streets[link].path.at(into),
            Way::Shortcut { index, is_backwards, from_s } => {
                Leg::Shortcut { index, is_backwards }.at(streets, from_s + into)
            }
            Way::Curve(ends) => {
                let within = into.clamp(0.0, self.length);
                hermite(&ends, within / self.length).moved(into - within, 0.0)
            }
        }
    }

    /// How much of its change of lane is made, and how much more for each metre. It begins a quarter of the way along.
    fn change(&self, into: f32) -> (f32, f32) {
        let Way::Road { lanes: [from, to], .. } = self.way else { return (0.0, 0.0) };
        if from == to {
            return (0.0, 0.0);
        }
        let room = (self.length - SETTLED_M).max(0.7 * self.length);
        let length = (CHANGE_M * f32::from(from.abs_diff(to))).min(room);
        let time = ((into - (0.25 * self.length).min(room - length)) / length).clamp(0.0, 1.0);
        (time * time * (3.0 - 2.0 * time), 6.0 * time * (1.0 - time) / length)
    }

    /// What the signs allow, in m/s. Across a junction that is the more of the two roads' limits.
    #[inline]
    pub fn posted_limit(&self, streets: &Streets) -> f32 {
        match self.way.link().map(|link| streets[link].kind) {
            Some(LaneKind::Link { from, to, .. }) => streets[from].limit.max(streets[to].limit),
            _ => self.limit(streets),
        }
    }

    /// The speed limit, in m/s. A link's allows for its curvature.
    #[inline]
    pub fn limit(&self, streets: &Streets) -> f32 {
        match self.way {
            Way::Road { road, .. } => streets[road].limit,
            Way::Link(link) => streets[link].limit,
            Way::Shortcut { .. } | Way::Curve(_) => OPEN_LIMIT,
        }
    }

    /// Where a route may be taken up from, for a car so far `along` the course; `None` in a junction.
    pub fn origin(&self, along: f32) -> Option<Origin> {
        let into = along - self.start;
        match self.way {
            Way::Road { road, lanes, from_s } => {
                let lane = lanes[usize::from(self.change(into).0 > 0.5)];
                Some(Origin { leg: Leg::Road(road), lane, s: from_s + into })
            }
            Way::Shortcut { index, is_backwards, from_s } => {
                Some(Origin { leg: Leg::Shortcut { index, is_backwards }, lane: 0, s: from_s + into })
            }
            Way::Link(_) | Way::Curve(_) => None,
        }
    }

    /// The lanes abreast of a point of the course. Those of a link are the next road's.
    #[inline]
    pub fn section<'a>(&self, streets: &'a Streets, along: f32) -> Section<'a> {
        let (road, own, has_pavement) = match self.way {
            Way::Road { road, lanes, .. } => {
                let [from, to] = lanes.map(f32::from);
                (road, from + (to - from) * self.change(along - self.start).0, true)
            }
            Way::Link(link) => {
                let is_straight = turn_of(streets, link) == Turn::Straight;
                (road_of(streets, link), index_of(streets, link).into(), is_straight)
            }
            Way::Shortcut { .. } | Way::Curve(_) => {
                return Section { streets, road: None, own: 0.0, has_pavement: false };
            }
        };
        Section { streets, road: Some(&streets[road]), own, has_pavement }
    }

    pub fn end(&self) -> f32 {
        self.start + self.length
    }
}

/// The road that a lane is part of, or that a link leads to.
pub fn road_of(streets: &Streets, lane: LaneId) -> RoadId {
    match streets[lane].kind {
        LaneKind::Road { road, .. } => road,
        LaneKind::Link { to, .. } => road_of(streets, to),
    }
}

/// Likewise its number from the kerb.
pub fn index_of(streets: &Streets, lane: LaneId) -> u8 {
    match streets[lane].kind {
        LaneKind::Road { index, .. } => index,
        LaneKind::Link { to, .. } => index_of(streets, to),
    }
}

pub fn turn_of(streets: &Streets, link: LaneId) -> Turn {
    if let LaneKind::Link { turn, .. } = streets[link].kind { turn } else { Turn::Straight }
}

/// The numbers of the lanes that a link joins.
pub fn lanes_of(streets: &Streets, link: LaneId) -> [u8; 2] {
    match streets[link].kind {
        LaneKind::Link { from, to, .. } => [from, to].map(|lane| index_of(streets, lane)),
        LaneKind::Road { index, .. } => [index; 2],
    }
}

/// The link from the first of some legs to the second that needs the least changing of lanes, before it and after.
fn choose_link(streets: &Streets, legs: &[Leg], lane: u8) -> Option<LaneId> {
    let links = |index: usize| match legs.get(index..index + 2) {
        Some(&[Leg::Road(from), Leg::Road(to)]) => {
            streets[from].exits.iter().find(|exit| exit.to == to).map_or(&[][..], |exit| &exit.links)
        }
        _ => &[],
    };
    // A change is the harder, the shorter the road that it must be made on.
    let cost = |index: usize, lanes: u8| f32::from(lanes) / legs[index].length(streets);
    let changes = |&link: &LaneId| {
        let [from, to] = lanes_of(streets, link);
        let later = links(1).iter().map(|&next| lanes_of(streets, next)[0].abs_diff(to)).min();
        cost(0, from.abs_diff(lane)) + cost(1, later.unwrap_or(0))
    };
    links(0).iter().copied().min_by(|first, second| changes(first).total_cmp(&changes(second)))
}

fn hermite([from, to]: &[Pose; 2], time: f32) -> Pose {
    let chord = to.point().minus(from.point());
    // Longer tangents round out a U-turn.
    let reach = chord.norm().max(1.0) * (1.3 - 0.3 * from.facing.dot(to.facing));
    let mix = |weights: [f32; 3]| {
        chord.times(weights[0]).plus(from.facing.times(reach * weights[1])).plus(to.facing.times(reach * weights[2]))
    };
    let rest = 1.0 - time;
    let [x, y] = from.point().plus(mix([time * time * (3.0 - 2.0 * time), time * rest * rest, -time * time * rest]));
    let facing = mix([6.0 * time * rest, rest * (1.0 - 3.0 * time), time * (3.0 * time - 2.0)]).unit();
    Pose { position: [x, y, from.position[2] * rest + to.position[2] * time], facing }
}
