//! Ground that never changes.

use std::path::PathBuf;
use std::sync::Arc;

use hairpin::nav::{self, Class, Material, Point, Sample};
use hairpin::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2, PyReadonlyArray3};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::rows;
use crate::arrays::{Matrix, Table, Vector};
use crate::error::OrRaise;

/// By their numbers in Python.
const MATERIALS: [Material; 5] = [Material::Soil, Material::TallGrass, Material::Scree, Material::Stone, Material::Mud];
const CLASSES: [Class; 4] = [Class::Easy, Class::Hard, Class::VeryHard, Class::Water];

#[pyclass(module = "hairpin._core")]
pub struct Terrain(pub Arc<nav::Terrain>);

#[pymethods]
impl Terrain {
    /// Each of the `samples` is a height, a material, a depth and a current. Their first row is the southmost.
    #[new]
    fn new(samples: PyReadonlyArray3<f32>, spacing: f32) -> PyResult<Self> {
        let samples = samples.as_array();
        let (rows, columns, _) = samples.dim();
        let sample = |point: Point| {
            let [column, row] = point.map(|metres| (metres / spacing).round() as usize);
            let [height, material, depth, east, north] = std::array::from_fn(|part| samples[[row, column, part]]);
            let mut sample = Sample::default();
            (sample.height, sample.material) = (height, MATERIALS[material as usize]);
            (sample.depth, sample.current) = (depth, [east, north]);
            sample
        };
        nav::Terrain::new([columns, rows], spacing, sample).map(Arc::new).map(Self).or_raise()
    }

    #[staticmethod]
    fn load(py: Python, name: &str) -> PyResult<Self> {
        py.detach(|| hairpin::terrain(name)).map(Arc::new).map(Self).or_raise()
    }

    fn copy(&self) -> Self {
        Self(Arc::clone(&self.0))
    }

    /// Its size, and the spacing of its samples.
    fn outline(&self) -> (Point, f32) {
        (self.0.size(), self.0.spacing())
    }

    fn height<'py>(&self, py: Python<'py>, xy: PyReadonlyArray2<f32>) -> Vector<'py, f32> {
        PyArray1::from_iter(py, rows(&xy).into_iter().map(|point| self.0.height(point)))
    }

    fn surface<'py>(&self, py: Python<'py>, xy: PyReadonlyArray2<f32>) -> PyResult<Bound<'py, PyDict>> {
        let surfaces: Vec<_> = rows(&xy).into_iter().map(|point| self.0.surface(point)).collect();
        let table = Table::new(py, &surfaces, &[surfaces.len()]);
        table.scalar("height", |surface| surface.height)?;
        table.vector("gradient", |surface| surface.gradient)?;
        table.scalar("material", |surface| surface.material as i8)?;
        table.scalar("depth", |surface| surface.depth)?;
        table.vector("current", |surface| surface.current)?;
        Ok(table.columns)
    }

    fn rocks<'py>(&self, py: Python<'py>, point: Point, reach: f32) -> Matrix<'py> {
        let rocks = self.0.rocks(point, reach).map(|rock| [rock.centre[0], rock.centre[1], rock.radius, rock.height()]);
        Array2::from(rocks.collect::<Vec<_>>()).into_pyarray(py)
    }

    /// Whoever shares the terrain keeps it as it was.
    fn paint(&mut self, points: PyReadonlyArray2<f32>, radius: f32, class: Option<usize>) {
        let (terrain, points) = (Arc::make_mut(&mut self.0), rows(&points));
        for (index, &point) in points.iter().enumerate() {
            terrain.paint([points[index.saturating_sub(1)], point], radius, class.map(|class| CLASSES[class]));
        }
    }

    fn draw(&self, py: Python, path: PathBuf, pixels: usize, trails: Vec<PyReadonlyArray2<f32>>) -> PyResult<()> {
        let trails: Vec<_> = trails.iter().map(rows).collect();
        py.detach(|| hairpin::internal::write_picture(&path, &self.0.picture(pixels, &trails)?)).or_raise()
    }
}
