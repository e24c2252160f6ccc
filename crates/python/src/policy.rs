//! Policies.

use std::path::PathBuf;

use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::OrRaise;

#[pyclass(frozen, module = "hairpin._core")]
pub struct Policy(pub hairpin::Policy);

#[pymethods]
impl Policy {
    #[staticmethod]
    fn load(name: &str) -> PyResult<Self> {
        hairpin::policy(name).map(Self).or_raise()
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        hairpin::Policy::from_bytes(bytes).map(Self).or_raise()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).or_raise()
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().or_raise()
    }

    fn interface(&self) -> String {
        serde_json::json!(self.0.interface()).to_string()
    }

    fn act<'py>(&self, py: Python<'py>, observations: PyReadonlyArray2<f32>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let observations = observations.as_array();
        Ok(py.detach(|| self.0.act(observations)).or_raise()?.into_pyarray(py))
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}
