//! What one agent holds to be true.

use hairpin_base::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::infer::{MAX_FACTS, beginning_like};
use super::rule::Rules;
use super::term::{Fact, Lexicon, Term};
use crate::society::clone_in_place;

/// The most facts that an agent holds without deriving them. A further one is dropped.
pub(super) const MAX_GIVEN_FACTS: usize = 1024;

/// The `until` of a fact that does not expire. A state's floats are all finite.
pub(crate) const FOREVER: f32 = f32::MAX;

/// What holds a given fact up. Each support has an entry of its own, so that one cannot undo another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Support {
    /// The file, a step or a message.
    Said,
    /// The agent's own percept of this index.
    Sensed(u32),
    /// A percept of the mate in this seat.
    Shared(u32),
}

/// A fact that was sensed, asserted or told.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Given {
    pub fact: Fact,
    pub support: Support,
    pub until: f32,
}

/// The given facts, and all that follows from them.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FactBase {
    /// Sorted by fact, and then by support.
    given: Vec<Given>,
    /// Given and derived, sorted.
    known: Vec<Fact>,
    /// Whether `given` has changed since `known` was derived.
    stale: bool,
    /// No given fact expires before this.
    next_expiry: f32,
}

clone_in_place!(FactBase: given, known, stale, next_expiry);

impl FactBase {
    /// Adds a fact, or gives it a new expiry. False if there is no room.
    pub fn assert(&mut self, given: Given) -> bool {
        match self.given.binary_search_by_key(&(given.fact, given.support), |held| (held.fact, held.support)) {
            Ok(index) => self.given[index].until = given.until,
            Err(_) if self.given.len() >= MAX_GIVEN_FACTS => return false,
            Err(index) => {
                self.given.insert(index, given);
                self.stale = true;
            }
        }
        self.next_expiry = self.next_expiry.min(given.until);
        true
    }

    /// Drops the given facts that are `unwanted`.
    pub fn retract(&mut self, mut unwanted: impl FnMut(&Given) -> bool) {
        let before = self.given.len();
        self.given.retain(|given| !unwanted(given));
        self.stale |= self.given.len() != before;
    }

    /// Drops the facts whose time is up.
    #[inline]
    pub fn expire(&mut self, time: f32) {
        if time >= self.next_expiry {
            self.retract(|given| time >= given.until);
            self.next_expiry = self.given.iter().fold(FOREVER, |soonest, given| soonest.min(given.until));
        }
    }

    /// Whether [`Self::settle`] has work to do.
    pub fn is_stale(&self) -> bool {
        self.stale
    }

    /// Derives afresh, so that whatever has lost its support goes.
    pub fn settle(&mut self, rules: &Rules, me: usize) -> Result<()> {
        self.known.clear();
        self.known.extend(self.given.iter().map(|given| given.fact));
        self.known.dedup();
        rules.infer(&mut self.known, Term::agent(me))?;
        self.stale = false;
        Ok(())
    }

    pub fn given(&self) -> &[Given] {
        &self.given
    }

    pub fn known(&self) -> &[Fact] {
        &self.known
    }

    /// The known facts that fit `probe`, in which [`Term::NONE`] fits anything.
    pub fn matching(&self, probe: Fact) -> impl Iterator<Item = &Fact> {
        beginning_like(&self.known, &probe).iter().filter(move |fact| fits(fact, &probe))
    }

    pub fn check(&self, lexicon: &Lexicon, agents: usize, percepts: usize) -> Result<()> {
        ensure!(self.given.len() <= MAX_GIVEN_FACTS && self.known.len() <= MAX_FACTS, "there are too many facts");
        let sorted = self.given.is_sorted_by(|a, b| (a.fact, a.support) < (b.fact, b.support));
        ensure!(sorted && self.known.is_sorted_by(|a, b| a < b), "the facts are out of order");
        let mut facts = self.given.iter().map(|given| &given.fact).chain(&self.known);
        ensure!(facts.all(|fact| lexicon.admits(fact, agents)), "a fact holds an unknown name or agent");
        for given in &self.given {
            let is_supported = match given.support {
                Support::Said => true,
                Support::Sensed(percept) => (percept as usize) < percepts,
                Support::Shared(mate) => (mate as usize) < agents,
            };
            ensure!(is_supported, "a fact's support is unknown");
            ensure!(given.until.is_finite() && given.until >= self.next_expiry, "a fact's expiry is out of range");
            ensure!(self.stale || self.known.binary_search(&given.fact).is_ok(), "a given fact is not known");
        }
        ensure!(self.next_expiry.is_finite(), "the next expiry is not a finite number");
        Ok(())
    }
}

/// Whether `fact` is `probe`, in which [`Term::NONE`] fits anything.
pub(crate) fn fits(fact: &Fact, probe: &Fact) -> bool {
    fact.0.iter().zip(probe.0).all(|(&term, wanted)| wanted == Term::NONE || wanted == term)
}
