use hairpin_base::random::Stream;
use hairpin_base::simd::Lanes;
use hairpin_vehicle::{Car, GRAVITY, Rig, TICK};
use serde_json::json;

use crate::{all_cars, changed};

fn energy(rig: &Rig, car: &Car) -> f32 {
    let wheels: f32 = rig.body.rim_speed.iter().map(|rim| rim[0] * rim[0]).sum();
    let (speed, yaw_rate) = (rig.speed(), rig.body.yaw_rate[0]);
    let wheel_mass = car.wheel_inertia / (car.wheel_radius * car.wheel_radius);
    0.5 * (car.mass * speed * speed + car.yaw_inertia * yaw_rate * yaw_rate + wheel_mass * wheels)
}

fn sideslip(rig: &Rig) -> f32 {
    let [forward, left] = rig.body.own_velocity(0);
    libm::atan2f(left, forward)
}

fn drive(rig: &mut Rig, seconds: f32, steer: f32, pedal: f32) {
    (0..(seconds / TICK).round() as u32).for_each(|_| rig.tick(steer, pedal));
}

fn unaided(car: &Car) -> Car {
    changed(&car.name, json!({ "abs": false, "traction_control": false }))
}

/// Pitfall 1.
#[test]
fn reversing_at_full_lock_swings_the_axles_no_faster_than_the_car_can_reverse() {
    for car in all_cars() {
        let mut rig = Rig::new(&car, 0.0);
        rig.reverse = true;
        let mut fastest: f32 = 0.0;
        for _ in 0..1800 {
            rig.tick(1.0, 1.0);
            fastest = fastest.max(rig.speed());
            let rolling = 0.25 * car.speed_limit() / (0.5 * car.wheelbase);
            assert!(rig.body.yaw_rate[0].abs() < rolling, "{}: {} rad/s", car.name, rig.body.yaw_rate[0]);
        }
        assert!(fastest > 1.0 && fastest < 0.26 * car.speed_limit(), "{}: {fastest} m/s", car.name);
    }
}

/// Pitfall 1: over a million ticks in all.
#[test]
fn random_driving_through_zero_speed_stays_bounded_and_coasting_never_adds_energy() {
    for car in all_cars().flat_map(|car| [unaided(&car), car]) {
        let (mut rig, mut random, mut reversals) = (Rig::new(&car, 0.0), Stream::new(1), 0);
        for _ in 0..3000 {
            let (steer, pedal) = (random.uniform(-1.0, 1.0) as f32, [1.0, 1.0, 0.0, -1.0][random.below(4)]);
            let (before, was_forward) = (energy(&rig, &car), rig.body.own_velocity(0)[0] > 0.0);
            rig.reverse = random.below(2) == 0;
            for _ in 0..30 {
                rig.tick(steer, pedal);
                assert!(rig.speed() < car.speed_limit() && rig.body.yaw_rate[0].abs() < 12.0, "{}", car.name);
                let after = energy(&rig, &car);
                assert!(
                    pedal > 0.0 || after <= before * 1.0001 + 1e-6 * car.mass,
                    "{}: {before} J to {after} J",
                    car.name
                );
            }
            reversals += u32::from(was_forward != (rig.body.own_velocity(0)[0] > 0.0));
        }
        assert!(reversals > 100, "{} crossed zero speed only {reversals} times", car.name);
    }
}

/// Pitfall 2.
#[test]
fn straight_line_braking_is_friction_limited_and_never_reverses() {
    for car in all_cars().flat_map(|car| [unaided(&car), car]) {
        let car = car.with(json!({ "brake_torque": 5.0 * car.brake_torque }).as_object().unwrap().clone()).unwrap();
        let mut rig = Rig::new(&car, 0.7 * car.speed_limit());
        for _ in 0..1200 {
            let before = rig.speed();
            rig.tick(0.0, -1.0);
            let load = rig.body.load.map(|load| load[0]);
            let grip = 2.0 * (car.front_tyre.grip(load[0]) + car.rear_tyre.grip(load[2]));
            let drag = car.drag_factor() * before * before + car.rolling_resistance * load.iter().sum::<f32>();
            assert!((before - rig.speed()) / TICK <= 1.001 * (grip + drag) / car.mass, "{} at {before} m/s", car.name);
            assert!(rig.body.velocity[0][0] >= 0.0, "{} went backwards", car.name);
        }
        assert_eq!(rig.speed(), 0.0, "{}", car.name);
    }
}

#[test]
fn without_abs_the_wheels_lock_and_the_car_neither_stops_as_soon_nor_steers() {
    let stop = |abs: bool, steer: f32| {
        let mut rig = Rig::new(&changed("road", json!({ "abs": abs, "brake_torque": 12000 })), 30.0);
        drive(&mut rig, 1.0, steer, -1.0);
        (rig.body.slip_ratio[0][0], rig.speed(), rig.body.position[1][0])
    };
    let (aided, locked) = (stop(true, 0.0), stop(false, 0.0));
    assert!((-0.2..-0.05).contains(&aided.0) && locked.0 < -0.99, "{aided:?} {locked:?}");
    assert!(aided.1 < locked.1 - 0.5, "{aided:?} {locked:?}");
    assert!(stop(true, 0.1).2 > 0.5 && stop(false, 0.1).2.abs() < 0.1);
}

/// Pitfall 3. With equal tyres whose grip is in proportion to load, the limit is v² = μ g r.
#[test]
fn skid_pad_speed_matches_the_analytic_limit() {
    let tyre = json!({ "friction": 1.1, "load_sensitivity": 0.0, "stiffness": 25 });
    let car = changed("road", json!({ "front_tyre": tyre, "rear_tyre": tyre, "drag_area": 0.0, "drive": "all" }));
    let mut best: f32 = 0.0;
    for steer in (5..30).map(|percent| percent as f32 / 100.0) {
        let (mut rig, mut turned) = (Rig::new(&car, 20.0), 0.0);
        for tick in 0..900 {
            rig.tick(steer * (tick as f32 / 300.0).min(1.0), (20.0 - rig.speed()).clamp(0.0, 1.0));
            turned += if tick >= 780 { rig.body.yaw_rate[0] * TICK } else { 0.0 };
        }
        if sideslip(&rig).abs() < 0.2 {
            let radius = 2.0 * rig.speed() / turned;
            best = best.max(rig.speed() / (1.1 * GRAVITY * radius).sqrt());
        }
    }
    assert!((0.97..1.005).contains(&best), "{best} of the limit");
}

/// Pitfall 3.
#[test]
fn too_much_throttle_oversteers_with_rear_drive_and_understeers_with_front_drive() {
    let corner = |drive_wheels: &str, aided: bool| {
        let mut rig = Rig::new(&changed("gt3", json!({ "drive": drive_wheels, "traction_control": aided })), 15.0);
        drive(&mut rig, 2.0, 0.3, 0.05);
        let before = rig.body.yaw_rate[0] / rig.speed();
        drive(&mut rig, 0.8, 0.3, 1.0);
        (rig.body.yaw_rate[0] / rig.speed() / before, sideslip(&rig))
    };
    let (rear, front, aided) = (corner("rear", false), corner("front", false), corner("rear", true));
    assert!(rear.0 > 1.5 && rear.1 < -0.3, "{rear:?}");
    assert!(front.0 < 0.6 && front.1.abs() < 0.1, "{front:?}");
    assert!(aided.1.abs() < 0.5 * rear.1.abs(), "{aided:?}");
}

#[test]
fn load_moves_rearwards_and_outwards_and_sums_to_weight_and_downforce() {
    let car = Car::built_in("gt3").unwrap();
    let mut rig = Rig::new(&car, 40.0);
    drive(&mut rig, 3.0, 0.06, 0.35);
    let ([a, b, c, d], speed) = (rig.body.load.map(|load| load[0]), rig.speed());
    let (weight, downforce) = (car.mass * GRAVITY, car.downforce_factor() * speed * speed);
    let [forward, left, _] = rig.body.felt.map(|part| car.mass * part[0]);
    let front =
        weight * car.front_weight + downforce * car.front_downforce - forward * car.centre_height / car.wheelbase;
    assert!(left > 0.4 * weight && (left / (car.mass * speed * rig.body.yaw_rate[0]) - 1.0).abs() < 0.02);
    assert!(((a + b + c + d) / (weight + downforce) - 1.0).abs() < 0.005);
    assert!(((a + b) / front - 1.0).abs() < 0.005);
    assert!((0.5 * (b + d - a - c) * car.track_width / (left * car.centre_height) - 1.0).abs() < 0.005);
}

#[test]
fn top_speed_is_where_the_engine_meets_the_drag_or_the_rev_limit() {
    for car in all_cars() {
        let mut rig = Rig::new(&car, 0.0);
        drive(&mut rig, 240.0, 0.0, 1.0);
        let (speed, rim) = (rig.speed(), rig.body.rim_speed[2][0]);
        let load = car.mass * GRAVITY + car.downforce_factor() * speed * speed;
        let drag = car.drag_factor() * speed * speed + car.rolling_resistance * load;
        let limited = rim > 0.999 * car.speed_limit();
        assert!(limited || (car.drive_force(rim) / drag - 1.0).abs() < 0.01, "{} at {speed} m/s", car.name);
        assert_eq!(car.gear(speed) + 1, car.gears.len(), "{}", car.name);
    }
}

#[test]
fn a_car_at_rest_stays_exactly_still_and_its_brakes_hold_it_on_a_hill() {
    for car in all_cars() {
        for (gradient, pedal) in [(0.0, 0.0), (0.2, -1.0)] {
            let mut rig = Rig::new(&car, 0.0);
            rig.ground.gradient = [Lanes::splat(gradient), Lanes::splat(-0.5 * gradient)];
            drive(&mut rig, 30.0, 1.0, pedal);
            assert_eq!(
                [rig.body.position[0][0], rig.body.position[1][0], rig.body.heading(0)],
                [0.0; 3],
                "{}",
                car.name
            );
        }
    }
}

#[test]
fn a_car_rolls_down_a_slope_as_gravity_and_its_wheels_inertia_say() {
    let car = changed("road", json!({ "drag_area": 0, "rolling_resistance": 0 }));
    let mut rig = Rig::new(&car, 0.0);
    rig.ground.gradient[0] = Lanes::splat(-0.2);
    drive(&mut rig, 10.0, 0.0, 0.0);
    let gained = energy(&rig, &car) / (-car.mass * GRAVITY * rig.body.position[2][0]);
    assert!(rig.speed() > 15.0 && (gained - 1.0).abs() < 0.01, "{gained}");
}

#[test]
fn a_launched_car_flies_a_parabola_without_grip_and_lands() {
    let car = changed("rally", json!({ "drag_area": 0, "downforce_area": 0 }));
    let mut rig = Rig::new(&car, 20.0);
    rig.body.velocity[2] = Lanes::splat(8.0);
    let (mut apex, mut flight) = (0.0_f32, 0.0);
    for _ in 0..180 {
        rig.tick(0.0, if flight > 0.4 && rig.body.airborne[0] > 0.0 { -1.0 } else { 0.0 });
        apex = apex.max(rig.body.position[2][0]);
        if rig.body.airborne[0] > 0.0 {
            flight += TICK;
            assert!(rig.body.velocity[0][0] > 19.9);
        }
    }
    assert!(
        (apex - 64.0 / (2.0 * GRAVITY)).abs() < 0.1 && (flight - 16.0 / GRAVITY).abs() < 0.05,
        "{apex} m, {flight} s"
    );
    assert!(rig.body.position[2][0].abs() < 1e-4);
}

#[test]
fn steering_moves_at_its_rate_and_stops_at_its_lock() {
    let car = Car::built_in("road").unwrap();
    let mut rig = Rig::new(&car, 0.0);
    drive(&mut rig, 0.25, -1.0, 0.0);
    assert!((rig.body.steering[0] + 0.25 * car.steering_rate).abs() < 1e-5);
    drive(&mut rig, 2.0, -1.0, 0.0);
    assert!((rig.body.steering[0] + car.steering_lock).abs() < 1e-6);
}

#[test]
fn a_crawl_far_from_the_origin_loses_no_distance() {
    let mut rig = Rig::new(&changed("road", json!({ "drag_area": 0, "rolling_resistance": 0 })), 0.1);
    rig.body.position[0] = Lanes::splat(4000.0);
    drive(&mut rig, 100.0, 0.0, 0.0);
    assert!((rig.body.position[0][0] - 4010.0).abs() < 0.005, "{}", rig.body.position[0][0]);
}
