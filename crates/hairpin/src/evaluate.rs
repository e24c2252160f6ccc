//! Racing a driver, and reporting how it did.

use hairpin_base::Result;
use hairpin_base::settings::check_range;
use hairpin_judge::{Film, Report, Results};
use hairpin_race::Scenario;
use hairpin_replay::Replay;
use serde_json::{Value, json};

use crate::meeting::{DEFAULT_RACES, MAX_RACES, Meeting};
use crate::{Options, VecEnv, names};

/// Races a driver, and reports. Besides an environment's options it takes `races`, the total, and `seed`. If the
/// director has a band the races are run again without it, unless `band_off` is false.
///
/// ```
/// let options = hairpin::Options::new().set("opponents", "catch-up").set("races", 4).set("laps", 1);
/// let report = hairpin::evaluate("line:skill=0.9", &options)?;
/// assert_eq!(report.classification.len(), 4 * 8);
/// assert_eq!(report.band_off.unwrap().summary.assist_share, 0.0);
/// # Ok::<(), hairpin::Error>(())
/// ```
pub fn evaluate(driver: &str, options: &Options) -> Result<Report> {
    let (evaluation, env) = Evaluation::filmed(driver, options, true)?;
    evaluation.run(env)
}

/// The results of each run, and the replay if there is one.
pub type Harvest = (Vec<Results>, Option<Replay>);

/// An evaluation under way: a run of its races, and perhaps a second with the band off.
pub struct Evaluation {
    /// The run that is under way.
    pub meeting: Meeting,
    settings: Value,
    /// The scenario of a run that is still to come.
    band_off: Option<Scenario>,
    runs: Vec<Results>,
    replay: Option<Replay>,
}

impl Evaluation {
    /// Lines up the races. Unless the driver is `seated`, the caller steps the environments with its actions.
    pub fn new(driver: &str, options: &Options, seated: bool) -> Result<(Self, VecEnv)> {
        let mut options = options.clone();
        let (races, seed) = (options.take("races")?, options.take("seed")?.unwrap_or(0));
        let wants_band_off = options.take("band_off")?.unwrap_or(true);
        races.map_or(Ok(()), |races| check_range("races", races, 1..=MAX_RACES))?;
        let nominee = names::driver(driver, &options.supplied)?;
        let trained_on = nominee.interface().cloned();
        let settings = options.over(&Meeting::defaults(&options)?.suiting(driver, &nominee, &options.supplied)?)?;
        let races = races.unwrap_or(DEFAULT_RACES.next_multiple_of(settings.venues()));
        let (meeting, env) = Meeting::new((driver, seated.then_some(nominee)), settings, &options, races, seed)?;
        if let Some(interface) = trained_on {
            interface.check_matches(env.interface())?;
        }
        let settings = meeting.settings(&env, json!({ "driver": driver, "races": races, "band_off": wants_band_off }));
        let band_off = if wants_band_off { without_band(&env)? } else { None };
        Ok((Self { meeting, settings, band_off, runs: Vec::new(), replay: None }, env))
    }

    /// As [`new`](Self::new), for a report with a replay of the first race.
    pub fn filmed(driver: &str, options: &Options, seated: bool) -> Result<(Self, VecEnv)> {
        let (mut evaluation, mut env) = Self::new(driver, options, seated)?;
        evaluation.meeting.start_filming(&mut env, false);
        Ok((evaluation, env))
    }

    /// Closes a run whose races are over. It lines up the next, or gives the report if that was the last.
    pub fn close_run(&mut self, env: &mut VecEnv) -> Result<Option<Report>> {
        Ok(self.next_run(env)?.map(|harvest| self.report(harvest)))
    }

    /// Runs all the races of a seated driver.
    pub fn run(mut self, mut env: VecEnv) -> Result<Report> {
        self.harvest(&mut env).map(|harvest| self.report(harvest))
    }

    /// Likewise, but gives the bare results.
    pub(crate) fn harvest(&mut self, env: &mut VecEnv) -> Result<Harvest> {
        loop {
            while !self.meeting.step(env)? {}
            if let Some(harvest) = self.next_run(env)? {
                return Ok(harvest);
            }
        }
    }

    pub(crate) fn report(&self, (runs, replay): Harvest) -> Report {
        let mut runs = runs.into_iter();
        let mut report = hairpin_judge::report(runs.next().unwrap_or_default(), runs.next(), self.settings.clone());
        report.replay = replay;
        report
    }

    fn next_run(&mut self, env: &mut VecEnv) -> Result<Option<Harvest>> {
        self.runs.push(self.meeting.take(env));
        self.replay = self.replay.take().or(self.meeting.film.take().map(Film::develop));
        match self.band_off.take() {
            Some(scenario) => self.meeting.again(env, scenario, None).map(|()| None),
            None => Ok(Some((std::mem::take(&mut self.runs), self.replay.take()))),
        }
    }
}

/// The same field on the same tracks with the director's band off, if it has a band and anyone to pull on.
fn without_band(env: &VecEnv) -> Result<Option<Scenario>> {
    let (script, rivals) = (names::director(env.settings.director())?, env.settings.cars() - 1);
    let Some(script) = script.filter(|script| script.has_band() && rivals > 0) else { return Ok(None) };
    let (script, mut scenario) = (script.without_band(), env.batch.world.scenario().clone());
    for venue in &mut scenario.venues {
        let reference = venue.reference()?;
        venue.director = Some(script.band(&venue.course.track, &venue.seats[0].entry.car, reference, rivals));
    }
    Ok(Some(scenario))
}
