//! Who is in a city's replay: the scene's cars, and everyone who passes near one.

use std::collections::{BTreeMap, BTreeSet};

use hairpin_city::{CityInfo, Controls, Mover, MoverKind};
use hairpin_replay::{City, Column, Replay, Scene};
use hairpin_streets::plane::{Vector, flat};
use hairpin_streets::{Point, Streets};

use super::plan::plan;
use crate::film::{Glimpse, Reel, pose_columns, unwound};

/// A route is kept again when it strays so many metres from the last.
const ASTRAY_M: f32 = 1.0;
/// Whatever is further than this many metres from all of the scene's cars is left out.
const RANGE: f32 = 250.0;
/// The map is kept for so many squares of this side round each one that they have been in.
const SQUARES: i32 = 4;
const SQUARE: f32 = 100.0;

/// How one of the scene's cars stands.
#[derive(Default)]
pub struct SeatState {
    /// The car that its driver controls.
    pub car: Mover,
    pub controls: Controls,
    pub info: CityInfo,
    /// Metres that are left of that car's route.
    pub route_m: f32,
    /// How near the fugitive is to being caught, from 0 to 1.
    pub held: f32,
}

/// A mover's place, with a heading that does not wrap, and the slope that it has been climbing.
#[derive(Clone, Copy, Default)]
struct Bearing {
    xyz: [f32; 3],
    heading: f64,
    pitch: f32,
}

#[derive(Clone)]
pub struct Cast {
    pub reel: Reel,
    /// Those of the scene's cars, and of each mover in the picture.
    bearings: Vec<Bearing>,
    extras: BTreeMap<u32, Bearing>,
    visited: BTreeSet<[i32; 2]>,
}

impl Bearing {
    fn follow(&mut self, mover: &Mover) {
        let travel = flat(mover.xyz).minus(flat(self.xyz)).dot(hairpin_streets::plane::bearing(mover.heading));
        let slope = (mover.xyz[2] - self.xyz[2]) / travel;
        if slope.abs() < 0.3 {
            // It settles in about a car's length.
            self.pitch += (slope - self.pitch) * (travel.abs() / 2.0).min(1.0);
        }
        // Someone who stands still goes on facing the same way.
        let is_idle = mover.size[0] < 1.0 && mover.velocity == [0.0; 2];
        (self.xyz, self.heading) =
            (mover.xyz, if is_idle { self.heading } else { unwound(mover.heading, self.heading) });
    }

    /// The values of a pose's columns, and then some `others`.
    fn values(&self, mover: &Mover, others: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let [x, y, z] = self.xyz.map(f64::from);
        [x, y, z, self.heading, self.pitch.into(), mover.velocity.norm().into()].into_iter().chain(others).collect()
    }
}

impl SeatState {
    fn columns() -> Vec<Column> {
        let shares = ["steer", "throttle", "brake", "held"].map(|name| Column::stepped(name, 0.04));
        let counts = ["gear", "car", "off_course", "position", "checkpoints", "wanted", "contacts", "offences"];
        let counts = counts.into_iter().chain(["finished", "ending", "absent"]).map(|name| Column::stepped(name, 1.0));
        pose_columns().chain(shares).chain(counts).chain([Column::stepped("route_m", 0.5)]).collect()
    }

    fn values(&self, bearing: &Bearing, is_absent: bool) -> Vec<f64> {
        let Self { car, controls: Controls { steer, pedal, reverse }, info, route_m, held } = *self;
        let (gear, ending) = (if reverse { -1.0 } else { 1.0 }, info.end_reason.map_or(0, |ending| ending as u32));
        let counts = [car.id, info.off_course.into(), info.position, info.checkpoints, info.wanted, info.contacts];
        let counts = counts.into_iter().chain([info.offences, (ending > 0).into(), ending, is_absent.into()]);
        let shares = [steer, pedal.max(0.0), (-pedal).max(0.0), held, gear].map(f64::from);
        bearing.values(&car, shares.into_iter().chain(counts.map(f64::from)).chain([route_m.into()]))
    }
}

impl Cast {
    pub fn new(cars: usize) -> Self {
        let lights = ["kind", "brake", "indicator", "siren"].map(|name| Column::stepped(name, 1.0));
        Self {
            reel: Reel::new(cars, [SeatState::columns(), pose_columns().chain(lights).collect()], ASTRAY_M),
            bearings: vec![Bearing::default(); cars],
            extras: BTreeMap::new(),
            visited: BTreeSet::new(),
        }
    }

    /// Follows a step, which may be the last.
    pub fn follow(&mut self, time: f64, seats: &[SeatState], movers: impl Iterator<Item = Mover>, is_last: bool) {
        let is_near = |mover: &Mover| seats.iter().any(|it| flat(it.car.xyz).distance(flat(mover.xyz)) < RANGE);
        let before = std::mem::take(&mut self.extras);
        let glimpse = |mover: Mover| {
            let Mover { id, model, size, kind, braking, indicator, siren, .. } = mover;
            let first = Bearing { heading: mover.heading.into(), ..Bearing::default() };
            let bearing = self.extras.entry(id).or_insert(before.get(&id).copied().unwrap_or(first));
            bearing.follow(&mover);
            let values = bearing.values(&mover, [(kind as u8).into(), braking.into(), indicator.into(), siren.into()]);
            Glimpse { id, model, size, values }
        };
        let glimpses = movers.filter(|mover| is_seated(mover) || is_near(mover)).map(glimpse).collect();
        let shot = |(seat, bearing): (&SeatState, &mut Bearing)| {
            bearing.follow(&seat.car);
            seat.values(bearing, !self.extras.contains_key(&seat.car.id))
        };
        let shots = seats.iter().zip(&mut self.bearings).map(shot).collect();
        if self.reel.follow(time, shots, glimpses, is_last) {
            self.visited.extend(self.bearings.iter().map(|bearing| square(flat(bearing.xyz))));
        }
    }

    /// The replay of a scene, with the part of the map that its cars came near.
    pub fn develop(self, scene: &Scene, streets: &Streets) -> Replay {
        let around = |&[x, y]: &[i32; 2]| {
            (-SQUARES..=SQUARES).flat_map(move |east| (-SQUARES..=SQUARES).map(move |north| [x + east, y + north]))
        };
        let seen: BTreeSet<_> = self.visited.iter().flat_map(around).collect();
        self.reel.develop(mapped(scene, streets, |point| seen.contains(&square(point))))
    }
}

/// A scene, with the parts of its map that have a point which `is_wanted`.
pub fn mapped(scene: &Scene, streets: &Streets, is_wanted: impl Fn(Point) -> bool) -> Scene {
    let City { mission, roles, checkpoints, limit_s, clock_s, .. } = scene.city.clone().unwrap_or_default();
    let city = City { mission, roles, checkpoints, limit_s, clock_s, ..plan(streets, is_wanted) };
    Scene { city: Some(city), ..scene.clone() }
}

/// Whether it is a seat's own car, which carries on however far its driver has shifted.
fn is_seated(mover: &Mover) -> bool {
    matches!(mover.kind, MoverKind::Motorist | MoverKind::Racer | MoverKind::Fugitive | MoverKind::Police)
}

fn square(point: Point) -> [i32; 2] {
    point.map(|metres| (metres / SQUARE).floor() as i32)
}
