//! Ambient cars that are off their rails: struck, out of control, or left by an agent.

use hairpin_streets::Service;
use hairpin_streets::plane::Vector;
use hairpin_traffic::{CarId, Ticket};
use hairpin_vehicle::single::Controls;
use serde::{Deserialize, Serialize};

use crate::BEAT_S;
use crate::navigation::Goal;
use crate::things::Thing;
use crate::town::Play;
use crate::vehicle::{Vehicle, name_of};

/// The most that have full physics at once in one town. Any more stay on their rails.
pub const MOST_CIVILIANS: usize = 16;
/// Struck at this closing speed, in m/s, a car is a wreck.
const WRECKING: f32 = 12.0;
/// A skid has this share of the road's grip.
const SKID_GRIP: f32 = 0.35;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Plight {
    Skidding,
    /// It brakes, and stands for a moment.
    Shaken,
    /// It drives to a lane, and along that until there is a free slot.
    Returning,
    Wrecked,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Civilian {
    pub ticket: Ticket,
    pub plight: Plight,
    /// How long that has lasted.
    seconds: f32,
}

impl Plight {
    /// The seconds until it is over, or until the car is towed away if nobody is watching.
    fn lasts_s(self) -> f32 {
        match self {
            Self::Skidding => 1.2,
            Self::Shaken => 2.5,
            Self::Returning | Self::Wrecked => 120.0,
        }
    }
}

impl Play<'_> {
    /// Takes an ambient car off its rails where it stands, and gives its slot, unless there is none to spare.
    pub fn derail(&mut self, id: CarId, thing: &Thing) -> Option<usize> {
        let town = &mut *self.town;
        let is_free = |&slot: &usize| !town.vehicles[slot].is_present && town.owner_of(slot).is_none();
        let slot = (0..town.vehicles.len()).find(is_free).unwrap_or(town.vehicles.len());
        if slot >= town.entrants.len() + MOST_CIVILIANS {
            return None;
        }
        let (ticket, speed) = (town.traffic.take(id)?, thing.velocity.dot(thing.pose.facing));
        let vehicle = Vehicle::new(self.scenario, name_of(id), ticket.model.into(), thing.pose, speed);
        match town.vehicles.get_mut(slot) {
            Some(free) => *free = vehicle,
            None => town.vehicles.push(vehicle),
        }
        self.make_civilian(slot, ticket, Plight::Shaken);
        Some(slot)
    }

    pub fn make_civilian(&mut self, slot: usize, ticket: Ticket, plight: Plight) {
        let vehicle = &mut self.town.vehicles[slot];
        (vehicle.civilian, vehicle.controls) = (Some(Civilian { ticket, plight, seconds: 0.0 }), Controls::BRAKE);
        self.aim(slot, if plight == Plight::Returning { Goal::Wander } else { Goal::Halt });
    }

    /// Takes over a car whose driver has lost control.
    pub fn skid(&mut self, id: CarId) {
        let car = self.town.traffic.cars(self.map).find(|car| car.id == id).map(|car| Thing::ambient(&car));
        let Some(slot) = car.and_then(|thing| self.derail(id, &thing)) else { return };
        let side = self.town.random(slot).uniform(-1.0, 1.0).signum() as f32;
        let vehicle = &mut self.town.vehicles[slot];
        vehicle.civilian.iter_mut().for_each(|car| car.plight = Plight::Skidding);
        (vehicle.controls, vehicle.yaw_rate) = (Controls { steer: 0.4 * side, ..Controls::default() }, 1.2 * side);
    }

    /// What a blow at some closing speed does to a civilian. A wreck sends for an ambulance.
    pub fn shake(&mut self, slot: usize, closing: f32) {
        if self.scenario.fugitive().is_some_and(|seat| self.town.entrants[seat].own == slot)
            && self.scenario.rules.abilities.damage
        {
            self.town.hunt.batter(closing);
        }
        let vehicle = &self.town.vehicles[slot];
        let is_unhurt = |car: &Civilian| car.plight != Plight::Wrecked && self.town.agent_in(slot).is_none();
        let Some(Civilian { ticket, .. }) = vehicle.civilian.filter(is_unhurt) else { return };
        if closing > WRECKING {
            self.town.traffic.call(self.map, Service::Ambulance, vehicle.pose.position);
            self.make_civilian(slot, ticket, Plight::Wrecked);
        } else if closing > 1.0 {
            self.make_civilian(slot, ticket, Plight::Shaken);
        }
    }

    /// Sees a civilian through its plight, and hands it back to the traffic.
    pub fn tend_civilian(&mut self, slot: usize) {
        let is_driven = self.town.agent_in(slot).is_some();
        let vehicle = &mut self.town.vehicles[slot];
        let Some(car) = vehicle.civilian.as_mut().filter(|_| !is_driven) else { return };
        car.seconds += BEAT_S;
        let (Civilian { ticket, plight, seconds }, is_on_course) = (*car, vehicle.course.offset.abs() < 0.6);
        let (is_over, can_merge) = (seconds > plight.lasts_s(), self.scenario.rules.abilities.merging);
        match plight {
            Plight::Skidding if !is_over => vehicle.underfoot.grip *= SKID_GRIP,
            Plight::Skidding => self.make_civilian(slot, ticket, Plight::Shaken),
            Plight::Shaken if is_over && can_merge => self.make_civilian(slot, ticket, Plight::Returning),
            Plight::Returning if can_merge && is_on_course && self.town.tick.is_multiple_of(4 * crate::BEAT) => {
                let guests = self.scene().guests();
                if self.town.traffic.rejoin(self.map, ticket, &guests, slot as u32) {
                    return self.remove(slot);
                }
            }
            _ => {}
        }
        // The player's last car is never dropped, so it must find its way back.
        if self.town.last_car != Some(ticket.id) && self.is_forgotten(slot, seconds > Plight::Wrecked.lasts_s()) {
            self.town.traffic.discard(ticket);
            self.remove(slot);
        }
    }

    /// Whether a vehicle is beyond every bubble; or, once it `is_old`, out of sight of every seat.
    fn is_forgotten(&self, slot: usize, is_old: bool) -> bool {
        let (town, point) = (&*self.town, self.town.vehicles[slot].point());
        let radius = self.map.settings.bubble_m.unwrap_or(f32::MAX);
        let mut watchers =
            town.entrants.iter().flat_map(|seat| [seat.own, seat.at()]).map(|slot| town.vehicles[slot].point());
        watchers.all(|eye| eye.distance(point) > radius || (is_old && !self.streets.can_see(eye, point)))
    }
}
