//! Paired differences: the same races, run two ways. What the races share cancels out, so a small effect shows.

use std::collections::BTreeMap;

use hairpin_base::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::summary::{FIGURES, Figure, Kind};
use crate::{RaceResult, Report, statistics};

/// Settings that belong to the driver and how it senses and acts, or that leave the races as they are. Tracks are
/// compared by their shapes instead, whatever their files are called.
const MAY_DIFFER: [&str; 10] = [
    "driver",
    "observation",
    "extra_actions",
    "step_s",
    "action_delay_s",
    "sensor_noise",
    "reward",
    "autoreset_mode",
    "band_off",
    "track",
];

/// One figure in one set of races, less that figure in another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// `None` if no race has the figure in both.
    pub difference: Option<f64>,
    /// Its 95% confidence interval; `None` with fewer than two such races.
    pub interval: Option<[f64; 2]>,
    /// How many races have the figure in both.
    pub races: usize,
}

impl Report {
    /// Each mean and rate of this report less that of another, by name. Both must be of the same races.
    pub fn compare(&self, other: &Self) -> Result<BTreeMap<String, Difference>> {
        const REFUSAL: &str = "the reports are not of the same races";
        ensure!(self.fingerprints == other.fingerprints, "{REFUSAL}: their tracks differ");
        for (key, ours) in self.settings.as_object().into_iter().flatten() {
            let theirs = &other.settings[key];
            ensure!(ours == theirs || MAY_DIFFER.contains(&key.as_str()), "{REFUSAL}: `{key}` is {ours} and {theirs}");
        }
        let numbers = |report: &Self| report.races.iter().map(|race| race.race).collect::<Vec<_>>();
        ensure!(numbers(self) == numbers(other), "{REFUSAL}: their rows differ");
        Ok(differences(&self.races, &other.races))
    }
}

pub fn differences(first: &[RaceResult], second: &[RaceResult]) -> BTreeMap<String, Difference> {
    let difference = |Figure { kind, sample, .. }: &Figure| {
        let pairs = first.iter().zip(second).filter_map(|(first, second)| sample(first).zip(sample(second)));
        let (first, second): (Vec<_>, Vec<_>) = pairs.unzip();
        let interval = match kind {
            Kind::Rate => (first.len() > 1).then(|| statistics::paired_rates(&first, &second)),
            Kind::PooledRate | Kind::Share => {
                statistics::paired(&first, &second).map(|ends| ends.map(|end| end.clamp(-1.0, 1.0)))
            }
            _ => statistics::paired(&first, &second),
        };
        let means = statistics::ratio(&first).zip(statistics::ratio(&second));
        Difference { difference: means.map(|(first, second)| first - second), interval, races: first.len() }
    };
    FIGURES.iter().map(|figure| (figure.key.into(), difference(figure))).collect()
}
