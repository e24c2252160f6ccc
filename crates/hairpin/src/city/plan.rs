//! The city as one of the worlds on a map.

use hairpin_base::{Result, ensure};
use hairpin_city::{Cities, City, Mission, Placement, Scenario, Start};
use hairpin_env::Reset;
use hairpin_replay::Thought;

use super::{CitySettings, CityStart};
use crate::Options;
use crate::options::Supplied;
use crate::worlds::{Kind, Plan, Realm, Running};

impl Kind for CitySettings {
    type World = City;
    type Player = String;
}

impl Plan for CitySettings {
    type Scenario = Scenario;
    type Start = CityStart;

    const REALM: Realm = Realm::City;

    fn given(options: &Options) -> Result<Self> {
        Self::read(options, Mission::Errand)
    }

    fn running(&self) -> Running {
        let Self { autoreset_mode, threads, trace, step_s, .. } = *self;
        Running { autoreset_mode, threads, trace, step_s }
    }

    fn places(&self) -> &[String] {
        &self.city
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.opponents.iter().chain([&self.fugitive])
    }

    fn survey(&self, supplied: &mut Supplied, player: Option<&str>) -> Result<Scenario> {
        let mut cities = std::mem::take(&mut supplied.cities);
        cities.survey(self, supplied, player).inspect(|_| supplied.cities = cities)
    }

    fn world(&self, scenario: Scenario, worlds: usize) -> Result<City> {
        City::new(&self.setup()?, scenario, worlds)
    }

    fn reset(&CityStart { seed, city, origin, heading, destination }: &CityStart) -> Result<Reset<Start>> {
        ensure!(origin.is_some() || heading.is_none(), "`heading` needs an `origin`");
        let [origin, destination] =
            [(origin, heading), (destination, None)].map(|(point, heading)| Some(Placement { point: point?, heading }));
        Ok(Reset { seed, start: Start { map: city, origin, destination } })
    }

    fn configure(cities: &mut Cities, scenario: Scenario) -> Result<()> {
        City::configure(cities, scenario)
    }

    fn recipe(city: &City) -> (u64, &str) {
        (city.scenario().fingerprint, &city.scenario().recipe)
    }

    fn snapshot(cities: &Cities) -> Result<Vec<u8>> {
        hairpin_city::snapshot(cities)
    }

    fn restore(cities: &mut Cities, snapshot: &[u8], cook: impl Fn(&str) -> Result<Scenario>) -> Result<()> {
        hairpin_city::restore(cities, snapshot, cook)
    }

    fn thoughts(cities: &Cities, env: usize) -> Vec<Thought> {
        City::thoughts(cities, env).map(hairpin_judge::thought).collect()
    }
}
