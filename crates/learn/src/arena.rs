//! What a learner needs of an environment.

use hairpin_base::Result;
use hairpin_base::threads::Threads;
use hairpin_env::{Interface, Outcome};

/// A batch of environments with next-step resets.
pub trait Arena {
    /// What the agent observes and does.
    fn interface(&self) -> &Interface;

    /// The threads to learn on, which are idle while the environments are.
    fn threads(&self) -> &Threads;

    /// Starts every environment afresh.
    fn reset(&mut self, seed: u64) -> Result<()>;

    /// A row for each environment.
    fn observations(&self) -> &[f32];

    /// Takes a row of actions for each environment.
    fn step(&mut self, actions: &[f32]) -> Result<&[Outcome]>;

    /// Figures for the log, about the steps since the last call.
    fn take_figures(&mut self) -> Vec<(String, f64)>;
}
