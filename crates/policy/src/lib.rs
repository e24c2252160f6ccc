//! A trained driver: its file, and its inference.

mod dense;
mod file;
mod policy;

pub use dense::Layer;
pub use policy::{INPUT_LIMIT, Parts, Policy, Scaling};
