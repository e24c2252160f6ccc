//! Training a policy.

use std::ops::ControlFlow;
use std::path::Path;

use hairpin_base::threads::Threads;
use hairpin_base::{Result, files};
use hairpin_env::{Interface, Outcome};
use hairpin_learn::{Arena, Budget, Ppo, Progress, Run, RunFolder};
use hairpin_policy::Policy;
use hairpin_race::{Info, RewardTerms};
use hairpin_vehicle::TICK;
use ndarray::ArrayView2;

use crate::config::Config;
use crate::{Options, VecEnv};

/// The end of a run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trained {
    /// The policy, as saved.
    pub policy: Policy,
    /// How far it got. Its share is under 1 if it was broken off.
    pub progress: Progress,
}

/// Trains a policy from a config's name or file, saving into the folder `out` as it goes.
///
/// `options` change the config, or its environment. With `resume` set, the run in `out` goes on from its checkpoint
/// with its own saved config: to the end of its budget, or for `minutes` or `steps` more. `watch` is called a few
/// times a second, and can break the run off, which saves it.
///
/// ```no_run
/// use std::ops::ControlFlow;
///
/// let options = hairpin::Options::new().set("track", "generated:1").set("minutes", 3);
/// let trained = hairpin::train("time-trial-ppo", "runs/first", &options, |_| ControlFlow::Continue(()))?;
/// # Ok::<(), hairpin::Error>(())
/// ```
pub fn train(
    config: &str,
    out: impl AsRef<Path>,
    options: &Options,
    mut watch: impl FnMut(&Progress) -> ControlFlow<()>,
) -> Result<Trained> {
    let (out, mut options) = (out.as_ref(), options.clone());
    let resume = options.take("resume")?.unwrap_or(false);
    let named = Config::named(config)?;
    let base = if resume {
        RunFolder::check(out, true).and_then(|()| Config::load(&out.join(RunFolder::CONFIG)))?
    } else {
        named
    };
    let mut config = base.with(&options)?;
    let mut arena = Paddock::new(&config, &options)?;
    let learner = Ppo::new(arena.interface(), &config.net, &config.ppo, config.seed)?;

    let mut run = Run::new(learner, RunFolder::open(out, resume)?);
    if resume {
        run.resume()?;
        let so_far = run.progress(budget(&config));
        config.minutes += if options.values.contains_key("minutes") { so_far.seconds / 60.0 } else { 0.0 };
        let more = |steps: u64| steps.saturating_add(so_far.env_steps).min(i64::MAX as u64);
        config.steps = if options.values.contains_key("steps") { config.steps.map(more) } else { config.steps };
    }
    keep_tracks(&mut config, &options, out)?;
    files::write(&out.join(RunFolder::CONFIG), config.to_toml()?.as_bytes())?;
    let progress = run.train(&mut arena, budget(&config), config.seed, &mut watch)?;
    Ok(Trained { policy: run.learner.policy()?, progress })
}

/// Saves the tracks that were given as objects, so that the run's config can name them.
fn keep_tracks(config: &mut Config, options: &Options, out: &Path) -> Result<()> {
    let mut names = config.settings()?.track;
    for name in &mut names {
        if let Some(track) = options.supplied.tracks.get(name) {
            let path = out.join("tracks").join(format!("{:016x}.csv", track.fingerprint()));
            track.save(&path)?;
            *name = path.to_string_lossy().into();
        }
    }
    config.env.insert("track".into(), names.into());
    Ok(())
}

fn budget(config: &Config) -> Budget {
    config.steps.map_or(Budget::Seconds(60.0 * config.minutes), Budget::Steps)
}

/// The environments that a learner trains in, and a count of what happens there.
pub(crate) struct Paddock {
    env: VecEnv,
    /// Each environment's laps before the last step, and its reward so far.
    running: Vec<(u32, f64)>,
    totals: Totals,
}

#[derive(Default)]
struct Totals {
    steps: f64,
    terms: Vec<f64>,
    episodes: f64,
    episode_reward: f64,
    mishaps: f64,
    laps: f64,
    lap_s: f64,
}

impl Paddock {
    pub fn new(config: &Config, options: &Options) -> Result<Self> {
        let env = VecEnv::new(config.ppo.envs, config.settings()?, options.supplied.clone(), None)?;
        Ok(Self { running: vec![(0, 0.0); env.num_envs()], env, totals: Totals::default() })
    }
}

impl Totals {
    fn add(&mut self, outcome: &Outcome, info: &Info, (laps, reward): &mut (u32, f64)) {
        self.steps += 1.0;
        self.terms.resize(RewardTerms::NAMES.len(), 0.0);
        self.terms.iter_mut().zip(info.reward_terms.values()).for_each(|(sum, term)| *sum += f64::from(term));
        if info.laps > std::mem::replace(laps, info.laps) {
            self.laps += 1.0;
            self.lap_s += f64::from(info.last_lap_s);
        }
        *reward += f64::from(outcome.reward);
        if let Some(reason) = info.end_reason {
            self.episodes += 1.0;
            self.episode_reward += std::mem::take(reward);
            self.mishaps += f64::from(outcome.terminated && reason != crate::Ending::Finished);
        }
    }
}

impl Arena for Paddock {
    fn interface(&self) -> &Interface {
        self.env.interface()
    }

    fn threads(&self) -> &Threads {
        self.env.races.threads()
    }

    fn reset(&mut self, seed: u64) -> Result<()> {
        self.env.reset(seed).map(drop)
    }

    fn observations(&self) -> &[f32] {
        self.env.latest().observations.to_slice().unwrap_or_default()
    }

    fn step(&mut self, actions: &[f32]) -> Result<&[Outcome]> {
        let shape = (self.env.num_envs(), self.interface().actions.len());
        let step = self.env.step(ArrayView2::from_shape(shape, actions).expect("a row for each environment"))?;
        for ((outcome, info), running) in step.outcomes.iter().zip(step.infos).zip(&mut self.running) {
            self.totals.add(outcome, info, running);
        }
        Ok(step.outcomes)
    }

    fn take_figures(&mut self) -> Vec<(String, f64)> {
        let totals = std::mem::take(&mut self.totals);
        let seconds = totals.steps * f64::from(self.interface().step_ticks as f32 * TICK);
        let figures = [
            ("drive/speed", totals.terms.first().unwrap_or(&0.0) / seconds),
            ("drive/mishaps_per_minute", 60.0 * totals.mishaps / seconds),
            ("drive/lap_s", totals.lap_s / totals.laps),
            ("episode/reward", totals.episode_reward / totals.episodes),
        ];
        let terms = RewardTerms::NAMES
            .iter()
            .zip(&totals.terms)
            .map(|(name, sum)| (format!("reward/{name}"), sum / totals.steps));
        // A mean of nothing, such as the lap time before any lap, is left out.
        figures
            .map(|(name, value)| (name.to_owned(), value))
            .into_iter()
            .chain(terms)
            .filter(|(_, value)| value.is_finite())
            .collect()
    }
}
