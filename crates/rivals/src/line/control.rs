//! Steering and pedals that hold a car to a plan, up to the limit of its grip.
//!
//! The plan and the car's distance from it give a curvature to drive. A model of the four tyres turns that into the
//! slip that each axle needs. The front wheels are pointed that far from the way that they are really moving, so a
//! slide is caught by the same law, and feedback on the yaw rate keeps the rear at its own slip.
//!
//! Forces are over the car's mass. The model is of the car as its file has it, so a heavier car or a slippery road
//! is a *burden* that multiplies whatever is asked of the model.

use hairpin_base::columns;
use hairpin_base::simd::{Lanes, Simd, Wide, rotated};
use hairpin_env::driver::{Cars, Commands, Condition};
use hairpin_line::parts::{Balance, Demand, Limits, Stance};
use hairpin_vehicle::{Car, GRAVITY};

use super::neighbour::load;
use super::plan::Mark;
use super::tracking::{Tracking, sign, unit};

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

/// What the controller is asked to do with eight cars.
pub struct Aim<'a, S: Simd> {
    /// The plan where each is, and the ground's push there over mass, at rest.
    pub mark: &'a Mark<S>,
    pub support: Wide<S>,
    pub tracking: Tracking<S>,
    pub condition: Condition,
    /// The acceleration to aim for, if the tyres can spare it.
    pub acceleration: Wide<S>,
    /// From 0 to 1. The car accelerates as it would flat out in a film played at this speed.
    pub tempo: Wide<S>,
}

columns! {
    /// What the controller last asked of the tyres.
    pub struct Effort {
        /// The force along the car that they gave.
        along: Lanes,
        /// The force that the pedals asked for, and that ABS or traction control held back.
        withheld: Lanes,
        /// As [`Stance::shift`].
        shift: Lanes,
        /// The tangent of each axle's slip angle.
        slips: [Lanes; 2],
    }
}

/// The turn that the tyres are to make.
struct Turn<S: Simd> {
    curvature: Wide<S>,
    /// The yaw rate that it takes, less the car's.
    lagging: Wide<S>,
    /// On the model, as are the rest.
    lateral: Wide<S>,
    /// What more it would take to close on the plan.
    overdrawn: Wide<S>,
    load: Wide<S>,
    downforce: Wide<S>,
    burden: Wide<S>,
    /// One over the forward speed, with a floor.
    per_forward: Wide<S>,
    /// The tangent of the rear axle's real slip angle, positive in a left turn.
    rear_slip: Wide<S>,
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
    #[inline(always)]
    pub fn allowance<S: Simd>(&self, condition: &Condition, speed: Wide<S>) -> Wide<S> {
        let per_mass = 1.0 / condition.mass.load(speed.simd());
        let grip = (condition.grip * (0.85 + 0.15 * per_mass.min(1.0))).min(self.brake_reserve * per_mass);
        let wings_lost = (1.0 - grip.min(1.0) * condition.downforce * per_mass).max(0.0);
        (grip * GRAVITY / (GRAVITY + wings_lost * self.downforce * speed.squared())).sqrt()
    }

    /// The deceleration that the car can give at any speed in this condition, and what it gains for each (m/s)².
    #[inline(always)]
    pub fn braking<S: Simd>(&self, simd: S, condition: &Condition) -> [Wide<S>; 2] {
        let per_mass = 1.0 / condition.mass.load(simd);
        let slow = self.braking * (self.brake_reserve * per_mass).min(condition.grip);
        let wings = slow * (self.downforce / GRAVITY) * condition.downforce * per_mass;
        // The brakes may run out before the grip does.
        [
            slow,
            wings.min(
                (self.brakes * per_mass - slow).max(0.0) * (1.0 / (self.limits.top_speed() * self.limits.top_speed())),
            ),
        ]
    }

    /// Steers and presses the pedals.
    #[inline(always)]
    pub fn command<S: Simd>(&self, cars: &Cars, aim: &Aim<S>, effort: &mut Effort) -> Commands {
        let (turn, speed, tempo, simd) = (self.turn(cars, aim), aim.tracking.speed, aim.tempo, aim.tempo.simd());
        // Tyres that slip point inside the path, so they see its forces turned. Half of the angle is enough, and more
        // feeds a slide.
        let turned = unit([Wide::new(simd, 1.0), (effort.slips[0].load(simd) + effort.slips[1]) * -0.25]);
        let [along, across] = rotated([self.push(aim, &turn, effort), turn.lateral], turned);

        let per_grip = 1.0 / aim.condition.grip.load(simd);
        let (power, brakes) = (aim.condition.power * per_grip, self.brakes * per_grip);
        let engine = self.limits.engines(speed) * power;
        let in_film = self.limits.engines(speed / tempo) * power * tempo.squared();
        let withheld = (effort.withheld * along).gt(0.0).then(effort.withheld.load(simd) * 0.35);
        let pedal = (along + withheld).min(engine.min(in_film)).max(-brakes);

        // One round of the model's iteration a decision is enough, as each starts where the last left off.
        let demand = Demand { load: turn.load, downforce: turn.downforce, lateral: across.abs(), pedal };
        let mut stance =
            self.balance.respond(demand, 0.5 * (effort.along + along.min(in_film)), effort.shift.load(simd));
        stance.across = [stance.across[0] * sign(across), stance.across[1] * sign(across)];
        let (given, none) = (stance.along[0] + stance.along[1], Wide::new(simd, 0.0));
        *effort = Effort {
            along: given.flushed().store(),
            withheld: (pedal - given).flushed().store(),
            shift: (0.5 * (effort.shift + stance.shift)).flushed().store(),
            slips: [self.slip(&stance, 0, none).flushed().store(), self.slip(&stance, 1, none).flushed().store()],
        };
        Commands {
            steer: (self.steering(aim, &turn, &stance) * (1.0 / self.steering_lock)).within(1.0).store(),
            throttle: (pedal / (engine + 1e-6)).max(0.0).store(),
            brake: (-pedal / brakes).max(0.0).store(),
            ..Commands::default()
        }
    }

    /// The turn that follows the plan and closes on it, as far as there is grip.
    #[inline(always)]
    fn turn<S: Simd>(&self, cars: &Cars, aim: &Aim<S>) -> Turn<S> {
        let (mark, condition, speed, simd) = (aim.mark, &aim.condition, aim.tracking.speed, aim.tempo.simd());
        let ahead = (mark.curvature + mark.twist * speed * PREVIEW) * aim.tracking.course[0].max(0.0);
        let astray = aim.tracking.astray((CLOSING_TIME * speed).max(2.0 * self.wheelbase));
        let wanted = ahead - astray / (speed * (COURSE_TIME / self.haste.sqrt())).max(0.7 * self.wheelbase);

        let (squared, burden) = (speed.squared(), condition.mass.load(simd) / condition.grip);
        let downforce = self.downforce * squared * condition.downforce;
        let load_on = (condition.mass * (aim.support + mark.compression * squared) + downforce).max(0.1 * GRAVITY);
        let cost = burden * self.limits.steering_cost(wanted);
        let asked = (wanted * squared + mark.camber) * cost;
        let lateral = asked.within(self.limits.cornerings(load_on) * MOST_CORNERING);
        let curvature = wanted + (lateral - asked) / (cost * squared + 1e-6);
        let ([forward, left], yaw_rate) = (load(simd, &cars.velocity), cars.yaw_rate.load(simd));
        let per_forward = 1.0 / forward.max(self.wheelbase);
        Turn {
            curvature,
            lagging: curvature * speed - yaw_rate,
            lateral,
            overdrawn: (asked - lateral).abs(),
            load: load_on,
            downforce,
            burden,
            per_forward,
            rear_slip: (self.rear * yaw_rate - left) * per_forward,
        }
    }

    /// The force along the path: what the aim needs, as far as the turn leaves grip for it.
    #[inline(always)]
    fn push<S: Simd>(&self, aim: &Aim<S>, turn: &Turn<S>, effort: &Effort) -> Wide<S> {
        let (condition, film) = (&aim.condition, aim.tempo.squared());
        let resistance =
            self.drag * aim.tracking.speed.squared() * condition.drag + self.rolling_resistance * turn.load;
        let wanted = (aim.acceleration + aim.mark.climb) * turn.burden + resistance / condition.grip;
        let claim = wanted.gt(0.0).select(CLAIMS[0] / film, CLAIMS[1]);
        let [most, least] = self.limits.reaches(turn.load, turn.lateral * claim);
        // A car that is running wide slows down, and one that is late on the brakes may lean on them.
        let push = wanted.min(most.max(0.0) * film - 0.7 * turn.overdrawn).max(1.3 * least);

        // Either pedal takes grip from a rear axle that is sliding, or is about to.
        let soon = turn.rear_slip - 0.085 * turn.lagging;
        let sliding = (soon.abs() - effort.slips[1].load(film.simd()).abs()).max(0.0) * (1.0 / self.peak_slip);
        let relief = push.lt(0.0).select(SLIDE_RELIEF[1] * self.haste * self.haste, SLIDE_RELIEF[0]);
        push * (1.0 - sliding * relief).max(0.5)
    }

    /// The front wheels' angle.
    #[inline(always)]
    fn steering<S: Simd>(&self, aim: &Aim<S>, turn: &Turn<S>, stance: &Stance<Wide<S>>) -> Wide<S> {
        let speed = aim.tracking.speed;
        let yaw_acceleration = aim.mark.twist * speed.squared();
        let slip_error = self.slip(stance, 1, PREVIEW * yaw_acceleration * speed * turn.burden) - turn.rear_slip;
        let gain = (slip_error * turn.rear_slip).lt(0.0).select(SLIP_GAINS[1], SLIP_GAINS[0] * self.haste);
        let uncatchable = ((turn.rear_slip - 0.11 * turn.lagging).abs() - 0.9 * self.steering_lock).max(0.0);
        let yaw_error = turn.lagging + gain * slip_error - SLIP_GAINS[2] * uncatchable.copysign(turn.rear_slip);
        // The preview already starts most of the yaw that the plan calls for.
        let yawing = self.yaw_lever * (YAW_GAIN * self.haste * yaw_error + 0.37 * yaw_acceleration);
        let front_slip = self.slip(stance, 0, yawing * turn.burden).within(UNWINDING * self.steering_rate);
        // Slip has little say at a walking pace, so the wheels partly lead the way that they are moving.
        let rolling = turn.curvature - 0.36 * turn.lagging * turn.per_forward;
        arctangent(self.wheelbase * rolling - turn.rear_slip) + arctangent(front_slip)
    }

    /// The tangent of the slip angle at which an axle gives `more` cornering force than in its stance.
    #[inline(always)]
    fn slip<S: Simd>(&self, stance: &Stance<Wide<S>>, axle: usize, more: Wide<S>) -> Wide<S> {
        let per_grip = 1.0 / stance.grip[axle];
        let across = ((stance.across[axle] + more) * per_grip).within(MOST_USAGE[axle]);
        self.balance.slip(axle, PEDAL_SLIP[axle] * stance.along[axle] * per_grip, across)
    }
}

/// Within 0.005 rad up to 45°, and beyond any steering lock from there on.
#[inline(always)]
fn arctangent<S: Simd>(tangent: Wide<S>) -> Wide<S> {
    let tangent = tangent.within(1.8);
    tangent / (1.0 + 0.28 * tangent.squared())
}
