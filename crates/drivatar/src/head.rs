//! The network's last layer, which is each driver's own: a Gaussian over each channel's weights.

use nalgebra::{DMatrix, DVector};

use crate::cells::{CHANNELS, LINE, SPEED, add, dot, round};
use crate::network::{Basis, width};
use crate::setting::Setting;
use crate::spread::Whitener;

/// The prior spread of each channel's weights about the reference lap, and of the speed's bias, which is pace.
const SPREADS: [f64; CHANNELS] = [0.5, 0.025, 0.25, 0.25];
const PACE_SPREAD: f64 = 0.2;
/// The share by which a driver's pace differs from circuit to circuit.
pub const PACE_ERROR: f64 = 0.004;

/// Weights that are `mean + Σ noise × direction`.
#[derive(Clone, Debug)]
pub struct Gaussian {
    pub mean: Vec<f64>,
    /// As many as there are weights, end to end.
    pub directions: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Head(pub [Gaussian; CHANNELS]);

/// What one circuit has to teach.
pub struct Lesson<'a> {
    pub setting: &'a Setting,
    pub basis: Basis,
    /// How the driver's lap departs from the reference, the deviation of the error in that, and where it is known.
    pub departure: Vec<f64>,
    pub noise: Vec<f64>,
    pub has: [bool; CHANNELS],
    /// Seconds that the driver spends in each cell.
    pub seconds: Vec<f64>,
    /// Up to 1.
    pub weight: f64,
}

pub fn prior_spreads(channel: usize) -> Vec<f64> {
    (0..width(channel)).map(|row| if (channel, row) == (SPEED, 0) { PACE_SPREAD } else { SPREADS[channel] }).collect()
}

impl Head {
    /// About the reference lap.
    pub fn prior() -> Self {
        Self::about(std::array::from_fn(|channel| vec![0.0; width(channel)]), 1.0)
    }

    /// The prior for one of the population whose head this is.
    pub fn member(&self) -> Self {
        Self::about(self.0.each_ref().map(|gaussian| gaussian.mean.clone()), 0.5)
    }

    fn about(means: [Vec<f64>; CHANNELS], share: f64) -> Self {
        Self(std::array::from_fn(|channel| {
            let mut directions = DMatrix::from_diagonal(&DVector::from_vec(prior_spreads(channel))) * share;
            round(directions.as_mut_slice());
            Gaussian { mean: means[channel].clone(), directions: directions.as_slice().to_vec() }
        }))
    }

    /// The posterior, with this as the prior.
    pub fn taught(&self, lessons: &[Lesson]) -> Self {
        Self(std::array::from_fn(|channel| {
            self.0[channel].taught(channel, lessons).unwrap_or_else(|| self.0[channel].clone())
        }))
    }

    /// How a lap departs from the reference, by the mean weights.
    pub fn departure(&self, setting: &Setting, basis: &Basis) -> Vec<f64> {
        (0..CHANNELS).flat_map(|channel| read(setting, basis, channel, &self.0[channel].mean)).collect()
    }

    /// What each direction of one channel's weights adds to that channel.
    pub fn doubts(&self, setting: &Setting, basis: &Basis, channel: usize) -> impl Iterator<Item = Vec<f64>> {
        self.0[channel].directions.chunks(width(channel)).map(move |direction| read(setting, basis, channel, direction))
    }
}

fn read(setting: &Setting, basis: &Basis, channel: usize, weights: &[f64]) -> Vec<f64> {
    basis.rows(channel).iter().map(|row| setting.unit(channel) * dot(row, weights)).collect()
}

impl Gaussian {
    /// Bayesian linear regression, in the coordinates in which the prior is a unit sphere.
    fn taught(&self, channel: usize, lessons: &[Lesson]) -> Option<Self> {
        let size = width(channel);
        let (mut normal, mut pull) = (DMatrix::zeros(size, size), DVector::zeros(size));
        for lesson in lessons.iter().filter(|lesson| lesson.has[channel]) {
            let (rows, targets) = lesson.whitened(channel, &self.mean);
            normal += rows.transpose() * &rows * lesson.weight;
            pull += rows.tr_mul(&targets) * lesson.weight;
        }
        let before = DMatrix::from_column_slice(size, size, &self.directions);
        let factors = (before.transpose() * normal * &before + DMatrix::identity(size, size)).cholesky()?;
        let mut mean = self.mean.clone();
        add(&mut mean, (&before * factors.solve(&before.tr_mul(&pull))).as_slice(), 1.0);
        let mut directions = factors.l().solve_lower_triangular(&before.transpose())?.transpose().as_slice().to_vec();
        [&mut mean, &mut directions].into_iter().for_each(|values| round(values));
        mean.iter().chain(&directions).all(|value| value.is_finite()).then_some(Self { mean, directions })
    }
}

impl Lesson<'_> {
    /// One channel's basis and what some weights leave unexplained, with errors that are independent and of unit size.
    fn whitened(&self, channel: usize, weights: &[f64]) -> (DMatrix<f64>, DVector<f64>) {
        let (cells, unit, rows) = (self.setting.cells, self.setting.unit(channel), self.basis.rows(channel));
        let whitener = Whitener::new(cells, &self.noise, std::array::from_fn(|other| other == channel));
        let total: f64 = self.seconds.iter().sum();
        // Whitening weighs detail above level, so a last row holds the speeds to the lap's time.
        let white = |value: &dyn Fn(usize) -> f64| {
            let mut lap = vec![0.0; self.noise.len()];
            (0..cells.count).for_each(|cell| lap[channel * cells.count + cell] = value(cell));
            let level =
                f64::from(channel == SPEED) * dot(cells.channel(&lap, channel), &self.seconds) / (total * PACE_ERROR);
            whitener.apply(&lap).into_iter().chain([level])
        };
        let columns = (0..width(channel)).flat_map(|column| white(&|cell| unit * rows[cell][column]));
        let departure = cells.channel(&self.departure, channel);
        let targets = white(&|cell| departure[cell] - unit * dot(&rows[cell], weights));
        (
            DMatrix::from_iterator(cells.count + 1, width(channel), columns),
            DVector::from_iterator(cells.count + 1, targets),
        )
    }
}

const _: () = assert!(LINE == 0, "the network's outputs have the line first");
