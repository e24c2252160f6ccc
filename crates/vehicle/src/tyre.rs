//! A tyre's grip.
//!
//! The force opposes the slip velocity, so braking, driving and cornering share one grip. With
//! `x = stiffness × slip speed / rolling speed`, its size is `friction × load × f(x)`, where
//!
//! ```text
//! f(x) = x / √(x² + A (x² − 9)² / (x² + 81 A)),    A = 1 / sliding² − 1
//! ```
//!
//! `f` leaves zero with slope 1, peaks at exactly 1 at x = 3, and falls towards `sliding`. It has the shape of
//! Pacejka's magic formula, to about 1% up to the peak, without the trigonometry.

use hairpin_base::settings::check_range;
use hairpin_base::simd::{Lanes, Real, Simd, Wide};
use hairpin_base::{Result, columns};
use serde::{Deserialize, Serialize};

use crate::{GRAVITY, TICK};

/// The `x` at which grip peaks.
const PEAK: f32 = 3.0;
/// However great the load, friction keeps this share of its nominal value.
const LEAST_FRICTION: f32 = 0.5;

/// Grip of one tyre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tyre {
    /// Peak friction at `nominal_load`. Raise it if the car slides in every corner.
    pub friction: f32,
    /// Load at which `friction` holds, in newtons.
    pub nominal_load: f32,
    /// Share of the friction lost for each further `nominal_load`. It is what makes load transfer cost grip.
    pub load_sensitivity: f32,
    /// Cornering stiffness for each unit of load and friction, in 1/rad. Grip peaks at a slip of 3 over this.
    pub stiffness: f32,
    /// Share of the peak grip left when locked or spinning.
    pub sliding: f32,
}

impl Tyre {
    /// The most force that it gives under `load`, in newtons.
    #[doc(hidden)]
    pub fn grip(&self, load: f32) -> f32 {
        self.friction_at(load) * load
    }

    #[doc(hidden)]
    #[inline(always)]
    pub fn friction_at<T: Real>(&self, load: T) -> T {
        let share = load * (-self.load_sensitivity / self.nominal_load) + (1.0 + self.load_sensitivity);
        share.at_least(load.constant(LEAST_FRICTION)) * self.friction
    }

    pub(crate) fn check(&self, car_mass: f32) -> Result<()> {
        let weight = car_mass * GRAVITY;
        check_range("friction", self.friction, 0.1..=3.0)?;
        check_range("nominal_load", self.nominal_load, 0.01 * weight..=10.0 * weight)?;
        check_range("load_sensitivity", self.load_sensitivity, 0.0..=0.5)?;
        check_range("stiffness", self.stiffness, 2.0..=60.0)?;
        check_range("sliding", self.sliding, 0.3..=0.99)
    }
}

columns! {
    /// Each lane's tyre.
    pub struct Rubber {
        least_friction: Lanes,
        unloaded_friction: Lanes,
        friction_per_newton: Lanes,
        /// One over the stiffness.
        pub compliance: Lanes,
        /// The speed at which it would cancel its slip in exactly a tick, for each m/s² of support.
        pub crawl: Lanes,
        /// `A` in the formula.
        fall: Lanes,
    }
}

impl Rubber {
    pub fn of(tyre: &Tyre) -> Self {
        Self {
            least_friction: Lanes::splat(tyre.friction * LEAST_FRICTION),
            unloaded_friction: Lanes::splat(tyre.friction * (1.0 + tyre.load_sensitivity)),
            friction_per_newton: Lanes::splat(tyre.friction * tyre.load_sensitivity / tyre.nominal_load),
            compliance: Lanes::splat(1.0 / tyre.stiffness),
            crawl: Lanes::splat(tyre.friction * tyre.stiffness * TICK),
            fall: Lanes::splat(1.0 / (tyre.sliding * tyre.sliding) - 1.0),
        }
    }

    /// As [`Tyre::grip`].
    #[inline(always)]
    pub fn grip<S: Simd>(&self, load: Wide<S>) -> Wide<S> {
        (-load).mul_add(self.friction_per_newton, self.unloaded_friction).max(self.least_friction) * load
    }

    /// Newtons for each m/s of slip, where `unit` is the slip speed at x = 1.
    #[inline(always)]
    pub fn damping<S: Simd>(&self, grip: Wide<S>, unit: Wide<S>, slip_squared: Wide<S>) -> Wide<S> {
        // f(x) / x, multiplied through by unit⁴ so that it takes one division.
        let peak = unit.squared() * (PEAK * PEAK);
        let knee = slip_squared.plus(peak, self.fall.load(grip.simd()) * (PEAK * PEAK));
        grip * (knee / ((slip_squared - peak).squared() * self.fall).plus(slip_squared, knee)).sqrt()
    }
}
