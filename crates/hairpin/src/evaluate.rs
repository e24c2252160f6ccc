//! Racing a driver, and reporting how it did.

use hairpin_base::random::Stream;
use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_env::Reset;
use hairpin_judge::{RaceResult, Report, Scorer};
use hairpin_race::{ExtraAction, StartKind};
use hairpin_vehicle::TICKS_PER_SECOND;
use ndarray::Array2;
use serde_json::{Value, json};

use crate::names::{self, DriverKind};
use crate::settings::Settings;
use crate::{Options, VecEnv};

const DEFAULT_RACES: usize = 16;
const MAX_RACES: usize = 100_000;

/// Races a driver, and reports. Besides an environment's options it takes `races`, the total, and `seed`.
///
/// ```
/// let options = hairpin::Options::new().set("opponents", "catch-up").set("races", 4).set("laps", 1);
/// let report = hairpin::evaluate("line:skill=0.9", &options)?;
/// assert_eq!(report.summary.finish_rate, 1.0);
/// # Ok::<(), hairpin::Error>(())
/// ```
pub fn evaluate(driver: &str, options: &Options) -> Result<Report> {
    let (mut evaluation, mut env) = Evaluation::new(driver, options, true)?;
    while evaluation.step(&mut env)? < 1.0 {}
    Ok(evaluation.report())
}

/// An evaluation under way, with one race in each environment of a batch.
pub struct Evaluation {
    scorer: Scorer,
    seed: u64,
    /// Whether cars start at rest wherever they are. A rolling start in a corner can be lost before it begins.
    standing: bool,
    settings: Value,
    idle: Array2<f32>,
}

impl Evaluation {
    /// Lines up the races. Unless the driver is `seated`, the caller steps the environments with its actions.
    pub fn new(driver: &str, options: &Options, seated: bool) -> Result<(Self, VecEnv)> {
        let mut options = options.clone();
        let (races, seed) = (options.take("races")?, options.take("seed")?.unwrap_or(0));
        races.map_or(Ok(()), |races| check_range("races", races, 1..=MAX_RACES))?;
        let nominee = names::driver(driver, &options.supplied)?;
        let trained_on = match &nominee.kind {
            DriverKind::Actor(actor) => actor.interface().cloned(),
            DriverKind::Line | DriverKind::Waypoints => None,
        };

        let mut defaults = Settings { laps: Some(3), end_on: Vec::new(), ..Settings::defaults_for(&options)? };
        if let Some(interface) = &trained_on {
            defaults.observation = interface.observation.iter().map(|part| part.feature.clone()).collect();
            defaults.extra_actions = ExtraAction::among(&interface.actions)?;
            defaults.step_s = f64::from(interface.step_ticks) / f64::from(TICKS_PER_SECOND);
        }
        let settings = options.over(&defaults)?;
        ensure!(settings.laps.is_some(), "an evaluation needs a number of `laps`");
        let venues = (settings.track.len() * settings.car.len()).max(1);
        let races = races.unwrap_or(DEFAULT_RACES.next_multiple_of(venues));
        let mut env = VecEnv::new(races, settings, options.supplied.clone(), seated.then_some(nominee))?;
        if let Some(interface) = trained_on {
            interface.check_matches(env.interface())?;
        }
        // A stage is timed from its start, so a rolling start part of the way along would mean nothing.
        let has_stage = env.races.world.scenario().venues.iter().any(|venue| !venue.course.track.is_closed());
        if has_stage && !options.values.contains_key("start") {
            env.configure(&Options::new().set("start", StartKind::Grid))?;
        }

        let standing = env.settings.start == StartKind::Grid || !options.values.contains_key("start");
        let lines = env.races.threads().map(&env.races.world.scenario().venues, |venue| env.workshop.reference(venue));
        let references = lines.into_iter().map(|line| Ok(line?.lap_time())).collect::<Result<_>>()?;
        let mut settings = json!({ "driver": driver, "races": races, "seed": seed, "standing_start": standing });
        hairpin_base::settings::merge(&mut settings, env.settings.resolved());
        // The results are the same at any thread count, so the reports are too.
        settings.as_object_mut().map(|settings| settings.shift_remove("threads"));
        let idle = Array2::zeros((races, env.interface().actions.len()));
        let evaluation = Self { scorer: Scorer::new(races, references), seed, standing, settings, idle };
        evaluation.line_up(&mut env).map(|()| (evaluation, env))
    }

    /// Puts every race at its start. The races take the venues in turn, and the seed is hashed, so that seeds 0 and
    /// 1 share no race.
    pub fn line_up(&self, env: &mut VecEnv) -> Result<()> {
        let (random, venues) = (Stream::new(self.seed).named("evaluation"), env.races.world.scenario().venues.len());
        let reset = |race: usize| {
            let speed = self.standing.then_some(0.0);
            let start = hairpin_race::Start { venues: Some((race % venues, 1)), speed, ..Default::default() };
            Some(Reset { seed: Some(random.numbered(race as u64).bits()), start })
        };
        env.races.reset(&(0..env.num_envs()).map(reset).collect::<Vec<_>>())
    }

    /// Steps the races of a seated driver, and returns the share that are over.
    pub fn step(&mut self, env: &mut VecEnv) -> Result<f64> {
        env.step(self.idle.view())?;
        Ok(self.collect(env))
    }

    /// Notes the races that the last step ended, and returns the share that are over.
    pub fn collect(&mut self, env: &VecEnv) -> f64 {
        self.scorer.collect(&env.races, env.results().0);
        self.scorer.share_done()
    }

    /// The report on the races that are over.
    pub fn report(&self) -> Report {
        RaceResult::report(self.scorer.results(), self.settings.clone())
    }
}
