//! A car with full physics, as its town knows it.

use hairpin_streets::plane::Vector;
use hairpin_streets::{Footing, HEADROOM, Point, Pose, Streets};
use hairpin_traffic::CarId;
use hairpin_vehicle::contact::Hull;
use hairpin_vehicle::single::{Change, Controls};
use serde::{Deserialize, Serialize};

use crate::MAX_CARS;
use crate::civilians::Civilian;
use crate::course::Course;
use crate::driving::Wheel;
use crate::law::Conduct;
use crate::navigation::Goal;
use crate::scenario::Scenario;

/// The ground may rise or fall by this much in a beat, beyond what its slope foretold. More is a parapet or a wall.
const STEP_HEIGHT: f32 = 0.8;
/// Rolling drag on grass, as a share of the load.
const GRASS_DRAG: f32 = 0.06;

/// A car's measurements.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Frame {
    /// Half its length and half its width.
    pub half: Point,
    pub mass: f32,
    /// Yaw inertia over mass.
    pub gyration: f32,
    pub wheelbase: f32,
    /// Metres from its centre to the rear axle.
    pub rear: f32,
    /// Radians at full steering.
    pub lock: f32,
}

/// What was under it at the last beat.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Underfoot {
    pub height: f32,
    pub gradient: Point,
    pub grip: f32,
    pub drag: f32,
    pub is_carriageway: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Vehicle {
    /// It keeps this name on the rails and off them.
    pub id: u32,
    /// An index into the scenario's builds.
    pub build: usize,
    pub frame: Frame,
    /// Whether it is in the world. The slot of one that is not is free, unless a seat owns it.
    pub is_present: bool,
    /// What it needs to go back on the rails. A seat's own car has none.
    pub civilian: Option<Civilian>,

    pub pose: Pose,
    pub velocity: Point,
    pub yaw_rate: f32,
    /// The front wheels' angle, in radians.
    pub steering: f32,
    pub underfoot: Underfoot,
    #[serde(skip)]
    pub change: Change,

    pub controls: Controls,
    pub goal: Goal,
    pub course: Course,
    /// Seconds since the course was laid.
    pub course_age_s: f32,
    pub wheel: Wheel,
    pub conduct: Conduct,
}

/// The name of a car on rails. Those below it are the seats'.
pub fn name_of(id: CarId) -> u32 {
    id.0.wrapping_add(MAX_CARS as u32)
}

/// The id in the traffic of the car with this name, unless that is a seat's.
pub fn ambient_id(name: u32) -> Option<CarId> {
    name.checked_sub(MAX_CARS as u32).map(CarId)
}

impl Vehicle {
    /// One that has just been put down, and has no course as yet.
    pub fn new(scenario: &Scenario, id: u32, build: usize, pose: Pose, speed: f32) -> Self {
        Self {
            id,
            build,
            frame: scenario.builds[build].frame,
            is_present: true,
            civilian: None,
            pose,
            velocity: pose.facing.times(speed),
            yaw_rate: 0.0,
            steering: 0.0,
            underfoot: Underfoot { height: pose.position[2], grip: 1.0, is_carriageway: true, ..Underfoot::default() },
            change: Change::Placed,
            controls: Controls::default(),
            goal: Goal::Halt,
            course: Course::direct(pose, pose.moved(1.0, 0.0)),
            course_age_s: 0.0,
            wheel: Wheel::default(),
            conduct: Conduct::default(),
        }
    }

    /// Metres a second along its heading.
    #[inline]
    pub fn speed(&self) -> f32 {
        self.velocity.dot(self.pose.facing)
    }

    #[inline]
    pub fn point(&self) -> Point {
        self.pose.point()
    }

    /// Whether something is neither above it nor below.
    #[inline]
    pub fn is_level_with(&self, pose: &Pose) -> bool {
        (pose.position[2] - self.pose.position[2]).abs() < HEADROOM
    }

    pub fn hull(&self) -> Hull {
        let Frame { half, mass, gyration, .. } = self.frame;
        let (position, facing, velocity) = (self.point(), self.pose.facing, self.velocity);
        Hull { position, facing, half_size: half, velocity, yaw_rate: self.yaw_rate, mass, inertia: mass * gyration }
    }

    /// Takes what a contact did to its hull.
    pub fn push(&mut self, hull: &Hull) {
        [self.pose.position[0], self.pose.position[1]] = hull.position;
        (self.velocity, self.yaw_rate) = (hull.velocity, hull.yaw_rate);
        self.change = self.change.max(Change::Pushed);
    }

    /// Looks at the ground. Says whether the car has come to the side of a bridge, a ramp or a tunnel.
    pub fn feel_ground(&mut self, streets: &Streets, weather_grip: f32) -> bool {
        let height = self.pose.position[2];
        let ground = streets.ground(self.pose.position);
        if (ground.height - height).abs() > STEP_HEIGHT {
            self.underfoot = Underfoot { height, gradient: [0.0; 2], ..self.underfoot };
            return true;
        }
        let rise = match ground.height == 0.0 {
            true => 0.0,
            false => streets.ground(self.pose.moved(1.0, 0.0).position).height - ground.height,
        };
        self.underfoot = Underfoot {
            height: ground.height,
            gradient: self.pose.facing.times(if rise.abs() < 0.3 { rise } else { 0.0 }),
            grip: ground.grip * weather_grip,
            drag: if ground.kind == Footing::Open && ground.grip < 0.8 { GRASS_DRAG } else { 0.0 },
            is_carriageway: ground.kind == Footing::Carriageway,
        };
        false
    }
}
