//! Cars and tracks whose answers are known.

use std::f64::consts::TAU;

use hairpin_track::{Points, Track};
use hairpin_vehicle::Car;

pub fn car(name: &str) -> Car {
    Car::built_in(name).unwrap()
}

/// A car with no wings, load transfer, drag or tyre slip to speak of, and friction 1: the point of the textbooks.
pub fn point_mass() -> Car {
    let mut car = car("gt3");
    (car.drag_area, car.downforce_area, car.centre_height, car.rolling_resistance) = (0.0, 0.0, 0.0, 0.0);
    for tyre in [&mut car.front_tyre, &mut car.rear_tyre] {
        (tyre.friction, tyre.load_sensitivity, tyre.stiffness) = (1.0, 0.0, 60.0);
    }
    car
}

/// A track through some points, after `change` has had its way with them.
pub fn through(xy: Vec<[f64; 2]>, closed: bool, change: impl FnOnce(&mut Points)) -> Track {
    let mut points = Points::default();
    (points.xy, points.closed) = (xy, Some(closed));
    change(&mut points);
    Track::from_points("test", points).unwrap()
}

/// Anticlockwise, 12 m wide, and banked inwards by an angle.
pub fn ring(radius: f64, banking: f64) -> Track {
    let angles = (0..360).map(|step| f64::from(step) * TAU / 360.0);
    let xy = angles.map(|angle| [radius * libm::cos(angle), radius * libm::sin(angle)]).collect();
    through(xy, true, |points| points.banking = Some(vec![-banking; 360]))
}

/// A stage due east, with this height at each distance.
pub fn straight(length: u32, height: impl Fn(f64) -> f64) -> Track {
    let east = (0..=length / 5).map(|step| f64::from(5 * step));
    through(east.clone().map(|x| [x, 0.0]).collect(), false, |points| points.z = Some(east.map(height).collect()))
}

/// A stage: `approach` metres east, a left turn of this radius and angle, and as far again straight on.
pub fn corner(approach: u32, radius: f64, angle: f64) -> Track {
    let turning = (radius * angle) as u32;
    let mut place = [0.0; 2];
    let xy = (0..2 * approach + turning).map(|metre| {
        let heading = angle * f64::from(metre.saturating_sub(approach).min(turning)) / f64::from(turning);
        place = [place[0] + libm::cos(heading), place[1] + libm::sin(heading)];
        place
    });
    through(xy.collect(), false, |_| {})
}

pub fn slowest(speeds: &[f64]) -> f64 {
    speeds.iter().copied().fold(f64::MAX, f64::min)
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, share: f64, what: &str) {
    assert!((found / expected - 1.0).abs() < share, "{what}: {found:.3}, where {expected:.3} was expected");
}
