//! Races between scripted drivers.

use std::sync::Arc;

use hairpin_base::simd::Level;
use hairpin_base::threads::Threads;
use hairpin_env::driver::{Command, Driver, MEMORY, Pilot, View};
use hairpin_env::{Autoreset, Outcome, Outputs, Reset, World};
use hairpin_line::RacingLine;
use hairpin_race::{CarState, Course, Entry, Info, Race, Races, Rules, Scenario, Seat, Setup, Start, Venue};
use hairpin_rivals::LineDriver;
use hairpin_track::Track;
use hairpin_vehicle::Car;

/// A car on a track, with its reference lap and its driver.
pub struct Outing {
    pub track: Track,
    pub car: Car,
    pub reference_s: f32,
    pub driver: LineDriver,
}

/// A batch of races.
pub struct Meeting {
    races: Races,
    observations: Vec<f32>,
}

/// A pilot that holds one command for its first seconds, and then hands over to a `line` driver.
pub struct Mishap {
    pub command: Command,
    pub seconds: f32,
    pub then: LineDriver,
}

impl Outing {
    pub fn new(track: Track, car: &str) -> Self {
        let car = Car::built_in(car).unwrap();
        let line = RacingLine::reference(&track, &car).unwrap();
        let driver = LineDriver::new(&track, &car, &line, 1.0).unwrap();
        Self { reference_s: line.lap_time() as f32, driver, track, car }
    }

    pub fn built_in(track: &str, car: &str) -> Self {
        Self::new(Track::built_in(track).unwrap(), car)
    }

    pub fn pilot(&self, skill: f32) -> Arc<dyn Pilot> {
        Arc::new(self.driver.with_skill(skill).unwrap())
    }

    /// The first pilot is the player, who starts last.
    pub fn venue(&self, pilots: impl IntoIterator<Item = Arc<dyn Pilot>>) -> Venue {
        let course = Arc::new(Course::new(&self.track));
        let entry = Arc::new(Entry::new(&course, &self.car));
        let seats = pilots.into_iter().map(|pilot| Seat { entry: entry.clone(), driver: Some(Driver::Pilot(pilot)) });
        Venue { course, seats: seats.collect() }
    }
}

/// Races of so many laps at these venues.
pub fn scenario(venues: Vec<Venue>, laps: u32) -> Scenario {
    let scenario = Scenario::at(venues[0].clone(), Rules { laps: Some(laps), ..Rules::default() });
    Scenario { venues, ..scenario }
}

impl Meeting {
    /// One race at each venue, from the grid.
    pub fn from_grid(scenario: Scenario) -> Self {
        let starts = (0..scenario.venues.len()).map(|venue| Start { venues: Some((venue, 1)), ..Start::default() });
        Self::new(scenario, starts.collect())
    }

    pub fn new(scenario: Scenario, starts: Vec<Start>) -> Self {
        let observation = vec!["compact".into()];
        let setup =
            Setup { observation, extra_actions: Vec::new(), step_s: 1.0, action_delay_s: 0.0, level: Level::new() };
        let race = Race::new(&setup, scenario).unwrap();
        let observations = vec![0.0; starts.len() * race.interface().observation_size()];
        let mut races = Races::new(race, starts.len(), Autoreset::SameStep, Threads::new(Some(1)).unwrap()).unwrap();
        let resets: Vec<_> = (0..).zip(starts).map(|(seed, start)| Some(Reset { seed: Some(seed), start })).collect();
        races.reset(&resets).unwrap();
        Self { races, observations }
    }

    /// Each race's cars when it first ends, or after so many seconds.
    pub fn run(mut self, seconds: u32) -> Vec<Vec<CarState>> {
        let count = self.races.count();
        let (mut outcomes, mut infos) = (vec![Outcome::default(); count], vec![Info::default(); count]);
        let mut results = vec![None; count];
        for second in 1..=seconds {
            let outputs = Outputs { observations: &mut self.observations, outcomes: &mut outcomes, infos: &mut infos };
            self.races.step(&vec![0.0; 2 * count], outputs).unwrap();
            for (race, result) in results.iter_mut().enumerate() {
                if result.is_none() && (second == seconds || outcomes[race].terminated || outcomes[race].truncated) {
                    *result = Some(Race::cars(&self.races, race, true).collect());
                }
            }
            if results.iter().all(Option::is_some) {
                break;
            }
        }
        results.into_iter().flatten().collect()
    }

    /// Each race's cars when it ends.
    pub fn finish(self) -> Vec<Vec<CarState>> {
        self.run(1200)
    }
}

impl Pilot for Mishap {
    fn period(&self) -> u32 {
        self.then.period()
    }

    fn drive(&self, view: &View, memory: &mut [f32; MEMORY]) -> Command {
        let clock = &mut memory[MEMORY - 1];
        *clock += self.period() as f32 * hairpin_vehicle::TICK;
        if *clock < self.seconds { self.command } else { self.then.drive(view, memory) }
    }
}
