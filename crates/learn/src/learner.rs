//! What a run needs of an algorithm.

use hairpin_base::random::Stream;
use hairpin_base::tensors::Tensors;
use hairpin_base::{Error, Result};
use hairpin_policy::Policy;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Arena, Experience};

/// Numbers for the log, named as in TensorBoard.
pub type Figures = Vec<(String, f64)>;

/// How a round is driven.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Plan {
    /// Steps of each environment.
    pub steps: usize,
    /// The correlation of an environment's noise from one step to the next.
    pub persistence: f32,
}

/// An algorithm, with all that it has learnt.
pub trait Learner {
    /// Its name in a config.
    fn name(&self) -> &'static str;

    /// Drives and learns for a round of well under a second, `share` of the way through a run.
    fn iterate(&mut self, arena: &mut dyn Arena, share: f64, random: &Stream) -> Result<Figures>;

    /// How workers are to drive its rounds.
    fn plan(&self) -> Plan;

    /// Learns for a round from what they drove, in environments like the arena's.
    fn digest(&mut self, experience: Experience, arena: &dyn Arena, share: f64, random: &Stream) -> Result<Figures>;

    /// The driver that it has learnt so far.
    fn policy(&self) -> Result<Policy>;

    /// Its steps over all environments, and its gradient steps.
    fn counts(&self) -> [u64; 2];

    /// The bytes that its store of experience can grow to.
    fn replay_bytes(&self) -> u64 {
        0
    }

    /// Adds its networks and optimisers to a checkpoint, and returns the rest of its state.
    fn save(&self, tensors: &mut Tensors) -> Value;

    /// Goes back to a checkpoint.
    fn load(&mut self, state: Value, tensors: &mut Tensors) -> Result<()>;
}

/// The error that stops a run whose numbers have run away.
pub fn diverged(learner: &str) -> Error {
    Error::failed(format!(
        "training diverged, and the last good checkpoint stands; lower `{learner}.learning_rate` and resume"
    ))
}

pub fn figures<const N: usize>(named: [(&str, f64); N]) -> Figures {
    named.map(|(name, value)| (name.to_owned(), value)).into()
}
