//! Between rows of a table and lanes, four numbers at a time.

use fearless_simd::prelude::*;

use super::{LANES, Wide};

/// Turns a row of four numbers for each lane into four vectors.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, row: impl Fn(usize) -> [f32; 4]) -> [Wide<S>; 4] {
    let mut quarters = [simd.load_four_interleaved_f32x4(&[0.0; 16]); 4];
    for (quarter, first) in quarters.iter_mut().zip([0, 4, 8, 12]) {
        let rows = [row(first), row(first + 1), row(first + 2), row(first + 3)];
        *quarter = simd.load_four_interleaved_f32x4(&bytemuck::cast(rows));
    }
    let [a, b, c, d] = quarters;
    let mut columns = [Wide::new(simd, 0.0); 4];
    for (index, column) in columns.iter_mut().enumerate() {
        *column = Wide(a[index].combine(b[index]).combine(c[index].combine(d[index])));
    }
    columns
}

/// Turns four vectors into a row of four numbers for each lane.
#[inline(always)]
pub fn scatter<S: Simd>(simd: S, columns: &[super::Lanes; 4]) -> [[f32; 4]; LANES] {
    let mut rows = [[0.0; 16]; 4];
    for (quarter, rows) in rows.iter_mut().enumerate() {
        let mut blocks = [fearless_simd::f32x4::splat(simd, 0.0); 4];
        for (block, column) in blocks.iter_mut().zip(columns) {
            *block = fearless_simd::f32x4::from_slice(simd, &column[4 * quarter..][..4]);
        }
        simd.store_four_interleaved_f32x4(blocks, rows);
    }
    bytemuck::cast(rows)
}
