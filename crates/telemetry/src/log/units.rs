//! Units, as stated or as worked out from the values.

use hairpin_base::settings::unknown;
use hairpin_base::{Context, Result, ensure, invalid};

use super::channels::Channel;
use super::sheet::Series;
use crate::stint::{Row, distance, quantile};

const KMH: f64 = 1.0 / 3.6;
const MPH: f64 = 0.447_04;
const KNOT: f64 = 1852.0 / 3600.0;
const FOOT: f64 = 0.3048;
const RADIAN: f64 = 1f64.to_degrees();
/// The line pressure in bar that counts as full braking. It is fixed, so that laps and files compare.
const FULL_BRAKE: f64 = 150.0;
/// M/s that no car holds.
const FASTEST: f64 = 150.0;
const DAY: f64 = 86_400.0;

/// The spellings of each unit, and what one of it is in seconds, metres, degrees or shares.
fn known(channel: Channel) -> &'static [(&'static str, f64)] {
    use Channel::*;
    match channel {
        Time | LapTime | LastLap | Date => {
            &[("s sec secs seconds", 1.0), ("ms millis msec", 1e-3), ("us µs", 1e-6), ("ns", 1e-9), ("min", 60.0)]
        }
        X | Y | Z | Position | Altitude => &[
            ("m metre metres meter meters", 1.0),
            ("dm 1/10m", 0.1),
            ("cm", 0.01),
            ("mm", 1e-3),
            ("km", 1e3),
            ("ft feet", FOOT),
        ],
        Latitude | Longitude => {
            &[("deg degrees °", 1.0), ("min minutes", 1.0 / 60.0), ("rad radians", RADIAN), ("e7", 1e-7)]
        }
        Speed => {
            &[("m/s mps ms", 1.0), ("km/h kmh kph kmph", KMH), ("mph", MPH), ("kn knots kts", KNOT), ("ft/s", FOOT)]
        }
        Throttle | Fraction => &[("% pct percent", 0.01)],
        Brake => &[
            ("% pct percent", 0.01),
            ("bar", 1.0 / FULL_BRAKE),
            ("psi", 0.068_947_6 / FULL_BRAKE),
            ("kpa", 0.01 / FULL_BRAKE),
            ("mpa", 10.0 / FULL_BRAKE),
        ],
        Lap | Track | Driving => &[],
    }
}

/// What one `unit` of a channel is worth. A pedal's unit may be its range, such as `0-255`.
pub fn factor(channel: Channel, unit: &str) -> Option<f64> {
    let found = known(channel).iter().find(|(spellings, _)| spellings.split(' ').any(|spelling| spelling == unit));
    let full = unit.strip_prefix("0-").or(unit.strip_prefix("0..")).and_then(|full| full.parse::<f64>().ok());
    let full = full.filter(|full| *full > 0.0 && matches!(channel, Channel::Throttle | Channel::Brake));
    found.map(|(_, factor)| *factor).or(full.map(f64::recip))
}

/// The factor of a series' stated unit. A header's unknown unit is passed over, and the user's is an error.
pub fn stated(series: &Series) -> Result<Option<f64>> {
    let found = factor(series.channel, &series.unit);
    if found.is_none()
        && series.is_named
        && !series.unit.is_empty()
        && !series.name.to_lowercase().contains(&series.unit)
    {
        let names = known(series.channel).iter().filter_map(|(spellings, _)| spellings.split(' ').next());
        return Err(unknown("unit", &series.unit, names)).within(format_args!("`{}`", series.channel.key()));
    }
    Ok(found)
}

/// How to state a series' unit.
pub fn hint(series: &Series, unit: &str) -> String {
    format!("`{}={} [{unit}]`", series.channel.key(), series.name)
}

/// Seconds in one unit of a clock. Unless stated, it is the one that makes a likely date or step.
pub fn clock_factor(series: &Series) -> Result<f64> {
    let steps = series.values.windows(2).map(|pair| (pair[1] - pair[0]).abs()).filter(|step| *step > 0.0);
    Ok(stated(series)?.unwrap_or_else(|| match (quantile(series.values.iter().copied(), 0.5), quantile(steps, 0.5)) {
        (1e17.., _) | (_, 4e6..) => 1e-9,
        (1e14.., _) | (_, 4e3..) => 1e-6,
        (1e11.., _) | (_, 4.0..) => 1e-3,
        _ => 1.0,
    }))
}

/// A clock in seconds, which runs on past midnight.
pub fn clock(series: &Series) -> Result<Vec<f64>> {
    let of_day =
        |digits: &f64| 3600.0 * (digits / 1e4).floor() + 60.0 * (digits / 100.0 % 100.0).floor() + digits % 100.0;
    let mut times = match series.unit.as_str() {
        "hhmmss" => series.values.iter().map(of_day).collect(),
        _ => series.scaled(clock_factor(series)?),
    };
    let (mut last, mut days) = (f64::NAN, 0.0);
    for time in times.iter_mut().filter(|time| time.is_finite()) {
        days += f64::from((DAY - 600.0..=DAY).contains(&(last - *time)));
        last = *time;
        *time += days * DAY;
    }
    Ok(times)
}

/// A pedal from 0 to 1. Unless stated, full travel is 1, 100 or 255, and never the file's own peak.
/// `counts_in_bytes` says that the other pedal goes to 255.
pub fn pedal(series: &Series, counts_in_bytes: bool) -> Result<Vec<f64>> {
    // The last row may be a spreadsheet's totals.
    let peak = quantile(series.values.iter().rev().skip(1).copied(), 0.999);
    let is_pressure = series.name.to_lowercase().contains("press");
    let factor = match (stated(series)?, peak) {
        (Some(factor), _) => factor,
        _ if peak <= 1.05 || peak.is_nan() => 1.0,
        (_, ..=255.0) if is_pressure => 1.0 / FULL_BRAKE,
        (_, ..=105.0) if !counts_in_bytes => 0.01,
        (_, ..=255.0) => 1.0 / 255.0,
        _ => {
            let example = hint(series, &format!("0-{peak:.0}"));
            return Err(invalid!("{} reaches {peak}, in no known unit; give its range, as in {example}", series.name));
        }
    };
    // Formula 1's feed writes 104% where it has no value.
    let share =
        |&value: &f64| if factor == 0.01 && value == 104.0 { f64::NAN } else { (value * factor).clamp(0.0, 1.0) };
    Ok(series.values.iter().map(share).collect())
}

/// Metres in a unit of position and m/s in a unit of speed, such that speed is the rate of change of position.
/// `rows` are in the file's units, but for time. `length` is the unit of position, if known.
pub fn motion(rows: &[Row], x: &Series, length: Option<f64>, speed: Option<&Series>) -> Result<(f64, f64)> {
    let strides = strides(rows);
    let Some(speed) = speed else {
        let top = quantile(strides.iter().map(|stride| stride.path / stride.seconds), 0.9);
        ensure!(
            length.is_some() || top.is_nan() || top <= FASTEST,
            "in metres and seconds the car does {top:.0} m/s; give the unit of position or time, as in {}",
            hint(x, "dm")
        );
        return Ok((length.unwrap_or(1.0), 1.0));
    };
    let pace = stated(speed)?;
    let brisk = 0.3 * quantile(strides.iter().map(|stride| stride.driven / stride.seconds), 0.9);
    let moving = strides.iter().filter(|stride| stride.driven > brisk * stride.seconds);
    let ratio = quantile(moving.map(|stride| stride.path / stride.driven), 0.5);
    if (length.is_some() && pace.is_some()) || ratio.is_nan() {
        return Ok((length.unwrap_or(1.0), pace.unwrap_or(1.0)));
    }
    let lengths = length.map_or(vec![1.0, 0.1, 0.01, 1e-3, FOOT], |length| vec![length]);
    let paces = pace.map_or(vec![1.0, KMH, MPH, KNOT], |pace| vec![pace]);
    // Feet with km/h are never meant, and would pass for metres with m/s.
    let is_likely = |&(metres, speed): &(f64, f64)| metres != FOOT || speed == MPH || length.or(pace).is_some();
    let pairs = lengths.iter().flat_map(|&length| paces.iter().map(move |&pace| (length, pace))).filter(is_likely);
    let miss = |&(length, pace): &(f64, f64)| libm::log(ratio * length / pace).abs();
    pairs.min_by(|a, b| miss(a).total_cmp(&miss(b))).filter(|pair| miss(pair) < 0.12).ok_or_else(|| {
        let place = if length.is_none() { format!(" and {}", hint(x, "m")) } else { String::new() };
        invalid!(
            "position changes at {ratio:.3} times {}, which fits no known units; check the time or `rate`, or give \
             the units, as in {}{place}",
            speed.name,
            hint(speed, "km/h")
        )
    })
}

/// A second or so of driving: how far the position moved, and how far the speed says.
struct Stride {
    seconds: f64,
    path: f64,
    driven: f64,
}

fn strides(rows: &[Row]) -> Vec<Stride> {
    let (mut strides, mut start, mut driven, mut speed) = (Vec::new(), 0, 0.0, f64::NAN);
    for (index, pair) in (1..).zip(rows.windows(2)) {
        let (from, to, step) = (&rows[start], &pair[1], pair[1].time - pair[0].time);
        let before = speed;
        speed = if to.speed.is_nan() { speed } else { to.speed.abs() };
        driven += step * speed.midpoint(before);
        let seconds = to.time - from.time;
        // A held position is older than its row.
        let is_whole = seconds >= 1.0 && to.xy[0].is_finite() && to.xy != pair[0].xy;
        if is_whole {
            strides.push(Stride { seconds, path: distance(from.xy, to.xy), driven });
        }
        if is_whole || step < 0.0 || step.is_nan() {
            (start, driven) = (index, 0.0);
        }
    }
    strides
}
