//! A chase: who sees the fugitive, how wanted it is, and whether it is caught or gets away.

use hairpin_env::Ending;
use hairpin_streets::plane::Vector;
use serde::{Deserialize, Serialize};

use crate::rules::MOST_WANTED;
use crate::town::{Play, Scene};
use crate::vehicle::Vehicle;
use crate::{BEAT_S, Role};

/// Police see this many metres, where no building is in the way.
const SIGHT_M: f32 = 120.0;
/// A fugitive is caught that goes slower than this, with police within so many metres, for so many seconds.
const HELD_SPEED: f32 = 2.5;
const HELD_M: f32 = 8.0;
pub const HELD_S: f32 = 3.0;
/// It is also caught once its car is wrecked. A blow does no harm up to the first of these closing speeds, in m/s; above that the
/// damage grows with the blow's energy, so that a single blow at the second wrecks it.
const BLOW: [f32; 2] = [4.0, 25.0];
/// The wanted level rises by one in so many seconds in sight, and by this much for a crash that the police see it cause.
const RISE_S: f32 = 25.0;
const CRASH_RISE: f32 = 0.5;
/// Out of sight for this many seconds, it falls by one in each so many more.
const GRACE_S: f32 = 5.0;
const FALL_S: f32 = 8.0;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Hunt {
    /// The wanted level, before it is rounded up.
    heat: f32,
    /// A bit for each seat that sees the fugitive.
    witnesses: u32,
    pub held_s: f32,
    pub unseen_s: f32,
    /// Of the fugitive's car, from 0 to 1 for a wreck.
    pub damage: f32,
    crashes: u32,
    /// `Caught` or `Escaped`, as its number.
    outcome: u8,
}

impl Hunt {
    pub fn new(wanted: u32) -> Self {
        Self { heat: wanted as f32 - 0.5, ..Self::default() }
    }

    pub fn wanted(&self) -> u32 {
        self.heat.ceil() as u32
    }

    pub fn is_seen_by(&self, seat: usize) -> bool {
        self.witnesses >> seat & 1 == 1
    }

    /// Books a blow to the fugitive's car.
    pub fn batter(&mut self, closing: f32) {
        let [harmless, wrecking] = BLOW.map(|speed| speed * speed);
        let energy = closing.max(0.0) * closing;
        self.damage = (self.damage + (energy - harmless).max(0.0) / (wrecking - harmless)).min(1.0);
    }

    pub fn outcome(&self) -> Option<Ending> {
        [Ending::Caught, Ending::Escaped].into_iter().find(|&ending| ending as u8 == self.outcome)
    }
}

impl<'a> Scene<'a> {
    /// For police the fugitive, and for the fugitive the nearest of the police; for a racer, the nearest rival.
    pub(crate) fn adversary(&self, seat: usize) -> Option<&'a Vehicle> {
        let role = match self.scenario.role(seat) {
            Role::Police => Role::Fugitive,
            Role::Fugitive => Role::Police,
            Role::Racer => Role::Racer,
            Role::Motorist => return None,
        };
        let (town, own) = (self.town, self.town.car_of(seat).point());
        let cars = self.scenario.seats_of(role).filter(|&other| other != seat).map(|other| town.car_of(other));
        cars.filter(|car| car.is_present).min_by_key(|car| car.point().distance(own).to_bits())
    }
}

impl Play<'_> {
    pub fn follow_hunt(&mut self) {
        let Some(seat) = self.scenario.fugitive() else { return };
        let (fugitive, mut hunt, mut nearest) = (self.town.car_of(seat), self.town.hunt, f32::MAX);
        hunt.witnesses = 0;
        for unit in self.scenario.seats_of(Role::Police) {
            // An agent that has shifted sees from where it is.
            let car = self.town.controlled_by(unit);
            let distance = car.point().distance(fugitive.point());
            if car.is_present && distance < SIGHT_M && self.streets.can_see(car.point(), fugitive.point()) {
                hunt.witnesses |= 1 << unit;
                nearest = nearest.min(if car.is_level_with(&fugitive.pose) { distance } else { f32::MAX });
            }
        }
        let is_held = nearest < HELD_M && fugitive.velocity.norm() < HELD_SPEED;
        hunt.held_s = if is_held { hunt.held_s + BEAT_S } else { 0.0 };
        hunt.unseen_s = if hunt.witnesses == 0 { hunt.unseen_s + BEAT_S } else { 0.0 };
        let crashes = self.town.entrants[seat].at_fault_contacts;
        let change = match crashes.saturating_sub(std::mem::replace(&mut hunt.crashes, crashes)) {
            _ if !self.scenario.rules.abilities.escalation => 0.0,
            new if hunt.witnesses != 0 => BEAT_S / RISE_S + CRASH_RISE * new as f32,
            _ if hunt.unseen_s > GRACE_S => -BEAT_S / FALL_S,
            _ => 0.0,
        };
        hunt.heat = (hunt.heat + change).clamp(0.0, MOST_WANTED as f32);
        if hunt.outcome == 0 && (hunt.held_s >= HELD_S || hunt.damage == 1.0 || self.town.entrants[seat].is_retired) {
            hunt.outcome = Ending::Caught as u8;
        } else if hunt.outcome == 0 && hunt.heat == 0.0 {
            hunt.outcome = Ending::Escaped as u8;
        }
        self.town.hunt = hunt;
    }
}
