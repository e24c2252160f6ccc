//! Dense layers, summed in a fixed order.
//!
//! A matrix library picks its kernel by processor and batch size, and each kernel rounds differently. A policy that
//! drives in a race must not, or a seed would no longer fix the race.

use hairpin_base::simd::{LANES, Lanes, Level, Simd, Wide, dispatch};

/// Rows that share each load of a weight.
const ROWS: usize = 4;

/// One layer's numbers, laid out as PyTorch's `Linear` has them.
#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    /// A row of weights for each output.
    pub weight: Vec<f32>,
    /// One for each output.
    pub bias: Vec<f32>,
}

impl Layer {
    /// How many inputs it takes.
    pub fn inputs(&self) -> usize {
        self.weight.len() / self.bias.len().max(1)
    }
}

/// A layer with its outputs across the lanes: for each eight outputs, the bias and then each input's weights.
pub struct Dense {
    inputs: usize,
    blocks: Vec<Lanes>,
}

impl Dense {
    pub fn new(layer: &Layer) -> Self {
        let inputs = layer.inputs();
        let mut blocks = vec![Lanes::default(); layer.bias.len().div_ceil(LANES) * (1 + inputs)];
        for (output, (bias, weights)) in layer.bias.iter().zip(layer.weight.chunks(inputs)).enumerate() {
            let block = &mut blocks[output / LANES * (1 + inputs)..];
            block.iter_mut().zip([bias].into_iter().chain(weights)).for_each(|(to, from)| to[output % LANES] = *from);
        }
        Self { inputs, blocks }
    }

    /// The outputs' count, rounded up to whole vectors.
    pub fn stride(&self) -> usize {
        self.blocks.len() / (1 + self.inputs) * LANES
    }

    /// Takes rows that lie `stride` apart, and returns rows no lower than `floor` that lie [`Self::stride`] apart.
    pub fn apply(&self, level: Level, rows: &[f32], stride: usize, floor: f32) -> Vec<f32> {
        let mut outputs = vec![0.0; rows.len() / stride * self.stride()];
        for (rows, outputs) in rows.chunks(ROWS * stride).zip(outputs.chunks_mut(ROWS * self.stride())) {
            // A short group repeats its first row.
            let row = |index: usize| &rows.chunks(stride).nth(index).unwrap_or(rows)[..self.inputs];
            dispatch!(level, simd => self.multiply(simd, [0, 1, 2, 3].map(row), floor, outputs));
        }
        outputs
    }

    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, [a, b, c, d]: [&[f32]; ROWS], floor: f32, outputs: &mut [f32]) {
        for (index, block) in self.blocks.chunks(1 + self.inputs).enumerate() {
            let mut sums: [Wide<S>; ROWS] = [block[0].load(simd); ROWS];
            for ((((weights, a), b), c), d) in block[1..].iter().zip(a).zip(b).zip(c).zip(d) {
                let weights = weights.load(simd);
                sums = [sums[0] + weights * *a, sums[1] + weights * *b, sums[2] + weights * *c, sums[3] + weights * *d];
            }
            for (row, sum) in outputs.chunks_mut(self.stride()).zip(sums) {
                row[index * LANES..][..LANES].copy_from_slice(&*sum.max(floor).store());
            }
        }
    }
}
