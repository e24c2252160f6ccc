//! What an agent observes and does.

use std::ops::Range;

use hairpin_base::{Result, ensure};
use serde::{Deserialize, Serialize};

/// The meaning of an agent's observations and actions. A policy's file carries the one it was trained with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interface {
    /// The features of an observation, in order.
    pub observation: Vec<Part>,
    /// The name of each entry of an action.
    pub actions: Vec<String>,
    /// Physics ticks between decisions.
    pub step_ticks: u32,
}

/// One feature of an observation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Part {
    /// The feature with all of its options, such as `rays:count=13,range=100`.
    pub feature: String,
    /// How many numbers it takes.
    pub size: usize,
}

impl Interface {
    /// An interface from features with their sizes, and the names of the actions.
    #[doc(hidden)]
    pub fn new(features: impl IntoIterator<Item = (String, usize)>, actions: Vec<String>, step_ticks: u32) -> Self {
        let observation = features.into_iter().map(|(feature, size)| Part { feature, size }).collect();
        Self { observation, actions, step_ticks }
    }

    /// The ticks in a step of `step_s` seconds, which must be a whole number of them.
    #[doc(hidden)]
    pub fn ticks_in(step_s: f64, per_second: u32) -> Result<u32> {
        let ticks = step_s * f64::from(per_second);
        ensure!(
            (1..=10 * per_second).contains(&(ticks.round() as u32)) && (ticks - ticks.round()).abs() < 0.05,
            "`step_s` must be a multiple of 1/{per_second} s, up to 10 s, not {step_s}"
        );
        Ok(ticks.round() as u32)
    }

    /// How many numbers an observation has.
    pub fn observation_size(&self) -> usize {
        self.observation.iter().fold(0, |total, part| part.size.saturating_add(total))
    }

    /// Each feature's name, and where it lies in an observation.
    pub fn observation_layout(&self) -> Vec<(&str, Range<usize>)> {
        let mut end = 0;
        let parts = self.observation.iter().map(|part| {
            end += part.size;
            (part.feature.split(':').next().unwrap_or_default(), end - part.size..end)
        });
        parts.collect()
    }

    /// Refuses an environment whose interface differs from this one, which is a policy's.
    pub fn check_matches(&self, environment: &Self) -> Result<()> {
        let describe = |part: Option<&Part>| part.map_or("nothing".into(), |p| format!("`{}` ({})", p.feature, p.size));
        for index in 0..self.observation.len().max(environment.observation.len()) {
            let (ours, theirs) = (describe(self.observation.get(index)), describe(environment.observation.get(index)));
            ensure!(
                ours == theirs,
                "observation layouts differ: as feature {} the policy expects {ours}, but the environment gives {theirs}",
                index + 1
            );
        }
        let (ours, theirs) = (&self.actions, &environment.actions);
        ensure!(ours == theirs, "the policy's actions are {ours:?}, but the environment takes {theirs:?}");
        let (ours, theirs) = (self.step_ticks, environment.step_ticks);
        ensure!(ours == theirs, "the policy acts every {ours} ticks, but the environment's `step_s` is {theirs} ticks");
        Ok(())
    }
}
