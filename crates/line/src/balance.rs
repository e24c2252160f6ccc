//! How a car in a steady turn shares its work among four tyres.
//!
//! Forces are over the car's mass, in m/s². Each tyre has a circle of grip whose radius follows from its load. The
//! turn takes what it needs of that, and ABS and traction control leave the pedals the rest.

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
pub struct Demand {
    /// The ground's push.
    pub load: f32,
    /// The part of that which is downforce.
    pub downforce: f32,
    /// The cornering force, 0 or more.
    pub lateral: f32,
    /// The force that the pedals ask for: drive above 0, and braking below.
    pub pedal: f32,
}

/// What each axle does about a [`Demand`], front first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stance {
    /// The force along its wheels.
    pub along: [f32; 2],
    /// The force across its wheels that keeps the car from yawing.
    pub across: [f32; 2],
    /// The most force that its tyres can give in any direction.
    pub grip: [f32; 2],
    /// Cornering force that moves to the rear axle because the outer wheels push harder than the inner.
    pub shift: f32,
    /// Whether both axles have the grip for it.
    pub holds: bool,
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
    #[inline]
    pub fn respond(&self, demand: Demand, along: f32, shift: f32) -> Stance {
        let Demand { load, downforce, lateral, pedal } = demand;
        let front = (load - downforce) * self.axles[0].weight + downforce * self.front_downforce - along * self.pitch;
        let front = front.min(load).max(0.0);
        let driving = pedal > 0.0;
        let (aided, lock) = if driving { (self.traction_control, self.differential_lock) } else { (self.abs, 0.0) };

        let mut stance = Stance { holds: true, ..Stance::default() };
        for (index, (axle_load, shift)) in [(front, -shift), (load - front, shift)].into_iter().enumerate() {
            let axle = &self.axles[index];
            let transfer = (lateral * axle.roll).min(0.5 * axle_load);
            let [outer, inner] = [transfer, -transfer].map(|moved| self.grip(axle, 0.5 * axle_load + moved));
            let (grip, across) = (outer + inner + 1e-6, lateral * axle.weight + shift);

            let spare = AIDED_GRIP * leftover(1.0, across / grip);
            let allowed = if aided { spare.max(LEAST_PEDAL_SHARE) } else { 1.0 };
            let asked = pedal.abs() * if driving { axle.drive } else { axle.brake };
            let skew = lock * transfer / (axle_load + 1e-6);
            let pushes = [(asked * (0.5 + skew)).min(allowed * outer), (asked * (0.5 - skew)).min(allowed * inner)];

            let sliding = !aided && asked * (0.5 + skew) > outer;
            stance.holds &= !sliding && leftover(outer, pushes[0]) + leftover(inner, pushes[1]) >= across.abs();
            stance.shift += (pushes[0] - pushes[1]) * self.leverage.copysign(pedal);
            stance.along[index] = (pushes[0] + pushes[1]).copysign(pedal);
            (stance.across[index], stance.grip[index]) = (across, grip);
        }
        stance
    }

    /// The tangent of an axle's slip angle, when it gives these shares of its grip along and across its wheels.
    ///
    /// A tyre that uses a share ρ of its grip slips by close to `3ρ / (1 + 1.9 √(1 − ρ²))` over its stiffness.
    #[inline]
    pub fn slip(&self, axle: usize, along: f32, across: f32) -> f32 {
        let unused = (1.0 - along * along - across * across).max(0.0).sqrt();
        2.9 * across / ((1.0 + 1.9 * unused) * self.axles[axle].tyre.stiffness)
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

    #[inline]
    fn grip(&self, axle: &Axle, load: f32) -> f32 {
        axle.tyre.grip(load * self.mass) / self.mass
    }
}

/// What a circle of grip has left at right angles to the force in use.
#[inline]
fn leftover(grip: f32, used: f32) -> f32 {
    (grip * grip - used * used).max(0.0).sqrt()
}
