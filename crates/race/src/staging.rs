//! The scenarios that a batch's races follow: taking new ones in, dropping old ones, and finding each race's.

use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::simd::LANES;
use hairpin_base::{Result, ensure};
use hairpin_env::check_rows;
use hairpin_env::driver::Driver;

use crate::actors::Role;
use crate::minds::Minds;
use crate::pack::{Pack, Runner};
use crate::rules::MAX_SEATS;
use crate::{Race, Races, Scenario, Start, Venue};

/// The most cars in a batch: about 4 GB of state.
const MAX_BATCH_CARS: usize = 1 << 22;

/// A scenario in use.
pub(crate) struct Staged {
    pub scenario: Scenario,
    pub roles: Vec<Role>,
    /// Each venue's.
    pub minds: Vec<Option<Minds>>,
    /// Whether anyone in it needs asking every tick.
    pub scripted: bool,
}

impl Staged {
    fn check_observations(&self, worlds: usize) -> Result<()> {
        self.roles.iter().map(Role::shape).try_for_each(|[seats, size]| check_rows(worlds * seats, size))
    }
}

impl Race {
    /// Refuses a batch of `worlds` races of `cars` that would not fit in memory.
    pub fn check_size(worlds: usize, cars: usize) -> Result<()> {
        check_range("num_envs", worlds, 1..=hairpin_env::MAX_ENVS)?;
        ensure!(
            worlds * cars.min(MAX_SEATS) <= MAX_BATCH_CARS,
            "`num_envs` × `num_cars` is over the limit of {MAX_BATCH_CARS}"
        );
        Ok(())
    }

    /// Refuses a batch of `worlds` races whose observations would not fit in memory.
    pub fn check_observations(&self, worlds: usize) -> Result<()> {
        check_rows(worlds * self.agents, self.sensors.size()).and(self.staged(self.current).check_observations(worlds))
    }

    /// The scenario that new episodes follow.
    pub fn scenario(&self) -> &Scenario {
        &self.staged(self.current).scenario
    }

    /// Makes `scenario` the one that each race follows from its next reset.
    pub fn configure(races: &mut Races, scenario: Scenario) -> Result<()> {
        Self::retire_unused(races);
        races.world.current = Self::admit(races, scenario)?;
        Ok(())
    }

    /// Makes a scenario available to a [`Start`], until it is retired.
    pub fn admit(races: &mut Races, scenario: Scenario) -> Result<usize> {
        let staged = races.world.stage(scenario)?;
        let seats = staged.scenario.venues[0].seats.len();
        Self::check_size(races.count(), seats).and(staged.check_observations(races.count()))?;
        for pack in &mut races.packs {
            pack.runners.resize(seats.max(pack.runners.len()), Runner::parked());
            pack.chassis.resize(pack.runners.len(), pack.chassis[0].clone());
        }
        let scenarios = &mut races.world.scenarios;
        let index = scenarios.iter().position(Option::is_none).unwrap_or(scenarios.len());
        scenarios.resize_with(scenarios.len().max(index + 1), || None);
        scenarios[index] = Some(staged);
        Ok(index)
    }

    /// Drops the scenarios that no race follows.
    pub fn retire_unused(races: &mut Races) {
        let mut used = vec![false; races.world.scenarios.len()];
        used[races.world.current] = true;
        for index in 0..races.count() {
            for pack in [&races.packs[index / LANES], races.final_pack(index)] {
                used[pack.marshal.scenario[index % LANES] as usize] = true;
            }
        }
        races.world.scenarios.iter_mut().zip(used).filter(|(_, used)| !used).for_each(|(staged, _)| *staged = None);
    }

    pub(crate) fn stage(&self, scenario: Scenario) -> Result<Staged> {
        scenario.check()?;
        ensure!(scenario.venues.iter().all(|venue| venue.agents == self.agents), "`agents` cannot change");
        let roles = Role::all(&scenario, &self.interface)?;
        let venue = &scenario.venues[0];
        let has_pilot = venue.seats.iter().any(|seat| matches!(seat.driver, Some(Driver::Pilot(_))));
        let (scripted, minds) =
            (has_pilot || venue.director.is_some() || venue.arcade.is_some(), scenario.venues.iter());
        Ok(Staged { scripted, minds: minds.map(Minds::of).collect::<Result<_>>()?, scenario, roles })
    }

    #[inline]
    pub(crate) fn staged(&self, index: usize) -> &Staged {
        self.scenarios[index].as_ref().expect("a scenario stays while a race follows it")
    }

    #[inline]
    pub(crate) fn staged_in(&self, pack: &Pack, lane: usize) -> (&Staged, &Venue) {
        let staged = self.staged(pack.marshal.scenario[lane] as usize);
        (staged, &staged.scenario.venues[pack.marshal.venue[lane] as usize])
    }

    #[inline]
    pub(crate) fn venue(&self, pack: &Pack, lane: usize) -> &Venue {
        self.staged_in(pack, lane).1
    }

    #[inline]
    pub(crate) fn minds(&self, pack: &Pack, lane: usize) -> Option<&Minds> {
        self.staged(pack.marshal.scenario[lane] as usize).minds[pack.marshal.venue[lane] as usize].as_ref()
    }

    /// The scenario and the venue that a start leads to.
    pub(crate) fn choose(&self, random: &Stream, start: &Start) -> (usize, usize) {
        let scenario = start.scenario.unwrap_or(self.current);
        let (first, count) = start.venues.unwrap_or((0, self.staged(scenario).scenario.venues.len()));
        (scenario, first + random.named("venue").below(count))
    }
}
