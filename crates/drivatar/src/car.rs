//! Estimating a car from the laps that it drove.
//!
//! A built-in car's grip, wings, power and drag are scaled until its fastest lap of each spine is a little faster than
//! the driver's. A slow driver cannot be told from a slow car, so the estimate is the least car that would do.

use hairpin_base::Result;
use hairpin_line::parts::{Limits, Place, Profile};
use hairpin_telemetry::Lap;
use hairpin_vehicle::Car;
use nalgebra::{DMatrix, DVector, Vector4};

use crate::cells::{SPEED, mean, quantile, square};
use crate::circuit::Circuit;
use crate::setting::{log_speeds, spine};

/// The share of speed that a driver is taken to leave in hand.
const RESERVE: f64 = 0.02;
/// An error counts this many times more where the car would be too slow; and beyond this size, ever less.
const TOO_SLOW: f64 = 1.9;
const LARGE_ERROR: f64 = 0.06;
/// How firmly grip, wings, power and drag are held to the built-in car's, against the root mean square error.
const HOLD: [f64; 4] = [0.004, 0.004, 0.004, 0.012];
/// The least and most of each, as logs but for the wings. Beyond the least, it is the driver that is slow.
const LEAST: [f64; 4] = [-0.3, -4.0, -0.9, -1.0];
const MOST: [f64; 4] = [0.4, 4.0, 1.5, 1.0];
/// M² of downforce area for each kilogram that one unit of wings adds.
const WING: f64 = 0.002;
const ROUNDS: usize = 7;
const NUDGE: f64 = 0.04;

/// A circuit, and the mean of some laps of it.
pub type Evidence<'a> = (&'a Circuit, Vec<f64>);

/// The built-in car of about the right size for a lap.
pub fn likely(lap: &Lap) -> Result<Car> {
    let speed = |share| quantile(lap.samples().speed.iter().copied(), share);
    let name = match lap.length() {
        ..600.0 if speed(0.1) < 6.0 => "f1tenth",
        ..2000.0 if speed(0.98) < 38.0 => "kart",
        _ => "gt3",
    };
    lap.provenance().car.clone().map_or_else(|| Car::built_in(name), Ok)
}

/// The car that drove some laps. It has the size of the one that is `like` it.
pub fn estimate(evidence: &[Evidence], like: &Car) -> Result<Car> {
    let places: Vec<_> = evidence.iter().map(|(circuit, _)| spine(circuit).places).collect();
    let speeds = evidence.iter().flat_map(|(circuit, lap)| circuit.cells.channel(lap, SPEED));
    let top_speed = libm::exp(quantile(speeds.copied(), 1.0)) as f32;
    let errors = |base: &Car, scales: &Vector4<f64>| {
        let errors = misses(&scaled(base, scales, top_speed), evidence, &places);
        let share = 1.0 / (errors.len() as f64).sqrt();
        let soft = |error: f64| {
            share * error * (if error < 0.0 { TOO_SLOW } else { 1.0 }) / (1.0 + error.abs() / LARGE_ERROR).sqrt()
        };
        DVector::from_vec(
            errors.into_iter().map(soft).chain(scales.iter().zip(HOLD).map(|(scale, hold)| scale * hold)).collect(),
        )
    };
    let names: &[&str] = match like.length {
        ..1.0 => &["f1tenth"],
        ..3.0 => &["kart"],
        _ => &["road", "gt3", "formula"],
    };
    let bases = names.iter().map(|name| Car::built_in(name)).collect::<Result<Vec<_>>>()?;
    let starts = bases.iter().map(|base| (base, errors(base, &Vector4::zeros())));
    let (base, mut left) = starts.min_by(|a, b| a.1.norm().total_cmp(&b.1.norm())).expect("there are cars");

    // Levenberg and Marquardt's method.
    let (mut scales, mut damping) = (Vector4::zeros(), 1e-5);
    for _ in 0..ROUNDS {
        let slope = |part: usize| (errors(base, &(scales + Vector4::ith(part, NUDGE))) - &left) / NUDGE;
        let slopes = DMatrix::from_columns(&[0, 1, 2, 3].map(slope));
        let Some(normal) = (slopes.tr_mul(&slopes) + DMatrix::identity(4, 4) * damping).cholesky() else { break };
        let step = normal.solve(&slopes.tr_mul(&left));
        let next =
            Vector4::from_fn(|part, _| (scales[part] - step[part].clamp(-0.7, 0.7)).clamp(LEAST[part], MOST[part]));
        match errors(base, &next) {
            better if better.norm() < left.norm() => (scales, left, damping) = (next, better, 0.5 * damping),
            _ => damping *= 20.0,
        }
    }
    let mut car = scaled(base, &scales, top_speed);
    car.name = format!("estimated {}", base.name);
    car.with(serde_json::Map::new())
}

/// The mean share by which a car is faster than the laps.
pub fn lead(car: &Car, evidence: &[Evidence]) -> f64 {
    let places: Vec<_> = evidence.iter().map(|(circuit, _)| spine(circuit).places).collect();
    mean(misses(car, evidence, &places)) + RESERVE
}

/// In every cell, the log of the car's speed over the driver's, less the reserve.
fn misses(car: &Car, evidence: &[Evidence], places: &[Vec<Place>]) -> Vec<f64> {
    let limits = Limits::of(car);
    let misses = evidence.iter().zip(places).flat_map(|((circuit, lap), places)| {
        let best = log_speeds(circuit, &Profile::new(places, circuit.cells.closed, &limits).reached);
        best.into_iter().zip(circuit.cells.channel(lap, SPEED)).map(|(best, seen)| best - seen - RESERVE)
    });
    misses.collect()
}

/// A car with more or less grip, wings, power and drag, and geared to pass a `top_speed`.
fn scaled(base: &Car, scales: &Vector4<f64>, top_speed: f32) -> Car {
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
