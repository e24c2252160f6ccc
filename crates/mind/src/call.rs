//! How a mind acts: through the host's verbs and the user's leaves.

use hairpin_base::settings::unknown;
use hairpin_base::{Result, invalid};
use serde::{Deserialize, Serialize};

use crate::expression::{Scene, Term};
use crate::{Datum, finite};

/// How a node, task or action stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// It needs more time.
    Running,
    /// It is done.
    Success,
    /// It cannot be done.
    Failure,
}

impl From<bool> for Status {
    fn from(holds: bool) -> Self {
        if holds { Self::Success } else { Self::Failure }
    }
}

/// Why a leaf is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Phase {
    /// It begins. It may end at once.
    Start,
    /// It last said [`Status::Running`].
    Update,
    /// It is halted from outside, and its answer is ignored. A leaf that ends by itself is not stopped.
    ///
    /// Under a reactive node, as in BehaviorTree.CPP, this comes just after the start of the leaf that takes over.
    Stop,
}

/// A user's leaf. One serves every agent, so what it must remember belongs in [`Call::scratch`] or on the blackboard.
pub trait Leaf: Send + Sync {
    /// Starts, carries on or stops. An error counts as a failure, and the think returns it.
    fn act(&self, call: &mut Call) -> Result<Status>;
}

impl<F: Fn(&mut Call) -> Result<Status> + Send + Sync> Leaf for F {
    fn act(&self, call: &mut Call) -> Result<Status> {
        self(call)
    }
}

/// The world in which minds live.
pub trait Host {
    /// Writes what `agent` senses, in the vocabulary's order.
    fn sense(&mut self, agent: usize, senses: &mut [f32]);

    /// Starts, carries on or stops the verb of this index.
    fn act(&mut self, verb: usize, call: &mut Call) -> Status;

    /// Whether `agent` is still in play. One that is not stops all it does, loses its rank, and is nobody's target.
    fn is_alive(&mut self, _agent: usize) -> bool {
        true
    }

    /// Where `agent` is on a plane, for `distance`, `within` and the nearest target.
    fn position(&mut self, _agent: usize) -> [f32; 2] {
        [0.0; 2]
    }

    /// The seconds between `agent`'s thinks just now, given its mind's `own`. One that nobody is near can think less
    /// often.
    fn period(&mut self, _agent: usize, own: f32) -> f32 {
        own
    }
}

/// A port of a leaf or verb.
#[derive(Clone, Debug)]
pub(crate) struct Port {
    pub term: Term,
    pub name: Box<str>,
}

/// One call of a verb or leaf.
#[non_exhaustive]
pub struct Call<'a, 'b> {
    /// Who acts.
    pub agent: usize,
    /// Whether this starts it, carries it on or stops it.
    pub phase: Phase,
    /// The world's time, in seconds.
    pub time: f32,
    /// Seconds since the start.
    pub elapsed: f32,
    /// The agent that it is aimed at, if any.
    pub target: Option<usize>,
    /// Memory that lasts from the start to the end, and is part of the state. It starts as zeros.
    pub scratch: &'a mut [f32; 4],
    pub(crate) ports: &'a [Port],
    pub(crate) scene: &'a mut Scene<'b>,
}

impl Call<'_, '_> {
    /// The value just now of a verb's port, by its index in the vocabulary. It is finite; a port that is not there
    /// is 0.
    #[doc(hidden)]
    #[inline]
    pub fn number(&self, port: usize) -> f32 {
        self.ports.get(port).map_or(0.0, |port| finite(port.term.value(self.scene)))
    }

    /// The port called `name`, if the file gives one.
    pub fn port(&self, name: &str) -> Option<Datum<'_>> {
        self.ports().find(|(known, _)| *known == name).map(|(_, datum)| datum)
    }

    /// Every port's name and value.
    pub fn ports(&self) -> impl Iterator<Item = (&str, Datum<'_>)> {
        self.ports.iter().map(|port| (&*port.name, self.scene.decode(port.term.value(self.scene))))
    }

    /// Writes to the blackboard entry that the file gave for a port, as `port="{entry}"`. Without one, nothing happens.
    pub fn output<'t>(&mut self, name: &str, datum: impl Into<Datum<'t>>) -> Result<()> {
        match self.ports.iter().find(|port| &*port.name == name).map(|port| &port.term) {
            None => Ok(()),
            Some(&Term::Entry(slot)) => self.scene.layout.store(self.scene.board, slot, datum.into()),
            Some(_) => {
                Err(invalid!("port `{name}` is an output, so it must name a blackboard entry, as \"{{entry}}\""))
            }
        }
    }

    /// An entry of the `[blackboard]` table or of the main tree.
    pub fn get(&self, name: &str) -> Option<Datum<'_>> {
        self.scene.layout.get(self.scene.board, name)
    }

    /// Sets an entry of the `[blackboard]` table or of the main tree.
    pub fn set<'t>(&mut self, name: &str, datum: impl Into<Datum<'t>>) -> Result<()> {
        let layout = self.scene.layout;
        let missing = || unknown("blackboard entry", name, layout.names.keys().map(String::as_str));
        layout.store(self.scene.board, *layout.names.get(name).ok_or_else(missing)?, datum.into())
    }

    /// The names and values of the entries that [`get`](Self::get) finds.
    pub fn entries(&self) -> impl Iterator<Item = (&str, Datum<'_>)> {
        let value = |slot: u32| self.scene.decode(self.scene.board.values[slot as usize]);
        self.scene.layout.names.iter().map(move |(name, &slot)| (name.as_str(), value(slot)))
    }

    /// What the agent senses, in the vocabulary's order.
    pub fn senses(&self) -> &[f32] {
        self.scene.senses
    }
}
