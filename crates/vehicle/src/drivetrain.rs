//! The engine and its automatic gearbox.
//!
//! Shifts take no time, so the gear, and with it the force at the wheels, follows from the driven wheels' speed.

use std::f32::consts::TAU;

use hairpin_base::columns;
use hairpin_base::simd::{Lanes, Simd, Wide};

use crate::{Car, Drive};

pub const MAX_GEARS: usize = 8;
pub const MAX_TORQUE_POINTS: usize = 8;
const RPM_PER_RADIAN: f32 = 60.0 / TAU;

impl Car {
    /// Newtons at the driven wheels at full throttle, when their rims move at `speed`.
    #[doc(hidden)]
    pub fn drive_force(&self, speed: f32) -> f32 {
        self.force_in(self.gear(speed), speed)
    }

    /// The gear in use at `speed`, counted from 0.
    #[doc(hidden)]
    pub fn gear(&self, speed: f32) -> usize {
        (1..self.gears.len()).take_while(|&gear| speed > self.shift_speed(gear)).count()
    }

    /// The speed at the rev limit in top gear. Drag may stop the car sooner.
    #[doc(hidden)]
    pub fn speed_limit(&self) -> f32 {
        self.limit_in(self.gears.len() - 1)
    }

    /// The share of the engine's torque that goes to the front axle.
    #[doc(hidden)]
    pub fn front_drive(&self) -> f32 {
        match self.drive {
            Drive::Front => 1.0,
            Drive::Rear => 0.0,
            Drive::All => 0.4,
        }
    }

    fn limit_in(&self, gear: usize) -> f32 {
        self.torque[self.torque.len() - 1][0] / RPM_PER_RADIAN * self.wheel_radius / self.gears[gear]
    }

    fn force_in(&self, gear: usize, speed: f32) -> f32 {
        let leverage = self.gears[gear] / self.wheel_radius;
        let rpm = speed * leverage * RPM_PER_RADIAN;
        let rises = self.torque.windows(2).map(|pair| {
            let ([low, from], [high, to]) = (pair[0], pair[1]);
            (to - from) * ((rpm - low) / (high - low)).clamp(0.0, 1.0)
        });
        if speed > self.limit_in(gear) { 0.0 } else { leverage * (self.torque[0][1] + rises.sum::<f32>()) }
    }

    /// The speed above which `gear` pulls harder than the one below it.
    fn shift_speed(&self, gear: usize) -> f32 {
        let lowest = if gear > 1 { self.limit_in(gear - 2) } else { 0.0 };
        let (mut low, mut high) = (lowest, self.limit_in(gear - 1));
        for _ in 0..16 {
            let middle = 0.5 * (low + high);
            *if self.force_in(gear, middle) > self.force_in(gear - 1, middle) { &mut high } else { &mut low } = middle;
        }
        low
    }
}

columns! {
    /// Each lane's torque curve and gearbox.
    pub struct Engine {
        /// Gear ratio over wheel radius, for each gear.
        leverage: [Lanes; MAX_GEARS],
        /// The rim speed above which each gear is used.
        shift_speed: [Lanes; MAX_GEARS],
        /// The curve is `idle_torque + Σ bend × max(engine speed − corner, 0)`, in rad/s.
        idle_torque: Lanes,
        corner: [Lanes; MAX_TORQUE_POINTS - 1],
        bend: [Lanes; MAX_TORQUE_POINTS - 1],
        /// Rim speeds at the rev limit: in top gear, and in reverse, which has first gear's ratio.
        pub forward_limit: Lanes,
        pub reverse_limit: Lanes,
    }
}

impl Engine {
    pub fn of(car: &Car) -> Self {
        let mut engine = Self {
            shift_speed: [Lanes::splat(f32::MAX); MAX_GEARS],
            idle_torque: Lanes::splat(car.torque[0][1]),
            forward_limit: Lanes::splat(car.speed_limit()),
            reverse_limit: Lanes::splat(-car.limit_in(0).min(0.25 * car.speed_limit())),
            ..Self::default()
        };
        for (gear, ratio) in car.gears.iter().enumerate() {
            engine.leverage[gear] = Lanes::splat(ratio / car.wheel_radius);
            engine.shift_speed[gear] = Lanes::splat(if gear == 0 { 0.0 } else { car.shift_speed(gear) });
        }
        let mut last_slope = 0.0;
        for (index, pair) in car.torque.windows(2).enumerate() {
            let slope = (pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0]) * RPM_PER_RADIAN;
            engine.corner[index] = Lanes::splat(pair[0][0] / RPM_PER_RADIAN);
            engine.bend[index] = Lanes::splat(slope - last_slope);
            last_slope = slope;
        }
        engine
    }

    /// Newtons at the driven wheels at full throttle. The wheels apply the rev limit.
    #[inline(always)]
    pub fn force<S: Simd>(&self, rim_speed: Wide<S>) -> Wide<S> {
        let mut leverage = self.leverage[0].load(rim_speed.simd());
        for gear in 1..MAX_GEARS {
            leverage = rim_speed.gt(self.shift_speed[gear]).select(self.leverage[gear], leverage);
        }
        let engine_speed = rim_speed.min(self.forward_limit).abs() * leverage;
        let mut torque = self.idle_torque.load(rim_speed.simd());
        for index in 0..MAX_TORQUE_POINTS - 1 {
            torque = torque.plus((engine_speed - self.corner[index]).max(0.0), self.bend[index]);
        }
        torque.max(0.0) * leverage
    }
}
