//! A trained driver: its file, its inference, and its export.

mod dense;
mod file;
mod onnx;
mod policy;

pub use dense::Layer;
pub use policy::{INPUT_LIMIT, Parts, Policy, Scaling};
