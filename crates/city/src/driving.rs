//! Scripted drivers: their personalities, and their hands and feet.

use hairpin_base::Result;
use hairpin_base::settings::check_range;
use hairpin_streets::plane::Vector;
use hairpin_vehicle::single::Controls;
use serde::{Deserialize, Serialize};

use crate::civilians::Plight;
use crate::navigation::Goal;
use crate::planner::{Plan, Planner, offset_after};
use crate::routes::Taste;
use crate::section::Strip;
use crate::shapes::seen_from;
use crate::things::{Who, around};
use crate::town::{Play, Scene};
use crate::vehicle::Vehicle;
use crate::{BEAT_S, Driver, Role};

/// Seconds that a lawful driver waits at an obstacle before going round it.
const PATIENCE_S: f32 = 6.0;
/// The most of the throttle that it uses.
const LAWFUL_PEDAL: f32 = 0.6;
/// A car that has got nowhere for this many seconds backs up for so many.
const STUCK_S: f32 = 1.0;
const REVERSING_S: f32 = 1.3;
/// The dislike of a lane that nothing makes up for, in m/s.
pub const NEVER: f32 = 1e3;

/// How a scripted driver drives.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Personality {
    /// Whether it keeps to the limits and the lanes, and waits for approval at junctions. If so, the rest is unused.
    #[serde(skip)]
    pub is_lawful: bool,
    /// The speed that it likes, 3 to 80 m/s.
    pub speed: f32,
    /// How near the limit it corners and brakes, 0 to 1.
    pub skill: f32,
    /// How readily it takes the oncoming lanes, from 0 for never to 1.
    pub oncoming: f32,
    /// Likewise the pavements.
    pub pavements: f32,
    /// From -1, for back streets, to 1, for main roads.
    pub main_roads: f32,
    /// How readily it rams its quarry, and pushes through what it cannot pass, 0 to 1.
    pub ram: f32,
    /// Whether it knows the shortcuts over open areas.
    pub shortcuts: bool,
}

/// What a scripted driver remembers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Wheel {
    /// The lane that it last chose, unless that was its course.
    pub lane: Option<i8>,
    /// The share of its readiness to ram that its mind holds back.
    pub restraint: f32,
    /// Seconds for which it has stood still; and of those, with no good reason.
    standing_s: f32,
    stuck_s: f32,
    /// Seconds for which it has been held to a crawl.
    pub blocked_s: f32,
    /// Seconds of reversing still to do.
    reversing_s: f32,
}

impl Personality {
    /// Races, chases or flees.
    pub const ACTIVE: Self = Self {
        is_lawful: false,
        speed: 22.0,
        skill: 0.7,
        oncoming: 0.6,
        pavements: 0.3,
        main_roads: 0.0,
        ram: 0.2,
        shortcuts: true,
    };
    /// Drives as the traffic does.
    pub const LAWFUL: Self =
        Self { is_lawful: true, oncoming: 0.0, pavements: 0.0, ram: 0.0, shortcuts: false, ..Self::ACTIVE };

    /// Refuses traits that are out of range.
    pub fn check(&self) -> Result<()> {
        check_range("speed", self.speed, 3.0..=80.0).and(check_range("main_roads", self.main_roads, -1.0..=1.0))?;
        let shares =
            [("skill", self.skill), ("oncoming", self.oncoming), ("pavements", self.pavements), ("ram", self.ram)];
        shares.into_iter().try_for_each(|(key, share)| check_range(key, share, 0.0..=1.0))
    }

    pub(crate) fn taste(&self) -> Taste {
        Taste { is_lawful: self.is_lawful, knows_shortcuts: self.shortcuts, main_roads: self.main_roads }
    }

    /// In m/s², as is the next.
    pub(crate) fn cornering(&self) -> f32 {
        if self.is_lawful { 2.5 } else { 3.5 + 3.5 * self.skill }
    }

    pub(crate) fn braking(&self) -> f32 {
        if self.is_lawful { 3.0 } else { 3.5 + 3.0 * self.skill }
    }

    /// The m/s that a lane must gain to be worth taking.
    pub(crate) fn dislike(&self, strip: Strip) -> f32 {
        let by = |readiness: f32| if readiness > 0.0 { 1.0 + 10.0 * (1.0 - readiness) } else { NEVER };
        match strip {
            Strip::Own => 0.0,
            Strip::Oncoming => by(self.oncoming),
            Strip::Pavement => by(self.pavements) + 1.0,
        }
    }
}

impl Wheel {
    /// What a vehicle's driver remembers a beat later, having made a plan.
    fn after(vehicle: &Vehicle, plan: Plan, is_lawful: bool) -> Self {
        let mut wheel = Self { lane: plan.lane, ..vehicle.wheel };
        let is_standing = vehicle.velocity.norm() < 0.5;
        let is_hemmed = plan.obstacle.is_some_and(|(who, gap)| match who {
            Who::Vehicle(_) | Who::Obstacle => gap < 3.0 && !vehicle.goal.is_after(who),
            Who::Ambient { .. } => gap < 2.5 && !is_lawful,
            Who::Walker => false,
        });
        let is_posted = matches!(vehicle.goal, Goal::Block(_)) && vehicle.course.left() < 3.0;
        let is_stuck = is_standing && !is_posted && (plan.speed > 1.0 || is_hemmed);
        wheel.standing_s = if is_standing { wheel.standing_s + BEAT_S } else { 0.0 };
        let crawl = if vehicle.speed() < 3.0 { BEAT_S } else { -5.0 * BEAT_S };
        wheel.blocked_s = (wheel.blocked_s + crawl).clamp(0.0, 10.0);
        wheel.stuck_s = if is_stuck { wheel.stuck_s + BEAT_S } else { 0.0 };
        if wheel.stuck_s > if is_lawful { PATIENCE_S } else { STUCK_S } {
            (wheel.stuck_s, wheel.reversing_s) = (0.0, REVERSING_S);
        }
        wheel
    }
}

impl<'a> Scene<'a> {
    /// That of a vehicle's script. It also sets the route of one that an agent drives, and drives one that is left.
    #[inline]
    pub(crate) fn personality(&self, slot: usize) -> &'a Personality {
        let Some(seat) = self.town.owner_of(slot).or_else(|| self.town.agent_in(slot)) else {
            return &Personality::LAWFUL;
        };
        match &self.scenario.seats[seat].driver {
            Driver::Scripted(personality) => personality,
            _ if self.scenario.role(seat) == Role::Motorist => &Personality::LAWFUL,
            _ => &Personality::ACTIVE,
        }
    }

    fn plan(&self, slot: usize) -> Plan {
        let (vehicle, personality) = (&self.town.vehicles[slot], self.personality(slot));
        let planner = Planner::new(self, slot, personality);
        let is_set = matches!(vehicle.goal, Goal::Block(_)) && vehicle.course.left() < 15.0;
        let mut plan = match personality.is_lawful {
            _ if !self.scenario.rules.abilities.lane_choice || is_set => planner.keep_to_course(),
            true => planner.choose_lawfully(vehicle.wheel.standing_s > PATIENCE_S),
            false => planner.choose_actively(),
        };
        let stop = match vehicle.goal {
            Goal::Block(_) => Some(vehicle.course.left()),
            _ => vehicle.conduct.must_stop_in(),
        };
        if let Some(metres) = stop {
            let braking = 0.8 * personality.braking() * vehicle.underfoot.grip;
            plan.speed = plan.speed.min((2.0 * braking * (metres - 0.4 - 0.3 * vehicle.speed()).max(0.0)).sqrt());
        }
        plan
    }

    /// Whether there is room to back up.
    fn is_clear_behind(&self, slot: usize) -> bool {
        let vehicle = &self.town.vehicles[slot];
        let behind = vehicle.pose.moved(-vehicle.frame.half[0] - 0.8, 0.0);
        !around(&self.town.things, vehicle, slot)
            .any(|thing| thing.seen(&behind).meets(0.0, [0.7, vehicle.frame.half[1]]))
    }
}

impl Play<'_> {
    /// Lets a vehicle's script decide, unless somebody else is at the wheel.
    pub fn drive(&mut self, slot: usize) {
        let (scene, vehicle) = (self.scene(), &self.town.vehicles[slot]);
        if self.town.agent_in(slot).is_some() || vehicle.civilian.is_some_and(|car| car.plight == Plight::Skidding) {
            return;
        }
        if vehicle.goal == Goal::Halt {
            self.town.vehicles[slot].controls = Controls::BRAKE;
            return;
        }
        let (plan, personality) = (scene.plan(slot), scene.personality(slot));
        let mut controls = follow(&scene, vehicle, plan);
        controls.pedal = controls.pedal.min(if personality.is_lawful { LAWFUL_PEDAL } else { 1.0 });
        if let Goal::Mirror(quarry) = vehicle.goal {
            controls.steer =
                (controls.steer + self.town.vehicles[quarry].steering / vehicle.frame.lock).clamp(-1.0, 1.0);
        }

        let mut wheel = Wheel::after(vehicle, plan, personality.is_lawful);
        if wheel.reversing_s > 0.0 {
            wheel.reversing_s = if scene.is_clear_behind(slot) { wheel.reversing_s - BEAT_S } else { 0.0 };
            let pedal = if vehicle.speed() > -3.0 { 0.7 } else { 0.0 };
            controls = Controls { steer: -controls.steer, pedal, reverse: true };
        }
        let vehicle = &mut self.town.vehicles[slot];
        (vehicle.wheel, vehicle.controls) = (wheel, controls);
    }
}

/// Pure pursuit, of a point in the planned lane.
fn follow(scene: &Scene, vehicle: &Vehicle, plan: Plan) -> Controls {
    let (course, frame, speed) = (&vehicle.course, &vehicle.frame, vehicle.speed());
    let reach = (2.6 + 0.42 * speed).clamp(3.2, 18.0);
    let (along, piece) = (course.along + reach, course.piece_at(course.along + reach));
    let wanted = plan.lane.map_or(0.0, |lane| piece.section(scene.streets, along).offset_of(lane).0);
    let target = piece.at(scene.streets, along - piece.start);
    let [ahead, left] =
        seen_from(&vehicle.pose, target.moved(0.0, offset_after(vehicle, wanted, reach + 0.3 * speed)).point());

    // The circle through the car's centre and the point, whose own centre is abreast of the rear axle.
    let is_behind = ahead < 0.3 || target.facing.dot(vehicle.pose.facing) < -0.2;
    let bend = match is_behind {
        true => 1.0_f32.copysign(if ahead < 0.3 { left } else { vehicle.pose.facing.cross(target.facing) }),
        false => 2.0 * left / (ahead * ahead + left * left + 2.0 * ahead * frame.rear),
    };
    // No tighter than the tyres allow; and what the car yaws less than that, or more, is made up.
    let most = 9.0 * vehicle.underfoot.grip / (speed * speed).max(1.0);
    let held = bend.clamp(-most, most);
    let lacking = (held * speed - vehicle.yaw_rate) * (0.012 * speed).clamp(0.0, 0.15);
    let steer = (libm::atanf(held * frame.wheelbase) + lacking) / frame.lock;

    let top = if is_behind { 4.0 } else { (7.5 * vehicle.underfoot.grip / bend.abs().max(1e-4)).sqrt().max(4.0) };
    let wanted = plan.speed.min(top);
    let pedal = match wanted - speed {
        _ if speed < -0.3 => -1.0,
        _ if wanted < 0.3 && speed < 1.0 => -0.5,
        short if short > -0.2 => (0.1 + 0.5 * short).min(1.0 - 0.06 * (held * speed * speed).abs()),
        over => 0.45 * over,
    };
    Controls { steer: steer.clamp(-1.0, 1.0), pedal: pedal.clamp(-1.0, 1.0), reverse: false }
}
