//! Goals and actions as files give them.

use std::collections::BTreeMap;

use hairpin_base::settings::{check_range, from_value, unknown};
use hairpin_base::{Context, Result, invalid};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::MAX_BUDGET;
use crate::expression::Formula;
use crate::tree::NodeSpec;

/// The goals and actions of all of a mind's files.
#[derive(Clone, Debug, Default)]
pub struct GoalsSpec {
    planner: Map<String, Value>,
    pub(super) symbols: BTreeMap<String, Filed<Value>>,
    pub(super) fluents: BTreeMap<String, Filed<Value>>,
    pub(super) goals: BTreeMap<String, Filed<GoalSpec>>,
    pub(super) actions: BTreeMap<String, Filed<ActionSpec>>,
}

/// Something with its file and name, for errors.
#[derive(Clone, Debug)]
pub(super) struct Filed<T> {
    pub file: String,
    pub place: String,
    pub spec: T,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PlannerSpec {
    /// How many states one search may reach.
    pub budget: usize,
    /// How long a goal without a plan, or an action that failed, is left alone.
    pub retry_s: f32,
}

impl Default for PlannerSpec {
    fn default() -> Self {
        Self { budget: 10_000, retry_s: 5.0 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct GoalSpec {
    pub priority: Option<Formula>,
    pub wants: Conditions,
    pub estimate: Option<Formula>,
    pub replan: Option<Formula>,
    pub say: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ActionSpec {
    #[serde(rename = "for")]
    pub parameters: BTreeMap<String, Vec<Formula>>,
    #[serde(rename = "let")]
    pub lets: BTreeMap<String, Formula>,
    pub needs: Conditions,
    pub effects: BTreeMap<String, Formula>,
    pub cost: Option<Formula>,
    pub go_to: Option<NodeSpec>,
    pub animate: Option<NodeSpec>,
    #[serde(rename = "use")]
    pub use_object: Option<NodeSpec>,
    pub replan: Option<Formula>,
    pub interruptible: Option<bool>,
    pub say: Option<String>,
}

/// One condition, or a list that must all hold.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Conditions(pub Vec<Formula>);

impl TryFrom<Value> for Conditions {
    type Error = hairpin_base::Error;

    fn try_from(value: Value) -> Result<Self> {
        let items = if let Value::Array(items) = value { items } else { vec![value] };
        items.into_iter().map(Formula::try_from).collect::<Result<_>>().map(Self)
    }
}

impl GoalsSpec {
    /// The top-level tables of a file that belong to planning.
    pub(crate) const TABLES: [&str; 5] = ["planner", "symbols", "fluents", "goals", "actions"];

    /// Adds one of the [`TABLES`](Self::TABLES) of a file. Of `[planner]` keys that are given twice, the first counts.
    pub fn add(&mut self, file: &str, key: &str, table: &Map<String, Value>) -> Result<()> {
        match key {
            "planner" => {
                read_planner(table)?;
                table.iter().for_each(|(key, value)| _ = self.planner.entry(key).or_insert(value.clone()));
                Ok(())
            }
            "symbols" => add_all(&mut self.symbols, "symbol", file, table),
            "fluents" => add_all(&mut self.fluents, "fluent", file, table),
            "goals" => add_all(&mut self.goals, "goal", file, table),
            "actions" => add_all(&mut self.actions, "action", file, table),
            _ => Err(unknown("key", key, Self::TABLES)),
        }
    }

    pub(super) fn planner(&self) -> Result<PlannerSpec> {
        read_planner(&self.planner)
    }
}

fn read_planner(table: &Map<String, Value>) -> Result<PlannerSpec> {
    let planner: PlannerSpec = from_value(table.clone().into()).within("[planner]")?;
    check_range("planner.budget", planner.budget, 1..=MAX_BUDGET)?;
    check_range("planner.retry_s", planner.retry_s, 0.0..=86_400.0)?;
    Ok(planner)
}

fn add_all<T: DeserializeOwned>(
    all: &mut BTreeMap<String, Filed<T>>,
    what: &str,
    file: &str,
    table: &Map<String, Value>,
) -> Result<()> {
    for (name, value) in table {
        if let Some(other) = all.get(name) {
            return Err(invalid!("{what} `{name}` is already in {}", other.file));
        }
        let spec = from_value(value.clone()).within(format_args!("{what} `{name}`"))?;
        all.insert(name.clone(), Filed { file: file.into(), place: format!("{file}: {what} `{name}`"), spec });
    }
    Ok(())
}
