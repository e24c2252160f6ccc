//! Places on a track, against formulae and brute force.

use std::f64::consts::{PI, TAU};

use hairpin_base::random::Stream;
use hairpin_track::{SegmentKind, Surface, Track};

use crate::support::*;

#[test]
fn a_circle_has_its_circumference_curvature_and_headings() {
    let track = through(circle(100.0, 120)).unwrap();
    assert!(track.is_closed() && (track.length() - TAU * 100.0).abs() < 0.01);
    assert_eq!(track.length(), track.stations().len() as f64 * track.step());
    for s in [0.0, 0.4, 333.3, track.length() - 0.2] {
        let (at, angle) = (track.at(s), s / 100.0);
        assert!(distance([at.x, at.y], [100.0 * libm::cos(angle), 100.0 * libm::sin(angle)]) < 0.005);
        assert!((at.heading - angle - PI / 2.0).abs() < 1e-4 && (at.curvature - 0.01).abs() < 1e-5);
        assert!((track.at(s - track.length()).x - at.x).abs() < 1e-9);
    }
}

#[test]
fn left_is_inside_a_left_turn_and_lower_where_it_is_banked() {
    let mut points = points(circle(100.0, 120));
    points.banking = Some(vec![-0.2; 120]);
    let [x, y, z] = Track::from_points("bowl", points).unwrap().point(50.0, 5.0);
    assert!((libm::hypot(x, y) - 95.0).abs() < 0.005 && (z + 5.0 * libm::tan(0.2)).abs() < 1e-6);
}

#[test]
fn a_stage_stops_at_its_ends() {
    let track = through(vec![[0.0, 0.0], [300.0, 400.0]]).unwrap();
    assert!(!track.is_closed() && (track.length() - 500.0).abs() < 1e-6);
    assert_eq!((track.at(-5.0), track.at(1e9)), (track.at(0.0), track.at(track.length())));
    assert_eq!(track.project([600.0, 800.0]).0, track.length());
}

#[test]
fn projection_finds_the_nearest_place() {
    let (track, mut random) = (Track::generate(3), Stream::new(0));
    for _ in 0..500 {
        let [x, y, _] = track.point(random.uniform(0.0, track.length()), random.uniform(-200.0, 200.0));
        let nearest = -largest(track.stations().iter().map(|station| -distance([station.x, station.y], [x, y])));
        let (s, offset) = track.project([x, y]);
        let [back_x, back_y, _] = track.point(s, offset);
        assert!(offset.abs() <= nearest + 1e-6 && distance([back_x, back_y], [x, y]) < 0.01);
    }
    assert!(track.project([f64::NAN, 0.0]).0.is_nan());
    assert!(track.project_near([f64::NAN, f64::INFINITY], f64::NAN).1.is_nan());
}

#[test]
fn following_a_hint_keeps_to_one_road_through_a_crossover() {
    let track = Track::built_in("twin-loops").unwrap();
    let (mut hint, mut strays) = (0.0, 0);
    for s in (1..track.length() as u32 / 3).map(|index| 3.0 * f64::from(index)) {
        let [x, y, _] = track.point(s, 4.0);
        let (found, offset) = track.project_near([x, y], hint);
        assert!((found - s).abs() < 1e-3 && (offset - 4.0).abs() < 1e-3);
        strays += usize::from((track.project([x, y]).0 - s).abs() > 100.0);
        hint = found;
    }
    assert!(strays > 0, "the roads never cross");
}

#[test]
fn segments_are_the_same_at_any_scale() {
    use SegmentKind::{Hairpin, Straight, Sweeper};
    for (radius, corner) in [(15.0, Hairpin), (120.0, Sweeper)] {
        for scale in [1.0, 0.1] {
            let mut points = points(stadium(1200.0 * scale, radius * scale, 3.0 * scale));
            points.xy.rotate_left(100);
            points.width = Some(12.0 * scale);
            let track = Track::from_points("stadium", points).unwrap();
            let kinds: Vec<_> = track.segments().iter().map(|segment| segment.kind).collect();
            assert_eq!(kinds, [Straight, corner, Straight, corner, Straight]);
            assert!((track.step() / scale - 1.0).abs() < 0.01);
        }
    }
}

#[test]
fn corners_have_kerbs_and_gravel_and_close_roads_share_the_gap() {
    let track = through(stadium(600.0, 10.0, 2.0)).unwrap();
    let (straight, corner) = (track.at(300.0), track.at(615.0));
    assert_eq!((straight.verge_left.kerb, corner.verge_left.kerb, corner.verge_right.kerb), (0.0, 1.2, 1.2));
    assert_eq!((corner.verge_left.runoff, corner.verge_right.runoff), (Surface::Grass, Surface::Gravel));
    // The centre lines are 20 m apart, and the roads take 12 of them.
    assert!((straight.verge_left.wall - 4.0).abs() < 0.3 && straight.verge_right.wall >= 6.0);
}
