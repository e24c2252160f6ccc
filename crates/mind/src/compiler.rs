//! Turning the names in one mind's files into slots.

use std::collections::{BTreeMap, BTreeSet};

use hairpin_base::settings::unknown;
use hairpin_base::{Context, Error, Result, ensure, invalid};
use serde_json::Value;

use crate::expression::{self, Expression, Formula, Queries, Resolver, Template, Term};
use crate::society::reads_target;
use crate::tree::{Forest, Task};
use crate::{Layout, Vocabulary, finite};

/// The names that a mind's files define for all their expressions.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// The `[settings]` table: constants.
    pub settings: BTreeMap<String, f32>,
    /// The `[values]` table: expressions, which are worked out wherever they are named.
    pub values: BTreeMap<String, Formula>,
    /// The `[blackboard]` table: what each entry starts as, a number, boolean or text.
    pub blackboard: BTreeMap<String, Value>,
}

/// Compiles the expressions, tasks and goals of one mind, which share a blackboard.
pub struct Compiler<'a> {
    pub(crate) vocabulary: &'a Vocabulary,
    pub(crate) forest: &'a Forest,
    pub(crate) layout: Layout,
    /// Senses, settings, values and the `[blackboard]` table.
    pub(crate) globals: BTreeMap<String, Term>,
    pub(crate) used_trees: BTreeSet<&'a str>,
    /// The nodes compiled so far, and the length of their text.
    pub(crate) nodes: usize,
    pub(crate) node_bytes: usize,
    /// Whether what is being compiled never has a target, as the main tree and plans do not.
    pub(crate) lacks_target: bool,
    queries: &'a mut dyn Queries,
}

impl<'a> Compiler<'a> {
    /// Checks the names, and compiles the values.
    pub fn new(
        vocabulary: &'a Vocabulary,
        names: &Names,
        forest: &'a Forest,
        queries: &'a mut dyn Queries,
    ) -> Result<Self> {
        let globals = vocabulary.senses().iter().cloned().zip((0..).map(Term::Sense)).collect();
        let (layout, used_trees) = (Layout::default(), BTreeSet::new());
        let mut compiler = Self {
            vocabulary,
            forest,
            layout,
            globals,
            used_trees,
            nodes: 0,
            node_bytes: 0,
            lacks_target: false,
            queries,
        };
        for (name, &number) in &names.settings {
            compiler.define(name, Term::Constant(finite(number))).within("[settings]")?;
        }
        for (name, start) in &names.blackboard {
            compiler.declare(name, start).within("[blackboard]")?;
        }
        for (name, text) in expression::in_order(&names.values).within("[values]")? {
            let value = expression::parse(text, &mut compiler).within(format_args!("value `{name}`"))?;
            compiler.define(name, value.term).within("[values]")?;
        }
        Ok(compiler)
    }

    /// Compiles a condition, a priority or any other expression.
    pub(crate) fn expression(&mut self, formula: &Formula) -> Result<Expression> {
        expression::parse(&formula.0, self)
    }

    /// Compiles words with `{expression}` in them.
    pub(crate) fn template(&mut self, text: &str) -> Result<Template> {
        Template::parse(text, self)
    }

    /// Checks the trees that nothing uses, and returns the blackboard's layout.
    pub fn finish(mut self) -> Result<Layout> {
        let layout = self.layout.clone();
        for name in self.forest.names() {
            if !self.used_trees.contains(name) {
                Task::check_unused(name, &mut self)?;
            }
        }
        Ok(layout)
    }

    fn define(&mut self, name: &str, term: Term) -> Result<()> {
        check_name(name)?;
        match self.globals.insert(name.into(), term) {
            None => Ok(()),
            Some(Term::Sense(_)) => Err(invalid!("`{name}` is already the name of a sense")),
            Some(_) => Err(invalid!("`{name}` is already the name of a setting or blackboard entry")),
        }
    }

    fn declare(&mut self, name: &str, start: &Value) -> Result<()> {
        let start = match start {
            Value::String(text) => self.layout.add_text(text)?,
            &Value::Bool(flag) => f32::from(flag),
            _ => finite(start.as_f64().ok_or_else(|| invalid!("`{name}` must be a number, boolean or text"))? as f32),
        };
        let slot = self.layout.add_entry(start)?;
        self.layout.names.insert(name.into(), slot);
        self.define(name, Term::Entry(slot))
    }

    /// What a name means wherever it stands.
    pub(crate) fn global(&mut self, name: &str) -> Result<Option<Term>> {
        let term = match self.globals.get(name) {
            Some(term) => Some(term.clone()),
            None => self.queries.resolve(name, None)?.map(Term::Query),
        };
        self.check_target(name, term)
    }

    /// A function that is not built in, or `None` if there is no such thing.
    pub(crate) fn query(&mut self, name: &str, arguments: &[&str]) -> Result<Option<Term>> {
        let term = self.queries.resolve(name, Some(arguments))?.map(Term::Query);
        self.check_target(name, term)
    }

    /// Those functions' names, for suggestions.
    pub(crate) fn query_names(&self) -> Vec<String> {
        self.queries.names()
    }

    /// A text that stands in a file.
    pub(crate) fn text(&mut self, text: &str) -> Result<Term> {
        self.layout.add_text(text).map(Term::Constant)
    }

    /// Refuses a question about the target where there is none, since its answer would always be 0.
    fn check_target(&self, name: &str, term: Option<Term>) -> Result<Option<Term>> {
        let is_void = self.lacks_target && term.as_ref().is_some_and(reads_target);
        ensure!(!is_void, "`{name}` asks about the target, and the main tree and plans have none");
        Ok(term)
    }

    /// What a name means outside trees, where the main tree's entries are seen too.
    pub(crate) fn outside_trees(&mut self, name: &str) -> Result<Option<Term>> {
        Ok(self.global(name)?.or_else(|| self.layout.names.get(name).copied().map(Term::Entry)))
    }

    /// The error for a name that is neither global nor one of `others`.
    pub(crate) fn unknown_name<'n>(&self, name: &str, others: impl Iterator<Item = &'n String>) -> Error {
        if let Some(hint) = self.queries.hint(name) {
            return invalid!("unknown name `{name}`: {hint}");
        }
        let mut known = self.queries.names();
        known.extend(others.cloned());
        unknown("name", name, self.globals.keys().chain(&known).map(String::as_str).chain(["time"]))
    }
}

impl<'a> Resolver<'a> for Compiler<'a> {
    fn name(&mut self, name: &str) -> Result<Term> {
        self.outside_trees(name)?.ok_or_else(|| self.unknown_name(name, std::iter::empty()))
    }

    fn compiler(&mut self) -> &mut Self {
        self
    }
}

/// Refuses a name that no expression could use.
pub(crate) fn check_name(name: &str) -> Result<()> {
    ensure!(expression::is_name(name), "`{name}` cannot be a name: use letters, digits and `_`, and no keyword");
    Ok(())
}
