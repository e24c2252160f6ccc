//! Collecting each race's result as it ends.

use hairpin_env::Outcome;
use hairpin_race::{Race, Races};

use crate::RaceResult;

/// The results of the first episode in each world of a batch.
pub struct Scorer {
    /// The reference lap at each venue.
    references: Vec<f64>,
    results: Vec<Option<RaceResult>>,
}

impl Scorer {
    /// A scorer for `races` races, given each venue's reference lap.
    pub fn new(races: usize, references: Vec<f64>) -> Self {
        Self { references, results: vec![None; races] }
    }

    /// Notes the races that a step has just ended.
    pub fn collect(&mut self, races: &Races, outcomes: &[Outcome]) {
        for (index, (result, outcome)) in self.results.iter_mut().zip(outcomes).enumerate() {
            if result.is_none() && (outcome.terminated || outcome.truncated) {
                *result = Some(result_of(races, index, &self.references));
            }
        }
    }

    /// The share of the races that are over.
    pub fn share_done(&self) -> f64 {
        self.results.iter().flatten().count() as f64 / self.results.len() as f64
    }

    /// The results so far, in the races' order.
    pub fn results(&self) -> Vec<RaceResult> {
        self.results.iter().flatten().cloned().collect()
    }
}

fn result_of(races: &Races, race: usize, references: &[f64]) -> RaceResult {
    let (venue, venue_index) = Race::venue_of(races, race, true);
    let covered = Race::cars(races, race, true).next().map_or(0.0, |player| player.progress_m);
    let tallies: Vec<_> = Race::cars(races, race, true).map(|car| car.tally).collect();
    let (player, opponents, track) = (tallies[0], &tallies[1..], &venue.course.track);
    // A stage has no flying lap, so its one run is the measure, if it was the whole stage.
    let timed = player.laps > 0 && covered > track.length() - 1.0;
    let (flying_laps, flying_s) = match track.is_closed() {
        true => (player.laps.saturating_sub(1), player.race_s - player.first_lap_s),
        false => (timed.into(), player.race_s),
    };
    let assisted_s = opponents.iter().fold(0.0, |sum, opponent| sum + f64::from(opponent.assisted_s));
    RaceResult {
        race,
        track: track.name().to_owned(),
        car: venue.seats[0].entry.car.name.clone(),
        finished: player.finished,
        position: player.position,
        cars: tallies.len(),
        time_s: if player.finished { player.race_s.into() } else { player.time_s },
        laps: player.laps,
        laps_to_finish: venue.laps(&races.world.scenario().rules).unwrap_or(player.laps),
        clean_laps: player.clean_laps,
        best_lap_s: timed.then_some(player.best_lap_s.into()),
        mean_lap_s: (flying_laps > 0).then(|| f64::from(flying_s) / f64::from(flying_laps)),
        reference_lap_s: references[venue_index],
        contacts: player.contacts,
        at_fault_contacts: player.faults,
        alone_share: (f64::from(player.alone_s) / player.time_s).min(1.0),
        assist_share: (assisted_s / (player.time_s * opponents.len().max(1) as f64)).min(1.0),
    }
}
