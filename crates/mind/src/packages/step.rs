//! The small things that an action does as it starts, runs and stops.

use std::collections::BTreeMap;

use hairpin_base::settings::unknown;
use hairpin_base::{Context, Result, ensure, invalid};
use serde::Deserialize;

use super::{Chooser, ChooserSpec};
use crate::Kind;
use crate::blackboard::storable;
use crate::expression::{Expression, Formula, Template};
use crate::factions::Cargo;
use crate::facts::{FOREVER, Given, Pattern, Support, Term};
use crate::mind::Builder;
use crate::society::{Role, Thinker};

/// The most steps in one list.
const MAX_STEPS: usize = 64;

/// One step as a file gives it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct StepSpec {
    pub say: Option<String>,
    set: Option<BTreeMap<String, Formula>>,
    pub assert: Option<String>,
    retract: Option<String>,
    pub tell: Option<String>,
    deny: Option<String>,
    send: Option<String>,
    order: Option<String>,
    relate: Option<Formula>,
    #[serde(rename = "if")]
    condition: Option<Formula>,
    to: Option<ChooserSpec>,
    data: Option<Formula>,
    for_s: Option<Formula>,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    condition: Option<Expression>,
    deed: Deed,
}

#[derive(Clone, Debug)]
enum Deed {
    Say(Template),
    Set(Vec<(u32, Expression)>),
    Assert(Pattern, Option<f32>),
    Retract(Pattern),
    Relate(Expression),
    Post { letter: Letter, to: Chooser, data: Option<Expression> },
}

#[derive(Clone, Debug)]
enum Letter {
    Signal(Term),
    Fact(Pattern, Option<f32>),
    Denial(Pattern),
    Order(Term),
}

impl StepSpec {
    pub fn saying(words: &str) -> Self {
        Self { say: Some(words.into()), ..Self::default() }
    }
}

impl Step {
    pub fn compile_all(key: &str, specs: &[StepSpec], builder: &mut Builder) -> Result<Vec<Self>> {
        ensure!(specs.len() <= MAX_STEPS, "`{key}` has over {MAX_STEPS} steps");
        let steps = (1..)
            .zip(specs)
            .map(|(number, spec)| Self::compile(spec, builder).within(format_args!("step {number} of `{key}`")));
        steps.collect()
    }

    fn compile(spec: &StepSpec, builder: &mut Builder) -> Result<Self> {
        let for_s = builder.seconds("for_s", &spec.for_s)?;
        let (mut deeds, mut letters) = (Vec::new(), Vec::new());
        deeds.extend(spec.say.as_ref().map(|words| builder.compiler.template(words).map(Deed::Say)));
        deeds.extend(spec.set.as_ref().map(|entries| assignments(entries, builder).map(Deed::Set)));
        deeds.extend(spec.assert.as_ref().map(|fact| builder.whole_fact(fact).map(|fact| Deed::Assert(fact, for_s))));
        deeds.extend(spec.retract.as_ref().map(|fact| known_fact(fact, builder).map(Deed::Retract)));
        deeds.extend(builder.expression("relate", &spec.relate).transpose().map(|change| change.map(Deed::Relate)));
        letters.extend(spec.tell.as_ref().map(|fact| builder.whole_fact(fact).map(|fact| Letter::Fact(fact, for_s))));
        letters.extend(spec.deny.as_ref().map(|fact| known_fact(fact, builder).map(Letter::Denial)));
        letters.extend(spec.send.as_ref().map(|kind| builder.symbol(kind).map(Letter::Signal)));
        letters.extend(spec.order.as_ref().map(|package| builder.order(package).map(Letter::Order)));
        let is_letter = !letters.is_empty();
        for letter in letters {
            let to = builder.chooser("to", &spec.to)?.unwrap_or(Chooser::of(Role::Target));
            deeds.push(Ok(Deed::Post { letter: letter?, to, data: builder.expression("data", &spec.data)? }));
        }
        let Ok([deed]) = <[_; 1]>::try_from(deeds) else {
            return Err(invalid!("a step has one of say, set, assert, retract, relate, tell, deny, send and order"));
        };
        ensure!(is_letter || (spec.to.is_none() && spec.data.is_none()), "only a message has `to` and `data`");
        ensure!(
            for_s.is_none() || spec.assert.is_some() || spec.tell.is_some(),
            "`for_s` goes with `assert` or `tell`"
        );
        Ok(Self { condition: builder.expression("if", &spec.condition)?, deed: deed? })
    }

    pub fn orders(&self) -> bool {
        matches!(self.deed, Deed::Post { letter: Letter::Order(_), .. })
    }
}

fn assignments(entries: &BTreeMap<String, Formula>, builder: &mut Builder) -> Result<Vec<(u32, Expression)>> {
    let assignment = |(name, formula): (&String, _)| {
        let names = &builder.compiler.layout.names;
        let slot =
            *names.get(name).ok_or_else(|| unknown("blackboard entry", name, names.keys().map(String::as_str)))?;
        Ok((slot, builder.compiler.expression(formula)?))
    };
    entries.iter().map(assignment).collect()
}

/// A pattern whose predicate something can make true.
fn known_fact(text: &str, builder: &mut Builder) -> Result<Pattern> {
    let name = text.split('(').next().unwrap_or(text).trim();
    match builder.lexicon.arity(Term::symbol(name)) {
        Some(_) => Pattern::read(text, &mut builder.lexicon),
        None => Err(unknown("fact", name, builder.lexicon.predicates())),
    }
}

impl Thinker<'_> {
    #[inline]
    pub(super) fn take_steps(&mut self, steps: &[Step], target: Option<usize>) {
        for step in steps {
            if step.condition.as_ref().is_none_or(|condition| self.holds(condition, target)) {
                self.take_step(&step.deed, target);
                self.infer();
            }
        }
    }

    /// Does nothing, and gives `None`, if nobody has a role that the step names.
    fn take_step(&mut self, deed: &Deed, target: Option<usize>) -> Option<()> {
        let fill = |me: &Self, pattern: &Pattern| pattern.fill(|role| me.view().who(role, target));
        let until = |time: f32, for_s: &Option<f32>| for_s.map_or(FOREVER, |seconds| time + seconds);
        match deed {
            Deed::Say(words) => self.note(Kind::Radio, |me| me.look(target, |scene, _| words.fill(scene))),
            Deed::Set(entries) => self.look(target, |scene, _| {
                for (slot, value) in entries {
                    scene.board.values[*slot as usize] = storable(value.term.value(scene));
                }
            }),
            Deed::Assert(pattern, for_s) => {
                let (fact, until) = (fill(self, pattern)?, until(self.time, for_s));
                self.keep(self.agent, Given { fact, support: Support::Said, until });
            }
            Deed::Retract(pattern) => self.forget(fill(self, pattern)?),
            Deed::Relate(change) => {
                let change = self.number(change, target);
                self.relate(target?, change);
            }
            Deed::Post { letter, to, data } => {
                let (kind, cargo) = match letter {
                    Letter::Signal(kind) => (*kind, Cargo::Signal),
                    Letter::Fact(pattern, for_s) => {
                        (pattern.predicate, Cargo::Fact { fact: fill(self, pattern)?, until: until(self.time, for_s) })
                    }
                    Letter::Denial(pattern) => (pattern.predicate, Cargo::Denial { fact: fill(self, pattern)? }),
                    Letter::Order(package) => (*package, Cargo::Order { ticket: self.ticket() }),
                };
                let mut message = self.message(kind, cargo, target);
                message.data = data.as_ref().map_or(0.0, |data| self.number(data, target));
                let mut recipients = std::mem::take(&mut self.commons.scratch.seats);
                self.look(target, |scene, view| to.shortlist(scene, view, 1, &mut recipients));
                self.post(message, &recipients);
                self.commons.scratch.seats = recipients;
            }
        }
        Some(())
    }
}
