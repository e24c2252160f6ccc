//! Running means and spreads, which put the networks' inputs and the critic's targets near unit size.

use hairpin_policy::Scaling;
use serde::{Deserialize, Serialize};

/// The mean and the mean square of each column, over recent batches.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Normaliser {
    mean: Vec<f64>,
    square: Vec<f64>,
    batches: u64,
}

impl Normaliser {
    pub fn new(columns: usize) -> Self {
        Self { mean: vec![0.0; columns], square: vec![1.0; columns], batches: 0 }
    }

    /// One that gives this scaling.
    pub fn settled(Scaling { mean, scale }: &Scaling) -> Self {
        let square = |(&mean, &scale): (&f32, &f32)| {
            let (mean, spread) = (f64::from(mean), 1.0 / f64::from(scale).abs().max(1e-9));
            mean * mean + spread * spread
        };
        let square = mean.iter().zip(scale).map(square).collect();
        Self { mean: mean.iter().map(|&mean| mean.into()).collect(), square, batches: 1 }
    }

    /// Takes in a batch of rows. Later batches count for more than earlier ones, as the driver gets faster, but
    /// each counts for ever less, so the scaling settles.
    pub fn update(&mut self, rows: &[f32]) {
        let columns = self.mean.len();
        self.batches += 1;
        let share = 2.0 / (self.batches + 1) as f64;
        let weight = share / (rows.len() / columns) as f64;
        self.mean.iter_mut().chain(&mut self.square).for_each(|moment| *moment *= 1.0 - share);
        for row in rows.chunks(columns) {
            for ((mean, square), &value) in self.mean.iter_mut().zip(&mut self.square).zip(row) {
                *mean += weight * f64::from(value);
                *square += weight * f64::from(value) * f64::from(value);
            }
        }
    }

    /// A column that hardly varies is scaled as if its spread were `least_spread`.
    pub fn scaling(&self, least_spread: f64) -> Scaling {
        let scale = |(mean, square): (&f64, &f64)| 1.0 / (square - mean * mean).max(least_spread * least_spread).sqrt();
        Scaling {
            mean: self.mean.iter().map(|&mean| mean as f32).collect(),
            scale: self.mean.iter().zip(&self.square).map(|pair| scale(pair) as f32).collect(),
        }
    }

    pub fn columns(&self) -> usize {
        self.mean.len().min(self.square.len())
    }
}
