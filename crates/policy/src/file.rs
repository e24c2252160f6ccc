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
        let (interface, mut tensors) = Tensors::decode(FORMAT, bytes)?;
        Parts::take("", interface, &mut tensors)?.assemble()
    }

    /// The contents of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut tensors = Tensors::default();
        Parts::of(self).put("", &mut tensors);
        tensors.encode(FORMAT, self.interface())
    }
}

impl Parts {
    /// Takes a policy's tensors, whose names start with `prefix`.
    pub fn take(prefix: &str, interface: Interface, tensors: &mut Tensors) -> Result<Self> {
        let mut width = interface.observation_size();
        let [mean, scale] = ["mean", "scale"].map(|part| tensors.take(&format!("{prefix}input.{part}"), &[width]));
        let (scaling, mut layers) = (Scaling { mean: mean?, scale: scale? }, Vec::new());
        while let Some(layer) = take_layer(&format!("{prefix}layers.{}", layers.len()), width, tensors)? {
            width = layer.bias.len();
            layers.push(layer);
        }
        let noise = take_layer(&format!("{prefix}noise"), layers.last().map_or(0, Layer::inputs), tensors)?;
        Ok(Self { interface, scaling, layers, noise })
    }

    /// Adds its tensors, with `prefix` before their names.
    pub fn put(&self, prefix: &str, tensors: &mut Tensors) {
        for (part, values) in [("mean", &self.scaling.mean), ("scale", &self.scaling.scale)] {
            tensors.put(format!("{prefix}input.{part}"), &[values.len()], values.clone());
        }
        let layers = self.layers.iter().enumerate().map(|(index, layer)| (format!("layers.{index}"), layer));
        for (name, layer) in layers.chain(self.noise.iter().map(|layer| ("noise".into(), layer))) {
            tensors.put(format!("{prefix}{name}.weight"), &[layer.bias.len(), layer.inputs()], layer.weight.clone());
            tensors.put(format!("{prefix}{name}.bias"), &[layer.bias.len()], layer.bias.clone());
        }
    }
}

fn take_layer(name: &str, inputs: usize, tensors: &mut Tensors) -> Result<Option<Layer>> {
    let Some(bias) = tensors.0.remove(&format!("{name}.bias")) else { return Ok(None) };
    let weight = tensors.take(&format!("{name}.weight"), &[bias.values.len(), inputs])?;
    Ok(Some(Layer { weight, bias: bias.values }))
}
