//! `hairpin bench`: speeds on this machine. scripts/bench measures the peers beside them.

use std::time::Instant;

use clap::Args;
use hairpin_base::random::Stream;
use hairpin_base::threads::Threads;
use hairpin_base::{Result, ensure, simd};
use hairpin_learn::Arena;
use ndarray::Array2;
use serde_json::json;

use super::{Output, finite, note};
use crate::train::{self, Config, Paddock};
use crate::{Options, RacingLine, Track, VecEnv, names};

/// Timed windows for each figure, after one to warm up. The median is reported.
const WINDOWS: usize = 3;

#[derive(Args)]
pub struct Bench {
    /// A built-in track, generated:SEED or a file
    #[arg(long, default_value = Track::BUILT_IN[0])]
    track: String,
    /// The length of each timed window
    #[arg(long, default_value = "1", value_parser = finite)]
    seconds: f64,
}

impl Bench {
    pub fn run(self) -> Result<Output> {
        ensure!((0.0..=600.0).contains(&self.seconds), "--seconds must be from 0 to 600");
        let (level, threads) = (simd::chosen_level()?.0, Threads::new(None)?.count());
        let on = |threads: usize| Options::new().set("track", &self.track).set("threads", threads);
        let (track, car) = (names::track(&self.track)?, names::car("gt3")?);
        let mut output = Output::new(
            format!("{} with {level}; \"all\" is {threads} threads", track.name()),
            json!({ "track": track.name(), "simd": level, "threads": threads }),
        );
        let mut record = |key: &str, label: &str, value: f64| {
            note(format_args!("measured {key}"));
            output.text += &format!("\n{value:>12.0}  {label}");
            output.json[key] = value.into();
        };
        for (key, label, envs, threads) in [
            ("time_trial_steps_per_s", "TimeTrial steps/s, 1,024 envs, one thread", 1024, 1),
            ("time_trial_threaded_steps_per_s", "TimeTrial steps/s, 8,192 envs, all threads", 8192, threads),
            ("time_trial_100k_steps_per_s", "TimeTrial steps/s, 100,000 envs, one thread", 100_000, 1),
        ] {
            record(key, label, self.steps(VecEnv::time_trial(envs, &on(threads))?)?);
        }
        let race = VecEnv::race(256, &on(1).set("num_cars", 16))?;
        record("race_car_steps_per_s", "Race car-steps/s, 256 envs of 16 cars, one thread", 16.0 * self.steps(race)?);
        let ppo = json!({ "envs": 1024, "horizon": 32, "epochs": 4, "minibatch": 4096 });
        let samples = self.learning("time-trial-ppo", on(threads).set("net.hidden", [128, 128]).set("ppo", ppo), 0)?;
        record("ppo_samples_per_s", "PPO samples/s, 2×128, 4 epochs, minibatch 4,096, all threads", samples);
        let options = on(threads).set("net.hidden", [256, 256]).set("qrsac.batch", 256).set("qrsac.warm_up", 0);
        let updates = self.learning("time-trial-qrsac", options, 1)?;
        record("qrsac_updates_per_s", "QR-SAC updates/s, 2×256, batch 256, all threads", updates);
        let lines = self.rate(|| RacingLine::reference(&track, &car).map(|_| 1))?;
        record("racing_line_ms", "ms for a racing line", 1e3 / lines);
        Ok(output)
    }

    /// With random actions, resets included.
    fn steps(&self, mut env: VecEnv) -> Result<f64> {
        let mut random = Stream::new(0);
        let mut draw = || Array2::from_shape_simple_fn((env.num_envs(), 2), || random.uniform(-1.0, 1.0) as f32);
        let actions: Vec<_> = (0..61).map(|_| draw()).collect();
        env.reset(0)?;
        let mut step = 0..;
        self.rate(|| env.step(actions[step.next().unwrap_or(0) % actions.len()].view()).map(|step| step.infos.len()))
    }

    /// Simulation and learning together. `counted` says which of the learner's counts is the work.
    fn learning(&self, config: &str, options: Options, counted: usize) -> Result<f64> {
        let config = Config::named(config)?.with(&options)?;
        let mut arena = Paddock::new(&config, &options)?;
        let (mut learner, mut random) = (train::learner(&config, &arena, None)?, Stream::new(0));
        arena.reset(&random)?;
        self.rate(|| {
            let before = learner.counts()[counted];
            learner.iterate(&mut arena, 0.0, &Stream::new(random.bits()))?;
            Ok((learner.counts()[counted] - before) as usize)
        })
    }

    /// Units of work a second, where each call of `work` says how many it did.
    fn rate(&self, mut work: impl FnMut() -> Result<usize>) -> Result<f64> {
        let mut rates = Vec::new();
        for _ in 0..=WINDOWS {
            let (started, mut done) = (Instant::now(), 0);
            while done == 0 || started.elapsed().as_secs_f64() < self.seconds {
                done += work()?;
            }
            rates.push(done as f64 / started.elapsed().as_secs_f64());
        }
        rates[1..].sort_by(f64::total_cmp);
        Ok(rates[1 + WINDOWS / 2])
    }
}
