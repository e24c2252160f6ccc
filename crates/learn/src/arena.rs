//! What a run needs of its environments.

use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_base::threads::Threads;
use hairpin_env::{Interface, Outcome};
use hairpin_policy::Policy;

use crate::Figures;

/// A batch of environments with next-step resets.
pub trait Arena {
    /// What the agent observes and does.
    fn interface(&self) -> &Interface;

    /// The threads to learn on, which are idle while the environments are.
    fn threads(&self) -> &Threads;

    /// How many environments each scenario has, in the order of their rows. That is its share of every batch.
    fn scenarios(&self) -> Vec<usize>;

    /// Starts every environment afresh.
    fn reset(&mut self, random: &Stream) -> Result<()>;

    /// A row for each environment.
    fn observations(&self) -> &[f32];

    /// Takes a row of actions for each environment.
    fn step(&mut self, actions: &[f32]) -> Result<&[Outcome]>;

    /// Figures for the log, about the steps since the last call.
    fn take_figures(&mut self) -> Figures;

    /// Gives it the earlier policies that rivals may be drawn from.
    fn set_league(&mut self, frozen: &[Policy]) -> Result<()>;

    /// Races a policy. Every policy gets the same races.
    fn test(&mut self, policy: &Policy) -> Result<Marks>;

    /// The share of two-car races in which the first policy beats the second; `None` if training has no rivals.
    fn head_to_head(&mut self, first: &Policy, second: &Policy) -> Result<Option<f64>>;
}

/// How a policy did in its test.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// Its race time over the reference's, less 1.
    pub pace: f64,
    /// The share of its laps that were not clean.
    pub off_course: f64,
    /// The contacts that it caused, for each lap.
    pub contacts: f64,
    /// Anything else for the log.
    pub figures: Figures,
}
