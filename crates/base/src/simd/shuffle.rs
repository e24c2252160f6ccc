//! Between rows of a table and lanes, four numbers at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use super::{Columns, LANES, Lanes, Wide};

/// Turns a row of four numbers for each lane into four vectors.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [Wide<S>; 4] {
    let low = simd.load_four_interleaved_f32x4(&bytemuck::cast([row(0), row(1), row(2), row(3)]));
    let high = simd.load_four_interleaved_f32x4(&bytemuck::cast([row(4), row(5), row(6), row(7)]));
    let [[a, b, c, d], [e, f, g, h]] = [low, high];
    [Wide(a.combine(e)), Wide(b.combine(f)), Wide(c.combine(g)), Wide(d.combine(h))]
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

/// The row that lies `share` of the way from one row to another.
#[inline(always)]
pub fn blend<S: Simd>(simd: S, [from, to]: [[f32; 4]; 2], share: f32) -> [f32; 4] {
    let (from, to) = (f32x4::load_array(simd, from), f32x4::load_array(simd, to));
    (from + (to - from) * share).to_array()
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

/// Turns one half of four vectors into a row of four numbers for each of its four lanes.
#[inline(always)]
pub fn scatter<S: Simd>(simd: S, columns: &[Lanes; 4], half: usize) -> [[f32; 4]; 4] {
    let (mut blocks, mut rows) = ([f32x4::splat(simd, 0.0); 4], [0.0; 16]);
    for (block, column) in blocks.iter_mut().zip(columns) {
        *block = f32x4::from_slice(simd, &column[half % 2 * 4..][..4]);
    }
    simd.store_four_interleaved_f32x4(blocks, &mut rows);
    bytemuck::cast(rows)
}
