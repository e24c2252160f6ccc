//! What every other crate stands on: errors, files, settings, tables, random streams and SIMD maths.

mod error;
pub mod files;
pub mod random;
pub mod settings;
pub mod simd;
pub mod table;
pub mod tensors;
pub mod threads;

pub use error::{Context, Error, ErrorKind, Result};
