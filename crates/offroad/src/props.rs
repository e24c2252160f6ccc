//! What stands and lies about, and what it does to the mesh.

use hairpin_nav::plane::{Vector, flat, raised};
use hairpin_nav::{Fixture, Footprint, Point, Slab, Spot, Terrain};
use serde::{Deserialize, Serialize};

use crate::trek::{Play, Scene};
use crate::{BEAT_S, FAR};

/// Seconds that a bridge takes to build.
const BUILDING_S: f32 = 40.0;
/// A pillar's full height in metres, the m/s at which it rises and sinks, and the seconds from its start to its end.
const PILLAR_M: f32 = 7.0;
const PILLAR_SPEED: f32 = 0.7;
const PILLAR_S: f32 = 40.0;
/// Anything lower than this many metres is stepped onto, and not walked into.
pub(crate) const KERB: f32 = 0.7;

/// What a prop is. Replays store its place in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PropKind {
    Barrier,
    Barrel,
    /// A camp's spare vehicle.
    Parked,
    /// A boss's structure, which rises and sinks.
    Pillar,
    Bridge,
    Ladder,
}

/// Something that people have put in the world. An episode keeps the same list from its start to its end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prop {
    pub kind: PropKind,
    /// All of it, from above. A bridge is built from its back end.
    pub slab: Slab,
    /// The heights at which its back and its front rest.
    pub base: [f32; 2],
    /// Metres from there to its top. A pillar that has sunk has none.
    pub height: f32,
    /// Seconds since a bridge was begun, or a pillar raised.
    pub age_s: f32,
}

/// What an item is. Replays store its place in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ItemKind {
    Kit,
    /// A box, which never runs out.
    Ammunition,
    Weapon,
}

/// Something that a hunter can fetch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub kind: ItemKind,
    pub xyz: Spot,
}

impl Prop {
    /// One that stands on the ground, in its kind's usual size. A pillar starts sunk.
    pub fn standing(kind: PropKind, terrain: &Terrain, centre: Point, along: Point) -> Self {
        let (half, height) = match kind {
            PropKind::Barrier => ([2.0, 0.3], 1.15),
            PropKind::Barrel => ([0.35, 0.35], 1.0),
            PropKind::Parked => ([2.3, 1.0], 1.9),
            PropKind::Pillar | PropKind::Bridge | PropKind::Ladder => ([2.5, 2.5], 0.0),
        };
        Self { kind, slab: Slab { centre, along, half }, base: [terrain.height(centre); 2], height, age_s: FAR }
    }

    /// A ladder, or a bridge that has just been begun, between two points of the ground.
    pub fn spanning(kind: PropKind, terrain: &Terrain, ends @ [from, to]: [Point; 2]) -> Self {
        let half = [0.5 * from.distance(to), if kind == PropKind::Bridge { 3.0 } else { 0.3 }];
        let slab = Slab { centre: from.towards(to, 0.5), along: to.minus(from).unit(), half };
        Self { kind, slab, base: ends.map(|end| terrain.height(end)), height: 0.0, age_s: 0.0 }
    }

    /// The middles of its back and its front, where they rest.
    pub fn ends(&self) -> [Spot; 2] {
        [0, 1].map(|end| raised(self.slab.world([[-1.0, 1.0][end] * self.slab.half[0], 0.0]), self.base[end]))
    }

    /// The share of a bridge that is there. Of anything else, 1.
    pub fn built(&self) -> f32 {
        if self.kind == PropKind::Bridge { (self.age_s / BUILDING_S).min(1.0) } else { 1.0 }
    }

    /// Whether it is in the way of anyone at this height.
    #[inline]
    pub(crate) fn blocks(&self, height: f32) -> bool {
        self.height > 0.0 && (self.kind != PropKind::Pillar || self.base[0] + self.height > height + KERB)
    }

    /// Whether any of it may be within `reach` of a point.
    #[inline]
    pub(crate) fn is_near(&self, point: Point, reach: f32) -> bool {
        let (offset, reach) = (point.minus(self.slab.centre), reach + self.slab.half[0] + self.slab.half[1]);
        offset.dot(offset) < reach * reach
    }

    /// The height and the gradient of its top, if it is one to stand on and lies under a spot.
    #[inline]
    pub(crate) fn deck_under(&self, spot: Spot) -> Option<(f32, Point)> {
        let is_deck = self.kind == PropKind::Bridge || self.kind == PropKind::Pillar && self.height > 0.0;
        let ([ahead, aside], half) = (is_deck.then(|| self.slab.local(flat(spot)))?, self.slab.half);
        let (share, rise) = (0.5 + 0.5 * ahead / half[0], self.base[1] - self.base[0]);
        let top = self.base[0] + share * rise + self.height;
        let is_under = (0.0..=self.built()).contains(&share) && aside.abs() <= half[1] && top <= spot[2] + KERB;
        is_under.then(|| (top, self.slab.along.times(0.5 * rise / half[0])))
    }

    /// What it is to those who find their way round it, or over it.
    pub fn fixture(&self) -> Fixture {
        let (ends, footprint) = (self.ends(), footprint(&self.slab));
        match self.kind {
            PropKind::Barrier | PropKind::Barrel | PropKind::Parked => Fixture::Obstacle { footprint, on: None },
            PropKind::Pillar => Fixture::Structure { footprint, height: self.height },
            PropKind::Bridge => {
                Fixture::Bridge { from: flat(ends[0]), to: flat(ends[1]), width: footprint.width, built: self.built() }
            }
            PropKind::Ladder => Fixture::Ladder { ends },
        }
    }

    /// What the mesh knows of it. Growth is told in steps, since each change makes every path be checked.
    fn published(&self) -> Option<Fixture> {
        let mut fixture = self.fixture();
        match &mut fixture {
            Fixture::Structure { height, .. } if *height < 0.5 => return None,
            Fixture::Structure { height, .. } => *height = height.floor().max(0.5),
            Fixture::Bridge { built, .. } => *built = (4.0 * *built).floor() / 4.0,
            _ => {}
        }
        Some(fixture)
    }
}

fn footprint(slab: &Slab) -> Footprint {
    let (heading, [length, width]) = (libm::atan2f(slab.along[1], slab.along[0]), slab.half.times(2.0));
    Footprint { centre: slab.centre, heading, length, width }
}

impl Scene<'_> {
    /// The height of what someone at a spot stands on, or would fall to.
    pub(crate) fn floor(&self, spot: Spot) -> f32 {
        let decks = self.trek.props.iter().filter_map(|prop| prop.deck_under(spot));
        decks.fold(self.terrain.height(flat(spot)), |floor, (top, _)| floor.max(top))
    }

    /// The index of the nearest item of a kind, and its distance.
    pub(crate) fn nearest_item(&self, kind: ItemKind, point: Point) -> Option<(usize, f32)> {
        let items = self.trek.items.iter().enumerate().filter(|(_, item)| item.kind == kind);
        items.map(|(index, item)| (index, flat(item.xyz).distance(point))).min_by_key(|(_, metres)| metres.to_bits())
    }
}

impl Play<'_> {
    /// Builds the bridges, and raises and sinks the pillars.
    pub(crate) fn tend_props(&mut self) {
        for index in 0..self.trek.props.len() {
            let prop = &mut self.trek.props[index];
            let steps = |prop: &Prop| [(2.0 * prop.height) as u32, (4.0 * prop.built()) as u32];
            let before = steps(prop);
            prop.age_s = (prop.age_s + BEAT_S).min(FAR);
            if prop.kind == PropKind::Pillar {
                prop.height = (PILLAR_SPEED * prop.age_s.min(PILLAR_S - prop.age_s)).clamp(0.0, PILLAR_M);
            }
            if steps(prop) != before {
                self.publish_prop(index);
            }
        }
    }

    pub(crate) fn publish_prop(&mut self, index: usize) {
        self.publish(index, self.trek.props[index].published());
    }

    /// Makes a truck an obstacle where it stands, or takes that back.
    pub(crate) fn park(&mut self, slot: usize, is_parked: bool) {
        let (number, truck) = (self.trek.props.len() + slot, &mut self.trek.vehicles[slot]);
        if std::mem::replace(&mut truck.is_parked, is_parked) != is_parked {
            let fixture = is_parked.then(|| Fixture::Obstacle { footprint: footprint(&truck.slab()), on: None });
            self.publish(number, fixture);
        }
    }

    fn publish(&mut self, number: usize, fixture: Option<Fixture>) {
        match fixture.filter(|_| self.scenario.rules.abilities.publishing) {
            // Only thousands of parked trucks could be refused, and others then steer round them by sight.
            Some(fixture) => drop(self.trek.changes.set(number as u32, fixture)),
            None => drop(self.trek.changes.remove(number as u32)),
        }
    }
}
