//! An evaluation or a ladder in portions, for other processes to run.
//!
//! A race's course follows from its seed and its number alone, so the portions add up to just what one process gives.

use std::ops::Range;

use hairpin_base::{Error, Result};
use hairpin_judge::{Ladder, Report, Results};
use hairpin_replay::Replay;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::evaluate::{Evaluation, Harvest};
use crate::ladder::Tournament;
use crate::{Options, parcel};

/// Races that are stepped together, so that fewer take no less time.
const PACK: usize = hairpin_base::simd::LANES;

/// The whole of a job.
#[derive(Serialize, Deserialize)]
struct Job {
    /// A ladder's labels; none for an evaluation.
    labels: Vec<String>,
    drivers: Vec<String>,
    options: Map<String, Value>,
}

/// Some of the races, in some of a ladder's legs.
#[derive(Serialize, Deserialize)]
struct Portion {
    legs: Range<usize>,
    races: Range<usize>,
}

/// What a portion gave: the results of each run from the `first` on, and perhaps the replay.
#[derive(Serialize, Deserialize)]
struct Yield {
    first: usize,
    runs: Vec<Results>,
    replay: Option<String>,
}

/// A job for [`run_portion`], and the portions of it.
pub type Shared = (String, Vec<String>);

impl Evaluation {
    /// Checks the job, and divides it between so many `workers`.
    pub fn share(driver: &str, options: &Options, workers: usize) -> Result<(Self, Shared)> {
        let (evaluation, _) = Self::new(driver, options, true)?;
        let job = Job { labels: Vec::new(), drivers: vec![driver.into()], options: options.values.clone() };
        let shared = (parcel::pack(&job)?, portions(1, evaluation.meeting.share.len(), workers));
        Ok((evaluation, shared))
    }

    /// The report, from what each portion gave.
    pub fn gather(&self, yields: &[String]) -> Result<Report> {
        let (mut runs, replay) = joined(yields)?;
        runs.iter_mut().for_each(|results| results.rename(self.meeting.drivers()));
        Ok(self.report((runs, replay)))
    }
}

impl Tournament {
    /// Checks the job, and divides it between so many `workers`.
    pub fn share(entries: &[(String, String)], options: &Options, workers: usize) -> Result<(Self, Shared)> {
        let (tournament, (labels, drivers)) = (Self::new(entries, options)?, entries.iter().cloned().unzip());
        let job = parcel::pack(&Job { labels, drivers, options: options.values.clone() })?;
        let portions = portions(tournament.legs.len(), tournament.meeting.share.len(), workers);
        Ok((tournament, (job, portions)))
    }

    /// The ladder, from what each portion gave.
    pub fn gather(&self, yields: &[String]) -> Result<Ladder> {
        joined(yields).map(|(legs, _)| self.rank(&legs))
    }
}

/// Runs a portion of a job on one thread. The `objects` are those that the job's names stand for.
pub fn run_portion(job: &str, portion: &str, objects: &Options) -> Result<String> {
    let (Job { labels, drivers, options }, _files) = parcel::open(job)?;
    let Portion { legs, races } = serde_json::from_str(portion).map_err(Error::failed)?;
    let (first, has_first_race) = (legs.start, races.start == 0);
    let options = Options { values: options, share: Some(races), ..objects.clone() }.set("threads", 1);
    let (runs, replay) = if labels.is_empty() {
        let begin = if has_first_race { Evaluation::filmed } else { Evaluation::new };
        let (mut evaluation, mut env) = begin(&drivers[0], &options, true)?;
        evaluation.harvest(&mut env)?
    } else {
        (Tournament::new(&labels.into_iter().zip(drivers).collect::<Vec<_>>(), &options)?.harvest(legs)?, None)
    };
    let replay = replay.as_ref().map(Replay::to_base64).transpose()?;
    serde_json::to_string(&Yield { first, runs, replay }).map_err(Error::failed)
}

/// About one for each worker, in order. Legs are divided before their races are.
fn portions(legs: usize, races: usize, workers: usize) -> Vec<String> {
    let cut = |total: usize, size: usize| (0..total).step_by(size).map(move |first| first..total.min(first + size));
    let size = races.div_ceil(workers.div_ceil(legs)).next_multiple_of(PACK);
    let all = cut(legs, legs.div_ceil(workers))
        .flat_map(|legs| cut(races, size).map(move |races| Portion { legs: legs.clone(), races }));
    all.map(|portion| serde_json::json!(portion).to_string()).collect()
}

fn joined(yields: &[String]) -> Result<Harvest> {
    let (mut whole, mut film) = (Vec::<Results>::new(), None);
    for text in yields {
        let Yield { first, runs, replay } = serde_json::from_str(text).map_err(Error::failed)?;
        for (run, results) in (first..).zip(runs) {
            match whole.get_mut(run) {
                Some(earlier) => earlier.join(results),
                None => whole.push(results),
            }
        }
        film = film.or(replay);
    }
    Ok((whole, film.as_deref().map(Replay::from_base64).transpose()?))
}
