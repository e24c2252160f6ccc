//! Finding the fastest line through a corridor.
//!
//! The unknowns are the offsets at the gates. Near any line, the lap time behaves like
//!
//! ```text
//! Σ bending × curvature² / 2  +  Σ distance × chord length
//! ```
//!
//! with the weights that the speed profile's slopes give. Each round takes one Gauss-Newton step on that sum, kept
//! inside the corridor by a primal-dual barrier, and then moves the weights part of the way to the new line's. Only
//! part, because the slopes jump whenever a different point becomes a corner's slowest. The first rounds weigh all
//! bending alike, and so head for the line of least curvature.

use hairpin_vehicle::GRAVITY;

use crate::band::Quadratic;
use crate::corridor::Corridor;
use crate::limits::Limits;
use crate::path::{Chord, Path, cross, dot, neighbour, places};
use crate::profile::{Cost, Profile};

/// The barrier's first weight, as a share of the time from one gate to the next, and the share of that left at the end.
const FIRST_BARRIER: f64 = 0.1;
const LAST_BARRIER: f64 = 0.004;
/// Seconds that a car takes to settle into a turn. The speed profile knows nothing of that, so a line pays for
/// changing its cornering force faster.
const SETTLING: f64 = 0.2;
/// The share of its time that a corner at the limit costs even where the profile says that it is free.
const LEAST_BENDING: f64 = 0.002;

/// The share of the steering lock that a line may take, and seconds of penalty for each metre at a whole lock more.
const MOST_LOCK: f32 = 0.93;
const UNSTEERABLE: f64 = 100.0;

/// How long to work on a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Under half of the work, for a slightly slower lap.
    Quick,
    /// As much as gains anything.
    Full,
}

/// The state of the search.
struct Search<'a> {
    corridor: &'a Corridor,
    offsets: Vec<f64>,
    barrier: f64,
    /// How hard each gate's two ends push on the line.
    pushes: Vec<[f64; 2]>,
    costs: Vec<Cost>,
    /// Seconds for each unit of half the square of the change in curvature, from each gate to the next.
    twisting: Vec<f64>,
}

impl Corridor {
    /// The best line in this corridor for a car with these limits.
    pub fn line(&self, limits: &Limits, effort: Effort) -> Path {
        let (even_rounds, timed_rounds) = match effort {
            Effort::Quick => (7, 7),
            Effort::Full => (10, 24),
        };
        let mut search = Search::new(self, limits);
        let kept = libm::pow(LAST_BARRIER, 1.0 / f64::from(even_rounds + timed_rounds));
        (0..even_rounds).for_each(|_| search.step(kept));
        let mut best = (f64::INFINITY, search.offsets.clone());
        for round in 0..timed_rounds {
            let time = search.reweigh(limits, 3.0 / f64::from(6 + round));
            if time < best.0 {
                best = (time, search.offsets.clone());
            }
            search.step(kept);
        }
        self.path(&best.1)
    }
}

impl<'a> Search<'a> {
    fn new(corridor: &'a Corridor, limits: &Limits) -> Self {
        let offsets: Vec<f64> = corridor.bounds.iter().map(|[least, most]| 0.5 * (least + most)).collect();
        let places = places(&corridor.sections, &offsets, corridor.is_closed(), 1);
        let time = Profile::new(&places, corridor.is_closed(), limits).time(&places);
        // Weights that make the bending of the whole line cost a share of its time, as grip does.
        let bending: f64 = places.iter().map(|place| f64::from(place.length * place.curvature * place.curvature)).sum();
        let length: f64 = places.iter().map(|place| f64::from(place.length)).sum();
        let weight = 0.1 * time / (bending + 1.0 / length);
        let distance = 0.3 * time / length;
        let costs = places.iter().map(|place| Cost { bending: weight * f64::from(place.length), distance });
        let barrier = FIRST_BARRIER * time / offsets.len() as f64;
        let pushes = corridor.bounds.iter().map(|[least, most]| [2.0 * barrier / (most - least); 2]).collect();
        Self { corridor, costs: costs.collect(), twisting: vec![0.0; offsets.len()], barrier, pushes, offsets }
    }

    /// Moves the weights a `share` of the way to those of the present line, and returns its time with any penalty.
    fn reweigh(&mut self, limits: &Limits, share: f64) -> f64 {
        let (count, closed) = (self.offsets.len(), self.corridor.is_closed());
        let places = places(&self.corridor.sections, &self.offsets, closed, 1);
        let profile = Profile::new(&places, closed, limits);
        let costs = profile.costs(&places, limits);
        let mut unsteerable = 0.0;
        for (gate, cost) in self.costs.iter_mut().enumerate() {
            let squared = f64::from(profile.reached[gate]).max(0.1);
            let (speed, length) = (squared.sqrt(), f64::from(places[gate].length).max(1e-3));
            // Times curvature, this is the share of the grip in use.
            let usage = squared / f64::from(limits.cornering(GRAVITY));
            let [before, after] = [-1, 1].map(|by| costs[neighbour(gate, by, count, closed)].bending);
            let bending =
                0.5 * costs[gate].bending + 0.25 * (before + after) + LEAST_BENDING * usage * usage * length / speed;
            // A kink at a crawl may cost little time, but no car can steer it. Its weight grows until it is gone.
            let beyond_lock = f64::from(limits.lock_used(places[gate].curvature) - MOST_LOCK).max(0.0);
            unsteerable += beyond_lock * length;
            let bending = if beyond_lock > 0.0 {
                bending.max(cost.bending * (1.5 + 8.0 * beyond_lock).min(5.0))
            } else {
                bending
            };
            cost.bending += share * (bending - cost.bending);
            cost.distance += share * (costs[gate].distance.max(0.05 / speed) - cost.distance);
            let twisting = SETTLING * SETTLING * usage * usage * speed / length;
            self.twisting[gate] += share * (twisting - self.twisting[gate]);
        }
        profile.time(&places) + UNSTEERABLE * unsteerable
    }

    /// One Newton step on the weighted sum less `barrier` times the logarithm of each gap to the corridor's sides.
    fn step(&mut self, barrier_kept: f64) {
        let (mut sum, barrier) = (self.weighted_sum(), self.barrier);
        self.barrier *= barrier_kept;
        let gaps: Vec<[f64; 2]> = (self.offsets.iter().zip(&self.corridor.bounds))
            .map(|(offset, [least, most])| [offset - least, most - offset])
            .collect();
        for (gate, (gap, push)) in gaps.iter().zip(&self.pushes).enumerate() {
            sum.add(gate, [1.0], barrier / gap[1] - barrier / gap[0], push[0] / gap[0] + push[1] / gap[1]);
        }
        let moves = sum.minimum();
        let closing = moves.iter().zip(&gaps).map(|(change, gap)| (-change / gap[0]).max(change / gap[1]));
        let share = 0.95 / closing.fold(0.95, f64::max);
        if !moves.iter().all(|change| change.is_finite()) {
            return;
        }
        for (gate, (change, gap)) in moves.iter().zip(&gaps).enumerate() {
            self.offsets[gate] += share * change;
            for (side, opening) in [*change, -change].into_iter().enumerate() {
                let push = &mut self.pushes[gate][side];
                *push = ((barrier - *push * opening) / gap[side]).max(0.1 * *push);
            }
        }
    }

    fn weighted_sum(&self) -> Quadratic {
        let (sections, closed) = (&self.corridor.sections, self.corridor.is_closed());
        let (count, chords) = (sections.len(), Chord::all(sections, &self.offsets, closed));
        let moved = |gate, by| neighbour(gate, by, count, true);
        // How each chord stretches and turns as its two ends move left.
        let ends = |gate: usize, part: fn([f64; 2], [f64; 2]) -> f64| {
            [
                -part(chords[gate].direction, sections[gate].left),
                part(chords[gate].direction, sections[moved(gate, 1)].left),
            ]
        };
        let stretches: Vec<_> = (0..count).map(|gate| ends(gate, dot)).collect();
        let turns: Vec<_> = (0..count).map(|gate| ends(gate, cross).map(|rate| rate / chords[gate].length)).collect();
        // The curvature at the end of each chord, and its slopes with the three offsets from the chord's start.
        let bends: Vec<(f64, [f64; 3])> = (0..count)
            .map(|gate| {
                let next = moved(gate, 1);
                let curvature = chords[gate].curvature(&chords[next]);
                let per_length = 2.0 / (chords[gate].length + chords[next].length);
                let early = [0, 1].map(|end| -turns[gate][end] - 0.5 * curvature * stretches[gate][end]);
                let late = [0, 1].map(|end| turns[next][end] - 0.5 * curvature * stretches[next][end]);
                (curvature, [early[0], early[1] + late[0], late[1]].map(|slope| slope * per_length))
            })
            .collect();

        let mut sum = Quadratic::new(count);
        let fits = |gate: usize, reach: usize| closed || gate + reach < count;
        for gate in (0..count).filter(|&gate| fits(gate, 1)) {
            let (next, distance) = (moved(gate, 1), self.costs[gate].distance);
            sum.add(gate, stretches[gate], distance, 0.0);
            sum.add(gate, turns[gate], 0.0, distance * chords[gate].length);
            let ((curvature, slopes), (following, later)) = (bends[gate], bends[next]);
            if fits(gate, 2) {
                sum.add(gate, slopes, self.costs[next].bending * curvature, self.costs[next].bending);
            }
            if fits(gate, 3) {
                let slopes = [-slopes[0], later[0] - slopes[1], later[1] - slopes[2], later[2]];
                sum.add(gate, slopes, self.twisting[next] * (following - curvature), self.twisting[next]);
            }
        }
        sum
    }
}
