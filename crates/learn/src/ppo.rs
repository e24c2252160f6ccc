//! Proximal policy optimisation, with a separate actor and critic.
//!
//! The actor gives the mean of each action and the log of its spread, both from the observation: steering wants
//! far less noise at 70 m/s than in a hairpin. The saved policy is the means alone.

use burn::tensor::Tensor;
use burn::tensor::activation::relu;
use hairpin_base::random::Stream;
use hairpin_base::tensors::Tensors;
use hairpin_base::threads::Threads;
use hairpin_base::{Error, Result, ensure};
use hairpin_env::Interface;
use hairpin_policy::{Parts, Policy, Scaling};
use rand::seq::SliceRandom;
use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};

use crate::network::{Matrix, Network, SHARD_ROWS, matrix, values};
use crate::normaliser::Normaliser;
use crate::product::Grid;
use crate::rollout::Rollout;
use crate::{Arena, NetSettings, PpoSettings};

/// The least and the most log spread of an action.
const LOG_NOISE: [f32; 2] = [-5.0, 0.0];
/// A mean may lie this far out, so that a noisy action can still be full throttle. Beyond it, it is pulled back.
const MEAN_LIMIT: f32 = 1.5;
const MEAN_PULL: f32 = 0.01;
/// Features are scaled to about 1 already. One that never varied in training must not be magnified without bound.
const LEAST_INPUT_SPREAD: f64 = 0.05;
const LEAST_RETURN_SPREAD: f64 = 1e-6;

/// A learner.
pub struct Ppo {
    settings: PpoSettings,
    actor: Network,
    critic: Network,
    pub(crate) state: State,
    rollout: Rollout,
    /// Whether each environment's next step will only reset it.
    resetting: Vec<bool>,
}

/// What a checkpoint keeps besides the networks.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct State {
    interface: Interface,
    net: NetSettings,
    inputs: Normaliser,
    returns: Normaliser,
    pub env_steps: u64,
    pub updates: u64,
}

/// What one round of learning trains on.
struct Lesson<'a> {
    rollout: &'a Rollout,
    /// Centred, and scaled to unit spread.
    advantages: Vec<f32>,
    /// Returns, in the critic's units.
    targets: Vec<f32>,
    entropy: f32,
}

/// One shard's gradients, and its sums of the figures to log.
struct Shard {
    /// The actor's, and the critic's.
    gradients: (Vec<Grid>, Vec<Grid>),
    sums: [f64; 3],
}

impl Ppo {
    /// A learner that knows nothing.
    pub fn new(interface: &Interface, net: &NetSettings, settings: &PpoSettings, seed: u64) -> Result<Self> {
        net.check()?;
        settings.check()?;
        let (inputs, actions) = (interface.observation_size(), interface.actions.len());
        settings.check_memory(inputs)?;
        let widths = |outputs| [&[inputs], &net.hidden[..], &[outputs]].concat();
        let mut random = Stream::new(seed).named("weights");
        let (inputs, returns) = (Normaliser::new(inputs), Normaliser::new(1));
        Ok(Self {
            settings: settings.clone(),
            actor: Network::new(&widths(2 * actions), 0.01, &mut random),
            critic: Network::new(&widths(1), 0.1, &mut random),
            state: State { interface: interface.clone(), net: net.clone(), inputs, returns, env_steps: 0, updates: 0 },
            rollout: Rollout { envs: settings.envs, ..Rollout::default() },
            resetting: vec![false; settings.envs],
        })
    }

    /// The driver that it has learnt so far.
    pub fn policy(&self) -> Result<Policy> {
        let (interface, scaling) = (self.state.interface.clone(), self.state.inputs.scaling(LEAST_INPUT_SPREAD));
        Parts { layers: self.actor.layers(interface.actions.len()), interface, scaling }.assemble()
    }

    /// Collects one rollout and learns from it, `share` of the way through a run. Returns figures for the log.
    pub fn iterate(&mut self, arena: &mut dyn Arena, share: f64, random: &Stream) -> Result<Vec<(String, f64)>> {
        self.state.inputs.update(arena.observations());
        self.collect(arena, &random.named("actions"))?;
        let mut figures = self.learn(arena.threads(), share, &mut random.named("order"))?;
        self.state.env_steps += self.rollout.outcomes.len() as u64;
        figures.extend(arena.take_figures());
        Ok(figures)
    }

    fn collect(&mut self, arena: &mut dyn Arena, random: &Stream) -> Result<()> {
        let scalings = [self.state.inputs.scaling(LEAST_INPUT_SPREAD), self.state.returns.scaling(LEAST_RETURN_SPREAD)];
        let size = self.state.interface.observation_size();
        self.rollout.clear();
        for step in 0..=self.settings.horizon {
            let shards: Vec<_> = arena.observations().chunks(SHARD_ROWS * size).zip(0..).collect();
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
                self.rollout.outcomes.extend(outcomes);
                for (resetting, outcome) in self.resetting.iter_mut().zip(outcomes) {
                    self.rollout.real.push(!std::mem::replace(resetting, outcome.terminated || outcome.truncated));
                }
            }
        }
        Ok(())
    }

    /// Values some observations, and draws an action for each.
    fn decide(&self, observations: &[f32], [inputs, returns]: &[Scaling; 2], mut random: Stream) -> Rollout {
        let (size, actions) = (inputs.mean.len(), self.state.interface.actions.len());
        let mut part = Rollout { inputs: Vec::with_capacity(observations.len()), ..Rollout::default() };
        observations.chunks(size).for_each(|row| part.inputs.extend(inputs.apply(row)));
        let inputs = Grid::from_rows(part.inputs.chunks(size), size);
        part.values = values(self.critic.forward(&inputs) / returns.scale[0] + returns.mean[0]);
        let (means, log_noise) = self.split(self.actor.forward(&inputs));
        for (means, log_noise) in values(means).chunks(actions).zip(values(log_noise).chunks(actions)) {
            let mut log_density = 0.0;
            for (mean, log_noise) in means.iter().zip(log_noise) {
                let draw: f32 = StandardNormal.sample(&mut random);
                part.actions.push(mean + libm::expf(*log_noise) * draw);
                log_density -= 0.5 * draw * draw + log_noise;
            }
            part.log_densities.push(log_density);
        }
        part
    }

    /// The actor's outputs as means and log spreads.
    fn split(&self, outputs: Matrix) -> (Matrix, Matrix) {
        let actions = self.state.interface.actions.len();
        let log_noise = outputs.clone().narrow(1, actions, actions) + libm::logf(self.settings.initial_noise);
        (outputs.narrow(1, 0, actions), log_noise.clamp(LOG_NOISE[0], LOG_NOISE[1]))
    }

    fn learn(&mut self, threads: &Threads, share: f64, random: &mut Stream) -> Result<Vec<(String, f64)>> {
        let (rollout, settings) = (&self.rollout, &self.settings);
        let scheduled = |[first, last]: [f64; 2]| first + (last - first) * share;
        let rate = scheduled(settings.learning_rate);
        let mut order: Vec<_> = (0..rollout.real.len()).filter(|&sample| rollout.real[sample]).collect();
        let advantages = rollout.advantages(settings.discount, settings.gae_lambda);
        let returns: Vec<_> =
            advantages.iter().zip(&rollout.values).map(|(advantage, value)| advantage + value).collect();
        let standardise = |all: Vec<f32>, normaliser: &mut Normaliser| {
            normaliser.update(&order.iter().map(|&sample| all[sample]).collect::<Vec<_>>());
            let Scaling { mean, scale } = normaliser.scaling(LEAST_RETURN_SPREAD);
            all.into_iter().map(|value| (value - mean[0]) * scale[0]).collect()
        };
        let lesson = Lesson {
            rollout,
            advantages: standardise(advantages, &mut Normaliser::new(1)),
            targets: standardise(returns, &mut self.state.returns),
            entropy: scheduled(settings.entropy) as f32,
        };

        // Resets leave a few samples out, so the rest are shared evenly between the minibatches.
        let minibatch = order.len().div_ceil(rollout.real.len().div_ceil(settings.minibatch));
        let mut sums = [0.0; 3];
        for _ in 0..settings.epochs {
            order.shuffle(random);
            for samples in order.chunks(minibatch) {
                let shards: Vec<_> = samples.chunks(SHARD_ROWS).collect();
                let shards = threads.map(&shards, |shard| self.gradients(&lesson, shard, samples.len()));
                shards.iter().for_each(|shard| (0..3).for_each(|figure| sums[figure] += shard.sums[figure]));
                let (actor, critic): (Vec<_>, Vec<_>) = shards.into_iter().map(|shard| shard.gradients).unzip();
                let mut finite = [false; 2];
                let networks = [(&mut self.actor, actor), (&mut self.critic, critic)].into_iter().zip(&mut finite);
                threads.for_each(networks, |((network, gradients), finite)| {
                    *finite = network.descend(gradients, rate, settings.max_gradient);
                });
                if finite.contains(&false) {
                    return Err(Error::failed("training diverged; lower `ppo.learning_rate` and resume"));
                }
                self.state.updates += 1;
            }
        }
        let means = sums.map(|sum| sum / (order.len() * settings.epochs) as f64);
        let figures =
            ["ppo/kl", "ppo/noise", "ppo/value_loss"].into_iter().zip(means).chain([("ppo/learning_rate", rate)]);
        Ok(figures.map(|(name, value)| (name.to_owned(), value)).collect())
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
        let (interface, clip) = (&self.state.interface, self.settings.clip);
        let size = interface.observation_size();
        let inputs =
            Grid::from_rows(samples.iter().map(|&sample| &lesson.rollout.inputs[sample * size..][..size]), size);
        let mut sums = [0.0; 3];

        let actor = self.actor.gradient(&inputs, |outputs| {
            let (means, log_noise) = self.split(outputs);
            let noise = log_noise.clone().exp();
            let draws =
                (pick(&lesson.rollout.actions, interface.actions.len()).autodiff() - means.clone()) / noise.clone();
            let log_density = -(draws.clone() * draws * 0.5 + log_noise.clone()).sum_dim(1);
            let log_ratio = (log_density - pick(&lesson.rollout.log_densities, 1).autodiff()).clamp(-10.0, 2.0);
            let (ratio, advantages) = (log_ratio.clone().exp(), pick(&lesson.advantages, 1).autodiff());
            sums[0] = sum(ratio.clone().inner() - 1.0 - log_ratio.inner());
            sums[1] = sum(noise) / interface.actions.len() as f64;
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

    pub(crate) fn tensors(&self) -> Tensors {
        let mut tensors = Tensors::default();
        self.actor.save("actor", &mut tensors);
        self.critic.save("critic", &mut tensors);
        tensors
    }

    /// Goes back to a checkpoint.
    pub(crate) fn load(&mut self, state: State, mut tensors: Tensors) -> Result<()> {
        state.interface.check_matches(&self.state.interface)?;
        let (stored, wanted) = (&state.net.hidden, &self.state.net.hidden);
        ensure!(stored == wanted, "its `net.hidden` is {stored:?}, which cannot change to {wanted:?}");
        let columns = [state.inputs.columns(), state.returns.columns()];
        ensure!(columns == [self.state.inputs.columns(), 1], "its normalisers do not fit its layout");
        self.actor.load("actor", &mut tensors, state.updates)?;
        self.critic.load("critic", &mut tensors, state.updates)?;
        self.state = state;
        Ok(())
    }
}
