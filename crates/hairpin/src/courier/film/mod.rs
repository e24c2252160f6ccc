//! Filming one trek of a batch, for a replay or for the cockpit.

mod ground;
mod props;

use std::collections::BTreeSet;
use std::sync::Arc;

use ground::{Square, along, around, ground, square};
use hairpin_judge::short_name;
use hairpin_nav::{Point, Terrain};
use hairpin_offroad::{Controls, Driver, Mission, Offroad, Rover, RoverKind, Scene as TrekScene, Stance, Treks};
use hairpin_replay::{Camp, Column, Entrant, Event, Mind, Replay, Scene};
use hairpin_streets::plane::{Vector, bearing, flat};

use crate::film::{Reel, centimetres, pose_columns, ticked, unwound};
use crate::worlds::Film;

/// A path is kept again when it strays so many metres from the last.
const ASTRAY_M: f32 = 4.0;
/// The ground is kept in full for so many squares round the first rover, and round each of the others.
const SQUARES: [i32; 2] = [3, 2];
/// A longer time limit than this is not worth counting down.
const HOUR_S: f64 = 3600.0;

/// A replay in the making, of a batch's first trek. Every rover is one of its scene's cars.
#[derive(Clone)]
pub struct OffroadFilm {
    /// It has no ground yet.
    scene: Scene,
    terrain: Arc<Terrain>,
    /// From the start to the depot.
    trip: [Point; 2],
    pub reel: Reel,
    /// Each as it last was, with a heading that does not wrap.
    rovers: Vec<(Rover, f64)>,
    /// Where the first has been, and where the others have.
    visited: [BTreeSet<Square>; 2],
}

impl OffroadFilm {
    /// It has the courier and the first hunters, up to so many in all.
    pub const MOST_ROVERS: usize = 200;

    /// Begins on an episode that has just been reset. A courier goes by this `name`.
    pub fn new(treks: &mut Treks, name: &str) -> Self {
        Offroad::keep_traces(treks, 1);
        let trek = Offroad::scene(treks, 0, false);
        let rovers: Vec<_> = trek.movers().take(Self::MOST_ROVERS).collect();
        let mut film = Self {
            scene: bill(trek, &rovers, name),
            terrain: Arc::clone(&trek.map.terrain),
            trip: [rovers[0].xyz, trek.depot()].map(flat),
            reel: Reel::new(rovers.len(), [columns(), props::columns()], ASTRAY_M),
            rovers: rovers.into_iter().map(|rover| (rover, 0.0)).collect(),
            visited: Default::default(),
        };
        film.follow(treks);
        film
    }

    /// What does not move, with the ground round the trip.
    pub fn scene(&self) -> Scene {
        self.grounded(along(self.trip))
    }

    fn grounded(&self, wanted: impl IntoIterator<Item = Square>) -> Scene {
        let mut scene = self.scene.clone();
        scene.offroad.get_or_insert_default().ground = ground(&self.terrain, wanted);
        scene
    }

    /// The place among the scene's cars of the rover with an id. A skirmish has no courier, so its ids begin at 1.
    fn car_of(&self, id: usize) -> Option<usize> {
        id.checked_sub(self.rovers[0].0.id as usize).filter(|&car| car < self.rovers.len())
    }

    /// Logs what has befallen a rover, and gives its numbers in the order of [`columns`].
    fn follow_rover(&mut self, trek: TrekScene, car: usize, rover: Rover, time_s: f64) -> Vec<f64> {
        let heading = unwound(rover.heading, self.rovers[car].1);
        let (before, _) = std::mem::replace(&mut self.rovers[car], (rover, heading));
        let mut log = |kind: &str, car, other| {
            self.reel.events.push(Event { time_s, kind: kind.into(), car, other, ..Event::default() });
        };
        if rover.kind != RoverKind::Courier && rover.crates > before.crates {
            log("theft", 0, Some(car));
        }
        let is_out = rover.stance == Stance::Fallen;
        if is_out && before.stance != Stance::Fallen {
            log("down", car, None);
        }

        let (path, speed) =
            if is_out { Default::default() } else { (trek.path(rover.id as usize), rover.velocity.norm()) };
        let route_m = self.reel.routes.follow(car, time_s, &path, &[], false);
        let (info, is_courier, forward) = (trek.info(), rover.kind == RoverKind::Courier, bearing(rover.heading));
        let Controls { steer, pedal, reverse } = if is_courier { trek.controls() } else { Controls::default() };
        let [pitch, roll] = [forward, forward.left()].map(|way| libm::atanf(rover.gradient.dot(way)));
        let gear = if reverse { -1.0 } else { f32::from(is_courier) };
        let shares = [pitch, speed, roll, route_m, rover.health];
        let controls = [steer, pedal.max(0.0), (-pedal).max(0.0), gear];

        let ending = info.end_reason.map_or(0, |ending| ending as u32);
        let has_won = ending > 0 && rover.side.is_some() && rover.side == trek.winner().map(|side| side as u32);
        let target = rover.shot_at.and_then(|id| self.car_of(id as usize)).map_or(0, |car| car as u32 + 1);
        let counts = [rover.stance as u32, rover.alertness as u32, rover.crates, target, ending];
        let is_first = has_won && trek.scenario.rules.mission == Mission::Skirmish;
        let flags =
            [rover.has_hit, rover.is_armed, rover.is_scanning, is_courier && info.is_seen, ending > 0, is_first];
        let measures = rover.xyz.map(f64::from).into_iter().chain([heading]);
        let measures = measures.chain(shares.into_iter().chain(controls).map(f64::from));
        measures.chain(counts.map(f64::from)).chain(flags.map(f64::from)).collect()
    }
}

fn columns() -> Vec<Column> {
    let measures = [("roll", 0.005), ("route_m", 0.5), ("health", 0.01)];
    let controls = ["steer", "throttle", "brake"].map(|name| (name, 0.04));
    let counts = ["gear", "stance", "alertness", "crates", "fired_at", "ending"];
    let flags = ["hit", "armed", "scanning", "seen", "finished", "position"];
    let others = measures.into_iter().chain(controls).chain(counts.into_iter().chain(flags).map(|name| (name, 1.0)));
    pose_columns().chain(others.map(|(name, unit)| Column::stepped(name, unit))).collect()
}

impl Film<Offroad> for OffroadFilm {
    fn follow(&mut self, treks: &Treks) {
        let (trek, first) = (Offroad::scene(treks, 0, false), self.rovers[0].0.id as usize);
        let time = ticked(trek.trek.time_s());
        let thoughts = Offroad::thoughts(treks, 0).filter_map(|entry| {
            let mut thought = hairpin_judge::thought(entry);
            thought.car = self.car_of(entry.agent)?;
            Some(thought)
        });
        let thoughts: Vec<_> = thoughts.collect();
        self.reel.note(time, thoughts.into_iter(), |car| trek.explain(first + car));
        let rovers = trek.movers().take(Self::MOST_ROVERS).enumerate();
        let shots = rovers.map(|(car, rover)| self.follow_rover(trek, car, rover, time)).collect();
        if self.reel.follow(time, shots, props::glimpses(trek), trek.info().end_reason.is_some()) {
            for (car, (rover, _)) in self.rovers.iter().enumerate() {
                self.visited[car.min(1)].insert(square(flat(rover.xyz)));
            }
        }
    }

    fn develop(self: Box<Self>) -> Replay {
        let visited = self.visited.iter().zip(SQUARES);
        let scene = self.grounded(visited.flat_map(|(all, reach)| all.iter().flat_map(move |&it| around(it, reach))));
        self.reel.develop(scene)
    }
}

/// Who is in a trek, and what for.
fn bill(trek: TrekScene, rovers: &[Rover], name: &str) -> Scene {
    let (scenario, rules) = (trek.scenario, &trek.scenario.rules);
    let entrant = |rover: &Rover| {
        let seat = (rover.id as usize).checked_sub(1).map(|seat| &scenario.seats[seat]);
        let car = seat.map_or(&scenario.courier.car, |seat| &seat.car);
        let is_agent = seat.is_none() && scenario.courier.driver == Driver::Agent;
        Entrant {
            // A mind's trace speaks of others by their ids.
            name: match seat {
                Some(seat) => format!("{} {}", short_name(seat.mind.name()), rover.id),
                None if is_agent => name.into(),
                None => short_name(name),
            },
            mind: if is_agent { Mind::Person } else { Mind::Script },
            senses: Vec::new(),
            group: None,
            car: if matches!(rover.kind, RoverKind::Courier | RoverKind::Truck) { car.name.clone() } else { "".into() },
            size: rover.size.map(centimetres),
            steering_lock: car.steering_lock,
        }
    };
    let side_of = |rover: &Rover| rover.side.map_or("courier", |side| &scenario.sides()[side as usize]).to_owned();
    // A camp is taken to be the side's whose hunter starts nearest.
    let camp = |place: [f32; 3]| {
        let hunters = rovers.iter().filter(|rover| rover.side.is_some());
        let nearest = hunters.min_by_key(|rover| flat(rover.xyz).distance(flat(place)).to_bits());
        Camp { place: place.map(centimetres), side: nearest.map(side_of).unwrap_or_default() }
    };
    let offroad = hairpin_replay::Offroad {
        mission: format!("{:?}", rules.mission).to_lowercase(),
        roles: rovers.iter().map(|rover| format!("{:?}", rover.kind).to_lowercase()).collect(),
        sides: rovers.iter().map(side_of).collect(),
        crates: rules.crates,
        limit_s: Some(rules.time_limit_s()).filter(|&seconds| seconds <= HOUR_S),
        depot: (rules.mission == Mission::Deliver).then(|| trek.depot().map(centimetres)),
        depot_m: TrekScene::ARRIVED_M,
        camps: trek.camps().map(camp).collect(),
        ..Default::default()
    };
    let cars = rovers.iter().map(entrant).collect();
    Scene { name: short_name(&trek.map.name), cars, offroad: Some(offroad), ..Scene::default() }
}
