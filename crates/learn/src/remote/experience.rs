//! What workers send to a learner.

use hairpin_base::Result;
use hairpin_base::tensors::{Format, Tensors};
use hairpin_env::Outcome;
use serde::{Deserialize, Serialize};

use crate::Figures;

const FORMAT: Format = Format { name: "rollout", version: 1 };

/// Some steps of some environments. Each list runs step by step, and within a step environment by environment.
#[derive(Debug, Default, PartialEq)]
pub struct Experience {
    /// They run one step past the last action.
    pub observations: Vec<f32>,
    /// As drawn, before they were clipped.
    pub actions: Vec<f32>,
    pub log_densities: Vec<f32>,
    pub outcomes: Vec<Outcome>,
    /// For each environment, whether it began afresh, and so does not follow on from the last rollout.
    pub fresh: Vec<bool>,
}

/// What a worker says of its rollout.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Label {
    /// The learner's gradient steps when it gave out the policy that drove.
    pub version: u64,
    pub is_fresh: bool,
    /// How long the rollout took.
    pub seconds: f64,
    pub figures: Figures,
}

/// A rollout's steps and environments, and the numbers in an observation and in an action.
pub type Shape = [usize; 4];

impl Experience {
    pub fn encode(self, [steps, envs, size, entries]: Shape, label: &Label) -> Result<Vec<u8>> {
        let outcomes =
            self.outcomes.iter().flat_map(|step| [step.reward, step.terminated.into(), step.truncated.into()]);
        let mut tensors = Tensors::default();
        tensors.put("outcomes", &[steps, envs, 3], outcomes.collect());
        tensors.put("observations", &[steps + 1, envs, size], self.observations);
        tensors.put("actions", &[steps, envs, entries], self.actions);
        tensors.put("log_densities", &[steps, envs], self.log_densities);
        tensors.encode(FORMAT, label)
    }

    pub fn decode(bytes: &[u8], [steps, envs, size, entries]: Shape) -> Result<(Self, Label)> {
        let (label, mut tensors): (Label, _) = Tensors::decode(FORMAT, bytes)?;
        let outcome =
            |&[reward, terminated, truncated]: &[f32; 3]| Outcome::new(reward, terminated > 0.0, truncated > 0.0);
        let experience = Self {
            observations: tensors.take("observations", &[steps + 1, envs, size])?,
            actions: tensors.take("actions", &[steps, envs, entries])?,
            log_densities: tensors.take("log_densities", &[steps, envs])?,
            outcomes: tensors.take("outcomes", &[steps, envs, 3])?.as_chunks().0.iter().map(outcome).collect(),
            fresh: vec![label.is_fresh; envs],
        };
        Ok((experience, label))
    }

    /// The whole batch, whose environments were dealt to the `parts` in turn.
    pub fn join(parts: &[Self], [steps, envs, size, entries]: Shape) -> Self {
        fn weave<T: Copy>(
            parts: &[Experience],
            list: fn(&Experience) -> &[T],
            [steps, envs, width]: [usize; 3],
        ) -> Vec<T> {
            let mut rows: Vec<_> = parts.iter().map(|part| list(part).chunks(width)).collect();
            let mut whole = Vec::with_capacity(steps * envs * width);
            for env in (0..steps).flat_map(|_| 0..envs) {
                whole.extend_from_slice(rows[env % parts.len()].next().unwrap_or_default());
            }
            whole
        }
        Self {
            observations: weave(parts, |part| &part.observations, [steps + 1, envs, size]),
            actions: weave(parts, |part| &part.actions, [steps, envs, entries]),
            log_densities: weave(parts, |part| &part.log_densities, [steps, envs, 1]),
            outcomes: weave(parts, |part| &part.outcomes, [steps, envs, 1]),
            fresh: weave(parts, |part| &part.fresh, [1, envs, 1]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two steps of some environments, in which every number tells its step and its environment.
    fn of(envs: &[u8]) -> Experience {
        let numbers = |steps: u8| (0..steps).flat_map(|step| envs.iter().map(move |env| f32::from(10 * step + env)));
        Experience {
            observations: numbers(3).flat_map(|number| [number, -number]).collect(),
            actions: numbers(2).collect(),
            log_densities: numbers(2).map(|number| -number).collect(),
            outcomes: numbers(2).map(|reward| Outcome::new(reward, reward == 3.0, reward == 12.0)).collect(),
            fresh: envs.iter().map(|env| env % 2 == 1).collect(),
        }
    }

    #[test]
    fn uneven_parts_come_through_their_bytes_and_join_in_the_order_that_they_were_dealt() {
        let parts = [&[0, 2, 4][..], &[1, 3]].map(|envs| {
            let (shape, label) = ([2, envs.len(), 2, 1], Label { is_fresh: envs[0] == 1, ..Label::default() });
            let bytes = of(envs).encode(shape, &label).unwrap();
            assert!(Experience::decode(&bytes, [2, 4, 2, 1]).is_err());
            Experience::decode(&bytes, shape).unwrap().0
        });
        assert_eq!(Experience::join(&parts, [2, 5, 2, 1]), of(&[0, 1, 2, 3, 4]));
    }
}
