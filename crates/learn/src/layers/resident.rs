//! Layers on one of burn's devices. Only a batch's inputs and outputs, and the slope at those, cross to it and back.

use burn::tensor::activation::relu;

use crate::Processor;
use crate::network::{Matrix, to_grid, values};
use crate::product::Grid;

#[derive(Clone)]
pub struct Layers {
    pub processor: Processor,
    /// As in the fused layers.
    pub parameters: Vec<Matrix>,
}

pub struct Pass<'a> {
    layers: &'a Layers,
    /// What goes into each layer.
    inputs: Vec<Matrix>,
    pub outputs: Grid,
}

impl Layers {
    pub fn pass(&self, inputs: &Grid) -> Pass<'_> {
        let (mut inputs, mut flowing) = (Vec::new(), self.upload(inputs));
        for [weights, bias] in self.parameters.as_chunks().0 {
            flowing = if inputs.is_empty() { flowing } else { relu(flowing) };
            inputs.push(flowing.clone());
            flowing = flowing.matmul(weights.clone()) + bias.clone();
        }
        Pass { layers: self, inputs, outputs: to_grid(flowing) }
    }

    pub fn follow(&mut self, leader: &Self, share: f32) {
        for (ours, theirs) in self.parameters.iter_mut().zip(&leader.parameters) {
            *ours = ours.clone() * (1.0 - share) + theirs.clone() * share;
        }
    }

    fn upload(&self, grid: &Grid) -> Matrix {
        self.processor.matrix(grid.to_vec(), grid.columns)
    }
}

impl Pass<'_> {
    pub fn backward(&self, slope: &Grid) -> Vec<Matrix> {
        let layers = self.inputs.iter().zip(self.slopes(slope));
        layers
            .flat_map(|(inputs, slope)| [inputs.clone().transpose().matmul(slope.clone()), slope.sum_dim(0)])
            .collect()
    }

    pub fn input_slope(&self, slope: &Grid, count: usize) -> Vec<f32> {
        let first = self.layers.parameters[0].clone();
        let skipped = first.dims()[0] - count;
        values(self.slopes(slope).swap_remove(0).matmul(first.narrow(0, skipped, count).transpose()))
    }

    /// The slope at each layer's outputs, before its ReLU.
    fn slopes(&self, last: &Grid) -> Vec<Matrix> {
        let mut slopes = vec![self.layers.upload(last)];
        for (inputs, weights) in self.inputs.iter().zip(self.layers.parameters.iter().step_by(2)).skip(1).rev() {
            let slope = slopes[0].clone().matmul(weights.clone().transpose());
            slopes.insert(0, slope.mask_fill(inputs.clone().lower_equal_elem(0.0), 0.0));
        }
        slopes
    }
}
