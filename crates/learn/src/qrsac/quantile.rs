//! The quantile Huber loss (Dabney et al. 2018), fused with its gradient.
//!
//! Estimate `i` of `n` stands for the quantile `τ = (i + ½) / n`. Against a target that exceeds it by `δ` it loses
//! `|τ − 1{δ < 0}| × H(δ)`, where `H` is `δ² / 2` up to 1 and `|δ| − ½` beyond. A row's loss is the mean over its
//! pairs. Done as tensors, the `n²` pairs would cost more than the critic does.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use crate::product::Grid;

const WIDTH: usize = 16;

/// The sum of the rows' losses, and its slope at each estimate, both times `weight`.
pub fn loss(estimates: &Grid, targets: &Grid, weight: f32) -> (f32, Grid) {
    let count = estimates.columns;
    let (mut total, mut slopes) = (0.0, Grid::zeros(estimates.rows, count));
    let weight = weight / (count * targets.columns) as f32;
    dispatch!(Level::new(), simd => for first in (0..count).step_by(WIDTH) {
        let used = WIDTH.min(count - first);
        let levels = f32x16::load_array(simd, std::array::from_fn(|lane| ((first + lane) as f32 + 0.5) / count as f32));
        let (mut padded, mut losses) = ([0.0; WIDTH], f32x16::splat(simd, 0.0));
        for row in 0..estimates.rows {
            padded[..used].copy_from_slice(&estimates.row(row)[first..][..used]);
            let (estimate, mut pull) = (f32x16::load_array(simd, padded), f32x16::splat(simd, 0.0));
            for &target in targets.row(row) {
                let excess = f32x16::splat(simd, target) - estimate;
                let held = excess.max(-1.0).min(1.0);
                let tilted = held * excess.simd_lt(0.0).select(-levels + 1.0, levels);
                pull += tilted;
                losses = tilted.mul_add(held.mul_add(-0.5, excess), losses);
            }
            slopes.row_mut(row)[first..][..used].copy_from_slice(&(pull * -weight).to_array()[..used]);
        }
        total += weight * losses.to_array()[..used].iter().sum::<f32>();
    });
    (total, slopes)
}

#[cfg(test)]
mod tests {
    use hairpin_base::random::Stream;

    use crate::network::{from_grid, matrix, to_grid};

    #[test]
    fn the_fused_loss_and_its_slope_are_those_of_the_definition_under_burns_autodiff() {
        for (rows, count) in [(1, 1), (7, 32), (5, 25)] {
            let mut random = Stream::new(0);
            let mut draw = || matrix((0..rows * count).map(|_| 2.0 * random.normal() as f32).collect(), count);
            let (estimates, targets) = (draw(), draw());
            let (loss, slope) = super::loss(&to_grid(estimates.clone()), &to_grid(targets.clone()), 0.5);

            let estimates = estimates.autodiff().require_grad();
            let excess = targets.autodiff().reshape([rows, 1, count]) - estimates.clone().reshape([rows, count, 1]);
            let levels = matrix((0..count).map(|index| (index as f32 + 0.5) / count as f32).collect(), count);
            let tilt = (levels.autodiff().reshape([1, count, 1]) - excess.clone().lower_elem(0.0).float()).abs();
            let size = excess.abs();
            let huber = (size.clone() - 0.5).mask_where(size.clone().lower_elem(1.0), size.clone() * size * 0.5);
            let expected = (tilt * huber).mean() * (0.5 * rows as f32);
            let expected_slope = estimates.grad(&expected.backward()).unwrap();
            assert!((loss - expected.into_scalar::<f32>()).abs() < 1e-5 * loss);
            assert!((from_grid(&slope) - expected_slope).abs().max().into_scalar::<f32>() < 1e-6);
        }
    }
}
