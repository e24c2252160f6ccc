//! The network that drives, which both algorithms train.
//!
//! It gives the mean of each action and the log of its spread, both from the observation: steering wants far less
//! noise at 70 m/s than in a hairpin. The environment clips what is drawn, and the saved policy drives on the means.

use hairpin_base::random::Stream;
use hairpin_base::tensors::Tensors;
use hairpin_base::{Context, Result, ensure, invalid};
use hairpin_env::Interface;
use hairpin_policy::{Layer, Parts, Policy, Scaling};
use rand_distr::{Distribution, StandardNormal};
use serde::{Deserialize, Serialize};

use crate::network::{Matrix, Network, matrix, random_layers};
use crate::normaliser::Normaliser;
use crate::product::Grid;
use crate::{NetSettings, Processor};

/// The least and the most log spread of an action.
const LOG_NOISE: [f32; 2] = [-5.0, 0.0];
/// Features are scaled to about 1 already. One that never varied in training must not be magnified without bound.
const LEAST_INPUT_SPREAD: f64 = 0.05;

/// What a learner starts from.
#[derive(Clone, Copy)]
pub struct Origin<'a> {
    /// What it will observe and do.
    pub interface: &'a Interface,
    /// The shape of its networks.
    pub net: &'a NetSettings,
    /// A policy of that shape to take over, whose features are all among the interface's.
    pub policy: Option<&'a Policy>,
    /// Fixes the weights that are random.
    pub seed: u64,
    /// Where its networks are to be.
    pub processor: &'a Processor,
}

pub struct Actor {
    pub network: Network,
    pub state: ActorState,
}

/// What a checkpoint keeps of it besides the network.
#[derive(Clone, Serialize, Deserialize)]
pub struct ActorState {
    interface: Interface,
    net: NetSettings,
    inputs: Normaliser,
    /// Whether it took over from a policy. Its critic then has to catch up before it may change.
    pub inherited: bool,
    /// Its gradient steps.
    pub updates: u64,
}

impl Origin<'_> {
    /// The layers of a network that knows nothing. `name` tells it from the learner's others.
    pub(crate) fn random_layers(&self, name: &str, [inputs, outputs]: [usize; 2], last_gain: f32) -> Vec<Layer> {
        let widths = [&[inputs], &self.net.hidden[..], &[outputs]].concat();
        random_layers(&widths, last_gain, &mut Stream::new(self.seed).named("weights").named(name))
    }
}

impl Actor {
    /// `noise` is each action's spread at first, unless a policy brings its own.
    pub fn new(origin: Origin, noise: f32) -> Result<Self> {
        origin.net.check()?;
        let (interface, net) = (origin.interface.clone(), origin.net.clone());
        let (size, actions) = (interface.observation_size(), interface.actions.len());
        let inherited = origin.policy.map(|policy| widened(Parts::of(policy), &interface)).transpose();
        let (mut layers, own_noise, inputs) = match inherited.within("`start_from`")? {
            Some(Parts { layers, noise, scaling, .. }) => (layers, noise, Normaliser::settled(&scaling)),
            None => (origin.random_layers("actor", [size, actions], 0.01), None, Normaliser::new(size)),
        };
        if let Some(last) = layers.last_mut() {
            let steady = || Layer { weight: vec![0.0; last.weight.len()], bias: vec![libm::logf(noise); actions] };
            let Layer { weight, bias } = own_noise.unwrap_or_else(steady);
            last.weight.extend(weight);
            last.bias.extend(bias);
        }
        let state = ActorState { interface, net, inputs, inherited: origin.policy.is_some(), updates: 0 };
        Ok(Self { network: Network::new(layers, origin.processor), state })
    }

    /// How many numbers it observes.
    pub fn inputs(&self) -> usize {
        self.state.interface.observation_size()
    }

    pub fn actions(&self) -> usize {
        self.state.interface.actions.len()
    }

    /// Lets some observations shift its input scaling, unless that came with a policy.
    pub fn notice(&mut self, observations: &[f32]) {
        if !self.state.inherited {
            self.state.inputs.update(observations);
        }
    }

    pub fn scaling(&self) -> Scaling {
        self.state.inputs.scaling(LEAST_INPUT_SPREAD)
    }

    /// The network's outputs as means and log spreads.
    pub fn split(&self, outputs: Matrix) -> (Matrix, Matrix) {
        let log_noise = outputs.clone().narrow(1, self.actions(), self.actions());
        (outputs.narrow(1, 0, self.actions()), log_noise.clamp(LOG_NOISE[0], LOG_NOISE[1]))
    }

    /// A standard normal number for each action of some rows.
    pub fn draws(&self, rows: usize, random: &mut Stream) -> Matrix {
        matrix(StandardNormal.sample_iter(random).take(rows * self.actions()).collect(), self.actions())
    }

    /// The driver as it stands.
    pub fn policy(&self) -> Result<Policy> {
        let mut layers = self.network.export();
        let noise = layers.last_mut().map(|last| Layer {
            weight: last.weight.split_off(last.weight.len() / 2),
            bias: last.bias.split_off(last.bias.len() / 2),
        });
        Parts { interface: self.state.interface.clone(), scaling: self.scaling(), layers, noise }.assemble()
    }

    /// Goes back to a checkpoint.
    pub fn load(&mut self, state: ActorState, tensors: &mut Tensors) -> Result<()> {
        state.interface.check_matches(&self.state.interface)?;
        let (stored, wanted) = (&state.net.hidden, &self.state.net.hidden);
        ensure!(stored == wanted, "its `net.hidden` is {stored:?}, which cannot change to {wanted:?}");
        ensure!(state.inputs.columns() == self.inputs(), "its input scaling does not fit its layout");
        self.network.load("actor", tensors, state.updates)?;
        self.state = state;
        Ok(())
    }
}

/// Rows of observations, as a network takes them.
pub fn scaled<'a>(scaling: &Scaling, observations: impl ExactSizeIterator<Item = &'a [f32]>) -> Grid {
    let mut grid = Grid::zeros(observations.len(), scaling.mean.len());
    for (row, observation) in observations.enumerate() {
        grid.row_mut(row).iter_mut().zip(scaling.apply(observation)).for_each(|(to, from)| *to = from);
    }
    grid
}

/// The log density of each row's action, less the constant, from how many spreads its entries lie from their means.
pub fn log_density(draws: Matrix, log_noise: Matrix) -> Matrix {
    -(draws.clone() * draws * 0.5 + log_noise).sum_dim(1)
}

/// The same driver for an interface with more features, which it ignores until it learns better.
fn widened(old: &Parts, interface: &Interface) -> Result<Parts> {
    let mut same_features = interface.clone();
    same_features.observation.clone_from(&old.interface.observation);
    old.interface.check_matches(&same_features)?;
    let (layout, size) = (interface.observation_layout(), interface.observation_size());
    let mut places = Vec::new();
    for part in &old.interface.observation {
        let index = interface.observation.iter().position(|other| other == part);
        let index =
            index.ok_or_else(|| invalid!("the policy observes `{}`, which `observation` lacks", part.feature))?;
        places.extend(layout[index].1.clone());
    }
    let spread = |old: &[f32], elsewhere: f32| {
        let mut new = vec![elsewhere; size];
        places.iter().zip(old).for_each(|(&place, &value)| new[place] = value);
        new
    };
    let scaling = Scaling { mean: spread(&old.scaling.mean, 0.0), scale: spread(&old.scaling.scale, 1.0) };
    let mut layers = old.layers.clone();
    layers[0].weight = layers[0].weight.chunks(places.len()).flat_map(|row| spread(row, 0.0)).collect();
    Ok(Parts { interface: interface.clone(), scaling, layers, noise: old.noise.clone() })
}
