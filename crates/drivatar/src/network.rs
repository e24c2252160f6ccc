//! The Bayesian network's hidden layer, which a population shares.
//!
//! Each weight is a Gaussian. Their means and spreads are found by Bayes by backprop (Blundell et al. 2015): draw the
//! weights, and descend the error plus their divergence from the prior. The prior is centred on a fixed random layer,
//! so with few laps the layer stays a fair set of features. The last layer is linear, so `head` has its posterior exactly.
//!
//! Speed and the pedals are the same in a mirror, and are read from the even inputs and the hidden units. The line
//! changes sign, and is read from the odd inputs and their products with the hidden units.

use burn::optim::{AdamConfig, AdamState, Optimizer};
use burn::tensor::{Device, Tensor, TensorData};
use hairpin_base::random::Stream;
use rand_distr::{Distribution, StandardNormal};

use crate::cells::{CHANNELS, LINE, dot, round};
use crate::head::prior_spreads;
use crate::setting::{EVEN, MISFIT, ODD, Setting};

pub const HIDDEN: usize = 16;
/// Rows of the hidden layer's weights: its biases, and then one for each even input.
pub const INPUTS: usize = 1 + EVEN;
/// The prior's spread about its centre, and that centre's own spread.
const PRIOR_SPREAD: f64 = 0.15;
const CENTRE_SPREAD: f64 = 0.45;
/// Neighbouring cells err together, so this many are worth one observation.
const CELLS_ALIKE: f64 = 8.0;
const STEPS: usize = 120;
const LEARNING_RATE: f64 = 0.04;
const MOST_ROWS: usize = 1600;

type Matrix = Tensor<2>;

/// A circuit, how a lap of it departs from the reference, and in which channels that is known.
pub type Example<'a> = (&'a Setting, Vec<f64>, [bool; CHANNELS]);

/// The mean and the spread of each weight, a hidden unit at a time.
#[derive(Clone, Debug)]
pub struct Network {
    pub mean: Vec<f64>,
    pub spread: Vec<f64>,
}

/// What the last layer reads in each cell: for the line, and for the other channels.
pub struct Basis([Vec<Vec<f64>>; 2]);

/// How many weights a channel's last layer has.
pub const fn width(channel: usize) -> usize {
    HIDDEN + if channel == LINE { ODD } else { INPUTS }
}

impl Basis {
    pub fn rows(&self, channel: usize) -> &[Vec<f64>] {
        &self.0[usize::from(channel != LINE)]
    }
}

impl Network {
    pub fn prior() -> Self {
        let mut random = Stream::new(0).named("hidden");
        let mut mean: Vec<_> = (0..HIDDEN * INPUTS).map(|_| CENTRE_SPREAD * random.normal()).collect();
        round(&mut mean);
        Self { mean, spread: vec![f64::from(PRIOR_SPREAD as f32); HIDDEN * INPUTS] }
    }

    /// The basis with the mean weights.
    pub fn basis(&self, setting: &Setting) -> Basis {
        basis(&self.mean, setting)
    }

    /// The basis with weights that are drawn.
    pub fn drawn_basis(&self, setting: &Setting, random: &mut Stream) -> Basis {
        basis(
            &self
                .mean
                .iter()
                .zip(&self.spread)
                .map(|(mean, spread)| mean + spread * random.normal())
                .collect::<Vec<_>>(),
            setting,
        )
    }

    /// The posterior, given some examples.
    pub fn learn(examples: &[Example]) -> Self {
        let (data, prior, mut random) = (Data::of(examples), Self::prior(), Stream::new(0).named("learning"));
        // Every weight is its prior's centre, plus its prior's spread times `mean + exp(log_spread) × noise`.
        let shapes = [[HIDDEN, INPUTS], [width(LINE), 1], [width(1), CHANNELS - 1]];
        let others: Vec<_> =
            (0..width(1)).flat_map(|row| (1..CHANNELS).map(move |channel| prior_spreads(channel)[row])).collect();
        let spreads = [matrix(&prior.spread, INPUTS), matrix(&prior_spreads(LINE), 1), matrix(&others, CHANNELS - 1)]
            .map(Matrix::autodiff);
        let start = |&shape: &[usize; 2]| {
            [0.0, -2.0].map(|value| (Matrix::full(shape, value, &Device::flex()), None::<AdamState<2>>))
        };
        let (mut parameters, adam) = (shapes.each_ref().map(start), AdamConfig::new().build());
        let centre = matrix(&prior.mean, INPUTS).autodiff();
        for step in 0..STEPS {
            let tracked = parameters
                .each_ref()
                .map(|pair| pair.each_ref().map(|(value, _)| value.clone().autodiff().require_grad()));
            let [hidden, line, others] = std::array::from_fn(|layer| {
                let ([mean, log_spread], [rows, columns]) = (tracked[layer].clone(), shapes[layer]);
                let noise: Vec<f64> = StandardNormal.sample_iter(&mut random).take(rows * columns).collect();
                (mean + log_spread.exp() * matrix(&noise, columns).autodiff()) * spreads[layer].clone()
            });
            let divergences = tracked.iter().cloned().map(|[mean, log_spread]| {
                ((mean.square() + (log_spread.clone() * 2.0).exp()) * 0.5 - log_spread).sum()
            });
            let gradients =
                divergences.fold(data.error(hidden + centre.clone(), line, others), |sum, part| sum + part).backward();
            let rate = LEARNING_RATE * (1.0 - step as f64 / STEPS as f64);
            for ((value, moments), tracked) in parameters.iter_mut().flatten().zip(tracked.iter().flatten()) {
                let slope = tracked.grad(&gradients).expect("the loss uses every weight");
                (*value, *moments) = adam.step(rate, value.clone(), slope, moments.take());
            }
        }
        let [[(mean, _), (log_spread, _)], ..] = parameters;
        let learnt = Self {
            mean: values(centre.inner() + mean * PRIOR_SPREAD),
            spread: values(log_spread.exp() * PRIOR_SPREAD),
        };
        if learnt.mean.iter().chain(&learnt.spread).all(|weight| weight.is_finite()) { learnt } else { prior }
    }
}

fn basis(weights: &[f64], setting: &Setting) -> Basis {
    let rows = setting.even.iter().zip(&setting.odd).map(|(even, odd)| {
        let mut row: Vec<_> = [1.0].iter().chain(even).copied().collect();
        let hidden: Vec<_> = weights.chunks(INPUTS).map(|unit| squashed(dot(unit, &row))).collect();
        let products = hidden.iter().zip(odd.iter().cycle()).map(|(unit, odd)| unit * odd);
        row.extend(&hidden);
        (odd.iter().copied().chain(products).collect(), row)
    });
    let (line, others) = rows.unzip();
    Basis([line, others])
}

/// A sigmoid that needs no transcendental.
fn squashed(value: f64) -> f64 {
    value / (1.0 + value * value).sqrt()
}

/// The examples' cells, a row each.
struct Data {
    even: Matrix,
    odd: Matrix,
    /// The odd input that each hidden unit multiplies.
    partners: Matrix,
    targets: Matrix,
    precisions: Matrix,
}

impl Data {
    fn of(examples: &[Example]) -> Self {
        let cells = examples.iter().flat_map(|example| (0..example.0.cells.count).map(move |cell| (example, cell)));
        let stride = cells.clone().count().div_ceil(MOST_ROWS).max(1);
        let [mut even, mut odd, mut partners, mut targets, mut precisions] = [const { Vec::new() }; 5];
        for ((setting, departure, has), cell) in cells.step_by(stride) {
            even.extend([1.0].iter().chain(&setting.even[cell]));
            odd.extend(setting.odd[cell]);
            partners.extend(setting.odd[cell].iter().cycle().take(HIDDEN));
            for channel in 0..CHANNELS {
                let (index, unit) = (channel * setting.cells.count + cell, setting.unit(channel));
                let spread = 0.5 * MISFIT[channel] * setting.shape[index] / unit;
                targets.push(departure[index] / unit);
                precisions.push(f64::from(has[channel]) * (stride as f64 / CELLS_ALIKE).min(1.0) / (spread * spread));
            }
        }
        let lists = [(even, INPUTS), (odd, ODD), (partners, HIDDEN), (targets, CHANNELS), (precisions, CHANNELS)];
        let [even, odd, partners, targets, precisions] =
            lists.map(|(values, columns)| matrix(&values, columns).autodiff());
        Self { even, odd, partners, targets, precisions }
    }

    /// Minus the log of the data's likelihood under some weights, less a constant.
    fn error(&self, hidden: Matrix, line: Matrix, others: Matrix) -> Tensor<1> {
        let sums = self.even.clone().matmul(hidden.transpose());
        let hidden = sums.clone() / (sums.square() + 1.0).sqrt();
        let line = Tensor::cat(vec![self.odd.clone(), hidden.clone() * self.partners.clone()], 1).matmul(line);
        let others = Tensor::cat(vec![self.even.clone(), hidden], 1).matmul(others);
        ((Tensor::cat(vec![line, others], 1) - self.targets.clone()).square() * self.precisions.clone()).sum() * 0.5
    }
}

fn matrix(values: &[f64], columns: usize) -> Matrix {
    let shape = [values.len() / columns, columns];
    Tensor::from_data(TensorData::new(values.iter().map(|&value| value as f32).collect(), shape), &Device::flex())
}

fn values(matrix: Matrix) -> Vec<f64> {
    matrix.try_into_vec_as::<f32>().expect("a CPU tensor of floats can be read").into_iter().map(f64::from).collect()
}
