//! Both ends of a job that other processes help with. Python carries the bytes between them.

use hairpin::internal::{self, Courier};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::error::{OrRaise, hold};
use crate::options::Options;

/// An object with the methods of a cluster.
pub struct Cluster(pub Py<PyAny>);

impl internal::Cluster for Cluster {
    fn hire(&mut self, job: &str, most: usize) -> hairpin::Result<()> {
        Python::attach(|py| self.0.call_method1(py, "hire", (job, most)).map(drop).map_err(hold))
    }
}

impl Courier for Cluster {
    fn send(&mut self, order: &[u8]) -> hairpin::Result<()> {
        Python::attach(|py| self.0.call_method1(py, "send", (order,)).map(drop).map_err(hold))
    }

    fn receive(&mut self) -> hairpin::Result<Vec<Vec<u8>>> {
        let receive = |py: Python| self.0.bind(py).call_method0("receive")?.extract::<Vec<PyBackedBytes>>();
        Ok(Python::attach(receive).map_err(hold)?.iter().map(|rollout| rollout.to_vec()).collect())
    }
}

#[pyclass(module = "hairpin._core")]
pub struct Worker(internal::Worker);

#[pymethods]
impl Worker {
    #[new]
    fn new(py: Python, job: &str, objects: &Options, number: usize, count: usize) -> PyResult<Self> {
        py.detach(|| internal::Worker::new(job, &objects.0, [number, count])).map(Self).or_raise()
    }

    fn drive(&mut self, py: Python, order: &[u8]) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.drive(order)).or_raise()
    }
}

#[pyfunction]
pub fn run_portion(py: Python, job: &str, portion: &str, objects: &Options) -> PyResult<String> {
    py.detach(|| internal::run_portion(job, portion, &objects.0)).or_raise()
}
