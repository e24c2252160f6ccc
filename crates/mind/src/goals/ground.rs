//! Compiling goals and actions for the search, in which symbols and fluents mean the imagined state.

use std::collections::BTreeMap;

use hairpin_base::settings::unknown;
use hairpin_base::{Context, Result, ensure, invalid};

use super::domain::{Condition, Domain, Literals, Operator};
use super::program::{Assembler, FIRST_LET, FIRST_SYMBOL, Program, Register};
use super::spec::{ActionSpec, Conditions};
use super::{MAX_OPERATORS, Variable};
use crate::expression::{self, Binary, Formula, Resolver, Term, Unary};
use crate::{Compiler, Datum};

/// The most text in a mind's actions once their parameters are written out, in bytes.
const MAX_BYTES: usize = 4 << 20;

pub(super) struct Grounder<'c, 'a> {
    compiler: &'c mut Compiler<'a>,
    variables: &'c BTreeMap<String, Variable>,
    domain: Domain,
    /// The parameters and `let`s of the action at hand.
    locals: BTreeMap<String, Term>,
    assembler: Assembler,
    bytes: usize,
}

impl<'c, 'a> Grounder<'c, 'a> {
    pub fn new(compiler: &'c mut Compiler<'a>, variables: &'c BTreeMap<String, Variable>, domain: Domain) -> Self {
        let assembler = Assembler::new(domain.symbols.len());
        Self { compiler, variables, domain, locals: BTreeMap::new(), assembler, bytes: 0 }
    }

    pub fn finish(self) -> Domain {
        let Assembler { read_symbols, starts, .. } = self.assembler;
        Domain { read_symbols: read_symbols.into_iter().collect(), starts, ..self.domain }
    }

    fn parse(&mut self, text: &str) -> Result<Term> {
        let term = expression::parse(text, self)?.term;
        self.bytes += text.len() + 4 * term.size();
        let limit = MAX_BYTES >> 20;
        ensure!(self.bytes <= MAX_BYTES, "a mind's actions hold at most {limit} MB, once every `for` is written out");
        Ok(term)
    }

    fn number(&mut self, formula: &Formula) -> Result<Register> {
        let term = self.parse(&formula.0)?;
        ensure!(!term.is_text(), "expected a number, not {}", formula.0);
        Ok(self.assembler.add(&term))
    }

    pub fn estimate(&mut self, formula: &Formula) -> Result<(Program, Register)> {
        let register = self.number(formula)?;
        Ok((self.assembler.take(), register))
    }

    pub fn wants(&mut self, conditions: &Conditions) -> Result<Condition> {
        let condition = self.condition(conditions)?;
        Ok(Condition { program: self.assembler.take(), ..condition })
    }

    /// Leaves the tests of the imagined state with the assembler.
    fn condition(&mut self, conditions: &Conditions) -> Result<Condition> {
        let mut condition = Condition { literals: Literals::new(self.domain.words), ..Condition::default() };
        for formula in &conditions.0 {
            let term = self.parse(&formula.0)?;
            self.require(&term, &mut condition);
        }
        Ok(condition)
    }

    /// Splits a term at its `&&`s, and sorts the parts by how cheaply they can be tested.
    fn require(&mut self, term: &Term, condition: &mut Condition) {
        let literal = match term {
            Term::Binary(Binary::And, pair) => return pair.iter().for_each(|part| self.require(part, condition)),
            Term::Unary(Unary::Not, inner) => symbol_of(inner).map(|symbol| (symbol, false)),
            _ => symbol_of(term).map(|symbol| (symbol, true)),
        };
        match literal {
            Some((symbol, value)) if condition.literals.add(symbol, value) => {}
            Some(_) => condition.givens.push(Term::Constant(0.0)),
            None if term.reads_locals() => self.assembler.require(term),
            None => condition.givens.push(term.clone()),
        }
    }

    /// Adds an operator for each way of choosing an action's parameters.
    pub fn action(&mut self, action: usize, name: &str, spec: &ActionSpec) -> Result<()> {
        let mut choices = vec![Vec::new()];
        for (parameter, formulas) in &spec.parameters {
            let values: Vec<_> =
                formulas.iter().map(|formula| self.constant(formula)).collect::<Result<_>>().within("`for`")?;
            ensure!(!values.is_empty(), "`for`: `{parameter}` has no values");
            ensure!(choices.len() * values.len() <= MAX_OPERATORS, "{}", too_many());
            let longer = |choice: Vec<f32>| values.iter().map(move |&value| [&choice[..], &[value]].concat());
            choices = choices.into_iter().flat_map(longer).collect();
        }
        ensure!(self.domain.operators.len() + choices.len() <= MAX_OPERATORS, "{}", too_many());
        let lets = expression::in_order(&spec.lets)?;
        for parameters in choices {
            let operator = self.operator(action, self.label(name, spec, &parameters), spec, &lets, parameters)?;
            self.domain.operators.push(operator);
            self.locals.clear();
        }
        Ok(())
    }

    fn constant(&mut self, formula: &Formula) -> Result<f32> {
        match self.parse(&formula.0)? {
            Term::Constant(value) => Ok(value),
            _ => Err(invalid!("`{}` must be fixed: it may name only settings and parameters", formula.0)),
        }
    }

    fn label(&self, name: &str, spec: &ActionSpec, parameters: &[f32]) -> String {
        let board = crate::Blackboard::default();
        let show = |(name, &value): (&String, &f32)| {
            let value: Datum = self.compiler.layout.decode(&board, value);
            format!("{name} = {value}")
        };
        let given: Vec<_> = spec.parameters.keys().zip(parameters).map(show).collect();
        if given.is_empty() { name.into() } else { format!("{name}({})", given.join(", ")) }
    }

    fn operator(
        &mut self,
        action: usize,
        label: String,
        spec: &ActionSpec,
        named: &[(&str, &str)],
        parameters: Vec<f32>,
    ) -> Result<Operator> {
        self.bytes += label.len();
        self.locals = spec.parameters.keys().cloned().zip(parameters.iter().copied().map(Term::Constant)).collect();
        for &(name, text) in named {
            let mut term = self.parse(text).within(format_args!("`let.{name}`"))?;
            if term.reads_locals() {
                let local = Term::Local((FIRST_LET + self.assembler.lets.len()) as u32);
                self.assembler.lets.push(std::mem::replace(&mut term, local));
            }
            self.locals.insert(name.into(), term);
        }
        let needs = self.condition(&spec.needs).within("`needs`")?;
        let (mut sets, mut assigns) = (Literals::new(self.domain.words), Vec::new());
        for (name, formula) in &spec.effects {
            self.effect(name, formula, &mut sets, &mut assigns).within("`effects`")?;
        }
        let cost = self.parse(spec.cost.as_ref().map_or("1", |cost| &cost.0)).within("`cost`")?;
        ensure!(!cost.is_text() && !matches!(cost, Term::Constant(..0.0)), "`cost` must be a number, 0 or more");
        let (cost_varies, cost) = (cost.reads_locals(), self.assembler.add(&cost));
        let needs = Condition { program: self.assembler.take(), ..needs };
        Ok(Operator { action, label, parameters, needs, sets, assigns, cost, cost_varies })
    }

    fn effect(
        &mut self,
        name: &str,
        formula: &Formula,
        sets: &mut Literals,
        assigns: &mut Vec<(usize, Register)>,
    ) -> Result<()> {
        let known = self.variables.keys().map(String::as_str);
        let variable = self.variables.get(name).ok_or_else(|| unknown("symbol or fluent", name, known))?;
        if variable.is_symbol {
            sets.add(variable.index, self.constant(formula).within(format_args!("symbol `{name}`"))? != 0.0);
        } else {
            assigns.push((variable.index, self.number(formula)?));
        }
        Ok(())
    }
}

fn too_many() -> String {
    format!("a mind has at most {MAX_OPERATORS} actions, once every `for` is written out")
}

/// The symbol that a freshly parsed term is, if it is one.
fn symbol_of(term: &Term) -> Option<usize> {
    if let Term::Local(local) = *term { (local as usize).checked_sub(FIRST_SYMBOL) } else { None }
}

impl<'a> Resolver<'a> for Grounder<'_, 'a> {
    fn name(&mut self, name: &str) -> Result<Term> {
        if let Some(term) = self.locals.get(name) {
            return Ok(term.clone());
        }
        if let Some(variable) = self.variables.get(name) {
            return Ok(Term::Local((variable.index + if variable.is_symbol { FIRST_SYMBOL } else { 0 }) as u32));
        }
        ensure!(!name.starts_with("planned."), "`{name}` is not known until there is a plan");
        let others = self.locals.keys().chain(self.variables.keys());
        self.compiler.outside_trees(name)?.ok_or_else(|| self.compiler.unknown_name(name, others))
    }

    fn compiler(&mut self) -> &mut Compiler<'a> {
        self.compiler
    }
}
