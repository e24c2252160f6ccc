//! How a car in a steady turn shares its work among four tyres.
//!
//! Forces are over the car's mass, in m/s². Each tyre has a circle of grip whose radius follows from its load. The
//! turn takes what it needs of that, and ABS and traction control leave the pedals the rest.

use hairpin_base::simd::Real;
use hairpin_vehicle::{Car, Tyre};

/// The share of a tyre's grip that ABS and traction control leave to the pedals, however hard it is cornering.
const LEAST_PEDAL_SHARE: f32 = 0.26;
/// The aids hold a tyre just short of its peak.
const AIDED_GRIP: f32 = 0.99;

/// A car, as far as its tyres' loads and forces go.
#[derive(Clone, Debug)]
pub struct Balance {
    axles: [Axle; 2],
    mass: f32,
    front_downforce: f32,
    /// Load that moves to the rear axle for each unit of driving force.
    pitch: f32,
    /// Half the track width over the wheelbase.
    leverage: f32,
    differential_lock: f32,
    traction_control: bool,
    abs: bool,
}

#[derive(Clone, Debug)]
struct Axle {
    tyre: Tyre,
    /// Its shares of the weight, the drive and the braking.
    weight: f32,
    drive: f32,
    brake: f32,
    /// Load that moves to its outer wheel for each unit of cornering force.
    roll: f32,
}

/// What is asked of the tyres.
#[derive(Clone, Copy, Debug)]
pub struct Demand<T = f32> {
    /// The ground's push.
    pub load: T,
    /// The part of that which is downforce.
    pub downforce: T,
    /// The cornering force, 0 or more.
    pub lateral: T,
    /// The force that the pedals ask for: drive above 0, and braking below.
    pub pedal: T,
}

/// What each axle does about a [`Demand`], front first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stance<T = f32> {
    /// The force along its wheels.
    pub along: [T; 2],
    /// The force across its wheels that keeps the car from yawing.
    pub across: [T; 2],
    /// The most force that its tyres can give in any direction.
    pub grip: [T; 2],
    /// Cornering force that moves to the rear axle because the outer wheels push harder than the inner.
    pub shift: T,
    /// The grip that the worse axle has to spare. Below 0, the car does not hold.
    pub spare: T,
}

impl Balance {
    /// The balance of this car.
    pub fn of(car: &Car) -> Self {
        let axle = |tyre, share: fn(f32) -> f32| Axle {
            tyre,
            weight: share(car.front_weight),
            drive: share(car.front_drive()),
            brake: share(car.brake_bias),
            roll: share(car.front_roll) * car.centre_height / car.track_width,
        };
        Self {
            axles: [axle(car.front_tyre, |front| front), axle(car.rear_tyre, |front| 1.0 - front)],
            mass: car.mass,
            front_downforce: car.front_downforce,
            pitch: car.centre_height / car.wheelbase,
            leverage: 0.5 * car.track_width / car.wheelbase,
            differential_lock: car.differential_lock,
            traction_control: car.traction_control,
            abs: car.abs,
        }
    }

    /// The steady state. Loads depend on forces and forces on loads, so it is found by damped iteration.
    pub fn settle(&self, demand: Demand, guess: &Stance) -> Stance {
        let (mut along, mut shift) = (guess.along[0] + guess.along[1], guess.shift);
        let mut stance = *guess;
        for _ in 0..5 {
            stance = self.respond(demand, along, shift);
            along += 0.7 * (stance.along[0] + stance.along[1] - along);
            shift += 0.7 * (stance.shift - shift);
        }
        stance
    }

    /// One round of that iteration, from guesses at the total force along the car and at [`Stance::shift`].
    #[inline(always)]
    pub fn respond<T: Real>(&self, demand: Demand<T>, along: T, shift: T) -> Stance<T> {
        let Demand { load, downforce, lateral, pedal } = demand;
        let (zero, one) = (load.constant(0.0), load.constant(1.0));
        let front = (load - downforce) * self.axles[0].weight + downforce * self.front_downforce - along * self.pitch;
        let front = front.at_most(load).at_least(zero);
        let aided = by_pedal(pedal, self.traction_control.into(), self.abs.into());
        let (lock, direction) = (by_pedal(pedal, self.differential_lock, 0.0), by_pedal(pedal, 1.0, -1.0));

        let mut stance = Stance { along: [zero; 2], across: [zero; 2], grip: [zero; 2], shift: zero, spare: one };
        for (index, axle_load, shift) in [(0, front, -shift), (1, load - front, shift)] {
            let axle = &self.axles[index];
            let transfer = (lateral * axle.roll).at_most(axle_load * 0.5);
            let outer = self.grip(axle, axle_load * 0.5 + transfer);
            let inner = self.grip(axle, axle_load * 0.5 - transfer);
            let (grip, across) = (outer + inner + 1e-6, lateral * axle.weight + shift);

            let unused = leftover(one, across / grip) * AIDED_GRIP;
            let allowed = aided.if_positive(unused.at_least(one * LEAST_PEDAL_SHARE), one);
            let asked = pedal * by_pedal(pedal, axle.drive, -axle.brake);
            let skew = lock * transfer / (axle_load + 1e-6);
            let pushes =
                [(asked * (skew + 0.5)).at_most(allowed * outer), (asked * (-skew + 0.5)).at_most(allowed * inner)];

            let unspun = aided.if_positive(one, outer - asked * (skew + 0.5));
            let cornering = leftover(outer, pushes[0]) + leftover(inner, pushes[1]) - across.at_least(-across);
            stance.spare = stance.spare.at_most(unspun).at_most(cornering);
            stance.shift = stance.shift + (pushes[0] - pushes[1]) * direction * self.leverage;
            stance.along[index] = (pushes[0] + pushes[1]) * direction;
            (stance.across[index], stance.grip[index]) = (across, grip);
        }
        stance
    }

    /// The tangent of an axle's slip angle, when it gives these shares of its grip along and across its wheels.
    ///
    /// A tyre that uses a share ρ of its grip slips by close to `3ρ / (1 + 1.9 √(1 − ρ²))` over its stiffness.
    #[inline(always)]
    pub fn slip<T: Real>(&self, axle: usize, along: T, across: T) -> T {
        let unused = (-along * along - across * across + 1.0).root();
        across * 2.9 / ((unused * 1.9 + 1.0) * self.axles[axle].tyre.stiffness)
    }

    /// The share by which the driven wheels outrun the road.
    pub fn spin(&self, demand: Demand) -> f32 {
        let Stance { along, grip, .. } = self.settle(demand, &Stance::default());
        (0..2).map(|axle| self.axles[axle].drive * self.slip(axle, 0.0, along[axle] / grip[axle])).sum()
    }

    /// The tyres' force along the car's path, and towards the inside of the turn. Wheels that slip point inside
    /// the path, so some of their cornering force is drag.
    pub fn on_path(&self, stance: &Stance) -> [f32; 2] {
        (0..2).fold([0.0; 2], |sum, axle| {
            let (along, across, grip) = (stance.along[axle], stance.across[axle], stance.grip[axle]);
            let tangent = self.slip(axle, along / grip, across / grip);
            let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
            [sum[0] + cosine * (along - across * tangent), sum[1] + cosine * (across + along * tangent)]
        })
    }

    #[inline(always)]
    fn grip<T: Real>(&self, axle: &Axle, load: T) -> T {
        axle.tyre.friction_at(load * self.mass) * load
    }
}

#[inline(always)]
fn by_pedal<T: Real>(pedal: T, driving: f32, braking: f32) -> T {
    pedal.if_positive(pedal.constant(driving), pedal.constant(braking))
}

/// What a circle of grip has left at right angles to the force in use.
#[inline(always)]
fn leftover<T: Real>(grip: T, used: T) -> T {
    (grip * grip - used * used).root()
}
