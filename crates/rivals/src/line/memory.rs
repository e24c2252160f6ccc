//! What drivers keep from one decision to the next.

use hairpin_base::columns;
use hairpin_base::simd::{Columns, Lanes, Simd, Wide};
use hairpin_env::driver::MEMORY;

use super::control::Effort;
use super::duel::Duel;
use super::errands::Errands;
use super::lane::Lane;
use super::mood::Mood;
use super::recovery::Trouble;
use super::tactics::Resolve;

columns! {
    /// A crew's memory by name. All of it is zero when an episode starts. Snapshots hold it, so add only at the end.
    pub struct Memory {
        /// 1 after the first decision.
        pub started: Lanes,
        pub effort: Effort,
        pub lane: Lane,
        pub trouble: Trouble,
        pub mood: Mood,
        pub duel: Duel,
        pub errands: Errands,
        pub resolve: Resolve,
    }
}

impl Memory {
    #[inline(always)]
    pub fn named(numbers: &mut [Lanes; MEMORY]) -> &mut Self {
        &mut bytemuck::cast_slice_mut(&mut numbers[..size_of::<Self>() / size_of::<Lanes>()])[0]
    }

    /// Lets any driver whose numbers are not finite start afresh.
    #[inline(always)]
    pub fn keep_finite<S: Simd>(&mut self, simd: S) {
        let mut sum = Wide::new(simd, 0.0);
        for column in self.columns() {
            sum += *column;
        }
        (!sum.abs().lt(f32::MAX)).lanes().for_each(|lane| self.clear_lane(lane));
    }
}
