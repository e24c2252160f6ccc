//! Products in which every factor counts. A tile's sums stay in registers from its first term to its last.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::{Block, DEPTH, Grid, TILE, WIDTH, is_roomy, load};

/// The blocks across a tile where there is room. With one block, its sums fill most of AVX2's registers.
const WIDE: usize = 4;

type Tile<S, const N: usize> = [[f32x16<S>; N]; TILE];

impl Grid {
    /// As [`Grid::times`].
    #[inline(always)]
    pub(super) fn dense_times<S: Simd>(
        &self,
        simd: S,
        other: &Self,
        finish: impl Fn(f32x16<S>, usize, usize) -> f32x16<S>,
    ) -> Self {
        let mut out = Self::stale(self.rows, other.columns);
        if other.has_wide_tiles::<S>() {
            self.fill_tiles::<S, WIDE>(simd, other, &mut out, finish);
        } else {
            self.fill_tiles::<S, 1>(simd, other, &mut out, finish);
        }
        out
    }

    /// As [`Grid::transposed_times`].
    #[inline(always)]
    pub(super) fn dense_transposed_times<S: Simd>(&self, simd: S, other: &Self) -> Self {
        let mut out = Self::zeros(self.columns, other.columns);
        for (ours, theirs) in self.blocks.chunks(DEPTH * self.stride).zip(other.blocks.chunks(DEPTH * other.stride)) {
            let (ours, strides) = (bytemuck::cast_slice(ours), [self.stride * WIDTH, other.stride]);
            if other.has_wide_tiles::<S>() {
                out.add_outer_products::<S, WIDE>(simd, ours, theirs, strides);
            } else {
                out.add_outer_products::<S, 1>(simd, ours, theirs, strides);
            }
        }
        out
    }

    #[inline(always)]
    fn has_wide_tiles<S: Simd>(&self) -> bool {
        is_roomy::<S>() && self.columns.is_multiple_of(WIDE * WIDTH)
    }

    #[inline(always)]
    fn fill_tiles<S: Simd, const N: usize>(
        &self,
        simd: S,
        other: &Self,
        out: &mut Self,
        finish: impl Fn(f32x16<S>, usize, usize) -> f32x16<S>,
    ) {
        let blocks = (0..other.columns.div_ceil(WIDTH)).step_by(N);
        let spans: Vec<&[Block; N]> =
            blocks.clone().flat_map(|block| (0..self.columns).map(move |row| other.span(row, block))).collect();
        for first in (0..self.rows).step_by(TILE) {
            // A short last tile repeats the last row.
            let row = |index: usize| self.row((first + index).min(self.rows - 1));
            let [a, b, c, d, e, f] = [row(0), row(1), row(2), row(3), row(4), row(5)];
            for (block, panel) in blocks.clone().zip(spans.chunks_exact(self.columns)) {
                let mut sums = [[f32x16::splat(simd, 0.0); N]; TILE];
                for (k, theirs) in (0..self.columns).zip(panel) {
                    accumulate(simd, &mut sums, &[a[k], b[k], c[k], d[k], e[k], f[k]], theirs);
                }
                for (index, sums) in sums.into_iter().enumerate() {
                    let row = (first + index).min(self.rows - 1);
                    for (across, (slot, sum)) in out.span_mut::<N>(row, block).iter_mut().zip(sums).enumerate() {
                        *slot = Block(finish(sum, row, block + across).to_array());
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn add_outer_products<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        ours: &[f32],
        theirs: &[Block],
        strides: [usize; 2],
    ) {
        let depth = (ours.len() / strides[0]).min(DEPTH);
        let mut strip = [[0.0; TILE]; DEPTH];
        for first in (0..self.rows).step_by(TILE) {
            // These few columns meet every block, so they are worth bringing together.
            for (factors, row) in strip.iter_mut().zip(ours.chunks_exact(strides[0])) {
                factors.copy_from_slice(&row[first..first + TILE]);
            }
            for block in (0..self.columns.div_ceil(WIDTH)).step_by(N) {
                let mut sums = [[f32x16::splat(simd, 0.0); N]; TILE];
                for (factors, row) in strip[..depth].iter().zip(theirs.chunks_exact(strides[1])) {
                    accumulate(simd, &mut sums, factors, row[block..].first_chunk().expect("a whole tile"));
                }
                for (index, sums) in sums.into_iter().enumerate() {
                    if first + index < self.rows {
                        for (total, sum) in self.span_mut::<N>(first + index, block).iter_mut().zip(sums) {
                            *total = Block((f32x16::load_array(simd, total.0) + sum).to_array());
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn accumulate<S: Simd, const N: usize>(simd: S, sums: &mut Tile<S, N>, factors: &[f32; TILE], blocks: &[Block; N]) {
    let values = load(simd, blocks);
    for (sums, &factor) in sums.iter_mut().zip(factors) {
        for (sum, values) in sums.iter_mut().zip(values) {
            *sum = values.mul_add(factor, *sum);
        }
    }
}
