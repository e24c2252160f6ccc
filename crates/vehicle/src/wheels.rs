//! The four wheels: their loads, their spin under the engine and the brakes, and their tyres' forces.
//!
//! Integrated explicitly, a wheel's spin is unstable below about 50 m/s, so it is solved together with its tyre's
//! force. That is a long chain of divisions and roots. Each stage is done for all four wheels before the next, which
//! lets the processor overlap the four chains.

use hairpin_base::simd::{Simd, Wide, against, dot};

use crate::{Body, Chassis, Controls, GRAVITY, Ground, Tuning};

/// An array with an expression's value for each wheel. Unlike `array::from_fn`, it is sure to be inlined.
macro_rules! each {
    ($wheel:ident => $value:expr) => {
        each!($wheel => $value; 0 1 2 3)
    };
    ($wheel:ident => $value:expr; $($index:literal)*) => {
        [$({
            let $wheel: usize = $index;
            $value
        }),*]
    };
}

/// What the wheels need to know of the body.
pub struct Motion<S: Simd> {
    /// Forward and left.
    pub velocity: [Wide<S>; 2],
    pub mass: Wide<S>,
    /// The ground's push over mass.
    pub support: Wide<S>,
    pub downforce: Wide<S>,
}

/// What the four tyres do to the body.
pub struct Tyres<S: Simd> {
    /// Forward and left.
    pub force: [Wide<S>; 2],
    pub moment: Wide<S>,
    /// What the moment and the force would lose for each further rad/s of yaw rate.
    pub yaw_damping: Wide<S>,
    pub yaw_coupling: [Wide<S>; 2],
    pub rolling_drag: Wide<S>,
    /// The most outside force that they could hold the car still against.
    pub holding: Wide<S>,
}

/// What the engine and the brake may do to one wheel. Forces are as felt at the rim.
struct Effort<S: Simd> {
    drive: Wide<S>,
    brake: Wide<S>,
    /// The engine takes the rim no lower and no higher than these speeds.
    driven: [Wide<S>; 2],
    /// The brake slows it no further than this, so never through zero.
    braked: Wide<S>,
}

/// Spins the wheels for a tick, and sums their tyres' forces.
#[inline(always)]
pub fn roll<S: Simd>(
    car: &Chassis,
    tuning: &Tuning,
    controls: &Controls,
    ground: &Ground,
    motion: &Motion<S>,
    body: &mut Body,
) -> Tyres<S> {
    let simd = motion.mass.simd();
    let steered = steer(simd, car, controls, body).sin_cos();
    let (load, drive) = share_out(car, engine_force(simd, car, controls, body) * tuning.power, motion, body);
    let hub = hub_velocities(car, motion, body, steered);
    let rubber = each!(wheel => &car.axles[wheel / 2].rubber);
    let grip = each!(wheel => rubber[wheel].grip(load[wheel]) * tuning.grip * ground.grip[wheel]);

    // Slip is measured against the hub's speed, with a floor. Below it the tyres would more than cancel their slip in
    // a tick, and the car would shake.
    let floor = motion.support.max(GRAVITY) * tuning.grip;
    let rolling = each!(wheel => hub[wheel][0].abs().max(floor * rubber[wheel].crawl));
    let unit = each!(wheel => rolling[wheel] * rubber[wheel].compliance);
    let damping = each!(wheel => {
        let slip = body.rim_speed[wheel] - hub[wheel][0];
        rubber[wheel].damping(grip[wheel], unit[wheel], hub[wheel][1].squared().plus(slip, slip))
    });
    let effort = each!(wheel => {
        Effort::new(car, drive[wheel], car.axles[wheel / 2].brake.load(simd) * controls.brake, hub[wheel], unit[wheel])
    });

    let inertia = car.wheel_inertia.load(simd);
    let momentum = each!(wheel => inertia * body.rim_speed[wheel]);
    let slip = each!(wheel => {
        let along = hub[wheel][0];
        effort[wheel].spin(inertia + damping[wheel], momentum[wheel].plus(damping[wheel], along)) - along
    });
    // The damping is that of the old slip. Where the slip has grown, the force must still stay within the grip.
    let damping = each!(wheel => {
        damping[wheel].min(grip[wheel] / (hub[wheel][1].squared().plus(slip[wheel], slip[wheel]).sqrt() + 1e-9))
    });
    let force = each!(wheel => [damping[wheel] * slip[wheel], -damping[wheel] * hub[wheel][1]]);
    let rim_speed = each!(wheel => effort[wheel].spin(inertia, momentum[wheel] - force[wheel][0]).flushed());

    let per_speed = each!(wheel => 1.0 / rolling[wheel]);
    body.rim_speed = each!(wheel => rim_speed[wheel].store());
    body.load = each!(wheel => load[wheel].store());
    body.slip_ratio = each!(wheel => ((rim_speed[wheel] - hub[wheel][0]) * per_speed[wheel]).store());
    body.side_slip = each!(wheel => (hub[wheel][1] * per_speed[wheel]).store());

    let drag = each!(wheel => load[wheel] * (car.rolling_resistance.load(simd) + ground.drag[wheel]));
    let holding = each!(wheel => (effort[wheel].brake + drag[wheel] - drive[wheel].abs()).min(grip[wheel]));
    let (force, moment) = resultant(car, force, steered);
    let (yaw_damping, yaw_coupling) = yaw_response(car, damping, steered);
    Tyres { force, moment, yaw_damping, yaw_coupling, rolling_drag: sum(drag), holding: sum(holding) }
}

impl<S: Simd> Effort<S> {
    /// `unit` is the slip speed at which the tyre's `x` is 1.
    #[inline(always)]
    fn new(car: &Chassis, drive: Wide<S>, brake: Wide<S>, [along, across]: [Wide<S>; 2], unit: Wide<S>) -> Self {
        // The aids hold the total slip just short of the peak, but always leave some to drive and brake with.
        let allowed = (unit * 2.6).minus(across.abs(), 0.6).max(unit * 0.8);
        let spin = allowed + car.spin_allowance;
        let driven = [(along - spin).max(car.engine.reverse_limit), (along + spin).min(car.engine.forward_limit)];
        Self { drive, brake, driven, braked: (along.abs() - allowed - car.lock_allowance).max(0.0) }
    }

    /// The rim speed that solves `resistance × speed = push + drive − brake`.
    #[inline(always)]
    fn spin(&self, resistance: Wide<S>, push: Wide<S>) -> Wide<S> {
        let (least, most) = ((resistance * self.driven[0]).min(push), (resistance * self.driven[1]).max(push));
        let push = (push + self.drive).clamp(least, most);
        let size = push.abs();
        (size - self.brake).max(resistance * self.braked).min(size).copysign(push) / resistance
    }
}

/// Turns the front wheels towards the angle asked for, and returns their mean angle over the tick.
#[inline(always)]
fn steer<S: Simd>(simd: S, car: &Chassis, controls: &Controls, body: &mut Body) -> Wide<S> {
    let change = (controls.steer.load(simd) * car.steering_lock - body.steering).within(car.steering_per_tick);
    body.steering += change;
    change.mul_add(-0.5, body.steering)
}

#[inline(always)]
fn engine_force<S: Simd>(simd: S, car: &Chassis, controls: &Controls, body: &Body) -> Wide<S> {
    let ([front, rear], rims) = (&car.axles, &body.rim_speed);
    let driven = dot([rims[0].load(simd) + rims[1], rims[2].load(simd) + rims[3]], [front.drive, rear.drive]);
    car.engine.force(0.5 * driven) * controls.throttle * controls.reverse.load(simd).mul_add(-2.0, 1.0)
}

/// Each wheel's load, and its share of the engine's force.
#[inline(always)]
fn share_out<S: Simd>(car: &Chassis, engine: Wide<S>, motion: &Motion<S>, body: &Body) -> ([Wide<S>; 4], [Wide<S>; 4]) {
    let total = motion.mass * motion.support;
    let front = dot([total - motion.downforce, motion.downforce], [car.front_weight, car.front_downforce]);
    let front = front.minus(motion.mass * body.felt[0], car.pitch).clamp(0.0, total);
    let (mut load, mut drive) = ([total; 4], [engine; 4]);
    for (left, axle, half) in [(0, &car.axles[0], 0.5 * front), (2, &car.axles[1], 0.5 * (total - front))] {
        let transfer = (motion.mass * body.felt[1] * axle.roll).within(half);
        let even = 0.5 * engine * axle.drive;
        let bias = even * transfer * car.differential_lock / (half + 1e-6);
        (load[left], load[left + 1]) = (half - transfer, half + transfer);
        (drive[left], drive[left + 1]) = (even - bias, even + bias);
    }
    (load, drive)
}

/// Each hub's velocity along its wheel, and to its left.
#[inline(always)]
fn hub_velocities<S: Simd>(
    car: &Chassis,
    motion: &Motion<S>,
    body: &Body,
    (sin, cos): (Wide<S>, Wide<S>),
) -> [[Wide<S>; 2]; 4] {
    let ([forward, sideways], yaw_rate) = (motion.velocity, body.yaw_rate.load(sin.simd()));
    let (left, right) = (forward.minus(yaw_rate, car.half_track), forward.plus(yaw_rate, car.half_track));
    let (front, rear) =
        (sideways.plus(yaw_rate, car.axles[0].position), sideways.plus(yaw_rate, car.axles[1].position));
    [against([left, front], [cos, sin]), against([right, front], [cos, sin]), [left, rear], [right, rear]]
}

/// The force forward and to the left, and the moment, of forces along and across each wheel.
#[inline(always)]
fn resultant<S: Simd>(
    car: &Chassis,
    force: [[Wide<S>; 2]; 4],
    (sin, cos): (Wide<S>, Wide<S>),
) -> ([Wide<S>; 2], Wide<S>) {
    let [front_left, front_right, rear_left, rear_right] = force;
    let left = rear_left[0].plus(front_left[0], cos).minus(front_left[1], sin);
    let right = rear_right[0].plus(front_right[0], cos).minus(front_right[1], sin);
    let front = dot([front_left[0] + front_right[0], front_left[1] + front_right[1]], [sin, cos]);
    let rear = rear_left[1] + rear_right[1];
    let moment = dot([rear, front, right - left], [car.axles[1].position, car.axles[0].position, car.half_track]);
    ([left + right, front + rear], moment)
}

/// A rolling wheel resists yaw only through its side force.
#[inline(always)]
fn yaw_response<S: Simd>(
    car: &Chassis,
    damping: [Wide<S>; 4],
    (sin, cos): (Wide<S>, Wide<S>),
) -> (Wide<S>, [Wide<S>; 2]) {
    let levers = [cos * car.axles[0].position, car.axles[1].position.load(cos.simd())];
    let (front, rear) = ((damping[0] + damping[1]) * levers[0], (damping[2] + damping[3]) * levers[1]);
    (dot([front, rear], levers), [-front * sin, rear.plus(front, cos)])
}

#[inline(always)]
fn sum<S: Simd>([a, b, c, d]: [Wide<S>; 4]) -> Wide<S> {
    (a + b) + (c + d)
}
