//! Where a learner's networks live.

use burn::tensor::{Device, Tensor, TensorData};
use hairpin_base::{Error, Result, ensure, invalid, settings};

use crate::network::Matrix;

const NAMES: [&str; 3] = ["cpu", "wgpu", "cuda"];

/// The CPU with our own kernels, which is the default, or one of burn's devices.
#[derive(Clone, Debug, Default)]
pub struct Processor(pub(crate) Option<Device>);

impl Processor {
    /// `cpu`, `wgpu` or `cuda`. A GPU may be chosen by number, as in `cuda:1`.
    pub fn named(name: &str) -> Result<Self> {
        let (kind, number) = name.split_once(':').map_or((name, None), |(kind, number)| (kind, Some(number)));
        if !NAMES.contains(&kind) {
            return Err(settings::unknown("`device`", kind, NAMES));
        }
        let number = number.map(str::parse::<u8>).transpose().ok().filter(|number| number.is_none() || kind != "cpu");
        let number =
            number.ok_or_else(|| invalid!("`device` must be as in `cpu`, `wgpu` or `cuda:1`, not `{name}`"))?;
        let processor = Self(gpu(kind, number.map(usize::from)));
        ensure!(
            kind == "cpu" || processor.0.is_some(),
            "`device` is `{name}`, but this build lacks it; build Hairpin with `--features {kind}`"
        );
        // burn looks for the device when it is first used, and panics if there is none.
        let probe = std::panic::AssertUnwindSafe(|| processor.matrix(vec![1.0], 1).sum().into_scalar::<f32>());
        std::panic::catch_unwind(probe).map_err(|_| Error::failed(format!("no `{name}` device could be opened")))?;
        Ok(processor)
    }

    /// A matrix on it, from rows of `columns` values.
    pub(crate) fn matrix(&self, values: Vec<f32>, columns: usize) -> Matrix {
        let shape = [values.len() / columns, columns];
        Tensor::from_data(TensorData::new(values, shape), &self.0.clone().unwrap_or_else(Device::flex))
    }

    /// The rows to work on at a time. A GPU wants all of them.
    pub(crate) fn shard_rows(&self, on_cpu: usize) -> usize {
        if self.0.is_some() { 1 << 16 } else { on_cpu }
    }
}

fn gpu(kind: &str, number: Option<usize>) -> Option<Device> {
    match (kind, number) {
        #[cfg(feature = "wgpu")]
        ("wgpu", _) => Some(Device::wgpu(number.map(burn::tensor::DeviceKind::DiscreteGpu).unwrap_or_default())),
        #[cfg(feature = "cuda")]
        ("cuda", _) => Some(Device::cuda(number.unwrap_or(0))),
        _ => None,
    }
}
