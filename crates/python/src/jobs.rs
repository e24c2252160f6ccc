//! Long jobs: training, evaluation, ladders and the command line. Each lets go of the interpreter, and heeds Ctrl-C.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;

use hairpin::internal::{self, ProgressBar, Shared};
use pyo3::prelude::*;

use crate::cluster::Cluster;
use crate::env::Env;
use crate::error::OrRaise;
use crate::options::Options;
use crate::policy::Policy;
use crate::results::{Ladder, Report};

/// Ctrl-C saves the run, and is then raised.
#[pyfunction]
pub fn train(
    py: Python,
    config: &str,
    out: PathBuf,
    options: &Options,
    progress: bool,
    cluster: Option<Py<PyAny>>,
) -> PyResult<Policy> {
    let (mut signal, mut cluster) = (Ok(()), cluster.map(Cluster));
    let trained = py.detach(|| {
        let mut bar = progress.then(ProgressBar::default);
        let cluster = cluster.as_mut().map(|cluster| cluster as &mut dyn internal::Cluster);
        internal::train_on(cluster, config, &out, &options.0, &mut |progress| {
            bar.iter_mut().for_each(|bar| bar.show(progress));
            signal = Python::attach(|py| py.check_signals());
            if signal.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })
    });
    let policy = trained.or_raise()?.policy;
    signal.map(|()| Policy(policy))
}

#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| internal::main(arguments))
}

#[pyclass(module = "hairpin._core")]
pub struct Evaluation(internal::Evaluation);

#[pymethods]
impl Evaluation {
    #[staticmethod]
    fn begin(py: Python, driver: &str, options: &Options, seated: bool) -> PyResult<(Self, Env)> {
        let (evaluation, env) = py.detach(|| internal::Evaluation::filmed(driver, &options.0, seated)).or_raise()?;
        Ok((Self(evaluation), Env(env)))
    }

    #[staticmethod]
    fn share(py: Python, driver: &str, options: &Options, workers: usize) -> PyResult<(Self, Shared)> {
        let (evaluation, shared) = py.detach(|| internal::Evaluation::share(driver, &options.0, workers)).or_raise()?;
        Ok((Self(evaluation), shared))
    }

    fn gather(&self, py: Python, yields: Vec<String>) -> PyResult<Report> {
        py.detach(|| self.0.gather(&yields)).map(Report).or_raise()
    }

    fn line_up(&mut self, env: &mut Env) -> PyResult<()> {
        self.0.meeting.line_up(&mut env.0).or_raise()
    }

    /// Steps the races of a seated driver, and says whether all are over.
    fn step(&mut self, py: Python, env: &mut Env) -> PyResult<bool> {
        py.detach(|| self.0.meeting.step(&mut env.0)).or_raise()
    }

    /// Follows the caller's last step, and says whether all the races are over.
    fn collect(&mut self, py: Python, env: &mut Env) -> PyResult<bool> {
        py.detach(|| self.0.meeting.collect(&mut env.0)).or_raise()
    }

    /// Lines up the next run of the races, or gives the report.
    fn close_run(&mut self, py: Python, env: &mut Env) -> PyResult<Option<Report>> {
        Ok(py.detach(|| self.0.close_run(&mut env.0)).or_raise()?.map(Report))
    }
}

#[pyclass(module = "hairpin._core")]
pub struct Tournament(internal::Tournament);

#[pymethods]
impl Tournament {
    #[new]
    fn new(py: Python, entries: Vec<(String, String)>, options: &Options) -> PyResult<Self> {
        py.detach(|| internal::Tournament::new(&entries, &options.0)).map(Self).or_raise()
    }

    #[staticmethod]
    fn share(
        py: Python,
        entries: Vec<(String, String)>,
        options: &Options,
        workers: usize,
    ) -> PyResult<(Self, Shared)> {
        let (tournament, shared) =
            py.detach(|| internal::Tournament::share(&entries, &options.0, workers)).or_raise()?;
        Ok((Self(tournament), shared))
    }

    fn gather(&self, py: Python, yields: Vec<String>) -> PyResult<Ladder> {
        py.detach(|| self.0.gather(&yields)).map(Ladder).or_raise()
    }

    /// Steps the races, and gives the ladder once all are over.
    fn step(&mut self, py: Python) -> PyResult<Option<Ladder>> {
        Ok(py.detach(|| self.0.step()).or_raise()?.map(Ladder))
    }
}
