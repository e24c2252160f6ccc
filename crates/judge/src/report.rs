//! Results, and what they add up to.

use std::fmt;

use serde::Serialize;

/// How the driver did in one race.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RaceResult {
    /// Which race it was, from 0.
    pub race: usize,
    /// The track's name.
    pub track: String,
    /// The car's name.
    pub car: String,
    /// Whether it completed the laps.
    pub finished: bool,
    /// 1 for the winner. A driver that did not finish has its place when the race ended.
    pub position: u32,
    /// Cars in the race, its own included.
    pub cars: usize,
    /// Seconds to the finish, or to whatever ended the race.
    pub time_s: f64,
    /// Laps completed.
    pub laps: u32,
    /// Laps in the race.
    pub laps_to_finish: u32,
    /// Laps that stayed on course and off the walls.
    pub clean_laps: u32,
    /// Its fastest lap.
    pub best_lap_s: Option<f64>,
    /// The mean of its flying laps: all but the first.
    pub mean_lap_s: Option<f64>,
    /// The racing line's lap time for this car and track.
    pub reference_lap_s: f64,
    /// Contacts with other cars.
    pub contacts: u32,
    /// Those of them that it caused.
    pub at_fault_contacts: u32,
    /// Share of the race with no rival within 50 m.
    pub alone_share: f64,
    /// Share of the opponents' time in which the director changed their power or grip.
    pub assist_share: f64,
}

/// What some races add up to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many there were.
    pub races: usize,
    /// Share that the driver finished.
    pub finish_rate: f64,
    /// Share that it finished first.
    pub win_rate: f64,
    /// 1 is always first.
    pub mean_position: f64,
    /// Its fastest lap in any.
    pub best_lap_s: Option<f64>,
    /// The mean over the races that had flying laps.
    pub mean_lap_s: Option<f64>,
    /// The mean over those same races, so that the two can be compared.
    pub reference_lap_s: f64,
    /// Clean laps over all the laps set. A lap never completed is not clean.
    pub clean_lap_rate: f64,
    /// Contacts that it caused, over the laps that it began.
    pub at_fault_contacts_per_lap: f64,
    /// The mean of the races'.
    pub alone_share: f64,
    /// The mean of the races'.
    pub assist_share: f64,
}

/// The races on one track.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TrackSummary {
    /// The track's name.
    pub track: String,
    /// What they add up to.
    #[serde(flatten)]
    pub summary: Summary,
}

/// An evaluation. As JSON it is the summary with the settings; as text, a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// What all the races add up to.
    #[serde(flatten)]
    pub summary: Summary,
    /// The same for each track.
    pub tracks: Vec<TrackSummary>,
    /// The version of Hairpin that ran them.
    pub version: &'static str,
    /// The driver, the seed and every option, resolved.
    pub settings: serde_json::Value,
    /// A row for each race.
    #[serde(skip)]
    pub races: Vec<RaceResult>,
}

impl RaceResult {
    /// The report on some races.
    pub fn report(races: Vec<Self>, settings: serde_json::Value) -> Report {
        let mut names: Vec<&str> = Vec::new();
        for race in &races {
            if !names.contains(&race.track.as_str()) {
                names.push(&race.track);
            }
        }
        let on = |track: &str| summarise(&races.iter().filter(|race| race.track == track).collect::<Vec<_>>());
        let tracks = names.into_iter().map(|track| TrackSummary { track: track.into(), summary: on(track) }).collect();
        let summary = summarise(&races.iter().collect::<Vec<_>>());
        Report { summary, tracks, version: env!("CARGO_PKG_VERSION"), settings, races }
    }
}

fn summarise(races: &[&RaceResult]) -> Summary {
    let total =
        |races: &[&RaceResult], figure: fn(&RaceResult) -> f64| races.iter().map(|race| figure(race)).sum::<f64>();
    let mean = |races: &[&RaceResult], figure| total(races, figure) / races.len() as f64;
    let timed: Vec<_> = races.iter().copied().filter(|race| race.mean_lap_s.is_some()).collect();
    let laps_begun = total(races, |race| f64::from(race.laps + u32::from(!race.finished)));
    Summary {
        races: races.len(),
        finish_rate: mean(races, |race| race.finished.into()),
        win_rate: mean(races, |race| (race.finished && race.position == 1).into()),
        mean_position: mean(races, |race| race.position.into()),
        best_lap_s: races.iter().filter_map(|race| race.best_lap_s).min_by(f64::total_cmp),
        mean_lap_s: (!timed.is_empty()).then(|| mean(&timed, |race| race.mean_lap_s.unwrap_or_default())),
        reference_lap_s: mean(if timed.is_empty() { races } else { &timed }, |race| race.reference_lap_s),
        clean_lap_rate: total(races, |race| race.clean_laps.into())
            / total(races, |race| race.laps_to_finish.into()).max(1.0),
        at_fault_contacts_per_lap: total(races, |race| race.at_fault_contacts.into()) / laps_begun,
        alone_share: mean(races, |race| race.alone_share),
        assist_share: mean(races, |race| race.assist_share),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let summary = &self.summary;
        let percent = |share: f64| format!("{:.0}%", 100.0 * share);
        let seconds = |time: Option<f64>| time.map_or("none".into(), |time| format!("{time:.2} s"));
        let pace = |summary: &Summary| {
            let gap =
                summary.mean_lap_s.map(|lap| format!(", {:+.1}% on", 100.0 * (lap / summary.reference_lap_s - 1.0)));
            let (lap, gap) = (seconds(summary.mean_lap_s), gap.unwrap_or(";".into()));
            format!("{lap}{gap} the reference of {:.2} s", summary.reference_lap_s)
        };
        writeln!(out, "races          {}, {} finished", summary.races, percent(summary.finish_rate))?;
        if let Some(cars) = self.races.first().map(|race| race.cars).filter(|&cars| cars > 1) {
            writeln!(
                out,
                "position       {:.1} of {cars} on average, {} won",
                summary.mean_position,
                percent(summary.win_rate)
            )?;
            writeln!(out, "contacts       {:.2} a lap at fault", summary.at_fault_contacts_per_lap)?;
            let (alone, assisted) = (percent(summary.alone_share), percent(summary.assist_share));
            writeln!(out, "company        alone {alone} of the time; rivals' cars adjusted {assisted} of theirs")?;
        }
        writeln!(out, "flying lap     {}", pace(summary))?;
        writeln!(out, "best lap       {}", seconds(summary.best_lap_s))?;
        write!(out, "clean laps     {}", percent(summary.clean_lap_rate))?;
        for TrackSummary { track, summary } in self.tracks.iter().filter(|_| self.tracks.len() > 1) {
            write!(out, "\n  {track}: {}; {} clean", pace(summary), percent(summary.clean_lap_rate))?;
        }
        Ok(())
    }
}
