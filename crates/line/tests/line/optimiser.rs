//! Optimised lines.

use std::f64::consts::{PI, TAU};

use hairpin_line::parts::{Limits, Path, Profile};
use hairpin_line::{RacingLine, reference_margin};
use hairpin_track::Track;
use hairpin_vehicle::{Car, Drive};

use crate::support::{assert_near, car, corner, point_mass, ring, straight, through};

/// The least distance from a line to an edge.
fn margin(track: &Track, line: &RacingLine) -> f64 {
    let places = line.s().iter().zip(line.offset()).map(|(&s, offset)| (track.at(s), offset));
    places.map(|(at, offset)| (at.width_left - offset).min(at.width_right + offset)).fold(f64::MAX, f64::min)
}

#[test]
fn a_ring_is_fastest_round_the_inside() {
    // A lap takes 2π √(radius / g), where the line of least curvature would go round the outside.
    let line = RacingLine::optimise(&ring(60.0, 0.0), &point_mass(), 1.0).unwrap();
    assert!(line.offset().iter().all(|offset| (4.8..5.01).contains(offset)));
    assert_near(line.lap_time(), TAU * (55.0 / 9.81_f64).sqrt(), 0.015, "lap time");
}

#[test]
fn a_corner_is_taken_from_the_outside_by_the_apex_to_the_outside() {
    let line = RacingLine::optimise(&corner(300, 30.0, 0.5 * PI), &car("gt3"), 1.0).unwrap();
    let furthest = |from: usize, to: usize, side: f64| line.offset()[from..to].iter().any(|offset| side * offset > 4.8);
    assert!(furthest(200, 295, -1.0) && furthest(310, 340, 1.0) && furthest(350, 480, -1.0));
}

#[test]
fn lines_keep_their_margin_and_spacing_and_beat_the_centre_line() {
    let tracks = Track::BUILT_IN.iter().map(|name| Track::built_in(name).unwrap()).chain((0..6).map(Track::generate));
    for track in tracks {
        let narrow = track.stations()[0].width_left < 2.0;
        let car = car(if narrow { "f1tenth" } else { "gt3" });
        let line = RacingLine::reference(&track, &car).unwrap();
        assert_near(margin(&track, &line), reference_margin(&car), 0.2, track.name());
        assert!(line.lap_time() < RacingLine::centre(&track, &car).lap_time(), "{}", track.name());
        let gaps = line.xy().windows(2).map(|pair| libm::hypot(pair[1][0] - pair[0][0], pair[1][1] - pair[0][1]));
        assert!(gaps.fold(0.0, f64::max) <= 2.0, "{}", track.name());
        let [x, y, _] = track.point(line.s()[100], line.offset()[100]);
        assert!(libm::hypot(x - line.xy()[100][0], y - line.xy()[100][1]) < 1e-6);
    }
}

#[test]
fn each_car_is_fastest_on_its_own_line() {
    let (track, cars) = (Track::generate(2), ["formula", "road", "kart"].map(car));
    let paths = cars.each_ref().map(|car| RacingLine::optimise(&track, car, 1.0).unwrap().offset().to_vec());
    let paths = paths.map(|offsets| Path::new(&track, offsets));
    for (own, car) in cars.iter().enumerate() {
        let limits = Limits::of(car);
        let times = paths.each_ref().map(|path| Profile::new(&path.places, true, &limits).time(&path.places));
        assert!(times.iter().all(|time| times[own] <= *time), "{}: {times:?}", car.name);
    }
}

#[test]
fn a_hairpin_is_opened_out_to_suit_the_steering_lock() {
    let (track, mut car) = (corner(200, 9.0, PI), car("road"));
    let tightest = |car: &Car| {
        let path = Path::new(&track, RacingLine::reference(&track, car).unwrap().offset().to_vec());
        path.places.iter().fold(0.0, |most, place| place.curvature.max(most))
    };
    let (free, lock) = (tightest(&car), libm::tanf(0.23) / car.wheelbase);
    car.steering_lock = 0.23;
    assert!(tightest(&car) < 1.05 * lock && 1.5 * lock < free, "{} and {free} for {lock}", tightest(&car));
}

#[test]
fn a_bad_margin_is_refused_by_name() {
    let refusal = |margin| RacingLine::optimise(&ring(60.0, 0.0), &car("gt3"), margin).unwrap_err().to_string();
    assert!(refusal(-0.1).contains("`margin`") && refusal(f64::NAN).contains("`margin`"));
    assert!(refusal(6.1).contains("too narrow") && refusal(f64::INFINITY).contains("too narrow"));
}

#[test]
fn the_reference_margin_goes_with_width() {
    assert_eq!(reference_margin(&car("gt3")), 0.7);
    assert_near(reference_margin(&car("f1tenth")), 0.7 * 0.31 / 2.04, 1e-6, "margin");
}

#[test]
fn awkward_cars_on_awkward_tracks_still_get_a_line() {
    let changes: [fn(&mut Car); 5] = [
        |car| (car.abs, car.traction_control, car.brake_bias) = (false, false, 0.0),
        |car| (car.drive, car.centre_height, car.front_roll) = (Drive::Front, 2.5, 1.0),
        |car| (car.front_tyre.friction, car.rear_tyre.stiffness, car.steering_lock) = (0.1, 2.0, 0.05),
        |car| (car.downforce_area, car.front_downforce, car.drag_area) = (60.0, 0.0, 0.0),
        |car| (car.drag_area, car.rolling_resistance, car.brake_torque) = (130.0, 0.2, 250.0),
    ];
    let square = through(vec![[0.0, 0.0], [40.0, 0.0], [40.0, 40.0], [0.0, 40.0]], true, |_| {});
    let tracks = [square, straight(30, |_| 0.0), straight(200, |x| 0.4 * x), ring(20.0, -0.5), corner(40, 7.0, PI)];
    for (track, change) in tracks.iter().flat_map(|track| changes.map(|change| (track, change))) {
        let mut car = car("gt3");
        change(&mut car);
        let narrowest = track.stations().iter().map(|at| at.width_left + at.width_right).fold(f64::MAX, f64::min);
        for asked in [0.0, 0.5 * narrowest] {
            let line = RacingLine::optimise(track, &car, asked).unwrap();
            assert!(line.lap_time() > 0.0 && line.lap_time().is_finite() && margin(track, &line) > asked - 0.3);
            assert!(line.speed().iter().chain(line.xy().as_flattened()).all(|number| number.is_finite()));
        }
    }
}
