//! An agent's actions, and its control moving from one car to another.

use arrayvec::ArrayVec;
use hairpin_base::{Result, ensure, invalid};
use hairpin_env::ExtraAction;
use hairpin_streets::plane::Vector;
use hairpin_traffic::MODELS;
use hairpin_vehicle::single::Controls;

use crate::Role;
use crate::civilians::Plight;
use crate::navigation::Goal;
use crate::things::{Thing, around};
use crate::town::{Play, Scene};
use crate::vehicle::{Vehicle, ambient_id, name_of};

/// The action `shift` chooses among so many of the nearest cars.
const CHOICES: usize = 6;
pub const MOST_NEAREST: usize = 32;

impl<'a> Scene<'a> {
    /// Up to `count` of the things round a vehicle that `fit`, nearest first.
    #[inline]
    pub(crate) fn nearest(
        &self,
        slot: usize,
        count: usize,
        fit: impl Fn(&Thing) -> bool,
    ) -> ArrayVec<(f32, &'a Thing), MOST_NEAREST> {
        let (vehicle, mut found) = (&self.town.vehicles[slot], ArrayVec::<(f32, &Thing), MOST_NEAREST>::new());
        for thing in around(&self.town.things, vehicle, slot).filter(|thing| fit(thing)) {
            let away = thing.pose.point().minus(vehicle.point());
            let square = away.dot(away);
            if found.len() < count || found.last().is_some_and(|last| square < last.0) {
                found.truncate(count - 1);
                found.insert(found.partition_point(|other| other.0 <= square), (square, thing));
            }
        }
        found
    }
}

impl Play<'_> {
    /// Takes a seat's action, unless a script drives that seat.
    #[inline]
    pub fn act(&mut self, seat: usize, action: &[f32], extras: &[ExtraAction]) {
        let Some(slot) = self.town.entrants[seat].driving else { return };
        let choice = ExtraAction::Shift.value(action, extras);
        if !std::mem::replace(&mut self.town.entrants[seat].is_shifting, choice > 0.0) && choice > 0.0 {
            let rank = ((choice * CHOICES as f32) as usize).min(CHOICES - 1);
            let chosen = self.scene().nearest(slot, rank + 1, Thing::is_driven).get(rank).map(|found| *found.1);
            // A car that cannot be had is no error here: the agent stays where it is.
            chosen.and_then(|thing| thing.name(&self.town.vehicles)).and_then(|name| self.shift(seat, name).ok());
        }
        let [steer, pedal] = [action[0], action[1]].map(|entry| entry.clamp(-1.0, 1.0));
        let entrant = &mut self.town.entrants[seat];
        let controls = &mut self.town.vehicles[entrant.at()].controls;
        let change = [steer - controls.steer, pedal - controls.pedal];
        entrant.step.terms.comfort -= change.dot(change);
        *controls = Controls { steer, pedal, reverse: ExtraAction::Reverse.value(action, extras) > 0.0 };
    }

    /// Moves a seat's control to the car of this name. If that is refused, nothing changes.
    pub fn shift(&mut self, seat: usize, name: u32) -> Result<()> {
        let from = self.town.entrants[seat].driving.ok_or_else(|| invalid!("agent {seat} is not driving"))?;
        let to = match self.town.vehicles.iter().position(|vehicle| vehicle.is_present && vehicle.id == name) {
            Some(slot) => slot,
            None => {
                let car = self.town.traffic.cars(self.map).find(|car| name_of(car.id) == name);
                let car = car.ok_or_else(|| invalid!("no car with the id {name} is on the road"))?;
                let slot = self.derail(car.id, &Thing::ambient(&car));
                slot.ok_or_else(|| invalid!("too many cars are off their rails to take another"))?
            }
        };
        let is_others = |other: usize| other != seat && other < self.scenario.agents;
        let holder = self
            .town
            .agent_in(to)
            .filter(|&other| other != seat)
            .or(self.town.owner_of(to).filter(|&other| is_others(other)));
        ensure!(holder.is_none(), "car {name} is another driver's");
        if to != from {
            self.hand_over(seat, from, to);
            self.list_things();
            self.look_ahead(to);
            self.list_close();
        }
        Ok(())
    }

    /// A destination is the driver's, and goes along into a civilian's car. Any other mission stays with its car.
    fn hand_over(&mut self, seat: usize, from: usize, to: usize) {
        let (own, taken) = (self.town.entrants[seat].own, self.town.vehicles[to].civilian);
        self.town.entrants[seat].driving = Some(to);
        if let Some(civilian) = taken.filter(|_| self.scenario.role(seat) == Role::Motorist) {
            // The two cars change places in the traffic's books, so that it has as many as before.
            self.town.traffic.discard(civilian.ticket);
            let mut ticket = self.town.traffic.ticket(self.map);
            let left = &mut self.town.vehicles[own];
            (ticket.id, ticket.model) = (ambient_id(left.id).unwrap_or(ticket.id), likeness(left));
            left.id = name_of(ticket.id);
            self.town.vehicles[to].civilian = None;
            (self.town.entrants[seat].own, self.town.entrants[seat].mark) = (to, None);
            self.make_civilian(own, ticket, Plight::Returning);
        }
        match self.town.vehicles[from].civilian {
            Some(civilian) => {
                self.town.last_car = Some(civilian.ticket.id);
                self.town.traffic.keep(civilian.ticket.id);
                self.make_civilian(from, civilian.ticket, Plight::Returning);
            }
            None if !self.scenario.rules.abilities.carrying_on => self.aim(from, Goal::Halt),
            None => {}
        }
        if self.town.owner_of(to).is_none_or(|owner| owner == seat) {
            self.aim(to, self.scene().duty(seat));
        }
        self.drive(from);
    }

    /// Puts a seat's control back in its own car.
    pub fn come_home(&mut self, seat: usize) {
        let entrant = &self.town.entrants[seat];
        if let Some(slot) = entrant.driving.filter(|&slot| slot != entrant.own) {
            self.hand_over(seat, slot, entrant.own);
        }
    }
}

/// A vehicle's model; for a seat's car, the civilian one that is nearest to it in size.
fn likeness(vehicle: &Vehicle) -> u8 {
    let civilian = (0..MODELS.len()).filter(|&model| MODELS[model].service.is_none());
    let nearest = civilian.min_by_key(|&model| MODELS[model].size.distance(vehicle.frame.half.times(2.0)).to_bits());
    (if vehicle.build < MODELS.len() { vehicle.build } else { nearest.unwrap_or(0) }) as u8
}
