//! What a kind of world must do for the episode loop to run it.

use hairpin_base::Result;
use hairpin_base::random::Stream;
use hairpin_base::simd::LANES;
use hairpin_base::threads::Threads;

use crate::Interface;

/// How one agent's step turned out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The weighted sum of the reward's terms.
    pub reward: f32,
    /// The episode came to an end of its own.
    pub terminated: bool,
    /// The episode ran out of time.
    pub truncated: bool,
}

impl Outcome {
    #[doc(hidden)]
    #[inline]
    pub fn new(reward: f32, terminated: bool, truncated: bool) -> Self {
        Self { reward, terminated, truncated }
    }
}

/// The rules of a kind of world. They are shared and read-only; all that changes lies in packs.
///
/// Nothing in one lane of a pack may affect another. That is what makes a world's course the same in any batch.
///
/// Actions, observations, outcomes and reports have a row for each agent, world by world.
pub trait World: Sync {
    /// Up to [`LANES`] worlds, one to a lane.
    type Pack: Clone + Send + Sync;
    /// What a caller may choose about how an episode begins. The default leaves it all to the rules.
    type Start: Default + Sync;
    /// What a step reports besides its outcome.
    type Info: Copy + Default + Send + Sync;

    /// What each agent observes and does.
    fn interface(&self) -> &Interface;

    /// How many agents each world has. It never changes.
    fn agents(&self) -> usize {
        1
    }

    /// A pack of `worlds` worlds, each of which is reset before it is used.
    fn pack(&self, worlds: usize) -> Self::Pack;

    /// Refuses a start that cannot be made.
    fn check_start(&self, random: &Stream, start: &Self::Start) -> Result<()>;

    /// Begins an episode in one lane. Everything random in the episode comes from `random`.
    fn reset(&self, pack: &mut Self::Pack, lane: usize, random: &Stream, start: &Self::Start);

    /// Ticks between calls to [`consult`](Self::consult). It divides the step.
    fn ticks_between_consults(&self) -> u32;

    /// Asks the drivers that work on whole batches, on the calling thread.
    fn consult(&self, packs: &mut [Self::Pack], threads: &Threads) -> Result<()>;

    /// Takes a row of actions for each agent.
    fn begin_step(&self, pack: &mut Self::Pack, actions: &[f32]);

    /// Moves the worlds on.
    fn advance(&self, pack: &mut Self::Pack, ticks: u32);

    /// Scores the step for each agent, and says whether each world's episode is over.
    fn end_step(&self, pack: &mut Self::Pack, outcomes: &mut [Outcome]) -> [bool; LANES];

    /// Writes a row for each agent.
    fn observe(&self, pack: &Self::Pack, observations: &mut [f32]);

    /// Reports on each agent.
    fn report(&self, pack: &Self::Pack, infos: &mut [Self::Info]);

    /// About how many cars' worth of work one world is, for sharing it between threads.
    fn weight(&self) -> usize;
}
