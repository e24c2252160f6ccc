//! The cubic spline through a chain of points, parametrised by chord length.

use std::array::from_fn;

use crate::plane::{distance, norm};

/// A twice differentiable curve. The first two channels are x and y; any others ride along.
pub struct Spline<const N: usize> {
    /// The points, with the first repeated at the end of a loop.
    values: Vec<[f64; N]>,
    /// Second derivatives at the points.
    bends: Vec<[f64; N]>,
    chords: Vec<f64>,
    /// Arc length at each point.
    distances: Vec<f64>,
    closed: bool,
}

/// A spline's value and derivatives at one place.
pub struct Sample<const N: usize> {
    pub value: [f64; N],
    pub first: [f64; N],
    pub second: [f64; N],
    /// The index of the nearer of the points on either side; the number of points, for a loop's first.
    pub nearest: usize,
}

impl<const N: usize> Spline<N> {
    /// The spline through two or more points, none the same as its neighbour.
    pub fn new(mut values: Vec<[f64; N]>, closed: bool) -> Self {
        if closed {
            values.push(values[0]);
        }
        let chord = |pair: &[[f64; N]]| distance([pair[0][0], pair[0][1]], [pair[1][0], pair[1][1]]).max(1e-9);
        let chords: Vec<f64> = values.windows(2).map(chord).collect();
        let bends = bends(&values, &chords, closed);
        let mut spline = Self { values, bends, chords, distances: vec![0.0], closed };
        for piece in 0..spline.chords.len() {
            spline.distances.push(spline.distances[piece] + spline.arc(piece, spline.chords[piece]));
        }
        spline
    }

    /// Arc length in plan.
    pub fn length(&self) -> f64 {
        self.distances[self.chords.len()]
    }

    /// Samples evenly by arc length, about `step` apart, and gives the exact step. A loop's first is not repeated.
    pub fn evenly(&self, step: f64) -> (Vec<Sample<N>>, f64) {
        let intervals = (self.length() / step).round().max(4.0) as usize;
        let step = self.length() / intervals as f64;
        let mut piece = 0;
        let samples = (0..intervals + usize::from(!self.closed)).map(|index| {
            let s = index as f64 * step;
            while piece + 1 < self.chords.len() && self.distances[piece + 1] <= s {
                piece += 1;
            }
            self.sample(piece, self.parameter(piece, s - self.distances[piece]))
        });
        (samples.collect(), step)
    }

    /// Inverts `arc` by Newton's method. Speed is close to 1, so the first guess is close too.
    fn parameter(&self, piece: usize, arc: f64) -> f64 {
        let chord = self.chords[piece];
        let guess = arc * chord / (self.distances[piece + 1] - self.distances[piece]).max(1e-9);
        (0..2).fold(guess, |t, _| (t - (self.arc(piece, t) - arc) / self.speed(piece, t).max(0.1)).clamp(0.0, chord))
    }

    /// Arc length from a piece's start to parameter `t`, by three-point Gauss-Legendre quadrature.
    fn arc(&self, piece: usize, t: f64) -> f64 {
        const SPREAD: f64 = 0.387_298_334_620_741_7;
        let speed = |share: f64| self.speed(piece, t * share);
        t * (5.0 * speed(0.5 - SPREAD) + 8.0 * speed(0.5) + 5.0 * speed(0.5 + SPREAD)) / 18.0
    }

    fn speed(&self, piece: usize, t: f64) -> f64 {
        norm([0, 1].map(|channel| self.channel(piece, channel, t)[1]))
    }

    fn sample(&self, piece: usize, t: f64) -> Sample<N> {
        let channels: [_; N] = from_fn(|channel| self.channel(piece, channel, t));
        let [value, first, second] = [0, 1, 2].map(|order| channels.map(|channel| channel[order]));
        Sample { value, first, second, nearest: piece + usize::from(2.0 * t > self.chords[piece]) }
    }

    fn channel(&self, piece: usize, channel: usize, t: f64) -> [f64; 3] {
        let (chord, value) = (self.chords[piece], self.values[piece][channel]);
        let (bend, next_bend) = (self.bends[piece][channel], self.bends[piece + 1][channel]);
        let slope = (self.values[piece + 1][channel] - value) / chord - chord * (2.0 * bend + next_bend) / 6.0;
        let jerk = (next_bend - bend) / chord;
        [value + t * (slope + t * (bend / 2.0 + t * jerk / 6.0)), slope + t * (bend + t * jerk / 2.0), bend + t * jerk]
    }
}

/// Solves h₀ m₀ + 2 (h₀ + h₁) m₁ + h₁ m₂ = 6 (slope₁ - slope₀) for the second derivatives m, by Thomas's algorithm.
///
/// A point's influence at least halves with each point further on, so a loop is solved as an open chain that starts
/// and ends well past the join. An open chain ends with the bend of the next point in, so that an arc stays an arc.
fn bends<const N: usize>(values: &[[f64; N]], chords: &[f64], closed: bool) -> Vec<[f64; N]> {
    let pieces = chords.len();
    let overlap = if closed { 48 } else { 0 };
    let piece = |index: usize| (index + overlap * pieces - overlap) % pieces;
    let slope = |piece: usize, channel: usize| (values[piece + 1][channel] - values[piece][channel]) / chords[piece];
    let last = pieces + 2 * overlap;
    let mut bends = vec![[0.0; N]; last + 1];
    let mut couplings = vec![-1.0; last];
    for index in 1..last {
        let (before, after) = (piece(index - 1), piece(index));
        let end = if index + 1 == last { chords[after] } else { 0.0 };
        let pivot = 2.0 * (chords[before] + chords[after]) + end - chords[before] * couplings[index - 1];
        couplings[index] = (chords[after] - end) / pivot;
        bends[index] = from_fn(|channel| {
            let kink = slope(after, channel) - slope(before, channel);
            (6.0 * kink - chords[before] * bends[index - 1][channel]) / pivot
        });
    }
    for index in (0..last).rev() {
        bends[index] = from_fn(|channel| bends[index][channel] - couplings[index] * bends[index + 1][channel]);
    }
    bends[last] = bends[last - 1];
    bends[overlap..=overlap + pieces].to_vec()
}
