//! What a driver's laps of one circuit add up to. It does not grow with them, and recent ones count more.

use nalgebra::SymmetricEigen;

use crate::cells::{CHANNELS, Cells, SPEED, add, dot, mean, round, square};
use crate::pace::Pace;
use crate::setting::{LAP_SPREAD, Setting};
use crate::spread::Whitener;
use crate::trace::Trace;

/// The shares of their weight that earlier laps keep with each new one: halved in 15 laps for the mean, and in 40 for
/// the scatter.
const KEPT: f64 = 0.955;
const SCATTER_KEPT: f64 = 0.983;
/// The most factors in a scatter.
pub const RANK: usize = 64;
/// The most laps that a population's scatter is worth.
const POOL: f64 = 200.0;
/// The laps that the expected spread is worth: in a whole channel, and at one of its cells.
const PRIOR_LAPS: [f64; 2] = [0.5, 3.0];
/// The least spread from lap to lap, in units of the shape.
const LEAST_SPREAD: [f64; CHANNELS] = [0.05, 0.003, 0.02, 0.02];
/// A change of pace is taken to be even round the lap, until laps have differed by more than this share.
const EVEN_CHANGE: f64 = 0.004;

#[derive(Clone, Debug)]
pub struct Record {
    /// Laps that were taken in, and what they are worth now in each channel.
    pub laps: usize,
    pub weights: [f64; CHANNELS],
    pub mean: Vec<f64>,
    /// The driver's own scatter, which keeps no factors; and that pooled with the population's.
    pub own: Scatter,
    pub pooled: Scatter,
    /// What the population does here that its network does not foretell.
    pub common: Vec<f64>,
    pub pace: Pace,
}

/// How laps differ from their driver's mean.
#[derive(Clone, Debug)]
pub struct Scatter {
    /// How many differences there are in each channel, and the sum of their squares at each value.
    pub counts: [f64; CHANNELS],
    pub squares: Vec<f64>,
    /// The differences themselves, or fewer that have nearly the same sum of outer products.
    pub factors: Vec<Vec<f64>>,
}

impl Record {
    pub fn new(cells: Cells) -> Self {
        let zeros = vec![0.0; CHANNELS * cells.count];
        let own = Scatter { counts: [0.0; CHANNELS], squares: zeros.clone(), factors: Vec::new() };
        let (mean, pooled) = (zeros.clone(), own.clone());
        Self { laps: 0, weights: [0.0; CHANNELS], mean, own, pooled, common: zeros, pace: Pace::default() }
    }

    /// Takes in a lap, by Welford's update.
    pub fn absorb(&mut self, trace: &Trace, setting: &Setting) {
        let (cells, mut counts) = (setting.cells, [0.0; CHANNELS]);
        let mut difference = vec![0.0; self.mean.len()];
        for channel in (0..CHANNELS).filter(|&channel| trace.has[channel]) {
            let before = KEPT * self.weights[channel];
            (self.weights[channel], counts[channel]) = (before + 1.0, f64::from(before > 0.0));
            for index in cells.span(channel) {
                let surprise = trace.values[index] - self.mean[index];
                self.mean[index] += surprise / (before + 1.0);
                difference[index] = surprise * (before / (before + 1.0)).sqrt();
            }
        }
        if self.laps > 0 {
            let mut one = Scatter {
                counts,
                squares: difference.iter().map(|&value| square(value)).collect(),
                factors: Vec::new(),
            };
            self.own.scale(SCATTER_KEPT);
            self.own.merge(&one, setting);
            one.factors.push(difference);
            self.pooled.scale(SCATTER_KEPT);
            self.pooled.merge(&one, setting);
        }
        self.laps += 1;
        self.pace.accept(cells.log_time(&trace.values));
    }

    /// The mean, moved to the driver's present pace.
    pub fn present(&self, cells: Cells) -> Vec<f64> {
        let (mut lap, change) =
            (self.mean.clone(), self.pace.now().map_or(0.0, |now| now - cells.log_time(&self.mean)));
        add(&mut lap, &self.trend(cells), change);
        lap
    }

    /// Takes out of some factors whatever pace has varied by over and above from one lap to the next. That came of a
    /// change of pace, which is past.
    pub fn steady(&self, cells: Cells, factors: &mut [Vec<f64>]) {
        let (trend, slower) = (self.trend(cells), self.slower(cells));
        let spread = factors.iter().map(|factor| square(slower(factor))).sum::<f64>().sqrt();
        let past = (1.0 - self.pace.spread() / spread.max(1e-9)).max(0.0);
        for factor in factors {
            let share = past * slower(factor);
            add(factor, &trend, -share);
        }
    }

    /// How a lap differs for each share that it is slower: the regression of the laps so far on their times.
    fn trend(&self, cells: Cells) -> Vec<f64> {
        let (mut trend, slower) = (vec![0.0; self.mean.len()], self.slower(cells));
        let total = square(EVEN_CHANGE) + self.pooled.factors.iter().map(|factor| square(slower(factor))).sum::<f64>();
        trend[cells.span(SPEED)].fill(-square(EVEN_CHANGE) / total);
        self.pooled.factors.iter().for_each(|factor| add(&mut trend, factor, slower(factor) / total));
        trend
    }

    /// The share by which a small difference from the mean makes a lap slower.
    fn slower(&self, cells: Cells) -> impl Fn(&[f64]) -> f64 + use<> {
        let seconds = cells.seconds(&self.mean);
        let total: f64 = seconds.iter().sum();
        move |difference| -dot(cells.channel(difference, SPEED), &seconds) / total
    }

    /// Keeps at most so many factors, and rounds everything to what a file holds.
    pub fn settle(&mut self, rank: usize, setting: &Setting) {
        self.pooled.compress(rank, setting);
        let lists = [&mut self.mean, &mut self.common, &mut self.own.squares, &mut self.pooled.squares];
        lists.into_iter().chain(&mut self.pooled.factors).for_each(|values| round(values));
    }
}

impl Scatter {
    /// The scatter of several drivers, each about their own mean.
    pub fn pool<'a>(all: impl IntoIterator<Item = &'a Self>, setting: &Setting) -> Self {
        let mut pool = Record::new(setting.cells).pooled;
        all.into_iter().for_each(|one| pool.merge(one, setting));
        pool.scale((POOL / pool.counts[SPEED].max(1.0)).min(1.0));
        pool.compress(RANK, setting);
        pool
    }

    /// The variance from lap to lap at each value. With few laps it has the setting's shape.
    pub fn variances(&self, setting: &Setting) -> Vec<f64> {
        let (cells, mut variances) = (setting.cells, Vec::new());
        for channel in 0..CHANNELS {
            let (squares, shape, count) =
                (cells.channel(&self.squares, channel), cells.channel(&setting.shape, channel), self.counts[channel]);
            let seen = mean(squares.iter().zip(shape).map(|(sum, &shape)| sum / square(shape)));
            let prior = PRIOR_LAPS[0] / (1.0 + count);
            let size = (seen + prior * square(LAP_SPREAD[channel])) / (count + prior);
            let near =
                |cell| [-1, 0, 0, 1].map(|by| 0.25 * squares[cells.series().shifted(cell, by)]).iter().sum::<f64>();
            variances.extend(shape.iter().enumerate().map(|(cell, &shape)| {
                (near(cell) + PRIOR_LAPS[1] * size * square(shape)) / (count + PRIOR_LAPS[1])
                    + square(LEAST_SPREAD[channel] * shape)
            }));
        }
        variances
    }

    /// Deviations that are never far under their channel's typical one. A cell that has been steady may not stay so.
    pub fn floored(&self, setting: &Setting) -> Vec<f64> {
        const FLOORS: [f64; CHANNELS] = [1.0, 0.6, 0.3, 0.6];
        const LEAST_LINE: f64 = 0.25;
        let variances = self.variances(setting);
        let channels = variances.chunks(setting.cells.count).enumerate().flat_map(|(channel, variances)| {
            let least = if channel == crate::cells::LINE { square(LEAST_LINE * setting.metre) } else { 0.0 };
            let floor = square(FLOORS[channel]) * mean(variances.iter().copied()) + least;
            variances.iter().map(move |variance| (variance + floor).sqrt())
        });
        channels.collect()
    }

    fn scale(&mut self, share: f64) {
        self.counts.iter_mut().chain(&mut self.squares).for_each(|value| *value *= share);
        self.factors.iter_mut().flatten().for_each(|value| *value *= share.sqrt());
    }

    fn merge(&mut self, other: &Self, setting: &Setting) {
        add(&mut self.counts, &other.counts, 1.0);
        add(&mut self.squares, &other.squares, 1.0);
        self.factors.extend(other.factors.iter().cloned());
        if self.factors.len() >= 2 * RANK {
            self.compress(RANK + RANK / 2, setting);
        }
    }

    /// Keeps the principal components that stand out most from the local noise.
    fn compress(&mut self, rank: usize, setting: &Setting) {
        if self.factors.len() <= rank {
            return;
        }
        let white = Whitener::new(setting.cells, &self.floored(setting), [true; CHANNELS]).columns(&self.factors);
        let eigen = SymmetricEigen::new(white.transpose() * &white);
        let mut order: Vec<_> = (0..self.factors.len()).collect();
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let component = |&which: &usize| {
            let mut sum = vec![0.0; self.squares.len()];
            self.factors
                .iter()
                .zip(eigen.eigenvectors.column(which))
                .for_each(|(factor, &share)| add(&mut sum, factor, share));
            sum
        };
        self.factors = order[..rank].iter().map(component).collect();
    }
}
