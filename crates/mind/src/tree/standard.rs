//! Compiling the standard nodes: BehaviorTree.CPP's, and ours after Halo 2.

use std::ops::RangeInclusive;

use hairpin_base::settings::unknown;
use hairpin_base::{Context, Result, ensure, invalid};

use super::NodeSpec;
use super::build::{Builder, Ports, ports_of, refuse_port};
use super::node::Outcome::{Failure, Running, Skipped, Success};
use super::node::{Branch, Gate, NamedContext, Node, Op, Script, Thresholds};
use super::scope::braced;
use crate::Datum;
use crate::compiler::check_name;
use crate::expression::{Expression, Template, Term};

pub(super) const LEAVES: [&str; 7] =
    ["AlwaysSuccess", "AlwaysFailure", "ScriptCondition", "Script", "SetBlackboard", "Sleep", "Say"];

#[rustfmt::skip]
pub(super) const NAMES: [&str; 43] = [
    "AlwaysSuccess", "AlwaysFailure", "ScriptCondition", "Script", "SetBlackboard", "Sleep", "Say",
    "Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "SequenceWithMemory", "FallbackWithMemory",
    "AsyncSequence", "AsyncFallback", "SequenceStar", "FallbackStar", "Parallel", "ParallelAll",
    "IfThenElse", "WhileDoElse", "Switch2", "Switch3", "Switch4", "Switch5", "Switch6", "Priorities",
    "Inverter", "ForceSuccess", "ForceFailure", "KeepRunningUntilFailure", "Repeat", "RetryUntilSuccessful",
    "RetryUntilSuccesful", "Timeout", "Delay", "Cooldown", "RunOnce", "Precondition", "Context", "Branch",
    "SubTree", "SubTreePlus",
];

fn need<'s>(ports: &mut Ports<'s>, name: &str) -> Result<&'s str> {
    ports.remove(name).ok_or_else(|| match ports.keys().next() {
        Some(other) => invalid!("it needs the port `{name}`, and has `{other}`"),
        None => invalid!("it needs the port `{name}`"),
    })
}

pub(super) fn flag(ports: &mut Ports, name: &str, default: bool) -> Result<bool> {
    let Some(text) = ports.remove(name) else { return Ok(default) };
    Ok(Datum::Text(text).number().ok_or_else(|| invalid!("`{name}` must be true or false, not `{text}`"))? != 0.0)
}

fn constant(number: f32) -> Expression {
    Expression::plain(Term::Constant(number), &number.to_string())
}

fn check_children(spec: &NodeSpec, allowed: RangeInclusive<usize>) -> Result<()> {
    let words = match (*allowed.start(), *allowed.end()) {
        (0, _) => "no children".into(),
        (1, 1) => "one child".into(),
        (_, usize::MAX) => "one child or more".into(),
        (least, most) if least == most => format!("{least} children"),
        (least, most) => format!("{least} or {most} children"),
    };
    ensure!(allowed.contains(&spec.children.len()), "it takes {words}, not {}", spec.children.len());
    Ok(())
}

impl Builder<'_, '_> {
    pub(super) fn standard(&mut self, spec: &NodeSpec, mut ports: Ports) -> Result<Node> {
        let (contexts, reasons) = (self.scopes.contexts.len(), self.reasons.len());
        let mut op = self.at(spec, |builder| {
            let op = builder.op(spec, &mut ports)?;
            ports.keys().next().map_or(Ok(op), |port| Err(refuse_port(port, [])))
        })?;
        let (mut children, mut branches) = (Vec::new(), Vec::new());
        for child in &spec.children {
            let node = match op {
                Op::Priorities(_) => self.branch(child, &mut branches)?,
                _ => self.node(child, ports_of(child))?,
            };
            let leads_on = matches!(
                op,
                Op::List { go_on: Success } | Op::ReactiveList { go_on: Success } | Op::IfThenElse | Op::WhileDoElse
            );
            if let (true, Op::Check(condition)) = (leads_on, &node.op) {
                self.reasons.push(condition.clone());
            }
            children.push(node);
        }
        match &mut op {
            Op::Priorities(empty) => *empty = branches.into(),
            Op::Gate(_) if children.is_empty() => children.push(Node::new(Op::Check(constant(1.0)), Vec::new(), "")),
            _ => {}
        }
        self.scopes.contexts.truncate(contexts);
        self.reasons.truncate(reasons);
        // TOML's modifiers are part of the node that they stand on.
        let is_modifier = !spec.is_xml && matches!(&spec.children[..], [child] if child.place == spec.place);
        Ok(Node::new(op, children, spec.name.as_deref().unwrap_or(if is_modifier { "" } else { &spec.kind })))
    }

    fn op(&mut self, spec: &NodeSpec, ports: &mut Ports) -> Result<Op> {
        let kind = spec.kind.as_str();
        if LEAVES.contains(&kind) {
            check_children(spec, 0..=0)?;
            return self.leaf(spec, ports);
        }
        if let Some(op) = self.decorator(kind, ports)? {
            return check_children(spec, 1..=1).map(|()| op);
        }
        check_children(spec, if matches!(kind, "IfThenElse" | "WhileDoElse") { 2..=3 } else { 1..=usize::MAX })?;
        let count = spec.children.len();
        Ok(match kind {
            "Sequence" | "AsyncSequence" => Op::List { go_on: Success },
            "Fallback" | "AsyncFallback" => Op::List { go_on: Failure },
            "ReactiveSequence" => Op::ReactiveList { go_on: Success },
            "ReactiveFallback" => Op::ReactiveList { go_on: Failure },
            "SequenceWithMemory" | "SequenceStar" => Op::MemoryList { go_on: Success },
            "FallbackWithMemory" | "FallbackStar" => Op::MemoryList { go_on: Failure },
            "Parallel" => {
                let (successes, counts_skips) =
                    self.threshold(ports, &["success_count", "success_threshold"], -1, count)?;
                let (failures, _) = self.threshold(ports, &["failure_count", "failure_threshold"], 1, count)?;
                Op::Parallel(Thresholds { successes, failures, counts_skips })
            }
            "ParallelAll" => Op::ParallelAll { failures: self.threshold(ports, &["max_failures"], 1, count)?.0 },
            "IfThenElse" => Op::IfThenElse,
            "WhileDoElse" => Op::WhileDoElse,
            "Priorities" => Op::Priorities(Box::default()),
            _ => self.switch(spec, ports)?,
        })
    }

    fn leaf(&mut self, spec: &NodeSpec, ports: &mut Ports) -> Result<Op> {
        Ok(match spec.kind.as_str() {
            "ScriptCondition" => Op::Check(self.scopes.expression(need(ports, "code")?)?),
            "Script" => Op::Script(self.scopes.script(need(ports, "code")?)?),
            "SetBlackboard" => {
                let key = need(ports, "output_key")?;
                let slot = self.scopes.target(braced(key).unwrap_or(key))?;
                Op::Script(Script(vec![(slot, self.datum(spec.is_xml, need(ports, "value")?)?)]))
            }
            "Sleep" => Op::Sleep(self.seconds(ports, "msec")?),
            "Say" => {
                let say = Some(Template::parse(need(ports, "text")?, &mut self.scopes)?);
                Op::Gate(Box::new(Gate { say, ..Gate::default() }))
            }
            kind => Op::Check(constant(f32::from(kind == "AlwaysSuccess"))),
        })
    }

    fn decorator(&mut self, kind: &str, ports: &mut Ports) -> Result<Option<Op>> {
        Ok(Some(match kind {
            "Inverter" => Op::Map { success: Failure, failure: Success },
            "ForceSuccess" => Op::Map { success: Success, failure: Success },
            "ForceFailure" => Op::Map { success: Failure, failure: Failure },
            "KeepRunningUntilFailure" => Op::Map { success: Running, failure: Failure },
            "Repeat" => Op::Repeat { go_on: Success, times: self.number(need(ports, "num_cycles")?)? },
            // Version 3 spelt it with one `s` for years.
            "RetryUntilSuccessful" | "RetryUntilSuccesful" => {
                Op::Repeat { go_on: Failure, times: self.number(need(ports, "num_attempts")?)? }
            }
            "Timeout" => Op::Timeout(self.seconds(ports, "msec")?),
            "Delay" => Op::Delay(self.seconds(ports, "delay_msec")?),
            "Cooldown" => Op::Cooldown(self.seconds(ports, "msec")?),
            "RunOnce" => Op::Once { then_skip: flag(ports, "then_skip", true)? },
            "Precondition" => self.precondition(ports)?,
            "Context" => self.contexts(std::mem::take(ports))?,
            "Branch" => return Err(invalid!("only a child of `priorities` has a `priority` or an `impulse`")),
            _ => return Ok(None),
        }))
    }

    fn number(&mut self, text: &str) -> Result<Term> {
        let term = self.scopes.expression(text)?.term;
        ensure!(!self.scopes.compiler.layout.is_text(&term), "expected a number, not {text}");
        Ok(term)
    }

    fn seconds(&mut self, ports: &mut Ports, milliseconds: &str) -> Result<Term> {
        let term = match ports.remove("seconds") {
            Some(text) => self.number(text)?,
            None => self.number(need(ports, milliseconds)?)?.divided_by(1000.0),
        };
        ensure!(!matches!(term, Term::Constant(seconds) if seconds < 0.0), "a time cannot be negative");
        Ok(term)
    }

    /// A number of children, and whether it was counted back from all of them, which is -1.
    fn threshold(&mut self, ports: &mut Ports, names: &[&str], default: i32, count: usize) -> Result<(u16, bool)> {
        let given = match names.iter().find_map(|name| ports.remove(*name)) {
            Some(text) => self.scopes.expression(text)?.constant().unwrap_or(f32::NAN),
            None => default as f32,
        };
        let fits = given.fract() == 0.0 && (1.0..=count as f32).contains(&given.abs());
        ensure!(fits, "`{}` must be a fixed whole number from 1 to {count}, or -1 for all", names[0]);
        Ok(((if given < 0.0 { count as f32 + 1.0 + given } else { given }) as u16, given < 0.0))
    }

    fn switch(&mut self, spec: &NodeSpec, ports: &mut Ports) -> Result<Op> {
        let count: usize = spec.kind["Switch".len()..].parse().expect("every other standard node is matched before");
        check_children(spec, count + 1..=count + 1)?;
        let variable = self.scopes.expression(need(ports, "variable")?)?.term;
        let cases = (1..=count).map(|case| self.datum(spec.is_xml, need(ports, &format!("case_{case}"))?));
        Ok(Op::Switch { variable, cases: cases.collect::<Result<_>>()? })
    }

    fn precondition(&mut self, ports: &mut Ports) -> Result<Op> {
        let condition = self.scopes.expression(need(ports, "if")?)?;
        let outcomes = [("FAILURE", Failure), ("SUCCESS", Success), ("SKIPPED", Skipped), ("RUNNING", Running)];
        let otherwise = ports.remove("else").unwrap_or("FAILURE");
        let found = outcomes.iter().find(|(name, _)| *name == otherwise);
        let &(_, outcome) = found.ok_or_else(|| unknown("status", otherwise, outcomes.map(|(name, _)| name)))?;
        self.reasons.push(condition.clone());
        Ok(Op::Precondition { condition: condition.term, otherwise: outcome })
    }

    fn contexts(&mut self, ports: Ports) -> Result<Op> {
        ensure!(!ports.is_empty(), "it needs a name and a condition");
        let mut contexts = Vec::new();
        for (name, text) in ports {
            check_name(name)?;
            let is_new = !self.scopes.compiler.globals.contains_key(name);
            ensure!(is_new, "context `{name}` has the name of a sense, setting, value or entry");
            // A context may read itself, so that it is harder to leave than to enter.
            let slot = self.scopes.compiler.layout.add_entry(0.0)?;
            self.scopes.contexts.push((name.into(), slot));
            let when = self.scopes.expression(text).within(format_args!("context `{name}`"))?;
            self.scopes.contexts.pop();
            contexts.push(NamedContext { name: name.into(), slot, when });
        }
        self.scopes.contexts.extend(contexts.iter().map(|context| (context.name.clone(), context.slot)));
        Ok(Op::Contexts(contexts.into()))
    }

    /// Compiles a child of `Priorities`, which need not be wrapped in a `Branch`.
    fn branch(&mut self, spec: &NodeSpec, branches: &mut Vec<Branch>) -> Result<Node> {
        let is_wrapped = spec.kind == "Branch";
        let mut own = if is_wrapped { ports_of(spec) } else { Ports::new() };
        let inner = spec.children.first().filter(|_| is_wrapped).unwrap_or(spec);
        let mut ports = ports_of(inner);
        let branch = self.at(spec, |builder| {
            check_children(spec, if is_wrapped { 1..=1 } else { 0..=usize::MAX })?;
            let mask = own.remove("when").or_else(|| own.remove("_while")).or_else(|| ports.remove("_while"));
            let texts = [mask, own.remove("priority"), own.remove("impulse")];
            let [mask, priority, impulse] =
                texts.map(|text| text.map(|text| builder.scopes.expression(text)).transpose());
            if let Some(port) = own.keys().next() {
                return Err(unknown("port", port, ["when", "priority", "impulse"]));
            }
            let (mask, priority, impulse) = (mask?, priority?, impulse?);
            Ok(Branch { mask, priority: priority.or_else(|| impulse.is_none().then(|| constant(0.0))), impulse })
        })?;
        let reasons = self.reasons.len();
        let varying = branch.priority.iter().filter(|priority| priority.constant().is_none());
        self.reasons.extend(varying.map(|priority| priority.prefixed("its priority is ")));
        self.reasons.extend(branch.mask.iter().chain(&branch.impulse).cloned());
        let node = self.node(inner, ports)?;
        self.reasons.truncate(reasons);
        branches.push(branch);
        Ok(match spec.name.as_ref().filter(|_| is_wrapped) {
            Some(name) => Node::new(Op::Map { success: Success, failure: Failure }, vec![node], name),
            None => node,
        })
    }
}
