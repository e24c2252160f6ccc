//! What a driver observes, from the car that it is in.

mod feature;
mod rays;

use hairpin_base::simd::Level;
use hairpin_base::{Context, Result};
use hairpin_env::{Features, Interface, OBSERVATION_BOUND};
use hairpin_streets::plane::Vector;
use hairpin_streets::{Entry, Light, Turn};

use crate::course::Way;
use crate::shapes::{seen_from, turned_to};
use crate::things::{Thing, Who, around};
use crate::town::Scene;
use crate::vehicle::Vehicle;
use feature::Feature;
use rays::Fan;

/// Metres, and metres a second, are observed in these units.
const DISTANCE: f32 = 20.0;
const SPEED: f32 = 10.0;
/// Nothing further ahead than this is observed of gaps and stop lines.
const AHEAD_M: f32 = 60.0;

/// A list of features.
pub struct Sensors {
    features: Vec<Feature>,
    fan: Option<Fan>,
    level: Level,
}

/// One vehicle's view of a scene.
struct Eyes<'a> {
    scene: &'a Scene<'a>,
    seat: usize,
    slot: usize,
    car: &'a Vehicle,
}

impl Sensors {
    /// Reads a list of features and presets.
    pub fn new(names: &[String], level: Level) -> Result<Self> {
        let features = Feature::parse_all(names).within("`observation`")?;
        let fan = features.iter().find_map(|feature| match *feature {
            Feature::Rays { count, range } => Some(Fan::new(count, range as f32)),
            _ => None,
        });
        Ok(Self { features, fan, level })
    }

    /// The sensors that a policy was trained with.
    pub fn for_interface(interface: &Interface, level: Level) -> Result<Self> {
        let names: Vec<_> = interface.observation.iter().map(|part| part.feature.clone()).collect();
        let sensors = Self::new(&names, level).within("the policy is not for a city")?;
        interface.check_matches(&Interface::new(
            sensors.features(),
            interface.actions.clone(),
            interface.step_ticks,
        ))?;
        Ok(sensors)
    }

    /// Each feature with all of its options, and its size.
    pub fn features(&self) -> impl Iterator<Item = (String, usize)> {
        self.features.iter().map(|feature| (feature.spelt(), feature.size()))
    }

    /// Writes what one seat observes.
    pub fn observe(&self, scene: &Scene, seat: usize, row: &mut [f32]) {
        let slot = scene.town.entrants[seat].at();
        let (eyes, mut rest) = (Eyes { scene, seat, slot, car: &scene.town.vehicles[slot] }, &mut *row);
        for feature in &self.features {
            let out = rest.split_off_mut(..feature.size()).unwrap_or_default();
            match *feature {
                Feature::Motion {} => out.copy_from_slice(&eyes.motion()),
                Feature::Route { count, range } => eyes.route(count, range as f32, out),
                Feature::Lanes {} => out.copy_from_slice(&eyes.lanes()),
                Feature::Signals {} => out.copy_from_slice(&eyes.signals()),
                Feature::Approval {} => out.copy_from_slice(&eyes.approval()),
                Feature::Neighbours { count } => eyes.neighbours(count, out),
                Feature::Walkers { count } => eyes.walkers(count, out),
                Feature::Rays { .. } => self.fan.iter().for_each(|fan| fan.cast(self.level, scene, slot, out)),
                Feature::Pursuit {} => out.copy_from_slice(&eyes.pursuit()),
            }
        }
        row.iter_mut().for_each(|value| *value = value.clamp(-OBSERVATION_BOUND, OBSERVATION_BOUND));
    }
}

/// From 1 at no distance, falling to 0 at the end of sight. It is steepest where a metre matters most.
#[inline]
fn nearness(metres: f32) -> f32 {
    1.0 - (metres.clamp(0.0, AHEAD_M) / AHEAD_M).sqrt()
}

/// The deceleration that loses some speed within a distance, in units of 4 m/s², up to 2.
#[inline]
fn urgency(speed: f32, metres: f32) -> f32 {
    (speed.max(0.0) * speed / (8.0 * metres.max(0.3))).min(2.0)
}

impl Eyes<'_> {
    fn motion(&self) -> [f32; 6] {
        let car = self.car;
        let [ahead, left] = turned_to(car.pose.facing, car.velocity);
        [
            ahead / SPEED,
            left / SPEED,
            car.yaw_rate,
            car.steering / car.frame.lock,
            car.controls.pedal,
            car.underfoot.grip,
        ]
    }

    /// Samples lie closer together near the car.
    fn route(&self, count: usize, range: f32, out: &mut [f32]) {
        let (car, course, streets) = (self.car, &self.car.course, self.scene.streets);
        let [cos, sin] = turned_to(car.pose.facing, course.at(streets, course.along).facing);
        let (head, samples) = out.split_at_mut(4);
        head.copy_from_slice(&[course.offset / 2.0, cos, sin, course.left().clamp(0.0, 200.0) / 100.0]);
        for (index, sample) in samples.chunks_exact_mut(4).enumerate() {
            let share = (index + 1) as f32 / count as f32;
            let distance = 1.0 + (range - 1.0) * share * share;
            let (along, piece) = (course.along + distance, course.piece_at(course.along + distance));
            let pose = piece.at(streets, along - piece.start);
            let [ahead, left] = seen_from(&car.pose, pose.point()).times(1.0 / distance);
            sample.copy_from_slice(&[ahead, left, car.pose.facing.cross(pose.facing), piece.limit(streets) / SPEED]);
        }
    }

    fn lanes(&self) -> [f32; 15] {
        let (car, course, streets) = (self.car, &self.car.course, self.scene.streets);
        let piece = &course.ahead()[0];
        let section = piece.section(streets, course.along);
        let (lane, [own, _], pitch) = (section.own_lane_at(course.offset), section.lanes(), section.pitch());
        let beyond = [f32::from(own) - 1.0 - f32::from(lane), f32::from(lane)];
        let [to_left, to_right] = if pitch > 0.0 { beyond } else { [beyond[1], beyond[0]] };
        let over = car.speed() - piece.posted_limit(streets);
        let [gap, theirs] = car.conduct.leader.unwrap_or([AHEAD_M, car.speed()]);

        // In the strip to each side: the gap to whatever is nearest to being alongside, and how fast that closes.
        let (here, mut sides) = (course.at(streets, course.along), [[AHEAD_M, 0.0, 0.0]; 2]);
        for thing in around(&self.scene.town.things, car, self.slot).filter(|thing| thing.is_driven()) {
            let [ahead, left] = seen_from(&here, thing.pose.point());
            let (left, gap) = (left - course.offset, ahead.abs() - thing.half[0] - car.frame.half[0]);
            let side = &mut sides[usize::from(left < 0.0)];
            if (1.2..5.0).contains(&left.abs()) && gap < side[0] && thing.pose.facing.dot(here.facing) > 0.5 {
                *side = [gap, (ahead / 4.0).clamp(-1.0, 1.0), (thing.velocity.dot(here.facing) - car.speed()) / SPEED];
            }
        }
        let [left, right] = sides;
        [
            (section.lane_at(course.offset) - f32::from(lane)) * pitch / 2.0,
            to_left,
            to_right,
            -streets.side.kerb(),
            (over / 2.0).clamp(-2.0, 2.0),
            f32::from(car.underfoot.is_carriageway),
            nearness(gap),
            (theirs - car.speed()) / SPEED,
            urgency(car.speed() - theirs, gap - 1.5),
            nearness(left[0]),
            left[1],
            left[2],
            nearness(right[0]),
            right[1],
            right[2],
        ]
    }

    fn signals(&self) -> [f32; 10] {
        let (streets, conduct) = (self.scene.streets, &self.car.conduct);
        let Some((road, metres)) = conduct.approach.filter(|&(_, metres)| metres < AHEAD_M) else { return [0.0; 10] };
        let (light, entry) = (streets.light(road, self.scene.town.traffic.time_s()), streets[road].entry);
        let shows = |colour| f32::from(light.is_some_and(|(light, _)| light == colour));
        let link = self.car.course.ahead().get(1).and_then(|piece| piece.way.link());
        let turn = link.map_or(Turn::Straight, |link| crate::course::turn_of(streets, link));
        [
            nearness(metres),
            shows(Light::Green),
            shows(Light::Amber),
            shows(Light::Red) + f32::from(entry == Entry::Closed),
            light.map_or(0.0, |(_, seconds)| seconds.min(10.0) / 10.0),
            f32::from(entry == Entry::StopSign && !conduct.has_stopped),
            f32::from(entry == Entry::StopSign && conduct.has_stopped),
            f32::from(entry == Entry::GiveWay),
            f32::from(turn == Turn::Left) - f32::from(turn == Turn::Right),
            f32::from(matches!(self.car.course.ahead()[0].way, Way::Road { road, .. } if streets[road].is_roundabout)),
        ]
    }

    fn approval(&self) -> [f32; 2] {
        let held = self.car.conduct.must_stop_in().filter(|&metres| metres < AHEAD_M);
        held.map_or([0.0; 2], |metres| [nearness(metres), urgency(self.car.speed(), metres)])
    }

    fn place_of(&self, thing: &Thing) -> [f32; 5] {
        let [ahead, left] = seen_from(&self.car.pose, thing.pose.point());
        let closing = turned_to(self.car.pose.facing, thing.velocity.minus(self.car.velocity)).times(1.0 / SPEED);
        [nearness([ahead, left].norm()), ahead / DISTANCE, left / DISTANCE, closing[0], closing[1]]
    }

    fn neighbours(&self, count: usize, out: &mut [f32]) {
        out.fill(0.0);
        let nearest = self.scene.nearest(self.slot, count, Thing::is_driven);
        for (&(_, thing), out) in
            nearest.iter().take_while(|found| found.0 < AHEAD_M * AHEAD_M).zip(out.chunks_exact_mut(8))
        {
            out[..5].copy_from_slice(&self.place_of(thing));
            out[5..7].copy_from_slice(&turned_to(self.car.pose.facing, thing.pose.facing));
            out[7] = f32::from(matches!(thing.who, Who::Vehicle(slot) if self.scene.town.owner_of(slot).is_some()));
        }
    }

    /// Only those who are not behind the car.
    fn walkers(&self, count: usize, out: &mut [f32]) {
        out.fill(0.0);
        let fits = |thing: &Thing| thing.who == Who::Walker && seen_from(&self.car.pose, thing.pose.point())[0] > -2.0;
        for (&(_, thing), out) in self.scene.nearest(self.slot, count, fits).iter().zip(out.chunks_exact_mut(5)) {
            out.copy_from_slice(&self.place_of(thing));
        }
    }

    fn pursuit(&self) -> [f32; 13] {
        let (scene, hunt, mut out) = (self.scene, &self.scene.town.hunt, [0.0; 13]);
        let role = scene.scenario.role(self.seat);
        if let Some(other) = scene.adversary(self.seat) {
            let (away, thing) = (seen_from(&self.car.pose, other.point()), Thing::of(other, 0));
            let [_, _, _, closing, crossing] = self.place_of(&thing);
            let [cos, sin] = away.unit();
            out[..6].copy_from_slice(&[1.0, away.norm() / 100.0, cos, sin, closing, crossing]);
        }
        let is_seen = scene.wanted() > 0 && hunt.unseen_s == 0.0;
        let (is_police, is_fugitive) = (role == crate::Role::Police, role == crate::Role::Fugitive);
        out[6..9].copy_from_slice(&[is_police, is_fugitive, is_seen].map(f32::from));
        out[9..].copy_from_slice(&[
            scene.wanted() as f32 / 5.0,
            scene.held(),
            hunt.damage,
            scene.position(self.seat) as f32 / 4.0,
        ]);
        out
    }
}
