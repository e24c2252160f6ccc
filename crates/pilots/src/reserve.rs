//! The car that a scripted driver plans for, which is a little worse than the one that it has.

use hairpin_vehicle::{Car, GRAVITY};

/// How many times the reserve counts for the throttle, and for the brakes. Two driven wheels have only half of the
/// weight, and brakes with no ABS lock one axle before the other.
const PEDALS: [f32; 2] = [2.0, 0.8];
/// The most of the weight that is taken to move between the axles at the limit of grip.
const MOST_TRANSFER: f32 = 0.3;
/// The share of its width that a car gains, for each share in reserve.
const WIDENING: f32 = 0.6;

/// The shares of the grip that the throttle and the brakes may take.
pub fn pedal_grip(reserve: f32) -> [f32; 2] {
    PEDALS.map(|weight| (1.0 - weight * reserve).max(0.5 * (1.0 - reserve)))
}

/// A `car` with a share of its grip and its brakes kept in `reserve`.
pub fn with_reserve(car: &Car, reserve: f32) -> Car {
    let (mut planned, share) = (car.clone(), 1.0 - reserve);
    planned.front_tyre.friction *= share;
    planned.rear_tyre.friction *= share;
    let load = car.mass * GRAVITY + car.downforce_factor() * car.speed_limit() * car.speed_limit();
    let locking = pedal_grip(reserve)[1] * car.front_tyre.friction * load * car.wheel_radius;
    planned.brake_torque = share * car.brake_torque.min(locking);
    // A taller car has less grip left at the rear when it brakes, so its driver brakes less deeply into turns.
    let tall = reserve.min(MOST_TRANSFER) * car.wheelbase / planned.front_tyre.friction.max(0.5);
    planned.centre_height = car.centre_height.max(tall);
    // A wider one keeps further from the edges, and from other cars.
    planned.width *= 1.0 + WIDENING * reserve;
    planned
}
