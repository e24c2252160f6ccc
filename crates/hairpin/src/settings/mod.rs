//! An environment's options, and the defaults of each kind. docs/environments.md explains them.

mod readers;

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure, simd};
use hairpin_env::{Autoreset, Interface};
use hairpin_race::{
    Ending, Endurance, ExtraAction, Grid, MAX_CARS, OnCrash, Penalties, Randomise, RewardTerms, Rules, Setup, StartKind,
};
use hairpin_track::Track;
use hairpin_vehicle::TICKS_PER_SECOND;
use readers::on_or_off;
pub use readers::{one_or_many, or_none, place_names};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::names::Nominee;
use crate::options::Supplied;
use crate::{Options, names};

const DEFAULT_CARS: usize = 8;

/// Every option of an environment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(deserialize_with = "place_names")]
    pub track: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub car: Vec<String>,
    pub num_cars: Option<usize>,
    // Reports and training configs never have another number, so they do not show it.
    #[serde(default = "one", skip_serializing_if = "is_one")]
    pub agents: usize,
    #[serde(deserialize_with = "one_or_many")]
    pub opponents: Vec<String>,
    pub director: Option<String>,
    pub traffic: usize,
    #[serde(deserialize_with = "or_none")]
    pub laps: Option<u32>,
    pub wait_for_field: bool,
    pub penalties: Penalties,
    pub start: StartKind,
    #[serde(deserialize_with = "one_or_many")]
    pub corners: Vec<usize>,
    pub grid: Grid,
    #[serde(deserialize_with = "or_none")]
    pub max_episode_s: Option<f64>,
    #[serde(deserialize_with = "one_or_many")]
    pub end_on: Vec<Ending>,
    pub on_crash: Option<OnCrash>,
    #[serde(default, deserialize_with = "on_or_off", skip_serializing_if = "Option::is_none")]
    pub endurance: Option<Endurance>,
    pub reward: RewardTerms,
    pub randomise: Randomise,
    pub sensor_noise: f32,
    #[serde(deserialize_with = "one_or_many")]
    pub observation: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub extra_actions: Vec<ExtraAction>,
    pub step_s: f64,
    pub action_delay_s: f64,
    pub autoreset_mode: Autoreset,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub trace: bool,
    pub threads: Option<usize>,
}

impl Settings {
    /// The defaults of `hairpin/TimeTrial-v0`.
    pub fn time_trial() -> Self {
        Self {
            track: vec![Track::BUILT_IN[0].into()],
            car: vec!["gt3".into()],
            num_cars: None,
            agents: 1,
            opponents: Vec::new(),
            director: None,
            traffic: 0,
            laps: None,
            wait_for_field: false,
            penalties: Penalties::default(),
            start: StartKind::Random,
            corners: Vec::new(),
            grid: Grid::Last,
            max_episode_s: None,
            end_on: vec![Ending::Wall, Ending::Stuck, Ending::WrongWay],
            on_crash: None,
            endurance: None,
            reward: RewardTerms::default(),
            randomise: Randomise::default(),
            sensor_noise: 0.0,
            observation: vec!["compact".into()],
            extra_actions: Vec::new(),
            step_s: 0.1,
            action_delay_s: 0.0,
            autoreset_mode: Autoreset::NextStep,
            trace: false,
            threads: None,
        }
    }

    /// The defaults of `hairpin/Race-v0`.
    pub fn race() -> Self {
        Self {
            opponents: vec!["line".into()],
            laps: Some(3),
            start: StartKind::Grid,
            end_on: vec![Ending::Stuck, Ending::WrongWay],
            observation: vec!["compact_race".into()],
            ..Self::time_trial()
        }
    }

    /// The defaults of a race if `options` bring opponents, and otherwise those of a time trial.
    pub fn defaults_for(options: &Options) -> Result<Self> {
        Ok(if options.over(&Self::time_trial())?.cars() > 1 { Self::race() } else { Self::time_trial() })
    }

    /// These settings, with a policy's observation, actions and step.
    pub fn fitting(self, interface: &Interface) -> Result<Self> {
        Ok(Self {
            observation: interface.observation.iter().map(|part| part.feature.clone()).collect(),
            extra_actions: ExtraAction::among(&interface.actions)?,
            step_s: f64::from(interface.step_ticks) / f64::from(TICKS_PER_SECOND),
            ..self
        })
    }

    /// These settings, as defaults for the driver of this `name`: they fit a policy, and the field has a Drivatar's car.
    pub fn suiting(mut self, name: &str, nominee: &Nominee, supplied: &Supplied) -> Result<Self> {
        if nominee.drivatar().is_some() && nominee.car.is_none() && nominee.mind.is_none() {
            self.car = vec![if supplied.drivatars.contains_key(name) { name } else { names::split(name)?.0 }.into()];
        }
        match nominee.interface() {
            Some(interface) => self.fitting(interface),
            None => Ok(self),
        }
    }

    /// How many cars race, the agents' included.
    pub fn cars(&self) -> usize {
        let directed = self.director.as_deref().is_some_and(|name| name != "none");
        match self.num_cars {
            _ if self.opponents == ["none"] => self.agents,
            Some(cars) => cars,
            None if self.opponents.is_empty() && !directed => self.agents,
            None => {
                let written_for = names::director(self.director()).ok().flatten().and_then(|script| script.num_cars());
                // A race's default opponent only fills whatever seats the agents leave.
                let listed = if self.opponents == ["line"] { 0 } else { self.opponents.len() };
                written_for.unwrap_or(DEFAULT_CARS).max(self.agents.saturating_add(listed))
            }
        }
    }

    /// How many pairs of a track and a car there are, and at least 1.
    pub fn venues(&self) -> usize {
        self.track.len().saturating_mul(self.car.len()).max(1)
    }

    /// The director's name, which may have been given among the opponents.
    pub fn director(&self) -> &str {
        let implied = self.opponents.iter().find(|name| names::is_director(name));
        self.director.as_ref().or(implied).map_or("none", String::as_str)
    }

    /// The settings with nothing left implied, and 32-bit floats with only the digits that they have.
    pub fn resolved(&self) -> Value {
        let driver = |name: &String| if names::is_director(name) { "line".into() } else { name.clone() };
        let is_implied = self.opponents.is_empty() && self.cars() > self.agents;
        let opponents = if is_implied { vec!["line".into()] } else { self.opponents.iter().map(driver).collect() };
        let (num_cars, director) = (Some(self.cars()), Some(self.director().into()));
        let settings = Self { num_cars, director, opponents, ..self.clone() };
        let mut resolved: Map<String, Value> =
            serde_json::to_string(&settings).and_then(|text| serde_json::from_str(&text)).unwrap_or_default();
        // Reports are compared by their settings, and stored ones may lack this key.
        resolved.retain(|key, value| key != "on_crash" || !value.is_null());
        resolved.into()
    }

    /// The names that may stand for supplied objects.
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.track.iter().chain(&self.opponents).chain(&self.car)
    }

    pub fn rules(&self) -> Rules {
        let Self {
            laps, max_episode_s, wait_for_field, penalties, reward, start, grid, randomise, sensor_noise, ..
        } = *self;
        let (end_on, corners) = (self.end_on.clone(), self.corners.clone());
        Rules {
            laps,
            max_episode_s,
            wait_for_field,
            penalties,
            end_on,
            on_crash: self.on_crash,
            endurance: self.endurance,
            reward,
            start,
            corners,
            grid,
            randomise,
            sensor_noise,
        }
    }

    /// Refuses agents that there are no cars for.
    pub fn check_agents(&self) -> Result<()> {
        let (agents, cars) = (self.agents, self.cars());
        check_range("agents", agents, 1..=MAX_CARS).and(check_range("num_cars", cars, 1..=MAX_CARS))?;
        ensure!(agents <= cars, "`num_cars` counts the agents too, so it must be at least {agents}, not {cars}");
        Ok(())
    }

    pub fn setup(&self) -> Result<Setup> {
        let (observation, extra_actions) = (self.observation.clone(), self.extra_actions.clone());
        let (step_s, action_delay_s, level) = (self.step_s, self.action_delay_s, simd::chosen_level()?.1);
        Ok(Setup { observation, extra_actions, step_s, action_delay_s, level })
    }

    /// Refuses a change to anything that is fixed when an environment is made.
    pub fn check_change(&self, new: &Self) -> Result<()> {
        for (key, same) in [
            ("agents", self.agents == new.agents),
            ("observation", self.observation == new.observation),
            ("extra_actions", self.extra_actions == new.extra_actions),
            ("step_s", self.step_s == new.step_s),
            ("action_delay_s", self.action_delay_s == new.action_delay_s),
            ("autoreset_mode", self.autoreset_mode == new.autoreset_mode),
            ("trace", self.trace == new.trace),
            ("threads", self.threads == new.threads),
        ] {
            ensure!(same, "`{key}` is fixed when an environment is made, and cannot be configured");
        }
        new.check_agents()
    }

    /// These settings, with what is fixed taken from `fixed`.
    pub fn within(self, fixed: &Self) -> Self {
        let Self { observation, extra_actions, step_s, action_delay_s, autoreset_mode, trace, threads, .. } =
            fixed.clone();
        Self { observation, extra_actions, step_s, action_delay_s, autoreset_mode, trace, threads, ..self }
    }
}

fn one() -> usize {
    1
}

fn is_one(count: &usize) -> bool {
    *count == 1
}
