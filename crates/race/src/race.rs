//! The racing world, as the episode loop runs it.

use std::cell::RefCell;

use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::simd::{Columns, LANES, Lanes, Level, Simd, Wide, dispatch};
use hairpin_base::threads::Threads;
use hairpin_env::{Interface, Outcome, World};
use hairpin_vehicle::TICKS_PER_SECOND;

use crate::actions::command;
use crate::lineup::Lineup;
use crate::minds::{self, Minds};
use crate::pack::Pack;
use crate::sensors::Sensors;
use crate::staging::Staged;
use crate::views::Views;
use crate::{
    ExtraAction, Info, Scenario, Start, Venue, arcade, crashes, demonstration, directing, encounters, endurance,
    pilots, place, report, scoring, timing,
};

/// What stays fixed for the life of a batch.
#[derive(Clone, Debug)]
pub struct Setup {
    /// Features and presets, each with any options.
    pub observation: Vec<String>,
    /// Entries after steer and pedal.
    pub extra_actions: Vec<ExtraAction>,
    /// Seconds in a step: a whole number of ticks.
    pub step_s: f64,
    /// Seconds that an agent's controls take to reach the car, to the nearest tick.
    pub action_delay_s: f64,
    /// The instructions to compute with. It changes the speed and nothing else.
    pub level: Level,
}

/// The rules of a batch of races.
pub struct Race {
    pub(crate) sensors: Sensors,
    pub(crate) interface: Interface,
    pub(crate) agents: usize,
    pub(crate) extras: Vec<ExtraAction>,
    /// Whether the player's driver is held to what an agent's actions could do.
    pub(crate) demonstrates: bool,
    pub(crate) delay_ticks: usize,
    pub(crate) level: Level,
    /// The scenarios of episodes under way, and the one that new episodes follow. Packs hold their indices.
    pub(crate) scenarios: Vec<Option<Staged>>,
    pub(crate) current: usize,
    /// How many of the first races have their minds traced.
    pub(crate) traced: usize,
}

impl Race {
    /// Checks the settings, and prepares to race.
    pub fn new(setup: &Setup, scenario: Scenario) -> Result<Self> {
        let ticks = |seconds: f64| seconds * f64::from(TICKS_PER_SECOND);
        let step_ticks = Interface::ticks_in(setup.step_s, TICKS_PER_SECOND)?;
        check_range("action_delay_s", setup.action_delay_s, 0.0..=1.0)?;
        let (extras, actions) = (setup.extra_actions.clone(), ExtraAction::names(&setup.extra_actions)?);
        let sensors = Sensors::new(&setup.observation, step_ticks)?;
        let interface = Interface::new(sensors.features(), actions, step_ticks);
        let delay_ticks = ticks(setup.action_delay_s).round() as usize;
        let (agents, level, scenarios) =
            (scenario.venues.first().map_or(1, |venue| venue.agents), setup.level, Vec::new());
        let mut race = Self {
            sensors,
            interface,
            agents,
            extras,
            demonstrates: false,
            delay_ticks,
            level,
            scenarios,
            current: 0,
            traced: 0,
        };
        race.scenarios.push(Some(race.stage(scenario)?));
        Ok(race)
    }

    pub(crate) fn step_ticks(&self) -> u32 {
        self.interface.step_ticks
    }

    #[inline(never)]
    fn ask_scripts(&self, pack: &mut Pack) {
        thread_local!(static VIEWS: RefCell<Box<Views>> = RefCell::default());
        let mut due = [None; LANES];
        for (lane, due) in due.iter_mut().enumerate().take(pack.worlds) {
            let venue = self.venue(pack, lane);
            if let Some(director) = &venue.director {
                directing::direct(pack, lane, venue, &**director);
            }
            *due = pilots::is_due(pack, lane, venue).then_some((lane, venue));
        }
        if due.iter().any(Option::is_some) {
            VIEWS.with_borrow_mut(|views| {
                views.fill(pack, self.level);
                for (lane, venue) in due.into_iter().flatten() {
                    let view = views.of(pack, lane, venue, self.level);
                    pilots::drive(pack, lane, venue, &view);
                }
            });
        }
        if self.demonstrates {
            demonstration::hold(self, pack);
        }
    }

    #[inline(never)]
    fn play_arcades(&self, pack: &mut Pack) {
        for lane in 0..pack.worlds {
            if pack.arcades[lane].is_some()
                && let Venue { arcade: Some(arcade), seats, .. } = self.venue(pack, lane)
            {
                arcade::play(pack, lane, arcade, |seat| seats[seat].skills.tricks);
            }
        }
    }
}

/// One tick of each car by itself: controls, physics, then rules.
#[inline(always)]
fn tick<S: Simd>(simd: S, pack: &mut Pack) {
    for seat in 0..pack.runners.len() {
        let (runner, chassis) = (&mut pack.runners[seat], &*pack.chassis[seat]);
        let mut controls = runner.controls;
        if !pack.delayed.is_empty() && seat < pack.agents.len() {
            let delay = pack.delayed.len() / pack.agents.len();
            let queue = &mut pack.delayed[seat * delay..][..delay];
            std::mem::swap(&mut controls, &mut queue[0]);
            queue.rotate_left(1);
        }
        hairpin_vehicle::tick(simd, chassis, &runner.tuning, &controls, &runner.ground, &mut runner.body);
        place::locate(simd, &pack.courses, chassis, &runner.body, &mut runner.place, &mut runner.ground);
        timing::keep_time(simd, pack, seat);
        encounters::meet_walls(simd, &mut pack.runners[seat], &pack.chassis[seat]);
    }
}

impl World for Race {
    type Pack = Pack;
    type Start = Start;
    type Info = Info;

    fn interface(&self) -> &Interface {
        &self.interface
    }

    #[inline]
    fn agents(&self) -> usize {
        self.agents
    }

    fn pack(&self, worlds: usize) -> Pack {
        let venue = &self.scenario().venues[0];
        let mut pack = Pack::parked(worlds, venue, venue.seats.len(), self.delay_ticks);
        pack.marshal.scenario = Lanes::splat(self.current as f32);
        pack
    }

    fn check_start(&self, random: &Stream, start: &Start) -> Result<()> {
        let (scenario, venue) = self.choose(random, start);
        let Scenario { rules, venues, .. } = &self.staged(scenario).scenario;
        check_range("venue", venue, 0..=venues.len() - 1)?;
        Lineup::check(&venues[venue], rules, random, start)
    }

    fn reset(&self, pack: &mut Pack, lane: usize, random: &Stream, start: &Start) {
        let (scenario, index) = self.choose(random, start);
        let Scenario { rules, venues, .. } = &self.staged(scenario).scenario;
        let (venue, marshal, seed) = (&venues[index], &mut pack.marshal, random.named("episode").bits());
        marshal.clear_lane(lane);
        (marshal.scenario[lane], marshal.venue[lane]) = (scenario as f32, index as f32);
        (marshal.seed[0][lane], marshal.seed[1][lane]) = ((seed >> 40) as f32, (seed & 0xff_ffff) as f32);
        marshal.laps[lane] = venue.laps(rules).unwrap_or(0) as f32;
        pack.agents.iter_mut().for_each(|agent| agent.clear_lane(lane));
        pack.delayed.iter_mut().for_each(|controls| controls.clear_lane(lane));
        pack.forget_step(lane);
        pack.minds[lane] = self.minds(pack, lane).map(|minds| Box::new(minds.start(random.named("minds").bits())));
        pack.furnish(lane, venue, rules);
        Lineup::draw(venue, rules, random, start).place(pack, lane, venue, rules, random, self.level);
        endurance::begin(pack, lane, venue, rules, random);
        if self.demonstrates {
            // Pilots give an agent more room than they give each other.
            pack.runners[0].scripted[lane] = 0.0;
        }
        scoring::measure_leads(self.level, pack, lane);
    }

    fn ticks_between_consults(&self) -> u32 {
        let periods = self.scenarios.iter().flatten().flat_map(|staged| {
            let minds = staged.minds[0].iter().map(Minds::period);
            staged.roles.iter().map(|role| role.interface.step_ticks).chain(minds)
        });
        let divides_all =
            |ticks: &u32| periods.clone().chain([self.step_ticks()]).all(|period| period.is_multiple_of(*ticks));
        (1..=self.step_ticks()).rfind(divides_all).unwrap_or(1)
    }

    fn consult(&self, packs: &mut [Pack], threads: &Threads) -> Result<()> {
        minds::consult(self, packs, threads)?;
        let roles = || {
            self.scenarios.iter().enumerate().flat_map(|(index, staged)| {
                staged.iter().flat_map(move |staged| staged.roles.iter().map(move |role| (index, role)))
            })
        };
        // An actor with the same seats in several scenarios is called once for them all.
        for (index, role) in roles() {
            let scenarios: Vec<_> = roles().filter(|(_, other)| role.is_same(other)).map(|(index, _)| index).collect();
            if scenarios[0] == index {
                role.consult(self, &scenarios, packs, threads)?;
            }
        }
        Ok(())
    }

    fn begin_step(&self, pack: &mut Pack, actions: &[f32]) {
        let entries = self.interface.actions.len();
        for (seat, runner) in pack.runners[..self.agents].iter_mut().enumerate() {
            for lane in 0..pack.worlds.min(LANES) {
                if runner.retired[lane] > 0.0 {
                    crashes::abandon(runner, lane);
                } else if pack.manual[lane] {
                    let command = command(&actions[(lane * self.agents + seat) * entries..][..entries], &self.extras);
                    runner.obey(lane, command);
                    if !self.extras.is_empty() {
                        runner.wish(lane, command);
                    }
                }
            }
        }
        pack.runners.iter_mut().for_each(|runner| runner.incidents.terms = Default::default());
        pack.events.clear();
    }

    fn advance(&self, pack: &mut Pack, ticks: u32) {
        let scripted = self.demonstrates || self.scenarios.iter().flatten().any(|staged| staged.scripted);
        let endures = pack.marshal.stakes.is_on.iter().any(|&is_on| is_on > 0.0);
        dispatch!(self.level, simd => for _ in 0..ticks {
            if scripted {
                self.ask_scripts(pack);
            }
            tick(simd, pack);
            if pack.runners.len() > 1 {
                encounters::meet(self.level, pack);
            }
            if endures {
                endurance::play(self, pack);
            }
            if scripted {
                self.play_arcades(pack);
            }
            pack.marshal.tick += Wide::new(simd, 1.0);
        });
    }

    fn end_step(&self, pack: &mut Pack, outcomes: &mut [Outcome]) -> [bool; LANES] {
        dispatch!(self.level, simd => {
            for seat in 0..self.agents {
                scoring::assess(simd, pack, seat, self.step_ticks() as f32);
            }
            if pack.on_crash != [None; LANES] {
                crashes::follow_endings(self, pack);
            }
            scoring::pay(simd, pack, outcomes)
        })
    }

    fn observe(&self, pack: &Pack, observations: &mut [f32]) {
        self.observe_agents(pack, observations);
    }

    fn report(&self, pack: &Pack, infos: &mut [Info]) {
        for seat in 0..self.agents {
            for lane in 0..pack.worlds.min(LANES) {
                infos[lane * self.agents + seat] = report::info(pack, seat, lane, self.step_ticks());
            }
        }
    }

    fn weight(&self) -> usize {
        self.scenario().venues[0].seats.len() + self.agents * self.sensors.weight()
    }
}
