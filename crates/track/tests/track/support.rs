//! Shapes with known answers, and the laws that every track keeps.

use std::f64::consts::{PI, TAU};

use hairpin_base::Result;
use hairpin_track::{Points, Station, Track};

pub type Xy = [f64; 2];

pub fn distance(a: Xy, b: Xy) -> f64 {
    libm::hypot(a[0] - b[0], a[1] - b[1])
}

pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(f64::MIN, f64::max)
}

pub fn points(xy: Vec<Xy>) -> Points {
    let mut points = Points::default();
    points.xy = xy;
    points
}

pub fn through(xy: Vec<Xy>) -> Result<Track> {
    Track::from_points("test", points(xy))
}

pub fn load(name: &str, content: impl AsRef<[u8]>) -> Result<Track> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    Track::load(folder.path().join(name))
}

/// Anticlockwise round the origin, from due east.
pub fn circle(radius: f64, count: usize) -> Vec<Xy> {
    let angles = (0..count).map(|index| TAU * index as f64 / count as f64);
    angles.map(|angle| [radius * libm::cos(angle), radius * libm::sin(angle)]).collect()
}

/// Two straights and two half circles, anticlockwise from the origin, which starts the southern straight.
pub fn stadium(straight: f64, radius: f64, spacing: f64) -> Vec<Xy> {
    let half = straight + PI * radius;
    let count = (half / spacing).round() as usize;
    let first = (0..count).map(|index| {
        let s = half * index as f64 / count as f64;
        let angle = (s - straight).max(0.0) / radius;
        [s.min(straight) + radius * libm::sin(angle), radius * (1.0 - libm::cos(angle))]
    });
    first.clone().chain(first.map(|[x, y]| [straight - x, 2.0 * radius - y])).collect()
}

/// The furthest that any of the points is from the track's centre line.
pub fn worst_miss(track: &Track, points: &[Xy]) -> f64 {
    largest(points.iter().map(|&point| track.project(point).1.abs()))
}

/// The radius of the sharpest crest or dip.
pub fn sharpest_crest(track: &Track) -> f64 {
    track.step() / largest(track.stations().windows(2).map(|pair| (pair[1].slope - pair[0].slope).abs()))
}

/// What the physics relies on.
pub fn assert_sound(track: &Track) {
    let (stations, step, name) = (track.stations(), track.step(), track.name());
    for (index, here) in stations.iter().enumerate() {
        let fold = (here.curvature * here.width_left).max(-here.curvature * here.width_right);
        assert!(fold <= 0.9 + 1e-9, "{name}: normals cross at station {index}");
        let Some(next) = stations.get(index + 1).or(track.is_closed().then_some(&stations[0])) else { break };
        let turn = step * (here.curvature + next.curvature) / 2.0;
        let heading = here.heading + step * (2.0 * here.curvature + next.curvature) / 6.0;
        let predicted = [here.x + step * libm::cos(heading), here.y + step * libm::sin(heading)];
        assert!(distance(predicted, [next.x, next.y]) < 0.02 * step, "{name}: position at station {index}");
        assert!(libm::remainder(next.heading - here.heading - turn, TAU).abs() < 0.02, "{name}: heading at {index}");
        assert!((next.z - here.z - step * (here.slope + next.slope) / 2.0).abs() < 0.01 * step, "{name}: z at {index}");
        let verges = |station: &Station| [station.verge_left, station.verge_right];
        for (verge, following) in verges(here).into_iter().zip(verges(next)) {
            assert!(verge.wall > 2.2 * step && verge.wall > verge.kerb, "{name}: wall at station {index}");
            assert!((following.wall - verge.wall).abs() <= 0.15 * step, "{name}: the wall steps at {index}");
        }
    }
    let segments = track.segments();
    assert_eq!((segments[0].start, segments[segments.len() - 1].end), (0.0, track.length()), "{name}");
    assert!(segments.windows(2).all(|pair| pair[0].end == pair[1].start), "{name}: segments leave a gap");
    assert!(segments.iter().all(|segment| segment.start < segment.end), "{name}: an empty segment");
}
