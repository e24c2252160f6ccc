//! Minds, and Python functions as their leaves.

use std::collections::BTreeMap;

use hairpin::{Call, Datum, Leaves, Status};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::{OrRaise, hold};

#[pyclass(frozen, module = "hairpin._core")]
pub struct Mind(pub hairpin::Mind);

#[pyclass(module = "hairpin._core")]
pub struct Rehearsal(hairpin::Rehearsal);

#[derive(FromPyObject, IntoPyObject)]
enum Entry {
    Number(f32),
    Text(String),
}

/// A status by its number, the scratch memory, and what to write to output ports and to the blackboard.
type Answer = (u8, [f32; 4], Vec<(String, Entry)>, Vec<(String, Entry)>);

impl Entry {
    fn of(datum: Datum) -> Self {
        match datum {
            Datum::Number(number) => Self::Number(number),
            text => Self::Text(text.to_string()),
        }
    }

    fn datum(&self) -> Datum<'_> {
        match self {
            Self::Number(number) => Datum::Number(*number),
            Self::Text(text) => Datum::Text(text),
        }
    }
}

fn dict<'py, 'a>(py: Python<'py>, entries: impl Iterator<Item = (&'a str, Datum<'a>)>) -> PyResult<Bound<'py, PyDict>> {
    let dict = PyDict::new(py);
    entries.into_iter().try_for_each(|(name, datum)| dict.set_item(name, Entry::of(datum))).map(|()| dict)
}

fn ask(leaf: &Py<PyAny>, call: &mut Call) -> hairpin::Result<Status> {
    let answer = |py: Python| -> PyResult<Answer> {
        let moment = (call.agent, format!("{:?}", call.phase).to_lowercase(), call.time, call.elapsed, call.target);
        let data = (dict(py, call.ports())?, dict(py, call.entries())?, call.senses(), *call.scratch);
        leaf.bind(py).call1((moment, data))?.extract()
    };
    let (status, scratch, outputs, entries) = Python::attach(|py| answer(py).map_err(hold))?;
    *call.scratch = scratch;
    outputs.iter().try_for_each(|(name, entry)| call.output(name, entry.datum()))?;
    entries.iter().try_for_each(|(name, entry)| call.set(name, entry.datum()))?;
    Ok([Status::Running, Status::Success, Status::Failure][usize::from(status).min(2)])
}

#[pymethods]
impl Mind {
    /// Files that are among the `sources` are taken from there.
    #[new]
    fn new(
        name: &str,
        leaves: BTreeMap<String, Py<PyAny>>,
        sources: BTreeMap<String, String>,
        world: &str,
    ) -> PyResult<Self> {
        let none = match world {
            "city" => Leaves::for_city(),
            "offroad" => Leaves::for_offroad(),
            _ => Leaves::new(),
        };
        let leaves = leaves.into_iter().fold(none, |all, (name, leaf)| all.with(&name, move |call| ask(&leaf, call)));
        hairpin::Mind::from_sources(name, &leaves, &sources).map(Self).or_raise()
    }

    fn senses(&self) -> Vec<String> {
        self.0.senses().to_vec()
    }

    fn sources(&self) -> BTreeMap<&str, &str> {
        self.0.sources().collect()
    }

    fn rehearse(&self, seed: u64) -> PyResult<Rehearsal> {
        self.0.rehearse(seed).map(Rehearsal).or_raise()
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}

#[pymethods]
impl Rehearsal {
    /// Gives the trace as JSON.
    fn think(&mut self, senses: BTreeMap<String, f32>) -> PyResult<String> {
        senses.iter().try_for_each(|(name, value)| self.0.sense(name, *value)).or_raise()?;
        Ok(serde_json::json!(self.0.think().or_raise()?).to_string())
    }

    fn status(&self) -> Option<String> {
        self.0.status().map(|status| format!("{status:?}").to_lowercase())
    }

    fn running(&self) -> Vec<(usize, String)> {
        self.0.running()
    }

    fn blackboard<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        dict(py, self.0.blackboard())
    }
}
