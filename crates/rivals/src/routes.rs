//! The three ways round a track that a driver mixes: its line, and a lane on each side.
//!
//! The lanes are smooth lines in the two halves of the track, so cars that take one each can go through any corner
//! side by side, each at a speed that its own lane allows.

use hairpin_line::parts::{Corridor, Effort, Limits, Path};
use hairpin_track::Track;
use hairpin_vehicle::Car;

use crate::plan::{Mark, Plan};

/// How far a lane keeps from the track's edge and from its middle, in car widths.
const EDGE_MARGIN: f64 = 0.5;
const MIDDLE_MARGIN: f64 = 0.75;

/// A driver's plans for one track.
#[derive(Debug)]
pub struct Routes {
    pub line: Plan,
    /// Left, then right.
    pub lanes: [Plan; 2],
    /// Where the plans' positions are counted from.
    pub origin: [f64; 2],
    /// The length of a circuit. It is infinite on a stage, where nothing comes round again.
    lap: f32,
}

impl Routes {
    /// The plans of a driver with these limits whose own line is `path`.
    pub fn new(track: &Track, car: &Car, path: &Path, limits: &Limits) -> Self {
        let width = f64::from(car.width);
        let lanes = [1.0, -1.0].map(|side| {
            let corridor = Corridor::new(track, |station| {
                let half = 0.5 * (station.width_left + station.width_right);
                let outer = (half - EDGE_MARGIN * width).max(0.0);
                let inner = (MIDDLE_MARGIN * width).min(outer);
                let [inner, outer] = [inner, outer].map(|away| station.width_left - half + side * away);
                [inner.min(outer), inner.max(outer)]
            });
            Plan::fastest(track, &corridor.line(limits, Effort::Quick), limits)
        });
        let start = &track.stations()[0];
        let lap = if track.is_closed() { track.length() as f32 } else { f32::INFINITY };
        Self { line: Plan::fastest(track, path, limits), lanes, origin: [start.x, start.y], lap }
    }

    /// The line at `s`, with these weights of the left and right lanes mixed in. Its `speed` stays the line's.
    #[inline]
    pub fn at(&self, s: f32, weights: [f32; 2]) -> Mark {
        let (mut mark, mut mixed) = (self.line.at(s), 1.0 - weights[0] - weights[1]);
        for (lane, weight) in self.lanes.iter().zip(weights).filter(|(_, weight)| *weight > 0.0) {
            mixed += weight;
            mark = Mark { speed: mark.speed, ..mark.towards(&lane.at(s), weight / mixed.max(weight)) };
        }
        mark
    }

    /// The `s` a little way on.
    #[inline]
    pub fn after(&self, s: f32, metres: f32) -> f32 {
        if s + metres < self.lap { s + metres } else { s + metres - self.lap }
    }

    /// Metres along the centre line from one `s` to another, the short way round.
    #[inline]
    pub fn gap(&self, from: f32, to: f32) -> f32 {
        let gap = to - from;
        if gap.abs() > 0.5 * self.lap { gap - self.lap.copysign(gap) } else { gap }
    }
}
