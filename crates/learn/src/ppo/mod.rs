//! Proximal policy optimisation, with a separate actor and critic.

mod rollout;
mod settings;

use burn::tensor::Tensor;
use burn::tensor::activation::relu;
use hairpin_base::random::Stream;
use hairpin_base::tensors::Tensors;
use hairpin_base::{Result, ensure};
use hairpin_env::Outcome;
use hairpin_policy::{Policy, Scaling};
use rand::seq::SliceRandom;
use rollout::{LEAST_RETURN_SPREAD, Rollout};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use settings::PpoSettings;

use crate::actor::{Actor, ActorState, log_density};
use crate::layers::Gradient;
use crate::learner::{diverged, figures};
use crate::network::{Matrix, Network, matrix, values};
use crate::normaliser::Normaliser;
use crate::product::Grid;
use crate::{Arena, Experience, Figures, Learner, Origin, Plan};

/// Rows in a thread's share. Their activations fit in its cache.
const SHARD_ROWS: usize = 512;
/// A mean may lie this far out, so that a noisy action can still be full throttle. Beyond it, it is pulled back.
const MEAN_LIMIT: f32 = 1.5;
const MEAN_PULL: f32 = 0.01;
/// The critic's updates before an inherited actor's first.
const HEAD_START: u64 = 300;

/// A learner.
pub struct Ppo {
    settings: PpoSettings,
    actor: Actor,
    critic: Network,
    state: State,
    rollout: Rollout,
    /// Whether each environment's next step will only reset it.
    resetting: Vec<bool>,
}

/// What a checkpoint keeps besides the networks and the actor's state.
#[derive(Serialize, Deserialize)]
struct State {
    returns: Normaliser,
    env_steps: u64,
    updates: u64,
}

/// What one round of learning trains on.
struct Lesson<'a> {
    rollout: &'a Rollout,
    /// Centred, and scaled to unit spread, within each scenario.
    advantages: Vec<f32>,
    /// Returns, in the critic's units.
    targets: Vec<f32>,
    entropy: f32,
}

/// One shard's gradients, and its sums of the figures to log.
struct Shard {
    /// The actor's, and the critic's.
    gradients: (Gradient, Gradient),
    sums: [f64; 3],
}

impl Learner for Ppo {
    fn name(&self) -> &'static str {
        "ppo"
    }

    /// Collects one rollout, and learns from it.
    fn iterate(&mut self, arena: &mut dyn Arena, share: f64, random: &Stream) -> Result<Figures> {
        self.actor.notice(arena.observations());
        self.collect(arena, &random.named("actions"))?;
        self.learn(arena, share, random)
    }

    fn plan(&self) -> Plan {
        Plan { steps: self.settings.horizon, persistence: 0.0 }
    }

    fn digest(&mut self, experience: Experience, arena: &dyn Arena, share: f64, random: &Stream) -> Result<Figures> {
        let Experience { observations, actions, log_densities, outcomes, fresh } = experience;
        let (size, rows) = (self.actor.inputs(), self.shard_rows());
        self.actor.notice(&observations[..fresh.len() * size]);
        self.resetting.iter_mut().zip(fresh).for_each(|(resetting, is_fresh)| *resetting &= !is_fresh);
        self.rollout.clear();
        let (scalings, shards) = (self.scalings(), observations.chunks(rows * size).collect::<Vec<_>>());
        for part in arena.threads().map(&shards, |rows| self.appraise(rows, &scalings)) {
            self.rollout.inputs.extend(part.inputs);
            self.rollout.values.extend(part.values);
        }
        (self.rollout.actions, self.rollout.log_densities) = (actions, log_densities);
        outcomes.chunks(self.settings.envs).for_each(|step| self.record(step));
        self.learn(arena, share, random)
    }

    fn policy(&self) -> Result<Policy> {
        self.actor.policy()
    }

    fn counts(&self) -> [u64; 2] {
        [self.state.env_steps, self.state.updates]
    }

    fn save(&self, tensors: &mut Tensors) -> Value {
        self.actor.network.save("actor", tensors);
        self.critic.save("critic", tensors);
        json!([self.actor.state, self.state])
    }

    fn load(&mut self, state: Value, tensors: &mut Tensors) -> Result<()> {
        let (actor, state): (ActorState, State) = hairpin_base::settings::from_value(state)?;
        ensure!(state.returns.columns() == 1, "its scaling of returns is damaged");
        self.actor.load(actor, tensors)?;
        self.critic.load("critic", tensors, state.updates)?;
        self.state = state;
        Ok(())
    }
}

impl Ppo {
    /// A learner at the start of its run.
    pub fn new(origin: Origin, settings: &PpoSettings) -> Result<Self> {
        settings.check()?;
        settings.check_memory(origin.interface.observation_size())?;
        let actor = Actor::new(origin, settings.initial_noise)?;
        Ok(Self {
            settings: settings.clone(),
            critic: Network::new(origin.random_layers("critic", [actor.inputs(), 1], 0.1), origin.processor),
            actor,
            state: State { returns: Normaliser::new(1), env_steps: 0, updates: 0 },
            rollout: Rollout { envs: settings.envs, ..Rollout::default() },
            resetting: vec![false; settings.envs],
        })
    }

    fn collect(&mut self, arena: &mut dyn Arena, random: &Stream) -> Result<()> {
        let (scalings, size) = (self.scalings(), self.actor.inputs());
        self.rollout.clear();
        for step in 0..=self.settings.horizon {
            let shards: Vec<_> = arena.observations().chunks(self.shard_rows() * size).zip(0..).collect();
            let random = random.numbered(step as u64);
            let first_action = self.rollout.actions.len();
            for part in
                arena.threads().map(&shards, |&(rows, index)| self.decide(rows, &scalings, random.numbered(index)))
            {
                self.rollout.inputs.extend(part.inputs);
                self.rollout.values.extend(part.values);
                self.rollout.actions.extend(part.actions);
                self.rollout.log_densities.extend(part.log_densities);
            }
            if step < self.settings.horizon {
                let outcomes = arena.step(&self.rollout.actions[first_action..])?;
                self.record(outcomes);
            }
        }
        Ok(())
    }

    /// Of the observations, and of the returns.
    fn scalings(&self) -> [Scaling; 2] {
        [self.actor.scaling(), self.state.returns.scaling(LEAST_RETURN_SPREAD)]
    }

    fn shard_rows(&self) -> usize {
        self.critic.processor.shard_rows(SHARD_ROWS)
    }

    /// Adds the outcomes of a step to the rollout.
    fn record(&mut self, outcomes: &[Outcome]) {
        self.state.env_steps += outcomes.len() as u64;
        self.rollout.outcomes.extend(outcomes);
        for (resetting, outcome) in self.resetting.iter_mut().zip(outcomes) {
            self.rollout.real.push(!std::mem::replace(resetting, outcome.terminated || outcome.truncated));
        }
    }

    /// Scales some observations, and values them.
    fn appraise(&self, observations: &[f32], [inputs, returns]: &[Scaling; 2]) -> Rollout {
        let size = self.actor.inputs();
        let mut part = Rollout { inputs: Vec::with_capacity(observations.len()), ..Rollout::default() };
        observations.chunks(size).for_each(|row| part.inputs.extend(inputs.apply(row)));
        let inputs = Grid::from_rows(part.inputs.chunks(size), size);
        part.values = values(self.critic.forward(&inputs) / returns.scale[0] + returns.mean[0]);
        part
    }

    /// Likewise, and draws an action for each.
    fn decide(&self, observations: &[f32], scalings: &[Scaling; 2], mut random: Stream) -> Rollout {
        let (mut part, size) = (self.appraise(observations, scalings), self.actor.inputs());
        let inputs = Grid::from_rows(part.inputs.chunks(size), size);
        let (means, log_noise) = self.actor.split(self.actor.network.forward(&inputs));
        let draws = self.actor.draws(inputs.rows, &mut random);
        part.actions = values(means + log_noise.clone().exp() * draws.clone());
        part.log_densities = values(log_density(draws, log_noise));
        part
    }

    fn learn(&mut self, arena: &dyn Arena, share: f64, random: &Stream) -> Result<Figures> {
        let (threads, mut random) = (arena.threads(), random.named("order"));
        let (rollout, settings) = (&self.rollout, &self.settings);
        let rate = settings.learning_rate.at(share);
        let mut order: Vec<_> = (0..rollout.real.len()).filter(|&sample| rollout.real[sample]).collect();
        let advantages = rollout.advantages(settings.discount, settings.gae_lambda);
        let returns: Vec<_> =
            advantages.iter().zip(&rollout.values).map(|(advantage, value)| advantage + value).collect();
        self.state.returns.update(&order.iter().map(|&sample| returns[sample]).collect::<Vec<_>>());
        let Scaling { mean, scale } = self.state.returns.scaling(LEAST_RETURN_SPREAD);
        let lesson = Lesson {
            rollout,
            advantages: rollout.standardise(advantages, &arena.scenarios()),
            targets: returns.into_iter().map(|value| (value - mean[0]) * scale[0]).collect(),
            entropy: settings.entropy.at(share) as f32,
        };

        // Resets leave a few samples out, so the rest are shared evenly between the minibatches.
        let minibatch = order.len().div_ceil(rollout.real.len().div_ceil(settings.minibatch));
        let mut sums = [0.0; 3];
        for _ in 0..settings.epochs {
            order.shuffle(&mut random);
            for samples in order.chunks(minibatch) {
                let shards: Vec<_> = samples.chunks(self.shard_rows()).collect();
                let shards = threads.map(&shards, |shard| self.gradients(&lesson, shard, samples.len()));
                shards.iter().for_each(|shard| (0..3).for_each(|figure| sums[figure] += shard.sums[figure]));
                let (actor, critic): (Vec<_>, Vec<_>) = shards.into_iter().map(|shard| shard.gradients).unzip();
                let mut finite = [false; 2];
                let waits = self.actor.state.inherited && self.state.updates < HEAD_START;
                let networks = [(&mut self.actor.network, actor, waits), (&mut self.critic, critic, false)];
                threads.for_each(networks.into_iter().zip(&mut finite), |((network, gradients, waits), finite)| {
                    *finite = waits || network.descend(gradients, rate, settings.max_gradient);
                });
                if finite.contains(&false) {
                    return Err(diverged(self.name()));
                }
                self.state.updates += 1;
                self.actor.state.updates += u64::from(!waits);
            }
        }
        let [kl, noise, loss] = sums.map(|sum| sum / (order.len() * settings.epochs) as f64);
        Ok(figures([("ppo/kl", kl), ("ppo/noise", noise), ("ppo/value_loss", loss), ("ppo/learning_rate", rate)]))
    }

    /// The gradients of some of a minibatch's `total` samples.
    fn gradients(&self, lesson: &Lesson, samples: &[usize], total: usize) -> Shard {
        let pick = |all: &[f32], width: usize| {
            let mut rows = Vec::with_capacity(samples.len() * width);
            samples.iter().for_each(|&sample| (0..width).for_each(|column| rows.push(all[sample * width + column])));
            matrix(rows, width)
        };
        let sum = |tensor: Matrix| f64::from(tensor.inner().sum().into_scalar::<f32>());
        let mean = |losses: Matrix| -> Tensor<1> { losses.sum() / total as f32 };
        let (size, actions, clip) = (self.actor.inputs(), self.actor.actions(), self.settings.clip);
        let inputs =
            Grid::from_rows(samples.iter().map(|&sample| &lesson.rollout.inputs[sample * size..][..size]), size);
        let mut sums = [0.0; 3];

        let actor = self.actor.network.gradient(&inputs, |outputs| {
            let (means, log_noise) = self.actor.split(outputs);
            let noise = log_noise.clone().exp();
            let draws = (pick(&lesson.rollout.actions, actions).autodiff() - means.clone()) / noise.clone();
            let log_density = log_density(draws, log_noise.clone());
            let log_ratio = (log_density - pick(&lesson.rollout.log_densities, 1).autodiff()).clamp(-10.0, 2.0);
            let (ratio, advantages) = (log_ratio.clone().exp(), pick(&lesson.advantages, 1).autodiff());
            sums[0] = sum(ratio.clone().inner() - 1.0 - log_ratio.inner());
            sums[1] = sum(noise) / actions as f64;
            let gain = (ratio.clone() * advantages.clone()).min_pair(ratio.clamp(1.0 - clip, 1.0 + clip) * advantages);
            let excess = relu(means.abs() - MEAN_LIMIT);
            mean(excess.clone() * excess * MEAN_PULL - log_noise * lesson.entropy) - mean(gain)
        });
        let critic = self.critic.gradient(&inputs, |outputs| {
            let errors = outputs - pick(&lesson.targets, 1).autodiff();
            let squares = errors.clone() * errors;
            sums[2] = sum(squares.clone());
            mean(squares)
        });
        Shard { gradients: (actor, critic), sums }
    }
}
