//! Settings by name, with any objects that they refer to.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use hairpin_base::{Result, ensure, invalid, settings};
use hairpin_drivatar::Drivatar;
use hairpin_env::driver::Actor;
use hairpin_nav::Terrain;
use hairpin_policy::Policy;
use hairpin_track::Track;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::Mind;
use crate::city::KnownCities;
use crate::workshop::Workshop;

/// How many objects an environment keeps after its settings have stopped naming them.
const SPARE_OBJECTS: usize = 64;

/// Settings that differ from the defaults. They are checked when they are used.
///
/// ```
/// let options = hairpin::Options::new().set("laps", 5).set("opponents", ["line:skill=0.7"]).set("reward.wall", 0.1);
/// ```
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) values: Map<String, Value>,
    pub(crate) supplied: Supplied,
    /// Those of the supplied drivers that are policies, for training to start from.
    pub(crate) policies: BTreeMap<String, Policy>,
    /// The races of a meeting that are this process's to run, if not all.
    pub(crate) share: Option<Range<usize>>,
}

/// Tracks, terrains and drivers that were given as objects, under the names that stand for them in the settings.
#[derive(Clone, Default)]
pub struct Supplied {
    pub tracks: BTreeMap<String, Track>,
    pub terrains: BTreeMap<String, Arc<Terrain>>,
    pub actors: BTreeMap<String, Arc<dyn Actor>>,
    pub drivatars: BTreeMap<String, Arc<Drivatar>>,
    pub minds: BTreeMap<String, Mind>,
    /// Courses and lines that need not be made again.
    pub workshop: Workshop,
    /// Likewise the maps of cities.
    pub cities: KnownCities,
}

impl Options {
    /// No changes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one key. Dots reach into tables, as in `ppo.epochs`.
    #[must_use]
    pub fn set(mut self, key: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).unwrap_or_else(|error| error.to_string().into());
        let (head, value) = match key.split_once('.') {
            Some((head, path)) => (head, settings::nested(path, value)),
            None => (key, value),
        };
        settings::merge(self.values.entry(head).or_insert(Value::Null), value);
        self
    }

    /// Gives a track a name that these options can use as a `track`.
    pub fn name_track(&mut self, track: &Track) -> String {
        let name = format!("{}#{:016x}", track.name(), track.fingerprint());
        self.supplied.tracks.insert(name.clone(), track.clone());
        name
    }

    /// Gives a terrain a name that these options can use as a `terrain`.
    pub fn name_terrain(&mut self, terrain: &Arc<Terrain>) -> String {
        let name = format!("terrain#{:016x}", crate::names::fingerprint(terrain));
        self.supplied.terrains.insert(name.clone(), Arc::clone(terrain));
        name
    }

    /// Gives a policy a name that these options can use as a driver.
    pub fn name_policy(&mut self, policy: &Policy) -> Result<String> {
        let name = format!("policy#{:016x}", hairpin_base::random::digest(&policy.to_bytes()?));
        self.policies.insert(name.clone(), policy.clone());
        Ok(self.name_actor(name, Arc::new(policy.clone())))
    }

    /// Gives a Drivatar a name that these options can use as a driver, or as its `car`.
    pub fn name_drivatar(&mut self, drivatar: &Drivatar) -> Result<String> {
        let name = format!("{}#{:016x}", drivatar.name(), hairpin_base::random::digest(&drivatar.to_bytes()?));
        self.supplied.drivatars.insert(name.clone(), Arc::new(drivatar.clone()));
        Ok(name)
    }

    /// Gives a mind a name that these options can use as a driver.
    pub fn name_mind(&mut self, mind: &Mind) -> String {
        // Two minds may differ only in what their leaves do, or in their drivers.
        let tag = mind.identity() ^ hairpin_base::random::digest(json!(mind.options).to_string().as_bytes());
        let is_free =
            |name: &String| self.supplied.minds.get(name).is_none_or(|other| Arc::ptr_eq(&other.core, &mind.core));
        let mut names = (0..).map(|number| format!("{}#{:016x}", mind.title(), tag.wrapping_add(number)));
        let name = names.find(is_free).unwrap_or_default();
        self.supplied.minds.insert(name.clone(), mind.clone());
        name
    }

    #[doc(hidden)]
    pub fn name_actor(&mut self, name: String, actor: Arc<dyn Actor>) -> String {
        self.supplied.actors.insert(name.clone(), actor);
        name
    }

    /// Removes one key, and reads it.
    pub(crate) fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        let table = self.values.remove(key).map(|value| settings::from_value(json!({ key: value }))).transpose()?;
        Ok(table.and_then(|mut table: BTreeMap<String, Option<T>>| table.remove(key)?))
    }

    /// `defaults` with these changes made.
    pub(crate) fn over<T: Serialize + DeserializeOwned>(&self, defaults: &T) -> Result<T> {
        let mut values = serde_json::to_value(defaults).map_err(|error| invalid!("{error}"))?;
        for (key, value) in &self.values {
            // `endurance` is a table only while it is on.
            let is_table = values.get(key).is_some_and(Value::is_object) && key != "endurance";
            ensure!(!is_table || value.is_object() || value.is_null(), "`{key}` must be a table of keys, not {value}");
            if !(is_table && value.is_null()) {
                settings::merge(&mut values, json!({ key: value }));
            }
        }
        settings::from_value(values)
    }
}

impl Supplied {
    /// These objects, with no map that was read before, since its file may have changed.
    pub fn without_maps(&self) -> Self {
        Self { cities: KnownCities::default(), ..self.clone() }
    }

    /// Adds `newer` objects. Old ones stay, for the snapshots that name them, until there are too many; then only
    /// the newer and the `wanted` do.
    pub fn updated<'a>(&self, newer: &Self, wanted: impl Iterator<Item = &'a String>) -> Self {
        let (mut kept, wanted) = (self.clone(), wanted.collect::<BTreeSet<_>>());
        let counts =
            [kept.tracks.len(), kept.terrains.len(), kept.actors.len(), kept.drivatars.len(), kept.minds.len()];
        if counts.iter().sum::<usize>() > wanted.len() + SPARE_OBJECTS {
            kept.terrains.retain(|name, _| wanted.contains(name));
            kept.tracks.retain(|name, _| wanted.contains(name));
            kept.actors.retain(|name, _| wanted.contains(name));
            kept.drivatars.retain(|name, _| wanted.contains(name));
            kept.minds.retain(|name, _| wanted.iter().any(|wanted| wanted.starts_with(name)));
        }
        kept.minds.extend(newer.minds.clone());
        kept.drivatars.extend(newer.drivatars.clone());
        kept.terrains.extend(newer.terrains.clone());
        kept.tracks.extend(newer.tracks.clone());
        // A driver that is given again stays the one driver, so that it is still called once a batch.
        kept.actors = newer.actors.clone().into_iter().chain(kept.actors).collect();
        kept
    }
}
