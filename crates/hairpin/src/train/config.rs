//! A training run's settings: a named config or a file, and the caller's changes.

use std::path::Path;

use hairpin_base::settings::{self, check_range};
use hairpin_base::{Context, Error, Result, ensure, files};
use hairpin_env::{Autoreset, Interface};
use hairpin_learn::{LeagueSettings, NetSettings, PpoSettings, QrSacSettings, SelectionSettings};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::lessons::Lesson;
use crate::city::CitySettings;
use crate::courier::CourierSettings;
use crate::settings::Settings;
use crate::worlds::{Plan, Realm};
use crate::{Options, names};

macro_rules! configs {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../../configs/", $name, ".toml")))),*] };
}

const FORMAT_VERSION: u32 = 1;
const DEFAULTS: &str = include_str!("../../../../configs/defaults.toml");
const BUILT_IN: &[(&str, &str)] = &configs!(
    "time-trial-ppo",
    "time-trial-qrsac",
    "sophy",
    "time-trial-gt3",
    "racer-gt3",
    "city-ppo",
    "city-road",
    "courier-ppo",
    "courier-rally"
);
/// What every scenario must have in common with the others.
const SHARED_KEYS: [&str; 6] = ["track", "observation", "extra_actions", "step_s", "autoreset_mode", "threads"];
const MAX_SCENARIOS: usize = 64;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    Ppo,
    Qrsac,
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
    /// Where the learner's networks are: `cpu`, `wgpu` or `cuda`.
    pub device: String,
    /// A policy to take over, or `none`.
    pub start_from: Option<String>,
    /// The share of mistakes after which the episode goes back a few seconds.
    pub restarts: f64,
    /// Whether the reward's progress is measured against the reference lap.
    pub relative_progress: bool,
    /// The environment's options, as given; [`Config::settings`] resolves them.
    pub env: Map<String, Value>,
    /// Under each name a `share`, and any options that differ from `env`.
    pub scenarios: Map<String, Value>,
    pub league: LeagueSettings,
    pub selection: SelectionSettings,
    pub net: NetSettings,
    pub ppo: PpoSettings,
    pub qrsac: QrSacSettings,
}

/// One kind of episode to train on.
pub struct Scenario {
    /// Empty where the config has no scenarios but its `env`.
    pub name: String,
    pub share: f64,
    pub settings: Settings,
}

impl Config {
    /// A built-in config, or a file.
    pub fn named(name: &str) -> Result<Self> {
        match BUILT_IN.iter().find(|(known, _)| *known == name) {
            Some((_, text)) => Self::read(text),
            None => Self::load(names::file("config", name, BUILT_IN.iter().map(|(name, _)| *name))?),
        }
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::read(&files::read_text(path, settings::MAX_FILE_BYTES)?).within(path.display())
    }

    /// Reads what differs from the built-in config that is its `base`, or else from the defaults.
    fn read(text: &str) -> Result<Self> {
        let mut changes = Options { values: settings::from_toml(text, FORMAT_VERSION)?, ..Options::new() };
        let mut base: Self = match changes.take::<String>("base")? {
            Some(base) if BUILT_IN.iter().any(|(known, _)| *known == base) => Self::named(&base)?,
            Some(base) => return Err(settings::unknown("`base`", &base, BUILT_IN.iter().map(|(name, _)| *name))),
            None => settings::from_toml(DEFAULTS, FORMAT_VERSION)?,
        };
        // The defaults' episodes are a circuit's.
        let realm = changes.values.get("env").and_then(Value::as_object).map_or(Realm::Circuit, realm_of);
        if base.realm() == Realm::Circuit && realm != Realm::Circuit {
            base.env.clear();
        }
        changes.over(&base)?.checked()
    }

    /// This config with the caller's changes. A key that is not its own belongs to `env`.
    pub fn with(mut self, options: &Options) -> Result<Self> {
        for foreign in Realm::ALL.into_iter().filter(|&realm| realm != self.realm()).map(Realm::key) {
            ensure!(
                !options.values.contains_key(foreign),
                "this config takes no `{foreign}`: time-trial-ppo trains on a track, city-ppo in a city, and \
                 courier-ppo on a terrain"
            );
        }
        let env = if self.realm() == Realm::Circuit { json!(Settings::time_trial()) } else { self.resolved(None)? };
        let (own, mut changes) = (json!(self), Options::new());
        for (key, value) in &options.values {
            let is_own = own.get(key).is_some();
            if !is_own && env.get(key).is_none() {
                let known = [&own, &env].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
                return Err(settings::unknown("key", key, known.map(String::as_str)));
            }
            changes = changes.set(&if is_own { key.clone() } else { format!("env.{key}") }, value);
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
        check_range("restarts", self.restarts, 0.0..=0.9)?;
        self.league.check().and(self.selection.check())?;
        self.net.check().and(self.ppo.check()).and(self.qrsac.check())?;
        match self.realm() {
            Realm::Circuit => self.check_circuits(),
            Realm::City => self.check_plan::<CitySettings>(),
            Realm::Offroad => self.check_plan::<CourierSettings>(),
        }
        .map(|()| self)
    }

    fn check_circuits(&self) -> Result<()> {
        let settings = self.settings().within("`env`")?;
        ensure!(settings.autoreset_mode == Autoreset::NextStep, "training sets `autoreset_mode` itself");
        settings.rules().check()?;
        let (scenarios, envs) = (self.scenarios()?.len(), self.envs());
        ensure!(scenarios > 0, "`scenarios` must have one whose `share` is over 0");
        ensure!(scenarios <= envs, "{scenarios} scenarios need as many `envs`, not {envs}");
        Ok(())
    }

    fn check_plan<S: Lesson>(&self) -> Result<()> {
        let settings = self.plan::<S>().within("`env`")?;
        ensure!(settings.running().autoreset_mode == Autoreset::NextStep, "training sets `autoreset_mode` itself");
        for (key, is_used) in [
            ("scenarios", !self.scenarios.is_empty()),
            ("restarts", self.restarts > 0.0),
            ("relative_progress", self.relative_progress),
            ("league", !self.league.drivers.is_empty() || self.league.frozen > 0.0),
        ] {
            ensure!(!is_used, "`{key}` is for circuits, and not for {}", S::REALM.purpose());
        }
        settings.check()
    }

    /// Where it trains.
    pub fn realm(&self) -> Realm {
        realm_of(&self.env)
    }

    /// The environment's settings, in a world that is on a map.
    pub fn plan<S: Plan>(&self) -> Result<S> {
        S::given(&Options { values: self.env.clone(), ..Options::new() })
    }

    /// Every option of the environment, changed to suit a policy's `interface` if there is one.
    pub fn resolved(&self, interface: Option<&Interface>) -> Result<Value> {
        fn fitted<S: Serialize>(
            settings: S,
            interface: Option<&Interface>,
            fit: fn(S, &Interface) -> Result<S>,
        ) -> Result<Value> {
            Ok(json!(interface.into_iter().try_fold(settings, fit)?))
        }

        match self.realm() {
            Realm::Circuit => fitted(self.settings()?, interface, Settings::fitting),
            Realm::City => fitted(self.plan()?, interface, CitySettings::fitting),
            Realm::Offroad => fitted(self.plan()?, interface, CourierSettings::fitting),
        }
    }

    /// How many environments its algorithm steps together.
    pub fn envs(&self) -> usize {
        match self.algorithm {
            Algorithm::Ppo => self.ppo.envs,
            Algorithm::Qrsac => self.qrsac.envs,
        }
    }

    /// The environment's settings: a race's if there are opponents, and otherwise a time trial's.
    pub fn settings(&self) -> Result<Settings> {
        let options = Options { values: self.env.clone(), ..Options::new() };
        options.over(&Settings::defaults_for(&options)?)
    }

    /// The scenarios that have a share.
    pub fn scenarios(&self) -> Result<Vec<Scenario>> {
        let settings = self.settings()?;
        if self.scenarios.is_empty() {
            return Ok(vec![Scenario { name: String::new(), share: 1.0, settings }]);
        }
        ensure!(self.scenarios.len() <= MAX_SCENARIOS, "`scenarios` is over the limit of {MAX_SCENARIOS}");
        let read = |name: &String, table: &Value| {
            let mut options = Options { values: settings::from_value(table.clone())?, ..Options::new() };
            let share = options.take("share")?.ok_or_else(|| Error::invalid("it needs a `share`"))?;
            check_range("share", share, 0.0..=1e6)?;
            for key in SHARED_KEYS {
                ensure!(
                    !options.values.contains_key(key),
                    "`{key}` is the same for all scenarios, so it goes in `env`"
                );
            }
            let settings = options.over(&settings)?;
            settings.rules().check().map(|()| Scenario { name: name.clone(), share, settings })
        };
        let all =
            self.scenarios.iter().map(|(name, table)| read(name, table).within(format_args!("`scenarios.{name}`")));
        all.filter(|scenario| !matches!(scenario, Ok(Scenario { share: 0.0, .. }))).collect()
    }

    /// The file that makes this run again, from any working directory.
    pub fn to_toml(&self) -> Result<String> {
        let mut file = json!({ "version": FORMAT_VERSION });
        settings::merge(&mut file, json!(self));
        file["env"] = self.resolved(None)?;
        make_portable(&mut file);
        toml::to_string(&tidied(file)).map_err(Error::failed)
    }
}

/// The world whose maps an `env` table names.
fn realm_of(env: &Map<String, Value>) -> Realm {
    Realm::ALL.into_iter().rfind(|realm| env.contains_key(realm.key())).unwrap_or(Realm::Circuit)
}

/// Makes the paths in a table absolute, and spells out the options whose being unset is itself a choice.
fn make_portable(table: &mut Value) {
    for (key, value) in table.as_object_mut().into_iter().flatten() {
        match (key.as_str(), value) {
            (_, table @ Value::Object(_)) => make_portable(table),
            ("laps" | "max_episode_s" | "bubble_m", unset @ Value::Null) => *unset = "none".into(),
            (
                "track" | "city" | "terrain" | "fugitive" | "car" | "opponents" | "director" | "drivers" | "start_from",
                names,
            ) => names::anchor(names),
            _ => {}
        }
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
