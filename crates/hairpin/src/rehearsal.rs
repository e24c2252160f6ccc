//! Trying out a mind with no world round it.

use std::sync::Arc;

use hairpin_base::settings::unknown;
use hairpin_base::{Result, ensure};
use hairpin_mind::{Call, Datum, Host, Society, State, Status, Trace};
use hairpin_replay::Thought;

use crate::Mind;

/// One mind on its own, with you for its world: you set what it senses, and each verb runs until it is halted.
pub struct Rehearsal {
    mind: Mind,
    society: Society,
    state: State,
    stage: Stage,
    thinks: u32,
}

struct Stage {
    senses: Vec<f32>,
}

impl Mind {
    /// Starts it on its own, with every sense at 0.
    pub fn rehearse(&self, seed: u64) -> Result<Rehearsal> {
        let (society, senses) = (Society::new(vec![Some(Arc::clone(&self.core))])?, self.leaves.senses().len());
        let (state, stage) = (society.start(seed), Stage { senses: vec![0.0; senses] });
        Ok(Rehearsal { mind: self.clone(), society, state, stage, thinks: 0 })
    }
}

impl Rehearsal {
    /// Sets a sense, which then keeps its value.
    pub fn sense(&mut self, name: &str, value: f32) -> Result<()> {
        let senses = self.mind.leaves.vocabulary.senses();
        let index = senses.iter().position(|sense| sense == name);
        let index = index.ok_or_else(|| unknown("sense", name, senses.iter().map(String::as_str)))?;
        ensure!(value.is_finite(), "`{name}` must be a finite number, not {value}");
        self.stage.senses[index] = value;
        Ok(())
    }

    /// Thinks once, a period after the last time, and says what changed and why.
    pub fn think(&mut self) -> Result<Vec<Thought>> {
        let (time, mut trace) = (self.thinks as f32 * self.mind.core.period(), Trace::new());
        self.thinks += 1;
        self.society.think(&mut self.state, time, &mut self.stage, Some(&mut trace))?;
        Ok(trace.into_iter().map(|it| Thought::new(it.time, it.agent, it.kind.to_string(), it.text, it.why)).collect())
    }

    /// What its main tree said at the last think, if it has one.
    pub fn status(&self) -> Option<Status> {
        self.society.status(&self.state, 0)
    }

    /// What is running just now, as an outline: each line's depth and text.
    pub fn running(&self) -> Vec<(usize, String)> {
        self.society.explain(&self.state, 0)
    }

    /// The names and values of its blackboard's entries.
    pub fn blackboard(&self) -> impl Iterator<Item = (&str, Datum<'_>)> {
        self.society.entries(&self.state, 0)
    }
}

impl Host for Stage {
    fn sense(&mut self, _: usize, senses: &mut [f32]) {
        senses.copy_from_slice(&self.senses);
    }

    fn act(&mut self, _: usize, _: &mut Call) -> Status {
        Status::Running
    }
}
