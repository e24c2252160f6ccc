//! Speed profiles against what the simulated cars really do.

use hairpin_line::RacingLine;
use hairpin_line::parts::Limits;
use hairpin_vehicle::{Car, Rig, TICK};

use crate::support::{assert_near, car, ring, straight};

#[test]
fn a_standing_start_takes_as_long_as_it_does_on_full_throttle() {
    for name in Car::built_in_names() {
        let (mut rig, mut seconds) = (Rig::new(&car(name), 0.0), 0.0);
        let length = if name == "f1tenth" { 50 } else { 600 };
        while rig.body.position[0][0] < length as f32 {
            rig.tick(0.0, 1.0);
            seconds += f64::from(TICK);
        }
        let line = RacingLine::centre(&straight(length, |_| 0.0), &car(name));
        assert_near(line.lap_time(), seconds, 0.02, name);
        assert_near(line.speed_at(f64::from(length)), f64::from(rig.speed()), 0.015, name);
    }
}

#[test]
fn braking_is_as_hard_as_it_is_on_full_pedal() {
    for car in Car::built_in_names().map(car) {
        let mut rig = Rig::new(&car, 0.8 * car.speed_limit());
        (0..30).for_each(|_| rig.tick(0.0, -1.0));
        let speed = rig.speed();
        rig.tick(0.0, -1.0);
        let load = rig.body.felt[2][0];
        let resistance = car.drag_factor() * speed * speed / car.mass + car.rolling_resistance * load;
        let planned = resistance - Limits::of(&car).reach(load, 0.0)[2];
        assert_near(planned.into(), ((speed - rig.speed()) / TICK).into(), 0.03, &car.name);
    }
}

/// The curvature that the car settles on at a held speed and steering, if it does settle.
fn steady_curvature(car: &Car, speed: f32, steer: f32) -> Option<f32> {
    let (mut rig, mut pedal, mut yaw_rates) = (Rig::new(car, speed), 0.0_f32, Vec::new());
    for tick in 0..900 {
        let short = 1.0 - rig.speed() / speed;
        pedal = (pedal + 0.3 * short).clamp(0.0, 1.0);
        rig.tick(steer * (tick as f32 / 400.0).min(1.0), (pedal + 10.0 * short).clamp(0.0, 1.0));
        yaw_rates.push(rig.body.yaw_rate[0]);
    }
    let settled = yaw_rates[780..].iter().all(|rate| (rate / yaw_rates[899] - 1.0).abs() < 0.01);
    (settled && (rig.speed() / speed - 1.0).abs() < 0.01).then(|| yaw_rates[899] / rig.speed())
}

#[test]
fn the_tightest_circle_at_the_planned_speed_is_the_planned_one() {
    for car in Car::built_in_names().map(car) {
        for radius in if car.name == "f1tenth" { [9.0, 14.0] } else { [18.0, 45.0] } {
            let speed = RacingLine::centre(&ring(radius, 0.0), &car).speed_at(0.0) as f32;
            let steers = (1..=40).map(|step| (step * step) as f32 / 1600.0);
            let tightest = steers.filter_map(|steer| steady_curvature(&car, speed, steer)).fold(0.0, f32::max);
            // Speed goes as the root of the radius, so this is 3% of speed.
            assert_near(f64::from(1.0 / tightest), radius, 0.06, &car.name);
        }
    }
}
