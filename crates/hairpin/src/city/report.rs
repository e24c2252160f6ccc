//! How a driver did in a city.

use std::collections::BTreeMap;

use hairpin_city::{CityInfo, Mission};
use hairpin_env::Ending;
use hairpin_replay::Replay;
use serde::Serialize;
use serde_json::Value;

use super::CitySettings;
use crate::worlds::{Sheet, Statistics, Trip, shown_as_sheet};

/// One episode of an evaluation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CityEpisode {
    /// Its number, from 0.
    pub episode: usize,
    /// An environment that is reset with this, in the same city, begins the same episode.
    pub seed: u64,
    /// The name of its map.
    pub city: String,
    /// Why it ended.
    pub ending: Ending,
    /// Whether the driver arrived, caught the fugitive, was not caught, or won the race.
    pub goal: bool,
    /// How long it lasted.
    pub time_s: f32,
    /// How far the driver went.
    pub driven_m: f32,
    /// With cars, people, animals and walls.
    pub contacts: u32,
    /// Those that were the driver's fault.
    pub at_fault_contacts: u32,
    /// Red lights and stop signs run, and junctions entered without approval.
    pub offences: u32,
    /// The sum of its rewards.
    pub reward: f64,
}

/// The results of an evaluation in a city. Printed, it is a table. Rates are shares of the episodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CityReport {
    /// Hairpin's.
    pub version: &'static str,
    /// Who was judged.
    pub driver: String,
    /// How many there were.
    pub episodes: usize,
    /// Those in which the driver reached its goal.
    pub goal_rate: f64,
    /// Those in which it did so with no contact that was its fault.
    pub safe_goal_rate: f64,
    /// Those with any contact.
    pub crash_rate: f64,
    /// Those with one that was its fault.
    pub at_fault_crash_rate: f64,
    /// Those in which the fugitive was caught.
    pub catch_rate: f64,
    /// Wilson's 95% interval for each of those rates.
    pub intervals: BTreeMap<&'static str, [f64; 2]>,
    /// Over all the episodes.
    pub offences_per_km: f64,
    /// Likewise, in m/s.
    pub mean_speed: f64,
    /// How long an episode lasted.
    pub mean_time_s: f64,
    /// How many episodes ended in each way.
    pub endings: BTreeMap<String, usize>,
    /// What fixed everything random.
    pub seed: u64,
    /// The environment's options, resolved.
    pub settings: Value,
    /// A row for each episode.
    #[serde(skip)]
    pub rows: Vec<CityEpisode>,
    /// The first episode, to watch.
    #[serde(skip)]
    pub replay: Option<Replay>,
}

impl CityEpisode {
    pub(super) fn new(trip: Trip, mission: Mission, info: &CityInfo, time_s: f32) -> Self {
        let Trip { number: episode, seed, place: city, ending, reward } = trip;
        let CityInfo { driven_m, contacts, at_fault_contacts, offences, .. } = *info;
        let goal = match mission {
            Mission::Errand => ending == Ending::Finished,
            Mission::Race => ending == Ending::Finished && info.position == 1,
            Mission::Chase => ending == Ending::Caught,
            Mission::Flee => matches!(ending, Ending::Escaped | Ending::TimeLimit),
        };
        Self { episode, seed, city, ending, goal, time_s, driven_m, contacts, at_fault_contacts, offences, reward }
    }
}

impl CityReport {
    pub(super) fn new(driver: &str, settings: &CitySettings, seed: u64, rows: Vec<CityEpisode>) -> Self {
        let mut all = Statistics::of(&rows);
        Self {
            version: env!("CARGO_PKG_VERSION"),
            driver: driver.into(),
            episodes: rows.len(),
            goal_rate: all.rate("goal_rate", |row| row.goal),
            safe_goal_rate: all.rate("safe_goal_rate", |row| row.goal && row.at_fault_contacts == 0),
            crash_rate: all.rate("crash_rate", |row| row.contacts > 0),
            at_fault_crash_rate: all.rate("at_fault_crash_rate", |row| row.at_fault_contacts > 0),
            catch_rate: all.rate("catch_rate", |row| row.ending == Ending::Caught),
            offences_per_km: 1e3 * all.sum(|row| row.offences as f32) / all.sum(|row| row.driven_m).max(1.0),
            mean_speed: all.sum(|row| row.driven_m) / all.sum(|row| row.time_s),
            mean_time_s: all.mean(|row| row.time_s),
            endings: all.endings(|row| row.ending),
            intervals: all.intervals,
            seed,
            settings: settings.resolved(),
            rows,
            replay: None,
        }
    }

    #[doc(hidden)]
    pub fn sheet(&self) -> Sheet {
        let mission = self.settings["mission"].as_str().unwrap_or_default();
        let heading = format!("{}: {} episodes of the mission `{mission}`", self.driver, self.episodes);
        let mut sheet = Sheet::new("hairpin-city-report", heading, self, &self.rows, self.replay.as_ref());
        sheet.rate("reached its goal", "goal_rate");
        sheet.rate("and caused no crash", "safe_goal_rate");
        sheet.rate("crashed", "crash_rate");
        sheet.rate("by its own fault", "at_fault_crash_rate");
        if ["chase", "flee"].contains(&mission) {
            sheet.rate("fugitive caught", "catch_rate");
        }
        sheet.figure("offences a km", self.offences_per_km);
        sheet.figure("mean speed, m/s", self.mean_speed);
        sheet.figure("mean time, s", self.mean_time_s);
        sheet
    }
}

shown_as_sheet!(CityReport);
