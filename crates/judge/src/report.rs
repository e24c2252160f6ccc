//! An evaluation's report.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use hairpin_base::{Result, files, invalid};
use hairpin_replay::Replay;
use hairpin_view::GapCurve;
use serde::{Deserialize, Serialize};

use crate::comparison::differences;
use crate::export::{self, Stored};
use crate::{CarResult, Difference, FORMAT_VERSION, Gaps, Incident, RaceResult, Results, Summary};

/// An evaluation. As JSON it is all but the three tables of rows; as text, the summary.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// What all the races add up to.
    #[serde(flatten)]
    pub summary: Summary,
    /// The same for each track.
    pub tracks: Vec<TrackSummary>,
    /// The same races with the director's band off, if it has one and they were run.
    pub band_off: Option<BandOff>,
    /// Where the opponents were over the race, if there were any.
    pub gaps: Option<Gaps>,
    /// Incidents that the log had no room for. Every figure still counts them.
    pub unlogged_incidents: u64,
    /// The version of Hairpin that ran them.
    pub version: String,
    /// The driver, the seed and every option, resolved.
    pub settings: serde_json::Value,
    format_version: u32,
    /// A row for each race.
    #[serde(skip)]
    pub races: Vec<RaceResult>,
    /// A row for each car in each race, in finishing order.
    #[serde(skip)]
    pub classification: Vec<CarResult>,
    /// A row for each incident, in order.
    #[serde(skip)]
    pub incidents: Vec<Incident>,
    /// The first race, to watch.
    #[serde(skip)]
    pub replay: Option<Replay>,
    /// Those of each venue's track.
    #[serde(skip)]
    pub(crate) fingerprints: Vec<u64>,
}

/// The races on one track.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrackSummary {
    /// The track's name.
    pub track: String,
    /// What they add up to.
    #[serde(flatten)]
    pub summary: Summary,
}

/// The same races with no pull on the opponents and no roles. Items and ramps stay.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BandOff {
    /// What they add up to.
    #[serde(flatten)]
    pub summary: Summary,
    /// Each mean and rate with the band, less that without it.
    pub differences: BTreeMap<String, Difference>,
}

/// The report on some results, and on those of the same races with the band off.
pub fn report(results: Results, band_off: Option<Results>, settings: serde_json::Value) -> Report {
    let Results { races, classification, incidents, unlogged_incidents, gaps, fingerprints } = results;
    let summarise = |races: &[RaceResult]| Summary::of(&races.iter().collect::<Vec<_>>());
    Report {
        summary: summarise(&races),
        tracks: by_track(&races),
        band_off: band_off
            .map(|off| BandOff { summary: summarise(&off.races), differences: differences(&races, &off.races) }),
        gaps: gaps.means(),
        unlogged_incidents,
        version: env!("CARGO_PKG_VERSION").into(),
        settings,
        format_version: FORMAT_VERSION,
        races,
        classification,
        incidents,
        replay: None,
        fingerprints,
    }
}

fn by_track(races: &[RaceResult]) -> Vec<TrackSummary> {
    let mut groups: HashMap<&str, Vec<&RaceResult>> = HashMap::new();
    races.iter().for_each(|race| groups.entry(&race.track).or_default().push(race));
    let summary = |race: &RaceResult| {
        Some(TrackSummary { track: race.track.clone(), summary: Summary::of(&groups.remove(race.track.as_str())?) })
    };
    races.iter().filter_map(summary).collect()
}

impl Report {
    /// Writes every figure and row to a `.json` file, the races to a `.csv` file, or a page to an `.html` file. Any other
    /// path is a folder, for `report.json`, `races.csv`, `classification.csv` and `incidents.csv`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        #[derive(Serialize)]
        struct Tables<'a> {
            races: &'a [RaceResult],
            classification: &'a [CarResult],
            incidents: &'a [Incident],
        }

        if hairpin_pages::is_page(path.as_ref()) && !path.as_ref().is_dir() {
            return files::write(path.as_ref(), self.to_html()?.as_bytes());
        }
        let Self { races, classification, incidents, .. } = self;
        let json = || export::json(&Stored { head: self, tables: Tables { races, classification, incidents } });
        let tables: [export::Contents; 4] =
            [&json, &|| export::csv(races), &|| export::csv(classification), &|| export::csv(incidents)];
        export::save(path.as_ref(), export::REPORT_FILES, tables)
    }

    /// Writes a PNG image of each group's gap over the race, against its target.
    pub fn plot(&self, path: impl AsRef<Path>) -> Result<()> {
        let gaps = self.gaps.as_ref().ok_or_else(|| invalid!("there are no gaps to plot without opponents"))?;
        let curves = gaps.groups.iter().map(|group| GapCurve {
            label: format!("{} ({})", group.group, group.cars),
            lead: &group.lead_m,
            target: group.target_m.as_deref(),
        });
        let setting = |key: &str| self.settings[key].as_str().unwrap_or_default();
        let title = match setting("director") {
            "none" => format!("The field's lead over {}", setting("driver")),
            director => format!("Each group's lead over {}, under {director}", setting("driver")),
        };
        let tracks = match &self.tracks[..] {
            [only] => only.track.clone(),
            tracks => format!("{} tracks", tracks.len()),
        };
        let races = self.summary.races;
        let caption = format!("Mean of {races} race{} on {tracks}", if races == 1 { "" } else { "s" });
        files::write_picture(path.as_ref(), &hairpin_view::gap_chart(&title, &caption, &curves.collect::<Vec<_>>())?)
    }

    /// How many raced in each race.
    pub(crate) fn cars(&self) -> usize {
        self.races.first().map_or(1, |race| race.cars)
    }

    /// The whole report as text, for Python's pickles.
    #[doc(hidden)]
    pub fn pack(&self) -> String {
        let whole = (self, &self.races, &self.classification, &self.incidents, &self.fingerprints);
        let replay = self.replay.as_ref().and_then(|replay| replay.to_base64().ok());
        serde_json::to_string(&whole).unwrap_or_default() + &replay.map_or(String::new(), |text| format!("\n{text}"))
    }

    #[doc(hidden)]
    pub fn unpack(text: &str) -> Result<Self> {
        let (text, replay) = text.split_once('\n').map_or((text, None), |(text, replay)| (text, Some(replay)));
        let replay = replay.map(Replay::from_base64).transpose()?;
        let (head, races, classification, incidents, fingerprints): (Self, _, _, _, _) =
            serde_json::from_str(text).map_err(|error| invalid!("not a report of this version: {error}"))?;
        Ok(Self { races, classification, incidents, replay, fingerprints, ..head })
    }
}
