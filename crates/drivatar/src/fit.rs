//! Learning from laps: screening them into records, and fitting a head to those.

use std::sync::Arc;

use hairpin_base::{Context, Result, ensure, invalid};
use hairpin_line::parts::Limits;
use hairpin_telemetry::Lap;
use hairpin_track::Track;
use hairpin_vehicle::Car;

use crate::belief::LEAST_MISFIT;
use crate::car;
use crate::cells::{CHANNELS, LINE, add, difference, mean, square};
use crate::circuit::{Circuit, Placed, group};
use crate::commitment::Commitment;
use crate::drivatar::Visit;
use crate::head::{Head, Lesson};
use crate::network::Network;
use crate::record::Record;
use crate::setting::{MISFIT, Setting};
use crate::{Drivatar, LeftOut, file, population, screen, traits};

/// The most laps that are listed as left out, the most friends, and the most characters in a name.
pub const MOST_LEFT_OUT: usize = 100;
pub const MOST_FRIENDS: usize = 100;
pub const LONGEST_NAME: usize = 100;
/// Laps on other circuits after which one teaches half as much.
const HALF_LIFE: f64 = 60.0;
/// The network errs this many times more on a new circuit than on those that it was fitted to.
const NOVELTY: f64 = 1.4;

/// Rounds of search for a commitment in an update, which starts from the last one.
const UPDATE_ROUNDS: usize = 1;
/// The fewest laps in a row that a circuit must turn away to be begun again.
const REFUSALS: usize = 3;

/// What the laps do not say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FitOptions {
    /// The track that all the laps are of. The default is each lap's own, or one built from the laps.
    pub track: Option<Track>,
    /// The car that they were driven in. The default is their own, or an estimate.
    pub car: Option<Car>,
    /// The names of the Drivatars against which contact habits are repeated.
    pub friends: Vec<String>,
}

/// Whether laps with mistakes are left out, or mended.
enum Screening {
    Strict,
    Forgiving,
}

impl Drivatar {
    /// Fits one driver's laps, which are oldest first.
    pub fn fit(name: &str, laps: &[Lap], options: &FitOptions) -> Result<Self> {
        Ok(Self::fit_many(&[(name, laps)], options)?.remove(0))
    }

    /// Fits several drivers, who share a prior if they share a car. Each is then better known than from its laps alone.
    pub fn fit_many(drivers: &[(&str, &[Lap])], options: &FitOptions) -> Result<Vec<Self>> {
        ensure!(!drivers.is_empty(), "there are no drivers");
        let blank = |&(name, laps): &(&str, &[Lap])| Self::blank(name, laps, options).within(name);
        let mut field = drivers.iter().map(blank).collect::<Result<Vec<_>>>()?;
        let (laps, mut circuits) = (drivers.iter().flat_map(|(_, laps)| *laps).collect::<Vec<_>>(), Vec::new());
        let mut placed = group(&laps, &mut circuits, options.track.as_ref(), &field[0].car)?.into_iter();
        for (driver, (name, laps)) in field.iter_mut().zip(drivers) {
            let (blank, placed) = (driver.clone(), placed.by_ref().take(laps.len()).collect::<Vec<_>>());
            let left_out = driver.take(laps, placed.clone(), &circuits, options.car.is_some(), Screening::Strict);
            if driver.visits.is_empty() {
                *driver = blank;
                driver.take(laps, placed, &circuits, options.car.is_some(), Screening::Forgiving);
            }
            let reasons: Vec<_> = left_out.iter().take(3).map(|lap| format!("{}: {}", lap.lap, lap.reason)).collect();
            ensure!(!driver.visits.is_empty(), "{name}: no lap is fit to learn from ({})", reasons.join("; "));
        }
        population::fit(field.iter_mut().collect()).map(|()| field)
    }

    /// Learns from more laps, and gives those that it left out. With a `track`, they are all of that.
    pub fn update(&mut self, laps: &[Lap], track: Option<&Track>) -> Result<Vec<LeftOut>> {
        let (mut next, mut left_out) = self.given(laps, track)?;
        // First laps that were cheats or cuts would shut out all the honest ones, so a circuit is begun again when it has
        // turned away more in a row than it ever took.
        let is_refuted = |visit: &Visit| visit.record.pace.refusals() >= REFUSALS.max(visit.record.laps + 1);
        if next.visits.iter().any(is_refuted) {
            let is_kept =
                |old: &Visit| !next.visits.iter().any(|new| Arc::ptr_eq(&old.circuit, &new.circuit) && is_refuted(new));
            let visits = self.visits.iter().filter(|old| is_kept(old)).cloned().collect();
            let afresh = Self { visits, ..self.clone() }.given(laps, track)?;
            if afresh.0.visits.len() >= next.visits.len() {
                (next, left_out) = afresh;
            }
        }
        let leads = |visit: &Visit| {
            visit.setting.cells.log_time(&visit.record.present(visit.setting.cells)) < visit.setting.best_time
        };
        if left_out.len() < laps.len() {
            if next.is_car_estimated && next.visits.last().is_some_and(leads) {
                next.change_car(car::estimate(&population::evidence([&next]), &next.car)?);
            }
            next.commit(UPDATE_ROUNDS);
            next.settle();
        }
        *self = next;
        Ok(left_out)
    }

    /// A copy with some laps in its records, and those that it left out.
    fn given(&self, laps: &[Lap], track: Option<&Track>) -> Result<(Self, Vec<LeftOut>)> {
        let (mut next, mut circuits) =
            (self.clone(), self.visits.iter().map(|visit| Arc::clone(&visit.circuit)).collect());
        let placed = group(&laps.iter().collect::<Vec<_>>(), &mut circuits, track, &self.car)?;
        let left_out = next.take(laps, placed, &circuits, false, Screening::Strict);
        Ok((next, left_out))
    }

    fn blank(name: &str, laps: &[Lap], options: &FitOptions) -> Result<Self> {
        check_names(name, &options.friends)?;
        let typical = laps.get(laps.len() / 2).ok_or_else(|| invalid!("there are no laps"))?;
        let known = options.car.clone().or_else(|| laps.iter().rev().find_map(|lap| lap.provenance().car.clone()));
        Ok(Self {
            name: name.into(),
            friends: options.friends.clone(),
            is_car_estimated: known.is_none(),
            car: known.map_or_else(|| car::likely(typical), Ok)?,
            commitment: Commitment::FULL,
            network: Network::prior(),
            prior: Head::prior(),
            head: Head::prior(),
            misfit: MISFIT,
            visits: Vec::new(),
            conduct: Default::default(),
            counts: [0; 2],
            left_out: Vec::new(),
            ready: Arc::default(),
        })
    }

    /// Screens laps that have been `placed` on the `circuits`, and takes the good ones into its records.
    fn take(
        &mut self,
        laps: &[Lap],
        mut placed: Vec<Placed>,
        circuits: &[Arc<Circuit>],
        is_car_given: bool,
        screening: Screening,
    ) -> Vec<LeftOut> {
        for (lap, placed) in laps.iter().zip(&mut placed) {
            // Contact spoils a lap's speeds, and is the very thing that shows its conduct.
            let conduct = lap.provenance().conduct.filter(traits::is_sound);
            self.conduct = conduct.map_or(self.conduct, |new| traits::combined(&self.conduct, &new));
            if let Some(other) = lap
                .provenance()
                .car
                .as_ref()
                .filter(|other| **other != self.car && !is_car_given && !self.is_car_estimated)
            {
                *placed = Err(format!("driven in another car, the {}", other.name));
            }
        }
        let mut latest = Vec::new();
        for (number, circuit) in circuits.iter().enumerate() {
            let on_it = placed.iter().enumerate().filter_map(|(lap, at)| {
                at.as_ref().ok().filter(|at| at.0 == number).map(|at| (lap, (&laps[lap], at.1)))
            });
            let (indices, on_it): (Vec<_>, Vec<_>) = on_it.unzip();
            let Some(&last) = indices.last() else { continue };
            let known = self.visits.iter().position(|visit| Arc::ptr_eq(&visit.circuit, circuit));
            let mut visit = known
                .map_or_else(|| Visit::new(circuit, &self.car, &self.commitment), |index| self.visits.remove(index));
            let verdicts = match screening {
                Screening::Strict => screen::admit(&mut visit, &on_it, &self.car, !self.is_car_estimated),
                Screening::Forgiving => screen::forgive(&mut visit, &on_it),
            };
            verdicts
                .into_iter()
                .zip(indices)
                .filter_map(|(verdict, lap)| Some((verdict.err()?, lap)))
                .for_each(|(reason, lap)| placed[lap] = Err(reason));
            latest.extend((visit.record.laps > 0).then_some((last, visit)));
        }
        for (last, visit) in latest {
            self.visits.push(Visit { last_seen: self.counts[1] + placed[..=last].iter().flatten().count(), ..visit });
        }
        self.visits.sort_by_key(|visit| visit.last_seen);

        let left_out = placed.iter().zip(laps).zip(self.counts[0]..).filter_map(|((placed, lap), index)| {
            let lap = if lap.name().is_empty() { format!("lap {}", index + 1) } else { clipped(lap.name()) };
            Some(LeftOut {
                number: index,
                lap,
                reason: placed.as_ref().err()?.chars().take(2 * LONGEST_NAME).collect(),
            })
        });
        let left_out: Vec<_> = left_out.collect();
        self.counts = [self.counts[0] + laps.len(), self.counts[1] + laps.len() - left_out.len()];
        self.left_out.extend(left_out.iter().cloned());
        self.left_out.drain(..self.left_out.len().saturating_sub(MOST_LEFT_OUT));
        left_out
    }

    pub(crate) fn change_car(&mut self, car: Car) {
        (self.car, self.ready) = (car, Arc::default());
    }

    /// Searches for its commitment for so many `rounds`, and sets its circuits up for that and its car.
    pub(crate) fn commit(&mut self, rounds: usize) {
        self.commitment = self.commitment.fitted(&population::evidence([&*self]), &Limits::of(&self.car), rounds);
        for visit in &mut self.visits {
            visit.setting = Arc::new(Setting::new(&visit.circuit, &self.car, &self.commitment));
        }
    }

    /// Fits into a file, and fits its head. A circuit that there is no room for is forgotten, but not what it taught.
    pub(crate) fn settle(&mut self) {
        let rank = loop {
            match file::rank_that_fits(&self.visits) {
                None if self.visits.len() > 1 => {
                    self.prior = self.prior.taught(&[self.lesson(&self.visits[0], self.misfit)])
                }
                rank => break rank.unwrap_or(0),
            }
            self.visits.remove(0);
        };
        self.visits.iter_mut().for_each(|visit| visit.record.settle(rank, &visit.setting));
        let mut lessons: Vec<_> =
            self.visits.iter().map(|visit| self.lesson(visit, MISFIT.map(|size| 0.5 * size))).collect();
        let first = misfit(&self.prior.taught(&lessons), &lessons);
        lessons.iter_mut().zip(&self.visits).for_each(|(lesson, visit)| lesson.noise = noise(visit, first));
        let head = self.prior.taught(&lessons);
        lessons
            .iter_mut()
            .zip(&self.visits)
            .for_each(|(lesson, visit)| add(&mut lesson.departure, &visit.record.common, 1.0));
        (self.misfit, self.head) = (misfit(&head, &lessons).map(|size| NOVELTY * size), head);
    }

    pub(crate) fn lesson<'a>(&self, visit: &'a Visit, misfit: [f64; CHANNELS]) -> Lesson<'a> {
        let (setting, record) = (&*visit.setting, &visit.record);
        let lap = record.present(setting.cells);
        Lesson {
            setting,
            basis: self.network.basis(setting),
            departure: difference(&difference(&lap, &setting.reference), &record.common),
            noise: noise(visit, misfit),
            has: visit.teaches(),
            seconds: setting.cells.seconds(&lap),
            weight: libm::exp2(-(self.counts[1].saturating_sub(visit.last_seen) as f64) / HALF_LIFE),
        }
    }
}

impl Visit {
    pub fn new(circuit: &Arc<Circuit>, car: &Car, commitment: &Commitment) -> Self {
        let (setting, record) = (Arc::new(Setting::new(circuit, car, commitment)), Record::new(circuit.cells));
        Self { circuit: Arc::clone(circuit), setting, record, last_seen: 0 }
    }

    /// The channels in which it shows a style. Without real edges, the spine is the driver's own line.
    pub fn teaches(&self) -> [bool; CHANNELS] {
        std::array::from_fn(|channel| self.record.weights[channel] > 0.0 && (channel != LINE || self.circuit.has_edges))
    }
}

pub fn check_names(name: &str, friends: &[String]) -> Result<()> {
    ensure!(friends.len() <= MOST_FRIENDS, "a Drivatar can have {MOST_FRIENDS} friends at most");
    for name in friends.iter().map(String::as_str).chain([name]) {
        let is_plain = !name.trim().is_empty() && !name.contains(char::is_control);
        ensure!(
            is_plain && name.chars().count() <= LONGEST_NAME,
            "a name must be 1 to {LONGEST_NAME} characters on one line"
        );
    }
    Ok(())
}

/// The end of a name, if it is long.
fn clipped(name: &str) -> String {
    name.chars().skip(name.chars().count().saturating_sub(LONGEST_NAME)).collect()
}

/// The deviation of the error in a visit's mean, as a network with this `misfit` sees it.
fn noise(Visit { setting, record, .. }: &Visit, misfit: [f64; CHANNELS]) -> Vec<f64> {
    let parts = record.pooled.variances(setting).into_iter().zip(setting.sized(misfit)).enumerate();
    parts
        .map(|(index, (laps, misfit))| {
            (laps / record.weights[index / setting.cells.count].max(1.0) + square(misfit)).sqrt()
        })
        .collect()
}

/// The size of a head's errors in each channel; or what is expected, where no lesson has that channel.
fn misfit(head: &Head, lessons: &[Lesson]) -> [f64; CHANNELS] {
    let errors = |lesson: &Lesson| {
        lesson.setting.sizes(&difference(&lesson.departure, &head.departure(lesson.setting, &lesson.basis)))
    };
    let sizes: Vec<_> = lessons.iter().map(|lesson| (errors(lesson), lesson.has)).collect();
    std::array::from_fn(|channel| {
        let known: Vec<_> =
            sizes.iter().filter(|(_, has)| has[channel]).map(|(sizes, _)| square(sizes[channel])).collect();
        if known.is_empty() {
            MISFIT[channel] / NOVELTY
        } else {
            mean(known).sqrt().max(LEAST_MISFIT * MISFIT[channel])
        }
    })
}
