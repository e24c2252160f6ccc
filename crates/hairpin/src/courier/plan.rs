//! Off road as one of the worlds on a map.

use hairpin_base::{Result, ensure};
use hairpin_env::Reset;
use hairpin_offroad::{Offroad, Scenario, Start, Treks};
use hairpin_replay::Thought;

use super::{CourierSettings, CourierStart, surveyor};
use crate::Options;
use crate::options::Supplied;
use crate::worlds::{Kind, Plan, Realm, Running};

impl Kind for CourierSettings {
    type World = Offroad;
    type Player = String;
}

impl Plan for CourierSettings {
    type Scenario = Scenario;
    type Start = CourierStart;

    const REALM: Realm = Realm::Offroad;

    fn given(options: &Options) -> Result<Self> {
        ensure!(!options.values.contains_key("agents"), "off road there is one agent, the courier, and no `agents`");
        Self::REALM.check(options).and_then(|()| options.over(&Self::default()))
    }

    fn running(&self) -> Running {
        let Self { autoreset_mode, threads, trace, step_s, .. } = *self;
        Running { autoreset_mode, threads, trace, step_s }
    }

    fn places(&self) -> &[String] {
        &self.terrain
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.opponents.iter().chain(&self.terrain)
    }

    fn survey(&self, supplied: &mut Supplied, player: Option<&str>) -> Result<Scenario> {
        surveyor::survey(self, supplied, player)
    }

    fn world(&self, scenario: Scenario, worlds: usize) -> Result<Offroad> {
        Offroad::new(&self.setup()?, scenario, worlds)
    }

    fn reset(&CourierStart { seed, terrain, origin, heading, destination }: &CourierStart) -> Result<Reset<Start>> {
        Ok(Reset { seed, start: Start { map: terrain, origin, heading, destination } })
    }

    fn configure(treks: &mut Treks, scenario: Scenario) -> Result<()> {
        Offroad::configure(treks, scenario)
    }

    fn recipe(offroad: &Offroad) -> (u64, &str) {
        (offroad.scenario().fingerprint, &offroad.scenario().recipe)
    }

    fn snapshot(treks: &Treks) -> Result<Vec<u8>> {
        hairpin_offroad::snapshot(treks)
    }

    fn restore(treks: &mut Treks, snapshot: &[u8], cook: impl Fn(&str) -> Result<Scenario>) -> Result<()> {
        hairpin_offroad::restore(treks, snapshot, cook)
    }

    fn thoughts(treks: &Treks, env: usize) -> Vec<Thought> {
        Offroad::thoughts(treks, env).map(hairpin_judge::thought).collect()
    }
}
