//! Experience from a batch of environments, and the advantages that follow from it.

use hairpin_env::Outcome;
use hairpin_policy::Scaling;

use crate::normaliser::Normaliser;

pub const LEAST_RETURN_SPREAD: f64 = 1e-6;

/// Each list runs step by step, and within a step environment by environment.
#[derive(Default)]
pub struct Rollout {
    pub envs: usize,
    /// Scaled observations. Like `values`, they run one step past the last action.
    pub inputs: Vec<f32>,
    pub values: Vec<f32>,
    pub actions: Vec<f32>,
    /// Each action's log density when it was drawn, less the constant.
    pub log_densities: Vec<f32>,
    pub outcomes: Vec<Outcome>,
    /// False for a step that only reset its environment. It joins two episodes, so nothing is learnt from it.
    pub real: Vec<bool>,
}

impl Rollout {
    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        [&mut self.inputs, &mut self.values, &mut self.actions, &mut self.log_densities]
            .into_iter()
            .for_each(Vec::clear);
        self.outcomes.clear();
        self.real.clear();
    }

    /// Generalised advantage estimates (Schulman et al. 2016):
    /// `A(t) = δ(t) + γ λ A(t + 1)`, with `δ(t) = r(t) + γ V(t + 1) − V(t)`.
    ///
    /// Resets come a step late, so `V(t + 1)` is that of the episode's last observation. It counts if time ran out,
    /// and not if the episode came to an end of its own.
    pub fn advantages(&self, discount: f32, lambda: f32) -> Vec<f32> {
        let mut advantages = vec![0.0; self.values.len()];
        for (now, outcome) in self.outcomes.iter().enumerate().rev() {
            let next = now + self.envs;
            let future = if outcome.terminated { 0.0 } else { self.values[next] };
            let carried = if outcome.terminated || outcome.truncated { 0.0 } else { advantages[next] };
            advantages[now] = outcome.reward + discount * (future + lambda * carried) - self.values[now];
        }
        advantages.truncate(self.outcomes.len());
        advantages
    }

    /// Centres and scales the advantages of each of the `scenarios`, which have so many environments, on their own.
    /// Pooled, the penalties of driving in traffic would drown the small gains of pace in clear air.
    pub fn standardise(&self, mut advantages: Vec<f32>, scenarios: &[usize]) -> Vec<f32> {
        let mut first = 0;
        for count in scenarios {
            let steps = (first..self.real.len()).step_by(self.envs);
            let samples = steps.flat_map(|start| start..start + count).filter(|&sample| self.real[sample]);
            let mut normaliser = Normaliser::new(1);
            normaliser.update(&samples.clone().map(|sample| advantages[sample]).collect::<Vec<_>>());
            let Scaling { mean, scale } = normaliser.scaling(LEAST_RETURN_SPREAD);
            samples.for_each(|sample| advantages[sample] = (advantages[sample] - mean[0]) * scale[0]);
            first += count;
        }
        advantages
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scenario_is_standardised_on_its_own_without_its_resets() {
        let real = vec![true, true, true, true, false, false];
        let rollout = Rollout { envs: 2, real, ..Rollout::default() };
        let standard = rollout.standardise(vec![1.0, 100.0, 3.0, 500.0, 9.0, 9.0], &[1, 1]);
        assert!(standard.iter().zip([-1.0, -1.0, 1.0, 1.0]).all(|(ours, wanted)| (ours - wanted).abs() < 1e-4));
    }

    #[test]
    fn no_return_crosses_a_reset_and_only_a_time_limit_looks_beyond_the_end() {
        for (terminated, beyond) in [(true, 0.0), (false, 40.0)] {
            let step = |reward| Outcome::new(reward, false, false);
            let end = Outcome::new(2.0, terminated, !terminated);
            let outcomes = vec![step(1.0), end, step(0.0), step(1000.0)];
            let rollout =
                Rollout { envs: 1, values: vec![10.0, 20.0, 40.0, 80.0, 160.0], outcomes, ..Rollout::default() };
            let advantages = rollout.advantages(0.5, 1.0);
            assert_eq!(advantages[0], 1.0 + 0.5 * 2.0 + 0.25 * beyond - 10.0);
            assert_eq!(advantages[3], 1000.0 + 0.5 * 160.0 - 80.0);
        }
    }
}
