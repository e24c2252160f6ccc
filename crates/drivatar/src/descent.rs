//! Least squares in a few unknowns, by Levenberg and Marquardt's method.

use nalgebra::{DMatrix, DVector};

/// The change by which slopes are measured, and the longest step.
const NUDGE: f64 = 0.04;
const STRIDE: f64 = 0.7;
/// Beyond this size an error in a log speed counts ever less.
const LARGE_ERROR: f64 = 0.06;

/// Where an unknown is expected, how firmly it is held there against the root mean square error, and its range.
#[derive(Clone, Copy)]
pub struct Unknown {
    pub expected: f64,
    pub hold: f64,
    pub range: [f64; 2],
}

/// The values, from a `start`, that make some `errors` in log speed least; and the cost that they leave.
pub fn descend<const N: usize>(
    unknowns: [Unknown; N],
    start: [f64; N],
    rounds: usize,
    errors: impl Fn(&[f64; N]) -> Vec<f64>,
) -> ([f64; N], f64) {
    let terms = |values: &[f64; N]| {
        let errors = errors(values);
        let share = 1.0 / (errors.len() as f64).sqrt();
        let softened = errors.into_iter().map(|error| share * error / (1.0 + error.abs() / LARGE_ERROR).sqrt());
        let held = unknowns.iter().zip(values).map(|(unknown, value)| unknown.hold * (value - unknown.expected));
        DVector::from_vec(softened.chain(held).collect())
    };
    let (mut values, mut left, mut damping) = (start, terms(&start), 1e-5);
    for _ in 0..rounds {
        let slope = |part: usize| {
            let mut nudged = values;
            nudged[part] += NUDGE;
            (terms(&nudged) - &left) / NUDGE
        };
        let slopes = DMatrix::from_columns(&(0..N).map(slope).collect::<Vec<_>>());
        let (normal, pull) = (slopes.tr_mul(&slopes), slopes.tr_mul(&left));
        for _ in 0..3 {
            let Some(factors) = (&normal + DMatrix::identity(N, N) * damping).cholesky() else { break };
            let step = factors.solve(&pull);
            let next = std::array::from_fn(|part| {
                crate::cells::within(values[part] - step[part].clamp(-STRIDE, STRIDE), unknowns[part].range)
            });
            let better = terms(&next);
            if better.norm() < left.norm() {
                (values, left, damping) = (next, better, 0.3 * damping);
                break;
            }
            damping *= 12.0;
        }
    }
    (values, left.norm())
}
