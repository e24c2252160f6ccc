//! Cars' constants, laid out for the kernel.

use hairpin_base::columns;
use hairpin_base::simd::Lanes;

use crate::drivetrain::Engine;
use crate::tyre::Rubber;
use crate::{Car, TICK};

/// A slip speed that is never reached, in m/s.
const UNLIMITED_SLIP: f32 = 1e4;

columns! {
    /// The constants of one axle in each lane.
    pub struct Axle {
        /// Metres ahead of the centre of mass.
        pub position: Lanes,
        /// Load that moves from its left wheel to its right for each newton of cornering force.
        pub(crate) roll: Lanes,
        /// Its share of the engine's force.
        pub(crate) drive: Lanes,
        /// Newtons on each of its wheels at full pedal.
        pub(crate) brake: Lanes,
        pub(crate) rubber: Rubber,
    }
}

columns! {
    /// The constants of the car in each lane. To seat a car, copy a lane from [`Chassis::of`].
    pub struct Chassis {
        /// Kilograms.
        pub mass: Lanes,
        /// Yaw inertia over mass, in m².
        pub gyration: Lanes,
        /// Half the outline's length and half its width.
        pub half_size: [Lanes; 2],
        /// Metres from the car's middle to a tyre, sideways.
        pub half_track: Lanes,
        /// Radians at full steering.
        pub steering_lock: Lanes,
        /// Front, then rear.
        pub axles: [Axle; 2],
        pub(crate) steering_per_tick: Lanes,
        pub(crate) front_weight: Lanes,
        /// Load that moves to the rear axle for each newton of driving force.
        pub(crate) pitch: Lanes,
        pub(crate) drag: Lanes,
        pub(crate) downforce: Lanes,
        pub(crate) front_downforce: Lanes,
        pub(crate) rolling_resistance: Lanes,
        pub(crate) differential_lock: Lanes,
        pub(crate) wheel_inertia: Lanes,
        pub(crate) spin_allowance: Lanes,
        pub(crate) lock_allowance: Lanes,
        pub(crate) engine: Engine,
    }
}

impl Chassis {
    /// The same car in every lane.
    pub fn of(car: &Car) -> Self {
        let all = Lanes::splat;
        let axle = |position: f32, roll: f32, drive, brake: f32, tyre| Axle {
            position: all(position),
            roll: all(roll * car.centre_height / car.track_width),
            drive: all(drive),
            brake: all(0.5 * brake * car.brake_torque / car.wheel_radius),
            rubber: Rubber::of(tyre),
        };
        let [front, rear] = car.axle_distances();
        Self {
            mass: all(car.mass),
            gyration: all(car.yaw_inertia / car.mass),
            half_size: [all(0.5 * car.length), all(0.5 * car.width)],
            half_track: all(0.5 * car.track_width),
            steering_lock: all(car.steering_lock),
            axles: [
                axle(front, car.front_roll, car.front_drive(), car.brake_bias, &car.front_tyre),
                axle(-rear, 1.0 - car.front_roll, 1.0 - car.front_drive(), 1.0 - car.brake_bias, &car.rear_tyre),
            ],
            steering_per_tick: all(car.steering_rate * TICK),
            front_weight: all(car.front_weight),
            pitch: all(car.centre_height / car.wheelbase),
            drag: all(car.drag_factor()),
            downforce: all(car.downforce_factor()),
            front_downforce: all(car.front_downforce),
            rolling_resistance: all(car.rolling_resistance),
            differential_lock: all(car.differential_lock),
            wheel_inertia: all(car.wheel_inertia / (car.wheel_radius * car.wheel_radius * TICK)),
            spin_allowance: all(if car.traction_control { 0.0 } else { UNLIMITED_SLIP }),
            lock_allowance: all(if car.abs { 0.0 } else { UNLIMITED_SLIP }),
            engine: Engine::of(car),
        }
    }
}
