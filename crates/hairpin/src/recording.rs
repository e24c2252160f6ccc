//! Recording a driver's laps in the simulator.

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_race::Race;
use hairpin_telemetry::{Lap, Provenance};

use crate::evaluate::Evaluation;
use crate::meeting::Meeting;
use crate::tape::Tape;
use crate::workshop::track_named;
use crate::{Options, VecEnv};

const DEFAULT_LAPS: usize = 10;
const MAX_LAPS: usize = 10_000;
/// Flying laps in each race.
const STINT: usize = 3;

/// Records a driver's flying laps. Besides an environment's options it takes `laps`, for each track, and `seed`. On a
/// stage each is a run from the start. A driver that does not finish its races gives fewer.
///
/// ```
/// let options = hairpin::Options::new().set("track", "generated:3").set("laps", 2);
/// let laps = hairpin::record_laps("line:skill=0.8,apex=0.5", &options)?;
/// let drivatar = hairpin::Drivatar::fit("ada", &laps, &Default::default())?;
/// assert!((drivatar.predict(&hairpin::Track::generate(3), None)?.lap_time - laps[0].duration()).abs() < 1.0);
/// # Ok::<(), hairpin::Error>(())
/// ```
pub fn record_laps(driver: &str, options: &Options) -> Result<Vec<Lap>> {
    let mut recording = Recording::new(driver, options)?;
    loop {
        if let Some(laps) = recording.step()? {
            return Ok(laps);
        }
    }
}

/// A recording under way.
pub struct Recording {
    meeting: Meeting,
    env: VecEnv,
    driver: String,
    /// How many laps are wanted of each venue, and a tape for each race. Races take the venues in turn.
    wanted: usize,
    tapes: Vec<Tape>,
}

impl Recording {
    /// Lines up the races.
    pub fn new(driver: &str, options: &Options) -> Result<Self> {
        let mut options = options.clone();
        let wanted = options.take("laps")?.unwrap_or(DEFAULT_LAPS);
        let seed: Option<u64> = options.take("seed")?;
        ensure!(!options.values.contains_key("races"), "give `laps`, and not `races`, to say how much to record");
        let settings = options.over(&Meeting::defaults(&options)?)?;
        check_range("laps", wanted, 1..=(MAX_LAPS / settings.venues()).max(1))?;
        let mut stint = STINT.min(wanted);
        for name in &settings.track {
            stint = if track_named(name, &options.supplied)?.is_closed() { stint } else { 1 };
        }
        let races = wanted.div_ceil(stint) * settings.venues();
        options.values.entry("start").or_insert("grid".into());
        options.values.entry("wait_for_field").or_insert(false.into());
        let options = options.set("seed", seed).set("races", races).set("laps", stint + 1).set("band_off", false);
        let (evaluation, env) = Evaluation::new(driver, &options, true)?;
        Ok(Self {
            meeting: evaluation.meeting,
            env,
            driver: driver.into(),
            wanted,
            tapes: vec![Tape::default(); races],
        })
    }

    /// Steps the races, and gives the laps once all are over.
    pub fn step(&mut self) -> Result<Option<Vec<Lap>>> {
        for (place, race) in self.meeting.racing().filter(|&(_, race)| self.tapes[race].is_blank()).collect::<Vec<_>>()
        {
            self.tapes[race].follow(&self.env.state(place)?, Race::venue_of(&self.env.batch, place, false).0);
        }
        self.meeting.advance(&mut self.env)?;
        for (place, race) in self.meeting.racing() {
            self.tapes[race].follow(&self.env.final_state(place)?, Race::venue_of(&self.env.batch, place, true).0);
        }
        if !self.meeting.collect(&mut self.env)? {
            return Ok(None);
        }
        let (venues, mut laps) = (self.env.settings.venues(), Vec::new());
        for venue in 0..venues {
            let found = self.tapes.iter_mut().skip(venue).step_by(venues).flat_map(|tape| tape.laps.drain(..));
            for ((samples, provenance), number) in found.take(self.wanted).zip(1..) {
                let name =
                    format!("{} on {}, lap {number}", self.driver, provenance.circuit.as_deref().unwrap_or_default());
                laps.push(Lap::with_provenance(samples, Provenance { name, ..provenance })?);
            }
        }
        ensure!(!laps.is_empty(), "{} did not complete a flying lap", self.driver);
        Ok(Some(laps))
    }
}
