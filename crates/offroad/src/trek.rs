//! One world's state, and the order in which things happen in it.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use hairpin_base::random::Stream;
use hairpin_nav::plane::{Vector, flat};
use hairpin_nav::{Changes, Chart, Mesh, Point, Spot, Terrain};
use hairpin_vehicle::TICK;
use serde::{Deserialize, Serialize};

use crate::contacts::Close;
use crate::delivery::Delivery;
use crate::map::Depot;
use crate::perception::Lead;
use crate::vehicle::Vehicle;
use crate::{BEAT, COURIER, FOOTING, Hunter, Item, Map, Prop, Scenario};

/// A hunter further than this from the courier is far, in metres.
const NEAR_M: f32 = 250.0;
/// Beats between the moves of a far hunter on foot, and between the times that far tiles are dropped.
const FAR_BEATS: u32 = 10;
const TIDY_BEATS: u32 = 200;

/// Where someone is, and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pose {
    pub spot: Spot,
    /// Cosine and sine of the heading.
    pub facing: Point,
    pub velocity: Point,
}

/// All that changes in one world, but for its vehicles' bodies. Index it by a hunter's number.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trek {
    /// An index into the scenario's maps.
    pub(crate) map: usize,
    pub(crate) tick: u32,
    pub(crate) seed: u64,
    pub(crate) delivery: Delivery,
    /// By slot.
    pub(crate) vehicles: Vec<Vehicle>,
    pub(crate) hunters: Vec<Hunter>,
    /// By band.
    pub camps: Vec<Point>,
    pub props: Vec<Prop>,
    pub items: Vec<Item>,
    /// What the meshes have been told of the props and the parked trucks.
    pub(crate) changes: Changes,
    /// What is known of foes, the latest first: a list for each group, and one for each hunter that has no messages.
    pub(crate) news: Vec<Vec<Lead>>,
    pub(crate) minds: hairpin_mind::State,
    /// What may touch before the next beat.
    pub(crate) close: Vec<Close>,
}

/// How a world finds its ways. It all follows from the trek, so none of it is stored.
#[derive(Clone)]
pub(crate) struct Ways {
    pub depot: Arc<Depot>,
    /// One for each of the map's atlases.
    pub meshes: [Mesh; 3],
}

/// A trek to look at, with what it stands on.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub scenario: &'a Scenario,
    pub map: &'a Map,
    pub terrain: &'a Terrain,
    pub trek: &'a Trek,
    pub(crate) ways: &'a Ways,
}

/// Likewise, a trek to change.
pub(crate) struct Play<'a> {
    pub scenario: &'a Scenario,
    pub map: &'a Map,
    pub terrain: &'a Terrain,
    pub trek: &'a mut Trek,
    pub ways: &'a mut Ways,
}

impl Pose {
    #[inline]
    pub(crate) fn point(&self) -> Point {
        flat(self.spot)
    }

    /// The spot so many metres above its feet.
    #[inline]
    pub(crate) fn above(&self, metres: f32) -> Spot {
        [self.spot[0], self.spot[1], self.spot[2] + metres]
    }

    /// A vector as forward and to its left.
    #[inline]
    pub(crate) fn turned(&self, vector: Point) -> Point {
        [self.facing.dot(vector), self.facing.cross(vector)]
    }

    /// The opposite of [`turned`](Self::turned).
    #[inline]
    pub(crate) fn outwards(&self, [ahead, left]: Point) -> Point {
        self.facing.times(ahead).plus(self.facing.left().times(left))
    }
}

impl Index<usize> for Trek {
    type Output = Hunter;

    #[inline]
    fn index(&self, who: usize) -> &Hunter {
        &self.hunters[who - 1]
    }
}

impl IndexMut<usize> for Trek {
    #[inline]
    fn index_mut(&mut self, who: usize) -> &mut Hunter {
        &mut self.hunters[who - 1]
    }
}

impl Trek {
    /// Seconds since the episode began.
    #[inline]
    pub fn time_s(&self) -> f32 {
        self.tick as f32 * TICK
    }

    /// Whether this beat is someone's turn, of one in every so many.
    #[inline]
    pub(crate) fn is_turn(&self, who: usize, beats: u32) -> bool {
        (self.tick / BEAT + who as u32).is_multiple_of(beats)
    }

    #[inline]
    pub(crate) fn pose(&self, who: usize) -> &Pose {
        if who == COURIER { &self.vehicles[0].pose } else { &self[who].pose }
    }

    /// Random numbers for one purpose of someone's on this tick.
    pub(crate) fn random(&self, who: usize, purpose: &str) -> Stream {
        Stream::new(self.seed).named(purpose).numbered(u64::from(self.tick) << 32 | who as u64)
    }
}

impl Ways {
    pub fn new(map: &Map, depot: Arc<Depot>) -> Self {
        Self { depot, meshes: map.atlases.clone().map(Mesh::new) }
    }
}

impl<'a> Scene<'a> {
    #[inline]
    pub(crate) fn chart(&self) -> &'a Chart {
        &self.ways.depot.chart
    }

    /// Whether someone is in the world, and has not fallen.
    #[inline]
    pub(crate) fn is_standing(&self, who: usize) -> bool {
        if who == COURIER { self.scenario.has_courier() } else { self.trek[who].health > 0.0 }
    }
}

impl Play<'_> {
    #[inline]
    pub fn scene(&self) -> Scene<'_> {
        Scene { scenario: self.scenario, map: self.map, terrain: self.terrain, trek: self.trek, ways: self.ways }
    }

    /// A hunter's mesh, as the world now is.
    #[inline]
    pub fn mesh(&mut self, who: usize) -> &mut Mesh {
        let mesh = &mut self.ways.meshes[self.scenario.part(who).traits.kind.atlas()];
        mesh.apply(&self.trek.changes);
        mesh
    }

    /// What follows a tick of the vehicles' physics.
    pub fn after_tick(&mut self) {
        if self.trek.tick.is_multiple_of(FOOTING) {
            self.slots().for_each(|slot| self.find_footing(slot));
        }
        self.meet();
        if self.trek.tick.is_multiple_of(BEAT) {
            self.beat();
        }
    }

    fn beat(&mut self) {
        self.tend_props();
        self.slots().for_each(|slot| self.feel_ground(slot));
        for who in self.scenario.hunters() {
            self.follow_truck(who);
            let is_far = self.is_far(who);
            self.trek[who].is_far = is_far;
            match self.scenario.slot(who) {
                Some(slot) => self.drive_truck(who, slot),
                None if !is_far || self.trek.is_turn(who, FAR_BEATS) => self.walk(who),
                None => {}
            }
            self.use_hands(who);
        }
        self.follow_delivery();
        self.list_close();
        if self.trek.is_turn(1, TIDY_BEATS) {
            let (hunters, meshes) = (&self.trek.hunters, &mut self.ways.meshes);
            meshes.iter_mut().for_each(|mesh| mesh.keep_near(hunters.iter().map(|hunter| hunter.pose.point())));
        }
    }

    /// The slots of the vehicles that are in the world.
    #[inline]
    pub fn slots(&self) -> std::ops::Range<usize> {
        usize::from(!self.scenario.has_courier())..self.trek.vehicles.len()
    }

    /// Keeps a trucker where its truck is.
    #[inline]
    pub fn follow_truck(&mut self, who: usize) {
        if let Some(slot) = self.scenario.slot(who) {
            self.trek[who].pose = self.trek.vehicles[slot].pose;
        }
    }

    #[inline]
    fn is_far(&self, who: usize) -> bool {
        let away = self.trek[who].pose.point().minus(self.trek.pose(COURIER).point());
        away.dot(away) > NEAR_M * NEAR_M && self.scenario.has_courier() && self.scenario.rules.abilities.detail
    }
}
