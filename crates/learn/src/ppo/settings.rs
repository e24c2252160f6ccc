//! PPO's settings. configs/defaults.toml has the defaults.

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::settings::Schedule;

/// The most observed numbers in one rollout: 4 GB.
const MAX_ROLLOUT_VALUES: usize = 1 << 30;

/// Proximal policy optimisation (Schulman et al. 2017).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PpoSettings {
    /// Environments stepped together.
    pub envs: usize,
    /// Steps of each environment in a rollout.
    pub horizon: usize,
    /// Passes over each rollout.
    pub epochs: usize,
    /// Samples in each gradient step.
    pub minibatch: usize,
    /// Adam's step size. Lower it if `ppo/kl` stays above 0.03.
    pub learning_rate: Schedule,
    /// What a reward one step later is worth. Raise it if the car carries too much speed into corners.
    pub discount: f32,
    /// Lambda of generalised advantage estimation. Lower trusts the critic more.
    pub gae_lambda: f32,
    /// How far an action's probability may change in a rollout's updates, as a share.
    pub clip: f32,
    /// Weight of the bonus for varied actions. Raise it if the driver settles early on a slow line.
    pub entropy: Schedule,
    /// Standard deviation of each action at first.
    pub initial_noise: f32,
    /// Each network's gradient is shortened to this length at most.
    pub max_gradient: f32,
}

impl PpoSettings {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        check_range("ppo.envs", self.envs, 1..=hairpin_env::MAX_ENVS)?;
        check_range("ppo.horizon", self.horizon, 2..=100_000)?;
        check_range("ppo.epochs", self.epochs, 1..=100)?;
        check_range("ppo.minibatch", self.minibatch, 1..=1 << 24)?;
        self.learning_rate.check("ppo.learning_rate", [0.0, 1.0])?;
        self.entropy.check("ppo.entropy", [-1.0, 1.0])?;
        check_range("ppo.discount", self.discount, 0.0..=1.0)?;
        check_range("ppo.gae_lambda", self.gae_lambda, 0.0..=1.0)?;
        check_range("ppo.clip", self.clip, 0.01..=1.0)?;
        check_range("ppo.initial_noise", self.initial_noise, 0.01..=1.0)?;
        check_range("ppo.max_gradient", self.max_gradient, 1e-3..=1e6)
    }

    pub(crate) fn check_memory(&self, observation_size: usize) -> Result<()> {
        let values = self.envs * self.horizon * (observation_size + 16);
        ensure!(values <= MAX_ROLLOUT_VALUES, "`ppo.envs` × `ppo.horizon` needs {} GB; the limit is 4", values >> 28);
        Ok(())
    }
}
