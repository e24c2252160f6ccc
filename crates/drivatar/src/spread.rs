//! How a lap's errors vary together.
//!
//! An error is a sum of a few *factors*, each a whole lap's worth of values that come and go together, as with fuel
//! or a tow; and of *local* noise, which in each channel is partly fresh in every cell and partly carried on from the last.
//!
//! ```text
//! Σ = F Fᵀ + S K S,    K(i, j) = (1 − fresh) ρ^|i − j| + fresh δ(i, j)
//! ```
//!
//! A Kalman filter whitens `K` in one pass, and Woodbury's identity deals with `F`.

use std::f64::consts::PI;

use hairpin_base::random::Stream;
use nalgebra::{DMatrix, DVector};

use crate::cells::{CHANNELS, Cells, add, dot, square};

/// Each channel's `ρ`, and its `fresh` share.
const MEMORY: [f64; CHANNELS] = [0.95, 0.9, 0.7, 0.5];
const FRESH: [f64; CHANNELS] = [0.2, 0.4, 0.4, 0.4];
/// What the factors leave unexplained has Student's tails, with this many degrees of freedom.
const TAILS: f64 = 8.0;
/// Seconds over which a drawn lap's local noise is smooth.
const SMOOTHNESS: f64 = 1.2;

#[derive(Clone, Debug, Default)]
pub struct Spread {
    /// `S`: the local noise's deviation at each of a lap's values.
    pub local: Vec<f64>,
    pub factors: Vec<Vec<f64>>,
}

impl Spread {
    /// The log of the density of an `error`, in the channels that it `has`.
    ///
    /// A channel's local noise may be larger than was expected, as from another logger or on a hard circuit. It is then
    /// taken at the size that it has, for otherwise the vaguest Drivatar would be the likeliest to have driven the lap.
    pub fn log_density(&self, cells: Cells, error: &[f64], has: [bool; CHANNELS]) -> f64 {
        let whitener = Whitener::new(cells, &self.local, has);
        let (mut error, mut factors) = (DVector::from_vec(whitener.apply(error)), whitener.columns(&self.factors));
        let (mut fit, mut volume) = (explain(&error, &factors), whitener.log_volume());
        let sizes: Vec<_> =
            fit.left.as_slice().chunks(cells.count).map(|left| (dot(left, left) / cells.count as f64).sqrt()).collect();
        for (channel, &size) in sizes.iter().enumerate().filter(|(_, size)| **size > 1.0) {
            error.rows_mut(channel * cells.count, cells.count).unscale_mut(size);
            factors.rows_mut(channel * cells.count, cells.count).unscale_mut(size);
            volume += cells.count as f64 * libm::log(size);
        }
        if sizes.iter().any(|&size| size > 1.0) {
            fit = explain(&error, &factors);
        }
        let constant = libm::lgamma(0.5 * (TAILS + 1.0)) - libm::lgamma(0.5 * TAILS) - 0.5 * libm::log(TAILS * PI);
        let local: f64 =
            fit.left.iter().map(|error| constant - 0.5 * (TAILS + 1.0) * libm::log1p(error * error / TAILS)).sum();
        (local - fit.cost - volume).max(f64::MIN)
    }

    /// An error that is smooth enough to drive, on a lap of so many seconds.
    pub fn draw(&self, cells: Cells, lap_time: f64, random: &mut Stream) -> Vec<f64> {
        let radius = ((SMOOTHNESS * cells.count as f64 / lap_time) as usize).clamp(1, cells.count / 8);
        let mut error = Vec::new();
        for local in self.local.chunks(cells.count) {
            let white: Vec<_> = (0..cells.count).map(|_| random.normal()).collect();
            let smooth = cells.series().blurred(&white, radius);
            let size = crate::cells::mean(smooth.iter().map(|&value| square(value))).sqrt();
            error
                .extend(smooth.iter().zip(cells.series().blurred(local, 1)).map(|(value, local)| value * local / size));
        }
        self.factors.iter().for_each(|factor| add(&mut error, factor, random.normal()));
        error
    }
}

/// What is left of a white error when the factors have explained what they can, and minus the log density of that.
struct Explanation {
    left: DVector<f64>,
    cost: f64,
}

fn explain(error: &DVector<f64>, factors: &DMatrix<f64>) -> Explanation {
    let inner = factors.transpose() * factors + DMatrix::identity(factors.ncols(), factors.ncols());
    let Some(inner) = inner.cholesky() else { return Explanation { left: error.clone(), cost: 0.0 } };
    let amounts = inner.solve(&factors.tr_mul(error));
    let volume: f64 = inner.l_dirty().diagonal().iter().map(|&pivot| libm::log(pivot)).sum();
    Explanation { left: error - factors * &amounts, cost: 0.5 * amounts.norm_squared() + volume }
}

/// Turns local noise into independent values of unit spread.
pub struct Whitener<'a> {
    cells: Cells,
    local: &'a [f64],
    /// Each channel that is kept, with its filter's gain and the deviation of its surprise in each cell.
    filters: Vec<(usize, Vec<[f64; 2]>)>,
}

impl<'a> Whitener<'a> {
    pub fn new(cells: Cells, local: &'a [f64], has: [bool; CHANNELS]) -> Self {
        let filter = |channel: usize| {
            let (kept, fresh) = (square(MEMORY[channel]), FRESH[channel]);
            let mut doubt = 1.0 - fresh;
            let step = |_| {
                let (gain, deviation) = (doubt / (doubt + fresh), (doubt + fresh).sqrt());
                doubt = kept * doubt * (1.0 - gain) + (1.0 - kept) * (1.0 - fresh);
                [gain, deviation]
            };
            (channel, (0..cells.count).map(step).collect())
        };
        Self { cells, local, filters: (0..CHANNELS).filter(|&channel| has[channel]).map(filter).collect() }
    }

    pub fn apply(&self, error: &[f64]) -> Vec<f64> {
        let mut white = Vec::with_capacity(error.len());
        for (channel, filter) in &self.filters {
            let (errors, local, mut expected) =
                (self.cells.channel(error, *channel), self.cells.channel(self.local, *channel), 0.0);
            for ((error, local), [gain, deviation]) in errors.iter().zip(local).zip(filter) {
                let surprise = error / local - expected;
                expected = MEMORY[*channel] * (expected + gain * surprise);
                white.push(surprise / deviation);
            }
        }
        white
    }

    /// Several errors, a column each.
    pub fn columns(&self, errors: &[Vec<f64>]) -> DMatrix<f64> {
        let values = errors.iter().flat_map(|error| self.apply(error)).collect();
        DMatrix::from_vec(self.filters.len() * self.cells.count, errors.len(), values)
    }

    /// Half of the log of the local noise's determinant.
    fn log_volume(&self) -> f64 {
        let channel = |(channel, filter): &(usize, Vec<[f64; 2]>)| {
            let sizes = self.cells.channel(self.local, *channel).iter().zip(filter);
            sizes.map(|(local, [_, deviation])| libm::log(local * deviation)).sum::<f64>()
        };
        self.filters.iter().map(channel).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whitening_gives_the_distance_and_determinant_of_the_full_covariance() {
        let (cells, mut random) = (Cells { count: 30, closed: true, length: 1.0 }, Stream::new(0));
        let local: Vec<_> = (0..120).map(|_| random.uniform(0.5, 2.0)).collect();
        let error: Vec<_> = (0..120).map(|_| random.normal()).collect();
        let covariance = DMatrix::from_fn(120, 120, |i, j| {
            let (fresh, apart) = (FRESH[i / 30], i.abs_diff(j) as f64);
            let kernel = (1.0 - fresh) * libm::pow(MEMORY[i / 30], apart) + fresh * f64::from(i == j);
            f64::from(i / 30 == j / 30) * local[i] * local[j] * kernel
        });
        let (whitener, vector) = (Whitener::new(cells, &local, [true; CHANNELS]), DVector::from_vec(error.clone()));
        let distance: f64 = whitener.apply(&error).into_iter().map(square).sum();
        assert!((2.0 * whitener.log_volume() - libm::log(covariance.determinant())).abs() < 1e-9);
        assert!((distance - vector.dot(&covariance.cholesky().unwrap().solve(&vector))).abs() < 1e-9);
    }
}
