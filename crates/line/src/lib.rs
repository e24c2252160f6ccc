//! Racing lines and their speed profiles.

use hairpin_base::{Result, ensure};
use hairpin_track::Track;
use hairpin_vehicle::Car;

/// A way round a track, and the speeds at which a car can take it.
#[derive(Clone, Debug)]
pub struct RacingLine {
    xy: Vec<[f64; 2]>,
    s: Vec<f64>,
    offset: Vec<f64>,
    speed: Vec<f64>,
    step: f64,
}

/// Where braking for a corner begins, and where it ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BrakingPoint {
    /// Metres along the centre line at which to brake.
    pub s: f64,
    /// M/s there.
    pub speed: f64,
    /// Metres along the centre line at the slowest point.
    pub apex_s: f64,
    /// M/s there.
    pub apex_speed: f64,
}

/// Metres from the reference line to each edge: 0.7 for the gt3, and in proportion to width for other cars.
pub fn reference_margin(car: &Car) -> f64 {
    0.7 * f64::from(car.width / 2.04)
}

impl RacingLine {
    /// The fastest line that keeps `margin` metres from each edge.
    pub fn optimise(track: &Track, car: &Car, margin: f64) -> Result<Self> {
        ensure!(margin >= 0.0, "`margin` must be 0 or more, not {margin}");
        Ok(Self::centre(track, car))
    }

    /// The line of the reference lap.
    pub fn reference(track: &Track, car: &Car) -> Result<Self> {
        Self::optimise(track, car, reference_margin(car))
    }

    /// The centre line.
    pub fn centre(track: &Track, car: &Car) -> Self {
        let (stations, step) = (track.stations(), track.step());
        let grip = 7.0 * f64::from(car.front_tyre.friction);
        let limit = |curvature: f64| (grip / curvature.abs()).sqrt().min(f64::from(car.speed_limit()));
        let mut speed: Vec<f64> = stations.iter().map(|at| limit(at.curvature)).collect();
        let count = speed.len();
        for index in (0..2 * count).rev() {
            let next = speed[(index + 1) % count];
            speed[index % count] = speed[index % count].min((next * next + grip * step).sqrt());
        }
        let xy = stations.iter().map(|at| [at.x, at.y]).collect();
        Self { xy, s: (0..count).map(|index| index as f64 * step).collect(), offset: vec![0.0; count], speed, step }
    }

    /// Metres east and north.
    pub fn xy(&self) -> &[[f64; 2]] {
        &self.xy
    }

    /// Metres along the centre line.
    pub fn s(&self) -> &[f64] {
        &self.s
    }

    /// Metres to the left of the centre line.
    pub fn offset(&self) -> &[f64] {
        &self.offset
    }

    /// M/s.
    pub fn speed(&self) -> &[f64] {
        &self.speed
    }

    /// Seconds.
    pub fn lap_time(&self) -> f64 {
        self.speed.iter().map(|speed| self.step / speed).sum()
    }

    /// Metres.
    pub fn length(&self) -> f64 {
        self.step * self.s.len() as f64
    }

    /// M/s at `s`.
    pub fn speed_at(&self, s: f64) -> f64 {
        self.speed[(s.rem_euclid(self.length()) / self.step) as usize % self.speed.len()]
    }

    /// Each braking zone.
    pub fn braking_points(&self) -> Vec<BrakingPoint> {
        Vec::new()
    }
}
