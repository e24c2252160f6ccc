//! What a car can do, as a point with an envelope of accelerations. All forces are over its mass, in m/s².

mod wide;

use std::array::from_fn;

use hairpin_base::simd::Real;
use hairpin_vehicle::{Car, GRAVITY};

use crate::balance::{Balance, Demand, Stance};
use crate::path::Place;

/// The load between one envelope and the next.
const LOAD_STEP: f32 = 0.5 * GRAVITY;
/// Steps in an envelope, from running straight to the cornering limit.
const TURN_STEPS: usize = 32;
/// Steps in which an envelope's outline is traced.
const TRACE_STEPS: usize = 10;
/// Steps in the engine's table, from rest to the rev limit.
const SPEED_STEPS: usize = 96;
/// Beyond this share of the steering lock, there is too little left for the front tyres to slip by.
const EASY_LOCK: f32 = 0.8;

/// How hard a car can turn, accelerate and brake.
#[derive(Clone, Debug)]
pub struct Limits {
    /// For loads of one, two, three... `LOAD_STEP`s.
    envelopes: Vec<Envelope>,
    /// Full throttle's force at each speed.
    engine: [f32; SPEED_STEPS + 1],
    top_speed: f32,
    /// For each (m/s)².
    drag: f32,
    downforce: f32,
    rolling_resistance: f32,
    /// The mass over the mass that the engine feels, which includes spinning up the wheels.
    response: f32,
    wheelbase: f32,
    /// The curvature at full steering lock.
    tightest: f32,
}

/// The tyres' limits under one load, as shares of that load.
#[derive(Clone, Debug)]
struct Envelope {
    cornering: f32,
    /// At even shares of `cornering`.
    reach: [Reach; TURN_STEPS + 1],
}

/// The tyres' force along the path during a turn: on the most throttle that they can take, coasting, and on the most
/// brake.
type Reach = [f32; 3];

impl Limits {
    /// The limits of this car on tarmac.
    pub fn of(car: &Car) -> Self {
        let (balance, rev_limit) = (Balance::of(car), car.speed_limit());
        let (drag, downforce) = (car.drag_factor() / car.mass, car.downforce_factor() / car.mass);
        // Driven wheels turn faster than the road goes by, so the engine is further up its range than the speed says.
        let spin = |speed: f32, pedal: f32| {
            let downforce = downforce * speed * speed;
            balance.spin(Demand { load: GRAVITY + downforce, downforce, lateral: 0.0, pedal })
        };
        let force = |rim_speed: f32| car.drive_force(rim_speed.min(0.9999 * rev_limit)) / car.mass;
        let cruising = (drag * rev_limit * rev_limit + car.rolling_resistance * GRAVITY).min(force(rev_limit));
        let top_speed = rev_limit / (1.0 + spin(rev_limit, cruising));
        let engine: [f32; SPEED_STEPS + 1] = from_fn(|step| {
            let speed = top_speed * step as f32 / SPEED_STEPS as f32;
            force(speed * (1.0 + spin(speed, force(speed))))
        });

        let most_downforce = (downforce * top_speed * top_speed).min(8.0 * GRAVITY);
        let response = car.mass / (car.mass + 4.0 * car.wheel_inertia / (car.wheel_radius * car.wheel_radius));
        let brakes = response * car.brake_torque / (car.wheel_radius * car.mass);
        let pedals = [engine.into_iter().fold(0.0, f32::max), -brakes];
        let envelopes = (1..=4 + (most_downforce / LOAD_STEP) as usize).map(|step| {
            // Load beyond the car's weight mostly comes from its wings, which have their own balance.
            let load = step as f32 * LOAD_STEP;
            let downforce = (load - GRAVITY).clamp(0.0, most_downforce);
            Envelope::trace(&balance, Demand { load, downforce, lateral: 0.0, pedal: 0.0 }, pedals)
        });
        Self {
            envelopes: envelopes.collect(),
            engine,
            top_speed,
            drag,
            downforce,
            rolling_resistance: car.rolling_resistance,
            response,
            wheelbase: car.wheelbase,
            tightest: libm::sinf(car.steering_lock) / car.wheelbase,
        }
    }

    /// The limits of a driver who keeps some in hand: a share of the `cornering`, and shares of the `braking` in a
    /// straight line and in the hardest turn.
    pub fn less(&self, cornering: f32, [straight, turning]: [f32; 2]) -> Self {
        let mut limits = self.clone();
        for envelope in &mut limits.envelopes {
            envelope.cornering *= 1.0 - cornering;
            for (step, [_, _, braking]) in envelope.reach.iter_mut().enumerate() {
                *braking *= 1.0 - blend(straight, turning, step as f32 / TURN_STEPS as f32);
            }
        }
        limits
    }

    /// The limits of a driver who uses a share of the `engine`, and trusts a share of the `wings`.
    #[must_use]
    pub fn using(mut self, engine: f32, wings: f32) -> Self {
        self.engine.iter_mut().for_each(|force| *force *= engine);
        self.downforce *= wings;
        self
    }

    /// Full throttle's force at a speed.
    #[inline]
    fn engine(&self, speed: f32) -> f32 {
        let (step, share) = locate(speed * (SPEED_STEPS as f32 / self.top_speed), SPEED_STEPS);
        blend(self.engine[step], self.engine[step + 1], share)
    }

    /// The most cornering force under a load.
    #[inline]
    pub fn cornering(&self, load: f32) -> f32 {
        let (lighter, heavier, share) = self.around(load);
        load * blend(lighter.cornering, heavier.cornering, share)
    }

    /// The tyres' force along the path while they give a `lateral` force: on the most throttle that they can take,
    /// coasting, and on the most brake.
    #[inline]
    pub fn reach(&self, load: f32, lateral: f32) -> [f32; 3] {
        let (lighter, heavier, share) = self.around(load);
        let turn = lateral.abs() / (load * blend(lighter.cornering, heavier.cornering, share));
        let (lighter, heavier) = (lighter.at(turn), heavier.at(turn));
        from_fn(|pedal| load * blend(lighter[pedal], heavier[pedal], share))
    }

    /// The factor by which a tight turn asks more of the front tyres, since steering turns their force aside.
    #[inline(always)]
    pub fn steering_cost<T: Real>(&self, curvature: T) -> T {
        let angle = curvature * self.wheelbase;
        (angle * angle).at_most(angle.constant(1.0)) * 0.6 + 1.0
    }

    /// The share of the car's cornering that a place takes, at this speed squared.
    pub fn usage(&self, place: &Place, squared: f32) -> f32 {
        place.lateral(squared).abs() / self.cornering((place.load(squared) + self.downforce * squared).max(0.01))
    }

    /// The share of the steering lock that a curvature takes at a walking pace.
    pub(crate) fn lock_used(&self, curvature: f32) -> f32 {
        curvature.abs() / self.tightest
    }

    /// The fastest that the gearing allows, in m/s.
    pub fn top_speed(&self) -> f32 {
        self.top_speed
    }

    /// The highest and lowest accelerations at a place, at this speed squared.
    #[inline]
    pub fn accelerations(&self, place: &Place, squared: f32) -> [f32; 2] {
        let load = (place.load(squared) + self.downforce * squared).max(0.01);
        let [driving, coasting, braking] =
            self.reach(load, place.lateral(squared) * self.steering_cost(place.curvature));
        let resistance = self.drag * squared + self.rolling_resistance * load + place.climb;
        let powered = (self.engine(squared.sqrt()) + coasting - resistance) * self.response;
        [powered.min(driving - resistance), braking - resistance]
    }

    /// The square of the highest speed at which the car can hold the path at a place.
    pub(crate) fn corner_limit(&self, place: &Place) -> f32 {
        let cost = self.steering_cost(place.curvature);
        let spare = |squared: f32| {
            self.cornering(place.load(squared) + self.downforce * squared) - cost * place.lateral(squared).abs()
        };
        // Spare grip is concave in speed squared, so secants from above close on its last zero from above.
        let top = self.top_speed * self.top_speed;
        let (mut faster, mut slower) = ((1.1 * top, spare(1.1 * top)), (top, spare(top)));
        for _ in 0..8 {
            let slope = (faster.1 - slower.1) / (faster.0 - slower.0);
            if slower.1 > -1e-3 || slope >= 0.0 {
                break;
            }
            let next = (slower.0 - slower.1 / slope).max(0.02 * slower.0);
            (faster, slower) = (slower, (next, spare(next)));
        }
        let cramped = 10.0 * (self.lock_used(place.curvature) - EASY_LOCK).clamp(0.0, 0.3);
        slower.0 / (1.0 + cramped * cramped)
    }

    #[inline]
    fn around(&self, load: f32) -> (&Envelope, &Envelope, f32) {
        let (step, share) = locate(load * (1.0 / LOAD_STEP) - 1.0, self.envelopes.len() - 1);
        (&self.envelopes[step], &self.envelopes[step + 1], share)
    }
}

impl Envelope {
    /// Finds the hardest turn, and then for gentler ones the most of each pedal that the tyres can take.
    fn trace(balance: &Balance, straight: Demand, pedals: [f32; 2]) -> Self {
        let coast = |lateral| balance.respond(Demand { lateral, ..straight }, 0.0, 0.0);
        let hardest = last_holding(5.0 * straight.load, 16, |lateral, _| coast(lateral)).0;
        let laterals: [f32; TRACE_STEPS + 1] = from_fn(|step| {
            let left = 1.0 - step as f32 / TRACE_STEPS as f32;
            hardest * (1.0 - left * left)
        });
        let on_path = |stance: Stance| balance.on_path(&stance).map(|force| force / straight.load);
        let coasting = laterals.map(|lateral| on_path(coast(lateral)));
        let [driving, braking] = pedals.map(|full| {
            laterals.map(|lateral| {
                let press = |pedal, last: &Stance| balance.settle(Demand { lateral, pedal, ..straight }, last);
                on_path(last_holding(full, 7, press).1.unwrap_or(coast(lateral)))
            })
        });

        let outline: Vec<_> = driving.into_iter().chain(braking.into_iter().rev()).collect();
        let cornering = outline.iter().fold(1e-3, |most, force| force[1].max(most));
        let reach = from_fn(|step| {
            let lateral = cornering * (step as f32 / TURN_STEPS as f32).clamp(1e-4, 0.9999);
            let most = crossings(&outline, lateral).reduce(f32::max).unwrap_or(0.0);
            let least = crossings(&outline, lateral).reduce(f32::min).unwrap_or(0.0);
            [most, crossings(&coasting, lateral).next().unwrap_or(coasting[TRACE_STEPS][0]), least]
        });
        Self { cornering, reach }
    }

    /// The reach at a share of the cornering limit.
    #[inline]
    fn at(&self, turn: f32) -> Reach {
        let (step, share) = locate(turn * TURN_STEPS as f32, TURN_STEPS);
        from_fn(|pedal| blend(self.reach[step][pedal], self.reach[step + 1][pedal], share))
    }
}

/// Bisects for the value nearest to `full`, from zero, at which the tyres hold.
fn last_holding(full: f32, halvings: usize, attempt: impl Fn(f32, &Stance) -> Stance) -> (f32, Option<Stance>) {
    let (mut held, mut failed, mut stance) = ((0.0, None), full, Stance::default());
    for halving in 0..=halvings {
        let value = if halving == 0 { full } else { 0.5 * (held.0 + failed) };
        stance = attempt(value, &stance);
        if stance.spare >= 0.0 {
            held = (value, Some(stance));
        } else {
            failed = value;
        }
    }
    held
}

/// The forces along the path at which a chain of forces passes through a `lateral` one.
fn crossings(chain: &[[f32; 2]], lateral: f32) -> impl Iterator<Item = f32> {
    let crossing = chain.windows(2).filter(move |pair| (pair[0][1] < lateral) != (pair[1][1] < lateral));
    crossing.map(move |pair| blend(pair[0][0], pair[1][0], (lateral - pair[0][1]) / (pair[1][1] - pair[0][1])))
}

/// The step of a table that a position falls in, and how far along it. Beyond its ends a table is level.
#[inline]
fn locate(position: f32, steps: usize) -> (usize, f32) {
    let step = (position as u32).min(steps as u32 - 1);
    (step as usize, (position - step as f32).clamp(0.0, 1.0))
}

#[inline]
fn blend(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}
