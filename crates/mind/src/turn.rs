//! What one agent has at hand while it thinks.

use hairpin_base::{Error, Result};

use crate::expression::Scene;
use crate::{Actuators, Entry, Host, Kind, Trace};

/// One think of one agent.
pub struct Turn<'a> {
    /// What its expressions read.
    pub scene: Scene<'a>,
    /// The world.
    pub host: &'a mut dyn Host,
    /// Where changes are written down, if anywhere.
    pub trace: Option<&'a mut Trace>,
    /// Actuators that something of higher priority holds. A verb that needs one is stopped, and waits until it is free.
    pub taken: Actuators,
    /// A leaf's error is kept here until the tick is over, so that whatever else runs is left in order.
    pub(crate) error: Option<Error>,
}

impl<'a> Turn<'a> {
    /// A turn with no actuator taken.
    #[inline]
    pub fn new(scene: Scene<'a>, host: &'a mut dyn Host, trace: Option<&'a mut Trace>) -> Self {
        Self { scene, host, trace, taken: 0, error: None }
    }

    /// Adds an entry to the trace. `words` gives its text and its reason, and is called only if there is a trace.
    #[inline]
    pub(crate) fn note(&mut self, kind: Kind, words: impl FnOnce(&Scene) -> (String, String)) {
        if let Some(trace) = &mut self.trace {
            let (text, why) = words(&self.scene);
            trace.push(Entry { time: self.scene.time, agent: self.scene.agent, kind, text, why });
        }
    }

    /// Hands over the first error of a leaf since the last call.
    #[inline]
    pub(crate) fn outcome(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }
}
