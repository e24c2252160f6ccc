//! A driver's pace on one circuit, which holds for a while and then may jump.

use hairpin_track::median;
use serde::{Deserialize, Serialize};

use crate::cells::square;

/// Laps that are remembered.
const MOST_LAPS: usize = 24;
/// The chance that the pace changes on any lap, and the size of a change. Times are logs, so sizes are shares.
const HAZARD: f64 = 0.03;
const JUMP: f64 = 0.03;
/// The least spread from lap to lap that is believed.
const LEAST_SPREAD: f64 = 0.0015;
/// A lap is out of character this many spreads from recent ones, which is taken to be between these shares.
const ODD: [f64; 2] = [0.03, 0.045];
const ODD_SPREADS: f64 = 4.0;
/// So many such laps in a row, within this share of each other, are a new pace; more if they are slower, since mishaps come in runs.
const PROOF: [usize; 2] = [3, 6];
const AGREEMENT: f64 = 0.02;

/// The logs of recent lap times, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Pace {
    times: Vec<f64>,
    /// Those of the last few laps, if they were out of character.
    doubted: Vec<f64>,
    /// How many laps in a row have been left out, for any reason.
    refusals: u32,
}

impl Pace {
    pub fn is_sound(&self) -> bool {
        let are_times = self.times.iter().chain(&self.doubted).all(|time| time.abs() < 20.0);
        are_times && self.times.len() <= MOST_LAPS && self.doubted.len() < PROOF[1]
    }

    /// What the next lap should take, and how far from that it may be. Until there are enough, the `coming` laps count too.
    pub fn expectation(&self, coming: &[f64]) -> Option<[f64; 2]> {
        let recent = &self.times[self.times.len().saturating_sub(5)..];
        let (known, ahead) = (self.times.iter(), coming.iter().take(if recent.len() < 5 { 9 } else { 0 }));
        let all: Vec<_> = known.chain(coming.iter().take(MOST_LAPS)).copied().collect();
        let near: Vec<_> = recent.iter().chain(ahead).copied().collect();
        let usual = crate::cells::quantile(near.iter().copied(), 0.45);
        (near.len() >= 2).then(|| {
            [usual, if near.len() < 4 { f64::MAX } else { (ODD_SPREADS * spread(&all)).clamp(ODD[0], ODD[1]) }]
        })
    }

    pub fn accept(&mut self, time: f64) {
        self.doubted.clear();
        self.refusals = 0;
        self.times.push(time);
        self.times.drain(..self.times.len().saturating_sub(MOST_LAPS));
    }

    /// How much its times vary from one lap to the next.
    pub fn spread(&self) -> f64 {
        spread(&self.times)
    }

    pub fn refuse(&mut self) {
        self.refusals = self.refusals.saturating_add(1);
    }

    pub fn refusals(&self) -> usize {
        self.refusals as usize
    }

    /// Notes a lap that is out of character, and says whether it proves a new pace. If so it is to be accepted.
    pub fn proves(&mut self, time: f64, is_slower: bool) -> bool {
        self.doubted.retain(|other| (other - time).abs() < AGREEMENT);
        if self.doubted.len() + 1 < PROOF[usize::from(is_slower)] {
            self.doubted.push(time);
            return false;
        }
        self.times.append(&mut self.doubted);
        true
    }

    /// The pace now: the mean since the last change, averaged over when that may have been (Adams and MacKay 2007).
    pub fn now(&self) -> Option<f64> {
        let (times, noise) = (&self.times, square(spread(&self.times)));
        let usual = median(times.iter().copied());
        // For each lap that the present run may have begun on: its chance, and the mean and variance of its pace.
        let mut runs: Vec<[f64; 3]> = Vec::new();
        for (lap, &time) in times.iter().enumerate() {
            // One odd lap at the end is no evidence of a change, so none begins there.
            let hazard = if lap == 0 { 1.0 } else { HAZARD * f64::from(lap + 1 < times.len()) };
            runs.iter_mut().for_each(|run| run[0] *= 1.0 - hazard);
            runs.push([hazard, usual, square(JUMP)]);
            for [chance, mean, doubt] in &mut runs {
                let (total, surprise) = (*doubt + noise, time - *mean);
                // Student's tails, with four degrees of freedom.
                *chance *= libm::pow(1.0 + square(surprise) / (4.0 * total), -2.5) / total.sqrt();
                (*mean, *doubt) = (*mean + *doubt / total * surprise, *doubt * noise / total + 0.005 * noise);
            }
            let sum: f64 = runs.iter().map(|run| run[0]).sum();
            runs.iter_mut().for_each(|run| run[0] /= sum);
        }
        (!runs.is_empty()).then(|| runs.iter().map(|[chance, mean, _]| chance * mean).sum())
    }
}

/// The spread from lap to lap, by the differences between neighbours, so that a change of pace is no part of it.
fn spread(times: &[f64]) -> f64 {
    let steps = times.windows(2).map(|pair| (pair[1] - pair[0]).abs());
    (1.3 * crate::cells::quantile(steps, 0.4)).max(LEAST_SPREAD)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(times: impl IntoIterator<Item = f64>) -> f64 {
        let mut pace = Pace::default();
        times.into_iter().zip([0.002, -0.002, 0.0].iter().cycle()).for_each(|(time, noise)| pace.accept(time + noise));
        pace.now().unwrap()
    }

    #[test]
    fn a_change_is_followed_in_three_laps_and_one_odd_lap_is_not() {
        assert!((after([4.6; 18].into_iter().chain([4.58; 3])) - 4.58).abs() < 0.002);
        assert!((after([4.6; 18].into_iter().chain([4.62])) - 4.6).abs() < 0.003);
    }
}
