//! How each seat is getting on with its mission: its progress, its reward and the end of its episode.

use hairpin_env::{Ending, OnCrash, Outcome};
use hairpin_streets::plane::Vector;
use hairpin_vehicle::TICKS_PER_SECOND;
use hairpin_vehicle::single::Controls;
use serde::{Deserialize, Serialize};

use crate::navigation::Goal;
use crate::routes::Address;
use crate::town::{Play, Scene};
use crate::{CityRewardTerms, Role, Rules, Town};

/// A destination is reached within this many metres of it along the course, and so many to its side.
const ARRIVED_M: [f32; 2] = [3.0, 8.0];
/// A fugitive gains nothing beyond this many metres from the police.
const CLEAR_M: f32 = 200.0;

/// One seat's record.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entrant {
    /// The slot of the car that its mission is about.
    pub own: usize,
    /// The slot that it controls, unless a script drives it.
    pub driving: Option<usize>,
    /// Whether its last action asked for a shift.
    pub is_shifting: bool,
    pub destination: Option<Address>,
    /// Where a mind last knew its quarry to be.
    pub last_known: Option<Address>,
    pub checkpoints: u32,
    /// The least metres that it has had to go; in a chase, the metres to its adversary at the last beat.
    pub mark: Option<f32>,
    pub progress_m: f32,
    pub driven_m: f32,
    pub contacts: u32,
    pub at_fault_contacts: u32,
    pub offences: u32,
    pub respawns: u32,
    /// The tick on which it finished a race.
    pub finished_at: Option<u32>,
    /// The number of its ending, or 0.
    ending: u8,
    /// Whether it is out of an episode that goes on for others.
    pub is_retired: bool,
    pub step: Step,
}

/// What has happened to a seat in the present step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Step {
    pub terms: CityRewardTerms,
    pub off_course: bool,
    pub wall_contact: bool,
    pub car_contact: bool,
    /// The number of the first ending that came about, or 0.
    ending: u8,
}

impl Entrant {
    pub fn new(own: usize, is_scripted: bool) -> Self {
        Self { own, driving: (!is_scripted).then_some(own), ..Self::default() }
    }

    /// The slot from which it sees.
    #[inline]
    pub fn at(&self) -> usize {
        self.driving.unwrap_or(self.own)
    }

    pub fn ending(&self) -> Option<Ending> {
        Ending::numbered(self.ending)
    }

    /// Notes a mishap, if it is one that ends an episode.
    pub fn suffer(&mut self, mishap: Ending, rules: &Rules) {
        if rules.end_on.contains(&mishap) {
            self.end(mishap);
        }
    }

    fn end(&mut self, ending: Ending) {
        if self.step.ending == 0 {
            self.step.ending = ending as u8;
        }
    }

    fn gain(&mut self, metres: f32) {
        self.step.terms.progress += metres;
        self.progress_m += metres;
    }
}

impl Town {
    /// The seat that answers for how a vehicle is driven.
    #[inline]
    pub(crate) fn answering_for(&mut self, slot: usize) -> Option<&mut Entrant> {
        let owner = || self.owner_of(slot).filter(|&seat| self.entrants[seat].driving.is_none());
        let seat = self.agent_in(slot).or_else(owner)?;
        Some(&mut self.entrants[seat]).filter(|entrant| !entrant.is_retired)
    }

    /// A racer's place, from 1.
    pub(crate) fn position(&self, seat: usize) -> u32 {
        let rank = |seat: usize| {
            let entrant = &self.entrants[seat];
            let left = self.car_of(seat).course.left().max(0.0).to_bits();
            (entrant.finished_at.unwrap_or(u32::MAX), u32::MAX - entrant.checkpoints, left, seat)
        };
        1 + (0..self.entrants.len()).filter(|&other| rank(other) < rank(seat)).count() as u32
    }
}

impl Scene<'_> {
    /// What a seat's car is after, when no mind says otherwise.
    pub(crate) fn duty(&self, seat: usize) -> Goal {
        let entrant = &self.town.entrants[seat];
        match self.scenario.role(seat) {
            _ if entrant.is_retired => Goal::Halt,
            Role::Motorist => entrant.destination.map_or(Goal::Wander, Goal::Reach),
            Role::Racer => {
                self.town.checkpoints.get(entrant.checkpoints as usize).map_or(Goal::Wander, |&to| Goal::Reach(to))
            }
            Role::Fugitive => Goal::Flee,
            Role::Police => {
                self.scenario.fugitive().map_or(Goal::Wander, |seat| Goal::Chase(self.town.entrants[seat].own))
            }
        }
    }
}

impl Play<'_> {
    /// Pays for a beat's progress, and sees whether the mission is done.
    pub fn follow_mission(&mut self, seat: usize) {
        let (role, duty) = (self.scenario.role(seat), self.scene().duty(seat));
        let car = self.town.car_of(seat);
        match duty {
            Goal::Reach(address) => {
                let is_heading_there = car.goal == duty && car.course_age_s < 1e5;
                let (left, offset) = (car.course.left(), car.course.offset);
                let is_there = is_heading_there && left < ARRIVED_M[0] && offset.abs() < ARRIVED_M[1];
                let is_near = address.pose(self.streets).point().distance(car.point()) < 40.0;
                let entrant = &mut self.town.entrants[seat];
                if is_heading_there && entrant.mark.is_none_or(|least| left < least) {
                    let least = entrant.mark.replace(left);
                    // A new course that is shorter is no reason to pay more than the car has moved.
                    entrant.gain(least.map_or(0.0, |least| (least - left).min(8.0)));
                }
                if is_there && is_near {
                    self.arrive(seat);
                }
            }
            Goal::Flee | Goal::Chase(_) => {
                let apart = self.scene().adversary(seat).map(|other| other.point().distance(car.point()));
                let (apart, sign) = if role == Role::Fugitive {
                    (apart.unwrap_or(CLEAR_M).min(CLEAR_M), 1.0)
                } else {
                    (apart.unwrap_or(0.0), -1.0)
                };
                let (outcome, entrant) = (self.town.hunt.outcome(), &mut self.town.entrants[seat]);
                let before = entrant.mark.replace(apart);
                entrant.gain(before.map_or(0.0, |before| sign * (apart - before)));
                if let Some(ending) = outcome {
                    let is_news = entrant.finished_at.replace(self.town.tick).is_none();
                    entrant.step.terms.goal +=
                        f32::from(is_news) * if ending == Ending::Escaped { sign } else { -sign };
                    entrant.step.ending = ending as u8;
                }
            }
            _ => {}
        }
    }

    fn arrive(&mut self, seat: usize) {
        let entrant = &mut self.town.entrants[seat];
        entrant.step.terms.goal += 1.0;
        (entrant.checkpoints, entrant.destination, entrant.mark) = (entrant.checkpoints + 1, None, None);
        if entrant.checkpoints as usize >= self.town.checkpoints.len() {
            entrant.finished_at = Some(self.town.tick);
            entrant.end(Ending::Finished);
        }
        self.resume(seat);
    }

    /// Sets a seat's car to its duty.
    pub fn resume(&mut self, seat: usize) {
        self.aim(self.town.entrants[seat].own, self.scene().duty(seat));
    }

    /// Scores the step for each agent, and says whether the episode is over for them all.
    pub fn end_step(&mut self, outcomes: &mut [Outcome]) -> bool {
        let (rules, is_alone) = (&self.scenario.rules, outcomes.len() == 1);
        let is_late = f64::from(self.town.tick) + 0.5 > rules.time_limit_s() * f64::from(TICKS_PER_SECOND);
        for (seat, outcome) in outcomes.iter_mut().enumerate() {
            if !self.town.entrants[seat].is_retired {
                let mut ending = Ending::numbered(self.town.entrants[seat].step.ending);
                let is_crash = ending.is_some_and(|ending| rules.end_on.contains(&ending));
                let sequel =
                    rules.on_crash.filter(|_| is_crash).or((!is_alone && ending.is_some()).then_some(OnCrash::Remove));
                match sequel {
                    Some(OnCrash::Respawn) => {
                        self.respawn(seat);
                        ending = None;
                    }
                    Some(sequel) => self.retire(seat, sequel == OnCrash::Remove),
                    None => {}
                }
                self.town.entrants[seat].ending =
                    ending.or(is_late.then_some(Ending::TimeLimit)).map_or(0, |ending| ending as u8);
            }
            let entrant = &self.town.entrants[seat];
            let reward =
                rules.reward.values().zip(entrant.step.terms.values()).map(|(weight, term)| weight * term).sum();
            let truncated = entrant.ending() == Some(Ending::TimeLimit);
            *outcome = Outcome::new(reward, entrant.ending > 0 && !truncated, truncated);
        }
        outcomes.iter().all(|outcome| outcome.terminated || outcome.truncated)
    }

    fn retire(&mut self, seat: usize, is_removed: bool) {
        self.come_home(seat);
        let entrant = &mut self.town.entrants[seat];
        (entrant.is_retired, entrant.driving) = (true, None);
        let (slot, car) = (entrant.own, &mut self.town.vehicles[entrant.own]);
        (car.goal, car.controls) = (Goal::Halt, Controls::BRAKE);
        if is_removed {
            self.remove(slot);
        }
    }

    /// Takes a vehicle out of the world.
    pub fn remove(&mut self, slot: usize) {
        let vehicle = &mut self.town.vehicles[slot];
        (vehicle.is_present, vehicle.controls) = (false, Controls::BRAKE);
        self.list_things();
        self.list_close();
    }
}
