//! Learning from workers in other processes.
//!
//! A learner's environments are dealt to its workers in turn, so its batches are the same at any number of them. The
//! workers drive the next rollout while it learns from the last, so the policy that drives is always one round old.

mod experience;
mod worker;

use std::collections::BTreeMap;
use std::time::Instant;

pub use experience::Experience;
use experience::{Label, Shape};
use hairpin_base::random::Stream;
use hairpin_base::{Context, Result, ensure};
use hairpin_policy::Policy;
use worker::Order;
pub use worker::Worker;

use crate::learner::figures;
use crate::{Arena, Figures, Learner};

/// Whatever carries bytes to each [`Worker`] and back, and replaces any that is lost.
pub trait Courier {
    /// Gives every worker the same order, and does not wait.
    fn send(&mut self, order: &[u8]) -> Result<()>;

    /// Waits for each one's rollout.
    fn receive(&mut self) -> Result<Vec<Vec<u8>>>;
}

/// The near end: a learner's dealings with its workers.
pub(crate) struct Feed<'a> {
    pub courier: &'a mut dyn Courier,
    /// Rollouts that it has taken in.
    pub rounds: u64,
}

impl Feed<'_> {
    /// Takes in a rollout, and has the next one begun.
    pub fn next(
        &mut self,
        learner: &dyn Learner,
        arena: &dyn Arena,
        frozen: &[Policy],
        random: &Stream,
    ) -> Result<(Experience, Figures)> {
        let ([_, version], plan, policy) = (learner.counts(), learner.plan(), learner.policy()?);
        let order = |purpose| {
            Order { plan, version, seed: random.named(purpose).bits(), league: frozen.len() }.encode(&policy, frozen)
        };
        if self.rounds == 0 {
            self.courier.send(&order("first order")?)?;
        }
        let (began, rollouts) = (Instant::now(), self.courier.receive()?);
        let waited = began.elapsed().as_secs_f64();
        self.courier.send(&order("order")?)?;

        let (interface, envs) = (arena.interface(), arena.scenarios().iter().sum::<usize>());
        ensure!((1..=envs).contains(&rollouts.len()), "{} workers cannot share {envs} environments", rollouts.len());
        let shape = |envs| -> Shape { [plan.steps, envs, interface.observation_size(), interface.actions.len()] };
        let parts = rollouts.iter().enumerate().map(|(number, bytes)| {
            Experience::decode(bytes, shape((envs - number).div_ceil(rollouts.len())))
                .within(format_args!("worker {number}"))
        });
        let (parts, labels): (Vec<_>, Vec<Label>) = parts.collect::<Result<_>>()?;
        let replaced = labels.iter().filter(|label| label.is_fresh && self.rounds > 0).count();
        self.rounds += 1;
        let own = figures([
            ("workers/megabytes", rollouts.iter().map(Vec::len).sum::<usize>() as f64 / 1e6),
            ("workers/driving_s", labels.iter().map(|label| label.seconds).sum()),
            ("workers/waiting_s", waited),
            ("workers/updates_behind", version.saturating_sub(labels[0].version) as f64),
            ("workers/replaced", replaced as f64),
        ]);
        Ok((Experience::join(&parts, shape(envs)), [own, means(labels)].concat()))
    }
}

/// Each figure's mean over the workers that have it.
fn means(labels: Vec<Label>) -> Figures {
    let mut all = BTreeMap::<_, Vec<f64>>::new();
    labels
        .into_iter()
        .flat_map(|label| label.figures)
        .for_each(|(name, value)| all.entry(name).or_default().push(value));
    all.into_iter().map(|(name, values)| (name, values.iter().sum::<f64>() / values.len() as f64)).collect()
}
