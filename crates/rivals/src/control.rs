//! Steering and pedals that hold a car to a plan, up to the limit of its grip.
//!
//! The plan and the car's distance from it give a curvature to drive. A model of the four tyres turns that into the
//! slip that each axle needs. The front wheels are pointed that far from the way that they are really moving, so a
//! slide is caught by the same law, and feedback on the yaw rate keeps the rear at its own slip.
//!
//! Forces are over the car's mass. The model is of the car as its file has it, so a heavier car or a slippery road
//! is a *burden* that multiplies whatever is asked of the model.

use bytemuck::{Pod, Zeroable};
use hairpin_env::driver::{CarView, Command, Condition};
use hairpin_line::parts::{Balance, Demand, Limits, Stance};
use hairpin_vehicle::{Car, GRAVITY};

use crate::plan::Mark;
use crate::tracking::{Tracking, rotated, unit};

/// Seconds in which the course is brought round, and in which that course would meet the plan. Lower them if the car
/// wanders from its line; raise them if it weaves.
const COURSE_TIME: f32 = 0.28;
const CLOSING_TIME: f32 = 0.66;
/// Seconds by which the plan's curvature is read ahead, to make up for the steering's delay.
const PREVIEW: f32 = 0.05;
/// Rad/s² of yaw for each rad/s that it lacks.
const YAW_GAIN: f32 = 6.6;
/// Rad/s of yaw for each radian that the rear's slip is short of its aim, for each that it is beyond, and more for each
/// that it is beyond what opposite lock can catch.
const SLIP_GAINS: [f32; 3] = [6.0, 1.5, 2.0];
/// The front wheels slip by no more than the steering can take off again in this many seconds.
const UNWINDING: f32 = 0.156;
/// The most of each axle's grip that the steering aims to use. The last little takes far more slip.
const MOST_USAGE: [f32; 2] = [0.985, 0.88];
/// How much of each axle's pedal force counts towards the slip that it is aimed at.
const PEDAL_SLIP: [f32; 2] = [0.95, 0.53];
/// The most cornering that is ever asked for, as a multiple of the steady limit.
const MOST_CORNERING: f32 = 1.08;
/// The shares of its turn that the car holds on to when it accelerates, and when it has to brake.
const CLAIMS: [f32; 2] = [0.98, 0.85];
/// How fast drive and braking are given up as the rear slips too far, in shares for each peak's worth of slip.
const SLIDE_RELIEF: [f32; 2] = [0.28, 0.48];

/// Holds one kind of car to any plan.
#[derive(Debug)]
pub struct Controller {
    pub limits: Limits,
    /// Ticks between decisions.
    pub period: u32,
    /// The tangent of the rear tyres' slip angle at their peak.
    pub peak_slip: f32,
    /// A factor on the gains, for a driver who decides more often.
    haste: f32,
    balance: Balance,
    /// Metres from the centre of mass to the rear axle.
    rear: f32,
    wheelbase: f32,
    /// The front axle's force for each rad/s² of yaw.
    yaw_lever: f32,
    steering_lock: f32,
    steering_rate: f32,
    /// At full pedal.
    brakes: f32,
    /// What the tyres can surely take of that, without downforce.
    braking: f32,
    /// How many times its grip the brakes could use.
    brake_reserve: f32,
    /// For each (m/s)².
    drag: f32,
    downforce: f32,
    rolling_resistance: f32,
}

/// What the controller is asked to do.
#[derive(Clone, Copy, Debug)]
pub struct Aim<'a> {
    /// The plan where the car is.
    pub mark: &'a Mark,
    pub tracking: Tracking,
    pub condition: Condition,
    /// The acceleration to aim for, if the tyres can spare it.
    pub acceleration: f32,
    /// From 0 to 1. The car accelerates as it would flat out in a film played at this speed.
    pub tempo: f32,
}

/// What the controller last asked of the tyres.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Effort {
    /// The force along the car that they gave.
    along: f32,
    /// The force that the pedals asked for, and that ABS or traction control held back.
    withheld: f32,
    /// As [`Stance::shift`].
    shift: f32,
    /// The tangent of each axle's slip angle.
    slips: [f32; 2],
}

/// The turn that the tyres are to make.
struct Turn {
    curvature: f32,
    /// The yaw rate that it takes, less the car's.
    lagging: f32,
    /// On the model, as are the rest.
    lateral: f32,
    /// What more it would take to close on the plan.
    overdrawn: f32,
    load: f32,
    downforce: f32,
    burden: f32,
    /// The tangent of the rear axle's real slip angle, positive in a left turn.
    rear_slip: f32,
}

impl Controller {
    pub fn new(car: &Car) -> Self {
        let ([front, rear], limits, balance) = (car.axle_distances(), Limits::of(car), Balance::of(car));
        let (yaw_lever, grip) = (car.yaw_inertia / (car.mass * front), limits.cornering(GRAVITY));
        let brakes = car.brake_torque / (car.wheel_radius * car.mass);
        // A small car yaws sooner, and has to be caught sooner.
        let period = (14.0 * (yaw_lever / grip).sqrt()).round().clamp(1.0, 3.0);
        Self {
            period: period as u32,
            haste: (3.0 / period).sqrt(),
            peak_slip: balance.slip(1, 0.0, 1.0),
            rear,
            wheelbase: car.wheelbase,
            yaw_lever,
            steering_lock: car.steering_lock,
            steering_rate: car.steering_rate,
            brakes,
            braking: -0.9 * limits.reach(GRAVITY, 0.0)[2],
            brake_reserve: (brakes / grip).max(1.0),
            drag: car.drag_factor() / car.mass,
            downforce: car.downforce_factor() / car.mass,
            rolling_resistance: car.rolling_resistance,
            limits,
            balance,
        }
    }

    /// The share of a planned speed that is safe in this condition.
    ///
    /// At the limit, `curvature × v² = friction × (g + downforce × v²)`, so with wings a loss of grip counts twice.
    pub fn allowance(&self, condition: &Condition, speed: f32) -> f32 {
        let per_mass = 1.0 / condition.mass;
        let grip = (condition.grip * (0.85 + 0.15 * per_mass.min(1.0))).min(self.brake_reserve * per_mass);
        let wings_lost = (1.0 - grip.min(1.0) * condition.downforce * per_mass).max(0.0);
        (grip * GRAVITY / (GRAVITY + wings_lost * self.downforce * speed * speed)).sqrt()
    }

    /// The deceleration that the car can give at any speed in this condition.
    pub fn braking(&self, condition: &Condition) -> f32 {
        self.braking * condition.grip.min(self.brake_reserve / condition.mass)
    }

    /// Steers and presses the pedals.
    pub fn command(&self, car: &CarView, aim: &Aim, effort: &mut Effort) -> Command {
        let turn = self.turn(car, aim);
        // Tyres that slip point inside the path, so they see its forces turned. Half of the angle is enough, and more
        // feeds a slide.
        let turned = unit([1.0, -0.25 * (effort.slips[0] + effort.slips[1])]);
        let [along, across] = rotated([self.push(aim, &turn, effort), turn.lateral], turned);

        let (speed, tempo, per_grip) = (aim.tracking.speed, aim.tempo, 1.0 / aim.condition.grip);
        let engine = |speed| self.limits.engine(speed) * aim.condition.power * per_grip;
        let (engine, brakes, in_film) = (engine(speed), self.brakes * per_grip, engine(speed / tempo) * tempo * tempo);
        let withheld = if effort.withheld * along > 0.0 { 0.35 * effort.withheld } else { 0.0 };
        let pedal = (along + withheld).min(engine.min(in_film)).max(-brakes);

        // One round of the model's iteration a decision is enough, as each starts where the last left off.
        let demand = Demand { load: turn.load, downforce: turn.downforce, lateral: across.abs(), pedal };
        let mut stance = self.balance.respond(demand, 0.5 * (effort.along + along.min(in_film)), effort.shift);
        stance.across = stance.across.map(|force| force * across.signum());
        let (given, slips) = (stance.along[0] + stance.along[1], [0, 1].map(|axle| self.slip(&stance, axle, 0.0)));
        *effort = Effort { along: given, withheld: pedal - given, shift: 0.5 * (effort.shift + stance.shift), slips };
        Command {
            steer: (self.steering(car, aim, &turn, &stance) / self.steering_lock).clamp(-1.0, 1.0),
            throttle: (pedal / (engine + 1e-6)).max(0.0),
            brake: (-pedal / brakes).max(0.0),
            reverse: false,
        }
    }

    /// The turn that follows the plan and closes on it, as far as there is grip.
    fn turn(&self, car: &CarView, aim: &Aim) -> Turn {
        let (mark, condition, speed) = (aim.mark, &aim.condition, aim.tracking.speed);
        let ahead = (mark.curvature + mark.twist * speed * PREVIEW) * aim.tracking.course[0].max(0.0);
        let astray = aim.tracking.astray((CLOSING_TIME * speed).max(2.0 * self.wheelbase));
        let wanted = ahead - astray / (COURSE_TIME * speed / self.haste.sqrt()).max(0.7 * self.wheelbase);

        let (squared, burden) = (speed * speed, condition.mass / condition.grip);
        let downforce = self.downforce * condition.downforce * squared;
        let load = (condition.mass * (mark.load[0] + mark.load[1] * squared) + downforce).max(0.1 * GRAVITY);
        let (most, cost) = (self.limits.cornering(load) * MOST_CORNERING, burden * self.limits.steering_cost(wanted));
        let asked = (wanted * squared + mark.camber) * cost;
        let lateral = asked.min(most).max(-most);
        let curvature = wanted + (lateral - asked) / (cost * squared + 1e-6);
        Turn {
            curvature,
            lagging: curvature * speed - car.yaw_rate,
            lateral,
            overdrawn: (asked - lateral).abs(),
            load,
            downforce,
            burden,
            rear_slip: (self.rear * car.yaw_rate - car.velocity[1]) / car.velocity[0].max(self.wheelbase),
        }
    }

    /// The force along the path: what the aim needs, as far as the turn leaves grip for it.
    fn push(&self, aim: &Aim, turn: &Turn, effort: &Effort) -> f32 {
        let (condition, speed, film) = (&aim.condition, aim.tracking.speed, aim.tempo * aim.tempo);
        let resistance = self.drag * condition.drag * speed * speed + self.rolling_resistance * turn.load;
        let wanted = (aim.acceleration + aim.mark.climb) * turn.burden + resistance / condition.grip;
        let claim = if wanted > 0.0 { CLAIMS[0] / film } else { CLAIMS[1] };
        let [most, _, least] = self.limits.reach(turn.load, turn.lateral * claim);
        // A car that is running wide slows down, and one that is late on the brakes may lean on them.
        let push = wanted.min(most.max(0.0) * film - 0.7 * turn.overdrawn).max(1.3 * least);

        // Either pedal takes grip from a rear axle that is sliding, or is about to.
        let soon = turn.rear_slip - 0.085 * turn.lagging;
        let sliding = (soon.abs() - effort.slips[1].abs()).max(0.0) / self.peak_slip;
        let relief = if push < 0.0 { SLIDE_RELIEF[1] * self.haste * self.haste } else { SLIDE_RELIEF[0] };
        push * (1.0 - sliding * relief).max(0.5)
    }

    /// The front wheels' angle.
    fn steering(&self, car: &CarView, aim: &Aim, turn: &Turn, stance: &Stance) -> f32 {
        let speed = aim.tracking.speed;
        let yaw_acceleration = aim.mark.twist * speed * speed;
        let slip_error = self.slip(stance, 1, PREVIEW * yaw_acceleration * speed * turn.burden) - turn.rear_slip;
        let gain = if slip_error * turn.rear_slip < 0.0 { SLIP_GAINS[1] } else { SLIP_GAINS[0] * self.haste };
        let uncatchable = ((turn.rear_slip - 0.11 * turn.lagging).abs() - 0.9 * self.steering_lock).max(0.0);
        let yaw_error = turn.lagging + gain * slip_error - SLIP_GAINS[2] * uncatchable.copysign(turn.rear_slip);
        // The preview already starts most of the yaw that the plan calls for.
        let yawing = self.yaw_lever * (YAW_GAIN * self.haste * yaw_error + 0.37 * yaw_acceleration);
        let most = UNWINDING * self.steering_rate;
        let front_slip = self.slip(stance, 0, yawing * turn.burden).min(most).max(-most);
        // Slip has little say at a walking pace, so the wheels partly lead the way that they are moving.
        let rolling = turn.curvature - 0.36 * turn.lagging / car.velocity[0].max(self.wheelbase);
        arctangent(self.wheelbase * rolling - turn.rear_slip) + arctangent(front_slip)
    }

    /// The tangent of the slip angle at which an axle gives `more` cornering force than in its stance.
    #[inline]
    fn slip(&self, stance: &Stance, axle: usize, more: f32) -> f32 {
        let per_grip = 1.0 / stance.grip[axle];
        let across = ((stance.across[axle] + more) * per_grip).clamp(-MOST_USAGE[axle], MOST_USAGE[axle]);
        self.balance.slip(axle, PEDAL_SLIP[axle] * stance.along[axle] * per_grip, across)
    }
}

/// Within 0.005 rad up to 45°, and beyond any steering lock from there on.
fn arctangent(tangent: f32) -> f32 {
    let tangent = tangent.clamp(-1.8, 1.8);
    tangent / (1.0 + 0.28 * tangent * tangent)
}
