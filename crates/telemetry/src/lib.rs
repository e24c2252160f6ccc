//! Laps: their file, and readers for games and loggers.
//!
//! `formats` finds the columns in a file, `log` turns them into stints in seconds and metres, and `split` cuts
//! those into laps. Forza's packets become stints in `forza`, whether they come from a file or a socket.

mod formats;
mod forza;
mod lap;
mod lap_file;
mod limits;
mod log;
mod read;
mod recorder;
mod split;
mod stint;

pub use lap::{Conduct, Lap, Provenance, Samples};
pub use lap_file::{append_laps, save_laps};
pub use log::Columns;
pub use read::{Reading, read_laps};
pub use recorder::{Counts, Recorder};
