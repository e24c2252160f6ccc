//! One lap of a circuit, or one run of a stage.

use std::sync::Arc;

use hairpin_base::{Result, ensure};
use hairpin_track::Track;
use hairpin_vehicle::Car;
use serde::{Deserialize, Serialize};

/// The fewest and most samples in a lap.
pub const SAMPLES: std::ops::RangeInclusive<usize> = 10..=2_000_000;
/// No time, coordinate or speed is larger.
const LARGEST: f64 = 1e10;

/// A lap's channels. Each list that is given has one value for each sample.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Samples {
    /// Seconds. In a [`Lap`] they start at 0, and always rise.
    pub time: Vec<f64>,
    /// Metres east and north.
    pub xy: Vec<[f64; 2]>,
    /// Metres up.
    pub z: Option<Vec<f64>>,
    /// M/s.
    pub speed: Vec<f64>,
    /// From 0 to 1.
    pub throttle: Option<Vec<f64>>,
    /// From 0 to 1.
    pub brake: Option<Vec<f64>>,
}

/// What is known of where a lap came from.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// What messages call it, such as `stint.csv, lap 3`.
    pub name: String,
    /// What its source calls the circuit.
    pub circuit: Option<String>,
    /// What its source calls the driver.
    pub driver: Option<String>,
    /// What its source calls the car.
    pub vehicle: Option<String>,
    /// If its positions came from GPS, the latitude and longitude in degrees at which x and y are 0.
    pub origin: Option<[f64; 2]>,
    /// For a lap of our simulator, its track and its car.
    pub track: Option<Track>,
    /// See `track`.
    pub car: Option<Car>,
    /// Whether its source says that it left the course or touched a wall.
    pub spoiled: bool,
    /// For a lap among other cars in our simulator, how the driver treated them.
    pub conduct: Option<Conduct>,
}

/// How a driver treated other cars. The sums of several laps add up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conduct {
    /// Seconds with a rival within a second, ahead or behind.
    pub company_s: f64,
    /// Seconds in the tracks of a car close ahead, and the sum over them of one over the gap in seconds.
    pub following_s: f64,
    /// See `following_s`.
    pub closeness: f64,
    /// Seconds close behind a rival, and those of them in which the driver was drawing alongside.
    pub chances_s: f64,
    /// See `chances_s`.
    pub attempts_s: f64,
    /// Contacts that the stewards blamed on it.
    pub faults: f64,
}

/// One lap of a circuit, or one run of a stage. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Lap {
    samples: Arc<Samples>,
    provenance: Arc<Provenance>,
}

impl Lap {
    /// A lap from its channels. Time may start anywhere and must not go back. Of samples at one time, the first is kept.
    pub fn new(samples: Samples) -> Result<Self> {
        Self::with_provenance(samples, Provenance::default())
    }

    #[doc(hidden)]
    pub fn with_provenance(samples: Samples, provenance: Provenance) -> Result<Self> {
        samples.check()?;
        let samples = samples.in_rising_time();
        let count = samples.time.len();
        ensure!(count >= *SAMPLES.start(), "a lap needs {} samples at different times, not {count}", SAMPLES.start());
        Ok(Self { samples: Arc::new(samples), provenance: Arc::new(provenance) })
    }

    /// Its channels.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }

    /// Where it came from, such as `stint.csv, lap 3`; empty for a lap made from arrays.
    pub fn name(&self) -> &str {
        &self.provenance.name
    }

    #[doc(hidden)]
    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// Seconds from its first sample to its last.
    pub fn duration(&self) -> f64 {
        self.samples.time.last().copied().unwrap_or_default()
    }

    /// Metres driven, by its speed. Jitter in its positions would add to a length measured from them.
    pub fn length(&self) -> f64 {
        self.distances().last().copied().unwrap_or_default()
    }

    /// Likewise the metres up to each sample.
    #[doc(hidden)]
    pub fn distances(&self) -> Vec<f64> {
        let (Samples { time, speed, .. }, mut sum) = (self.samples(), 0.0);
        let step = |to: usize, from: usize| (time[to] - time[from]) * speed[to].midpoint(speed[from]);
        let sums = (0..time.len()).map(|index| {
            sum += step(index, index.saturating_sub(1));
            sum
        });
        sums.collect()
    }
}

impl Samples {
    fn check(&self) -> Result<()> {
        let count = self.time.len();
        ensure!(SAMPLES.contains(&count), "a lap has {} to {} samples, not {count}", SAMPLES.start(), SAMPLES.end());
        let (x, y): (Vec<_>, Vec<_>) = self.xy.iter().map(|&[x, y]| (x, y)).unzip();
        let (any, pedal) = (-LARGEST..=LARGEST, -0.05..=1.05);
        for (name, values, range, hint) in [
            ("time", Some(&self.time), &any, ""),
            ("x", Some(&x), &any, ""),
            ("y", Some(&y), &any, ""),
            ("z", self.z.as_ref(), &any, ""),
            ("speed", Some(&self.speed), &(0.0..=LARGEST), "; it must be 0 or more, in m/s"),
            ("throttle", self.throttle.as_ref(), &pedal, "; it must be from 0 to 1"),
            ("brake", self.brake.as_ref(), &pedal, "; it must be from 0 to 1"),
        ] {
            let Some(values) = values else { continue };
            ensure!(values.len() == count, "`{name}` has {} values for {count} times", values.len());
            let bad = values.iter().position(|value| !range.contains(value)).unwrap_or(count);
            ensure!(bad == count, "`{name}` is {:?} at sample {bad}{hint}", values[bad]);
        }
        let back = self.time.windows(2).position(|pair| pair[1] < pair[0]).map_or(count, |index| index + 1);
        ensure!(back == count, "`time` goes back at sample {back}; give one lap at a time");
        Ok(())
    }

    fn in_rising_time(&self) -> Self {
        let time = |index: usize| self.time[index] - self.time[0];
        let kept: Vec<_> = (0..self.time.len()).filter(|&index| index == 0 || time(index) > time(index - 1)).collect();
        let pick = |values: &Vec<f64>| kept.iter().map(|&index| values[index]).collect::<Vec<_>>();
        let pedal = |values: &Vec<f64>| pick(values).into_iter().map(|value| value.clamp(0.0, 1.0)).collect();
        Self {
            time: kept.iter().map(|&index| time(index)).collect(),
            xy: kept.iter().map(|&index| self.xy[index]).collect(),
            z: self.z.as_ref().map(pick),
            speed: pick(&self.speed),
            throttle: self.throttle.as_ref().map(pedal),
            brake: self.brake.as_ref().map(pedal),
        }
    }
}
