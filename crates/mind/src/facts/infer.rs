//! Forward chaining, semi-naively: after the first round, every derivation uses a fact that the last round found.

use hairpin_base::{Result, invalid};

use super::rule::{Atom, MAX_VARIABLES, Place, Rule, Rules};
use super::term::{Fact, MAX_TERMS, Term};

/// The most facts that an agent holds, derived ones included.
pub(super) const MAX_FACTS: usize = 4096;
/// The most facts that one inference may look at.
const MAX_INFERENCE_STEPS: u32 = 200_000;

/// Each variable's value, or [`Term::NONE`] while it has none.
type Bindings = [Term; MAX_VARIABLES + 1];

impl Rules {
    /// Adds all that follows to `known`, which is sorted. On an error it is still sorted, and all in it follows.
    pub fn infer(&self, known: &mut Vec<Fact>, me: Term) -> Result<()> {
        let mut bindings = Bindings::default();
        bindings[0] = me;
        let (mut steps, mut found, mut fresh) = (0, Vec::new(), Vec::new());
        for layer in &self.layers {
            let mut first_round = true;
            while first_round || !fresh.is_empty() {
                for rule in layer {
                    let mut join = Join { rule, known, fresh: &fresh, found: &mut found, steps: &mut steps };
                    if first_round {
                        join.extend(0, None, &bindings)?;
                    } else {
                        (0..rule.present.len()).try_for_each(|news| join.extend(0, Some(news), &bindings))?;
                    }
                }
                first_round = false;
                known.extend_from_slice(&found);
                known.sort();
                std::mem::swap(&mut fresh, &mut found);
                found.clear();
            }
        }
        Ok(())
    }
}

/// One rule's search for values of its variables.
struct Join<'a> {
    rule: &'a Rule,
    known: &'a [Fact],
    fresh: &'a [Fact],
    /// Sorted, and none of them known.
    found: &'a mut Vec<Fact>,
    steps: &'a mut u32,
}

impl Join<'_> {
    /// Matches the conditions from `next` on; the one numbered `news` only against fresh facts.
    fn extend(&mut self, next: usize, news: Option<usize>, bindings: &Bindings) -> Result<()> {
        self.spend()?;
        let Some(atom) = self.rule.present.get(next) else {
            return self.conclude(bindings);
        };
        let facts = if news == Some(next) { self.fresh } else { self.known };
        for fact in beginning_like(facts, &atom.fill(bindings)) {
            match atom.bind(fact, bindings) {
                Some(more) => self.extend(next + 1, news, &more)?,
                None => self.spend()?,
            }
        }
        Ok(())
    }

    fn conclude(&mut self, bindings: &Bindings) -> Result<()> {
        if self.rule.unequal.iter().any(|[left, right]| left.value(bindings) == right.value(bindings)) {
            return Ok(());
        }
        for atom in &self.rule.absent {
            for fact in beginning_like(self.known, &atom.fill(bindings)) {
                self.spend()?;
                if atom.bind(fact, bindings).is_some() {
                    return Ok(());
                }
            }
        }
        let fact = self.rule.head.fill(bindings);
        if let (Err(_), Err(place)) = (self.known.binary_search(&fact), self.found.binary_search(&fact)) {
            if self.known.len() + self.found.len() >= MAX_FACTS {
                return Err(invalid!("rule `{}` runs away: it makes over {MAX_FACTS} facts", self.rule.text));
            }
            self.found.insert(place, fact);
        }
        Ok(())
    }

    fn spend(&mut self) -> Result<()> {
        *self.steps += 1;
        if *self.steps > MAX_INFERENCE_STEPS {
            return Err(invalid!("rule `{}` runs away: it takes over {MAX_INFERENCE_STEPS} steps", self.rule.text));
        }
        Ok(())
    }
}

/// The sorted facts that agree with `probe` up to its first open place.
pub(super) fn beginning_like<'a>(facts: &'a [Fact], probe: &Fact) -> &'a [Fact] {
    let length = probe.0.iter().position(|&term| term == Term::NONE).unwrap_or(MAX_TERMS + 1);
    let rest = &facts[facts.partition_point(|fact| fact.0[..length] < probe.0[..length])..];
    &rest[..rest.partition_point(|fact| fact.0[..length] == probe.0[..length])]
}

impl Place {
    fn value(self, bindings: &Bindings) -> Term {
        match self {
            Self::Fixed(term) => term,
            Self::Variable(index) => bindings[index],
            Self::Any => Term::NONE,
        }
    }
}

impl Atom {
    fn fill(&self, bindings: &Bindings) -> Fact {
        let [first, second, third] = self.places.map(|place| place.value(bindings));
        Fact([self.predicate, first, second, third])
    }

    /// The bindings under which this is `fact`, whose predicate is known to agree.
    fn bind(&self, fact: &Fact, bindings: &Bindings) -> Option<Bindings> {
        let mut bindings = *bindings;
        for (&place, &term) in self.places.iter().zip(fact.terms()) {
            match place {
                Place::Any => {}
                Place::Variable(index) if bindings[index] == Term::NONE => bindings[index] = term,
                _ if place.value(&bindings) == term => {}
                _ => return None,
            }
        }
        Some(bindings)
    }
}
