//! Holding the player's driver to what an agent could do, so that its laps are episodes of the environment.
//!
//! A driver decides at its own period, and may press both pedals. Here the car gets only what one action can say, and
//! keeps it for the whole step. The same seed and actions then give an agent the same episode.

use hairpin_base::simd::LANES;
use hairpin_env::driver::{Command, Driver};

use crate::actions::command;
use crate::pack::{Pack, Runner};
use crate::{ExtraAction, Race, Races, Scenario};

impl Race {
    /// Holds the player's driver to an agent's actions, from the next reset.
    pub fn demonstrate(races: &mut Races) {
        let race = &mut races.world;
        race.demonstrates = true;
        for venue in race.scenarios.iter_mut().flatten().flat_map(|staged| &mut staged.scenario.venues) {
            // An agent's tricks are as good as can be.
            venue.seats[0].skills.tricks = 1.0;
        }
    }

    /// The action that one race's player took in the latest step.
    pub fn action_taken(races: &Races, index: usize) -> Vec<f32> {
        action(&races.final_pack(index).runners[0], index % LANES, &races.world.extras)
    }
}

impl Scenario {
    /// The fewest ticks between the decisions of the player's driver, if it is scripted.
    pub fn pilot_period(&self) -> Option<u32> {
        let period = |driver: &Option<Driver>| match driver {
            Some(Driver::Pilot(pilot)) => Some(pilot.period()),
            _ => None,
        };
        self.venues.iter().filter_map(|venue| period(&venue.seats[0].driver)).min()
    }
}

/// Overrules the player's driver for one tick, after it has had its say.
pub fn hold(race: &Race, pack: &mut Pack) {
    let runner = &mut pack.runners[0];
    for (lane, held) in pack.held.iter_mut().enumerate().take(pack.worlds) {
        if (pack.marshal.tick[lane] as u32).is_multiple_of(race.step_ticks()) {
            *held = command(&action(runner, lane, &race.extras), &race.extras);
        }
        runner.obey(lane, *held);
        // A call to the pits stands until the entry, so it needs no holding.
        runner.wish(lane, Command { pit: None, ..*held });
    }
}

/// The action that is nearest to what one lane's driver is asking for.
fn action(Runner { controls, kit, visit, .. }: &Runner, lane: usize, extras: &[ExtraAction]) -> Vec<f32> {
    let switches = extras.iter().map(|extra| match extra {
        ExtraAction::Reverse => controls.reverse[lane],
        ExtraAction::Item => kit.wishes[0][lane],
        ExtraAction::Trick => kit.wishes[1][lane],
        ExtraAction::Pit => visit.is_called[lane],
        ExtraAction::Shift => 0.0,
    });
    let pedal = controls.throttle[lane] - controls.brake[lane];
    [controls.steer[lane], pedal].into_iter().chain(switches.map(|on| 2.0 * on - 1.0)).collect()
}
