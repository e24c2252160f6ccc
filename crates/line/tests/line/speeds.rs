//! Speed profiles against the formulas for a point mass.

use hairpin_line::RacingLine;

use crate::support::{assert_near, car, corner, point_mass, ring, slowest, straight};

const GRAVITY: f64 = 9.81;

#[test]
fn a_level_turn_is_taken_at_the_root_of_friction_gravity_and_radius() {
    let line = RacingLine::centre(&ring(100.0, 0.0), &point_mass());
    let speed = (GRAVITY * 100.0).sqrt();
    assert_near(line.speed_at(50.0), speed, 0.015, "speed");
    assert_near(line.lap_time(), line.length() / speed, 0.015, "lap time");
}

#[test]
fn banking_raises_the_limit_and_adverse_camber_lowers_it() {
    for banking in [0.25, -0.15] {
        let rise = libm::tan(banking);
        let expected = (GRAVITY * 100.0 * (1.0 + rise) / (1.0 - rise)).sqrt();
        assert_near(RacingLine::centre(&ring(100.0, banking), &point_mass()).speed_at(50.0), expected, 0.015, "speed");
    }
}

#[test]
fn wings_add_their_load_to_the_limit() {
    let mut winged = point_mass();
    (winged.downforce_area, winged.front_downforce) = (4.0, winged.front_weight);
    let expected = (GRAVITY / (0.01 - f64::from(winged.downforce_factor() / winged.mass))).sqrt();
    assert_near(RacingLine::centre(&ring(100.0, 0.0), &winged).speed_at(0.0), expected, 0.02, "speed");
}

#[test]
fn a_crest_is_taken_no_faster_than_the_car_stays_down() {
    // The top of h exp(−x² / w²) has a radius of w² / 2h.
    let hill = straight(1500, |x| 8.0 * libm::exp(-(x - 1000.0) * (x - 1000.0) / 3600.0));
    let speed = RacingLine::centre(&hill, &point_mass()).speed_at(1000.0);
    assert_near(speed, (GRAVITY * 3600.0 / 16.0).sqrt(), 0.03, "speed");
}

#[test]
fn braking_starts_a_stopping_distance_before_the_corner() {
    let line = RacingLine::centre(&corner(600, 30.0, 2.5), &point_mass());
    let [point] = line.braking_points()[..] else { panic!("one corner, but {:?}", line.braking_points()) };
    assert_near(point.apex_speed, (GRAVITY * 30.0).sqrt(), 0.05, "corner speed");
    assert_eq!(point.apex_speed, slowest(&line.speed()[300..]));
    let distance = (point.speed * point.speed - point.apex_speed * point.apex_speed) / (2.0 * GRAVITY);
    assert_near(600.0 - point.s, distance, 0.04, "braking distance");
    assert!((595.0..680.0).contains(&point.apex_s));
}

#[test]
fn a_stage_starts_from_rest_and_takes_longer_uphill() {
    let [up, level, down] =
        [0.1, 0.0, -0.1].map(|slope| RacingLine::centre(&straight(800, |x| slope * x), &car("road")));
    assert!(up.lap_time() > 1.05 * level.lap_time() && level.lap_time() > 1.05 * down.lap_time());
    assert_near(up.length(), 800.0 * 1.01_f64.sqrt(), 1e-3, "length");
    assert_eq!((level.speed_at(-5.0), level.speed_at(1e9)), (0.0, level.speed()[level.speed().len() - 1]));
}

#[test]
fn speeds_wrap_round_a_circuit() {
    let track = hairpin_track::Track::generate(3);
    let line = RacingLine::centre(&track, &car("gt3"));
    for laps in [-2.0, 1.0] {
        assert_near(line.speed_at(line.s()[321] + laps * track.length()), line.speed()[321], 1e-9, "speed");
    }
    assert!(line.speed_at(f64::NAN).is_nan());
}
