//! One car on an endless plane, for measuring what it can do.

use hairpin_base::simd::{Lanes, Level, dispatch};

use crate::{Body, Car, Chassis, Controls, Ground, Tuning, tick};

/// One car on an endless plane. Every lane holds the same car; read lane 0.
#[derive(Clone)]
pub struct Rig {
    /// The car's state.
    pub body: Body,
    /// The car's constants.
    pub chassis: Chassis,
    /// Multipliers on the car.
    pub tuning: Tuning,
    /// The ground. Its height follows from its gradient.
    pub ground: Ground,
    /// Whether the throttle drives backwards.
    pub reverse: bool,
}

impl Rig {
    /// The car at the origin on level tarmac, heading east at `speed`.
    pub fn new(car: &Car, speed: f32) -> Self {
        let (chassis, mut body) = (Chassis::of(car), Body::default());
        (0..hairpin_base::simd::LANES).for_each(|lane| body.place(lane, &chassis, [0.0; 3], [1.0, 0.0, 0.0], speed));
        let ground = Ground { grip: [Lanes::splat(1.0); 4], ..Ground::default() };
        Self { body, chassis, tuning: Tuning::NEUTRAL, ground, reverse: false }
    }

    /// Drives for one tick. The pedal is throttle above 0 and brake below.
    pub fn tick(&mut self, steer: f32, pedal: f32) {
        let controls = Controls {
            steer: Lanes::splat(steer),
            throttle: Lanes::splat(pedal.max(0.0)),
            brake: Lanes::splat((-pedal).max(0.0)),
            reverse: Lanes::splat(f32::from(self.reverse)),
        };
        let Self { body, chassis, tuning, ground, .. } = self;
        ground.height = Lanes::splat((0..2).map(|axis| ground.gradient[axis][0] * body.position[axis][0]).sum());
        dispatch!(Level::new(), simd => tick(simd, chassis, tuning, &controls, ground, body));
    }

    /// Speed over the ground, in m/s.
    pub fn speed(&self) -> f32 {
        self.body.velocity.iter().map(|part| part[0] * part[0]).sum::<f32>().sqrt()
    }
}
