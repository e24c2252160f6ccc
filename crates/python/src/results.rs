//! Reports, replays and ladders. Each part crosses as JSON when it is asked for.

use std::path::PathBuf;

use hairpin::Error;
use pyo3::prelude::*;
use serde_json::to_string;

use crate::error::OrRaise;

#[pyclass(module = "hairpin._core", frozen)]
pub struct Report(pub hairpin::Report);

#[pyclass(module = "hairpin._core", frozen)]
pub struct Replay(pub hairpin::Replay);

#[pyclass(module = "hairpin._core", frozen)]
pub struct Ladder(pub hairpin::Ladder);

#[pymethods]
impl Report {
    #[new]
    fn new(packed: &str) -> PyResult<Self> {
        hairpin::Report::unpack(packed).map(Self).or_raise()
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.pack(),)
    }

    fn __repr__(&self) -> String {
        self.0.to_string()
    }

    fn summary(&self) -> PyResult<String> {
        raised(to_string(&self.0))
    }

    fn races(&self) -> PyResult<String> {
        raised(to_string(&self.0.races))
    }

    fn classification(&self) -> PyResult<String> {
        raised(to_string(&self.0.classification))
    }

    fn incidents(&self) -> PyResult<String> {
        raised(to_string(&self.0.incidents))
    }

    /// The differences as JSON, and as a table.
    fn compare(&self, other: &Self) -> PyResult<(String, String)> {
        let differences = self.0.compare(&other.0).or_raise()?;
        Ok((raised(to_string(&differences))?, hairpin::internal::contrast([&self.0, &other.0], &differences)))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn plot(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.plot(path)).or_raise()
    }

    fn replay(&self) -> PyResult<Replay> {
        self.0.replay.clone().map(Replay).ok_or_else(|| Error::failed("the report has no replay")).or_raise()
    }
}

#[pymethods]
impl Replay {
    #[new]
    fn new(bytes: &[u8]) -> PyResult<Self> {
        hairpin::Replay::from_bytes(bytes).map(Self).or_raise()
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>,)> {
        Ok((self.0.to_bytes().or_raise()?,))
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| hairpin::Replay::load(path)).map(Self).or_raise()
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }

    fn duration(&self) -> f64 {
        self.0.duration()
    }

    fn trace(&self) -> PyResult<String> {
        raised(to_string(self.0.trace()))
    }

    fn html(&self, py: Python) -> PyResult<String> {
        py.detach(|| self.0.to_html()).or_raise()
    }
}

#[pymethods]
impl Ladder {
    #[new]
    fn new(packed: &str) -> PyResult<Self> {
        hairpin::Ladder::unpack(packed).map(Self).or_raise()
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.pack(),)
    }

    fn __repr__(&self) -> String {
        self.0.to_string()
    }

    fn summary(&self) -> PyResult<String> {
        raised(to_string(&self.0))
    }

    fn duels(&self) -> PyResult<String> {
        raised(to_string(&self.0.duels))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(path)).or_raise()
    }
}

fn raised(json: serde_json::Result<String>) -> PyResult<String> {
    json.map_err(Error::failed).or_raise()
}
