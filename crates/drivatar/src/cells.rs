//! A circuit cut into cells of one length, and values along them.

use std::ops::Range;

use hairpin_track::{Series, Track};

/// What is modelled in each cell: metres left of the circuit's spine, the log of the speed, and the two pedals.
/// A lap is one list, channel after channel.
pub const CHANNELS: usize = 4;
pub const LINE: usize = 0;
pub const SPEED: usize = 1;
pub const THROTTLE: usize = 2;
pub const BRAKE: usize = 3;

/// There are this many cells for each so many metres or part of them, up to four times over.
pub const BATCH: usize = 400;
const BATCH_LENGTH: f64 = 8000.0;
/// Samples in a cell's average.
const SAMPLES: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Cells {
    pub count: usize,
    pub closed: bool,
    /// Of the whole circuit.
    pub length: f64,
}

impl Cells {
    pub fn of(track: &Track) -> Self {
        let count = BATCH * ((track.length() / BATCH_LENGTH).ceil() as usize).clamp(1, 4);
        Self { count, closed: track.is_closed(), length: track.length() }
    }

    /// Metres in each.
    pub fn step(&self) -> f64 {
        self.length / self.count as f64
    }

    pub fn middle(&self, cell: usize) -> f64 {
        (cell as f64 + 0.5) * self.step()
    }

    pub fn series(&self) -> Series {
        Series { len: self.count, closed: self.closed }
    }

    /// Where one channel lies in a lap.
    pub fn span(&self, channel: usize) -> Range<usize> {
        channel * self.count..(channel + 1) * self.count
    }

    /// One channel of a lap.
    pub fn channel<'a>(&self, lap: &'a [f64], channel: usize) -> &'a [f64] {
        &lap[self.span(channel)]
    }

    /// The mean in each cell of a function of `s`.
    pub fn averages(&self, value: impl Fn(f64) -> f64) -> Vec<f64> {
        let at = |cell: usize, part: usize| (cell as f64 + (part as f64 + 0.5) / SAMPLES as f64) * self.step();
        let mean = |cell| (0..SAMPLES).map(|part| value(at(cell, part))).sum::<f64>() / SAMPLES as f64;
        (0..self.count).map(mean).collect()
    }

    /// The Catmull-Rom spline through the cells' values, at `s`.
    pub fn at(&self, values: &[f64], s: f64) -> f64 {
        let place = s / self.step() - 0.5;
        let (first, t) = (place.floor() as isize, place - place.floor());
        let [a, b, c, d] = [-1, 0, 1, 2].map(|by| values[self.series().shifted(0, first + by)]);
        b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
    }

    /// Seconds that a lap spends in each cell.
    pub fn seconds(&self, lap: &[f64]) -> Vec<f64> {
        self.channel(lap, SPEED).iter().map(|log_speed| self.step() * libm::exp(-log_speed)).collect()
    }

    pub fn log_time(&self, lap: &[f64]) -> f64 {
        libm::log(self.seconds(lap).iter().sum())
    }
}

/// The value at `x` of the straight lines through some points, whose `xs` never fall. It is level beyond their ends.
pub fn interpolate(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    let next = xs.partition_point(|&other| other < x).clamp(1, xs.len() - 1);
    let share = ((x - xs[next - 1]) / (xs[next] - xs[next - 1]).max(1e-12)).clamp(0.0, 1.0);
    ys[next - 1] + (ys[next] - ys[next - 1]) * share
}

/// The value that a `share` of the values are under, or 0 if there are none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Adds `times` one list to another.
pub fn add(sum: &mut [f64], part: &[f64], times: f64) {
    sum.iter_mut().zip(part).for_each(|(sum, part)| *sum += times * part);
}

/// A value, held between two others. Unlike `clamp` it passes over a NaN, which a forged file could give.
pub fn within(value: f64, [least, most]: [f64; 2]) -> f64 {
    value.max(least).min(most)
}

pub fn square(value: f64) -> f64 {
    value * value
}

/// Rounds values to what a file holds, so that a Drivatar is the same before and after it is saved.
pub fn round(values: &mut [f64]) {
    values.iter_mut().for_each(|value| *value = f64::from(*value as f32));
}
