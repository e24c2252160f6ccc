//! The results of a round robin.

use std::path::Path;

use hairpin_base::{Result, invalid};
use serde::{Deserialize, Serialize};

use crate::export::{self, Stored};
use crate::{CarResult, FORMAT_VERSION, Results, rating, statistics};

/// Drivers rated against each other. As JSON it is all but the duels; as text, the ratings and a table of wins.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Ladder {
    /// A row for each driver, the best first.
    pub ratings: Vec<Rating>,
    /// A row for each pair of drivers, in the order of the ratings.
    pub pairings: Vec<Pairing>,
    /// The version of Hairpin that ran the races.
    pub version: String,
    /// The drivers, the seed and every option, resolved.
    pub settings: serde_json::Value,
    format_version: u32,
    /// A row for each race.
    #[serde(skip)]
    pub duels: Vec<Duel>,
}

/// One driver's place on a ladder.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rating {
    /// 1 for the best.
    pub rank: usize,
    /// Its name.
    pub driver: String,
    /// The ladder's mean is 1500, and 400 points more are odds of ten to one.
    pub rating: f64,
    /// The lower bound of the rating's 95% interval.
    pub rating_low: f64,
    /// The upper bound.
    pub rating_high: f64,
    /// Races that it ran.
    pub races: usize,
    /// Those that it won.
    pub wins: usize,
    /// Those that it finished.
    pub finishes: usize,
}

/// How two drivers did against each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pairing {
    /// The one that is higher on the ladder.
    pub driver: String,
    /// The other.
    pub opponent: String,
    /// Races that the driver won.
    pub wins: usize,
    /// Races that the opponent won.
    pub losses: usize,
    /// The driver's share of them.
    pub win_rate: f64,
    /// The lower bound of that share's 95% interval.
    pub win_rate_low: f64,
    /// The upper bound.
    pub win_rate_high: f64,
}

/// One race between two drivers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Duel {
    /// Which start it was. Races with one number have the same track and seed.
    pub race: usize,
    /// The track's name.
    pub track: String,
    /// Who started in front.
    pub pole: String,
    /// Who finished first after penalties; or, if neither finished, who got further.
    pub winner: String,
    /// The other.
    pub loser: String,
    /// The winner's race time with penalties, if it finished.
    pub winner_time_s: Option<f64>,
    /// The loser's.
    pub loser_time_s: Option<f64>,
}

/// The ladder that some races of two cars make, each with the first seat on pole.
pub fn rank(drivers: &[String], legs: &[Results], settings: serde_json::Value) -> Ladder {
    let index = |line: &CarResult| drivers.iter().position(|name| *name == line.driver).unwrap_or_default();
    let (mut wins, mut finishes) = (vec![vec![0; drivers.len()]; drivers.len()], vec![0; drivers.len()]);
    let mut duels = Vec::new();
    for (race, [winner, loser]) in legs.iter().flat_map(|leg| leg.races.iter().zip(leg.classification.as_chunks().0)) {
        wins[index(winner)][index(loser)] += 1;
        [winner, loser].into_iter().for_each(|line| finishes[index(line)] += usize::from(line.finished));
        duels.push(Duel {
            race: race.race,
            track: race.track.clone(),
            pole: if winner.seat == 0 { winner } else { loser }.driver.clone(),
            winner: winner.driver.clone(),
            loser: loser.driver.clone(),
            winner_time_s: winner.total_s(),
            loser_time_s: loser.total_s(),
        });
    }

    let counts: Vec<Vec<_>> = wins.iter().map(|row| row.iter().map(|&count| count as f64).collect()).collect();
    // Rounded, drivers with the same results tie, and so keep the order that they were given in.
    let rated: Vec<_> =
        rating::rate(&counts).iter().map(|row| row.map(|points| (points * 1e3).round() / 1e3)).collect();
    let mut order: Vec<_> = (0..drivers.len()).collect();
    order.sort_by(|&a, &b| rated[b][0].total_cmp(&rated[a][0]));
    let (mut ratings, mut pairings) = (Vec::new(), Vec::new());
    for (rank, &ours) in (1..).zip(&order) {
        let ([rating, rating_low, rating_high], won) = (rated[ours], wins[ours].iter().sum::<usize>());
        let (driver, races) = (drivers[ours].clone(), won + wins.iter().map(|row| row[ours]).sum::<usize>());
        let against = |&theirs: &usize| pairing(&driver, &drivers[theirs], wins[ours][theirs], wins[theirs][ours]);
        pairings.extend(order[rank..].iter().map(against));
        let finishes = finishes[ours];
        ratings.push(Rating { rank, driver, rating, rating_low, rating_high, races, wins: won, finishes });
    }
    let version = env!("CARGO_PKG_VERSION").into();
    Ladder { ratings, pairings, version, settings, format_version: FORMAT_VERSION, duels }
}

fn pairing(driver: &str, opponent: &str, wins: usize, losses: usize) -> Pairing {
    let races = (wins + losses) as f64;
    let win_rate = wins as f64 / races;
    let [win_rate_low, win_rate_high] = statistics::wilson(win_rate, races);
    Pairing { driver: driver.into(), opponent: opponent.into(), wins, losses, win_rate, win_rate_low, win_rate_high }
}

impl Ladder {
    /// Writes everything to a `.json` file, or the ratings to a `.csv` file. Any other path is a folder, for
    /// `ladder.json`, `ratings.csv`, `pairings.csv` and `duels.csv`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let Self { ratings, pairings, duels, .. } = self;
        let json = || export::json(&Stored { head: self, tables: serde_json::json!({ "duels": duels }) });
        let tables: [export::Contents; 4] =
            [&json, &|| export::csv(ratings), &|| export::csv(pairings), &|| export::csv(duels)];
        export::save(path.as_ref(), export::LADDER_FILES, tables)
    }

    /// The whole ladder as text, for Python's pickles.
    #[doc(hidden)]
    pub fn pack(&self) -> String {
        serde_json::to_string(&(self, &self.duels)).unwrap_or_default()
    }

    #[doc(hidden)]
    pub fn unpack(text: &str) -> Result<Self> {
        let (head, duels): (Self, _) =
            serde_json::from_str(text).map_err(|error| invalid!("not a ladder of this version: {error}"))?;
        Ok(Self { duels, ..head })
    }
}
