//! Which column holds which channel.

use std::collections::BTreeMap;

use hairpin_base::settings::{check_range, unknown};
use hairpin_base::table::Column;
use hairpin_base::{Context, Result, invalid};

use super::units;

/// The file's column for each of our channels, such as `speed` to `Vel [mph]`. A minus before the name flips its
/// sign. The key `rate` gives the rows a second of a file with no time. Channels left out are recognised by name.
pub type Columns = BTreeMap<String, String>;

/// What a column can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Time,
    X,
    Y,
    Z,
    /// A list of x, y and z in one cell.
    Position,
    Latitude,
    Longitude,
    Altitude,
    Speed,
    Throttle,
    Brake,
    Lap,
    LapTime,
    LastLap,
    Fraction,
    Track,
    /// False in menus.
    Driving,
    Date,
}

/// Each channel's key in [`Columns`], and the keys of the columns that hold it, best first.
#[rustfmt::skip]
const CHANNELS: [(Channel, &str, &str); 18] = [
    (Channel::Time, "time", "currentracetime time t timestamp sessiontime elapsedtime elapsed seconds utctime gpstime \
                             unixtime utc datetime date"),
    (Channel::X, "x", "x posx positionx xpos xposition worldpositionx worldposx worldx carcoordx coordx locationx \
                       east easting"),
    (Channel::Y, "y", "y posy positiony ypos yposition worldpositiony worldposy worldy carcoordy coordy locationy \
                       north northing"),
    (Channel::Z, "z", "z posz positionz zpos zposition worldpositionz worldposz worldz carcoordz coordz locationz"),
    (Channel::Position, "position", "carcoordinates worldposition"),
    (Channel::Latitude, "lat", "lat latitude gpslat gpslatitude"),
    (Channel::Longitude, "lon", "lon lng long longitude gpslon gpslng gpslong gpslongitude"),
    (Channel::Altitude, "altitude", "altitude alt elevation ele height gpsaltitude"),
    (Channel::Speed, "speed", "speed gpsspeed groundspeed vehiclespeed carspeed vcar velocity vel spd v"),
    (Channel::Throttle, "throttle", "throttle gas accelerator acceleratorpos acceleratorpedal throttlepedal \
                                     throttlepos throttleposition aps tps"),
    (Channel::Brake, "brake", "brake braking brakes brakepos brakeposition brakepedal brakepressure brakepress brakef \
                               brakefront pbrakef"),
    (Channel::Lap, "lap", "lap lapnumber lapnum lapno lapindex lapcount completedlaps currentlapnum"),
    (Channel::LapTime, "lap_time", "currentlaptime laptime lapcurrentlaptime currenttime"),
    (Channel::LastLap, "last_lap", "lastlaptime lastlap laplastlaptime lasttime"),
    (Channel::Fraction, "lap_fraction", "lapfraction lapdistpct normalizedcarposition lapprogress"),
    (Channel::Track, "track", "track trackname circuit"),
    (Channel::Driving, "driving", "israceon"),
    (Channel::Date, "date", "date datetime"),
];
/// Names that mean these channels only in Forza's tables.
const FORZA: [(Channel, &str); 2] = [(Channel::Throttle, "accel"), (Channel::LapTime, "currentlap")];

impl Channel {
    /// Its key in [`Columns`].
    pub fn key(self) -> &'static str {
        CHANNELS[self as usize].1
    }
}

/// Where a channel is.
#[derive(Clone, Debug)]
pub struct Source {
    pub column: usize,
    /// Empty if none is stated.
    pub unit: String,
    pub sign: f64,
    /// Whether the user named it.
    pub is_named: bool,
}

/// The channels that a file has.
pub type Sources = BTreeMap<Channel, Source>;

/// Refuses unknown keys, and gives the `rate` if there is one.
pub fn check(columns: &Columns) -> Result<Option<f64>> {
    let keys = CHANNELS.iter().map(|(_, key, _)| *key).chain(["rate"]);
    if let Some(key) = columns.keys().find(|key| !keys.clone().any(|known| known == *key)) {
        return Err(unknown("channel", key, keys));
    }
    let Some(text) = columns.get("rate") else { return Ok(None) };
    let rate = text.to_lowercase().trim().trim_end_matches("hz").trim().parse();
    let rate = rate.map_err(|_| invalid!("`rate` must be the rows a second, such as 60, not `{text}`"))?;
    check_range("rate", rate, 0.1..=10_000.0).map(|()| Some(rate))
}

/// Whether these are the fields of Forza's packets.
pub fn is_forza(headings: &[Column]) -> bool {
    headings.iter().any(|heading| matches!(heading.key.as_str(), "israceon" | "currentracetime"))
}

/// Whether a table logs a car, and is not an index of laps or something else altogether.
pub fn is_telemetry(headings: &[Column], columns: &Columns) -> bool {
    use Channel::{Latitude, Position, Speed, Throttle, X};
    let found = recognise(headings, Sources::new());
    let is_named = |key: &str| columns.get(key).is_some_and(|name| named(headings, name).is_ok());
    let tells = |channel: &Channel| found.contains_key(channel) || is_named(channel.key());
    is_forza(headings) || [X, Position, Latitude, Speed, Throttle].iter().any(tells)
}

/// The column of each channel: the one that `columns` names, or else one with a known name.
pub fn find(headings: &[Column], columns: &Columns) -> Result<Sources> {
    let mut sources = Sources::new();
    for (channel, key, _) in CHANNELS {
        if let Some(name) = columns.get(key) {
            sources.insert(channel, named(headings, name).within(format_args!("`{key}`"))?);
        }
    }
    let mut sources = recognise(headings, sources);
    // Where the file's z is named as north, its y is up.
    let usual = recognise(headings, Sources::new());
    let column = |sources: &Sources, channel| sources.get(&channel).map(|source| source.column);
    if let Some(up) = usual.get(&Channel::Y).filter(|_| column(&sources, Channel::Y) == column(&usual, Channel::Z)) {
        sources.entry(Channel::Z).or_insert(up.clone());
    }
    Ok(sources)
}

fn recognise(headings: &[Column], mut sources: Sources) -> Sources {
    let taken: Vec<_> = sources.values().map(|source| source.column).collect();
    let forza = FORZA.into_iter().filter(|_| is_forza(headings));
    for (channel, aliases) in CHANNELS.into_iter().map(|(channel, _, aliases)| (channel, aliases)).chain(forza) {
        let found = aliases.split_whitespace().find_map(|alias| {
            let mut free = headings.iter().enumerate().filter(|(column, _)| !taken.contains(column));
            free.find_map(|(column, heading)| {
                // The unit may be run into the name, as in `speedKmh`.
                let ending = heading.key.strip_prefix(alias)?;
                let unit = if ending.is_empty() { &heading.unit } else { ending };
                let fits = ending.is_empty() || units::factor(channel, ending).is_some();
                fits.then(|| Source { column, unit: unit.to_owned(), sign: 1.0, is_named: false })
            })
        });
        if let Some(source) = found {
            sources.entry(channel).or_insert(source);
        }
    }
    sources
}

fn named(headings: &[Column], text: &str) -> Result<Source> {
    let text = text.trim();
    let exact = |name: &str| headings.iter().position(|heading| heading.name.eq_ignore_ascii_case(name.trim()));
    let flipped = text.strip_prefix('-').filter(|_| exact(text).is_none());
    let name = flipped.unwrap_or(text);
    let wanted = Column::new(name);
    let bare = name.rsplit_once(['[', '(']).map_or(name, |(bare, _)| bare);
    let alike = || headings.iter().position(|heading| heading.key == wanted.key && !wanted.key.is_empty());
    let Some(column) = exact(name).or_else(|| exact(bare)).or_else(alike) else {
        let names: Vec<_> = headings.iter().take(100).map(|heading| heading.name.to_lowercase()).collect();
        return Err(unknown("column", bare.trim(), names.iter().map(String::as_str)));
    };
    let unit = if wanted.unit.is_empty() { headings[column].unit.clone() } else { wanted.unit };
    Ok(Source { column, unit, sign: if flipped.is_some() { -1.0 } else { 1.0 }, is_named: true })
}
