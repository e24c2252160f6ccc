//! Estimating a car from the laps that it drove.
//!
//! A built-in car's grip, wings, power and drag are scaled until its fastest lap of each spine is a little faster than
//! the driver's. A slow driver cannot be told from a slow car, so the estimate is the least car that would do.

use hairpin_base::Result;
use hairpin_line::parts::Limits;
use hairpin_telemetry::Lap;
use hairpin_vehicle::Car;

use crate::cells::{SPEED, mean, quantile, square};
use crate::circuit::{Circuit, Outline};
use crate::commitment::Commitment;
use crate::descent::{Unknown, descend};

/// The share of speed that a driver is taken to leave in hand.
const RESERVE: f64 = 0.02;
/// An error counts this many times more where the car would be too slow.
const TOO_SLOW: f64 = 2.2;
/// Grip, wings, power and drag: as logs of the built-in car's, but for the wings. Under the least, it is the driver
/// that is slow.
const SCALES: [Unknown; 4] = [
    Unknown { expected: 0.0, hold: 0.004, range: [-0.3, 0.4] },
    Unknown { expected: 0.0, hold: 0.004, range: [-4.0, 4.0] },
    Unknown { expected: 0.0, hold: 0.004, range: [-0.9, 1.5] },
    Unknown { expected: 0.0, hold: 0.012, range: [-1.0, 1.0] },
];
/// Only a model car turns inside this many metres.
const MODEL_RADIUS: f64 = 4.5;
/// M² of downforce area for each kilogram that one unit of wings adds.
const WING: f64 = 0.002;
const ROUNDS: usize = 6;

/// A circuit, and the mean of some laps of it.
pub type Evidence<'a> = (&'a Circuit, Vec<f64>);

/// The built-in car of about the right size for a lap.
pub fn likely(lap: &Lap) -> Result<Car> {
    let name = match lap.length() {
        ..700.0 if Outline::of(lap).tightest() < MODEL_RADIUS => "f1tenth",
        ..2000.0 if quantile(lap.samples().speed.iter().copied(), 0.98) < 38.0 => "kart",
        _ => "gt3",
    };
    lap.provenance().car.clone().map_or_else(|| Car::built_in(name), Ok)
}

/// The car that drove some laps. It has the size of the one that is `like` it.
pub fn estimate(evidence: &[Evidence], like: &Car) -> Result<Car> {
    let speeds = evidence.iter().flat_map(|(circuit, lap)| circuit.cells.channel(lap, SPEED));
    let top_speed = libm::exp(quantile(speeds.copied(), 1.0)) as f32;
    let search = |base: &Car, rounds| {
        let weighted = |error: f64| if error < 0.0 { TOO_SLOW * error } else { error };
        descend(SCALES, [0.0; 4], rounds, |scales| {
            misses(&scaled(base, scales, top_speed), evidence).map(weighted).collect()
        })
    };
    let names: &[&str] = match like.length {
        ..1.0 => &["f1tenth"],
        ..3.0 => &["kart"],
        _ => &["road", "gt3", "formula"],
    };
    let bases = names.iter().map(|name| Car::built_in(name).map(|base| (search(&base, 0).1, base)));
    let bases = bases.collect::<Result<Vec<_>>>()?;
    let (_, base) = bases.iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are cars");
    let mut car = scaled(base, &search(base, ROUNDS).0, top_speed);
    car.name = format!("estimated {}", base.name);
    car.with(serde_json::Map::new())
}

/// The mean share by which a car is faster than the laps.
pub fn lead(car: &Car, evidence: &[Evidence]) -> f64 {
    mean(misses(car, evidence)) + RESERVE
}

/// In every cell, the log of the car's speed over the driver's, less the reserve.
fn misses(car: &Car, evidence: &[Evidence]) -> impl Iterator<Item = f64> {
    let limits = Limits::of(car);
    evidence.iter().flat_map(move |(circuit, lap)| {
        let best = Commitment::FULL.pass(circuit, &limits).log_speeds(circuit);
        best.into_iter().zip(circuit.cells.channel(lap, SPEED)).map(|(best, seen)| best - seen - RESERVE)
    })
}

/// A car with more or less grip, wings, power and drag, and geared to pass a `top_speed`.
fn scaled(base: &Car, scales: &[f64; 4], top_speed: f32) -> Car {
    let ([grip, _, power, drag], mut car) = ([0, 1, 2, 3].map(|part| libm::exp(scales[part]) as f32), base.clone());
    [&mut car.front_tyre, &mut car.rear_tyre].into_iter().for_each(|tyre| tyre.friction *= grip);
    let wings = f64::from(base.downforce_area / base.mass) + WING * scales[1];
    // A smooth floor at zero leaves a slope to follow.
    car.downforce_area = base.mass * (0.5 * (wings + (square(wings) + square(0.1 * WING)).sqrt())) as f32;
    car.brake_torque *= grip.max(1.0) * (1.0 + (scales[1].max(0.0) * 0.2) as f32);
    car.drag_area *= drag;
    car.torque.iter_mut().for_each(|point| point[1] *= power);
    let taller = (1.12 * top_speed / base.speed_limit()).max(1.0);
    car.gears.iter_mut().for_each(|ratio| *ratio /= taller);
    car
}
