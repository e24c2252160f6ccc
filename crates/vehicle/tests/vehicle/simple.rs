//! A car that is made from four numbers has those four numbers.

use hairpin_vehicle::{Car, GRAVITY, Rig, TICK, TICKS_PER_SECOND};
use serde_json::{Value, json};

/// Grip, acceleration, braking, top speed and length: a road car, a racer, a lorry, an arcade's car and a toy.
const CARS: [[f32; 5]; 5] = [
    [1.0, 5.0, 8.0, 50.0, 4.5],
    [1.6, 9.0, 14.0, 85.0, 5.0],
    [0.5, 1.0, 4.0, 25.0, 9.0],
    [2.5, 20.0, 22.0, 120.0, 4.0],
    [0.9, 4.0, 5.0, 12.0, 0.5],
];

fn simple(keys: Value) -> hairpin_base::Result<Car> {
    Car::simple(keys.as_object().unwrap().clone())
}

fn cars() -> impl Iterator<Item = (Car, [f32; 4])> {
    CARS.into_iter().map(|[grip, acceleration, braking, top_speed, length]| {
        let keys = json!({
            "grip": grip, "acceleration": acceleration, "braking": braking, "top_speed": top_speed, "length": length
        });
        (simple(keys).unwrap(), [grip, acceleration, braking, top_speed])
    })
}

/// The mean acceleration from one speed to another, on one pedal.
fn between(car: &Car, [from, to]: [f32; 2], pedal: f32) -> f32 {
    let mut rig = Rig::new(car, from);
    let passed = (1..100_000).find(|_| {
        rig.tick(0.0, pedal);
        (rig.speed() - to) * pedal >= 0.0
    });
    (rig.speed() - from) / (passed.unwrap() as f32 * TICK)
}

fn assert_near(what: &str, measured: f32, asked: f32, tolerance: f32) {
    println!("{what}: {measured:.3} for {asked}");
    assert!((measured / asked - 1.0).abs() < tolerance, "{what} is {measured}, not {asked}");
}

#[test]
fn it_accelerates_brakes_and_tops_out_as_asked() {
    for (car, [_, acceleration, braking, top_speed]) in cars() {
        assert_near("acceleration", between(&car, [0.0, 0.85 * top_speed], 1.0), acceleration, 0.02);
        assert_near("braking", -between(&car, [top_speed, 0.1 * top_speed], -1.0), braking, 0.02);
        let mut rig = Rig::new(&car, 0.0);
        (0..60 * TICKS_PER_SECOND).for_each(|_| rig.tick(0.0, 1.0));
        assert_near("top speed", rig.speed(), top_speed, 0.005);
    }
}

#[test]
fn its_hardest_steady_turn_is_its_grip() {
    for (car, [grip, _, _, top_speed]) in cars() {
        let speed = 0.6 * top_speed;
        let (mut rig, mut hardest, ticks) = (Rig::new(&car, speed), 0.0_f32, 60 * TICKS_PER_SECOND);
        let most_steer = (grip * GRAVITY * car.wheelbase / (speed * speed) + 0.1) / car.steering_lock;
        for tick in 0..ticks {
            rig.tick(most_steer * tick as f32 / ticks as f32, (speed - rig.speed()).clamp(0.0, 1.0));
            hardest = hardest.max(rig.body.yaw_rate[0] * rig.speed());
        }
        assert_near("grip", hardest / GRAVITY, grip, 0.04);
    }
}

#[test]
fn its_pedals_get_no_more_than_its_grip() {
    let car = simple(json!({ "grip": 0.8, "acceleration": 15, "braking": 20 })).unwrap();
    assert_near("acceleration", between(&car, [0.0, 30.0], 1.0), 0.8 * GRAVITY, 0.06);
    assert_near("braking", -between(&car, [40.0, 5.0], -1.0), 0.8 * GRAVITY, 0.06);
}

#[test]
fn every_corner_of_its_ranges_makes_a_car_and_what_lies_beyond_is_named() {
    let ranges = [
        ("grip", [0.1, 3.0]),
        ("acceleration", [0.5, 50.0]),
        ("braking", [0.5, 50.0]),
        ("top_speed", [2.0, 150.0]),
        ("length", [0.2, 20.0]),
    ];
    for corner in 0..1 << ranges.len() {
        let keys =
            ranges.iter().enumerate().map(|(bit, (key, ends))| (key.to_string(), json!(ends[corner >> bit & 1])));
        Car::simple(keys.collect()).unwrap();
    }
    for (key, [_, most]) in ranges {
        assert!(simple(json!({ key: 1.1 * most })).unwrap_err().to_string().contains(key));
    }
    assert!(simple(json!({ "grip": 9.81 })).unwrap_err().to_string().contains("in g"));
    assert!(simple(json!({ "topspeed": 9 })).unwrap_err().to_string().contains("did you mean `top_speed`"));
}
