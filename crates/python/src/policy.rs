//! Policies.

use std::path::PathBuf;

use hairpin::internal::{Layer, Parts, Scaling};
use hairpin::{Error, Interface};
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;

use crate::error::OrRaise;

#[pyclass(frozen, module = "hairpin._core")]
pub struct Policy(pub hairpin::Policy);

pub fn read_interface(json: &str) -> PyResult<Interface> {
    serde_json::from_str(json).map_err(|error| Error::invalid(format!("a driver's layout: {error}"))).or_raise()
}

#[pymethods]
impl Policy {
    #[staticmethod]
    fn load(name: &str) -> PyResult<Self> {
        hairpin::policy(name).map(Self).or_raise()
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        hairpin::Policy::from_bytes(bytes).map(Self).or_raise()
    }

    /// `scaling` is the mean and the scale, and each of the `layers` is its flattened weight and its bias.
    #[staticmethod]
    fn from_arrays(
        interface: &str,
        scaling: [PyReadonlyArray1<f32>; 2],
        layers: Vec<[PyReadonlyArray1<f32>; 2]>,
    ) -> PyResult<Self> {
        let read = |pair: [PyReadonlyArray1<f32>; 2]| pair.map(|values| values.as_array().to_vec());
        let (interface, [mean, scale]) = (read_interface(interface)?, read(scaling));
        let layers = layers.into_iter().map(read).map(|[weight, bias]| Layer { weight, bias }).collect();
        Parts { interface, scaling: Scaling { mean, scale }, layers, noise: None }.assemble().map(Self).or_raise()
    }

    /// The scaling and then each layer, as [`from_arrays`](Self::from_arrays) takes them.
    fn arrays<'py>(&self, py: Python<'py>) -> Vec<[Bound<'py, PyArray1<f32>>; 2]> {
        let Parts { scaling, layers, .. } = Parts::of(&self.0);
        let pairs = [[&scaling.mean, &scaling.scale]].into_iter();
        let pairs = pairs.chain(layers.iter().map(|layer| [&layer.weight, &layer.bias]));
        pairs.map(|pair| pair.map(|values| values.to_pyarray(py))).collect()
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        self.0.save(path).or_raise()
    }

    fn to_bytes(&self) -> PyResult<Vec<u8>> {
        self.0.to_bytes().or_raise()
    }

    fn interface(&self) -> String {
        serde_json::json!(self.0.interface()).to_string()
    }

    fn act<'py>(&self, py: Python<'py>, observations: PyReadonlyArray2<f32>) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let observations = observations.as_array();
        Ok(py.detach(|| self.0.act(observations)).or_raise()?.into_pyarray(py))
    }

    fn __repr__(&self) -> String {
        format!("{:?}", self.0)
    }
}
