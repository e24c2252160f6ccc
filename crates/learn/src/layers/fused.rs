//! Layers on the CPU, through the fused products of [`Grid`].

use crate::product::Grid;

#[derive(Clone)]
pub struct Layers {
    /// Each layer's weights, with a row for each input, and then its row of biases. A ReLU follows all but the last.
    parameters: Vec<Grid>,
    /// The weights of each layer but the first, with a row for each output.
    transposed: Vec<Grid>,
}

pub struct Pass<'a> {
    layers: &'a Layers,
    inputs: &'a Grid,
    outputs: Vec<Grid>,
}

impl Layers {
    pub fn new(parameters: Vec<Grid>) -> Self {
        Self { transposed: parameters.iter().step_by(2).skip(1).map(Grid::transposed).collect(), parameters }
    }

    pub fn parameters(&self) -> &[Grid] {
        &self.parameters
    }

    pub fn pass<'a>(&'a self, inputs: &'a Grid) -> Pass<'a> {
        let mut pass = Pass { layers: self, inputs, outputs: Vec::new() };
        for (index, [weights, bias]) in self.parameters.as_chunks().0.iter().enumerate() {
            let inputs = pass.inputs_to(index);
            let is_last = index == self.transposed.len();
            pass.outputs.push(if is_last { inputs.head(weights, bias) } else { inputs.layer(weights, bias) });
        }
        pass
    }

    pub fn follow(&mut self, leader: &Self, share: f32) {
        let ours = self.parameters.iter_mut().chain(&mut self.transposed);
        let theirs = leader.parameters.iter().chain(&leader.transposed);
        ours.zip(theirs).for_each(|(ours, theirs)| ours.blend(1.0 - share, theirs, share));
    }
}

impl Pass<'_> {
    pub fn outputs(&self) -> &Grid {
        self.inputs_to(self.outputs.len())
    }

    pub fn backward(&self, mut slope: Grid) -> Vec<Grid> {
        let mut gradient = Vec::new();
        for index in (0..self.outputs.len()).rev() {
            let inputs = self.inputs_to(index);
            gradient.extend([slope.column_sums(), inputs.transposed_times(&slope)]);
            if index > 0 {
                slope = slope.gated(&self.layers.transposed[index - 1], inputs);
            }
        }
        gradient.reverse();
        gradient
    }

    pub fn input_slope(&self, slope: Grid, count: usize) -> Vec<f32> {
        let layers = self.layers.transposed.iter().zip(&self.outputs).rev();
        let slope = layers.fold(slope, |slope, (weights, inputs)| slope.gated(weights, inputs));
        let first = &self.layers.parameters[0];
        let rows = Grid::from_rows((first.rows - count..first.rows).map(|row| first.row(row)), first.columns);
        slope.dots(&rows, &Grid::zeros(1, count)).to_vec()
    }

    fn inputs_to(&self, layer: usize) -> &Grid {
        if layer > 0 { &self.outputs[layer - 1] } else { self.inputs }
    }
}
