//! Making a city's scenario from its settings.

use std::collections::BTreeMap;
use std::sync::Arc;

use hairpin_base::random::digest;
use hairpin_base::settings::check_range;
use hairpin_base::threads::Threads;
use hairpin_base::{Context, Result};
use hairpin_city::{Driver, MAX_CARS, Role, Scenario, Seat};
use hairpin_streets::Streets;
use serde_json::json;

use super::CitySettings;
use crate::names;
use crate::options::Supplied;
use crate::worlds::{MAX_MAPS, Plan};

/// The maps that were last used, which need not be read again. Each goes by its name and whether it is left-handed.
#[derive(Clone, Default)]
pub struct KnownCities(BTreeMap<(String, bool), Arc<Streets>>);

impl KnownCities {
    /// The agents' seats are the `player`'s, if there is one.
    pub fn survey(&mut self, settings: &CitySettings, supplied: &Supplied, player: Option<&str>) -> Result<Scenario> {
        let (rules, traffic) = (settings.rules(), settings.traffic());
        rules.check().and(traffic.check())?;
        check_range("agents", settings.agents, 1..=MAX_CARS)?;
        check_range("num_cars", settings.cars(), 1..=MAX_CARS)?;
        check_range("the number of cities", settings.city.len(), 1..=MAX_MAPS)?;
        let (seats, identities) = seats(settings, supplied, player)?;

        let (threads, left_hand) = (Threads::new(settings.threads)?, settings.left_hand);
        let maps = threads.map(&settings.city, |name| {
            let known = self.0.get(&(name.clone(), left_hand)).cloned();
            let streets = known.map_or_else(|| names::city(name, left_hand).map(Arc::new), Ok)?;
            hairpin_traffic::Rules::new(streets, traffic.clone()).map(Arc::new)
        });
        let maps = maps.into_iter().collect::<Result<Vec<_>>>()?;
        let prints: Vec<_> = maps.iter().map(|map| map.streets.fingerprint()).collect();
        let mut scenario = Scenario::new(rules, maps, seats, settings.agents)?;
        scenario.fingerprint = digest(json!([scenario.rules, traffic, prints, identities]).to_string().as_bytes());
        scenario.recipe = settings.to_recipe();
        let named = settings.city.iter().zip(&scenario.maps);
        self.0 = named.map(|(name, map)| ((name.clone(), left_hand), Arc::clone(&map.streets))).collect();
        Ok(scenario)
    }
}

/// Each seat, and what tells it from any other. Seats of one name share one driver.
fn seats(
    settings: &CitySettings,
    supplied: &Supplied,
    player: Option<&str>,
) -> Result<(Vec<Seat>, Vec<serde_json::Value>)> {
    let (car, opponents) = (names::car(&settings.car)?, settings.opponents());
    let (mut rota, mut known) = (opponents.iter().cycle(), BTreeMap::new());
    let seat = |index: usize| {
        let (key, name) = match Role::of(settings.mission, settings.agents, index) {
            _ if index < settings.agents => ("the driver", player),
            Role::Fugitive => ("`fugitive`", Some(settings.fugitive.as_str())),
            _ => ("`opponents`", rota.next().map(String::as_str)),
        };
        let Some(name) = name else {
            return Ok((Seat { driver: Driver::Agent, mind: None, car: car.clone() }, json!(car)));
        };
        known.entry(name).or_insert_with(|| names::city_seat(name, &car, supplied)).clone().within(key)
    };
    (0..settings.cars()).map(seat).collect()
}
