//! QR-SAC's settings. configs/defaults.toml has the defaults.

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::settings::Schedule;

/// Quantile-regression soft actor-critic (Wurman et al. 2022).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct QrSacSettings {
    /// Environments stepped together.
    pub envs: usize,
    /// Updates after each such step. Raise it if the simulation takes most of the time.
    pub updates: usize,
    /// Samples in each update, shared between the scenarios as the environments are.
    pub batch: usize,
    /// Steps that the replay tables hold between them.
    pub replay: usize,
    /// Steps that they must hold before the first update.
    pub warm_up: usize,
    /// Rewards summed before a critic's estimate takes over.
    pub n_steps: usize,
    /// What a reward one step later is worth. Raise it if the car carries too much speed into corners.
    pub discount: f32,
    /// Quantiles of the return that each critic gives.
    pub quantiles: usize,
    /// Adam's step size for the critics.
    pub learning_rate: Schedule,
    /// The actor's, as a share of that.
    pub actor_rate: f64,
    /// The share of the way to its critic that a target moves in each update.
    pub target_rate: f32,
    /// The spread of the actions, as a geometric mean, that the weight of entropy is tuned to give.
    pub noise: Schedule,
    /// Each network's gradient is shortened to this length at most.
    pub max_gradient: f32,
}

impl QrSacSettings {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        check_range("qrsac.envs", self.envs, 1..=hairpin_env::MAX_ENVS)?;
        check_range("qrsac.updates", self.updates, 1..=1000)?;
        check_range("qrsac.batch", self.batch, 1..=1 << 16)?;
        check_range("qrsac.n_steps", self.n_steps, 1..=100)?;
        let least = 2 * self.envs * (self.n_steps + 2);
        ensure!(self.replay >= least, "`qrsac.replay` must be at least {least} for these `envs` and `n_steps`");
        check_range("qrsac.discount", self.discount, 0.0..=0.9999)?;
        check_range("qrsac.quantiles", self.quantiles, 1..=256)?;
        self.learning_rate.check("qrsac.learning_rate", [0.0, 1.0])?;
        check_range("qrsac.actor_rate", self.actor_rate, 0.0..=10.0)?;
        check_range("qrsac.target_rate", self.target_rate, 1e-6..=1.0)?;
        self.noise.check("qrsac.noise", [0.01, 1.0])?;
        check_range("qrsac.max_gradient", self.max_gradient, 1e-3..=1e6)
    }
}
