//! Limits on what is read. An hour at 60 Hz is 216,000 rows, and 12 MB of lap file.

use hairpin_base::files::MB;

/// The largest file in bytes, before and after unpacking.
pub const FILE_BYTES: u64 = 512 * MB;
/// The largest JSON text, which takes many times its size in memory.
pub const JSON_BYTES: u64 = 64 * MB;
/// The most rows in a table.
pub const ROWS: usize = hairpin_base::table::MAX_ROWS;
/// The most samples in all the laps of a folder.
pub const SAMPLES: usize = 50_000_000;
/// The most files under a folder.
pub const FILES: usize = 100_000;
/// The most packets held for one Forza lap or run: two hours.
pub const PACKETS: usize = 500_000;
