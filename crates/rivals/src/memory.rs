//! What a driver keeps from one decision to the next.

use bytemuck::{Pod, Zeroable};
use hairpin_env::driver::MEMORY;

use crate::control::Effort;
use crate::lane::Lane;
use crate::recovery::Trouble;

/// A driver's memory by name. All of it is zero when an episode starts. Snapshots hold it, so add only at the end.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Memory {
    /// 1 after the first decision.
    pub started: f32,
    pub effort: Effort,
    pub lane: Lane,
    pub trouble: Trouble,
}

impl Memory {
    /// Lends a seat's numbers to `decide` by name, and leaves them finite.
    #[inline]
    pub fn lend<T>(numbers: &mut [f32; MEMORY], decide: impl FnOnce(&mut Self) -> T) -> T {
        let decision = decide(&mut bytemuck::cast_slice_mut(&mut numbers[..size_of::<Self>() / size_of::<f32>()])[0]);
        if !numbers.iter().sum::<f32>().is_finite() {
            *numbers = [0.0; MEMORY];
        }
        decision
    }
}
