//! Off road as a kind of world for the episode loop.

use std::sync::Arc;

use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::simd::{LANES, Level};
use hairpin_base::threads::Threads;
use hairpin_base::{Result, ensure};
use hairpin_env::{Batch, ExtraAction, Interface, Outcome, World, check_rows, think_in};
use hairpin_mind::{Entry, Trace};
use hairpin_vehicle::{Body, TICKS_PER_SECOND};

use crate::pack::{Lane, Pack};
use crate::sensors::Sensors;
use crate::trek::Ways;
use crate::{BEAT, CourierInfo, Pose, Scenario, Scene, Start, Trek};

/// The most hunters that a batch may hold.
const MAX_BATCH_HUNTERS: usize = 1 << 21;

/// A batch of treks.
pub type Treks = Batch<Offroad>;

/// What is fixed when a batch is made.
pub struct Setup {
    /// Features and presets, each with any options.
    pub observation: Vec<String>,
    pub extra_actions: Vec<ExtraAction>,
    /// Seconds from one action to the next.
    pub step_s: f64,
    /// Whether to keep a trace of the minds.
    pub trace: bool,
    pub level: Level,
}

/// The rules of a batch of treks.
pub struct Offroad {
    sensors: Sensors,
    interface: Interface,
    extras: Vec<ExtraAction>,
    /// How many of the first treks keep a trace of their minds.
    traced: usize,
    level: Level,
    /// Those that treks follow. New episodes take the last.
    pub(crate) staged: Vec<Arc<Scenario>>,
}

impl Offroad {
    /// Checks the settings, and prepares for a batch of so many `worlds`.
    pub fn new(setup: &Setup, scenario: Scenario, worlds: usize) -> Result<Self> {
        let (sensors, extras) = (Sensors::new(&setup.observation)?, setup.extra_actions.clone());
        let step_ticks = Interface::ticks_in(setup.step_s, TICKS_PER_SECOND)?;
        let interface = Interface::new(sensors.features(), ExtraAction::names(&extras)?, step_ticks);
        check_size(&scenario, worlds).and(check_rows(worlds, interface.observation_size()))?;
        let traced = if setup.trace { worlds } else { 0 };
        Ok(Self { sensors, interface, extras, traced, level: setup.level, staged: vec![Arc::new(scenario)] })
    }

    /// The scenario that new episodes follow.
    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.staged[self.staged.len() - 1]
    }

    /// Stages a scenario, which each trek takes up at its next reset.
    pub fn configure(treks: &mut Treks, scenario: Scenario) -> Result<()> {
        check_size(&scenario, treks.count())?;
        let lanes = treks.packs.iter().flat_map(|pack| &pack.lanes);
        treks.world.staged.retain(|old| lanes.clone().any(|lane| Arc::ptr_eq(&lane.scenario, old)));
        treks.world.staged.push(Arc::new(scenario));
        Ok(())
    }

    /// One trek as it stands; or, if `is_final`, as the latest step left it before any same-step reset.
    pub fn scene(treks: &Treks, index: usize, is_final: bool) -> Scene<'_> {
        (if is_final { treks.final_pack(index) } else { &treks.packs[index / LANES] }).lanes[index % LANES].scene()
    }

    /// The body of the courier's car, and its lane of the columns.
    pub fn body(treks: &Treks, index: usize) -> (&Body, usize) {
        (treks.packs[index / LANES].body(0), index % LANES)
    }

    /// Puts the courier's car on the nearest open ground, at rest.
    pub fn recover(treks: &mut Treks, index: usize) {
        treks.packs[index / LANES].play(index % LANES, |play| play.recover());
    }

    /// Stages a scene in an episode that has just begun: `change` may move and alter the courier, hunters, props and items.
    pub fn arrange(treks: &mut Treks, index: usize, change: impl FnOnce(&mut Pose, &mut Trek)) {
        treks.packs[index / LANES].play(index % LANES, |play| {
            let mut courier = play.trek.vehicles[0].pose;
            change(&mut courier, play.trek);
            for (slot, build) in play.scenario.builds.iter().enumerate() {
                play.trek.vehicles[slot].pose = if slot == 0 { courier } else { play.trek[build.who].pose };
            }
            play.settle();
        });
    }

    /// Keeps a trace of the minds in at least so many of the first treks.
    pub fn keep_traces(treks: &mut Treks, count: usize) {
        treks.world.traced = treks.world.traced.max(count);
    }

    /// What one trek's minds did during the last step, and why, if a trace is being kept.
    pub fn thoughts(treks: &Treks, index: usize) -> impl Iterator<Item = &Entry> {
        treks.final_pack(index).thoughts.iter().filter(move |(lane, _)| *lane == index % LANES).map(|(_, entry)| entry)
    }
}

pub(crate) fn check_size(scenario: &Scenario, worlds: usize) -> Result<()> {
    check_range("num_envs", worlds, 1..=hairpin_env::MAX_ENVS)?;
    let hunters = scenario.seats.len();
    ensure!(
        worlds * hunters <= MAX_BATCH_HUNTERS,
        "{worlds} environments of {hunters} hunters is over the limit of {MAX_BATCH_HUNTERS} hunters"
    );
    Ok(())
}

impl World for Offroad {
    type Pack = Pack;
    type Start = Start;
    type Info = CourierInfo;

    fn interface(&self) -> &Interface {
        &self.interface
    }

    fn pack(&self, worlds: usize) -> Pack {
        let (scenario, map) = (Arc::clone(self.scenario()), &self.scenario().maps[0]);
        Pack::new(vec![Lane { scenario, trek: Trek::default(), ways: Ways::new(map, Arc::clone(&map.first)) }; worlds])
    }

    fn check_start(&self, random: &Stream, start: &Start) -> Result<()> {
        start.trip(self.scenario(), random).map(drop)
    }

    fn reset(&self, pack: &mut Pack, lane: usize, random: &Stream, start: &Start) {
        let (scenario, own) = (self.scenario(), &mut pack.lanes[lane]);
        let trip = start.trip(scenario, random).expect("the start has been checked, or is left to the rules");
        let map = &scenario.maps[trip.map];
        own.trek = Trek::begin(scenario, &trip, random);
        own.scenario = Arc::clone(scenario);
        // A mesh is only a cache, so one of the same map may as well be kept.
        if Arc::ptr_eq(own.ways.meshes[0].atlas(), &map.atlases[0]) {
            own.ways.depot = trip.depot;
        } else {
            own.ways = Ways::new(map, trip.depot);
        }
        pack.thoughts.retain(|&(other, _)| other != lane);
        pack.play(lane, |play| play.settle());
    }

    fn ticks_between_consults(&self) -> u32 {
        let step = self.interface.step_ticks;
        (1..=BEAT).rfind(|&ticks| BEAT.is_multiple_of(ticks) && step.is_multiple_of(ticks)).unwrap_or(1)
    }

    fn consult(&self, packs: &mut [Pack], threads: &Threads) -> Result<()> {
        let has_leaves = self.staged.iter().flat_map(|scenario| &scenario.seats).any(|seat| seat.mind.has_leaves());
        think_in(packs, threads, has_leaves, |index, pack| {
            if pack.lanes[0].trek.tick.is_multiple_of(self.interface.step_ticks) {
                pack.thoughts.clear();
            }
            pack.lanes.iter_mut().enumerate().try_for_each(|(lane, own)| {
                let mut trace = Trace::new();
                let result = own.play().think((index * LANES + lane < self.traced).then_some(&mut trace));
                pack.thoughts.extend(trace.into_iter().map(|entry| (lane, entry)));
                result
            })
        })
    }

    fn begin_step(&self, pack: &mut Pack, actions: &[f32]) {
        for (lane, action) in actions.chunks(self.interface.actions.len()).enumerate() {
            pack.play(lane, |play| play.act(action, &self.extras));
        }
    }

    fn advance(&self, pack: &mut Pack, ticks: u32) {
        pack.advance(self.level, ticks);
    }

    fn end_step(&self, pack: &mut Pack, outcomes: &mut [Outcome]) -> [bool; LANES] {
        let mut is_over = [false; LANES];
        for ((lane, outcome), is_over) in pack.lanes.iter_mut().zip(outcomes).zip(&mut is_over) {
            *outcome = lane.play().end_step();
            *is_over = outcome.terminated || outcome.truncated;
        }
        is_over
    }

    fn observe(&self, pack: &Pack, observations: &mut [f32]) {
        for (lane, row) in pack.lanes.iter().zip(observations.chunks_mut(self.interface.observation_size())) {
            self.sensors.observe(&lane.scene(), row);
        }
    }

    fn report(&self, pack: &Pack, infos: &mut [CourierInfo]) {
        pack.lanes.iter().zip(infos).for_each(|(lane, info)| *info = lane.scene().info());
    }

    fn weight(&self) -> usize {
        4 + self.scenario().seats.len()
    }
}
