//! The polygons that a path goes through, where an agent is among them, and the funnel that pulls the path straight.

use serde::{Deserialize, Serialize};

use crate::plane::{Point, Spot, Vector, flat, span};
use crate::tiles::{Area, Link, Mesh};

/// A point this near an area is in it, in metres. That covers rounding at the far side of the largest terrain.
const TOUCH: f32 = 0.02;
/// An agent has landed only if it is less than this far below the link's end, in metres.
const LANDED: f32 = 0.5;
/// How far to the side of a link, or below it, an agent has left it, in metres.
const OFF_LINK: f32 = 3.0;

/// A polygon, and the link by which it is entered if it does not touch the one before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Leg {
    pub area: Area,
    pub link: Option<Link>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Corridor {
    legs: Vec<Leg>,
    /// The leg that the agent is in.
    at: usize,
    /// Whether it has set out on the link to the next.
    is_crossing: bool,
    pub end: Point,
}

impl Corridor {
    pub fn new(legs: Vec<Leg>, end: Point) -> Self {
        Self { legs, at: 0, is_crossing: false, end }
    }

    /// The agent's leg and those after it.
    pub fn ahead(&self) -> &[Leg] {
        self.legs.get(self.at..).unwrap_or_default()
    }

    /// The link that the agent is on.
    pub fn crossing(&self) -> Option<Link> {
        self.ahead().get(1).and_then(|leg| leg.link).filter(|_| self.is_crossing)
    }

    /// Moves on with the agent, and gives its distance from the corridor.
    pub fn follow(&mut self, mesh: &Mesh, position: Spot) -> f32 {
        let point = flat(position);
        let gap = |leg: &Leg| mesh.nearest(leg.area, point, 0.0).distance(point);
        let holds = |leg: &Leg| gap(leg) <= TOUCH && mesh.is_level_with(leg.area, position);
        if let Some(link) = self.crossing() {
            let is_over = span(position, link.to) <= span(position, link.from) && position[2] >= link.to[2] - LANDED;
            if !(is_over && holds(&self.legs[self.at + 1])) {
                let aside = point.onto(flat(link.from), flat(link.to)).distance(point);
                let is_on = aside <= OFF_LINK + mesh.profile().reach()
                    && position[2] >= link.from[2].min(link.to[2]) - OFF_LINK;
                return if is_on { 0.0 } else { f32::MAX };
            }
            (self.at, self.is_crossing) = (self.at + 1, false);
        }
        let Some(own) = self.legs.get(self.at) else { return f32::MAX };
        if !holds(own) {
            // An agent that is seldom looked at may have gone far ahead. One that is pushed back has not gone far.
            let behind = self.at.checked_sub(1).filter(|_| own.link.is_none());
            let found = (self.at + 1..self.legs.len()).chain(behind).find(|&leg| holds(&self.legs[leg]));
            self.at = found.unwrap_or(self.at);
        }
        while self.legs.get(self.at + 1).is_some_and(|next| next.link.is_none() && holds(next)) {
            self.at += 1;
        }
        let link = self.ahead().get(1).and_then(|leg| leg.link);
        self.is_crossing = link.is_some_and(|link| flat(link.from).distance(point) <= 0.5 * mesh.profile().reach());
        let own = &self.legs[self.at];
        if mesh.is_level_with(own.area, position) { gap(own) } else { f32::MAX }
    }

    /// Whether all that lies ahead is still there. Links that have risen or sunk are brought up to date.
    pub fn survives(&mut self, mesh: &mut Mesh) -> bool {
        self.legs.iter_mut().skip(self.at).enumerate().all(|(count, leg)| {
            let Some(link) = leg.link.as_mut().filter(|_| count > 0) else { return mesh.is_open(leg.area) };
            mesh.refreshed(*link).map(|now| *link = now).is_some() && mesh.is_open(leg.area)
        })
    }

    /// The next point to head for.
    pub fn aim(&self, mesh: &Mesh, point: Point) -> Point {
        self.ahead().first().map_or(point, |own| self.turn(mesh, self.at, mesh.nearest(own.area, point, 0.0)).0)
    }

    /// The whole path that is left, from `point`.
    pub fn points(&self, mesh: &Mesh, point: Point) -> Vec<Point> {
        let Some(own) = self.ahead().first() else { return Vec::new() };
        let (mut points, mut leg, mut apex) = (vec![point], self.at, mesh.nearest(own.area, point, 0.0));
        if let Some(link) = self.crossing() {
            (leg, apex) = (leg + 1, flat(link.to));
            points.push(apex);
        }
        while leg < self.legs.len() {
            (apex, leg) = self.turn(mesh, leg, apex);
            points.push(apex);
            if let Some(link) = self.legs.get(leg).and_then(|leg| leg.link) {
                apex = flat(link.to);
                points.push(apex);
            }
        }
        points.dedup();
        points
    }

    /// The first point at which the taut path from `apex`, in leg `first`, turns, and the leg that it enters there.
    ///
    /// The funnel is the wedge through which every gate so far can be seen. It narrows gate by gate, and when one of
    /// its sides would cross the other, the path turns at the point that made the other.
    fn turn(&self, mesh: &Mesh, first: usize, apex: Point) -> (Point, usize) {
        let gate = |leg: usize| match self.legs.get(leg) {
            Some(Leg { area, link: None }) => (mesh.gate(self.legs[leg - 1].area, *area), false),
            Some(Leg { link: Some(link), .. }) => ([flat(link.from); 2], true),
            None => ([self.end; 2], true),
        };
        let (ends, is_last) = gate(first + 1);
        if is_last || !mesh.profile().behaviours.funnel {
            return (ends[0].towards(ends[1], 0.5), first + 1);
        }
        let [mut right, mut left] = ends.map(|end| (end, first + 1));
        let leftness = |side: Point, point: Point| side.minus(apex).cross(point.minus(apex));
        let by = |side: Point, point: Point| apex.distance(side) + side.distance(point);
        for leg in first + 2..=self.legs.len() {
            let ([new_right, new_left], is_last) = gate(leg);
            let (passes_left, passes_right) = (leftness(left.0, new_right) > 0.0, leftness(right.0, new_left) < 0.0);
            match (passes_left, passes_right) {
                // It lies behind, so the path wraps round the nearer side.
                (true, true) if by(left.0, new_right) < by(right.0, new_left) => return left,
                (true, false) => return left,
                (_, true) => return right,
                _ if is_last => return (new_right, leg),
                _ => {}
            }
            if leftness(right.0, new_right) >= 0.0 {
                right = (new_right, leg);
            }
            if leftness(left.0, new_left) <= 0.0 {
                left = (new_left, leg);
            }
        }
        (self.end, self.legs.len())
    }
}
