//! The same products where half or more of one side is zero, as it is after a ReLU. Skipping those is the only way
//! past the processor's limit on multiply-adds.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{Block, Grid, WIDTH, is_roomy, load};

/// Factors are taken this many at a time: one bit of a word for each, and the rows that they meet fit the nearest cache.
pub const SPAN: usize = 64;
/// The blocks of sums that are kept going: as many as fill half of AVX2's registers, and more where there is room.
const BLOCKS: usize = SPAN / WIDTH;
const WIDE: usize = 2 * BLOCKS;

impl Grid {
    /// Whether a product with `other` can skip this grid's zeros.
    pub(super) fn can_skip(&self, other: &Self) -> bool {
        self.sparse && self.columns.is_multiple_of(SPAN) && other.columns.is_multiple_of(SPAN)
    }

    /// As [`Grid::times`].
    #[inline(always)]
    pub(super) fn sparse_times<S: Simd>(
        &self,
        simd: S,
        other: &Self,
        finish: impl Fn(f32x16<S>, usize, usize) -> f32x16<S>,
    ) -> Self {
        if other.has_wide_spans::<S>() {
            self.sum_rows::<S, WIDE>(simd, other, finish)
        } else {
            self.sum_rows::<S, BLOCKS>(simd, other, finish)
        }
    }

    /// As [`Grid::transposed_times`].
    #[inline(always)]
    pub(super) fn sparse_transposed_times<S: Simd>(&self, simd: S, other: &Self) -> Self {
        if other.has_wide_spans::<S>() {
            self.sum_columns::<S, WIDE>(simd, other)
        } else {
            self.sum_columns::<S, BLOCKS>(simd, other)
        }
    }

    #[inline(always)]
    fn has_wide_spans<S: Simd>(&self) -> bool {
        is_roomy::<S>() && self.columns.is_multiple_of(WIDE * WIDTH)
    }

    #[inline(always)]
    fn sum_rows<S: Simd, const N: usize>(
        &self,
        simd: S,
        other: &Self,
        finish: impl Fn(f32x16<S>, usize, usize) -> f32x16<S>,
    ) -> Self {
        let (mut out, depth) = (Self::stale(self.rows, other.columns), self.columns / SPAN);
        let mut masks = vec![0; self.rows];
        for level in 0..depth {
            // The processor cannot foresee where a row's loop ends. It finds out sooner if the masks are ready.
            for (row, mask) in masks.iter_mut().enumerate() {
                *mask = nonzero(simd, self.span(row, level * BLOCKS));
            }
            for block in (0..other.columns / WIDTH).step_by(N) {
                let panel = other.panel::<N>(level * SPAN, block);
                for (row, &mask) in masks.iter().enumerate() {
                    let (factors, slots) = (self.span::<BLOCKS>(row, level * BLOCKS), out.span_mut::<N>(row, block));
                    let mut sums = if level > 0 { load(simd, slots) } else { [f32x16::splat(simd, 0.0); N] };
                    let values: &[f32; SPAN] = bytemuck::cast_ref(factors);
                    add_rows(simd, &mut sums, mask, &panel, |index| values[index]);
                    for (across, (slot, sum)) in slots.iter_mut().zip(sums).enumerate() {
                        *slot =
                            Block(if level + 1 < depth { sum } else { finish(sum, row, block + across) }.to_array());
                    }
                }
            }
        }
        out
    }

    #[inline(always)]
    fn sum_columns<S: Simd, const N: usize>(&self, simd: S, other: &Self) -> Self {
        let mut out = Self::zeros(self.columns, other.columns);
        // Copied to here, a column's factors are a fixed step apart.
        let mut strips = [[Block([0.0; WIDTH]); SPAN]; BLOCKS];
        for first in (0..self.rows).step_by(SPAN) {
            for level in 0..self.columns / SPAN {
                let mut bits = [0; SPAN];
                for row in 0..SPAN.min(self.rows - first) {
                    let factors = self.span(first + row, level * BLOCKS);
                    bits[row] = nonzero(simd, factors);
                    strips.iter_mut().zip(factors).for_each(|(strip, block)| strip[row] = *block);
                }
                transpose(&mut bits);
                for block in (0..other.columns / WIDTH).step_by(N) {
                    let theirs = other.panel::<N>(first, block);
                    for (column, &rows) in bits.iter().enumerate() {
                        let totals = out.span_mut(level * SPAN + column, block);
                        let mut sums = load(simd, totals);
                        let strip = &strips[column / WIDTH];
                        add_rows(simd, &mut sums, rows, &theirs, |row| strip[row].0[column % WIDTH]);
                        for (total, sum) in totals.iter_mut().zip(sums) {
                            *total = Block(sum.to_array());
                        }
                    }
                }
            }
        }
        out
    }

    /// The same span of the rows from `first` on. Past the end it repeats the last row.
    #[inline(always)]
    fn panel<const N: usize>(&self, first: usize, block: usize) -> [&[Block; N]; SPAN] {
        std::array::from_fn(|row| self.span((first + row).min(self.rows - 1), block))
    }
}

/// Adds each row whose bit is set, times its factor.
#[inline(always)]
fn add_rows<S: Simd, const N: usize>(
    simd: S,
    sums: &mut [f32x16<S>; N],
    mut bits: u64,
    rows: &[&[Block; N]; SPAN],
    factor: impl Fn(usize) -> f32,
) {
    while bits != 0 {
        let index = bits.trailing_zeros() as usize % SPAN;
        bits &= bits - 1;
        let factor = f32x16::splat(simd, factor(index));
        for (sum, values) in sums.iter_mut().zip(load(simd, rows[index])) {
            *sum = values.mul_add(factor, *sum);
        }
    }
}

/// A bit for each value that is not zero.
#[inline(always)]
fn nonzero<S: Simd>(simd: S, span: &[Block; BLOCKS]) -> u64 {
    let mut zeros = 0;
    for (block, values) in load(simd, span).into_iter().enumerate() {
        zeros |= values.simd_eq(0.0).to_bitmask() << (block * WIDTH);
    }
    !zeros
}

/// Transposes a square of bits, by swapping the off-diagonal halves, then quarters, and so on.
#[inline(always)]
fn transpose(bits: &mut [u64; SPAN]) {
    let mut mask = u64::MAX;
    for size in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << size;
        for (upper, lower) in bits.chunks_exact_mut(2 * size).map(|rows| rows.split_at_mut(size)) {
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = ((*upper >> size) ^ *lower) & mask;
                (*upper, *lower) = (*upper ^ (swapped << size), *lower ^ swapped);
            }
        }
    }
}
