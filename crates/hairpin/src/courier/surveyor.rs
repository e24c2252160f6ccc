//! Making an off-road scenario from its settings.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use hairpin_base::random::digest;
use hairpin_base::settings::check_range;
use hairpin_base::threads::Threads;
use hairpin_base::{Context, Result};
use hairpin_offroad::{Courier, Driver, MAX_HUNTERS, Map, Scenario, Seat};
use serde_json::{Value, json};

use super::CourierSettings;
use crate::names;
use crate::options::Supplied;
use crate::worlds::{MAX_MAPS, Plan};

/// A terrain's name, its fingerprint unless the name alone fixes it, and the bits of its `trip_m`.
type Key = (String, Option<u64>, [u32; 2]);

/// The maps that are in use anywhere in the process, with their terrains' fingerprints. One takes a second to make and
/// many megabytes to keep, and no result depends on who shares it.
static MAPS: Mutex<BTreeMap<Key, (Weak<Map>, u64)>> = Mutex::new(BTreeMap::new());

/// The courier is the scripted `player`, if there is one.
pub fn survey(settings: &CourierSettings, supplied: &Supplied, player: Option<&str>) -> Result<Scenario> {
    let rules = settings.rules();
    rules.check().and(check_range("hunters", settings.hunters, 0..=MAX_HUNTERS))?;
    check_range("the number of terrains", settings.terrain.len(), 1..=MAX_MAPS)?;
    let driver = player.map_or(Ok(Driver::Agent), names::scripted_courier).within("the driver")?;
    let (car, (seats, identities)) = (names::car(&settings.car)?, seats(settings, supplied).within("`opponents`")?);

    let maps = Threads::new(settings.threads)?.map(&settings.terrain, |name| map(name, settings.trip_m, supplied));
    let (maps, prints): (_, Vec<_>) = maps.into_iter().collect::<Result<_>>()?;
    let identity = json!([rules, prints, car, format!("{driver:?}"), identities]);
    let mut scenario = Scenario::new(rules, maps, Courier { car, driver }, seats)?;
    scenario.fingerprint = digest(identity.to_string().as_bytes());
    scenario.recipe = settings.to_recipe();
    Ok(scenario)
}

/// A map, and its terrain's fingerprint. A file is read afresh, since it may have changed.
fn map(name: &str, trip_m: [f32; 2], supplied: &Supplied) -> Result<(Arc<Map>, u64)> {
    let make = || {
        let terrain = supplied.terrains.get(name).cloned().map_or_else(|| names::terrain(name).map(Arc::new), Ok)?;
        Ok((names::fingerprint(&terrain), terrain))
    };
    let made = (!name.starts_with(names::GENERATED)).then(make).transpose()?;
    let key = (name.to_owned(), made.as_ref().map(|(print, _)| *print), trip_m.map(f32::to_bits));
    let maps = || MAPS.lock().unwrap_or_else(PoisonError::into_inner);
    let known = maps().get(&key).and_then(|(map, print)| Some((map.upgrade()?, *print)));
    if let Some(known) = known {
        return Ok(known);
    }
    let (print, terrain) = made.map_or_else(make, Ok)?;
    let map = Arc::new(Map::new(name, terrain, trip_m)?);
    let mut maps = maps();
    maps.retain(|_, (map, _)| map.strong_count() > 0);
    maps.insert(key, (Arc::downgrade(&map), print));
    Ok((map, print))
}

/// Each hunter's seat, and what tells it from any other. Every name is checked, even one that no seat is left for.
fn seats(settings: &CourierSettings, supplied: &Supplied) -> Result<(Vec<Seat>, Vec<Value>)> {
    let opponents = settings.opponents();
    if opponents == ["none"] {
        return Ok(Default::default());
    }
    let read = |name| Ok((name, names::hunter(String::as_str(name), supplied)?));
    let known: BTreeMap<_, _> = BTreeSet::from_iter(&opponents).into_iter().map(read).collect::<Result<_>>()?;
    Ok(opponents.iter().cycle().take(settings.hunters).map(|name| known[name].clone()).collect())
}
