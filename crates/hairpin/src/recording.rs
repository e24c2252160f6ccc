//! Recording a driver's laps in the simulator.

use hairpin_base::settings::check_range;
use hairpin_base::{Result, ensure};
use hairpin_race::{CarState, Race, Venue};
use hairpin_telemetry::{Conduct, Lap, Provenance, Samples};

use crate::evaluate::Evaluation;
use crate::meeting::Meeting;
use crate::{Options, VecEnv, names};

const DEFAULT_LAPS: usize = 10;
const MAX_LAPS: usize = 10_000;
/// Flying laps in each race.
const STINT: usize = 3;
/// Seconds within which a rival is company, and a car ahead is being followed or could be passed.
const COMPANY: f64 = 1.0;
const FOLLOWING: f64 = 2.5;
/// A driver that is closing by more than this share of its speed is catching a car, and not yet following it.
const CATCHING: f64 = 0.03;
/// Seconds that are added to a gap, so that a moment nose to tail does not outweigh the rest.
const CLOSEST: f64 = 0.05;
/// Seconds after the start in which cars are side by side because the grid is.
const GETAWAY: f64 = 20.0;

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

/// The player's part in one race.
#[derive(Clone, Default)]
struct Tape {
    /// The time, x, y, z, speed, throttle and brake, since the line.
    rows: Vec<[f64; 7]>,
    /// The car as it was at the last step, and at the line.
    last: CarState,
    at_line: CarState,
    conduct: Conduct,
    laps: Vec<(Samples, Provenance)>,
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
            let track =
                options.supplied.tracks.get(name).map_or_else(|| names::track(name), |track| Ok(track.clone()))?;
            stint = if track.is_closed() { stint } else { 1 };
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
        for (place, race) in
            self.meeting.racing().filter(|&(_, race)| self.tapes[race].rows.is_empty()).collect::<Vec<_>>()
        {
            self.tapes[race].follow(&self.env.state(place)?, Race::venue_of(&self.env.races, place, false).0);
        }
        self.meeting.advance(&mut self.env)?;
        for (place, race) in self.meeting.racing() {
            self.tapes[race].follow(&self.env.final_state(place)?, Race::venue_of(&self.env.races, place, true).0);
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

impl Tape {
    fn follow(&mut self, cars: &[CarState], venue: &Venue) {
        let (me, track) = (cars[0], &venue.course.track);
        let [x, y, z] = me.xyz;
        let row = [me.tally.time_s, x, y, z, speed(&me), me.controls[1].into(), me.controls[2].into()];
        let before = self.rows.last().copied().unwrap_or(row);
        self.watch(cars, venue, row[0] - before[0]);
        if me.tally.laps > self.last.tally.laps {
            let share = ((f64::from(me.tally.race_s) - before[0]) / (row[0] - before[0])).clamp(0.0, 1.0);
            let line: [f64; 7] = std::array::from_fn(|part| before[part] + (row[part] - before[part]) * share);
            self.rows.push(line);
            let rows = std::mem::replace(&mut self.rows, vec![line]);
            // The lap from the grid is not kept, but how the driver behaved in it counts towards the next.
            if me.tally.laps > 1 || !track.is_closed() {
                let provenance = Provenance {
                    circuit: Some(track.name().into()),
                    track: Some(track.clone()),
                    car: Some(venue.seats[0].entry.car.clone()),
                    spoiled: me.tally.clean_laps == self.at_line.tally.clean_laps,
                    conduct: (venue.racers().len() > 1).then(|| std::mem::take(&mut self.conduct)),
                    ..Provenance::default()
                };
                self.laps.push((samples(&rows), provenance));
            }
            self.at_line = me;
        }
        self.rows.push(row);
        self.last = me;
    }

    /// Adds so many seconds to the driver's conduct.
    fn watch(&mut self, cars: &[CarState], venue: &Venue, seconds: f64) {
        let (me, car, track) = (&cars[0], &venue.seats[0].entry.car, &venue.course.track);
        self.conduct.faults += f64::from(me.tally.faults - self.last.tally.faults);
        let lead = |other: &CarState| {
            let metres = f64::from(other.s - me.s);
            if track.is_closed() { metres - track.length() * (metres / track.length()).round() } else { metres }
        };
        let gap = |other: &CarState| (lead(other).abs() - f64::from(car.length)).max(0.0) / speed(me).max(1e-3);
        let rivals = cars[1..].iter().filter(|other| other.present && !other.civilian && !other.tally.finished);
        if speed(me) < 2.0 * f64::from(car.length) || me.tally.finished {
            return;
        }
        self.conduct.company_s += seconds * f64::from(rivals.clone().any(|other| gap(other) < COMPANY));
        let Some(ahead) = rivals.filter(|other| lead(other) > 0.0).min_by(|a, b| lead(a).total_cmp(&lead(b))) else {
            return;
        };
        let is_out = (ahead.offset - me.offset).abs() > car.width;
        let is_steady = (speed(me) - speed(ahead)).abs() < CATCHING * speed(me);
        if gap(ahead) < FOLLOWING && !is_out && is_steady {
            self.conduct.following_s += seconds;
            self.conduct.closeness += seconds / (gap(ahead) + CLOSEST);
        }
        if gap(ahead) < COMPANY && me.tally.time_s > GETAWAY {
            self.conduct.chances_s += seconds;
            self.conduct.attempts_s += seconds * f64::from(gap(ahead) == 0.0 && speed(me) > speed(ahead));
        }
    }
}

fn speed(car: &CarState) -> f64 {
    car.velocity.iter().map(|part| part * part).sum::<f32>().sqrt().into()
}

fn samples(rows: &[[f64; 7]]) -> Samples {
    let (mut samples, column) = (Samples::default(), |part: usize| rows.iter().map(|row| row[part]).collect());
    (samples.time, samples.xy, samples.speed) =
        (column(0), rows.iter().map(|row| [row[1], row[2]]).collect(), column(4));
    [samples.z, samples.throttle, samples.brake] = [3, 5, 6].map(|part| Some(column(part)));
    samples
}
