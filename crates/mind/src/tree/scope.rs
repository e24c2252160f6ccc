//! What names mean inside a tree. Each use of a subtree has entries of its own, which get slots as they are met.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hairpin_base::{Result, ensure, invalid};

use super::node::Script;
use crate::Compiler;
use crate::compiler::check_name;
use crate::expression::{self, Expression, Resolver, Term, is_name};

#[derive(Default)]
pub(super) struct Scope {
    /// Its ports and entries.
    pub names: BTreeMap<String, Term>,
    /// Whether other names are its caller's, as with `_autoremap`.
    pub is_shared: bool,
    /// The ports that nothing has named so far.
    pub unused: BTreeSet<String>,
}

/// The scopes from the outermost to that of the node at hand.
pub(super) struct Scopes<'c, 'a> {
    pub compiler: &'c mut Compiler<'a>,
    pub stack: Vec<Scope>,
    /// The contexts that the nodes above define. They reach into subtrees.
    pub contexts: Vec<(String, u32)>,
    /// Entries that nothing sets so far, with their names and where they were first met.
    unset: BTreeMap<u32, (String, Rc<str>)>,
    /// The node at hand, for errors that are found later. It is shared, since a node's name may be long.
    pub place: Rc<str>,
}

impl<'c, 'a> Scopes<'c, 'a> {
    pub fn new(compiler: &'c mut Compiler<'a>) -> Self {
        Self { compiler, stack: Vec::new(), contexts: Vec::new(), unset: BTreeMap::new(), place: Rc::default() }
    }

    /// Refuses a name that is read and never set: it is most likely misspelt.
    pub fn check_all_set(&self) -> Result<()> {
        let Some((name, place)) = self.unset.values().next() else { return Ok(()) };
        let others = self.stack.iter().flat_map(|scope| scope.names.keys()).chain(self.compiler.layout.names.keys());
        Err(invalid!("{place}: {}", self.compiler.unknown_name(name, others.filter(|other| *other != name))))
    }

    pub fn expression(&mut self, text: &str) -> Result<Expression> {
        expression::parse(braced(text).unwrap_or(text), self)
    }

    /// Notes that something may write to this term, if it is an entry.
    pub fn may_set(&mut self, term: &Term) {
        if let Term::Entry(slot) = term {
            self.unset.remove(slot);
        }
    }

    /// The slot of an entry that is to be written.
    pub fn target(&mut self, name: &str) -> Result<u32> {
        check_name(name.strip_prefix('@').unwrap_or(name))?;
        let term = self.name(name)?;
        self.may_set(&term);
        match term {
            Term::Entry(slot) if self.contexts.iter().all(|context| context.1 != slot) => Ok(slot),
            _ => Err(invalid!("`{name}` cannot be set, since it is not a blackboard entry")),
        }
    }

    /// Reads assignments such as `a := 1; b += a`.
    pub fn script(&mut self, text: &str) -> Result<Script> {
        let mut quote = None;
        let statements = text.split(|letter| {
            if quote.is_none_or(|open| open == letter) && "'\"".contains(letter) {
                quote = quote.xor(Some(letter));
            }
            letter == ';' && quote.is_none()
        });
        let statements = statements.map(str::trim).filter(|statement| !statement.is_empty());
        Ok(Script(statements.map(|statement| self.assignment(statement)).collect::<Result<_>>()?))
    }

    fn assignment(&mut self, statement: &str) -> Result<(u32, Term)> {
        let mut tokens = expression::tokens(statement);
        let (name, operator) = (tokens.next().unwrap_or(""), tokens.next().unwrap_or(""));
        let is_assignment = matches!(operator, ":=" | "=" | "+=" | "-=" | "*=" | "/=");
        ensure!(is_assignment, "`{statement}` is not an assignment, such as `count := count + 1`");
        let (slot, value) = (self.target(name)?, &statement[name.len()..].trim_start()[operator.len()..]);
        let value = match operator {
            ":=" | "=" => self.expression(value)?,
            _ => self.expression(&format!("{name} {} ({})", &operator[..1], value.trim()))?,
        };
        Ok((slot, value.term))
    }

    fn new_entry(&mut self, name: &str) -> Result<u32> {
        let slot = self.compiler.layout.add_entry(0.0)?;
        self.unset.insert(slot, (name.into(), self.place.clone()));
        Ok(slot)
    }

    fn outermost(&mut self, name: &str) -> Result<Term> {
        if !self.compiler.layout.names.contains_key(name) {
            let slot = self.new_entry(name)?;
            self.compiler.layout.names.insert(name.into(), slot);
        }
        Ok(Term::Entry(self.compiler.layout.names[name]))
    }
}

impl<'a> Resolver<'a> for Scopes<'_, 'a> {
    fn name(&mut self, name: &str) -> Result<Term> {
        if let Some(name) = name.strip_prefix('@').filter(|name| is_name(name)) {
            return self.compiler.global(name)?.map_or_else(|| self.outermost(name), Ok);
        }
        // As in BehaviorTree.CPP, a name that begins with `_` is never shared.
        let home = self.stack.iter().rposition(|scope| !scope.is_shared || name.starts_with('_'));
        if let Some(scope) = self.stack[home.unwrap_or(0)..].iter_mut().rfind(|scope| scope.names.contains_key(name)) {
            scope.unused.remove(name);
            return Ok(scope.names[name].clone());
        }
        if let Some(&(_, slot)) = self.contexts.iter().rfind(|context| context.0 == name) {
            return Ok(Term::Entry(slot));
        }
        if let Some(term) = self.compiler.global(name)? {
            return Ok(term);
        }
        if !is_name(name) {
            return self.compiler.name(name);
        }
        let Some(home) = home else { return self.outermost(name) };
        let term = Term::Entry(self.new_entry(name)?);
        self.stack[home].names.insert(name.into(), term.clone());
        Ok(term)
    }

    fn compiler(&mut self) -> &mut Compiler<'a> {
        self.compiler
    }
}

/// What stands between the braces of `{name}`.
pub(super) fn braced(text: &str) -> Option<&str> {
    text.trim().strip_prefix('{')?.strip_suffix('}').map(str::trim)
}
