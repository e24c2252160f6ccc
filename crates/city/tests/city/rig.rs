//! A batch of towns to try things in.

use std::sync::{Arc, LazyLock};

use hairpin_base::simd::{Level, chosen_level};
use hairpin_base::threads::Threads;
use hairpin_city::{
    Cities, City, CityInfo, Driver, Mission, Mover, MoverKind, Personality, Placement, Rules, Scenario, Scene, Seat,
    Setup, Start,
};
use hairpin_env::{Autoreset, ExtraAction, Outcome, Outputs, Reset, World};
use hairpin_streets::plane::Vector;
use hairpin_streets::{Side, Streets};
use hairpin_vehicle::Car;
use serde_json::Value;

pub static TOWN: LazyLock<Arc<Streets>> = LazyLock::new(|| Arc::new(Streets::generated(3, Side::Right).unwrap()));
pub static GRID: LazyLock<Arc<Streets>> = LazyLock::new(|| Arc::new(Streets::grid(4, 4, Side::Right).unwrap()));

#[derive(Clone)]
pub struct Plan {
    pub streets: Arc<Streets>,
    pub rules: Rules,
    pub traffic: hairpin_traffic::Settings,
    pub seats: Vec<Seat>,
    pub agents: usize,
    pub start: Start,
    pub observation: &'static str,
    pub step_s: f64,
    pub autoreset: Autoreset,
    pub threads: usize,
    pub level: Level,
}

pub struct Rig {
    pub cities: Cities,
    pub observations: Vec<f32>,
    pub outcomes: Vec<Outcome>,
    pub infos: Vec<CityInfo>,
}

pub fn seat(driver: Driver) -> Seat {
    Seat { driver, mind: None, car: Car::built_in("road").unwrap() }
}

pub fn scripted(personality: Personality) -> Seat {
    seat(Driver::Scripted(personality))
}

/// A unit with the shipped mind, and these of its settings changed.
pub fn police(settings: Value) -> Seat {
    let text = |_: &str| Ok(include_str!("../../../../configs/minds/city/police.toml").to_owned());
    let mind = hairpin_mind::Mind::read("police.toml", &text, &hairpin_city::vocabulary()).unwrap();
    let mut traits = serde_json::json!(Personality::ACTIVE);
    hairpin_base::settings::merge(&mut traits, mind.host_settings().clone());
    let mind = mind.with_settings(settings.as_object().unwrap()).unwrap();
    Seat { mind: Some(Arc::new(mind)), ..scripted(serde_json::from_value(traits).unwrap()) }
}

impl Plan {
    pub fn new(streets: &Arc<Streets>, mission: Mission, seats: Vec<Seat>) -> Self {
        Self {
            streets: Arc::clone(streets),
            rules: Rules::of(mission),
            traffic: hairpin_traffic::Settings { bubble_m: Some(200.0), ..Default::default() },
            seats,
            agents: 1,
            start: Start::default(),
            observation: "city_pursuit",
            step_s: 0.1,
            autoreset: Autoreset::Disabled,
            threads: 1,
            level: chosen_level().unwrap().1,
        }
    }

    /// One agent on an errand.
    pub fn errand(streets: &Arc<Streets>) -> Self {
        Self::new(streets, Mission::Errand, vec![seat(Driver::Agent)])
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    pub fn empty(self) -> Self {
        self.with(|plan| (plan.traffic.density, plan.traffic.pedestrians, plan.traffic.animals) = (0.0, 0.0, 0.0))
    }

    /// Eastwards along the second street of the grid, in the lane at the kerb, from a little past its first junction.
    pub fn along_the_grid(mut self) -> Self {
        let [x, y, _] = self
            .streets
            .junctions
            .iter()
            .map(|junction| junction.centre)
            .fold([f32::MAX; 3], |least, centre| [0, 1, 2].map(|axis| least[axis].min(centre[axis])));
        let at = |east: f32| Some(Placement { point: [x + east, y + 194.0], heading: Some(0.0) });
        (self.start.origin, self.start.destination) = (at(40.0), at(550.0));
        self
    }

    pub fn scenario(&self) -> Scenario {
        let map = hairpin_traffic::Rules::new(Arc::clone(&self.streets), self.traffic.clone()).unwrap();
        Scenario::new(self.rules.clone(), vec![Arc::new(map)], self.seats.clone(), self.agents).unwrap()
    }

    /// So many towns, with the seeds from `seed` up.
    pub fn begin(&self, count: usize, seed: u64) -> Rig {
        let (observation, extra_actions) =
            (vec![self.observation.into()], vec![ExtraAction::Reverse, ExtraAction::Shift]);
        let setup = Setup { observation, extra_actions, step_s: self.step_s, trace: true, level: self.level };
        let city = City::new(&setup, self.scenario(), count).unwrap();
        let mut cities = Cities::new(city, count, self.autoreset, Threads::new(Some(self.threads)).unwrap()).unwrap();
        let resets: Vec<_> =
            (seed..).take(count).map(|seed| Some(Reset { seed: Some(seed), start: self.start })).collect();
        cities.reset(&resets).unwrap();
        let (rows, size) = (cities.rows(), cities.world.interface().observation_size());
        let mut rig = Rig {
            cities,
            observations: vec![0.0; rows * size],
            outcomes: vec![Outcome::default(); rows],
            infos: vec![CityInfo::default(); rows],
        };
        rig.observe();
        rig
    }

    /// Runs so many episodes to their ends, shows `watch` each town after each step, and gives the last infos.
    pub fn run(&self, count: usize, mut watch: impl FnMut(usize, Scene)) -> Vec<CityInfo> {
        let (mut rig, mut last) = (self.begin(count, 0), vec![None; count]);
        while last.contains(&None) {
            rig.drive(0.0, 0.0);
            for (index, last) in last.iter_mut().enumerate().filter(|(_, last)| last.is_none()) {
                watch(index, rig.scene(index));
                *last = Some(rig.infos[index]).filter(|info| info.end_reason.is_some());
            }
        }
        last.into_iter().flatten().collect()
    }
}

impl Rig {
    /// Steer, pedal, reverse and shift for each agent.
    pub fn step(&mut self, actions: &[[f32; 4]]) {
        let outputs =
            Outputs { observations: &mut self.observations, outcomes: &mut self.outcomes, infos: &mut self.infos };
        self.cities.step(actions.as_flattened(), outputs).unwrap();
    }

    /// The same for every agent.
    pub fn drive(&mut self, steer: f32, pedal: f32) {
        self.step(&vec![[steer, pedal, 0.0, 0.0]; self.infos.len()]);
    }

    pub fn observe(&mut self) {
        self.cities.observe(&mut self.observations, &mut self.infos);
    }

    pub fn scene(&self, index: usize) -> Scene<'_> {
        City::scene(&self.cities, index, false)
    }

    pub fn movers(&self, index: usize) -> Vec<Mover> {
        self.scene(index).movers().collect()
    }

    pub fn find(&self, index: usize, id: u32) -> Option<Mover> {
        self.scene(index).movers().find(|mover| mover.id == id && mover.kind != MoverKind::Pedestrian)
    }

    /// The action that follows an agent's route at a speed, whatever is in the way.
    pub fn heedless(&self, index: usize, agent: usize, speed: f32) -> [f32; 4] {
        let (car, route) = (self.scene(index).viewpoint(agent), self.scene(index).route(agent));
        let [x, y, _] = route[route.len().min(4 + speed as usize / 4) - 1];
        let away = [x, y].minus(point(&car));
        [
            (2.0 * facing(&car).cross(away.unit())).clamp(-1.0, 1.0),
            (speed - car.velocity.norm()).clamp(-1.0, 1.0),
            0.0,
            0.0,
        ]
    }
}

pub fn point(mover: &Mover) -> [f32; 2] {
    [mover.xyz[0], mover.xyz[1]]
}

pub fn facing(mover: &Mover) -> [f32; 2] {
    [libm::cosf(mover.heading), libm::sinf(mover.heading)]
}

/// Its sides, anticlockwise.
pub fn outline(mover: &Mover) -> [[f32; 2]; 4] {
    let (ahead, left) = (facing(mover).times(0.5 * mover.size[0]), facing(mover).left().times(0.5 * mover.size[1]));
    [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
        .map(|[a, b]| point(mover).plus(ahead.times(a)).plus(left.times(b)))
}

pub fn count(infos: &[CityInfo], holds: impl Fn(&CityInfo) -> bool) -> usize {
    infos.iter().filter(|info| holds(info)).count()
}
