//! What a scripted driver means to do, for a car that somebody else's controller has to steer.

use hairpin_base::simd::Lanes;

use super::{Crew, View};

/// Seconds in which a car is to reach a driver's target speed. Before a corner, that is the speed which its plan has
/// so much later.
pub const SPEED_LEAD: f32 = 0.3;

/// Tells where a [`Pilot`](super::Pilot) is making for. It decides nothing, so it can be asked at any moment.
pub trait Navigator {
    /// East and north of the view's origin, the point of each driver's route that is `ahead` of its car by so many
    /// metres of the centre line.
    fn route(&self, view: &View, crew: &Crew, ahead: &Lanes) -> [Lanes; 2];

    /// Each driver's target speed in m/s, and the most of the throttle that it would use to get there.
    fn pace(&self, view: &View, crew: &Crew) -> [Lanes; 2];
}
