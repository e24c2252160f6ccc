//! All that worlds on one map share: the streets, the settings, and the tables worked out from them.

use std::sync::Arc;

use hairpin_base::{Result, ensure};
use hairpin_streets::{LaneId, RoadId, Side, Streets};

use crate::berths::Berths;
use crate::car::Car;
use crate::loops::Loops;
use crate::nearby::Chord;
use crate::network::{LinkFacts, Network, RoadFacts, road_of};
use crate::parking::Places;
use crate::pavements::Pavements;
use crate::settings::{Behaviours, MOST_CARS, Settings};
use crate::trips::Costs;

/// The deceleration that drivers plan with on a dry road, in m/s².
const BRAKING: f32 = 3.0;
/// The most that they brake in an emergency on a dry road, in m/s².
const HARD_BRAKING: f32 = 7.0;

/// A map and its traffic's settings. It never changes, so any number of worlds can share one.
#[derive(Debug)]
pub struct Rules {
    pub streets: Arc<Streets>,
    pub settings: Settings,
    pub(crate) network: Network,
    pub(crate) berths: Berths,
    pub(crate) chords: Vec<Chord>,
    pub(crate) places: Places,
    pub(crate) pavements: Pavements,
    pub(crate) costs: Costs,
    pub(crate) loops: Option<Loops>,
    /// Roads by which cars enter the map.
    pub(crate) ways_in: Vec<RoadId>,
    /// How many cars the whole map has at the density set.
    pub(crate) cars_in_map: f32,
    pub(crate) braking: f32,
    pub(crate) hard_braking: f32,
}

impl Rules {
    /// Checks the settings, against the map too.
    pub fn new(streets: Arc<Streets>, settings: Settings) -> Result<Self> {
        settings.check()?;
        let grip = settings.weather.grip();
        let (braking, hard_braking) = (BRAKING * grip.sqrt(), HARD_BRAKING * grip);
        let network = Network::new(&streets, settings.weather.pace(), grip, braking)?;
        let loops = settings.looped.then(|| Loops::find(&streets, &network)).transpose()?;
        let berths = Berths::new(&streets, &network, loops.as_ref());
        let lane_km = loops.as_ref().map_or_else(|| streets.lane_km(), |loops| loops.lane_km);
        let is_way_in = |&road: &RoadId| streets[road].entries.is_empty() && network.road(road).usable != 0;
        let roads = (0..streets.roads.len() as u32).map(RoadId);
        let rules = Self {
            ways_in: if settings.looped { Vec::new() } else { roads.filter(is_way_in).collect() },
            cars_in_map: settings.density * lane_km,
            chords: Chord::all(&streets),
            places: Places::new(&streets, &network),
            pavements: Pavements::new(&streets, &settings),
            costs: Costs::new(&streets, &settings),
            streets,
            settings,
            network,
            berths,
            loops,
            braking,
            hard_braking,
        };
        rules.check_room()?;
        Ok(rules)
    }

    /// The share of a dry road's grip that the weather leaves.
    pub fn grip(&self) -> f32 {
        self.settings.weather.grip()
    }

    /// The most cars that the map can start with.
    pub(crate) fn capacity(&self) -> usize {
        self.berths.all().len().min(MOST_CARS)
    }

    /// The furthest along a road that a vehicle's centre may go while it waits to enter the junction.
    pub fn stop_line(&self, road: RoadId) -> f32 {
        self.network.road(road).line
    }

    /// Whether a road leads anywhere but to closed roads.
    pub fn is_open(&self, road: RoadId) -> bool {
        self.network.road(road).usable != 0
    }

    /// Whether cars may be in a lane of a road.
    pub(crate) fn is_driven(&self, lane: LaneId) -> bool {
        let is_usable =
            road_of(&self.streets, lane).is_some_and(|(road, index)| self.network.road(road).usable >> index & 1 == 1);
        is_usable && self.loops.as_ref().is_none_or(|loops| loops.link_after(lane).is_some())
    }

    pub(crate) fn has_parking(&self, road: RoadId) -> bool {
        self.does().parking && self.places.on(road).next().is_some()
    }

    /// The index of a road's lane that is furthest from the kerb.
    pub(crate) fn innermost(&self, road: RoadId) -> u8 {
        self.network.road(road).all.ilog2() as u8
    }

    /// The speed that a driver picks on an empty road: the limit and an offset of their own, or less for a bend.
    #[inline]
    pub(crate) fn cruise(&self, car: &Car, road: &RoadFacts) -> f32 {
        let haste = if self.does().personal_speeds { car.driver.haste } else { 0.0 };
        let top = (road.limit + haste).max(0.5 * road.limit) * if car.has_siren { 1.3 } else { 1.0 };
        match car.came_by {
            _ if !self.does().cornering => top,
            Some(link) if car.s < 0.0 => top.min(self.speed_on_link(self.network.link(link), car.s)),
            _ => top.min(self.network.bend(road, car.s)),
        }
    }

    /// The speed that the bends of a link, and of the road beyond it, allow at an `s` before that road's start.
    #[inline]
    pub(crate) fn speed_on_link(&self, link: &LinkFacts, s: f32) -> f32 {
        let beyond = self.network.bend(self.network.road(link.to_road), 0.0);
        self.network.link_bend(link, link.length + s).min((beyond * beyond - self.braking * s.min(0.0)).sqrt())
    }

    #[inline]
    pub(crate) fn does(&self) -> &Behaviours {
        &self.settings.behaviours
    }

    /// 1 if lanes are numbered leftwards from the kerb, and -1 if rightwards.
    pub(crate) fn inward(&self) -> f32 {
        if self.streets.side == Side::Right { 1.0 } else { -1.0 }
    }

    /// Metres to stop from a speed, braking as drivers plan to.
    #[inline]
    pub(crate) fn stopping(&self, speed: f32) -> f32 {
        speed * speed * (0.5 / self.braking)
    }

    /// The speed from which drivers stop in a distance, after `delay` seconds: v·delay + v²/2b = distance.
    #[inline]
    pub(crate) fn speed_within(&self, distance: f32, delay: f32) -> f32 {
        let lost = delay * self.braking;
        (lost * lost + 2.0 * self.braking * distance.max(0.0)).sqrt() - lost
    }

    fn check_room(&self) -> Result<()> {
        let (capacity, name) = (self.capacity(), &self.streets.name);
        let holder = if self.settings.looped { "the loops of " } else { "" };
        match self.settings.vehicles {
            Some(count) => {
                ensure!(count <= capacity, "`vehicles` is {count}, but {holder}{name} can hold {capacity} at most");
            }
            None => {
                let (density, count) = (self.settings.density, self.cars_in_map.round() as usize);
                let most = if self.settings.bubble_m.is_some() { self.berths.all().len() } else { capacity };
                ensure!(
                    count <= most,
                    "`density` {density} is {count} cars, but {holder}{name} can hold {most} at most"
                );
            }
        }
        Ok(())
    }
}
