//! A dictionary of arrays as a list of dictionaries.
//!
//! Stable-Baselines3 wants these after every step, and made in Python they would cost more than the step does.

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// A dictionary of plain values for each of `count` rows. A column is an array of flags, whole numbers or doubles, or
/// is itself a dictionary of columns.
#[pyfunction]
pub fn rows_of<'py>(columns: &Bound<'py, PyDict>, count: usize) -> PyResult<Vec<Bound<'py, PyDict>>> {
    // Most values are the same in most rows, and copying a dictionary is far quicker than filling one.
    let first = PyDict::new(columns.py());
    for (key, column) in columns {
        let value = if column.is_instance_of::<PyDict>() { column } else { column.call_method1("item", (0,))? };
        first.set_item(key, value)?;
    }
    let rows = (0..count).map(|_| first.copy()).collect::<PyResult<Vec<_>>>()?;
    for (key, column) in columns {
        if let Ok(nested) = column.cast::<PyDict>() {
            rows.iter().zip(rows_of(nested, count)?).try_for_each(|(row, value)| row.set_item(&key, value))?;
        } else if let Ok(flags) = column.cast::<PyArray1<bool>>() {
            amend(&rows, &key, flags)?;
        } else if let Ok(wholes) = column.cast::<PyArray1<i64>>() {
            amend(&rows, &key, wholes)?;
        } else {
            amend(&rows, &key, column.cast::<PyArray1<f64>>()?)?;
        }
    }
    Ok(rows)
}

/// Gives each row its own value, where that differs from the first row's.
fn amend<'py, T: Element + Copy + PartialEq + IntoPyObject<'py>>(
    rows: &[Bound<'py, PyDict>],
    key: &Bound<'py, PyAny>,
    column: &Bound<'py, PyArray1<T>>,
) -> PyResult<()> {
    let column = column.try_readonly()?;
    let values = column.as_slice()?;
    for (row, &value) in rows.iter().zip(values) {
        if value != values[0] {
            row.set_item(key, value)?;
        }
    }
    Ok(())
}
