//! What a spectator sees of a race, besides its cars.

use hairpin_base::simd::LANES;

use crate::{Race, Races};

/// The length of one race, and its items in play.
#[derive(Clone, Debug)]
pub struct Spectacle {
    /// Laps to the finish, or 0 if there is none.
    pub laps: u32,
    /// The `s` and offset of each hazard on the road.
    pub hazards: Vec<[f32; 2]>,
    /// The `s` of each shell in flight, which may be laps beyond the track's length.
    pub shells: Vec<f32>,
    /// Whether each car has a boost running.
    pub boosting: Vec<bool>,
}

impl Race {
    /// The spectacle of one race of a batch, as it stands.
    pub fn spectacle(races: &Races, index: usize) -> Spectacle {
        let (pack, lane) = (&races.packs[index / LANES], index % LANES);
        let kits = || pack.seats(lane).map(|seat| &pack.runners[seat].kit);
        let shells = kits().filter(|kit| kit.shell[0][lane] > 0.0);
        Spectacle {
            laps: pack.marshal.laps[lane] as u32,
            hazards: pack.hazards(lane).collect(),
            shells: shells.map(|kit| pack.marshal.line[lane] + kit.shell[1][lane]).collect(),
            boosting: kits().map(|kit| kit.boost[lane] > 0.0).collect(),
        }
    }
}
