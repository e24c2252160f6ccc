//! Imperfect points still give the road that they meant.

use std::f64::consts::{PI, TAU};

use hairpin_base::random::Stream;
use hairpin_track::Track;

use crate::support::*;

const LAP: f64 = 2.0 * 500.0 + TAU * 40.0;

fn lap(spacing: f64) -> Vec<Xy> {
    stadium(500.0, 40.0, spacing)
}

#[test]
fn open_roads_are_not_joined_end_to_end() {
    let horseshoe = stadium(400.0, 15.0, 5.0)[..165].to_vec();
    let roads = [circle(200.0, 250)[..225].to_vec(), horseshoe, vec![[0.0, 0.0], [500.0, 0.0], [1000.0, 40.0]]];
    for road in roads {
        let track = through(road.clone()).unwrap();
        let finish = track.at(track.length());
        assert!(!track.is_closed() && distance([finish.x, finish.y], road[road.len() - 1]) < 0.3);
        assert_sound(&track);
    }
}

#[test]
fn the_user_can_overrule_detection() {
    for (count, closed) in [(250, false), (225, true)] {
        let mut points = points(circle(200.0, 250)[..count].to_vec());
        points.closed = Some(closed);
        assert_eq!(Track::from_points("arc", points).unwrap().is_closed(), closed);
    }
}

#[test]
fn repeated_points_change_nothing() {
    let plain = through(lap(5.0)).unwrap();
    let twice = lap(5.0).into_iter().flat_map(|point| [point; 2]).collect();
    let [joined, overlapping] = [1, 4].map(|extra| [lap(5.0), lap(5.0)[..extra].to_vec()].concat());
    for points in [twice, joined, overlapping] {
        let track = through(points).unwrap();
        assert!(track.is_closed() && (track.length() - plain.length()).abs() < 1e-6);
    }
}

#[test]
fn several_laps_and_a_way_in_from_the_pits_are_cut_to_one() {
    let pits = (0..30).map(|index| [5.0 * f64::from(index) - 150.0, f64::from(index) - 30.0]);
    let drifting =
        lap(5.0).into_iter().cycle().take(600).zip(0..).map(|([x, y], index)| [x, y + 0.005 * f64::from(index)]);
    let track = through(pits.chain(drifting).collect()).unwrap();
    assert!(track.is_closed() && (track.length() - LAP).abs() < 3.0, "{track:?}");
    assert!(worst_miss(&track, &lap(5.0)) < 2.0);
}

#[test]
fn a_lap_cut_between_two_points_has_no_kink_at_the_join() {
    let angles = (0..400).map(|index| 0.05 * f64::from(index));
    let track = through(angles.map(|angle| [100.0 * libm::cos(angle), 100.0 * libm::sin(angle)]).collect()).unwrap();
    assert!(track.is_closed() && track.stations().iter().all(|station| (station.curvature - 0.01).abs() < 1e-4));
}

#[test]
fn sparse_points_do_not_overshoot() {
    let ends = |&[x, _]: &Xy| !(1.0..499.0).contains(&x);
    let track = through(lap(4.0).into_iter().filter(ends).collect()).unwrap();
    assert!(track.is_closed() && worst_miss(&track, &lap(1.0)) < 0.5);

    let rectangle = through(vec![[0.0, 0.0], [800.0, 0.0], [800.0, 300.0], [0.0, 300.0], [0.0, 0.0]]).unwrap();
    let is_within = |x: f64, y: f64| (-3.0..803.0).contains(&x) && (-3.0..303.0).contains(&y);
    assert!(rectangle.stations().iter().all(|station| is_within(station.x, station.y)));
    assert_sound(&rectangle);

    for apex in [150.0, 250.0, 600.0] {
        assert_sound(&through(vec![[0.0, 0.0], [600.0, 0.0], [0.0, apex], [0.0, 0.0]]).unwrap());
    }

    let ring = through(circle(150.0, 12)).unwrap();
    assert!(ring.is_closed() && worst_miss(&ring, &circle(150.0, 500)) < 0.5);
}

#[test]
fn noise_and_rounding_are_smoothed_away() {
    let mut random = Stream::new(1);
    for (spacing, noise) in [(0.2, 0.5), (1.0, 0.02), (1.0, 1.0), (3.0, 0.3), (5.0, 1.0), (1.0, 0.0), (5.0, 0.0)] {
        let mut spoil = |value: f64| if noise == 0.0 { value.round() } else { value + noise * random.normal() };
        let track = through(lap(spacing).into_iter().map(|point| point.map(&mut spoil)).collect()).unwrap();
        let case = format!("{noise} m of noise, {spacing} m apart: {track:?}");
        assert!(track.is_closed() && (track.length() / LAP - 1.0).abs() < 0.005, "{case}");
        assert!(worst_miss(&track, &lap(1.0)) < 0.6 + 1.2 * noise, "{case}");
        let wobble = largest((100..400).map(|s| track.at(f64::from(s)).curvature.abs()));
        assert!(wobble < 1.0 / 400.0, "{case} has a radius of {} m on the straight", 1.0 / wobble);
        assert_sound(&track);
    }
}

#[test]
fn corners_tighter_than_the_half_width_keep_their_road() {
    for (degrees, radius) in [(90.0, 3.0), (120.0, 4.0), (150.0, 5.0), (175.0, 5.5)] {
        let (angle, mut heading, mut at) = (f64::to_radians(degrees), 0.0, [0.0; 2]);
        let given = (0..500).map(|index| {
            heading = ((0.5 * f64::from(index) - 120.0) / radius).clamp(0.0, angle);
            at = [at[0] + 0.5 * libm::cos(heading), at[1] + 0.5 * libm::sin(heading)];
            at
        });
        let given: Vec<_> = given.collect();
        let track = through(given.clone()).unwrap();
        assert_sound(&track);
        // The road that was meant is everything within 6 m of the given line.
        for (index, station) in track.stations().iter().enumerate().skip(10).take(220) {
            for (offset, slack) in [(station.width_left, 2.0), (-station.width_right, 0.3)] {
                let [x, y, _] = track.point(index as f64 * track.step(), offset);
                let out = -largest(given.iter().map(|&point| -distance(point, [x, y])));
                assert!((6.0 - slack..6.3).contains(&out), "{degrees}°: an edge is {out} m out at {index}");
            }
        }
    }
}

fn with_heights(height: impl FnMut(f64) -> f64) -> Track {
    let mut points = points(circle(400.0, 1200));
    points.z = Some((0..1200).map(|index| TAU * f64::from(index) / 1200.0).map(height).collect());
    Track::from_points("hills", points).unwrap()
}

#[test]
fn surveyed_heights_keep_their_shape_without_their_noise() {
    // Crests of 400² / (2 × 20²) = 200 m radius.
    let mut random = Stream::new(2);
    let track = with_heights(|angle| 2.0 * libm::sin(20.0 * angle) + 0.01 * random.normal());
    assert!((150.0..220.0).contains(&sharpest_crest(&track)));
    assert!((track.at(400.0 * PI / 40.0).z - 2.0).abs() < 0.05);
}

#[test]
fn terrain_heights_become_a_plausible_road() {
    let spike = |angle: f64| if (1.0..1.05).contains(&angle) { 30.0 } else { 0.0 };
    let track = with_heights(|angle| (15.0 * libm::sin(2.0 * angle)).round() + spike(angle));
    assert!(sharpest_crest(&track) > 500.0);
    let misses = (0..2500).map(f64::from).map(|s| (track.at(s).z - 15.0 * libm::sin(s / 200.0)).abs());
    assert!(largest(misses) < 1.0);
}
