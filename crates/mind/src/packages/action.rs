//! Actions, compiled: a strategic one is made of tactical ones, and those of elementary tasks and orders.

use hairpin_base::settings::unknown;
use hairpin_base::{Context, Result, ensure, invalid};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Chooser;
use super::spec::{ActionSpec, Child, Listed};
use super::step::{Step, StepSpec};
use crate::expression::Expression;
use crate::facts::Term;
use crate::mind::Builder;
use crate::society::{Role, clone_in_place};
use crate::tree::{NodeSpec, Task, TaskState};
use crate::{Actuators, Kind};

/// How deep actions may nest.
const MAX_DEPTH: usize = 12;
/// The most actions in one package, with those of the activities that it names.
const MAX_ACTIONS: usize = 256;
/// The most text in a mind's activities once every use is written out, in bytes.
const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Action {
    pub name: String,
    /// How the trace lists its start and end. A bare task or order has entries of its own.
    pub kind: Option<Kind>,
    pub target: Option<Chooser>,
    pub when: Option<Expression>,
    pub until: Option<Expression>,
    pub fail_if: Option<Expression>,
    pub duration_s: Option<f32>,
    pub limit_s: Option<f32>,
    pub body: Body,
    pub children: Vec<Action>,
    /// Its own, and those of all beneath it.
    pub actuators: Actuators,
    pub start: Vec<Step>,
    pub update: Vec<Step>,
    pub stop: Vec<Step>,
    pub success: Vec<Step>,
    pub failure: Vec<Step>,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Body {
    /// Nothing: it waits for one of its ends, or succeeds at once if it has none.
    #[default]
    Wait,
    Task(Task),
    /// Orders a package, and ends as the report says.
    Order(Term, Chooser),
    Sequence,
    FirstOf,
    Together,
    /// As `Together`, but it ends when its first child does.
    Accompanied,
}

/// Where an agent is in an [`Action`].
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ActionState {
    pub running: bool,
    pub since: f32,
    pub target: Option<u32>,
    /// The child at hand.
    pub child: u32,
    /// An order that awaits its report: who has it, and its ticket.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<(u32, u32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskState>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<ActionState>,
}

clone_in_place!(ActionState: running, since, target, child, order, task, children);

impl ActionState {
    #[inline]
    pub fn target(&self) -> Option<usize> {
        self.target.map(|seat| seat as usize)
    }
}

/// Compiles the actions of one package.
pub(super) struct Assembly<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    activities: &'a [Listed],
    /// The activities that are being compiled, outermost first.
    chain: Vec<&'a str>,
    depth: usize,
    count: usize,
}

impl<'a, 'b> Assembly<'a, 'b> {
    pub fn new(builder: &'a mut Builder<'b>, activities: &'a [Listed]) -> Self {
        Self { builder, activities, chain: Vec::new(), depth: 0, count: 0 }
    }

    pub fn action(&mut self, spec: &ActionSpec) -> Result<Action> {
        (self.depth, self.count) = (self.depth + 1, self.count + 1);
        ensure!(self.depth <= MAX_DEPTH, "actions nest at most {MAX_DEPTH} deep");
        ensure!(self.count <= MAX_ACTIONS, "a package has at most {MAX_ACTIONS} actions");
        let core = self.core(spec)?;
        self.depth -= 1;
        let builder = &mut *self.builder;
        let said: Vec<_> = spec.say.iter().map(|words| StepSpec::saying(words)).collect();
        Ok(Action {
            target: builder.chooser("target", &spec.target)?,
            when: builder.expression("when", &spec.when)?,
            until: builder.expression("until", &spec.until)?,
            fail_if: builder.expression("fail_if", &spec.fail_if)?,
            duration_s: builder.seconds("duration_s", &spec.duration_s)?,
            limit_s: builder.seconds("limit_s", &spec.limit_s)?,
            actuators: core.actuators | actuators(&spec.actuators, builder)?,
            start: [Step::compile_all("say", &said, builder)?, Step::compile_all("start", &spec.start, builder)?]
                .concat(),
            update: Step::compile_all("update", &spec.update, builder)?,
            stop: Step::compile_all("stop", &spec.stop, builder)?,
            success: Step::compile_all("success", &spec.success, builder)?,
            failure: Step::compile_all("failure", &spec.failure, builder)?,
            ..core
        })
    }

    pub fn activity(&mut self, activity: &'a Listed) -> Result<Action> {
        let name = activity.name.as_str();
        ensure!(!self.chain.contains(&name), "activities contain each other: {} -> {name}", self.chain.join(" -> "));
        ensure!(!self.builder.compiler.forest.contains(name), "`{name}` is the name of a tree and of an activity");
        self.builder.activity_bytes += activity.bytes + name.len();
        let (fits, limit) = (self.builder.activity_bytes <= MAX_BYTES, MAX_BYTES >> 20);
        ensure!(fits, "a mind's activities hold at most {limit} MB, once every use is written out");
        self.chain.push(name);
        let action = self.child(&activity.spec).within(format_args!("activity `{name}`"))?;
        self.chain.pop();
        Ok(Action { name: name.into(), kind: Some(Kind::Action), ..action })
    }

    fn child(&mut self, spec: &ActionSpec) -> Result<Action> {
        match spec.package_key() {
            Some(key) => Err(invalid!("only a package may have `{key}`")),
            None => self.action(spec),
        }
    }

    /// What an action does, without its conditions and steps.
    fn core(&mut self, spec: &ActionSpec) -> Result<Action> {
        let lists = [
            ("sequence", Body::Sequence, &spec.sequence),
            ("together", Body::Together, &spec.together),
            ("first_of", Body::FirstOf, &spec.first_of),
        ];
        let mut cores = Vec::new();
        for (key, body, children) in lists {
            let Some(children) = children else { continue };
            ensure!(!children.is_empty(), "`{key}` is empty");
            let children = (1..)
                .zip(children)
                .map(|(number, Child(child))| self.child(child).within(format_args!("action {number} of `{key}`")));
            cores.push(Action::parent(key, body, children.collect::<Result<_>>()?)?);
        }
        cores.extend(spec.task.as_ref().map(|task| self.task(task, spec)).transpose()?);
        ensure!(cores.len() <= 1, "an action has only one of `do`, `sequence`, `together` and `first_of`");
        ensure!(spec.with.is_empty() || spec.task.is_some(), "`with` goes with `do`");
        let Some(package) = &spec.order else {
            ensure!(spec.to.is_none(), "`to` goes with `order`");
            return Ok(cores.pop().unwrap_or(Action { name: "wait".into(), ..Action::default() }));
        };
        let to = self.builder.chooser("to", &spec.to)?.unwrap_or(Chooser::of(Role::Target));
        let body = Body::Order(self.builder.order(package)?, to);
        let order = Action { name: format!("order {package}"), body, ..Action::default() };
        match cores.pop() {
            Some(own) => Action::parent("together", Body::Accompanied, vec![order, own]),
            None => Ok(order),
        }
    }

    fn task(&mut self, task: &Value, spec: &ActionSpec) -> Result<Action> {
        if let Some(activity) = self.activities.iter().find(|activity| *task == *activity.name) {
            ensure!(spec.with.is_empty(), "an activity has no ports, so `with` cannot go with `{}`", activity.name);
            return Action::parent("", Body::Sequence, vec![self.activity(activity)?]);
        }
        let node = match task {
            Value::String(name) => NodeSpec::call(name, &spec.with)?,
            _ if spec.with.is_empty() => hairpin_base::settings::from_value(task.clone())?,
            _ => return Err(invalid!("`with` goes with a name in `do`")),
        };
        let task = Task::compile(&node, &mut self.builder.compiler)?;
        Ok(Action {
            name: task.name().into(),
            actuators: task.actuators(),
            body: Body::Task(task),
            ..Action::default()
        })
    }
}

fn actuators(names: &[String], builder: &Builder) -> Result<Actuators> {
    let known = builder.compiler.vocabulary.actuators();
    names.iter().try_fold(0, |claimed, name| match known.iter().position(|actuator| actuator == name) {
        Some(bit) => Ok(claimed | 1 << bit),
        None => Err(unknown("actuator", name, known.iter().map(String::as_str))),
    })
}

impl Action {
    fn parent(name: &str, body: Body, children: Vec<Self>) -> Result<Self> {
        let mut actuators = 0;
        for child in &children {
            let clashes = matches!(body, Body::Together | Body::Accompanied) && actuators & child.actuators != 0;
            ensure!(!clashes, "the actions of `together` need the same actuator");
            actuators |= child.actuators;
        }
        Ok(Self { name: name.into(), body, children, actuators, ..Self::default() })
    }

    /// Whether it, or anything beneath it, gives an order.
    pub fn orders(&self) -> bool {
        let mut steps = [&self.start, &self.update, &self.stop, &self.success, &self.failure].into_iter().flatten();
        matches!(self.body, Body::Order(..)) || steps.any(Step::orders) || self.children.iter().any(Self::orders)
    }

    pub fn start(&self) -> ActionState {
        let task = if let Body::Task(task) = &self.body { Some(task.start()) } else { None };
        ActionState { task, children: self.children.iter().map(Self::start).collect(), ..ActionState::default() }
    }

    pub fn check(&self, state: &ActionState, agents: usize) -> Result<()> {
        let shape_fits = state.children.len() == self.children.len()
            && (state.child as usize) < self.children.len().max(1)
            && state.task.is_some() == matches!(self.body, Body::Task(_))
            && state.order.is_some() == (state.running && matches!(self.body, Body::Order(..)));
        ensure!(shape_fits, "the state is not that of this action");
        let mut seats = state.target.into_iter().chain(state.order.map(|(recipient, _)| recipient));
        ensure!(
            seats.all(|seat| (seat as usize) < agents) && state.since.is_finite(),
            "a target or time is out of range"
        );
        let mut is_busy = state.children.iter().any(|child| child.running);
        if let (Body::Task(task), Some(state)) = (&self.body, &state.task) {
            task.check(state)?;
            is_busy |= task.is_running(state);
        }
        ensure!(state.running || !is_busy, "an action runs beneath one that does not");
        self.children.iter().zip(&state.children).try_for_each(|(child, state)| child.check(state, agents))
    }

    pub fn explain(&self, state: &ActionState, mut depth: usize, lines: &mut Vec<(usize, String)>) {
        if !state.running {
            return;
        }
        if self.kind.is_some() || matches!(self.body, Body::Wait | Body::Order(..)) {
            lines.push((depth, self.title(state.target())));
            depth += 1;
        }
        if let (Body::Task(task), Some(state)) = (&self.body, &state.task) {
            task.explain(state, depth, lines);
        }
        self.children.iter().zip(&state.children).for_each(|(child, state)| child.explain(state, depth, lines));
    }

    /// Its name, and whom it is aimed at.
    pub fn title(&self, target: Option<usize>) -> String {
        target.map_or_else(|| self.name.clone(), |target| format!("{} (agent {target})", self.name))
    }
}
