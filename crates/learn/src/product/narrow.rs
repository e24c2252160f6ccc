//! A last layer has only a few outputs. Padded to a block they would be mostly waste, so its products run the other
//! way, with the inputs across the block.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::{Block, Grid, TILE, WIDTH};

impl Grid {
    pub(super) fn is_narrow(&self) -> bool {
        self.columns <= TILE
    }

    /// `self × weights + bias`, given the weights with a row for each output.
    pub fn dots(&self, transposed: &Self, bias: &Self) -> Self {
        let (mut out, blocks) = (Self::zeros(self.rows, transposed.rows), self.columns.div_ceil(WIDTH));
        let rows = self.blocks.chunks(self.stride).zip(out.blocks.chunks_mut(out.stride));
        dispatch!(Level::new(), simd => for (inputs, outputs) in rows {
            let outputs = bytemuck::cast_slice_mut::<_, f32>(outputs).iter_mut().zip(bias.row(0));
            for ((output, bias), weights) in outputs.zip(transposed.blocks.chunks(transposed.stride)) {
                *output = bias + dot(simd, &inputs[..blocks], weights);
            }
        });
        out
    }

    pub fn transposed(&self) -> Self {
        let mut out = Self::zeros(self.columns, self.rows);
        for row in 0..self.rows {
            let blocks = out.blocks[row / WIDTH..].iter_mut().step_by(out.stride);
            blocks.zip(self.row(row)).for_each(|(block, value)| block.0[row % WIDTH] = *value);
        }
        out
    }
}

#[inline(always)]
pub(super) fn dot<S: Simd>(simd: S, ours: &[Block], theirs: &[Block]) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for (ours, theirs) in ours.iter().zip(theirs) {
        sums = f32x16::load_array(simd, ours.0).mul_add(f32x16::load_array(simd, theirs.0), sums);
    }
    sums.reduce_sum()
}
