//! Between rows of a table and lanes, four numbers at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use super::{Columns, LANES, Lanes, Wide};

/// Turns a row of four numbers for each lane into four vectors.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [Wide<S>; 4] {
    turn_halves([
        join(simd, row(0), row(4)),
        join(simd, row(1), row(5)),
        join(simd, row(2), row(6)),
        join(simd, row(3), row(7)),
    ])
}

/// As [`gather`], of the row that lies each lane's `share` of the way from one row to another.
#[inline(always)]
pub fn gather_between<S: Simd>(share: Wide<S>, rows: impl Fn(usize) -> [[f32; 4]; 2]) -> [Wide<S>; 4] {
    let (simd, mut blends) = (share.simd(), turn_halves([share; 4]));
    for (lane, blend) in blends.iter_mut().enumerate() {
        let (low, high) = (rows(lane), rows(lane + 4));
        *blend = join(simd, low[0], high[0]).towards(join(simd, low[1], high[1]), *blend);
    }
    turn_halves(blends)
}

/// Swaps structs for lanes: lane `i` of struct `j` in `to` becomes lane `j` of struct `i` in `from`.
#[inline(always)]
pub fn transpose<S: Simd, T: Columns>(simd: S, from: &[T; LANES], to: [&mut T; LANES]) {
    for column in 0..from[0].columns().len() {
        for half in 0..2 {
            let quads = gather(
                simd,
                #[inline(always)]
                |index| from[index].columns()[column].as_chunks().0[half],
            );
            for (lane, quad) in quads.into_iter().enumerate() {
                to[4 * half + lane].columns_mut()[column] = quad.store();
            }
        }
    }
}

/// Turns a pair of numbers for each lane into two vectors.
#[inline(always)]
pub fn gather_pairs<S: Simd>(simd: S, pair: impl Fn(usize) -> [f32; 2]) -> [Wide<S>; 2] {
    let mut pairs = [[0.0; 2]; LANES];
    for (lane, slot) in pairs.iter_mut().enumerate() {
        *slot = pair(lane);
    }
    let [low, high]: [[f32; LANES]; 2] = bytemuck::cast(pairs);
    let (first, second) = f32x8::load_array(simd, low).deinterleave(f32x8::load_array(simd, high));
    [Wide(first), Wide(second)]
}

/// Turns four vectors into a row of four numbers for each lane.
#[inline(always)]
pub fn scatter<S: Simd>(simd: S, [a, b, c, d]: &[Lanes; 4]) -> [[f32; 4]; LANES] {
    let mut rows = [[0.0; 4]; LANES];
    for (lane, both) in turn_halves([a.load(simd), b.load(simd), c.load(simd), d.load(simd)]).into_iter().enumerate() {
        let (low, high) = both.0.split();
        (rows[lane], rows[lane + 4]) = (low.to_array(), high.to_array());
    }
    rows
}

#[inline(always)]
fn join<S: Simd>(simd: S, low: [f32; 4], high: [f32; 4]) -> Wide<S> {
    Wide(f32x4::load_array(simd, low).combine(f32x4::load_array(simd, high)))
}

/// Transposes the square that four vectors' low halves make, and likewise their high halves.
#[inline(always)]
fn turn_halves<S: Simd>([a, b, c, d]: [Wide<S>; 4]) -> [Wide<S>; 4] {
    let ((ac_first, ac_last), (bd_first, bd_last)) = (zip_halves(a, c), zip_halves(b, d));
    let ((first, second), (third, fourth)) = (zip_halves(ac_first, bd_first), zip_halves(ac_last, bd_last));
    [first, second, third, fourth]
}

/// Within each half, the first two values of `a` and `b` in turn; and the last two.
#[inline(always)]
fn zip_halves<S: Simd>(a: Wide<S>, b: Wide<S>) -> (Wide<S>, Wide<S>) {
    // AVX does each in one instruction, which the portable operations have no name for.
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd().level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx2: Avx2, a: __m256, b: __m256) -> [__m256; 2] {
                [_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b)]
            }
        );
        let [first, last] = unpack(avx2, bytemuck::cast(a.store()), bytemuck::cast(b.store()));
        return (bytemuck::cast::<_, Lanes>(first).load(a.simd()), bytemuck::cast::<_, Lanes>(last).load(a.simd()));
    }
    let ((a_low, a_high), (b_low, b_high)) = (a.0.split(), b.0.split());
    let (low, high) = (a_low.interleave(b_low), a_high.interleave(b_high));
    (Wide(low.0.combine(high.0)), Wide(low.1.combine(high.1)))
}
