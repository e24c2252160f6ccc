//! Compiling goals and actions for carrying plans out, where symbols and fluents mean the true state.
//!
//! Whatever is fixed when a plan is made or an action begins is kept in blackboard entries that have no names.

use std::collections::BTreeMap;

use hairpin_base::{Context, Result, ensure};
use serde_json::Value;

use super::domain::{Domain, Target};
use super::ground::Grounder;
use super::spec::{ActionSpec, Filed, GoalSpec, GoalsSpec};
use super::{Action, Goal, Goals, MAX_FLUENTS, MAX_GOALS, MAX_SYMBOLS, Stage, Variable};
use crate::Compiler;
use crate::compiler::check_name;
use crate::expression::{self, Expression, Formula, Resolver, Template, Term};
use crate::tree::{Script, Task};

pub(super) fn compile(spec: &GoalsSpec, compiler: &mut Compiler) -> Result<Goals> {
    ensure!(spec.goals.len() <= MAX_GOALS, "a mind has at most {MAX_GOALS} goals");
    ensure!(spec.symbols.len() <= MAX_SYMBOLS, "a mind has at most {MAX_SYMBOLS} symbols");
    ensure!(spec.fluents.len() <= MAX_FLUENTS, "a mind has at most {MAX_FLUENTS} fluents");
    let mut variables = BTreeMap::new();
    let symbols = declare(&spec.symbols, true, &mut variables, compiler)?;
    let fluents = declare(&spec.fluents, false, &mut variables, compiler)?;
    let domain = Domain { words: symbols.len().div_ceil(64).max(1), symbols, fluents, ..Domain::default() };
    let (domain, targets) = ground(spec, Grounder::new(compiler, &variables, domain))?;
    let mut names = Names { variables, locals: BTreeMap::new(), planned: BTreeMap::new() };
    let (mut goals, mut actions, mut tasks) = (Vec::new(), Vec::new(), Vec::new());
    for ((name, filed), target) in spec.goals.iter().zip(targets) {
        goals.push(Live { compiler, names: &mut names }.goal(name, &filed.spec, target).within(&filed.place)?);
    }
    for filed in spec.actions.values() {
        actions.push(Live { compiler, names: &mut names }.action(&filed.spec, &mut tasks).within(&filed.place)?);
    }
    let (planner, remember) = (spec.planner()?, Script(names.planned.into_values().collect()));
    Ok(Goals { domain, goals, actions, tasks, remember, budget: planner.budget, retry_s: planner.retry_s })
}

/// Compiles what each symbol or fluent truly is. One that is given as a plain value is remembered in an entry.
fn declare(
    table: &BTreeMap<String, Filed<Value>>,
    is_symbol: bool,
    variables: &mut BTreeMap<String, Variable>,
    compiler: &mut Compiler,
) -> Result<Vec<Term>> {
    let mut one = |index, name: &String, value: &Value| {
        check_name(name)?;
        let source = compiler.expression(&Formula::try_from(value.clone())?)?;
        let source = match source.constant().filter(|_| !value.is_string()) {
            Some(start) => Term::Entry(compiler.layout.add_entry(start)?),
            None => source.term,
        };
        let is_new = variables.insert(name.clone(), Variable { is_symbol, index, source: source.clone() }).is_none();
        ensure!(is_new, "there is also a symbol of this name");
        Ok(source)
    };
    table.iter().enumerate().map(|(index, (name, filed))| one(index, name, &filed.spec).within(&filed.place)).collect()
}

fn ground(spec: &GoalsSpec, mut grounder: Grounder) -> Result<(Domain, Vec<Target>)> {
    for (index, (name, Filed { place, spec, .. })) in spec.actions.iter().enumerate() {
        let counts = [spec.lets.len(), spec.parameters.len()];
        ensure!(
            counts.iter().all(|&count| count <= MAX_FLUENTS),
            "{place}: `let` and `for` have at most {MAX_FLUENTS} names"
        );
        ensure!(!spec.effects.is_empty(), "{place}: it has no `effects`, so no plan would use it");
        grounder.action(index, name, spec).within(place)?;
    }
    let mut aims = Vec::new();
    for Filed { place, spec, .. } in spec.goals.values() {
        let wants = grounder.wants(&spec.wants).within("`wants`").within(place)?;
        let estimate = spec.estimate.as_ref().map(|estimate| grounder.estimate(estimate)).transpose();
        aims.push((wants, estimate.within("`estimate`").within(place)?));
    }
    let domain = grounder.finish();
    let targets = aims.into_iter().map(|(wants, estimate)| Target::new(&domain, wants, estimate)).collect();
    Ok((domain, targets))
}

struct Names {
    variables: BTreeMap<String, Variable>,
    /// The parameters and `let`s of the action at hand.
    locals: BTreeMap<String, Term>,
    /// For each `planned.NAME`: its entry, and what that is a copy of.
    planned: BTreeMap<String, (u32, Term)>,
}

struct Live<'c, 'a> {
    compiler: &'c mut Compiler<'a>,
    names: &'c mut Names,
}

impl Live<'_, '_> {
    fn parse(&mut self, key: &str, text: &str) -> Result<Expression> {
        expression::parse(text, self).within(format_args!("`{key}`"))
    }

    fn replan(&mut self, formula: &Option<Formula>) -> Result<Option<Expression>> {
        formula.as_ref().map(|formula| self.parse("replan", &formula.0)).transpose()
    }

    fn say(&mut self, words: &Option<String>) -> Result<Option<Template>> {
        words.as_ref().map(|words| Template::parse(words, self)).transpose().within("`say`")
    }

    fn goal(&mut self, name: &str, spec: &GoalSpec, target: Target) -> Result<Goal> {
        ensure!(!spec.wants.0.is_empty(), "`wants` is empty");
        Ok(Goal {
            name: name.into(),
            priority: self.parse("priority", spec.priority.as_ref().map_or("1", |priority| &priority.0))?,
            wants: spec.wants.0.iter().map(|want| self.parse("wants", &want.0)).collect::<Result<_>>()?,
            replan: self.replan(&spec.replan)?,
            say: self.say(&spec.say)?,
            target,
        })
    }

    /// What a name means outside any action.
    fn shared(&mut self, name: &str) -> Result<Term> {
        if let Some(variable) = self.names.variables.get(name) {
            return Ok(if variable.is_symbol { variable.source.clone().truth() } else { variable.source.clone() });
        }
        let others = self.names.locals.keys().chain(self.names.variables.keys());
        self.compiler.outside_trees(name)?.ok_or_else(|| self.compiler.unknown_name(name, others))
    }

    /// A new entry for one of the action's own names.
    fn local(&mut self, name: &str) -> Result<u32> {
        check_name(name)?;
        let slot = self.compiler.layout.add_entry(0.0)?;
        let is_new = self.names.locals.insert(name.into(), Term::Entry(slot)).is_none();
        ensure!(
            is_new && !self.names.variables.contains_key(name),
            "`{name}` is already a symbol, fluent or parameter"
        );
        Ok(slot)
    }

    fn action(&mut self, spec: &ActionSpec, tasks: &mut Vec<Task>) -> Result<Action> {
        ensure!(spec.animate.is_none() || spec.use_object.is_none(), "it can have `animate` or `use`, not both");
        let parameters = spec.parameters.keys().map(|name| self.local(name)).collect::<Result<_>>()?;
        let (mut begin, mut commit, mut stages) = (Script::default(), Script::default(), Vec::new());
        for (name, text) in expression::in_order(&spec.lets)? {
            let term = self.parse("let", text)?.term;
            begin.0.push((self.local(name)?, term));
        }
        for (name, formula) in &spec.effects {
            // The world sees to the rest. What is remembered is worked out at the start, and stored on success.
            if let Term::Entry(slot) = self.names.variables[name].source {
                let term = self.parse("effects", &formula.0)?.term;
                commit.0.push((slot, frozen(term, &mut begin, self.compiler)?));
            }
        }
        for (key, name, node) in [
            ("go_to", "go to", &spec.go_to),
            ("animate", "animate", &spec.animate),
            ("use", "use object", &spec.use_object),
        ] {
            let Some(node) = node else { continue };
            let task = Task::with_fixed_ports(node, self.compiler, &mut |text, compiler| {
                let term = expression::parse(text, &mut Live { compiler, names: self.names })?.term;
                frozen(term, &mut begin, compiler)
            });
            stages.push(Stage { name, task: tasks.len() });
            tasks.push(task.within(format_args!("`{key}`"))?);
        }
        let needs = spec.needs.0.iter().map(|need| self.parse("needs", &need.0)).collect::<Result<_>>()?;
        let (replan, say) = (self.replan(&spec.replan)?, self.say(&spec.say)?);
        self.names.locals.clear();
        let is_interruptible = spec.interruptible.unwrap_or(true);
        Ok(Action { parameters, begin, commit, needs, stages, replan, say, is_interruptible })
    }
}

/// A term that keeps the value which `term` has when `script` runs.
fn frozen(term: Term, script: &mut Script, compiler: &mut Compiler) -> Result<Term> {
    if let Term::Constant(_) = term {
        return Ok(term);
    }
    let slot = compiler.layout.add_entry(0.0)?;
    script.0.push((slot, term));
    Ok(Term::Entry(slot))
}

impl<'a> Resolver<'a> for Live<'_, 'a> {
    fn name(&mut self, name: &str) -> Result<Term> {
        let Some(name) = name.strip_prefix("planned.") else {
            return self.names.locals.get(name).cloned().map_or_else(|| self.shared(name), Ok);
        };
        if !self.names.planned.contains_key(name) {
            let source = if name == "time" { Term::Time } else { self.shared(name)? };
            self.names.planned.insert(name.into(), (self.compiler.layout.add_entry(0.0)?, source));
        }
        Ok(Term::Entry(self.names.planned[name].0))
    }

    fn compiler(&mut self) -> &mut Compiler<'a> {
        self.compiler
    }
}
