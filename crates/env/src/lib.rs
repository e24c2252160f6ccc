//! What every kind of world shares: the driver seam, the episode loop and snapshots.

mod actions;
mod batch;
pub mod driver;
mod ending;
mod features;
mod interface;
mod plain;
mod snapshot;
mod world;

pub use actions::ExtraAction;
pub use batch::{Autoreset, Batch, MAX_ENVS, Outputs, Reset};
pub use ending::{Ending, OnCrash};
pub use features::{Features, OBSERVATION_BOUND, check_rows};
pub use interface::{Interface, Part};
pub use plain::{Opened, PlainNotes, Recipe, think_in};
pub use snapshot::{Snapshot, StoredPack};
pub use world::{Outcome, World};
