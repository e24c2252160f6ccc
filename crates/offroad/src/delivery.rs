//! The courier's errand: its cargo, its progress, its reward, and how an episode ends.

use hairpin_env::{Ending, ExtraAction, Outcome};
use hairpin_nav::Point;
use hairpin_nav::plane::Vector;
use serde::{Deserialize, Serialize};

use crate::perception::Clue;
use crate::trek::{Play, Scene};
use crate::{BEAT_S, COURIER, Controls, CourierRewardTerms, Driver};

/// The courier has arrived within this many metres of the depot.
pub(crate) const ARRIVED_M: f32 = 10.0;
/// It is stuck once it has not gone so many metres from one place in so many seconds.
const STUCK_M: f32 = 8.0;
const STUCK_S: f32 = 15.0;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Delivery {
    pub depot: Point,
    pub crates: u32,
    /// From 0 to 1, which is a wreck.
    pub damage: f32,
    pub has_sunk: bool,
    pub is_seen: bool,
    /// The cost of the cheapest way on, from the last open ground that it was on.
    pub route_m: f32,
    pub progress_m: f32,
    pub driven_m: f32,
    /// Where it was when it last got anywhere, and the seconds since.
    anchor: Point,
    anchored_s: f32,
    /// The number of the ending that it has come to, or 0.
    ending: u8,
    /// Whether a step has been scored since.
    is_over: bool,
    pub step: Step,
}

/// What has happened during the step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Step {
    pub terms: CourierRewardTerms,
    pub wall_contact: bool,
    pub car_contact: bool,
}

impl Delivery {
    pub fn new(origin: Point, depot: Point, crates: u32, route_m: f32) -> Self {
        Self { depot, crates, route_m, anchor: origin, ..Self::default() }
    }

    pub fn ending(&self) -> Option<Ending> {
        Ending::numbered(self.ending)
    }
}

impl Scene<'_> {
    /// How many of each side have not fallen.
    pub fn standing(&self) -> Vec<usize> {
        let mut counts = vec![0; self.scenario.sides().len()];
        let standing = self.scenario.hunters().filter(|&who| self.is_standing(who));
        standing.for_each(|who| counts[self.scenario.part(who).side] += 1);
        counts
    }

    /// The side that is the only one left, if any is.
    pub fn winner(&self) -> Option<usize> {
        let standing = self.scenario.hunters().filter(|&who| self.is_standing(who));
        let mut sides = standing.map(|who| self.scenario.part(who).side);
        sides.next().filter(|&first| sides.all(|side| side == first))
    }
}

impl Play<'_> {
    /// Begins a step, with an action that has these extras.
    pub fn act(&mut self, action: &[f32], extras: &[ExtraAction]) {
        self.trek.delivery.step = Step::default();
        if self.scenario.courier.driver == Driver::Agent {
            let [steer, pedal] = [0, 1].map(|entry| action[entry].clamp(-1.0, 1.0));
            self.set_controls(Controls { steer, pedal, reverse: ExtraAction::Reverse.value(action, extras) > 0.0 });
        }
    }

    pub fn set_controls(&mut self, new: Controls) {
        let old = std::mem::replace(&mut self.trek.vehicles[0].controls, new);
        let change = [new.steer - old.steer, new.pedal - old.pedal];
        self.trek.delivery.step.terms.comfort -= change.dot(change);
    }

    /// Adds a crate to the cargo, or takes one.
    pub fn shift_cargo(&mut self, crates: i32) {
        let delivery = &mut self.trek.delivery;
        delivery.crates = delivery.crates.saturating_add_signed(crates);
        delivery.step.terms.stolen += crates as f32 / self.scenario.rules.crates as f32;
    }

    pub fn follow_delivery(&mut self) {
        if !self.scenario.has_courier() {
            let is_decided = self.scene().winner().is_some() || self.trek.hunters.iter().all(|it| it.health == 0.0);
            return self.end(is_decided.then_some(Ending::Finished));
        }
        if let Driver::Scripted { speed } = self.scenario.courier.driver {
            self.drive_courier(speed);
        }
        let sees =
            |it: &crate::Hunter| it.notice.clue == Clue::Sight && it.notice.foe == Some(COURIER) && it.health > 0.0;
        let (pose, is_seen) = (*self.trek.pose(COURIER), self.trek.hunters.iter().any(sees));
        let (point, delivery) = (pose.point(), &mut self.trek.delivery);
        let route_m = self.ways.depot.chart.cost(point).unwrap_or(delivery.route_m);
        let gain = std::mem::replace(&mut delivery.route_m, route_m) - route_m;
        (delivery.progress_m, delivery.is_seen) = (delivery.progress_m + gain, is_seen);
        delivery.driven_m += pose.velocity.norm() * BEAT_S;
        delivery.step.terms.progress += gain;
        delivery.step.terms.seen -= f32::from(is_seen) * BEAT_S;
        delivery.anchored_s += BEAT_S;
        if point.distance(delivery.anchor) > STUCK_M {
            (delivery.anchor, delivery.anchored_s) = (point, 0.0);
        }
        let ends_on = |ending| self.scenario.rules.end_on.contains(&ending);
        let endings = [
            (delivery.crates == 0, Ending::Robbed),
            (delivery.has_sunk, Ending::Sunk),
            (delivery.damage >= 1.0, Ending::Wrecked),
            (point.distance(delivery.depot) < ARRIVED_M, Ending::Finished),
            (delivery.step.wall_contact && ends_on(Ending::Wall), Ending::Wall),
            (delivery.step.car_contact && ends_on(Ending::Contact), Ending::Contact),
            (delivery.anchored_s > STUCK_S && ends_on(Ending::Stuck), Ending::Stuck),
        ];
        self.end(endings.into_iter().find_map(|(holds, ending)| holds.then_some(ending)));
    }

    /// An episode keeps the first ending that it comes to.
    fn end(&mut self, ending: Option<Ending>) {
        if self.trek.delivery.ending == 0 {
            self.trek.delivery.ending = ending.map_or(0, |ending| ending as u8);
        }
    }

    /// Scores the step.
    pub fn end_step(&mut self) -> Outcome {
        let (rules, step) = (&self.scenario.rules, self.trek.delivery.step);
        // A step need not end on a beat, and its contacts last no longer than it does.
        let touches = [(step.wall_contact, Ending::Wall), (step.car_contact, Ending::Contact)];
        self.end(touches.into_iter().find(|(has, ending)| *has && rules.end_on.contains(ending)).map(|it| it.1));
        let ticks = rules.time_limit_s() * f64::from(hairpin_vehicle::TICKS_PER_SECOND);
        self.end((f64::from(self.trek.tick) >= ticks - 0.01).then_some(Ending::TimeLimit));
        let delivery = &mut self.trek.delivery;
        let (ending, is_news) = (delivery.ending(), !delivery.is_over);
        delivery.is_over = ending.is_some();
        match ending.filter(|_| is_news) {
            None | Some(Ending::TimeLimit) => {}
            Some(Ending::Finished) => delivery.step.terms.goal = delivery.crates as f32 / rules.crates as f32,
            Some(_) => delivery.step.terms.failure = -1.0,
        }
        let reward = delivery.step.terms.values().zip(rules.reward.values()).map(|(term, weight)| term * weight).sum();
        let truncated = ending == Some(Ending::TimeLimit);
        Outcome::new(reward, ending.is_some() && !truncated, truncated)
    }

    /// Puts the courier's car on the nearest open ground, at rest and facing the way on.
    pub fn recover(&mut self) {
        let (chart, car) = (&self.ways.depot.chart, &mut self.trek.vehicles[0]);
        let from = car.pose.point();
        let mut towards_depot =
            (0..500).map(|step| from.plus(chart.goal().minus(from).unit().times(8.0 * step as f32)));
        let start = towards_depot.find_map(|point| chart.nearest(point)).unwrap_or(chart.goal());
        let point = chart.path(start).take(3).last().unwrap_or(start);
        let (spot, facing) =
            ([point[0], point[1], self.terrain.height(point)], chart.downhill(point).unwrap_or([1.0, 0.0]));
        car.pose = crate::Pose { spot, facing, velocity: [0.0; 2] };
        self.put_down(0);
    }
}
