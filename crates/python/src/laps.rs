//! Laps, and their files.

use std::path::PathBuf;

use hairpin::{Columns, Samples};
use numpy::{PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::OrRaise;
use crate::options::Options;

#[pyclass(frozen, module = "hairpin._core")]
pub struct Lap(pub hairpin::Lap);

pub fn unwrapped(laps: &[PyRef<Lap>]) -> Vec<hairpin::Lap> {
    laps.iter().map(|lap| lap.0.clone()).collect()
}

#[pymethods]
impl Lap {
    /// `channels` are the time, x, y and speed; `others` are z, the throttle and the brake.
    #[new]
    fn new(channels: [PyReadonlyArray1<f64>; 4], others: [Option<PyReadonlyArray1<f64>>; 3]) -> PyResult<Self> {
        let ([time, x, y, speed], mut samples) =
            (channels.map(|values| values.as_array().to_vec()), Samples::default());
        (samples.time, samples.xy, samples.speed) = (time, x.into_iter().zip(y).map(Into::into).collect(), speed);
        [samples.z, samples.throttle, samples.brake] = others.map(|values| Some(values?.as_array().to_vec()));
        hairpin::Lap::new(samples).map(Self).or_raise()
    }

    /// Its name, its circuit's, its driver's, its duration and its length.
    fn outline(&self) -> (&str, Option<&str>, Option<&str>, f64, f64) {
        let source = self.0.provenance();
        (self.0.name(), source.circuit.as_deref(), source.driver.as_deref(), self.0.duration(), self.0.length())
    }

    /// What its source calls the car.
    fn vehicle(&self) -> Option<&str> {
        self.0.provenance().vehicle.as_deref()
    }

    fn channels<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (Samples { time, xy, z, speed, throttle, brake, .. }, channels) = (self.0.samples(), PyDict::new(py));
        let (x, y): (Vec<_>, Vec<_>) = xy.iter().map(|&[x, y]| (x, y)).unzip();
        let lists = [Some(time), Some(&x), Some(&y), z.as_ref(), Some(speed), throttle.as_ref(), brake.as_ref()];
        for (name, values) in ["time", "x", "y", "z", "speed", "throttle", "brake"].into_iter().zip(lists) {
            channels.set_item(name, values.map(|values| values.to_pyarray(py)))?;
        }
        Ok(channels)
    }
}

/// The laps, and a note on each file of a folder that could not be read.
#[pyfunction]
pub fn read_laps(py: Python, path: PathBuf, columns: Columns) -> PyResult<(Vec<Lap>, Vec<String>)> {
    let reading = py.detach(|| hairpin::read_laps(&path, &columns)).or_raise()?;
    Ok((reading.laps.into_iter().map(Lap).collect(), reading.notes))
}

#[pyfunction]
pub fn save_laps(path: PathBuf, laps: Vec<PyRef<Lap>>, append: bool) -> PyResult<()> {
    (if append { hairpin::append_laps } else { hairpin::save_laps })(&path, &unwrapped(&laps)).or_raise()
}

#[pyfunction]
pub fn record_laps(py: Python, driver: &str, options: &Options) -> PyResult<Vec<Lap>> {
    let mut recording = py.detach(|| hairpin::internal::Recording::new(driver, &options.0)).or_raise()?;
    loop {
        if let Some(laps) = py.detach(|| recording.step()).or_raise()? {
            return Ok(laps.into_iter().map(Lap).collect());
        }
        py.check_signals()?;
    }
}
