//! The finished track, and questions about places on it.

use std::fmt;
use std::sync::Arc;

use hairpin_base::random::digest;

use crate::locate::Locator;
use crate::plane::{Xy, between, blend, cross, direction, distance, dot, left_of, moved, wrapped};
use crate::segments::{self, Segment};
use crate::station::{Station, Verge};

/// A closed circuit or an open stage. Clones are cheap, and share the geometry.
///
/// A place on it is `s`, metres along the centre line in plan, and `offset`, metres to the left of it.
///
/// ```
/// # use hairpin_track::Track;
/// let track = Track::generate(7);
/// let [x, y, _] = track.point(100.0, 2.0);
/// let (s, offset) = track.project([x, y]);
/// assert!((s - 100.0).abs() < 1e-3 && (offset - 2.0).abs() < 1e-3);
/// ```
#[derive(Clone)]
pub struct Track(Arc<Geometry>);

struct Geometry {
    name: String,
    stations: Vec<Station>,
    step: f64,
    closed: bool,
    segments: Vec<Segment>,
    locator: Locator,
    fingerprint: u64,
}

impl Track {
    pub(crate) fn new(name: &str, stations: Vec<Station>, step: f64, closed: bool) -> Self {
        let segments = segments::find(&stations, step, closed);
        let locator = Locator::new(stations.iter().map(Station::xy).collect());
        let fingerprint = fingerprint(&stations, step, closed);
        Self(Arc::new(Geometry { name: name.to_owned(), stations, step, closed, segments, locator, fingerprint }))
    }

    /// The built-in name, `generated:SEED`, or the name of its file without the extension.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Metres along the centre line, in plan.
    pub fn length(&self) -> f64 {
        self.intervals() as f64 * self.0.step
    }

    /// Whether the end joins the start.
    pub fn is_closed(&self) -> bool {
        self.0.closed
    }

    /// Cross-sections, [`step`](Self::step) apart from `s` = 0. A circuit's first is not repeated at the end.
    pub fn stations(&self) -> &[Station] {
        &self.0.stations
    }

    /// Metres between stations: about 1, and less on a narrow or model-scale track.
    pub fn step(&self) -> f64 {
        self.0.step
    }

    /// Straights and corners, in order, from 0 to [`length`](Self::length) without gaps.
    pub fn segments(&self) -> &[Segment] {
        &self.0.segments
    }

    /// A hash of the geometry, verges included, that is the same on every platform. The name plays no part.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    /// The cross-section at `s`, which wraps round a circuit and stops at the ends of a stage.
    pub fn at(&self, s: f64) -> Station {
        let (from, to, share) = self.interval(s);
        let linear = |field: fn(&Station) -> f64| blend(field(from), field(to), share);
        let verge = |from: Verge, to: Verge| Verge {
            wall: blend(from.wall, to.wall, share),
            ..if share < 0.5 { from } else { to }
        };
        let ([x, y], heading) = self.pose(from, to, share);
        Station {
            x,
            y,
            z: self.hermite([from.z, to.z], [from.slope, to.slope], share),
            heading,
            curvature: linear(|station| station.curvature),
            width_left: linear(|station| station.width_left),
            width_right: linear(|station| station.width_right),
            slope: linear(|station| station.slope),
            banking: linear(|station| station.banking),
            verge_left: verge(from.verge_left, to.verge_left),
            verge_right: verge(from.verge_right, to.verge_right),
        }
    }

    /// The x, y and z of a place on the track's surface.
    pub fn point(&self, s: f64, offset: f64) -> [f64; 3] {
        let station = self.at(s);
        let [x, y] = moved(station.xy(), left_of(direction(station.heading)), offset);
        [x, y, station.z + offset * libm::tan(station.banking)]
    }

    /// The `s` and `offset` of a point, from the nearest place on the whole centre line. NaN gives NaN.
    pub fn project(&self, xy: [f64; 2]) -> (f64, f64) {
        let nearest = self.0.locator.nearest(xy, f64::INFINITY, |_| true);
        nearest.map_or((f64::NAN, f64::NAN), |index| self.refine(xy, index))
    }

    /// The `s` and `offset` of a point, followed along the track from `s_hint`, such as a car's last place.
    /// Unlike [`project`](Self::project), it stays on its own road at a crossover.
    pub fn project_near(&self, xy: [f64; 2], s_hint: f64) -> (f64, f64) {
        let stations = self.stations();
        let gap = |index: usize| distance(stations[index].xy(), xy);
        let mut index = (self.onto_track(s_hint) / self.0.step).round() as usize % stations.len();
        for stride in [1, stations.len() - 1] {
            loop {
                let next = (index + stride) % stations.len();
                if !(gap(next) < gap(index) && (self.0.closed || next.abs_diff(index) == 1)) {
                    break;
                }
                index = next;
            }
        }
        self.refine(xy, index)
    }

    /// Newton's method for the foot of the perpendicular, within a step of the nearest station.
    fn refine(&self, xy: Xy, index: usize) -> (f64, f64) {
        let (station, step) = (&self.0.stations[index], self.0.step);
        let start = index as f64 * step;
        let (mut s, mut offset) = (start, 0.0);
        let (mut foot, mut heading) = (station.xy(), station.heading);
        for _ in 0..8 {
            let (forward, away) = (direction(heading), between(foot, xy));
            offset = cross(forward, away);
            let advance = dot(forward, away) / (1.0 - station.curvature * offset).max(0.1);
            s = (s + advance).clamp(start - step, start + step);
            if advance.abs() < 1e-5 * step {
                break;
            }
            let (from, to, share) = self.interval(s);
            (foot, heading) = self.pose(from, to, share);
        }
        (self.onto_track(s), offset)
    }

    fn intervals(&self) -> usize {
        self.0.stations.len() - usize::from(!self.0.closed)
    }

    fn onto_track(&self, s: f64) -> f64 {
        let length = self.length();
        // Rounding takes a tiny negative `s` to `length` itself, hence the second remainder.
        if self.0.closed { s.rem_euclid(length) % length } else { s.clamp(0.0, length) }
    }

    /// The stations either side of `s`, and how far it is from the first to the second.
    fn interval(&self, s: f64) -> (&Station, &Station, f64) {
        let stations = self.stations();
        let place = self.onto_track(s) / self.0.step;
        let index = (place as usize).min(self.intervals() - 1);
        (&stations[index], stations.get(index + 1).unwrap_or(&stations[0]), place - index as f64)
    }

    fn pose(&self, from: &Station, to: &Station, share: f64) -> (Xy, f64) {
        let (leaving, arriving) = (direction(from.heading), direction(to.heading));
        let along =
            |axis: usize| self.hermite([from.xy()[axis], to.xy()[axis]], [leaving[axis], arriving[axis]], share);
        let turned = self.hermite([0.0, wrapped(to.heading - from.heading)], [from.curvature, to.curvature], share);
        ([along(0), along(1)], from.heading + turned)
    }

    /// The cubic with these values, and these rates for each metre, at the ends of one step.
    fn hermite(&self, [from, to]: [f64; 2], rates: [f64; 2], share: f64) -> f64 {
        let [early, late] = rates.map(|rate| rate * self.0.step - (to - from));
        blend(from, to, share) + share * (1.0 - share) * blend(early, -late, share)
    }
}

impl fmt::Debug for Track {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = formatter.debug_struct("Track");
        fields.field("name", &self.name()).field("length", &self.length()).field("closed", &self.is_closed());
        fields.finish_non_exhaustive()
    }
}

fn fingerprint(stations: &[Station], step: f64, closed: bool) -> u64 {
    let mut bytes = Vec::with_capacity(120 * stations.len() + 16);
    let mut add = |numbers: &[f64]| numbers.iter().for_each(|number| bytes.extend_from_slice(&number.to_le_bytes()));
    add(&[step, f64::from(closed)]);
    for station in stations {
        add(&station.numbers());
        for verge in [station.verge_left, station.verge_right] {
            add(&[verge.kerb, verge.wall, f64::from(verge.runoff as u8)]);
        }
    }
    digest(&bytes)
}
