//! A circuit as a Drivatar knows it: a track whose centre line, its *spine*, is a racing line.
//!
//! Laps run close to a spine, so distance along it is nearly distance driven, and an offset from it is a matter of
//! style. On a known track it is the car's reference line. Without one it is the middle of the laps, by `survey`.

mod align;
mod group;
mod outline;
mod survey;

pub use align::{Placement, place};
pub use group::{Placed, group};
use hairpin_base::{Result, ensure};
use hairpin_line::RacingLine;
use hairpin_track::{Points, Track};
use hairpin_vehicle::Car;
pub use outline::{Outline, Xy};
pub use survey::survey;

use crate::cells::{Cells, round, square};

/// A spine is kept as points this many track steps apart, and at most this many of them.
const SPACING: f64 = 3.0;
const MOST_POINTS: usize = 5000;
/// The share of a lap that is gained within guessed edges: from a good racing line, and from the middle of a road.
const GAINS: [f64; 2] = [0.025, 0.1];
/// The longest circuit, in metres.
const LONGEST: f64 = 100_000.0;

/// X and y from the origin, z, the widths to the left and right, and the banking.
pub type Point = [f64; 6];

#[derive(Debug)]
pub struct Circuit {
    pub origin: Xy,
    pub points: Vec<Point>,
    /// Whether its edges are a real track's, and not a guess.
    pub has_edges: bool,
    /// If they are a guess, how far towards the middle of the road the spine looks to be, from 0 to 1.
    pub middling: f64,
    pub track: Track,
    pub cells: Cells,
}

impl Circuit {
    /// A known track, about a car's reference line.
    pub fn of(track: &Track, car: &Car) -> Result<Self> {
        let line = RacingLine::reference(track, car)?;
        let points = line.s().iter().zip(line.offset()).map(|(&s, &offset)| {
            let ([x, y, z], at) = (track.point(s, offset), track.at(s));
            [x, y, z, (at.width_left - offset).max(0.0), (at.width_right + offset).max(0.0), at.banking]
        });
        let stride = SPACING * track.step() * line.s().len() as f64 / track.length();
        Self::thinned(track.name(), points.collect(), stride.round() as usize, track.is_closed(), true)
    }

    /// The circuit through every so many of some points.
    fn thinned(name: &str, all: Vec<Point>, stride: usize, closed: bool, has_edges: bool) -> Result<Self> {
        let intervals = all.len() - usize::from(!closed);
        let (kept, origin) = ((intervals / stride.max(1)).clamp(1, MOST_POINTS), [all[0][0], all[0][1]]);
        let points = (0..kept + usize::from(!closed)).map(|index| {
            let mut point = all[index * intervals / kept];
            (point[0], point[1]) = (point[0] - origin[0], point[1] - origin[1]);
            round(&mut point);
            point
        });
        Self::new(name, origin, points.collect(), closed, has_edges)
    }

    pub fn new(name: &str, origin: Xy, points: Vec<Point>, closed: bool, has_edges: bool) -> Result<Self> {
        let length: f64 =
            points.windows(2).map(|pair| outline::distance([pair[0][0], pair[0][1]], [pair[1][0], pair[1][1]])).sum();
        ensure!(length <= LONGEST, "a Drivatar's circuit can be {} km long at most", LONGEST / 1000.0);
        let (mut given, column) =
            (Points::default(), |part: usize| Some(points.iter().map(|point| point[part]).collect()));
        given.xy = points.iter().map(|point| [origin[0] + point[0], origin[1] + point[1]]).collect();
        (given.z, given.width_left, given.width_right, given.banking) = (column(2), column(3), column(4), column(5));
        given.closed = Some(closed);
        let track = Track::from_points(name, given)?;
        Ok(Self { origin, points, has_edges, middling: 0.0, cells: Cells::of(&track), track })
    }

    /// The offset of the middle of the track at `s`. Without real edges the spine is the only line that is known.
    pub fn middle(&self, s: f64) -> f64 {
        let at = self.track.at(s);
        f64::from(self.has_edges) * 0.5 * (at.width_left - at.width_right)
    }

    /// Judges its `middling`, by how much a car would gain from a better line.
    pub fn appraised(self, car: &Car) -> Self {
        let Ok(best) = RacingLine::reference(&self.track, car) else { return self };
        let gain = RacingLine::centre(&self.track, car).lap_time() / best.lap_time() - 1.0;
        Self { middling: square(((gain - GAINS[0]) / (GAINS[1] - GAINS[0])).clamp(0.0, 1.0)), ..self }
    }

    /// The metres from its spine within which a lap is on it.
    pub fn tolerance(&self) -> f64 {
        let start = &self.track.stations()[0];
        0.6 * (start.width_left + start.width_right) + 0.0008 * self.track.length()
    }
}
