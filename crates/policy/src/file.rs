//! The policy file. docs/formats.md describes it.

use std::path::Path;

use hairpin_base::tensors::{Format, Tensors};
use hairpin_base::{Context, Result, files};
use hairpin_env::Interface;

use crate::{Layer, Parts, Policy, Scaling};

const FORMAT: Format = Format { name: "policy", version: 1 };
const MAX_FILE_BYTES: u64 = 1024 * files::MB;

impl Policy {
    /// Reads a policy's `.safetensors` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::from_bytes(&files::read(path.as_ref(), MAX_FILE_BYTES)?).within(path.as_ref().display())
    }

    /// Writes it, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        files::write(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads the contents of a policy's file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (interface, mut tensors): (Interface, _) = Tensors::decode(FORMAT, bytes)?;
        let mut width = interface.observation_size();
        let scaling =
            Scaling { mean: tensors.take("input.mean", &[width])?, scale: tensors.take("input.scale", &[width])? };
        let mut layers = Vec::new();
        while let Some(bias) = tensors.0.remove(&format!("layers.{}.bias", layers.len())) {
            let weight = tensors.take(&format!("layers.{}.weight", layers.len()), &[bias.values.len(), width])?;
            width = bias.values.len();
            layers.push(Layer { weight, bias: bias.values });
        }
        Parts { interface, scaling, layers }.assemble()
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (Parts { interface, scaling, layers }, mut tensors) = (Parts::of(self), Tensors::default());
        tensors.put("input.mean", &[scaling.mean.len()], scaling.mean.clone());
        tensors.put("input.scale", &[scaling.scale.len()], scaling.scale.clone());
        for (index, layer) in layers.iter().enumerate() {
            tensors.put(format!("layers.{index}.weight"), &[layer.bias.len(), layer.inputs()], layer.weight.clone());
            tensors.put(format!("layers.{index}.bias"), &[layer.bias.len()], layer.bias.clone());
        }
        tensors.encode(FORMAT, interface)
    }
}
