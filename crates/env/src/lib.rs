//! What every kind of world shares: the driver seam, the episode loop, threads and snapshots.

pub mod driver;
mod interface;

pub use interface::{Interface, Part};
