//! One tick of a car's motion.
//!
//! The car is a rigid body that slides and yaws in the plane of the ground. The ground pushes as hard as it must to
//! keep the car from sinking, and never pulls. Load in dips and on banking, lightness over crests, and flight all
//! follow from that.

use hairpin_base::simd::{Lanes, Mask, Simd, Wide};

use crate::tyre::Wheel;
use crate::{Body, Chassis, Controls, GRAVITY, Ground, TICK, Tuning};

/// Share of a change in force that reaches the tyres' loads each tick: a lag of 50 ms.
const SUSPENSION: f32 = TICK / (0.05 + TICK);
/// In a landing, anything beyond this many m/s² is taken by the floor and not the tyres.
const MOST_SUPPORT: f32 = 10.0 * GRAVITY;
/// The fastest that a car may spin, in rad/s. Only a crash comes near it.
const MOST_YAW_RATE: f32 = 20.0;

/// Moves sixteen cars on by one [`TICK`].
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
    let falling = up - (frame.up[2] * GRAVITY + downforce * per_mass) * TICK;
    let new_up = falling.max(clearance * frame.up[2] * (-1.0 / TICK));
    let support = follow(&mut body.felt[2], ((new_up - falling) * (1.0 / TICK)).min(MOST_SUPPORT));
    body.airborne = new_up.gt(falling).select(0.0, 1.0).store();

    let motion = Motion { velocity: [forward, left], mass, support, downforce };
    let tyres = roll_wheels(car, tuning, controls, ground, &motion, body);

    // Drag and rolling resistance slow the car, and at most stop it.
    let speed = (forward.squared() + left.squared()).sqrt();
    let resistance = speed * car.drag * tuning.drag + tyres.rolling_drag / (speed + 1e-6);
    let kept = (1.0 - resistance * per_mass * TICK).max(0.0);
    let pull = [frame.forward[2] * (-GRAVITY * TICK), frame.left[2] * (-GRAVITY * TICK)];
    let push = [tyres.force[0] * per_mass, tyres.force[1] * per_mass];

    // A slip model only slows a car, so on a hill it would creep for ever. Static friction holds it instead.
    let sliding = ((forward + pull[0]).squared() + (left + pull[1]).squared()).sqrt();
    let turning = body.yaw_rate.load(simd).abs() * car.axles[0].position;
    let moving = (sliding + turning).gt(tyres.holding * per_mass * TICK);
    let new_forward = moving.then(forward * kept + push[0] * TICK + pull[0]);
    let new_left = moving.then(left * kept + push[1] * TICK + pull[1]).flushed();
    follow(&mut body.felt[0], push[0]);
    follow(&mut body.felt[1], push[1]);

    // The tyres damp yaw by `stiffness` each tick. Dividing by this integrates that damping to second order while it
    // is mild, and never overshoots when it is not.
    let per_inertia = per_mass * TICK / car.gyration;
    let stiffness = tyres.yaw_damping * per_inertia;
    let yaw_rate = body.yaw_rate + tyres.moment * per_inertia / (1.0 + 0.5 * stiffness).max(stiffness);
    turn(body, moving.then(yaw_rate.within(MOST_YAW_RATE).flushed()));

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
        let rise = east * body.facing[0] + north * body.facing[1];
        let level = 1.0 / (1.0 + rise.squared()).sqrt();
        let upright = 1.0 / (1.0 + east.squared() + north.squared()).sqrt();
        let forward = [level * body.facing[0], level * body.facing[1], level * rise];
        let up = [-east * upright, -north * upright, upright];
        let left = [
            up[1] * forward[2] - up[2] * forward[1],
            up[2] * forward[0] - up[0] * forward[2],
            up[0] * forward[1] - up[1] * forward[0],
        ];
        Self { forward, left, up }
    }

    #[inline(always)]
    fn to_local(&self, vector: &[Lanes; 3]) -> [Wide<S>; 3] {
        let mut local = self.up;
        for (part, axis) in local.iter_mut().zip([&self.forward, &self.left, &self.up]) {
            *part = axis[0] * vector[0] + axis[1] * vector[1] + axis[2] * vector[2];
        }
        local
    }

    #[inline(always)]
    fn to_world(&self, [forward, left, up]: [Wide<S>; 3]) -> [Wide<S>; 3] {
        let mut world = self.up;
        for (axis, part) in world.iter_mut().enumerate() {
            *part = self.forward[axis] * forward + self.left[axis] * left + self.up[axis] * up;
        }
        world
    }
}

/// What the wheels need to know of the body.
struct Motion<S: Simd> {
    /// Forward and left.
    velocity: [Wide<S>; 2],
    mass: Wide<S>,
    /// The ground's push over mass.
    support: Wide<S>,
    downforce: Wide<S>,
}

/// What the four tyres do to the body.
struct Tyres<S: Simd> {
    /// Forward and left.
    force: [Wide<S>; 2],
    moment: Wide<S>,
    /// N m for each rad/s of yaw rate.
    yaw_damping: Wide<S>,
    rolling_drag: Wide<S>,
    /// The most outside force that they could hold the car still against.
    holding: Wide<S>,
}

#[inline(always)]
fn roll_wheels<S: Simd>(
    car: &Chassis,
    tuning: &Tuning,
    controls: &Controls,
    ground: &Ground,
    motion: &Motion<S>,
    body: &mut Body,
) -> Tyres<S> {
    let simd = motion.mass.simd();
    let zero = Wide::new(simd, 0.0);
    let steered = steer(simd, car, controls, body).sin_cos();
    let engine = engine_force(simd, car, controls, body) * tuning.power;
    let (yaw_rate, half_track) = (body.yaw_rate.load(simd), car.half_track.load(simd));
    let total = motion.mass * motion.support;
    let front = (total - motion.downforce) * car.front_weight + motion.downforce * car.front_downforce;
    let front = (front - motion.mass * body.felt[0] * car.pitch).clamp(0.0, total);

    let mut sum = Tyres { force: [zero; 2], moment: zero, yaw_damping: zero, rolling_drag: zero, holding: zero };
    for (index, axle) in car.axles.iter().enumerate() {
        let (axle_load, (sin, cos)) = if index == 0 { (front, steered) } else { (total - front, (zero, zero + 1.0)) };
        let transfer = (motion.mass * body.felt[1] * axle.roll).within(0.5 * axle_load);
        let drive_transfer = transfer * car.differential_lock / (axle_load + 1e-6);
        let sideways = motion.velocity[1] + yaw_rate * axle.position;
        // Slower than this, the tyres would more than cancel their slip in a tick, and the car would shake.
        let grip_rate = motion.support.max(GRAVITY) * axle.rubber.friction * tuning.grip;
        let crawl = grip_rate * TICK / axle.rubber.compliance;
        let lever_squared = axle.position.load(simd).squared() + half_track.squared();

        for (wheel, side) in [(2 * index, 1.0), (2 * index + 1, -1.0)] {
            let load = 0.5 * axle_load - side * transfer;
            let ahead = motion.velocity[0] - side * half_track * yaw_rate;
            let velocity = [ahead * cos + sideways * sin, sideways * cos - ahead * sin];
            let acting = Wheel {
                velocity,
                rim_speed: body.rim_speed[wheel].load(simd),
                rolling_speed: velocity[0].abs().max(crawl),
                grip: axle.rubber.grip(load) * tuning.grip * ground.grip[wheel],
                drive: engine * axle.drive * (0.5 - side * drive_transfer),
                brake: axle.brake.load(simd) * controls.brake,
                inertia: car.wheel_inertia.load(simd),
                rev_limits: [car.engine.reverse_limit.load(simd), car.engine.forward_limit.load(simd)],
                spin_allowance: car.spin_allowance.load(simd),
                lock_allowance: car.lock_allowance.load(simd),
            };
            let rolled = acting.roll(&axle.rubber);
            let [along, across] = rolled.force;
            let force = [along * cos - across * sin, along * sin + across * cos];
            let rolling_drag = load * (car.rolling_resistance.load(simd) + ground.drag[wheel]);
            sum.force = [sum.force[0] + force[0], sum.force[1] + force[1]];
            sum.moment += force[1] * axle.position - side * half_track * force[0];
            sum.yaw_damping += rolled.damping * lever_squared;
            sum.rolling_drag += rolling_drag;
            sum.holding += (acting.brake + rolling_drag - acting.drive.abs()).min(acting.grip);

            let per_speed = 1.0 / acting.rolling_speed;
            body.rim_speed[wheel] = rolled.rim_speed.flushed().store();
            body.load[wheel] = load.store();
            body.slip_ratio[wheel] = ((rolled.rim_speed - velocity[0]) * per_speed).store();
            body.side_slip[wheel] = (velocity[1] * per_speed).store();
        }
    }
    sum
}

/// Turns the front wheels towards the angle asked for, and returns their mean angle over the tick.
#[inline(always)]
fn steer<S: Simd>(simd: S, car: &Chassis, controls: &Controls, body: &mut Body) -> Wide<S> {
    let change = (controls.steer.load(simd) * car.steering_lock - body.steering).within(car.steering_per_tick);
    body.steering += change;
    body.steering - 0.5 * change
}

#[inline(always)]
fn engine_force<S: Simd>(simd: S, car: &Chassis, controls: &Controls, body: &Body) -> Wide<S> {
    let [front, rear] = &car.axles;
    let rims = &body.rim_speed;
    let driven = (rims[0].load(simd) + rims[1]) * front.drive + (rims[2].load(simd) + rims[3]) * rear.drive;
    car.engine.force(0.5 * driven) * controls.throttle * (1.0 - controls.reverse.load(simd) * 2.0)
}

/// Moves a lagging value towards `target`, and returns it.
#[inline(always)]
fn follow<S: Simd>(lagging: &mut Lanes, target: Wide<S>) -> Wide<S> {
    let value = (*lagging + (target - *lagging) * SUSPENSION).flushed();
    *lagging = value.store();
    value
}

#[inline(always)]
fn turn<S: Simd>(body: &mut Body, yaw_rate: Wide<S>) {
    let angle = (yaw_rate + body.yaw_rate) * (0.5 * TICK);
    let tangent = angle * (1.0 + angle.squared() * (1.0 / 3.0));
    let [cos, sin] = body.facing;
    let (cos, sin) = (cos - tangent * sin, sin + tangent * cos);
    let shrink = 1.0 / (cos.squared() + sin.squared()).sqrt();
    body.facing = [(cos * shrink).store(), (sin * shrink).store()];
    body.yaw_rate = yaw_rate.store();
}

#[inline(always)]
fn travel<S: Simd>(body: &mut Body, velocity: [Wide<S>; 3], moving: Mask<S>) {
    for (axis, velocity) in velocity.into_iter().enumerate() {
        body.velocity[axis] = velocity.store();
        if axis == 2 {
            body.position[axis] += velocity * TICK;
        } else {
            // Kahan's summation.
            let step = moving.then(velocity * TICK) + body.carry[axis];
            let position = body.position[axis] + step;
            body.carry[axis] = (step - (position - body.position[axis])).store();
            body.position[axis] = position.store();
        }
    }
}
