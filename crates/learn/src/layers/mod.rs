//! A multi-layer perceptron's weights, ready to multiply, and the ways forward and back through them.

mod fused;
mod resident;

use crate::Processor;
use crate::network::{Matrix, from_grid, matrix, to_grid};
use crate::product::Grid;

/// It is added to every gradient. Without it a dead unit's moments would decay into subnormal numbers, which are slow.
const TRACE: f32 = 1e-15;

#[derive(Clone)]
pub enum Layers {
    Fused(fused::Layers),
    Resident(resident::Layers),
}

/// Some rows on their way through the layers.
pub enum Pass<'a> {
    Fused(fused::Pass<'a>),
    Resident(resident::Pass<'a>),
}

/// A slope for each parameter, in whichever list suits the layers that it came from.
#[derive(Default)]
pub struct Gradient {
    fused: Vec<Grid>,
    resident: Vec<Matrix>,
}

impl Layers {
    /// From `parameters` on a processor: each layer's weights, with a row for each input, and then its row of biases.
    pub fn new(parameters: &[Matrix], processor: &Processor) -> Self {
        match processor.0 {
            None => Self::Fused(fused::Layers::new(parameters.iter().cloned().map(to_grid).collect())),
            Some(_) => Self::Resident(resident::Layers { processor: processor.clone(), parameters: parameters.into() }),
        }
    }

    pub fn parameters(&self) -> Vec<Matrix> {
        match self {
            Self::Fused(layers) => layers.parameters().iter().map(from_grid).collect(),
            Self::Resident(layers) => layers.parameters.clone(),
        }
    }

    pub fn pass<'a>(&'a self, inputs: &'a Grid) -> Pass<'a> {
        match self {
            Self::Fused(layers) => Pass::Fused(layers.pass(inputs)),
            Self::Resident(layers) => Pass::Resident(layers.pass(inputs)),
        }
    }

    /// Moves a `share` of the way to other weights.
    pub fn follow(&mut self, leader: &Self, share: f32) {
        match (self, leader) {
            (Self::Fused(ours), Self::Fused(theirs)) => ours.follow(theirs, share),
            (Self::Resident(ours), Self::Resident(theirs)) => ours.follow(theirs, share),
            _ => unreachable!("a learner has one processor"),
        }
    }
}

impl Pass<'_> {
    /// The last layer's.
    pub fn outputs(&self) -> &Grid {
        match self {
            Self::Fused(pass) => pass.outputs(),
            Self::Resident(pass) => &pass.outputs,
        }
    }

    /// The gradient of a loss, from its `slope` at the outputs.
    pub fn backward(&self, slope: Grid) -> Gradient {
        match self {
            Self::Fused(pass) => Gradient { fused: pass.backward(slope), ..Gradient::default() },
            Self::Resident(pass) => Gradient { resident: pass.backward(&slope), ..Gradient::default() },
        }
    }

    /// Likewise the slope at the last `count` inputs, row by row.
    pub fn input_slope(&self, slope: Grid, count: usize) -> Vec<f32> {
        match self {
            Self::Fused(pass) => pass.input_slope(slope, count),
            Self::Resident(pass) => pass.input_slope(&slope, count),
        }
    }
}

impl Gradient {
    pub fn plus(mut self, other: Self) -> Self {
        self.fused.iter_mut().zip(&other.fused).for_each(|(sum, part)| sum.blend(1.0, part, 1.0));
        self.resident = self.resident.into_iter().zip(other.resident).map(|(sum, part)| sum + part).collect();
        self
    }

    pub fn length(&self) -> f32 {
        let resident =
            self.resident.iter().map(|part| (part.clone() * part.clone()).sum()).reduce(|sum, part| sum + part);
        (self.fused.iter().map(Grid::sum_of_squares).sum::<f32>() + resident.map_or(0.0, |sum| sum.into_scalar()))
            .sqrt()
    }

    /// Each parameter's slope times a `factor`, for the optimiser.
    pub fn scaled(self, factor: f32) -> impl Iterator<Item = Matrix> {
        let fused = self.fused.into_iter().map(move |part| {
            let mut slopes = Vec::with_capacity(part.rows * part.columns);
            (0..part.rows).for_each(|row| slopes.extend(part.row(row).iter().map(|slope| slope * factor + TRACE)));
            matrix(slopes, part.columns)
        });
        fused.chain(self.resident.into_iter().map(move |part| part * factor + TRACE))
    }
}
