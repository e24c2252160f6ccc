//! Facts that hold while a condition does.

use hairpin_base::{Result, ensure};
use serde::Deserialize;

use super::{FOREVER, Fact, Given, Pattern, Support};
use crate::Kind;
use crate::expression::{Expression, Formula, Scene};
use crate::mind::Builder;
use crate::packages::{Chooser, ChooserSpec};
use crate::society::{Role, Thinker, View};

/// A `[[facts.sensed]]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PerceptSpec {
    pub fact: String,
    target: Option<ChooserSpec>,
    when: Option<Formula>,
    remember_s: Option<Formula>,
    #[serde(default)]
    share: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Percept {
    fact: Pattern,
    /// The fact is tried for every agent that this accepts.
    targets: Option<Chooser>,
    when: Option<Expression>,
    remember_s: f32,
    /// Whether the agent's mates hold it too.
    pub is_shared: bool,
}

impl Percept {
    pub fn compile(spec: &PerceptSpec, builder: &mut Builder) -> Result<Self> {
        let fact = builder.whole_fact(&spec.fact)?;
        ensure!(spec.target.is_some() || !fact.names(Role::Target), "it names `target`, but has no `target` key");
        Ok(Self {
            fact,
            targets: builder.chooser("target", &spec.target)?,
            when: builder.expression("when", &spec.when)?,
            remember_s: builder.seconds("remember_s", &spec.remember_s)?.unwrap_or(0.0),
            is_shared: spec.share,
        })
    }

    #[inline]
    fn sense(&self, scene: &Scene, view: &View) -> Option<Fact> {
        let holds = self.when.as_ref().is_none_or(|when| when.holds(scene));
        if holds { self.fact.fill(|role| view.who(role, scene.target)) } else { None }
    }
}

impl Thinker<'_> {
    /// Brings the sensed facts up to date.
    #[inline]
    pub fn perceive(&mut self) {
        for (index, percept) in (0..).zip(&self.mind.knowledge.percepts) {
            let Some(targets) = &percept.targets else {
                let fact = self.look(None, |scene, view| percept.sense(scene, view));
                self.hold(percept, Support::Sensed(index), fact.as_slice());
                continue;
            };
            let mut holding = std::mem::take(&mut self.commons.scratch.facts);
            holding.clear();
            self.look(None, |scene, view| {
                targets.each(scene, view, &mut |scene| holding.extend(percept.sense(scene, view)))
            });
            holding.sort_unstable();
            holding.dedup();
            self.hold(percept, Support::Sensed(index), &holding);
            self.commons.scratch.facts = holding;
        }
    }

    /// Makes `holding`, which is sorted, the facts that a percept holds up.
    #[inline]
    fn hold(&mut self, percept: &Percept, support: Support, holding: &[Fact]) {
        let given = self.person().facts.given().iter();
        let held = given.filter(|given| given.support == support && given.until == FOREVER).map(|given| given.fact);
        if !held.clone().eq(holding.iter().copied()) {
            self.revise(percept, support, &held.collect::<Vec<_>>(), holding);
        }
    }

    #[inline(never)]
    fn revise(&mut self, percept: &Percept, support: Support, held: &[Fact], holding: &[Fact]) {
        let gone = held.iter().filter(|fact| holding.binary_search(fact).is_err());
        let new = holding.iter().filter(|fact| held.binary_search(fact).is_err());
        let forgotten_at = self.time + percept.remember_s;
        for (&fact, until) in gone.map(|fact| (fact, forgotten_at)).chain(new.map(|fact| (fact, FOREVER))) {
            if self.keep(self.agent, Given { fact, support, until }) && percept.is_shared {
                self.share(fact, until);
            }
        }
    }

    /// Gives an agent a fact, or takes it away if its time is up. False if there is no room for it.
    pub fn keep(&mut self, agent: usize, given: Given) -> bool {
        let facts = &mut self.commons.people[agent].facts;
        if given.until > self.time {
            return facts.assert(given);
        }
        facts.retract(|held| (held.fact, held.support) == (given.fact, given.support));
        true
    }

    fn share(&mut self, fact: Fact, until: f32) {
        let mates: Vec<_> = self.view().mates().filter(|&mate| self.society.can_talk(self.agent, mate)).collect();
        for &mate in &mates {
            self.keep(mate, Given { fact, support: Support::Shared(self.agent as u32), until });
        }
        if !mates.is_empty() {
            let tense = if until == FOREVER { "now" } else { "no longer" };
            self.note(Kind::Message, |me| format!("tells its mates that {} {tense} holds", me.names().show(&fact)));
        }
    }

    /// Gives `listener` the facts that `speaker` shares just now, as when one of them joins the other's group.
    pub fn brief(&mut self, speaker: usize, listener: usize) {
        let Some(mind) = self.society.mind(speaker).filter(|_| self.society.can_talk(speaker, listener)) else {
            return;
        };
        let is_shared = |given: &&Given| match given.support {
            Support::Sensed(index) => mind.knowledge.percepts[index as usize].is_shared,
            Support::Said | Support::Shared(_) => false,
        };
        let shared: Vec<_> = self.commons.people[speaker].facts.given().iter().filter(is_shared).copied().collect();
        for given in shared {
            self.keep(listener, Given { support: Support::Shared(speaker as u32), ..given });
        }
    }

    /// Derives what follows, if the given facts have changed.
    #[inline]
    pub fn infer(&mut self) {
        let facts = &mut self.commons.people[self.agent].facts;
        if facts.is_stale() {
            let outcome = facts.settle(&self.mind.knowledge.rules, self.agent);
            self.survive(outcome);
        }
    }
}
