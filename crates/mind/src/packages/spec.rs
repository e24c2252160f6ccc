//! Packages and actions as files give them.

use hairpin_base::settings::from_value;
use hairpin_base::{Error, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::ChooserSpec;
use super::step::StepSpec;
use crate::expression::Formula;

/// A package or an activity, with where it stands.
#[derive(Clone, Debug)]
pub(crate) struct Listed {
    pub name: String,
    pub file: String,
    pub spec: ActionSpec,
    /// The length of its table as text.
    pub bytes: usize,
}

/// An action. A package is one too, with further keys.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ActionSpec {
    pub(super) target: Option<ChooserSpec>,
    pub(super) when: Option<Formula>,
    #[serde(rename = "do")]
    pub(super) task: Option<Value>,
    pub(super) with: Map<String, Value>,
    pub(super) order: Option<String>,
    pub(super) to: Option<ChooserSpec>,
    pub(super) sequence: Option<Vec<Child>>,
    pub(super) together: Option<Vec<Child>>,
    pub(super) first_of: Option<Vec<Child>>,
    pub(super) actuators: Vec<String>,
    pub(super) until: Option<Formula>,
    pub(super) fail_if: Option<Formula>,
    pub(super) duration_s: Option<Formula>,
    pub(super) limit_s: Option<Formula>,
    pub(super) say: Option<String>,
    pub(super) start: Vec<StepSpec>,
    pub(super) update: Vec<StepSpec>,
    pub(super) stop: Vec<StepSpec>,
    pub(super) success: Vec<StepSpec>,
    pub(super) failure: Vec<StepSpec>,

    pub(super) priority: Option<Formula>,
    pub(super) on: Option<String>,
    pub(super) schedule: Option<ScheduleSpec>,
    pub(super) cooldown_s: Option<Formula>,
    pub(super) claim: Option<String>,
    pub(super) bid: Option<Formula>,
    pub(super) ordered: Option<bool>,
    pub(super) once: Option<bool>,
    pub(super) must_finish: Option<bool>,
    pub(super) interruptible: Option<bool>,
    pub(super) retarget: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ScheduleSpec {
    pub from_s: Option<Formula>,
    pub until_s: Option<Formula>,
    pub every_s: Option<Formula>,
    pub for_s: Option<Formula>,
}

/// An action within another: a table, or a name that stands for `{ do = NAME }`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Child(pub ActionSpec);

impl TryFrom<Value> for Child {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        match value {
            Value::Object(_) => from_value(value).map(Self),
            _ => Ok(Self(ActionSpec { task: Some(value), ..ActionSpec::default() })),
        }
    }
}

impl ActionSpec {
    /// Adds the facts that its steps, and those of its children, make true.
    pub fn list_facts<'a>(&'a self, facts: &mut Vec<&'a str>) {
        let steps = [&self.start, &self.update, &self.stop, &self.success, &self.failure].into_iter().flatten();
        facts.extend(steps.flat_map(|step| [&step.assert, &step.tell]).flatten().map(String::as_str));
        let children = [&self.sequence, &self.together, &self.first_of].into_iter().flatten().flatten();
        children.for_each(|Child(child)| child.list_facts(facts));
    }

    /// The first key in it that only a package may have.
    pub(super) fn package_key(&self) -> Option<&'static str> {
        let keys = [
            ("priority", self.priority.is_some()),
            ("on", self.on.is_some()),
            ("schedule", self.schedule.is_some()),
            ("cooldown_s", self.cooldown_s.is_some()),
            ("claim", self.claim.is_some()),
            ("bid", self.bid.is_some()),
            ("ordered", self.ordered.is_some()),
            ("once", self.once.is_some()),
            ("must_finish", self.must_finish.is_some()),
            ("interruptible", self.interruptible.is_some()),
            ("retarget", self.retarget.is_some()),
        ];
        keys.into_iter().find(|(_, is_given)| *is_given).map(|(key, _)| key)
    }
}
