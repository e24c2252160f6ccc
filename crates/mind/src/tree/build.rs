//! Compiling a tree: its shape, its subtrees and its leaves. The standard nodes are in `standard`.

use std::collections::BTreeMap;
use std::sync::Arc;

use hairpin_base::settings::unknown;
use hairpin_base::{Context, Result, ensure, invalid};

use super::node::{Action, Gate, Node, Op, Outcome};
use super::scope::{Scope, Scopes, braced};
use super::{MAX_DEPTH, MAX_NODES, NodeSpec, Task, routine, standard, toml};
use crate::call::Port;
use crate::expression::{Expression, Template, Term};
use crate::{Actuators, Compiler, Datum};

/// The most text in a mind's nodes once its subtrees are written out, in bytes.
const MAX_BYTES: usize = 4 << 20;
/// How many of the conditions that lead to a leaf its trace gives.
const REASONS: usize = 3;

/// A node's ports, which are taken out as they are understood.
pub(super) type Ports<'s> = BTreeMap<&'s str, &'s str>;

pub(super) fn ports_of(spec: &NodeSpec) -> Ports<'_> {
    spec.ports.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

pub(super) struct Builder<'c, 'a> {
    pub scopes: Scopes<'c, 'a>,
    /// The conditions that hold on the way to the node at hand.
    pub reasons: Vec<Expression>,
    /// The trees on the way to it.
    trees: Vec<&'a str>,
    depth: usize,
    actuators: Actuators,
}

impl<'c, 'a> Builder<'c, 'a> {
    pub fn new(compiler: &'c mut Compiler<'a>) -> Self {
        Self { scopes: Scopes::new(compiler), reasons: Vec::new(), trees: Vec::new(), depth: 0, actuators: 0 }
    }

    pub fn finish(self, root: Node) -> Result<Task> {
        self.scopes.check_all_set()?;
        let mut cells = routine::IDLE_CELL + 1;
        let root = routine::flatten(root, &mut cells);
        Ok(Task { root, cells, actuators: self.actuators })
    }

    /// Runs a step that reads `spec` alone, and says where the node is in its error.
    pub fn at<T>(&mut self, spec: &NodeSpec, step: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let node = format!("node `{}`", spec.name.as_ref().or(spec.ports.get("ID")).unwrap_or(&spec.kind));
        let at = if spec.place.is_empty() { String::new() } else { format!(" at {}", spec.place) };
        let place = match self.trees.last().map(|&tree| (tree, &self.scopes.compiler.forest.trees[tree].file)) {
            Some((_, file)) if spec.is_xml => format!("{file}, {}: {node}", spec.place),
            Some((tree, file)) => format!("{file}: tree `{tree}`, {node}{at}"),
            None => format!("{node}{at}"),
        };
        self.scopes.place = place.into();
        step(self).within(&self.scopes.place)
    }

    /// Compiles the tree called `name`, in the scope at hand.
    pub fn tree(&mut self, name: &str) -> Result<Node> {
        let (name, tree) = self.scopes.compiler.forest.trees.get_key_value(name).expect("the caller checks the name");
        self.scopes.compiler.used_trees.insert(name);
        self.trees.push(name);
        let root = self.node(&tree.root, ports_of(&tree.root))?;
        self.trees.pop();
        Ok(root)
    }

    pub fn node(&mut self, spec: &NodeSpec, mut ports: Ports) -> Result<Node> {
        let reasons = self.reasons.len();
        self.depth += 1;
        let gate = self.at(spec, |builder| {
            builder.count(spec)?;
            builder.gate(&mut ports)
        })?;
        let node = self.bare_node(spec, ports)?;
        self.depth -= 1;
        self.reasons.truncate(reasons);
        Ok(match gate {
            Some(op) => Node::new(op, vec![node], ""),
            None => node,
        })
    }

    fn count(&mut self, spec: &NodeSpec) -> Result<()> {
        let compiler = &mut self.scopes.compiler;
        compiler.nodes += 1;
        compiler.node_bytes += self.scopes.place.len();
        compiler.node_bytes += spec.ports.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>();
        let written_out = "once every use of a subtree is written out";
        ensure!(compiler.nodes <= MAX_NODES, "a mind has at most {MAX_NODES} nodes, {written_out}");
        ensure!(compiler.node_bytes <= MAX_BYTES, "a mind's nodes hold at most {} MB, {written_out}", MAX_BYTES >> 20);
        ensure!(self.depth <= MAX_DEPTH, "a tree is at most {MAX_DEPTH} deep, {written_out}");
        Ok(())
    }

    /// Takes the conditions and scripts that any node may have.
    fn gate(&mut self, ports: &mut Ports) -> Result<Option<Op>> {
        let (mut gate, given) = (Gate::default(), ports.len());
        let tests = [("_failureIf", Outcome::Failure), ("_successIf", Outcome::Success), ("_skipIf", Outcome::Skipped)];
        for (port, outcome) in tests {
            if let Some(text) = ports.remove(port) {
                gate.tests.push((self.scopes.expression(text)?.term, outcome));
            }
        }
        gate.mask = ports.remove("_while").map(|text| self.scopes.expression(text)).transpose()?;
        gate.say = ports.remove("_say").map(|text| Template::parse(text, &mut self.scopes)).transpose()?;
        let Gate { on_success, on_failure, on_end, on_halt, .. } = &mut gate;
        let scripts = [on_success, on_failure, on_end, on_halt];
        for (port, script) in ["_onSuccess", "_onFailure", "_post", "_onHalted"].into_iter().zip(scripts) {
            *script = self.scopes.script(ports.remove(port).unwrap_or(""))?;
        }
        self.reasons.extend(gate.mask.clone());
        Ok(match (given - ports.len(), &gate.mask) {
            (0, _) => None,
            (1, Some(mask)) => Some(Op::Mask(mask.clone())),
            _ => Some(Op::Gate(Box::new(gate))),
        })
    }

    fn bare_node(&mut self, spec: &NodeSpec, mut ports: Ports) -> Result<Node> {
        let Compiler { vocabulary, forest, .. } = *self.scopes.compiler;
        let kind = spec.kind.as_str();
        let verb = vocabulary.verbs().iter().position(|verb| verb.name == kind);
        let is_action = !spec.is_standard && (verb.is_some() || vocabulary.leaves().contains_key(kind));
        if is_action && spec.children.is_empty() {
            let action = self.at(spec, |builder| builder.action(spec, verb, ports))?;
            Ok(Node::new(Op::Act(action), Vec::new(), spec.name.as_deref().unwrap_or(kind)))
        } else if matches!(kind, "SubTree" | "SubTreePlus") {
            let name = self.at(spec, |_| ports.remove("ID").ok_or_else(|| invalid!("it needs `ID`")))?;
            self.subtree(spec, name, ports)
        } else if forest.contains(kind) && !spec.is_standard && spec.children.is_empty() {
            self.subtree(spec, kind, ports)
        } else if standard::NAMES.contains(&kind) {
            self.standard(spec, ports)
        } else if is_action {
            self.at(spec, |_| Err(invalid!("unknown control node `{kind}`: that is a leaf, which has no children")))
        } else if !spec.children.is_empty() {
            self.at(spec, |_| Err(unknown_node("control node", kind, standard::NAMES)))
        } else {
            let verbs = vocabulary.verbs().iter().map(|verb| &verb.name);
            let known = verbs.chain(vocabulary.leaves().keys()).chain(forest.trees.keys()).map(String::as_str);
            self.at(spec, |_| Err(unknown_node("leaf", kind, known.chain(standard::LEAVES))))
        }
    }

    fn action(&mut self, spec: &NodeSpec, verb: Option<usize>, mut given: Ports) -> Result<Action> {
        let vocabulary = self.scopes.compiler.vocabulary;
        let leaf = vocabulary.leaves().get(&spec.kind).cloned();
        let (defaults, actuators) =
            verb.map(|verb| &vocabulary.verbs()[verb]).map_or((&[][..], 0), |verb| (&verb.ports, verb.actuators));
        let mut ports = Vec::new();
        for (name, default) in defaults {
            let term = match given.remove(name.as_str()) {
                Some(text) if leaf.is_some() && spec.is_xml && braced(text).is_none() => {
                    // A leaf in a verb's place reads the file as the verb would, and takes anything else as text.
                    self.scopes.expression(text).map(|port| port.term).or_else(|_| self.scopes.compiler.text(text))?
                }
                Some(text) => self.port(spec, text, leaf.is_some()).within(format_args!("port `{name}`"))?,
                None => Term::Constant(*default),
            };
            let is_text = self.scopes.compiler.layout.is_text(&term);
            ensure!(leaf.is_some() || !is_text, "port `{name}` takes a number, not text");
            ports.push(Port { term, name: name.as_str().into() });
        }
        for (name, text) in given {
            if leaf.is_none() || name.starts_with('_') {
                let known = defaults.iter().map(|port| port.0.as_str());
                let key = likeliest(name, toml::modifiers()).filter(|key| !spec.is_xml && *key != name);
                return Err(refuse_port(name, known.chain(key)));
            }
            let term = self.port(spec, text, true).within(format_args!("port `{name}`"))?;
            ports.push(Port { term, name: name.into() });
        }
        self.actuators |= actuators;
        self.scopes.compiler.layout.has_leaves |= leaf.is_some();
        let reasons = self.reasons[self.reasons.len().saturating_sub(REASONS)..].into();
        Ok(Action { verb: verb.unwrap_or(0), leaf, actuators, ports: ports.into(), reasons })
    }

    /// A verb's port is an expression. A leaf's may be an output if it is in braces, and in XML is otherwise text.
    fn port(&mut self, spec: &NodeSpec, text: &str, is_leaf: bool) -> Result<Term> {
        match braced(text) {
            None if is_leaf && spec.is_xml => self.scopes.compiler.text(text),
            None => Ok(self.scopes.expression(text)?.term),
            Some(inside) => {
                let term = self.scopes.expression(inside)?.term;
                if is_leaf {
                    self.scopes.may_set(&term);
                }
                Ok(term)
            }
        }
    }

    /// A value that XML gives as `{entry}` or as it is, and TOML as an expression.
    pub fn datum(&mut self, is_xml: bool, text: &str) -> Result<Term> {
        match braced(text) {
            None if is_xml => {
                Datum::Text(text).number().map_or_else(|| self.scopes.compiler.text(text), |x| Ok(Term::Constant(x)))
            }
            _ => Ok(self.scopes.expression(text)?.term),
        }
    }

    fn subtree(&mut self, spec: &NodeSpec, name: &str, ports: Ports) -> Result<Node> {
        let scope = self.at(spec, |builder| builder.scope(spec, name, ports))?;
        self.scopes.stack.push(scope);
        let mut root = self.tree(name)?;
        if let Some(port) = self.scopes.stack.pop().and_then(|scope| scope.unused.into_iter().next()) {
            let hint =
                likeliest(&port, toml::modifiers()).map_or(String::new(), |key| format!("; did you mean `{key}`?"));
            return self.at(spec, |_| Err(invalid!("tree `{name}` does not use the port `{port}`{hint}")));
        }
        // The subtree needs no node of its own, unless its root's name would be lost.
        let label = spec.name.as_deref().unwrap_or(name);
        if root.children.is_empty() || !standard::NAMES.contains(&&*root.label) {
            return Ok(Node::new(Op::Map { success: Outcome::Success, failure: Outcome::Failure }, vec![root], label));
        }
        root.label = Arc::from(label);
        Ok(root)
    }

    fn scope(&mut self, spec: &NodeSpec, name: &str, mut ports: Ports) -> Result<Scope> {
        let forest = self.scopes.compiler.forest;
        if !forest.contains(name) {
            return Err(unknown_node("tree", name, forest.names()));
        }
        ensure!(spec.children.is_empty(), "a subtree has no children here");
        if let Some(first) = self.trees.iter().position(|open| *open == name) {
            return Err(invalid!("trees use each other: {} -> {name}", self.trees[first..].join(" -> ")));
        }
        let mut scope = Scope::default();
        for port in ["_autoremap", "__autoremap", "__shared_blackboard"] {
            scope.is_shared |= standard::flag(&mut ports, port, false)?;
        }
        let defaults = forest.defaults.get(name).filter(|_| !scope.is_shared).into_iter().flatten();
        let defaults = defaults.filter(|(port, _)| !ports.contains_key(port.as_str()));
        let all = defaults
            .map(|(port, text)| (&**port, &**text, true))
            .chain(ports.iter().map(|(&port, &text)| (port, text, spec.is_xml)));
        let mut names = BTreeMap::new();
        for (port, text, is_xml) in all {
            // A model's defaults are written out for every use too.
            self.scopes.compiler.node_bytes += port.len() + text.len();
            if port.starts_with('_') {
                return Err(refuse_port(port, ["_autoremap"]));
            }
            let term = match self.datum(is_xml, text).within(format_args!("port `{port}`"))? {
                // The subtree may change what it was given.
                Term::Constant(start) => Term::Entry(self.scopes.compiler.layout.add_entry(start)?),
                term => term,
            };
            names.insert(port.into(), term);
        }
        // In TOML any misspelt key would pass for a port. BehaviorTree.CPP's files may have ports that are not used.
        let unused = ports.keys().filter(|_| !spec.is_xml).map(|&port| port.into()).collect();
        Ok(Scope { names, unused, ..scope })
    }
}

pub(super) fn refuse_port<'n>(name: &str, known: impl IntoIterator<Item = &'n str>) -> hairpin_base::Error {
    let gates = ["_while", "_skipIf", "_failureIf", "_successIf", "_onSuccess", "_onFailure", "_onHalted", "_post"];
    unknown_node("port", name, known.into_iter().chain(gates.into_iter().filter(|_| name.starts_with('_'))))
}

/// As `unknown`, for names that have capitals.
fn unknown_node<'n>(what: &str, name: &str, known: impl IntoIterator<Item = &'n str>) -> hairpin_base::Error {
    let known: Vec<_> = known.into_iter().collect();
    match likeliest(name, known.iter().copied()) {
        Some(option) => invalid!("unknown {what} `{name}`; did you mean `{option}`?"),
        None => unknown(what, name, known),
    }
}

/// The known name that `name` is most like, if it is much like any.
fn likeliest<'n>(name: &str, known: impl Iterator<Item = &'n str>) -> Option<&'n str> {
    let lower: String = name.to_lowercase().chars().take(64).collect();
    let scored = known.map(|option| (strsim::jaro_winkler(&lower, &option.to_lowercase()), option));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > 0.85).map(|best| best.1)
}
