//! What a Drivatar expects of its owner's next lap of one circuit.

use hairpin_base::random::Stream;

use crate::Drivatar;
use crate::cells::{CHANNELS, LINE, SPEED, add, difference, square};
use crate::drivatar::Visit;
use crate::head::PACE_ERROR;
use crate::setting::{LAP_SPREAD, MISFIT, Setting};
use crate::spread::Spread;
use crate::summary::stretches;

/// Draws of the hidden weights.
const DRAWS: usize = 8;
/// The share by which a whole lap's pace varies, before any laps have shown otherwise.
const PACE_SPREAD: f64 = 0.006;
/// The local noise under the factors of a driven circuit, as a share of the floored deviation.
const LOCAL_SHARE: f64 = 0.85;
/// The laps that the pooled spread is worth in a segment, against the driver's own.
const POOLED_LAPS: f64 = 6.0;
/// On a new circuit the network's own error outweighs a driver's variety, and says more of the circuit than of the
/// driver. So every Drivatar judges a lap there by this least size of error, in units of the shape.
const UNSEEN: [f64; CHANNELS] = [0.3, 0.015, 0.1, 0.3];
/// Later laps stray from earlier ones, with fuel, tyres and weather: by this share of the variety, and by as much
/// again as all of it up to this size.
const DRIFT: [f64; 2] = [0.15, 0.02];
/// The least error of the network that is believed, as a share of what is expected.
pub const LEAST_MISFIT: f64 = 0.05;

pub struct Belief {
    pub mean: Vec<f64>,
    /// The variance at each value: from lap to lap, and of the mean itself.
    pub variety: Vec<f64>,
    pub doubt: Vec<f64>,
    /// How one lap differs from the mean, to draw from.
    pub laps: Spread,
    /// The same with the doubt included, to judge a lap by.
    pub errors: Spread,
}

impl Belief {
    /// The deviation of the next lap at each value.
    pub fn deviations(&self) -> Vec<f64> {
        self.variety.iter().zip(&self.doubt).map(|(variety, doubt)| (variety + doubt).sqrt()).collect()
    }
}

impl Drivatar {
    /// The network's lap.
    pub(crate) fn style(&self, setting: &Setting) -> Vec<f64> {
        let mut lap = self.head.departure(setting, &self.network.basis(setting));
        add(&mut lap, &setting.reference, 1.0);
        lap
    }

    /// On a circuit that it has not driven, it has only the network.
    pub(crate) fn belief_unseen(&self, setting: &Setting) -> Belief {
        let (cells, basis, mean) = (setting.cells, self.network.basis(setting), self.style(setting));
        let pace = |share: f64| {
            (0..mean.len()).map(|index| share * f64::from(index / cells.count == SPEED)).collect::<Vec<_>>()
        };
        let mut doubt: Vec<_> =
            setting.sized(self.misfit).into_iter().zip(pace(2.0 * PACE_ERROR)).map(|(a, b)| a * a + b * b).collect();
        let mut widen = |first: usize, errors: Vec<f64>, weight: f64| {
            doubt[first..].iter_mut().zip(errors).for_each(|(doubt, error)| *doubt += weight * square(error));
        };
        for channel in 0..CHANNELS {
            self.head.doubts(setting, &basis, channel).for_each(|errors| widen(channel * cells.count, errors, 1.0));
        }
        let (usual, mut random) = (difference(&mean, &setting.reference), Stream::new(0).named("doubt"));
        for _ in 0..DRAWS {
            let drawn = self.head.departure(setting, &self.network.drawn_basis(setting, &mut random));
            widen(0, difference(&drawn, &usual), 1.0 / DRAWS as f64);
        }

        let sizes = self.lap_spreads();
        let laps = Spread {
            local: setting.sized(sizes),
            factors: vec![pace(PACE_SPREAD * (sizes[SPEED] / LAP_SPREAD[SPEED]).min(1.0))],
        };
        let variety = (0..mean.len()).map(|index| square(laps.local[index]) + square(laps.factors[0][index])).collect();
        let errors = Spread { local: setting.sized(UNSEEN), factors: vec![pace(2.5 * PACE_ERROR)] };
        Belief { mean, variety, doubt, laps, errors }
    }

    /// On one that it has, the network and the population are the prior for the mean of its laps there.
    pub(crate) fn belief_on(&self, visit: &Visit) -> Belief {
        let (setting, record, cells) = (&*visit.setting, &visit.record, visit.setting.cells);
        let (mut prior, seen, pooled) = (self.style(setting), record.present(cells), record.pooled.variances(setting));
        add(&mut prior, &record.common, 1.0);
        if !visit.circuit.has_edges {
            prior[cells.span(LINE)].fill(0.0);
        }
        let sizes = setting.sizes(&difference(&seen, &prior));
        let misfit = setting.sized(std::array::from_fn(|channel| match record.weights[channel] > 0.0 {
            true => sizes[channel].max(0.5 * MISFIT[channel]),
            false => MISFIT[channel],
        }));
        let (mut mean, mut doubt, mut local) = (prior, Vec::new(), record.pooled.floored(setting));
        for index in 0..mean.len() {
            let evidence = record.weights[index / cells.count] / pooled[index];
            doubt.push(1.0 / (evidence + 1.0 / square(misfit[index])));
            mean[index] += evidence * doubt[index] * (seen[index] - mean[index]);
            // Few laps would widen every cell a little, and over so many cells that would count against their driver for
            // more than any style does.
            local[index] = if evidence > 0.0 { LOCAL_SHARE * local[index] } else { misfit[index] };
        }

        let (count, steadiness) = (record.pooled.counts[SPEED], steadiness(visit, &pooled));
        let scaled =
            |factor: &Vec<f64>, share: f64| factor.iter().map(|value| value * share.sqrt()).collect::<Vec<_>>();
        let pace: Vec<_> = (0..mean.len()).map(|index| PACE_SPREAD * f64::from(index / cells.count == SPEED)).collect();
        let factors = record.pooled.factors.iter().chain([&pace]);
        let errors = factors.clone().map(|factor| scaled(factor, 1.0 / (count + 1.0)));
        let own =
            |factor: Vec<f64>| factor.iter().zip(&steadiness).map(|(value, share)| value * share.sqrt()).collect();
        let factors: Vec<Vec<f64>> = factors.map(|factor| own(scaled(factor, 1.0 / (count + 3.0)))).collect();
        let variety: Vec<_> = pooled.iter().zip(&steadiness).map(|(pooled, share)| pooled * share).collect();
        for index in cells.span(SPEED) {
            doubt[index] += DRIFT[0] * variety[index] + variety[index].min(square(DRIFT[1] * setting.shape[index]));
        }
        let rest = |index: usize| {
            (variety[index] - factors.iter().map(|factor| square(factor[index])).sum::<f64>()).max(0.0).sqrt()
        };
        let mut laps = Spread { local: (0..mean.len()).map(rest).collect(), factors };
        record.steady(cells, &mut laps.factors);
        Belief { mean, variety, doubt, laps, errors: Spread { local, factors: errors.collect() } }
    }

    /// The spread from lap to lap in each channel, over all of its circuits, in units of the shape.
    fn lap_spreads(&self) -> [f64; CHANNELS] {
        let (mut sums, mut counts) = (LAP_SPREAD.map(|spread| 0.1 * square(spread)), [0.1; CHANNELS]);
        for Visit { setting, record, .. } in &self.visits {
            let roots: Vec<_> = record.own.squares.iter().map(|sum| sum.sqrt()).collect();
            add(&mut sums, &setting.sizes(&roots).map(square), 1.0);
            add(&mut counts, &record.own.counts, 1.0);
        }
        std::array::from_fn(|channel| (sums[channel] / counts[channel]).sqrt())
    }
}

/// For each value, the driver's own variance in that segment as a share of the `pooled` one: the posterior mean under an
/// inverse gamma prior.
fn steadiness(Visit { circuit, record, .. }: &Visit, pooled: &[f64]) -> Vec<f64> {
    let (cells, stretches, mut all) = (circuit.cells, stretches(circuit), Vec::new());
    for channel in 0..CHANNELS {
        let (own, pooled, mut shares) =
            (cells.channel(&record.own.squares, channel), cells.channel(pooled, channel), Vec::new());
        for (_, span) in &stretches {
            let seen = own[span.clone()].iter().sum::<f64>() / pooled[span.clone()].iter().sum::<f64>();
            shares.resize(span.end, (seen + POOLED_LAPS) / (record.own.counts[channel] + POOLED_LAPS));
        }
        all.extend(cells.series().blurred(&shares, 1));
    }
    all
}
