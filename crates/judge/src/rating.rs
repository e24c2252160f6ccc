//! Bradley-Terry ratings on Elo's scale.
//!
//! Driver i beats driver j with the chance 1 / (1 + exp(xj - xi)). The strengths x maximise the likelihood times a
//! normal prior, by Newton's method, and the curvature there gives their covariance.

use std::f64::consts::LN_10;

use crate::statistics::Z;

const MEAN_RATING: f64 = 1500.0;
/// 400 points are odds of ten to one.
const POINTS_PER_UNIT: f64 = 400.0 / LN_10;
/// The prior's standard deviation. It is wide, and only there to keep a perfect score finite.
const PRIOR: f64 = 800.0 / POINTS_PER_UNIT;
const MAX_STEPS: usize = 200;

/// Each driver's rating with the bounds of its 95% interval, where `wins[i][j]` is how often i beat j.
pub fn rate(wins: &[Vec<f64>]) -> Vec<[f64; 3]> {
    let mut strengths = vec![0.0; wins.len()];
    for _ in 0..MAX_STEPS {
        let (slope, covariance) = derivatives(wins, &strengths);
        let step: Vec<f64> = covariance.iter().map(|row| row.iter().zip(&slope).map(|(a, b)| a * b).sum()).collect();
        // Far from the peak a whole step can overshoot it.
        let longest = step.iter().fold(0.0, |longest, part| part.abs().max(longest));
        strengths.iter_mut().zip(step).for_each(|(strength, part)| *strength += part / longest.max(1.0));
        if longest < 1e-10 {
            break;
        }
    }
    let covariance = derivatives(wins, &strengths).1;
    // Results say nothing about the mean of all the ratings, so its variance is the prior's and is left out.
    let of_mean = PRIOR * PRIOR / wins.len() as f64;
    let rating = |(driver, strength): (usize, &f64)| {
        let reach = Z * (covariance[driver][driver] - of_mean).max(0.0).sqrt();
        [0.0, -reach, reach].map(|side| MEAN_RATING + POINTS_PER_UNIT * (strength + side))
    };
    strengths.iter().enumerate().map(rating).collect()
}

/// The gradient of the log posterior, and the inverse of minus its Hessian.
fn derivatives(wins: &[Vec<f64>], strengths: &[f64]) -> (Vec<f64>, Vec<Vec<f64>>) {
    let (count, precision) = (strengths.len(), 1.0 / (PRIOR * PRIOR));
    let (mut slope, mut curvature) = (vec![0.0; count], vec![vec![0.0; count]; count]);
    for (ours, (slope, row)) in slope.iter_mut().zip(&mut curvature).enumerate() {
        (*slope, row[ours]) = (-precision * strengths[ours], precision);
        for theirs in (0..count).filter(|&theirs| theirs != ours) {
            let races = wins[ours][theirs] + wins[theirs][ours];
            let chance = 1.0 / (1.0 + libm::exp(strengths[theirs] - strengths[ours]));
            *slope += wins[ours][theirs] - races * chance;
            row[theirs] = -races * chance * (1.0 - chance);
            row[ours] -= row[theirs];
        }
    }
    (slope, invert(curvature))
}

/// Gauss-Jordan elimination in place. The matrix is positive definite, so it needs no pivoting.
fn invert(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for pivot in 0..matrix.len() {
        let mut lead = std::mem::take(&mut matrix[pivot]);
        let scale = std::mem::replace(&mut lead[pivot], 1.0);
        lead.iter_mut().for_each(|entry| *entry /= scale);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&lead).for_each(|(entry, lead)| *entry -= factor * lead);
        }
        matrix[pivot] = lead;
    }
    matrix
}

#[cfg(test)]
mod tests {
    use hairpin_base::random::Stream;

    use super::*;

    #[test]
    fn odds_of_ten_to_one_are_400_points_and_a_perfect_score_is_finite() {
        let ratings = rate(&[vec![0.0, 10_000.0], vec![1000.0, 0.0]]);
        assert!((ratings[0][0] - 1700.0).abs() < 0.1 && (ratings[1][0] - 1300.0).abs() < 0.1, "{ratings:?}");
        let chain: Vec<Vec<f64>> = (0..32).map(|a| (0..32).map(|b| 200.0 * f64::from(a < b)).collect()).collect();
        let ratings = rate(&chain);
        assert!(ratings.as_flattened().iter().all(|bound| bound.is_finite()));
        assert!(ratings.is_sorted_by(|a, b| a[0] > b[0] + 100.0), "{ratings:?}");
    }

    #[test]
    fn intervals_cover_the_true_ratings() {
        let (truth, mut random, mut hits) = ([1300.0, 1450.0, 1550.0, 1700.0], Stream::new(0), 0);
        for _ in 0..500 {
            let mut wins = vec![vec![0.0; 4]; 4];
            for (a, b) in (0..4).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let chance = 1.0 / (1.0 + libm::exp10((truth[b] - truth[a]) / 400.0));
                wins[a][b] = (0..32).filter(|_| random.uniform(0.0, 1.0) < chance).count() as f64;
                wins[b][a] = 32.0 - wins[a][b];
            }
            hits +=
                rate(&wins).iter().zip(truth).filter(|([_, low, high], truth)| (low..high).contains(&truth)).count();
        }
        assert!((1860..1940).contains(&hits), "{hits} of 2000");
    }
}
