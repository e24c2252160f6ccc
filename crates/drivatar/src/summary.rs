//! What a Drivatar knows, as figures.

use std::ops::Range;

use hairpin_base::Result;
use hairpin_line::RacingLine;
use hairpin_track::Track;
use serde::Serialize;

use crate::cells::{Cells, mean};
use crate::circuit::Circuit;
use crate::predict::seconds;
use crate::{Drivatar, LeftOut, Traits};

/// A straight or corner that is longer than this share of a lap is taken in parts.
const LONGEST: f64 = 0.065;

/// A Drivatar, in figures.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DrivatarSummary {
    /// Its owner's name.
    pub name: String,
    /// Its car's name, which begins with `estimated` if no car was given.
    pub car: String,
    /// How many laps it has learnt from.
    pub laps: usize,
    /// See [`Drivatar::friends`].
    pub friends: Vec<String>,
    /// How it treats other cars.
    pub traits: Traits,
    /// Each circuit that it has driven, the latest first; or the one that was asked for.
    pub circuits: Vec<CircuitSummary>,
    /// The latest laps that it did not learn from.
    pub left_out: Vec<LeftOut>,
}

/// A Drivatar on one circuit.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CircuitSummary {
    /// The track's name.
    pub name: String,
    /// Its length.
    pub length_m: f64,
    /// Whether it was built from laps alone, so that its edges, and any offset from its middle, are a guess.
    pub has_guessed_edges: bool,
    /// Laps of it that were learnt from.
    pub laps: usize,
    /// The predicted lap.
    pub lap_time_s: f64,
    /// Its car's reference lap.
    pub reference_lap_s: f64,
    /// In driving order.
    pub segments: Vec<SegmentSummary>,
}

/// A Drivatar in one segment. Means are by distance.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SegmentSummary {
    /// Such as `Turn 3`, or `Straight 2b` for part of a long one.
    pub name: String,
    /// Metres along the centre line.
    pub start: f64,
    /// Likewise.
    pub end: f64,
    /// Mean metres to the left of the middle of the track.
    pub offset: f64,
    /// The mean standard deviation of that in the next lap.
    pub offset_std: f64,
    /// Mean m/s.
    pub speed: f64,
    /// The mean standard deviation of that in the next lap. The less it is, the more consistent the driver.
    pub speed_std: f64,
    /// The least m/s.
    pub slowest: f64,
    /// Seconds that it takes.
    pub time_s: f64,
    /// Seconds that it loses to the reference lap.
    pub lost_s: f64,
}

impl Drivatar {
    /// Its figures on one track, or on each of its own.
    pub fn summary(&self, track: Option<&Track>) -> Result<DrivatarSummary> {
        let tracks = track.map_or_else(|| self.tracks(), |track| vec![track.clone()]);
        Ok(DrivatarSummary {
            name: self.name.clone(),
            car: self.car.name.clone(),
            laps: self.counts[1],
            friends: self.friends.clone(),
            traits: self.traits(),
            circuits: tracks.iter().map(|track| self.circuit_summary(track)).collect::<Result<_>>()?,
            left_out: self.left_out.clone(),
        })
    }

    /// Whether a track is one that it built from laps alone.
    #[doc(hidden)]
    pub fn has_guessed(&self, track: &Track) -> bool {
        let mut circuits = self.visits.iter().map(|visit| &visit.circuit);
        circuits.any(|circuit| !circuit.has_edges && circuit.track.fingerprint() == track.fingerprint())
    }

    fn circuit_summary(&self, track: &Track) -> Result<CircuitSummary> {
        let (lap, best, cells) =
            (self.predict(track, None)?, RacingLine::reference(track, &self.car)?, Cells::of(track));
        let [ours, theirs] = [(&lap.xy[..], &lap.speed[..]), (best.xy(), best.speed())]
            .map(|(xy, speed)| seconds(xy, speed, cells.closed));
        let segments = parts(track, cells).into_iter().map(|(name, span)| {
            let within = |count: usize| {
                span.start * count / cells.count
                    ..(span.end * count / cells.count).max(span.start * count / cells.count + 1)
            };
            let (stations, average) =
                (within(ours.len()), |values: &[f64]| mean(values[within(values.len())].iter().copied()));
            let middles = track.stations()[stations.clone()].iter().map(|at| 0.5 * (at.width_left - at.width_right));
            let time_s: f64 = ours[stations.clone()].iter().sum();
            SegmentSummary {
                name,
                start: span.start as f64 * cells.step(),
                end: span.end as f64 * cells.step(),
                offset: average(&lap.offset) - mean(middles),
                offset_std: average(&lap.offset_std),
                speed: average(&lap.speed),
                speed_std: average(&lap.speed_std),
                slowest: lap.speed[stations].iter().copied().fold(f64::MAX, f64::min),
                time_s,
                lost_s: time_s - theirs[within(theirs.len())].iter().sum::<f64>(),
            }
        });
        Ok(CircuitSummary {
            name: track.name().into(),
            length_m: track.length(),
            has_guessed_edges: self.has_guessed(track),
            laps: self.visit_of(track)?.map_or(0, |(visit, _)| visit.record.laps),
            lap_time_s: lap.lap_time,
            reference_lap_s: best.lap_time(),
            segments: segments.collect(),
        })
    }
}

/// A circuit's segments by name, as runs of its cells.
pub fn stretches(circuit: &Circuit) -> Vec<(String, Range<usize>)> {
    parts(&circuit.track, circuit.cells)
}

fn parts(track: &Track, cells: Cells) -> Vec<(String, Range<usize>)> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for segment in track.segments() {
        let length = segment.end - segment.start;
        let count = (length / (LONGEST * cells.length)).ceil().max(1.0) as u8;
        for part in 0..count {
            let end =
                ((segment.start + length * f64::from(part + 1) / f64::from(count)) / cells.step()).round() as usize;
            let name =
                if count > 1 { format!("{}{}", segment.name, char::from(b'a' + part)) } else { segment.name.clone() };
            if end > start {
                parts.push((name, std::mem::replace(&mut start, end)..end));
            }
        }
    }
    parts
}
