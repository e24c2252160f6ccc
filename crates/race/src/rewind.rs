//! Taking one race of a batch back a few seconds, so that a learner can try again what went wrong.

use hairpin_base::simd::LANES;
use hairpin_vehicle::TICKS_PER_SECOND;

use crate::Races;
use crate::pack::Pack;

/// Ticks between snapshots. A race goes back to the one before last.
const PERIOD: u32 = 2 * TICKS_PER_SECOND;

/// Two recent snapshots of each race in a batch, both from its present episode.
pub struct Rewind {
    older: Vec<Pack>,
    newer: Vec<Pack>,
    ticks: u32,
}

impl Rewind {
    /// Starts from a batch as it stands.
    pub fn new(races: &Races) -> Self {
        Self { older: races.packs.clone(), newer: races.packs.clone(), ticks: 0 }
    }

    /// Keeps up with a step of the batch.
    pub fn follow(&mut self, races: &Races) {
        self.ticks += races.world.step_ticks();
        if self.ticks >= PERIOD {
            std::mem::swap(&mut self.older, &mut self.newer);
            self.newer.clone_from(&races.packs);
            self.ticks = 0;
        }
    }

    /// Notes that one race has begun an episode, which is as far back as it can now go.
    pub fn begin(&mut self, races: &Races, index: usize) {
        for packs in [&mut self.older, &mut self.newer] {
            packs[index / LANES].copy_lane(&races.packs[index / LANES], index % LANES);
        }
    }

    /// Puts one race back as it was two to four seconds ago.
    pub fn go_back(&mut self, races: &mut Races, index: usize) {
        races.packs[index / LANES].copy_lane(&self.older[index / LANES], index % LANES);
        races.set_ended(index, false);
        self.begin(races, index);
    }
}
