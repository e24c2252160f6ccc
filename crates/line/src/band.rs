//! Symmetric linear systems in which each unknown meets only its near neighbours round a ring.
//!
//! Numbering the ring from both ends at once (first, last, second, last but one...) makes its matrix a plain band of
//! twice the width, which Cholesky's method solves in linear time.

/// How far apart round the ring two unknowns of one term may be.
const REACH: usize = 3;
const WIDTH: usize = 2 * REACH;

/// A sum of convex terms, each in a few neighbouring unknowns, to second order.
pub struct Quadratic {
    /// Row `i` holds the Hessian's entries `(i, i)`, `(i + 1, i)` and so on down. Spare rows pad the end.
    rows: Vec<[f64; WIDTH + 1]>,
    gradient: Vec<f64>,
    count: usize,
}

impl Quadratic {
    /// Zero, in this many unknowns.
    pub fn new(count: usize) -> Self {
        Self { rows: vec![[0.0; WIDTH + 1]; count + WIDTH], gradient: vec![0.0; count + WIDTH], count }
    }

    /// Adds `slope × y + stiffness × y² / 2`, where `y` is `factors` times the unknowns from `first` on.
    #[inline]
    pub fn add<const N: usize>(&mut self, first: usize, factors: [f64; N], slope: f64, stiffness: f64) {
        const { assert!(N <= REACH + 1) };
        let slots: [usize; N] = std::array::from_fn(|index| self.slot(first + index));
        for a in 0..N {
            self.gradient[slots[a]] += slope * factors[a];
            for b in 0..=a {
                self.rows[slots[a].min(slots[b])][slots[a].abs_diff(slots[b])] += stiffness * factors[a] * factors[b];
            }
        }
    }

    /// The unknowns at which the sum is least.
    pub fn minimum(mut self) -> Vec<f64> {
        for pivot in 0..self.count {
            let (column, pull) = (self.rows[pivot], self.gradient[pivot]);
            // Rounding can leave nothing of a pivot. That unknown then stays where it is.
            let inverse = if column[0] > 0.0 { 1.0 / column[0] } else { 0.0 };
            for below in 1..=WIDTH {
                let factor = column[below] * inverse;
                for (entry, above) in self.rows[pivot + below].iter_mut().zip(&column[below..]) {
                    *entry -= factor * above;
                }
                self.gradient[pivot + below] -= factor * pull;
            }
            self.rows[pivot][0] = inverse;
        }
        let mut unknowns = vec![0.0; self.count + WIDTH];
        for pivot in (0..self.count).rev() {
            let column = &self.rows[pivot];
            let known: f64 = (1..=WIDTH).rev().map(|below| column[below] * unknowns[pivot + below]).sum();
            unknowns[pivot] = -(self.gradient[pivot] + known) * column[0];
        }
        (0..self.count).map(|index| unknowns[self.slot(index)]).collect()
    }

    #[inline]
    fn slot(&self, index: usize) -> usize {
        let index = if index < self.count { index } else { index - self.count };
        (2 * index).min(2 * (self.count - index) - 1)
    }
}
