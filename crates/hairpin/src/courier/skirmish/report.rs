//! How the two sides of a skirmish did.

use std::collections::BTreeMap;

use hairpin_base::Result;
use hairpin_env::Ending;
use hairpin_replay::Replay;
use serde::Serialize;
use serde_json::Value;

use super::Settings;
use crate::CourierEnv;
use crate::worlds::{Sheet, Statistics, Trip, shown_as_sheet, tidy};

/// One match of a skirmish.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// Its number, from 0.
    #[serde(rename = "match")]
    pub number: usize,
    /// The name of its map.
    pub terrain: String,
    /// Whether the second side had the first seats, as it does in every other match.
    pub swapped: bool,
    /// Why it ended.
    pub ending: Ending,
    /// 0 if only the first side was left, 1 if only the second was, and otherwise a draw.
    pub winner: Option<usize>,
    /// How many of the first side had not fallen.
    pub first_standing: usize,
    /// Likewise of the second.
    pub second_standing: usize,
    /// How long it lasted.
    pub time_s: f32,
}

/// The results of a skirmish, as the first side had them. Printed, it is a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SkirmishReport {
    /// Hairpin's.
    pub version: &'static str,
    /// The two minds.
    pub sides: [String; 2],
    /// How many there were.
    pub matches: usize,
    /// Those in which only the first side was left.
    pub wins: usize,
    /// Those in which only the second was.
    pub losses: usize,
    /// Those in which both were, when time ran out, or neither.
    pub draws: usize,
    /// The wins, as a share of all the matches.
    pub win_rate: f64,
    /// Likewise the losses.
    pub loss_rate: f64,
    /// Likewise the draws.
    pub draw_rate: f64,
    /// Wilson's 95% interval for each of those rates.
    pub intervals: BTreeMap<&'static str, [f64; 2]>,
    /// How many of each side had not fallen by a match's end.
    pub mean_standing: [f64; 2],
    /// How long a match lasted.
    pub mean_time_s: f64,
    /// How many matches ended in each way.
    pub endings: BTreeMap<String, usize>,
    /// What fixed everything random.
    pub seed: u64,
    /// The options, resolved.
    pub settings: Value,
    /// A row for each match.
    #[serde(skip)]
    pub rows: Vec<Match>,
    /// The first match, to watch.
    #[serde(skip)]
    pub replay: Option<Replay>,
}

impl Match {
    /// In the second `half`, the second side has the first seats.
    pub(super) fn new(env: &CourierEnv, index: usize, trip: Trip, half: usize) -> Result<Self> {
        let scene = env.scene(index, false)?;
        let standing = scene.standing();
        Ok(Self {
            number: 2 * trip.number + half,
            terrain: trip.place,
            swapped: half == 1,
            ending: trip.ending,
            winner: scene.winner().map(|side| side ^ half),
            first_standing: standing[half],
            second_standing: standing[1 - half],
            time_s: scene.trek.time_s(),
        })
    }
}

impl SkirmishReport {
    pub(super) fn new(sides: [String; 2], settings: &Settings, seed: u64, mut rows: Vec<Match>) -> Self {
        rows.sort_by_key(|row| row.number);
        let mut all = Statistics::of(&rows);
        let count = |winner| rows.iter().filter(|row| row.winner == winner).count();
        Self {
            version: env!("CARGO_PKG_VERSION"),
            sides,
            matches: rows.len(),
            wins: count(Some(0)),
            losses: count(Some(1)),
            draws: count(None),
            win_rate: all.rate("win_rate", |row| row.winner == Some(0)),
            loss_rate: all.rate("loss_rate", |row| row.winner == Some(1)),
            draw_rate: all.rate("draw_rate", |row| row.winner.is_none()),
            mean_standing: [all.mean(|row| row.first_standing as f32), all.mean(|row| row.second_standing as f32)],
            mean_time_s: all.mean(|row| row.time_s),
            endings: all.endings(|row| row.ending),
            intervals: all.intervals,
            seed,
            settings: tidy(settings),
            rows,
            replay: None,
        }
    }

    #[doc(hidden)]
    pub fn sheet(&self) -> Sheet {
        let (Self { sides: [first, second], wins, losses, draws, .. }, size) = (self, &self.settings["size"]);
        let heading = format!("{first} against {second}, {size} a side: {wins} won, {losses} lost, {draws} drawn");
        let mut sheet = Sheet::new("hairpin-skirmish-report", heading, self, &self.rows, self.replay.as_ref());
        sheet.rate("won", "win_rate");
        sheet.rate("lost", "loss_rate");
        sheet.rate("drawn", "draw_rate");
        sheet.figure("mean left standing", self.mean_standing[0]);
        sheet.figure("of the other side", self.mean_standing[1]);
        sheet.figure("mean time, s", self.mean_time_s);
        sheet
    }
}

shown_as_sheet!(SkirmishReport);
