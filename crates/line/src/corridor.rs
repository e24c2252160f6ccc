//! The room that a line has, as gates that it must pass through.
//!
//! Gates are close together in tight corners and far apart on straights. Between them a line is a cubic spline.

use hairpin_base::{Result, ensure};
use hairpin_track::{Station, Track};

use crate::path::{Chord, Path, Section, between, cross, dot, neighbour};

/// The most stations from one gate to the next.
const WIDEST_GAP: usize = 8;
/// How far a bend may bulge from the chord between two gates, in track steps.
const BULGE: f64 = 0.02;
/// Sections cross at the centre of a bend. A line goes at most this share of the way there.
const DEEPEST: f64 = 0.9;
/// The most metres between a path's points.
const MOST_SPACING: f64 = 2.0;

/// The part of a track that a line may use.
#[derive(Clone, Debug)]
pub struct Corridor {
    track: Track,
    /// The station at each gate.
    stations: Vec<usize>,
    pub(crate) sections: Vec<Section>,
    /// The least and greatest offsets at each gate, never equal.
    pub(crate) bounds: Vec<[f64; 2]>,
}

impl Corridor {
    /// The whole track, less `margin` metres at each edge.
    pub fn inside(track: &Track, margin: f64) -> Result<Self> {
        ensure!(margin >= 0.0, "`margin` must be 0 or more metres, not {margin}");
        let widths = track.stations().iter().map(|station| station.width_left + station.width_right);
        let (index, narrowest) = widths.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        ensure!(
            2.0 * margin <= narrowest,
            "{} is too narrow for a margin of {margin:.2} m from each edge: it is {narrowest:.2} m wide at s = {:.0} m",
            track.name(),
            index as f64 * track.step()
        );
        Ok(Self::new(track, |_, station| [margin - station.width_right, station.width_left - margin]))
    }

    /// The room between the least and greatest offsets that `room` gives for each station and its index.
    /// Where the least is the greater, the line passes midway.
    pub fn new(track: &Track, room: impl Fn(usize, &Station) -> [f64; 2]) -> Self {
        let all = track.stations();
        let limits: Vec<[f64; 2]> = (all.iter().enumerate())
            .map(|(index, station)| {
                let reach = |side: f64| DEEPEST / (side * station.curvature).max(1e-9);
                room(index, station).map(|offset| offset.max(-reach(-1.0)).min(reach(1.0)))
            })
            .collect();
        let stations = gates(track, &limits);
        let sections = stations.iter().map(|&index| Section::of(&all[index])).collect();
        let bounds = tighten(&stations, &limits).into_iter().map(|[least, most]| {
            let (middle, half) = (0.5 * (least + most), (0.5 * (most - least)).max(1e-4 * track.step()));
            [middle - half, middle + half]
        });
        Self { track: track.clone(), bounds: bounds.collect(), stations, sections }
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.track.is_closed()
    }

    /// The smooth path through these offsets at the gates.
    pub(crate) fn path(&self, offsets: &[f64]) -> Path {
        let path = self.sample(offsets, 1);
        let longest = path.places.iter().fold(0.0, |most, place| f64::from(place.length).max(most));
        // Round the outside of a hairpin, a path is much longer than the centre line.
        if longest < MOST_SPACING { path } else { self.sample(offsets, (1.0 + longest.min(10.0)) as usize) }
    }

    /// The spline's crossing of `density` sections for each station.
    fn sample(&self, offsets: &[f64], density: usize) -> Path {
        let closed = self.is_closed();
        let intervals = (self.track.stations().len() - usize::from(!closed)) * density;
        let sections = Section::evenly(&self.track, intervals + usize::from(!closed));
        let chords = Chord::all(&self.sections, offsets, closed);
        let bends = bends(&chords, closed);

        let mut fine = Vec::with_capacity(sections.len());
        for (gate, chord) in chords.iter().enumerate() {
            let end = self.stations.get(gate + 1).map_or(sections.len(), |station| station * density);
            let (origin, next_bend) = (self.sections[gate].point(offsets[gate]), bends[(gate + 1) % bends.len()]);
            fine.extend(sections[fine.len()..end].iter().map(|section| {
                // In the chord's own axes the spline is y = −t (1 − t) h² ((2 − t) bend + (1 + t) next bend) / 6.
                let (away, length) = (between(origin, section.centre), chord.length);
                let squareness = cross(chord.direction, section.left).max(0.05);
                (0..4).fold(offsets[gate], |offset, _| {
                    let t = (dot(chord.direction, away) + offset * dot(chord.direction, section.left)) / length;
                    let t = t.clamp(0.0, 1.0);
                    let y = t * (t - 1.0) * length * length * ((2.0 - t) * bends[gate] + (1.0 + t) * next_bend) / 6.0;
                    (y - cross(chord.direction, away)) / squareness
                })
            }));
        }
        Path::across(&self.track, &sections, fine)
    }
}

/// Spaces gates as widely as the bending of the centre line and the edges allows.
fn gates(track: &Track, limits: &[[f64; 2]]) -> Vec<usize> {
    let (count, step, closed) = (limits.len(), track.step(), track.is_closed());
    let widest = WIDEST_GAP.min(count / 16).max(1);
    let mut gaps: Vec<f64> = (0..count)
        .map(|index| {
            let [before, after] = [-2, 2].map(|by| limits[neighbour(index, by, count, closed)]);
            let kink = |side: usize| (before[side] - 2.0 * limits[index][side] + after[side]).abs() / (4.0 * step);
            let bending = track.stations()[index].curvature.abs() * step + 0.25 * kink(0).max(kink(1));
            (8.0 * BULGE / bending).sqrt().clamp(1.0, widest as f64)
        })
        .collect();
    // Gaps change gradually, since curvature is measured from three gates in a row.
    for stride in [1, -1] {
        let mut index = if stride > 0 { 0 } else { count - 1 };
        for _ in 0..count + 4 * WIDEST_GAP {
            let next = neighbour(index, stride, count, closed);
            (gaps[next], index) = (gaps[next].min(gaps[index] + 0.2), next);
        }
    }
    let (mut stations, end) = (vec![0], count - usize::from(!closed));
    loop {
        let station = stations[stations.len() - 1];
        let (gap, left) = (gaps[station].round() as usize, end - station);
        if left <= gap {
            stations.extend((!closed).then_some(end));
            return stations;
        }
        stations.push(station + gap.min(left.div_ceil(2)));
    }
}

/// The limits at each gate, drawn in so that going straight from gate to gate breaks none between.
fn tighten(stations: &[usize], limits: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut bounds: Vec<_> = stations.iter().map(|&station| limits[station]).collect();
    for (gate, &from) in stations.iter().enumerate() {
        let next = (gate + 1) % stations.len();
        let (to, end) = (stations[next], if next == 0 { limits.len() } else { stations[next] });
        for (side, outward) in [(0, -1.0), (1, 1.0)] {
            let rate = (limits[to][side] - limits[from][side]) / (end - from) as f64;
            let beyond =
                |index: usize| outward * (limits[from][side] + rate * (index - from) as f64 - limits[index][side]);
            let excess = (from..end).map(beyond).fold(0.0, f64::max);
            for (gate, station) in [(gate, from), (next, to)] {
                bounds[gate][side] =
                    outward * (outward * bounds[gate][side]).min(outward * limits[station][side] - excess);
            }
        }
    }
    bounds
}

/// The spline's curvature at each gate. It solves `h₀ m₀ + 2 (h₀ + h₁) m₁ + h₁ m₂ = 6 turn` by Gauss and Seidel's
/// method, which cuts the error by more than half in each round.
fn bends(chords: &[Chord], closed: bool) -> Vec<f64> {
    let count = chords.len();
    let before = |gate| neighbour(gate, -1, count, closed);
    let plain: Vec<f64> = (0..count).map(|gate| chords[before(gate)].curvature(&chords[gate])).collect();
    let mut bends = plain.clone();
    for _ in 0..6 {
        for gate in usize::from(!closed)..count - usize::from(!closed) {
            let (early, late) = (chords[before(gate)].length, chords[gate].length);
            let around = (early * bends[before(gate)] + late * bends[(gate + 1) % count]) / (early + late);
            bends[gate] = 1.5 * plain[gate] - 0.5 * around;
        }
    }
    bends
}
