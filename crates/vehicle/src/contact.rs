//! Cars hitting walls and each other, in plan.
//!
//! A contact pushes the outlines apart and applies one impulse at the point of contact: along the normal, enough to
//! part them at `RESTITUTION` of their closing speed; along the surface, friction up to a share of that.

use crate::step::MOST_YAW_RATE;
use crate::{Body, Chassis, Tuning};

const RESTITUTION: f32 = 0.2;
const CAR_FRICTION: f32 = 0.15;
const WALL_FRICTION: f32 = 0.5;
/// A corner this share of the half-width short of the deepest still shares the contact, so that flat sides meet flat.
const FLAT_MARGIN: f32 = 0.05;

type Vector = [f32; 2];

/// One car as a rigid rectangle.
#[derive(Clone, Copy, Debug)]
pub struct Hull {
    /// East and north.
    pub position: Vector,
    /// Cosine and sine of the heading.
    pub facing: Vector,
    /// Half the length and half the width.
    pub half_size: Vector,
    /// East and north.
    pub velocity: Vector,
    /// Rad/s.
    pub yaw_rate: f32,
    /// Kilograms.
    pub mass: f32,
    /// In kg m².
    pub inertia: f32,
}

impl Hull {
    /// The car in one lane.
    pub fn of(body: &Body, chassis: &Chassis, tuning: &Tuning, lane: usize) -> Self {
        let mass = chassis.mass[lane] * tuning.mass[lane];
        Self {
            position: [0, 1].map(|axis| body.position[axis][lane]),
            facing: [0, 1].map(|axis| body.facing[axis][lane]),
            half_size: [0, 1].map(|axis| chassis.half_size[axis][lane]),
            velocity: [0, 1].map(|axis| body.velocity[axis][lane]),
            yaw_rate: body.yaw_rate[lane],
            mass,
            inertia: mass * chassis.gyration[lane],
        }
    }

    /// Writes what a contact changed back into one lane.
    pub fn apply(&self, body: &mut Body, gradient: Vector, lane: usize) {
        for (axis, gradient) in gradient.into_iter().enumerate() {
            // The impulse acts along the ground, so on a slope it does not launch the car.
            body.velocity[2][lane] += gradient * (self.velocity[axis] - body.velocity[axis][lane]);
            body.position[axis][lane] = self.position[axis];
            body.velocity[axis][lane] = self.velocity[axis];
        }
        body.yaw_rate[lane] = self.yaw_rate.clamp(-MOST_YAW_RATE, MOST_YAW_RATE);
    }

    /// Bounces off a wall that lies in `direction`, a unit vector, and that the outline is `depth` into.
    pub fn hit_wall(&mut self, direction: Vector, depth: f32) {
        let [from, to] = self.front_edge(direction);
        let arm = add(scale(direction, self.reach(direction)), scale(left_of(direction), 0.5 * (from + to)));
        let mut wall = Self { velocity: [0.0; 2], yaw_rate: 0.0, mass: f32::INFINITY, inertia: f32::INFINITY, ..*self };
        exchange([self, &mut wall], [arm, arm], direction, WALL_FRICTION);
        self.position = add(self.position, scale(direction, -depth));
    }

    /// Parts two cars whose outlines overlap, and gives the direction in which this one pushed the other.
    pub fn collide(&mut self, other: &mut Self) -> Option<Vector> {
        // Rectangles are apart if some side's direction separates them. If none does, the shallowest is the normal.
        let between = add(other.position, scale(self.position, -1.0));
        let axes = [self.facing, left_of(self.facing), other.facing, left_of(other.facing)];
        let depths = axes.map(|axis| (self.reach(axis) + other.reach(axis) - dot(between, axis).abs(), axis));
        let (depth, axis) = depths.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).filter(|found| found.0 > 0.0)?;
        let normal = scale(axis, dot(between, axis).signum());

        let across = dot(between, left_of(normal));
        let (ours, theirs) = (self.front_edge(normal), other.front_edge(scale(normal, -1.0)));
        let middle = 0.5 * (ours[0].max(across - theirs[1]) + ours[1].min(across - theirs[0]));
        let arm = add(scale(normal, self.reach(normal) - 0.5 * depth), scale(left_of(normal), middle));
        exchange([self, other], [arm, add(arm, scale(between, -1.0))], normal, CAR_FRICTION);

        let share = other.mass / (self.mass + other.mass);
        self.position = add(self.position, scale(normal, -depth * share));
        other.position = add(other.position, scale(normal, depth * (1.0 - share)));
        Some(normal)
    }

    /// How far the outline extends from its centre in a direction.
    fn reach(&self, direction: Vector) -> f32 {
        self.half_size[0] * dot(self.facing, direction).abs() + self.half_size[1] * cross(self.facing, direction).abs()
    }

    /// The span, measured to the left of `direction`, of the corners that lead in that direction.
    fn front_edge(&self, direction: Vector) -> [f32; 2] {
        let line = self.reach(direction) - FLAT_MARGIN * self.half_size[1];
        let corner = |[ahead, left]: Vector| {
            add(scale(self.facing, ahead * self.half_size[0]), scale(left_of(self.facing), left * self.half_size[1]))
        };
        let corners = [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(corner);
        let leading = corners.into_iter().filter(|&corner| dot(corner, direction) >= line);
        let across = leading.map(|corner| cross(direction, corner));
        across.fold([f32::MAX, f32::MIN], |[low, high], across| [low.min(across), high.max(across)])
    }
}

/// Applies equal and opposite impulses to two hulls that touch at `arms` from their centres.
fn exchange(mut hulls: [&mut Hull; 2], arms: [Vector; 2], normal: Vector, friction: f32) {
    let mut push = |direction: Vector, bounce: f32, least: f32, most: f32| {
        let levers = arms.map(|arm| cross(arm, direction));
        let speeds = [0, 1].map(|i| dot(hulls[i].velocity, direction) + hulls[i].yaw_rate * levers[i]);
        let give: f32 = (0..2).map(|i| 1.0 / hulls[i].mass + levers[i] * levers[i] / hulls[i].inertia).sum();
        let impulse = ((1.0 + bounce) * (speeds[0] - speeds[1]) / give).max(least).min(most);
        for ((hull, lever), impulse) in hulls.iter_mut().zip(levers).zip([-impulse, impulse]) {
            hull.velocity = add(hull.velocity, scale(direction, impulse / hull.mass));
            hull.yaw_rate += impulse * lever / hull.inertia;
        }
        impulse
    };
    let pressure = push(normal, RESTITUTION, 0.0, f32::MAX);
    push(left_of(normal), 0.0, -friction * pressure, friction * pressure);
}

fn add(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1]]
}

fn scale(vector: Vector, factor: f32) -> Vector {
    vector.map(|part| part * factor)
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

fn cross(a: Vector, b: Vector) -> f32 {
    a[0] * b[1] - a[1] * b[0]
}

fn left_of(vector: Vector) -> Vector {
    [-vector[1], vector[0]]
}
