//! Lines of sight.

use super::Terrain;
use crate::plane::{Spot, Vector, flat};

/// Metres between the places at which the ground is tried.
const STRIDE: f32 = 4.0;

impl Terrain {
    /// Whether the ground or a rock stands between two spots.
    #[doc(hidden)]
    pub fn hides(&self, from: Spot, to: Spot) -> bool {
        let (start, end) = (flat(from), flat(to));
        let (length, level) = (start.distance(end), |share: f32| from[2] + share * (to[2] - from[2]));
        let steps = (length / STRIDE.max(0.25 * self.spacing)) as u32 + 1;
        let mut shares = (1..steps).map(|step| step as f32 / steps as f32);
        shares.any(|share| self.height(start.towards(end, share)) > level(share))
            || self.rocks_along(start, end).any(|rock| {
                let nearest = rock.centre.onto(start, end);
                let top = rock.bump(nearest).map(|(rise, _)| rise + self.height(nearest));
                top.is_some_and(|top| top > level(start.distance(nearest) / length))
            })
    }
}
