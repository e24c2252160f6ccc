//! The `[items]` and `[ramps]` tables of a director's file. docs/directors.md explains each key.

use hairpin_base::settings::check_range;
use hairpin_base::{Context, Result, ensure};
use hairpin_env::driver::Item;
use serde::{Deserialize, Serialize};

/// Item boxes, and what comes out of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Items {
    /// Boxes in a lap, at most. Raise it for more chaos.
    pub boxes: usize,
    /// The share that a boost adds to the engine's torque.
    pub boost_power: f32,
    /// Seconds that a boost lasts.
    pub boost_s: f32,
    /// Seconds for which a hazard slows a car.
    pub hazard_s: f32,
    /// Seconds for which a shell does.
    pub shell_s: f32,
    /// The leader's odds. Those of the cars in between are interpolated.
    pub first: Odds,
    /// The last car's.
    pub last: Odds,
}

/// The weight of each item in a draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Odds {
    boost: f32,
    hazard: f32,
    shell: f32,
}

/// Ramps, and tricks in the air.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ramps {
    /// Ramps in a lap, at most. Each needs a straight that is long enough to land on.
    pub count: usize,
    /// Seconds in the air at racing speed.
    pub flight_s: f32,
    /// Seconds that a trick takes. One that is not over by the landing fails.
    pub trick_s: f32,
    /// What a trick scores.
    pub points: u32,
    /// Seconds for which a failed trick slows the car.
    pub crash_s: f32,
}

impl Default for Items {
    fn default() -> Self {
        Self {
            boxes: 0,
            boost_power: 0.8,
            boost_s: 2.5,
            hazard_s: 1.0,
            shell_s: 2.0,
            first: Odds { boost: 1.0, hazard: 3.0, shell: 0.0 },
            last: Odds { boost: 3.0, hazard: 0.0, shell: 1.0 },
        }
    }
}

impl Default for Ramps {
    fn default() -> Self {
        Self { count: 0, flight_s: 0.9, trick_s: 0.4, points: 100, crash_s: 1.0 }
    }
}

impl Items {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        check_range("boxes", self.boxes, 0..=100)?;
        check_range("boost_power", self.boost_power, 0.0..=3.0)?;
        for (key, seconds) in [("boost_s", self.boost_s), ("hazard_s", self.hazard_s), ("shell_s", self.shell_s)] {
            check_range(key, seconds, 0.0..=30.0)?;
        }
        self.first.check().within("`first`").and(self.last.check().within("`last`"))
    }

    /// The item for a `draw` from 0 to 1, by a car that is a `share` of the way from first to last.
    pub(crate) fn draw(&self, share: f32, draw: f32) -> Item {
        let (first, last) = (self.first.shares(), self.last.shares());
        let mut below = 0.0;
        let mut items = Item::ALL.into_iter().zip(first.into_iter().zip(last));
        let drawn = items.find(|(_, (first, last))| {
            below += first + (last - first) * share;
            // Rounding must not leave a draw beyond the last item.
            below > 0.9999 * draw
        });
        drawn.map_or(Item::Boost, |(item, _)| item)
    }
}

impl Odds {
    fn check(&self) -> Result<()> {
        let mut weights = [("boost", self.boost), ("hazard", self.hazard), ("shell", self.shell)].into_iter();
        weights.try_for_each(|(key, weight)| check_range(key, weight, 0.0..=1e6))?;
        ensure!(self.boost + self.hazard + self.shell > 0.0, "give `boost`, `hazard` or `shell` a weight above 0");
        Ok(())
    }

    fn shares(self) -> [f32; 3] {
        [self.boost, self.hazard, self.shell].map(|weight| weight / (self.boost + self.hazard + self.shell))
    }
}

impl Ramps {
    /// Refuses settings that are out of range.
    pub fn check(&self) -> Result<()> {
        check_range("count", self.count, 0..=20)?;
        check_range("flight_s", self.flight_s, 0.2..=2.0)?;
        check_range("trick_s", self.trick_s, 0.0..=2.0)?;
        check_range("points", self.points, 0..=10_000)?;
        check_range("crash_s", self.crash_s, 0.0..=30.0)
    }
}
