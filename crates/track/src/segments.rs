//! Dividing a track into named straights and corners.

use crate::series::{Series, largest};
use crate::station::Station;

/// The character of a stretch of track.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SegmentKind {
    /// No turn worth the name.
    Straight,
    /// A slight bend.
    Kink,
    /// A corner that is neither slight nor a hairpin.
    Sweeper,
    /// A tight corner that turns most of the way back.
    Hairpin,
    /// Short, tight turns in opposite directions, one straight after the other.
    Chicane,
}

impl SegmentKind {
    /// The name in lower case.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Straight => "straight",
            Self::Kink => "kink",
            Self::Sweeper => "sweeper",
            Self::Hairpin => "hairpin",
            Self::Chicane => "chicane",
        }
    }
}

/// A stretch of track with one character.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Segment {
    /// Its character.
    pub kind: SegmentKind,
    /// Unique on its track: `Turn 3` or `Straight 2`.
    pub name: String,
    /// Metres along the centre line at which it starts.
    pub start: f64,
    /// Metres along the centre line at which it ends; more than `start`.
    pub end: f64,
}

/// A run of stations that turn one way.
pub struct Bend {
    pub start: usize,
    /// One past its last station.
    pub end: usize,
    /// Radians, positive to the left.
    pub angle: f64,
    /// Metres, at its tightest.
    pub radius: f64,
}

/// The track's bends, in order. One that spans a circuit's start line counts as two.
pub fn bends(stations: &[Station], step: f64, closed: bool) -> Vec<Bend> {
    let (series, size) = (Series { len: stations.len(), closed }, size(stations, step));
    let curvatures: Vec<_> = stations.iter().map(|station| station.curvature).collect();
    let curvatures = series.blurred(&curvatures, (4.0 * size / step).ceil() as usize);
    let way = |curvature: f64| if curvature.abs() * 500.0 * size > 1.0 { curvature.signum() } else { 0.0 };
    let (mut bends, mut end): (Vec<Bend>, _) = (Vec::new(), 0);
    for run in curvatures.chunk_by(|&a, &b| way(a) == way(b)) {
        let start = end;
        end += run.len();
        let (angle, radius) = (run.iter().sum::<f64>() * step, 1.0 / largest(run.iter().map(|value| value.abs())));
        if way(run[0]) == 0.0 {
            continue;
        }
        match bends.last_mut() {
            Some(last) if last.angle * angle > 0.0 && (start - last.end) as f64 * step < 15.0 * size => {
                (last.end, last.angle, last.radius) = (end, last.angle + angle, last.radius.min(radius));
            }
            _ => bends.push(Bend { start, end, angle, radius }),
        }
    }
    bends.retain(|bend| bend.angle.abs() > 7f64.to_radians());
    bends
}

/// Segments that cover the whole track.
pub fn find(stations: &[Station], step: f64, closed: bool) -> Vec<Segment> {
    let size = size(stations, step);
    let (last, shortest) = (stations.len() - usize::from(!closed), (15.0 * size / step) as usize);
    // Each stretch is a kind and a start, and runs to the start of the next.
    let mut stretches = Vec::new();
    let mut covered = 0;
    let bends = bends(stations, step, closed);
    for group in bends.chunk_by(|first, second| is_chicane(first, second, step, size)) {
        let mut start = group[0].start;
        if start - covered >= shortest {
            stretches.push((SegmentKind::Straight, covered));
        } else {
            start = if stretches.is_empty() { 0 } else { covered.midpoint(start) };
        }
        stretches.push((if let [bend] = group { kind(bend, size) } else { SegmentKind::Chicane }, start));
        covered = group[group.len() - 1].end;
    }
    if stretches.is_empty() || last.saturating_sub(covered) >= shortest {
        stretches.push((SegmentKind::Straight, covered));
    }
    stretches.retain(|&(_, start)| start < last);

    let ends = stretches.iter().skip(1).map(|&(_, start)| start).chain([last]);
    let (mut straights, mut turns) = (0, 0);
    let segments = stretches.iter().zip(ends).map(|(&(kind, start), end)| {
        let (word, count) =
            if kind == SegmentKind::Straight { ("Straight", &mut straights) } else { ("Turn", &mut turns) };
        *count += 1;
        Segment { kind, name: format!("{word} {count}"), start: start as f64 * step, end: end as f64 * step }
    });
    segments.collect()
}

/// The size of a track's corners beside a Grand Prix circuit's. A kart track is as wide, but short and tight.
fn size(stations: &[Station], step: f64) -> f64 {
    step * (stations.len() as f64 / 3000.0).clamp(0.4, 1.0)
}

fn kind(bend: &Bend, size: f64) -> SegmentKind {
    let (degrees, radius) = (bend.angle.abs().to_degrees(), bend.radius / size);
    if degrees < 30.0 || (degrees < 45.0 && radius > 150.0) {
        SegmentKind::Kink
    } else if degrees > 115.0 && radius < 45.0 {
        SegmentKind::Hairpin
    } else {
        SegmentKind::Sweeper
    }
}

fn is_chicane(first: &Bend, second: &Bend, step: f64, size: f64) -> bool {
    let length = |start: usize, end: usize| (end - start) as f64 * step / size;
    let is_flick = |bend: &Bend| {
        (18.0..125.0).contains(&bend.angle.abs().to_degrees())
            && bend.radius < 70.0 * size
            && length(bend.start, bend.end) < 130.0
    };
    first.angle * second.angle < 0.0 && length(first.end, second.start) < 50.0 && is_flick(first) && is_flick(second)
}
