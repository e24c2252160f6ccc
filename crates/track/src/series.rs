//! Filters over values that are evenly spaced along a track.

/// How many values there are along a track, and whether the last is next to the first.
#[derive(Clone, Copy)]
pub struct Series {
    pub len: usize,
    pub closed: bool,
}

impl Series {
    /// The index `by` places on, which wraps round a circuit and stops at the ends of a stage.
    pub fn shifted(self, index: usize, by: isize) -> usize {
        let (moved, len) = (index as isize + by, self.len as isize);
        if (0..len).contains(&moved) {
            moved as usize
        } else if self.closed {
            moved.rem_euclid(len) as usize
        } else {
            moved.clamp(0, len - 1) as usize
        }
    }

    /// How many places apart two indices are, the short way.
    pub fn apart(self, a: usize, b: usize) -> usize {
        if self.closed { a.abs_diff(b).min(self.len - a.abs_diff(b)) } else { a.abs_diff(b) }
    }

    /// The mean of the values within `radius` places.
    pub fn averaged(self, values: &[f64], radius: usize) -> Vec<f64> {
        let reach = radius as isize;
        let mut sum: f64 = (-reach..=reach).map(|by| values[self.shifted(0, by)]).sum();
        let means = (0..self.len).map(|index| {
            let mean = sum / (2 * radius + 1) as f64;
            sum += values[self.shifted(index, reach + 1)] - values[self.shifted(index, -reach)];
            mean
        });
        means.collect()
    }

    /// Three averages in a row: close to a Gaussian blur whose deviation is `radius`. It never overshoots.
    pub fn blurred(self, values: &[f64], radius: usize) -> Vec<f64> {
        (0..2).fold(self.averaged(values, radius), |values, _| self.averaged(&values, radius))
    }

    /// Lowers values as little as possible, so that none is more than `rise` above its neighbour.
    pub fn ease(self, values: &mut [f64], rise: f64) {
        let sweep = (0..self.len * (1 + usize::from(self.closed))).map(|index| index % self.len);
        for (index, by) in sweep.clone().map(|index| (index, -1)).chain(sweep.rev().map(|index| (index, 1))) {
            values[index] = values[index].min(values[self.shifted(index, by)] + rise);
        }
    }

    /// Whittaker's smoother: the z that minimises Σ weight (z - value)² + Σ (Δᵒ z)², for an `order` o of 2 or 3.
    ///
    /// A weight of [`weight_for`]`(h, o)` removes waves shorter than about 2π h places, and keeps longer ones
    /// whole. Order 3 keeps the radius of a corner; order 2 overshoots less.
    pub fn smoothed<const N: usize>(self, values: &[[f64; N]], weights: &[f64], order: usize) -> Vec<[f64; N]> {
        // A loop is solved as an open chain that runs on past the join until its ends no longer matter.
        let lightest = weights.iter().copied().fold(1.0, f64::min);
        let overlap = if self.closed { (25.0 * libm::pow(lightest, -0.5 / order as f64)) as usize } else { 0 };
        let source = |index: usize| self.shifted(0, index as isize - overlap as isize);
        let sources: Vec<_> = (0..self.len + 2 * overlap).map(source).collect();
        let stencil: &[f64] = if order == 2 { &[1.0, -2.0, 1.0] } else { &[-1.0, 3.0, -3.0, 1.0] };

        // Solving for z - value keeps large coordinates out of an ill-conditioned system.
        let mut bands: Vec<_> = sources.iter().map(|&source| [weights[source], 0.0, 0.0, 0.0]).collect();
        let mut changes = vec![[0.0; N]; sources.len()];
        for (start, window) in sources.windows(stencil.len()).enumerate() {
            let difference: [f64; N] = std::array::from_fn(|channel| {
                window.iter().zip(stencil).map(|(&source, factor)| factor * values[source][channel]).sum()
            });
            for (row, factor) in stencil.iter().enumerate() {
                subtract(&mut changes[start + row], difference, *factor);
                bands[start + row].iter_mut().zip(&stencil[row..]).for_each(|(band, other)| *band += factor * other);
            }
        }
        solve_banded(&mut bands, &mut changes);
        values
            .iter()
            .zip(&changes[overlap..])
            .map(|(value, change)| std::array::from_fn(|at| value[at] + change[at]))
            .collect()
    }

    /// [`smoothed`](Self::smoothed), for one channel.
    pub fn smoothed_values(self, values: &[f64], weights: &[f64], order: usize) -> Vec<f64> {
        self.smoothed(values.as_chunks::<1>().0, weights, order).into_flattened()
    }
}

/// The weight that makes [`Series::smoothed`] act over about `length` places.
pub fn weight_for(length: f64, order: usize) -> f64 {
    1.0 / (0..order).fold(1.0, |product, _| product * length * length)
}

/// The middle value, or 0 if there are none.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// The largest value, or 0 if none is positive.
pub fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().fold(0.0, f64::max)
}

/// Gaussian elimination for a symmetric matrix, each of whose rows is given from the diagonal rightwards.
fn solve_banded<const N: usize>(bands: &mut [[f64; 4]], sides: &mut [[f64; N]]) {
    let len = bands.len();
    for row in 0..len {
        let (band, side, inverse) = (bands[row], sides[row], 1.0 / bands[row][0]);
        for below in 1..4.min(len - row) {
            let factor = band[below] * inverse;
            bands[row + below].iter_mut().zip(&band[below..]).for_each(|(entry, above)| *entry -= factor * above);
            subtract(&mut sides[row + below], side, factor);
        }
    }
    for row in (0..len).rev() {
        for below in 1..4.min(len - row) {
            let known = sides[row + below];
            subtract(&mut sides[row], known, bands[row][below]);
        }
        sides[row] = sides[row].map(|side| side / bands[row][0]);
    }
}

fn subtract<const N: usize>(from: &mut [f64; N], values: [f64; N], times: f64) {
    from.iter_mut().zip(values).for_each(|(from, value)| *from -= times * value);
}
