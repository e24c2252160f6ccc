//! A multi-layer perceptron with ReLUs, and its Adam optimiser.
//!
//! burn holds the weights, differentiates the loss and steps the optimiser. The layers in between go through the fused
//! products of [`Grid`], which a test holds to burn's own. Each thread takes the gradient of its own share of a batch.

use burn::optim::{Adam, AdamConfig, AdamState, AdaptiveMomentumState, Optimizer};
use burn::tensor::{Device, Tensor, TensorData};
use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_base::tensors::Tensors;
use hairpin_policy::Layer;
use rand_distr::{Distribution, StandardNormal};

use crate::product::Grid;

/// Rows in a thread's share. Their activations fit in its cache.
pub const SHARD_ROWS: usize = 512;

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
    /// The same numbers, ready to multiply.
    fused: Vec<Fused>,
    moments: Vec<Option<AdamState<2>>>,
    adam: Adam,
}

struct Fused {
    weights: Grid,
    transposed: Grid,
    bias: Grid,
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
        Self {
            moments: vec![None; parameters.len()],
            fused: fuse(&parameters),
            parameters,
            adam: AdamConfig::new().build(),
        }
    }

    pub fn forward(&self, inputs: &Grid) -> Matrix {
        from_grid(&self.activations(inputs)[self.fused.len() - 1])
    }

    /// The gradient, for each parameter, of the `loss` that is made from the outputs.
    pub fn gradient(&self, inputs: &Grid, loss: impl FnOnce(Matrix) -> Tensor<1>) -> Vec<Grid> {
        let activations = self.activations(inputs);
        let outputs = from_grid(&activations[self.fused.len() - 1]).autodiff().require_grad();
        let slope = outputs.grad_remove(&mut loss(outputs.clone()).backward()).expect("the loss uses the outputs");
        let (mut slope, mut gradient) = (to_grid(slope), Vec::new());
        for (index, layer) in self.fused.iter().enumerate().rev() {
            let inputs = if index > 0 { &activations[index - 1] } else { inputs };
            gradient.extend([slope.column_sums(), inputs.transposed_times(&slope)]);
            if index > 0 {
                slope = slope.gated(&layer.transposed, inputs);
            }
        }
        gradient.reverse();
        gradient
    }

    /// Each layer's outputs.
    fn activations(&self, inputs: &Grid) -> Vec<Grid> {
        let mut all: Vec<Grid> = Vec::new();
        for (index, layer) in self.fused.iter().enumerate() {
            let inputs = all.last().unwrap_or(inputs);
            all.push(match index + 1 < self.fused.len() {
                true => inputs.layer(&layer.weights, &layer.bias),
                false => inputs.head(&layer.transposed, &layer.bias),
            });
        }
        all
    }

    /// Takes a step against the sum of the shards' gradients. Returns false, and takes none, if it is not finite.
    pub fn descend(&mut self, shards: Vec<Vec<Grid>>, rate: f64, longest: f32) -> bool {
        let sum = shards.into_iter().reduce(|mut sum, shard| {
            sum.iter_mut().zip(&shard).for_each(|(sum, part)| sum.add(part));
            sum
        });
        let gradient: Vec<_> = sum.iter().flatten().map(from_grid).collect();
        let squares = gradient.iter().map(|part| (part.clone() * part.clone()).sum().into_scalar::<f32>());
        let length = squares.sum::<f32>().sqrt();
        if !length.is_finite() {
            return false;
        }
        let shrink = (longest / length).min(1.0);
        for ((parameter, moments), part) in self.parameters.iter_mut().zip(&mut self.moments).zip(gradient) {
            (*parameter, *moments) = self.adam.step(rate, parameter.clone(), part * shrink, moments.take());
        }
        self.fused = fuse(&self.parameters);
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
        self.fused = fuse(&self.parameters);
        Ok(())
    }
}

fn fuse(parameters: &[Matrix]) -> Vec<Fused> {
    let layer = |pair: &[Matrix]| {
        let [weights, bias] = [pair[0].clone(), pair[1].clone()].map(to_grid);
        Fused { transposed: weights.transposed(), weights, bias }
    };
    parameters.chunks(2).map(layer).collect()
}

fn to_grid(matrix: Matrix) -> Grid {
    let columns = matrix.dims()[1];
    Grid::from_rows(values(matrix).chunks(columns), columns)
}

fn from_grid(grid: &Grid) -> Matrix {
    matrix(grid.to_vec(), grid.columns)
}

#[cfg(test)]
mod tests {
    use burn::tensor::activation::relu;

    use super::*;

    #[test]
    fn fused_layers_give_burns_own_outputs_and_gradients() {
        let loss = |outputs: Matrix| (outputs.clone() * outputs).sum();
        let assert_close = |ours: Matrix, burns: Matrix| {
            let largest = |matrix: Matrix| matrix.abs().max().into_scalar::<f32>();
            assert!(largest(ours - burns.clone()) < 1e-4 * largest(burns));
        };
        for (rows, widths) in
            [(1, &[3, 40, 1][..]), (131, &[75, 128, 17, 4]), (64, &[16, 32, 16]), (150, &[9, 128, 192, 64, 2])]
        {
            let mut random = Stream::new(0);
            let mut network = Network::new(widths, 1.0, &mut random);
            let inputs = matrix((0..rows * widths[0]).map(|_| random.normal() as f32).collect(), widths[0]);
            let grid = to_grid(inputs.clone());
            // One step makes the biases other than zero.
            assert!(network.descend(vec![network.gradient(&grid, loss)], 0.01, 1.0));

            let tracked: Vec<_> = network.parameters.iter().map(|all| all.clone().autodiff().require_grad()).collect();
            let outputs = tracked.chunks(2).enumerate().fold(inputs.autodiff(), |inputs, (index, layer)| {
                (if index > 0 { relu(inputs) } else { inputs }).matmul(layer[0].clone()) + layer[1].clone()
            });
            assert_close(network.forward(&grid), outputs.clone().inner());
            let gradients = loss(outputs).backward();
            for (ours, parameter) in network.gradient(&grid, loss).iter().zip(&tracked) {
                assert_close(from_grid(ours), parameter.grad(&gradients).unwrap());
            }
        }
    }
}
