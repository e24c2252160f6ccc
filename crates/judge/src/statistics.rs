//! 95% confidence intervals. Races are the independent unit: the laps and cars within one are not.

/// The normal distribution's 97.5th percentile.
pub const Z: f64 = 1.959_963_984_540_054;
/// That of Student's t, for 1 to 10 degrees of freedom.
const STUDENT: [f64; 10] =
    [12.706_205, 4.302_653, 3.182_446, 2.776_445, 2.570_582, 2.446_912, 2.364_624, 2.306_004, 2.262_157, 2.228_139];

/// The lower and the upper bound.
pub type Interval = [f64; 2];

/// One race's part in a figure, which is the sum of the amounts over the sum of the weights. In a mean, each weight
/// is 1.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub amount: f64,
    pub weight: f64,
}

/// The figure itself, if there are any samples.
pub fn ratio(samples: &[Sample]) -> Option<f64> {
    let amount = samples.iter().fold(0.0, |sum, sample| sum + sample.amount);
    (!samples.is_empty()).then(|| amount / total_weight(samples))
}

/// Student's interval. For a ratio it is that of the residuals, by the delta method.
pub fn student(samples: &[Sample]) -> Option<Interval> {
    around(ratio(samples)?, &residuals(samples))
}

/// Student's interval for the first figure less the second, over the same races.
pub fn paired(first: &[Sample], second: &[Sample]) -> Option<Interval> {
    let residuals: Vec<_> = residuals(first).into_iter().zip(residuals(second)).map(|(a, b)| a - b).collect();
    around(ratio(first)? - ratio(second)?, &residuals)
}

/// Wilson's interval for a rate over so many independent trials.
pub fn wilson(rate: f64, trials: f64) -> Interval {
    score_interval(rate, trials, Z)
}

/// Wilson's interval for a rate with several trials in each race. Those that go together are worth fewer, so it uses
/// the number of independent trials that would have the variance seen between the races.
pub fn pooled_wilson(samples: &[Sample]) -> Option<Interval> {
    let (rate, variance) = (ratio(samples)?, variance_of_mean(&residuals(samples))?);
    let worth = if variance > 0.0 { rate * (1.0 - rate) / variance } else { f64::MAX };
    Some(score_interval(rate, worth.min(total_weight(samples)), quantile(samples.len() - 1)))
}

/// Agresti and Min's interval for the difference between two rates of yes or no. Half a race is added to each of the
/// four outcomes, so that a few races that all agree do not claim certainty.
pub fn paired_rates(first: &[Sample], second: &[Sample]) -> Interval {
    let only = |a: &[Sample], b: &[Sample]| 0.5 + a.iter().zip(b).filter(|(a, b)| a.amount > b.amount).count() as f64;
    let (gained, lost, races) = (only(first, second), only(second, first), first.len() as f64 + 2.0);
    let reach = Z * (gained + lost - (gained - lost) * (gained - lost) / races).sqrt();
    [-reach, reach].map(|side| ((gained - lost + side) / races).clamp(-1.0, 1.0))
}

fn score_interval(rate: f64, trials: f64, quantile: f64) -> Interval {
    let prior = quantile * quantile / trials;
    let reach = (prior * (rate * (1.0 - rate) + prior / 4.0)).sqrt();
    let [low, high] = [-reach, reach].map(|side| (rate + prior / 2.0 + side) / (1.0 + prior));
    // Rounding must not leave a rate of 0 or 1 outside its own interval.
    [low.max(0.0).min(rate), high.min(1.0).max(rate)]
}

fn total_weight(samples: &[Sample]) -> f64 {
    samples.iter().map(|sample| sample.weight).sum()
}

/// How far each race pulls the figure. They sum to 0.
fn residuals(samples: &[Sample]) -> Vec<f64> {
    let (figure, weight) = (ratio(samples).unwrap_or_default(), total_weight(samples) / samples.len() as f64);
    samples.iter().map(|sample| (sample.amount - figure * sample.weight) / weight).collect()
}

fn variance_of_mean(residuals: &[f64]) -> Option<f64> {
    let count = residuals.len() as f64;
    (count > 1.0).then(|| residuals.iter().map(|residual| residual * residual).sum::<f64>() / (count * (count - 1.0)))
}

fn around(centre: f64, residuals: &[f64]) -> Option<Interval> {
    let reach = variance_of_mean(residuals)?.sqrt() * quantile(residuals.len() - 1);
    Some([centre - reach, centre + reach])
}

/// The 97.5th percentile of Student's t. Beyond the table, the Cornish-Fisher expansion is good to five digits.
fn quantile(freedom: usize) -> f64 {
    STUDENT.get(freedom - 1).copied().unwrap_or_else(|| {
        let square = Z * Z;
        let terms = [
            (square + 1.0) / 4.0,
            ((5.0 * square + 16.0) * square + 3.0) / 96.0,
            (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0,
            ((((79.0 * square + 776.0) * square + 1482.0) * square - 1920.0) * square - 945.0) / 92160.0,
        ];
        Z * (1.0 + terms.iter().rfold(0.0, |sum, term| (sum + term) / freedom as f64))
    })
}

#[cfg(test)]
mod tests {
    use hairpin_base::random::Stream;

    use super::*;

    /// Holds an interval that is drawn afresh 4,000 times to containing the `truth` about 95% of the time.
    #[track_caller]
    fn assert_covers(truth: f64, mut draw: impl FnMut(&mut Stream) -> Interval) {
        let mut random = Stream::new(1);
        let hits = (0..4000).map(|_| draw(&mut random)).filter(|[low, high]| (*low..=*high).contains(&truth));
        let coverage = hits.count() as f64 / 4000.0;
        assert!((0.93..0.975).contains(&coverage), "{coverage}");
    }

    fn one(amount: f64) -> Sample {
        Sample { amount, weight: 1.0 }
    }

    fn toss(random: &mut Stream, chance: f64) -> f64 {
        (random.uniform(0.0, 1.0) < chance).into()
    }

    #[test]
    fn intervals_for_means_cover_the_truth() {
        for races in [2, 3, 5, 11, 12, 60] {
            let draw = |random: &mut Stream| (0..races).map(|_| one(7.0 + 3.0 * random.normal())).collect::<Vec<_>>();
            assert_covers(7.0, |random| student(&draw(random)).unwrap());
        }
        assert_eq!((student(&[one(1.0)]), student(&[]), pooled_wilson(&[one(1.0)])), (None, None, None));
    }

    #[test]
    fn intervals_for_ratios_cover_the_truth_with_uneven_weights() {
        assert_covers(2.0, |random| {
            let race = |_| {
                let weight = 1.0 + random.below(5) as f64;
                Sample { amount: weight * (2.0 + random.normal()), weight }
            };
            student(&(0..40).map(race).collect::<Vec<_>>()).unwrap()
        });
    }

    #[test]
    fn intervals_for_rates_cover_the_truth_even_when_a_races_trials_go_together() {
        assert_covers(0.8, |random| wilson((0..50).map(|_| toss(random, 0.8)).sum::<f64>() / 50.0, 50.0));
        assert_covers(0.6, |random| {
            let race = |_| {
                let chance = 0.25 + 0.7 * toss(random, 0.5);
                Sample { amount: (0..8).map(|_| toss(random, chance)).sum(), weight: 8.0 }
            };
            pooled_wilson(&(0..30).map(race).collect::<Vec<_>>()).unwrap()
        });
    }

    #[test]
    fn paired_intervals_cover_the_truth_whatever_the_races_share() {
        assert_covers(0.5, |random| {
            let race = |_| {
                let shared = 100.0 * random.normal();
                (one(shared + 0.5 + random.normal()), one(shared))
            };
            let (first, second): (Vec<_>, Vec<_>) = (0..8).map(race).unzip();
            paired(&first, &second).unwrap()
        });
        assert_covers(0.15, |random| {
            let race = |_| {
                let shared = 0.6 * toss(random, 0.5);
                (one(toss(random, shared + 0.25)), one(toss(random, shared + 0.1)))
            };
            let (first, second): (Vec<_>, Vec<_>) = (0..40).map(race).unzip();
            paired_rates(&first, &second)
        });
    }
}
