//! The model, and what it makes of a lap.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

use hairpin_base::{Context, Result, ensure};
use hairpin_telemetry::{Conduct, Lap};
use hairpin_track::Track;
use hairpin_vehicle::Car;
use serde::{Deserialize, Serialize};

use crate::Traits;
use crate::belief::Belief;
use crate::cells::{CHANNELS, Cells, LINE, SPEED, difference};
use crate::circuit::{Circuit, Outline, Placement, place, survey};
use crate::commitment::Commitment;
use crate::fit::check_names;
use crate::head::Head;
use crate::network::Network;
use crate::record::Record;
use crate::setting::{MISFIT, Setting};
use crate::spread::Spread;
use crate::trace::Trace;

/// How many tracks that it has not driven are kept ready.
const READY: usize = 4;

/// A model of how one person drives, which can race for them.
#[derive(Clone)]
pub struct Drivatar {
    pub(crate) name: String,
    pub(crate) friends: Vec<String>,
    pub(crate) car: Car,
    pub(crate) is_car_estimated: bool,
    pub(crate) commitment: Commitment,
    pub(crate) network: Network,
    /// The head before the circuits that it remembers, and after them.
    pub(crate) prior: Head,
    pub(crate) head: Head,
    /// The size of the network's error on a new circuit, in units of the shape.
    pub(crate) misfit: [f64; CHANNELS],
    /// The one that was driven last is last.
    pub(crate) visits: Vec<Visit>,
    pub(crate) conduct: Conduct,
    /// How many laps it has been given, and how many it has learnt from.
    pub(crate) counts: [usize; 2],
    pub(crate) left_out: Vec<LeftOut>,
    pub(crate) ready: Arc<Mutex<Ready>>,
}

/// Tracks that were lately asked about, by fingerprint. Drivatars of one car share it.
type Ready = Vec<(u64, Arc<Circuit>)>;

/// A circuit that it has driven.
#[derive(Clone)]
pub(crate) struct Visit {
    pub circuit: Arc<Circuit>,
    pub setting: Arc<Setting>,
    pub record: Record,
    /// How many laps the Drivatar had learnt from when it was last here.
    pub last_seen: usize,
}

/// A lap that was not learnt from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its place among all the laps that the Drivatar has been given, from 0.
    pub number: usize,
    /// Where it came from, or its number.
    pub lap: String,
    /// Why it was left out.
    pub reason: String,
}

/// How well predictive intervals held some laps' speeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The share of the speeds that lay inside.
    pub share: f64,
    /// The intervals' mean width, in m/s.
    pub mean_width: f64,
}

impl Drivatar {
    /// Its owner's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of the Drivatars that it treats as its owner would.
    pub fn friends(&self) -> &[String] {
        &self.friends
    }

    /// The same driver under another name, and with other friends.
    #[doc(hidden)]
    pub fn introduced(self, name: String, friends: Vec<String>) -> Result<Self> {
        check_names(&name, &friends)?;
        Ok(Self { name, friends, ..self })
    }

    /// How many laps it has learnt from.
    #[doc(hidden)]
    pub fn laps(&self) -> usize {
        self.counts[1]
    }

    /// The car that it was given, or that was estimated from its laps.
    pub fn car(&self) -> &Car {
        &self.car
    }

    /// The circuits that it has driven, the latest first. Each has a racing line for its centre line.
    pub fn tracks(&self) -> Vec<Track> {
        self.visits.iter().rev().map(|visit| visit.circuit.track.clone()).collect()
    }

    /// How it treats other cars.
    pub fn traits(&self) -> Traits {
        Traits::of(&self.conduct)
    }

    /// The latest of the laps that it did not learn from.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    /// The log of the density that it gives to a lap's line, speeds and pedals. It can be compared between Drivatars.
    ///
    /// On a circuit that it has not driven, a line means nothing without the `track`. A simulated lap brings its own.
    pub fn log_likelihood(&self, lap: &Lap, track: Option<&Track>) -> Result<f64> {
        let (cells, trace, belief) = self.meet(lap, track)?;
        let density = belief.errors.log_density(cells, &difference(&trace.values, &belief.mean), trace.has);
        if trace.has[LINE] {
            return Ok(density);
        }
        // The lap was its own track, so its line is typical by any Drivatar's prior.
        let line = Spread { local: vec![MISFIT[LINE]; trace.values.len()], factors: Vec::new() };
        let only_line = std::array::from_fn(|channel| channel == LINE);
        Ok(density + line.log_density(cells, &vec![0.0; trace.values.len()], only_line) - 0.5 * cells.count as f64)
    }

    /// How well its central intervals of a `level`, such as 0.9, hold the speeds of some laps.
    pub fn coverage(&self, laps: &[Lap], level: f64) -> Result<Coverage> {
        ensure!(level > 0.0 && level < 1.0, "`level` must be between 0 and 1, not {level}");
        ensure!(!laps.is_empty(), "there are no laps");
        let halve = |[low, high]: [f64; 2], _| {
            let middle = low.midpoint(high);
            if libm::erf(middle / std::f64::consts::SQRT_2) < level { [middle, high] } else { [low, middle] }
        };
        let (reach, mut sums) = ((0..50).fold([0.0, 9.0], halve)[0], [0.0; 3]);
        for lap in laps {
            let (cells, trace, belief) = self.meet(lap, None)?;
            let deviations = belief.deviations();
            for index in cells.span(SPEED) {
                let (mean, half) = (belief.mean[index], reach * deviations[index]);
                let is_inside = (trace.values[index] - mean).abs() <= half;
                crate::cells::add(
                    &mut sums,
                    &[1.0, is_inside.into(), libm::exp(mean + half) - libm::exp(mean - half)],
                    1.0,
                );
            }
        }
        Ok(Coverage { share: sums[1] / sums[0], mean_width: sums[2] / sums[0] })
    }

    /// A lap in its circuit's cells, and what was expected of it.
    fn meet(&self, lap: &Lap, track: Option<&Track>) -> Result<(Cells, Trace, Belief)> {
        let (outline, may_be_exact) = (Outline::of(lap), lap.provenance().origin.is_none());
        for visit in self.visits.iter().rev() {
            if let Some(placement) = place(&outline, &visit.circuit, may_be_exact) {
                return Ok((visit.circuit.cells, Trace::new(lap, &visit.circuit, &placement), self.belief_on(visit)));
            }
        }
        let given = track.or(lap.provenance().track.as_ref()).map(|track| self.ground(track)).transpose()?;
        if let Some((circuit, placement)) =
            given.and_then(|circuit| Some((Arc::clone(&circuit), place(&outline, &circuit, may_be_exact)?)))
        {
            return Ok((
                circuit.cells,
                Trace::new(lap, &circuit, &placement),
                self.belief_unseen(&self.setting(&circuit, &self.car)),
            ));
        }
        ensure!(track.is_none(), "the lap does not follow the track that was given");
        let circuit =
            survey("its path", &outline, &[], self.car.width.into()).within("no track can be made of the lap")?;
        let mut trace = Trace::new(lap, &circuit, &Placement::as_it_is(0.0));
        trace.has[LINE] = false;
        Ok((circuit.cells, trace, self.belief_unseen(&self.setting(&circuit, &self.car))))
    }

    pub(crate) fn setting(&self, circuit: &Circuit, car: &Car) -> Setting {
        Setting::new(circuit, car, &self.commitment)
    }

    /// A track, about its own car's racing line.
    pub(crate) fn ground(&self, track: &Track) -> Result<Arc<Circuit>> {
        let ready = || self.ready.lock().unwrap_or_else(PoisonError::into_inner);
        let found = ready().iter().find(|(known, _)| *known == track.fingerprint()).map(|(_, ground)| ground.clone());
        if let Some(ground) = found {
            return Ok(ground);
        }
        let (ground, mut ready) = (Arc::new(Circuit::of(track, &self.car)?), ready());
        ready.insert(0, (track.fingerprint(), ground.clone()));
        ready.truncate(READY);
        Ok(ground)
    }
}

impl fmt::Debug for Drivatar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (name, car, laps, circuits) = (&self.name, &self.car.name, self.counts[1], self.visits.len());
        write!(out, "Drivatar(name={name:?}, car={car:?}, laps={laps}, circuits={circuits})")
    }
}
