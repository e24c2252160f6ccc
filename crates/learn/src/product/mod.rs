//! Matrix products for small layers on a CPU, with the bias and the ReLU done in the same pass.
//!
//! At these sizes a general library spends as long packing, copying and allocating as it does multiplying. Unlike the
//! simulation's, the last bits of these depend on the processor.

mod dense;
mod narrow;
mod sparse;

use std::cell::RefCell;

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

/// The rows in a tile of a dense product.
const TILE: usize = 6;
const WIDTH: usize = 16;
/// Rows summed over at a time in a gradient, so that they stay in the cache.
const DEPTH: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Block([f32; WIDTH]);

/// How many dropped grids each thread keeps, and the most blocks in one. Clearing fresh memory would take a twentieth
/// of the time.
const MOST_SPARE: usize = 96;
const LARGEST_SPARE: usize = 1 << 15;

thread_local! {
    static SPARE: RefCell<Vec<Vec<Block>>> = const { RefCell::new(Vec::new()) };
}

/// A matrix whose rows are padded to whole blocks.
#[derive(Clone)]
pub struct Grid {
    blocks: Vec<Block>,
    /// Blocks from row to row. It is odd, so that a column does not crowd into a few of the cache's sets.
    stride: usize,
    /// Whether it came through a ReLU, and so is largely zero.
    sparse: bool,
    pub rows: usize,
    pub columns: usize,
}

impl Drop for Grid {
    fn drop(&mut self) {
        if self.blocks.capacity() > LARGEST_SPARE {
            return;
        }
        SPARE.with_borrow_mut(|spare| {
            spare.drain(..(spare.len() + 1).saturating_sub(MOST_SPARE));
            spare.push(std::mem::take(&mut self.blocks));
        });
    }
}

impl Grid {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let mut grid = Self::stale(rows, columns);
        grid.blocks.fill(Block::zeroed());
        grid
    }

    /// A grid that holds whatever an earlier one left, to be written over.
    fn stale(rows: usize, columns: usize) -> Self {
        // A tile of a gradient may read a little past the last column. What it makes of that is thrown away.
        let stride = (columns + TILE).div_ceil(WIDTH) | 1;
        // Shards differ by a few rows, so sizes are rounded up for them to share their memory.
        let room = rows.next_multiple_of(rows.clamp(1, DEPTH)) * stride;
        let fits = |spare: &Vec<Vec<Block>>| spare.iter().rposition(|blocks| blocks.capacity() == room);
        let spare = SPARE.with_borrow_mut(|spare| fits(spare).map(|index| spare.remove(index)));
        let mut blocks = spare.unwrap_or_else(|| Vec::with_capacity(room));
        blocks.resize(rows * stride, Block::zeroed());
        Self { blocks, stride, sparse: false, rows, columns }
    }

    pub fn from_rows<'a>(rows: impl ExactSizeIterator<Item = &'a [f32]>, columns: usize) -> Self {
        let mut grid = Self::stale(rows.len(), columns);
        for (blocks, row) in grid.blocks.chunks_mut(grid.stride).zip(rows) {
            blocks[columns / WIDTH..].fill(Block::zeroed());
            bytemuck::cast_slice_mut(blocks)[..columns].copy_from_slice(row);
        }
        grid
    }

    /// The values, row by row.
    pub fn to_vec(&self) -> Vec<f32> {
        let mut values = vec![0.0; self.rows * self.columns];
        if self.is_narrow() {
            // A call to copy each short row would cost more than the copying.
            for column in 0..self.columns {
                let places = values[column..].iter_mut().step_by(self.columns);
                places.zip(self.blocks.iter().step_by(self.stride)).for_each(|(to, block)| *to = block.0[column]);
            }
        } else {
            values.chunks_mut(self.columns).zip(0..).for_each(|(to, row)| to.copy_from_slice(self.row(row)));
        }
        values
    }

    /// Becomes `self × keep + other × share`.
    pub fn blend(&mut self, keep: f32, other: &Self, share: f32) {
        dispatch!(Level::new(), simd => for (ours, theirs) in self.blocks.iter_mut().zip(&other.blocks) {
            let more = f32x16::load_array(simd, theirs.0) * share;
            *ours = Block(f32x16::load_array(simd, ours.0).mul_add(keep, more).to_array());
        });
    }

    pub fn sum_of_squares(&self) -> f32 {
        let blocks = self.columns.div_ceil(WIDTH);
        dispatch!(Level::new(), simd => {
            let mut sum = 0.0;
            for row in self.blocks.chunks(self.stride) {
                sum += narrow::dot(simd, &row[..blocks], row);
            }
            sum
        })
    }

    /// One row with the sum of each column.
    pub fn column_sums(&self) -> Self {
        let mut sums = Self::zeros(1, self.columns);
        dispatch!(Level::new(), simd => for row in self.blocks.chunks(self.stride) {
            for (total, block) in sums.blocks.iter_mut().zip(&row[..self.columns.div_ceil(WIDTH)]) {
                *total = Block((f32x16::load_array(simd, total.0) + f32x16::load_array(simd, block.0)).to_array());
            }
        });
        sums
    }

    /// `max(self × weights + bias, 0)`: a hidden layer's outputs.
    pub fn layer(&self, weights: &Self, bias: &Self) -> Self {
        dispatch!(Level::new(), simd => self.times(
            simd,
            weights,
            #[inline(always)]
            |sum, _, block| (sum + bias.load(simd, 0, block)).max(0.0),
        ))
    }

    /// `self × weights + bias`: the last layer's outputs.
    pub fn head(&self, weights: &Self, bias: &Self) -> Self {
        if weights.is_narrow() {
            return self.dots(&weights.transposed(), bias);
        }
        dispatch!(Level::new(), simd => self.dense_times(
            simd,
            weights,
            #[inline(always)]
            |sum, _, block| sum + bias.load(simd, 0, block),
        ))
    }

    /// `self × weights`, and zero wherever `gate` is: a gradient taken back through a layer and its ReLU.
    pub fn gated(&self, weights: &Self, gate: &Self) -> Self {
        dispatch!(Level::new(), simd => self.times(
            simd,
            weights,
            #[inline(always)]
            |sum, row, block| gate.load(simd, row, block).simd_gt(0.0).select(sum, f32x16::splat(simd, 0.0)),
        ))
    }

    /// `selfᵀ × other`: the gradient of a layer's weights, from its inputs and that of its outputs.
    pub fn transposed_times(&self, other: &Self) -> Self {
        if self.can_skip(other) {
            return dispatch!(Level::new(), simd => self.sparse_transposed_times(simd, other));
        }
        if other.is_narrow() && !self.is_narrow() {
            return other.transposed_times(self).transposed();
        }
        dispatch!(Level::new(), simd => self.dense_transposed_times(simd, other))
    }

    #[inline(always)]
    fn times<S: Simd>(&self, simd: S, other: &Self, finish: impl Fn(f32x16<S>, usize, usize) -> f32x16<S>) -> Self {
        let mut out = if self.can_skip(other) {
            self.sparse_times(simd, other, finish)
        } else {
            self.dense_times(simd, other, finish)
        };
        out.sparse = true;
        out
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &bytemuck::cast_slice(&self.blocks[row * self.stride..])[..self.columns]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.blocks[row * self.stride..])[..self.columns]
    }

    /// `N` blocks of a row, from block `first` on.
    #[inline(always)]
    fn span<const N: usize>(&self, row: usize, first: usize) -> &[Block; N] {
        self.blocks[row * self.stride + first..].first_chunk().expect("a whole span")
    }

    #[inline(always)]
    fn span_mut<const N: usize>(&mut self, row: usize, first: usize) -> &mut [Block; N] {
        self.blocks[row * self.stride + first..].first_chunk_mut().expect("a whole span")
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, row: usize, block: usize) -> f32x16<S> {
        f32x16::load_array(simd, self.blocks[row * self.stride + block].0)
    }
}

/// Whether a block fits one register, as with AVX-512. There are then 32 of them, so a kernel keeps more sums going.
#[inline(always)]
fn is_roomy<S: Simd>() -> bool {
    S::f32s::LEN == WIDTH
}

#[inline(always)]
fn load<S: Simd, const N: usize>(simd: S, blocks: &[Block; N]) -> [f32x16<S>; N] {
    let mut values = [f32x16::splat(simd, 0.0); N];
    for (value, block) in values.iter_mut().zip(blocks) {
        *value = f32x16::load_array(simd, block.0);
    }
    values
}
