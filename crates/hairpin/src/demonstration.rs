//! A driver in an agent's place, with its actions on record, for offline datasets.

use hairpin_base::{Result, ensure};
use hairpin_env::Autoreset;
use hairpin_race::Race;
use hairpin_vehicle::TICKS_PER_SECOND;
use ndarray::Array2;
use serde_json::Value;

use crate::settings::Settings;
use crate::{Options, VecEnv, names};

impl VecEnv {
    /// Races or time trials in which a `driver` chooses the actions. Unless `options` say otherwise they have its own
    /// step, a policy's observation and a Drivatar's car. Ended episodes are never reset.
    #[doc(hidden)]
    pub fn demonstration(is_race: bool, num_envs: usize, driver: &str, options: &Options) -> Result<Self> {
        let (nominee, mut supplied) = (names::driver(driver, &options.supplied)?, options.supplied.clone());
        ensure!(nominee.car.is_none(), "{driver}: an agent brings no car of its own; give `car` as an option");
        let defaults = if is_race { Settings::race() } else { Settings::time_trial() };
        let defaults = defaults.suiting(driver, &nominee, &supplied)?;
        let mut settings = Settings { autoreset_mode: Autoreset::Disabled, ..options.over(&defaults)? };
        if !options.values.contains_key("step_s") {
            // A pilot's period depends on its car, so it is known only once the pilot is seated.
            let trial = Self::new(1, settings.clone(), supplied.clone(), Some(nominee.clone()))?;
            let period = trial.batch.world.scenario().pilot_period();
            settings.step_s = period.map_or(settings.step_s, |ticks| f64::from(ticks) / f64::from(TICKS_PER_SECOND));
            supplied.workshop = trial.supplied.workshop;
        }
        let mut env = Self::new(num_envs, settings, supplied, Some(nominee))?;
        Race::demonstrate(&mut env.batch);
        Ok(env)
    }

    /// The action that each environment's driver took in the latest step.
    #[doc(hidden)]
    pub fn actions_taken(&self) -> Array2<f32> {
        let actions = (0..self.num_envs()).flat_map(|env| Race::action_taken(&self.batch, env)).collect();
        Array2::from_shape_vec((self.num_envs(), self.interface().actions.len()), actions).expect("whole rows")
    }

    /// Every option, with nothing left implied.
    #[doc(hidden)]
    pub fn resolved_options(&self) -> Value {
        self.settings.resolved()
    }
}
