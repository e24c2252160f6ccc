//! The `line` driver.

use std::sync::Arc;

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_env::driver::{CarView, Command, Condition, MEMORY, Pilot, View};
use hairpin_line::parts::{Corridor, Effort, Path};
use hairpin_line::{RacingLine, reference_margin};
use hairpin_track::Track;
use hairpin_vehicle::{Car, TICK};

use crate::control::{Aim, Controller};
use crate::lane::Lane;
use crate::memory::Memory;
use crate::neighbour::Outlook;
use crate::plan::Mark;
use crate::recovery::turning_speed;
use crate::routes::Routes;
use crate::tracking::{Pace, Tracking};

/// The share of a lap's time that going from skill 1 to skill 0 adds.
const SKILL_COST: f32 = 0.15;
/// The shares of the cornering, and of the braking in a straight line, that the best driver keeps in hand.
const CORNERING_RESERVE: f32 = 0.01;
const BRAKING_RESERVE: f32 = 0.022;
/// A driver that keeps more than this share of its braking in hand in a turn is better off on a line of its own.
const OWN_LINE_RESERVE: f32 = 0.2;
/// The share of the tarmac's grip that a driver counts on beyond the kerbs.
const RUN_OFF_GRIP: f32 = 0.55;

/// Follows the racing line, keeps clear of other cars, and passes slower ones.
///
/// Clones, and drivers from [`with_skill`](Self::with_skill), share their plans.
#[derive(Clone, Debug)]
pub struct LineDriver {
    craft: Arc<(Controller, Routes)>,
    skill: f32,
}

impl LineDriver {
    /// A driver of this car on this track. `reference` is their racing line, and `skill` is from 0 to 1.
    pub fn new(track: &Track, car: &Car, reference: &RacingLine, skill: f32) -> Result<Self> {
        let end = reference.s().last().copied().unwrap_or_default();
        ensure!((track.length() - end).abs() < 1.01 * track.step(), "the racing line is not for {}", track.name());
        let controller = Controller::new(car);
        // The further tyres slip before they grip, the sooner braking into a turn swings the rear out of reach.
        let turning_reserve = (0.095 + 0.9 * controller.peak_slip * controller.peak_slip).min(0.8);
        // The longer the steering takes to reach its lock, the later the car is into each turn.
        let to_lock = car.steering_lock / car.steering_rate;
        let cornering_reserve = (CORNERING_RESERVE + 0.2 * to_lock * to_lock * to_lock).min(0.3);
        let limits = controller.limits.less(cornering_reserve, [BRAKING_RESERVE, turning_reserve]);
        let path = if turning_reserve > OWN_LINE_RESERVE {
            Corridor::inside(track, reference_margin(car))?.line(&limits, Effort::Full)
        } else {
            Path::new(track, reference.offset().to_vec())
        };
        Self { craft: Arc::new((controller, Routes::new(track, car, &path, &limits))), skill }.with_skill(skill)
    }

    /// The same driver with another skill.
    pub fn with_skill(&self, skill: f32) -> Result<Self> {
        check_range("skill", skill, 0.0..=1.0)?;
        Ok(Self { skill, ..self.clone() })
    }

    fn decide(&self, view: &View, memory: &mut Memory) -> Command {
        let ((controller, routes), me) = (&*self.craft, &view.cars[view.me]);
        if memory.started == 0.0 {
            (memory.started, memory.lane) = (1.0, Lane::under(me, routes));
        }
        let (lane, seconds) = (memory.lane, controller.period as f32 * TICK);
        let mark = &routes.at(me.s, lane.weights);
        let tracking = Tracking::new(me, routes.origin, mark);
        let condition = Condition { grip: view.condition.grip * surface(me, mark), ..view.condition };
        // A lesser driver drives the best one's lap in slow motion, which costs the same share on any track.
        let tempo = 1.0 / (1.0 + SKILL_COST * (1.0 - (self.skill + view.skill_shift).clamp(0.0, 1.0)));
        let pace = tempo * controller.allowance(&condition, mark.ceiling);

        let outlook = Outlook { me, routes, lane, mark, tracking, pace, braking: controller.braking(&condition) };
        let advice = outlook.advice(view);
        memory.lane = lane.moved(&outlook, &advice, seconds);
        // Following only part of a nudge's motion keeps a sudden one from unsettling the car.
        let tracking = tracking.beside(lane.nudge, 0.6 * (memory.lane.nudge - lane.nudge) / seconds);
        if let Some(command) = memory.trouble.command(me, &tracking, advice.hemmed_in, seconds) {
            return command;
        }

        let pace = pace * confidence(me, &lane, &tracking);
        let cornering = Pace { speed: mark.ceiling * pace, rate: mark.ceiling_rate * pace * pace };
        let top_speed = turning_speed(me, &tracking).unwrap_or(1.002 * controller.limits.top_speed() * tempo);
        let paces = [cornering, Pace::steady(top_speed)].map(|pace| pace.chase(tracking.speed));
        let acceleration = paces[0].min(paces[1]).min(advice.acceleration);
        controller.command(me, &Aim { mark, tracking, condition, acceleration, tempo }, &mut memory.effort)
    }
}

impl Pilot for LineDriver {
    fn period(&self) -> u32 {
        self.craft.0.period
    }

    fn drive(&self, view: &View, memory: &mut [f32; MEMORY]) -> Command {
        Memory::lend(memory, |memory| self.decide(view, memory))
    }
}

/// The share of the tarmac's grip that a car has where it is.
fn surface(car: &CarView, mark: &Mark) -> f32 {
    let beyond = (car.offset - mark.edges[0]).max(mark.edges[1] - car.offset) / car.size[1];
    1.0 - (1.0 - RUN_OFF_GRIP) * (beyond - 0.1).clamp(0.0, 1.0)
}

/// The share of a route's speed to trust. Speeds were worked out for the plans, not for mixtures or beside them.
fn confidence(car: &CarView, lane: &Lane, tracking: &Tracking) -> f32 {
    let widths_off = (tracking.error.abs() + lane.nudge.abs()) / car.size[1];
    1.0 - 0.05 * (lane.weights[0] + lane.weights[1]).min(0.25) - 0.1 * (widths_off - 0.6).clamp(0.0, 2.0)
}
