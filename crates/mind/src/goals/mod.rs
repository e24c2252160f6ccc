//! Goal planning, after F.E.A.R.: the goal of the highest priority gets the cheapest plan that meets it.

mod build;
mod domain;
mod ground;
mod landmarks;
mod program;
mod pursue;
mod search;
mod spec;

use hairpin_base::settings::unknown;
use hairpin_base::{Result, ensure};
use serde::{Deserialize, Serialize};

use self::domain::{Domain, Target};
use self::pursue::Pursuit;
pub use self::search::{Plan, Search};
pub use self::spec::GoalsSpec;
use crate::expression::{Expression, Scene, Template, Term};
use crate::society::clone_in_place;
use crate::tree::{Script, Task, TaskState};
use crate::{Actuators, Compiler, Turn};

/// The most goals in a mind.
const MAX_GOALS: usize = 64;
/// The most symbols in a mind.
const MAX_SYMBOLS: usize = 512;
/// The most fluents in a mind, and the most parameters or `let`s in an action.
const MAX_FLUENTS: usize = 16;
/// The most actions in a mind, with every choice of their parameters.
const MAX_OPERATORS: usize = 4096;
/// The largest budget of a search, in states.
const MAX_BUDGET: usize = 1_000_000;

/// A mind's goals, and the actions that can meet them.
#[derive(Clone, Debug)]
pub struct Goals {
    domain: Domain,
    goals: Vec<Goal>,
    actions: Vec<Action>,
    tasks: Vec<Task>,
    /// Copies the present for `planned.NAME`.
    remember: Script,
    budget: usize,
    retry_s: f32,
}

/// A symbol or a fluent.
struct Variable {
    is_symbol: bool,
    index: usize,
    /// What it truly is. If that is a blackboard entry, it is remembered there.
    source: Term,
}

#[derive(Clone, Debug)]
struct Goal {
    name: String,
    priority: Expression,
    wants: Vec<Expression>,
    replan: Option<Expression>,
    say: Option<Template>,
    target: Target,
}

/// How an action is carried out, whatever its parameters.
#[derive(Clone, Debug)]
struct Action {
    /// The entries that hold its parameters.
    parameters: Vec<u32>,
    /// Works out its `let`s and ports.
    begin: Script,
    /// Stores its effects on what is remembered.
    commit: Script,
    needs: Vec<Expression>,
    stages: Vec<Stage>,
    replan: Option<Expression>,
    say: Option<Template>,
    is_interruptible: bool,
}

/// One of the three states: go to, animate or use object.
#[derive(Clone, Debug)]
struct Stage {
    name: &'static str,
    task: usize,
}

/// One agent's goal and plan.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GoalsState {
    goal: Option<usize>,
    plan: Vec<u32>,
    /// How many steps are done.
    step: usize,
    /// Which of its action's stages runs, once that has begun.
    stage: Option<usize>,
    tasks: Vec<TaskState>,
    /// For each goal: its rest, if its last search found nothing.
    rests: Vec<Option<Rest>>,
    /// Steps that failed, and until when no plan may use them.
    barred: Vec<(u32, f32)>,
}

/// A goal is not searched for again until this time, or until its inputs change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Rest {
    until: f32,
    inputs: u32,
}

clone_in_place!(GoalsState: goal, plan, step, stage, tasks, rests, barred);

impl Goals {
    /// Compiles the goals, if there are any. Actions are checked even if there are none.
    pub fn compile(spec: &GoalsSpec, compiler: &mut Compiler) -> Result<Option<Self>> {
        Ok(Some(build::compile(spec, compiler)?).filter(|goals| !goals.goals.is_empty()))
    }

    /// The state before the first think.
    pub fn start(&self) -> GoalsState {
        let tasks = self.tasks.iter().map(Task::start).collect();
        GoalsState { tasks, rests: vec![None; self.goals.len()], ..GoalsState::default() }
    }

    /// Chooses a goal, plans if need be, and carries the plan on.
    pub fn think(&self, state: &mut GoalsState, turn: &mut Turn) -> Result<()> {
        Pursuit { goals: self, state, turn }.think()
    }

    /// Stops the running action, and forgets the plan.
    pub fn halt(&self, state: &mut GoalsState, turn: &mut Turn) -> Result<()> {
        Pursuit { goals: self, state, turn }.abandon()
    }

    /// Searches for a plan that meets the goal called `name`, as a think would, and carries nothing out.
    pub fn search(&self, name: &str, scene: &Scene) -> Result<Search> {
        let goal = self.goals.iter().find(|goal| goal.name == name);
        let goal = goal.ok_or_else(|| unknown("goal", name, self.goals.iter().map(|goal| goal.name.as_str())))?;
        Ok(search::search(&self.domain, &goal.target, scene, self.budget, |_| false))
    }

    /// The action that a step of one of these goals' plans stands for, with its parameters.
    pub fn step_name(&self, step: u32) -> &str {
        &self.domain.operators[step as usize].label
    }

    fn action(&self, step: u32) -> &Action {
        &self.actions[self.domain.operators[step as usize].action]
    }

    fn stage(&self, state: &GoalsState) -> Option<&Stage> {
        self.action(*state.plan.get(state.step)?).stages.get(state.stage?)
    }

    /// The actuators that the running action claims.
    pub fn actuators(&self, state: &GoalsState) -> Actuators {
        self.stage(state).map_or(0, |stage| self.tasks[stage.task].actuators())
    }

    /// Refuses a state that does not fit these goals.
    pub fn check(&self, state: &GoalsState) -> Result<()> {
        let sizes_fit = state.tasks.len() == self.tasks.len() && state.rests.len() == self.goals.len();
        ensure!(sizes_fit && state.goal.is_none_or(|goal| goal < self.goals.len()), "the goals are another mind's");
        let steps_fit = state.plan.iter().all(|&step| (step as usize) < self.domain.operators.len())
            && state.plan.len().max(state.barred.len()) <= MAX_BUDGET
            && state.step <= state.plan.len()
            && (state.goal.is_some() || state.plan.is_empty());
        ensure!(steps_fit && state.stage.is_some() == self.stage(state).is_some(), "the plan is another mind's");
        let mut times = state.rests.iter().flatten().map(|rest| rest.until).chain(state.barred.iter().map(|bar| bar.1));
        ensure!(times.all(f32::is_finite), "a time in the plan is not finite");
        self.tasks.iter().zip(&state.tasks).try_for_each(|(task, state)| task.check(state))
    }

    /// Adds lines for the goal, at `depth`, and for the rest of its plan.
    pub fn explain(&self, state: &GoalsState, depth: usize, lines: &mut Vec<(usize, String)>) {
        let Some(goal) = state.goal else { return };
        lines.push((depth, format!("goal {}", self.goals[goal].name)));
        for (index, &step) in state.plan[state.step..].iter().enumerate() {
            let name = self.step_name(step);
            match self.stage(state).filter(|_| index == 0) {
                Some(stage) => {
                    lines.push((depth + 1, format!("{name}: {}", stage.name)));
                    self.tasks[stage.task].explain(&state.tasks[stage.task], depth + 2, lines);
                }
                None => lines.push((depth + 1, format!("then {name}"))),
            }
        }
    }
}
