//! Behaviour trees. A [`Task`] is a compiled tree, which may be a single leaf.

mod build;
mod control;
mod node;
mod palette;
mod routine;
mod scope;
mod spec;
mod standard;
mod tick;
mod toml;
mod xml;

use std::collections::BTreeMap;
use std::fmt;

use hairpin_base::settings::unknown;
use hairpin_base::{Result, ensure};
use serde::{Deserialize, Serialize};

use self::build::{Builder, ports_of};
pub(crate) use self::node::Script;
use self::node::{Cell, Node, Op, Outcome};
pub use self::palette::palette;
use self::scope::{Scope, braced};
pub use self::spec::{Forest, NodeSpec, Xml};
use crate::expression::Term;
use crate::{Actuators, Compiler, Status, Turn};

/// The most nodes in a mind, with every use of a subtree written out.
const MAX_NODES: usize = 20_000;
/// The deepest tree, with its subtrees.
const MAX_DEPTH: usize = 64;

/// Something that can be started, carried on and halted: a leaf, a verb or a tree, with its ports.
#[derive(Clone)]
pub struct Task {
    root: Node,
    cells: usize,
    actuators: Actuators,
}

/// Where one agent is in a [`Task`].
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TaskState(Vec<Cell>);

impl Clone for TaskState {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }
}

impl fmt::Debug for Task {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Task").field("name", &self.name()).field("nodes", &self.cells).finish()
    }
}

impl Task {
    /// Compiles a node.
    pub(crate) fn compile(spec: &NodeSpec, compiler: &mut Compiler) -> Result<Self> {
        Self::with_names(spec, BTreeMap::new(), compiler)
    }

    /// Compiles the tree called `name` as a mind's main tree, whose entries are in the outermost scope.
    pub fn main(name: &str, compiler: &mut Compiler) -> Result<Self> {
        if !compiler.forest.contains(name) {
            return Err(unknown("tree", name, compiler.forest.names()));
        }
        let mut builder = Builder::new(compiler);
        let root = builder.tree(name)?;
        builder.finish(root)
    }

    /// Compiles a node whose ports and times are not worked out as it runs. `fix` takes each one's text, and gives
    /// what stands in its place.
    pub(crate) fn with_fixed_ports(
        spec: &NodeSpec,
        compiler: &mut Compiler,
        fix: &mut dyn FnMut(&str, &mut Compiler) -> Result<Term>,
    ) -> Result<Self> {
        let (mut spec, mut names) = (spec.clone(), BTreeMap::new());
        let mut open = vec![&mut spec];
        while let Some(node) = open.pop() {
            let takes_any = !node.is_standard || node.kind == "SubTree";
            for (port, text) in &mut node.ports {
                let is_value = port == "seconds" || (takes_any && port != "ID" && !port.starts_with('_'));
                if is_value && braced(text).is_none() {
                    let stand_in = format!("_port_{}", names.len());
                    names.insert(stand_in.clone(), fix(text, compiler)?);
                    *text = stand_in;
                }
            }
            open.extend(&mut node.children);
        }
        Self::with_names(&spec, names, compiler)
    }

    fn with_names(spec: &NodeSpec, names: BTreeMap<String, Term>, compiler: &mut Compiler) -> Result<Self> {
        let mut builder = Builder::new(compiler);
        builder.scopes.stack.push(Scope { names, ..Scope::default() });
        let root = builder.node(spec, ports_of(spec))?;
        builder.finish(root)
    }

    /// Checks a tree that nothing uses. What it reads and never sets may be meant as a port.
    pub(crate) fn check_unused(name: &str, compiler: &mut Compiler) -> Result<()> {
        let mut builder = Builder::new(compiler);
        builder.scopes.stack.push(Scope::default());
        builder.tree(name).map(drop)
    }

    /// The state of the task before it has begun.
    pub fn start(&self) -> TaskState {
        TaskState(vec![Cell::default(); self.cells])
    }

    /// Begins the task, or carries it on if it is running. Once it has ended, the next tick begins it again.
    /// A task that is skipped or masked as a whole fails.
    pub fn tick(&self, state: &mut TaskState, turn: &mut Turn) -> Result<Status> {
        let outcome = tick::tick(&self.root, &mut state.0, turn);
        turn.outcome()?;
        Ok(if outcome == Outcome::Running { Status::Running } else { (outcome == Outcome::Success).into() })
    }

    /// Stops whatever runs. If nothing does, nothing happens.
    pub fn halt(&self, state: &mut TaskState, turn: &mut Turn) -> Result<()> {
        tick::halt(&self.root, &mut state.0, turn);
        turn.outcome()
    }

    /// Whether it has begun, and has neither ended nor been halted.
    pub(crate) fn is_running(&self, state: &TaskState) -> bool {
        state.0[self.root.cell].running
    }

    /// The actuators of all its verbs.
    pub(crate) fn actuators(&self) -> Actuators {
        self.actuators
    }

    /// What its root is called.
    pub(crate) fn name(&self) -> &str {
        self.root.name()
    }

    /// Refuses a state that does not fit this task.
    pub fn check(&self, state: &TaskState) -> Result<()> {
        ensure!(state.0.len() == self.cells, "`{}` has {} nodes, not {}", self.name(), self.cells, state.0.len());
        ensure!(state.0[routine::IDLE_CELL] == Cell::default(), "`{}` has a condition that runs", self.name());
        check(&self.root, &state.0, true)
    }

    /// Adds a line for each running node, with the root at `depth`.
    pub fn explain(&self, state: &TaskState, depth: usize, lines: &mut Vec<(usize, String)>) {
        explain(&self.root, &state.0, depth, lines);
    }
}

fn check(node: &Node, cells: &[Cell], may_run: bool) -> Result<()> {
    let cell = &cells[node.cell];
    let count_fits = match node.op {
        Op::Repeat { .. } => true,
        _ => (cell.count as usize) < node.children.len().max(1),
    };
    let is_finite = cell.scratch.iter().chain([&cell.since]).all(|number| number.is_finite());
    let fits = count_fits && usize::from(cell.failures) <= node.children.len() && (may_run || !cell.running);
    ensure!(fits && is_finite, "node `{}` is in a state that it cannot reach", node.name());
    node.children.iter().try_for_each(|child| check(child, cells, cell.running))
}

fn explain(node: &Node, cells: &[Cell], depth: usize, lines: &mut Vec<(usize, String)>) {
    let cell = &cells[node.cell];
    if !cell.running {
        return;
    }
    let note = match node.op {
        Op::Act(_) if cell.flag => " (waiting for its actuator)",
        Op::Priorities(_) if cell.flag => " (on an impulse)",
        _ => "",
    };
    let is_shown = !node.label.is_empty();
    lines.extend(is_shown.then(|| (depth, format!("{}{note}", node.label))));
    let mut depth = depth + usize::from(is_shown);
    if let Op::Routine(ways) = &node.op {
        for label in &ways[cell.count as usize].labels {
            lines.push((depth, label.to_string()));
            depth += 1;
        }
    }
    node.children.iter().for_each(|child| explain(child, cells, depth, lines));
}
