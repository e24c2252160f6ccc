//! What tells one `line` driver's laps from another's at the same pace.

use hairpin_base::Result;
use hairpin_base::settings::check_range;
use hairpin_line::parts::{Corridor, Effort, Limits, Path};
use hairpin_line::reference_margin;
use hairpin_track::{Series, Track};
use hairpin_vehicle::Car;
use serde::Serialize;

use super::plan::Plan;

/// The share of the cornering that the most careful driver leaves unused.
const CARE: f32 = 0.15;
/// The share of its acceleration that the most patient driver gives up at the cornering limit.
const PATIENCE: f32 = 0.95;
/// Car lengths by which the latest apex is late, and the most car widths that this moves the line by.
const LATENESS: f64 = 2.5;
const SWING: f64 = 0.7;
/// The share of the track's width that the narrowest line leaves at each edge.
const SHYNESS: f64 = 0.18;
/// Car widths either side of a wanted line within which a smooth one is sought.
pub const SLACK: f64 = 0.1;

/// A scripted driver's style. The default is the racing line, at the limit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Persona {
    /// From -1, early, to 1, late.
    pub apex: f32,
    /// From 0 to 1, as are the rest: how much of the track it uses.
    pub width: f32,
    /// How much speed it carries through a corner.
    pub cornering: f32,
    /// How soon it is on the throttle out of one.
    pub throttle: f32,
}

impl Default for Persona {
    fn default() -> Self {
        Self { apex: 0.0, width: 1.0, cornering: 1.0, throttle: 1.0 }
    }
}

impl Persona {
    /// Refuses a part that is off its scale.
    pub fn check(&self) -> Result<()> {
        check_range("apex", self.apex, -1.0..=1.0)?;
        let parts = [("width", self.width), ("cornering", self.cornering), ("throttle", self.throttle)];
        parts.into_iter().try_for_each(|(name, value)| check_range(name, value, 0.0..=1.0))
    }

    pub(super) fn limits(&self, best: &Limits) -> Limits {
        best.less(CARE * (1.0 - self.cornering), [0.0; 2])
    }

    /// Its plan, given the `best` line and its own `limits`.
    pub(super) fn plan(&self, track: &Track, car: &Car, best: Path, limits: &Limits) -> Plan {
        let plan = Plan::fastest(self.path(track, car, best, limits), limits);
        if self.throttle == 1.0 {
            return plan;
        }
        let (places, mut squares) = (&plan.path.places, plan.profile.reached.clone());
        let laps = 1 + usize::from(plan.path.closed);
        for from in (0..laps * places.len() - 1).map(|index| index % places.len()) {
            let (place, squared, to) = (&places[from], squares[from], plan.point(from, 1));
            let held = PATIENCE * (1.0 - self.throttle) * (1.5 * limits.usage(place, squared)).min(1.0);
            let gain = limits.accelerations(place, squared)[0];
            squares[to] = squares[to].min(squared + 2.0 * (gain - held * gain.max(0.0)) * place.length);
        }
        // Once it is back to the speeds of the fastest lap, only the corner ahead holds it.
        let most = |index: usize| if squares[index] < plan.profile.reached[index] { squares[index] } else { f32::MAX };
        Plan::capped(plan.path.clone(), limits, |share| most(plan.nearest(share)).sqrt().max(car.length))
    }

    fn path(&self, track: &Track, car: &Car, mut path: Path, limits: &Limits) -> Path {
        let (stations, margin) = (track.stations(), reference_margin(car));
        if self.width < 1.0 {
            let corridor = Corridor::new(track, |_, at| {
                let margin = margin + SHYNESS * f64::from(1.0 - self.width) * (at.width_left + at.width_right);
                [margin - at.width_right, at.width_left - margin]
            });
            path = corridor.line(limits, Effort::Full);
        }
        if self.apex == 0.0 {
            return path;
        }
        let (series, offsets) = (Series { len: stations.len(), closed: path.closed }, at_stations(track, &path));
        let (length, swing) = (f64::from(car.length) / track.step(), SWING * f64::from(car.width));
        let late = (LATENESS * f64::from(self.apex) * length) as isize;
        let moves = (0..series.len).map(|index| offsets[series.shifted(index, -late)] - offsets[index]);
        let moves: Vec<_> = moves.map(|by| by.clamp(-swing, swing)).collect();
        let moves = series.blurred(&moves, (3.0 * length) as usize);
        near(track, car, |index| [offsets[index] + moves[index], SLACK], limits)
    }
}

/// A path's offset at each station.
pub fn at_stations(track: &Track, path: &Path) -> Vec<f64> {
    let density = (track.step() / path.step).round() as usize;
    path.offset.iter().step_by(density.max(1)).copied().collect()
}

/// The fastest line on the track that is as `wanted` at each station: near an offset, to within so many car widths.
pub fn near(track: &Track, car: &Car, wanted: impl Fn(usize) -> [f64; 2], limits: &Limits) -> Path {
    let margin = reference_margin(car);
    let corridor = Corridor::new(track, |index, at| {
        let (least, most) = (margin - at.width_right, at.width_left - margin);
        let [offset, slack] = wanted(index);
        let (middle, slack) = (offset.min(most).max(least), slack * f64::from(car.width));
        [least.max(middle - slack), most.min(middle + slack)]
    });
    corridor.line(limits, Effort::Full)
}
