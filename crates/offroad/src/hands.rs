//! The verbs of a hunter's hands, and what they do on each beat. docs/hunters.md describes them.

use hairpin_mind::{Call, Status};
use hairpin_nav::plane::{Vector, flat};
use hairpin_nav::{Class, Spot};

use crate::contacts::HEADROOM;
use crate::hunter::{Hands, MAGAZINE, Shot};
use crate::perception::{Clue, HEAD, LOW};
use crate::trek::Play;
use crate::{BEAT_S, COURIER, Prop, PropKind};

/// A scan takes so many seconds, and finds cargo within so many metres, whatever is between.
const SCAN_S: f32 = 1.0;
const SCAN_M: f32 = 180.0;
/// A crate is taken by staying for so many seconds within so many metres of the car, at under so many m/s from its speed.
pub(crate) const GRAB_S: f32 = 1.0;
const GRAB_M: f32 = 1.8;
const GRAB_SPEED: f32 = 5.0;
/// A weapon's range in metres, the distance at which half as many shots hit, and the beats between them.
pub(crate) const RANGE_M: f32 = 80.0;
const HALVED_M: f32 = 40.0;
const SHOT_BEATS: u32 = 5;
/// The harm of a hit, to someone on foot and to a vehicle.
const HIT: [f32; 2] = [0.3, 0.05];
/// Seconds to reload, and to use a kit.
const RELOAD_S: f32 = 2.0;
const KIT_S: f32 = 2.5;
/// Metres from a boss to the middle of the pillar that it raises.
const PILLAR_M: f32 = 7.0;

impl Play<'_> {
    pub fn scan(&mut self, call: &Call) -> Status {
        let who = call.agent;
        if call.elapsed < SCAN_S - 0.05 {
            return self.busy(who, Hands::Scan);
        }
        let metres = self.trek[who].pose.point().distance(self.trek.pose(COURIER).point());
        let is_found = self.scenario.has_courier() && metres <= SCAN_M;
        if is_found {
            self.notice(who, COURIER, Clue::Scan);
        }
        is_found.into()
    }

    pub fn steal(&mut self, who: usize) -> Status {
        match self.trek[who].has_crate {
            true => Status::Success,
            false if self.scenario.has_courier() => self.busy(who, Hands::Steal),
            false => Status::Failure,
        }
    }

    pub fn shoot(&mut self, who: usize, foe: usize) -> Status {
        let is_ready = self.trek[who].is_armed && self.trek[who].rounds > 0;
        if is_ready { self.busy(who, Hands::Shoot(foe)) } else { Status::Failure }
    }

    pub fn reload(&mut self, call: &Call) -> Status {
        let hunter = &mut self.trek[call.agent];
        if !hunter.is_armed || hunter.spare == 0 {
            return Status::Failure;
        } else if call.elapsed < RELOAD_S - 0.05 {
            return Status::Running;
        }
        let taken = MAGAZINE.saturating_sub(hunter.rounds).min(hunter.spare);
        (hunter.rounds, hunter.spare) = (hunter.rounds + taken, hunter.spare - taken);
        Status::Success
    }

    pub fn use_kit(&mut self, call: &Call) -> Status {
        let hunter = &mut self.trek[call.agent];
        if hunter.kits == 0 {
            return Status::Failure;
        } else if call.elapsed < KIT_S - 0.05 {
            return Status::Running;
        }
        (hunter.kits, hunter.health) = (hunter.kits - 1, 1.0);
        Status::Success
    }

    /// A boss starts its pillar rising on clear ground beside it, towards a foe if it can.
    pub fn raise(&mut self, who: usize, foe: Spot) -> Status {
        let is_sunk = |&index: &usize| self.trek.props[index].height == 0.0 && self.trek.props[index].age_s > 1.0;
        let Some(index) = self.trek[who].pillar.filter(is_sunk) else { return Status::Failure };
        let from = self.trek[who].pose.point();
        let towards = flat(foe).minus(from).unit();
        for along in [towards, towards.left(), towards.left().times(-1.0), towards.times(-1.0)] {
            let centre = from.plus(along.times(PILLAR_M));
            let is_vacant =
                (0..self.scenario.hunters().end).all(|it| self.trek.pose(it).point().distance(centre) > 5.5);
            if is_vacant && self.mesh(who).is_straight(from, centre.plus(along.times(3.0)), Class::Hard) {
                self.trek.props[index] =
                    Prop { age_s: 0.0, ..Prop::standing(PropKind::Pillar, self.terrain, centre, along) };
                return Status::Success;
            }
        }
        Status::Failure
    }

    fn busy(&mut self, who: usize, hands: Hands) -> Status {
        self.trek[who].orders.hands = hands;
        Status::Running
    }

    #[inline]
    pub fn use_hands(&mut self, who: usize) {
        let hunter = &self.trek[who];
        let hands = if hunter.is_able() { hunter.orders.hands } else { Hands::Free };
        let is_gripping = hands == Hands::Steal && !hunter.has_crate && self.can_grab(who);
        let hunter = &mut self.trek[who];
        hunter.grip_s = if is_gripping { hunter.grip_s + BEAT_S } else { 0.0 };
        if hunter.grip_s > GRAB_S - 0.05 {
            hunter.has_crate = true;
            self.shift_cargo(-1);
        } else if let Hands::Shoot(foe) = hands {
            self.fire(who, foe);
        }
    }

    fn can_grab(&self, who: usize) -> bool {
        let (car, pose) = (&self.trek.vehicles[0], &self.trek[who].pose);
        let nearest = car.slab().nearest(pose.point());
        let hand =
            self.scenario.slot(who).map_or(pose.point(), |slot| self.trek.vehicles[slot].slab().nearest(nearest));
        self.trek.delivery.crates > 0
            && hand.distance(nearest) < GRAB_M
            && (pose.spot[2] - car.pose.spot[2]).abs() < HEADROOM
            && pose.velocity.distance(car.pose.velocity) < GRAB_SPEED
    }

    /// Shots go at a steady rate: at the target if that is in range and in sight, and otherwise at the nearest foe who is.
    fn fire(&mut self, who: usize, target: usize) {
        let (scene, hunter, time_s) = (self.scene(), &self.trek[who], self.trek.time_s());
        if hunter.rounds == 0 || !self.trek.is_turn(who, SHOT_BEATS) {
            return;
        }
        let away = |foe: usize| self.trek.pose(foe).point().minus(hunter.pose.point());
        let is_exposed = |&foe: &usize| away(foe).norm() < RANGE_M && scene.is_standing(foe) && scene.can_see(who, foe);
        let Some(foe) = [target].into_iter().chain(hunter.notice.foe).find(is_exposed) else { return };
        let (theirs, is_vehicle) = (self.trek.pose(foe), self.scenario.slot(foe).is_some());
        let (away, metres) = (away(foe), away(foe).norm());
        let showing = match is_vehicle {
            true => 1.5,
            false if scene.is_low(foe) => 0.6,
            false if scene.hides(hunter.pose.above(HEAD), theirs.above(LOW)) => 0.5,
            false => 1.0,
        };
        let unsteadiness =
            (1.0 + hunter.pose.velocity.norm() / 8.0) * (1.0 + theirs.velocity.cross(away.unit()).abs() / 10.0);
        let spread = 1.0 + (metres / HALVED_M) * (metres / HALVED_M);
        let chance = self.scenario.part(who).traits.accuracy * showing / (unsteadiness * spread);
        let has_hit = (self.trek.random(who, "shot").uniform(0.0, 1.0) as f32) < chance;
        let hunter = &mut self.trek[who];
        (hunter.rounds, hunter.shot) = (hunter.rounds - 1, Some(Shot { target: foe, has_hit, time_s }));
        hunter.pose.facing = away.unit();
        if has_hit {
            self.harm(foe, HIT[usize::from(is_vehicle)]);
        }
    }
}
