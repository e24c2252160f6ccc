//! A whole car from four numbers: its grip, acceleration, braking and top speed.
//!
//! Nothing else is left to blur them. It has no drag, no wings and one gear with a flat torque, and its tyres' friction
//! does not depend on their load.

use std::f32::consts::TAU;

use hairpin_base::settings::{self, check_range};
use hairpin_base::{Result, invalid};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{Car, Drive, GRAVITY, Tyre};

/// The share of the weight that moves between the axles at the limit of grip. All-wheel drive sends 40% to the front,
/// and the brakes 60%, so with this much all four tyres reach that limit together.
const TRANSFER: f32 = 0.1;
/// The rear tyres' friction over the front's, so that it runs wide rather than spins.
const STABILITY: f32 = 1.08;

/// The keys of a `simple` car. docs/cars.md gives their meanings.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Simple {
    name: String,
    grip: f32,
    acceleration: f32,
    braking: f32,
    top_speed: f32,
    length: f32,
    width: Option<f32>,
    wheelbase: Option<f32>,
    steering_lock: f32,
}

impl Default for Simple {
    fn default() -> Self {
        Self {
            name: Car::SIMPLE.into(),
            grip: 1.0,
            acceleration: 5.0,
            braking: 8.0,
            top_speed: 50.0,
            length: 4.5,
            width: None,
            wheelbase: None,
            steering_lock: 0.6,
        }
    }
}

impl Car {
    /// The name of the car that is made from four numbers.
    #[doc(hidden)]
    pub const SIMPLE: &str = "simple";

    /// That car, with these of its keys changed.
    #[doc(hidden)]
    pub fn simple(keys: Map<String, Value>) -> Result<Self> {
        let simple: Simple = settings::from_value(keys.into())?;
        check_range("grip", simple.grip, 0.1..=3.0).map_err(|error| invalid!("{error}; it is in g, and not m/s²"))?;
        check_range("acceleration", simple.acceleration, 0.5..=50.0)?;
        check_range("braking", simple.braking, 0.5..=50.0)?;
        check_range("top_speed", simple.top_speed, 2.0..=150.0)?;
        check_range("length", simple.length, 0.2..=20.0)?;
        simple.car().checked()
    }
}

impl Simple {
    fn car(self) -> Car {
        let Self { name, grip, length, steering_lock, .. } = self;
        let (width, wheelbase) =
            (self.width.unwrap_or((0.42 * length).min(2.6)), self.wheelbase.unwrap_or(0.6 * length));
        // No motion depends on these three. They only keep a car of any size within the ranges of a car's file.
        let (mass, wheel_radius, gear) = (60.0 * length * length, 0.075 * length, length);
        let torque = mass * self.acceleration * wheel_radius / gear;
        let tyre = |friction: f32, stiffness| Tyre {
            friction: friction.min(3.0),
            nominal_load: 0.25 * mass * GRAVITY,
            load_sensitivity: 0.0,
            stiffness,
            sliding: 0.9,
        };
        Car {
            name,
            mass,
            yaw_inertia: 0.22 * mass * wheelbase * wheelbase,
            length,
            width,
            wheelbase,
            track_width: 0.85 * width,
            centre_height: TRANSFER * wheelbase / grip.max(0.5),
            front_weight: 0.5,
            front_roll: 0.55,
            drag_area: 0.0,
            downforce_area: 0.0,
            front_downforce: 0.5,
            torque: vec![[0.0, torque], [self.top_speed / wheel_radius * gear * 60.0 / TAU, torque]],
            gears: vec![gear],
            drive: Drive::All,
            differential_lock: 1.0,
            traction_control: true,
            brake_torque: mass * self.braking * wheel_radius,
            brake_bias: 0.5 + TRANSFER,
            abs: true,
            steering_lock,
            steering_rate: steering_lock / 0.25,
            wheel_radius,
            wheel_inertia: 1e-3 * mass * wheel_radius * wheel_radius,
            rolling_resistance: 0.0,
            front_tyre: tyre(grip, 22.0),
            rear_tyre: tyre(STABILITY * grip, 26.0),
        }
    }
}
