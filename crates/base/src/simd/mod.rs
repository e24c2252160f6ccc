//! Arithmetic on eight values at once, with the same bits at every SIMD level.
//!
//! State is stored as [`Lanes`] and computed on as [`Wide`]. Only correctly rounded operations are offered: no
//! approximate reciprocal, and minimum and maximum by comparison. A multiply-add is fused only where the code says so,
//! and then at every level.
//!
//! A kernel is a function generic over [`Simd`], entered through [`dispatch!`]. It and everything it calls must be
//! `#[inline(always)]`, or it is compiled without the level's instructions and runs many times slower.

mod columns;
mod real;
mod shuffle;
mod wide;

use std::sync::OnceLock;

pub use columns::{Columns, Lanes};
pub use fearless_simd::{Level, Simd, dispatch};
pub use real::Real;
pub use shuffle::{gather, gather_between, gather_pairs, scatter, transpose};
pub use wide::{Mask, Operand, Wide, against, dot, rotated};

use crate::{Result, settings};

/// How many values a vector holds, at every level. Sixteen is slower with AVX2, whose registers they overflow.
pub const LANES: usize = 8;

/// The levels that this processor can run, by name, slowest first.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let known = [
        ("sse2", best.as_sse2().map(Level::Sse2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("avx512", best.as_avx512().map(Level::Avx512)),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let known = [(if cfg!(target_arch = "aarch64") { "neon" } else { "scalar" }, Some(best))];
    known.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// The level to run at and its name: the one that `HAIRPIN_SIMD` names, or else the fastest.
pub fn chosen_level() -> Result<(&'static str, Level)> {
    static CHOSEN: OnceLock<Result<(&str, Level)>> = OnceLock::new();
    let choose = || {
        let levels = levels();
        let wanted = std::env::var("HAIRPIN_SIMD").unwrap_or_default();
        let found = levels.iter().rfind(|(name, _)| wanted.is_empty() || wanted.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| settings::unknown("HAIRPIN_SIMD level", &wanted, levels.iter().map(|l| l.0)))
    };
    CHOSEN.get_or_init(choose).clone()
}
