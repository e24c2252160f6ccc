//! Long jobs: training, evaluation and the command line. Each lets go of the interpreter, and heeds Ctrl-C.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;

use hairpin::internal::{self, ProgressBar};
use pyo3::prelude::*;
use serde_json::json;

use crate::env::Env;
use crate::error::OrRaise;
use crate::options::Options;
use crate::policy::Policy;

/// Ctrl-C saves the run, and is then raised.
#[pyfunction]
pub fn train(py: Python, config: &str, out: PathBuf, options: &Options, progress: bool) -> PyResult<Policy> {
    let mut signal = Ok(());
    let trained = py.detach(|| {
        let mut bar = progress.then(ProgressBar::default);
        hairpin::train(config, out, &options.0, |progress| {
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
        let (evaluation, env) = py.detach(|| internal::Evaluation::new(driver, &options.0, seated)).or_raise()?;
        Ok((Self(evaluation), Env(env)))
    }

    fn line_up(&self, env: &mut Env) -> PyResult<()> {
        self.0.line_up(&mut env.0).or_raise()
    }

    /// Steps the races of a seated driver, and says whether all are over.
    fn step(&mut self, py: Python, env: &mut Env) -> PyResult<bool> {
        Ok(py.detach(|| self.0.step(&mut env.0)).or_raise()? >= 1.0)
    }

    /// Notes the races that the caller's last step ended, and says whether all are over.
    fn collect(&mut self, env: &Env) -> bool {
        self.0.collect(&env.0) >= 1.0
    }

    /// The summary, the races and the text, as JSON.
    fn report(&self) -> String {
        let report = self.0.report();
        json!([report, report.races, report.to_string()]).to_string()
    }
}
