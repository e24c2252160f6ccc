//! The same products where half or more of one side is zero, as it is after a ReLU. Skipping those is the only way
//! past the processor's limit on multiply-adds.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{Block, Grid, WIDTH};

/// The work goes in squares of this size: one bit of a word for each factor, and a square fits the nearest cache.
pub const SPAN: usize = 64;
const BLOCKS: usize = SPAN / WIDTH;

type Sums<S> = [f32x16<S>; BLOCKS];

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
        let (mut out, depth) = (Self::stale(self.rows, other.columns), self.columns / SPAN);
        for span in 0..other.columns / SPAN {
            for level in 0..depth {
                let square = other.square(level * SPAN, span);
                for row in 0..self.rows {
                    let factors = self.span(row, level);
                    let mut sums =
                        if level > 0 { load(simd, out.span(row, span)) } else { [f32x16::splat(simd, 0.0); BLOCKS] };
                    let values: &[f32; SPAN] = bytemuck::cast_ref(factors);
                    add_rows(simd, &mut sums, nonzero(simd, factors), &square, |index| values[index]);
                    for (block, (slot, sum)) in out.span_mut(row, span).iter_mut().zip(sums).enumerate() {
                        *slot = Block(
                            if level + 1 < depth { sum } else { finish(sum, row, span * BLOCKS + block) }.to_array(),
                        );
                    }
                }
            }
        }
        out
    }

    /// As [`Grid::transposed_times`].
    #[inline(always)]
    pub(super) fn sparse_transposed_times<S: Simd>(&self, simd: S, other: &Self) -> Self {
        let mut out = Self::zeros(self.columns, other.columns);
        for first in (0..self.rows).step_by(SPAN) {
            for level in 0..self.columns / SPAN {
                let (ours, mut bits) = (self.square(first, level), [0; SPAN]);
                for (bits, row) in bits.iter_mut().zip(ours).take(self.rows - first) {
                    *bits = nonzero(simd, row);
                }
                transpose(&mut bits);
                for span in 0..other.columns / SPAN {
                    let theirs = other.square(first, span);
                    for (column, &rows) in bits.iter().enumerate() {
                        let totals = out.span_mut(level * SPAN + column, span);
                        let mut sums = load(simd, totals);
                        add_rows(simd, &mut sums, rows, &theirs, |row| ours[row][column / WIDTH].0[column % WIDTH]);
                        for (total, sum) in totals.iter_mut().zip(sums) {
                            *total = Block(sum.to_array());
                        }
                    }
                }
            }
        }
        out
    }

    /// One span of the rows from `first` on. Past the end it repeats the last row.
    #[inline(always)]
    fn square(&self, first: usize, span: usize) -> [&[Block; BLOCKS]; SPAN] {
        std::array::from_fn(|row| self.span((first + row).min(self.rows - 1), span))
    }

    #[inline(always)]
    fn span(&self, row: usize, span: usize) -> &[Block; BLOCKS] {
        self.blocks[row * self.stride + span * BLOCKS..].first_chunk().expect("a whole span")
    }

    #[inline(always)]
    fn span_mut(&mut self, row: usize, span: usize) -> &mut [Block; BLOCKS] {
        self.blocks[row * self.stride + span * BLOCKS..].first_chunk_mut().expect("a whole span")
    }
}

/// Adds each row whose bit is set, times its factor.
#[inline(always)]
fn add_rows<S: Simd>(
    simd: S,
    sums: &mut Sums<S>,
    mut bits: u64,
    rows: &[&[Block; BLOCKS]; SPAN],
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

#[inline(always)]
fn load<S: Simd>(simd: S, [a, b, c, d]: &[Block; BLOCKS]) -> Sums<S> {
    [
        f32x16::load_array(simd, a.0),
        f32x16::load_array(simd, b.0),
        f32x16::load_array(simd, c.0),
        f32x16::load_array(simd, d.0),
    ]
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
