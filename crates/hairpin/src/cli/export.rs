//! `hairpin export`.

use std::path::PathBuf;

use clap::Args;
use hairpin_base::{Result, ensure, files};
use serde_json::json;

use super::Output;
use crate::names;

#[derive(Args)]
pub struct Export {
    /// time-trial-gt3, racer-gt3 or a policy's .safetensors file
    policy: String,
    /// The ONNX file to write. It maps a batch of observations to actions, with the input scaling inside
    #[arg(long, value_name = "OUT")]
    onnx: PathBuf,
}

impl Export {
    pub fn run(self) -> Result<Output> {
        let (policy, out) = (names::policy(&self.policy)?, self.onnx.to_string_lossy());
        ensure!(
            self.onnx.extension().is_none_or(|end| end != "safetensors"),
            "{out} is a policy's name; end it in .onnx"
        );
        files::write(&self.onnx, &policy.to_onnx())?;
        let interface = policy.interface();
        let (size, actions) = (interface.observation_size(), interface.actions.join(", "));
        let mut json = json!(interface);
        json["onnx"] = out.as_ref().into();
        Ok(Output::new(format!("wrote {out}: `observations` (batch, {size}) to `actions` (batch; {actions})"), json))
    }
}
