//! Small races to test on.

use std::sync::Arc;

use hairpin_base::simd::Level;
use hairpin_base::threads::Threads;
use hairpin_env::driver::Driver;
use hairpin_env::{Autoreset, Outcome, Outputs, Reset, World};
use hairpin_race::{
    CarState, Course, Entry, ExtraAction, Info, Race, Races, Rules, Scenario, Seat, Setup, Start, Venue,
};
use hairpin_track::Track;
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
    let seats = drivers.into_iter().map(|driver| Seat { entry: entry.clone(), driver }).collect();
    Scenario::at(Venue { course, seats }, rules)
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
