//! Snapshots of races. Beside each race's columns they hold the scenarios, by fingerprint and by recipe.

use std::collections::BTreeMap;

use hairpin_base::simd::LANES;
use hairpin_base::{Context, Result, ensure, invalid};
use hairpin_env::World;
use hairpin_vehicle::check_size;
use serde::{Deserialize, Serialize};

use crate::pack::{Pack, Runner};
use crate::rules::MAX_SEATS;
use crate::{Races, Scenario};

#[derive(Serialize, Deserialize)]
struct Notes {
    step_ticks: u32,
    delay_ticks: usize,
    #[serde(default)]
    further_agents: usize,
    seats: usize,
    current: usize,
    scenarios: Vec<Option<Known>>,
    /// The state of the minds in each race that has any, as JSON. As text, its numbers keep their very bits.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    minds: BTreeMap<usize, String>,
}

#[derive(Serialize, Deserialize)]
struct Known {
    fingerprint: u64,
    recipe: String,
}

/// The whole state of a batch: cars, drivers, directors, timers, seeds and settings.
pub fn snapshot(races: &Races) -> Result<Vec<u8>> {
    let race = &races.world;
    let known = |scenario: &Scenario| Known { fingerprint: scenario.fingerprint(), recipe: scenario.recipe.clone() };
    let minds = |index: usize| {
        let state = races.packs[index / LANES].minds[index % LANES].as_ref()?;
        Some((index, serde_json::to_string(state).ok()?))
    };
    races.snapshot(Notes {
        step_ticks: race.step_ticks(),
        delay_ticks: race.delay_ticks,
        further_agents: race.agents() - 1,
        seats: races.packs[0].runners.len(),
        current: race.current,
        minds: (0..races.count()).filter_map(minds).collect(),
        scenarios: race.scenarios.iter().map(|staged| staged.as_ref().map(|staged| known(&staged.scenario))).collect(),
    })
}

/// Returns a batch to a snapshot. A scenario that the batch lacks is made from its recipe by `cook`. If anything
/// is refused, nothing changes.
pub fn restore(races: &mut Races, bytes: &[u8], cook: impl Fn(&str) -> Result<Scenario>) -> Result<()> {
    let snapshot = races.read_snapshot::<Notes>(bytes)?;
    let (notes, race) = (&snapshot.notes, &races.world);
    ensure!(
        (notes.step_ticks, notes.delay_ticks) == (race.interface().step_ticks, race.delay_ticks),
        "the snapshot was taken with another `step_s` or `action_delay_s`"
    );
    let (stored, agents) = (notes.further_agents.saturating_add(1), race.agents());
    ensure!(stored == agents, "the snapshot was taken with `agents` of {stored}, but this batch has {agents}");
    let find = |known: &Known| {
        let mut ours = race.scenarios.iter().flatten().map(|staged| &staged.scenario);
        if let Some(scenario) = ours.find(|scenario| scenario.fingerprint() == known.fingerprint) {
            return race.stage(scenario.clone());
        }
        let scenario = cook(&known.recipe).within("the snapshot's settings")?;
        ensure!(scenario.fingerprint() == known.fingerprint, "a track, car or driver has changed since the snapshot");
        race.stage(scenario)
    };
    let scenarios = notes.scenarios.iter().map(|known| known.as_ref().map(find).transpose());
    let scenarios = scenarios.collect::<Result<Vec<_>>>()?;

    let seats = notes.seats.min(MAX_SEATS);
    let venue = |scenario: usize, venue: usize| {
        let scenario = scenarios.get(scenario).and_then(|staged| Some(&staged.as_ref()?.scenario));
        let found = scenario.and_then(|scenario| Some((scenario.venues.get(venue)?, &scenario.rules)));
        found.filter(|(venue, _)| venue.seats.len() <= seats).ok_or_else(|| invalid!("the snapshot is damaged"))
    };
    let (current, first) = (notes.current, venue(notes.current, 0)?.0);
    let count = races.count();
    let sizes = (0..count).step_by(LANES).map(|start| LANES.min(count - start));
    let mut packs: Vec<_> = sizes.map(|worlds| Pack::parked(worlds, first, seats, race.delay_ticks)).collect();
    for (index, state) in notes.minds.range(..count) {
        packs[index / LANES].minds[index % LANES] =
            Some(serde_json::from_str(state).map_err(|error| invalid!("the snapshot is damaged: {error}"))?);
    }
    races.restore(snapshot, packs, |pack| {
        for lane in 0..pack.worlds {
            let (scenario, index) = (pack.marshal.scenario[lane] as usize, pack.marshal.venue[lane] as usize);
            let (venue, rules) = venue(scenario, index)?;
            pack.furnish(lane, venue, rules);
            match (scenarios[scenario].as_ref().and_then(|staged| staged.minds[index].as_ref()), &pack.minds[lane]) {
                (Some(minds), Some(state)) => minds.check(state).within("the snapshot is damaged")?,
                (None, None) => {}
                _ => return Err(invalid!("the snapshot is damaged: its minds are not its drivers'")),
            }
        }
        pack.unstow();
        pack.runners.iter().try_for_each(check_motion)
    })?;
    (races.world.scenarios, races.world.current) = (scenarios, current);
    Ok(())
}

/// Refuses a stored car from which the physics would overflow.
fn check_motion(runner: &Runner) -> Result<()> {
    runner.body.check(&runner.ground)?;
    runner.tuning.check()?;
    check_size("tuning", &[runner.luck, [runner.handicap.power, runner.handicap.grip]], 1e3)?;
    check_size("fuel, wear or damage", &runner.stint, 1e9)
}
