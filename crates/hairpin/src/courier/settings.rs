//! The options off road, and their defaults. docs/courier.md explains them.

use hairpin_base::{Result, simd};
use hairpin_env::{Autoreset, Ending, ExtraAction};
use hairpin_offroad::{CourierRewardTerms, Mission, Rules, Setup};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::settings::{one_or_many, or_none, place_names};
use crate::worlds::{least_and_most, tidy};

/// The minds that fill the hunters' seats, unless others are named.
const BAND: [&str; 8] = ["trucker", "thief", "gunner", "thief", "trucker", "gunner", "boss", "thief"];

/// Every option of a courier's environment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CourierSettings {
    #[serde(deserialize_with = "place_names")]
    pub terrain: Vec<String>,
    pub car: String,
    pub hunters: usize,
    #[serde(deserialize_with = "one_or_many")]
    pub opponents: Vec<String>,
    #[serde(deserialize_with = "least_and_most")]
    pub trip_m: [f32; 2],
    pub crates: u32,

    #[serde(deserialize_with = "or_none")]
    pub max_episode_s: Option<f64>,
    #[serde(deserialize_with = "one_or_many")]
    pub end_on: Vec<Ending>,
    pub reward: CourierRewardTerms,
    #[serde(deserialize_with = "one_or_many")]
    pub observation: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub extra_actions: Vec<ExtraAction>,
    pub step_s: f64,
    pub autoreset_mode: Autoreset,
    pub trace: bool,
    pub threads: Option<usize>,

    /// A skirmish has no agent, so it is no option of an environment's.
    #[serde(skip)]
    pub is_skirmish: bool,
}

impl Default for CourierSettings {
    fn default() -> Self {
        let Rules { trip_m, crates, max_episode_s, end_on, reward, .. } = Rules::of(Mission::Deliver);
        Self {
            terrain: vec!["generated:1".into()],
            car: "rally".into(),
            hunters: BAND.len(),
            opponents: Vec::new(),
            trip_m,
            crates,
            max_episode_s,
            end_on,
            reward,
            observation: vec!["courier".into()],
            extra_actions: Vec::new(),
            step_s: 0.1,
            autoreset_mode: Autoreset::NextStep,
            trace: false,
            threads: None,
            is_skirmish: false,
        }
    }
}

impl CourierSettings {
    /// How many hunters have seats.
    pub fn hunters(&self) -> usize {
        if self.opponents == ["none"] { 0 } else { self.hunters }
    }

    /// The hunters' minds, which fill the seats in turn.
    pub fn opponents(&self) -> Vec<String> {
        if self.opponents.is_empty() { BAND.map(|name| format!("mind:{name}")).into() } else { self.opponents.clone() }
    }

    /// The settings with nothing left implied.
    pub fn resolved(&self) -> Value {
        let max_episode_s = Some(self.rules().time_limit_s());
        tidy(&Self { hunters: self.hunters(), opponents: self.opponents(), max_episode_s, ..self.clone() })
    }

    pub fn rules(&self) -> Rules {
        let Self { trip_m, crates, max_episode_s, reward, .. } = *self;
        let usual = Rules::of(if self.is_skirmish { Mission::Skirmish } else { Mission::Deliver });
        Rules { trip_m, crates, max_episode_s, end_on: self.end_on.clone(), reward, ..usual }
    }

    pub fn setup(&self) -> Result<Setup> {
        let (observation, extra_actions) = (self.observation.clone(), self.extra_actions.clone());
        Ok(Setup { observation, extra_actions, step_s: self.step_s, trace: self.trace, level: simd::chosen_level()?.1 })
    }
}
