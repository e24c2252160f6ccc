//! A critic, which gives quantiles of the return from an observation and an action, and its slow copy.

use hairpin_base::Result;
use hairpin_base::tensors::Tensors;
use hairpin_policy::Layer;

use crate::Processor;
use crate::layers::Layers;
use crate::network::{Network, values};
use crate::product::Grid;

/// Actions are magnified by this on their way in, since small changes of steering matter at speed.
const ACTION_GAIN: f32 = 6.0;

pub struct Critic {
    pub network: Network,
    /// It trails the network. The actor and both critics learn from it.
    pub target: Layers,
}

impl Critic {
    /// One that thinks everything worth about `value`.
    pub fn new(mut layers: Vec<Layer>, value: f32, processor: &Processor) -> Self {
        layers.last_mut().into_iter().for_each(|last| last.bias.fill(value));
        let network = Network::new(layers, processor);
        Self { target: network.layers.clone(), network }
    }

    pub fn save(&self, name: &str, tensors: &mut Tensors) {
        self.network.save(name, tensors);
        for (index, parameter) in self.target.parameters().into_iter().enumerate() {
            tensors.put(format!("{name}.{index}.target"), &parameter.dims(), values(parameter));
        }
    }

    pub fn load(&mut self, name: &str, tensors: &mut Tensors, updates: u64) -> Result<()> {
        self.network.load(name, tensors, updates)?;
        let processor = &self.network.processor;
        let targets = self.target.parameters().into_iter().enumerate().map(|(index, old)| {
            Ok(processor.matrix(tensors.take(&format!("{name}.{index}.target"), &old.dims())?, old.dims()[1]))
        });
        self.target = Layers::new(&targets.collect::<Result<Vec<_>>>()?, processor);
        Ok(())
    }
}

/// A critic's inputs: each row of scaled observations, and then its action.
pub fn inputs(observations: &Grid, actions: &[f32]) -> Grid {
    let entries = actions.len() / observations.rows;
    let mut inputs = Grid::zeros(observations.rows, observations.columns + entries);
    for (row, action) in actions.chunks(entries).enumerate() {
        let (seen, done) = inputs.row_mut(row).split_at_mut(observations.columns);
        seen.copy_from_slice(observations.row(row));
        done.iter_mut().zip(action).for_each(|(to, from)| *to = ACTION_GAIN * from);
    }
    inputs
}

/// The quantiles of some actions' values, each by the target that thinks less of it, and the slope of their mean at
/// each action.
pub fn appraise(critics: &[Critic; 2], observations: &Grid, actions: &[f32]) -> (Grid, Vec<f32>) {
    let inputs = inputs(observations, actions);
    let passes = critics.each_ref().map(|critic| critic.target.pass(&inputs));
    let mut quantiles = Grid::zeros(inputs.rows, passes[0].outputs().columns);
    let mut slopes = [quantiles.clone(), quantiles.clone()];
    for row in 0..inputs.rows {
        let both = passes.each_ref().map(|pass| pass.outputs().row(row));
        let lower = usize::from(both[1].iter().sum::<f32>() < both[0].iter().sum());
        quantiles.row_mut(row).copy_from_slice(both[lower]);
        slopes[lower].row_mut(row).fill(ACTION_GAIN / quantiles.columns as f32);
    }
    let mut total = vec![0.0; actions.len()];
    for (pass, slope) in passes.iter().zip(slopes) {
        let slope = pass.input_slope(slope, actions.len() / inputs.rows);
        total.iter_mut().zip(slope).for_each(|(total, part)| *total += part);
    }
    (quantiles, total)
}
