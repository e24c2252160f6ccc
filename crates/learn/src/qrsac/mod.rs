//! Soft actor-critic with twin quantile critics and n-step returns, after GT Sophy (Wurman et al. 2022).
//!
//! Both critics learn the quantiles of `Σ γᵏ r + γⁿ Z(s′, a′)`, where `a′` is drawn from the actor and `Z` is the target
//! critic with the lower mean. The actor climbs the mean of that same `Z`, plus `α` times its entropy, so one pass at
//! `s′` serves both. Entropy stays out of the critics' targets, where it would pay for driving slowly enough to steer
//! at random. Actions are clipped and not squashed, so that full throttle is within reach and a policy passes between
//! this and PPO unchanged.

mod critic;
mod quantile;
mod replay;
mod settings;

use burn::tensor::activation::relu;
use critic::Critic;
use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_base::tensors::Tensors;
use hairpin_base::threads::Threads;
use hairpin_env::Outcome;
use hairpin_policy::{Policy, Scaling};
use replay::{Replay, Sample};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use settings::QrSacSettings;

use crate::actor::{Actor, ActorState, scaled};
use crate::explorer::Explorer;
use crate::layers::Gradient;
use crate::learner::{diverged, figures};
use crate::network::{matrix, slope_of, tracked, values};
use crate::product::Grid;
use crate::{Arena, Experience, Figures, Learner, Origin, Plan};

/// Rows in a thread's share of a batch.
const SHARD_ROWS: usize = 128;
/// Updates in a round, unless one step has more.
const ROUND: usize = 128;
/// The critics' updates before an inherited actor's first. Its rate then rises over as many again.
const HEAD_START: u64 = 3000;
/// The critics' unit is chosen so that the warm-up's typical reward, for ever, is worth this. They start
/// there, which leaves their hidden layers to learn only the differences.
const TYPICAL_VALUE: f64 = 20.0;
/// A mean value this many times beyond the largest mean reward, for ever, is a runaway.
const RUNAWAY: f64 = 5.0;
/// The weight of entropy at first, and how fast its log follows the error in the log of the noise.
const FIRST_ENTROPY_WEIGHT: f64 = 0.01;
const ENTROPY_RATE: f64 = 2e-3;
/// A mean beyond ±1 costs its excess squared times this. Out there the clip leaves it no other gradient.
const MEAN_PULL: f32 = 1.0;
/// The correlation of an environment's noise from one step to the next. A single step's action is too slight a thing for
/// the critics to see its effect, or to find a braking point by chance.
const PERSISTENCE: f32 = 0.7;
/// Their names in a checkpoint.
const CRITICS: [&str; 2] = ["first_critic", "second_critic"];

/// A learner.
pub struct QrSac {
    settings: QrSacSettings,
    actor: Actor,
    critics: [Critic; 2],
    state: State,
    replay: Replay,
    explorer: Explorer,
}

/// What a checkpoint keeps besides the networks and the actor's state.
#[derive(Serialize, Deserialize)]
struct State {
    /// The reward that is 1 to the critics. The first warm-up fixes it.
    unit: Option<f32>,
    /// The mean size of the environments' rewards, in the step so far where that was largest.
    largest_reward: f32,
    /// α, in the critics' units.
    entropy_weight: f64,
    env_steps: u64,
    updates: u64,
}

/// A round of updates.
struct Round {
    scaling: Scaling,
    rate: f64,
    /// The log of the noise that is wanted.
    log_noise: f32,
    /// Each update's [`Shard::means`] so far.
    means: Vec<[f32; 3]>,
}

/// One shard's gradients, and its parts of the batch's means.
struct Shard {
    /// Each critic's, and the actor's.
    gradients: [Gradient; 3],
    /// The critics' loss, the value of the actor's actions, and their log noise.
    means: [f32; 3],
}

impl Learner for QrSac {
    fn name(&self) -> &'static str {
        "qrsac"
    }

    fn iterate(&mut self, arena: &mut dyn Arena, share: f64, random: &Stream) -> Result<Figures> {
        self.actor.notice(arena.observations());
        let (mut round, envs) = (self.round(share), arena.scenarios().iter().sum());
        for step in 0..self.plan().steps {
            let (random, observations) = (random.numbered(step as u64), arena.observations().to_vec());
            self.explorer.wander(&self.actor, envs, PERSISTENCE, random.named("actions"));
            let [actions, _] = self.explorer.act(&self.actor, &round.scaling, &observations, arena.threads());
            self.store(&observations, &actions, arena.step(&actions)?);
            self.practise(arena.threads(), &mut round, &random)?;
        }
        self.review(&round)
    }

    fn plan(&self) -> Plan {
        Plan { steps: ROUND.div_ceil(self.settings.updates), persistence: PERSISTENCE }
    }

    fn digest(&mut self, experience: Experience, arena: &dyn Arena, share: f64, random: &Stream) -> Result<Figures> {
        let Experience { observations, actions, outcomes, fresh, .. } = experience;
        let [size, entries] = [self.actor.inputs(), self.actor.actions()].map(|width| fresh.len() * width);
        self.actor.notice(&observations[..size]);
        (0..fresh.len()).filter(|&env| fresh[env]).for_each(|env| self.replay.break_off(env));
        let mut round = self.round(share);
        for (step, outcomes) in outcomes.chunks(fresh.len()).enumerate() {
            self.store(&observations[step * size..][..size], &actions[step * entries..][..entries], outcomes);
            self.practise(arena.threads(), &mut round, &random.numbered(step as u64))?;
        }
        self.review(&round)
    }

    fn policy(&self) -> Result<Policy> {
        self.actor.policy()
    }

    fn counts(&self) -> [u64; 2] {
        [self.state.env_steps, self.state.updates]
    }

    fn replay_bytes(&self) -> u64 {
        self.replay.bytes()
    }

    fn save(&self, tensors: &mut Tensors) -> Value {
        self.actor.network.save("actor", tensors);
        self.critics.iter().zip(CRITICS).for_each(|(critic, name)| critic.save(name, tensors));
        json!([self.actor.state, self.state])
    }

    fn load(&mut self, state: Value, tensors: &mut Tensors) -> Result<()> {
        let (actor, state): (ActorState, State) = hairpin_base::settings::from_value(state)?;
        self.actor.load(actor, tensors)?;
        self.critics
            .iter_mut()
            .zip(CRITICS)
            .try_for_each(|(critic, name)| critic.load(name, tensors, state.updates))?;
        self.state = state;
        Ok(())
    }
}

impl QrSac {
    /// A learner at the start of its run, for so many environments in each of the `scenarios`.
    pub fn new(origin: Origin, settings: &QrSacSettings, scenarios: &[usize]) -> Result<Self> {
        settings.check()?;
        let actor = Actor::new(origin, settings.noise.at(0.0) as f32)?;
        let ends = [actor.inputs() + actor.actions(), settings.quantiles];
        let entropy_weight = FIRST_ENTROPY_WEIGHT;
        Ok(Self {
            settings: settings.clone(),
            critics: CRITICS
                .map(|name| Critic::new(origin.random_layers(name, ends, 0.1), TYPICAL_VALUE as f32, origin.processor)),
            state: State { unit: None, largest_reward: 0.0, entropy_weight, env_steps: 0, updates: 0 },
            replay: Replay::new(scenarios, [actor.inputs(), actor.actions()], settings.replay)?,
            explorer: Explorer::default(),
            actor,
        })
    }

    fn round(&self, share: f64) -> Round {
        let (rate, log_noise) =
            (self.settings.learning_rate.at(share), libm::log(self.settings.noise.at(share)) as f32);
        Round { scaling: self.actor.scaling(), rate, log_noise, means: Vec::new() }
    }

    /// Keeps a step of every environment.
    fn store(&mut self, observations: &[f32], actions: &[f32], outcomes: &[Outcome]) {
        let clipped: Vec<_> = actions.iter().map(|entry| entry.clamp(-1.0, 1.0)).collect();
        self.replay.add(observations, &clipped, outcomes);
        self.state.env_steps += outcomes.len() as u64;
        let size = outcomes.iter().map(|step| step.reward.abs()).sum::<f32>() / outcomes.len() as f32;
        self.state.largest_reward = self.state.largest_reward.max(size);
    }

    /// Makes the updates that are due after a step.
    fn practise(&mut self, threads: &Threads, round: &mut Round, random: &Stream) -> Result<()> {
        let QrSacSettings { updates, warm_up, n_steps, .. } = self.settings;
        for update in 0..if self.replay.is_ready(warm_up, n_steps) { updates } else { 0 } {
            let means = self.update(threads, round, &random.numbered(update as u64))?;
            round.means.push(means);
        }
        Ok(())
    }

    /// A round's figures, unless its values have run away.
    fn review(&self, round @ Round { means, .. }: &Round) -> Result<Figures> {
        let Some(unit) = self.state.unit.filter(|_| !means.is_empty()).map(f64::from) else {
            return Ok(Figures::new());
        };
        let [loss, value, log_noise] =
            [0, 1, 2].map(|part| means.iter().map(|all| f64::from(all[part])).sum::<f64>() / means.len() as f64);
        let forever = f64::from(self.state.largest_reward / (1.0 - self.settings.discount)) / unit;
        if value.abs() > RUNAWAY * forever.max(TYPICAL_VALUE) {
            return Err(diverged(self.name()));
        }
        Ok(figures([
            ("qrsac/critic_loss", loss),
            ("qrsac/value", value * unit),
            ("qrsac/noise", libm::exp(log_noise)),
            ("qrsac/entropy_weight", self.state.entropy_weight * unit),
            ("qrsac/learning_rate", round.rate),
        ]))
    }

    /// Trains both critics and the actor on one batch, and returns its [`Shard::means`].
    fn update(&mut self, threads: &Threads, round: &Round, random: &Stream) -> Result<[f32; 3]> {
        let QrSacSettings { batch, discount, actor_rate, target_rate, max_gradient, .. } = self.settings;
        let unit = *self.state.unit.get_or_insert_with(|| {
            let typical = Some(self.replay.typical_reward()).filter(|&reward| reward > 1e-12).unwrap_or(1.0);
            (typical / TYPICAL_VALUE) as f32 / (1.0 - discount)
        });
        let firsts: Vec<_> = (0..batch).step_by(self.actor.network.processor.shard_rows(SHARD_ROWS)).collect();
        let shards = threads.map(&firsts, |&first| self.shard(first, round, unit, random.numbered(first as u64)));
        let means = [0, 1, 2].map(|part| shards.iter().map(|shard| shard.means[part]).sum::<f32>());

        let mut gradients = [const { Vec::new() }; 3];
        for shard in shards {
            gradients.iter_mut().zip(shard.gradients).for_each(|(all, gradient)| all.push(gradient));
        }
        let waits = self.actor.state.inherited && self.state.updates < HEAD_START;
        let warmed = (self.actor.state.updates as f64 / HEAD_START as f64).min(1.0);
        let warmth = if self.actor.state.inherited { warmed } else { 1.0 };
        let critics = self.critics.iter_mut().map(|critic| (&mut critic.network, Some(&mut critic.target)));
        let networks: Vec<_> = critics.chain((!waits).then_some((&mut self.actor.network, None))).collect();
        let mut finite = [true; 3];
        threads.for_each(
            networks.into_iter().zip(gradients).zip(&mut finite),
            |(((network, target), shards), finite)| {
                let rate = round.rate * if target.is_some() { 1.0 } else { actor_rate * warmth };
                *finite = network.descend(shards, rate, max_gradient);
                target.into_iter().for_each(|target| target.follow(&network.layers, target_rate));
            },
        );
        if finite.contains(&false) || !means.iter().all(|mean| mean.is_finite()) {
            return Err(diverged(self.name()));
        }
        self.state.updates += 1;
        if !waits {
            let change = libm::exp(ENTROPY_RATE * f64::from(round.log_noise - means[2]));
            self.state.entropy_weight = (self.state.entropy_weight * change).clamp(1e-6, 1.0);
            self.actor.state.updates += 1;
        }
        Ok(means)
    }

    /// Works on a batch's samples from `first` on.
    fn shard(&self, first: usize, round: &Round, unit: f32, mut random: Stream) -> Shard {
        let QrSacSettings { batch, n_steps, discount, .. } = self.settings;
        let indices = first..batch.min(first + self.actor.network.processor.shard_rows(SHARD_ROWS));
        let samples: Vec<_> =
            indices.map(|index| self.replay.sample([index, batch], n_steps, discount, &mut random)).collect();
        let later = scaled(&round.scaling, samples.iter().map(|sample| sample.later));
        let (actor, mut targets, log_noise) = self.look_ahead(&later, &samples, &mut random);
        let value = targets.to_vec().iter().sum::<f32>() / (batch * targets.columns) as f32;
        for (row, Sample { reward, discount, .. }) in samples.iter().enumerate() {
            targets.row_mut(row).iter_mut().for_each(|target| *target = reward / unit + discount * *target);
        }
        let observations = scaled(&round.scaling, samples.iter().map(|sample| sample.observation));
        let taken: Vec<_> = samples.iter().flat_map(|sample| sample.action).copied().collect();
        let inputs = critic::inputs(&observations, &taken);
        let [(first_loss, first), (second_loss, second)] = self.critics.each_ref().map(|critic| {
            let pass = critic.network.layers.pass(&inputs);
            let (loss, slope) = quantile::loss(pass.outputs(), &targets, 1.0 / batch as f32);
            (loss, pass.backward(slope))
        });
        Shard { gradients: [first, second, actor], means: [0.5 * (first_loss + second_loss), value, log_noise] }
    }

    /// Has the actor act where each sample led. Returns its gradient, the quantiles of what its actions are worth, and
    /// these rows' part of the batch's mean log noise.
    fn look_ahead(&self, later: &Grid, samples: &[Sample], random: &mut Stream) -> (Gradient, Grid, f32) {
        let (batch, entries) = (self.settings.batch as f32, self.actor.actions());
        let pass = self.actor.network.layers.pass(later);
        let outputs = tracked(pass.outputs());
        let (means, log_noise) = self.actor.split(outputs.clone());
        let draws = self.actor.draws(later.rows, random).autodiff();
        let actions = (means.clone() + log_noise.clone().exp() * draws).clamp(-1.0, 1.0);

        let (quantiles, mut slope) = critic::appraise(&self.critics, later, &values(actions.clone().inner()));
        // The critics know nothing of what follows an episode's own end.
        slope
            .chunks_mut(entries)
            .zip(samples)
            .filter(|(_, sample)| sample.discount == 0.0)
            .for_each(|(row, _)| row.fill(0.0));
        let (entropy, excess) = (log_noise.clone() * self.state.entropy_weight as f32, relu(means.abs() - 1.0));
        let gain = actions * matrix(slope, entries).autodiff() + entropy - excess.clone() * excess * MEAN_PULL;
        let log_noise = log_noise.inner().sum().into_scalar::<f32>() / (batch * entries as f32);
        (pass.backward(slope_of(gain.sum() / -batch, &outputs)), quantiles, log_noise)
    }
}
