//! What drivers of one car have in common: the car, the hidden layer, a prior for their heads, and how laps scatter.

use std::sync::Arc;

use hairpin_base::Result;

use crate::Drivatar;
use crate::car::{self, Evidence};
use crate::cells::{add, difference};
use crate::drivatar::Visit;
use crate::network::Network;
use crate::record::{Record, Scatter};
use crate::setting::MISFIT;

/// Drivers of unknown cars share one if their paces are within this share.
const SAME_CAR: f64 = 0.12;
/// Rounds of search for the commitment that all share. Each driver's own starts from that.
const ROUNDS: usize = 8;
/// The most circuits that a car or a commitment is estimated from.
const ESTIMATED_FROM: usize = 3;

/// Fits drivers who have taken in their laps, a class of car at a time.
pub fn fit(mut rest: Vec<&mut Drivatar>) -> Result<()> {
    while !rest.is_empty() {
        let mut class;
        (class, rest) = first_class(rest)?;
        fit_class(&mut class)?;
    }
    Ok(())
}

/// Each circuit that any of some drivers has driven, with their mean lap as its record, and their own visits.
fn population<'a>(drivers: impl IntoIterator<Item = &'a Drivatar>) -> Vec<(Visit, Vec<&'a Visit>)> {
    let mut circuits: Vec<(Visit, Vec<&Visit>)> = Vec::new();
    for visit in drivers.into_iter().flat_map(|driver| &driver.visits) {
        match circuits.iter_mut().find(|(all, _)| Arc::ptr_eq(&all.circuit, &visit.circuit)) {
            Some((_, visits)) => visits.push(visit),
            None => circuits.push((Visit { record: Record::new(visit.circuit.cells), ..visit.clone() }, vec![visit])),
        }
    }
    for (all, visits) in &mut circuits {
        let count = all.circuit.cells.count;
        for visit in visits {
            let (lap, weights) =
                (visit.record.present(all.circuit.cells), visit.record.weights.map(|laps| laps / (laps + 1.0)));
            add(&mut all.record.weights, &weights, 1.0);
            for (index, mean) in all.record.mean.iter_mut().enumerate() {
                *mean += (lap[index] - *mean) * weights[index / count] / all.record.weights[index / count].max(1e-9);
            }
        }
    }
    circuits
}

/// What some drivers' car and commitment are estimated from.
pub fn evidence<'a>(drivers: impl IntoIterator<Item = &'a Drivatar>) -> Vec<Evidence<'a>> {
    let circuits = population(drivers).into_iter().rev().take(ESTIMATED_FROM);
    circuits.map(|(all, visits)| (&*visits[0].circuit, all.record.mean)).collect()
}

/// Parts the drivers whose car is the first one's from the rest.
fn first_class(drivers: Vec<&mut Drivatar>) -> Result<(Vec<&mut Drivatar>, Vec<&mut Drivatar>)> {
    let (is_estimated, mut car) = (drivers[0].is_car_estimated, drivers[0].car.clone());
    if !is_estimated {
        return Ok(drivers.into_iter().partition(|driver| !driver.is_car_estimated && driver.car == car));
    }
    let size = car.length;
    if drivers.len() > 1 {
        car = car::estimate(&evidence([&*drivers[0]]), &car)?;
    }
    let lead = |driver: &Drivatar| car::lead(&car, &evidence([driver]));
    let first = lead(drivers[0]);
    Ok(drivers.into_iter().partition(|driver| {
        driver.is_car_estimated && driver.car.length == size && (lead(driver) - first).abs() < SAME_CAR
    }))
}

/// Finds what drivers of one car have in common, and then each one's head.
fn fit_class(class: &mut [&mut Drivatar]) -> Result<()> {
    if class[0].is_car_estimated {
        let car = car::estimate(&evidence(class.iter().map(|driver| &**driver)), &class[0].car)?;
        class.iter_mut().for_each(|driver| driver.change_car(car.clone()));
    }
    let (mut everyone, mut drivers) = (Drivatar { visits: Vec::new(), counts: [0; 2], ..class[0].clone() }, Vec::new());
    for (mut all, visits) in population(class.iter().map(|driver| &**driver)) {
        all.record.pooled = Scatter::pool(visits.iter().map(|visit| &visit.record.pooled), &all.setting);
        all.record.weights =
            std::array::from_fn(|channel| visits.iter().map(|visit| visit.record.weights[channel]).sum());
        everyone.visits.push(all);
        drivers.push(visits.len() as f64);
    }
    everyone.commit(ROUNDS);
    let examples = everyone
        .visits
        .iter()
        .map(|all| (&*all.setting, difference(&all.record.mean, &all.setting.reference), all.teaches()));
    everyone.network = Network::learn(&examples.collect::<Vec<_>>());
    if class.len() > 1 {
        let lessons: Vec<_> =
            everyone.visits.iter().map(|all| everyone.lesson(all, MISFIT.map(|size| 0.3 * size))).collect();
        everyone.head = everyone.prior.taught(&lessons);
        everyone.prior = everyone.head.member();
    }
    let (ready, rounds) = (Arc::default(), if class.len() > 1 { ROUNDS / 2 } else { 0 });
    for driver in class {
        (driver.network, driver.prior, driver.ready) =
            (everyone.network.clone(), everyone.prior.clone(), Arc::clone(&ready));
        for visit in &mut driver.visits {
            let mut circuits = everyone.visits.iter().zip(&drivers);
            let Some((all, drivers)) = circuits.find(|(all, _)| Arc::ptr_eq(&all.circuit, &visit.circuit)) else {
                continue;
            };
            let (count, has) = (all.circuit.cells.count, all.teaches());
            let errors = difference(&all.record.mean, &everyone.style(&all.setting)).into_iter().enumerate();
            // What one driver does there is not yet what everyone does.
            visit.record.common =
                errors.map(|(index, error)| f64::from(has[index / count]) * error * (1.0 - 1.0 / drivers)).collect();
            visit.record.pooled = all.record.pooled.clone();
        }
        driver.commitment = everyone.commitment;
        driver.commit(rounds);
        driver.settle();
    }
    Ok(())
}
