//! What every other crate stands on: errors, files, settings, tables, random streams and SIMD maths.

mod error;
pub mod files;
pub mod random;
pub mod settings;
pub mod simd;
pub mod tensors;
pub mod threads;
pub mod table;

pub use error::{Context, Error, ErrorKind, Result};
