//! A batch of treks to try things in.

use std::sync::{Arc, LazyLock};

use hairpin_base::simd::{Level, chosen_level};
use hairpin_base::threads::Threads;
use hairpin_env::{Autoreset, Outcome, Outputs, Reset, World};
use hairpin_mind::Mind;
use hairpin_nav::plane::{Vector, flat, raised};
use hairpin_nav::{Point, Sample, Terrain, Wilds};
use hairpin_offroad::{
    Courier, CourierInfo, Driver, Map, Mission, Offroad, Pose, Rover, Rules, Scenario, Scene, Seat, Setup, Start, Trek,
    Treks,
};
use hairpin_vehicle::Car;
use serde_json::{Value, json};

pub const TRIP_M: [f32; 2] = [400.0, 600.0];
pub const BAND: [&str; 8] = ["trucker", "thief", "gunner", "thief", "trucker", "gunner", "boss", "thief"];

pub static WILDS: LazyLock<Arc<Map>> =
    LazyLock::new(|| generated(1, &Wilds { size: 1024.0, ..Wilds::default() }, TRIP_M));
pub static MEADOW: LazyLock<Arc<Map>> = LazyLock::new(|| shaped(|_| Sample::default()));

pub fn generated(seed: u64, wilds: &Wilds, trip_m: [f32; 2]) -> Arc<Map> {
    Arc::new(Map::new("wilds", Arc::new(Terrain::generated(seed, wilds).unwrap()), trip_m).unwrap())
}

/// Ground of 600 by 300 m.
pub fn shaped(sample: impl FnMut(Point) -> Sample) -> Arc<Map> {
    Arc::new(Map::new("ground", Arc::new(Terrain::new([301, 151], 2.0, sample).unwrap()), [100.0, 600.0]).unwrap())
}

/// A hunter with a shipped mind, and these of its settings and traits changed.
pub fn seat(name: &str, changes: Value) -> Seat {
    let mind = Mind::load(
        format!("{}/../../configs/minds/offroad/{name}.toml", env!("CARGO_MANIFEST_DIR")),
        &hairpin_offroad::vocabulary(),
    );
    seated(mind.unwrap(), changes)
}

/// A hunter whose mind is this text.
pub fn scripted(text: &str) -> Seat {
    let mind = Mind::read("test.toml", &|_| Ok(format!("version = 1\n{text}")), &hairpin_offroad::vocabulary());
    seated(mind.unwrap(), json!({}))
}

fn seated(mind: Mind, changes: Value) -> Seat {
    let (mut traits, mut settings) = (json!(hairpin_offroad::Traits::default()), changes.as_object().unwrap().clone());
    if mind.host_settings().is_object() {
        hairpin_base::settings::merge(&mut traits, mind.host_settings().clone());
    }
    for (key, value) in traits.as_object_mut().unwrap() {
        *value = settings.remove(key).unwrap_or(value.take());
    }
    let (mind, traits) = (Arc::new(mind.with_settings(&settings).unwrap()), serde_json::from_value(traits).unwrap());
    Seat { mind, traits, car: Car::built_in("rally").unwrap() }
}

pub fn band(count: usize, changes: Value) -> Vec<Seat> {
    BAND.map(|name| seat(name, changes.clone())).into_iter().cycle().take(count).collect()
}

#[derive(Clone)]
pub struct Plan {
    pub maps: Vec<Arc<Map>>,
    pub rules: Rules,
    pub driver: Driver,
    pub seats: Vec<Seat>,
    pub start: Start,
    pub step_s: f64,
    pub autoreset: Autoreset,
    pub threads: usize,
    pub level: Level,
}

pub struct Rig {
    pub treks: Treks,
    pub observations: Vec<f32>,
    pub outcomes: Vec<Outcome>,
    pub infos: Vec<CourierInfo>,
}

impl Plan {
    pub fn new(map: &Arc<Map>, seats: Vec<Seat>) -> Self {
        Self {
            maps: vec![Arc::clone(map)],
            rules: Rules { trip_m: map.trip_m, ..Rules::of(Mission::Deliver) },
            driver: Driver::Agent,
            seats,
            start: Start::default(),
            step_s: 0.1,
            autoreset: Autoreset::Disabled,
            threads: 1,
            level: chosen_level().unwrap().1,
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn scripted(self) -> Self {
        self.with(|plan| plan.driver = Driver::Scripted { speed: Driver::SPEED })
    }

    pub fn scenario(&self) -> Scenario {
        let courier = Courier { car: Car::built_in("rally").unwrap(), driver: self.driver };
        Scenario::new(self.rules.clone(), self.maps.clone(), courier, self.seats.clone()).unwrap()
    }

    /// So many treks, with the seeds from `seed` up.
    pub fn begin(&self, count: usize, seed: u64) -> Rig {
        let setup = Setup {
            observation: vec!["courier".into()],
            extra_actions: Vec::new(),
            step_s: self.step_s,
            trace: false,
            level: self.level,
        };
        let world = Offroad::new(&setup, self.scenario(), count).unwrap();
        let mut treks = Treks::new(world, count, self.autoreset, Threads::new(Some(self.threads)).unwrap()).unwrap();
        let resets: Vec<_> =
            (seed..).take(count).map(|seed| Some(Reset { seed: Some(seed), start: self.start })).collect();
        treks.reset(&resets).unwrap();
        let observations = vec![0.0; count * treks.world.interface().observation_size()];
        let mut rig = Rig {
            treks,
            observations,
            outcomes: vec![Outcome::default(); count],
            infos: vec![CourierInfo::default(); count],
        };
        rig.treks.observe(&mut rig.observations, &mut rig.infos);
        rig
    }

    /// Treks with no props or items but a boss's pillar, in which the courier faces east at the first of `places`, and
    /// the hunters face it from the others, which are their posts. The camps are at the first hunter's.
    pub fn staged(&self, count: usize, places: &[Point], change: impl Fn(&mut Pose, &mut Trek)) -> Rig {
        let (mut rig, terrain) = (self.begin(count, 0), &self.maps[0].terrain);
        let pose =
            |place: Point, facing| Pose { spot: raised(place, terrain.height(place)), facing, velocity: [0.0; 2] };
        for index in 0..count {
            Offroad::arrange(&mut rig.treks, index, |courier, trek| {
                *courier = pose(places[0], [1.0, 0.0]);
                for (who, &place) in places.iter().enumerate().skip(1) {
                    (trek[who].pose, trek[who].post) = (pose(place, places[0].minus(place).unit()), place);
                }
                trek.camps.fill(*places.get(1).unwrap_or(&places[0]));
                trek.items.clear();
                trek.props.retain(|prop| prop.kind == hairpin_offroad::PropKind::Pillar);
                change(courier, trek);
            });
        }
        rig
    }

    /// Runs so many episodes to their ends, shows `watch` each trek after each step, and gives the last infos.
    pub fn run(&self, count: usize, seed: u64, mut watch: impl FnMut(usize, Scene)) -> Vec<CourierInfo> {
        let (mut rig, mut last) = (self.begin(count, seed), vec![None; count]);
        while last.contains(&None) {
            rig.drive(0.0, -1.0);
            for (index, last) in last.iter_mut().enumerate().filter(|(_, last)| last.is_none()) {
                watch(index, rig.scene(index));
                *last = Some(rig.infos[index]).filter(|info| info.end_reason.is_some());
            }
        }
        last.into_iter().flatten().collect()
    }
}

impl Rig {
    pub fn step(&mut self, actions: &[[f32; 2]]) {
        let outputs =
            Outputs { observations: &mut self.observations, outcomes: &mut self.outcomes, infos: &mut self.infos };
        self.treks.step(actions.as_flattened(), outputs).unwrap();
    }

    /// The same for every courier.
    pub fn drive(&mut self, steer: f32, pedal: f32) {
        self.step(&vec![[steer, pedal]; self.infos.len()]);
    }

    /// What is `read` from the first trek after each step of so many seconds, in which the courier holds a pedal.
    pub fn film<T>(&mut self, seconds: u32, pedal: f32, read: impl Fn(Scene) -> T) -> Vec<T> {
        let step = |_| {
            self.drive(0.0, pedal);
            read(self.scene(0))
        };
        (0..10 * seconds).map(step).collect()
    }

    /// One rover of the first trek, likewise, while the courier brakes.
    pub fn watch(&mut self, seconds: u32, who: usize) -> Vec<Rover> {
        self.film(seconds, -1.0, |scene| scene.mover(who))
    }

    pub fn scene(&self, index: usize) -> Scene<'_> {
        Offroad::scene(&self.treks, index, false)
    }
}

pub fn point(rover: &Rover) -> Point {
    flat(rover.xyz)
}

/// Nearly level ground, with many rocks.
pub static STONY: LazyLock<Arc<Map>> = LazyLock::new(|| {
    let wilds = Wilds { size: 600.0, relief: 0.0, cliffs: 0.0, ravines: 0.0, rocks: 2.5, grass: 0.0, water: false };
    generated(2, &wilds, [100.0, 600.0])
});

/// The rocks of that ground whose heights are within a range, and that have no other within 14 m.
pub fn lone_rocks(heights: std::ops::Range<f32>) -> impl Iterator<Item = hairpin_nav::Rock> {
    let rocks = STONY.terrain.rocks([300.0; 2], 230.0);
    rocks.filter(move |rock| heights.contains(&rock.height()) && STONY.terrain.rocks(rock.centre, 14.0).count() == 1)
}

pub fn lone_rock(heights: std::ops::Range<f32>) -> hairpin_nav::Rock {
    lone_rocks(heights).next().unwrap()
}

/// A mind that only ever does one thing with its legs.
pub fn doing(kind: &str, verb: &str) -> Seat {
    scripted(&format!("host = {{ kind = '{kind}' }}\ntrees.main = {{ {verb} }}"))
}

/// The names of the packages that a hunter is running.
pub fn packages(scene: Scene, who: usize) -> Vec<String> {
    scene
        .explain(who)
        .into_iter()
        .filter(|line| line.0 == 0)
        .map(|line| line.1.split(' ').next().unwrap().into())
        .collect()
}
