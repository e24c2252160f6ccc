//! From any sheet of columns to rows in seconds and metres.

mod channels;
pub mod clean;
mod place;
mod sheet;
mod units;

use std::collections::HashMap;

use channels::{Channel, Sources};
pub use channels::{Columns, check as check_columns, is_forza, is_telemetry};
use hairpin_base::{Result, ensure, invalid};
use sheet::Series;
pub use sheet::{Sheet, seconds};

use crate::stint::{Row, Xy, quantile};
use crate::{forza, limits};

/// What a format says that its columns do not. The user's [`Columns`] come first.
#[derive(Clone, Default)]
pub struct Hints {
    /// Rows a second, for a format with no clock.
    pub rate: Option<f64>,
    /// Metres in a unit of position.
    pub length: Option<f64>,
    /// For a game whose y is up: 1 if z is north, and -1 if it is south.
    pub z_north: Option<f64>,
    /// The units of channels, by their keys, where the headings give none.
    pub units: &'static [(&'static str, &'static str)],
    /// Whether longitude grows westwards.
    pub is_westward: bool,
    /// Readings of the finish line's ends, as latitude and longitude. The one near the driving is taken.
    pub finish: Vec<[[f64; 2]; 2]>,
    pub circuit: Option<String>,
    pub driver: Option<String>,
    pub vehicle: Option<String>,
    /// The seconds of each lap, from a header.
    pub lap_times: Vec<f64>,
}

/// A file's rows, not yet cleaned.
pub struct Log {
    pub rows: Vec<Row>,
    /// The name of each [`Row::circuit`].
    pub circuits: Vec<Option<String>>,
    /// For GPS, the latitude and longitude of x = y = 0.
    pub origin: Option<[f64; 2]>,
    /// The ends of the finish line.
    pub finish: Option<[Xy; 2]>,
    /// When it was recorded, in seconds since 1970.
    pub date: Option<f64>,
    /// What had to be assumed.
    pub note: Option<String>,
}

/// A sheet, and where its channels are.
struct Reader<'a> {
    sheet: &'a dyn Sheet,
    sources: Sources,
}

impl Log {
    pub fn read(sheet: &dyn Sheet, columns: &Columns, hints: &Hints) -> Result<Self> {
        ensure!(sheet.rows() <= limits::ROWS, "{} rows are over the limit of {}", sheet.rows(), limits::ROWS);
        ensure!(sheet.rows() > 0, "there are no rows under the header");
        let reader = Reader::new(sheet, columns, hints)?;
        let places = place::read(&reader, hints)?;
        let time = reader.time(check_columns(columns)?, hints.rate)?;
        // Lists, such as Assetto Corsa's `velocity`, are no speed; it is then worked out.
        let is_list = |source: &channels::Source| sheet.text(0, source.column).starts_with('[');
        let speed =
            if reader.sources.get(&Channel::Speed).is_some_and(is_list) { None } else { reader.get(Channel::Speed)? };
        let speed = speed.filter(|speed| speed.values.iter().any(|value| value.abs() > 0.0));
        let ([throttle, brake], [lap_time, last_lap]) = (reader.pedals()?, reader.timers()?);
        let values = |channel| Result::<_>::Ok(reader.get(channel)?.map(|series| series.values));
        let (lap, driving, fraction) = (values(Channel::Lap)?, values(Channel::Driving)?, reader.fraction()?);
        let (circuit, circuits) = reader.circuits(hints);

        let of = |values: &Option<Vec<f64>>, row: usize| values.as_ref().map_or(f64::NAN, |values| values[row]);
        let row = |row: usize| Row {
            time: time[row],
            xy: places.xy[row],
            z: of(&places.z, row),
            speed: speed.as_ref().map_or(f64::NAN, |speed| speed.values[row].abs()),
            throttle: of(&throttle, row),
            brake: of(&brake, row),
            lap: of(&lap, row),
            lap_time: of(&lap_time, row),
            last_lap: of(&last_lap, row),
            fraction: of(&fraction, row),
            circuit: circuit[row],
        };
        let mut rows: Vec<_> = (0..sheet.rows()).filter(|&row| of(&driving, row) != 0.0).map(row).collect();
        clean::mend_time(&mut rows);
        let (length, pace) = units::motion(&rows, &places.first, places.length, speed.as_ref())?;
        for row in &mut rows {
            (row.xy, row.z, row.speed) = (row.xy.map(|value| value * length), row.z * length, row.speed * pace);
        }
        let dated = reader.sources.get(&Channel::Date).and_then(|source| seconds(&sheet.text(0, source.column)));
        // Any later than 1990 is a date, and not a stopwatch.
        let date = rows.first().map(|row| row.time).into_iter().chain(dated).find(|time| *time > 6.3e8);
        Ok(Self { rows, circuits, origin: places.origin, finish: places.finish, date, note: places.note })
    }
}

/// The first car that a sheet names: Assetto Corsa by its model, and Forza by a number, which is 0 in menus.
pub fn vehicle(sheet: &dyn Sheet) -> Option<String> {
    let column = sheet.headings().iter().position(|heading| matches!(&*heading.key, "carmodel" | "carordinal"))?;
    let name = (0..sheet.rows()).map(|row| sheet.text(row, column)).find(|name| !["", "0"].contains(&&**name))?;
    Some(name.parse().ok().and_then(forza::vehicle).unwrap_or_else(|| name.into_owned()))
}

impl<'a> Reader<'a> {
    fn new(sheet: &'a dyn Sheet, columns: &Columns, hints: &Hints) -> Result<Self> {
        let mut sources = channels::find(sheet.headings(), columns)?;
        for (channel, source) in &mut sources {
            let unit = hints.units.iter().find(|(key, _)| *key == channel.key() && source.unit.is_empty());
            if let Some((_, unit)) = unit {
                source.unit = (*unit).to_owned();
            }
            if *channel == Channel::Longitude && hints.is_westward {
                source.sign = -source.sign;
            }
        }
        Ok(Self { sheet, sources })
    }

    /// A channel, unless it is missing or blank throughout.
    fn get(&self, channel: Channel) -> Result<Option<Series>> {
        let Some(source) = self.sources.get(&channel) else { return Ok(None) };
        let has_numbers =
            || (0..self.sheet.rows()).any(|row| matches!(self.sheet.number(row, source.column), Ok(Some(_))));
        let is_vital = source.is_named || channel < Channel::Lap;
        match Series::read(self.sheet, channel, source) {
            Ok(series) => Ok(Some(series).filter(Series::has_values)),
            // Laps can be found without the marks of a column that has a likely name, but holds words.
            Err(_) if !is_vital && !has_numbers() => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn time(&self, rate: Option<f64>, usual_rate: Option<f64>) -> Result<Vec<f64>> {
        let counted = |rate: f64| (0..self.sheet.rows()).map(|row| row as f64 / rate).collect();
        if let Some(rate) = rate {
            return Ok(counted(rate));
        }
        for channel in [Channel::Time, Channel::LapTime] {
            let runs = |series: &Series| {
                series.values.iter().copied().fold(f64::NAN, f64::min) < quantile(series.values.iter().copied(), 0.9)
            };
            if let Some(series) = self.get(channel)?.filter(runs) {
                return units::clock(&series);
            }
        }
        // Garage 61 exports iRacing's 60 rows a second, with no clock.
        let is_garage_61 = self.sheet.headings().iter().any(|heading| heading.key == "lapdistpct");
        let rate = usual_rate.or(is_garage_61.then_some(60.0));
        rate.map(counted).ok_or_else(|| {
            invalid!("there is no time; name its column as `time`, or give the rows a second, as in `rate=60`")
        })
    }

    fn pedals(&self) -> Result<[Option<Vec<f64>>; 2]> {
        let [throttle, brake] = [self.get(Channel::Throttle)?, self.get(Channel::Brake)?];
        let counts_in_bytes = throttle.as_ref().is_some_and(|throttle| throttle.values.contains(&255.0));
        let shares = |pedal: Option<Series>| pedal.map(|pedal| units::pedal(&pedal, counts_in_bytes)).transpose();
        Ok([shares(throttle)?, shares(brake)?])
    }

    /// The time in this lap and of the last, in seconds.
    fn timers(&self) -> Result<[Option<Vec<f64>>; 2]> {
        let Some(timer) = self.get(Channel::LapTime)? else { return Ok([None, None]) };
        let factor = units::clock_factor(&timer)?;
        let last = self.get(Channel::LastLap)?;
        let last = last.map(|last| units::stated(&last).map(|own| last.scaled(own.unwrap_or(factor))));
        Ok([Some(timer.scaled(factor)), last.transpose()?])
    }

    fn fraction(&self) -> Result<Option<Vec<f64>>> {
        // iRacing calls it a percentage, and counts to 1.
        let factor = |series: &Series| if quantile(series.values.iter().copied(), 0.9) > 1.5 { 0.01 } else { 1.0 };
        Ok(self.get(Channel::Fraction)?.map(|series| series.scaled(factor(&series))))
    }

    /// Each row's circuit, and their names. A blank cell means the circuit of the row before.
    fn circuits(&self, hints: &Hints) -> (Vec<usize>, Vec<Option<String>>) {
        let mut names = vec![hints.circuit.clone()];
        let Some(source) = self.sources.get(&Channel::Track) else { return (vec![0; self.sheet.rows()], names) };
        let (mut places, mut current) = (HashMap::new(), 0);
        let circuits = (0..self.sheet.rows()).map(|row| {
            let name = self.sheet.text(row, source.column);
            // To a GPS, `track` is the heading.
            if name.contains(char::is_alphabetic) && self.sheet.number(row, source.column).is_err() {
                current = *places.entry(name).or_insert_with_key(|name| {
                    names.push(Some(name.to_string()));
                    names.len() - 1
                });
            }
            current
        });
        (circuits.collect(), names)
    }
}
