//! Rust's errors as Python's exceptions.

use std::cell::RefCell;

use hairpin::{Error, ErrorKind};
use pyo3::prelude::*;

pyo3::import_exception!(hairpin.errors, HairpinError);
pyo3::import_exception!(hairpin.errors, InputError);

thread_local! {
    /// What the caller's Python raised. It waits here while the error passes up through Rust.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Keeps a Python driver's exception, to be raised again in place of the error that this returns.
pub fn hold(exception: PyErr) -> Error {
    let error = Error::failed(format!("a driver raised {exception}"));
    RAISED.set(Some(exception));
    error
}

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for hairpin::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match (RAISED.take(), error.kind()) {
            (Some(exception), _) => exception,
            (None, ErrorKind::Invalid) => InputError::new_err(error.to_string()),
            (None, _) => HairpinError::new_err(error.to_string()),
        })
    }
}
