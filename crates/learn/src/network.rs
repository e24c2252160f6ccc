//! A multi-layer perceptron with ReLUs, and its Adam optimiser.
//!
//! Weights are plain tensors, so that each thread can take the gradient of its own share of a batch. On a CPU that
//! is faster than sharing out each matrix product.

use burn::optim::{Adam, AdamConfig, AdamState, AdaptiveMomentumState, Optimizer};
use burn::tensor::activation::relu;
use burn::tensor::{Device, Tensor, TensorData};
use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_base::tensors::Tensors;
use hairpin_policy::Layer;
use rand_distr::{Distribution, StandardNormal};

/// Rows in a thread's share. Their activations fit in its cache.
pub const SHARD_ROWS: usize = 256;

pub type Matrix = Tensor<2>;

/// A matrix from rows of `columns` values.
pub fn matrix(values: Vec<f32>, columns: usize) -> Matrix {
    let shape = [values.len() / columns, columns];
    Tensor::from_data(TensorData::new(values, shape), &Device::flex())
}

/// A matrix's values, row by row.
pub fn values(matrix: Matrix) -> Vec<f32> {
    matrix.try_into_vec_as().expect("a CPU tensor of floats can be read")
}

pub struct Network {
    /// Each layer's weights, with a row for each input, and then its row of biases.
    parameters: Vec<Matrix>,
    moments: Vec<Option<AdamState<2>>>,
    adam: Adam,
}

impl Network {
    /// He's initialisation, with the last layer scaled by `last_gain`.
    pub fn new(widths: &[usize], last_gain: f32, random: &mut Stream) -> Self {
        let layers = widths.windows(2).enumerate().flat_map(|(index, pair)| {
            let gain = if index + 2 == widths.len() { last_gain } else { 1.0 };
            let deviation = gain * (2.0 / pair[0] as f32).sqrt();
            let draws = StandardNormal.sample_iter(&mut *random).map(|draw: f32| draw * deviation);
            [matrix(draws.take(pair[0] * pair[1]).collect(), pair[1]), matrix(vec![0.0; pair[1]], pair[1])]
        });
        let parameters: Vec<_> = layers.collect();
        Self { moments: vec![None; parameters.len()], parameters, adam: AdamConfig::new().build() }
    }

    pub fn forward(&self, inputs: Matrix) -> Matrix {
        forward(&self.parameters, inputs)
    }

    /// The gradient, for each parameter, of the `loss` that is made from the outputs.
    pub fn gradient(&self, inputs: Matrix, loss: impl FnOnce(Matrix) -> Tensor<1>) -> Vec<Matrix> {
        let tracked: Vec<_> = self.parameters.iter().map(|tensor| tensor.clone().autodiff().require_grad()).collect();
        let mut gradients = loss(forward(&tracked, inputs.autodiff())).backward();
        tracked.iter().map(|tensor| tensor.grad_remove(&mut gradients).expect("the loss uses every layer")).collect()
    }

    /// Takes a step against the sum of the shards' gradients. Returns false, and takes none, if it is not finite.
    pub fn descend(&mut self, shards: impl Iterator<Item = Vec<Matrix>>, rate: f64, longest: f32) -> bool {
        let add = |sum: Vec<Matrix>, shard: Vec<Matrix>| sum.into_iter().zip(shard).map(|(a, b)| a + b).collect();
        let gradient = shards.reduce(add).unwrap_or_default();
        let squares = gradient.iter().map(|part| (part.clone() * part.clone()).sum().into_scalar::<f32>());
        let length = squares.sum::<f32>().sqrt();
        if !length.is_finite() {
            return false;
        }
        let shrink = (longest / length).min(1.0);
        for ((parameter, moments), part) in self.parameters.iter_mut().zip(&mut self.moments).zip(gradient) {
            (*parameter, *moments) = self.adam.step(rate, parameter.clone(), part * shrink, moments.take());
        }
        true
    }

    /// The layers, with the last cut down to its first `outputs`.
    pub fn layers(&self, outputs: usize) -> Vec<Layer> {
        let layer =
            |pair: &[Matrix]| Layer { weight: values(pair[0].clone().transpose()), bias: values(pair[1].clone()) };
        let mut layers: Vec<_> = self.parameters.chunks(2).map(layer).collect();
        if let Some(last) = layers.last_mut() {
            last.weight.truncate(outputs * last.inputs());
            last.bias.truncate(outputs);
        }
        layers
    }

    pub fn save(&self, name: &str, tensors: &mut Tensors) {
        for (index, (parameter, moments)) in self.parameters.iter().zip(&self.moments).enumerate() {
            let momentum = moments.as_ref().map(|state| &state.momentum);
            let pair =
                momentum.map_or([0, 1].map(|_| parameter.zeros_like()), |m| [m.moment_1.clone(), m.moment_2.clone()]);
            for (part, tensor) in
                ["value", "mean", "square"].into_iter().zip([parameter.clone()].into_iter().chain(pair))
            {
                tensors.put(format!("{name}.{index}.{part}"), &tensor.dims(), values(tensor));
            }
        }
    }

    /// Takes the weights and the optimiser's state after so many `updates`.
    pub fn load(&mut self, name: &str, tensors: &mut Tensors, updates: u64) -> Result<()> {
        for (index, (parameter, moments)) in self.parameters.iter_mut().zip(&mut self.moments).enumerate() {
            let shape = parameter.dims();
            let mut take =
                |part| tensors.take(&format!("{name}.{index}.{part}"), &shape).map(|all| matrix(all, shape[1]));
            *parameter = take("value")?;
            let (moment_1, moment_2) = (take("mean")?, take("square")?);
            let momentum = AdaptiveMomentumState { time: updates as usize, moment_1, moment_2, max_moment_2: None };
            *moments = Some(AdamState { momentum });
        }
        Ok(())
    }
}

fn forward(parameters: &[Matrix], inputs: Matrix) -> Matrix {
    parameters.chunks(2).enumerate().fold(inputs, |inputs, (index, layer)| {
        let inputs = if index > 0 { relu(inputs) } else { inputs };
        inputs.matmul(layer[0].clone()) + layer[1].clone()
    })
}
