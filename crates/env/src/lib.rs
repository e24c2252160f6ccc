//! What every kind of world shares: the driver seam, the episode loop and snapshots.

mod batch;
pub mod driver;
mod interface;
mod snapshot;
mod world;

pub use batch::{Autoreset, Batch, MAX_ENVS, Outputs, Reset};
pub use interface::{Interface, Part};
pub use snapshot::{Snapshot, StoredPack};
pub use world::{Outcome, World};
