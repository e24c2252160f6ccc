//! The settings that both algorithms have. configs/defaults.toml has the defaults.

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_policy::{Layer, Parts, Policy};
use serde::{Deserialize, Serialize};

/// The shape of the actor and of each critic.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NetSettings {
    /// The width of each hidden layer: 1 to 8 layers of 1 to 4,096.
    pub hidden: Vec<usize>,
}

/// A number that runs from its first value to its last over a run. One value holds throughout.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, or [first, last]")]
pub enum Schedule {
    Steady(f64),
    Changing([f64; 2]),
}

impl NetSettings {
    /// The shape of a policy.
    pub fn of(policy: &Policy) -> Self {
        Self { hidden: Parts::of(policy).layers.iter().skip(1).map(Layer::inputs).collect() }
    }

    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        ensure!((1..=8).contains(&self.hidden.len()), "`net.hidden` must list 1 to 8 widths");
        self.hidden.iter().try_for_each(|&width| check_range("net.hidden", width, 1..=4096))
    }
}

impl Schedule {
    /// Its value a `share` of the way through the run.
    pub fn at(self, share: f64) -> f64 {
        match self {
            Self::Steady(value) => value,
            Self::Changing([first, last]) => first * (1.0 - share) + last * share,
        }
    }

    pub fn check(self, key: &str, [least, most]: [f64; 2]) -> Result<()> {
        [0.0, 1.0].into_iter().try_for_each(|share| check_range(key, self.at(share), least..=most))
    }
}
