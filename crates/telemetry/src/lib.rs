//! Laps: their file, and readers for games and loggers.

mod lap;

pub use lap::{Conduct, Lap, Provenance, Samples};
