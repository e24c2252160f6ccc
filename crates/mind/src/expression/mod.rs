//! The language of conditions, priorities, costs and ports.

mod parse;
mod term;
mod wording;

use std::collections::BTreeMap;
use std::sync::Arc;

use hairpin_base::{Result, invalid};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::parse::{Resolver, is_name, parse, tokens};
pub(crate) use self::term::{Binary, Term, Unary};
use self::wording::Wording;
use crate::{Blackboard, Datum, Layout, finite};

/// The longest expression, in bytes.
const MAX_BYTES: usize = 2000;
/// How deep an expression's brackets may nest.
const MAX_DEPTH: usize = 32;
/// The most operations and operands in an expression, with those of the values that it names.
const MAX_TERMS: usize = 500;

/// An expression as a file gives it: a string, a number or a boolean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub struct Formula(pub String);

impl TryFrom<Value> for Formula {
    type Error = hairpin_base::Error;

    fn try_from(value: Value) -> Result<Self> {
        match value {
            Value::String(text) => Ok(Self(text)),
            Value::Number(_) | Value::Bool(_) => Ok(Self(value.to_string())),
            _ => Err(invalid!("expected a number, true, false or an expression in quotes")),
        }
    }
}

impl From<&str> for Formula {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

/// Gives numbers, on load, to the facts and other agents' senses that expressions ask about. `()` knows none.
pub trait Queries {
    /// The number by which an [`Oracle`] will be asked for `name(arguments)`, or `None` if the name is not known.
    /// A name without brackets, such as `target.speed`, has no arguments, and comes here if nothing else is so called.
    fn resolve(&mut self, name: &str, arguments: Option<&[&str]>) -> Result<Option<u32>>;

    /// The names that it knows, for suggestions.
    fn names(&self) -> Vec<String> {
        Vec::new()
    }

    /// Why a name that it knows cannot stand as it does.
    fn hint(&self, _name: &str) -> Option<&'static str> {
        None
    }
}

/// Answers what [`Queries`] numbered. `()` always says 0.
pub trait Oracle {
    /// The value of a query for an agent and its target; true is 1.
    fn answer(&self, query: u32, agent: usize, target: Option<usize>) -> f32;
}

impl Queries for () {
    fn resolve(&mut self, _: &str, _: Option<&[&str]>) -> Result<Option<u32>> {
        Ok(None)
    }
}

impl Oracle for () {
    fn answer(&self, _: u32, _: usize, _: Option<usize>) -> f32 {
        0.0
    }
}

/// All that an expression can read.
pub struct Scene<'a> {
    /// Whose mind it is.
    pub agent: usize,
    /// The world's time, in seconds. It must be finite.
    pub time: f32,
    /// The agent that `target` means.
    pub target: Option<usize>,
    /// One number for each of the vocabulary's senses.
    pub senses: &'a [f32],
    /// The agent's blackboard.
    pub board: &'a mut Blackboard,
    /// The layout that the blackboard came from.
    pub layout: &'a Layout,
    /// Who answers about facts and other agents.
    pub oracle: &'a dyn Oracle,
}

impl Scene<'_> {
    pub(crate) fn decode(&self, value: f32) -> Datum<'_> {
        self.layout.decode(self.board, value)
    }

    /// A value as a trace shows it: a text as it is, and a number to three or four figures.
    pub(crate) fn show(&self, value: f32) -> String {
        match self.decode(value) {
            Datum::Text(text) => text.into(),
            Datum::Number(0.0) => "0".into(),
            Datum::Number(number) if !(1e-4..1e9).contains(&number.abs()) => format!("{number:.2e}"),
            Datum::Number(number) => {
                let places = 1 + [100.0, 1.0, 0.1, 0.01, 0.001].iter().filter(|&&step| number.abs() < step).count();
                format!("{number:.places$}").trim_end_matches('0').trim_end_matches('.').into()
            }
        }
    }
}

/// A compiled expression. A [`Compiler`](crate::Compiler) makes one.
#[derive(Clone, Debug)]
pub struct Expression {
    pub(crate) term: Term,
    wording: Arc<Wording>,
}

impl Expression {
    fn new(term: Term, wording: Wording) -> Self {
        Self { term, wording: Arc::new(wording) }
    }

    /// One whose text has no names to explain.
    pub(crate) fn plain(term: Term, text: &str) -> Self {
        Self::new(term, Wording { text: text.into(), ..Wording::default() })
    }

    /// A condition that always holds, and whose reason is this expression after some words.
    pub(crate) fn prefixed(&self, words: &str) -> Self {
        Self::new(Term::Constant(1.0), Wording { prefix: words.into(), ..Wording::clone(&self.wording) })
    }

    /// Its value, which is finite.
    #[inline]
    pub(crate) fn number(&self, scene: &Scene) -> f32 {
        finite(self.term.value(scene))
    }

    /// Whether its value is other than 0.
    #[inline]
    pub(crate) fn holds(&self, scene: &Scene) -> bool {
        self.term.holds(scene)
    }

    /// Its value, if nothing can change it.
    pub(crate) fn constant(&self) -> Option<f32> {
        if let Term::Constant(value) = self.term { Some(finite(value)) } else { None }
    }

    /// Its text.
    pub(crate) fn text(&self) -> &str {
        &self.wording.text
    }

    /// The part of its text that settles it, with each name's value, such as `tyre_wear (0.71) > 0.7`.
    pub(crate) fn why(&self, scene: &Scene) -> String {
        self.wording.why(scene)
    }
}

/// Words with `{expression}` in them, such as a radio call.
#[derive(Clone, Debug)]
pub struct Template(Vec<(String, Option<Term>)>);

impl Template {
    pub(crate) fn parse(mut text: &str, resolver: &mut dyn Resolver) -> Result<Self> {
        let mut parts = Vec::new();
        while let Some((words, rest)) = text.split_once('{') {
            let (inside, rest) = rest.split_once('}').ok_or_else(|| invalid!("`}}` is missing in `{text}`"))?;
            parts.push((words.into(), Some(parse(inside, resolver)?.term)));
            text = rest;
        }
        parts.push((text.into(), None));
        Ok(Self(parts))
    }

    /// The words, with the values in them.
    pub(crate) fn fill(&self, scene: &Scene) -> String {
        let show = |term: &Option<Term>| term.as_ref().map(|term| scene.show(term.value(scene)));
        self.0.iter().map(|(words, term)| words.clone() + &show(term).unwrap_or_default()).collect()
    }
}

/// Sorts named formulas so that each comes after those that it names.
pub(crate) fn in_order(formulas: &BTreeMap<String, Formula>) -> Result<Vec<(&str, &str)>> {
    let (mut sorted, mut is_done) = (Vec::new(), BTreeMap::new());
    for (name, formula) in formulas {
        let mut chain = vec![(name.as_str(), tokens(&formula.0))];
        while let Some((name, rest)) = chain.last_mut() {
            let name = *name;
            is_done.entry(name).or_insert(false);
            let Some((next, formula)) = rest.find_map(|token| formulas.get_key_value(token)) else {
                if is_done.insert(name, true) == Some(false) {
                    sorted.push((name, formulas[name].0.as_str()));
                }
                chain.pop();
                continue;
            };
            match is_done.get(next.as_str()) {
                None => chain.push((next, tokens(&formula.0))),
                Some(true) => {}
                Some(false) => {
                    let circle: Vec<_> = chain.iter().map(|link| link.0).skip_while(|link| link != next).collect();
                    return Err(invalid!("`{next}` depends on itself: {} -> {next}", circle.join(" -> ")));
                }
            }
        }
    }
    Ok(sorted)
}
