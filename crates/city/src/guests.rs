//! The vehicles as the traffic's guests.

use arrayvec::ArrayVec;
use hairpin_streets::Streets;
use hairpin_streets::plane::Vector;
use hairpin_traffic::{Event, Guest, Intent};

use crate::civilians::{MOST_CIVILIANS, Plight};
use crate::course::{Course, Way};
use crate::navigation::Goal;
use crate::town::{Play, Scene};
use crate::{MAX_CARS, Role};

pub const MOST_VEHICLES: usize = MAX_CARS + MOST_CIVILIANS;

pub type Guests = ArrayVec<Guest, MOST_VEHICLES>;

impl Scene<'_> {
    /// Each goes by its slot. Traffic lives round every agent, and round a fugitive.
    pub(crate) fn guests(&self) -> Guests {
        let (town, scenario) = (self.town, self.scenario);
        let present = town.vehicles.iter().enumerate().filter(|(_, vehicle)| vehicle.is_present);
        let guests = present.map(|(slot, vehicle)| {
            let (owner, is_driven) = (town.owner_of(slot), town.agent_in(slot));
            let role = owner.map(|seat| scenario.role(seat));
            let is_agents = owner.into_iter().chain(is_driven).any(|seat| seat < scenario.agents);
            let is_going = vehicle.goal != Goal::Halt && self.personality(slot).is_lawful;
            Guest {
                id: slot as u32,
                pose: vehicle.pose,
                velocity: vehicle.velocity,
                size: vehicle.frame.half.times(2.0),
                has_bubble: is_agents || role == Some(Role::Fugitive),
                intent: is_going.then(|| intent(self.streets, &vehicle.course)).flatten(),
                has_siren: self.has_siren(slot),
                is_wreck: vehicle.civilian.is_some_and(|car| car.plight == Plight::Wrecked)
                    || owner.is_some_and(|seat| town.entrants[seat].is_retired),
            }
        });
        guests.collect()
    }

    pub(crate) fn has_siren(&self, slot: usize) -> bool {
        matches!(self.town.vehicles[slot].goal, Goal::Chase(_) | Goal::Mirror(_) | Goal::Block(_))
            && self.town.owner_of(slot).is_some_and(|seat| self.scenario.role(seat) == Role::Police)
    }
}

#[inline]
fn intent(streets: &Streets, course: &Course) -> Option<Intent> {
    let (piece, later) = course.ahead().split_first()?;
    let (into, link) = (course.along - piece.start, later.iter().take(2).find_map(|piece| piece.way.link()));
    match piece.way {
        Way::Road { road, from_s, .. } => {
            let lane = piece.section(streets, course.along).own_lane_at(course.offset);
            Some(Intent { lane: streets[road].lanes[usize::from(lane)], s: from_s + into, link })
        }
        Way::Link(lane) => Some(Intent { lane, s: into, link }),
        Way::Shortcut { .. } | Way::Curve(_) => None,
    }
}

impl Play<'_> {
    /// Moves the traffic on, takes its advice, and takes over any car whose driver has lost control.
    pub fn step_traffic(&mut self) {
        let guests = self.scene().guests();
        self.town.traffic.step(self.map, &guests);
        self.take_advice(&guests);
        for index in 0..self.town.traffic.events().len() {
            if let Event::LostControl(id) = self.town.traffic.events()[index] {
                self.skid(id);
            }
        }
    }

    pub fn take_advice(&mut self, guests: &Guests) {
        for guest in guests {
            let advice = self.town.traffic.advice(guest.id);
            self.town.vehicles[guest.id as usize].conduct.is_held =
                guest.intent.is_some() && advice.is_some_and(|advice| !advice.may_enter);
        }
    }
}
