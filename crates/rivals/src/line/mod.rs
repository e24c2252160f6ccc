//! The `line` driver.
//!
//! `routes` say where to be: a driver's own line, mixed with two passing lanes. `speed` says how fast, and `mood` makes
//! both wander. `tactics` looks round: `scan` finds the cars of the `field` that matter, `traffic` says how hard it is
//! safe to go and which lane keeps clear, `duel` and `errands` add what the driver wants, and `lane` moves it over.
//! `control` steers and presses the pedals, and `recovery` takes over when the car is stuck. `navigation` gives the route
//! and the speed alone, for another game's car.
//!
//! A `persona` bends the line and its speeds, a `repertoire` replaces them with a Drivatar's, and `habits` tune the traffic.
//!
//! Each step works on eight drivers of one race at once, so a choice is a mask and not a branch.

mod attack;
mod control;
mod duel;
mod errands;
mod field;
mod habits;
mod intention;
mod lane;
mod memory;
mod mood;
mod navigation;
mod neighbour;
mod persona;
mod plan;
pub mod recovery;
mod repertoire;
pub mod routes;
mod scan;
mod speed;
mod tactics;
mod tracking;
mod traffic;

use std::sync::Arc;

use arrayvec::ArrayVec;
use control::{Aim, Controller};
use field::Field;
pub use habits::Habits;
use hairpin_base::simd::{Columns, LANES, Lanes, Simd, Wide, dispatch};
use hairpin_base::{Result, ensure};
use hairpin_env::driver::{Briefs, Cars, Crew, Navigator, Pilot, Presence, View};
use hairpin_line::parts::{Corridor, Effort, Limits, Path};
use hairpin_line::{RacingLine, reference_margin};
use hairpin_race::{MAX_CARS, MAX_TRAFFIC};
use hairpin_track::Track;
use hairpin_vehicle::{Car, TICK};
pub use intention::Intention;
use lane::Lane;
use memory::Memory;
use neighbour::{Outlook, load};
pub use persona::Persona;
use plan::{Mark, Plan};
use recovery::{MANOEUVRE, Plight, WAYWARD};
use repertoire::Repertoire;
use routes::{Routes, Site};
use speed::Form;
use tactics::Situation;
use tracking::Tracking;

/// The shares of the cornering, and of the braking in a straight line, that the best driver keeps in hand.
const CORNERING_RESERVE: f32 = 0.01;
const BRAKING_RESERVE: f32 = 0.022;
/// A driver that keeps more than this share of its braking in hand in a turn is better off on a line of its own.
const OWN_LINE_RESERVE: f32 = 0.2;
/// Decisions at the wheel for each look at the traffic.
const STEERS_A_LOOK: u32 = 2;
/// A civilian's share of a racer's speed in corners, and its speed limit in car lengths a second.
const TOURING_TEMPO: f32 = 0.55;
const TOURING_SPEED: f32 = 5.0;
/// A plan that is under the limit would waste a tow, so its speed rises by this share of the drag that is saved.
const TOW_GAIN: f32 = 0.15;
const BLOCKS: usize = (MAX_CARS + MAX_TRAFFIC).div_ceil(LANES);

/// Races on the racing line, with the skills that its seat has. Clones share their plans.
#[derive(Clone, Debug)]
pub struct LineDriver {
    craft: Arc<(Controller, Routes)>,
    repertoire: Option<Arc<Repertoire>>,
    size: [f32; 2],
    habits: Habits,
    /// Whether its plan holds it back on the straights.
    is_restrained: bool,
    is_civilian: bool,
}

impl LineDriver {
    /// A driver of this car on this track, where `reference` is their racing line.
    pub fn new(track: &Track, car: &Car, reference: &RacingLine) -> Result<Self> {
        Self::styled(track, car, reference, &Persona::default())
    }

    /// Likewise, with a style of its own.
    pub fn styled(track: &Track, car: &Car, reference: &RacingLine, persona: &Persona) -> Result<Self> {
        let (controller, limits, path) = Self::best(track, car, reference)?;
        let limits = persona.limits(&limits);
        let routes = Routes::new(track, car, &persona.plan(track, car, path, &limits), &limits);
        Ok(Self { is_restrained: persona.throttle < 1.0, ..Self::on(routes, controller, car) })
    }

    /// One that drives as near as it can to somebody's `usual` lap, and varies as their other `laps` do.
    pub fn imitating(
        track: &Track,
        car: &Car,
        reference: &RacingLine,
        usual: &Intention,
        laps: &[Intention],
    ) -> Result<Self> {
        let (controller, limits, path) = Self::best(track, car, reference)?;
        let (repertoire, plan) = Repertoire::new(track, car, &limits, Plan::fastest(path, &limits).time(), usual, laps);
        let driver = Self::on(Routes::new(track, car, &plan, &limits), controller, car);
        Ok(Self { repertoire: Some(Arc::new(repertoire)), is_restrained: true, ..driver })
    }

    /// The skill at which one that imitates has its owner's pace.
    pub fn own_skill(&self) -> Option<f32> {
        self.repertoire.as_ref().map(|repertoire| repertoire.skill)
    }

    /// The same driver, with other ways in traffic.
    pub fn with_habits(&self, habits: Habits) -> Self {
        Self { habits, ..self.clone() }
    }

    fn on(routes: Routes, controller: Controller, car: &Car) -> Self {
        let (craft, size) = (Arc::new((controller, routes)), [car.length, car.width]);
        Self { craft, repertoire: None, size, habits: Habits::default(), is_restrained: false, is_civilian: false }
    }

    /// The controller, and the limits and line of the best driver that it can make.
    fn best(track: &Track, car: &Car, reference: &RacingLine) -> Result<(Controller, Limits, Path)> {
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
        Ok((controller, limits, path))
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
        let looks = view.tick.is_multiple_of(STEERS_A_LOOK * self.period());
        let (mut sites, mut field) = (ArrayVec::<_, BLOCKS>::new(), Field::default());
        for (block, cars) in view.cars.iter().enumerate() {
            sites.push(self.routes().at(cars.s.load(simd)));
            if looks {
                field.push(cars, self.position(simd, view, cars), &sites[block]);
            }
        }
        for crew in crews {
            self.decide(view, looks.then_some(&field), &sites[crew.block], crew);
        }
    }

    /// Given the `field`, the drivers look at it first.
    #[inline(always)]
    fn decide<S: Simd>(&self, view: &View, field: Option<&Field>, site: &Site<S>, crew: &mut Crew) {
        let (briefs, seats) = (&view.briefs[crew.block], seats_of(crew));
        let Crew { block, memory, commands, .. } = crew;
        let (controller, simd, me) = (&self.craft.0, site.road.speed.simd(), &view.cars[*block]);
        let (memory, seconds) = (Memory::named(memory), controller.period as f32 * TICK);
        let (seats, position) = (seats.load(simd), self.position(simd, view, me));
        let newcomers = memory.started.load(simd).is(0.0);
        if newcomers.any() {
            let under = Lane::under(me, position, site);
            newcomers.lanes().for_each(|lane| memory.lane.copy_lane(&under, lane));
            memory.started = Lanes::splat(1.0);
        }

        let (mut outlook, form) = self.outlook(view, *block, site, memory);
        if let Some(field) = field {
            let (seconds, is_civilian) = (STEERS_A_LOOK as f32 * seconds, self.is_civilian);
            // A repertoire has its own variety, which no director makes sloppier.
            let steady = self.repertoire.as_ref().map(|_| Briefs { consistency: Lanes::splat(1.0), ..*briefs });
            let briefs = steady.as_ref().unwrap_or(briefs);
            tactics::consider(&outlook, &Situation { view, field, seats, briefs, is_civilian, seconds }, memory);
        }
        memory.lane.advance(simd, seconds);

        // Other cars were measured against its usual line, but it drives this lap's.
        let own;
        if let Some(repertoire) = &self.repertoire {
            own = repertoire.site(view, me, seats.store(), site);
            (outlook.site, outlook.mark) = (&own, Mark::mixture(&own.marks, outlook.weights));
            outlook.tracking = Tracking::new(me, position, &outlook.mark);
        }
        // Following only part of a nudge's motion keeps a sudden one from unsettling the car.
        let tracking = outlook.tracking.beside(outlook.nudge, memory.lane.nudge_rate.load(simd) * 0.6);
        let acceleration = self.acceleration(&outlook, &tracking, &form, memory);
        let Form { condition, tempo, .. } = form;
        let aim = Aim { mark: &outlook.mark, support: site.road.support, tracking, condition, acceleration, tempo };
        *commands = controller.command(me, &aim, &mut memory.effort);
        // A wheel that is turned in the air would throw the car on landing.
        commands.steer = me.airborne.load(simd).is(0.0).then(commands.steer).store();
        commands.throttle = (!memory.mood.is_fumbling(simd)).then(commands.throttle).store();
        (commands.item, commands.trick) = (memory.resolve.uses_item, me.airborne);

        let is_there = seats.gt(-0.5) & !me.presence.load(simd).is(Presence::Absent);
        let (is_eager, is_wayward) =
            (is_there & memory.resolve.is_waiting.load(simd).is(0.0), tracking.course[0].lt(WAYWARD));
        let plight = Plight { astray: tracking.astray(Wide::new(simd, outlook.length)), is_wayward, is_eager };
        memory.trouble.recover(view, *block, &plight, seconds, commands);
        memory.keep_finite(simd);
    }

    /// The drivers of a `block` against their routes, and how fast they can and will go.
    #[inline(always)]
    fn outlook<'a, S: Simd>(
        &'a self,
        view: &'a View,
        block: usize,
        site: &'a Site<S>,
        memory: &Memory,
    ) -> (Outlook<'a, S>, Form<S>) {
        let (controller, simd) = (&self.craft.0, site.road.speed.simd());
        let (me, briefs, [length, width]) = (&view.cars[block], &view.briefs[block], self.size);
        let (weights, nudge) = (memory.lane.weights(memory.mood.drift.load(simd)), memory.lane.nudge.load(simd));
        let (mark, mut condition) = (Mark::mixture(&site.marks, weights), briefs.condition);
        condition.grip = (speed::surface(me.offset.load(simd), &site.road, width) * condition.grip).store();
        let ([tempo, braking_skill], position) = (self.tempo(simd, briefs, memory), self.position(simd, view, me));
        let mut allowance = controller.allowance(&condition, mark.ceiling);
        if self.is_restrained {
            let saved = (1.0 - condition.drag.load(simd)).max(0.0);
            allowance = allowance * (1.0 + TOW_GAIN * saved * (site.road.clear - 0.5).clamp(0.0, 1.0));
        }
        let [braking, wings] = controller.braking(simd, &condition);
        let outlook = Outlook {
            me,
            position,
            length,
            width,
            habits: &self.habits,
            routes: self.routes(),
            site,
            weights,
            nudge,
            mark,
            tracking: Tracking::new(me, position, &mark),
            pace: tempo * allowance,
            braking,
            wings,
        };
        (outlook, Form { condition, tempo, allowance, braking_skill })
    }

    /// Each driver's tempo, and its skill at braking. With a repertoire, the plans that are otherwise timid are bold.
    #[inline(always)]
    fn tempo<S: Simd>(&self, simd: S, briefs: &Briefs, memory: &Memory) -> [Wide<S>; 2] {
        let skill = memory.duel.spurred(briefs.pace.load(simd) + memory.mood.wobble);
        match &self.repertoire {
            Some(repertoire) => {
                let [tempo, boldness] = repertoire.pace(skill);
                [tempo, 1.0 - boldness]
            }
            None if self.is_civilian => [Wide::new(simd, TOURING_TEMPO), briefs.braking.load(simd)],
            None => [speed::tempo(skill, self.routes().braking_cost), briefs.braking.load(simd)],
        }
    }

    /// The least of what the corners, the driver's top speed and the traffic allow.
    #[inline(always)]
    fn acceleration<S: Simd>(
        &self,
        outlook: &Outlook<S>,
        tracking: &Tracking<S>,
        form: &Form<S>,
        memory: &Memory,
    ) -> Wide<S> {
        let [ceiling, rate] = speed::cornering(outlook, tracking, form, memory);
        let alone = tracking.chase(ceiling, rate).min(tracking.reach(self.top_speed(tracking, form.tempo)));
        alone.min(memory.resolve.acceleration(outlook.braking))
    }

    /// The most speed that each driver wants on an empty straight.
    #[inline(always)]
    fn top_speed<S: Simd>(&self, tracking: &Tracking<S>, tempo: Wide<S>) -> Wide<S> {
        let speed_limit = if self.is_civilian { TOURING_SPEED * self.size[0] } else { f32::MAX };
        let top_speed = (tempo * (1.002 * self.craft.0.limits.top_speed())).min(speed_limit);
        tracking.course[0].lt(WAYWARD).select(MANOEUVRE * self.size[0], top_speed)
    }

    /// Where some cars are, as the routes count it.
    #[inline(always)]
    fn position<S: Simd>(&self, simd: S, view: &View, cars: &Cars) -> [Wide<S>; 2] {
        let ([east, north], origin) = (load(simd, &cars.position), self.routes().origin);
        [east + (view.origin[0] - origin[0]) as f32, north + (view.origin[1] - origin[1]) as f32]
    }
}

impl Pilot for LineDriver {
    fn period(&self) -> u32 {
        self.craft.0.period
    }

    fn drive(&self, view: &View, crews: &mut [Crew]) {
        dispatch!(view.level, simd => self.drive_with(simd, view, crews));
    }

    fn navigator(&self) -> Option<&dyn Navigator> {
        Some(self)
    }
}

/// Each lane's seat in the race, or -1 where the pilot has none.
#[inline(always)]
fn seats_of(crew: &Crew) -> Lanes {
    Lanes::each(|lane| if crew.seated[lane] { (crew.block * LANES + lane) as f32 } else { -1.0 })
}
