//! Drivatars: Bayesian models of how a player drives.
//!
//! A lap is placed on a `circuit`, and becomes a `trace`: its line, speed and pedals in some hundreds of cells. Then
//!
//! ```text
//! trace  =  the car at the driver's `commitment`  +  style  +  this circuit's part  +  this lap's part
//! ```
//!
//! Style is a `network` of the track's shape nearby, with a `head` for each driver, and carries to any circuit. A
//! `record` holds the last two parts for a circuit that was driven, and a `belief` is their sum.
//!
//! Whatever a race depends on is worked out by plain loops from what the file holds, so it has the same bits anywhere.
//! Fitting uses burn and matrix kernels, and repeats only on one kind of processor.

mod belief;
mod car;
mod cells;
mod circuit;
mod commitment;
mod descent;
mod drivatar;
mod file;
mod fit;
mod head;
mod network;
mod pace;
mod population;
mod predict;
mod record;
mod screen;
mod setting;
mod spread;
mod summary;
mod trace;
mod traits;

pub use drivatar::{Coverage, Drivatar, LeftOut};
pub use file::MAX_FILE_BYTES;
pub use fit::FitOptions;
pub use predict::Prediction;
pub use summary::{CircuitSummary, DrivatarSummary, SegmentSummary};
pub use traits::Traits;
