//! Latitude and longitude to metres.

use hairpin_base::{Result, invalid};

use crate::survey::{Origin, Survey};
use crate::{Points, TrackOptions};

/// WGS84's equatorial radius in metres, and its eccentricity squared.
const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 6.694_379_990_14e-3;

/// A place on the globe, in degrees and metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fix {
    pub latitude: f64,
    pub longitude: f64,
    /// NaN if not known.
    pub height: f64,
}

/// The survey through these fixes. `lines` has the file's line for each, or is empty.
pub fn survey(fixes: &[Fix], lines: Vec<usize>, options: &TrackOptions) -> Result<Survey> {
    let z = Some(fixes.iter().map(|fix| fix.height).collect());
    let points = Points { xy: flattened(fixes, &lines)?, z, width: options.width, ..Points::default() };
    Ok(Survey { origin: Origin::Globe, lines, ..Survey::of_points(points)? })
}

/// Metres east and north of the first fix, on the plane that touches the ellipsoid there.
pub fn flattened(fixes: &[Fix], lines: &[usize]) -> Result<Vec<[f64; 2]>> {
    if let Some(index) = fixes.iter().position(|fix| !(fix.latitude.abs() <= 90.0 && fix.longitude.abs() <= 360.0)) {
        let place = lines.get(index).map_or(format!("point {index}"), |line| format!("line {line}"));
        let Fix { latitude, longitude, .. } = fixes[index];
        return Err(invalid!(
            "{place}: latitude {latitude:?} and longitude {longitude:?} are not degrees on the globe"
        ));
    }
    // Loggers write 0, 0 until they find the satellites.
    let Some(origin) = fixes.iter().find(|fix| fix.latitude != 0.0 || fix.longitude != 0.0).or(fixes.first()) else {
        return Ok(Vec::new());
    };
    let from_centre = |fix: &Fix| {
        let (sine, cosine) = libm::sincos(fix.latitude.to_radians());
        let (across, along) = libm::sincos((fix.longitude - origin.longitude).to_radians());
        let radius = RADIUS / (1.0 - ECCENTRICITY_SQUARED * sine * sine).sqrt();
        [radius * cosine * along, radius * cosine * across, radius * (1.0 - ECCENTRICITY_SQUARED) * sine]
    };
    let (home, (sine, cosine)) = (from_centre(origin), libm::sincos(origin.latitude.to_radians()));
    let mut last = [0.0; 2];
    let places = fixes.iter().map(|fix| {
        let is_lost =
            fix.latitude == 0.0 && fix.longitude == 0.0 && origin.latitude.abs() + origin.longitude.abs() > 1.0;
        if !is_lost {
            let [outward, east, north] = from_centre(fix);
            last = [east, cosine * (north - home[2]) - sine * (outward - home[0])];
        }
        last
    });
    Ok(places.collect())
}
