//! One wheel: its tyre's force, and its spin under the engine and the brake.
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
use hairpin_base::simd::{Lanes, Simd, Wide};
use hairpin_base::{Result, columns};
use serde::{Deserialize, Serialize};

use crate::GRAVITY;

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
    pub fn grip(&self, load: f32) -> f32 {
        let share = 1.0 + self.load_sensitivity * (1.0 - load / self.nominal_load);
        self.friction * share.max(LEAST_FRICTION) * load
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
        pub friction: Lanes,
        unloaded_friction: Lanes,
        friction_per_newton: Lanes,
        /// One over the stiffness.
        pub compliance: Lanes,
        /// `A` in the formula.
        fall: Lanes,
    }
}

impl Rubber {
    pub fn of(tyre: &Tyre) -> Self {
        Self {
            friction: Lanes::splat(tyre.friction),
            unloaded_friction: Lanes::splat(tyre.friction * (1.0 + tyre.load_sensitivity)),
            friction_per_newton: Lanes::splat(tyre.friction * tyre.load_sensitivity / tyre.nominal_load),
            compliance: Lanes::splat(1.0 / tyre.stiffness),
            fall: Lanes::splat(1.0 / (tyre.sliding * tyre.sliding) - 1.0),
        }
    }

    /// As [`Tyre::grip`].
    #[inline(always)]
    pub fn grip<S: Simd>(&self, load: Wide<S>) -> Wide<S> {
        let least = self.friction.load(load.simd()) * LEAST_FRICTION;
        (self.unloaded_friction - load * self.friction_per_newton).max(least) * load
    }

    /// Newtons for each m/s of slip, where `unit` is the slip speed at x = 1.
    #[inline(always)]
    fn damping<S: Simd>(&self, grip: Wide<S>, unit: Wide<S>, slip_squared: Wide<S>) -> Wide<S> {
        // f(x) / x, multiplied through by unit⁴ so that it takes one division.
        let peak = unit.squared() * (PEAK * PEAK);
        let knee = slip_squared + peak * self.fall * (PEAK * PEAK);
        grip * (knee / (slip_squared * knee + (slip_squared - peak).squared() * self.fall)).sqrt()
    }
}

/// What acts on one wheel during a tick. Forces and masses are as felt at the rim.
pub struct Wheel<S: Simd> {
    /// The hub's velocity along the wheel, and to its left.
    pub velocity: [Wide<S>; 2],
    /// How fast the rim moves around the hub.
    pub rim_speed: Wide<S>,
    /// The speed that slip is measured against: the hub's, but with a floor.
    pub rolling_speed: Wide<S>,
    /// The most force that the tyre can give.
    pub grip: Wide<S>,
    pub drive: Wide<S>,
    pub brake: Wide<S>,
    /// The force that changes the rim's speed by 1 m/s in a tick.
    pub inertia: Wide<S>,
    /// The lowest and highest rim speeds that the engine can drive.
    pub rev_limits: [Wide<S>; 2],
    /// Slip speed allowed beyond what traction control would; huge where it is off.
    pub spin_allowance: Wide<S>,
    /// Likewise for ABS.
    pub lock_allowance: Wide<S>,
}

/// What one wheel did during a tick.
pub struct Rolled<S: Simd> {
    /// Along the wheel, and to its left.
    pub force: [Wide<S>; 2],
    pub rim_speed: Wide<S>,
    /// Newtons for each m/s of slip.
    pub damping: Wide<S>,
}

impl<S: Simd> Wheel<S> {
    /// Solves the wheel's spin and the tyre's force together. Explicitly, the spin is unstable below about 50 m/s.
    #[inline(always)]
    pub fn roll(&self, rubber: &Rubber) -> Rolled<S> {
        let [along, across] = self.velocity;
        let unit = self.rolling_speed * rubber.compliance;
        let damping = rubber.damping(self.grip, unit, (self.rim_speed - along).squared() + across.squared());

        // The aids hold the total slip just short of the peak, but always leave some to drive and brake with.
        let allowed = (unit * 2.6 - across.abs() * 0.6).max(unit * 0.8);
        let spin = allowed + self.spin_allowance;
        let driven = [(along - spin).max(self.rev_limits[0]), (along + spin).min(self.rev_limits[1])];
        let braked = (along.abs() - allowed - self.lock_allowance).max(0.0);

        let momentum = self.inertia * self.rim_speed;
        let trial = self.spin(self.inertia + damping, momentum + damping * along, driven, braked);
        let (slip_along, slip_across) = (trial - along, -across);
        let slip = (slip_along.squared() + slip_across.squared()).sqrt();
        // The damping is that of the old slip. Where the slip has grown, the force must still stay within the grip.
        let limited = damping.min(self.grip / (slip + 1e-9));
        let force = [limited * slip_along, limited * slip_across];
        Rolled { force, rim_speed: self.spin(self.inertia, momentum - force[0], driven, braked), damping: limited }
    }

    /// The rim speed that solves `resistance × speed = push + drive − brake`. The engine takes the rim no further
    /// than the `driven` speeds, and the brake slows it no further than `braked`, so never through zero.
    #[inline(always)]
    fn spin(&self, resistance: Wide<S>, push: Wide<S>, driven: [Wide<S>; 2], braked: Wide<S>) -> Wide<S> {
        let (least, most) = ((resistance * driven[0] - push).min(0.0), (resistance * driven[1] - push).max(0.0));
        let push = push + self.drive.clamp(least, most);
        let brake = (push.abs() - resistance * braked).clamp(0.0, self.brake);
        (push - brake.copysign(push)) / resistance
    }
}
