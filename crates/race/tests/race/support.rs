//! Small races to test on.

use std::sync::Arc;

use hairpin_base::simd::Level;
use hairpin_base::threads::Threads;
use hairpin_env::driver::{Command, Crew, Driver, Pilot, View};
use hairpin_env::{Autoreset, Outcome, Outputs, Reset, World};
use hairpin_race::{
    CarState, Course, Entry, ExtraAction, Info, Race, Races, Rules, Scenario, Seat, Setup, Start, Venue,
};
use hairpin_track::{Points, Track};
use hairpin_vehicle::Car;

/// A batch with its latest outputs.
pub struct Trial {
    pub races: Races,
    pub observations: Vec<f32>,
    pub outcomes: Vec<Outcome>,
    pub infos: Vec<Info>,
}

pub fn setup() -> Setup {
    Setup {
        observation: vec!["compact".into()],
        extra_actions: vec![ExtraAction::Reverse],
        step_s: 0.1,
        action_delay_s: 0.0,
        level: Level::new(),
    }
}

/// One seat for each driver; `None` in the first leaves the player to the caller's actions.
pub fn scenario(track: &Track, car: &str, drivers: Vec<Option<Driver>>, rules: Rules) -> Scenario {
    let course = Arc::new(Course::new(track));
    let entry = Arc::new(Entry::new(&course, &Car::built_in(car).unwrap()));
    let seats = drivers.into_iter().map(|driver| Seat::new(entry.clone(), driver)).collect();
    Scenario::at(Venue::new(course, seats), rules)
}

impl Trial {
    /// `count` races, seeded 0, 1, 2 and so on.
    pub fn new(setup: &Setup, scenario: Scenario, count: usize, autoreset: Autoreset, threads: usize) -> Self {
        let race = Race::new(setup, scenario).unwrap();
        let observations = vec![0.0; count * race.interface().observation_size()];
        let races = Races::new(race, count, autoreset, Threads::new(Some(threads)).unwrap()).unwrap();
        let (outcomes, infos) = (vec![Outcome::default(); count], vec![Info::default(); count]);
        let mut trial = Self { races, observations, outcomes, infos };
        trial.reset(0, Start::default());
        trial
    }

    pub fn reset(&mut self, seed: u64, start: Start) {
        let resets: Vec<_> =
            (seed..).take(self.races.count()).map(|seed| Some(Reset { seed: Some(seed), start })).collect();
        self.races.reset(&resets).unwrap();
        self.races.observe(&mut self.observations, &mut self.infos);
    }

    /// Steps every race with the same steer, pedal and reverse.
    pub fn step(&mut self, action: [f32; 3]) {
        self.step_each(&action.repeat(self.races.count()));
    }

    pub fn step_each(&mut self, actions: &[f32]) {
        let outputs =
            Outputs { observations: &mut self.observations, outcomes: &mut self.outcomes, infos: &mut self.infos };
        self.races.step(actions, outputs).unwrap();
    }

    pub fn cars(&self, race: usize) -> Vec<CarState> {
        Race::cars(&self.races, race, false).collect()
    }
}

/// A flat track 12 m wide through some points.
pub fn through(points: impl Iterator<Item = [f64; 2]>, closed: bool) -> Track {
    let mut given = Points::default();
    (given.xy, given.closed) = (points.collect(), Some(closed));
    Track::from_points("test", given).unwrap()
}

/// Anticlockwise around the origin, from due east of it.
pub fn ring(radius: f64) -> Track {
    let angles = (0..720).map(|step| f64::from(step) * std::f64::consts::TAU / 720.0);
    through(angles.map(|angle| [radius * libm::cos(angle), radius * libm::sin(angle)]), true)
}

/// Two kilometres due east from the origin.
pub fn corridor() -> Track {
    through((0..=200).map(|step| [10.0 * f64::from(step), 0.0]), false)
}

/// One gt3 that the test drives, and that never resets by itself.
pub fn alone(track: &Track, rules: Rules, start: Start) -> Trial {
    let mut trial = Trial::new(&setup(), scenario(track, "gt3", vec![None], rules), 1, Autoreset::Disabled, 1);
    trial.reset(0, start);
    trial
}

pub fn at(s: f64, offset: f64, speed: f64) -> Start {
    Start { s: Some(s), offset: Some(offset), speed: Some(speed), ..Start::default() }
}

/// The action that takes a gt3 along a line `offset` from the centre, at `speed`.
pub fn follow(track: &Track, car: &CarState, offset: f64, speed: f32) -> [f32; 3] {
    let [forward, reach] = [libm::hypotf(car.velocity[0], car.velocity[1]), 8.0 + 0.4 * speed];
    let [x, y, _] = track.point(f64::from(car.s + reach), offset);
    let bearing = libm::atan2(y - car.xyz[1], x - car.xyz[0]) as f32 - car.heading;
    [(16.0 * libm::sinf(bearing) / reach).clamp(-1.0, 1.0), (0.5 * (speed - forward)).clamp(-1.0, 0.6), 0.0]
}

/// A pilot that holds one command.
pub struct Holding(pub Command);

impl Pilot for Holding {
    fn period(&self) -> u32 {
        1
    }

    fn drive(&self, _: &View, crews: &mut [Crew]) {
        crews.iter_mut().for_each(|crew| crew.seats().for_each(|(lane, _)| crew.commands.set(lane, self.0)));
    }
}

pub fn holding(throttle: f32, brake: f32) -> Option<Driver> {
    Some(Driver::Pilot(Arc::new(Holding(Command { throttle, brake, ..Command::default() }))))
}
