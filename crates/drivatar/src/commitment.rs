//! How much of the track and of the car a driver uses.
//!
//! A cautious driver brakes for bends that the car could take flat out, and one who keeps to the middle of the road has
//! other corners than the racing line's. No small correction to the car's best lap gives those. So the network corrects
//! the lap that physics gives for this much commitment instead.

use hairpin_line::parts::{Limits, Path, Profile};
use serde::{Deserialize, Serialize};

use crate::car::Evidence;
use crate::cells::{LINE, SPEED, difference, dot, mean, quantile};
use crate::circuit::Circuit;
use crate::descent::{Unknown, descend};

/// Stations from one point of a path to the next.
const STRIDE: usize = 3;
/// The log of a top speed that holds nobody back.
const UNLIMITED: f64 = 0.1;
/// A top speed is believed only if it leaves this share of the error or less.
const TELLING: f64 = 0.9;

/// The shares are of the car's, and are kept as their logs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Commitment {
    /// From 0 on the racing line to 1 in the middle of the track: where it drives, and the path that sets its speeds.
    pub middling: f64,
    pub bending: f64,
    cornering: f64,
    braking: f64,
    engine: f64,
    wings: f64,
    top_speed: f64,
}

/// The fastest lap for a commitment.
pub struct Pass {
    pub limits: Limits,
    pub path: Path,
    /// The speed squared at each of the path's points.
    pub squares: Vec<f32>,
}

impl Commitment {
    /// The car's own limits, on the racing line.
    pub const FULL: Self = Self {
        middling: 0.0,
        bending: 0.0,
        cornering: 0.0,
        braking: 0.0,
        engine: 0.0,
        wings: 0.0,
        top_speed: UNLIMITED,
    };

    pub fn is_sound(&self) -> bool {
        self.values().iter().chain([&self.middling]).all(|value| value.abs() <= 4.0)
    }

    pub fn pass(&self, circuit: &Circuit, car: &Limits) -> Pass {
        let [_, cornering, braking, engine, wings, top_speed] = self.values().map(|log| libm::exp(log) as f32);
        let (limits, top_speed) =
            (car.less(1.0 - cornering, [1.0 - braking; 2]).using(engine, wings), top_speed * car.top_speed());
        let path = path(circuit, self.bending);
        let squares = Profile::capped(&path.places, path.closed, &limits, |_| top_speed * top_speed).reached;
        Pass { limits, path, squares }
    }

    /// The commitment that best explains some laps, after so many `rounds` of search from this one.
    pub fn fitted(&self, evidence: &[Evidence], car: &Limits, rounds: usize) -> Self {
        let (middling, has_edges) = (middling(evidence), evidence.iter().any(|(circuit, _)| circuit.has_edges));
        let errors = |values: &[f64; 6]| {
            let commitment = self.with(values);
            let errors = evidence.iter().flat_map(|(circuit, lap)| {
                difference(&commitment.pass(circuit, car).log_speeds(circuit), circuit.cells.channel(lap, SPEED))
            });
            errors.collect()
        };
        let unknown = |expected, hold, range| Unknown { expected, hold, range };
        let share = |hold| unknown(0.0, hold, [-3.0, 0.5]);
        let search = |mut start: [f64; 6], top_speed: f64, hold: f64| {
            start[5] = top_speed;
            let bending = unknown(middling, if has_edges { 0.01 } else { 1.0 }, [0.0, 1.5]);
            let unknowns = [
                bending,
                share(0.004),
                share(0.004),
                share(0.004),
                share(0.004),
                unknown(top_speed, hold, [-3.0, UNLIMITED]),
            ];
            descend(unknowns, start, rounds, errors)
        };
        let mut start = self.values();
        start[0] = (start[0] + middling - self.middling).clamp(0.0, 1.5);
        let speeds = evidence.iter().flat_map(|(circuit, lap)| circuit.cells.channel(lap, SPEED));
        let plateau = quantile(speeds.copied(), 0.97) - libm::log(car.top_speed().into());
        let (free, held) = (search(start, UNLIMITED, 1.0), search(start, plateau.clamp(-3.0, UNLIMITED), 0.004));
        Self { middling, ..self.with(&if held.1 < TELLING * free.1 { held.0 } else { free.0 }) }
    }

    fn values(&self) -> [f64; 6] {
        [self.bending, self.cornering, self.braking, self.engine, self.wings, self.top_speed]
    }

    fn with(&self, &[bending, cornering, braking, engine, wings, top_speed]: &[f64; 6]) -> Self {
        Self { middling: self.middling, bending, cornering, braking, engine, wings, top_speed }
    }
}

impl Pass {
    /// The mean in each cell of a value at each of its points.
    pub fn averages(&self, circuit: &Circuit, value: impl Fn(usize) -> f64) -> Vec<f64> {
        let series = hairpin_track::Series { len: self.squares.len(), closed: self.path.closed };
        circuit.cells.averages(|s| {
            let place = s / self.path.step;
            let [from, to] = [0, 1].map(|by| value(series.shifted(place as usize, by)));
            from + (to - from) * place.fract()
        })
    }

    pub fn log_speeds(&self, circuit: &Circuit) -> Vec<f64> {
        let speeds = self.averages(circuit, |point| f64::from(self.squares[point]).sqrt());
        speeds.into_iter().map(|speed| libm::log(speed.max(0.1))).collect()
    }
}

/// The path that is a `share` of the way from a circuit's spine to the middle of its track.
fn path(circuit: &Circuit, share: f64) -> Path {
    let (track, intervals) = (&circuit.track, circuit.track.stations().len() / STRIDE);
    let offset = |point: usize| share * circuit.middle(point as f64 * track.length() / intervals as f64);
    Path::new(track, (0..intervals + usize::from(!track.is_closed())).map(offset).collect())
}

/// How far some laps are towards the middle of the track. Where no edges are known, the shape of the path has to say.
fn middling(evidence: &[Evidence]) -> f64 {
    let (mut product, mut size) = (0.0, 0.0);
    for (circuit, lap) in evidence.iter().filter(|(circuit, _)| circuit.has_edges) {
        let middle = circuit.cells.averages(|s| circuit.middle(s));
        (product, size) = (product + dot(&middle, circuit.cells.channel(lap, LINE)), size + dot(&middle, &middle));
    }
    let guess = || mean(evidence.iter().map(|(circuit, _)| circuit.middling));
    if size > 0.0 { product / size } else { guess() }.clamp(0.0, 1.5)
}
