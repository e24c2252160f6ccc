//! A city's options, and the defaults of each mission. docs/city.md explains them.

use hairpin_base::{Result, simd};
use hairpin_city::{Abilities, CityRewardTerms, Mission, Rules, Setup};
use hairpin_env::{Autoreset, Ending, ExtraAction, OnCrash};
use hairpin_traffic::{Daylight, Weather};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Options;
use crate::settings::{one_or_many, or_none, place_names};
use crate::worlds::{Realm, least_and_most, tidy};

/// Every option of a city's environment. The traffic's are spelt out, since errors within serde's `flatten` name no key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CitySettings {
    #[serde(deserialize_with = "place_names")]
    pub city: Vec<String>,
    pub left_hand: bool,
    pub mission: Mission,
    pub car: String,
    pub num_cars: Option<usize>,
    pub agents: usize,
    #[serde(deserialize_with = "one_or_many")]
    pub opponents: Vec<String>,
    pub fugitive: String,
    #[serde(deserialize_with = "least_and_most")]
    pub trip_m: [f32; 2],
    pub checkpoints: u32,
    pub wanted: u32,

    pub density: f32,
    pub vehicles: Option<usize>,
    pub pedestrians: f32,
    pub animals: f32,
    pub accidents: bool,
    pub light: Daylight,
    pub weather: Weather,
    #[serde(deserialize_with = "or_none")]
    pub bubble_m: Option<f32>,
    pub models: usize,
    pub looped: bool,
    pub swerve: f32,

    #[serde(deserialize_with = "or_none")]
    pub max_episode_s: Option<f64>,
    #[serde(deserialize_with = "one_or_many")]
    pub end_on: Vec<Ending>,
    pub on_crash: Option<OnCrash>,
    pub reward: CityRewardTerms,
    #[serde(deserialize_with = "one_or_many")]
    pub observation: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub extra_actions: Vec<ExtraAction>,
    pub step_s: f64,
    pub autoreset_mode: Autoreset,
    pub trace: bool,
    pub threads: Option<usize>,
}

impl CitySettings {
    /// The defaults of the mission that `options` name, or else of the `usual` one, with their changes.
    pub fn read(options: &Options, usual: Mission) -> Result<Self> {
        Realm::City.check(options)?;
        options.over(&Self::of(options.over(&Self::of(usual))?.mission))
    }

    fn of(mission: Mission) -> Self {
        let Rules { trip_m, checkpoints, wanted, max_episode_s, end_on, on_crash, reward, .. } = Rules::of(mission);
        let traffic = hairpin_traffic::Settings::default();
        Self {
            city: vec!["generated:1".into()],
            left_hand: false,
            mission,
            car: "road".into(),
            num_cars: None,
            agents: 1,
            opponents: Vec::new(),
            fugitive: "active".into(),
            trip_m,
            checkpoints,
            wanted,
            density: traffic.density,
            vehicles: traffic.vehicles,
            pedestrians: traffic.pedestrians,
            animals: traffic.animals,
            accidents: traffic.accidents,
            light: traffic.light,
            weather: traffic.weather,
            bubble_m: Some(200.0),
            models: traffic.models,
            looped: traffic.looped,
            swerve: traffic.swerve,
            max_episode_s,
            end_on,
            on_crash,
            reward,
            observation: vec![if mission == Mission::Errand { "city" } else { "city_pursuit" }.into()],
            extra_actions: Vec::new(),
            step_s: 0.1,
            autoreset_mode: Autoreset::NextStep,
            trace: false,
            threads: None,
        }
    }

    /// How many cars have seats, the agents' included.
    pub fn cars(&self) -> usize {
        let needed = self.agents.saturating_add(usize::from(self.mission == Mission::Chase));
        let usual = match self.mission {
            _ if self.opponents == ["none"] => return needed,
            Mission::Errand => 1,
            Mission::Race => 4,
            Mission::Chase => 3,
            Mission::Flee => 5,
        };
        self.num_cars.unwrap_or(usual.max(needed.saturating_add(self.opponents.len())))
    }

    /// The opponents' names, which fill the seats in turn.
    pub fn opponents(&self) -> Vec<String> {
        let usual = match self.mission {
            _ if !self.opponents.is_empty() => return self.opponents.clone(),
            Mission::Errand => "lawful",
            Mission::Race => "active",
            Mission::Chase | Mission::Flee => "mind:police",
        };
        vec![usual.into()]
    }

    /// The settings with nothing left implied, and 32-bit floats with only the digits that they have.
    pub fn resolved(&self) -> Value {
        tidy(&Self { num_cars: Some(self.cars()), opponents: self.opponents(), ..self.clone() })
    }

    pub fn rules(&self) -> Rules {
        let Self { mission, trip_m, checkpoints, wanted, max_episode_s, on_crash, reward, .. } = *self;
        let (end_on, abilities) = (self.end_on.clone(), Abilities::default());
        Rules { mission, trip_m, checkpoints, wanted, max_episode_s, end_on, on_crash, reward, abilities }
    }

    pub fn traffic(&self) -> hairpin_traffic::Settings {
        hairpin_traffic::Settings {
            density: self.density,
            vehicles: self.vehicles,
            pedestrians: self.pedestrians,
            animals: self.animals,
            accidents: self.accidents,
            light: self.light,
            weather: self.weather,
            bubble_m: self.bubble_m,
            models: self.models,
            looped: self.looped,
            swerve: self.swerve,
            behaviours: Default::default(),
        }
    }

    pub fn setup(&self) -> Result<Setup> {
        let (observation, extra_actions) = (self.observation.clone(), self.extra_actions.clone());
        Ok(Setup { observation, extra_actions, step_s: self.step_s, trace: self.trace, level: simd::chosen_level()?.1 })
    }
}
