//! A network that maps observations to actions.

use std::fmt;
use std::sync::Arc;

use hairpin_base::simd::{self, Level};
use hairpin_base::{Result, ensure};
use hairpin_env::Interface;
use hairpin_env::driver::Actor;
use ndarray::{Array2, ArrayView2, Axis};

use crate::dense::{Dense, Layer};

/// Scaled inputs are held within this of zero, so that a sight never seen in training cannot swamp the network.
pub const INPUT_LIMIT: f32 = 6.0;
/// Rows taken through the whole network at a time, so that they stay in the cache.
const CHUNK: usize = 64;

/// What is done to an observation before the first layer.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaling {
    /// Taken from each number.
    pub mean: Vec<f32>,
    /// Then multiplied in.
    pub scale: Vec<f32>,
}

/// What a policy is made from.
#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    /// What it observes and does.
    pub interface: Interface,
    /// Its input scaling.
    pub scaling: Scaling,
    /// Its layers, with a ReLU after each but the last, whose outputs are held between -1 and 1.
    pub layers: Vec<Layer>,
    /// Beside the last layer, the log of the spread that each action had in training. Only further training uses it.
    pub noise: Option<Layer>,
}

/// A trained driver. It carries the layout of the observations that it was trained on. Clones share their weights.
#[derive(Clone)]
pub struct Policy(Arc<Network>);

struct Network {
    parts: Parts,
    dense: Vec<Dense>,
    level: Level,
}

impl Scaling {
    /// Scales one observation.
    pub fn apply<'a>(&'a self, observation: impl IntoIterator<Item = &'a f32>) -> impl Iterator<Item = f32> {
        let inputs = observation.into_iter().zip(self.mean.iter().zip(&self.scale));
        inputs.map(|(value, (mean, scale))| ((value - mean) * scale).clamp(-INPUT_LIMIT, INPUT_LIMIT))
    }
}

impl Parts {
    /// Checks that the parts fit together, and makes the policy.
    pub fn assemble(self) -> Result<Policy> {
        let (mut width, actions) = (self.interface.observation_size(), self.interface.actions.len());
        let scaled = [self.scaling.mean.len(), self.scaling.scale.len()];
        ensure!(width > 0 && scaled == [width; 2], "the layout has {width} numbers, but the scaling has {scaled:?}");
        ensure!((1..=600).contains(&self.interface.step_ticks), "`step_ticks` must be from 1 to 600");
        for (index, layer) in self.layers.iter().enumerate() {
            let fits = !layer.bias.is_empty() && layer.weight.len() == width * layer.bias.len();
            ensure!(fits, "layer {index} does not take the {width} numbers that it is given");
            width = layer.bias.len();
        }
        ensure!(!self.layers.is_empty() && width == actions, "the last layer must give {actions} actions");
        let shape = |layer: &Layer| [layer.weight.len(), layer.bias.len()];
        let noise_fits = self.noise.iter().all(|noise| Some(shape(noise)) == self.layers.last().map(shape));
        ensure!(noise_fits, "`noise` must have the shape of the last layer");
        let dense = self.layers.iter().map(Dense::new).collect();
        Ok(Policy(Arc::new(Network { parts: self, dense, level: simd::chosen_level()?.1 })))
    }

    /// The parts of a policy.
    pub fn of(policy: &Policy) -> &Self {
        &policy.0.parts
    }
}

impl Policy {
    /// What it observes and does, and how often.
    pub fn interface(&self) -> &Interface {
        &self.0.parts.interface
    }

    /// A row of actions for each row of observations. A row's result never depends on the batch or the processor.
    pub fn act(&self, observations: ArrayView2<f32>) -> Result<Array2<f32>> {
        let Network { parts, dense, level } = &*self.0;
        let (size, given) = (parts.interface.observation_size(), observations.ncols());
        let features = || parts.interface.observation_layout().iter().map(|part| part.0).collect::<Vec<_>>().join(", ");
        ensure!(given == size, "the policy's observation layout has {size} numbers ({}), not {given}", features());
        ensure!(observations.iter().all(|value| value.is_finite()), "an observation holds NaN or infinity");

        let mut actions = Array2::zeros((observations.nrows(), parts.interface.actions.len()));
        let chunks = observations.axis_chunks_iter(Axis(0), CHUNK).zip(actions.axis_chunks_iter_mut(Axis(0), CHUNK));
        for (observations, mut actions) in chunks {
            let (mut rows, mut stride) = (Vec::with_capacity(observations.len()), size);
            observations.rows().into_iter().for_each(|row| rows.extend(parts.scaling.apply(row)));
            for (index, layer) in dense.iter().enumerate() {
                let floor = if index + 1 < dense.len() { 0.0 } else { -1.0 };
                (rows, stride) = (layer.apply(*level, &rows, stride, floor), layer.stride());
            }
            actions.indexed_iter_mut().for_each(|((row, entry), action)| *action = rows[row * stride + entry].min(1.0));
        }
        Ok(actions)
    }
}

impl Actor for Policy {
    fn interface(&self) -> Option<&Interface> {
        Some(self.interface())
    }

    fn has_memory(&self) -> bool {
        false
    }

    fn act(&self, observations: ArrayView2<f32>, _: &[bool]) -> Result<Array2<f32>> {
        self.act(observations)
    }
}

impl fmt::Debug for Policy {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Policy({}", self.interface().observation_size())?;
        self.0.parts.layers.iter().try_for_each(|layer| write!(out, " → {}", layer.bias.len()))?;
        write!(out, ")")
    }
}
