//! The container for policies, checkpoints and snapshots: safetensors with a versioned JSON header.
//!
//! The header lies under the metadata key `hairpin`, as `{"format", "version", "header"}`.

use std::collections::{BTreeMap, HashMap};

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Context, Error, Result, ensure, invalid, settings};

const KEY: &str = "hairpin";

/// One kind of file, and the newest version of it.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// Such as `policy`.
    pub name: &'static str,
    /// The version that this release writes.
    pub version: u32,
}

/// An array of finite floats.
#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    /// The length of each axis.
    pub shape: Vec<usize>,
    /// Row by row.
    pub values: Vec<f32>,
}

/// Tensors by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tensors(pub BTreeMap<String, Tensor>);

#[derive(Serialize, Deserialize)]
struct Envelope {
    format: String,
    version: u32,
    header: serde_json::Value,
}

impl Tensors {
    /// Adds a tensor.
    pub fn put(&mut self, name: impl Into<String>, shape: &[usize], values: Vec<f32>) {
        self.0.insert(name.into(), Tensor { shape: shape.to_vec(), values });
    }

    /// Removes a tensor that must be there with this shape.
    pub fn take(&mut self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let tensor = self.0.remove(name).ok_or_else(|| invalid!("tensor `{name}` is missing"))?;
        ensure!(tensor.shape == shape, "tensor `{name}` has shape {:?}, not {shape:?}", tensor.shape);
        Ok(tensor.values)
    }

    /// The bytes of a file. The same contents give the same bytes.
    pub fn encode(&self, format: Format, header: &impl Serialize) -> Result<Vec<u8>> {
        let header = serde_json::to_value(header).map_err(Error::failed)?;
        let envelope = serde_json::json!(Envelope { format: format.name.into(), version: format.version, header });
        let views = self.0.iter().map(|(name, tensor)| {
            let view = TensorView::new(Dtype::F32, tensor.shape.clone(), bytemuck::cast_slice(&tensor.values));
            Ok((name, view.map_err(Error::failed)?))
        });
        let metadata = HashMap::from([(KEY.to_owned(), envelope.to_string())]);
        safetensors::serialize(views.collect::<Result<Vec<_>>>()?, Some(metadata)).map_err(Error::failed)
    }

    /// Reads a file's bytes.
    pub fn decode<H: DeserializeOwned>(format: Format, bytes: &[u8]) -> Result<(H, Self)> {
        let kind = format.name;
        let damaged = |error| invalid!("not a Hairpin {kind}, or a damaged one ({error})");
        let (_, layout) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let envelope = layout.metadata().as_ref().and_then(|all| serde_json::from_str::<Envelope>(all.get(KEY)?).ok());
        let envelope = envelope.ok_or_else(|| invalid!("not a Hairpin {kind}: its metadata has no `{KEY}` header"))?;
        ensure!(envelope.format == kind, "this is a Hairpin {}, not a {kind}", envelope.format);
        settings::check_version(envelope.version, format.version)?;

        let mut tensors = Self::default();
        for (name, view) in SafeTensors::deserialize(bytes).map_err(damaged)?.iter() {
            ensure!(view.dtype() == Dtype::F32, "tensor `{name}` is {}, not F32", view.dtype());
            let values: Vec<f32> = bytemuck::pod_collect_to_vec(view.data());
            ensure!(values.iter().all(|value| value.is_finite()), "tensor `{name}` holds NaN or infinity");
            tensors.put(name, view.shape(), values);
        }
        Ok((settings::from_value(envelope.header).within("header")?, tensors))
    }
}
