use std::sync::Arc;

use hairpin_base::random::{Stream, digest};
use hairpin_base::{invalid, simd};
use hairpin_env::Autoreset;
use hairpin_env::driver::{Command, Crew, Driver, Pilot, View};
use hairpin_race::{Ending, Randomise, Rules, Setup, Start, StartKind};
use hairpin_track::Track;

use crate::support::{Trial, scenario, setup};

/// Weaves across the track at a pace of its own, so that it meets cars and walls. It has memory.
struct Weaver(f32);

impl Pilot for Weaver {
    fn period(&self) -> u32 {
        4
    }

    fn drive(&self, view: &View, crews: &mut [Crew]) {
        for crew in crews {
            for (lane, _) in crew.seats() {
                let (cars, [phase, last_offset, ..]) = (&view.cars[crew.block], &mut crew.memory);
                let (offset, speed) = (cars.offset[lane], cars.velocity[0][lane]);
                let drift = 15.0 * (offset - std::mem::replace(&mut last_offset[lane], offset)) / speed.max(2.0);
                phase[lane] += 0.05;
                let steer = 0.1 * (4.0 * libm::sinf(self.0 + phase[lane]) - offset) - 2.0 * drift;
                crew.commands.set(lane, Command { steer, throttle: f32::from(speed < self.0), ..Command::default() });
            }
        }
    }
}

/// Races with everything switched on.
fn melee(setup: Setup, races: usize, threads: usize) -> Trial {
    let weavers = [8.0, 30.0, 16.0].map(|speed| Some(Driver::Pilot(Arc::new(Weaver(speed)))));
    let mut randomise = Randomise::default();
    (randomise.grip, randomise.mass, randomise.power) = ([0.8, 1.1], [0.9, 1.2], [0.7, 1.0]);
    let (end_on, max_episode_s) = (vec![Ending::WrongWay], Some(20.0));
    let rules =
        Rules { start: StartKind::Random, end_on, max_episode_s, randomise, sensor_noise: 0.01, ..Rules::default() };
    let on =
        |track, car| scenario(&Track::built_in(track).unwrap(), car, [&[None], &weavers[..]].concat(), rules.clone());
    let mut both = on("falcon-ridge", "gt3");
    both.venues.extend(on("raven-pass", "rally").venues);
    let observation = ["compact_race", "progress", "rays:count=2", "course_points:count=1"].map(String::from).to_vec();
    Trial::new(&Setup { observation, action_delay_s: 0.15, ..setup }, both, races, Autoreset::SameStep, threads)
}

/// A hash of all that each race shows over some steps. Its actions follow from `first + race`.
fn history(trial: &mut Trial, first: usize, steps: usize) -> Vec<u64> {
    let count = trial.races.count();
    let mut streams: Vec<_> = (first..first + count).map(|race| Stream::new(race as u64)).collect();
    let mut hashes = vec![0_u64; count];
    for _ in 0..steps {
        let draw =
            |random: &mut Stream| [random.uniform(-0.3, 0.3), random.uniform(-0.5, 1.5), random.uniform(-9.0, 1.0)];
        trial.step_each(&streams.iter_mut().flat_map(draw).map(|action| action as f32).collect::<Vec<_>>());
        let rows = trial.observations.chunks(trial.observations.len() / count).zip(&trial.outcomes);
        for (hash, (row, outcome)) in hashes.iter_mut().zip(rows) {
            *hash = hash.rotate_left(1) ^ digest(bytemuck::cast_slice(row)) ^ u64::from(outcome.reward.to_bits());
        }
    }
    hashes
}

/// Pitfall 13. The hash also shows when a change, a compiler or a platform alters what a seed gives.
#[test]
fn one_seed_gives_one_history_on_any_threads_fresh_or_reused() {
    for threads in [1, 2, 8] {
        let mut trial = melee(setup(), 70, threads);
        if threads == 2 {
            history(&mut trial, 5, 77);
            trial.reset(0, Start::default());
        }
        assert_eq!(
            digest(bytemuck::cast_slice(&history(&mut trial, 0, 10_000))),
            15646868464571046068,
            "on {threads} threads"
        );
    }
}

#[test]
fn every_simd_level_gives_the_same_bits() {
    let run = |level| history(&mut melee(Setup { level, ..setup() }, 20, 1), 0, 1500);
    let expected = run(simd::Level::baseline());
    simd::levels().into_iter().for_each(|(name, level)| assert_eq!(run(level), expected, "{name}"));
}

/// Pitfall 14: a hundred episodes each.
#[test]
fn a_race_in_a_batch_is_the_lone_race_with_its_seed() {
    let batch = history(&mut melee(setup(), 19, 2), 0, 20_000);
    for race in [0, 7, 18] {
        let mut lone = melee(setup(), 1, 1);
        lone.reset(race as u64, Start::default());
        assert_eq!(history(&mut lone, race, 20_000), [batch[race]]);
    }
    assert_ne!(batch[0], batch[7]);
}

#[test]
fn six_ticks_are_one_step() {
    let (mut coarse, mut fine) = (melee(setup(), 4, 1), melee(Setup { step_s: 1.0 / 60.0, ..setup() }, 4, 1));
    for step in 0..100 {
        let action = [libm::sinf(step as f32) * 0.05, 0.3, 0.0];
        coarse.step(action);
        (0..6).for_each(|_| fine.step(action));
    }
    let motion = |trial: &Trial| {
        (0..4).flat_map(|race| trial.cars(race)).map(|car| (car.xyz, car.velocity, car.tally)).collect::<Vec<_>>()
    };
    assert_eq!(motion(&coarse), motion(&fine));
}

/// Pitfall 15; the Python tests restore in another process.
#[test]
fn a_snapshot_in_mid_collision_replays_bit_for_bit_and_a_refused_one_changes_nothing() {
    let (mut trial, mut other) = (melee(setup(), 20, 1), melee(setup(), 20, 2));
    while !trial.infos.iter().any(|info| info.car_contact) {
        trial.step([0.0, 1.0, 0.0]);
    }
    let saved = hairpin_race::snapshot(&trial.races).unwrap();
    let restore =
        |trial: &mut Trial, bytes: &[u8]| hairpin_race::restore(&mut trial.races, bytes, |_| Err(invalid!("none")));
    restore(&mut other, &saved).unwrap();
    assert_eq!(hairpin_race::snapshot(&other.races).unwrap(), saved);

    let mut damaged = saved.clone();
    damaged[saved.len() - 100] ^= 1;
    assert!(restore(&mut other, &damaged).unwrap_err().to_string().contains("damaged"));
    assert!(restore(&mut melee(setup(), 3, 1), &saved).unwrap_err().to_string().contains("holds 20 environments"));
    assert_eq!(history(&mut other, 0, 1000), history(&mut trial, 0, 1000));
}

#[test]
fn a_delayed_action_reaches_the_car_on_its_tick() {
    let field = scenario(&crate::support::corridor(), "gt3", vec![None], Rules::default());
    let mut trial =
        Trial::new(&Setup { step_s: 1.0 / 60.0, action_delay_s: 0.15, ..setup() }, field, 1, Autoreset::Disabled, 1);
    for tick in 1..12 {
        trial.step([1.0, 0.0, 0.0]);
        assert_eq!(trial.cars(0)[0].steering > 0.0, tick > 9);
    }
}
