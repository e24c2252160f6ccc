//! The city as a kind of world for the episode loop.

use std::sync::Arc;

use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::simd::{LANES, Level};
use hairpin_base::threads::Threads;
use hairpin_base::{Result, ensure};
use hairpin_env::{Batch, ExtraAction, Interface, Outcome, World, check_rows, think_in};
use hairpin_mind::Trace;
use hairpin_vehicle::TICKS_PER_SECOND;

use crate::actors::Casting;
use crate::pack::Pack;
use crate::sensors::Sensors;
use crate::{BEAT, CityInfo, Driver, Scenario, Start, Town};

/// The most cars, ambient ones included, that a batch may be expected to hold.
const MAX_BATCH_CARS: usize = 1 << 23;

/// A batch of towns.
pub type Cities = Batch<City>;

/// What is fixed when a batch is made.
pub struct Setup {
    /// Features and presets, each with any options.
    pub observation: Vec<String>,
    pub extra_actions: Vec<ExtraAction>,
    /// Seconds from one action to the next.
    pub step_s: f64,
    /// Whether to keep a trace of the minds.
    pub trace: bool,
    pub level: Level,
}

/// A scenario that is ready to be followed.
pub(crate) struct Staged {
    pub scenario: Arc<Scenario>,
    castings: Vec<Casting>,
}

/// The rules of a batch of towns.
pub struct City {
    sensors: Sensors,
    interface: Interface,
    extras: Vec<ExtraAction>,
    agents: usize,
    /// How many of the first towns keep a trace of their minds.
    pub(crate) traced: usize,
    level: Level,
    /// Those that towns follow. New episodes take the last.
    pub(crate) staged: Vec<Staged>,
}

impl City {
    /// Checks the settings, and prepares for a batch of so many `worlds`.
    pub fn new(setup: &Setup, scenario: Scenario, worlds: usize) -> Result<Self> {
        let (sensors, extras) = (Sensors::new(&setup.observation, setup.level)?, setup.extra_actions.clone());
        let actions = ExtraAction::names(&extras)?;
        let interface =
            Interface::new(sensors.features(), actions, Interface::ticks_in(setup.step_s, TICKS_PER_SECOND)?);
        let (agents, traced, level) = (scenario.agents, if setup.trace { worlds } else { 0 }, setup.level);
        let mut city = Self { sensors, interface, extras, agents, traced, level, staged: Vec::new() };
        city.staged.push(city.stage(Arc::new(scenario), worlds)?);
        Ok(city)
    }

    /// The scenario that new episodes follow.
    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.staged[self.staged.len() - 1].scenario
    }

    /// Stages a scenario, which each town takes up at its next reset.
    pub fn configure(cities: &mut Cities, scenario: Scenario) -> Result<()> {
        let staged = cities.world.stage(Arc::new(scenario), cities.count())?;
        let packs = &cities.packs;
        let is_followed =
            |old: &Staged| packs.iter().flat_map(|pack| &pack.scenarios).any(|own| Arc::ptr_eq(own, &old.scenario));
        cities.world.staged.retain(is_followed);
        cities.world.staged.push(staged);
        Ok(())
    }

    /// Moves an agent's control to the car with this id.
    pub fn shift(cities: &mut Cities, index: usize, agent: usize, id: u32) -> Result<()> {
        check_range("agent", agent, 0..=cities.world.agents - 1)?;
        cities.packs[index / LANES].play(index % LANES, |play| play.shift(agent, id))
    }

    /// Puts a seat's car back on the road, at rest.
    pub fn recover(cities: &mut Cities, index: usize, seat: usize) {
        cities.packs[index / LANES].play(index % LANES, |play| play.respawn(seat));
    }

    pub(crate) fn stage(&self, scenario: Arc<Scenario>, worlds: usize) -> Result<Staged> {
        ensure!(scenario.agents == self.agents, "`agents` cannot change");
        check_range("num_envs", worlds, 1..=hairpin_env::MAX_ENVS)?;
        let cars = scenario.cars();
        ensure!(
            worlds * cars <= MAX_BATCH_CARS,
            "{worlds} environments of about {cars} cars is over the limit of {MAX_BATCH_CARS} cars"
        );
        let castings = Casting::all(&scenario, &self.interface, self.level)?;
        check_rows(worlds * self.agents, self.interface.observation_size())?;
        castings
            .iter()
            .try_for_each(|casting| check_rows(worlds * casting.seats.len(), casting.interface.observation_size()))?;
        Ok(Staged { scenario, castings })
    }

    fn think(&self, packs: &mut [Pack], threads: &Threads) -> Result<()> {
        let minds = || self.staged.iter().filter_map(|staged| staged.scenario.minds.as_ref());
        let think = |index: usize, pack: &mut Pack| {
            if pack.towns[0].tick.is_multiple_of(self.interface.step_ticks) {
                pack.thoughts.clear();
            }
            (0..pack.towns.len()).try_for_each(|lane| {
                let mut trace = Trace::new();
                let result =
                    pack.play(lane, |play| play.think((index * LANES + lane < self.traced).then_some(&mut trace)));
                pack.thoughts.extend(trace.into_iter().map(|entry| (lane, entry)));
                result
            })
        };
        if minds().next().is_none() {
            return Ok(());
        }
        think_in(packs, threads, minds().any(|minds| minds.has_leaves), think)
    }

    fn castings(&self) -> impl Iterator<Item = (&Arc<Scenario>, &Casting)> + Clone {
        self.staged.iter().flat_map(|staged| staged.castings.iter().map(|casting| (&staged.scenario, casting)))
    }
}

impl World for City {
    type Pack = Pack;
    type Start = Start;
    type Info = CityInfo;

    fn interface(&self) -> &Interface {
        &self.interface
    }

    fn agents(&self) -> usize {
        self.agents
    }

    fn pack(&self, worlds: usize) -> Pack {
        Pack::new(std::iter::repeat_n((Arc::clone(self.scenario()), Town::default()), worlds))
    }

    fn check_start(&self, _random: &Stream, start: &Start) -> Result<()> {
        start.check(self.scenario())
    }

    fn reset(&self, pack: &mut Pack, lane: usize, random: &Stream, start: &Start) {
        pack.scenarios[lane] = Arc::clone(self.scenario());
        pack.towns[lane] = Town::begin(self.scenario(), random, start);
        pack.thoughts.retain(|&(other, _)| other != lane);
        pack.play(lane, |_| ());
    }

    fn ticks_between_consults(&self) -> u32 {
        let has_minds = self.staged.iter().any(|staged| staged.scenario.minds.is_some());
        let periods = self.castings().map(|(_, casting)| casting.interface.step_ticks).chain(has_minds.then_some(BEAT));
        let step = self.interface.step_ticks;
        (1..=step).rfind(|&ticks| periods.clone().chain([step]).all(|period| period.is_multiple_of(ticks))).unwrap_or(1)
    }

    fn consult(&self, packs: &mut [Pack], threads: &Threads) -> Result<()> {
        self.think(packs, threads)?;
        // An actor with the same seats in several scenarios is called once for them all.
        for (index, (_, casting)) in self.castings().enumerate() {
            if !self.castings().take(index).any(|(_, earlier)| casting.is_same(earlier)) {
                let is_in = |scenario: &Arc<Scenario>| {
                    self.castings().any(|(own, other)| Arc::ptr_eq(own, scenario) && casting.is_same(other))
                };
                casting.consult(packs, threads, is_in)?;
            }
        }
        Ok(())
    }

    fn begin_step(&self, pack: &mut Pack, actions: &[f32]) {
        let entries = self.interface.actions.len();
        for (lane, actions) in actions.chunks(self.agents * entries).enumerate() {
            pack.play(lane, |play| {
                play.town.entrants.iter_mut().for_each(|entrant| entrant.step = Default::default());
                for (seat, action) in actions.chunks(entries).enumerate() {
                    if matches!(play.scenario.seats[seat].driver, Driver::Agent) {
                        play.act(seat, action, &self.extras);
                    }
                }
            });
        }
    }

    fn advance(&self, pack: &mut Pack, ticks: u32) {
        pack.advance(self.level, ticks);
    }

    fn end_step(&self, pack: &mut Pack, outcomes: &mut [Outcome]) -> [bool; LANES] {
        let mut is_over = [false; LANES];
        for (lane, outcomes) in outcomes.chunks_mut(self.agents).enumerate() {
            is_over[lane] = pack.play(lane, |play| play.end_step(outcomes));
        }
        is_over
    }

    fn observe(&self, pack: &Pack, observations: &mut [f32]) {
        for (row, out) in observations.chunks_mut(self.interface.observation_size()).enumerate() {
            self.sensors.observe(&pack.scene(row / self.agents), row % self.agents, out);
        }
    }

    fn report(&self, pack: &Pack, infos: &mut [CityInfo]) {
        for (row, info) in infos.iter_mut().enumerate() {
            *info = pack.scene(row / self.agents).info(row % self.agents);
        }
    }

    fn weight(&self) -> usize {
        4 * self.scenario().seats.len() + self.scenario().cars() / 4
    }
}
