//! How a world is made from its settings.

use hairpin_base::{Result, ensure, invalid, settings};
use hairpin_env::{Autoreset, Batch, ExtraAction, Interface, Reset, World};
use hairpin_replay::Thought;
use hairpin_vehicle::TICKS_PER_SECOND;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use super::Kind;
use crate::options::Supplied;
use crate::{Options, names};

/// The most maps in one environment's list.
pub const MAX_MAPS: usize = 256;
/// The keys that are fixed when an environment is made, of those that its world has.
const FIXED: [&str; 7] = ["agents", "observation", "extra_actions", "step_s", "autoreset_mode", "trace", "threads"];

/// A kind of world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Realm {
    Circuit,
    City,
    Offroad,
}

/// The settings that every batch has.
pub struct Running {
    pub autoreset_mode: Autoreset,
    pub threads: Option<usize>,
    pub trace: bool,
    pub step_s: f64,
}

/// Every option of a world on a map, and how that world is made, changed and saved.
pub trait Plan: Kind<Player = String> + Clone + Serialize + DeserializeOwned + Send + Sync + 'static {
    type Scenario;
    /// How a user asks for one environment to be reset.
    type Start: Clone;

    const REALM: Realm;

    /// The defaults, with the changes that `options` make.
    fn given(options: &Options) -> Result<Self>;

    fn running(&self) -> Running;

    /// The names of its maps.
    fn places(&self) -> &[String];

    /// The names that may stand for supplied objects.
    fn names(&self) -> impl Iterator<Item = &String>;

    /// The agents' seats are the `player`'s, if there is one. The maps are left in `supplied`, for the next time.
    fn survey(&self, supplied: &mut Supplied, player: Option<&str>) -> Result<Self::Scenario>;

    fn world(&self, scenario: Self::Scenario, worlds: usize) -> Result<Self::World>;

    fn reset(start: &Self::Start) -> Result<Reset<<Self::World as World>::Start>>;

    fn configure(batch: &mut Batch<Self::World>, scenario: Self::Scenario) -> Result<()>;

    /// The fingerprint and the recipe of the scenario that new episodes follow.
    fn recipe(world: &Self::World) -> (u64, &str);

    fn snapshot(batch: &Batch<Self::World>) -> Result<Vec<u8>>;

    fn restore(
        batch: &mut Batch<Self::World>,
        snapshot: &[u8],
        cook: impl Fn(&str) -> Result<Self::Scenario>,
    ) -> Result<()>;

    fn thoughts(batch: &Batch<Self::World>, env: usize) -> Vec<Thought>;

    /// These settings, with a policy's observation, actions and step.
    fn fitting(self, interface: &Interface) -> Result<Self> {
        let Interface { observation, actions, step_ticks, .. } = interface;
        Options::new()
            .set("observation", observation.iter().map(|part| &part.feature).collect::<Vec<_>>())
            .set("extra_actions", ExtraAction::among(actions)?)
            .set("step_s", f64::from(*step_ticks) / f64::from(TICKS_PER_SECOND))
            .over(&self)
    }

    /// The settings as a snapshot keeps them, which mean the same from any working directory.
    fn to_recipe(&self) -> String {
        let mut recipe = names::recipe(self);
        recipe["threads"] = Value::Null;
        recipe.to_string()
    }

    /// Refuses a change to anything that is fixed.
    fn check_change(&self, new: &Self) -> Result<()> {
        let (old, new) = (json!(self), json!(new));
        let changed = FIXED.iter().find(|&key| old[key] != new[key]);
        changed.map_or(Ok(()), |key| {
            Err(invalid!("`{key}` is fixed when an environment is made, and cannot be configured"))
        })
    }

    /// The settings in a snapshot's `recipe`, with what is fixed taken from these.
    fn adopt(&self, recipe: &str) -> Result<Self> {
        let values = serde_json::from_str(recipe).map_err(|error| invalid!("{error}"))?;
        let (own, mut stored) = (json!(self), json!(Self::given(&Options { values, ..Options::new() })?));
        ensure!(stored["agents"] == own["agents"], "it was taken with `agents` of {}", stored["agents"]);
        for key in FIXED.into_iter().filter(|key| own.get(key).is_some()) {
            stored[key] = own[key].clone();
        }
        settings::from_value(stored)
    }
}

impl Realm {
    pub const ALL: [Self; 3] = [Self::Circuit, Self::City, Self::Offroad];

    /// The option that names its maps.
    pub fn key(self) -> &'static str {
        ["track", "city", "terrain"][self as usize]
    }

    /// Where one drives in it, for a message.
    pub fn place(self) -> &'static str {
        ["on a circuit", "in a city", "off road"][self as usize]
    }

    /// What things of it are for, for a message.
    pub fn purpose(self) -> &'static str {
        ["circuits", "a city", "a terrain"][self as usize]
    }

    /// Refuses options that name another world's maps.
    pub fn check(self, options: &Options) -> Result<()> {
        let other = Self::ALL.into_iter().find(|&other| other != self && options.values.contains_key(other.key()));
        other.map_or(Ok(()), |other| {
            let (key, purpose) = (other.key(), other.purpose());
            Err(invalid!("`{key}` is for {purpose}; {} the map is the `{}`", self.place(), self.key()))
        })
    }
}

/// Reads a range, as a list of its two ends.
pub fn least_and_most<'de, D: Deserializer<'de>>(input: D) -> Result<[f32; 2], D::Error> {
    let value = Value::deserialize(input)?;
    Deserialize::deserialize(&value)
        .map_err(|_| Error::custom(format!("expected two numbers, [least, most], not {value}")))
}

/// As JSON, with only the digits that its 32-bit floats have.
pub fn tidy(value: &impl Serialize) -> Value {
    serde_json::to_string(value).and_then(|text| serde_json::from_str(&text)).unwrap_or_default()
}
