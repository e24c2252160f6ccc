//! The `line` driver.
//!
//! `routes` say where to be and how fast: a driver's own line, mixed with two passing lanes. Its `mood` makes that
//! wander. `traffic` says how hard it is safe to go and which lane keeps clear, `duel` and `errands` add what it wants,
//! and `lane` moves it over. `control` steers and presses the pedals, and `recovery` takes over when the car is stuck.
//!
//! Each step works on eight drivers of one race at once, so a choice is a mask and not a branch.

mod control;
mod duel;
mod errands;
mod lane;
mod memory;
mod mood;
mod neighbour;
mod plan;
pub mod recovery;
pub mod routes;
pub mod tracking;
mod traffic;

use std::sync::Arc;

use arrayvec::ArrayVec;
use control::{Aim, Controller};
use hairpin_base::simd::{Columns, LANES, Lanes, Simd, Wide, dispatch};
use hairpin_base::{Result, ensure};
use hairpin_env::driver::{Briefs, Crew, Pilot, Presence, SKILL_COST, View};
use hairpin_line::parts::{Corridor, Effort, Path};
use hairpin_line::{RacingLine, reference_margin};
use hairpin_race::{MAX_CARS, MAX_TRAFFIC};
use hairpin_track::Track;
use hairpin_vehicle::{Car, TICK};
use lane::Lane;
use memory::Memory;
use neighbour::{Outlook, Sightings, load};
use plan::Mark;
use recovery::{MANOEUVRE, Plight, WAYWARD};
use routes::{Routes, Site};
use tracking::Tracking;
use traffic::Advice;

/// The share of a lap's time that going from 1 to 0 in pace alone adds. Braking and consistency add the rest of a
/// skill's cost.
const PACE_COST: f32 = 0.117;
/// The shares of the cornering, and of the braking in a straight line, that the best driver keeps in hand.
const CORNERING_RESERVE: f32 = 0.01;
const BRAKING_RESERVE: f32 = 0.022;
/// A driver that keeps more than this share of its braking in hand in a turn is better off on a line of its own.
const OWN_LINE_RESERVE: f32 = 0.2;
/// The share of the tarmac's grip that a driver counts on beyond the kerbs.
const RUN_OFF_GRIP: f32 = 0.55;
/// The share of its speed that a driver gives up between routes, where nobody has worked the speeds out.
const MIXTURE_RESERVE: f32 = 0.014;
/// And for each width that it is well off its route.
const OFF_ROUTE_RESERVE: f32 = 0.13;
/// M/s² a second by which it comes off the brakes once the road ahead is clear.
const RELEASE: f32 = 124.0;
/// A driver that has misjudged a corner takes it at this multiple of the limit.
const RECKLESSNESS: f32 = 1.06;
/// A civilian's share of a racer's speed in corners, and its speed limit in car lengths a second.
const TOURING_TEMPO: f32 = 0.55;
const TOURING_SPEED: f32 = 5.0;
const MAX_SEATS: usize = MAX_CARS + MAX_TRAFFIC;
const BLOCKS: usize = MAX_SEATS.div_ceil(LANES);

/// Races on the racing line, with the skills that its seat has. Clones share their plans.
#[derive(Clone, Debug)]
pub struct LineDriver {
    craft: Arc<(Controller, Routes)>,
    size: [f32; 2],
    is_civilian: bool,
}

impl LineDriver {
    /// A driver of this car on this track, where `reference` is their racing line.
    pub fn new(track: &Track, car: &Car, reference: &RacingLine) -> Result<Self> {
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
        let craft = Arc::new((controller, Routes::new(track, car, path, &limits)));
        Ok(Self { craft, size: [car.length, car.width], is_civilian: false })
    }

    /// The same driver as traffic: it keeps to the right, and to a speed limit.
    pub fn civilian(&self) -> Self {
        Self { is_civilian: true, ..self.clone() }
    }

    pub(crate) fn routes(&self) -> &Routes {
        &self.craft.1
    }

    #[inline(always)]
    fn drive_with<S: Simd>(&self, simd: S, view: &View, crews: &mut [Crew]) {
        let routes = self.routes();
        let shift = [0, 1].map(|axis| (view.origin[axis] - routes.origin[axis]) as f32);
        let (mut sites, mut field) = (ArrayVec::<_, BLOCKS>::new(), ArrayVec::<_, BLOCKS>::new());
        for (block, cars) in view.cars.iter().enumerate() {
            sites.push(routes.at(cars.s.load(simd)));
            field.push(Sightings::new(cars, shift, &sites[block]));
        }
        for crew in crews {
            self.decide(view, &field, &sites[crew.block], crew);
        }
    }

    #[inline(always)]
    fn decide<S: Simd>(&self, view: &View, field: &[Sightings], site: &Site<S>, crew: &mut Crew) {
        let Crew { block, seated, briefs, memory, commands } = crew;
        let (controller, simd, me) = (&self.craft.0, site.road.speed.simd(), &view.cars[*block]);
        let (memory, seconds) = (Memory::named(memory), controller.period as f32 * TICK);
        let seats = Lanes::each(|lane| if seated[lane] { (*block * LANES + lane) as f32 } else { -1.0 }).load(simd);
        let position = load(simd, &field[*block].position);
        for lane in memory.started.load(simd).is(0.0).lanes() {
            memory.lane.copy_lane(&Lane::under(me, position, site), lane);
            memory.started[lane] = 1.0;
        }
        memory.mood.pass(seconds, seats, briefs, &view.random);

        let (weights, nudge) = (memory.lane.weights(memory.mood.drift.load(simd)), memory.lane.nudge.load(simd));
        let (mark, mut condition) = (Mark::mixture(&site.marks, weights), briefs.condition);
        condition.grip = (self.surface(me.offset.load(simd), site) * condition.grip).store();
        let (tempo, allowance) = (self.tempo(simd, briefs, memory), controller.allowance(&condition, mark.ceiling));
        let (tracking, [braking, wings]) = (Tracking::new(me, position, &mark), controller.braking(simd, &condition));
        let ([length, width], routes, pace) = (self.size, self.routes(), tempo * allowance);
        let is_racer = Wide::new(simd, f32::from(self.is_civilian)).is(0.0);
        let outlook = Outlook {
            me,
            position,
            is_racer,
            length,
            width,
            routes,
            site,
            weights,
            nudge,
            mark,
            tracking,
            pace,
            braking,
            wings,
        };

        let (advice, uses_item) = self.consider(&outlook, (view, field), seats, briefs, memory);
        memory.lane.shift(&outlook, &advice, seconds);
        // Following only part of a nudge's motion keeps a sudden one from unsettling the car.
        let tracking = tracking.beside(nudge, (memory.lane.nudge - nudge) * (0.6 / seconds));

        let is_wayward = tracking.course[0].lt(WAYWARD);
        let top_speed = is_wayward.select(MANOEUVRE * length, self.top_speed(tempo));
        let cornering = self.cornering(&outlook, &tracking, allowance, briefs, memory, &advice);
        // A car ahead that is in the way at one moment and not the next would otherwise have the pedals chatter.
        let restraint = (braking - advice.acceleration)
            .max(memory.restraint.load(simd) - RELEASE * seconds)
            .clamp(0.0, 4.0 * braking);
        memory.restraint = restraint.store();
        let acceleration =
            cornering.min(tracking.reach(top_speed)).min(restraint.gt(0.0).select(braking - restraint, f32::MAX));
        let aim = Aim { mark: &mark, support: site.road.support, tracking, condition, acceleration, tempo };
        *commands = controller.command(me, &aim, &mut memory.effort);

        // A wheel that is turned in the air would throw the car on landing.
        let is_flying = me.airborne.load(simd).gt(0.0);
        commands.steer = (!is_flying).then(commands.steer).store();
        commands.throttle = (!memory.mood.is_fumbling(simd)).then(commands.throttle).store();
        (commands.item, commands.trick) = (uses_item, me.airborne);
        let is_eager = seats.gt(-0.5) & !advice.is_waiting & !me.presence.load(simd).is(Presence::Absent);
        let plight = Plight { astray: tracking.astray(Wide::new(simd, length)), is_wayward, is_eager };
        memory.trouble.recover(view, *block, &plight, seconds, commands);
        memory.keep_finite(simd);
    }

    /// What to do about everything on the road, and who uses an item now.
    #[inline(always)]
    fn consider<S: Simd>(
        &self,
        outlook: &Outlook<S>,
        (view, field): (&View, &[Sightings]),
        seats: Wide<S>,
        briefs: &Briefs,
        Memory { mood, duel, errands, .. }: &mut Memory,
    ) -> (Advice<S>, Lanes) {
        let (is_racing, seconds) =
            (outlook.me.presence.load(seats.simd()).is(Presence::Racing), self.period() as f32 * TICK);
        let (mut advice, scan) = outlook.scan(view, field, seats, &duel.intent(briefs, mood, is_racing, seats));
        duel.fight(outlook, (field, &scan), (briefs, mood), seconds, &mut advice);
        if self.is_civilian {
            advice.lanes[1] = advice.lanes[1] | !advice.lanes[0];
        }
        mood.has_company = (advice.is_crowded | scan.chaser.is_found()).then(1.0).store();
        let uses_item = match view.branches {
            [] => Lanes::default(),
            _ => errands.run(outlook, (view, &scan), (briefs, mood), seconds, &mut advice),
        };
        (advice, uses_item)
    }

    /// A lesser driver drives the best one's lap in slow motion, which costs the same share on any track.
    #[inline(always)]
    fn tempo<S: Simd>(&self, simd: S, briefs: &Briefs, memory: &Memory) -> Wide<S> {
        if self.is_civilian {
            return Wide::new(simd, TOURING_TEMPO);
        }
        let lack = (1.0 - memory.duel.spurred(briefs.pace.load(simd) + memory.mood.wobble)).max(0.0);
        // Below 0 only pace is left to fall, so it carries a skill's whole cost.
        1.0 / (1.0 + PACE_COST * lack + (SKILL_COST - PACE_COST) * (lack - 1.0).max(0.0))
    }

    #[inline(always)]
    fn top_speed<S: Simd>(&self, tempo: Wide<S>) -> Wide<S> {
        (tempo * (1.002 * self.craft.0.limits.top_speed())).min(if self.is_civilian {
            TOURING_SPEED * self.size[0]
        } else {
            f32::MAX
        })
    }

    /// The acceleration that keeps to the speed at which each driver means to take the corners ahead.
    #[inline(always)]
    fn cornering<S: Simd>(
        &self,
        outlook: &Outlook<S>,
        tracking: &Tracking<S>,
        allowance: Wide<S>,
        briefs: &Briefs,
        memory: &Memory,
        advice: &Advice<S>,
    ) -> Wide<S> {
        let (mark, simd, [timid, timid_rate]) = (&outlook.mark, allowance.simd(), outlook.road().timid);
        let widths_off = (tracking.error.abs() + outlook.nudge.abs()) * (1.0 / outlook.width);
        let mixed = (4.0 * (outlook.weights[0] + outlook.weights[1])).min(1.0);
        let doubt = MIXTURE_RESERVE * mixed + OFF_ROUTE_RESERVE * (widths_off - 0.6).clamp(0.0, 2.0);
        let confidence = 1.0 - doubt * (1.5 - outlook.road().clear).clamp(0.0, 1.0);
        // Nobody is careless with a car just ahead.
        let is_reckless = memory.mood.is_reckless.load(simd).gt(0.0) & !advice.is_crowded;
        let timidity = (!is_reckless).then(1.0 - briefs.braking.load(simd));
        let pace = is_reckless.select(RECKLESSNESS * allowance, outlook.pace) * confidence;
        let share = 1.0 + (timid - 1.0) * timidity;
        let rate = mark.ceiling_rate * share.squared() + timid_rate * timidity;
        tracking.chase(mark.ceiling * share * pace, rate * pace.squared())
    }

    /// The share of the tarmac's grip that cars have at these offsets.
    #[inline(always)]
    fn surface<S: Simd>(&self, offset: Wide<S>, site: &Site<S>) -> Wide<S> {
        let beyond = (offset - site.road.edges[0]).max(site.road.edges[1] - offset) * (1.0 / self.size[1]);
        1.0 - (1.0 - RUN_OFF_GRIP) * (beyond - 0.1).clamp(0.0, 1.0)
    }
}

impl Pilot for LineDriver {
    fn period(&self) -> u32 {
        self.craft.0.period
    }

    fn drive(&self, view: &View, crews: &mut [Crew]) {
        dispatch!(view.level, simd => self.drive_with(simd, view, crews));
    }
}
