//! Collecting each race's result as it ends.

use std::collections::BTreeMap;

use hairpin_race::Races;
use serde::{Deserialize, Serialize};

use crate::gaps::GapTotals;
use crate::watch::Watch;
use crate::{CarResult, Incident, RaceResult};

/// The most incidents in a log. Each race has an even share, so the log does not depend on the order of running.
const MAX_INCIDENTS: usize = 1_000_000;
/// Races that a thread follows at a time.
const RACES_PER_SHARD: usize = 64;

/// The races to be run, and what to call things in their results.
#[derive(Clone)]
pub struct Programme {
    /// How many there are.
    pub races: usize,
    /// The name of the driver in each racer's seat.
    pub drivers: Vec<String>,
    /// The name of each venue's track, which no different track shares.
    pub tracks: Vec<String>,
    /// The reference lap at each venue.
    pub references: Vec<f64>,
}

/// All that is kept of some races, in the races' order.
#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    pub(crate) races: Vec<RaceResult>,
    pub(crate) classification: Vec<CarResult>,
    pub(crate) incidents: Vec<Incident>,
    pub(crate) unlogged_incidents: u64,
    pub(crate) gaps: GapTotals,
    /// The fingerprint of each venue's track.
    pub(crate) fingerprints: Vec<u64>,
}

impl Results {
    /// Adds those of the races that come next.
    pub fn join(&mut self, later: Self) {
        self.races.extend(later.races);
        self.classification.extend(later.classification);
        self.incidents.extend(later.incidents);
        self.unlogged_incidents += later.unlogged_incidents;
        self.gaps.join(&later.gaps);
    }

    /// Calls the driver in each seat by another name.
    pub fn rename(&mut self, drivers: &[String]) {
        for car in self.classification.iter_mut().filter(|car| car.seat < drivers.len()) {
            car.driver.clone_from(&drivers[car.seat]);
        }
    }
}

/// Watches the races that are under way in a batch, and keeps the results of those that are over.
pub struct Scorer {
    /// What it is scoring.
    pub programme: Programme,
    /// One for each place in the batch that holds a race.
    watches: Vec<Option<Watch>>,
    over: BTreeMap<usize, (RaceResult, Vec<CarResult>, Vec<Incident>)>,
    gaps: GapTotals,
    unlogged_incidents: u64,
}

impl Scorer {
    /// A scorer that has seen nothing yet.
    pub fn new(programme: Programme) -> Self {
        let (watches, over, gaps) = Default::default();
        Self { programme, watches, over, gaps, unlogged_incidents: 0 }
    }

    /// Begins to watch a race, which has just been lined up at an `index` of the batch.
    pub fn watch(&mut self, race: usize, races: &Races, index: usize) {
        self.watches.resize_with(races.count(), || None);
        self.watches[index] = (!self.over.contains_key(&race)).then(|| Watch::new(race, races, index));
    }

    /// Follows a step of the batch.
    pub fn follow(&mut self, races: &Races) {
        let room = MAX_INCIDENTS / self.programme.races;
        races.threads().for_each(self.watches.chunks_mut(RACES_PER_SHARD), |watches| {
            watches.iter_mut().flatten().for_each(|watch| watch.follow(races, room));
        });
    }

    /// Takes the result of the race at an `index` of the batch, which the last step ended.
    pub fn close(&mut self, races: &Races, index: usize) {
        if let Some(watch) = self.watches.get_mut(index).and_then(Option::take) {
            let (result, classification) = watch.result(races, &self.programme);
            self.gaps.add(&watch.gaps);
            self.unlogged_incidents += watch.unlogged;
            self.over.insert(watch.race, (result, classification, watch.incidents));
        }
    }

    /// How many races are over.
    pub fn count(&self) -> usize {
        self.over.len()
    }

    /// Hands over the results so far, and begins afresh.
    pub fn take(&mut self, races: &Races) -> Results {
        let Self { over, gaps, unlogged_incidents, .. } = std::mem::replace(self, Self::new(self.programme.clone()));
        let venues = &races.world.scenario().venues;
        let fingerprints = venues.iter().map(|venue| venue.course.track.fingerprint()).collect();
        let mut results =
            Results { unlogged_incidents, gaps: gaps.grouped(&venues[0]), fingerprints, ..Results::default() };
        for (result, classification, incidents) in over.into_values() {
            results.races.push(result);
            results.classification.extend(classification);
            results.incidents.extend(incidents);
        }
        results
    }
}
