//! Positions as east, north and up, from GPS or from a game's axes.

use hairpin_base::{Result, ensure, invalid};
use hairpin_track::{Fix, flattened};

use super::channels::Channel;
use super::sheet::Series;
use super::{Hints, Reader, units};
use crate::stint::{Xy, quantile};

/// Where the car was on each row.
pub struct Places {
    /// NaN where it is not known.
    pub xy: Vec<Xy>,
    /// In the unit of `xy`.
    pub z: Option<Vec<f64>>,
    /// Metres in that unit, if known.
    pub length: Option<f64>,
    /// The first of the columns, for messages.
    pub first: Series,
    /// For GPS, the latitude and longitude of x = y = 0.
    pub origin: Option<[f64; 2]>,
    /// The ends of the finish line.
    pub finish: Option<[Xy; 2]>,
    /// What had to be assumed.
    pub note: Option<String>,
}

/// Reads GPS if there is any, since `x`, `y` and `z` beside it are often an accelerometer's.
pub fn read(reader: &Reader, hints: &Hints) -> Result<Places> {
    let is_named = |channel| reader.sources.get(&channel).is_some_and(|source| source.is_named);
    if !is_named(Channel::X)
        && !is_named(Channel::Position)
        && let (Some(latitude), Some(longitude)) = (reader.get(Channel::Latitude)?, reader.get(Channel::Longitude)?)
    {
        let height = reader.get(if is_named(Channel::Z) { Channel::Z } else { Channel::Altitude })?;
        return on_globe(latitude, &longitude, height, hints);
    }
    let lists = reader.sources.get(&Channel::Position).filter(|_| !is_named(Channel::X));
    let axes = match lists {
        Some(source) => Series::read_lists(reader.sheet, source).map(|axis| Some(axis).filter(Series::has_values)),
        None => [reader.get(Channel::X)?, reader.get(Channel::Y)?, reader.get(Channel::Z)?],
    };
    // Assetto Corsa's lists are right-handed.
    let z_north = hints.z_north.or(lists.filter(|source| !source.is_named).map(|_| -1.0));
    let (x, north, up, sign) = match axes {
        [Some(x), Some(y), z] if is_named(Channel::Y) => (x, y, z, None),
        [Some(x), Some(y), Some(z)] if z_north.is_none() && spread(&y) >= 0.25 * spread(&z).min(spread(&x)) => {
            (x, y, Some(z), None)
        }
        [Some(x), y, Some(z)] => (x, z, y, Some(z_north.unwrap_or(-1.0))),
        [Some(x), Some(y), None] => (x, y, None, None),
        _ => return Err(no_position(reader)),
    };
    let note = (sign.is_some() && z_north.is_none())
        .then(|| format!("y is taken as up and {0} as south; if the laps come out mirrored, give `y={0}`", north.name));
    let length = units::stated(&x)?.or(units::stated(&north)?).or(hints.length);
    let relative = |series: &Series| Ok(units::stated(series)?.zip(length).map_or(1.0, |(own, length)| own / length));
    let up = if up.is_some() { up } else { reader.get(Channel::Altitude)? };
    let z = up.map(|up| relative(&up).map(|factor| up.scaled(factor))).transpose()?;
    let pairs = x.values.iter().zip(north.scaled(sign.unwrap_or(1.0) * relative(&north)?));
    let xy = pairs.map(|(&x, y)| if (x + y).is_finite() { [x, y] } else { [f64::NAN; 2] }).collect();
    Ok(Places { xy, z, length, first: x, origin: None, finish: None, note })
}

fn no_position(reader: &Reader) -> hairpin_base::Error {
    let headings = reader.sheet.headings();
    let names: Vec<String> = headings.iter().take(12).map(|heading| heading.name.chars().take(24).collect()).collect();
    invalid!(
        "there is no position among the columns ({}{}); if two of them hold it, name them as `x` and `y`, or as \
         `lat` and `lon`",
        names.join(", "),
        if headings.len() > names.len() { ", …" } else { "" }
    )
}

fn spread(series: &Series) -> f64 {
    quantile(series.values.iter().copied(), 0.95) - quantile(series.values.iter().copied(), 0.05)
}

fn on_globe(latitude: Series, longitude: &Series, height: Option<Series>, hints: &Hints) -> Result<Places> {
    let largest = quantile(latitude.values.iter().map(|value| value.abs()), 0.9);
    let factor = units::stated(&latitude)?.unwrap_or(if largest > 1e6 { 1e-7 } else { 1.0 });
    ensure!(
        largest * factor <= 90.0,
        "{} reaches {largest}, which is not degrees; give its unit, as in {}",
        latitude.name,
        units::hint(&latitude, "min")
    );
    let pairs = latitude.scaled(factor).into_iter().zip(longitude.scaled(units::stated(longitude)?.unwrap_or(factor)));
    let degrees: Vec<_> = pairs.map(|(latitude, longitude)| [latitude, longitude]).collect();
    // Loggers write 0, 0 until they find the satellites, and their first fixes may be far out.
    let is_fix = |place: &&[f64; 2]| place[0].abs() <= 90.0 && place[1].abs() <= 360.0 && **place != [0.0; 2];
    let middle = quantile(degrees.iter().filter(is_fix).map(|place| place[0]), 0.5);
    let origin = degrees.iter().filter(is_fix).find(|place| (place[0] - middle).abs() < 0.2);
    let origin = *origin.ok_or_else(|| invalid!("there is no position: the GPS never had a fix"))?;
    let flatten = |places: &[[f64; 2]]| {
        let known = [&origin].into_iter().chain(places.iter().filter(is_fix));
        let fixes: Vec<_> = known.map(|&[latitude, longitude]| Fix { latitude, longitude, height: 0.0 }).collect();
        let mut flat = flattened(&fixes, &[])?.into_iter().skip(1);
        let all = places.iter().map(|place| is_fix(&place).then(|| flat.next()).flatten().unwrap_or([f64::NAN; 2]));
        Result::<Vec<Xy>>::Ok(all.collect())
    };
    let is_near = |ends: &&[[f64; 2]; 2]| ends.iter().all(|end| crate::stint::distance(*end, origin) < 0.5);
    let finish = hints.finish.iter().find(is_near).map(|ends| flatten(ends)).transpose()?;
    let z = height.map(|height| units::stated(&height).map(|factor| height.scaled(factor.unwrap_or(1.0))));
    Ok(Places {
        xy: flatten(&degrees)?,
        z: z.transpose()?,
        length: Some(1.0),
        first: latitude,
        origin: Some(origin),
        finish: finish.map(|ends| [ends[0], ends[1]]),
        note: None,
    })
}
