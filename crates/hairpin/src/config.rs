//! A training run's settings: a named config or a file, and the caller's changes.

use std::path::Path;

use hairpin_base::settings::{self, check_range};
use hairpin_base::{Context, Error, Result, ensure, files};
use hairpin_env::Autoreset;
use hairpin_learn::{NetSettings, PpoSettings};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::settings::Settings;
use crate::{Options, names};

const FORMAT_VERSION: u32 = 1;
const BUILT_IN: [(&str, &str); 1] = [("time-trial-ppo", include_str!("../../../configs/time-trial-ppo.toml"))];
/// Any other key of an option belongs to `env`.
const OWN_KEYS: [&str; 7] = ["algorithm", "minutes", "steps", "seed", "env", "net", "ppo"];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    Ppo,
}

/// Every setting of a run. docs/training.md explains them.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    pub algorithm: Algorithm,
    /// How long to train, unless `steps` is given.
    pub minutes: f64,
    pub steps: Option<u64>,
    pub seed: u64,
    /// The environment's options, as given; [`Config::settings`] resolves them.
    pub env: Map<String, Value>,
    pub net: NetSettings,
    pub ppo: PpoSettings,
}

impl Config {
    /// A built-in config, or a file that gives what differs from the first of those.
    pub fn named(name: &str) -> Result<Self> {
        match BUILT_IN.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => settings::from_toml(text, FORMAT_VERSION),
            None => Self::load(names::file("config", name, BUILT_IN.map(|(name, _)| name))?),
        }
    }

    pub fn load(path: &Path) -> Result<Self> {
        let text = files::read_text(path, settings::MAX_FILE_BYTES)?;
        let read = || {
            let changes = Options { values: settings::from_toml(&text, FORMAT_VERSION)?, ..Options::new() };
            changes.over(&Self::named(BUILT_IN[0].0)?)?.checked()
        };
        read().within(path.display())
    }

    /// This config with the caller's changes.
    pub fn with(mut self, options: &Options) -> Result<Self> {
        let mut changes = Options::new();
        for (key, value) in &options.values {
            let is_env = !OWN_KEYS.contains(&key.as_str()) && json!(Settings::time_trial()).get(key).is_some();
            if !is_env && !OWN_KEYS.contains(&key.as_str()) {
                let env = json!(Settings::time_trial());
                let env_keys = env.as_object().into_iter().flat_map(|keys| keys.keys().map(String::as_str));
                return Err(settings::unknown("key", key, OWN_KEYS.into_iter().chain(env_keys)));
            }
            changes = changes.set(&if is_env { format!("env.{key}") } else { key.clone() }, value);
        }
        if options.values.contains_key("minutes") {
            self.steps = None;
        }
        changes.over(&self)?.checked()
    }

    fn checked(self) -> Result<Self> {
        ensure!(
            self.minutes > 0.0 && self.minutes <= 1e6,
            "`minutes` must be over 0, up to a million, not {}",
            self.minutes
        );
        // TOML's integers are signed.
        check_range("steps", self.steps.unwrap_or(1), 1..=i64::MAX as u64)?;
        check_range("seed", self.seed, 0..=i64::MAX as u64)?;
        self.net.check()?;
        self.ppo.check()?;
        let settings = self.settings().within("`env`")?;
        ensure!(settings.autoreset_mode == Autoreset::NextStep, "training sets `autoreset_mode` itself");
        settings.rules().check().map(|()| self)
    }

    /// The environment's settings: a race's if there are opponents, and otherwise a time trial's.
    pub fn settings(&self) -> Result<Settings> {
        let options = Options { values: self.env.clone(), ..Options::new() };
        options.over(&Settings::defaults_for(&options)?)
    }

    /// The file that makes this run again, from any working directory.
    pub fn to_toml(&self) -> Result<String> {
        let mut env = self.settings()?;
        for name in [&mut env.track, &mut env.car, &mut env.opponents].into_iter().flatten().chain(&mut env.director) {
            *name = names::anchored(name);
        }
        let mut file = json!({ "version": FORMAT_VERSION });
        settings::merge(&mut file, json!(self));
        file["env"] = json!(env);
        for key in ["laps", "max_episode_s"].into_iter().filter(|key| json!(env)[key].is_null()) {
            file["env"][key] = "none".into();
        }
        toml::to_string(&tidied(file)).map_err(Error::failed)
    }
}

/// Leaves out what is unset, as TOML has no null, and writes 32-bit floats with only the digits that they have.
fn tidied(value: Value) -> Value {
    match value {
        Value::Object(table) => {
            table.into_iter().filter(|(_, item)| !item.is_null()).map(|(key, item)| (key, tidied(item))).collect()
        }
        Value::Array(items) => items.into_iter().map(tidied).collect(),
        Value::Number(number) => {
            match number.as_f64().filter(|&float| number.is_f64() && f64::from(float as f32) == float) {
                Some(float) => (float as f32).to_string().parse::<f64>().unwrap_or(float).into(),
                None => number.into(),
            }
        }
        other => other,
    }
}
