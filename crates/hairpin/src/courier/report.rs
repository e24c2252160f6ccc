//! How a courier did.

use std::collections::BTreeMap;

use hairpin_env::Ending;
use hairpin_offroad::CourierInfo;
use hairpin_replay::Replay;
use serde::Serialize;
use serde_json::Value;

use super::CourierSettings;
use crate::worlds::{Sheet, Statistics, Trip, shown_as_sheet};

/// One episode of an evaluation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CourierEpisode {
    /// Its number, from 0.
    pub episode: usize,
    /// An environment that is reset with this, on the same terrain, begins the same episode.
    pub seed: u64,
    /// The name of its map.
    pub terrain: String,
    /// Why it ended.
    pub ending: Ending,
    /// Whether the courier reached the depot with any of its cargo.
    pub delivered: bool,
    /// How many crates it brought there.
    pub crates_delivered: u32,
    /// How long it lasted.
    pub time_s: f32,
    /// How far the courier went.
    pub driven_m: f32,
    /// At the end, from 0 to 1, which is a wreck.
    pub damage: f32,
    /// The sum of its rewards.
    pub reward: f64,
}

/// The results of an evaluation off road. Printed, it is a table. Rates are shares of the episodes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CourierReport {
    /// Hairpin's.
    pub version: &'static str,
    /// Who was judged.
    pub driver: String,
    /// How many there were.
    pub episodes: usize,
    /// Those in which the courier reached the depot with any of its cargo.
    pub delivery_rate: f64,
    /// Those in which it did so with all of it.
    pub full_delivery_rate: f64,
    /// Those in which it lost all of it.
    pub robbed_rate: f64,
    /// Those in which its car was wrecked.
    pub wrecked_rate: f64,
    /// Those in which its car drowned.
    pub sunk_rate: f64,
    /// Those that ended in one of the mishaps of `end_on`, such as getting stuck.
    pub mishap_rate: f64,
    /// Those in which time ran out.
    pub time_limit_rate: f64,
    /// Wilson's 95% interval for each of those rates.
    pub intervals: BTreeMap<&'static str, [f64; 2]>,
    /// Over all the episodes, those that failed included.
    pub mean_crates_delivered: f64,
    /// At an episode's end.
    pub mean_damage: f64,
    /// Over all the episodes, in m/s.
    pub mean_speed: f64,
    /// How long an episode lasted.
    pub mean_time_s: f64,
    /// How long a delivery took, if there was any.
    pub mean_delivery_s: Option<f64>,
    /// How many episodes ended in each way.
    pub endings: BTreeMap<String, usize>,
    /// What fixed everything random.
    pub seed: u64,
    /// The environment's options, resolved.
    pub settings: Value,
    /// A row for each episode.
    #[serde(skip)]
    pub rows: Vec<CourierEpisode>,
    /// The first episode, to watch.
    #[serde(skip)]
    pub replay: Option<Replay>,
}

impl CourierEpisode {
    pub(super) fn new(trip: Trip, info: &CourierInfo, time_s: f32) -> Self {
        let Trip { number: episode, seed, place: terrain, ending, reward } = trip;
        let (CourierInfo { crates, driven_m, damage, .. }, delivered) = (*info, ending == Ending::Finished);
        let crates_delivered = if delivered { crates } else { 0 };
        Self { episode, seed, terrain, ending, delivered, crates_delivered, time_s, driven_m, damage, reward }
    }
}

impl CourierReport {
    pub(super) fn new(driver: &str, settings: &CourierSettings, seed: u64, rows: Vec<CourierEpisode>) -> Self {
        let mut all = Statistics::of(&rows);
        let deliveries = all.sum(|row| f32::from(row.delivered));
        Self {
            version: env!("CARGO_PKG_VERSION"),
            driver: driver.into(),
            episodes: rows.len(),
            delivery_rate: all.rate("delivery_rate", |row| row.delivered),
            full_delivery_rate: all.rate("full_delivery_rate", |row| row.crates_delivered == settings.crates),
            robbed_rate: all.rate("robbed_rate", |row| row.ending == Ending::Robbed),
            wrecked_rate: all.rate("wrecked_rate", |row| row.ending == Ending::Wrecked),
            sunk_rate: all.rate("sunk_rate", |row| row.ending == Ending::Sunk),
            mishap_rate: all.rate("mishap_rate", |row| settings.end_on.contains(&row.ending)),
            time_limit_rate: all.rate("time_limit_rate", |row| row.ending == Ending::TimeLimit),
            mean_crates_delivered: all.mean(|row| row.crates_delivered as f32),
            mean_damage: all.mean(|row| row.damage),
            mean_speed: all.sum(|row| row.driven_m) / all.sum(|row| row.time_s),
            mean_time_s: all.mean(|row| row.time_s),
            mean_delivery_s: (deliveries > 0.0)
                .then(|| all.sum(|row| f32::from(row.delivered) * row.time_s) / deliveries),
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
        let (driver, hunters) = (&self.driver, &self.settings["hunters"]);
        let heading = format!("{driver}: {} episodes against {hunters} hunters", self.episodes);
        let mut sheet = Sheet::new("hairpin-courier-report", heading, self, &self.rows, self.replay.as_ref());
        sheet.rate("delivered", "delivery_rate");
        sheet.rate("with every crate", "full_delivery_rate");
        sheet.rate("robbed", "robbed_rate");
        sheet.rate("wrecked", "wrecked_rate");
        sheet.rate("sunk", "sunk_rate");
        sheet.rate("stuck, or another mishap", "mishap_rate");
        sheet.rate("out of time", "time_limit_rate");
        sheet.figure("mean crates delivered", self.mean_crates_delivered);
        sheet.figure("mean damage", self.mean_damage);
        sheet.figure("mean speed, m/s", self.mean_speed);
        sheet.figure("mean time, s", self.mean_time_s);
        self.mean_delivery_s.into_iter().for_each(|seconds| sheet.figure("of a delivery, s", seconds));
        sheet
    }
}

shown_as_sheet!(CourierReport);
