//! A multi-layer perceptron that learns: its gradients, and its Adam optimiser.
//!
//! burn holds the weights, differentiates the loss and steps the optimiser. On the CPU the layers in between go through the
//! fused products of [`Grid`], which a test holds to burn's own. Each thread takes the gradient of its own share of a batch.

use burn::optim::{Adam, AdamConfig, AdamState, AdaptiveMomentumState, Optimizer};
use burn::tensor::Tensor;
use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_base::tensors::Tensors;
use hairpin_policy::Layer;
use rand_distr::{Distribution, StandardNormal};

use crate::Processor;
use crate::layers::{Gradient, Layers};
use crate::product::Grid;

pub type Matrix = Tensor<2>;

/// A matrix on the CPU, from rows of `columns` values.
pub fn matrix(values: Vec<f32>, columns: usize) -> Matrix {
    Processor::default().matrix(values, columns)
}

/// A matrix's values, row by row.
pub fn values(matrix: Matrix) -> Vec<f32> {
    matrix.try_into_vec_as().expect("a tensor of floats can be read")
}

/// He's initialisation, with the last layer scaled by `last_gain`.
pub fn random_layers(widths: &[usize], last_gain: f32, random: &mut Stream) -> Vec<Layer> {
    let layers = widths.windows(2).enumerate().map(|(index, pair)| {
        let gain = if index + 2 == widths.len() { last_gain } else { 1.0 };
        let deviation = gain * (2.0 / pair[0] as f32).sqrt();
        let draws = StandardNormal.sample_iter(&mut *random).map(|draw: f32| draw * deviation);
        Layer { weight: draws.take(pair[0] * pair[1]).collect(), bias: vec![0.0; pair[1]] }
    });
    layers.collect()
}

pub struct Network {
    /// In the order of [`Layers`].
    parameters: Vec<Matrix>,
    moments: Vec<Option<AdamState<2>>>,
    adam: Adam,
    pub processor: Processor,
    /// The same numbers, ready to multiply.
    pub layers: Layers,
}

impl Network {
    pub fn new(layers: Vec<Layer>, processor: &Processor) -> Self {
        let parameters = layers.into_iter().flat_map(|layer| {
            let (inputs, outputs) = (layer.inputs(), layer.bias.len());
            [values(matrix(layer.weight, inputs).transpose()), layer.bias].map(|all| processor.matrix(all, outputs))
        });
        let parameters: Vec<_> = parameters.collect();
        let (moments, adam) = (vec![None; parameters.len()], AdamConfig::new().build());
        Self { layers: Layers::new(&parameters, processor), parameters, moments, adam, processor: processor.clone() }
    }

    pub fn forward(&self, inputs: &Grid) -> Matrix {
        from_grid(self.layers.pass(inputs).outputs())
    }

    /// The gradient of the `loss` that is made from the outputs.
    pub fn gradient(&self, inputs: &Grid, loss: impl FnOnce(Matrix) -> Tensor<1>) -> Gradient {
        let pass = self.layers.pass(inputs);
        let outputs = tracked(pass.outputs());
        pass.backward(slope_of(loss(outputs.clone()), &outputs))
    }

    /// Takes a step against the sum of the shards' gradients. Returns false, and takes none, if it is not finite.
    pub fn descend(&mut self, shards: Vec<Gradient>, rate: f64, longest: f32) -> bool {
        let sum = shards.into_iter().reduce(Gradient::plus).unwrap_or_default();
        let length = sum.length();
        if !length.is_finite() {
            return false;
        }
        // burn works in place on a tensor that has one owner.
        let (parameters, slopes) = (std::mem::take(&mut self.parameters), sum.scaled((longest / length).min(1.0)));
        for ((parameter, moments), slope) in parameters.into_iter().zip(&mut self.moments).zip(slopes) {
            let (stepped, kept) = self.adam.step(rate, parameter, slope, moments.take());
            self.parameters.push(stepped);
            *moments = kept;
        }
        self.layers = Layers::new(&self.parameters, &self.processor);
        true
    }

    /// The layers, as a policy holds them.
    pub fn export(&self) -> Vec<Layer> {
        let layer =
            |pair: &[Matrix]| Layer { weight: values(pair[0].clone().transpose()), bias: values(pair[1].clone()) };
        self.parameters.chunks(2).map(layer).collect()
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
            let mut take = |part| {
                tensors.take(&format!("{name}.{index}.{part}"), &shape).map(|all| self.processor.matrix(all, shape[1]))
            };
            *parameter = take("value")?;
            let (moment_1, moment_2) = (take("mean")?, take("square")?);
            let momentum = AdaptiveMomentumState { time: updates as usize, moment_1, moment_2, max_moment_2: None };
            *moments = Some(AdamState { momentum });
        }
        self.layers = Layers::new(&self.parameters, &self.processor);
        Ok(())
    }
}

/// A network's outputs, for burn to differentiate a loss by.
pub fn tracked(outputs: &Grid) -> Matrix {
    from_grid(outputs).autodiff().require_grad()
}

/// The slope of a loss at the [`tracked`] outputs that it was made from.
pub fn slope_of(loss: Tensor<1>, outputs: &Matrix) -> Grid {
    to_grid(outputs.grad_remove(&mut loss.backward()).expect("the loss uses the outputs"))
}

pub fn to_grid(matrix: Matrix) -> Grid {
    let columns = matrix.dims()[1];
    Grid::from_rows(values(matrix).chunks(columns), columns)
}

pub fn from_grid(grid: &Grid) -> Matrix {
    matrix(grid.to_vec(), grid.columns)
}

#[cfg(test)]
mod tests {
    use burn::tensor::activation::relu;

    use super::*;

    #[test]
    fn fused_layers_give_burns_own_outputs_and_gradients() {
        check_against_autodiff(&Processor::default());
    }

    #[test]
    fn so_do_layers_that_stay_on_a_device() {
        check_against_autodiff(&Processor(Some(burn::tensor::Device::flex())));
    }

    #[cfg(feature = "wgpu")]
    #[test]
    fn so_do_layers_on_wgpu() {
        check_against_autodiff(&Processor::named("wgpu").unwrap());
    }

    /// The oracle is always on the CPU.
    fn check_against_autodiff(processor: &Processor) {
        let on_cpu = |all: Matrix| from_grid(&to_grid(all));
        let loss = |outputs: Matrix| (outputs.clone() * outputs).sum();
        let assert_close = |ours: Matrix, burns: Matrix| {
            let largest = |matrix: Matrix| matrix.abs().max().into_scalar::<f32>();
            assert!(largest(ours - burns.clone()) < 1e-4 * largest(burns));
        };
        for (rows, widths) in
            [(1, &[3, 40, 1][..]), (131, &[75, 128, 17, 4]), (64, &[16, 32, 16]), (150, &[9, 128, 192, 64, 2])]
        {
            let mut random = Stream::new(0);
            let mut network = Network::new(random_layers(widths, 1.0, &mut random), processor);
            let inputs = matrix((0..rows * widths[0]).map(|_| random.normal() as f32).collect(), widths[0]);
            let grid = to_grid(inputs.clone());
            // One step makes the biases other than zero.
            assert!(network.descend(vec![network.gradient(&grid, loss)], 0.01, 1.0));

            let tracked: Vec<_> =
                network.parameters.iter().map(|all| on_cpu(all.clone()).autodiff().require_grad()).collect();
            let inputs = inputs.autodiff().require_grad();
            let outputs = tracked.chunks(2).enumerate().fold(inputs.clone(), |inputs, (index, layer)| {
                (if index > 0 { relu(inputs) } else { inputs }).matmul(layer[0].clone()) + layer[1].clone()
            });
            assert_close(network.forward(&grid), outputs.clone().inner());
            let gradients = loss(outputs).backward();
            for (ours, parameter) in network.gradient(&grid, loss).scaled(1.0).zip(&tracked) {
                assert_close(on_cpu(ours), parameter.grad(&gradients).unwrap());
            }
            let slope = network.layers.pass(&grid).input_slope(to_grid(network.forward(&grid) * 2.0), 2);
            assert_close(matrix(slope, 2), inputs.grad(&gradients).unwrap().narrow(1, widths[0] - 2, 2));
        }
    }
}
