//! A car with full physics, as its world knows it.

use hairpin_base::simd::Columns;
use hairpin_nav::plane::Vector;
use hairpin_nav::{Point, Slab};
use hairpin_vehicle::contact::Hull;
use hairpin_vehicle::single::{Change, Controls};
use hairpin_vehicle::{Car, Chassis, Slot};
use serde::{Deserialize, Serialize};

use crate::Pose;
use crate::driving::Wheel;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Vehicle {
    /// Half its length and half its width.
    pub half: Point,
    mass: f32,
    inertia: f32,

    pub pose: Pose,
    /// Metres a second upwards.
    pub climb: f32,
    pub yaw_rate: f32,
    /// The front wheels' angle, in radians.
    pub steering: f32,
    pub is_airborne: bool,
    /// Its climb at the last footing, and the speed of the landing that it is in the middle of.
    pub footed_climb: f32,
    pub landing: f32,
    #[serde(skip)]
    pub change: Change,
    /// Whether the ground has been looked at since its body was last told of it.
    #[serde(skip)]
    pub has_footing: bool,

    /// Of the ground under it.
    pub height: f32,
    pub gradient: Point,
    pub grip: f32,
    pub drag: f32,
    pub depth: f32,
    /// A prop that it may drive onto before the next beat.
    pub deck: Option<usize>,
    /// Seconds that it has been in water that is too deep.
    pub flooded_s: f32,

    pub controls: Controls,
    /// The share of its engine's power that is left.
    pub power: f32,
    pub wheel: Wheel,
    pub is_parked: bool,
}

impl Vehicle {
    /// One that has just been put down.
    pub fn new(car: &Car, pose: Pose) -> Self {
        let (half, change) = ([0.5 * car.length, 0.5 * car.width], Change::Placed);
        Self { half, mass: car.mass, inertia: car.yaw_inertia, pose, change, power: 1.0, ..Self::default() }
    }

    /// Metres a second along its heading.
    #[inline]
    pub fn speed(&self) -> f32 {
        self.pose.velocity.dot(self.pose.facing)
    }

    #[inline]
    pub fn slab(&self) -> Slab {
        Slab { centre: self.pose.point(), along: self.pose.facing, half: self.half }
    }

    pub fn hull(&self) -> Hull {
        let (Self { half, mass, inertia, yaw_rate, .. }, Pose { facing, velocity, .. }) = (self, self.pose);
        let (half_size, mass, inertia, yaw_rate) = (*half, *mass, *inertia, *yaw_rate);
        Hull { position: self.pose.point(), facing, half_size, velocity, yaw_rate, mass, inertia }
    }

    /// Takes what a contact did to its hull, and gives the change in its velocity.
    pub fn push(&mut self, hull: &Hull) -> f32 {
        let jolt = hull.velocity.distance(self.pose.velocity);
        [self.pose.spot[0], self.pose.spot[1]] = hull.position;
        (self.pose.velocity, self.yaw_rate) = (hull.velocity, hull.yaw_rate);
        self.change = self.change.max(Change::Pushed);
        jolt
    }

    /// Learns where its body has got to.
    #[inline]
    pub fn follow(&mut self, slot: &Slot, lane: usize) {
        let body = &slot.moving.body;
        self.pose.spot = [0, 1, 2].map(|axis| body.position[axis][lane]);
        self.pose.facing = [0, 1].map(|axis| body.facing[axis][lane]);
        self.pose.velocity = [0, 1].map(|axis| body.velocity[axis][lane]);
        (self.climb, self.yaw_rate, self.steering) = (body.velocity[2][lane], body.yaw_rate[lane], body.steering[lane]);
        self.is_airborne = body.airborne[lane] > 0.0;
    }

    /// Makes its body follow what the world has done to it, and the ground that it has found.
    #[inline]
    pub fn lead(&mut self, slot: &mut Slot, lane: usize, chassis: &Chassis) {
        let body = &mut slot.moving.body;
        match std::mem::take(&mut self.change) {
            Change::None => {}
            Change::Pushed => self.hull().apply(body, if self.is_airborne { [0.0; 2] } else { self.gradient }, lane),
            Change::Placed => {
                let [cos, sin] = self.pose.facing;
                slot.chassis.copy_lane(chassis, lane);
                body.place(lane, chassis, self.pose.spot, [cos, sin, self.gradient.dot([cos, sin])], self.speed());
            }
        }
        if std::mem::take(&mut self.has_footing) {
            body.airborne[lane] = self.is_airborne.into();
            slot.rest(lane, self.height, self.gradient);
        }
    }

    /// Passes on its driver's controls, and what its tyres are on.
    #[inline]
    pub fn control(&self, slot: &mut Slot, lane: usize) {
        let power = if self.controls.pedal > 0.0 { self.power } else { 1.0 };
        slot.obey(lane, Controls { pedal: self.controls.pedal * power, ..self.controls });
        slot.tread(lane, self.grip, self.drag);
    }
}
