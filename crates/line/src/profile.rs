//! The fastest speeds along a given path, and what each bend and metre of it costs.
//!
//! Everything works on the speed squared, which a steady force changes evenly with distance. Each place has a
//! cornering limit. A sweep backwards lowers it to what the brakes can meet, and a sweep forwards to what the engine
//! can reach.

use crate::limits::Limits;
use crate::path::{Place, neighbour};

/// Where a car cannot follow a path at all, as up a cliff, it is taken to crawl at this speed squared.
const CRAWL: f32 = 0.04;
/// A lap that is flat out all the way settles on its speeds within this many.
const MOST_LAPS: usize = 12;
/// The relative change by which slopes are measured. It is wide enough to smooth over the corners of tables.
const NUDGE: f32 = 0.02;

/// Speeds squared at each place on a path.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The most from which the car can still make every corner ahead.
    pub ceiling: Vec<f32>,
    /// The most that it can reach: on a flying lap of a circuit, or from rest on a stage.
    pub reached: Vec<f32>,
    cornering: Vec<f32>,
    closed: bool,
}

/// How the lap time changes with the path at one place.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    /// Seconds for each unit of half the curvature squared.
    pub bending: f64,
    /// Seconds for each metre to the next place.
    pub distance: f64,
}

/// One of the two sweeps.
#[derive(Clone, Copy)]
enum Sweep {
    Driving,
    Braking,
}

/// A path and the car on it.
struct Lap<'a> {
    places: &'a [Place],
    closed: bool,
    limits: &'a Limits,
}

impl Profile {
    /// The fastest that a car with these limits can go through these places.
    pub fn new(places: &[Place], closed: bool, limits: &Limits) -> Self {
        Self::capped(places, closed, limits, |_| f32::MAX)
    }

    /// Likewise, for a driver who keeps under a speed squared at each place's index.
    pub fn capped(places: &[Place], closed: bool, limits: &Limits, cap: impl Fn(usize) -> f32) -> Self {
        let lap = Lap { places, closed, limits };
        let most = |(index, place)| limits.corner_limit(place).min(cap(index)).max(CRAWL);
        let cornering: Vec<f32> = places.iter().enumerate().map(most).collect();
        let ceiling = lap.sweep(Sweep::Braking, cornering.clone());
        let mut reached = ceiling.clone();
        if !closed {
            reached[0] = 0.0;
        }
        Self { reached: lap.sweep(Sweep::Driving, reached), ceiling, cornering, closed }
    }

    /// Seconds from the first of the places to the end of the path.
    pub fn time(&self, places: &[Place]) -> f64 {
        places.iter().enumerate().map(|(index, place)| f64::from(place.length / self.mean_speed(index))).sum()
    }

    /// The slopes of [`time`](Self::time), by running both sweeps in reverse.
    pub(crate) fn costs(&self, places: &[Place], limits: &Limits) -> Vec<Cost> {
        let lap = Lap { places, closed: self.closed, limits };
        let per_metre = |index| f64::from(1.0 / self.mean_speed(index));
        let mut costs: Vec<_> =
            (0..places.len()).map(|index| Cost { bending: 0.0, distance: per_metre(index) }).collect();
        // Seconds saved for each unit of speed squared. Each place hands its worth to whatever holds it back.
        let mut worth: Vec<f32> = (places.iter().zip(&self.reached))
            .map(|(place, squared)| 0.5 * place.length / (squared * squared.sqrt()).max(CRAWL))
            .collect();
        lap.unsweep(Sweep::Driving, &self.reached, &self.ceiling, &mut worth, &mut costs);
        lap.unsweep(Sweep::Braking, &self.ceiling, &self.cornering, &mut worth, &mut costs);
        for (index, place) in places.iter().enumerate().filter(|(index, _)| worth[*index] > 0.0) {
            let (tighter, bending) = tightened(place, self.cornering[index]);
            let lost = self.cornering[index] - limits.corner_limit(&tighter).max(CRAWL);
            costs[index].bending += f64::from(worth[index] * lost.max(0.0) / bending);
        }
        costs
    }

    fn mean_speed(&self, index: usize) -> f32 {
        let next = neighbour(index, 1, self.reached.len(), self.closed);
        0.5 * (self.reached[index].sqrt() + self.reached[next].sqrt())
    }
}

impl Sweep {
    fn stride(self) -> isize {
        match self {
            Self::Driving => 1,
            Self::Braking => -1,
        }
    }
}

impl Lap<'_> {
    /// Lowers each speed to what can be got to from the one before it in the sweep.
    fn sweep(&self, sweep: Sweep, mut squares: Vec<f32>) -> Vec<f32> {
        let (count, mut from) = (squares.len(), self.start(sweep, &squares));
        for done in 1..if self.closed { MOST_LAPS * count } else { count } {
            let (to, chord) = self.next(sweep, from);
            let gain = self.gain(sweep, &self.places[from], squares[from]);
            let reached = (squares[from] + gain * self.places[chord].length).max(CRAWL);
            if done >= count && reached >= squares[to] {
                break;
            }
            squares[to] = squares[to].min(reached);
            from = to;
        }
        squares
    }

    /// Passes the worth of each speed that a sweep lowered back to the speed and the place that it came from.
    fn unsweep(&self, sweep: Sweep, squares: &[f32], bounds: &[f32], worth: &mut [f32], costs: &mut [Cost]) {
        let mut to = self.start(sweep, bounds);
        for _ in 0..squares.len() {
            let from = neighbour(to, -sweep.stride(), squares.len(), true);
            let (next, chord) = self.next(sweep, from);
            if next == to && squares[to] < bounds[to] && worth[to] > 0.0 {
                let (place, squared, length) =
                    (&self.places[from], squares[from].max(CRAWL), self.places[chord].length);
                let (tighter, bending) = tightened(place, squared);
                let gain = self.gain(sweep, place, squared);
                let by_speed = (gain - self.gain(sweep, place, squared * (1.0 - NUDGE))) / (squared * NUDGE);
                let lost = (gain - self.gain(sweep, &tighter, squared)).max(0.0);
                let passed = std::mem::take(&mut worth[to]);
                worth[from] += passed * (1.0 + by_speed * length).clamp(0.0, 1.05);
                costs[from].bending += f64::from(passed * lost * length / bending);
                costs[chord].distance -= f64::from(passed * gain);
            }
            to = from;
        }
    }

    /// Where a sweep begins. On a circuit that is the slowest place, which nothing before it is likely to lower.
    fn start(&self, sweep: Sweep, squares: &[f32]) -> usize {
        match sweep {
            _ if self.closed => (0..squares.len()).min_by(|&a, &b| squares[a].total_cmp(&squares[b])).unwrap_or(0),
            Sweep::Driving => 0,
            Sweep::Braking => squares.len() - 1,
        }
    }

    /// The next place in a sweep, and which of the two holds the length between them.
    fn next(&self, sweep: Sweep, from: usize) -> (usize, usize) {
        let to = neighbour(from, sweep.stride(), self.places.len(), self.closed);
        (to, if sweep.stride() > 0 { from } else { to })
    }

    /// The most that the speed squared can grow in a metre of the sweep.
    #[inline]
    fn gain(&self, sweep: Sweep, place: &Place, squared: f32) -> f32 {
        let [highest, lowest] = self.limits.accelerations(place, squared);
        match sweep {
            Sweep::Driving => 2.0 * highest,
            Sweep::Braking => -2.0 * lowest,
        }
    }
}

/// The place with a little more curvature, and the change in half its square. A place that is all but straight
/// counts as a gentle bend, so that the ratio of a cost to that change stays finite.
fn tightened(place: &Place, squared: f32) -> (Place, f32) {
    let size = place.curvature.abs().max(1.0 / squared);
    let more = (NUDGE * size).copysign(place.curvature);
    let lateral = [place.lateral[0], place.lateral[1] + more];
    (Place { curvature: place.curvature + more, lateral, ..*place }, NUDGE * size * size)
}
