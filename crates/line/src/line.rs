//! The finished racing line.

use hairpin_base::Result;
use hairpin_track::Track;
use hairpin_vehicle::Car;

use crate::corridor::Corridor;
use crate::limits::Limits;
use crate::optimiser::Effort;
use crate::path::{Path, neighbour};
use crate::profile::Profile;

/// The reference line's margin for the gt3, and that car's width, in metres.
const GT3_MARGIN: f64 = 0.7;
const GT3_WIDTH: f32 = 2.04;
/// A braking zone sheds at least this share of the speed. Anything less is a lift.
const LEAST_BRAKING: f64 = 0.03;

/// A way round a track, and the fastest that one car can take it.
///
/// Its lists have one value for each point. Points are in driving order and at most 2 m apart, and a circuit's first
/// is not repeated at the end.
///
/// ```
/// # use hairpin_line::RacingLine;
/// # use hairpin_track::Track;
/// # use hairpin_vehicle::Car;
/// let (track, car) = (Track::generate(7), Car::built_in("gt3")?);
/// let line = RacingLine::optimise(&track, &car, 1.0)?;
/// assert!(line.lap_time() < RacingLine::centre(&track, &car).lap_time());
/// # Ok::<(), hairpin_base::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RacingLine {
    xy: Vec<[f64; 2]>,
    s: Vec<f64>,
    offset: Vec<f64>,
    speed: Vec<f64>,
    step: f64,
    closed: bool,
    lap_time: f64,
    length: f64,
    braking_points: Vec<BrakingPoint>,
}

/// Where braking for a corner begins, and the corner's slowest point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BrakingPoint {
    /// Metres along the centre line at which to brake.
    pub s: f64,
    /// M/s there.
    pub speed: f64,
    /// Metres along the centre line at the slowest point. It is less than `s` if the start line lies between.
    pub apex_s: f64,
    /// M/s there.
    pub apex_speed: f64,
}

/// Metres from the reference line to each edge: 0.7 for the gt3, and in proportion to width for other cars.
pub fn reference_margin(car: &Car) -> f64 {
    GT3_MARGIN * f64::from(car.width / GT3_WIDTH)
}

impl RacingLine {
    /// The line with the lowest lap time that keeps the car's middle `margin` metres from each edge.
    ///
    /// It is an error if the margin is negative or NaN, or if the track is anywhere narrower than twice it.
    pub fn optimise(track: &Track, car: &Car, margin: f64) -> Result<Self> {
        let (corridor, limits) = (Corridor::inside(track, margin)?, Limits::of(car));
        Ok(Self::along(corridor.line(&limits, Effort::Full), &limits))
    }

    /// The line of the reference lap, which pace is measured against. Its margin is 0.7 m for the gt3, and in
    /// proportion to width for other cars.
    pub fn reference(track: &Track, car: &Car) -> Result<Self> {
        Self::optimise(track, car, reference_margin(car))
    }

    /// The centre line, with its speeds.
    pub fn centre(track: &Track, car: &Car) -> Self {
        Self::along(Path::new(track, vec![0.0; track.stations().len()]), &Limits::of(car))
    }

    fn along(path: Path, limits: &Limits) -> Self {
        let Path { step, closed, offset, xy, places } = path;
        let profile = Profile::new(&places, closed, limits);
        let speed: Vec<f64> = profile.reached.iter().map(|&squared| f64::from(squared).sqrt()).collect();
        Self {
            s: (0..xy.len()).map(|index| index as f64 * step).collect(),
            lap_time: profile.time(&places),
            length: places.iter().map(|place| f64::from(place.length)).sum(),
            braking_points: braking_points(&profile, &speed, step, closed),
            xy,
            offset,
            speed,
            step,
            closed,
        }
    }

    /// Metres east and north.
    pub fn xy(&self) -> &[[f64; 2]] {
        &self.xy
    }

    /// Metres along the track's centre line, evenly spaced from 0.
    pub fn s(&self) -> &[f64] {
        &self.s
    }

    /// Metres to the left of the centre line.
    pub fn offset(&self) -> &[f64] {
        &self.offset
    }

    /// M/s over the ground.
    pub fn speed(&self) -> &[f64] {
        &self.speed
    }

    /// Seconds for a flying lap of a circuit, or from a standing start to the end of a stage.
    pub fn lap_time(&self) -> f64 {
        self.lap_time
    }

    /// Metres over the ground, along the line itself.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// M/s at `s` metres along the centre line. It wraps round a circuit and stops at the ends of a stage.
    pub fn speed_at(&self, s: f64) -> f64 {
        let (count, place) = (self.speed.len(), s / self.step);
        let place = if self.closed { place.rem_euclid(count as f64) } else { place.clamp(0.0, (count - 1) as f64) };
        let index = (place as usize).min(count - 1);
        let (from, to) = (self.speed[index], self.speed[neighbour(index, 1, count, self.closed)]);
        from + (to - from) * (place - index as f64)
    }

    /// Each braking zone, in order of `s`.
    pub fn braking_points(&self) -> Vec<BrakingPoint> {
        self.braking_points.clone()
    }
}

/// Each run of falling speed in which the car is held back by a corner ahead, and not only by a hill.
fn braking_points(profile: &Profile, speed: &[f64], step: f64, closed: bool) -> Vec<BrakingPoint> {
    let moved = |index, by| neighbour(index, by, speed.len(), closed);
    let falls = |index| speed[moved(index, 1)] < speed[index];
    let peaks =
        (0..speed.len()).filter(|&index| falls(index) && !(moved(index, -1) != index && falls(moved(index, -1))));
    let zones = peaks.filter_map(|peak| {
        let run = || std::iter::successors(Some(peak), |&index| falls(index).then(|| moved(index, 1)));
        let (start, apex) = (run().find(|&index| profile.reached[index] >= profile.ceiling[index])?, run().last()?);
        let point = BrakingPoint {
            s: start as f64 * step,
            speed: speed[start],
            apex_s: apex as f64 * step,
            apex_speed: speed[apex],
        };
        (point.apex_speed < (1.0 - LEAST_BRAKING) * point.speed).then_some(point)
    });
    let mut points: Vec<_> = zones.collect();
    points.sort_by(|a, b| a.s.total_cmp(&b.s));
    points
}
