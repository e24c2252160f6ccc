//! Tracks and their racing lines.

use std::path::PathBuf;

use hairpin::{Points, RacingLine, Station};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::Table;
use crate::error::OrRaise;

#[pyclass(frozen, module = "hairpin._core")]
pub struct Track(pub hairpin::Track);

#[pymethods]
impl Track {
    #[staticmethod]
    fn load(py: Python, name: &str) -> PyResult<Self> {
        py.detach(|| hairpin::track(name)).map(Self).or_raise()
    }

    /// `columns` are z, the left and right widths, and the banking.
    #[staticmethod]
    fn from_arrays(
        name: &str,
        xy: PyReadonlyArray2<f64>,
        columns: [Option<PyReadonlyArray1<f64>>; 4],
        closed: Option<bool>,
    ) -> PyResult<Self> {
        let mut points = Points::default();
        points.xy = pairs(&xy);
        [points.z, points.width_left, points.width_right, points.banking] =
            columns.map(|column| column.map(|values| values.as_array().to_vec()));
        points.closed = closed;
        hairpin::Track::from_points(name, points).map(Self).or_raise()
    }

    #[staticmethod]
    fn built_in() -> Vec<&'static str> {
        hairpin::Track::BUILT_IN.to_vec()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).or_raise()
    }

    /// Its name, its length, whether it is closed, and the spacing and count of its stations.
    fn outline(&self) -> (&str, f64, bool, f64, usize) {
        (self.0.name(), self.0.length(), self.0.is_closed(), self.0.step(), self.0.stations().len())
    }

    fn segments(&self) -> Vec<(&str, &str, f64, f64)> {
        self.0.segments().iter().map(|part| (&*part.name, part.kind.as_str(), part.start, part.end)).collect()
    }

    fn at<'py>(&self, py: Python<'py>, s: PyReadonlyArray1<f64>) -> PyResult<Bound<'py, PyDict>> {
        let stations: Vec<Station> = s.as_array().iter().map(|&s| self.0.at(s)).collect();
        let table = Table::new(py, &stations, &[stations.len()]);
        table.vector("xyz", |at| [at.x, at.y, at.z])?;
        table.scalar("heading", |at| at.heading)?;
        table.scalar("curvature", |at| at.curvature)?;
        table.scalar("width_left", |at| at.width_left)?;
        table.scalar("width_right", |at| at.width_right)?;
        table.scalar("slope", |at| at.slope)?;
        table.scalar("banking", |at| at.banking)?;
        table.scalar("wall_left", |at| at.width_left + at.verge_left.wall)?;
        table.scalar("wall_right", |at| at.width_right + at.verge_right.wall)?;
        Ok(table.columns)
    }

    fn project<'py>(&self, py: Python<'py>, xy: PyReadonlyArray2<f64>) -> PyResult<Bound<'py, PyDict>> {
        let points = pairs(&xy);
        let places: Vec<_> = py.detach(|| points.into_iter().map(|point| self.0.project(point)).collect());
        let table = Table::new(py, &places, &[places.len()]);
        table.scalar("s", |place| place.0)?;
        table.scalar("offset", |place| place.1)?;
        Ok(table.columns)
    }

    fn racing_line<'py>(&self, py: Python<'py>, car: &str, margin: Option<f64>) -> PyResult<Bound<'py, PyDict>> {
        let car = hairpin::car(car).or_raise()?;
        let margin = margin.unwrap_or(hairpin::internal::reference_margin(&car));
        let line = py.detach(|| RacingLine::optimise(&self.0, &car, margin)).or_raise()?;
        let points: Vec<_> = (0..line.xy().len()).collect();
        let table = Table::new(py, &points, &[points.len()]);
        table.vector("xy", |&point| line.xy()[point])?;
        table.scalar("s", |&point| line.s()[point])?;
        table.scalar("offset", |&point| line.offset()[point])?;
        table.scalar("speed", |&point| line.speed()[point])?;
        let braking = line.braking_points().into_iter().map(|at| (at.s, at.speed, at.apex_s, at.apex_speed));
        table.columns.set_item("braking_points", braking.collect::<Vec<_>>())?;
        table.columns.set_item("lap_time", line.lap_time())?;
        table.columns.set_item("length", line.length())?;
        Ok(table.columns)
    }
}

fn pairs(rows: &PyReadonlyArray2<f64>) -> Vec<[f64; 2]> {
    rows.as_array().rows().into_iter().map(|row| [row[0], row[1]]).collect()
}
