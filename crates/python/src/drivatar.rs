//! Drivatars. One never changes: an update gives another.

use std::path::PathBuf;

use hairpin::{FitOptions, internal};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde_json::json;

use crate::arrays::Table;
use crate::error::OrRaise;
use crate::laps::{Lap, unwrapped};
use crate::track::Track;

#[pyclass(frozen, module = "hairpin._core")]
pub struct Drivatar(pub hairpin::Drivatar);

#[pymethods]
impl Drivatar {
    #[staticmethod]
    fn fit_many(
        py: Python,
        drivers: Vec<(String, Vec<PyRef<Lap>>)>,
        track: Option<&Track>,
        car: Option<&str>,
        friends: Vec<String>,
    ) -> PyResult<Vec<Self>> {
        let (laps, mut options): (Vec<_>, _) =
            (drivers.iter().map(|(_, laps)| unwrapped(laps)).collect(), FitOptions::default());
        (options.track, options.friends) = (track.map(|track| track.0.clone()), friends);
        options.car = car.map(hairpin::car).transpose().or_raise()?;
        let drivers: Vec<_> = drivers.iter().zip(&laps).map(|((name, _), laps)| (name.as_str(), &laps[..])).collect();
        Ok(py.detach(|| hairpin::Drivatar::fit_many(&drivers, &options)).or_raise()?.into_iter().map(Self).collect())
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| hairpin::Drivatar::load(path)).map(Self).or_raise()
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        hairpin::Drivatar::from_bytes(bytes).map(Self).or_raise()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).or_raise()
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().or_raise()
    }

    /// The Drivatar that has learnt from these laps too, and those that it left out.
    fn updated(&self, py: Python, laps: Vec<PyRef<Lap>>, track: Option<&Track>) -> PyResult<(Self, String)> {
        let (mut next, laps) = (self.0.clone(), unwrapped(&laps));
        let left_out = py.detach(|| next.update(&laps, track.map(|track| &track.0))).or_raise()?;
        Ok((Self(next), json!(left_out).to_string()))
    }

    fn outline(&self) -> String {
        let me = &self.0;
        json!({ "name": me.name(), "car": me.car().name, "traits": me.traits(), "left_out": me.left_out() }).to_string()
    }

    fn tracks(&self) -> Vec<Track> {
        self.0.tracks().into_iter().map(Track).collect()
    }

    fn log_likelihood(&self, py: Python, lap: &Lap, track: Option<&Track>) -> PyResult<f64> {
        py.detach(|| self.0.log_likelihood(&lap.0, track.map(|track| &track.0))).or_raise()
    }

    fn coverage(&self, py: Python, laps: Vec<PyRef<Lap>>, level: f64) -> PyResult<(f64, f64)> {
        let laps = unwrapped(&laps);
        py.detach(|| self.0.coverage(&laps, level)).map(|coverage| (coverage.share, coverage.mean_width)).or_raise()
    }

    fn predict<'py>(&self, py: Python<'py>, track: &Track, car: Option<&str>) -> PyResult<Bound<'py, PyDict>> {
        let car = car.map(hairpin::car).transpose().or_raise()?;
        let lap = py.detach(|| self.0.predict(&track.0, car.as_ref())).or_raise()?;
        let points: Vec<_> = (0..lap.s.len()).collect();
        let table = Table::new(py, &points, &[points.len()]);
        let names = ["s", "offset", "offset_std", "speed", "speed_std", "throttle", "brake"];
        let lists = [&lap.s, &lap.offset, &lap.offset_std, &lap.speed, &lap.speed_std, &lap.throttle, &lap.brake];
        names.into_iter().zip(lists).try_for_each(|(name, values)| table.scalar(name, |&point| values[point]))?;
        table.vector("xy", |&point| lap.xy[point])?;
        table.columns.set_item("lap_time", lap.lap_time)?;
        Ok(table.columns)
    }

    fn summary(&self, py: Python, track: Option<&Track>) -> PyResult<String> {
        py.detach(|| self.0.summary(track.map(|track| &track.0))).map(|summary| json!(summary).to_string()).or_raise()
    }

    fn plot(&self, path: PathBuf, track: &Track, another: Option<&Self>) -> PyResult<()> {
        internal::draw(&self.0, another.map(|other| &other.0), &track.0)
            .and_then(|png| internal::write_picture(&path, &png))
            .or_raise()
    }

    fn __str__(&self) -> PyResult<String> {
        self.0.summary(None).map(|summary| internal::describe(&summary)).or_raise()
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}
