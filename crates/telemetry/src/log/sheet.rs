//! Cells under headings, and the ways in which loggers write a value in one.

use std::borrow::Cow;

use chrono::{DateTime, NaiveDateTime};
use hairpin_base::Result;
use hairpin_base::table::{Column, Table};

use super::channels::{Channel, Source};

/// A table, or JSON that has the shape of one.
pub trait Sheet {
    fn headings(&self) -> &[Column];
    fn rows(&self) -> usize;
    fn text(&self, row: usize, column: usize) -> Cow<'_, str>;
    /// `None` if it is missing, and an error that gives its place if it is no number.
    fn number(&self, row: usize, column: usize) -> Result<Option<f64>>;
}

impl Sheet for Table {
    fn headings(&self) -> &[Column] {
        self.columns()
    }

    fn rows(&self) -> usize {
        self.len()
    }

    fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        self.text(row, column).into()
    }

    fn number(&self, row: usize, column: usize) -> Result<Option<f64>> {
        self.number(row, column)
    }
}

/// A channel as its file has it.
pub struct Series {
    pub channel: Channel,
    /// Its column's name.
    pub name: String,
    pub unit: String,
    /// Whether the user named it.
    pub is_named: bool,
    /// NaN where a value is missing.
    pub values: Vec<f64>,
}

impl Series {
    /// Reads a column of numbers, of flags or, for a channel of time, of clock readings.
    pub fn read(sheet: &dyn Sheet, channel: Channel, source: &Source) -> Result<Self> {
        let is_time = matches!(channel, Channel::Time | Channel::LapTime | Channel::LastLap | Channel::Date);
        let mut series = Self::empty(sheet, channel, source);
        // A spreadsheet that writes decimal commas leaves a column of points as it found it.
        let has_point =
            |text: Cow<str>| text.split_once('.').is_some_and(|(_, rest)| rest.len() > 3 && plain(rest).is_some());
        let has_points = (0..sheet.rows().min(1000)).any(|row| has_point(sheet.text(row, source.column)));
        for row in 0..sheet.rows() {
            let text = sheet.text(row, source.column);
            let clock = is_time.then(|| seconds(&text)).flatten().map(|seconds| (seconds, "s"));
            let with_unit = clock.or_else(|| Some((plain(&text.strip_suffix('%')?.replace(',', "."))?, "%")));
            if let Some((_, unit)) = with_unit {
                unit.clone_into(&mut series.unit);
            }
            let known = with_unit.map(|(value, _)| value).or_else(|| has_points.then(|| plain(&text)).flatten());
            let value = match known.map_or_else(|| sheet.number(row, source.column), |value| Ok(Some(value))) {
                Ok(number) => number.unwrap_or(f64::NAN),
                // A logger that is stopped may tear its last row.
                Err(_) if row + 1 == sheet.rows() => f64::NAN,
                Err(error) => word(&text).ok_or(error)?,
            };
            series.values.push(source.sign * value);
        }
        Ok(series)
    }

    /// Reads a column of `[x, y, z]`.
    pub fn read_lists(sheet: &dyn Sheet, source: &Source) -> [Self; 3] {
        let mut axes = [Channel::X, Channel::Y, Channel::Z].map(|channel| Self::empty(sheet, channel, source));
        for row in 0..sheet.rows() {
            let text = sheet.text(row, source.column);
            let mut parts = text.split(['[', ']', '(', ')', ',', ';', ' ']).filter(|part| !part.is_empty());
            for axis in &mut axes {
                axis.values.push(parts.next().and_then(plain).unwrap_or(f64::NAN));
            }
        }
        axes
    }

    fn empty(sheet: &dyn Sheet, channel: Channel, source: &Source) -> Self {
        let name = sheet.headings()[source.column].name.clone();
        Self { channel, name, unit: source.unit.clone(), is_named: source.is_named, values: Vec::new() }
    }

    /// Whether any value is not missing.
    pub fn has_values(&self) -> bool {
        self.values.iter().any(|value| value.is_finite())
    }

    /// Its values times `factor`.
    pub fn scaled(&self, factor: f64) -> Vec<f64> {
        self.values.iter().map(|value| value * factor).collect()
    }
}

/// A finite number with a decimal point.
fn plain(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// The value of a flag, or NaN for a blank timer such as `-:--:---`.
fn word(text: &str) -> Option<f64> {
    match text.to_lowercase().as_str() {
        "true" | "yes" | "on" => Some(1.0),
        "false" | "no" | "off" => Some(0.0),
        "nat" | "inf" | "-inf" => Some(f64::NAN),
        text => text.chars().all(|letter| "-:.".contains(letter)).then_some(f64::NAN),
    }
}

/// The seconds in `1:31.199`, `1:31:199`, `16:26:20.6` or `0 days 00:00:01.2`, or since 1970 for an ISO date.
pub fn seconds(text: &str) -> Option<f64> {
    if !text.contains(':') {
        return None;
    }
    let text = text.trim().replace(", ", " ").replace(',', ".").to_uppercase();
    if text.get(4..5) == Some("-") {
        let local = || NaiveDateTime::parse_from_str(&text.replace('T', " "), "%Y-%m-%d %H:%M:%S%.f");
        let date = text.parse::<DateTime<chrono::Utc>>().or_else(|_| local().map(|date| date.and_utc()));
        if let Ok(date) = date {
            return Some(date.timestamp_micros() as f64 / 1e6);
        }
    }
    // The order of day and month in any other date is in doubt, and the time of day is enough.
    let words: Vec<_> = text.split_whitespace().collect();
    let parts: Vec<_> = words.iter().find(|word| word.contains(':'))?.split(':').collect();
    let numbers = parts.iter().map(|part| part.parse().ok().filter(|number: &f64| (0.0..1e9).contains(number)));
    let clock = match numbers.collect::<Option<Vec<_>>>()?[..] {
        [minutes, seconds] => 60.0 * minutes + seconds,
        [minutes, seconds, thousandths] if parts[2].len() == 3 && !parts[2].contains('.') => {
            60.0 * minutes + seconds + thousandths / 1e3
        }
        [hours, minutes, seconds] => 3600.0 * hours + 60.0 * minutes + seconds,
        _ => return None,
    };
    match words[..] {
        [days, "DAYS" | "DAY", _] => Some(86_400.0 * f64::from(days.parse::<i32>().ok()?) + clock),
        [.., "AM"] => Some(clock % 43_200.0),
        [.., "PM"] => Some(clock % 43_200.0 + 43_200.0),
        _ => Some(clock),
    }
}
