//! One tick of a car's motion.
//!
//! The car is a rigid body that slides and yaws in the plane of the ground. The ground pushes as hard as it must to
//! keep the car from sinking, and never pulls. Load in dips and on banking, lightness over crests, and flight all
//! follow from that.

use hairpin_base::simd::{Lanes, Mask, Simd, Wide, dot, rotated};

use crate::wheels::{self, Motion};
use crate::{Body, Chassis, Controls, GRAVITY, Ground, TICK, Tuning};

/// Share of a change in force that reaches the tyres' loads each tick: a lag of 50 ms.
const SUSPENSION: f32 = TICK / (0.05 + TICK);
/// In a landing, anything beyond this many m/s² is taken by the floor and not the tyres.
const MOST_SUPPORT: f32 = 10.0 * GRAVITY;
/// The fastest that a car may spin, in rad/s. Only a crash comes near it.
pub const MOST_YAW_RATE: f32 = 20.0;

/// Moves eight cars on by one [`TICK`].
#[inline(always)]
pub fn tick<S: Simd>(simd: S, car: &Chassis, tuning: &Tuning, controls: &Controls, ground: &Ground, body: &mut Body) {
    let frame = Frame::on(simd, ground, body);
    let [forward, left, up] = frame.to_local(&body.velocity);
    let mass = car.mass.load(simd) * tuning.mass;
    let per_mass = 1.0 / mass;
    let downforce = forward.squared() * car.downforce * tuning.downforce;

    // Up: fall freely, but no further than the ground.
    let flying = body.airborne.load(simd).gt(0.0);
    let clearance = flying.then((body.position[2].load(simd) - ground.height).max(0.0));
    let falling = up.minus((frame.up[2] * GRAVITY).plus(downforce, per_mass), TICK);
    let new_up = falling.max(clearance * frame.up[2] * (-1.0 / TICK));
    let support = body.felt[2].load(simd);
    follow(&mut body.felt[2], ((new_up - falling) * (1.0 / TICK)).min(MOST_SUPPORT));
    body.airborne = new_up.gt(falling).select(0.0, 1.0).store();

    let motion = Motion { velocity: [forward, left], mass, support, downforce };
    let tyres = wheels::roll(car, tuning, controls, ground, &motion, body);

    // At low speed the tyres damp yaw faster than a tick. So their forces are taken at the yaw rate part of the way
    // through it: half way, which is second-order accurate, or further where that would overshoot.
    let per_inertia = per_mass * TICK / car.gyration;
    let stiffness = tyres.yaw_damping * per_inertia;
    let part = 1.0 - 1.0 / stiffness.max(2.0);
    let yaw_change = tyres.moment * per_inertia / part.mul_add(stiffness, 1.0);
    let ahead = part * yaw_change;
    let force =
        [tyres.force[0].minus(tyres.yaw_coupling[0], ahead), tyres.force[1].minus(tyres.yaw_coupling[1], ahead)];

    // Drag and rolling resistance slow the car, and at most stop it.
    let speed = forward.squared().plus(left, left).sqrt();
    let resistance = (tyres.rolling_drag / (speed + 1e-6)).plus(speed * car.drag, tuning.drag);
    let kept = resistance.mul_add(per_mass * -TICK, 1.0).max(0.0);
    let pull = [frame.forward[2] * (-GRAVITY * TICK), frame.left[2] * (-GRAVITY * TICK)];
    let push = [force[0] * per_mass, force[1] * per_mass];

    // A slip model only slows a car, so on a hill it would creep for ever. Static friction holds it instead.
    let turning = body.yaw_rate.load(simd) * car.axles[0].position;
    let sliding = [forward + pull[0], left + pull[1], turning];
    let holding = tyres.holding * per_mass * TICK;
    let moving = dot(sliding, sliding).gt(holding * holding.abs());
    let new_forward = moving.then(pull[0].plus(push[0], TICK).plus(forward, kept));
    let new_left = moving.then(pull[1].plus(push[1], TICK).plus(left, kept)).flushed();
    follow(&mut body.felt[0], push[0]);
    follow(&mut body.felt[1], push[1]);

    turn(body, moving.then((yaw_change + body.yaw_rate).within(MOST_YAW_RATE).flushed()));

    body.position[2] = (clearance + ground.height).store();
    travel(body, frame.to_world([new_forward, new_left, new_up]), moving);
}

/// The car's axes on the ground, as unit vectors east, north and up.
struct Frame<S: Simd> {
    forward: [Wide<S>; 3],
    left: [Wide<S>; 3],
    up: [Wide<S>; 3],
}

impl<S: Simd> Frame<S> {
    #[inline(always)]
    fn on(simd: S, ground: &Ground, body: &Body) -> Self {
        let (east, north) = (ground.gradient[0].load(simd), ground.gradient[1].load(simd));
        let rise = dot([east, north], body.facing);
        let level = 1.0 / rise.mul_add(rise, 1.0).sqrt();
        let upright = 1.0 / east.mul_add(east, 1.0).plus(north, north).sqrt();
        let forward = [level * body.facing[0], level * body.facing[1], level * rise];
        let up = [-east * upright, -north * upright, upright];
        let left = [
            (up[1] * forward[2]).minus(up[2], forward[1]),
            (up[2] * forward[0]).minus(up[0], forward[2]),
            (up[0] * forward[1]).minus(up[1], forward[0]),
        ];
        Self { forward, left, up }
    }

    #[inline(always)]
    fn to_local(&self, vector: &[Lanes; 3]) -> [Wide<S>; 3] {
        [dot(self.forward, *vector), dot(self.left, *vector), dot(self.up, *vector)]
    }

    #[inline(always)]
    fn to_world(&self, [forward, left, up]: [Wide<S>; 3]) -> [Wide<S>; 3] {
        let mut world = self.up;
        for (axis, part) in world.iter_mut().enumerate() {
            *part = dot([up, left, forward], [self.up[axis], self.left[axis], self.forward[axis]]);
        }
        world
    }
}

/// Moves a lagging value towards `target`.
#[inline(always)]
fn follow<S: Simd>(lagging: &mut Lanes, target: Wide<S>) {
    *lagging = lagging.load(target.simd()).towards(target, SUSPENSION).flushed().store();
}

#[inline(always)]
fn turn<S: Simd>(body: &mut Body, yaw_rate: Wide<S>) {
    let angle = (yaw_rate + body.yaw_rate) * (0.5 * TICK);
    let step = [angle.squared().mul_add(-0.5, 1.0), angle * angle.squared().mul_add(-1.0 / 6.0, 1.0)];
    let [cos, sin] = rotated(step, body.facing);
    // One step of Newton's method keeps it a unit vector.
    let shrink = dot([cos, sin], [cos, sin]).mul_add(-0.5, 1.5);
    body.facing = [(cos * shrink).store(), (sin * shrink).store()];
    body.yaw_rate = yaw_rate.store();
}

#[inline(always)]
fn travel<S: Simd>(body: &mut Body, velocity: [Wide<S>; 3], moving: Mask<S>) {
    for (axis, velocity) in velocity.into_iter().enumerate() {
        body.velocity[axis] = velocity.store();
        if axis == 2 {
            body.position[axis] = velocity.mul_add(TICK, body.position[axis]).store();
        } else {
            // Kahan's summation.
            let step = moving.then(velocity).mul_add(TICK, body.carry[axis]);
            let position = body.position[axis] + step;
            body.carry[axis] = (step - (position - body.position[axis])).store();
            body.position[axis] = position.store();
        }
    }
}
