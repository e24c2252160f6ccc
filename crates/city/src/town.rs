//! One world's state, and the order in which things happen in it.

use hairpin_base::random::Stream;
use hairpin_streets::Streets;
use hairpin_traffic::{CarId, Traffic};
use hairpin_vehicle::TICK;
use serde::{Deserialize, Serialize};

use crate::contacts::Close;
use crate::hunt::Hunt;
use crate::routes::Address;
use crate::scoring::Entrant;
use crate::things::Thing;
use crate::vehicle::Vehicle;
use crate::{BEAT, BEAT_S, Scenario};

/// All that changes in one world, but for its vehicles' bodies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Town {
    /// An index into the scenario's maps.
    pub(crate) map: usize,
    pub(crate) tick: u32,
    pub(crate) seed: u64,
    pub(crate) traffic: Traffic,
    /// By slot. Each seat begins in the slot of its own number.
    pub(crate) vehicles: Vec<Vehicle>,
    /// By seat.
    pub(crate) entrants: Vec<Entrant>,
    pub(crate) checkpoints: Vec<Address>,
    pub(crate) hunt: Hunt,
    pub(crate) minds: Option<hairpin_mind::State>,
    /// The ambient car that an agent last left.
    pub(crate) last_car: Option<CarId>,
    pub(crate) things: Vec<Thing>,
    /// What may touch before the next beat.
    pub(crate) close: Vec<Close>,
}

/// A town to look at, with what it stands on.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub scenario: &'a Scenario,
    pub map: &'a hairpin_traffic::Rules,
    pub streets: &'a Streets,
    pub town: &'a Town,
}

/// Likewise, a town to change.
pub(crate) struct Play<'a> {
    pub scenario: &'a Scenario,
    pub map: &'a hairpin_traffic::Rules,
    pub streets: &'a Streets,
    pub town: &'a mut Town,
}

impl Town {
    /// Seconds since the episode began.
    pub fn time_s(&self) -> f32 {
        self.tick as f32 * TICK
    }

    /// The ambient traffic.
    pub fn traffic(&self) -> &Traffic {
        &self.traffic
    }

    /// The car that a seat's mission is about.
    #[inline]
    pub(crate) fn car_of(&self, seat: usize) -> &Vehicle {
        &self.vehicles[self.entrants[seat].own]
    }

    /// The car that a seat controls, which after a shift may not be its own.
    #[inline]
    pub(crate) fn controlled_by(&self, seat: usize) -> &Vehicle {
        &self.vehicles[self.entrants[seat].at()]
    }

    /// The seat whose own car is in a slot.
    #[inline]
    pub(crate) fn owner_of(&self, slot: usize) -> Option<usize> {
        self.entrants.iter().position(|entrant| entrant.own == slot)
    }

    /// The agent who has shifted into a slot, or has never left it.
    #[inline]
    pub(crate) fn agent_in(&self, slot: usize) -> Option<usize> {
        self.entrants.iter().position(|entrant| entrant.driving == Some(slot))
    }

    /// Random numbers for one vehicle on this tick.
    pub(crate) fn random(&self, slot: usize) -> Stream {
        Stream::new(self.seed).numbered(self.tick.into()).numbered(slot as u64)
    }
}

impl<'a> Scene<'a> {
    #[inline]
    pub(crate) fn of(scenario: &'a Scenario, town: &'a Town) -> Self {
        let map = &*scenario.maps[town.map];
        Self { scenario, map, streets: &map.streets, town }
    }
}

impl<'a> Play<'a> {
    #[inline]
    pub fn of(scenario: &'a Scenario, town: &'a mut Town) -> Self {
        let map = &*scenario.maps[town.map];
        Self { scenario, map, streets: &map.streets, town }
    }

    #[inline]
    pub fn scene(&self) -> Scene<'_> {
        Scene { scenario: self.scenario, map: self.map, streets: self.streets, town: self.town }
    }

    /// Does `work` for each vehicle that is in the world, by its slot.
    #[inline]
    pub fn for_each_vehicle(&mut self, work: impl Fn(&mut Self, usize)) {
        for slot in 0..self.town.vehicles.len() {
            if self.town.vehicles[slot].is_present {
                work(self, slot);
            }
        }
    }

    /// What follows a tick of the vehicles' physics.
    pub fn after_tick(&mut self) {
        self.meet();
        if self.town.tick.is_multiple_of(BEAT) {
            self.beat();
        }
    }

    fn beat(&mut self) {
        self.for_each_vehicle(|play, slot| {
            play.keep_to_level(slot);
            let vehicle = &mut play.town.vehicles[slot];
            vehicle.course_age_s += BEAT_S;
            vehicle.course.follow(play.streets, vehicle.pose.point());
            play.judge(slot);
            play.navigate(slot);
        });
        self.step_traffic();
        self.for_each_vehicle(Self::tend_civilian);
        self.follow_hunt();
        self.look_and_drive();
        (0..self.town.entrants.len()).for_each(|seat| self.follow_mission(seat));
    }

    /// Lets every driver see the town as it now stands, and the scripted ones decide.
    pub fn look_and_drive(&mut self) {
        self.list_things();
        self.for_each_vehicle(|play, slot| {
            play.look_ahead(slot);
            play.drive(slot);
        });
        self.list_close();
    }
}
