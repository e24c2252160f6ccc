//! Facts, the terms that they hold, and the names of both.

use std::collections::BTreeMap;

use hairpin_base::random::digest;
use hairpin_base::{Result, ensure};
use serde::{Deserialize, Serialize};

/// The most terms in a fact.
pub(super) const MAX_TERMS: usize = 3;

const NAMED: u32 = 1 << 31;

/// An agent, by its seat, or a symbol, by a hash of its name.
///
/// A hash means the same in every mind, so a fact crosses from one to another untranslated, and a stored fact outlives
/// a change in the order of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Term(u32);

impl Term {
    /// Fills the places that a fact does not use. It sorts first.
    pub const NONE: Self = Self(0);

    pub fn agent(seat: usize) -> Self {
        Self(seat as u32 + 1)
    }

    pub fn symbol(name: &str) -> Self {
        Self(digest(name.as_bytes()) as u32 | NAMED)
    }

    fn as_agent(self) -> Option<usize> {
        (self.0 & NAMED == 0 && self != Self::NONE).then(|| self.0 as usize - 1)
    }
}

/// A predicate and then its terms, so that facts which begin alike sort together.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Fact(pub [Term; MAX_TERMS + 1]);

impl Fact {
    pub fn predicate(&self) -> Term {
        self.0[0]
    }

    pub fn terms(&self) -> &[Term] {
        &self.0[1..]
    }
}

/// The names behind symbols, and the number of terms that each predicate takes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lexicon {
    names: BTreeMap<Term, String>,
    arities: BTreeMap<Term, usize>,
}

impl Lexicon {
    pub fn symbol(&mut self, name: &str) -> Result<Term> {
        let term = Term::symbol(name);
        let known = self.names.entry(term).or_insert_with(|| name.to_owned());
        ensure!(known == name, "the names `{known}` and `{name}` have the same hash; rename one");
        Ok(term)
    }

    pub fn predicate(&mut self, name: &str, arity: usize) -> Result<Term> {
        ensure!(arity <= MAX_TERMS, "`{name}` has {arity} terms, and the limit is {MAX_TERMS}");
        let term = self.symbol(name)?;
        let known = *self.arities.entry(term).or_insert(arity);
        ensure!(known == arity, "`{name}` has {arity} terms here, but {known} elsewhere");
        Ok(term)
    }

    /// Takes in the names of another mind, with which facts may be exchanged.
    pub fn absorb(&mut self, other: &Self) -> Result<()> {
        other.names.values().try_for_each(|name| self.symbol(name).map(drop))
    }

    pub fn arity(&self, predicate: Term) -> Option<usize> {
        self.arities.get(&predicate).copied()
    }

    pub fn predicates(&self) -> impl Iterator<Item = &str> {
        self.arities.keys().map(|&predicate| self.name(predicate))
    }

    pub fn name(&self, symbol: Term) -> &str {
        self.names.get(&symbol).map_or("?", String::as_str)
    }

    /// Whether a term is one of so many agents, or a name known here.
    pub fn knows(&self, term: Term, agents: usize) -> bool {
        term.as_agent().map_or_else(|| self.names.contains_key(&term), |seat| seat < agents)
    }

    /// Whether a stored fact is one that these names and so many agents could make.
    pub fn admits(&self, fact: &Fact, agents: usize) -> bool {
        let used = fact.terms().iter().take_while(|&&term| term != Term::NONE).count();
        let (terms, rest) = fact.terms().split_at(used);
        self.names.contains_key(&fact.predicate())
            && terms.iter().all(|&term| self.knows(term, agents))
            && rest.iter().all(|&term| term == Term::NONE)
    }

    pub fn show_term(&self, term: Term) -> String {
        term.as_agent().map_or_else(|| self.name(term).to_owned(), |seat| format!("agent {seat}"))
    }

    pub fn show(&self, fact: &Fact) -> String {
        let used = fact.terms().iter().take_while(|&&term| term != Term::NONE);
        let terms: Vec<_> = used.map(|&term| self.show_term(term)).collect();
        let name = self.name(fact.predicate());
        if terms.is_empty() { name.to_owned() } else { format!("{name}({})", terms.join(", ")) }
    }
}
