//! Matches between two sides of hunters, with no courier.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_env::{Autoreset, Ending};
use hairpin_offroad::MAX_HUNTERS;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{CourierEnv, CourierSettings};
use crate::settings::{or_none, place_names};
use crate::worlds::{Outings, Programme, Rates, Sheet, Trip, endings, finish, tidy};
use crate::{Options, Replay, names};

const USUAL_SIZE: usize = 6;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    #[serde(deserialize_with = "place_names")]
    terrain: Vec<String>,
    size: usize,
    trip_m: [f32; 2],
    #[serde(deserialize_with = "or_none")]
    max_episode_s: Option<f64>,
    threads: Option<usize>,
}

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

/// Pits two minds of different factions against each other, and reports. They swap seats in every other match.
///
/// `options` are `terrain`, `size` (of a side), `matches`, `seed`, `max_episode_s`, `trip_m` and `threads`.
///
/// ```
/// let report = hairpin::skirmish("mind:red", "mind:blue:messages=0", &hairpin::Options::new().set("matches", 2))?;
/// assert_eq!(report.wins + report.losses + report.draws, 2);
/// # Ok::<(), hairpin::Error>(())
/// ```
pub fn skirmish(first: &str, second: &str, options: &Options) -> Result<SkirmishReport> {
    finish(skirmishing(first, second, options)?)
}

/// As [`skirmish`], a step at each call, until one gives the report.
pub fn skirmishing(
    first: &str,
    second: &str,
    options: &Options,
) -> Result<impl FnMut() -> Result<Option<SkirmishReport>> + Send + Sync + use<>> {
    let (mut options, sides) = (options.clone(), [first, second].map(String::from));
    let Programme { episodes: matches, seed } = Programme::take(&mut options, "matches")?;
    let CourierSettings { terrain, trip_m, .. } = CourierSettings::default();
    let mut settings =
        options.over(&Settings { terrain, size: USUAL_SIZE, trip_m, max_episode_s: None, threads: None })?;
    check_range("size", settings.size, 1..=MAX_HUNTERS / 2)?;
    let [own, other] = [first, second].map(|name| names::hunter(name, &options.supplied));
    let [own, other] = [own?, other?].map(|(seat, _)| seat.mind.faction().map(String::from));
    ensure!(
        own != other,
        "`{first}` and `{second}` are of one faction, and would not fight; pit mind:red against mind:blue, or give \
         your minds a `[faction]` each"
    );
    settings.max_episode_s = Some(settings.seating([first, second]).rules().time_limit_s());

    // Each seating has a batch, which runs every other match and goes through the terrains by itself.
    let mut halves = Vec::new();
    for (half, seating) in [[first, second], [second, first]].into_iter().enumerate().take(matches) {
        let seed = Stream::new(seed).named("skirmish").numbered(half as u64).bits();
        let programme = Programme { episodes: (matches - half).div_ceil(2), seed };
        let env = CourierEnv::open(programme.envs(), settings.seating(seating), options.supplied.clone(), None)?;
        let outings = Outings::new(env, programme, None)?;
        halves.push(if half == 0 { outings.filmed(first) } else { outings });
    }
    let (mut half, mut rows) = (0, Vec::new());
    Ok(move || {
        let Some(outings) = halves.get_mut(half) else {
            let report = SkirmishReport::new(sides.clone(), &settings, seed, rows.clone());
            return Ok(Some(SkirmishReport { replay: halves[0].replay.clone(), ..report }));
        };
        if let Some(played) = outings.step(|env, index, trip| Match::new(env, index, trip, half))? {
            rows.extend(played);
            half += 1;
        }
        Ok(None)
    })
}

impl Settings {
    fn seating(&self, sides: [&str; 2]) -> CourierSettings {
        CourierSettings {
            terrain: self.terrain.clone(),
            hunters: 2 * self.size,
            opponents: sides.into_iter().flat_map(|side| std::iter::repeat_n(side.into(), self.size)).collect(),
            trip_m: self.trip_m,
            max_episode_s: self.max_episode_s,
            autoreset_mode: Autoreset::Disabled,
            threads: self.threads,
            is_skirmish: true,
            ..CourierSettings::default()
        }
    }
}

impl Match {
    /// In the second `half`, the second side has the first seats.
    fn new(env: &CourierEnv, index: usize, trip: Trip, half: usize) -> Result<Self> {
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
    fn new(sides: [String; 2], settings: &Settings, seed: u64, mut rows: Vec<Match>) -> Self {
        rows.sort_by_key(|row| row.number);
        let mut rates = Rates::of(&rows);
        let count = |winner| rows.iter().filter(|row| row.winner == winner).count();
        let mean = |part: fn(&Match) -> f64| rows.iter().map(part).sum::<f64>() / rows.len() as f64;
        Self {
            version: env!("CARGO_PKG_VERSION"),
            sides,
            matches: rows.len(),
            wins: count(Some(0)),
            losses: count(Some(1)),
            draws: count(None),
            win_rate: rates.rate("win_rate", |row| row.winner == Some(0)),
            loss_rate: rates.rate("loss_rate", |row| row.winner == Some(1)),
            draw_rate: rates.rate("draw_rate", |row| row.winner.is_none()),
            intervals: rates.intervals,
            mean_standing: [mean(|row| row.first_standing as f64), mean(|row| row.second_standing as f64)],
            mean_time_s: mean(|row| row.time_s.into()),
            endings: endings(rows.iter().map(|row| row.ending)),
            seed,
            settings: tidy(settings),
            rows,
            replay: None,
        }
    }

    /// Writes every figure and row to a `.json` file, the rows to a `.csv` file, or a page to an `.html` file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.sheet().save(path.as_ref())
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

impl fmt::Display for SkirmishReport {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.sheet().fmt(out)
    }
}
