//! What a world offers to minds.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use crate::Leaf;

/// A set of actuators, one to a bit, in the order in which verbs first named them.
pub type Actuators = u64;

/// A leaf that the host carries out.
#[derive(Clone, Debug)]
pub struct Verb {
    /// What files call it.
    pub name: String,
    /// Each port's name and default.
    pub(crate) ports: Vec<(String, f32)>,
    /// What it needs to itself while it runs.
    pub(crate) actuators: Actuators,
}

/// The senses, verbs and leaves that a mind's file may name. Cheap to clone.
#[derive(Clone, Default)]
pub struct Vocabulary(Arc<Words>);

#[derive(Clone, Default)]
struct Words {
    senses: Vec<String>,
    verbs: Vec<Verb>,
    actuators: Vec<String>,
    leaves: BTreeMap<String, Arc<dyn Leaf>>,
}

impl Vocabulary {
    /// Declares a number that the host writes before each think, and returns its index.
    pub fn sense(&mut self, name: &str) -> usize {
        let senses = &mut Arc::make_mut(&mut self.0).senses;
        senses.push(name.into());
        senses.len() - 1
    }

    /// Declares a verb with its ports, their defaults and the actuators that it claims, and returns its index.
    ///
    /// # Panics
    /// If the verbs name more than 64 actuators in all.
    pub fn verb(&mut self, name: &str, ports: &[(&str, f32)], actuators: &[&str]) -> usize {
        let words = Arc::make_mut(&mut self.0);
        let mut claimed = 0;
        for &actuator in actuators {
            let bit = words.actuators.iter().position(|known| known == actuator).unwrap_or_else(|| {
                words.actuators.push(actuator.into());
                words.actuators.len() - 1
            });
            assert!(bit < Actuators::BITS as usize, "a world has at most {} actuators", Actuators::BITS);
            claimed |= 1 << bit;
        }
        let ports = ports.iter().map(|&(port, default)| (port.into(), default)).collect();
        words.verbs.push(Verb { name: name.into(), ports, actuators: claimed });
        words.verbs.len() - 1
    }

    /// Adds a user's leaf, which takes any ports. It shadows a verb of its name, and claims that verb's actuators.
    pub fn leaf(&mut self, name: &str, leaf: Arc<dyn Leaf>) {
        Arc::make_mut(&mut self.0).leaves.insert(name.into(), leaf);
    }

    /// The senses' names, by index.
    pub fn senses(&self) -> &[String] {
        &self.0.senses
    }

    /// The verbs, by index.
    pub fn verbs(&self) -> &[Verb] {
        &self.0.verbs
    }

    /// The actuators' names, by bit.
    pub(crate) fn actuators(&self) -> &[String] {
        &self.0.actuators
    }

    /// The users' leaves, by name.
    pub fn leaves(&self) -> &BTreeMap<String, Arc<dyn Leaf>> {
        &self.0.leaves
    }
}

impl fmt::Debug for Vocabulary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Words { senses, verbs, leaves, .. } = &*self.0;
        let mut out = out.debug_struct("Vocabulary");
        out.field("senses", senses).field("verbs", verbs).field("leaves", &leaves.keys()).finish()
    }
}
